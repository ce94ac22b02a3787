//! Times eddy through the library, the program, the hook and MCP, beside any peer that is given.
//! docs/benchmarks.md describes the method.

#![expect(clippy::print_stdout, reason = "the figures are the output")]

mod agent;
mod clock;
mod growing;
mod indexing;
mod invent;
mod peer;
mod searching;
mod store;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use clap::Parser;

use crate::peer::{DEJA, FAST_RESUME, Peer};
use crate::store::{Profile, Store};

#[derive(Parser)]
struct Options {
    /// The deja program
    #[arg(long, value_name = "PATH")]
    deja: Option<Utf8PathBuf>,
    /// The program `fr` of fast-resume
    #[arg(long, value_name = "PATH")]
    fast_resume: Option<Utf8PathBuf>,
    /// A Python that has daimon-briefing, and its script daimon-windsurf-hooks.py
    #[arg(long, num_args = 2, value_names = ["PYTHON", "SCRIPT"])]
    daimon: Vec<Utf8PathBuf>,
    /// Home folders to read in place of invented ones: DIR/talk, heavy, talk-x10, devin and devin-x10
    #[arg(long, value_name = "DIR")]
    homes: Option<Utf8PathBuf>,
    /// A home folder with real logs in .claude and .codex. It is only read
    #[arg(long, value_name = "DIR")]
    real: Option<Utf8PathBuf>,
    /// Long Claude Code logs. A copy of each gains a turn before each command
    #[arg(long, num_args = 1.., value_name = "FILE")]
    growing: Vec<Utf8PathBuf>,
    /// Leave out the histories of ten times the size
    #[arg(long)]
    quick: bool,
    /// Leave out all histories but those of --real and --growing
    #[arg(long)]
    only_given: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    /// The peers that were given. `fill` puts the logs into the home folder of each.
    fn peers(&self, store: &Store, fill: fn(&Store, &Utf8Path) -> Result<()>) -> Result<Vec<Peer>> {
        let mut peers = Vec::new();
        for (usage, program) in [(&DEJA, &self.deja), (&FAST_RESUME, &self.fast_resume)] {
            let Some(program) = program else { continue };
            let home = store.scratch.join(usage.name);
            fill(store, &home)?;
            peers.push(Peer::new(usage, program, &home)?);
        }
        Ok(peers)
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    if !options.only_given {
        invented_histories(&options)?;
    }
    if let Some(home) = &options.real {
        let real = Store::given(home)?;
        let peers = options.peers(&real, Store::copy_logs)?;
        indexing::first_index(&real, &peers)?;
        searching::search(&real, &peers)?;
    }
    options.growing.iter().try_for_each(|log| growing::one_more_turn(log))
}

fn invented_histories(options: &Options) -> Result<()> {
    let store = |profile| Store::new(profile, options.homes.as_deref());

    let talk = store(Profile::TALK)?;
    let peers = options.peers(&talk, Store::convert_to_logs)?;
    let first = indexing::first_index(&talk, &peers)?;
    indexing::one_change(&talk, first)?;
    searching::search(&talk, &peers)?;
    agent::hooks_and_mcp(&talk, &options.daimon)?;

    let heavy = store(Profile::HEAVY)?;
    let peers = options.peers(&heavy, Store::convert_to_logs)?;
    indexing::first_index(&heavy, &peers)?;
    indexing::unsealing(&heavy)?;
    searching::work(&heavy)?;

    if !options.quick {
        let large = store(Profile::TALK_X10)?;
        indexing::ten_times(&large, first)?;
        searching::search(&large, &[])?;
        let first = indexing::first_index(&store(Profile::DEVIN)?, &[])?;
        indexing::ten_times(&store(Profile::DEVIN_X10)?, first)?;
    }
    Ok(())
}
