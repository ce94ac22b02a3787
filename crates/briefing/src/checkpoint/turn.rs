//! A prompt and all that followed it, read once for all the rules.

use eddy_shell::{CommandLine, Job, Run, SimpleCommand, StepOutcome, Verdict};
use trajectory_format::{Actor, Body, Command, ForeignPath, Origin, Step};

use crate::text::{Cue, Sentence, sentences};

/// A prompt longer than this, in characters, was prepared for one task or holds pasted text.
const LONG_PROMPT: usize = 1000;

/// A step with its number in the conversation.
pub(crate) type Numbered<'a> = (usize, &'a Step);

/// The folders that paths are read against.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    /// The top of the checkout.
    pub(crate) root: ForeignPath,
    /// The folder that the conversation was held in.
    pub(crate) workspace: ForeignPath,
}

impl Site {
    /// `path`, as seen from `cwd` or else the workspace, relative to the root if it lies there.
    pub(crate) fn locate(&self, cwd: Option<&str>, path: &str) -> String {
        let whole = self.workspace.join(cwd.unwrap_or_default()).join(path);
        whole.below(&self.root).unwrap_or_else(|| whole.into())
    }
}

/// Whether a path that was made relative to a checkout lies in it.
pub(crate) fn is_inside(path: &str) -> bool {
    !ForeignPath::new(path).is_absolute() && !path.starts_with("..")
}

/// A step that stands.
pub(crate) struct Event<'a> {
    pub(crate) number: usize,
    pub(crate) step: &'a Step,
    pub(crate) shell: Option<Execution<'a>>,
}

/// A command line that was run.
pub(crate) struct Execution<'a> {
    pub(crate) command: &'a Command,
    pub(crate) line: CommandLine,
    pub(crate) run: Run,
}

impl Execution<'_> {
    /// The simple command of the line that did `job`.
    pub(crate) fn part_for(&self, job: &Job) -> Option<&SimpleCommand> {
        let does_it = |part: &&SimpleCommand| {
            Job::all_of(part).iter().any(|own| own.tool == job.tool && own.role == job.role)
        };
        self.line.commands().iter().find(does_it)
    }

    /// Whether the line ran and did not fail.
    pub(crate) fn went_through(&self) -> bool {
        match self.run.verdict {
            Verdict::Passed => true,
            Verdict::Unknown => !self.command.output.is_empty(),
            _ => false,
        }
    }
}

impl Event<'_> {
    /// The text, if this is a reply of the agent that the user talked to.
    pub(crate) fn reply(&self) -> Option<&str> {
        match &self.step.body {
            Body::Reply { text } if self.step.depth == 0 => Some(text),
            _ => None,
        }
    }

    /// Whether this is an edit that is still in its file.
    pub(crate) fn is_kept_edit(&self) -> bool {
        matches!(self.step.body, Body::Edit(_)) && StepOutcome::of(self.step).took_effect()
    }
}

/// The text of a prompt of the conversation itself, whoever wrote it.
pub(crate) fn prompt_text(step: &Step) -> Option<&str> {
    match &step.body {
        Body::Prompt { text } if step.depth == 0 => Some(text),
        _ => None,
    }
}

/// The text of a prompt that the user typed.
pub(crate) fn typed_text(step: &Step) -> Option<&str> {
    prompt_text(step).filter(|_| step.actor == Actor::User && step.origin == Origin::Typed)
}

/// Whether `step` is the user's answer to a form that the agent put in `previous`.
pub(crate) fn answers_form(previous: &Step, step: &Step) -> bool {
    let is_reply = matches!(previous.body, Body::Reply { .. });
    is_reply && prompt_text(step).is_some() && step.id.is_some() && step.id == previous.id
}

/// A prompt and all that followed it. The first turn may lack its prompt.
pub(crate) struct Turn<'a> {
    pub(crate) events: Vec<Event<'a>>,
    /// The user's own sentences, if they typed the prompt.
    pub(crate) said: Vec<Sentence>,
    /// Whether the prompt is a long or prepared text, whose "never" is meant for this task.
    pub(crate) is_prepared: bool,
    /// The step and the sentences of the last reply.
    pub(crate) last_reply: Option<(usize, Vec<Sentence>)>,
}

