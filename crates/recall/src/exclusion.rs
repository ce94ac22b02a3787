//! Projects that the user keeps out of eddy.

use std::fs;
use std::io;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::Conversation;

use crate::archive::parent_id;
use crate::project::{self, Project};
use crate::{private, stamp};

/// The excluded projects, and the ids of conversations that are known to be theirs.
#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    projects: Vec<Project>,
    marks: Utf8PathBuf,
}

impl Exclusions {
    /// Each entry is an absolute path or a folder's name.
    pub fn new(entries: &[String], data_dir: &Utf8Path) -> Self {
        let projects = entries.iter().filter(|entry| !entry.is_empty());
        Self {
            projects: projects.flat_map(|entry| Project::tree(entry, data_dir)).collect(),
            marks: data_dir.join("excluded"),
        }
    }

    /// The path that a conversation was [marked](Self::mark) with, if that is still excluded.
    pub fn marked_path(&self, id: &str) -> Option<String> {
        fs::read_to_string(self.mark_path(id)).ok().filter(|path| self.covers(path))
    }

    /// Whether nothing is excluded.
    pub fn is_empty(&self) -> bool {
        self.projects.is_empty()
    }

    /// Whether a folder or file lies in an excluded project.
    pub fn covers(&self, path: &str) -> bool {
        self.projects.iter().any(|project| project.contains(path))
    }

    /// Remembers that a conversation was held in an excluded `folder`, for the sake of copies
    /// that name no project.
    pub fn mark(&self, id: &str, folder: &str) -> io::Result<()> {
        let mark = self.mark_path(id);
        if !mark.exists() {
            private::create_dir(&self.marks)?;
            private::replace(mark, folder.as_bytes())?;
        }
        Ok(())
    }

    /// Whether a conversation, as read from its source, must be left out.
    pub(crate) fn rejects(&self, conversation: &Conversation) -> io::Result<bool> {
        let mut ids = conversation.aliases.iter().chain([&conversation.id]);
        Ok(match &conversation.project {
            _ if self.projects.is_empty() => false,
            Some(folder) if self.covers(folder) => {
                ids.try_for_each(|id| self.mark(id, folder))?;
                true
            }
            Some(_) => false,
            None => {
                ids.map(String::as_str)
                    .chain(parent_id(&conversation.id))
                    .any(|id| self.has_marked(id))
                    || project::step_paths(conversation).any(|path| self.covers(path))
            }
        })
    }

    /// Whether the conversation was [marked](Self::mark) with a folder that is still excluded.
    pub(crate) fn has_marked(&self, id: &str) -> bool {
        !self.projects.is_empty()
            && fs::read_to_string(self.mark_path(id)).is_ok_and(|folder| self.covers(&folder))
    }

    /// Changes with the list, so that what was left out is then looked at again.
    pub(crate) fn digest(&self) -> i64 {
        self.projects.iter().fold(0, |seed, project| stamp::digest(seed, project.root().as_str()))
    }

    fn mark_path(&self, id: &str) -> Utf8PathBuf {
        let safe = id.chars().filter(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        self.marks.join(format!("{}.txt", safe.take(128).collect::<String>()))
    }
}
