//! What a command is for, whatever its spelling, so that a later run can be matched with it.

use serde::{Deserialize, Serialize};
use trajectory_format::ForeignPath;

use crate::launchers;
use crate::parse::{SimpleCommand, file_name};
use crate::programs::{self, Check, Flag, Role};

/// One piece of work that a command does. `make lint test` does two.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    /// The program's usual name and its verb: `cargo test`, or `npm build` for `pnpm run build`.
    pub tool: String,
    /// What it is for.
    pub role: Role,
    /// The folder, as the caller located it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub dir: String,
    /// The files or names that it works on; none means all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<String>,
    /// Each of these narrows it further.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    filters: Vec<String>,
    /// The checks that a script was seen to run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inner: Vec<Job>,
    /// Whether it failed because it was mistyped, or started in the wrong folder.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub miscalled: bool,
}

impl Job {
    /// The kind of check that it is.
    pub fn check(&self) -> Option<Check> {
        match self.role {
            Role::Check(check) => Some(check),
            _ => None,
        }
    }

    /// Whether its failure leaves work open, unlike that of a look or a chore.
    pub fn is_work(&self) -> bool {
        self.role >= Role::Work
    }

    /// Whether it shows what a run elsewhere printed, such as a job of CI or a container.
    pub fn reads_log(&self) -> bool {
        matches!(self.tool.as_str(), "gh run view" | "gh run watch" | "gh pr checks" | "journalctl")
            || self.tool.ends_with(" logs")
    }

    /// Whether files, names or filters limit it to a part of the work.
    pub fn is_partial(&self) -> bool {
        !self.targets.is_empty() || !self.filters.is_empty()
    }

