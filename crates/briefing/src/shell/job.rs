//! What a command is for, whatever its spelling, so that a later run can be matched with it.

use serde::{Deserialize, Serialize};

use super::line::Simple;
use super::program;
use super::tools::{
    BUILDERS, FOLDER_FLAGS, GIT_WORK, INCLUDES, LINTERS, PICKING_FLAGS, PICKING_SWITCHES,
    PLACE_FLAGS, PROBES, PROBING_VERBS, SCRIPT_RUNNERS, TESTERS, TYPE_CHECKERS, VALUE_FLAGS,
    WITH_TASKS, WITH_VERB,
};
use crate::text::{Words, is_one_of, path};

/// The kinds of commands that tell whether the work is sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Check {
    Tests,
    Build,
    Lint,
    Types,
    /// A project's own mixture, such as `make check`.
    Mixed,
}

/// One piece of work that a command does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Job {
    /// The program and its verb.
    pub(crate) tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) check: Option<Check>,
    /// The folder, relative to the project.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) dir: String,
    /// The files or names that it works on; none means all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<String>,
    /// Each of these narrows it further.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    filters: Vec<String>,
    /// The checks that a script was seen to run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) inner: Vec<Job>,
}

impl Job {
    /// The jobs of one simple command; none if it only looks around.
    pub(super) fn all_of(command: &Simple) -> Vec<Self> {
        let Some((program, args)) = program::unwrap(&command.words) else { return Vec::new() };
        let asks = args.iter().any(|arg| is_one_of(arg, "--version|-version|--help"));
        if asks || is_one_of(&program, PROBES) {
            return Vec::new();
        }
        let mut job = Self { dir: command.dir.clone(), ..Self::default() };
        let mut names = job.read_flags(&program, args);
        if is_one_of(&program, WITH_TASKS) && !names.is_empty() {
            let tasks = names.iter().filter(|task| *task != "clean" && !task.contains('='));
            return tasks.map(|task| job.clone().task(&program, task)).collect();
        }
        let verb = take_verb(&program, &mut names);
        if is_one_of(&verb, PROBING_VERBS) || (program == "git" && !is_one_of(&verb, GIT_WORK)) {
            return Vec::new();
        }
        // `yarn jest` runs the program of that name.
        let (program, verb) = match program.as_str() {
            "npm" if is_tool(&verb) => (verb, String::new()),
            _ => (program, verb),
        };
        job.check = check_of(&program, &verb)
            .or_else(|| args.iter().any(|arg| arg == "--check").then_some(Check::Lint));
        job.tool = format!("{program} {verb}").trim_end().to_owned();
        if job.check.is_some() {
            names.retain(|name| !is_one_of(name, "|...|run|tests|test|spec|discover"));
        } else if program == "git" || is_one_of(&verb, "install|add") {
            // A second try at these has other arguments, and settles the first.
            names.clear();
        } else {
            let places = args.iter().zip(args.iter().skip(1).map(Some).chain([None])).filter_map(
                |(arg, next)| {
                    let (flag, value) =
                        arg.split_once('=').or(next.map(|next| (arg.as_str(), next.as_str())))?;
                    is_one_of(flag, PLACE_FLAGS).then(|| value.to_owned())
                },
            );
            names.extend(places);
        }
        if job.check.is_none() || program == "docker" {
            job.filters.retain(|filter| filter == "--dry-run");
        }
        job.targets = names;
        vec![job]
    }

