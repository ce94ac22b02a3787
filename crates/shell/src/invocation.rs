//! Takes a command line apart into the commands that someone could run again.
//!
//! Agents chain commands and trim their output for the moment:
//! `cd web && npm test 2>&1 | tail -5; git commit -m "Round totals"`. What can be reused of that is
//! `npm test` in `web`, and `git commit -m "…"`.

use trajectory_format::{Body, Step};

use crate::messages::{self, MAX_ARGUMENT_BYTES, Word};
use crate::parse::{Operator, SimpleCommand, parse};
use crate::{Job, Role, Run, Verdict, launchers, programs};

/// A command of a line, with the pipeline and the variables that it needs, and nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invocation {
    /// What to type. A message or here-document stands as `…`.
    pub text: String,
    /// Where earlier `cd`s of the line led; empty if there was none.
    pub dir: String,
    /// The [`Job::tool`] of each of its jobs, a space apart.
    pub tool: String,
    /// The words of `text` without their quotes, other than messages.
    pub words: Vec<String>,
    /// What it is for.
    pub role: Role,
    /// Whether it removes data, ends a process or overrides a safeguard.
    pub destroys: bool,
    /// Whether the shell went on without waiting for it.
    pub is_detached: bool,
    /// How this part of the line ended. It is never `Canceled`.
    pub verdict: Verdict,
}

impl Invocation {
    /// The invocations that a step started. Reading files or help, staging, inline scripts
    /// and the bodies of loops serve only the moment, and are left out.
    pub fn all_of(step: &Step) -> Vec<Self> {
        let Body::Command(recorded) = &step.body else { return Vec::new() };
        let commands = parse(&recorded.command);
        let run = std::cell::LazyCell::new(|| Run::of(step, str::to_owned));
        let mut setup: Vec<&SimpleCommand> = Vec::new();
        let mut found = Vec::new();
        for pipeline in commands.split_inclusive(|command| command.then != Operator::Pipe) {
            if is_setup(&pipeline[0]) {
                setup.push(&pipeline[0]);
            } else if let Some((needed, jobs)) = without_filters(pipeline)
                && let Some(verdict) = run.as_ref().and_then(|run| verdict(run, &jobs))
            {
                found.extend(Self::new(&setup, needed, &jobs, verdict));
            }
        }
        found
    }

    fn new(
        setup: &[&SimpleCommand],
        pipeline: &[SimpleCommand],
        jobs: &[Job],
        verdict: Verdict,
    ) -> Option<Self> {
        let main = pipeline.last()?;
        let mut words = Vec::new();
        let each = pipeline.iter().map(|command| reusable(command, &mut words));
        let mut text = each.collect::<Vec<_>>().join(" | ");
        for earlier in setup.iter().rev().filter(|earlier| earlier.wsl == main.wsl) {
            let is_used = variable(earlier).is_none_or(|name| uses(&text, name));
            if is_used && earlier.words[0] == "for" {
                return None;
            } else if is_used {
                text = format!("{} && {text}", reusable(earlier, &mut Vec::new()));
            }
        }
        let mut dir = main.dir.clone();
        if dir.contains('$') {
            return None;
        }
        if !main.wsl.is_empty() {
            if !dir.is_empty() {
                text = format!("cd {} && {text}", quoted(&std::mem::take(&mut dir)));
            }
            text = format!("{} {}", main.wsl, quoted(&text));
            words.insert(0, "wsl".to_owned());
        }
        let role = jobs.iter().map(|job| job.role).max()?;
        let tool = jobs.iter().map(|job| job.tool.as_str()).collect::<Vec<_>>().join(" ");
        let destroys =
            matches!(role, Role::Chore | Role::Work) && programs::destroys(&tool, &words);
        let is_detached = main.then == Operator::Background;
        Some(Self { text, dir, tool, words, role, destroys, is_detached, verdict })
    }
}

/// Whether a command prepares the shell for those after it.
fn is_setup(command: &SimpleCommand) -> bool {
    let (program, args) = launchers::unwrap(&command.words);
    match &*program {
        "export" | "unset" | "source" | "." | "activate" | "activate.ps1" | "for" => true,
        "nvm" | "fnm" | "conda" => {
            args.first().is_some_and(|verb| verb == "use" || verb == "activate")
        }
        _ => program == "set" && command.words[0] != "set",
    }
}

/// The variable that a loop or an assignment sets for the shell alone. `None` for any other
/// setup, which reaches the programs that follow.
fn variable(setup: &SimpleCommand) -> Option<&str> {
    let first = setup.words[0].as_str();
    match setup.words.get(1).map(String::as_str) {
        _ if first.starts_with("$env:") => None,
        name if first == "for" => name,
        Some("=") => Some(first.trim_start_matches('$')),
        _ => first.split_once('=').map(|(name, _)| name.trim_start_matches('$')),
    }
}

fn uses(text: &str, variable: &str) -> bool {
    text.split('$').skip(1).any(|after| {
        let rest = after.trim_start_matches('{').strip_prefix(variable);
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    })
}

/// A pipeline up to the command that does its work, and that command's jobs.
fn without_filters(pipeline: &[SimpleCommand]) -> Option<(&[SimpleCommand], Vec<Job>)> {
    let is_filter = |job: &Job| {
        let changes_more = job.tool == "xargs" && job.role != Role::Look;
        (job.role == Role::Look || job.tool == "eval" || programs::reads_files(&job.tool))
            && !changes_more
    };
    let mut each: Vec<_> = pipeline.iter().map(Job::all_of).collect();
    let main = each.iter().rposition(|jobs| !jobs.iter().all(is_filter)).unwrap_or(0);
    let jobs = each.swap_remove(main);
    let is_one_off = |job: &Job| {
        matches!(job.tool.as_str(), "eval" | "which" | "git add")
            || programs::reads_files(&job.tool)
    };
    if pipeline[main].words.iter().any(|word| word == "--help" || word == "--version")
        || jobs.iter().any(|job| job.tool.contains(" help"))
    {
        return None;
    }
    (main > 0 || !jobs.iter().any(is_one_off)).then_some((&pipeline[..=main], jobs))
}

/// `None` if the line ended before these jobs began.
fn verdict(run: &Run, jobs: &[Job]) -> Option<Verdict> {
    let is_among = |list: &[Job], job: &Job| list.iter().any(|listed| listed.is_same(job));
    if jobs.iter().any(|job| is_among(&run.failed, job)) {
        Some(Verdict::Failed)
    } else if jobs.iter().all(|job| is_among(&run.passed, job)) {
        Some(Verdict::Passed)
    } else {
        jobs.iter().any(|job| is_among(&run.unknown, job)).then_some(Verdict::Unknown)
    }
}

/// A command without its messages. Its other words are added to `words`.
fn reusable(command: &SimpleCommand, words: &mut Vec<String>) -> String {
    let is_echo = programs::is_silent(&command.words[0]);
    let mut shown = Vec::new();
    for word in messages::words(command) {
        shown.push(match word {
            Word::Code(_, plain) if is_echo && plain.contains(' ') => "\"…\"".to_owned(),
            // So much code may well carry a message.
            Word::Code(typed, _) if typed.len() > MAX_ARGUMENT_BYTES => typed.to_owned(),
            Word::Code(typed, plain) => {
                words.push(plain);
                typed.to_owned()
            }
            Word::Message(name, _) => name + "\"…\"",
        });
    }
    shown.join(" ") + &command.redirections
}

/// One word for a POSIX shell.
fn quoted(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "/~._-".contains(c)) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
