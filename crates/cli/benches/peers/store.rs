//! A home folder with history, and a scratch data folder to index it into.

use std::fs;
use std::process::Command;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use eddy_recall::{Filter, Host, Memory, Settings};
use serde_json::json;
use tempfile::TempDir;
use trajectory_format::{Agent, Body, Conversation, Options, cascade, devin, seal, unseal};

use crate::clock;
use crate::invent::Author;
use crate::peer::LOG_FOLDERS;

#[derive(Clone, Copy)]
pub struct Profile {
    pub name: &'static str,
    agent: &'static Agent,
    conversations: usize,
    turns: usize,
    actions: usize,
    /// Stands for system prompts and editor state, which are opened but not read.
    ballast_bytes: usize,
}

impl Profile {
    pub const TALK: Self = Self {
        name: "talk",
        agent: &Agent::CASCADE,
        conversations: 1_000,
        turns: 15,
        actions: 0,
        ballast_bytes: 0,
    };
    pub const TALK_X10: Self = Self { name: "talk-x10", conversations: 10_000, ..Self::TALK };
    pub const HEAVY: Self = Self {
        name: "heavy",
        conversations: 50,
        turns: 10,
        actions: 8,
        ballast_bytes: 4 << 20,
        ..Self::TALK
    };
    pub const DEVIN: Self =
        Self { name: "devin", agent: &Agent::DEVIN, conversations: 100, ..Self::TALK };
    pub const DEVIN_X10: Self = Self { name: "devin-x10", conversations: 1_000, ..Self::DEVIN };
}

pub struct Store {
    pub name: String,
    /// Only read.
    pub home: Utf8PathBuf,
    pub scratch: Utf8PathBuf,
    _scratch: TempDir,
}

impl Store {
    pub fn new(profile: Profile, homes: Option<&Utf8Path>) -> Result<Self> {
        match homes.map(|homes| homes.join(profile.name)).filter(|home| home.is_dir()) {
            Some(home) => Self::given(&home),
            None => {
                let store = Self::empty(&format!("{} (invented)", profile.name))?;
                invent(profile, &store.home)?;
                Ok(store)
            }
        }
    }

    pub fn given(home: &Utf8Path) -> Result<Self> {
        Ok(Self { home: home.canonicalize_utf8()?, ..Self::empty(home.as_str())? })
    }

    /// Prints its name, as the heading of its figures.
    pub fn empty(name: &str) -> Result<Self> {
        println!("\n{name}");
        let folder = tempfile::tempdir()?;
        let scratch = Utf8PathBuf::try_from(folder.path().to_owned())?;
        Ok(Self { name: name.to_owned(), home: scratch.join("home"), scratch, _scratch: folder })
    }

    pub fn data_dir(&self) -> Utf8PathBuf {
        self.scratch.join("data")
    }

    pub fn sealed_dir(&self) -> Utf8PathBuf {
        self.home.join(".codeium/windsurf/cascade")
    }

    pub fn forget_all(&self) -> Result<()> {
        fs::create_dir_all(self.data_dir())?;
        Ok(fs::remove_dir_all(self.data_dir())?)
    }

    pub fn eddy(&self, args: &[&str]) -> Command {
        let mut command = isolated(env!("CARGO_BIN_EXE_eddy"), &self.home);
        command.args(args).current_dir(&self.scratch).env("EDDY_HOME", self.data_dir());
        command
    }

    /// Not caught up.
    pub fn memory(&self) -> Result<Memory> {
        let host = Host {
            home: &self.home,
            var: &|_| None,
            windsurf_roots: &[],
            devin_stores: &[],
            agents: &eddy_recall::all_agents(),
        };
        let data_dir = self.data_dir();
        Ok(Memory::open(Settings {
            locations: host.locations(&data_dir),
            data_dir,
            ..Settings::default()
        })?)
    }

    /// The newest conversations.
    pub fn sample(&self, most: usize) -> Result<Vec<Conversation>> {
        let mut memory = self.memory()?;
        memory.catch_up()?;
        let summaries = memory.archive().list(&Filter::default(), most)?;
        Ok(summaries
            .iter()
            .map(|summary| memory.archive().load(summary))
            .collect::<Result<_, _>>()?)
    }

    /// Copies the logs that the peers read to another home.
    pub fn copy_logs(&self, home: &Utf8Path) -> Result<()> {
        fs::create_dir_all(home)?;
        for folder in LOG_FOLDERS.iter().map(|name| self.home.join(name)).filter(|own| own.exists())
        {
            clock::process(Command::new("cp").arg("-RL").arg(folder).arg(home))?;
        }
        Ok(())
    }

    /// Writes the sealed prompts and replies to another home, as Claude Code logs.
    pub fn convert_to_logs(&self, home: &Utf8Path) -> Result<()> {
        for entry in self.sealed_dir().read_dir_utf8()? {
            let Conversation { id, project, steps, .. } = cascade::open(entry?.path())?;
            let rows = steps.iter().enumerate().filter_map(|(number, step)| {
                let (role, text) = match &step.body {
                    Body::Prompt { text } => ("user", text),
                    Body::Reply { text } => ("assistant", text),
                    _ => return None,
                };
                let (uuid, message) = (format!("{id}-{number}"), json!({"role": role, "content": text}));
                Some(format!("{}\n", json!({"type": role, "sessionId": id, "uuid": uuid, "cwd": project, "timestamp": step.at, "message": message})))
            });
            let folder = home
                .join(".claude/projects")
                .join(project.clone().unwrap_or_default().replace('/', "-"));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("{id}.jsonl")), rows.collect::<String>())?;
        }
        Ok(())
    }
}

/// A program that sees nothing of the user's environment.
pub fn isolated(program: &str, home: &Utf8Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home);
    command
}

fn invent(profile: Profile, home: &Utf8Path) -> Result<()> {
    let mut author = Author::new(1);
    let history = (0..profile.conversations)
        .map(|_| author.conversation(profile.agent.clone(), profile.turns, profile.actions));
    if *profile.agent == Agent::DEVIN {
        let folder = home.join(".local/share/devin/cli");
        fs::create_dir_all(&folder)?;
        devin::write(folder.join("sessions.db"), &history.collect::<Vec<_>>())?;
        return Ok(());
    }
    let (folder, options) = (home.join(".codeium/windsurf/cascade"), Options::default());
    fs::create_dir_all(&folder)?;
    for conversation in history {
        let mut plain = unseal(&mut cascade::write(&conversation, &options), &options)?.to_vec();
        // Field 13, which no reader decodes, with its length as a varint of four bytes.
        let length = [0, 7, 14, 21]
            .map(|shift| (profile.ballast_bytes >> shift) as u8 & 0x7f | u8::from(shift < 21) << 7);
        plain.extend([13 << 3 | 2].into_iter().chain(length));
        plain.resize(plain.len() + profile.ballast_bytes, b' ');
        fs::write(folder.join(format!("{}.pb", conversation.id)), seal(&plain, &options))?;
    }
    Ok(())
}
