//! Reads one conversation into a checkpoint, a turn at a time.

mod checks;
mod closing;
mod commits;
mod decisions;
mod files;
mod items;
mod lessons;
mod prompts;
mod record;
mod todos;
mod topics;
mod turn;
mod workarounds;

use serde::{Deserialize, Serialize};
use trajectory_format::{Conversation, ForeignPath, Origin, Step};

pub(crate) use self::items::MAX_ITEMS;
pub use self::items::{
    Commit, Decider, Decision, Ending, Failure, FileChange, Pass, PullRequest, Quote, Remedy,
    Since, Stop, Workaround,
};
pub(crate) use self::prompts::{rule_clause, short_orders};
pub use self::record::{Checkpoint, RULES_VERSION};
pub(crate) use self::todos::plan_text;
pub(crate) use self::topics::opening_terms;
use self::turn::{Numbered, Site, Turn, answers_form, prompt_text};
pub(crate) use self::turn::{is_inside, typed_text};
use crate::text::{Sentence, Terms, clip};

/// The rules before this version took any matching sentence, whoever wrote it.
const FIRST_VETTED_VERSION: u32 = 3;

const UNTITLED: &str = "(no request)";

/// The longest title, in bytes.
const MAX_TITLE: usize = 160;

impl Checkpoint {
    /// Reads a whole conversation. Paths are given relative to `root`, the top of the checkout
    /// that it was held in.
    pub fn of(conversation: &Conversation, root: &str) -> Self {
        Fold::default().read(conversation, root, conversation.steps.iter().enumerate())
    }

    /// A teammate's checkpoint, without what older rules took for an instruction or a decision
    /// and today's do not.
    pub(crate) fn vetted(mut self) -> Self {
        if self.rules < FIRST_VETTED_VERSION {
            self.instructions.retain(|quote| rule_clause(&Sentence::new(&quote.text)).is_some());
            self.decisions
                .retain(|one| decisions::is_recorded_choice(&Sentence::new(&one.quote.text)));
        }
        self
    }
}

/// A checkpoint in the making: the state after a conversation's last finished turn. Its size is
/// bounded, and it can be stored to go on from there when the conversation has grown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fold {
    checkpoint: Checkpoint,
    next_step: usize,
    files: files::Files,
    /// The first step of the turn that was read last.
    previous_turn: usize,
    has_user_spoken: bool,
}

impl Fold {
    /// The number of the first step that [`read`](Self::read) still needs.
    pub fn next_step(&self) -> usize {
        self.next_step
    }

    /// Takes in the finished turns among `steps`, and returns the checkpoint of those and the last
    /// one, which may still grow. The `steps` of `head` are not looked at.
    pub fn read<'a>(
        &mut self,
        head: &Conversation,
        root: &str,
        steps: impl IntoIterator<Item = (usize, &'a Step)>,
    ) -> Checkpoint {
        let workspace = ForeignPath::new(head.project.as_deref().unwrap_or(root));
        let site = Site { root: ForeignPath::new(root), workspace };
        let is_new = |(number, step): &Numbered<'_>| *number >= self.next_step && step.stands();
        let steps: Vec<_> = steps.into_iter().filter(is_new).collect();
        let mut turns = steps.chunk_by(|(_, previous), (_, step)| {
            prompt_text(step).is_none() || answers_form(previous, step)
        });
        let last = turns.next_back();
        for turn in turns {
            self.add(&Turn::new(turn, &site), &site);
        }
        let mut whole = self.clone();
        if let Some(turn) = last {
            self.next_step = turn[0].0;
            whole.add(&Turn::new(turn, &site), &site);
        }
        let last_time = steps.iter().rev().find_map(|(_, step)| step.at);
        Checkpoint { updated: head.updated.or(last_time).or(head.started), ..whole.finish(head) }
    }

    fn add(&mut self, turn: &Turn<'_>, site: &Site) {
        let checkpoint = &mut self.checkpoint;
        let first = turn.events[0].step;
        if !self.has_user_spoken && prompt_text(first).is_some() {
            self.has_user_spoken = first.origin != Origin::Program;
            if self.has_user_spoken {
                checkpoint.limits.clear();
            } else {
                prompts::add_scripted_limits(checkpoint, turn);
            }
        }
        prompts::add(checkpoint, turn);
        checks::add(checkpoint, turn);
        workarounds::add(checkpoint, turn);
        commits::add(checkpoint, turn);
        decisions::add(checkpoint, turn, self.previous_turn);
        lessons::add(checkpoint, turn);
        closing::add(checkpoint, turn);
        todos::add(checkpoint, turn);
        topics::add(checkpoint, turn);
        self.files.add(turn, site);
        self.previous_turn = turn.start();
    }

    fn finish(self, head: &Conversation) -> Checkpoint {
        let mut checkpoint = self.checkpoint;
        topics::trim(&mut checkpoint.topics, topics::KEPT);
        // Until now `title` has held the start of the first prompt. Some agents record just that.
        let is_own = |title: &&String| {
            !checkpoint.title.starts_with(&clip(title.trim_end_matches('…'), MAX_TITLE))
        };
        // "Back to main" may open a conversation, and is not what it is about.
        let names_subject = |asked: &&Quote| {
            let is_bare_command = asked.text.starts_with('/') && !asked.text.contains(' ');
            !is_bare_command && Terms::of(&asked.text).telling().len() > 1
        };
        let first_request =
            checkpoint.asked.iter().find(names_subject).or(checkpoint.asked.first());
        let first_request = first_request.map(|asked| &asked.text);
        let title = match head.title.as_ref().filter(is_own).or(first_request) {
            Some(title) => title,
            // A rule must not live on as a title after it has ended.
            None if !checkpoint.instructions.is_empty() => UNTITLED,
            None => head.title.as_ref().unwrap_or(&checkpoint.title),
        };
        let files = self.files.finish();
        let changed_project =
            !checkpoint.commits.is_empty() || files.iter().any(|file| is_inside(&file.path));
        Checkpoint {
            rules: RULES_VERSION,
            id: head.id.clone(),
            agent: head.agent.clone(),
            title: clip(title, MAX_TITLE),
            branch: checkpoint.branch.take().or_else(|| head.branch.clone()),
            files,
            scripted: !self.has_user_spoken,
            delegated: head.parent.is_some() || !(self.has_user_spoken || changed_project),
            ..checkpoint
        }
    }
}
