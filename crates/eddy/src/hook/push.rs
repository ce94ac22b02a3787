//! The context that a hook adds for the model.

use std::time::Duration;

use camino::Utf8Path;
use eddy_agent_logs::{EventKind, HookEvent};
use eddy_briefing::{BRIEF_BYTES, Excerpts};
use eddy_recall::Memory;

use crate::error::Result;
use crate::handle::Eddy;

/// How long a new session waits for checkpoints that are still to be made.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_millis(500);

impl Eddy {
    /// The text to add for this event, if there is any. It comes from what is archived by now,
    /// and the catch-up is left to the background.
    pub(super) fn push(&self, event: &HookEvent, folder: &Utf8Path) -> Result<Option<String>> {
        if !self.config().auto_recall {
            return Ok(None);
        }
        match (event.kind, event.conversation) {
            (EventKind::Start, _) => self.answer_as_archived(|memory| {
                let shelf = self.shelf(memory).within(CHECKPOINT_TIMEOUT);
                let brief = shelf.brief(&memory.archive().project_of(folder)?, self.now())?;
                Ok((!brief.is_empty()).then(|| brief.text(BRIEF_BYTES)))
            }),
            (EventKind::Prompt(prompt), Some(conversation)) => {
                let Some(excerpts) = Excerpts::for_prompt(prompt.text) else { return Ok(None) };
                self.answer_as_archived(|memory| {
                    let project = memory.archive().project_of(folder)?;
                    Ok(excerpts.push(memory, &project, conversation)?)
                })
            }
            _ => Ok(None),
        }
    }

    fn answer_as_archived(
        &self,
        ask: impl FnOnce(&mut Memory) -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        let answer = match Memory::open_as_is(self.memory_settings()) {
            Ok(Some(mut memory)) => ask(&mut memory),
            Ok(None) => Ok(None),
            Err(error) => Err(error.into()),
        };
        self.request_catch_up();
        answer
    }
}
