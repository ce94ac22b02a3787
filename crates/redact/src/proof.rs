//! The type that proves a value went through a redactor.

use std::ops::Deref;

use serde_json::Value;

use crate::Redactor;

/// A value whose texts were redacted. Only [`Redactor::scrub`] makes one, and it cannot be changed.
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

/// A value that can hand every text it holds to a [`Scrubber`].
pub trait Scrub {
    /// Passes each text and each JSON value to `scrubber`.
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

/// Redacts the parts of one [`Scrub`] value and counts the findings.
#[derive(Debug)]
pub struct Scrubber<'r> {
    redactor: &'r Redactor,
    findings: usize,
}

impl Scrubber<'_> {
    /// Redacts one text.
    pub fn text(&mut self, text: &mut String) {
        self.findings += self.redactor.redact_in_place(text);
    }

    /// Redacts one JSON value.
    pub fn json(&mut self, value: &mut Value) {
        self.findings += self.redactor.redact_json(value);
    }
}

impl Redactor {
    /// Redacts every text of `value` and returns it with the proof.
    pub fn scrub<T: Scrub>(&self, mut value: T) -> Redacted<T> {
        let mut scrubber = Scrubber { redactor: self, findings: 0 };
        value.scrub(&mut scrubber);
        Redacted { value, findings: scrubber.findings }
    }
}
