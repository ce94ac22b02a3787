//! The context that a hook adds for the model. It comes from what is archived by now, and the
//! catch-up is left to the background.

use std::time::Duration;

use camino::Utf8Path;
use eddy_agent_logs::{EventKind, HookEvent};
use eddy_archive::{Archive, Error as ArchiveError};
use eddy_briefing::{BRIEF_BYTES, Briefer, Marks, Subject};

use crate::error::Result;
use crate::handle::Eddy;

/// How long a new session waits for checkpoints that are still to be made.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_millis(500);

/// How long a recap waits for its conversation's latest turns to be archived.
const CAPTURE_TIMEOUT: Duration = Duration::from_secs(3);

/// The mark of a conversation that needs no brief any more.
const BRIEFED: &str = "brief";

/// The mark of a conversation that was compacted, and has had no recap since.
const COMPACTED: &str = "compacted";

impl Eddy {
    /// The text to add for this event, if there is any. A part that fails costs no other.
    pub(super) fn push(&self, event: &HookEvent, folder: &Utf8Path) -> Option<String> {
        if !self.config().auto_recall {
            return None;
        }
        let subject = match &event.kind {
            EventKind::Prompt(prompt) => Subject::of(&prompt.text),
            _ => None,
        };
        let mut parts = vec![self.brief_for(event, folder)];
        if let Some(session) = event.conversation {
            parts.push(self.recap_for(event, session));
            if let Some(subject) = subject.as_ref().filter(|_| event.takes_context) {
                parts.push(self.earlier_answers(subject, session, folder));
            }
            if let EventKind::Commands(steps) = &event.kind {
                parts.push(self.cure_for(steps, session, event.sub_agent, folder));
            }
        }
        let is_start = matches!(event.kind, EventKind::Start | EventKind::Resume);
        if is_start || subject.is_some() {
            self.request_catch_up();
        }
        let parts = parts.into_iter().filter_map(|part| self.log_failure(part).flatten());
        parts.reduce(|all, part| all + "\n" + &part)
    }

    fn brief_for(&self, event: &HookEvent, folder: &Utf8Path) -> Result<Option<String>> {
        let marks = event.conversation.map(|session| self.marks(session));
        if let (EventKind::Resume, Some(marks)) = (&event.kind, &marks) {
            if event.stands_for_start {
                marks.take(BRIEFED);
            } else {
                marks.set(BRIEFED);
            }
        }
        let is_due = event.stands_for_start || event.kind == EventKind::Start;
        if !is_due || !event.takes_context || marks.as_ref().is_some_and(|it| it.has(BRIEFED)) {
            return Ok(None);
        }
        let Some(archive) = self.archive_as_is()? else { return Ok(None) };
        let project = archive.project_of(folder)?;
        let mut brief = self.quick_briefer(&archive).brief(&project, self.now())?;
        if let Some(session) = event.conversation {
            brief.leave_out(session);
        }
        if brief.is_empty() {
            return Ok(None);
        }
        let is_first = marks.is_none_or(|marks| marks.set(BRIEFED));
        Ok(is_first.then(|| brief.text(BRIEF_BYTES)))
    }

    /// Where the compaction's own event takes no context, or the capture is late, the recap goes
    /// with the next event that takes some.
    fn recap_for(&self, event: &HookEvent, session: &str) -> Result<Option<String>> {
        if event.sub_agent.is_some() {
            return Ok(None);
        }
        let marks = self.marks(session);
        let is_due = match event.kind {
            EventKind::Compaction if !event.takes_context => {
                marks.set(COMPACTED);
                false
            }
            EventKind::Compaction => {
                marks.take(COMPACTED);
                true
            }
            EventKind::Prompt(_) | EventKind::Commands(_) if event.takes_context => {
                marks.take(COMPACTED)
            }
            _ => false,
        };
        if !is_due {
            return Ok(None);
        }
        // Without the latest turns, work that is done by now would be called open.
        if !self.await_capture(session, CAPTURE_TIMEOUT)? {
            if event.kind == EventKind::Compaction {
                marks.set(COMPACTED);
            }
            return Ok(None);
        }
        let Some(archive) = self.archive_as_is()? else { return Ok(None) };
        let summary = match archive.resolve(session) {
            Err(ArchiveError::UnknownId(_) | ArchiveError::AmbiguousId { .. }) => return Ok(None),
            found => found?,
        };
        // The mark tells one event that comes twice from the next compaction, which has more steps.
        if !marks.set(&format!("recap {}", summary.steps)) {
            return Ok(None);
        }
        Ok(self.quick_briefer(&archive).recap(&summary, self.now())?)
    }

    fn earlier_answers(
        &self,
        subject: &Subject,
        session: &str,
        folder: &Utf8Path,
    ) -> Result<Option<String>> {
        let Some(archive) = self.archive_as_is()? else { return Ok(None) };
        Ok(self.quick_briefer(&archive).push(&archive.project_of(folder)?, subject, session)?)
    }

    fn archive_as_is(&self) -> Result<Option<Archive>> {
        Ok(Archive::open_as_is(self.settings_as_is())?)
    }

    fn quick_briefer<'a>(&self, archive: &'a Archive) -> Briefer<'a> {
        self.briefer(archive).within(CHECKPOINT_TIMEOUT)
    }

    fn marks(&self, session: &str) -> Marks {
        Marks::new(&self.config().data_dir, session)
    }
}
