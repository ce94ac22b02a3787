use camino::Utf8Path;
use config_edit::Piece;
use serde::Serialize;

use super::flaw::{Flaw, FlawKind, Parsed};
use super::front_matter::{self, FrontMatter, quoted};
use crate::limits;

/// Steps that Cascade follows when the user types `/name`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Workflow {
    /// The file's name without `.md`.
    pub name: String,
    /// What the menu shows.
    pub description: Option<String>,
    /// Undocumented; at 3, commands are said to run unasked.
    pub auto_execution_mode: Option<u8>,
    /// The steps. They are left out when the workflow is serialized.
    #[serde(skip)]
    pub body: String,
}

impl Workflow {
    /// A workflow that sets no mode of execution.
    pub fn new(name: &str, description: &str, body: &str) -> Self {
        let description = Some(description.into());
        Self { name: name.into(), description, auto_execution_mode: None, body: body.into() }
    }

    /// Reads a workflow's file.
    pub fn parse(name: &str, text: &str) -> Parsed<Self> {
        const MODE: &str = "auto_execution_mode";
        let mut header = FrontMatter::parse(text);
        let mode = header.text(MODE).map(|mode| mode.parse()).transpose().unwrap_or_else(|_| {
            let message = format!("`{MODE}` must be a small whole number");
            header.flaws.push(Flaw::new(FlawKind::Invalid, header.line(MODE), message));
            None
        });
        let value = Self {
            name: name.into(),
            description: header.text("description"),
            auto_execution_mode: mode,
            body: header.body.into(),
        };
        Parsed { value, flaws: header.flaws }
    }

    /// The workflow as a file in the folder given.
    pub fn piece(&self, folder: &Utf8Path) -> Piece {
        let file = folder.join(format!("{}.md", self.name));
        Piece::file(&file, "workflow", self.render(), Some(limits::RULE_OR_WORKFLOW))
    }

    /// The text of the workflow's file.
    pub fn render(&self) -> String {
        let fields = [
            ("description", self.description.as_deref().map(quoted)),
            ("auto_execution_mode", self.auto_execution_mode.map(|mode| mode.to_string())),
        ];
        front_matter::render(fields, &self.body)
    }
}
