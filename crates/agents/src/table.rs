//! The table of agents, and the questions that go to all of them.

use std::cell::LazyCell;

use camino::Utf8Path;
use serde_json::Value;
use trajectory_format::{Agent, Conversation};

use crate::editors;
use crate::hook::{HookCall, HookEvent, Hooks, Unread, word};
use crate::host::Host;
use crate::profile::Profile;
use crate::sources::{Failure, Fidelity, Location, Reader, Source, opens_with};
use crate::{
    antigravity, cascade, claude, cline, codex, continue_dev, copilot, copilot_chat, cursor, devin,
    droid, gemini, kilo, kiro, opencode, pi, qwen, roo,
};

/// Every agent that is read.
#[rustfmt::skip]
pub static AGENTS: &[&Profile] = &[
    &cascade::PROFILE,
    &devin::PROFILE,
    &claude::PROFILE,
    &codex::PROFILE,
    &gemini::PROFILE,
    &opencode::PROFILE,
    &copilot::PROFILE,
    &qwen::PROFILE,
    &cline::PROFILE,
    &roo::PROFILE,
    &kilo::PROFILE,
    &cursor::PROFILE,
    &antigravity::PROFILE,
    &copilot_chat::PROFILE,
    &pi::PROFILE,
    &kiro::PROFILE,
    &droid::PROFILE,
    &continue_dev::PROFILE,
];

/// The names of the [`AGENTS`].
pub fn all_agents() -> Vec<Agent> {
    AGENTS.iter().map(|profile| profile.agent.clone()).collect()
}

/// The facts of an agent. An archive from a later version may hold agents that have none here.
pub fn profile(agent: &Agent) -> Option<&'static Profile> {
    AGENTS.iter().copied().find(|profile| profile.agent == *agent)
}

/// An agent's name for people.
pub fn display_name(agent: &Agent) -> &str {
    profile(agent).map_or(agent.name(), |profile| profile.display_name)
}

/// The agent's own command that carries on with a conversation, or with the one that a sub-agent
/// or a plan belongs to.
///
/// # Errors
///
/// If the agent has no such command.
pub fn resume(conversation: &Conversation) -> Result<Vec<String>, NotResumable> {
    let (agent, id) = match &conversation.parent {
        Some(parent) => (&parent.agent, &parent.id),
        None => (&conversation.agent, &conversation.id),
    };
    if let Some(hint) = cursor::resume_hint(conversation) {
        return Err(NotResumable(hint));
    }
    let profile = profile(agent).ok_or(NotResumable("This version does not know the agent."))?;
    profile.resume_command(id).map_err(NotResumable)
}

/// No command carries on with a conversation. It displays as a sentence or two for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NotResumable(&'static str);

/// Reads a hook's payload as that of the `agent` in its command line, or else of the default agent
/// that it fits.
///
/// # Errors
///
/// If it is no event of such an agent.
pub fn read_hook<'a>(
    agent: Option<&str>,
    payload: &'a Value,
    var: &'a dyn Fn(&str) -> Option<String>,
) -> Result<(&'static Profile, HookEvent<'a>), Unread> {
    let with_hooks =
        || AGENTS.iter().filter_map(|&profile| Some((profile, profile.hooks.as_ref()?)));
    let call = HookCall { payload, var, names_agent: false };
    let read = |(profile, hooks): (&'static Profile, &Hooks)| Some((profile, (hooks.read)(&call)?));
    let as_default = || with_hooks().filter(|(_, hooks)| hooks.is_default).find_map(read);
    let Some(name) = agent else {
        return match as_default() {
            Some(found) => Ok(found),
            None if word(&payload["hook_event_name"]).is_some() => Err(Unread::AgentNotNamed),
            None => Err(Unread::NoEvent),
        };
    };
    let named = with_hooks().find(|(profile, _)| profile.agent.name().eq_ignore_ascii_case(name));
    let (profile, hooks) = named.ok_or_else(|| Unread::NoHooks(name.to_owned()))?;
    let is_guest = |hooks: &Hooks| hooks.shares_hooks_of == Some(profile.agent.name());
    let own_call = HookCall { names_agent: true, ..call };
    let is_own = (hooks.is_sender)(&own_call);
    if !is_own && with_hooks().any(|(_, other)| !is_guest(other) && (other.is_sender)(&call)) {
        return Err(Unread::AnotherAgent);
    }
    if let Some(event) = (hooks.read)(&own_call) {
        return Ok((profile, event));
    }
    match with_hooks().filter(|(_, other)| is_guest(other)).find_map(read) {
        Some(found) => Ok(found),
        None if as_default().is_some() => Err(Unread::AnotherAgent),
        None => Err(Unread::NoEvent),
    }
}

impl Host<'_> {
    /// Every place to look, whether it exists or not. The hook's spool lies in `data_dir`.
    pub fn locations(&self, data_dir: &Utf8Path) -> Vec<Location> {
        let mut found: Vec<Location> = Vec::new();
        let editors = LazyCell::new(|| editors::find(self));
        for profile in AGENTS.iter().filter(|profile| self.agents.contains(&profile.agent)) {
            let mut roots = (profile.locate)(self, data_dir);
            if let Some(in_editor) = profile.in_editor {
                roots.extend(editors.iter().flat_map(in_editor));
            }
            for (format, path) in roots {
                if found.iter().all(|known| known.format != format || known.path != path) {
                    found.push(Location { agent: profile.agent.clone(), format, path });
                }
            }
        }
        found
    }
}

impl Location {
    /// The folder of a transcript that a hook has named. `None` if the agent's hooks name none.
    pub fn of_transcript(agent: &Agent, file: &Utf8Path) -> Option<Self> {
        let mut formats = profile(agent).filter(|it| it.hooks.is_some())?.formats.iter();
        let format = formats.find(|format| format.fidelity == Fidelity::Transcript)?;
        Some(Self { agent: agent.clone(), format, path: file.parent()?.to_owned() })
    }
}

impl Reader<'_> {
    /// Reads a file that the user named, in the format that makes the most of it. Unlike
    /// [`open`](crate::open), it does not redact.
    ///
    /// # Errors
    ///
    /// If no format finds a conversation in it.
    pub fn read_any(&mut self, path: &Utf8Path) -> Result<Conversation, Failure> {
        // No format claims a file that is not there, which would hide the cause.
        path.metadata()?;
        let mut failure = Failure::Malformed("it holds no conversation".to_owned());
        let mut formats: Vec<_> = (AGENTS.iter())
            .flat_map(|profile| profile.formats.iter().map(|format| (&profile.agent, *format)))
            .filter(|(_, format)| (format.may_hold)(path))
            .collect();
        // Cascade's transcript keeps rows of any kind, so it would find something in every log.
        formats.sort_by_key(|(agent, format)| {
            (
                std::cmp::Reverse(format.fidelity),
                **agent == Agent::CASCADE && format.sealed.is_none(),
            )
        });
        for (agent, format) in formats {
            let folder = path.parent().unwrap_or(path).to_owned();
            let location = Location { agent: agent.clone(), format, path: folder };
            match self.read(&Source::file(&location, path)).map(|reading| reading.conversation) {
                Ok(Some(conversation)) => return Ok(conversation),
                Ok(None) => {}
                Err(found) => failure = found,
            }
        }
        if opens_with(path, "SQLiteformat3\0") {
            // The last failure is that of a reader of lines, and would mislead.
            failure =
                Failure::Malformed("it is a database, not the file of one conversation".to_owned());
        }
        Err(failure)
    }
}
