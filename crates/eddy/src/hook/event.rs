//! One call of a hook. It runs while the user waits, and nothing that goes wrong reaches the agent.

use std::io::{self, Read};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{EventKind, HookEvent, Message, Profile, Unread, read_hook};
use eddy_capture::{Capture, Event, News, Side, Signal, Timing, Turn};
use eddy_redact::Redactor;
use serde_json::Value;

use crate::config::Config;
use crate::environment::Environment;
use crate::error::Result;
use crate::handle::Eddy;

/// A longer payload is refused without being read to its end.
const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

/// Loads the settings and calls [`Eddy::hook`]. While they cannot be read, nothing is captured,
/// since the user's exclusions and patterns are unknown.
pub fn hook(environment: &Environment, agent: Option<&str>, input: impl Read) -> Option<String> {
    match Eddy::load(environment.clone()) {
        Ok(eddy) => eddy.hook(agent, input),
        Err(error) => {
            drain(input);
            let message = format!("nothing is captured until the settings are fixed: {error}");
            log_hook_problem(environment, &message);
            None
        }
    }
}

/// Adds a line to the hooks' log, with as much of the settings as can be read.
pub fn log_hook_problem(environment: &Environment, message: &str) {
    if let (data_dir, false) = Config::salvage(environment) {
        Capture::new(&data_dir, environment.clock, || Ok(())).log(&Redactor::new(), message);
    }
}

impl Eddy {
    /// Handles the event that an agent gave its hook, and returns what the hook should print.
    ///
    /// `agent` is the name in the hook's command line, if it has one. A failure goes to the log,
    /// and a payload that cannot be handled is saved as a probe.
    pub fn hook(&self, agent: Option<&str>, input: impl Read) -> Option<String> {
        if self.config().disabled {
            drain(input);
            return None;
        }
        let text = read_payload(input).map_err(|message| self.log(&message)).ok()?;
        let (payload, fault) = match trajectory_format::json::parse(text.as_bytes()) {
            Ok(payload) => (payload, None),
            Err(error) => (Value::from(text), Some(format!("it is not JSON: {error}"))),
        };
        let var = |name: &str| self.environment().var(name);
        let (profile, event) = match read_hook(agent, &payload, &var) {
            Ok((profile, _)) if !self.config().agents.contains(&profile.agent) => return None,
            Ok((profile, event)) => (Some(profile), event),
            Err(Unread::NoEvent) => (None, HookEvent::default()),
            Err(Unread::AnotherAgent) => return None,
            Err(other) => {
                self.log(&format!("skipped an event: {other}"));
                return None;
            }
        };

        let folder = event.project.as_deref().map(Utf8Path::new);
        let folder = folder.or(self.environment().current_dir.as_deref());
        if let Some(path) = self.excluded_path(&event, folder) {
            self.skip_excluded(profile, &event, &path);
            return None;
        }
        let Some(profile) = profile else {
            let reason = fault.as_deref().unwrap_or("it names no event");
            self.log_failure(self.probe(&event, reason, &payload));
            return None;
        };
        // An editor with no folder open runs its hooks in one of these two.
        let is_project =
            |folder: &&Utf8Path| *folder != self.environment().home && folder.parent().is_some();
        let project = folder.filter(is_project);
        self.log_failure(self.keep(profile, &event, project, &payload));
        let redactor = &self.config().redactor;
        self.log_failure(self.capture().set_latest_folder(project.map(Utf8Path::as_str), redactor));

        let answer = profile.hooks.as_ref()?.answer?;
        Some(answer(&event, &self.push(&event, project?)?))
    }

    /// The folder of the latest hook event of any agent. `None` if that event had no project or
    /// an excluded one.
    pub fn latest_hook_folder(&self) -> Option<Utf8PathBuf> {
        let folder = self.capture().latest_folder()?;
        (!self.config().exclusions.covers(&folder)).then(|| folder.into())
    }