impl<'a> Turn<'a> {
    /// `steps` is not empty.
    pub(crate) fn new(steps: &[Numbered<'a>], site: &Site) -> Self {
        let event = |&(number, step): &Numbered<'a>| {
            let Body::Command(command) = &step.body else {
                return Event { number, step, shell: None };
            };
            let cwd = command.cwd.as_deref().or(step.folder.as_deref());
            let run = Run::of(step, |dir| site.locate(cwd, dir));
            let line = CommandLine::parse(&command.command);
            Event { number, step, shell: run.map(|run| Execution { command, line, run }) }
        };
        let events: Vec<_> = steps.iter().map(event).collect();
        let typed = typed_text(steps[0].1).unwrap_or_default();
        let said = sentences(typed);
        let own_length: usize = said.iter().map(|one| one.text.chars().count()).sum();
        let is_prepared = own_length > LONG_PROMPT
            || typed.lines().filter(|line| line.starts_with("## ")).count() > 1
            || said.iter().take(3).any(|sentence| sentence.has(Cue::Role));
        let last_reply =
            events.iter().rev().find_map(|event| Some((event.number, sentences(event.reply()?))));
        Self { events, said, is_prepared, last_reply }
    }

    /// The number of its first step.
    pub(crate) fn start(&self) -> usize {
        self.events[0].number
    }

    /// The title of the plan that the prompt hands to the agent, if it does.
    pub(crate) fn plan_title(&self) -> Option<&'a str> {
        let step = self.events[0].step;
        let plan = prompt_text(step).filter(|_| step.origin == Origin::Plan)?;
        let mut lines = plan.lines().map(str::trim).filter(|line| !line.is_empty());
        let heading = lines.clone().find(|line| line.starts_with('#')).or_else(|| lines.nth(1))?;
        Some(heading.trim_start_matches(['#', ' ']))
    }

    /// Each form that the user answered: the step of the answers, the form, and the answers.
    pub(crate) fn forms(&self) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
        let answered =
            self.events.windows(2).filter(|pair| answers_form(pair[0].step, pair[1].step));
        answered.filter_map(|pair| match &pair[0].step.body {
            Body::Reply { text } => {
                Some((pair[1].number, text.as_str(), typed_text(pair[1].step)?))
            }
            _ => None,
        })
    }

    /// The last step that says how the turn ended. Keeping a list or a summary is no work.
    pub(crate) fn last_event(&self) -> &Event<'a> {
        let tells = |event: &&Event<'_>| match &event.step.body {
            Body::Thinking { .. } | Body::Summary { .. } | Body::Other(_) => false,
            Body::Plan { text, .. } => !text.is_empty(),
            // A log may record a commit or a pull request after the closing words.
            _ if event.step.commit().or(event.step.pull_request()).is_some() => false,
            _ => event.step.depth == 0,
        };
        self.events.iter().rfind(tells).unwrap_or(&self.events[0])
    }

    /// The step and the sentences of the reply that ended the turn.
    pub(crate) fn closing(&self) -> Option<(usize, &[Sentence])> {
        let (step, sentences) = self.last_reply.as_ref()?;
        (*step == self.last_event().number).then_some((*step, sentences))
    }

    /// Whether the agent edited, ran or delegated anything.
    pub(crate) fn did_work(&self) -> bool {
        let is_work = |event: &Event<'_>| {
            matches!(event.step.body, Body::Edit(_) | Body::Command(_) | Body::Tool(_))
        };
        self.events.iter().any(is_work)
    }

    /// Whether the user turned the agent's edits down, and none of them is in its file. After an edit
    /// that merely failed, the agent may have written the file with a command.
    pub(crate) fn came_to_nothing(&self) -> bool {
        let is_refused = |event: &Event<'_>| {
            matches!(event.step.body, Body::Edit(_))
                && StepOutcome::of(event.step) != StepOutcome::Failed
        };
        self.events.iter().any(is_refused) && !self.events.iter().any(Event::is_kept_edit)
    }
}
