//! Calls of the tools that many agents have, under names that they borrow from each other.

mod dialogue;
mod edits;
mod vocabulary;

use std::collections::HashMap;

use serde_json::{Value, json};
use trajectory_format::builder::{self, Builder, Meta, Slot};
use trajectory_format::json::{field, list};
use trajectory_format::{Body, Change, Options, Status, Step, Todo, TodoState};

pub use self::dialogue::Dialogue;
pub use self::edits::EditRecord;
pub use self::vocabulary::{DELETE, SHELL, Synonyms, Vocabulary, number_after, shared_name};
use crate::codex::Edits;
use crate::logs::pieces::WAIT_SLOTS;
use crate::logs::steps::{self, CallResult};
use crate::logs::{self, listing};

const PATH_ARGUMENTS: &[&str] =
    &["filePath", "file_path", "absolute_path", "absolutePath", "path", "target_file"];

/// What the model asked for.
pub struct Call {
    pub name: String,
    pub arguments: Value,
    /// The agent's working folder.
    pub cwd: Option<String>,
}

/// What a log may record of a call besides its output.
#[derive(Default)]
pub struct Details<'a> {
    pub edit: EditRecord<'a>,
    /// What stands between the number of a line that was read and its text.
    pub line_separators: &'a [&'a str],
}

impl Call {
    /// The first of these arguments that is text.
    pub fn text(&self, names: &[&str]) -> &str {
        field(&self.arguments, names)
    }

    /// The steps of the call. The output of a question has to be just the answer.
    pub fn steps(self, result: CallResult, details: &Details, options: &Options) -> Vec<Step> {
        let cwd = self.cwd.as_deref();
        let path = logs::resolve(cwd, self.text(PATH_ARGUMENTS));
        vec![match &*self.name {
            "bash" | "shell" | "powershell" | "local_shell" | "run_shell_command"
            | "execute_command" => {
                let folder = logs::folder(cwd, self.text(&["workdir", "cwd", "directory"]));
                let description = self.text(&["description"]);
                result.described_command(self.text(&["command", "cmd"]), description, folder)
            }
            "read" | "view" | "read_file" | "list" | "list_directory" | "list_files" => {
                match listing::without_line_numbers(&result.output, details.line_separators) {
                    Some((output, lines)) => {
                        CallResult { output, ..result }.read(path, Some(lines))
                    }
                    None => result.read(path, None),
                }
            }
            "edit" | "multiedit" | "editor" | "edit_file" | "replace" | "str_replace"
            | "insert" | "insert_content" | "search_replace" | "search_and_replace"
            | "replace_in_file" | "apply_diff" | "write" | "create" | "write_file"
            | "write_to_file" => {
                let diff = edits::diff(&path, &self.arguments, &details.edit, options);
                let is_new = details.edit.is_new_file || self.name == "create";
                result.edit(path, diff, if is_new { Change::Created } else { Change::Modified })
            }
            "apply_patch" | "patch" => {
                let named = self.text(&["patchText", "patch", "input"]);
                let patch = self.arguments.as_str().unwrap_or(named);
                return Edits::new(cwd, options).patch(patch).steps(&result);
            }
            "grep"
            | "rg"
            | "glob"
            | "grep_search"
            | "search_file_content"
            | "search_files"
            | "codebase_search" => {
                result.lookup(Body::Search, self.text(&["pattern", "regex", "query"]), &path)
            }
            "webfetch" | "web_fetch" | "websearch" | "web_search" => {
                result.lookup(Body::Web, self.text(&["query"]), self.text(&["url"]))
            }
            "todowrite" | "todo_write" | "update_todo" | "update_todo_list" => {
                result.plan("", todos(&self.arguments["todos"]))
            }
            "exit_plan_mode" if !self.text(&["plan", "summary"]).is_empty() => {
                result.plan(self.text(&["plan", "summary"]), Vec::new())
            }
            "save_memory" | "store_memory" if result.status == Status::Done => {
                Step::new(Body::Memory { text: self.text(&["fact"]).to_owned() })
            }
            "question"
            | "ask_question"
            | "ask_user"
            | "ask_user_question"
            | "ask_followup_question" => return self.interview(&result),
            name => result.tool(name, self.arguments),
        }]
    }

    fn interview(&self, result: &CallResult) -> Vec<Step> {
        let options = self.arguments.get("choices").unwrap_or(&self.arguments["options"]);
        let only = json!([{ "question": self.text(&["question", "message"]), "options": options }]);
        let asked = builder::questions(self.arguments.get("questions").unwrap_or(&only));
        let answer = steps::prompt(&result.output).filter(|_| result.status == Status::Done);
        asked.map(Step::new).into_iter().chain(answer).collect()
    }
}

/// The calls of a log that wait for their result, by id.
#[derive(Default)]
pub struct Pending(HashMap<String, Vec<(Slot, Call)>>);

impl Pending {
    /// Holds the place of a call.
    pub fn add(&mut self, call: Call, meta: Meta, builder: &mut Builder) {
        let id = meta.id.clone().unwrap_or_default();
        builder.references.give(&id);
        self.0.entry(id).or_default().push((builder.add(meta, []), call));
    }

    /// The latest call with this id: some models use their ids again.
    pub fn take(&mut self, id: &str, builder: &mut Builder) -> Option<(Slot, Call)> {
        let call = self.0.get_mut(id).and_then(Vec::pop);
        if call.is_none() {
            builder.references.ask(id);
        }
        call
    }

    /// Whether a result is likely to come.
    pub fn is_waiting(&self, builder: &Builder) -> bool {
        self.0.values().flatten().any(|(slot, _)| slot + WAIT_SLOTS > builder.next_slot())
    }

    /// Fills in the calls that are still running.
    pub fn finish(self, builder: &mut Builder, options: &Options) {
        for (slot, call) in self.0.into_values().flatten() {
            builder.set(slot, call.steps(CallResult::pending(), &Details::default(), options));
        }
    }
}

/// A to-do list from objects, or from the check boxes of a Markdown list.
fn todos(items: &Value) -> Vec<Todo> {
    if !list(items).is_empty() {
        return builder::todos(items, "content");
    }
    let todo = |line: &str| {
        let (mark, text) =
            line.trim_start_matches([' ', '-']).strip_prefix('[')?.split_once("] ")?;
        let state = match mark {
            "x" | "X" => TodoState::Completed,
            "-" | "~" => TodoState::InProgress,
            _ => TodoState::Pending,
        };
        Some(Todo { text: text.trim().to_owned(), state })
    };
    items.as_str().unwrap_or_default().lines().filter_map(todo).collect()
}
