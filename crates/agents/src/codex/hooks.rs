//! Codex's hooks. They are told a command's output, and not its exit code.

use trajectory_format::{Body, Origin};

use super::{messages, shell};
use crate::hook::Hooks;
use crate::hook::common::{self, AROUND_COMPACTION, Dialect};

pub(super) const HOOKS: Hooks = Hooks::new(
    |call| matches!(common::log_names(call), [log] if log.starts_with("rollout-")),
    |call| DIALECT.read(call.payload),
    common::answer,
);

const DIALECT: Dialect = Dialect {
    renamed: AROUND_COMPACTION,
    shells: &["Bash"],
    result: |payload| shell::unframe(payload["tool_response"].as_str().unwrap_or_default()).0,
    typed,
};

fn typed(text: &str) -> Option<String> {
    let step = messages::prompt(text, Origin::Typed)?;
    match step.body {
        Body::Prompt { text } if step.origin != Origin::Program => {
            Some(text).filter(|text| !messages::is_injected(text))
        }
        _ => None,
    }
}
