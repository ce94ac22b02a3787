//! The calls of the editor, whose arguments and results are JSON inside strings.

use serde_json::Value;
use trajectory_format::json::{field, list};
use trajectory_format::{Body, Change, Edit, Options, Status, Step, Verdict, diff};

use super::tools::EDITOR_VOCABULARY;
use crate::calls::{Dialogue, SHELL, number_after, shared_name};
use crate::logs::json::record;
use crate::logs::patch;
use crate::logs::steps::CallResult;

/// Gives the text of a file that the store keeps under a key.
pub type Files<'a> = &'a dyn Fn(&str) -> Option<String>;

/// What says something in the result of a search, in the order in which it is shown.
const FOUND: [&str; 9] = [
    "file",
    "relativeWorkspacePath",
    "relPath",
    "name",
    "title",
    "url",
    "content",
    "contents",
    "chunk",
];

record! {
    #[serde(rename_all = "camelCase")]
    pub struct ToolData { name, status, raw_args, params, result, error, user_decision, additional_data }
}

pub fn steps(
    tool: &ToolData,
    verdict: Option<Verdict>,
    files: Files,
    dialogue: &Dialogue,
) -> Vec<Step> {
    let (name, arguments) = call(tool);
    let report = tool.result.arguments();
    let result = result(tool, shared_name(EDITOR_VOCABULARY.tools, &name), &report);
    let mut steps = dialogue.steps(&name, arguments, result);
    if let [Step { body: Body::Edit(edit), .. }] = &mut steps[..] {
        complete(
            edit,
            &report,
            &tool.additional_data.get("precomputedDiff").arguments(),
            files,
            dialogue.options,
        );
    }
    for step in &mut steps {
        if let Body::Edit(edit) = &mut step.body {
            edit.verdict = verdict.or(edit.verdict);
        }
    }
    steps
}

/// `rawArgs` is what the model wrote, and `params` what the editor made of it. Either may be empty.
fn call(tool: &ToolData) -> (String, Value) {
    let (name, written) = (tool.name.text().into_owned(), tool.raw_args.arguments());
    let mut parameters = tool.params.arguments();
    let mcp = &parameters["tools"][0];
    if let Some(server) = mcp["serverName"].as_str() {
        let arguments = trajectory_format::json::arguments(mcp["parameters"].clone());
        return (format!("mcp__{server}__{}", field(mcp, &["name"])), arguments);
    }
    if let Value::Object(fields) = &mut parameters {
        // It names the user's account.
        fields.remove("repositoryInfo");
    }
    let is_known = shared_name(EDITOR_VOCABULARY.tools, &name).is_some();
    let arguments = match (written, parameters) {
        (Value::Object(written), Value::Object(mut all)) if is_known || written.is_empty() => {
            all.extend(written);
            all.into()
        }
        (Value::Null, parameters) => parameters,
        (written, _) => written,
    };
    let has_patch =
        arguments.is_string() || field(&arguments, &["patch", "input"]).contains("*** ");
    (if name == "apply_patch" && !has_patch { "edit_file".to_owned() } else { name }, arguments)
}

fn result(tool: &ToolData, shared_name: Option<&str>, report: &Value) -> CallResult {
    let error = tool.error.arguments();
    let error = error
        .as_str()
        .unwrap_or(field(&error, &["clientVisibleErrorMessage", "modelVisibleErrorMessage"]));
    let mut output = match (report, shared_name) {
        (Value::Null, _) => String::new(),
        (Value::String(text), _) => text.clone(),
        (_, Some(SHELL)) => field(report, &["output"]).to_owned(),
        (_, Some("read")) if report["contents"].is_string() => {
            field(report, &["contents"]).to_owned()
        }
        (_, Some(_)) => found(report).join("\n"),
        (_, None) => report["result"].as_str().map_or_else(|| report.to_string(), str::to_owned),
    };
    if output.is_empty() {
        error.clone_into(&mut output);
    }
    let recorded = report["exitCodeV2"].as_i64().or(report["exitCode"].as_i64());
    let exit_code =
        recorded.and_then(|code| code.try_into().ok()).or(number_after(error, "exit code "));
    let was_refused =
        report["rejected"] == true || (tool.user_decision.text() == "rejected" && report.is_null());
    let status = match &*tool.status.text() {
        "cancelled" => Status::Canceled,
        _ if was_refused => Status::Canceled,
        _ if exit_code.is_some() && shared_name == Some(SHELL) => Status::Done,
        "error" => Status::Failed,
        _ if report["applyFailed"] == true => Status::Failed,
        "completed" => Status::Done,
        _ if report.is_null() => Status::Running,
        _ => Status::Done,
    };
    CallResult { output, status, exit_code: exit_code.filter(|_| status == Status::Done) }
}

/// The names and the text in a result, which each tool nests in its own way.
fn found(report: &Value) -> Vec<&str> {
    match report {
        Value::Array(items) => items
            .iter()
            .flat_map(|it| it.as_str().map_or_else(|| found(it), |it| vec![it]))
            .collect(),
        Value::Object(fields) => {
            let own = FOUND.iter().filter_map(|key| fields.get(*key)?.as_str());
            own.chain(fields.values().flat_map(found)).collect()
        }
        _ => Vec::new(),
    }
}

/// Takes the diff from the best record of what was written. The call may have only the new text.
fn complete(edit: &mut Edit, report: &Value, shown: &Value, files: Files, options: &Options) {
    let [before, after] = ["beforeContentId", "afterContentId"].map(|key| report[key].as_str());
    if let Some(after) = after.and_then(files)
        && let Some(text) = before.map_or(Some(String::new()), files)
    {
        edit.diff = diff::unified(&edit.path, &text, &after, options);
        if before.is_none() && edit.change == Change::Modified {
            edit.change = Change::Created;
        }
        return;
    }
    let mut hunks = String::from_iter(list(&report["diff"]["chunks"]).iter().map(hunk));
    if hunks.is_empty() {
        hunks = String::from_iter(list(&shown["lines"]).iter().map(|line| {
            let sign = match field(line, &["type"]) {
                "added" => '+',
                "removed" => '-',
                _ => ' ',
            };
            format!("{sign}{}\n", field(line, &["content"]))
        }));
    }
    if !hunks.is_empty() {
        edit.diff = patch::unified(&edit.path, &hunks, options);
    }
}

/// A chunk has a space between each line and its sign.
fn hunk(chunk: &Value) -> String {
    let [a, b, c, d] = ["oldStart", "oldLines", "newStart", "newLines"]
        .map(|key| chunk[key].as_u64().unwrap_or(0));
    let lines = field(chunk, &["diffString"]).lines().map(|line| {
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
        format!("{sign}{}\n", text.strip_prefix(' ').unwrap_or(text))
    });
    format!("@@ -{a},{b} +{c},{d} @@\n{}", String::from_iter(lines))
}
