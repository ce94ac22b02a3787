//! An optional command, such as a model's CLI, that adds items to a checkpoint.

mod input;
mod items;
mod process;

use std::io;
use std::time::Duration;

use trajectory_format::Step;

use crate::checkpoint::Checkpoint;
use crate::fact::Fact;

/// A command that reads a conversation on standard input and prints items as JSON.
#[derive(Clone, Copy, Debug)]
pub struct Summarizer<'a> {
    /// The program and its arguments; empty for none.
    pub command: &'a [String],
    /// After this long it is killed.
    pub timeout: Duration,
}

/// Why a summariser added nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SummarizerError {
    /// It could not be started or talked to.
    #[error("the summarizer could not be run: {0}")]
    Io(io::Error),
    /// It was killed at its timeout.
    #[error("the summarizer was stopped after {0:.1?}")]
    TimedOut(Duration),
    /// It was killed for the size of its output.
    #[error("the summarizer printed more than 1 MB")]
    TooLong,
    /// It exited with an error.
    #[error("the summarizer failed ({status}){said}")]
    Failed {
        /// How it ended.
        status: String,
        /// The telling line of its error output after a colon, or nothing.
        said: String,
    },
    /// Its output holds no items in the form that was asked for.
    #[error("the summarizer did not print a JSON list of items")]
    NoItems,
}

impl Summarizer<'_> {
    /// Runs the command on the numbered steps of a redacted conversation. It may retire some of
    /// the `standing` facts. On an error `checkpoint` is unchanged.
    pub fn add_to<'a>(
        &self,
        checkpoint: &mut Checkpoint,
        steps: impl IntoIterator<Item = (usize, &'a Step)>,
        standing: &[Fact],
    ) -> Result<(), SummarizerError> {
        let is_shown = |(_, step): &(usize, &Step)| step.stands() && step.depth == 0;
        let steps: Vec<_> = steps.into_iter().filter(is_shown).collect();
        let output = process::run(self, input::text(&steps, standing))?;
        for item in items::parse(&output).ok_or(SummarizerError::NoItems)? {
            item.add_to(checkpoint, &steps, standing);
        }
        checkpoint.summarized = true;
        Ok(())
    }
}
