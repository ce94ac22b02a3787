//! One sentence, cut into clauses, with what the wording of each signals.

use super::lexicon::{Cue, Cues, Language, Lexicon};
use super::script::{Script, normalize};
use super::terms::Terms;

const CLAUSE_ENDS: [char; 11] = [',', ';', ':', '(', ')', '—', '、', '，', '；', '：', '（'];

/// One whole sentence or list item.
#[derive(Clone, Debug)]
pub(crate) struct Sentence {
    /// As written, without list marks, bold marks and runs of white space.
    pub(crate) text: String,
    pub(crate) clauses: Vec<Clause>,
    pub(crate) language: Option<Language>,
    /// What the heading above signals, if the sentence opens its section or a list item there.
    pub(crate) heading: Cues,
    /// Whether it is, or is in, an item of a list.
    pub(crate) is_item: bool,
    /// Whether code, a table or pasted text was passed over right after it.
    pub(crate) precedes_gap: bool,
}

/// A part of a sentence between commas, or words such as "and".
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    /// As written.
    pub(crate) text: String,
    pub(crate) cues: Cues,
}

impl Sentence {
    pub(crate) fn new(text: &str) -> Self {
        let own = without_quotations(text);
        let language = Language::of(&normalize(&own));
        let lexicon = language.unwrap_or(Language::English).lexicon();
        let mut clauses: Vec<Clause> = Vec::new();
        for (range, is_joined) in clause_ranges(&own, lexicon) {
            let mut cues = cues_of(&normalize(&own[range.clone()]), lexicon);
            // In "jobs start and never finish", the second clause has the first one's subject.
            let follows_statement = clauses.last().is_some_and(|last| !last.cues.has(Cue::Order));
            if is_joined && follows_statement && language == Some(Language::English) {
                cues.remove(Cue::Lasting);
            }
            clauses.push(Clause { text: text[range].trim().to_owned(), cues });
        }
        Self {
            text: text.to_owned(),
            clauses,
            language,
            heading: Cues::default(),
            is_item: false,
            precedes_gap: false,
        }
    }

    pub(crate) fn cues(&self) -> Cues {
        self.clauses.iter().fold(Cues::default(), |all, clause| all.union(clause.cues))
    }

    pub(crate) fn has(&self, cue: Cue) -> bool {
        self.cues().has(cue)
    }

    pub(crate) fn terms(&self) -> Terms {
        Terms::of(&self.text)
    }

    /// Japanese and Chinese questions often go without a question mark.
    pub(crate) fn is_question(&self) -> bool {
        let end = self.text.trim_end_matches([')', '"', '*', '_', '!', '。', ' ']);
        end.ends_with(['?', '？', '吗', '嗎', '呢'])
            || ["すか", "んか", "うか", "のか"].iter().any(|ending| end.ends_with(ending))
    }

    /// Whether it only leads in to a list or a block of code.
    pub(crate) fn is_lead_in(&self) -> bool {
        self.text.ends_with([':', '：'])
    }

    /// The text, with an ellipsis for what it leads in to if that is not prose.
    pub(crate) fn quoted(&self) -> String {
        let gap = if self.precedes_gap && self.is_lead_in() { " …" } else { "" };
        format!("{}{gap}", self.text)
    }
}

/// `text` with `_` for each byte of code or quotation, whose words are not the writer's own.
fn without_quotations(text: &str) -> String {
    let mut own = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let after = &rest[c.len_utf8()..];
        let closer = match c {
            '`' | '"' => Some(c),
            '“' => Some('”'),
            '「' => Some('」'),
            '«' => Some('»'),
            _ => None,
        };
        match closer.and_then(|closer| after.split_once(closer)) {
            Some((_, after)) => {
                own += &"_".repeat(rest.len() - after.len());
                rest = after;
            }
            None => {
                own.push(c);
                rest = after;
            }
        }
    }
    own
}

/// Where each clause lies, and whether a word such as "and" joins it to the one before.
fn clause_ranges(text: &str, lexicon: &Lexicon) -> Vec<(std::ops::Range<usize>, bool)> {
    let mut ranges = Vec::new();
    let (mut start, mut end, mut is_joined) = (0, 0, false);
    for piece in text.split_inclusive(|c| c == ' ' || CLAUSE_ENDS.contains(&c)) {
        let word = piece.trim_end();
        let is_joiner = lexicon.longest(Cue::Joiner, word) == Some(word.len());
        // The colon of `https://` or `test:e2e` ends no clause.
        let is_in_name = word.ends_with(':')
            && text[end + piece.len()..].starts_with(|c: char| c.is_ascii_graphic());
        let is_break = word.ends_with(CLAUSE_ENDS) && !is_in_name;
        if is_joiner || matches!(word, "-" | "--" | "–") {
            ranges.push((start..end, is_joined));
            (start, is_joined) = (end + piece.len(), is_joiner);
        } else if is_break {
            ranges.push((start..end + word.trim_end_matches(CLAUSE_ENDS).len(), is_joined));
            (start, is_joined) = (end + piece.len(), false);
        }
        end += piece.len();
    }
    ranges.push((start..end, is_joined));
    ranges.retain(|(range, _)| !text[range.clone()].trim().is_empty());
    ranges
}

/// What a normalized clause signals.
fn cues_of(clause: &str, lexicon: &Lexicon) -> Cues {
    let english = Language::English.lexicon();
    let is_mixed = clause.contains(Script::is_unspaced);
    let mut starts = vec![0];
    let mut rest = clause;
    while let Some(length) = lexicon.longest(Cue::Filler, rest) {
        rest = rest[length..].trim_start();
        starts.push(clause.len() - rest.len());
    }
    let mut cues = Cues::default();
    for (at, c) in clause.char_indices() {
        if at > 0 && !Script::is_unspaced(c) && !clause[..at].ends_with(' ') {
            continue;
        }
        let rest = &clause[at..];
        // Every language borrows the English names of the work: "push", "lint". Beside a script
        // without spaces, any English word is what it seems.
        let is_borrowed = |cue| is_mixed || matches!(cue, Cue::Process | Cue::Risky);
        let borrowed = english.at(rest).filter(|entry| is_borrowed(entry.cue));
        for entry in lexicon.at(rest).chain(borrowed) {
            if !entry.opens_clause || starts.contains(&at) {
                cues.insert(entry.cue);
            }
        }
    }
    if has_inflected_verb(rest) {
        cues.insert(Cue::Report);
    }
    cues
}

/// "Always fails" and "never used" describe, where "always run" and "never use" order.
fn has_inflected_verb(clause: &str) -> bool {
    let mut words = clause.split(' ').skip_while(|word| *word == "we");
    let is_adverb = matches!(words.next(), Some("always" | "never"));
    let ends_with = |verb: &str, endings: &[&str]| endings.iter().any(|end| verb.ends_with(end));
    is_adverb
        && words.next().is_some_and(|verb| {
            ends_with(verb, &["s", "ed"]) && !ends_with(verb, &["ss", "us", "eed", "embed"])
        })
}
