//! `read`: a conversation around a step.

use eddy::{Eddy, Filter, Memory, StepSet, Summary};
use eddy_view::Entry;

use super::{Call, Parameter, Tool};
use crate::answer::{Answer, block, heading, indented_start, line, size};
use crate::error::Refusal;
use crate::workspace;

pub(super) const TOOL: Tool = Tool {
    name: "read",
    description: "Read an earlier conversation around a step.",
    required: Some(Parameter::text("id", "As eddy showed it")),
    optional: &[Parameter::number("step", ""), Parameter::number("offset", "To page on")],
    writes: false,
    answer,
};

/// An id names a conversation of any project, so one that could be guessed is not enough.
const MIN_ID_CHARS: usize = 8;

const STEPS_BEFORE: u32 = 2;
const BYTES_BEFORE: usize = 240;

/// What a later step gets, unless it is a prompt or a reply.
const BYTES_AFTER: usize = 400;

/// A step is not begun in less room than this.
const MIN_ROOM: usize = 200;

fn answer(Call { eddy, memory, arguments, root, .. }: Call<'_>) -> Result<String, Refusal> {
    let summary = resolve(memory, arguments.required("id")?)?;
    let (summary, own) = own_part(eddy, memory, root, summary)?;
    let is_shown = |number: &u32| own.as_ref().is_none_or(|own| own.contains(*number));
    let asked = arguments.number("step")?.unwrap_or(0) as u32;
    let offset = arguments.number("offset")?;
    if asked >= summary.steps {
        return Err(Refusal(format!("It has {} steps, numbered from 0.", summary.steps)));
    }
    let mut answer = Answer::default();
    answer.push(&format!("{} | {} steps", heading(memory, &summary, &eddy.zone())?, summary.steps));
    let first = if offset.is_some() { asked } else { asked.saturating_sub(STEPS_BEFORE) };
    for (number, step) in memory.archive().steps(&summary, (first..asked).filter(is_shown))? {
        answer.push(&abridged(&Entry::of(number as usize, &step), BYTES_BEFORE));
    }
    let page_on = |step, offset| format!("More: call again with step={step} offset={offset}.");
    for number in (asked..summary.steps).filter(is_shown) {
        let Some((_, step)) = memory.archive().steps(&summary, [number])?.pop() else { break };
        let entry = Entry::of(number as usize, &step);
        if number > asked && !entry.is_message() {
            if !answer.try_push(&abridged(&entry, BYTES_AFTER)) {
                return Ok(answer.finish(&page_on(number, 0)));
            }
            continue;
        }
        let (label, text) = (label(&entry), entry.text());
        let start = text.floor_char_boundary(offset.filter(|_| number == asked).unwrap_or(0));
        let room = answer.room().saturating_sub(size(&label) + size("\n\n"));
        if room < MIN_ROOM {
            return Ok(answer.finish(&page_on(number, start)));
        }
        let (lines, taken) = indented_start(&text[start..], room);
        answer.push(&format!("{label}\n{lines}"));
        if start + taken < text.len() {
            return Ok(answer.finish(&page_on(number, start + taken)));
        }
    }
    Ok(answer.finish("End of the conversation."))
}

/// Of a conversation that worked in the client's project and in another, only the client's part.
fn own_part(
    eddy: &Eddy,
    memory: &Memory,
    root: Option<&str>,
    summary: Summary,
) -> Result<(Summary, Option<StepSet>), Refusal> {
    let folder = if summary.has_moved() { workspace::find(eddy, memory, root)? } else { None };
    let Some(folder) = folder else { return Ok((summary, None)) };
    let filter = Filter::project(eddy.project_of(memory, &folder)?);
    let mut scope = memory.archive().scope(&filter);
    Ok(match scope.summary(summary.key)? {
        Some(seen) => ((*seen).clone(), Some(scope.steps(&seen)?)),
        None => (summary, None),
    })
}

fn resolve(memory: &Memory, id: &str) -> Result<Summary, Refusal> {
    match memory.archive().resolve(id) {
        Ok(summary) if summary.id == id => Ok(summary),
        _ if id.chars().count() < MIN_ID_CHARS => {
            Err(Refusal("No conversation has this id. Give it as `recall` shows it.".to_owned()))
        }
        other => Ok(other?),
    }
}

fn abridged(entry: &Entry<'_>, bytes: usize) -> String {
    format!("{}\n{}", label(entry), block(&entry.text(), bytes))
}

fn label(entry: &Entry<'_>) -> String {
    let mut label = format!("step={} {}", entry.number, entry.name);
    if !entry.caption().is_empty() {
        label += &format!(" {}", line(entry.caption(), 200));
    }
    if !entry.marks.is_empty() {
        label += &format!(" ({})", entry.marks_text());
    }
    label
}
