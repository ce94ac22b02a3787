//! One conversation as a packet: to paste into any agent, or for itself after a compaction.

use trajectory_format::{Body, Change, Conversation, Step};

use crate::brief::{BRIEF_BYTES, Brief};
use crate::checkpoint::{FileChange, Pass, Quote, plan_text, typed_text};
use crate::digest::{Digest, spelled};
use crate::fact::{Fact, FactKind, MAX_NAME, Source};
use crate::page::{Section, lay_out};
use crate::progress::ending;
use crate::text::{Terms, clip};

/// The most bytes of a packet's items, of its plan, and of each side of its last exchange.
const ITEM_BYTES: usize = 8000;
const PLAN_BYTES: usize = 8000;
const MESSAGE_BYTES: usize = 2000;

/// The most bytes of a recap's items. The plan gets the rest of a brief's room.
const RECAP_ITEM_BYTES: usize = 2400;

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
        let plan = self.checkpoint.plan.and_then(|number| conversation.steps.get(number));
        packet += &self.plan(plan, PLAN_BYTES);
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

    /// What a summary of this conversation may have lost: the user's rules and limits, what was
    /// decided, what is open, and the start of the `plan`. `None` if there is none of that.
    pub fn recap(&self, plan: Option<&Step>, brief: &Brief) -> Option<String> {
        let facts = brief.facts();
        let of_kind = |kind| facts.iter().filter(move |fact| fact.kind == kind);
        let sections = [
            Section::new("The user's rules", of_kind(FactKind::Rule)),
            self.limits_section(),
            Section::new("Still open", of_kind(FactKind::Open)),
            Section::new("Decided", of_kind(FactKind::Decision)),
        ];
        // A plan that has gone into a commit since would have the agent do its work again.
        let last_commit = self.checkpoint.commits.last().map(|commit| commit.step);
        let is_under_way = self.checkpoint.plan > last_commit || !self.checkpoint.todos.is_empty();
        let plan = plan.filter(|_| is_under_way);
        if plan.is_none() && sections.iter().all(|section| section.lines.is_empty()) {
            return None;
        }
        let title = "# From this conversation, before it was compacted\n[ID#N] is step N of `eddy show ID`.";
        let page = lay_out(title, &sections, RECAP_ITEM_BYTES);
        let room = BRIEF_BYTES - eddy_quote::FRAME_BYTES - page.len();
        Some(eddy_quote::frame(&(page + &self.plan(plan, room))))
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
            self.limits_section(),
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

    fn limits_section(&self) -> Section {
        let heading = if self.checkpoint.scripted {
            "Limits that its prompts set"
        } else {
            "The user's limits for this work"
        };
        Section::new(heading, self.limits())
    }

    fn quotes(&self, heading: &'static str, quotes: &[Quote]) -> Section {
        Section::new(heading, quotes.iter().map(|quote| self.quote(FactKind::Work, "", quote)))
    }

    fn plan(&self, step: Option<&Step>, bytes: usize) -> String {
        let Some((number, text)) = self.checkpoint.plan.zip(step.and_then(plan_text)) else {
            return String::new();
        };
        let heading = "\n## Plan\n";
        heading.to_owned() + &self.message("Agent", number, text, bytes - heading.len())
    }

    /// `text` as a quotation, in at most `bytes` bytes.
    fn message(&self, speaker: &str, step: usize, text: &str, bytes: usize) -> String {
        const CUT: &str = "\n> …\n";
        let mut quoted = format!("{speaker} [{}]\n", self.cite(step));
        for line in text.lines() {
            quoted.extend([format!("> {line}").trim_end(), "\n"]);
            if quoted.len() > bytes {
                quoted.truncate(quoted.floor_char_boundary(bytes - CUT.len()));
                return quoted.trim_end_matches(['>', ' ', '\n']).to_owned() + CUT;
            }
        }
        quoted
    }
}

fn file(file: &FileChange) -> String {
    let path = clip(&file.path, 2 * MAX_NAME);
    match file.change {
        Change::Created => format!("{path} (new)"),
        Change::Deleted => format!("{path} (deleted)"),
        _ => path,
    }
}
