//! Dismissals and remembered items, which are kept as notes: redacted, backed up and forgotten alike.

use eddy_archive::Note;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use trajectory_format::Step;

use crate::checkpoint::typed_text;
use crate::dismissal::Dismissal;
use crate::fact::{Citation, Fact, FactKind, Source};
use crate::text::{Sentence, sentences_around};

/// The kinds of note.
pub(super) const USERS: &str = "note";
const DISMISSAL: &str = "dismissal";
const RULE: &str = "rule";
const DECISION: &str = "decision";

/// What an agent's note cites in place of a conversation.
const NOTE_LABEL: &str = "note";

/// What an agent asks eddy to remember.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reminder<'a> {
    /// The item in a sentence.
    pub text: &'a str,
    /// The user's words that show it. Without them, `text` is looked for.
    pub quote: Option<&'a str>,
    /// Whether it is a decision, and not a rule.
    pub is_decision: bool,
}

/// The `data` of a remembered item.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Evidence {
    /// The words to look for, until they are found.
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<String>,
    /// The prompt that they were found in.
    #[serde(skip_serializing_if = "Option::is_none")]
    citation: Option<Citation>,
}

impl Reminder<'_> {
    /// As an agent's note, until it is [`confirmed`].
    pub(super) fn note(&self, at: Timestamp) -> Note {
        let evidence =
            Evidence { quote: Some(self.quote.unwrap_or(self.text).to_owned()), citation: None };
        let kind = if self.is_decision { DECISION } else { RULE };
        Note { kind: kind.to_owned(), data: json!(evidence), ..Note::new(self.text, at) }
    }
}

fn evidence(note: &Note) -> Option<Evidence> {
    [RULE, DECISION]
        .contains(&note.kind.as_str())
        .then(|| Evidence::deserialize(&note.data).unwrap_or_default())
}

/// Whether it is an agent's note whose quote has not been found yet.
pub(super) fn is_unconfirmed(note: &Note) -> bool {
    evidence(note).is_some_and(|evidence| evidence.quote.is_some())
}

/// The note in the user's own whole sentences, if they typed its quote in one of `steps`.
pub(super) fn confirmed(note: &Note, source: &Source, steps: &[(usize, &Step)]) -> Option<Note> {
    let quote = evidence(note)?.quote?;
    let standing = steps.iter().rev().filter(|(_, step)| step.stands());
    let typed = standing.filter_map(|(number, step)| Some((*number, typed_text(step)?)));
    let mut found =
        typed.filter_map(|(number, text)| Some((number, sentences_around(&quote, text)?)));
    // A bare "yes" is in many prompts, and says nothing by itself.
    let (step, text) = found.find(|(_, text)| !Sentence::new(text).terms().is_empty())?;
    let data = json!(Evidence { quote: None, citation: Some(source.cite(step)) });
    Some(Note { text, data, about: Some(source.checkpoint.id.clone()), ..note.clone() })
}

/// The fact that a remembered item is shown as; `None` for another kind of note.
pub(super) fn fact(note: &Note) -> Option<Fact> {
    let fact = match (evidence(note)?.citation, note.kind.as_str()) {
        (Some(citation), RULE) => {
            Fact::new(FactKind::Rule, format!("“{}”", note.text), &note.text, citation)
        }
        (Some(citation), _) => Fact::new(
            FactKind::Decision,
            format!("The user: “{}”", note.text),
            &note.text,
            citation,
        ),
        (None, _) => {
            // A number made from its text is short enough to type, and does not change.
            let number = eddy_files::stamp::digest(0, &note.text).rem_euclid(100_000);
            let label = NOTE_LABEL.to_owned();
            let citation = Citation {
                conversation: label.clone(),
                label,
                step: number as usize,
                teammate: None,
            };
            Fact::new(
                FactKind::Note,
                format!("{} ({})", note.text, note.at.strftime("%F")),
                &note.text,
                citation,
            )
        }
    };
    Some(Fact { at: Some(note.at), ..fact })
}

pub(super) fn of_dismissal(dismissal: &Dismissal) -> Note {
    let about = Some(dismissal.citation.conversation.clone()).filter(|id| id != NOTE_LABEL);
    let data = json!([dismissal.kind, dismissal.citation]);
    Note { kind: DISMISSAL.to_owned(), data, about, ..Note::new(&dismissal.text, dismissal.at) }
}

/// `None` for another kind of note.
pub(super) fn dismissal(note: &Note) -> Option<Dismissal> {
    let (kind, citation) =
        Deserialize::deserialize(&note.data).ok().filter(|_| note.kind == DISMISSAL)?;
    Some(Dismissal { at: note.at, text: note.text.clone(), kind, citation })
}