    /// Whether a run of this job does all that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.covers_directly(other)
            || self.inner.iter().any(|inner| inner.covers(other))
            || (!other.inner.is_empty() && other.inner.iter().all(|inner| self.covers(inner)))
    }

    /// Whether this could be a second try at `other`, after that was called wrongly.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        self.program() == other.program() || (self.check.is_some() && self.check == other.check)
    }

    fn program(&self) -> &str {
        self.tool.split(' ').next().unwrap_or_default()
    }

    pub(super) fn is_script(&self) -> bool {
        is_one_of(self.program(), SCRIPT_RUNNERS)
    }

    /// Tells a real echo from a line of output that merely looks like a command.
    pub(super) fn is_known_tool(&self) -> bool {
        is_tool(self.program()) || is_one_of(self.program(), WITH_VERB)
    }

    /// `inner` as run by this script: in its folder, and as narrow.
    pub(super) fn running(&self, mut inner: Self) -> Self {
        inner.dir = path::join(&self.dir, &inner.dir);
        inner.filters.extend_from_slice(&self.filters);
        inner
    }

    fn covers_directly(&self, other: &Self) -> bool {
        let includes = |(wider, narrower): &(&str, &str)| {
            is_one_of(&self.tool, wider) && is_one_of(&other.tool, narrower)
        };
        if self.tool != other.tool && !INCLUDES.iter().any(includes) {
            return false;
        }
        if !self.filters.iter().all(|filter| other.filters.contains(filter)) {
            return false;
        }
        // A script's name means something else in each folder; a test runner descends.
        let descends = self.check.is_some() && !self.is_script();
        let below = path::below(&self.dir, &other.dir).filter(|rest| descends || rest.is_empty());
        let Some(below) = below else { return false };
        if self.check.is_none() {
            return other.targets.iter().all(|target| self.targets.contains(target));
        }
        let is_named =
            |target: &str| self.targets.iter().any(|own| names(own, &path::join(below, target)));
        self.targets.is_empty()
            || is_named("")
            || (!other.targets.is_empty() && other.targets.iter().all(|target| is_named(target)))
    }

    /// Takes in what the flags say, and returns the other arguments.
    fn read_flags(&mut self, program: &str, args: &[String]) -> Vec<String> {
        let mut names = Vec::new();
        let mut args = args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            if !arg.starts_with(['-', '+']) {
                if arg.parse::<f32>().is_err() {
                    names.push(path::join("", arg.trim_end_matches("/...")));
                }
                continue;
            }
            let (flag, joined) =
                arg.split_once('=').map_or((arg, None), |(flag, value)| (flag, Some(value)));
            let mut value = || joined.or_else(|| args.next()).unwrap_or_default();
            let picks = is_one_of(flag, PICKING_FLAGS)
                || is_one_of(&format!("{program} {flag}"), "npm -w|npm --workspace|gradle -x");
            if is_one_of(flag, FOLDER_FLAGS) {
                self.dir = path::join(&self.dir, value());
            } else if flag == "--manifest-path" {
                self.dir = path::join(&self.dir, &format!("{}/..", value()));
            } else if is_one_of(flag, VALUE_FLAGS) || (program, flag) == ("pytest", "-p") {
                value();
            } else if picks {
                let is_exclusion = is_one_of(flag, "-x|-skip|--skip|--exclude|--ignore|--deselect");
                self.filters.push(format!("{}{}", if is_exclusion { "!" } else { "" }, value()));
            } else if is_one_of(flag, PICKING_SWITCHES) {
                self.filters.push(flag.to_owned());
            }
        }
        self.filters.retain(|filter| !is_one_of(filter, "|tsconfig.json|."));
        names
    }

    fn task(mut self, program: &str, task: &str) -> Self {
        let (module, task) =
            task.rsplit_once(':').filter(|_| program == "gradle").unwrap_or(("", task));
        self.filters.extend((!module.is_empty()).then(|| module.to_owned()));
        self.tool = format!("{program} {task}");
        self.check = match task {
            "all" => Some(Check::Build),
            "install" if program == "mvn" => Some(Check::Mixed),
            _ => check_named(task),
        };
        self
    }
}

fn take_verb(program: &str, names: &mut Vec<String>) -> String {
    if !is_one_of(program, WITH_VERB) || names.is_empty() {
        return String::new();
    }
    let verb = names.remove(0);
    match (program, verb.as_str()) {
        ("npm", "run" | "run-script")
        | ("docker", "compose")
        | ("uv", "pip")
        | ("turbo", "run") => take_verb(program, names),
        ("npm", "t") | ("cargo", "t" | "nextest") => "test".to_owned(),
        ("npm", "i" | "ci" | "add") => "install".to_owned(),
        _ => verb,
    }
}

fn is_tool(program: &str) -> bool {
    [TESTERS, LINTERS, TYPE_CHECKERS].iter().any(|tools| is_one_of(program, tools))
}

fn check_of(program: &str, verb: &str) -> Option<Check> {
    let known = [
        (TESTERS, Check::Tests),
        (LINTERS, Check::Lint),
        (TYPE_CHECKERS, Check::Types),
        (BUILDERS, Check::Build),
    ];
    match (program, verb) {
        (_, "format") => None,
        ("cargo", "check") => Some(Check::Build),
        _ => known
            .into_iter()
            .find_map(|(programs, check)| is_one_of(program, programs).then_some(check))
            .or_else(|| check_named(if verb.is_empty() { program } else { verb })),
    }
}

/// The check that a verb, a task or a script's file name stands for.
fn check_named(name: &str) -> Option<Check> {
    let words = Words::of(&name.replace('_', " "));
    [
        ("test*|spec|specs|e2e|unit", Check::Tests),
        ("typecheck|type check|types|tsc", Check::Types),
        ("lint*|clippy|vet|analyze|ktlint*|detekt|credo", Check::Lint),
        ("build|compile*|assemble*|package", Check::Build),
        ("check|verify|validate|ci", Check::Mixed),
    ]
    .into_iter()
    .find_map(|(names, check)| words.has(names).then_some(check))
}

/// Whether `name` is a whole part of `target`: `tests/api` of `tests/api/test_x.py::test_y`.
fn names(name: &str, target: &str) -> bool {
    target.match_indices(name).any(|(at, _)| {
        !target[..at].ends_with(char::is_alphanumeric)
            && !target[at + name.len()..].starts_with(char::is_alphanumeric)
    })
}
