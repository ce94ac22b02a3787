//! The files that earlier exports left in a folder, and the removal of those that are out of date.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::{retry, stamp};
use trajectory_format::Conversation;

use crate::checksum::is_unedited;
use crate::folder::{WriteError, at, date_in_name, signature_of};
use crate::format::Format;
use crate::signature::{id_digest, id_digest_in, signature};

/// The exports of one format, as they were before this export wrote anything.
pub(crate) struct EarlierFiles {
    format: Format,
    /// By the digest of their conversation's id.
    files: HashMap<String, Vec<EarlierFile>>,
}

struct EarlierFile {
    path: Utf8PathBuf,
    signature: String,
    stamp: Option<i64>,
}

impl EarlierFiles {
    pub fn list(folder: &Utf8Path, format: Format) -> Self {
        let mut files: HashMap<_, Vec<_>> = HashMap::new();
        let paths = eddy_files::entries(folder).map(|entry| entry.into_path());
        for path in paths.filter(|path| path.extension() == Some(format.extension())) {
            let Some(signature) = signature_of(&path) else { continue };
            let same_id = files.entry(id_digest_in(&signature).to_owned()).or_default();
            same_id.push(EarlierFile { stamp: stamp_of(&path), path, signature });
        }
        Self { format, files }
    }

    /// Whether there is a file of a conversation with one of these ids.
    pub fn has_any(&self, ids: &[String]) -> bool {
        ids.iter().any(|id| self.named_for(id).next().is_some())
    }

    /// Removes the unedited files that `new` takes the place of, and returns them.
    pub fn remove_superseded(
        &self,
        conversation: &Conversation,
        new: &Utf8Path,
    ) -> Result<Vec<Utf8PathBuf>, WriteError> {
        let (signature, id) = (signature(conversation), &conversation.id);
        // Where an agent uses an id again, another date may mean another conversation.
        let is_same = |file: &&EarlierFile| {
            file.signature == signature
                && (conversation.incarnation.is_none()
                    || date_in_name(&file.path, id) == date_in_name(new, id))
        };
        let mut removed = Vec::new();
        for file in self.named_for(id).filter(is_same).filter(|file| file.path != new) {
            if self.remove_if_unedited(file)? {
                removed.push(file.path.clone());
            }
        }
        Ok(removed)
    }

    /// Removes the unedited files of these conversations. Returns them, and the edited ones.
    pub fn remove_forgotten(&self, ids: &[String]) -> Result<[Vec<Utf8PathBuf>; 2], WriteError> {
        let (mut removed, mut kept) = (Vec::new(), Vec::new());
        for file in ids.iter().flat_map(|id| self.named_for(id)) {
            if self.remove_if_unedited(file)? {
                removed.push(file.path.clone());
            } else if file.path.exists() {
                kept.push(file.path.clone());
            }
        }
        Ok([removed, kept])
    }

    /// A file that somebody has copied or renamed is theirs, so only eddy's own names count.
    fn named_for(&self, id: &str) -> impl Iterator<Item = &EarlierFile> {
        let files = self.files.get(&id_digest(id)).into_iter().flatten();
        files.filter(move |file| date_in_name(&file.path, id).is_some())
    }

    fn remove_if_unedited(&self, file: &EarlierFile) -> Result<bool, WriteError> {
        // Where a file system ignores case or accents, this name may now lead to the new file.
        if stamp_of(&file.path) != file.stamp || !is_unedited(&file.path, self.format) {
            return Ok(false);
        }
        retry::remove_file(&file.path).map_err(at(&file.path))?;
        Ok(true)
    }
}

fn stamp_of(path: &Utf8Path) -> Option<i64> {
    path.symlink_metadata().ok().as_ref().map(stamp::of_file)
}
