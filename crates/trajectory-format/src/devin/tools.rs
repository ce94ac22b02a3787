//! Devin's tools as the model's kinds of step.

use serde_json::{Value, json};

use crate::diff::{self, Replacement};
use crate::json::arguments;
use crate::text::{filled, join, take, take_any, take_items, take_value};
use crate::{
    Body, Change, Edit, Lookup, Options, Status, Tool, Verdict, builder, listing, path_from_uri,
};

pub(super) struct Call<'a> {
    pub(super) name: String,
    pub(super) arguments: Value,
    /// What the editor was given to show for the call.
    pub(super) shown: &'a Value,
}

impl<'a> Call<'a> {
    pub(super) fn new(mut call: Value, shown: &'a Value) -> Self {
        Self {
            name: take(&mut call, "name"),
            arguments: arguments(take_value(&mut call, "arguments")),
            shown,
        }
    }
}

pub(super) struct Outcome {
    pub(super) status: Status,
    /// The user refused the call.
    pub(super) rejected: bool,
    pub(super) text: String,
    pub(super) extensions: Value,
}

impl Outcome {
    /// For a call that has no result.
    pub(super) fn none(status: Status) -> Self {
        Self { status, rejected: false, text: String::new(), extensions: Value::Null }
    }
}

/// Whether a call's failure says that the user, a hook or a permission rule kept it from running.
pub(super) fn is_refusal(failure: &str) -> bool {
    const OPENINGS: [&str; 4] = ["tool call ", "tool execution ", "tool use ", "user "];
    const VERBS: [&str; 5] = ["blocked", "canceled", "cancelled", "denied", "rejected"];
    let line = failure.trim_start().lines().next().unwrap_or_default().to_lowercase();
    let rest = OPENINGS.iter().find_map(|opening| line.strip_prefix(opening)).unwrap_or(&line);
    VERBS.iter().any(|verb| rest.trim_start_matches("was ").starts_with(verb))
}

/// The task that a sub-agent was given, and its report.
pub(super) fn task(prompt: String, output: String) -> Body {
    let arguments = json!({ "prompt": prompt });
    Body::Tool(Tool { server: None, name: "subagent".into(), arguments, output })
}

/// The steps of a call that is no command: one, but for a patch of several files, a question, or a failure.
pub(super) fn bodies(mut call: Call, outcome: Outcome, options: &Options) -> Vec<Body> {
    let it = &mut call.arguments;
    if !it.is_object() {
        return vec![named(call, outcome.text)];
    }
    let failed = outcome.status == Status::Failed;
    let mut bodies = match call.name.as_str() {
        "read" | "notebook_read" if outcome.status == Status::Done => {
            return vec![Body::Read(listing::read(file(it), None, outcome.text, false, options))];
        }
        "read" | "notebook_read" => {
            vec![Body::Read(crate::Read { path: file(it), ..Default::default() })]
        }
        "grep" | "glob" | "find_file_by_name" | "code_search" => {
            let query = take_any(it, &["pattern", "query", "search_term"]);
            let target = path_from_uri(&take_any(it, &["path", "search_folder_absolute_uri"]));
            return vec![Body::Search(Lookup { query, target, output: outcome.text })];
        }
        "webfetch" | "web_search" => {
            let (query, target) = (take(it, "query"), take_any(it, &["url", "domain"]));
            return vec![Body::Web(Lookup { query, target, output: outcome.text })];
        }
        "ask_user_question" if it["questions"].is_array() => return question(it, outcome),
        "todo_write" => builder::todo_list(it).into_iter().collect(),
        "exit_plan_mode" => filled(take(it, "plan"))
            .map(|text| Body::Plan { text, todos: Vec::new() })
            .into_iter()
            .collect(),
        _ => edits(&mut call, &outcome, options),
    };
    if bodies.is_empty() {
        bodies.push(named(call, outcome.text));
    } else if failed {
        builder::add_failure(&mut bodies, outcome.text);
    }
    bodies
}

