//! The installed half of `eddy doctor`.

use anyhow::Result;
use config_edit::{Change, PieceState};
use eddy::advice;
use serde_json::{Value, json};
use trajectory_format::Agent;

use super::report::{approval_json, say_approvals, say_changes, say_notices, say_row, short};
use crate::context::Context;
use crate::output::{BOLD, Page, say};

pub struct Checkup {
    /// Whether nothing has drifted.
    pub ok: bool,
    /// Whether an agent waits for the user's approval.
    pub is_pending: bool,
    /// The value of the key `installed`.
    pub json: Value,
    /// The same for people, ready to print.
    pub text: String,
}

pub fn checkup(context: &Context, agents: &[Agent]) -> Result<Checkup> {
    let found = context.eddy.check_install(agents)?;
    let state = |change: &Change| change.state().as_str();
    let (mut page, mut rows) = (Page::default(), Vec::new());
    say!(page, "{BOLD}Installed{BOLD:#}");
    say_changes(&mut page, context, &found.pieces, state);
    for piece in &found.pieces {
        let (what, detail) = (piece.subject.to_string(), advice(piece));
        rows.push(
            json!({"path": piece.path, "what": what, "state": state(piece), "detail": detail}),
        );
    }
    for eddy::Trial { path, what, failure, .. } in &found.trials {
        let state =
            if failure.is_some() { PieceState::Blocked } else { PieceState::Current }.as_str();
        say_row(&mut page, state, &short(path, context), what, failure.as_deref());
        rows.push(json!({"path": path, "what": what, "state": state, "detail": failure}));
    }
    say_approvals(&mut page, context, &found.approvals);
    rows.extend(found.approvals.iter().map(approval_json));
    if rows.is_empty() {
        say!(page, "  Nothing. `eddy install` connects eddy to your agents.");
    } else if found.pieces.iter().any(Change::writes) {
        say!(
            page,
            "`eddy install` repairs what is stale or missing; in a workspace, add `--project DIR`."
        );
    }
    say_notices(&mut page, &found.notices);
    let is_pending = !found.approvals.is_empty();
    Ok(Checkup { ok: found.is_ok(), is_pending, json: rows.into(), text: page.to_string() })
}
