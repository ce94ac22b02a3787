//! When two command lines are the same command.

use super::places::Places;
use super::shell::line::{self, Simple, Then};
use super::shell::path::join;
use super::shell::{is_one_of, program};

/// Programs that show or filter, and change nothing.
const ONLOOKERS: &str = "cat|bat|head|tail|less|more|wc|sort|uniq|cut|tr|nl|grep|egrep|rg|ag|findstr|\
    ls|dir|tree|pwd|which|where|type|stat|file|du|df|ps|echo|printf|printenv|true|sleep|clear|cls|\
    diff|jq|eddy|select-*|get-*|write-host|out-string";

const GIT_ONLOOKERS: &str = "status|diff|log|show|blame|grep|ls-files|rev-parse";

/// Flags that change only how much is printed, and how.
const COSMETIC_FLAGS: &str = "-v|-vv|-vvv|-q|-qq|--verbose|--quiet|--silent|--color*|--no-color|\
    --no-pager|--nocapture|--tb=*|--no-header|--reporter=*|--message-format=*|--stacktrace|--";

/// What a command line does, without what only sets the scene or trims the output.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Invocation {
    jobs: Vec<Job>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Job {
    folder: String,
    words: Vec<String>,
}

impl Invocation {
    /// Keeps every word, for telling apart the lines that someone could run again.
    pub fn as_typed(line: &str, folder: &str, places: &mut Places) -> Self {
        Self::new(line, folder, places, |words| Some(words.to_vec()))
    }

    /// Keeps what says which work is done: `CI=1 python -m pytest -v` is `pytest`.
    pub fn in_essence(line: &str, folder: &str, places: &mut Places) -> Self {
        Self::new(line, folder, places, essence)
    }

    /// Whether running this also runs `other`.
    pub fn includes(&self, other: &Self) -> bool {
        !other.jobs.is_empty() && other.jobs.iter().all(|job| self.jobs.contains(job))
    }

    fn new(
        line: &str,
        folder: &str,
        places: &mut Places,
        reduce: fn(&[String]) -> Option<Vec<String>>,
    ) -> Self {
        let mut parts = line::parse(line);
        let is_job = |part: &Simple| !is_onlooker(part) && !is_copier(part);
        if parts.len() > 1 && parts.iter().any(is_job) {
            parts.retain(is_job);
        }
        // The parts hold neither the text of a script on standard input nor the files of others.
        let is_told_by_parts =
            |part: &Simple| !part.redirected || !(line.contains('<') || shows(part));
        let jobs = parts.iter().map(|part| Job {
            folder: match part.dir.as_str() {
                "" => places.canonical(folder),
                dir => places.canonical(&join(folder, dir)),
            },
            words: if is_told_by_parts(part) {
                reduce(&part.words).unwrap_or_else(|| part.words.clone())
            } else {
                vec![line.trim().to_owned()]
            },
        });
        Self { jobs: jobs.collect() }
    }
}

/// Whether the line can exit with 0 though a program that does its work has failed.
pub(super) fn hides_exit_code(parts: &[Simple]) -> bool {
    let mut from_first_job = parts.iter().skip_while(|part| is_onlooker(part));
    from_first_job.any(|part| {
        part.then == Then::Regardless || (part.then == Then::Pipe && !is_onlooker(part))
    })
}

/// Whether the line only looks around.
pub(super) fn only_looks(line: &str) -> bool {
    line::parse(line).iter().all(is_onlooker)
}

fn is_onlooker(part: &Simple) -> bool {
    !part.redirected && shows(part)
}

fn is_copier(part: &Simple) -> bool {
    part.words[0] == "tee"
}

/// Whether the program only prints.
fn shows(part: &Simple) -> bool {
    let Some((program, args)) = program::unwrap(&part.words) else { return false };
    let has = |flags| args.iter().any(|arg| is_one_of(arg, flags));
    match program.as_str() {
        "git" => args
            .iter()
            .find(|arg| !arg.starts_with('-'))
            .is_some_and(|verb| is_one_of(verb, GIT_ONLOOKERS)),
        "sed" | "awk" => !has("-i*|--in-place*"),
        "find" => !has("-delete|-exec*"),
        program => is_one_of(program, ONLOOKERS),
    }
}

fn essence(words: &[String]) -> Option<Vec<String>> {
    let (program, mut args) = program::unwrap(words)?;
    if program == "npm" && args.first().is_some_and(|verb| is_one_of(verb, "run|run-script")) {
        args = &args[1..];
    }
    let args = args.iter().filter(|arg| !is_one_of(arg, COSMETIC_FLAGS));
    let (mut flags, names): (Vec<_>, Vec<_>) = args.partition(|arg| arg.starts_with('-'));
    flags.sort();
    let names = names.into_iter().map(|name| join("", name));
    Some([program].into_iter().chain(names).chain(flags.into_iter().cloned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn essence(line: &str) -> Invocation {
        Invocation::in_essence(line, "/nowhere/app", &mut Places::default())
    }

    #[test]
    fn trivial_differences_do_not_make_another_command() {
        for (a, b) in [
            ("pytest tests/", "CI=1 python3 -m pytest  -v './tests' 2>&1 | tail -20"),
            ("npm test", "cd /nowhere/app && npm run test -- --no-color"),
            (
                "cargo build --release --locked",
                "time cargo build --locked --release | tee build.log",
            ),
            ("cd web && make", "(cd ./web; make > out.log)"),
        ] {
            assert_eq!(essence(a), essence(b));
        }
    }

    #[test]
    fn other_work_is_another_command() {
        for (a, b) in [
            ("pytest tests/a.py", "pytest tests/b.py"),
            ("pytest", "pytest --version"),
            ("npm test", "cd web && npm test"),
            ("make test", "echo make test"),
            ("python -c 'import a'", "python -c 'import b'"),
            ("python - <<E\nimport a\nE", "python - <<E\nimport b\nE"),
            ("psql < a.sql", "psql < b.sql"),
            ("echo 1 > a", "echo 1 > b"),
        ] {
            assert!(!essence(b).includes(&essence(a)), "{a}");
        }
        assert!(essence("npm install && npm test").includes(&essence("npm test")));
    }

    #[test]
    fn tells_looking_from_changing() {
        assert!(
            ["git --no-pager diff | head", "sed -n 1,5p a 2>/dev/null"].into_iter().all(only_looks)
        );
        assert!(!["sed -i s/a/b/ a", "echo a >> .env", "git stash"].into_iter().any(only_looks));
    }
}
