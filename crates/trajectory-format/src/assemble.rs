//! What all readers do alike when they put a conversation together.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::text::{filled, push_line, take, take_items};
use crate::{Body, Conversation, Kind, Step, Todo, TodoState, Tool};

/// The most steps that one conversation may have.
pub const MAX_STEPS: usize = 1_000_000;

pub(crate) const TOO_MANY_STEPS: crate::Error =
    crate::Error::TooLarge { limit: MAX_STEPS as u64, unit: "steps" };

/// Tells apart ids that a source repeats, as some models do for their calls: `id`, `id#2`, …
#[derive(Default)]
pub(crate) struct UniqueIds(HashMap<String, usize>);

impl UniqueIds {
    pub(crate) fn claim(&mut self, mut id: String) -> String {
        loop {
            let uses = self.0.entry(id.clone()).or_default();
            *uses += 1;
            if *uses == 1 {
                return id;
            }
            id = format!("{id}#{uses}");
        }
    }
}

/// Makes step ids unique within each kind, and widens the times to cover all that are known.
pub(crate) fn finish(mut conversation: Conversation) -> Conversation {
    let mut ids = HashMap::<Kind, UniqueIds>::new();
    for step in &mut conversation.steps {
        step.id = step.id.take().map(|id| ids.entry(step.kind()).or_default().claim(id));
    }
    let Conversation { started, updated, steps, calls, .. } = &mut conversation;
    let times = steps.iter().map(|step| step.at).chain(calls.iter().map(|call| call.at));
    let times = times.chain([*started, *updated]).flatten();
    (*started, *updated) = (started.or(times.clone().min()), times.max());
    conversation
}

pub(crate) fn prompt(text: String) -> Option<Body> {
    filled(text).map(|text| Body::Prompt { text })
}

pub(crate) fn reply(text: String) -> Option<Body> {
    filled(text).map(|text| Body::Reply { text })
}

pub(crate) fn thinking(text: String) -> Option<Body> {
    filled(text).map(|text| Body::Thinking { text })
}

/// What stands for a step of which only the name is left.
pub(crate) fn nameplate(name: String) -> Body {
    Body::Other(Tool { name, ..Tool::default() })
}

/// Sets a step `depth` runs deep. The prompts there were written by a model, not by the user.
pub(crate) fn nest(step: &mut Step, depth: u8) {
    step.depth = depth;
    if let (1.., Body::Prompt { text }) = (depth, &step.body) {
        let arguments = json!({ "prompt": text });
        step.body = Body::Tool(Tool { name: "subagent".into(), arguments, ..Tool::default() });
        step.actor = crate::Actor::Agent;
    }
}

/// Adds a tool's failure to its output, or as an error of its own where there is no output.
pub(crate) fn add_failure(bodies: &mut Vec<Body>, message: String) {
    let Some(message) = filled(message) else { return };
    let output = match bodies.last_mut() {
        Some(Body::Command(command)) => &mut command.output,
        Some(Body::Search(lookup) | Body::Web(lookup)) => &mut lookup.output,
        Some(Body::Tool(tool) | Body::Other(tool)) => &mut tool.output,
        Some(Body::Error { text }) => text,
        _ => return bodies.push(Body::Error { text: message }),
    };
    if !output.contains(&message) {
        push_line(output, &message);
    }
}

/// The list under `todos` in a JSON object, if it holds one.
pub(crate) fn todo_list(object: &mut Value) -> Option<Body> {
    object.pointer("/todos/0/content")?;
    let todos = take_items(object, "todos").into_iter().map(|mut item| {
        let status = take(&mut item, "status").to_lowercase();
        let state = if status.ends_with("in_progress") {
            TodoState::InProgress
        } else if ["completed", "cancelled", "canceled"].iter().any(|end| status.ends_with(end)) {
            TodoState::Completed
        } else {
            TodoState::Pending
        };
        Todo { text: take(&mut item, "content"), state }
    });
    Some(Body::Plan { text: String::new(), todos: todos.collect() })
}

/// A recorded cost, or 0 for one that is negative or not a number.
pub(crate) fn cost(recorded: f64) -> f64 {
    if recorded.is_finite() && recorded > 0.0 { recorded } else { 0.0 }
}
