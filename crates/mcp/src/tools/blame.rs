//! `blame`: the conversations behind a file, a line or a commit.

use camino::Utf8Path;
use eddy::work::{Blame, Blamed, Quote};

use super::{Call, OFFSET, PROJECT, Parameter, Tool};
use crate::answer::{Answer, changes, heading, line};
use crate::error::Refusal;

pub(super) const TOOL: Tool = Tool {
    name: "blame",
    description: "Why code is as it is: the request, reason and commit.",
    required: Some(Parameter::text("path", "FILE, FILE:LINE or commit hash")),
    optional: &[PROJECT, OFFSET],
    writes: false,
    answer,
};

/// How many requests of a conversation are told, and how many steps of each are named.
const REQUESTS: usize = 2;
const NAMED_EDITS: usize = 12;

fn answer(call: Call<'_>) -> Result<String, Refusal> {
    let mut question = call.question("path", 6)?;
    question.text = crate::scope::expanded(call.eddy, &question.text);
    let project = call.scope.project.as_ref().map(|project| project.checkout());
    let base = call.scope.folder.as_deref();
    let is_file = base.or(project).is_some_and(|folder| folder.join(&question.text).exists());
    let is_commit = eddy_shell::is_hash(&question.text) && !is_file;
    let blame = match is_commit {
        true => call.memory.blame_commit(&question, base)?,
        false => call.memory.blame(&question, base)?,
    };
    if !is_commit && Utf8Path::new(&blame.path).is_dir() {
        return Err(Refusal("`path` is a folder. Name a file in it.".to_owned()));
    }
    let mut answer = Answer::default();
    if let Some(commit) = &blame.commit {
        let title = if is_commit { "Commit" } else { "The line was last changed in" };
        answer.push(&format!("{title} {}", line(&commit.headline(), 160)));
    }
    let (none, some) = match blame.line {
        Some(_) => ("No recorded edit wrote this line", "The edit that wrote this line"),
        None if is_commit => ("No conversation wrote or made this commit", "The work behind it"),
        None if blame.by_ending => ("", "The latest work on files whose path ends so"),
        None => ("No conversation changed this file", "The latest work on this file"),
    };
    if blame.conversations.is_empty() {
        return Ok(answer.finish(&call.scope.nothing(none)));
    }
    answer.push(&format!("{some} {}. `read` shows a step's diff.", call.scope.place()));
    if !blame.former_paths.is_empty() {
        answer.push(&format!("Renamed from {}", line(&blame.former_paths.join(", "), 240)));
    }
    let entries = blame.conversations.iter().map(|blamed| entry(&call, &blame, blamed));
    Ok(answer.list(&entries.collect::<Result<Vec<_>, _>>()?, question.offset, blame.more))
}

fn entry(call: &Call<'_>, blame: &Blame, blamed: &Blamed) -> Result<String, Refusal> {
    let mut lines = vec![heading(call.memory, &blamed.summary, &call.eddy.zone())?];
    let quoted = |label: &str, quote: &Option<Quote>| {
        quote.as_ref().map(|it| format!("step={} {label}: {}", it.step, line(&it.text, 280)))
    };
    let top = blamed.summary.project.as_deref().unwrap_or_default();
    for work in blamed.work().take(REQUESTS) {
        lines.extend(quoted("asked", &work.0[0].request));
        lines.extend(quoted("reason", &work.0[0].reason));
        let steps: Vec<_> =
            work.0.iter().take(NAMED_EDITS).rev().map(|it| it.step.to_string()).collect();
        let extent = work.extent(top, blame.has_several_files());
        lines.push(format!("step={} {}", steps.join(","), line(&extent, 300)));
        if blame.line.is_some() {
            lines.push(changes(&work.0[0].diff, 1200));
        }
        let others = work.commits().into_iter().filter(|it| Some(*it) != blame.commit.as_ref());
        lines.extend(others.take(2).map(|it| format!("commit {}", line(&it.headline(), 120))));
    }
    let earlier = blamed.work().skip(REQUESTS).take(NAMED_EDITS);
    let earlier: Vec<_> = earlier.map(|work| work.0[0].step.to_string()).collect();
    if !earlier.is_empty() {
        lines.push(format!("Edits for earlier requests at steps {}", earlier.join(", ")));
    }
    lines.extend(quoted("asked", &blamed.request));
    lines.extend(blamed.committed.map(|step| format!("step={step} made the commit")));
    Ok(lines.join("\n"))
}
