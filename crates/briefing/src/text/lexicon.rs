//! The words and phrases that eddy knows in each language, and what each one signals.
//!
//! A file in `languages/` has one list for each [`Cue`]: its name, a colon, and entries with commas
//! between them. An indented line goes on with the list above it. Entries are in lower case and
//! without apostrophes. `^never` must open a clause, `yet$` must end one, and `test*` may go on.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::script::Script;

/// What a word or phrase signals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cue {
    /// It says nothing of the subject: "the", "use".
    Function,
    /// It is said in any project's daily work: "commit", "fix".
    Routine,
    /// It may stand before the real start of a clause: "ok", "please".
    Filler,
    /// It begins a new clause: "and".
    Joiner,
    /// The clause tells the agent to do something.
    Order,
    /// "Make sure", "don't forget".
    Insistence,
    /// It makes an order last: "never", "from now on".
    Lasting,
    /// It makes an order last if that is about the [process](Self::Process): "every time".
    Frequency,
    /// It rules out a tool or a habit, or prescribes one: "don't use".
    Ban,
    /// Taking something into use: "install".
    Adoption,
    /// The user has had to say it before: "I told you".
    Reproach,
    /// The agent left something out: "you forgot".
    Lapse,
    /// "Again".
    Again,
    /// It says when an order applies: "before".
    Condition,
    /// "Not", "avoid".
    Negation,
    /// How the work is done, as against what is built: "branch", "changelog".
    Process,
    /// The clause describes and does not order: "always fails".
    Report,
    /// "For now".
    Temporary,
    /// It refers to something that the sentence does not name: "this".
    Pointing,
    /// An action that needs leave each time: "deploy", "skip".
    Risky,
    /// It takes a rule back: "is fine now".
    Withdrawal,
    /// One thing in place of another: "instead".
    Contrast,
    /// The user settles a matter: "let's go with".
    Stance,
    /// "Because".
    Reason,
    /// The agent records a choice: "I went with".
    Decision,
    /// A label before a choice.
    Choices,
    /// Work is left: "not yet".
    Pending,
    /// A heading above work that is left.
    Next,
    /// A question that only offers more work: "want me to".
    Offer,
    /// A claim that the tests pass.
    Success,
    /// It weakens a claim: "should", "except".
    Hedge,
    /// The agent owns up to a failure.
    Admission,
    /// The agent puts a failure down to something else: "pre-existing".
    Excuse,
    /// The agent names a cause of a failure that lies outside the code: "sandbox".
    Environment,
    /// The agent only announces a look: "let me check".
    Probe,
    /// The user is only thinking aloud: "maybe".
    Doubt,
    /// A question that is an order: "can you".
    Request,
    /// A pull request was merged.
    Merged,
    /// The user turns down what was just done.
    Undo,
    /// The user asks about the past: "last time".
    Recall,
    /// The prompt goes on from the reply before it: "yes", "also".
    Continuation,
    /// Before a colon, it announces someone else's text: "says".
    Paste,
    /// It casts the agent in a role, as prepared prompts do: "you are a".
    Role,
}

/// A set of [`Cue`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cues(u64);

impl Cues {
    pub(crate) fn has(self, cue: Cue) -> bool {
        self.0 & (1 << cue as u8) != 0
    }

    pub(crate) fn insert(&mut self, cue: Cue) {
        self.0 |= 1 << cue as u8;
    }

    pub(crate) fn remove(&mut self, cue: Cue) {
        self.0 &= !(1 << cue as u8);
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A language that has a word list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    English,
    Spanish,
    Portuguese,
    German,
    French,
    Russian,
    Japanese,
    Chinese,
    Korean,
}

/// In the order of [`Language`].
const FILES: [&str; 9] = [
    include_str!("languages/en.txt"),
    include_str!("languages/es.txt"),
    include_str!("languages/pt.txt"),
    include_str!("languages/de.txt"),
    include_str!("languages/fr.txt"),
    include_str!("languages/ru.txt"),
    include_str!("languages/ja.txt"),
    include_str!("languages/zh.txt"),
    include_str!("languages/ko.txt"),
];

impl Language {
    /// The language of [normalized](super::script::normalize) text. Where the script does not tell,
    /// it is the one that knows most of the words. `None` if none knows a quarter of them.
    pub(crate) fn of(text: &str) -> Option<Self> {
        let by_script = [
            (Script::Hiragana, Self::Japanese),
            (Script::Katakana, Self::Japanese),
            (Script::Hangul, Self::Korean),
            (Script::Han, Self::Chinese),
            (Script::Cyrillic, Self::Russian),
        ];
        if !text.is_ascii() {
            let is_used = |script| text.chars().any(|c| Script::of(c) == script);
            if let Some((_, language)) = by_script.into_iter().find(|(one, _)| is_used(*one)) {
                return Some(language);
            }
        }
        let words = text.split(' ').count();
        let known = |language: Self| {
            let lexicon = language.lexicon();
            text.split(' ').filter(|word| lexicon.by_start.contains_key(word)).count()
        };
        let english = known(Self::English);
        if english * 3 > words * 2 {
            return Some(Self::English);
        }
        let others = [Self::French, Self::German, Self::Portuguese, Self::Spanish];
        let counted = others.map(|language| (known(language), language));
        // Of equal counts the last one wins.
        let (count, language) =
            counted.into_iter().chain([(english, Self::English)]).max_by_key(|one| one.0)?;
        (count * 4 >= words).then_some(language)
    }

