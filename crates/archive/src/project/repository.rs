//! What a git repository's own files say of it. Only questions about commits start `git`.

use std::collections::BTreeSet;
use std::fs;
use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::stamp;
use trajectory_format::ForeignPath;

use crate::git::git_in;

/// One checkout of a repository on this machine.
#[derive(Debug)]
pub(crate) struct Repository {
    /// The top of this checkout, which may be a worktree.
    pub checkout: Utf8PathBuf,
    /// The top of the main checkout.
    pub root: Utf8PathBuf,
    /// Stays the same when the repository is renamed, and differs for any other. `None` where the
    /// file system records no time of creation, since an inode's number alone is used again.
    pub fingerprint: Option<i64>,
    git_dir: Utf8PathBuf,
    /// What all worktrees share.
    common_dir: Utf8PathBuf,
    first_commit: OnceLock<Option<String>>,
}

impl Repository {
    /// The repository whose checkout is `top`. A submodule counts as part of the one around it.
    pub fn at(top: &Utf8Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let is_main = dot_git.metadata().ok()?.is_dir();
        let git_dir = if is_main { dot_git } else { pointer(&dot_git, top)? };
        let shared = pointer(&git_dir.join("commondir"), &git_dir);
        if !is_main && shared.is_none() && git_dir.iter().any(|name| name == "modules") {
            return None;
        }
        // A bare repository is its own root, unless it hides in a folder as `.bare` does.
        let root = match &shared {
            Some(common) if common.file_name()?.starts_with('.') => common.parent()?,
            Some(common) => common,
            None => top,
        };
        let (checkout, root) = (canonical(top)?, canonical(root)?);
        let common_dir = shared.unwrap_or_else(|| git_dir.clone());
        let fingerprint = stamp::of_identity(&common_dir.metadata().ok()?);
        Some(Self {
            checkout,
            root,
            fingerprint,
            git_dir,
            common_dir,
            first_commit: OnceLock::new(),
        })
    }

    /// The branch of this checkout.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        let branch = head.trim().strip_prefix("ref: refs/heads/")?;
        // A repository that keeps its references in a table has this placeholder.
        (branch != ".invalid").then(|| branch.to_owned())
    }

    /// Whether it has a branch of this name, of its own or from `origin`.
    pub fn has_branch(&self, name: &str) -> bool {
        let packed = fs::read_to_string(self.common_dir.join("packed-refs")).unwrap_or_default();
        ["refs/heads", "refs/remotes/origin"].iter().any(|folder| {
            let full = format!("{folder}/{name}");
            self.common_dir.join(&full).is_file() || packed.contains(&format!(" {full}\n"))
        })
    }

    /// The address of the remote `origin`, else of the first, as [`normal_remote`] spells it.
    pub fn remote(&self) -> Option<String> {
        let config = fs::read_to_string(self.common_dir.join("config")).ok()?;
        let (_, section) =
            config.split_once("[remote \"origin\"]").or_else(|| config.split_once("[remote "))?;
        let lines = section.lines().skip(1).take_while(|line| !line.trim_start().starts_with('['));
        let (_, url) =
            lines.filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "url")?;
        Some(normal_remote(url.trim().trim_matches('"')))
    }

    /// The tops of its linked worktrees.
    pub fn worktrees(&self) -> Vec<Utf8PathBuf> {
        let entries = eddy_files::entries(&self.common_dir.join("worktrees"));
        let top = |entry: camino::Utf8DirEntry| {
            Some(pointer(&entry.path().join("gitdir"), entry.path())?.parent()?.to_owned())
        };
        entries.filter_map(top).collect()
    }

    /// The hash of the first commit. `None` without one, in a shallow clone, and without `git`.
    pub fn first_commit(&self) -> Option<&str> {
        let ask_git = || {
            if self.common_dir.join("shallow").exists() {
                return None;
            }
            self.list_commits(["--first-parent", "--max-parents=0", "HEAD"])
                .lines()
                .next()
                .map(str::to_owned)
        };
        self.first_commit.get_or_init(ask_git).as_deref()
    }

    /// Those of these starts of hashes that name one of its commits.
    pub fn holds(&self, hashes: &BTreeSet<String>) -> BTreeSet<String> {
        // A whole hash that is missing would make a partial clone fetch it.
        const SHORT: usize = 12;
        let short: Vec<_> = hashes.iter().map(|hash| &hash[..hash.len().min(SHORT)]).collect();
        let ask = |some: &[&str]| {
            self.list_commits(["--no-walk", "--ignore-missing"].iter().chain(some).copied())
        };
        let found: String = short.chunks(1000).map(ask).collect();
        hashes
            .iter()
            .filter(|hash| found.lines().any(|whole| whole.starts_with(*hash)))
            .cloned()
            .collect()
    }

    /// What `git rev-list` prints, or nothing if it fails.
    fn list_commits<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> String {
        let mut git = git_in(&self.git_dir);
        git.args(["--git-dir", ".", "rev-list"]).args(arguments).arg("--");
        let output = git.output().map(|output| output.stdout);
        String::from_utf8_lossy(&output.unwrap_or_default()).into_owned()
    }
}

/// A remote's host and path, which are the same over SSH and HTTPS and hold no credentials.
pub(crate) fn normal_remote(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let rest = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest);
    rest.trim_end_matches('/').trim_end_matches(".git").replacen(':', "/", 1).to_lowercase()
}

/// The path with its symbolic links followed, without the `\\?\` that Windows puts before a drive.
pub(super) fn canonical(path: &Utf8Path) -> Option<Utf8PathBuf> {
    let real = path.canonicalize_utf8().ok()?;
    let plain = real.as_str().strip_prefix(r"\\?\").filter(|rest| rest.get(1..2) == Some(":"));
    Some(plain.map_or_else(|| real.clone(), Into::into))
}

/// The path that one of git's one-line files points to.
fn pointer(file: &Utf8Path, base: &Utf8Path) -> Option<Utf8PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    let target = ForeignPath::new(base.as_str()).join(text.trim().trim_start_matches("gitdir: "));
    Some(target.as_str().into())
}
