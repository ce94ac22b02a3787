//! `fix`: what ended an error before.

use eddy::work::{Case, CaseStep, Detail, Fixes};
use eddy_view::{Mark, words};

use super::{Call, OFFSET, PROJECT, Parameter, Tool};
use crate::answer::{Answer, changes, heading, id, line, size};
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "fix",
    description: "Find an error in earlier work, and what ended it. Use when a command fails.",
    required: Some(Parameter::text("error", "The error line or output, as printed")),
    optional: &[PROJECT, OFFSET],
    writes: false,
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
        return leads(answer, &call, &fixes);
    }
    let entries = fixes.cases.iter().map(|case| entry(&call, case));
    Ok(answer.list(&entries.collect::<Result<Vec<_>, _>>()?, question.offset, fixes.more))
}

fn leads(mut answer: Answer, call: &Call<'_>, fixes: &Fixes) -> Result<String, Refusal> {
    for (title, mentions) in [("Mentioned", &fixes.mentions), ("A different error", &fixes.similar)]
    {
        for seen in mentions {
            let (place, quote) =
                (heading(call.memory, &seen.summary, &call.eddy.zone())?, line(&seen.line, 200));
            answer.try_push(&format!(
                "{place}\n  {title} at step={} {}: {quote}",
                seen.step, seen.kind
            ));
        }
    }
    Ok(answer.finish(""))
}

/// Whether it passed comes before the lists of steps, because the end of an entry may be cut.
fn entry(call: &Call<'_>, case: &Case) -> Result<String, Refusal> {
    let brief = |step: &CaseStep| describe(call, case, step);
    let mut lines = vec![
        heading(call.memory, &case.summary, &call.eddy.zone())?,
        format!(
            "{} {}\n  {}",
            words::failure(case.failure.outcome),
            brief(&case.failure)?,
            line(&case.line, 200)
        ),
        match &case.passed {
            Some(passed) => {
                let title = words::pass(passed.conversation != case.summary, !case.cure.is_empty());
                format!("{title} {}", brief(passed)?)
            }
            None => words::no_pass(case.failure.outcome).to_owned(),
        },
    ];
    let edits = case.cure.iter().filter(|step| matches!(step.detail, Detail::Edit { .. })).count();
    let mut left_out = case.omitted;
    for (title, steps, room, diff_bytes) in [
        (words::CURE, &case.cure, CURE_BYTES, DIFF_BYTES.checked_div(edits)),
        (words::attempts(case.passed.is_some()), &case.attempts, ATTEMPT_BYTES, None),
    ] {
        if !steps.is_empty() {
            lines.push(title.to_owned());
        }
        let mut spent = 0;
        for step in steps {
            let text = format!("- {}", brief(step)?);
            spent += size(&text);
            if spent > room {
                left_out += 1;
                continue;
            }
            lines.push(text);
            // A shorter piece of a diff would show no change.
            if let (Detail::Edit { diff, .. }, Some(bytes @ 150..)) = (&step.detail, diff_bytes) {
                lines.push(changes(diff, bytes));
            }
        }
    }
    if left_out > 0 {
        lines.push(format!("Steps left out: {left_out}. `read` shows them."));
    }
    Ok(lines.join("\n"))
}

fn describe(call: &Call<'_>, case: &Case, step: &CaseStep) -> Result<String, Refusal> {
    let what = match &step.detail {
        Detail::Command { command, .. } => format!("$ {}", line(command, 200)),
        Detail::Edit { path, .. } => format!("edit {}", line(path, 160)),
    };
    let place = format!("step={} ({})", step.step, Mark::from(step.outcome));
    if step.conversation == case.summary {
        return Ok(format!("{place} {what}"));
    }
    Ok(format!("id={} {place} {what}", id(call.memory, &step.conversation)?))
}
