//! Finds the project of a log, which records only a hash of its path.

use camino::Utf8Path;
use sha2::{Digest, Sha256};
use trajectory_format::Body;

use super::CHATS;
use crate::paths::{self, SEPARATORS};

/// No system allows longer paths than this in everyday use.
const MAX_PATH_BYTES: usize = 4096;

pub struct Project {
    pub root: Option<String>,
    /// The SHA-256 of the root, in hex.
    hash: Option<String>,
    /// The last path that came before the hash.
    untried: String,
}

impl Project {
    /// Newer versions name the root in a file beside the `chats` folder.
    pub fn of(log: &Utf8Path) -> Self {
        let chats = log.ancestors().take(3).find(|folder| folder.file_name() == Some(CHATS));
        let marker = chats.map(|chats| chats.with_file_name(".project_root"));
        let text = marker.filter(|it| it.is_file()).and_then(|it| std::fs::read_to_string(it).ok());
        let root =
            text.and_then(|text| paths::folder(None, text.trim_start_matches('\u{feff}').trim()));
        Self { root, hash: None, untried: String::new() }
    }

    pub fn learn_hash(&mut self, hash: String) {
        self.hash = Some(hash);
        let path = std::mem::take(&mut self.untried);
        self.learn_from_path(&path);
    }

    /// Completes the path of a step that was read before the root was known.
    pub fn anchor(&self, step: &mut Body) {
        let Some(root) = self.root.as_deref() else { return };
        let path = match step {
            Body::Command(command) => command.cwd.get_or_insert_default(),
            Body::Edit(edit) => &mut edit.path,
            Body::Read(read) => &mut read.path,
            Body::Search(search) => &mut search.target,
            _ => return,
        };
        *path = paths::resolve(Some(root), path);
    }

    /// Takes the first workspace folder that the model was told of.
    pub fn learn_from_context(&mut self, context: &str) {
        let listed = || context.split_once("Workspace Directories:")?.1.lines().nth(1);
        let folder = || paths::folder(None, listed()?.trim().strip_prefix("- ")?);
        self.root = self.root.take().or_else(folder);
    }

    /// Takes what the report of an edit has put before the `relative` path that the tool was given.
    pub fn learn_from_report(&mut self, report: &str, relative: &str) {
        let root = || {
            let (_, whole) = report.lines().next()?.split_once("file: ")?;
            let spelled = if whole.starts_with('/') {
                format!("/{relative}")
            } else {
                format!("/{relative}").replace('/', "\\")
            };
            let (root, _) = whole.rsplit_once(&spelled)?;
            (!relative.is_empty() && paths::is_absolute(root)).then(|| root.to_owned())
        };
        self.root = self.root.take().or_else(root);
    }

    /// Takes the folder on this path that has the right hash, if there is one.
    pub fn learn_from_path(&mut self, path: &str) {
        if self.root.is_some() || !paths::is_absolute(path) || path.len() > MAX_PATH_BYTES {
            return;
        }
        let Some(hash) = &self.hash else { return path.clone_into(&mut self.untried) };
        let ends = path.match_indices(SEPARATORS).map(|(at, _)| at).chain([path.len()]);
        let is_root = |folder: &&str| {
            let digits = Sha256::digest(folder).into_iter().map(|byte| format!("{byte:02x}"));
            digits.collect::<String>() == *hash
        };
        self.root = ends.map(|end| &path[..end]).find(is_root).map(str::to_owned);
    }
}
