//! Gemini CLI's tools as steps.

use serde_json::Value;
use trajectory_format::diff::{self, Replacement};
use trajectory_format::{Body, Change, Options, Status, Step};

use super::project::Project;
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};
use crate::logs::{self, patch, tags};
use trajectory_format::builder;
use trajectory_format::json::field;

/// Elements that Gemini CLI or a hook adds to a message.
pub const INJECTED: &[&str] = &["session_context", "hook_context", "system_note"];
const PATH_ARGUMENTS: &[&str] = &["file_path", "absolute_path", "dir_path", "path", "directory"];

record! {
    #[serde(rename_all = "camelCase")]
    pub struct Call { id, name, args, result, status, timestamp, display_name, result_display }
}
record! { #[serde(rename_all = "camelCase")] struct Part { function_response: Option<Answer<'a>> } }
record! { struct Answer { id, response: Option<Response<'a>> } }
record! { struct Response { output, error } }
record! {
    /// What the user was shown of an edit.
    #[serde(rename_all = "camelCase")]
    struct Shown { file_path, file_diff, original_content, new_content, is_new_file }
}

impl Call<'_> {
    pub fn is_question(&self) -> bool {
        self.name.text() == "ask_user"
    }

    pub fn steps(&self, project: &mut Project, options: &Options) -> Vec<Step> {
        let arguments = self.args.arguments();
        let text = |name| field(&arguments, &[name]);
        let shown: Shown = self.result_display.parse();
        let result = self.result();
        let path = shown.file_path.string();
        let path = path.as_deref().unwrap_or(field(&arguments, PATH_ARGUMENTS));
        project.learn_from_path(path);
        if matches!(&*self.name.text(), "write_file" | "replace") {
            project.learn_from_report(&result.output, field(&arguments, PATH_ARGUMENTS));
        }
        let path = logs::resolve(project.root.as_deref(), path);
        vec![match &*self.name.text() {
            "run_shell_command" => ran(result).described_command(
                text("command"),
                text("description"),
                logs::folder(None, &path),
            ),
            "write_file" | "replace" => {
                let is_new = shown.is_new_file.is_true()
                    || result.output.starts_with("Successfully created")
                    || result.output.starts_with("Created new file");
                let diff = edit_diff(&path, &arguments, &shown, options);
                result.edit(path, diff, if is_new { Change::Created } else { Change::Modified })
            }
            "read_file" | "list_directory" => match excerpt(&result.output) {
                Some((content, lines)) => {
                    CallResult::new(result.status, content).read(path, Some(lines))
                }
                None => result.read(path, None),
            },
            "glob" | "grep_search" | "search_file_content" => {
                result.lookup(Body::Search, text("pattern"), &path)
            }
            "google_web_search" => result.lookup(Body::Web, text("query"), ""),
            "web_fetch" => {
                let request = field(&arguments, &["url", "prompt"]);
                let url = request.split_whitespace().find(|word| word.contains("://"));
                result.lookup(Body::Web, "", url.unwrap_or(request))
            }
            "write_todos" => result.plan("", builder::todos(&arguments["todos"], "description")),
            "save_memory" if result.status == Status::Done => {
                Step::new(Body::Memory { text: text("fact").to_owned() })
            }
            "ask_user" => {
                let answers: Value = Json::new(&result.output).parse();
                return steps::interview(&arguments["questions"], &answers["answers"]);
            }
            name => {
                let label = self.display_name.text();
                // The name alone does not tell where the server's ends, since both may have a `_`.
                let labelled =
                    label.strip_suffix(" MCP Server)").and_then(|it| it.rsplit_once(" ("));
                let named = name.strip_prefix("mcp_").and_then(|rest| rest.split_once('_'));
                match labelled.map(|(tool, server)| (server, tool)).or(named) {
                    Some((server, tool)) => result.tool_of(Some(server), tool, arguments),
                    None => result.tool(name, arguments),
                }
            }
        }]
    }

    fn result(&self) -> CallResult {
        let status = match &*self.status.text() {
            "success" => Status::Done,
            "error" => Status::Failed,
            "cancelled" => Status::Canceled,
            _ if self.result.is_set() => Status::Done,
            _ => Status::Running,
        };
        // The result may hold the answers to all calls of the message.
        let answers = self
            .result
            .items()
            .into_iter()
            .filter_map(|part| part.parse::<Part>().function_response);
        let own = answers.max_by_key(|answer| answer.id.text() == self.id.text());
        let text = own.and_then(|answer| answer.response).map(|it| it.output.or(it.error).text());
        let text = text.unwrap_or_else(|| self.result.joined().into());
        let text = tags::strip(&text, INJECTED);
        let text = match text.starts_with("Output too large. Showing ") {
            true => text.split_once('\n').map_or(text, |(_, rest)| rest),
            false => text,
        };
        CallResult::new(status, unwrapped(text))
    }
}

/// A tool's output without the element that marks it as untrusted.
pub fn unwrapped(text: &str) -> &str {
    let wrapped = tags::inside(text, "untrusted_context").filter(|_| text.starts_with('<'));
    wrapped.map_or(text, |text| text.trim_matches('\n'))
}

/// Takes the output and the exit code out of a report of `Name: value` lines.
pub fn ran(result: CallResult) -> CallResult {
    let report = &*result.output;
    let is_old = report.starts_with("Command: ");
    let output = match is_old {
        true => report.split_once("\nOutput: ").map(|(_, output)| output),
        false => report.strip_prefix("Output: "),
    };
    let Some(mut output) = output else { return result };
    let mut last_line = |name: &str| {
        let (rest, line) = output.rsplit_once('\n')?;
        let value = line.strip_prefix(name)?;
        output = rest;
        Some(value).filter(|value| !matches!(*value, "(none)"))
    };
    last_line("Process Group PGID: ");
    last_line("Background PIDs: ");
    let is_killed = last_line("Signal: ").is_some_and(|signal| signal != "0");
    // Newer versions leave out a code of 0.
    let implied = (!is_old && !is_killed && result.status == Status::Done).then_some(0);
    let exit_code = last_line("Exit Code: ").and_then(|code| code.parse().ok()).or(implied);
    let output = output.strip_suffix("\nError: (none)").unwrap_or(output);
    let output = if output == "(empty)" { "" } else { output };
    match exit_code {
        Some(_) => CallResult::exited(exit_code, output),
        None => CallResult::new(result.status, output),
    }
}

fn edit_diff(path: &str, arguments: &Value, shown: &Shown, options: &Options) -> String {
    if shown.new_content.is_text() {
        diff::unified(path, &shown.original_content.text(), &shown.new_content.text(), options)
    } else if let Some(diff) = shown.file_diff.string() {
        patch::unified(path, diff::hunks(&diff), options)
    } else {
        let old = field(arguments, &["old_string"]);
        let new = field(arguments, &["new_string", "content"]);
        diff::replaced(path, None, &[Replacement { old, new, all: false }], options)
    }
}

/// The text and the lines of a read that covered only a part of its file.
fn excerpt(output: &str) -> Option<(&str, (u32, u32))> {
    let notice =
        output.trim_start().strip_prefix("IMPORTANT: The file content has been truncated.")?;
    let (first, rest) = notice.split_once("Showing lines ")?.1.split_once('-')?;
    let (last, rest) = rest.split_once(' ')?;
    Some((rest.split_once("(truncated) ---\n")?.1, (first.parse().ok()?, last.parse().ok()?)))
}
