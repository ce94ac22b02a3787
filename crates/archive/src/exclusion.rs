//! Projects that the user keeps out of eddy.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::{private, stamp};
use serde::{Deserialize, Serialize};
use trajectory_format::{Body, Conversation, ForeignPath, Form, Place, Step};

use crate::project::{Disk, Repository, normal_remote};

/// The file, among the marks, that lists the [`KnownRepository`]s.
const REPOSITORIES: &str = "repositories.json";

/// The excluded projects, and what is known to be theirs.
///
/// What was found to be excluded is marked in the data folder with the path that decided it. A
/// mark counts for as long as the list covers that path.
#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    entries: Vec<Entry>,
    home: Utf8PathBuf,
    marks: Utf8PathBuf,
    repositories: OnceLock<Vec<KnownRepository>>,
}

#[derive(Clone, Debug)]
struct Entry {
    text: String,
    /// For a path: its place, and the one behind any link. Empty for a folder's name.
    trees: Vec<Place>,
    /// For a name: the name in lower case.
    name: Option<String>,
}

/// An excluded repository as it was last seen, to know it after a rename and its removed worktrees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct KnownRepository {
    root: String,
    fingerprint: Option<i64>,
    remote: Option<String>,
    worktrees: BTreeSet<String>,
}

impl Entry {
    fn new(text: &str, disk: &mut Disk) -> Self {
        let path = ForeignPath::new(text);
        let (trees, name) = match path.is_absolute() {
            true => (
                vec![
                    path.place(),
                    ForeignPath::new(disk.look(path.as_str()).real.as_str()).place(),
                ],
                None,
            ),
            false => (Vec::new(), Some(path.place().as_str().to_lowercase())),
        };
        Self { text: text.to_owned(), trees, name }
    }

    fn names(&self, place: &Place) -> bool {
        let has_name =
            |name: &String| place.as_str().to_lowercase().split('/').any(|own| own == name);
        self.trees.iter().any(|tree| tree.contains(place))
            || self.name.as_ref().is_some_and(has_name)
    }
}

impl Exclusions {
    /// Each entry is an absolute path or a folder's name.
    pub fn new(entries: &[String], data_dir: &Utf8Path, home: &Utf8Path) -> Self {
        let mut disk = Disk::default();
        let entries = entries.iter().filter(|entry| !entry.is_empty());
        Self {
            entries: entries.map(|entry| Entry::new(entry, &mut disk)).collect(),
            home: home.to_owned(),
            marks: data_dir.join("excluded"),
            repositories: OnceLock::new(),
        }
    }

    /// Whether nothing is excluded.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether a folder or file lies in an excluded project, or in one of its worktrees.
    pub fn covers(&self, path: &str) -> bool {
        !self.is_empty() && self.cause(path, &mut Disk::new(&self.home)).is_some()
    }

    /// Remembers that a conversation touched an excluded `path`, for the sake of its other copies.
    pub fn mark(&self, id: &str, path: &str) -> io::Result<()> {
        let cause = self.cause(path, &mut Disk::new(&self.home));
        self.write_mark(id, cause.as_deref().unwrap_or(path))
    }

    /// The path that a conversation was [marked](Self::mark) with, if that is still excluded.
    pub fn marked_path(&self, id: &str) -> Option<String> {
        if self.is_empty() {
            return None;
        }
        fs::read_to_string(self.mark_path(id)).ok().filter(|path| self.covers(path))
    }

    /// Whether a conversation must be left out, given the folders that it visited and the file
    /// that it was read from. If so, it is marked, with its parent and the plans that it wrote.
    pub(crate) fn rejects(
        &self,
        conversation: &Conversation,
        steps: impl IntoIterator<Item = impl Borrow<Step>>,
        visits: &BTreeSet<String>,
        file: &str,
        disk: &mut Disk,
    ) -> io::Result<bool> {
        if self.is_empty() {
            return Ok(false);
        }
        let own = || conversation.aliases.iter().chain([&conversation.id]).cloned();
        let relatives = [&conversation.parent, &conversation.copy_of, &conversation.forked_from];
        let relatives = relatives.into_iter().flatten().map(|link| link.id.clone());
        let as_plan = (conversation.form != Form::Dialogue).then(|| file_id(file));
        let visited = visits.iter().find_map(|path| self.cause(path, disk));
        // A sub-agent reports what it saw to its parent.
        let parent =
            conversation.parent.as_ref().filter(|_| visited.is_some() && as_plan.is_none());
        let cause = visited
            .or_else(|| self.cause_without_path(conversation, disk))
            .or_else(|| own().chain(relatives).chain(as_plan).find_map(|id| self.marked_path(&id)));
        let Some(cause) = cause else { return Ok(false) };

        self.remember(&cause, disk)?;
        let plans = steps.into_iter().filter_map(|step| match &step.borrow().body {
            Body::Edit(edit) if edit.path.ends_with(".md") && !self.names(&edit.path) => {
                Some(file_id(&edit.path))
            }
            _ => None,
        });
        for id in own().chain(parent.map(|link| link.id.clone())).chain(plans) {
            self.write_mark(&id, &cause)?;
        }
        Ok(true)
    }

    /// Notes the worktrees and the identity of each repository that the list names by its path.
    pub(crate) fn remember_repositories(&self, disk: &mut Disk) -> io::Result<()> {
        self.entries.iter().try_for_each(|entry| self.remember(&entry.text, disk))
    }

