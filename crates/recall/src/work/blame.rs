//! The conversations that changed a file, and what the user had asked for.

use std::cmp::Reverse;
use std::rc::Rc;

use camino::Utf8Path;
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::{Actor, Body, Change, Kind, path_from_uri};

use super::places::{Places, spelling};
use super::shell::path::{is_absolute, join};
use super::{Outcome, Question, Visible};
use crate::error::Result;
use crate::{Action, Filter, Memory, Project, Summary};

/// A shorter prompt, such as "yes, do it", does not say what was wanted.
const TELLING_PROMPT_BYTES: usize = 24;

/// How many steps are loaded at a time on the way back to a prompt.
const STRIDE: u32 = 8;

/// The answer to [`Memory::blame`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Blame {
    /// The file, as seen from the base folder.
    pub path: String,
    /// Whether that path has no edits, so that these are of files whose path ends as was asked.
    pub by_ending: bool,
    /// The one that changed it last comes first.
    pub conversations: Vec<Blamed>,
    /// Whether there are more beyond the limit.
    pub more: bool,
}

/// A conversation that changed the file, or tried to.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Blamed {
    /// The conversation.
    #[serde(flatten)]
    pub summary: Summary,
    /// Newest first.
    pub edits: Vec<FileEdit>,
}

/// One edit of the file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileEdit {
    /// The step's number.
    pub step: u32,
    /// When it was made.
    pub at: Option<Timestamp>,
    /// The path as it was recorded.
    pub path: String,
    /// What it did to the file.
    pub change: Change,
    /// Whether it was accepted.
    pub outcome: Outcome,
    /// The user's last prompt before it.
    pub prompt: Option<Prompt>,
    /// The prompt before that one, if that one is only a few words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_prompt: Option<Prompt>,
    /// A unified diff.
    pub diff: String,
}

/// What the user typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Prompt {
    /// The step's number.
    pub step: u32,
    /// The whole text.
    pub text: String,
}

impl Memory {
    /// The edits of the file that the question names, as seen from the absolute folder `base`.
    /// The file need not exist. Without a `base`, a relative path is any that ends so.
    pub fn blame(&self, question: &Question, base: Option<&Utf8Path>) -> Result<Blame> {
        let _snapshot = self.archive.snapshot()?;
        let asked = path_from_uri(&question.text);
        let path = join(base.map_or("", Utf8Path::as_str), &asked);
        let mut places = Places::default();
        let file = File::new(&path, &mut places);
        let names = [&path, &file.canonical].map(|path| file_name(path).to_lowercase());
        let has_name = |path: &str| names.contains(&file_name(path).to_lowercase());
        let namesakes = self.archive.actions_where(Kind::Edit, has_name)?;

        let mut found =
            self.edits_of(&namesakes, &question.filter, |path| file.is(path, &mut places))?;
        let mut by_ending = false;
        if found.is_empty()
            && !is_absolute(&asked)
            && let Some(filter) =
                self.where_to_look(&question.filter, base, Utf8Path::new(&path))?
        {
            found = self.edits_of(&namesakes, &filter, |path| ends_in(path, &asked))?;
            by_ending = !found.is_empty();
        }
        found.sort_by_key(|(summary, edits)| {
            Reverse((edits.last().map(|last| last.at), summary.key))
        });
        let (found, more) = question.window(found);
        let conversations = found.iter().map(|(summary, edits)| self.blamed(summary, edits));
        Ok(Blame { path, by_ending, conversations: conversations.collect::<Result<_>>()?, more })
    }

    /// The edits whose path is `wanted`, by conversation.
    fn edits_of<'a>(
        &self,
        edits: &'a [Action],
        filter: &Filter,
        mut wanted: impl FnMut(&str) -> bool,
    ) -> Result<Vec<(Rc<Summary>, Vec<&'a Action>)>> {
        let mut visible = Visible::new(self, filter);
        let mut found = Vec::new();
        for edits in edits.chunk_by(|a, b| a.conversation == b.conversation) {
            let Some(summary) = visible.get(edits[0].conversation)? else { continue };
            let project = summary.project.as_deref().unwrap_or_default();
            let edits: Vec<_> =
                edits.iter().filter(|edit| wanted(&join(project, &edit.subject))).collect();
            found.extend((!edits.is_empty()).then_some((summary, edits)));
        }
        Ok(found)
    }

    /// Where a relative path that has no edits may mean another file; `None` if it plainly means
    /// the one at `path`. From inside a project, it never means a file of another.
    fn where_to_look(
        &self,
        filter: &Filter,
        base: Option<&Utf8Path>,
        path: &Utf8Path,
    ) -> Result<Option<Filter>> {
        let Some(base) = base else { return Ok(Some(filter.clone())) };
        if let Some(project) = &filter.project {
            return Ok(
                (!(path.exists() && project.contains(base.as_str()))).then(|| filter.clone())
            );
        }
        let here = Project::of(base);
        let is_project =
            here.is_repository() || !self.list(&Filter::project(here.clone()), 1)?.is_empty();
        Ok((!path.exists())
            .then(|| Filter { project: is_project.then_some(here), ..filter.clone() }))
    }

    fn blamed(&self, summary: &Summary, actions: &[&Action]) -> Result<Blamed> {
        let mut trail = Trail::default();
        let mut edits = Vec::new();
        for (number, step) in self.steps(summary, actions.iter().map(|action| action.step))? {
            let (outcome, at) = (Outcome::of(&step), step.at.or(summary.updated));
            let [prompt, earlier_prompt] =
                trail.prompts_before(self, summary, number, step.stands())?;
            let Body::Edit(edit) = step.body else { continue };
            let (path, change, diff) = (edit.path, edit.change, edit.diff);
            edits.push(FileEdit {
                step: number,
                at,
                path,
                change,
                outcome,
                prompt,
                earlier_prompt,
                diff,
            });
        }
        edits.reverse();
        Ok(Blamed { summary: summary.clone(), edits })
    }
}

