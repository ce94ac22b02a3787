//! Translates an agent's own names for its tools into those that [`Call`] knows.

use serde_json::Value;
use trajectory_format::{Change, Options, Step};

use super::{Call, Details, EditRecord, PATH_ARGUMENTS};
use crate::logs;
use crate::logs::steps::CallResult;

/// A name that [`Call`] knows, and an agent's own names for the same thing.
pub type Synonyms = &'static [(&'static str, &'static [&'static str])];

/// The shared name of a tool that runs a command.
pub const SHELL: &str = "shell";
/// The shared name of a tool that removes a file.
pub const DELETE: &str = "delete_file";

/// How one agent spells its calls and their results.
pub struct Vocabulary {
    pub tools: Synonyms,
    /// They apply to the listed tools only.
    pub arguments: Synonyms,
    /// What stands between the number of a line that was read and its text.
    pub line_separators: &'static [&'static str],
    /// Takes a translated call, and strips its result of what the agent wraps around it.
    pub unwrap: fn(&Call, CallResult) -> CallResult,
}

impl Vocabulary {
    /// For an agent that uses the shared names and wraps nothing.
    pub const SHARED: Self =
        Self { tools: &[], arguments: &[], line_separators: &[], unwrap: |_, result| result };

    pub fn call(&self, name: &str, mut arguments: Value, cwd: Option<String>) -> Call {
        let shared = shared_name(self.tools, name);
        if shared.is_some() {
            self.translate(&mut arguments);
        }
        Call { name: shared.unwrap_or(name).to_owned(), arguments, cwd }
    }

    pub fn steps(&self, call: Call, result: CallResult, options: &Options) -> Vec<Step> {
        if call.name == DELETE {
            let path = logs::resolve(call.cwd.as_deref(), call.text(PATH_ARGUMENTS));
            return vec![result.edit(path, String::new(), Change::Deleted)];
        }
        let is_new_file = ["Successfully created", "Created file", "Created the"]
            .iter()
            .any(|report| result.output.contains(report));
        let result = (self.unwrap)(&call, result);
        let edit = EditRecord { is_new_file, ..EditRecord::default() };
        call.steps(result, &Details { edit, line_separators: self.line_separators }, options)
    }

    fn translate(&self, arguments: &mut Value) {
        match arguments {
            Value::Array(items) => items.iter_mut().for_each(|item| self.translate(item)),
            Value::Object(fields) => {
                for (name, mut value) in std::mem::take(fields) {
                    self.translate(&mut value);
                    let name = shared_name(self.arguments, &name).map_or(name, str::to_owned);
                    fields.insert(name, value);
                }
            }
            _ => {}
        }
    }
}

pub fn shared_name(synonyms: Synonyms, own: &str) -> Option<&'static str> {
    synonyms.iter().find(|(_, names)| names.contains(&own)).map(|(shared, _)| *shared)
}

/// The number that follows `marker`, such as an exit code.
pub fn number_after(text: &str, marker: &str) -> Option<i32> {
    let rest = text.split_once(marker)?.1;
    rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}
