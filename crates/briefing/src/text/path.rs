//! Paths relative to a project.

use trajectory_format::ForeignPath;

/// `path` as seen from `base`, with forward slashes.
pub(crate) fn join(base: &str, path: &str) -> String {
    ForeignPath::new(base).join(path).as_str().replace('\\', "/")
}

/// What follows `folder` in `path`, if it lies there. Both are as [`join`] leaves them.
pub(crate) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() {
        return is_inside(path).then_some(path);
    }
    match path.strip_prefix(folder)? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

/// Whether a path that was made relative to a project lies in it.
pub(crate) fn is_inside(path: &str) -> bool {
    !ForeignPath::new(path).is_absolute() && !path.starts_with("..")
}

/// Where a conversation took place.
pub(crate) struct Site {
    root: String,
    workspace: String,
}

impl Site {
    pub(crate) fn new(root: &str, workspace: &str) -> Self {
        Self { root: join("", root), workspace: join("", workspace) }
    }

    /// `path`, as seen from `cwd` or else the workspace, relative to the root if it lies there.
    pub(crate) fn locate(&self, cwd: Option<&str>, path: &str) -> String {
        let whole = join(&join(&self.workspace, cwd.unwrap_or_default()), path);
        let root = ForeignPath::new(&self.root);
        ForeignPath::new(&whole).below(&root).filter(|_| root.is_absolute()).unwrap_or(whole)
    }
}
