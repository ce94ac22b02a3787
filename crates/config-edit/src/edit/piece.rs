//! What a tool asks for.

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::change::Subject;
use super::entry::{HookEntry, ServerEntry, ServerFormat};
use crate::limit::SizeLimit;
use crate::mask;
use crate::syntax::Syntax;

/// One thing that a tool wants in one file. It serializes as a [`Receipt`](crate::Receipt) lists it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Piece {
    #[serde(skip)]
    pub(super) path: Utf8PathBuf,
    pub(super) content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Content {
    Server {
        syntax: Syntax,
        table: String,
        entry: ServerEntry,
        #[serde(skip)]
        bom_warning: Option<&'static str>,
    },
    Hook(HookEntry),
    Block {
        body: String,
        #[serde(skip)]
        limit: Option<SizeLimit>,
    },
    File {
        #[serde(rename = "what")]
        label: String,
        /// What starts a comment in a script. Markdown has `None`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        comment: Option<String>,
        #[serde(skip)]
        text: String,
        #[serde(skip)]
        limit: Option<SizeLimit>,
    },
}

/// How a tool tells its own entries from other people's.
pub(super) struct Claim<'a> {
    pub owner: &'a str,
    /// The versions of the piece in the receipt.
    pub recorded: Vec<&'a Content>,
    /// Whether the files show an install that the receipt does not.
    pub unrecorded_install: bool,
}

impl Piece {
    /// An MCP server. Keys that the user adds to it survive an update.
    pub fn server(
        file: &Utf8Path,
        format: impl Into<ServerFormat>,
        server: impl Into<ServerEntry>,
    ) -> Self {
        let ServerFormat { syntax, table, url_key, bom_warning } = format.into();
        let mut entry = server.into();
        if let Some((name, _)) = entry.fields.iter_mut().find(|(name, _)| name == "url") {
            *name = url_key.into();
        }
        Self::new(file, Content::Server { syntax, table: table.into(), entry, bom_warning })
    }

    /// A hook. A tool has one for each event and matcher in a file.
    pub fn hook(file: &Utf8Path, hook: HookEntry) -> Self {
        Self::new(file, Content::Hook(hook))
    }

    /// Text between two markers at the end of a Markdown file that is shared with the user.
    pub fn block(file: &Utf8Path, body: &str, limit: Option<SizeLimit>) -> Self {
        Self::new(file, Content::Block { body: body.trim().into(), limit })
    }

    /// A Markdown file that is wholly the tool's. `label` says what it is, such as `skill`.
    pub fn file(file: &Utf8Path, label: &str, text: String, limit: Option<SizeLimit>) -> Self {
        Self::new(file, Content::File { label: label.into(), comment: None, text, limit })
    }

    /// A script that is wholly the tool's, in a language whose comments start with `comment`.
    /// It is not made executable, so it suits a program that starts the interpreter itself.
    pub fn script(file: &Utf8Path, label: &str, text: String, comment: &str) -> Self {
        let (label, comment) = (label.into(), Some(comment.into()));
        Self::new(file, Content::File { label, comment, text, limit: None })
    }

    /// The file that the piece goes in.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    fn new(file: &Utf8Path, content: Content) -> Self {
        Self { path: file.to_owned(), content }
    }
}

impl Content {
    /// Whether the two are versions of one piece, given that they are in one file.
    pub fn is_version_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Server { entry: a, .. }, Self::Server { entry: b, .. }) => a.name == b.name,
            (Self::Hook(a), Self::Hook(b)) => (&a.event, &a.matcher) == (&b.event, &b.matcher),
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
            Self::Server { entry, bom_warning, .. } => {
                *bom_warning = None;
                for (name, value) in &mut entry.fields {
                    *value = mask::json(name, value);
                }
            }
            Self::Hook(_) => {}
            Self::Block { limit, .. } => *limit = None,
            Self::File { text, limit, .. } => (*text, *limit) = (String::new(), None),
        }
        content
    }

    pub fn subject(&self) -> Subject {
        match self {
            Self::Server { entry, .. } => Subject::Server { name: entry.name.clone() },
            Self::Hook(hook) => Subject::Hook { event: hook.event.clone() },
            Self::Block { .. } => Subject::Block,
            Self::File { label, .. } => Subject::File { label: label.clone() },
        }
    }

    pub fn limit(&self) -> Option<SizeLimit> {
        match self {
            Self::Block { limit, .. } | Self::File { limit, .. } => *limit,
            Self::Server { .. } | Self::Hook(_) => None,
        }
    }
}