    fn keep(
        &self,
        profile: &Profile,
        event: &HookEvent,
        project: Option<&Utf8Path>,
        payload: &Value,
    ) -> Result<()> {
        let (capture, config) = (self.capture(), self.config());
        let transcript = self.transcript_of(event);
        let news = match (&event.kind, &transcript) {
            (EventKind::Prompt(message), _) => news_of(Side::Prompt, message),
            (EventKind::Reply(message), _) => news_of(Side::Reply, message),
            (EventKind::Commands(_), _) => News::Signal(Signal::Prompt),
            (EventKind::Compaction | EventKind::End, _) => News::Signal(Signal::End),
            (EventKind::Start | EventKind::Resume, _) => News::Signal(Signal::Start),
            (EventKind::Transcript(_), Some(path)) => News::Transcript(path.as_std_path()),
            (EventKind::Transcript(_), None) => {
                return self.probe(event, "the transcript it names is not a file", payload);
            }
            (EventKind::Unusable(reason), _) => return self.probe(event, reason, payload),
            _ => News::Signal(Signal::Activity),
        };
        let Some(conversation) = event.conversation else {
            let is_idle = matches!(news, News::Signal(Signal::Activity | Signal::Start));
            return if is_idle {
                Ok(())
            } else {
                self.probe(event, "it names no conversation", payload)
            };
        };
        self.log_failure(self.plan_removal(profile, transcript.as_deref()));
        let timing =
            Timing { interval: config.min_serialize_interval, quiet: config.finalizer_quiet };
        let (agent, project) = (profile.agent.clone(), project.map(Utf8Path::as_str));
        Ok(capture.take(Event { conversation, agent, project, news }, timing, &config.redactor)?)
    }

    fn skip_excluded(&self, profile: Option<&Profile>, event: &HookEvent, path: &str) {
        if let Some(id) = event.conversation
            && let Err(error) = self.config().exclusions.mark(id, path)
        {
            self.log(&format!("cannot note that a conversation is excluded: {error}"));
        }
        self.log_failure(self.capture().skip_excluded(event.conversation));
        if let Some(profile) = profile {
            self.log_failure(self.plan_removal(profile, self.transcript_of(event).as_deref()));
        }
        self.log_failure(self.capture().resume());
    }

    /// The path is made absolute, because the background process runs in another folder.
    fn transcript_of(&self, event: &HookEvent) -> Option<Utf8PathBuf> {
        let EventKind::Transcript(path) = event.kind else { return None };
        let path = self.environment().current_dir.clone().unwrap_or_default().join(path);
        (path.is_absolute() && path.is_file()).then_some(path)
    }

    fn probe(&self, event: &HookEvent, reason: &str, payload: &Value) -> Result<()> {
        let (capture, redactor) = (self.capture(), &self.config().redactor);
        capture.probe(Some(event.name), event.conversation, reason, payload.clone(), redactor)?;
        Ok(capture.resume()?)
    }
}

fn news_of<'a>(side: Side, message: &'a Message<'_>) -> News<'a> {
    let Message { ref text, needs_spool, turn, at } = *message;
    if needs_spool {
        News::Turn(Turn { side, text, execution_id: turn, timestamp: at })
    } else {
        News::Signal(side.signal())
    }
}

/// The input as text: UTF-8, or the encoding that its byte order mark names.
fn read_payload(input: impl Read) -> Result<String, String> {
    let mut bytes = Vec::new();
    match input.take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut bytes) {
        Err(error) => Err(format!("cannot read the hook's input: {error}")),
        Ok(length) if length as u64 > MAX_PAYLOAD_BYTES => {
            Err(format!("skipped an event of more than {} MiB", MAX_PAYLOAD_BYTES >> 20))
        }
        Ok(_) if bytes.trim_ascii().is_empty() => Err("the hook's input was empty".to_owned()),
        Ok(_) => Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
    }
}

/// The agent would see a broken pipe if its input were left unread.
fn drain(input: impl Read) {
    let _ = io::copy(&mut input.take(MAX_PAYLOAD_BYTES), &mut io::sink());
}
