use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::{Cap, Dialect, Hook, HookFormat, Rule, Server, Skill, Workflow};

/// One thing that a tool wants in one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    pub(super) path: Utf8PathBuf,
    pub(super) content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Content {
    Server { dialect: Dialect, server: Server },
    Hook { format: HookFormat, hook: Hook },
    Block { body: String, cap: Option<Cap> },
    File { what: String, text: String, cap: Option<Cap> },
}

impl Piece {
    /// An entry of `mcp_config.json`. Keys that the user adds to it survive an update.
    pub fn server(file: &Utf8Path, dialect: Dialect, server: Server) -> Self {
        Self { path: file.to_owned(), content: Content::Server { dialect, server } }
    }

    /// A hook. A tool has one for each event and matcher in a file.
    pub fn hook(file: &Utf8Path, format: HookFormat, hook: Hook) -> Self {
        Self { path: file.to_owned(), content: Content::Hook { format, hook } }
    }

    /// Text between two markers at the end of a Markdown file that is shared with the user.
    pub fn block(file: &Utf8Path, body: &str, cap: Option<Cap>) -> Self {
        Self { path: file.to_owned(), content: Content::Block { body: body.trim().into(), cap } }
    }

    /// A rule file in the `rules` folder given.
    pub fn rule(folder: &Utf8Path, dialect: Dialect, rule: &Rule) -> Self {
        let path = folder.join(format!("{}.md", rule.name));
        Self::file(path, "rule", rule.render(dialect), rule.cap(dialect))
    }

    /// A skill, in a folder of its own inside the `skills` folder given.
    pub fn skill(folder: &Utf8Path, skill: &Skill) -> Self {
        Self::file(folder.join(&skill.name).join("SKILL.md"), "skill", skill.render(), None)
    }

    /// A workflow file in the folder given.
    pub fn workflow(folder: &Utf8Path, workflow: &Workflow) -> Self {
        let path = folder.join(format!("{}.md", workflow.name));
        Self::file(path, "workflow", workflow.render(), Some(Cap::RuleOrWorkflow))
    }

    /// The file that the piece goes in.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    fn file(path: Utf8PathBuf, what: &str, text: String, cap: Option<Cap>) -> Self {
        Self { path, content: Content::File { what: what.into(), text, cap } }
    }
}

impl Content {
    /// Whether the two are versions of one piece, given that they are in one file.
    pub fn is_version_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Server { server: a, .. }, Self::Server { server: b, .. }) => a.name == b.name,
            (Self::Hook { hook: a, .. }, Self::Hook { hook: b, .. }) => {
                (&a.event, &a.matcher) == (&b.event, &b.matcher)
            }
            (Self::Block { .. }, Self::Block { .. }) | (Self::File { .. }, Self::File { .. }) => {
                true
            }
            _ => false,
        }
    }

    /// As much as it takes to know the piece again. A tool may have been given keys to install.
    pub fn for_receipt(&self) -> Self {
        let mut content = self.clone();
        match &mut content {
            Self::Server { server, .. } => *server = server.masked(),
            Self::File { text, .. } => text.clear(),
            Self::Hook { .. } | Self::Block { .. } => {}
        }
        content
    }

    pub fn what(&self) -> String {
        match self {
            Self::Server { server, .. } => format!("MCP server {}", server.name),
            Self::Hook { hook, .. } => format!("hook {}", hook.event),
            Self::Block { .. } => "rule block".into(),
            Self::File { what, .. } => what.clone(),
        }
    }

    pub fn cap(&self) -> Option<Cap> {
        match self {
            Self::Block { cap, .. } | Self::File { cap, .. } => *cap,
            Self::Server { .. } | Self::Hook { .. } => None,
        }
    }
}
