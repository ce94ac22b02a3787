//! What happens inside the editor's hook: little, and never a failure.

use std::io::Read;
use std::path::Path;

use eddy_redact::{Redacted, Redactor};
use jiff::Timestamp;
use trajectory_format::Agent;

use crate::error::{Error, Result};
use crate::event::{CascadeAction, CascadeEvent, DevinAction, Event};
use crate::marker::Marker;
use crate::name::safe_name;
use crate::record::{Record, Transcript};
use crate::spool::{self, Row};
use crate::turn::{Side, Turn};
use crate::{Capture, Signal, Timing};

/// A longer payload is refused without being read to its end.
pub const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

/// What a hook knows besides its payload.
#[derive(Clone, Copy)]
pub struct HookContext<'a> {
    /// The folder that the hook runs in, if it may be a project.
    pub folder: Option<&'a Path>,
    /// The project that Devin names. It sets this for hooks in Cascade's format too.
    pub devin_project: Option<&'a Path>,
    /// The agents whose conversations the user wants. The events of others are ignored.
    pub agents: &'a [Agent],
    /// The user's periods.
    pub timing: Timing,
    /// Applied to all that is written.
    pub redactor: &'a Redactor,
    /// Whether the user keeps a folder out of eddy.
    pub is_excluded: &'a dyn Fn(&Path) -> bool,
}

impl HookContext<'_> {
    /// The project that the event belongs to.
    pub fn project(&self) -> Option<&Path> {
        self.devin_project.or(self.folder)
    }

    fn wants(&self, event: &Event) -> bool {
        let sender = if self.devin_project.is_some() { Agent::DEVIN } else { event.agent() };
        self.agents.contains(&sender)
    }

    fn project_text(&self) -> Option<String> {
        self.project().map(|path| path.to_string_lossy().into_owned())
    }
}

/// What a hook call turned out to be.
#[derive(Clone, Debug, PartialEq)]
pub enum Heard {
    /// An event of a project that is captured.
    Event(Event),
    /// An event of this conversation, in an excluded project. Nothing of it was kept.
    Excluded(String),
    /// Nothing to act on.
    Nothing,
}

/// What an event brings.
enum News<'e> {
    /// Only that the conversation goes on.
    Activity,
    /// A change in a store that the agent keeps itself.
    Stored(Signal),
    Turn(Turn<'e>),
    Transcript(Transcript),
}

impl Capture {
    /// Handles one hook call, and starts the background process if there is work for it.
    ///
    /// A payload that cannot be handled is saved as a probe, and any failure goes to the log.
    pub fn hook(&self, input: impl Read, context: &HookContext<'_>) -> Heard {
        let log = |message: String| self.log(context.redactor, &message);
        let Ok(payload) = read_payload(input).map_err(log) else { return Heard::Nothing };
        let event = Event::parse(&payload);
        if event.as_ref().is_ok_and(|event| !context.wants(event)) {
            return Heard::Nothing;
        }
        let id = event.as_ref().ok().and_then(conversation_id);

        if context.project().is_some_and(context.is_excluded) {
            let noted = self.touch(Marker::Excluded).and_then(|()| self.resume());
            noted.unwrap_or_else(|error| log(error.to_string()));
            return id.map_or(Heard::Nothing, Heard::Excluded);
        }

        let probe = |name: Option<&str>, reason: &str| {
            self.probe(name, id.as_deref(), reason, &payload, context.redactor)
        };
        let handled = match &event {
            Err(error) => probe(error.event_name(), &error.to_string()),
            Ok(event) => match (news(event, context), &id) {
                (Ok(news), Some(id)) => self.take(id, event.agent(), news, context),
                (Ok(News::Activity), None) => Ok(()),
                (Ok(_), None) => probe(Some(event.name()), "it names no conversation"),
                (Err(reason), _) => probe(Some(event.name()), reason),
            },
        };
        // Waiting for the same lock again would only hold the user up.
        let resumed =
            if matches!(handled, Err(Error::Busy { .. })) { Ok(()) } else { self.resume() };
        handled.and(resumed).unwrap_or_else(|error| log(error.to_string()));
        event.map_or(Heard::Nothing, Heard::Event)
    }

