//! MCP calls and the other named tools, plans and memories.

use prost::bytes::Bytes;
use serde_json::{Map, Value};

use crate::json::arguments;
use crate::proto::{self, first_text, path, text};
use crate::text::{filled, first_filled, join};
use crate::{Body, Todo, TodoState, Tool, memory};

/// A call of a tool with those of the `arguments` that are set.
pub(super) fn tool<const N: usize>(
    name: &str,
    arguments: [(&str, Bytes); N],
    output: impl Into<Bytes>,
) -> Body {
    Body::Tool(called(name, arguments, output))
}

/// A call as the model made it, named `fallback` if it has no name.
pub(super) fn from_call(call: proto::ToolCall, fallback: &str) -> Tool {
    Tool {
        name: first_filled([text(call.name), fallback.into()]),
        arguments: arguments(first_text([call.json, call.broken_json]).into()),
        ..Tool::default()
    }
}

pub(super) fn mcp(mcp: proto::McpCall) -> Body {
    let call = from_call(mcp.call.unwrap_or_default(), "mcp_tool");
    on_server(mcp.server, Tool { output: text(mcp.output), ..call })
}

pub(super) fn resources(list: proto::ListResources) -> Body {
    let uris = join("\n", list.resources.into_iter().map(|resource| text(resource.uri)));
    on_server(list.server, called("list_resources", [], uris))
}

pub(super) fn resource(read: proto::ReadResource) -> Body {
    let parts = read.parts.into_iter().filter_map(|part| part.content).map(|it| text(it.text));
    on_server(read.server, called("read_resource", [("uri", read.uri)], join("\n", parts)))
}

pub(super) fn recipe(recipe: proto::Recipe) -> Body {
    let call = proto::ToolCall { name: recipe.name, json: recipe.json, ..Default::default() };
    Body::Tool(Tool { output: text(recipe.output), ..from_call(call, "custom_tool") })
}

pub(super) fn lints(lints: proto::Lints) -> Body {
    let all = lints.fresh.into_iter().chain(lints.lasting);
    let lines = all.map(|lint| join(": ", [path([lint.uri]), text(lint.message)]));
    tool("lint_fix_message", [], join("\n", lines))
}

pub(super) fn bugs(report: proto::BugReport) -> Body {
    let describe =
        |it: proto::Bug| join("\n", [it.title, it.file, it.description, it.resolution].map(text));
    tool("report_bugs", [], join("\n\n", report.bugs.into_iter().map(describe)))
}

pub(super) fn todos(list: proto::TodoList) -> Body {
    let todos = list.items.into_iter().map(|item| {
        let state = match item.state {
            2 => TodoState::InProgress,
            3 => TodoState::Completed,
            _ => TodoState::Pending,
        };
        Todo { text: text(item.text), state }
    });
    Body::Plan { text: String::new(), todos: todos.collect() }
}

pub(super) fn plan(update: proto::PlanUpdate) -> Body {
    let plans =
        update.changes.into_iter().filter_map(|change| change.after).map(|it| text(it.text));
    Body::Plan { text: join("\n\n", plans), todos: Vec::new() }
}

/// `None` for rules, which the editor injects through the same kind of step.
pub(super) fn memory(change: proto::MemoryChange) -> Option<Body> {
    const DELETED: i32 = 3;
    let memory = change.memory.or(change.previous).unwrap_or_default();
    let scope = memory.scope.unwrap_or_default();
    let is_global_rules = [change.id, memory.id].iter().any(|id| id == memory::GLOBAL_RULES_ID);
    if is_global_rules || scope.project_rule.or(scope.system_rule).is_some() {
        return None;
    }
    let content = memory.content.unwrap_or_default().text;
    Some(match change.action {
        DELETED => tool("delete_memory", [("title", memory.title)], content),
        _ => Body::Memory { text: join("\n", [memory.title, content].map(text)) },
    })
}

fn called<const N: usize>(
    name: &str,
    arguments: [(&str, Bytes); N],
    output: impl Into<Bytes>,
) -> Tool {
    let set = arguments.into_iter().filter(|(_, value)| !value.is_empty());
    let set: Map<_, _> = set.map(|(key, value)| (key.to_owned(), text(value).into())).collect();
    let arguments = if set.is_empty() { Value::Null } else { set.into() };
    Tool { server: None, name: name.into(), arguments, output: text(output.into()) }
}

fn on_server(server: Bytes, tool: Tool) -> Body {
    Body::Tool(Tool { server: filled(text(server)), ..tool })
}
