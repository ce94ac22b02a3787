//! Which project an answer may come from.

use camino::{Utf8Path, Utf8PathBuf};
use eddy_recall::{Filter, Memory, Project, Summary, absolute, is_within};
use trajectory_format::path_from_uri;

use crate::answer::line;
use crate::error::Refusal;

/// What the program knows of the place where the client started it.
#[derive(Clone, Debug)]
pub struct Surroundings {
    /// The user's home folder, which is no project.
    pub home: Utf8PathBuf,
    /// The project folder that the client named in the environment.
    pub project_dir: Option<Utf8PathBuf>,
    /// The working directory, which counts only if it looks like a project.
    pub working_dir: Option<Utf8PathBuf>,
}

/// The project of one call.
pub(crate) struct Scope {
    /// `None` is all projects.
    pub project: Option<Project>,
    /// Where in it relative paths start, if that is known.
    pub folder: Option<Utf8PathBuf>,
}

impl Surroundings {
    /// `named` is the call's argument, and `root` the first of the client's roots.
    pub(crate) fn scope(
        &self,
        memory: &Memory,
        named: Option<&str>,
        root: Option<&str>,
    ) -> Result<Scope, Refusal> {
        let (project, folder) = match named {
            Some(all) if all.eq_ignore_ascii_case("all") => (None, None),
            None | Some(".") => {
                let known = self.known_folder(memory, root)?;
                (known.as_ref().map(|folder| Project::named(folder.as_str(), &self.home)), known)
            }
            Some(named) => {
                let base = self.known_folder(memory, root)?.unwrap_or_else(|| self.home.clone());
                let named = self.expanded(named);
                let folder = named.contains(['/', '\\']).then(|| absolute(&named, &base));
                (Some(Project::named(&named, &base)), folder)
            }
        };
        Ok(Scope { project, folder })
    }

    /// A path that may be a `file:` URI or start with `~/`.
    pub(crate) fn expanded(&self, path: &str) -> String {
        path.strip_prefix("~/")
            .map_or_else(|| path_from_uri(path), |rest| self.home.join(rest).into())
    }

    fn known_folder(
        &self,
        memory: &Memory,
        root: Option<&str>,
    ) -> Result<Option<Utf8PathBuf>, Refusal> {
        match (&self.project_dir, &self.working_dir) {
            (Some(folder), _) => Ok(Some(folder.clone())),
            (_, Some(folder)) if self.is_project(memory, folder)? => Ok(Some(folder.clone())),
            _ => Ok(root.map(|uri| path_from_uri(uri).into())),
        }
    }

    /// Editors also start servers in the home folder, at the top of the disk or in their own.
    fn is_project(&self, memory: &Memory, folder: &Utf8Path) -> Result<bool, Refusal> {
        let real_home = self.home.canonicalize_utf8().unwrap_or_else(|_| self.home.clone());
        let holds_home = |folder: &Utf8Path| {
            [&self.home, &real_home].iter().any(|home| is_within(home.as_str(), folder.as_str()))
        };
        if holds_home(folder) {
            return Ok(false);
        }
        let project = Project::of(folder);
        if project.is_repository() && !holds_home(project.root()) {
            return Ok(true);
        }
        let held_here = |summary: &Summary| {
            Ok(summary.project.as_ref().is_some_and(|held| is_within(held, folder.as_str())))
        };
        let filter = Filter::project(project);
        Ok(!memory.list_where(&filter, 1, held_here)?.is_empty())
    }
}

impl Scope {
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
