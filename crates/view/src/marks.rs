//! The words that set a step apart, the same in every format.

use std::borrow::Cow;
use std::fmt;

use eddy_shell::{StepOutcome, Verdict};
use trajectory_format::{Actor, Body, Change, Origin, Status, Step, TodoState};

/// How a mark or a line should stand out. Each format picks its own colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Ordinary text.
    Plain,
    /// Less important, such as output and thinking.
    Quiet,
    /// A pass, or an added line.
    Good,
    /// Something to notice, such as a step that was taken back.
    Notice,
    /// A failure, or a removed line.
    Bad,
}

impl Tone {
    /// The lower-case name, which is also its class on a page.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "ordinary",
            Self::Quiet => "quiet",
            Self::Good => "good",
            Self::Notice => "notice",
            Self::Bad => "bad",
        }
    }
}

/// A word or two about a step. It holds no text from history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// The words.
    pub text: Cow<'static, str>,
    /// How they stand out.
    pub tone: Tone,
}

impl Mark {
    /// The words on a sub-agent's step, which a view that nests such steps can leave out.
    pub const SUB_AGENT: &str = "sub-agent";

    /// The marks of a step: how it ended first, then who took it and whether it stands.
    pub fn all_of(step: &Step) -> Vec<Self> {
        let mut marks = Vec::new();
        // A step that was taken back has also ended somehow, so the two are marked apart.
        let outcome = StepOutcome::as_it_ended(step);
        match &step.body {
            Body::Command(run) => {
                marks.push(outcome.into());
                let is_plain_pass = run.exit_code == Some(0) && outcome == Verdict::Passed.into();
                if let Some(code) = run.exit_code.filter(|_| !is_plain_pass) {
                    marks.push(Self { text: format!("exit {code}").into(), tone: Tone::Quiet });
                }
            }
            _ if matches!(outcome, StepOutcome::Succeeded | StepOutcome::Applied) => {}
            _ => marks.push(outcome.into()),
        }
        let change = if let Body::Edit(edit) = &step.body { Some(edit.change) } else { None };
        let origin = matches!(step.body, Body::Prompt { .. }).then_some(step.origin);
        let notices = [
            (change == Some(Change::Created), "new file"),
            (change == Some(Change::Deleted), "deleted"),
            (origin == Some(Origin::Plan), "plan written by the agent"),
            (origin == Some(Origin::Program), "sent by a program"),
            (origin.is_none() && step.actor == Actor::User, "by the user"),
            (matches!(step.body, Body::Unknown(_)), "unknown kind of step"),
            (step.status == Status::Cleared, "cleared"),
            (step.depth > 0, Self::SUB_AGENT),
            (step.reverted, "reverted"),
            (step.side_branch, "side branch"),
        ];
        let notices = notices.into_iter().filter(|&(applies, _)| applies);
        marks.extend(notices.map(|(_, text)| Self { text: text.into(), tone: Tone::Notice }));
        marks
    }

    /// The mark of a to-do, which follows its box. Only one that is in progress has any.
    pub fn of_todo(state: TodoState) -> Option<Self> {
        let mark = Self { text: "in progress".into(), tone: Tone::Notice };
        (state == TodoState::InProgress).then_some(mark)
    }
}

impl From<StepOutcome> for Mark {
    fn from(outcome: StepOutcome) -> Self {
        let (text, tone) = match outcome {
            StepOutcome::Accepted => ("accepted", Tone::Good),
            StepOutcome::Applied => ("applied", Tone::Good),
            StepOutcome::Succeeded => ("passed", Tone::Good),
            StepOutcome::Unfinished => ("result unknown", Tone::Notice),
            StepOutcome::Failed => ("failed", Tone::Bad),
            StepOutcome::Canceled => ("canceled", Tone::Notice),
            StepOutcome::Rejected => ("rejected", Tone::Bad),
            StepOutcome::Proposed => ("only proposed", Tone::Notice),
            StepOutcome::Reverted => ("reverted", Tone::Notice),
        };
        Self { text: text.into(), tone }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}
