//! `fix`: what ended an error before.

use eddy_recall::Memory;
use eddy_recall::work::{Case, CaseStep, Detail, Fixes};

use super::{Call, OFFSET, PROJECT, Parameter, Tool};
use crate::answer::{Answer, changes, heading, id, line, size};
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "fix",
    description: "Find an error in earlier work, with the edits and commands that made the \
        failing command pass. Use when a command fails.",
    required: Some(Parameter::text("error", "The error line or output, as printed")),
    optional: &[PROJECT, OFFSET],
    answer,
};

/// What one case spends on its cure, on the diffs in it, and on the attempts that were no cure.
const CURE_BYTES: usize = 1000;
const DIFF_BYTES: usize = 600;
const ATTEMPT_BYTES: usize = 300;

fn answer(call: Call<'_>) -> Result<String, Refusal> {
    let question = call.question("error", 4)?;
    let fixes = call.memory.fix(&question)?;
    let mut answer = Answer::default();
    answer.push(&format!("Looked for: {}", line(&fixes.error, 160)));
    if fixes.cases.is_empty() {
        answer.push(&call.scope.nothing("No recorded command failed with this error"));
        return leads(answer, call.memory, &fixes);
    }
    let entries = fixes.cases.iter().map(|case| entry(call.memory, case));
    Ok(answer.list(&entries.collect::<Result<Vec<_>, _>>()?, question.offset, fixes.more))
}

fn leads(mut answer: Answer, memory: &Memory, fixes: &Fixes) -> Result<String, Refusal> {
    for (title, mentions) in [("Mentioned", &fixes.mentions), ("A different error", &fixes.similar)]
    {
        for seen in mentions {
            let (place, quote) = (heading(memory, &seen.summary)?, line(&seen.line, 200));
            answer.try_push(&format!(
                "{place}\n  {title} at step={} {}: {quote}",
                seen.step, seen.kind
            ));
        }
    }
    Ok(answer.finish(""))
}

/// The verdict comes before the lists, which may be cut.
fn entry(memory: &Memory, case: &Case) -> Result<String, Refusal> {
    let brief = |step: &CaseStep| describe(memory, case, step);
    let mut lines = vec![
        heading(memory, &case.summary)?,
        format!("Failed: {}\n  {}", brief(&case.failure)?, line(&case.line, 200)),
        match &case.passed {
            Some(passed) => format!("Passed: {}", brief(passed)?),
            None => "This command never passed afterwards.".to_owned(),
        },
    ];
    let edits = case.cure.iter().filter(|step| matches!(step.detail, Detail::Edit { .. })).count();
    let mut left_out = case.omitted;
    for (title, steps, room, diff_bytes) in [
        ("Done before it passed:", &case.cure, CURE_BYTES, DIFF_BYTES.checked_div(edits)),
        ("Tried, but no cure:", &case.attempts, ATTEMPT_BYTES, None),
    ] {
        lines.extend((!steps.is_empty()).then(|| title.to_owned()));
        let mut spent = 0;
        for step in steps {
            let text = format!("- {}", brief(step)?);
            spent += size(&text);
            if spent > room {
                left_out += 1;
                continue;
            }
            lines.push(text);
            // Less than this shows no change.
            if let (Detail::Edit { diff, .. }, Some(bytes @ 150..)) = (&step.detail, diff_bytes) {
                lines.push(changes(diff, bytes));
            }
        }
    }
    lines.extend((left_out > 0).then(|| format!("Steps left out: {left_out}. `read` shows them.")));
    Ok(lines.join("\n"))
}

fn describe(memory: &Memory, case: &Case, step: &CaseStep) -> Result<String, Refusal> {
    let what = match &step.detail {
        Detail::Command { command, .. } => format!("$ {}", line(command, 200)),
        Detail::Edit { path, .. } => format!("edit {}", line(path, 160)),
    };
    let place = format!("step={} ({})", step.step, step.outcome);
    if step.conversation == case.summary {
        return Ok(format!("{place} {what}"));
    }
    Ok(format!("id={} {place} {what}", id(memory, &step.conversation)?))
}
