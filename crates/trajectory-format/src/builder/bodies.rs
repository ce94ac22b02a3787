//! The content of steps that many agents record alike.

use serde_json::Value;

use crate::json::{field, list};
use crate::text::{filled, join, push_line};
use crate::{Body, Todo, TodoState, Tool};

/// A prompt, unless the text is blank.
pub fn prompt(text: String) -> Option<Body> {
    filled(text).map(|text| Body::Prompt { text })
}

/// A reply, unless the text is blank.
pub fn reply(text: String) -> Option<Body> {
    filled(text).map(|text| Body::Reply { text })
}

/// Reasoning, unless the text is blank.
pub fn thinking(text: String) -> Option<Body> {
    filled(text).map(|text| Body::Thinking { text })
}

/// A question as the user saw it, with each choice's label and description.
pub(crate) fn question(text: String, choices: impl IntoIterator<Item = [String; 2]>) -> String {
    let choices = choices.into_iter().map(|choice| format!("- {}", join(": ", choice)));
    join("\n", [text].into_iter().chain(choices))
}

/// A reply from a list of `question`s, each with `options` that have a `label` and a
/// `description` or are plain text.
pub fn questions(items: &Value) -> Option<Body> {
    let asked = list(items).iter().map(|item| {
        let choice = |option: &Value| {
            let label = option.as_str().unwrap_or(field(option, &["label"]));
            [label, field(option, &["description"])].map(str::to_owned)
        };
        let text = field(item, &["question", "title"]).to_owned();
        question(text, list(&item["options"]).iter().map(choice))
    });
    reply(join("\n\n", asked))
}

/// The state that a status such as `in_progress` or `TODO_STATUS_COMPLETED` names.
pub fn todo_state(status: &str) -> TodoState {
    let status = status.to_lowercase().replace('-', "_");
    if status.ends_with("in_progress") {
        TodoState::InProgress
    } else if ["completed", "cancelled", "canceled"].iter().any(|end| status.ends_with(end)) {
        TodoState::Completed
    } else {
        TodoState::Pending
    }
}

/// A to-do list whose items have a `status`, and their text in the field named `text`.
pub fn todos(items: &Value, text: &str) -> Vec<Todo> {
    let todo = |item: &Value| {
        let state = todo_state(field(item, &["status"]));
        Some(Todo { text: item[text].as_str()?.to_owned(), state })
    };
    list(items).iter().filter_map(todo).collect()
}

/// The list under `todos` in a JSON object, if it holds one.
pub(crate) fn todo_list(object: &Value) -> Option<Body> {
    let todos = todos(&object["todos"], "content");
    (!todos.is_empty()).then(|| Body::Plan { text: String::new(), todos })
}

/// What stands for a step of which only the name of its type is left.
pub(crate) fn emptied(name: String) -> Body {
    Body::Other(Tool { name, ..Tool::default() })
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

/// A recorded cost, or 0 for one that is negative or not a number.
pub fn cost(recorded: f64) -> f64 {
    if recorded.is_finite() && recorded > 0.0 { recorded } else { 0.0 }
}
