//! Which folders belong to a project. Nothing here starts `git`.

use std::fs;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use trajectory_format::{Body, Conversation};

/// A project, as a test on the folders that conversations were held in.
#[derive(Clone, Debug)]
pub struct Project {
    root: Utf8PathBuf,
    git_dir: Option<Utf8PathBuf>,
    reach: Reach,
}

#[derive(Clone, Debug)]
enum Reach {
    /// These checkouts and their subfolders, but not other repositories inside them.
    Checkouts(Vec<Utf8PathBuf>),
    /// The root alone: an arbitrary folder, such as a home, may hold many projects.
    Folder,
    /// The root and everything below it.
    Tree,
    /// Any folder of this name, and everything below it.
    Name,
}

impl Project {
    /// The git repository around an absolute `folder`, with its worktrees; else that folder alone.
    pub fn of(folder: &Utf8Path) -> Self {
        let folder = absolute(folder.as_str(), Utf8Path::new(""));
        let found = folder
            .ancestors()
            .filter(|top| top.is_absolute())
            .find_map(|top| Some((top, git_dir(top)?)));
        let Some((checkout, git_dir)) = found else {
            return Self { root: folder, git_dir: None, reach: Reach::Folder };
        };
        let common = pointer(&git_dir.join("commondir"), &git_dir).unwrap_or(git_dir.clone());
        let main = common.parent().filter(|_| common.file_name() == Some(".git"));
        let root = main.unwrap_or(checkout).to_owned();
        let worktrees = common.join("worktrees").read_dir_utf8().into_iter().flatten().flatten();
        let mut checkouts: Vec<_> = worktrees
            .filter_map(|entry| pointer(&entry.path().join("gitdir"), entry.path()))
            .filter_map(|dot_git| dot_git.parent().map(Utf8Path::to_owned))
            .chain([root.clone(), checkout.to_owned()])
            .flat_map(|checkout| [resolved(&checkout), checkout])
            .collect();
        checkouts.sort();
        checkouts.dedup();
        Self { root, git_dir: Some(git_dir), reach: Reach::Checkouts(checkouts) }
    }

    /// What a user means by `text`: a folder's name, or a path, which need not exist here.
    pub fn named(text: &str, current_dir: &Utf8Path) -> Self {
        if !text.contains(['/', '\\']) && !matches!(text, "." | "..") {
            return Self { root: text.into(), git_dir: None, reach: Reach::Name };
        }
        let root = absolute(text, current_dir);
        match root.is_dir().then(|| Self::of(&root)) {
            Some(project) if project.is_repository() => project,
            _ => Self { root, git_dir: None, reach: Reach::Tree },
        }
    }

    /// A name or path with all that lies below it and, for a repository's top, its worktrees.
    pub(crate) fn tree(text: &str, current_dir: &Utf8Path) -> Vec<Self> {
        let named = Self::named(text, current_dir);
        if !named.is_repository() {
            return vec![named];
        }
        let root = absolute(text, current_dir);
        let whole_repository = (named.root == root).then_some(named);
        whole_repository
            .into_iter()
            .chain([Self { root, git_dir: None, reach: Reach::Tree }])
            .collect()
    }

    /// The main checkout, which is the same from every worktree; else the folder or name.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// Whether a git repository was found.
    pub fn is_repository(&self) -> bool {
        self.git_dir.is_some()
    }

    /// The branch that is checked out where the project was looked up.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.as_ref()?.join("HEAD")).ok()?;
        let branch = head.trim().strip_prefix("ref: refs/heads/")?;
        // A repository that keeps its references in a table has this placeholder.
        (branch != ".invalid").then(|| branch.to_owned())
    }

    /// Whether a conversation held in `folder` belongs to this project.
    pub fn contains(&self, folder: &str) -> bool {
        let folder = Utf8Path::new(folder);
        self.contains_spelling(folder) || {
            let real = resolved(folder);
            real != folder && self.contains_spelling(&real)
        }
    }

    /// The editor makes its worktrees in `~/.windsurf/worktrees/<repository>`, and git forgets
    /// them once they are removed.
    fn had_editor_worktree(&self, folder: &Utf8Path) -> bool {
        let names: Vec<_> = parts(folder.as_str()).collect();
        let is_ours = |names: &[&str]| matches!(names, [".windsurf" | ".devin", "worktrees", name] if Some(*name) == self.root.file_name());
        names.windows(3).any(is_ours) && !folder.exists()
    }

    fn contains_spelling(&self, folder: &Utf8Path) -> bool {
        let roots = || [self.root.clone(), resolved(&self.root)].into_iter();
        match &self.reach {
            Reach::Folder => {
                roots().any(|root| depth_below(folder.as_str(), root.as_str()) == Some(0))
            }
            Reach::Tree => roots().any(|root| is_within(folder.as_str(), root.as_str())),
            Reach::Name => {
                let name = self.root.as_str().to_lowercase();
                parts(folder.as_str()).any(|part| part.to_lowercase() == name)
            }
            Reach::Checkouts(_) if self.had_editor_worktree(folder) => true,
            Reach::Checkouts(checkouts) => checkouts.iter().any(|checkout| {
                depth_below(folder.as_str(), checkout.as_str()).is_some_and(|depth| {
                    !folder.ancestors().take(depth).any(|inner| inner.join(".git").is_dir())
                })
            }),
        }
    }
}

