//! OpenCode has no hooks of this kind. eddy's plug-in reports its events in the common layout.

use serde_json::Value;

use crate::claude;
use crate::hook::Hooks;
use crate::hook::common::{self, Dialect};
use crate::logs::steps::CallResult;

pub(super) const HOOKS: Hooks =
    Hooks::new(|call| call.names_agent, |call| DIALECT.read(call.payload), common::answer);

const DIALECT: Dialect =
    Dialect { renamed: &[], shells: &["Bash"], result, typed: claude::hooks::typed };

fn result(payload: &Value) -> CallResult {
    let response = &payload["tool_response"];
    CallResult::exited(common::exit_code(&response["exit"]), common::joined(response, &["output"]))
}
