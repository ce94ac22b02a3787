//! `fix`: what ended an error before.

use eddy::work::{Case, CaseStep, Detail, Fixes, Highlight};
use eddy_view::Mark;

use super::{Call, OFFSET, PROJECT, Parameter, Tool};
use crate::answer::{Answer, changes, heading, id, line};
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "fix",
    description: "Find an error in earlier work, and what ended it. Use when a command fails.",
    required: Some(Parameter::text("error", "The error line or output, as printed")),
    optional: &[PROJECT, OFFSET],
    writes: false,
    answer,
};

/// How many steps of a cure and of the attempts are shown, and how many diffs of what size.
const CURE_STEPS: usize = 6;
const ATTEMPTS: usize = 3;
const DIFFS: usize = 2;
const DIFF_BYTES: usize = 400;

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
        format!("{} {}\n  {}", case.failure_title(), brief(&case.failure)?, line(&case.line, 200)),
        match case.ending() {
            (ending, Some(run)) => format!("{ending} {}", brief(run)?),
            (ending, None) => ending.to_owned(),
        },
    ];
    if let Some(said) = &case.explanation {
        lines.push(format!("The agent said at step={}: {}", said.step, line(&said.text, 320)));
    }
    let mut left_out = case.omitted + case.cure.len() + case.attempts.len();
    for (title, steps, limit, diffs) in [
        (case.cure_title(), &case.cure, CURE_STEPS, DIFFS),
        (case.attempts_title(), &case.attempts, ATTEMPTS, 0),
    ] {
        if !steps.is_empty() {
            lines.push(title.to_owned());
        }
        for Highlight { step, count, with_diff, .. } in Case::digest(steps, limit, diffs) {
            left_out -= count;
            let more = if count > 1 { format!(" ({count} times)") } else { String::new() };
            lines.push(format!("- {}{more}", brief(step)?));
            if let (Detail::Edit { diff, .. }, true) = (&step.detail, with_diff) {
                lines.push(changes(diff, DIFF_BYTES));
            }
        }
    }
    if left_out > 0 {
        lines.push(format!("Steps left out: {left_out}. `read` shows them."));
    }
    Ok(lines.join("\n"))
}

fn describe(call: &Call<'_>, case: &Case, step: &CaseStep) -> Result<String, Refusal> {
    let what = line(&step.detail.headline(case.summary.project.as_deref()), 200);
    let place = format!("step={} ({})", step.step, Mark::from(step.outcome));
    if step.conversation == case.summary {
        return Ok(format!("{place} {what}"));
    }
    Ok(format!("id={} {place} {what}", id(call.memory, &step.conversation)?))
}
