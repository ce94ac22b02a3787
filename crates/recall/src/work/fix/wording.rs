//! What every front end says of a case, and which of its steps it shows.

use std::cmp::Reverse;

use eddy_shell::StepOutcome;
use trajectory_format::ForeignPath;

use super::answer::{Case, CaseStep, Detail, Evidence};

/// A step that stands for all edits of its file that ended the same way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Highlight<'a> {
    /// The most relevant of them.
    pub step: &'a CaseStep,
    /// How many it stands for.
    pub count: usize,
    /// Whether its changed lines are worth showing.
    pub with_diff: bool,
}

impl Case {
    /// Heads the step that showed the error.
    pub fn failure_title(&self) -> &'static str {
        match (&self.failure.detail, self.reported) {
            (Detail::Prompt, _) => "Reported:",
            (_, true) => "Seen in the output of:",
            _ => "Failed:",
        }
    }

    /// Heads the cure.
    pub fn cure_title(&self) -> &'static str {
        match self.evidence {
            Evidence::Verified => "Done before it passed:",
            _ => "Done about it:",
        }
    }

    /// Heads the attempts.
    pub fn attempts_title(&self) -> &'static str {
        match self.evidence == Evidence::Unverified && self.cure.is_empty() {
            true => "Done afterwards:",
            false => "Tried, but not enough or not kept:",
        }
    }

    /// Says whether a run verified the cure, and gives the run that it speaks of.
    pub fn ending(&self) -> (&'static str, Option<&CaseStep>) {
        if let (Some(_), Some(right_call), true) =
            (&self.passed, &self.continued, self.changed_command)
        {
            return ("Gone when run this way, which passed later:", Some(right_call));
        }
        let words = match (&self.passed, self.evidence) {
            (Some(pass), _) if pass.conversation != self.summary => {
                "Passed in a later conversation:"
            }
            (Some(_), _) if !self.cure.is_empty() => "Passed:",
            (Some(_), _) if self.changed_command => "Passed when run this way:",
            (Some(_), _) => "Passed, with no recorded change since it last failed:",
            (None, Evidence::Continued) => "Not verified, but the work went on with:",
            _ if self.reported => "Not verified: no run shows that the error ended.",
            _ => "This command never passed afterwards.",
        };
        (words, self.passed.as_ref().or(self.continued.as_ref()))
    }

    /// The `limit` most relevant of these steps, in their own order and with one for each file.
    /// The best `diffs` edits among them are marked. An edit that the agent's tool could not apply
    /// says nothing, and is left out.
    pub fn digest(steps: &[CaseStep], limit: usize, diffs: usize) -> Vec<Highlight<'_>> {
        let is_edit = |step: &CaseStep| matches!(step.detail, Detail::Edit { .. });
        let is_document = |step: &CaseStep| is_edit(step) && step.detail.subject().ends_with(".md");
        let mut best = Vec::from_iter(steps.iter().enumerate());
        best.retain(|(_, step)| !is_edit(step) || step.outcome != StepOutcome::Failed);
        // Notes about a cure have all of its words.
        best.sort_by_key(|(_, step)| (is_document(step), Reverse(step.relevance), !is_edit(step)));
        let mut shown: Vec<(usize, Highlight<'_>)> = Vec::new();
        for (place, step) in best {
            let key = |step: &'_ CaseStep| (step.detail.subject().to_owned(), step.outcome);
            if let Some((_, known)) = shown.iter_mut().find(|(_, it)| key(it.step) == key(step)) {
                known.count += 1;
            } else if shown.len() < limit {
                let marked = shown.iter().filter(|(_, it)| it.with_diff).count();
                let room = if is_document(step) { diffs.min(1) } else { diffs };
                let with_diff = is_edit(step) && step.outcome.took_effect() && marked < room;
                shown.push((place, Highlight { step, count: 1, with_diff }));
            }
        }
        shown.sort_by_key(|(place, _)| *place);
        shown.into_iter().map(|(_, highlight)| highlight).collect()
    }
}

impl Detail {
    /// `$ COMMAND` with its messages cut short, or `edit PATH` as seen from the project's folder.
    /// It is history, and may have any length.
    pub fn headline(&self, project: Option<&str>) -> String {
        match self {
            Self::Command { command, .. } => format!("$ {}", eddy_shell::abridged(command)),
            Self::Edit { path, .. } => {
                let below =
                    project.and_then(|top| ForeignPath::new(path).below(&ForeignPath::new(top)));
                format!("edit {}", below.as_deref().unwrap_or(path))
            }
            Self::Prompt => "in a prompt".to_owned(),
            Self::Tool { name } => format!("the tool {name}"),
        }
    }

    fn subject(&self) -> &str {
        match self {
            Self::Command { command: subject, .. }
            | Self::Edit { path: subject, .. }
            | Self::Tool { name: subject } => subject,
            Self::Prompt => "",
        }
    }
}
