//! Redaction of a whole record, in which a secret that is found once is removed everywhere.

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::ops::{Deref, Range};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use crate::finding::Finding;
use crate::known::KnownValues;
use crate::redactor::Redactor;
use crate::{json, marker, rules};

/// How many texts without a secret a session remembers, and of what sizes.
const CLEAN_TEXTS: usize = 16;
const CLEAN_TEXT_BYTES: Range<usize> = 1 << 10..256 << 10;

/// A value whose texts were redacted. Only `scrub` makes one, and it cannot be changed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redacted<T> {
    value: T,
    findings: usize,
}

impl<T> Redacted<T> {
    /// Gives up the proof and returns the value.
    pub fn into_inner(self) -> T {
        self.value
    }

    /// How many secrets were removed.
    pub fn findings(&self) -> usize {
        self.findings
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A record that can hand every text it holds to a [`Scrubber`].
pub trait Scrub {
    /// Passes each text and each JSON value to `scrubber`.
    ///
    /// If the record held a secret, this is called a second time, to remove its other occurrences.
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>);
}

impl Scrub for String {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        scrubber.text(self);
    }
}

impl Scrub for Value {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        scrubber.json(self);
    }
}

/// The redaction of one record. It remembers the secrets that it finds, in memory only.
///
/// ```
/// let redactor = eddy_redact::Redactor::new();
/// let session = redactor.session();
/// session.redact("DB_PASSWORD=heron417x");
/// assert_eq!(*session.scrub("./seed heron417x".to_owned()), "./seed [redacted:password]");
/// ```
#[derive(Debug)]
pub struct Session<'r> {
    redactor: &'r Redactor,
    known: Mutex<KnownValues>,
    /// The latest texts in which [`redact`](Self::redact) found nothing.
    clean: Mutex<VecDeque<String>>,
}

impl Session<'_> {
    /// Like [`Redactor::redact`], and remembers what it removes for [`Session::scrub`].
    ///
    /// The result depends on `text` alone, so two texts can be compared after it.
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        // The file that one edit leaves is mostly the one that a later edit starts from.
        let mut clean = self.clean.lock().unwrap_or_else(PoisonError::into_inner);
        if clean.iter().any(|known| known == text) {
            return Cow::Borrowed(text);
        }
        let found = self.find(text, Vec::new());
        if found.is_empty() && CLEAN_TEXT_BYTES.contains(&text.len()) {
            clean.truncate(CLEAN_TEXTS - 1);
            clean.push_front(text.to_owned());
        }
        marker::replace(text, &found)
    }

    /// Redacts every text of `record`, and returns it with the proof.
    ///
    /// Each secret that this session has found is removed wherever it occurs, unless it is too
    /// short or too common to be safe.
    pub fn scrub<T: Scrub>(&self, mut record: T) -> Redacted<T> {
        let findings = self.run(Pass::Rules, &mut record) + self.remove_known(&mut record);
        Redacted { value: record, findings }
    }

    /// Removes the secrets found so far from `record`, and returns how many occurrences it held.
    ///
    /// No rule runs, so this suits text that was redacted before.
    pub fn remove_known(&self, record: &mut impl Scrub) -> usize {
        if self.known_values() == 0 { 0 } else { self.run(Pass::Known, record) }
    }

    /// How many values are remembered. It rises exactly when a call learns a new one.
    pub fn known_values(&self) -> usize {
        self.known().len()
    }

    /// Where `text` spells a remembered value byte for byte, with how many were known before it.
    ///
    /// A caller that keeps such places can [`remember`](Self::remember) the values in a later
    /// session, without storing any.
    pub fn locate(&self, text: &[u8]) -> Vec<(usize, Finding)> {
        self.known().locate(text).collect()
    }

    /// Remembers a value that an earlier session has [located](Self::locate), with its kind.
    pub fn remember(&self, value: &[u8], kind: &str) {
        // A kind is a constant of the rules, so this leaks each of a few names once.
        static KINDS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let mut kinds = KINDS.lock().unwrap_or_else(PoisonError::into_inner);
        let kind = kinds.get(kind).copied().unwrap_or_else(|| kind.to_owned().leak());
        kinds.insert(kind);
        self.known().insert(value, kind);
    }

    fn find(&self, text: &str, shown: Vec<Finding>) -> Vec<Finding> {
        let found = self.redactor.find_with(text, shown);
        if !found.is_empty() {
            self.known().learn(text, &found);
        }
        found
    }

    fn run(&self, pass: Pass, record: &mut impl Scrub) -> usize {
        let mut scrubber = Scrubber { session: self, pass, findings: 0 };
        record.scrub(&mut scrubber);
        scrubber.findings
    }

    fn known(&self) -> MutexGuard<'_, KnownValues> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What one walk over a record removes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// All that the rules and the user's patterns find.
    Rules,
    /// The values that the session remembers.
    Known,
    /// What the user's patterns find.
    Patterns,
}

