//! `blame`, `how`, `fix` and `mcp`.

mod blame;
mod client;
mod fix;
mod how;
mod mcp;

use trajectory_format::{Body, Verdict};

use crate::support::edit;

const APP: &str = "/home/dev/app";

fn rejected_edit(path: &str) -> Body {
    let mut body = edit(path, "old\n", "unwanted\n");
    if let Body::Edit(edit) = &mut body {
        edit.verdict = Some(Verdict::Rejected);
    }
    body
}

/// A command with no recorded exit.
fn unfinished(line: &str) -> Body {
    Body::Command(trajectory_format::Command { command: line.to_owned(), ..Default::default() })
}
