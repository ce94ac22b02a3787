//! What `install` and `uninstall` share: carrying out a plan, and telling of it.

use anyhow::{Context as _, Result};
use config_edit::{Change, ChangeKind};
use eddy_recall::quote;
use serde_json::{Value, json};
use windsurf_config::{Error, Plan, Receipt};

use super::host::Host;
use super::ledger::Ledger;
use super::pieces::TRANSCRIPT_EVENT;
use crate::context::Context;
use crate::output::{DIM, GOOD, Page, WARN, say};

/// What was done, or in a dry run would be.
pub struct Report {
    pub steps: Vec<Change>,
    dry_run: bool,
    diff: String,
}

impl Report {
    pub fn new(dry_run: bool) -> Self {
        Self { steps: Vec::new(), dry_run, diff: String::new() }
    }

    /// Applies `plan`, with `file` putting each new receipt in its place in the ledger.
    pub fn carry_out(
        &mut self,
        plan: Plan,
        ledger: &mut Ledger,
        context: &Context,
        file: impl Fn(&mut Ledger, Receipt),
    ) -> Result<()> {
        if self.dry_run {
            self.diff += &context.config().redactor.redact(&plan.diff());
            self.steps.extend(plan.changes().cloned());
            return Ok(());
        }
        let data_dir = &context.config().data_dir;
        let steps = plan.apply(|receipt| {
            file(ledger, receipt.clone());
            // Uninstalling what was never recorded is no reason to make a data folder.
            if data_dir.exists() { ledger.write(data_dir) } else { Ok(()) }
        });
        self.steps
            .extend(steps.with_context(|| format!("cannot write {}", Ledger::path(data_dir)))?);
        Ok(())
    }

    /// The step about the hook that makes the editor keep transcripts, unless it was skipped.
    pub fn transcript_step(&self) -> Option<&Change> {
        let mut done = self.steps.iter().filter(|step| !matches!(step.kind, ChangeKind::Skip(_)));
        done.find(|step| matches!(&step.subject, config_edit::Subject::Hook { event } if event == TRANSCRIPT_EVENT))
    }

    pub fn json(&self, notes: &[String]) -> Value {
        let step = |step: &Change| json!({"path": step.path, "what": step.subject.to_string(), "action": word(step), "detail": detail(step)});
        let steps: Vec<_> = self.steps.iter().map(step).collect();
        let diff = self.dry_run.then_some(&self.diff);
        json!({"dry_run": self.dry_run, "steps": steps, "diff": diff, "notes": notes})
    }

    pub fn page(&self, host: &Host, notes: &[String]) -> Page {
        let mut page = Page::default();
        if !self.diff.is_empty() {
            // A page drops the file names at the very start of a diff.
            page.diff(&format!("\n{}", self.diff), 0);
            say!(page);
        }
        say_steps(&mut page, host, &self.steps, word);
        for note in notes {
            say!(page, "\n{}", quote::plain(note));
        }
        if self.dry_run {
            say!(page, "\nThis was a dry run: nothing was written.");
        }
        page
    }
}

/// One line for each run of steps in one file that went the same way.
pub fn say_steps(
    page: &mut Page,
    host: &Host,
    steps: &[Change],
    word: fn(&Change) -> &'static str,
) {
    let key = |step: &Change| (step.path.clone(), word(step), detail(step));
    for run in steps.chunk_by(|a, b| key(a) == key(b)) {
        let (path, word, detail) = key(&run[0]);
        let style =
            if detail.is_some() || matches!(word, "stale" | "missing") { WARN } else { GOOD };
        let what = run.iter().map(|step| step.subject.to_string()).collect::<Vec<_>>().join(", ");
        let (path, what) = (host.short(&path), what.replace(", hook ", ", "));
        say!(page, "  {style}{word:<8}{style:#} {}  {DIM}{what}{DIM:#}", quote::plain(&path));
        page.block(&detail.unwrap_or_default(), 11, WARN);
    }
}

/// Why a step is skipped and what to do about it, or why it may not work.
pub fn detail(step: &Change) -> Option<String> {
    let ChangeKind::Skip(error) = &step.kind else { return step.warning.clone() };
    let advice = match error {
        Error::OverLimit { .. } => ". Shorten the file, or use `eddy install --project DIR`",
        Error::Foreign => ". Rename or remove it to let eddy have the name",
        Error::Edited => ", so it is left alone. Delete it if you do not need your changes",
        Error::ChangedMeanwhile => ". Run the command again",
        _ => "",
    };
    Some(format!("{error}{advice}"))
}

fn word(step: &Change) -> &'static str {
    match step.kind {
        ChangeKind::Keep => "keep",
        ChangeKind::Add => "add",
        ChangeKind::Update => "update",
        ChangeKind::Remove => "remove",
        ChangeKind::Skip(_) => "skip",
    }
}
