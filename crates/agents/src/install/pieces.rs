//! Servers, hooks, rules and skills in the layouts that several agents share.

use camino::Utf8Path;
use config_edit::{Fields, HookEntry, Launch, Piece, ServerEntry, ServerFormat, Shell, Syntax};
use serde_json::json;
use windsurf_config::Skill;

/// The name in markers, and of the MCP server, the rule and the workflow.
pub const OWNER: &str = "eddy";

pub(crate) const RULE: &str = include_str!("../texts/rule.md");

/// Most agents wait a minute or more for a hook that hangs, as on a stalled disk.
pub(crate) const HOOK_TIMEOUT_SECONDS: u64 = 15;

/// The usual place of servers in a JSON file.
pub(crate) const MCP_SERVERS: ServerFormat = ServerFormat::new(Syntax::Json, "mcpServers");

/// A hook's event, and the tools that it is limited to.
pub(crate) type Trigger = (&'static str, Option<&'static str>);

/// eddy's server, as `command`, `args` and `env`.
pub(crate) fn server(launch: &Launch) -> ServerEntry {
    ServerEntry::stdio(OWNER, launch)
}

/// The same for an agent that wants the kind of transport named.
pub(crate) fn typed_server(transport: &str, launch: &Launch) -> ServerEntry {
    let mut server = server(launch);
    server.fields.insert(0, ("type".into(), json!(transport)));
    server
}

/// The members of a hook that runs eddy. `timeout` is in the agent's own unit.
pub(crate) fn command(shell: Shell, launch: &Launch, timeout: u64) -> Fields {
    vec![
        ("type".into(), json!("command")),
        ("command".into(), json!(shell.quiet_line(launch))),
        ("timeout".into(), json!(timeout)),
    ]
}

/// A hook in Claude Code's layout: under `hooks`, each event has a list of matcher groups.
pub(crate) fn grouped_hook(file: &Utf8Path, (event, matcher): Trigger, fields: Fields) -> Piece {
    Piece::hook(file, listed_hook("hooks", event, fields).in_group(matcher))
}

/// A hook in a file with `"version": 1`, where each event under `hooks` has a list of entries.
pub(crate) fn versioned_hook(file: &Utf8Path, event: &str, fields: Fields) -> Piece {
    let header = vec![("version".into(), json!(1))];
    Piece::hook(file, listed_hook("hooks", event, fields).with_header(header))
}

/// A hook that stands directly in its event's list, below `table`.
pub(crate) fn listed_hook(table: &str, event: &str, fields: Fields) -> HookEntry {
    HookEntry::new(Some(table), event, fields)
}

/// eddy's skill, inside the `skills` folder given.
pub(crate) fn skill(folder: &Utf8Path) -> Piece {
    let description = "Recalls earlier conversations: decisions, commands, errors and their fixes. \
        Use at the start of a task, when the user refers to past work, and before solving \
        something that may have been solved before.";
    Skill::new("eddy-history", description, include_str!("../texts/skill.md")).piece(folder)
}