/// Redacts the parts of one [`Scrub`] record.
#[derive(Debug)]
pub struct Scrubber<'s> {
    session: &'s Session<'s>,
    pass: Pass,
    findings: usize,
}

impl Scrubber<'_> {
    /// Redacts one text.
    pub fn text(&mut self, text: &mut String) {
        let found = self.find(text, Vec::new());
        self.findings += marker::replace_in(text, &found);
    }

    /// Redacts one JSON value, as [`Redactor::redact_json`] describes.
    pub fn json(&mut self, value: &mut Value) {
        let find = |text: &str, shown| self.find(text, shown);
        let walk = json::Walk { find: &find, reads_context: self.pass == Pass::Rules };
        self.findings += walk.redact(value);
    }

    /// Removes from `output` the secret that `command` asked for, as `gh auth token` does.
    ///
    /// `command` is a command line, or a tool's name and arguments. This only adds to
    /// [`Scrubber::text`]: pass both texts there afterwards.
    pub fn command_output(&mut self, command: &str, output: &mut String) {
        if self.pass != Pass::Rules {
            return;
        }
        let shown = rules::find_in_output(command, output);
        if !shown.is_empty() {
            let found = self.find(output, shown);
            self.findings += marker::replace_in(output, &found);
        }
    }

    /// The same as [`Session::known_values`], to tell which part of a record taught a value.
    pub fn known_values(&self) -> usize {
        self.session.known_values()
    }

    fn find(&self, text: &str, shown: Vec<Finding>) -> Vec<Finding> {
        match self.pass {
            Pass::Rules => self.session.find(text, shown),
            Pass::Known => self.session.known().find(text),
            Pass::Patterns => self.session.redactor.find_custom(text),
        }
    }
}

impl Redactor {
    /// Starts the redaction of one record. It costs nothing until a secret is found.
    pub fn session(&self) -> Session<'_> {
        Session { redactor: self, known: Mutex::default(), clean: Mutex::default() }
    }

    /// [`Session::scrub`] in a session of its own.
    pub fn scrub<T: Scrub>(&self, record: T) -> Redacted<T> {
        self.session().scrub(record)
    }

    /// Redacts every string and key of `value`, and returns the number of secrets removed.
    ///
    /// A string is judged with its key, with the name beside it in a `{"name": …, "value": …}`
    /// pair, and with its neighbours in an array of arguments. A password written as a number
    /// becomes a string. Keys that come out alike are numbered, so that no entry is lost.
    pub fn redact_json(&self, value: &mut Value) -> usize {
        let scrubbed = self.scrub(value.take());
        *value = scrubbed.value;
        scrubbed.findings
    }

    /// Applies only the user's patterns to `record`, and returns the number of matches removed.
    ///
    /// This suits text that was stored before a pattern was set. Without patterns it does nothing.
    pub fn apply_patterns(&self, record: &mut impl Scrub) -> usize {
        match self.patterns_fingerprint() {
            Some(_) => self.session().run(Pass::Patterns, record),
            None => 0,
        }
    }
}
