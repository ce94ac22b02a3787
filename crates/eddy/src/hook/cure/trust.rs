//! Whether what was done before a pass can be called the cure of today's failure.
//!
//! The same error line often has another cause, and much of what is done before a pass is
//! unrelated to it. `fix` lists such cases for a reader who has asked; a push must be sure.

use std::collections::BTreeSet;
use std::fs;

use camino::Utf8Path;
use eddy_recall::work::{Case, CaseStep, Detail};
use eddy_shell::{CommandLine, Job, adds_bypass};
use trajectory_format::{Command, ForeignPath, diff};

/// With more files and commands than this, nothing tells which of them ended the error.
const MAX_SUBJECTS: usize = 3;

/// A larger file is not read to see whether it has an edit.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// A command that has just failed.
pub(super) struct Failure<'a> {
    pub run: &'a Command,
    pub checkout: &'a Utf8Path,
    /// Whether the error may go away with nothing done, as in a sandbox or a flaky test.
    pub may_be_fleeting: bool,
}

impl Failure<'_> {
    /// `earlier` is the command that failed in that case.
    pub(super) fn is_cured_by(&self, case: &Case, earlier: &Command) -> bool {
        let Some(passed) = case.passed.as_ref().and_then(command_of) else { return false };
        let failed = CommandLine::parse(&earlier.command);
        let is_bypass =
            |line: &str| adds_bypass(failed.commands(), CommandLine::parse(line).commands());
        if eddy_shell::is_boilerplate(&case.line)
            || case.omitted > 0
            || case.cure.iter().filter_map(command_of).chain([passed]).any(is_bypass)
        {
            return false;
        }
        if case.cure.is_empty() {
            // A script in the line was rewritten, which says nothing about another script.
            return case.changed_command
                && !has_script(&earlier.command)
                && self.has_what_was_dropped(&earlier.command, passed);
        }
        let is_related = case.cure.iter().any(|step| self.bears_on(step, &case.line));
        if Case::digest(&case.cure, usize::MAX, 0).len() > MAX_SUBJECTS
            || (self.may_be_fleeting && !is_related)
        {
            return false;
        }
        let edits = Vec::from_iter(case.cure.iter().filter_map(edit_of));
        let is_elsewhere = |(path, _): &(&str, &str)| {
            let file = ForeignPath::new(path);
            earlier.output.contains(file.name()) && !self.run.output.contains(file.name())
        };
        edits.is_empty()
            || ((is_related || is_same_work(&earlier.command, &self.run.command))
                && !edits.iter().any(is_elsewhere)
                && !edits.iter().all(|(path, diff)| self.has_edit(case, path, diff)))
    }

    /// Whether today's line has one of the words that the `failed` line lost before it `passed`,
    /// such as a wrong flag. It is true if that line only gained words.
    fn has_what_was_dropped(&self, failed: &str, passed: &str) -> bool {
        let [failed, passed, now] = [failed, passed, &self.run.command].map(|line| {
            let line = CommandLine::parse(line);
            BTreeSet::from_iter(line.commands().iter().flat_map(|command| command.words.clone()))
        });
        let dropped = &failed - &passed;
        dropped.is_empty() || !dropped.is_disjoint(&now)
    }

    /// Whether a step touches a file that the output names, or has a name from the `error` line.
    fn bears_on(&self, step: &CaseStep, error: &str) -> bool {
        match &step.detail {
            Detail::Command { command, .. } => names(error).any(|name| command.contains(name)),
            Detail::Edit { path, diff } => {
                self.run.output.contains(ForeignPath::new(path).name())
                    || names(error).any(|name| diff::hunks(diff).contains(name))
            }
            _ => false,
        }
    }

    /// Whether the checkout still has an edit, so that the error has come back in spite of it.
    fn has_edit(&self, case: &Case, path: &str, diff: &str) -> bool {
        let project = ForeignPath::new(case.summary.project.as_deref().unwrap_or_default());
        let Some(relative) = project.join(path).below(&project) else { return false };
        let file = self.checkout.join(relative);
        if !file.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES) {
            return false;
        }
        let Ok(content) = fs::read_to_string(file) else { return false };
        let has_all = |sign: char| {
            let lines = diff::hunks(diff).lines().filter_map(|line| line.strip_prefix(sign));
            let lines = Vec::from_iter(lines.map(str::trim).filter(|line| !line.is_empty()));
            let is_there = |line: &&str| content.lines().any(|own| own.trim() == *line);
            (!lines.is_empty()).then(|| lines.iter().all(is_there))
        };
        has_all('+') != Some(false) && has_all('-') != Some(true)
    }
}

/// The words of a message that are in quotes, or are spelled as only code is: `max_age`, `getUser`.
fn names(message: &str) -> impl Iterator<Item = &str> {
    let is_quoted =
        |word: &str| ['\'', '"', '`'].iter().any(|q| message.contains(&format!("{q}{word}{q}")));
    let is_code = |word: &str| {
        word.contains('_')
            || (word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase))
    };
    let words = message.split(|c: char| !c.is_alphanumeric() && !"_-./@".contains(c));
    words.filter(move |word| word.len() > 2 && (is_code(word) || is_quoted(word)))
}

fn command_of(step: &CaseStep) -> Option<&str> {
    match &step.detail {
        Detail::Command { command, .. } => Some(command),
        _ => None,
    }
}

fn edit_of(step: &CaseStep) -> Option<(&str, &str)> {
    match &step.detail {
        Detail::Edit { path, diff } => Some((path, diff)),
        _ => None,
    }
}

fn is_same_work(earlier: &str, now: &str) -> bool {
    let [earlier, now] = [earlier, now].map(|line| {
        Vec::from_iter(
            CommandLine::parse(line).jobs(str::to_owned).into_iter().filter(Job::is_work),
        )
    });
    earlier.iter().any(|old| now.iter().any(|new| old.covers(new) || new.covers(old)))
}

/// Whether a line has a script of several lines. A commit's message is none.
fn has_script(line: &str) -> bool {
    line.trim().contains('\n') && !line.contains("commit")
}
