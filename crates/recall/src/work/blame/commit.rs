//! The conversations and edits behind a commit.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use camino::Utf8Path;
use eddy_archive::{Archive, Key, Summary};
use trajectory_format::Kind;

use super::answer::{Blame, Blamed};
use super::file::{self, Listed};
use super::git::{Checkout, Patch};
use super::lines::Changes;
use super::recorded::{self, Commits, Committer};
use super::story::Story;
use crate::error::{Error, Result};
use crate::work::Question;
use crate::{Filter, Memory};

/// A conversation must have written this many bytes of a commit, or a tenth of it: an import or a
/// common line alone is in many commits.
const MIN_SHARE_BYTES: usize = 120;

/// What one conversation gave to a commit.
struct Share {
    summary: Rc<Summary>,
    steps: Vec<u32>,
    weight: usize,
}

impl Memory {
    /// The conversations that wrote or made the commit that the question names. Git is asked in the
    /// filter's project, else in the absolute folder `base`. A commit that it does not have is
    /// known only if a conversation made it.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownCommit`](crate::Error::UnknownCommit) if neither knows it, or an error of
    /// the archive.
    pub fn blame_commit(&self, question: &Question, base: Option<&Utf8Path>) -> Result<Blame> {
        let (archive, filter, revision) = (&self.archive, &question.filter, question.text.trim());
        let _snapshot = archive.snapshot()?;
        let folder = filter.project.as_ref().map(|project| project.checkout()).or(base);
        let checkout = folder.map(|it| Checkout::around(archive, it)).transpose()?.flatten();
        let patch = checkout.as_ref().and_then(|checkout| checkout.patch(revision));
        let hash = patch.as_ref().map_or(revision, |patch| &patch.commit.hash);
        let committer = match eddy_shell::is_hash(hash) {
            true => recorded::committer(archive, filter, hash, patch.as_ref())?,
            false => None,
        };
        let (path, commit, mut shares) = match (checkout.zip(patch), &committer) {
            (Some((checkout, patch)), _) => {
                let commit = patch.commit.clone();
                (checkout.top.to_string(), commit, writers(archive, filter, &checkout, patch)?)
            }
            (None, Some(made)) => {
                let project = made.summary.project.clone().unwrap_or_default();
                (project, made.commit.clone(), vec![staged(archive, made)?])
            }
            (None, None) => return Err(Error::UnknownCommit(eddy_quote::line(revision, 80))),
        };
        if let Some(made) = &committer
            && shares.iter().all(|share| share.summary.key != made.summary.key)
        {
            shares.push(Share { summary: made.summary.clone(), steps: Vec::new(), weight: 0 });
        }
        let (shares, more) = question.window(shares);
        let (mut scope, mut conversations) = (archive.scope(filter), Vec::new());
        for Share { summary, steps, .. } in shares {
            let mut story = Story::new(archive, &summary, scope.steps(&summary)?);
            let mut edits = story.edits(steps)?;
            edits.iter_mut().for_each(|edit| edit.commit = Some(commit.clone()));
            let committed =
                committer.as_ref().filter(|it| it.summary.key == summary.key).map(|it| it.step);
            let request = match committed {
                Some(step) if edits.is_empty() => story.request_before(step)?,
                _ => None,
            };
            conversations.push(Blamed {
                summary: Summary::clone(&summary),
                edits,
                committed,
                request,
            });
        }
        Ok(Blame { path, commit: Some(commit), conversations, more, ..Blame::default() })
    }
}

/// The conversations whose edits a commit holds, the largest share first. A line that several
/// edits wrote is the last one's.
fn writers(
    archive: &Archive,
    filter: &Filter,
    checkout: &Checkout<'_>,
    mut patch: Patch,
) -> Result<Vec<Share>> {
    let (mut names, mut owners) = (Vec::new(), Vec::new());
    for (index, file) in patch.files.iter().enumerate().filter(|(_, file)| !file.path.is_empty()) {
        for path in file.renamed_from.iter().chain([&file.path]) {
            names.push((checkout.top.join(path).into_string(), patch.commit.at));
            owners.push(index);
        }
    }
    let mut edits = file::edits(archive, filter, &names, Some(&checkout.top))?;
    edits.sort_by_key(|edit| Reverse((edit.action.at, edit.action.step)));
    let mut held = Vec::new();
    for edit in edits {
        let changes = edit.written(archive)?.map(|diff| Changes::of(&diff));
        if let Some(changes) =
            changes.filter(|it| it.is_in(&patch.files[owners[edit.file]].changes))
        {
            held.push((edit, changes));
        }
    }
    let total: usize = patch.files.iter().map(|file| file.changes.weight()).sum();
    let mut shares: BTreeMap<Key, Share> = BTreeMap::new();
    for (Listed { summary, action, file }, changes) in held {
        let weight = patch.files[owners[file]].changes.remove(&changes);
        if weight > 0 {
            let share = shares.entry(summary.key).or_insert(Share {
                summary,
                steps: Vec::new(),
                weight: 0,
            });
            share.steps.push(action.step);
            share.weight += weight;
        }
    }
    let least = MIN_SHARE_BYTES.min(total / 10);
    let mut shares: Vec<_> = shares.into_values().filter(|share| share.weight >= least).collect();
    shares.sort_by_key(|share| Reverse(share.weight));
    Ok(shares)
}

/// The edits that a conversation's own commands staged for a commit that it made.
fn staged(archive: &Archive, made: &Committer) -> Result<Share> {
    let commits = Commits::new(archive, &made.summary)?;
    let mut steps = Vec::new();
    for edit in archive.actions(&made.summary, Kind::Edit)? {
        if edit.step < made.step
            && edit.stands
            && commits.after(edit.step, &edit.subject)?.is_some_and(|(step, _)| step == made.step)
        {
            steps.push(edit.step);
        }
    }
    Ok(Share { summary: made.summary.clone(), steps, weight: 0 })
}
