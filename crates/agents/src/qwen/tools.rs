//! Qwen Code's tools as steps.

use trajectory_format::{Options, Status, Step};

use crate::calls::{Call, Details, EditRecord};
use crate::gemini;
use crate::logs::json::{Json, record};
use crate::logs::steps::CallResult;
use crate::logs::tags;

/// A hook's context follows the output with its tags escaped, and nothing else marks it.
const PUSHED: &str = "\n&lt;eddy-history&gt;";

record! {
    /// What the model was told.
    pub struct Response { id, response }
}
record! { struct Told { output, error } }
record! { #[serde(rename_all = "camelCase")] struct Outcome { status, result_display } }
record! {
    /// What the user was shown.
    #[serde(rename_all = "camelCase")]
    struct Shown { output, exit_code, file_diff, original_content, new_content, answers }
}
record! { struct Answer { answer } }

pub fn steps(call: Call, response: &Response, outcome: Json, options: &Options) -> Vec<Step> {
    let (Told { output, error }, outcome) = (response.response.parse(), outcome.parse::<Outcome>());
    let shown: Shown = outcome.result_display.parse();
    let text = output.or(error).text();
    let text = tags::strip(text.split(PUSHED).next().unwrap_or_default(), &["system-reminder"]);
    let status = match &*outcome.status.text() {
        "cancelled" => Status::Canceled,
        _ if text.starts_with("[Operation Cancelled]") => Status::Canceled,
        "error" => Status::Failed,
        _ if error.is_set() => Status::Failed,
        _ => Status::Done,
    };
    let result = match (&*call.name, shown.exit_code.number()) {
        ("run_shell_command", Some(code)) if status != Status::Canceled => {
            CallResult::exited(Some(code), shown.output.text())
        }
        ("run_shell_command", _) => gemini::ran(CallResult::new(status, as_geminis_report(text))),
        ("ask_user_question", _) => {
            let answers =
                shown.answers.items().into_iter().map(|it| it.parse::<Answer>().answer.text());
            let told = text.strip_prefix("User has provided the following answers:");
            let answers = answers.reduce(|all, answer| all + "\n" + answer);
            CallResult::new(status, answers.as_deref().or(told).unwrap_or_default())
        }
        _ => CallResult::new(status, text),
    };
    let edit = EditRecord {
        before: shown.original_content,
        after: shown.new_content,
        diff: shown.file_diff,
        is_new_file: text.starts_with("Successfully created")
            || text.starts_with("Created new file"),
    };
    call.steps(result, &Details { edit, ..Details::default() }, options)
}

/// The report of a command as Gemini CLI words it, which Qwen Code did too at first. Sub-agents
/// and earlier versions have no other record of the exit code.
pub fn as_geminis_report(text: &str) -> String {
    let end = text.rfind("\nProcess Group PGID: ").unwrap_or(text.len());
    match text[..end].split_once("\nOutput (stdout and stderr combined): ") {
        Some((_, rest)) => {
            format!("Command: \nOutput: {}", rest.replace("\nExecution Error: ", "\nError: "))
        }
        None => text[..end].to_owned(),
    }
}
