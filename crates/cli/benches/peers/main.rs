//! Times eddy through the library, the program, the hook and MCP, beside any peer that is given.
//! docs/benchmarks.md describes the method.

#![expect(clippy::print_stdout, reason = "the figures are the output")]

mod agent;
mod clock;
mod indexing;
mod invent;
mod searching;
mod store;

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::Parser;

use crate::store::{Profile, Store};

#[derive(Parser)]
struct Options {
    /// The deja program
    #[arg(long, value_name = "PATH")]
    deja: Option<Utf8PathBuf>,
    /// A Python that has daimon-briefing, and its script daimon-windsurf-hooks.py
    #[arg(long, num_args = 2, value_names = ["PYTHON", "SCRIPT"])]
    daimon: Vec<Utf8PathBuf>,
    /// Home folders to read in place of invented ones: DIR/talk, heavy, talk-x10, devin and devin-x10
    #[arg(long, value_name = "DIR")]
    homes: Option<Utf8PathBuf>,
    /// Leave out the histories of ten times the size
    #[arg(long)]
    quick: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let store = |profile| Store::new(profile, options.homes.as_deref());

    let talk = store(Profile::TALK)?;
    let peer = options.deja.as_deref().map(|deja| talk.for_deja(deja)).transpose()?;
    let first = indexing::first_index(&talk, peer.as_ref())?;
    indexing::one_change(&talk, first)?;
    searching::search(&talk, peer.as_ref())?;
    agent::hooks_and_mcp(&talk, &options.daimon)?;

    let heavy = store(Profile::HEAVY)?;
    let peer = options.deja.as_deref().map(|deja| heavy.for_deja(deja)).transpose()?;
    indexing::first_index(&heavy, peer.as_ref())?;
    indexing::unsealing(&heavy)?;
    searching::work(&heavy)?;

    if !options.quick {
        let large = store(Profile::TALK_X10)?;
        indexing::ten_times(&large, first)?;
        searching::search(&large, None)?;
        let first = indexing::first_index(&store(Profile::DEVIN)?, None)?;
        indexing::ten_times(&store(Profile::DEVIN_X10)?, first)?;
    }
    Ok(())
}
