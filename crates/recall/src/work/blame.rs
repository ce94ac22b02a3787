//! The conversations that changed a file, and what the user had asked for.

use std::cmp::Reverse;
use std::rc::Rc;

use camino::Utf8Path;
use eddy_archive::StepSet;
use eddy_shell::StepOutcome;
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::{Actor, Body, Change, ForeignPath, Kind};

use super::Question;
use super::places::Places;
use crate::error::Result;
use crate::{Action, Filter, Memory, Summary};

/// A shorter prompt, such as "yes, do it", does not say what was wanted.
const SHORT_PROMPT_BYTES: usize = 24;

/// How many steps are loaded at a time on the way back to a prompt.
const STEPS_PER_LOAD: u32 = 8;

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
    pub outcome: StepOutcome,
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
        let asked = ForeignPath::new(&question.text);
        let base_path = ForeignPath::new(base.map_or("", Utf8Path::as_str));
        let path = String::from(base_path.join(asked.as_str()));
        let mut places = Places::new(&self.archive, &[&path])?;
        let file = places.canonical(&path);
        let names = [&path, &file].map(|path| file_name(path).to_lowercase());
        let has_name = |path: &str| names.contains(&file_name(path).to_lowercase());
        let same_name = self.archive.actions_where(Kind::Edit, has_name)?;

        let mut found = self.edits_of(&same_name, &question.filter, |summary, path| {
            let path = places.projects.follow_move(summary, path);
            places.canonical(path.as_str()) == file
        })?;
        let mut by_ending = false;
        if found.is_empty()
            && !asked.is_absolute()
            && let Some(filter) =
                self.where_to_look(&question.filter, base, Utf8Path::new(&path))?
        {
            found = self.edits_of(&same_name, &filter, |_, path| ends_in(&path, &asked))?;
            by_ending = !found.is_empty();
        }
        found.sort_by_key(|(summary, edits)| {
            Reverse((edits.last().map(|last| last.at), summary.key))
        });
        let (found, more) = question.window(found);
        let mut scope = self.archive.scope(&question.filter);
        let conversations = found
            .iter()
            .map(|(summary, edits)| self.blamed(summary, edits, &scope.steps(summary)?));
        Ok(Blame { path, by_ending, conversations: conversations.collect::<Result<_>>()?, more })
    }

    /// The edits whose path is `wanted`, by conversation.
    fn edits_of<'a>(
        &self,
        edits: &'a [Action],
        filter: &Filter,
        mut wanted: impl FnMut(&Summary, ForeignPath) -> bool,
    ) -> Result<Vec<(Rc<Summary>, Vec<&'a Action>)>> {
        let mut scope = self.archive.scope(filter);
        let mut found = Vec::new();
        for edits in edits.chunk_by(|a, b| a.conversation == b.conversation) {
            let Some(summary) = scope.summary(edits[0].conversation)? else { continue };
            let project = ForeignPath::new(summary.project.as_deref().unwrap_or_default());
            let steps = scope.steps(&summary)?;
            let edits: Vec<_> = edits
                .iter()
                .filter(|edit| {
                    steps.contains(edit.step) && wanted(&summary, project.join(&edit.subject))
                })
                .collect();
            if !edits.is_empty() {
                found.push((summary, edits));
            }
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
        let here = self.archive.project_of(base)?;
        if let Some(project) = &filter.project {
            return Ok((!(path.exists() && project.root() == here.root())).then(|| filter.clone()));
        }
        let is_project = here.is_repository() || here.has_history();
        Ok((!path.exists())
            .then(|| Filter { project: is_project.then_some(here), ..filter.clone() }))
    }

    fn blamed(&self, summary: &Summary, actions: &[&Action], steps: &StepSet) -> Result<Blamed> {
        let mut finder = PromptFinder::default();
        let mut edits = Vec::new();
        for (number, step) in
            self.archive().steps(summary, actions.iter().map(|action| action.step))?
        {
            let (outcome, at) = (StepOutcome::of(&step), step.at.or(summary.updated));
            // A prompt of another project stays there. One that a fork took over is the fork's too.
            let is_shown = |prompt: &Prompt| steps.contains(prompt.step) || !summary.has_moved();
            let [prompt, earlier_prompt] = finder
                .prompts_before(self, summary, number, step.stands())?
                .map(|found| found.filter(is_shown));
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
struct PromptFinder {
    /// Those found so far, in order, and whether each stands.
    prompts: Vec<(Prompt, bool)>,
    /// The step that was last asked about.
    reached: u32,
}

impl PromptFinder {
    /// The last prompt, and the one before if the last is short. A step that stands was not asked
    /// for by a prompt that was taken back.
    fn prompts_before(
        &mut self,
        memory: &Memory,
        summary: &Summary,
        step: u32,
        stands: bool,
    ) -> Result<[Option<Prompt>; 2]> {
        let is_long = |prompt: &Prompt| prompt.text.trim().len() >= SHORT_PROMPT_BYTES;
        let known = self.prompts.len();
        let mut end = step;
        while end > self.reached
            && !self.prompts[known..].iter().any(|(prompt, stands)| *stands && is_long(prompt))
        {
            let start = end.saturating_sub(STEPS_PER_LOAD).max(self.reached);
            let found = memory.archive().steps(summary, start..end)?.into_iter().filter_map(
                |(number, step)| {
                    let stands = step.stands();
                    let Body::Prompt { text } = step.body else { return None };
                    (step.actor == Actor::User).then_some((Prompt { step: number, text }, stands))
                },
            );
            self.prompts.splice(known..known, found);
            end = start;
        }
        self.reached = step;
        let mut before = self.prompts.iter().rev().filter(|(_, kept)| *kept || !stands);
        let last = before.next().map(|(prompt, _)| prompt);
        let earlier = last
            .filter(|last| !is_long(last))
            .and_then(|_| before.map(|(prompt, _)| prompt).find(|prompt| is_long(prompt)));
        Ok([last.cloned(), earlier.cloned()])
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether the last names of `path` are those of `ending`, in any case.
fn ends_in(path: &ForeignPath, ending: &ForeignPath) -> bool {
    let [path, ending] =
        [path, ending].map(|path| format!("/{}", path.place().as_str().to_lowercase()));
    path.ends_with(&ending)
}