    /// Whether a run of this job does all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.covers_directly(other)
            || self.inner.iter().any(|inner| inner.covers(other))
            || (!other.inner.is_empty() && other.inner.iter().all(|inner| self.covers(inner)))
    }

    /// Whether a pass of this job settles the failure of `failed`: it covers that job, or is the
    /// right call after a wrong one.
    pub fn mends(&self, failed: &Self) -> bool {
        let is_second_try = match failed.role {
            Role::Check(_) => self.role == failed.role,
            _ => self.is_work() && self.program() == failed.program() && !self.installs(),
        };
        self.covers(failed) || (failed.miscalled && failed.is_work() && is_second_try)
    }

    /// Whether this job, run soon after `failed`, looks like another way to the same end: a part of
    /// the failed check, the same program, or another program on the same things. Unlike
    /// [`mends`](Self::mends), it proves nothing.
    pub fn takes_over(&self, failed: &Self) -> bool {
        let (own, others) = (self.operands(), failed.operands());
        let shared = others.iter().filter(|operand| own.contains(operand)).count();
        let has_same_operands = shared > 0 && 2 * shared >= others.len();
        match failed.role {
            Role::Check(_) => {
                self.role == failed.role && (failed.covers(self) || has_same_operands)
            }
            Role::Look => self.tool == failed.tool && has_same_operands,
            _ => {
                self.role != Role::Look && (self.program() == failed.program() || has_same_operands)
            }
        }
    }

    /// Whether [`mends`](Self::mends) could hold once the output of this job's run is known. It
    /// saves loading the runs that cannot matter.
    pub fn may_mend(&self, failed: &Self) -> bool {
        self.mends(failed) || (self.is_script() && self.check().and(failed.check()).is_some())
    }

    /// The jobs of one simple command, with folders as the line spells them.
    pub fn all_of(command: &SimpleCommand) -> Vec<Self> {
        let (program, args) = launchers::unwrap(&command.words);
        let mut job = Self { dir: command.dir.clone(), ..Self::default() };
        let mut names = job.read_flags(&program, args);
        let known = programs::role_of_program(&program, args);
        names.retain(|name| !programs::takes_tasks(&program) || !name.contains('='));
        if known.is_none() && programs::takes_tasks(&program) && !names.is_empty() {
            let tasks = names.iter().filter(|task| *task != "clean" || names.len() == 1);
            return tasks.map(|task| job.clone().with_task(&program, task, args)).collect();
        }
        let (program, verb) = take_verb(program, &mut names);
        job.tool = format!("{program} {verb}").trim_end().to_owned();
        job.role = known
            .or_else(|| programs::role_of_program(&program, args))
            .unwrap_or_else(|| programs::role_of_verb(&program, &verb, args));
        if job.role == Role::Look && !command.outputs.is_empty() {
            job.role = Role::Chore;
        }
        if job.check().is_none() || program == "docker" {
            job.filters.retain(|filter| filter == "--dry-run" || filter == "--list");
        }
        job.targets = match job.role {
            // Little is known of these, so only the very same command does their work.
            Role::Look | Role::Chore => {
                job.dir.clone_from(&command.dir);
                [args, &command.inputs, &command.outputs].concat()
            }
            // A second try at these has other arguments, and settles the first.
            Role::Work if program == "git" || verb.ends_with("create") || job.installs() => vec![],
            Role::Work if program == "gh" => args.iter().skip(2).take(1).cloned().collect(),
            Role::Work => [names, destinations(args), command.inputs.clone()].concat(),
            Role::Check(_) => {
                let all = ["", "...", "run", "tests", "test", "spec", "discover"];
                names.into_iter().filter(|name| !all.contains(&name.as_str())).collect()
            }
        };
        vec![job]
    }

    pub(crate) fn located(self, locate: &mut impl FnMut(&str) -> String) -> Self {
        Self { dir: locate(&self.dir), ..self }
    }

    /// Whether both come from the same command, whatever a run of it has shown since.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (&self.tool, &self.dir, &self.targets, &self.filters)
            == (&other.tool, &other.dir, &other.targets, &other.filters)
    }

    pub(crate) fn program(&self) -> &str {
        self.tool.split(' ').next().unwrap_or_default()
    }

    pub(crate) fn is_test(&self) -> bool {
        self.check() == Some(Check::Tests)
    }

    /// Whether a line of output is a message of this job's program, such as `ls: cannot access`.
    pub(crate) fn wrote(&self, line: &str) -> bool {
        line.strip_prefix(self.program()).is_some_and(|rest| rest.starts_with(": "))
    }

    pub(crate) fn is_script(&self) -> bool {
        programs::runs_scripts(self.program())
    }

    /// Records those of the `echoed` jobs that this script can have run.
    pub(crate) fn adopt(&mut self, echoed: &[Self]) {
        for job in echoed {
            // A line of output may merely look like a command, or be another script's echo.
            let is_known = programs::takes_verb(job.program())
                || programs::role_of_program(job.program(), &[]).is_some();
            let fits = job.role == self.role || self.check() == Some(Check::Mixed);
            if is_known && fits && job.check().is_some() {
                let mut job = job.clone();
                job.dir = ForeignPath::new(&self.dir).join(&job.dir).into();
                job.filters.extend_from_slice(&self.filters);
                self.inner.push(job);
            }
        }
    }

    /// The last names of the things that it works on.
    fn operands(&self) -> Vec<&str> {
        let named = self.targets.iter().chain(&self.filters).filter(|it| !it.starts_with('-'));
        named.map(|operand| file_name(operand)).filter(|name| name.len() > 2).collect()
    }

    /// Whether it installs packages.
    pub fn installs(&self) -> bool {
        self.tool.ends_with(" install") || self.tool.ends_with(" add")
    }

    fn covers_directly(&self, other: &Self) -> bool {
        if self.tool != other.tool && !programs::includes(&self.tool, &other.tool) {
            return false;
        }
        if !self.filters.iter().all(|filter| other.filters.contains(filter)) {
            return false;
        }
        // Relative folders need some common root to be compared under.
        let [own, others] = [self, other].map(|job| ForeignPath::new("/root").join(&job.dir));
        // Git acts on the whole repository from any folder of it.
        if self.program() == "git" && self.is_work() {
            return others.below(&own).or(own.below(&others)).is_some();
        }
        // A script's name means something else in each folder; a test runner descends.
        let descends = self.check().is_some() && !self.is_script();
        let Some(below) = others.below(&own).filter(|rest| descends || rest.is_empty()) else {
            return false;
        };
        let is_named = |target: &str| {
            let path = ForeignPath::new(&below).join(target);
            self.targets.iter().any(|own| is_part(own, path.as_str()))
        };
        match self.role {
            Role::Look | Role::Chore => self.targets == other.targets,
            Role::Work => other.targets.iter().all(|target| self.targets.contains(target)),
            Role::Check(_) if other.targets.is_empty() => self.targets.is_empty() || is_named(""),
            Role::Check(_) => {
                self.targets.is_empty() || other.targets.iter().all(|target| is_named(target))
            }
        }
    }

    /// Takes in what the flags say, and returns the other arguments.
    fn read_flags(&mut self, program: &str, args: &[String]) -> Vec<String> {
        let mut names = Vec::new();
        let mut args = args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            if !arg.starts_with(['-', '+']) {
                if arg.parse::<f32>().is_err() {
                    names.push(ForeignPath::new(arg.trim_end_matches("/...")).into());
                }
                continue;
            }
            let (flag, joined) =
                arg.split_once('=').map_or((arg, None), |(flag, value)| (flag, Some(value)));
            let mut value = || joined.or_else(|| args.next()).unwrap_or_default();
            let dir = || ForeignPath::new(&self.dir);
            match programs::flag(program, flag) {
                Some(Flag::Folder) => self.dir = dir().join(value()).into(),
                Some(Flag::Manifest) => self.dir = dir().join(value()).join("..").into(),
                Some(Flag::Include) => self.filters.push(value().to_owned()),
                Some(Flag::Exclude) => self.filters.push(format!("!{}", value())),
                Some(Flag::Narrow) => self.filters.push(flag.to_owned()),
                Some(Flag::Value) => _ = value(),
                None => {}
            }
        }
        self.filters.retain(|filter| !matches!(filter.as_str(), "" | "." | "tsconfig.json"));
        names
    }

    fn with_task(mut self, program: &str, task: &str, args: &[String]) -> Self {
        let (module, task) =
            task.rsplit_once(':').filter(|_| program == "gradle").unwrap_or(("", task));
        if !module.is_empty() {
            self.filters.push(module.to_owned());
        }
        self.tool = format!("{program} {task}");
        self.role = programs::role_of_verb(program, task, args).max(Role::Work);
        self
    }
}

