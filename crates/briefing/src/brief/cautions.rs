//! What has changed since the conversations, and so may have made them wrong.

use std::collections::BTreeSet;

use camino::Utf8Path;
use jiff::{SignedDuration, Timestamp};
use trajectory_format::Change;

use super::Present;
use super::standing::RECENT;
use crate::checkpoint::FileChange;
use crate::cite::{self, MAX_NAME, Source};
use crate::shelf::checkout;
use crate::text::{clip, path};

/// From this age on, the last conversation is called old.
const OLD: SignedDuration = SignedDuration::from_hours(3 * 24);

/// An editor saves and formats a file a little after the agent's last step.
const SAVING_TIME: SignedDuration = SignedDuration::from_mins(2);

/// The most files that are looked at.
const MAX_FILES: usize = 40;

pub(super) fn of(sources: &[Source], present: &Present) -> Vec<String> {
    let own: Vec<_> =
        sources.iter().filter(|source| source.teammate.is_none()).take(RECENT).collect();
    let Some(last) = own.first() else { return Vec::new() };
    let mut cautions = Vec::new();
    let updated = last.checkpoint.updated;
    if updated.is_some_and(|then| present.now.duration_since(then) >= OLD) {
        cautions.push(format!("The last conversation was {}.", present.age(updated)));
    }
    if let Some((then, now)) =
        last.other_branch(present.branch.as_deref()).zip(present.branch.as_ref())
    {
        cautions.push(format!("The branch was {then} then, and is {} now.", clip(now, MAX_NAME)));
    }
    let mut seen = BTreeSet::new();
    let changed: Vec<_> = own
        .iter()
        .filter_map(|source| {
            let top = checkout(source.folder.as_deref().filter(|folder| folder.is_dir())?);
            let then = source.checkpoint.updated?;
            Some(source.checkpoint.files.iter().rev().map(move |file| (file, top, then)))
        })
        .flatten()
        .filter(|(file, ..)| path::is_inside(&file.path) && seen.insert(&file.path))
        .take(MAX_FILES)
        .filter_map(|(file, top, then)| change_since(file, top, then))
        .collect();
    if !changed.is_empty() {
        cautions.push(format!("Changed since the agent's edits: {}.", cite::some_of(&changed, 5)));
    }
    cautions
}

fn change_since(file: &FileChange, top: &Utf8Path, then: Timestamp) -> Option<String> {
    let name = clip(&file.path, 2 * MAX_NAME);
    let Ok(metadata) = top.join(&file.path).metadata() else {
        return (file.change != Change::Deleted).then(|| format!("{name} (gone)"));
    };
    let modified = Timestamp::try_from(metadata.modified().ok()?).ok()?;
    (modified.duration_since(then) > SAVING_TIME).then_some(name)
}