/// Finds the prompts before ever later steps, and loads no step twice.
#[derive(Default)]
struct Trail {
    /// Those found so far, in order, and whether each stands.
    prompts: Vec<(Prompt, bool)>,
    /// The step that was last asked about.
    reached: u32,
}

impl Trail {
    /// The last prompt, and the one before if the last is short. A step that stands was not asked
    /// for by a prompt that was taken back.
    fn prompts_before(
        &mut self,
        memory: &Memory,
        summary: &Summary,
        step: u32,
        stands: bool,
    ) -> Result<[Option<Prompt>; 2]> {
        let is_telling = |prompt: &Prompt| prompt.text.trim().len() >= TELLING_PROMPT_BYTES;
        let known = self.prompts.len();
        let mut end = step;
        while end > self.reached
            && !self.prompts[known..].iter().any(|(prompt, stands)| *stands && is_telling(prompt))
        {
            let start = end.saturating_sub(STRIDE).max(self.reached);
            let found =
                memory.steps(summary, start..end)?.into_iter().filter_map(|(number, step)| {
                    let stands = step.stands();
                    let Body::Prompt { text } = step.body else { return None };
                    (step.actor == Actor::User).then_some((Prompt { step: number, text }, stands))
                });
            self.prompts.splice(known..known, found);
            end = start;
        }
        self.reached = step;
        let mut before = self.prompts.iter().rev().filter(|(_, kept)| *kept || !stands);
        let last = before.next().map(|(prompt, _)| prompt);
        let earlier = last
            .filter(|last| !is_telling(last))
            .and_then(|_| before.map(|(prompt, _)| prompt).find(|prompt| is_telling(prompt)));
        Ok([last.cloned(), earlier.cloned()])
    }
}

/// The file that was asked about.
struct File {
    canonical: String,
    /// Its repository, and the rest of its path there, which starts with a slash.
    in_repository: Option<(Project, String)>,
}

impl File {
    fn new(path: &str, places: &mut Places) -> Self {
        let canonical = places.canonical(path);
        let project = Utf8Path::new(path).is_absolute().then(|| Project::of(Utf8Path::new(path)));
        let in_repository = project.filter(Project::is_repository).and_then(|project| {
            let rest = canonical.strip_prefix(&places.canonical(project.root().as_str()))?;
            Some((project, rest.to_owned()))
        });
        Self { canonical, in_repository }
    }

    fn is(&self, path: &str, places: &mut Places) -> bool {
        places.canonical(path) == self.canonical || self.was_in_removed_worktree(path)
    }

    /// The project knows its worktrees. Left to tell is a worktree's top from a folder inside it.
    fn was_in_removed_worktree(&self, path: &str) -> bool {
        let Some((project, rest)) = &self.in_repository else { return false };
        let path = join("", path);
        let mut folders = Utf8Path::new(&path).ancestors().skip(rest.matches('/').count());
        let (Some(top), Some(parent)) = (folders.next(), folders.next()) else { return false };
        let shelf = format!("worktrees/{}", file_name(project.root().as_str()));
        let is_shelf = ["worktrees", ".worktrees", &shelf].iter().any(|end| parent.ends_with(end));
        spelling(&path).ends_with(rest)
            && !top.exists()
            && project.contains(top.as_str())
            && ((is_shelf && parent != project.root()) || !project.contains(parent.as_str()))
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn ends_in(path: &str, ending: &str) -> bool {
    let [path, ending] = [path, ending].map(|path| format!("/{}", join("", path).to_lowercase()));
    path.ends_with(&ending)
}
