//! Servers and hooks as the members that a file holds for them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::Error;
use crate::program::Launch;
use crate::syntax::Syntax;
use crate::tree::{Key, Tree};

/// The members of an entry, in the order they are written.
pub type Fields = Vec<(String, Value)>;

/// How a file lists MCP servers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerFormat {
    /// The file's language.
    pub syntax: Syntax,
    /// The top-level key under which servers stand by name.
    pub table: &'static str,
    /// How the file spells an entry's `url`.
    pub url_key: &'static str,
    /// What to tell the user if the file starts with a byte order mark.
    pub bom_warning: Option<&'static str>,
}

impl ServerFormat {
    /// A file with its servers under `table`, and no peculiarities.
    pub const fn new(syntax: Syntax, table: &'static str) -> Self {
        Self { syntax, table, url_key: "url", bom_warning: None }
    }

    /// Sets [`url_key`](Self::url_key).
    #[must_use]
    pub const fn with_url_key(self, url_key: &'static str) -> Self {
        Self { url_key, ..self }
    }

    /// Sets [`bom_warning`](Self::bom_warning).
    #[must_use]
    pub const fn with_bom_warning(self, warning: &'static str) -> Self {
        Self { bom_warning: Some(warning), ..self }
    }
}

/// An MCP server. It is known again by its `command` and `args`, or by its `url`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ServerEntry {
    /// Its key, which may hold dots and slashes.
    pub name: String,
    /// Its members.
    pub fields: Fields,
}

impl ServerEntry {
    /// An entry with any members.
    pub fn new(name: &str, fields: Fields) -> Self {
        Self { name: name.into(), fields }
    }

    /// A program, as `command`, `args` and `env`. No shell is involved, so nothing is quoted.
    pub fn stdio(name: &str, launch: &Launch) -> Self {
        let mut fields =
            vec![("command".into(), json!(launch.program)), ("args".into(), json!(launch.args))];
        if !launch.env.is_empty() {
            fields.push(("env".into(), json!(launch.env)));
        }
        Self::new(name, fields)
    }
}

/// A hook in a JSON file that has a list for each event. It is known again by its line for the
/// shell: `command`, `bash` or `powershell`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HookEntry {
    /// Top-level members that a file needs once it holds hooks, such as a `version`. They come
    /// with the file's first hook, and go with its last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub header: Fields,
    /// The top-level key under which the events stand; `None` if they are at the top themselves.
    pub table: Option<String>,
    /// The event's name.
    pub event: String,
    /// Whether the list holds groups, `{"matcher": …, "hooks": […]}`, in place of bare entries.
    pub grouped: bool,
    /// The matcher of its group.
    pub matcher: Option<String>,
    /// Its members.
    pub fields: Fields,
}

impl HookEntry {
    /// A hook that stands directly in its event's list, below `table` or else at the top.
    pub fn new(table: Option<&str>, event: &str, fields: Fields) -> Self {
        let (table, event) = (table.map(Into::into), event.into());
        Self { header: Vec::new(), table, event, grouped: false, matcher: None, fields }
    }

    /// Puts the hook in a group with this matcher.
    #[must_use]
    pub fn in_group(self, matcher: Option<&str>) -> Self {
        Self { grouped: true, matcher: matcher.map(Into::into), ..self }
    }

    /// Sets [`header`](Self::header).
    #[must_use]
    pub fn with_header(self, header: Fields) -> Self {
        Self { header, ..self }
    }
}

/// Sets the `wanted` fields, drops those that only an `earlier` version had, and leaves the user's.
pub(super) fn set_fields<'a>(
    tree: &mut dyn Tree,
    entry: &[Key<'a>],
    wanted: &'a Fields,
    earlier: impl Iterator<Item = &'a Fields>,
) -> Result<(), Error> {
    let wanted = leaves(entry, wanted);
    for (path, value) in &wanted {
        tree.set(path, value)?;
    }
    for (path, _) in earlier.flat_map(|fields| leaves(entry, fields)) {
        if wanted.iter().all(|(kept, _)| *kept != path) {
            tree.remove(&path)?;
        }
    }
    Ok(())
}

/// Each field by its path. The members of `env` and `headers` count singly: users add their own.
fn leaves<'a>(entry: &[Key<'a>], fields: &'a Fields) -> Vec<(Vec<Key<'a>>, &'a Value)> {
    let of_field = |(name, value): &'a (String, Value)| {
        let path = child(entry, name);
        match value {
            Value::Object(members) => members.iter().map(|(k, v)| (child(&path, k), v)).collect(),
            _ => vec![(path, value)],
        }
    };
    fields.iter().flat_map(of_field).collect()
}

pub(super) fn child<'a>(path: &[Key<'a>], name: &'a str) -> Vec<Key<'a>> {
    [path, &[Key::Name(name)]].concat()
}

pub(super) fn as_object(fields: &Fields) -> Value {
    fields.iter().cloned().collect()
}
