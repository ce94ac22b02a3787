//! Finds the edits of a file, under every name and spelling that it has had.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use camino::Utf8Path;
use eddy_archive::Archive;
use eddy_shell::StepOutcome;
use jiff::Timestamp;
use trajectory_format::{Body, ForeignPath, Kind, Step};

use crate::error::Result;
use crate::work::places::{Places, file_name};
use crate::{Action, Filter, Summary};

/// An edit that is not loaded yet.
#[derive(Clone)]
pub(super) struct Listed {
    pub summary: Rc<Summary>,
    pub action: Action,
    /// The place of its file among those that were asked for.
    pub file: usize,
}

impl Listed {
    /// Its diff, unless it is known not to have been kept. One with no result on record may have been.
    pub fn written(&self, archive: &Archive) -> Result<Option<String>> {
        let step = archive.steps(&self.summary, [self.action.step])?.pop();
        let may_stand = |it: StepOutcome| {
            it.took_effect() || matches!(it, StepOutcome::Unfinished | StepOutcome::Proposed)
        };
        Ok(match step.filter(|(_, step)| may_stand(StepOutcome::of(step))) {
            Some((_, Step { body: Body::Edit(edit), .. })) => Some(edit.diff),
            _ => None,
        })
    }
}

/// An absolute path, and the time until which it named the file.
pub(super) type Name = (String, Option<Timestamp>);

/// The edits of these files, in each conversation's order.
///
/// With the `top` of their checkout, it adds the edits at the same place below a folder of no known
/// repository, which may have been a worktree. Only their lines can show that they belong.
pub(super) fn edits(
    archive: &Archive,
    filter: &Filter,
    files: &[Name],
    top: Option<&Utf8Path>,
) -> Result<Vec<Listed>> {
    let Some((first, _)) = files.first() else { return Ok(Vec::new()) };
    let mut places = Places::new(archive, &[first])?;
    let wanted: Vec<_> = files.iter().map(|(path, _)| places.canonical(path)).collect();
    let below = |(path, _): &Name| {
        Utf8Path::new(path).strip_prefix(top?).ok().map(|it| ForeignPath::new(it.as_str()))
    };
    let endings: Vec<_> = files.iter().map(below).collect();
    let spellings = files.iter().map(|(path, _)| path).chain(&wanted);
    let names = spellings.map(|path| file_name(path).to_lowercase()).collect();
    let mut is_stray = HashMap::new();
    select(archive, filter, &names, |summary, action, path| {
        let path = places.projects.follow_move(summary, path);
        let place = places.canonical(path.as_str());
        let mut timely = (0..files.len()).filter(|&file| is_in_time(action.at, files[file].1));
        timely.clone().find(|&file| wanted[file] == place).or_else(|| {
            let file = timely
                .find(|&file| endings[file].as_ref().is_some_and(|end| ends_in(&path, end)))?;
            let project = || places.projects.of(summary, Some(action.step));
            let is_stray = is_stray
                .entry(summary.key)
                .or_insert_with(|| project().is_none_or(|it| !it.is_repository()));
            is_stray.then_some(file)
        })
    })
}

/// Whether an edit came before a commit, as far as is known. Git counts in whole seconds.
pub(super) fn is_in_time(edited: Option<Timestamp>, committed: Option<Timestamp>) -> bool {
    edited
        .zip(committed)
        .is_none_or(|(edited, committed)| edited.as_second() <= committed.as_second())
}

/// The edits of the files whose path ends as `asked` does, unless it plainly means the one at
/// `path`. From inside a project, it never means a file of another.
pub(super) fn edits_by_ending(
    archive: &Archive,
    filter: &Filter,
    base: Option<&Utf8Path>,
    (asked, path): (&ForeignPath, &Utf8Path),
) -> Result<Vec<Listed>> {
    let mut filter = filter.clone();
    if let Some(base) = base {
        let here = archive.project_of(base)?;
        if path.exists() && filter.project.as_ref().is_none_or(|it| it.root() == here.root()) {
            return Ok(Vec::new());
        }
        if filter.project.is_none() && (here.is_repository() || here.has_history()) {
            filter.project = Some(here);
        }
    }
    let names = HashSet::from([asked.name().to_lowercase()]);
    select(archive, &filter, &names, |_, _, path| ends_in(&path, asked).then_some(0))
}

/// The edits in scope of files with these lower-case names, to which `place_of` gives a place.
fn select(
    archive: &Archive,
    filter: &Filter,
    names: &HashSet<String>,
    mut place_of: impl FnMut(&Summary, &Action, ForeignPath) -> Option<usize>,
) -> Result<Vec<Listed>> {
    let (mut scope, mut found) = (archive.scope(filter), Vec::new());
    let has_name = |path: &str| names.contains(&file_name(path).to_lowercase());
    for action in archive.actions_where(Kind::Edit, has_name)? {
        let Some(summary) = scope.summary(action.conversation)? else { continue };
        let project = ForeignPath::new(summary.project.as_deref().unwrap_or_default());
        if scope.has_step(action.conversation, action.step)?
            && let Some(file) = place_of(&summary, &action, project.join(&action.subject))
        {
            found.push(Listed { summary, action, file });
        }
    }
    Ok(found)
}

/// Whether the last names of `path` are those of `ending`, in any case.
fn ends_in(path: &ForeignPath, ending: &ForeignPath) -> bool {
    let [path, ending] =
        [path, ending].map(|path| format!("/{}", path.place().as_str().to_lowercase()));
    path.ends_with(&ending)
}
