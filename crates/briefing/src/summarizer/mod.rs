//! An optional command, such as a model's CLI, that adds items to a checkpoint.

mod items;
mod process;

use std::io;
use std::time::Duration;

use serde_json::json;
use trajectory_format::{Body, Conversation, Step};

use crate::Checkpoint;
use crate::checkpoint::turns::{Event, Turn};
use crate::text::clip;
use crate::text::error_line;

/// The most bytes of steps that are sent, and of one step. The latest steps are kept.
const INPUT_BYTES: usize = 200_000;
const STEP_BYTES: usize = 6000;

const TASK: &str = r#"Below is a conversation between a user and a coding agent, one step a line.
List what the next conversation in this project needs to know. Answer with JSON alone:
{"items": [{"kind": "decision", "text": "the item in one sentence", "quote": "the exact words that show it", "step": 3}]}
The kinds are "instruction" (a rule of the user's that still holds), "decision", "todo" (still open) and "question" (unanswered).
"#;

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
    /// Runs the command on a redacted conversation. On an error `checkpoint` is unchanged.
    pub fn add_to(
        &self,
        checkpoint: &mut Checkpoint,
        conversation: &Conversation,
    ) -> Result<(), SummarizerError> {
        let turns = Turn::all_of(conversation);
        let events: Vec<_> = turns.iter().flat_map(|turn| &turn.events).collect();
        let output = process::run(self, input(&events))?;
        for item in items::parse(&output).ok_or(SummarizerError::NoItems)? {
            item.add_to(checkpoint, &events);
        }
        checkpoint.summarized = true;
        Ok(())
    }
}

/// Framed, so that the log which a model's CLI keeps of this run is not archived again.
fn input(events: &[&Event<'_>]) -> String {
    let mut left = INPUT_BYTES;
    let lines = events.iter().rev().filter(|event| event.step.depth == 0).filter_map(|event| {
        let is_undone = matches!(event.step.body, Body::Edit(_)) && !event.is_kept_edit();
        let text =
            clip(&text_of(event.step)?, STEP_BYTES) + if is_undone { " (not applied)" } else { "" };
        Some(json!({"step": event.number, "kind": event.step.kind(), "text": text}).to_string())
    });
    let fitting = lines
        .take_while(|line| left.checked_sub(line.len()).inspect(|&rest| left = rest).is_some());
    let mut lines: Vec<_> = fitting.collect();
    lines.reverse();
    format!("{TASK}\n{}\n", eddy_quote::frame(&lines.join("\n")))
}

/// What the summariser is shown of a step, and may quote.
fn text_of(step: &Step) -> Option<String> {
    Some(match &step.body {
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Memory { text }
        | Body::Error { text } => text.clone(),
        Body::Command(command) => {
            let code = command.exit_code.map_or("unknown".to_owned(), |code| code.to_string());
            format!("{}\n(exit code {code})\n{}", command.command, error_line(&command.output))
        }
        Body::Edit(edit) => edit.path.clone(),
        Body::Plan { text, todos } => {
            let items = todos.iter().map(|todo| format!("\n({:?})\n{}", todo.state, todo.text));
            text.clone() + &items.collect::<String>()
        }
        _ => return None,
    })
}
