//! What git knows of a file, a line or a commit. Without git, or outside a repository, that is nothing.

use camino::{Utf8Path, Utf8PathBuf};
use eddy_archive::Archive;
use jiff::Timestamp;

use super::answer::Commit;
use super::lines::Changes;
use crate::error::Result;

/// How many renames of one file are followed.
const MAX_RENAMES: usize = 10;

/// Each commit opens with a NUL, which no line of a patch does.
const FORMAT: &str = "--format=%x00%H %at %ct %s";

/// The user's settings must neither change the form of a patch nor have a program run for it.
#[rustfmt::skip]
const PATCHES: [&str; 10] = [
    FORMAT, "--patch", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv",
    "--no-show-signature", "--no-prefix", "--no-relative", "--root",
];

pub(super) struct Checkout<'a> {
    archive: &'a Archive,
    pub top: Utf8PathBuf,
}

/// A commit and what it changed.
pub(super) struct Patch {
    pub commit: Commit,
    /// Unlike the commit's own time, it survives a rebase.
    pub authored: Option<Timestamp>,
    pub files: Vec<FilePatch>,
}

#[derive(Default)]
pub(super) struct FilePatch {
    /// From the top of the checkout.
    pub path: String,
    pub renamed_from: Option<String>,
    pub changes: Changes,
    is_new: bool,
}

#[derive(Default)]
pub(super) struct FileHistory {
    /// Newest first.
    pub patches: Vec<Patch>,
    /// Each earlier path, absolute, and when it was given up if that is committed.
    pub former: Vec<(String, Option<Timestamp>)>,
}

impl<'a> Checkout<'a> {
    /// The checkout that holds a file or folder, which need not exist.
    pub fn around(archive: &'a Archive, path: &Utf8Path) -> Result<Option<Self>> {
        let folder = path.ancestors().find(|folder| folder.is_absolute() && folder.is_dir());
        let project = folder.map(|folder| archive.project_of(folder)).transpose()?;
        let top = project.filter(|it| it.is_repository()).map(|it| it.checkout().to_owned());
        Ok(top.map(|top| Self { archive, top }))
    }

    /// The commits since `since` that changed a file, through its renames.
    pub fn history(&self, path: &Utf8Path, since: Timestamp) -> FileHistory {
        let mut history = FileHistory::default();
        let Some(mut path) = self.inside(path) else { return history };
        let (since, mut start) = (format!("--since={since}"), "HEAD".to_owned());
        while history.former.len() < MAX_RENAMES {
            let log =
                self.patches("log", &["--no-follow", "--no-renames", &since, &start, "--", &path]);
            let is_new = |patch: &&Patch| patch.files.iter().any(|file| file.is_new);
            let birth = log.iter().find(is_new).map(|patch| patch.commit.clone());
            let is_uncommitted =
                log.is_empty() && history.patches.is_empty() && history.former.is_empty();
            history.patches.extend(log);
            let old = match &birth {
                Some(birth) => {
                    self.old_name(&path, &["diff-tree", "-r", "--no-commit-id", &birth.hash])
                }
                None if is_uncommitted => self.old_name(&path, &["diff-index", "--cached", "HEAD"]),
                None => None,
            };
            let Some(old) = old else { break };
            history
                .former
                .push((self.top.join(&old).into_string(), birth.as_ref().and_then(|it| it.at)));
            (path, start) = (old, birth.map_or(start, |birth| birth.hash + "^"));
        }
        history
    }

    /// The commit that last changed more than the spaces of a line; `None` if it is not committed.
    pub fn last_change(&self, path: &Utf8Path, line: usize) -> Option<Commit> {
        let (path, lines) = (self.inside(path)?, format!("-L{line},{line}"));
        let told =
            self.run(&["blame", "--porcelain", "--no-textconv", "-w", "-M", &lines, "--", &path])?;
        let hash = told.split(' ').next().filter(|hash| hash.contains(|c| c != '0'))?;
        let field = |name| told.lines().find_map(|line| line.strip_prefix(name));
        Some(self.commit(hash, field("committer-time ")?, field("summary ")?))
    }

    /// The commit that a hash or another revision names. A merge changes what it brought in.
    pub fn patch(&self, revision: &str) -> Option<Patch> {
        let commit = format!("{revision}^{{commit}}");
        let arguments =
            ["-1", "-m", "--first-parent", "--find-renames", "--end-of-options", &commit, "--"];
        self.patches("log", &arguments).pop()
    }

    fn old_name(&self, path: &str, comparison: &[&str]) -> Option<String> {
        let renames = ["--find-renames", "--diff-filter=R", "--name-status", "-z"];
        let told = self.run(&[&comparison[..1], &renames, &comparison[1..]].concat())?;
        let fields: Vec<_> = told.split('\0').collect();
        fields.chunks_exact(3).find(|rename| rename[2] == path).map(|rename| rename[1].to_owned())
    }

    fn patches(&self, verb: &str, arguments: &[&str]) -> Vec<Patch> {
        let told = self.run(&[&[verb], &PATCHES[..], arguments].concat()).unwrap_or_default();
        let patch = |text: &str| {
            let (head, diff) = text.split_once('\n')?;
            let [hash, authored, at, subject] = head.splitn(4, ' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let files = diff.split("\ndiff --git ").skip(1).map(file_patch).collect();
            Some(Patch { commit: self.commit(hash, at, subject), authored: time(authored), files })
        };
        format!("\n{told}").split("\n\0").filter_map(|text| patch(&format!("{text}\n"))).collect()
    }

    fn commit(&self, hash: &str, at: &str, subject: &str) -> Commit {
        let subject = self.archive.settings().redactor.redact(subject).into_owned();
        Commit { hash: hash.to_owned(), subject, at: time(at) }
    }

    /// A path as git names it, though it may lead through a link.
    fn inside(&self, path: &Utf8Path) -> Option<String> {
        let real = |path: &Utf8Path| path.canonicalize_utf8().ok();
        let below = path.strip_prefix(&self.top).ok().map(Utf8Path::to_owned);
        let below =
            below.or_else(|| Some(real(path)?.strip_prefix(real(&self.top)?).ok()?.to_owned()))?;
        Some(below.iter().collect::<Vec<_>>().join("/"))
    }

    fn run(&self, arguments: &[&str]) -> Option<String> {
        let mut git = eddy_archive::git_in(&self.top);
        // A partial clone would fetch what it lacks.
        git.env("GIT_NO_LAZY_FETCH", "1").arg("--literal-pathspecs");
        git.args(["-c", "core.quotePath=false", "-c", "core.fsmonitor=false"]);
        Some(String::from_utf8_lossy(&git.args(arguments).output().ok()?.stdout).into_owned())
    }
}

fn file_patch(text: &str) -> FilePatch {
    let (header, hunks) = text.split_once("\n@@").unwrap_or((text, ""));
    let field = |name| {
        let values = header.lines().filter_map(|line| line.strip_prefix(name));
        values.map(|path| path.trim_end_matches('\t').to_owned()).find(|path| path != "/dev/null")
    };
    let mut patch = FilePatch {
        path: field("rename to ").or(field("+++ ")).or(field("--- ")).unwrap_or_default(),
        renamed_from: field("rename from "),
        is_new: field("new file mode").is_some(),
        changes: Changes::default(),
    };
    hunks.lines().for_each(|line| patch.changes.add(line));
    patch
}

fn time(seconds: &str) -> Option<Timestamp> {
    Timestamp::from_second(seconds.parse().ok()?).ok()
}
