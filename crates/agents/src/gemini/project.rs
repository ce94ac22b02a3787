//! Finds the project of a log, which records only a hash of its path.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};
use trajectory_format::{Body, ForeignPath};

use crate::logs;
use crate::logs::json::{Json, record};
use crate::sources::read_side_file;

pub const CHATS: &str = "chats";
/// No system allows longer paths than this in everyday use.
const MAX_PATH_BYTES: usize = 4096;

record! { struct Registry { projects } }

/// The [`project_hash`](trajectory_format::Conversation::project_hash) of a folder, spelled as the
/// agent saw it and without a separator at its end.
pub fn project_hash(folder: &str) -> String {
    Sha256::digest(folder).into_iter().map(|byte| format!("{byte:02x}")).collect()
}

pub struct Project {
    pub root: Option<String>,
    /// The SHA-256 of the root, in hex.
    pub hash: Option<String>,
    /// The file in which newer versions list the folder of every project.
    registry: Option<Utf8PathBuf>,
    /// The last path that came before the hash.
    untried: String,
}

impl Project {
    /// Newer versions name the root in a file beside the `chats` folder.
    pub fn of(log: &Utf8Path) -> Self {
        let chats = log.ancestors().take(3).find(|folder| folder.file_name() == Some(CHATS));
        let marker = chats.map(|chats| read_side_file(&chats.with_file_name(".project_root")));
        let root = marker.and_then(|text| logs::folder(None, text.trim()));
        let registry =
            chats.and_then(|chats| Some(chats.ancestors().nth(3)?.join("projects.json")));
        Self { root, hash: None, registry, untried: String::new() }
    }

    /// Takes the registered folder that has the right hash, if there is one.
    pub fn learn_from_registry(&mut self) {
        let Some(registry) = self.registry.as_ref().filter(|_| self.root.is_none()) else { return };
        let text = read_side_file(registry);
        let projects = Json::new(&text).parse::<Registry>().projects;
        for folder in projects.parse::<BTreeMap<String, Json>>().into_keys() {
            self.learn_from_path(&folder);
        }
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
        *path = logs::resolve(Some(root), path);
    }

    /// Takes the first workspace folder that the model was told of, and returns all of them.
    pub fn learn_from_context(&mut self, context: &str) -> Vec<String> {
        let listed = context.split_once("Workspace Directories:").map_or("", |(_, rest)| rest);
        let lines = listed.lines().skip(1).map_while(|line| line.trim().strip_prefix("- "));
        let folders = lines.map(ForeignPath::new).take_while(ForeignPath::is_absolute);
        let folders: Vec<_> = folders.map(|folder| folder.as_str().to_owned()).collect();
        self.root = self.root.take().or(folders.first().cloned());
        folders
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
            (!relative.is_empty() && ForeignPath::new(root).is_absolute()).then(|| root.to_owned())
        };
        self.root = self.root.take().or_else(root);
    }

    /// Takes the folder on this path that has the right hash, if there is one.
    pub fn learn_from_path(&mut self, path: &str) {
        if self.root.is_some()
            || !ForeignPath::new(path).is_absolute()
            || path.len() > MAX_PATH_BYTES
        {
            return;
        }
        let Some(hash) = &self.hash else { return path.clone_into(&mut self.untried) };
        let ends = path.match_indices(['/', '\\']).map(|(at, _)| at).chain([path.len()]);
        let is_root = |folder: &&str| project_hash(folder) == *hash;
        self.root = ends.map(|end| &path[..end]).find(is_root).map(str::to_owned);
    }
}