/// Takes the verb out of `names`, and returns it after the program that it belongs to.
fn take_verb(program: String, names: &mut Vec<String>) -> (String, String) {
    if !programs::takes_verb(&program) || names.is_empty() {
        return (program, String::new());
    }
    let verb = names.remove(0);
    let is_checker = matches!(programs::role_of_program(&verb, &[]), Some(Role::Check(_)));
    let verb = match (program.as_str(), verb.as_str()) {
        ("npm", "run" | "run-script" | "exec")
        | ("turbo" | "mise", "run")
        | ("docker", "compose")
        | ("uv", "pip") => return take_verb(program, names),
        // `yarn jest` runs the program of that name.
        ("npm", "biome" | "playwright" | "vite" | "turbo") => return take_verb(verb, names),
        ("npm", _) if is_checker => return (verb, String::new()),
        ("npm", "t") | ("cargo", "t" | "nextest") => "test".to_owned(),
        ("npm", "i" | "ci" | "add") => "install".to_owned(),
        ("gh", _) if verb != "api" && !names.is_empty() => format!("{verb} {}", names.remove(0)),
        _ => verb,
    };
    (program, verb)
}

/// The values of the flags that say where a command acts.
fn destinations(args: &[String]) -> Vec<String> {
    let values = args.iter().enumerate().filter_map(|(index, arg)| {
        let (flag, value) = arg.split_once('=').or_else(|| Some((arg, args.get(index + 1)?)))?;
        programs::names_destination(flag).then(|| value.to_owned())
    });
    values.collect()
}

/// Whether `name` is a whole part of `target`: `tests/api` of `tests/api/test_x.py::test_y`.
fn is_part(name: &str, target: &str) -> bool {
    target.match_indices(name).any(|(at, _)| {
        !target[..at].ends_with(char::is_alphanumeric)
            && !target[at + name.len()..].starts_with(char::is_alphanumeric)
    })
}
