//! A tool call in the Agent Client Protocol, in which Devin tells the editor what it does.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::tools::{self, Call, Outcome};
use crate::Status;
use crate::json::{arguments, field, list, timestamp};
use crate::text::join;

/// One of Devin's own facts about a call, a chunk or a session.
pub(super) fn meta<'v>(object: &'v Value, name: &str) -> &'v Value {
    let all = &object["_meta"];
    all.get(format!("cognition.ai/{name}")).unwrap_or(&all[name])
}

pub(super) fn id(state: &Value) -> &str {
    field(state, &["toolCallId"])
}

pub(super) fn time(object: &Value) -> Option<Timestamp> {
    ["timestamp", "createdAtMs"].iter().find_map(|name| timestamp(meta(object, name)))
}

/// Whether it is the run of one of the user's hooks, and no call of the agent's.
pub(super) fn is_hook(state: &Value) -> bool {
    !meta(state, "hookId").is_null() || !state["hookId"].is_null()
}

/// Lays a later report of a call over the object `state`.
pub(super) fn update(state: &mut Value, report: Value) {
    let Value::Object(fields) = report else { return };
    for (key, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
        match (&mut state[&key], value) {
            (Value::Object(known), Value::Object(more)) if key == "_meta" => known.extend(more),
            (known, value) => *known = value,
        }
    }
}

/// The call under the name and with the arguments that Devin Local would give it.
pub(super) fn call(state: &Value) -> Call<'_> {
    let given =
        ["inferenceToolName", "toolName"].iter().find_map(|name| meta(state, name).as_str());
    let title = field(state, &["title"]);
    let mut input = arguments(state["rawInput"].clone());
    if !input.is_object() {
        input = if input.is_null() { json!({}) } else { json!({ "input": input }) };
    }
    let has_diff = list(&state["content"]).iter().any(|item| item["type"] == "diff");
    let path = field(&state["locations"][0], &["path"]);
    // The cloud's tools have other names, so the kind decides wherever the arguments fit it.
    let name = match (field(state, &["kind"]), given) {
        (_, Some(name @ ("get_output" | "kill_shell" | "write_to_process"))) => name,
        ("execute", _) if input["command"].is_string() => "exec",
        ("execute", None | Some("exec")) => {
            input["command"] = field(&input, &["input"]).to_owned().into();
            if input["command"] == "" {
                input["command"] = title.into();
            }
            "exec"
        }
        ("read", _) if !field(&input, &["file_path", "path"]).is_empty() => "read",
        ("read", None | Some("read")) if !path.is_empty() => {
            input["file_path"] = path.into();
            "read"
        }
        ("search", None) if !field(&input, &["pattern", "query"]).is_empty() => "grep",
        ("fetch", None) if !field(&input, &["url", "query"]).is_empty() => "webfetch",
        (_, Some(name)) => name,
        ("edit", None) if has_diff => "apply_patch",
        (kind, None) => [title, kind].into_iter().find(|it| !it.is_empty()).unwrap_or("tool"),
    };
    Call { name: name.to_owned(), arguments: input, shown: state }
}

/// How a call ended, as far as the editor knows. Without an end, it has the status `pending`.
pub(super) fn outcome(state: &Value, pending: Status) -> Outcome {
    let texts = list(&state["content"]).iter().map(|item| {
        let block = item.get("content").unwrap_or(item);
        block["text"].as_str().unwrap_or(field(&block["resource"], &["text"])).to_owned()
    });
    let mut text = join("\n", texts);
    if text.is_empty() {
        field(state, &["rawOutput"]).clone_into(&mut text);
    }
    let exit = meta(state, "terminal_exit");
    let status = match field(state, &["status"]) {
        "canceled" | "cancelled" => Status::Canceled,
        // A command that exits with an error is done too.
        _ if exit["exit_code"].is_number() => Status::Done,
        "completed" => Status::Done,
        "failed" if tools::is_refusal(&text) => Status::Canceled,
        "failed" => Status::Failed,
        _ => pending,
    };
    let terminal = json!({ "cwd": meta(state, "cwd"), "exit": exit });
    let extensions = json!({ "chisel/terminal_output": terminal });
    refine(Outcome { status, rejected: false, text, extensions }, state)
}

/// The [`outcome`] of a call whose result never reached the model. A tool that fails does report
/// that, so such a call was blocked.
pub(super) fn unreported(state: &Value, pending: Status) -> Outcome {
    let mut outcome = outcome(state, pending);
    if outcome.status == Status::Failed {
        outcome.status = Status::Canceled;
    }
    outcome
}

/// Adds to a result what only the editor was told: that the user refused or stopped the call.
pub(super) fn refine(mut outcome: Outcome, state: &Value) -> Outcome {
    outcome.rejected |= *meta(state, "rejected") == true;
    if outcome.rejected || *meta(state, "canceled") == true {
        outcome.status = Status::Canceled;
    }
    outcome
}

/// Whether it is a call of the agent's that was blocked or stopped.
pub(super) fn was_cut_short(state: &Value) -> bool {
    let is_named = !state["rawInput"].is_null() || state["title"].is_string();
    is_named && !is_hook(state) && unreported(state, Status::Running).status == Status::Canceled
}