/// The files that a call changes, if it changes any.
fn edits(call: &mut Call, outcome: &Outcome, options: &Options) -> Vec<Body> {
    let undo = outcome.extensions["chisel/undo"].as_array().map_or(&[][..], Vec::as_slice);
    let edit = |path, diff, change| {
        Body::Edit(Edit {
            path,
            diff,
            change,
            verdict: outcome.rejected.then_some(Verdict::Rejected),
        })
    };
    let whole = |path: String, before: Option<&str>, after: &str| {
        let diff = diff::unified(&path, before.unwrap_or_default(), after, options);
        edit(path, diff, if before.is_some() { Change::Modified } else { Change::Created })
    };
    let shown =
        call.shown["content"].as_array().into_iter().flatten().filter(|it| it["type"] == "diff");
    let original = undo.iter().find_map(|step| step["original_content"].as_str());
    let is_shown = shown.clone().next().is_some();
    let it = &mut call.arguments;
    match call.name.as_str() {
        "write" if it["content"].is_string() || !is_shown => {
            let before = original.or_else(|| shown.clone().next()?["oldText"].as_str());
            vec![whole(file(it), before, &take(it, "content"))]
        }
        "edit" | "multi_edit"
            if it["new_string"].is_string() || it["edits"].is_array() || !is_shown =>
        {
            let path = file(it);
            let pieces = it["edits"].as_array().map_or(std::slice::from_ref(&*it), Vec::as_slice);
            let pieces: Vec<_> = pieces.iter().map(replacement).collect();
            let before = original.or_else(|| shown.clone().next()?["oldText"].as_str());
            let diff = diff::replaced(&path, before, &pieces, options);
            vec![edit(path, diff, Change::Modified)]
        }
        _ => shown
            .map(|it| {
                let [path, after] =
                    ["path", "newText"].map(|key| it[key].as_str().unwrap_or_default());
                whole(path_from_uri(path), it["oldText"].as_str(), after)
            })
            .collect(),
    }
}

fn replacement(piece: &Value) -> Replacement<'_> {
    let [old, new] =
        ["old_string", "new_string"].map(|key| piece[key].as_str().unwrap_or_default());
    Replacement { old, new, all: piece["replace_all"] == true }
}

fn question(arguments: &Value, mut outcome: Outcome) -> Vec<Body> {
    let mut answers = take_value(&mut outcome.extensions, "chisel/user_question_answers");
    let picked = take_items(&mut answers, "answers").into_iter().map(|mut answer| {
        let labels = take_items(&mut answer, "selected").into_iter();
        let labels = labels.filter_map(|label| label.as_str().map(str::to_owned));
        join(", ", labels.chain([take(&mut answer, "custom_text")]))
    });
    let answer = filled(join("\n", picked)).unwrap_or(outcome.text);
    let answer = builder::prompt(answer).filter(|_| outcome.status == Status::Done);
    builder::questions(&arguments["questions"]).into_iter().chain(answer).collect()
}

/// A call that is kept by its name and arguments.
fn named(call: Call, output: String) -> Body {
    let Call { name, arguments: mut given, .. } = call;
    if let Some((server, tool)) = name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"))
    {
        return Body::Tool(Tool {
            server: filled(server.into()),
            name: tool.into(),
            arguments: given,
            output,
        });
    }
    if name == "mcp_call_tool" && given["tool_name"].is_string() {
        let (server, name) =
            (filled(take(&mut given, "server_name")), take(&mut given, "tool_name"));
        let arguments = arguments(take_value(&mut given, "arguments"));
        return Body::Tool(Tool { server, name, arguments, output });
    }
    let known = name.starts_with("mcp_")
        || matches!(
            &*name,
            "run_subagent"
                | "read_subagent"
                | "skill"
                | "get_output"
                | "kill_shell"
                | "write_to_process"
                | "apply_patch"
        );
    let tool = Tool { server: None, name, arguments: given, output };
    if known { Body::Tool(tool) } else { Body::Other(tool) }
}

fn file(arguments: &mut Value) -> String {
    path_from_uri(&take_any(arguments, &["file_path", "notebook_path", "path"]))
}