/// Whether `path` is `folder` or lies below it. Either may be spelled as on another system.
pub fn is_within(path: &str, folder: &str) -> bool {
    depth_below(path, folder).is_some()
}

/// `path` from `base`, with `.` and `..` worked out. Another system's absolute path stays as it is.
pub fn absolute(path: &str, base: &Utf8Path) -> Utf8PathBuf {
    if has_drive(path) && !cfg!(windows) {
        return path.into();
    }
    let mut tidy = Utf8PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Utf8Component::ParentDir => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}

/// The folders and files that the steps name.
pub(crate) fn step_paths(conversation: &Conversation) -> impl Iterator<Item = &str> {
    conversation.steps.iter().filter_map(|step| match &step.body {
        Body::Command(command) => command.cwd.as_deref(),
        Body::Edit(edit) => Some(edit.path.as_str()),
        Body::Read(read) => Some(read.path.as_str()),
        Body::Search(search) => Some(search.target.as_str()),
        _ => None,
    })
}

/// The recorded project; else the topmost folder around the first command or edit that a step names.
pub(crate) fn recorded_or_inferred(conversation: &Conversation) -> Option<&str> {
    if let Some(project) = &conversation.project {
        return Some(project);
    }
    let bodies = || conversation.steps.iter().map(|step| &step.body);
    let working_dirs = bodies().filter_map(|body| match body {
        Body::Command(command) => command.cwd.as_deref(),
        _ => None,
    });
    let edited_dirs = bodies().filter_map(|body| match body {
        Body::Edit(edit) => Some(edit.path.rsplit_once(['/', '\\'])?.0),
        _ => None,
    });
    working_dirs
        .chain(edited_dirs)
        .filter(|folder| folder.starts_with(['/', '\\']) || has_drive(folder))
        .reduce(
            |top, folder| {
                if is_within(top, folder) && parts(folder).count() > 2 { folder } else { top }
            },
        )
}

fn depth_below(path: &str, folder: &str) -> Option<usize> {
    let ignore_case = has_drive(folder);
    let mut rest = parts(path);
    let same = |a: &str, b: &str| a == b || (ignore_case && a.to_lowercase() == b.to_lowercase());
    parts(folder).all(|part| rest.next().is_some_and(|own| same(own, part))).then(|| rest.count())
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "?"))
}

fn has_drive(path: &str) -> bool {
    parts(path).next().is_some_and(
        |first| matches!(first.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic()),
    )
}

/// The path with its symbolic links followed, if it exists here.
pub(crate) fn resolved(path: &Utf8Path) -> Utf8PathBuf {
    let real = path.is_absolute().then(|| path.canonicalize_utf8().ok()).flatten();
    real.unwrap_or_else(|| path.to_owned())
}

fn git_dir(checkout: &Utf8Path) -> Option<Utf8PathBuf> {
    let dot_git = checkout.join(".git");
    if dot_git.is_dir() { Some(dot_git) } else { pointer(&dot_git, checkout) }
}

/// The path that one of git's one-line files points to.
fn pointer(file: &Utf8Path, base: &Utf8Path) -> Option<Utf8PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    Some(absolute(text.trim().trim_start_matches("gitdir: "), base))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_of_every_system_are_compared_by_whole_names() {
        assert!(is_within("/work/app/src", "/work/app/"));
        assert!(!is_within("/work/app2", "/work/app"));
        assert!(!is_within("/work/App", "/work/app"));
        assert!(is_within("c:/Users/Dev/app/src", r"C:\users\dev\app"));
    }

    #[test]
    fn a_repository_has_its_worktrees_but_not_the_repositories_inside_it() {
        let scratch = tempfile::tempdir().unwrap();
        let top = Utf8Path::from_path(scratch.path()).unwrap();
        for folder in ["app/.git/worktrees/fix", "app/src", "app/vendor/lib/.git", "fix"] {
            fs::create_dir_all(top.join(folder)).unwrap();
        }
        for (file, text) in [
            ("app/.git/worktrees/fix/gitdir", format!("{top}/fix/.git\n")),
            ("app/.git/worktrees/fix/commondir", "../..\n".to_owned()),
            ("app/.git/worktrees/fix/HEAD", "ref: refs/heads/fix/login\n".to_owned()),
            ("fix/.git", format!("gitdir: {top}/app/.git/worktrees/fix\n")),
        ] {
            fs::write(top.join(file), text).unwrap();
        }
        for start in ["app/src", "fix"] {
            let project = Project::of(&top.join(start));
            assert_eq!(project.root(), top.join("app"));
            let held = ["app", "app/src", "fix", "app/vendor/lib", "."]
                .map(|folder| project.contains(top.join(folder).as_str()));
            assert_eq!(held, [true, true, true, false, false]);
        }
        assert_eq!(Project::of(&top.join("fix")).branch().as_deref(), Some("fix/login"));
        let removed = |name| top.join(".windsurf/worktrees").join(name).join("try-1");
        assert_eq!(
            ["app", "site"]
                .map(|name| Project::of(&top.join("app")).contains(removed(name).as_str())),
            [true, false]
        );
        assert!(!Project::of(Utf8Path::new(r"c:\elsewhere")).is_repository());
        assert!(!Project::of(top).contains(top.join("app").as_str()));
    }
}
