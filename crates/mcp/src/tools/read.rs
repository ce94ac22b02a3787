//! `read`: a conversation around a step.

use eddy_recall::{Memory, Summary, quote};
use eddy_shell::StepOutcome;
use trajectory_format::{Body, Kind, Step, TodoState};

use super::{Call, Parameter, Tool};
use crate::answer::{Answer, block, heading, hunks, indented_start, line, size};
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "read",
    description: "Read an earlier conversation around a step.",
    required: Some(Parameter::text("id", "As another eddy tool showed it")),
    optional: &[Parameter::number("step", ""), Parameter::number("offset", "To page on")],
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

fn answer(Call { memory, arguments, .. }: Call<'_>) -> Result<String, Refusal> {
    let summary = resolve(memory, arguments.required("id")?)?;
    let asked = arguments.number("step")?.unwrap_or(0) as u32;
    let offset = arguments.number("offset")?;
    if asked >= summary.steps {
        return Err(Refusal(format!("It has {} steps, numbered from 0.", summary.steps)));
    }
    let mut answer = Answer::default();
    answer.push(&format!("{} | {} steps", heading(memory, &summary)?, summary.steps));
    let first = if offset.is_some() { asked } else { asked.saturating_sub(STEPS_BEFORE) };
    for (number, step) in memory.steps(&summary, first..asked)? {
        answer.push(&abridged(number, &step, BYTES_BEFORE));
    }
    let page_on = |step, offset| format!("More: call again with step={step} offset={offset}.");
    for number in asked..summary.steps {
        let Some((_, step)) = memory.steps(&summary, [number])?.pop() else { break };
        if number > asked && !matches!(step.kind(), Kind::Prompt | Kind::Reply) {
            if !answer.try_push(&abridged(number, &step, BYTES_AFTER)) {
                return Ok(answer.finish(&page_on(number, 0)));
            }
            continue;
        }
        let (label, text) = (label(number, &step), text(&step.body));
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

fn resolve(memory: &Memory, id: &str) -> Result<Summary, Refusal> {
    match memory.resolve(id) {
        Ok(summary) if summary.id == id => Ok(summary),
        _ if id.chars().count() < MIN_ID_CHARS => {
            Err(Refusal("No conversation has this id. Give it as `recall` shows it.".to_owned()))
        }
        other => Ok(other?),
    }
}

fn abridged(number: u32, step: &Step, bytes: usize) -> String {
    format!("{}\n{}", label(number, step), block(&text(&step.body), bytes))
}

fn label(number: u32, step: &Step) -> String {
    let subject = match &step.body {
        Body::Command(run) => run.exit_code.map(|code| format!("exit {code}")),
        Body::Edit(edit) => Some(line(&edit.path, 160)),
        Body::Read(read) => Some(line(&read.path, 160)),
        Body::Tool(call) | Body::Other(call) => Some(line(&call.name, 80)),
        _ => None,
    };
    let outcome = Some(StepOutcome::of(step)).filter(|&outcome| outcome != StepOutcome::Succeeded);
    let words = [
        Some(format!("step={number} {}", step.kind())),
        subject,
        outcome.map(|outcome| format!("({outcome})")),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn text(body: &Body) -> String {
    let text = match body {
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Thinking { text }
        | Body::Summary { text }
        | Body::Memory { text }
        | Body::Error { text } => text.clone(),
        Body::Command(run) => format!("$ {}\n{}", run.command, run.output),
        Body::Edit(edit) => hunks(&edit.diff).to_owned(),
        Body::Read(read) => read.content.clone(),
        Body::Search(lookup) | Body::Web(lookup) => {
            format!("{} {}\n{}", lookup.query, lookup.target, lookup.output)
        }
        Body::Plan { text, todos } => todos.iter().fold(text.clone(), |text, todo| {
            let tick = if todo.state == TodoState::Completed { 'x' } else { ' ' };
            format!("{text}\n[{tick}] {}", todo.text)
        }),
        Body::Unknown(_) => String::new(),
        Body::Tool(call) | Body::Other(call) if call.arguments.is_null() => call.output.clone(),
        Body::Tool(call) | Body::Other(call) => format!("{}\n{}", call.arguments, call.output),
    };
    quote::plain(&text).trim_matches('\n').to_owned()
}
