//! Setting up: `install`, `uninstall` and `config`.

use anyhow::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Result<()> {
        match self {}
    }
}

/// The installed half of `doctor`.
pub struct Checkup {
    /// Whether nothing has drifted.
    pub ok: bool,
    /// The value of the key `installed`.
    pub json: serde_json::Value,
    /// The same for people, ready to print.
    pub text: String,
}

pub fn checkup(_context: &Context) -> Result<Checkup> {
    Ok(Checkup { ok: true, json: serde_json::json!([]), text: String::new() })
}
