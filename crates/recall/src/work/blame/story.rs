//! Why edits were made: the request that started the work, and the agent's own reason.

use std::cmp::Reverse;

use eddy_archive::{Archive, StepSet, Summary};
use eddy_shell::StepOutcome;
use trajectory_format::{Body, Origin, Step};

use super::answer::FileEdit;
use crate::error::Result;
use crate::work::Quote;
use crate::work::explanation::{self, Topic, changed_lines};
use crate::work::request::states_task;
use crate::work::transcript::{Transcript, users_prompt};

/// A prompt with fewer words of its own, such as "OK, fix it.", does not say what was wanted.
const REQUEST_WORDS: usize = 3;

/// How much of a request is quoted, in characters.
const REQUEST_CHARS: usize = 300;

/// How many steps before and after some edits are searched for their reason.
const REASON_STEPS: u32 = 40;

/// Reads one conversation around its edits.
pub(super) struct Story<'a> {
    pub transcript: Transcript<'a>,
    /// The steps that may be quoted.
    shown: StepSet,
}

impl<'a> Story<'a> {
    pub fn new(archive: &'a Archive, summary: &'a Summary, shown: StepSet) -> Self {
        Self { transcript: Transcript::new(archive, summary), shown }
    }

    /// The edits with these numbers, newest first and without their commits.
    pub fn edits(&mut self, numbers: impl IntoIterator<Item = u32>) -> Result<Vec<FileEdit>> {
        let mut edits = Vec::new();
        for number in numbers {
            let Some(step) = self.transcript.step(number)? else { continue };
            let Body::Edit(edit) = &step.body else { continue };
            let prompt = self.prompt_before(number, step.stands(), |_| true)?;
            let task = self.task_before(number, step.stands())?;
            edits.push(FileEdit {
                step: number,
                at: step.at.or(self.transcript.summary.updated),
                path: edit.path.clone(),
                change: edit.change,
                outcome: StepOutcome::of(&step),
                request: task.as_ref().map(|task| self.excerpt(task)).transpose()?,
                earlier_prompt: task.filter(|task| prompt.as_ref().is_some_and(|it| it != task)),
                prompt,
                reason: None,
                commit: None,
                diff: edit.diff.clone(),
            });
        }
        edits.sort_by_key(|edit| Reverse(edit.step));
        for work in edits.chunk_by_mut(|a, b| a.request == b.request) {
            let reason = self.reason(work)?;
            work.iter_mut().for_each(|edit| edit.reason.clone_from(&reason));
        }
        Ok(edits)
    }

    pub fn request_before(&mut self, step: u32) -> Result<Option<Quote>> {
        self.task_before(step, true)?.map(|task| self.excerpt(&task)).transpose()
    }

    /// The last prompt that states a task. Failing that, the first: a bare command, or the task
    /// that a program gave a sub-agent.
    fn task_before(&mut self, step: u32, stands: bool) -> Result<Option<Quote>> {
        let task = self.prompt_before(step, stands, |text| states_task(text, REQUEST_WORDS))?;
        if task.is_some() {
            return Ok(task);
        }
        let first = self.transcript.find(0..step, |earlier| match &earlier.body {
            Body::Prompt { text } if earlier.stands() || !stands => Some(text.clone()),
            _ => None,
        })?;
        Ok(self.quote(first))
    }

    /// A step that stands was not asked for by a prompt that was taken back.
    fn prompt_before(
        &mut self,
        step: u32,
        stands: bool,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Option<Quote>> {
        let pick = |earlier: &Step| {
            let text = users_prompt(earlier).filter(|_| earlier.stands() || !stands);
            text.filter(|text| wanted(text)).map(str::to_owned)
        };
        let found = self.transcript.find((0..step).rev(), pick)?;
        Ok(self.quote(found))
    }

    /// What was said in another project stays there. What a fork took over is the fork's too.
    fn quote(&self, found: Option<(u32, String)>) -> Option<Quote> {
        let is_shown = |step| self.shown.contains(step) || !self.transcript.summary.has_moved();
        found.filter(|(step, _)| is_shown(*step)).map(|(step, text)| Quote { step, text })
    }

    fn excerpt(&mut self, prompt: &Quote) -> Result<Quote> {
        let is_plan =
            self.transcript.step(prompt.step)?.is_some_and(|it| it.origin == Origin::Plan);
        // The first line of a plan only hands it over, and its headings are labels.
        let lines =
            prompt.text.lines().skip(usize::from(is_plan)).filter(|line| !line.starts_with("## "));
        let text =
            lines.map(|line| line.trim_start_matches('#')).take(40).collect::<Vec<_>>().join("\n");
        Ok(Quote { step: prompt.step, text: eddy_quote::line(&text, REQUEST_CHARS) })
    }

    fn reason(&mut self, work: &[FileEdit]) -> Result<Option<Quote>> {
        let (first, last) = (&work[work.len() - 1], &work[0]);
        let mut topic = Topic::default();
        for edit in work {
            topic.add_file(&edit.path);
            topic.add_text(&changed_lines(&edit.diff));
        }
        let asked = first.request.as_ref().map_or(0, |request| request.step);
        let start = asked.max(first.step.saturating_sub(REASON_STEPS));
        let end = self.transcript.end_of_turn(last.step, REASON_STEPS)?;
        let beside = first.step.saturating_sub(2)..first.step;
        let found = explanation::find(&mut self.transcript, start..end, beside, &topic)?;
        Ok(self.quote(found.map(|reason| (reason.step, reason.text))))
    }
}
