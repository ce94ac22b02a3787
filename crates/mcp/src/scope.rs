//! Which project an answer may come from.

use camino::Utf8PathBuf;
use eddy::{Eddy, Filter, Memory, Project};
use trajectory_format::{ForeignPath, path_from_uri};

use crate::answer::line;
use crate::error::Refusal;
use crate::workspace;

const ASK_FOR_PROJECT: &str = "eddy cannot tell which project this is. Call again with the \
    workspace's absolute path as `project`.";

/// The project of one call.
pub(crate) struct Scope {
    /// `None` only if the call said `all`, or names a conversation in place of a project.
    pub project: Option<Project>,
    /// Where in it relative paths start, if that is known.
    pub folder: Option<Utf8PathBuf>,
}

/// A path that may be a `file:` URI or start with `~/`.
pub(crate) fn expanded(eddy: &Eddy, path: &str) -> String {
    eddy.environment().expand_home(&path_from_uri(path))
}

impl Scope {
    pub const ALL: Self = Self { project: None, folder: None };

    /// `named` is the call's argument, and `root` the first of the client's roots.
    pub fn of(
        eddy: &Eddy,
        memory: &Memory,
        named: Option<&str>,
        root: Option<&str>,
    ) -> Result<Self, Refusal> {
        if named.is_some_and(|named| named.eq_ignore_ascii_case("all")) {
            return Ok(Self::ALL);
        }
        let home = &eddy.environment().home;
        let workspace = workspace::find(eddy, memory, root)?;
        let Some(named) = named.filter(|named| !matches!(*named, "." | "./")) else {
            let folder = workspace.ok_or_else(|| Refusal(ASK_FOR_PROJECT.to_owned()))?;
            return Self::of_folder(eddy, memory, folder);
        };
        let (named, base) = (expanded(eddy, named), workspace.as_ref().unwrap_or(home));
        // A path stands for its own project. As a filter, `~/` or `..` would take in all below it.
        if named.contains(['/', '\\']) || named == ".." {
            let folder = ForeignPath::new(base.as_str()).join(&named);
            return Self::of_folder(eddy, memory, folder.as_str().into());
        }
        // A name stands for one project too, and not for all below a folder of that name.
        let project = memory.archive().one_project(&named, base)?;
        Ok(Self {
            project: Some(project.unwrap_or_else(|| Project::unknown(&named))),
            folder: None,
        })
    }

    fn of_folder(eddy: &Eddy, memory: &Memory, folder: Utf8PathBuf) -> Result<Self, Refusal> {
        Ok(Self { project: Some(eddy.project_of(memory, &folder)?), folder: Some(folder) })
    }

    pub fn filter(&self) -> Filter {
        Filter { project: self.project.clone(), ..Filter::default() }
    }

    /// "in all projects", or "in project /home/dev/shop".
    pub fn place(&self) -> String {
        match &self.project {
            Some(project) => format!("in project {}", line(project.root().as_str(), 160)),
            None => "in all projects".to_owned(),
        }
    }

    /// Says what was not found and where, and how to look further.
    pub fn nothing(&self, what: &str) -> String {
        let wider = self.project.as_ref().map(|_| " project=\"all\" looks in every project.");
        format!("{what} {}.{}", self.place(), wider.unwrap_or_default())
    }
}