    /// The entries, as they were given.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.text.as_str())
    }

    /// Whether an entry names this very path, or a folder around it.
    pub(crate) fn names(&self, path: &str) -> bool {
        let place = ForeignPath::new(path).place();
        self.entries.iter().any(|entry| entry.names(&place))
    }

    /// The excluded path that `path` is, or stands for.
    pub(crate) fn cause(&self, path: &str, disk: &mut Disk) -> Option<String> {
        let path = ForeignPath::new(path);
        let entry = disk.look(path.as_str());
        let spellings = [path.to_string(), entry.real.to_string(), entry.in_main_checkout().into()];
        if let Some(named) = spellings.into_iter().find(|path| self.names(path)) {
            return Some(named);
        }
        let (place, fingerprint) =
            (path.place(), entry.repository.as_ref().and_then(|own| own.fingerprint));
        let known = self.repositories().find(|known| {
            let had_worktree =
                || known.worktrees.iter().any(|top| ForeignPath::new(top).place().contains(&place));
            (fingerprint.is_some() && known.fingerprint == fingerprint)
                || (!entry.is_folder && had_worktree())
        });
        let by_name =
            || self.entries.iter().find(|own| !entry.is_folder && is_worktree_of(&path, &own.text));
        known.map(|known| known.root.clone()).or_else(|| Some(by_name()?.text.clone()))
    }

    /// The entries that name no folder on this machine, and none of the `visited` or marked paths.
    pub(crate) fn unmatched(&self, visited: impl Iterator<Item = String>) -> Vec<String> {
        let marks = eddy_files::entries(&self.marks);
        let marked = marks
            .filter(|mark| mark.file_name() != REPOSITORIES)
            .filter_map(|mark| fs::read_to_string(mark.path()).ok());
        let mut left: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| entry.name.is_some() || !Utf8Path::new(&entry.text).exists())
            .collect();
        for path in marked.chain(visited) {
            let place = ForeignPath::new(&path).place();
            left.retain(|entry| !entry.names(&place));
        }
        left.into_iter().map(|entry| entry.text.clone()).collect()
    }

    /// Changes with the list, so that what was left out is then looked at again.
    pub(crate) fn digest(&self) -> i64 {
        self.entries.iter().fold(0, |seed, entry| stamp::digest(seed, &entry.text))
    }

    /// The excluded project that a conversation names by a hash, or by its remote if its
    /// folder is gone or was never on this machine.
    pub(crate) fn cause_without_path(
        &self,
        conversation: &Conversation,
        disk: &mut Disk,
    ) -> Option<String> {
        if let Some(hash) = &conversation.project_hash {
            let is_hashed = |path: &String| eddy_agent_logs::project_hash(path) == *hash;
            let named = self.entries.iter().map(|entry| entry.text.clone());
            let mut paths = named.chain(self.repositories().map(|known| known.root.clone()));
            return paths.find(is_hashed);
        }
        let is_gone = conversation.project.as_ref().is_none_or(|it| !disk.look(it).is_folder);
        self.cause_of_remote(&normal_remote(conversation.remote.as_deref().filter(|_| is_gone)?))
    }

    /// The excluded repository with this remote, or the excluded name that the remote ends in.
    pub(crate) fn cause_of_remote(&self, remote: &str) -> Option<String> {
        let known = self.repositories().find(|known| known.remote.as_deref() == Some(remote));
        let name = remote.rsplit('/').next().filter(|name| self.names(name));
        known.map(|known| known.root.clone()).or(name.map(str::to_owned))
    }

    fn repositories(&self) -> impl Iterator<Item = &KnownRepository> {
        let all = self.repositories.get_or_init(|| self.read_repositories());
        all.iter().filter(|known| self.names(&known.root))
    }

    fn read_repositories(&self) -> Vec<KnownRepository> {
        let json = fs::read(self.marks.join(REPOSITORIES)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    fn remember(&self, path: &str, disk: &mut Disk) -> io::Result<()> {
        let entry = disk.look(path);
        let is_excluded = |repository: &&Repository| self.names(repository.root.as_str());
        let Some(repository) = entry.repository.as_deref().filter(is_excluded) else {
            return Ok(());
        };
        let before = self.read_repositories();
        let (same, mut all): (Vec<_>, Vec<_>) = before.iter().cloned().partition(|known| {
            known.root == repository.root && known.fingerprint == repository.fingerprint
        });
        let worktrees = repository.worktrees().into_iter().map(String::from);
        all.push(KnownRepository {
            root: repository.root.to_string(),
            fingerprint: repository.fingerprint,
            remote: repository.remote(),
            worktrees: worktrees
                .chain(same.into_iter().flat_map(|known| known.worktrees))
                .collect(),
        });
        if all.iter().all(|known| before.contains(known)) {
            return Ok(());
        }
        private::create_dir(&self.marks)?;
        private::replace(self.marks.join(REPOSITORIES), &serde_json::to_vec(&all)?)
    }

    fn write_mark(&self, id: &str, path: &str) -> io::Result<()> {
        if self.marked_path(id).is_some() {
            return Ok(());
        }
        private::create_dir(&self.marks)?;
        private::replace(self.mark_path(id), path.as_bytes())
    }

    fn mark_path(&self, id: &str) -> Utf8PathBuf {
        let safe = id.chars().filter(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        self.marks.join(format!("{}.txt", safe.take(128).collect::<String>()))
    }
}

/// The id under which a file is marked.
fn file_id(path: &str) -> String {
    format!("file-{:x}", stamp::digest(0, ForeignPath::new(path).place().as_str()))
}

/// Whether `path` looks like a worktree that an agent made of `project`, as in
/// `worktrees/<project>/try-1` or `worktrees/ab12/<project>`. A name joins no projects, but in
/// doubt it is enough to keep a conversation out.
fn is_worktree_of(path: &ForeignPath, project: &str) -> bool {
    let project = ForeignPath::new(project);
    path.names()
        .skip_while(|name| *name != "worktrees")
        .skip(1)
        .take(2)
        .any(|name| name == project.name())
}
