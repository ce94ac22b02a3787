//! A short-lived clone of the team's repository: `checkpoints/PERSON/ID.json`.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::{entries, private};
use tempfile::TempDir;

use super::shared::Shared;
use crate::error::{Error, Result};
use crate::git;

const CHECKPOINTS: &str = "checkpoints";

/// These overrule the user's own settings, which are meant for code. Those for credentials, proxies
/// and addresses still hold.
const SETTINGS: [&str; 11] = [
    // A link in the repository would have files read and written outside it.
    "core.symlinks=false",
    // No hook runs. Git never checks a file out into `.git`, so the repository cannot bring one.
    "core.hooksPath=.git/no-hooks",
    "core.fsmonitor=false",
    // Signing may need a key that is not here, or a passphrase that nobody is asked for.
    "commit.gpgSign=false",
    "push.gpgSign=false",
    // Filters and line-end rules would change the files, or refuse them.
    "core.attributesFile=.git/no-attributes",
    "core.autocrlf=false",
    "core.safecrlf=false",
    // The server may refuse the options that the user sends to another one.
    "push.pushOption=",
    // A background process would outlive the clone.
    "gc.auto=0",
    "maintenance.auto=false",
];

/// Larger files are no checkpoints.
const MAX_FILE: u64 = 1_000_000;

/// Removed when it is dropped, so that no git object outlives a conversation that is forgotten.
pub(super) struct Repository {
    top: Utf8PathBuf,
    _scratch: TempDir,
}

impl Repository {
    pub(super) fn clone(url: &str, parent: &Utf8Path) -> Result<Self> {
        let scratch = tempfile::tempdir_in(parent).map_err(Error::at(parent))?;
        let top = parent.join(&*scratch.path().file_name().unwrap_or_default().to_string_lossy());
        let settings = SETTINGS.map(|setting| format!("--config={setting}"));
        // The user's settings may rename the remote, or copy hooks in from a template.
        let mut clone = vec!["clone", "--quiet", "--depth=1", "--origin=origin", "--template="];
        clone.extend(settings.iter().map(String::as_str));
        clone.extend(["--", url, "."]);
        git::run(&top, &clone)?;
        Ok(Self { top, _scratch: scratch })
    }

    /// Writes `person`'s checkpoints, and removes those with the `withdrawn` ids.
    pub(super) fn write(
        &self,
        person: &str,
        shared: &[Shared],
        withdrawn: &[String],
    ) -> Result<()> {
        let folder = self.top.join(CHECKPOINTS).join(file_name(person));
        let file = |id: &str| folder.join(file_name(id) + ".json");
        for path in withdrawn.iter().map(|id| file(id)).filter(|path| path.exists()) {
            eddy_files::retry::remove_file(&path).map_err(Error::at(&path))?;
        }
        private::create_dir(&folder).map_err(Error::at(&folder))?;
        for one in shared {
            let path = file(&one.checkpoint.id);
            fs::write(&path, format!("{:#}\n", serde_json::json!(one)))
                .map_err(Error::at(&path))?;
        }
        Ok(())
    }

    /// Commits and pushes what has changed, if anything has.
    pub(super) fn publish(&self, person: &str) -> Result<()> {
        let git = |args: &[&str]| git::run(&self.top, args);
        // The user's own ignore rules may cover JSON files.
        git(&["add", "--all", "--force"])?;
        if git(&["status", "--porcelain"])?.is_empty() {
            return Ok(());
        }
        git(&["config", "user.name", person])?;
        if git::setting(&self.top, "user.email").is_none() {
            git(&["config", "user.email", "eddy@localhost"])?;
        }
        git(&["commit", "--quiet", "--message", "Update checkpoints"])?;
        git(&["push", "--quiet", "origin", "HEAD"]).map(drop)
    }

    /// Everyone's checkpoints, and how many files could not be read as one.
    pub(super) fn read(&self) -> (Vec<Shared>, usize) {
        let files = entries(&self.top.join(CHECKPOINTS))
            .flat_map(|folder| entries(folder.path()))
            .map(|file| file.into_path());
        let read = |path: Utf8PathBuf| {
            path.metadata().ok().filter(|file| file.len() <= MAX_FILE)?;
            serde_json::from_str(fs::read_to_string(path).ok()?.trim_start_matches('\u{feff}')).ok()
        };
        let all: Vec<_> = files.filter(|path| path.extension() == Some("json")).map(read).collect();
        let unreadable = all.iter().filter(|one| one.is_none()).count();
        (all.into_iter().flatten().collect(), unreadable)
    }
}

/// A name that is safe on every system, and cannot leave its folder.
fn file_name(text: &str) -> String {
    let safe = text.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    safe[..safe.floor_char_boundary(120)].to_owned()
}
