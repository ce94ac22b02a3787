//! The list of tasks, which a log records one change at a time.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use trajectory_format::json::field;
use trajectory_format::{Todo, TodoState, builder};

/// Every change repeats the list of tasks, so only this many of the newest are listed.
const MAX_TASKS: usize = 200;

/// The tasks with their ids.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tasks(Vec<(String, Todo)>);

impl Tasks {
    pub fn todos(&self) -> Vec<Todo> {
        self.0.iter().map(|(_, todo)| todo.clone()).collect()
    }

    pub fn create(&mut self, input: &Value, result: &str) {
        if self.0.iter().all(|(_, todo)| todo.state == TodoState::Completed) {
            self.0.clear();
        } else if self.0.len() == MAX_TASKS {
            self.0.remove(0);
        }
        let id = result.trim_start_matches("Task #").split(' ').next().unwrap_or_default();
        let text = field(input, &["subject", "description"]).to_owned();
        self.0.push((id.to_owned(), Todo { text, state: TodoState::Pending }));
    }

    pub fn update(&mut self, input: &Value) {
        let id = field(input, &["taskId"]);
        let status = input["status"].as_str();
        if status == Some("deleted") {
            self.0.retain(|(known, _)| known != id);
        } else if let Some((_, todo)) = self.0.iter_mut().rfind(|(known, _)| known == id) {
            todo.state = status.map_or(todo.state, builder::todo_state);
            if let Some(subject) = input["subject"].as_str() {
                subject.clone_into(&mut todo.text);
            }
        }
    }
}
