//! One conversation as a packet to paste into any agent.

use trajectory_format::{Body, Change, Conversation, Origin, Step};

use crate::brief::Brief;
use crate::checkpoint::{FileChange, Pass, Quote, typed_text};
use crate::digest::{Digest, spelled};
use crate::fact::{Fact, FactKind, MAX_NAME, Source};
use crate::page::{Section, lay_out};
use crate::progress::ending;
use crate::text::{Terms, clip};

/// The most bytes of a packet's items, of its plan, and of each side of its last exchange.
const ITEM_BYTES: usize = 8000;
const PLAN_BYTES: usize = 8000;
const MESSAGE_BYTES: usize = 2000;

impl Source {
    /// What was asked and decided, what came of it, what is open, the plan and the last exchange,
    /// framed for a model. `brief` has the digest of this conversation alone.
    pub fn handoff(&self, conversation: &Conversation, brief: &Brief) -> String {
        let saved = brief
            .digest
            .work
            .iter()
            .filter(|work| work.commit.is_some() || work.pull_request.is_some());
        let results = saved.map(|work| {
            let step = work
                .pull_request
                .as_ref()
                .map(|one| one.step)
                .or(work.commit.as_ref().map(|one| one.step));
            self.fact(FactKind::Work, brief.present.standing(work).join(" "), "", step.unwrap_or(0))
        });
        let mut sections = self.sections(&brief.facts());
        sections.insert(1, Section::new("Where work stands", results));
        let mut packet = lay_out(&self.heading("Handoff: "), &sections, ITEM_BYTES);

        let standing = conversation
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.stands() && step.depth == 0);
        let steps: Vec<_> = standing.collect();
        if let Some((number, plan)) =
            steps.iter().rev().find_map(|&(number, step)| Some((number, plan_in(step)?)))
        {
            packet += &format!("\n## Plan\n{}", self.message("Agent", number, plan, PLAN_BYTES));
        }
        // A last "thanks" and its answer say nothing of the work.
        let prompts = steps
            .iter()
            .enumerate()
            .filter_map(|(index, (number, step))| Some((index, *number, typed_text(step)?)));
        let last = prompts.rev().find(|(.., text)| !Terms::of(text).is_empty());
        let mut exchange = last
            .map(|(_, number, text)| self.message("User", number, text, MESSAGE_BYTES))
            .unwrap_or_default();
        let stop = self.checkpoint.stop.as_ref().map(|stop| stop.quote.step);
        if let Some((number, Step { body: Body::Reply { text }, .. })) =
            steps.iter().find(|(number, _)| Some(*number) == stop)
        {
            exchange += &self.message("Agent", *number, text, MESSAGE_BYTES);
        }
        if !exchange.is_empty() {
            packet += &format!("\n## Last exchange\n{exchange}");
        }
        eddy_quote::frame(&packet)
    }

    /// Every text of a checkpoint that is shared with a team.
    pub fn outline(&self) -> String {
        let checkpoint = &self.checkpoint;
        let line = |text: String, step| self.fact(FactKind::Work, text, "", step);
        let failures = checkpoint.failures.iter().map(|failure| self.failure(failure));
        let commits = checkpoint
            .commits
            .iter()
            .map(|one| line(format!("{} {}", one.hash, one.subject), one.step));
        let requests = checkpoint.pull_requests.iter().map(|one| {
            line(
                format!("{}#{}", one.repository.as_deref().unwrap_or_default(), one.number),
                one.step,
            )
        });
        let open =
            checkpoint.todos.iter().chain(&checkpoint.remaining).chain(&checkpoint.questions);
        let facts: Vec<_> =
            (checkpoint.instructions.iter().map(|quote| self.quote(FactKind::Rule, "", quote)))
                .chain(checkpoint.decisions.iter().map(|decision| self.decision(decision)))
                .chain(failures)
                .chain(open.map(|quote| self.quote(FactKind::Open, "", quote)))
                .collect();
        let mut sections = self.sections(&facts);
        sections.extend([
            self.quotes("Allowed or withdrawn", &checkpoint.permissions),
            Section::new("Commits and pull requests", commits.chain(requests)),
        ]);
        lay_out(&self.heading(""), &sections, usize::MAX)
    }

    /// The digest of this conversation alone. A sub-agent's work can be handed off too.
    pub fn digest(&self) -> Digest {
        let mut own = self.clone();
        own.checkpoint.delegated = false;
        Digest::of(&[own], &[])
    }

    fn heading(&self, lead: &str) -> String {
        let checkpoint = &self.checkpoint;
        let mut about =
            format!("{} conversation {}", checkpoint.agent, clip(&self.label, MAX_NAME));
        if let Some(branch) = &checkpoint.branch {
            about += &format!(", branch {}", clip(branch, MAX_NAME));
        }
        if let Some(at) = checkpoint.updated {
            about += &at.strftime(", %Y-%m-%d %H:%M UTC").to_string();
        }
        format!("# {lead}{}\n{about}", checkpoint.title)
    }

    fn sections(&self, facts: &[Fact]) -> Vec<Section> {
        let checkpoint = &self.checkpoint;
        let of_kind = |kind| facts.iter().filter(move |fact| fact.kind == kind);
        let line = |text: String, step| self.fact(FactKind::Work, text, "", step);
        let has_failed_since = |pass: &Pass| {
            let later = checkpoint.failures.iter().filter(|failure| failure.step > pass.step);
            later
                .flat_map(|failure| &failure.jobs)
                .any(|failed| pass.jobs.iter().any(|job| job.covers(failed)))
        };
        let passes =
            checkpoint.passes.iter().rev().filter(|pass| !has_failed_since(pass)).filter_map(
                |pass| {
                    let since = if pass.edited_since { ", before later edits" } else { "" };
                    Some(line(
                        format!("{} passed{since}", spelled(&pass.command, pass.jobs.first()?)),
                        pass.step,
                    ))
                },
            );
        let stop = checkpoint.stop.iter().map(|stop| line(ending(stop), stop.quote.step));
        vec![
            self.quotes("Asked", &checkpoint.asked),
            Section::new("The user's rules", of_kind(FactKind::Rule)),
            self.quotes("The user's limits for this work", &checkpoint.limits),
            Section::new("Decided", of_kind(FactKind::Decision)),
            Section::new("Still open", of_kind(FactKind::Open)),
            self.quotes("Ticked off", &checkpoint.finished),
            Section::new("Checks that passed", passes),
            Section::new(
                "Files changed",
                checkpoint.files.iter().map(|one| line(file(one), one.step)),
            ),
            Section::new("Where it stopped", stop),
        ]
    }

    fn quotes(&self, heading: &'static str, quotes: &[Quote]) -> Section {
        Section::new(heading, quotes.iter().map(|quote| self.quote(FactKind::Work, "", quote)))
    }

    fn message(&self, speaker: &str, step: usize, text: &str, bytes: usize) -> String {
        let start = &text[..text.floor_char_boundary(bytes)];
        let cut = (start.len() < text.len()).then_some("…");
        let lines =
            start.lines().chain(cut).map(|line| format!("> {line}").trim_end().to_owned() + "\n");
        format!("{speaker} [{}]\n{}", self.cite(step), lines.collect::<String>())
    }
}

/// A plan in prose that the agent wrote, or that was handed to it.
fn plan_in(step: &Step) -> Option<&str> {
    match &step.body {
        Body::Plan { text, .. }
            if !text.is_empty() && eddy_shell::StepOutcome::of(step).took_effect() =>
        {
            Some(text)
        }
        Body::Prompt { text } if step.origin == Origin::Plan => Some(text),
        _ => None,
    }
}

fn file(file: &FileChange) -> String {
    let path = clip(&file.path, 2 * MAX_NAME);
    match file.change {
        Change::Created => format!("{path} (new)"),
        Change::Deleted => format!("{path} (deleted)"),
        Change::Modified | Change::Proposed => path,
    }
}