    /// Its word list, which is read when it is first needed.
    pub(crate) fn lexicon(self) -> &'static Lexicon {
        static ALL: [OnceLock<Lexicon>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
        ALL[self as usize].get_or_init(|| Lexicon::parse(FILES[self as usize]))
    }
}

/// One word or phrase of a list.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) cue: Cue,
    pub(crate) text: &'static str,
    pub(crate) opens_clause: bool,
    ends_clause: bool,
    is_prefix: bool,
}

/// The word list of one language.
#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    by_start: HashMap<&'static str, Vec<Entry>>,
    /// The entries of one word that may go on, which cannot be looked up by that word.
    prefixes: Vec<Entry>,
}

impl Lexicon {
    fn parse(file: &'static str) -> Self {
        let mut lexicon = Self::default();
        let mut cue = Cue::Function;
        for line in file.lines() {
            let mut list = line;
            if let Some((name, rest)) = line.split_once(':') {
                let named = Cue::deserialize(StrDeserializer::<Error>::new(name));
                (cue, list) = (named.expect("a list is named after a cue"), rest);
            }
            for written in list.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
                let entry = Entry {
                    cue,
                    text: written.trim_matches(['^', '$', '*']),
                    opens_clause: written.starts_with('^'),
                    ends_clause: written.ends_with('$'),
                    is_prefix: written.ends_with('*'),
                };
                if entry.is_prefix && !entry.text.contains(' ') {
                    lexicon.prefixes.push(entry);
                } else {
                    lexicon.by_start.entry(first_unit(entry.text)).or_default().push(entry);
                }
            }
        }
        lexicon
    }

    /// The entries that `rest`, the end of a normalized clause, begins with.
    pub(crate) fn at<'a>(&'a self, rest: &'a str) -> impl Iterator<Item = &'a Entry> {
        let listed = self.by_start.get(first_unit(rest)).into_iter().flatten();
        listed.chain(&self.prefixes).filter(move |entry| {
            rest.strip_prefix(entry.text).is_some_and(|after| {
                let may_go_on = entry.is_prefix || entry.text.ends_with(Script::is_unspaced);
                after.is_empty() || (!entry.ends_clause && (may_go_on || after.starts_with(' ')))
            })
        })
    }

    /// The length of the longest entry for `cue` that `rest` begins with.
    pub(crate) fn longest(&self, cue: Cue, rest: &str) -> Option<usize> {
        self.at(rest).filter(|entry| entry.cue == cue).map(|entry| entry.text.len()).max()
    }

    /// Every entry for `cue`.
    pub(crate) fn all(&self, cue: Cue) -> impl Iterator<Item = &'static str> {
        let entries = self.by_start.values().flatten();
        entries.filter(move |entry| entry.cue == cue).map(|entry| entry.text)
    }
}

/// The first word, or the first character in a script whose words have no sure ends.
fn first_unit(text: &str) -> &str {
    match text.chars().next() {
        Some(first) if Script::is_unspaced(first) => &text[..first.len_utf8()],
        _ => text.split(' ').next().unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::script::normalize;
    use super::*;

    #[test]
    fn every_entry_is_written_as_text_is_normalized() {
        for lexicon in FILES.map(Lexicon::parse) {
            for entry in lexicon.by_start.values().flatten().chain(&lexicon.prefixes) {
                assert_eq!(normalize(entry.text), entry.text);
            }
        }
    }

    #[test]
    fn a_language_is_told_by_script_or_by_its_words() {
        let cases = [
            ("never push to main", Some(Language::English)),
            ("sempre rode os testes no CI", Some(Language::Portuguese)),
            ("nunca hagas push a la rama main", Some(Language::Spanish)),
            ("n'utilise jamais npm", Some(Language::French)),
            ("npm は使わないで", Some(Language::Japanese)),
            ("不要用 npm", Some(Language::Chinese)),
            ("zawsze aktualizuj dziennik zmian", None),
        ];
        for (text, language) in cases {
            assert_eq!(Language::of(&normalize(text)), language, "{text}");
        }
    }
}
