//! The context that a hook adds for the model.

use std::time::Duration;

use camino::Utf8Path;
use eddy_agent_logs::{EventKind, HookEvent};
use eddy_archive::{Archive, Project};
use eddy_briefing::{BRIEF_BYTES, Briefer, Subject};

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
            (EventKind::Start, session) => self.answer_as_archived(folder, |briefer, project| {
                let mut brief = briefer.brief(project, self.now())?;
                if let Some(session) = session {
                    brief.leave_out(session);
                }
                Ok((!brief.is_empty()).then(|| brief.text(BRIEF_BYTES)))
            }),
            (EventKind::Prompt(prompt), Some(session)) => {
                let Some(subject) = Subject::of(prompt.text) else { return Ok(None) };
                self.answer_as_archived(folder, |briefer, project| {
                    Ok(briefer.push(project, &subject, session)?)
                })
            }
            _ => Ok(None),
        }
    }

    fn answer_as_archived(
        &self,
        folder: &Utf8Path,
        ask: impl FnOnce(Briefer<'_>, &Project) -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        let ask_archive = || {
            let Some(archive) = Archive::open_as_is(self.memory_settings())? else {
                return Ok(None);
            };
            ask(self.briefer(&archive).within(CHECKPOINT_TIMEOUT), &archive.project_of(folder)?)
        };
        let answer = ask_archive();
        self.request_catch_up();
        answer
    }
}
