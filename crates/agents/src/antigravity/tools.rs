//! Antigravity's tools, and the text in which it reports their results to the model.

use std::collections::HashMap;

use serde_json::json;
use trajectory_format::builder::{Meta, Slot};
use trajectory_format::{Body, Status, Step};

use crate::calls::{Call, Dialogue, SHELL, Vocabulary, number_after};
use crate::logs::steps::CallResult;
use crate::logs::tags;

pub static VOCABULARY: Vocabulary = Vocabulary {
    tools: &[
        (SHELL, &["run_command"]),
        ("read", &["view_file", "client_view_file", "list_dir"]),
        ("edit", &["write_to_file", "replace_file_content", "multi_replace_file_content"]),
        ("grep", &["grep_search", "find_by_name"]),
        ("web_search", &["search_web", "read_url_content"]),
        ("question", &["ask_question"]),
    ],
    arguments: &[
        ("command", &["CommandLine"]),
        ("cwd", &["Cwd"]),
        ("path", &["AbsolutePath", "TargetFile", "DirectoryPath", "SearchPath", "SearchDirectory"]),
        ("content", &["CodeContent", "ReplacementContent"]),
        ("old_string", &["TargetContent"]),
        ("edits", &["ReplacementChunks"]),
        ("query", &["Query", "Pattern"]),
        ("url", &["Url"]),
    ],
    line_separators: &[": ", ":"],
    unwrap,
};

const IN_BACKGROUND: &str = "Tool is running as a background task with task id: ";

/// The commands that went on in the background, by the id of their task.
#[derive(Default)]
pub struct Tasks(HashMap<String, Slot>);

impl Tasks {
    /// Notes the call in `slot` if its result says that it goes on.
    pub fn watch(&mut self, result: &str, slot: Slot) {
        if let Some(rest) = without_times(result).strip_prefix(IN_BACKGROUND) {
            self.0.insert(rest.lines().next().unwrap_or_default().trim().to_owned(), slot);
        }
    }

    /// Takes a message to the model: the end of a task, a sub-agent's report, or a mere notice.
    pub fn message(&self, text: &str, meta: Meta, dialogue: &mut Dialogue) {
        let text = tags::inside(text, "SYSTEM_MESSAGE").unwrap_or(text);
        let Some((head, content)) = text.split_once(" content=") else { return };
        let sender = head.split(' ').find_map(|word| word.strip_prefix("sender="));
        let Some(sender) = sender.filter(|sender| *sender != "system") else { return };
        let started = self.0.get(sender).and_then(|&slot| dialogue.builder.steps(slot).first_mut());
        if let Some(Step { body: Body::Command(command), status, .. }) = started {
            let report = content.split_once('\n').map_or(content, |(_, report)| report);
            let result = ran(CallResult::new(Status::Done, report));
            (command.output, command.exit_code) = (result.output, result.exit_code);
            *status = Status::Done;
        } else {
            let result = CallResult::new(Status::Done, content.trim());
            dialogue.builder.add(meta, [result.tool("task_result", json!({ "sender": sender }))]);
        }
    }
}

/// A result opens with when its step began and ended.
pub fn without_times(mut text: &str) -> &str {
    for label in ["Created At: ", "Completed At: "] {
        if text.starts_with(label) {
            text = text.split_once('\n').unwrap_or_default().1;
        }
    }
    text
}

fn unwrap(call: &Call, result: CallResult) -> CallResult {
    let text = without_times(&result.output);
    let text = match &*call.name {
        SHELL => return ran(CallResult::new(result.status, text)),
        "read" if text.starts_with("File Path: ") => {
            let lines = text.split_once("<original_line>").and_then(|(_, it)| it.split_once('\n'));
            let lines = lines.map_or(text, |(_, lines)| lines);
            lines.rfind("\nThe above content ").map_or(lines, |end| &lines[..=end])
        }
        "question" => {
            let answers = text.lines().map(|line| match line.split_once(": ") {
                Some((label, answer)) if number_after(label, "A").is_some() => answer,
                _ => line,
            });
            return CallResult::new(result.status, Vec::from_iter(answers).join("\n"));
        }
        _ => text,
    };
    CallResult::new(result.status, text)
}

/// A report is a sentence with the exit code, then the output under one label or two.
fn ran(result: CallResult) -> CallResult {
    let report = result.output.trim_start();
    if report.starts_with(IN_BACKGROUND) {
        return CallResult::pending();
    }
    let (sentence, rest) = report.split_once('\n').unwrap_or((report, ""));
    let exit_code = number_after(sentence, "exited with code ")
        .or(number_after(sentence, "failed with exit code: "))
        .or(sentence.contains("completed successfully").then_some(0));
    if exit_code.is_none() {
        return result;
    }
    // Earlier versions indent the labels, and with them the first line of each stream.
    let rest = rest.trim_start();
    let output = match rest.strip_prefix("Stdout:\n").and_then(|it| it.rsplit_once("Stderr:\n")) {
        Some((stdout, stderr)) => [stdout.trim(), stderr.trim()].join("\n"),
        None => {
            let labels = ["Output:\n", "Command output:\n"];
            labels.iter().find_map(|it| rest.strip_prefix(it)).unwrap_or(rest).to_owned()
        }
    };
    CallResult::exited(exit_code, output.trim_start_matches(['\t', '\n']).trim_end())
}
