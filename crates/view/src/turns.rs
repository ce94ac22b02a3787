//! The outline of a conversation: its turns, each with the work that was done in it.

use std::ops::Range;

use eddy_shell::StepOutcome;
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::{Kind, Step};

use crate::entry::Entry;
use crate::marks::{Mark, Tone};
use crate::words::count;

/// How much of its prompt a turn keeps.
const PROMPT_CHARS: usize = 200;

/// A prompt and all that follows it, up to the next prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Turn {
    /// The numbers of its steps.
    pub steps: Range<usize>,
    /// When it began.
    pub at: Option<Timestamp>,
    /// The start of the prompt, on one line. It is empty for the steps before the first prompt.
    pub prompt: String,
    /// Whether its first step is neither reverted nor on a side branch.
    pub stands: bool,
    /// The files that it changed, each once. An edit that failed or was taken back does not count.
    pub files: Vec<String>,
    /// How many commands it ran.
    pub commands: usize,
    /// How many of its steps failed.
    pub failures: usize,
}

/// Collects the turns of a conversation from its steps, so that they need not all be in memory.
#[derive(Clone, Debug, Default)]
pub struct Turns(Vec<Turn>);

impl Turns {
    /// Takes the next step, and its entry.
    pub fn add(&mut self, entry: &Entry<'_>, step: &Step) {
        let is_prompt = entry.kind == Kind::Prompt;
        if is_prompt || self.0.is_empty() {
            let prompt =
                if is_prompt { eddy_quote::line(&entry.text(), PROMPT_CHARS) } else { "".into() };
            let (steps, at) = (entry.number..entry.number, step.at);
            self.0.push(Turn { steps, at, prompt, stands: entry.stands, ..Turn::default() });
        }
        let turn = self.0.last_mut().expect("the first step starts a turn");
        turn.steps.end = entry.number + 1;
        turn.commands += usize::from(entry.kind == Kind::Command);
        turn.failures += usize::from(entry.has_failed());
        let has_edited = entry.kind == Kind::Edit && StepOutcome::of(step).took_effect();
        if has_edited && !turn.files.contains(&entry.subject) {
            turn.files.push(entry.subject.clone());
        }
    }

    /// The turns so far, in order.
    pub fn as_slice(&self) -> &[Turn] {
        &self.0
    }
}

impl Turn {
    /// The prompt, or words that say that there is none.
    pub fn title(&self) -> &str {
        if self.prompt.is_empty() { "(no prompt)" } else { &self.prompt }
    }

    /// What was done, such as "2 files edited", "5 commands" and "1 failed".
    pub fn work(&self) -> Vec<Mark> {
        let files = self.files.len();
        let all = [
            (files > 0, format!("{} edited", count(files, "file")), Tone::Good),
            (self.commands > 0, count(self.commands, "command"), Tone::Quiet),
            (self.failures > 0, format!("{} failed", self.failures), Tone::Bad),
            (!self.stands, "taken back".to_owned(), Tone::Notice),
        ];
        let applying = all.into_iter().filter(|(applies, ..)| *applies);
        applying.map(|(_, text, tone)| Mark { text: text.into(), tone }).collect()
    }
}
