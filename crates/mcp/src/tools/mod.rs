//! The tools, as the model sees them. Every word here is paid for in each of its requests.

mod blame;
mod brief;
mod dismiss;
mod fix;
mod how;
mod read;
mod recall;
mod remember;

use eddy::work::Question;
use eddy::{Eddy, Memory, Project};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use serde_json::json;

use crate::arguments::Arguments;
use crate::error::Refusal;
use crate::scope::Scope;

pub(crate) static TOOLS: [Tool; 8] = [
    recall::TOOL,
    read::TOOL,
    brief::TOOL,
    blame::TOOL,
    how::TOOL,
    fix::TOOL,
    remember::TOOL,
    dismiss::TOOL,
];

/// Follows an answer's frame, in the room that the JSON-RPC envelope leaves.
const BEHIND: &str =
    "\nThis may be behind: eddy cannot write to its data folder, so it uses what is archived.";

/// More entries than this never fit in an answer.
const MAX_LIMIT: usize = 30;

/// Only the first tool says what it means.
const PROJECT: Parameter = Parameter::text("project", "");
const LIMIT: Parameter = Parameter::number("limit", "");
const OFFSET: Parameter = Parameter::number("offset", "");

pub(crate) struct Tool {
    pub name: &'static str,
    description: &'static str,
    required: Option<Parameter>,
    optional: &'static [Parameter],
    answer: fn(Call<'_>) -> Result<String, Refusal>,
    /// Whether it changes what eddy keeps.
    writes: bool,
}

/// What a tool answers from.
pub(crate) struct Call<'a> {
    pub eddy: &'a Eddy,
    pub memory: &'a mut Memory,
    pub arguments: &'a Arguments,
    pub scope: &'a Scope,
    /// The first of the client's roots.
    pub root: Option<&'a str>,
}

struct Parameter {
    name: &'static str,
    kind: &'static str,
    /// Empty where the name says it all.
    description: &'static str,
}

impl Tool {
    /// Answers within the project that the call is about. `root` is the client's first root.
    pub fn call(
        &self,
        eddy: &Eddy,
        memory: &mut Memory,
        arguments: &Arguments,
        root: Option<&str>,
    ) -> Result<String, Refusal> {
        let scope = if self.takes_project() {
            Scope::of(eddy, memory, arguments.text(PROJECT.name)?, root)?
        } else {
            Scope::ALL
        };
        let answer = (self.answer)(Call { eddy, memory, arguments, scope: &scope, root })?;
        Ok(if memory.behind().is_some() { answer + BEHIND } else { answer })
    }

    fn takes_project(&self) -> bool {
        self.optional.iter().any(|parameter| parameter.name == PROJECT.name)
    }

    /// The schema is written out plainly: some clients reject unions, nulls and references.
    pub fn listing(&self) -> model::Tool {
        let properties = self.required.iter().chain(self.optional).map(|parameter| {
            let mut schema = json!({"type": parameter.kind});
            if !parameter.description.is_empty() {
                schema["description"] = parameter.description.into();
            }
            (parameter.name.to_owned(), schema)
        });
        let mut schema = JsonObject::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), properties.collect::<JsonObject>().into());
        if let Some(required) = &self.required {
            schema.insert("required".into(), json!([required.name]));
        }
        let hints = ToolAnnotations::new().open_world(false);
        let hints = if self.writes { hints.destructive(false) } else { hints.read_only(true) };
        model::Tool::new(self.name, self.description, schema).annotate(hints)
    }
}

impl Call<'_> {
    fn one_project(&self) -> Result<&Project, Refusal> {
        let project =
            self.scope.project.as_ref().filter(|one| one.root().as_str().contains(['/', '\\']));
        project.ok_or_else(|| Refusal("Give the workspace's path as `project`.".to_owned()))
    }

    /// The argument `name`, within the call's project and window.
    fn question(&self, name: &str, usual_limit: usize) -> Result<Question, Refusal> {
        let limit = self.arguments.number(LIMIT.name)?.filter(|&limit| limit > 0);
        Ok(Question {
            text: self.arguments.required(name)?.to_owned(),
            filter: self.scope.filter(),
            offset: self.arguments.number(OFFSET.name)?.unwrap_or(0),
            limit: limit.unwrap_or(usual_limit).min(MAX_LIMIT),
        })
    }
}

impl Parameter {
    const fn text(name: &'static str, description: &'static str) -> Self {
        Self { name, kind: "string", description }
    }

    const fn number(name: &'static str, description: &'static str) -> Self {
        Self { name, kind: "integer", description }
    }
}