    fn take(&self, id: &str, agent: Agent, news: News, context: &HookContext) -> Result<()> {
        if matches!(news, News::Activity) && !self.is_in_use() {
            return Ok(());
        }
        // Redaction is the slow part, so it comes before the lock.
        let row = match &news {
            News::Turn(turn) => Some(context.redactor.scrub(Row {
                side: turn.side,
                text: turn.text.to_owned(),
                workspace: context.project_text(),
            })),
            _ => None,
        };
        // Without the lock the worst outcome is one capture too many, so the turn is still kept.
        let lock = self.lock();
        let now = self.now();
        let mut record = match (self.record(id)?, &news) {
            (Some(record), News::Activity) => record,
            (None, News::Activity) => return lock.map(drop),
            (record, _) => {
                let record = record.unwrap_or_else(|| Record::new(id));
                let project = record.project.or_else(|| context.project_text());
                Record { agent, project, ..record }
            }
        };
        let (signal, spooled) = match (news, row) {
            (News::Stored(signal), _) => (signal, Ok(())),
            (News::Transcript(named), _) if record.transcript.as_ref() != Some(&named) => {
                record.transcript = Some(named);
                (Signal::Reply, Ok(()))
            }
            (News::Turn(turn), Some(row)) => match self.spool_turn(&mut record, turn, &row, now) {
                Ok(false) => (Signal::Activity, Ok(())),
                // A turn that found no room still counts: the editor's own copy has it.
                spooled => (signal_of(turn.side), spooled.map(drop)),
            },
            _ => (Signal::Activity, Ok(())),
        };
        record.last_event = now;
        record.schedule.signal(signal, now, context.timing);
        let stored = self.store(&context.redactor.scrub(record), now);
        spooled.and(stored).and(lock.map(drop))
    }

    /// Appends a turn unless it is a repeat, and tells whether it did.
    fn spool_turn(
        &self,
        record: &mut Record,
        turn: Turn,
        row: &Redacted<Row>,
        now: Timestamp,
    ) -> Result<bool> {
        let mut turns = record.turns.clone();
        let Some(row_id) = turns.admit(Turn { text: &row.text, ..turn }, now) else {
            return Ok(false);
        };
        spool::append(&self.spool(&record.id), row, &row_id, turn.timestamp.unwrap_or(now))?;
        record.turns = turns;
        Ok(true)
    }
}

fn read_payload(input: impl Read) -> Result<Vec<u8>, String> {
    let mut payload = Vec::new();
    match input.take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut payload) {
        Err(error) => Err(format!("cannot read the hook's input: {error}")),
        Ok(length) if length as u64 > MAX_PAYLOAD_BYTES => {
            Err(format!("skipped an event of more than {} MiB", MAX_PAYLOAD_BYTES >> 20))
        }
        Ok(_) if payload.trim_ascii().is_empty() => Err("the hook's input was empty".to_owned()),
        Ok(_) => Ok(payload),
    }
}

/// The safe name of the event's conversation. A transcript is named after it.
fn conversation_id(event: &Event) -> Option<String> {
    let transcript_stem = || match event {
        Event::Cascade(CascadeEvent {
            action: CascadeAction::PostCascadeResponseWithTranscript { transcript_path },
            ..
        }) => Path::new(transcript_path.as_ref()?).file_stem()?.to_str(),
        _ => None,
    };
    event.session_id().or_else(transcript_stem).map(safe_name)
}

/// What `event` brings, or why it cannot be used.
fn news<'e>(event: &'e Event, context: &HookContext) -> Result<News<'e>, &'static str> {
    let cascade = match event {
        Event::Devin(devin) => {
            return Ok(match devin.action {
                DevinAction::UserPromptSubmit { .. } => News::Stored(Signal::Prompt),
                DevinAction::Stop { .. } => News::Stored(Signal::Reply),
                DevinAction::PostCompaction { .. } | DevinAction::SessionEnd { .. } => {
                    News::Stored(Signal::End)
                }
                _ => News::Activity,
            });
        }
        Event::Cascade(_) if context.devin_project.is_some() => return Ok(News::Activity),
        Event::Cascade(cascade) => cascade,
    };
    let (side, text) = match &cascade.action {
        CascadeAction::PreUserPrompt { user_prompt } => {
            (Side::Prompt, user_prompt.as_deref().ok_or("it holds no prompt")?)
        }
        CascadeAction::PostCascadeResponse { response } => {
            (Side::Reply, response.as_deref().ok_or("it holds no response")?)
        }
        CascadeAction::PostCascadeResponseWithTranscript { transcript_path } => {
            let path = transcript_path.as_deref().ok_or("it names no transcript")?;
            let found = transcript(path, context).ok_or("the transcript it names is not a file")?;
            return Ok(News::Transcript(found));
        }
        _ => return Ok(News::Activity),
    };
    if text.trim().is_empty() {
        // A picture alone, or a turn that was stopped: only the editor's own copy has it.
        return Ok(News::Stored(signal_of(side)));
    }
    let execution_id = cascade.execution_id.as_deref();
    Ok(News::Turn(Turn { side, text, execution_id, timestamp: cascade.timestamp }))
}

fn signal_of(side: Side) -> Signal {
    match side {
        Side::Prompt => Signal::Prompt,
        Side::Reply => Signal::Reply,
    }
}

/// The path is made absolute, because the background process runs in another folder.
fn transcript(path: &str, context: &HookContext) -> Option<Transcript> {
    let path = std::path::absolute(context.folder.unwrap_or(Path::new("")).join(path)).ok()?;
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some(Transcript {
        path: path.into_os_string().into_string().ok()?,
        bytes: metadata.len(),
        modified: metadata.modified().ok().and_then(|time| time.try_into().ok()),
    })
}
