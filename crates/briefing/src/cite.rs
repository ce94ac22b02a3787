//! Puts a checkpoint's items into words, each on one line and with its source.

use camino::Utf8PathBuf;
use eddy_shell::Job;
use trajectory_format::Change;

use crate::checkpoint::{Checkpoint, Ending, Failure, FileChange, Pass, Quote, Since};
use crate::text::{MAX_SENTENCE, clip};

/// The longest name, path or branch that is shown, in bytes.
pub(crate) const MAX_NAME: usize = 80;

/// A checkpoint and how it is referred to.
#[derive(Clone, Debug)]
pub struct Source {
    /// The checkpoint.
    pub checkpoint: Checkpoint,
    /// The conversation's id as it is shown.
    pub label: String,
    /// Whose conversation it was, if not the user's own.
    pub teammate: Option<String>,
    /// The folder on this machine that it was held in. The times of its files are read there.
    pub folder: Option<Utf8PathBuf>,
}

impl Source {
    /// The user's own checkpoint.
    pub fn new(checkpoint: Checkpoint, label: impl Into<String>) -> Self {
        Self { checkpoint, label: label.into(), teammate: None, folder: None }
    }

    /// A teammate's checkpoint comes from outside, so every text is tidied and bounded again here.
    pub(crate) fn cite(&self, text: &str, step: usize) -> String {
        let who = self.teammate.as_ref().map(|name| format!("{}: ", clip(name, MAX_NAME)));
        let text = clip(text, 3 * MAX_SENTENCE);
        format!("{}{text} [{}#{step}]", who.unwrap_or_default(), clip(&self.label, MAX_NAME))
    }

    pub(crate) fn quote(&self, lead: &str, quote: &Quote) -> String {
        let text = &quote.text;
        let words = if quote.inferred {
            format!("{lead}{text} (inferred)")
        } else {
            format!("{lead}“{text}”")
        };
        self.cite(&words, quote.step)
    }

    /// `current` is the branch that the reader is on.
    pub(crate) fn failure(&self, failure: &Failure, current: Option<&str>) -> String {
        let mut text = format!("{} failed", command(&failure.command, &failure.jobs));
        if failure.runs > 1 {
            text += &format!(" {} times", failure.runs);
        }
        if let Some(branch) = self.other_branch(current) {
            text += &format!(" on branch {branch}");
        }
        let code =
            failure.exit_code.map_or("by its output".to_owned(), |code| format!("exit {code}"));
        let since = match failure.since {
            None => "",
            Some(Since::Edited) => "; not run again after later edits",
            Some(Since::PartPassed) => "; only a part of it passed since",
            Some(Since::Unrecorded) => "; run again with no result on record",
        };
        text += &format!(" ({code}{since})");
        if !failure.line.is_empty() {
            text += &format!(": {}", failure.line);
        }
        self.cite(&text, failure.step)
    }

    pub(crate) fn claim(&self, failure: &Failure) -> Option<String> {
        let claim = failure.claim.as_ref()?;
        let run = command(&failure.command, &failure.jobs);
        Some(self.cite(
            &format!(
                "Contradicted: the agent said “{}” but the last run of {run} failed.",
                claim.text
            ),
            claim.step,
        ))
    }

    pub(crate) fn pass(&self, pass: &Pass) -> String {
        let since = if pass.edited_since { ", before later edits" } else { "" };
        self.cite(&format!("{} passed{since}", command(&pass.command, &pass.jobs)), pass.step)
    }

    pub(crate) fn stop(&self) -> Option<String> {
        let stop = self.checkpoint.stop.as_ref()?;
        let lead = match stop.ending {
            Ending::Replied => "Last reply: ",
            Ending::NotApplied => "No edit was kept for the last request: ",
            Ending::Interrupted => "Stopped in mid-work, after: ",
            Ending::Unanswered => "The last prompt got no answer: ",
            Ending::Error => "Stopped by an error: ",
        };
        Some(self.quote(lead, &stop.quote))
    }

    /// The conversation's branch, if it is known to differ from `current`.
    pub(crate) fn other_branch(&self, current: Option<&str>) -> Option<String> {
        let branch = self.checkpoint.branch.as_deref()?;
        (branch != current?).then(|| clip(branch, MAX_NAME))
    }
}

pub(crate) fn file(file: &FileChange) -> String {
    let path = clip(&file.path, 2 * MAX_NAME);
    match file.change {
        Change::Created => format!("{path} (new)"),
        Change::Deleted => format!("{path} (deleted)"),
        Change::Modified | Change::Proposed => path,
    }
}

/// The first `most` of `names`, and how many more there are.
pub(crate) fn some_of(names: &[String], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

fn command(line: &str, jobs: &[Job]) -> String {
    match jobs.first().map(|job| job.dir.as_str()).filter(|dir| {
        !dir.is_empty()
            && !line.split([' ', '=']).any(|word| word.trim_end_matches([';', '/']).ends_with(dir))
    }) {
        Some(dir) => format!("`{line}` in {dir}"),
        None => format!("`{line}`"),
    }
}
