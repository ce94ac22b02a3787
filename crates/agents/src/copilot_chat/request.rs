//! The answer to one request. Its parts give the order, and its record of calls the details.

use std::collections::HashSet;

use serde_json::Value;
use trajectory_format::builder::Meta;
use trajectory_format::json::{field, list};
use trajectory_format::{Body, Change, ForeignPath, Status, diff};

use super::tools::{self, Recorded};
use crate::calls::Dialogue;
use crate::logs::steps::{self, CallResult};
use crate::workspaces::path_of;

/// The parts that show an edit. The editor draws a code fence around them.
const EDIT_PARTS: [&str; 4] = ["undoStop", "codeblockUri", "textEditGroup", "notebookEditGroup"];
#[rustfmt::skip]
const LEFT_OUT: [&str; 19] = [
    "codeblockUri", "command", "confirmation", "elicitation", "elicitationSerialized", "extensions",
    "hook", "mcpServersStarting", "multiDiffData", "notebookEditGroup", "prepareToolInvocation",
    "progressMessage", "progressTask", "progressTaskSerialized", "questionCarousel", "treeData",
    "undoStop", "warning", "workspaceEdit",
];

pub fn add_response(dialogue: &mut Dialogue, request: &Value, meta: &Meta) {
    let parts = match &request["response"] {
        Value::Array(parts) => parts.as_slice(),
        Value::Null => &[],
        only => std::slice::from_ref(only),
    };
    let mut response = Response {
        dialogue,
        meta,
        recorded: Recorded::of(&request["result"]["metadata"]),
        is_running: request["result"].is_null() && request["isCanceled"] != true,
        text: String::new(),
        is_thinking: false,
        edited: HashSet::new(),
        open_edit: None,
    };
    for (number, part) in parts.iter().enumerate() {
        let around = &parts[number.saturating_sub(1)..parts.len().min(number + 2)];
        let is_at_edit = around.iter().any(|part| EDIT_PARTS.contains(&field(part, &["kind"])));
        response.part(part, is_at_edit);
    }
    response.finish();
}

struct Response<'a, 'b> {
    dialogue: &'a mut Dialogue<'b>,
    meta: &'a Meta,
    recorded: Recorded<'a>,
    is_running: bool,
    /// The pieces of the reply or of the thinking so far.
    text: String,
    is_thinking: bool,
    /// The files whose edits came from a call, which has the old text too.
    edited: HashSet<String>,
    /// The id of the latest edit whose call is not recorded.
    open_edit: Option<String>,
}

impl Response<'_, '_> {
    fn part(&mut self, part: &Value, is_at_edit: bool) {
        let text = part.as_str().or(part["value"].as_str());
        let text = text.unwrap_or(field(&part["content"], &["value"]));
        match field(part, &["kind"]) {
            "" if is_at_edit && text.trim().bytes().all(|byte| byte == b'`') => {}
            "" | "markdownContent" | "markdownVuln" => self.write(text, false),
            "inlineReference" => self.write(&reference(part), false),
            "thinking" => {
                self.write(text, true);
                list(&part["value"])
                    .iter()
                    .filter_map(Value::as_str)
                    .for_each(|it| self.write(it, true));
                self.write("\n", true);
            }
            "toolInvocationSerialized" | "toolInvocation" => self.invocation(part),
            "textEditGroup" => self.edit_group(part),
            kind if LEFT_OUT.contains(&kind) => {}
            kind => self.dialogue.builder.tally.unknown(kind),
        }
        self.dialogue.builder.tally.row(None);
    }

    fn write(&mut self, piece: &str, is_thinking: bool) {
        // Empty thinking only marks an end, and must not split a reply.
        if is_thinking != self.is_thinking && piece.trim().is_empty() {
            return;
        }
        if is_thinking != self.is_thinking {
            self.flush();
            self.is_thinking = is_thinking;
        }
        self.text.push_str(piece);
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.text);
        let step = if self.is_thinking { steps::thinking(&text) } else { steps::reply(&text) };
        self.dialogue.say(self.meta, step);
    }

    fn invocation(&mut self, part: &Value) {
        // It only carries out the edit of another call.
        if part["toolId"] == "vscode_editFile_internal" {
            return;
        }
        self.flush();
        let id = part["toolCallId"].as_str().map(str::to_owned);
        let (name, arguments, result) = self.recorded.details(part, self.is_running);
        if arguments.is_null() && tools::is_edit(&name) {
            self.open_edit = id;
            return;
        }
        let depth = u8::from(part["subAgentInvocationId"].is_string());
        self.add_call(Meta { id, depth, ..self.meta.clone() }, &name, arguments, result);
    }

    fn add_call(&mut self, meta: Meta, name: &str, arguments: Value, result: CallResult) {
        // One call may replace text in several files.
        let steps = match list(&arguments["replacements"]) {
            [] => self.dialogue.steps(name, arguments, result),
            replacements => {
                let status =
                    if tools::has_failed(&result.output) { Status::Failed } else { result.status };
                let each =
                    |it: &Value| self.dialogue.steps(name, it.clone(), CallResult::new(status, ""));
                replacements.iter().flat_map(each).collect()
            }
        };
        self.edited.extend(steps.iter().filter_map(|step| match &step.body {
            Body::Edit(edit) => Some(ForeignPath::new(&edit.path).place().as_str().to_owned()),
            _ => None,
        }));
        self.dialogue.builder.add(meta, steps);
    }

    /// What the editor wrote into a file. It has only the new text, often line by line.
    fn edit_group(&mut self, part: &Value) {
        let path = path_of(&part["uri"]);
        if self.edited.contains(ForeignPath::new(&path).place().as_str()) {
            return;
        }
        self.flush();
        let mut text = String::new();
        let mut line = &Value::Null;
        for edit in list(&part["edits"]).iter().flat_map(list) {
            let (piece, start) = (field(edit, &["text"]), &edit["range"]["startLineNumber"]);
            if start != line
                && !(text.is_empty() || text.ends_with('\n') || piece.starts_with('\n'))
            {
                text.push('\n');
            }
            text.push_str(piece);
            line = start;
        }
        let diff = diff::unified(&path, "", &text, self.dialogue.options);
        let step = CallResult::new(Status::Done, "").edit(path, diff, Change::Modified);
        // A running step gives way to the exact one that comes with the request's result.
        let status = if self.is_running { Status::Running } else { Status::Done };
        let id = self.open_edit.take().or(self.meta.id.clone());
        self.dialogue.builder.add(Meta { id, ..self.meta.clone() }, [step.with_status(status)]);
    }

    /// Calls that no part shows go before the closing reply.
    fn finish(mut self) {
        let closing = std::mem::take(&mut self.text);
        while let Some((id, name, arguments, result)) = self.recorded.next_unshown() {
            self.add_call(Meta { id, ..self.meta.clone() }, name, arguments, result);
        }
        self.text = closing;
        self.flush();
    }
}

/// The name of a file or a symbol that a sentence mentions.
fn reference(part: &Value) -> String {
    let target = &part["inlineReference"];
    match part["name"].as_str().or(target["name"].as_str()) {
        Some(name) => name.to_owned(),
        None => ForeignPath::new(&path_of(target.get("uri").unwrap_or(target))).name().into(),
    }
}
