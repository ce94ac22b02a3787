//! Other programs that index and search the same logs.

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::clock;
use crate::store::isolated;

/// The folders of a home that the peers read.
pub const LOG_FOLDERS: [&str; 2] = [".claude", ".codex"];

/// How a peer is called.
pub struct Usage {
    pub name: &'static str,
    index: &'static [&'static str],
    search: &'static [&'static str],
}

pub const DEJA: Usage = Usage { name: "deja", index: &["index"], search: &["search"] };

/// It has no command that only indexes.
pub const FAST_RESUME: Usage = Usage {
    name: "fast-resume",
    index: &["--list", "--limit", "1"],
    search: &["--list", "--limit", "10"],
};

/// A peer with a home folder of its own, into which it may write.
pub struct Peer {
    usage: &'static Usage,
    program: Utf8PathBuf,
    home: Utf8PathBuf,
}

impl Peer {
    pub fn new(usage: &'static Usage, program: &Utf8Path, home: &Utf8Path) -> Result<Self> {
        Ok(Self { usage, program: program.canonicalize_utf8()?, home: home.to_owned() })
    }

    pub fn name(&self) -> &str {
        self.usage.name
    }

    pub fn first_index(&self) -> Result<Duration> {
        for entry in self.home.read_dir_utf8()? {
            let entry = entry?;
            if !LOG_FOLDERS.contains(&entry.file_name()) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        clock::process(&mut self.command(self.usage.index))
    }

    pub fn search(&self, query: &str) -> Result<Duration> {
        clock::process(self.command(self.usage.search).arg(query))
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = isolated(self.program.as_str(), &self.home);
        command.args(args).current_dir(&self.home);
        command
    }
}

/// How each peer's time compares with eddy's.
pub fn against(own: Duration, peers: &[Peer], times: &[Duration]) -> String {
    let each = peers.iter().zip(times).map(|(peer, time)| {
        format!("{}: {time:.1?}, {:.2}x as long", peer.name(), time.div_duration_f64(own))
    });
    each.collect::<Vec<_>>().join("; ")
}
