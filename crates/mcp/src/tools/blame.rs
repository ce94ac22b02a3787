//! `blame`: the conversations that changed a file.

use camino::Utf8Path;
use eddy::work::Blamed;
use eddy_view::{Mark, words};

use super::{Call, OFFSET, PROJECT, Parameter, Tool};
use crate::answer::{Answer, changes, heading, line};
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "blame",
    description: "Why a file is as it is: the conversations that changed it, with diffs.",
    required: Some(Parameter::text("path", "")),
    optional: &[PROJECT, OFFSET],
    writes: false,
    answer,
};

/// How many edits of a conversation are quoted, and how many more are named.
const QUOTED_EDITS: usize = 2;
const NAMED_EDITS: usize = 20;

fn answer(call: Call<'_>) -> Result<String, Refusal> {
    let mut question = call.question("path", 6)?;
    question.text = crate::scope::expanded(call.eddy, &question.text);
    let blame = call.memory.blame(&question, call.scope.folder.as_deref())?;
    let mut answer = Answer::default();
    if blame.conversations.is_empty() {
        if Utf8Path::new(&blame.path).is_dir() {
            return Err(Refusal("`path` is a folder. Name a file in it.".to_owned()));
        }
        return Ok(answer.finish(&call.scope.nothing("No conversation changed this file")));
    }
    let files = if blame.by_ending { "files whose path ends so" } else { "this file" };
    answer.push(&format!("Edits of {files} {}, newest first.", call.scope.place()));
    let entries = blame.conversations.iter().map(|blamed| entry(&call, blamed));
    Ok(answer.list(&entries.collect::<Result<Vec<_>, _>>()?, question.offset, blame.more))
}

fn entry(call: &Call<'_>, blamed: &Blamed) -> Result<String, Refusal> {
    let mut lines = vec![heading(call.memory, &blamed.summary, &call.eddy.zone())?];
    let (quoted, rest) = blamed.edits.split_at(blamed.edits.len().min(QUOTED_EDITS));
    for turn in quoted.chunk_by(|a, b| a.prompt == b.prompt) {
        for prompt in [&turn[0].earlier_prompt, &turn[0].prompt].into_iter().flatten() {
            lines.push(format!("step={} prompt: {}", prompt.step, line(&prompt.text, 240)));
        }
        for edit in turn {
            lines.push(format!(
                "step={} {} {} ({})",
                edit.step,
                words::verb(edit.change),
                line(&edit.path, 160),
                Mark::from(edit.outcome)
            ));
            lines.push(changes(&edit.diff, 500));
        }
    }
    if !rest.is_empty() {
        let steps: Vec<_> =
            rest.iter().take(NAMED_EDITS).map(|edit| edit.step.to_string()).collect();
        lines.push(format!("Earlier edits: {}, at steps {}", rest.len(), steps.join(", ")));
    }
    Ok(lines.join("\n"))
}
