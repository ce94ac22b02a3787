//! The one table of what is known about programs, their verbs and their flags.

use crate::bypass::Bypass;
use serde::{Deserialize, Serialize};

/// What a job is for. Later variants matter more when a line has several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It changes nothing: `cat`, `git status`, a plain `curl`.
    Look,
    /// It may change something, but its failure leaves no work open: `rm`, `git add`, `psql`, an
    /// inline script.
    Chore,
    /// Anything else that is no check: `git push`, `npm install`, `./deploy.sh`.
    #[default]
    Work,
    /// It tells whether the work is sound.
    Check(Check),
}

/// The kinds of commands that tell whether the work is sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    /// Runs tests.
    Tests,
    /// Compiles or packages.
    Build,
    /// Runs a linter, or checks the formatting.
    Lint,
    /// Checks types.
    Types,
    /// A project's own mixture, such as `make check`.
    Mixed,
}

/// The role of a program whose name, with its flags, settles it.
#[rustfmt::skip]
pub(crate) fn role_of_program(program: &str, args: &[String]) -> Option<Role> {
    let has = |starts: &[&str]| args.iter().any(|arg| starts.iter().any(|it| arg.starts_with(it)));
    Some(match program {
        _ if args.iter().any(|arg| matches!(&**arg, "--version" | "-version" | "--help")) => Role::Look,
        "sed" | "awk" | "yq" if has(&["-i", "--in-place"]) => Role::Chore,
        "find" | "fd" if has(&["-delete", "-exec", "--exec"]) => Role::Chore,
        "curl" if has(&["-X", "-d", "-F", "-T", "-O", "--request", "--data", "--json", "--form"]) => Role::Chore,
        "curl" if has(&["-o", "--output"]) && !has(&["/dev/null"]) => Role::Chore,
        "xargs" if args.iter().any(|arg| matches!(&**arg, "grep" | "rg" | "cat" | "wc" | "ls")) => Role::Look,
        "gofmt" if !has(&["-w"]) => Role::Check(Check::Lint),
        _ if answers(program) || is_harmless(program) => Role::Look,

        "sed" | "awk" | "find" | "fd" | "ls" | "dir" | "tree" | "bat" | "less" | "more" | "wc" | "sort"
        | "uniq" | "cut" | "tr" | "nl" | "jq" | "yq" | "comm" | "column" | "xxd" | "od" | "hexdump"
        | "strings" | "base64" | "shasum" | "sha256sum" | "md5sum" | "stat" | "file" | "du" | "df"
        | "ps" | "netstat" | "ss" | "dig" | "nslookup" | "curl" | "env" | "printenv" | "pwd" | "date"
        | "whoami" | "id" | "uname" | "hostname" | "realpath" | "readlink" | "basename" | "dirname"
        | "man" | "json.tool" | "journalctl" | "eddy" | "false" | "where-object" | "foreach-object" | "sort-object"
        | "measure-object" => Role::Look,
        _ if ["get-", "select-", "format-"].iter().any(|verb| program.starts_with(verb))
            && !program.contains('.') => Role::Look,

        "mkdir" | "touch" | "rm" | "rmdir" | "del" | "cp" | "mv" | "ln" | "chmod" | "chown" | "tar"
        | "unzip" | "gzip" | "robocopy" | "xargs" | "kill" | "pkill" | "killall" | "taskkill" | "open"
        | "code" | "ssh" | "wget" | "psql" | "mysql" | "sqlite3" | "redis-cli" | "mongosh" | "eval" | "source"
        | "." | "activate" | "activate.ps1" | "export" | "unset" | "nvm" | "fnm" | "remove-item"
        | "new-item" | "copy-item" | "move-item" | "set-content" | "add-content" | "out-file"
        | "stop-process" | "invoke-webrequest" | "invoke-restmethod" => Role::Chore,

        "pytest" | "unittest" | "tox" | "nox" | "jest" | "vitest" | "mocha" | "ava" | "rspec"
        | "phpunit" | "pest" | "ctest" | "bats" | "node" | "gotestsum" => Role::Check(Check::Tests),

        "eslint" | "flake8" | "pylint" | "rubocop" | "golangci-lint" | "staticcheck" | "shellcheck"
        | "stylelint" | "swiftlint" | "hadolint" | "tflint" | "pre-commit" | "oxlint" | "phpcs"
        | "credo" | "markdownlint" | "markdownlint-cli2" | "actionlint" | "yamllint" | "vale"
        => Role::Check(Check::Lint),

        "tsc" | "tsgo" | "vue-tsc" | "mypy" | "pyright" | "phpstan" | "psalm" | "svelte-check"
        => Role::Check(Check::Types),

        "gcc" | "g++" | "cc" | "clang" | "clang++" | "javac" | "rustc" | "cmake" | "ninja" | "msbuild"
        | "xcodebuild" | "webpack" | "latexmk" | "pdflatex" => Role::Check(Check::Build),
        _ => return None,
    })
}

/// The role of any other program, given its verb or task. `args` are all its arguments.
#[rustfmt::skip]
pub(crate) fn role_of_verb(program: &str, verb: &str, args: &[String]) -> Role {
    let has = |words: &[&str]| args.iter().any(|arg| words.contains(&arg.as_str()));
    let is_bare = args.iter().rev().find(|arg| !arg.starts_with('-')).is_some_and(|last| last == verb);
    match (program, verb.rsplit(' ').next().unwrap_or_default()) {
        ("git", "push" | "pull" | "commit" | "merge" | "rebase" | "cherry-pick" | "clone") => Role::Work,
        ("git", "status" | "diff" | "log" | "show" | "blame" | "grep" | "ls-files" | "ls-tree" | "ls-remote"
            | "rev-parse" | "rev-list" | "merge-base" | "describe" | "shortlog" | "reflog" | "cat-file"
            | "check-ignore" | "for-each-ref" | "show-ref") => Role::Look,
        ("git", "branch" | "tag" | "remote" | "config" | "stash" | "worktree")
            if (is_bare && verb != "stash") || has(&["list", "--list", "--get", "get-url", "--contains"]) => Role::Look,
        ("git", _) => Role::Chore,
        ("gh", "api") if has(&["-X", "--method"]) || args.iter().any(|arg| arg.contains("mutation")) => Role::Chore,
        ("gh", _) if verb.starts_with("search") => Role::Look,
        ("gh", "api" | "checks" | "diff" | "watch") | ("mise", "tasks" | "which" | "where" | "registry") => Role::Look,
        (_, "ls" | "list" | "show" | "view" | "info" | "outdated" | "why" | "status" | "logs" | "log"
            | "ps" | "get" | "describe" | "inspect" | "version" | "help" | "search" | "tree" | "freeze"
            | "images" | "env" | "doctor" | "is-active" | "metadata" | "whoami")
            if (program, verb) != ("go", "get") => Role::Look,
        ("gh", "create" | "merge") => Role::Work,
        ("gh", _) | ("docker", "stop" | "rm" | "kill" | "down") => Role::Chore,
        _ if has(&["--check"]) => Role::Check(Check::Lint),
        (_, "format") => Role::Work,
        ("ruff" | "biome", _) => Role::Check(Check::Lint),
        ("cypress", "run") => Role::Check(Check::Tests),
        ("cargo", "check") | ("make", "" | "all") | ("hugo", "") => Role::Check(Check::Build),
        ("mvn", "install") => Role::Check(Check::Mixed),
        ("cargo", "package") => Role::Work,
        _ => check_named(if verb.is_empty() { program } else { verb }).map_or(Role::Work, Role::Check),
    }
}

/// The check that a verb, a task or a script's file name stands for.
fn check_named(name: &str) -> Option<Check> {
    let name = name.to_lowercase().replace("type-check", "typecheck");
    let checks_format = name.contains("check") && (name.contains("format") || name.contains("fmt"));
    if checks_format {
        return Some(Check::Lint);
    }
    let checks = name.split(|c: char| !c.is_alphanumeric()).filter_map(|word| {
        let starts = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        Some(match word {
            "spec" | "specs" | "e2e" | "unit" => Check::Tests,
            "typecheck" | "types" | "tsc" => Check::Types,
            "clippy" | "vet" | "analyze" | "detekt" | "credo" => Check::Lint,
            "build" | "package" => Check::Build,
            "check" | "verify" | "validate" | "ci" => Check::Mixed,
            _ if starts(&["test"]) => Check::Tests,
            _ if starts(&["lint", "ktlint"]) => Check::Lint,
            _ if starts(&["compile", "assemble"]) => Check::Build,
            _ => return None,
        })
    });
    checks.min()
}

/// Whether a program exits with 1 to say "no", as `grep` does when nothing matches.
#[rustfmt::skip]
pub(crate) fn answers(tool: &str) -> bool {
    matches!(tool,
        "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" | "findstr" | "diff" | "cmp" | "test" | "["
        | "[[" | "which" | "where" | "whereis" | "type" | "pgrep" | "lsof" | "nc" | "ping"
        | "pg_isready" | "test-path" | "git diff" | "git grep" | "git check-ignore" | "git merge-base"
        | "npm outdated" | "gh pr checks" | "gh run watch")
}

/// Whether a program passes its input on, or the end of it, where errors and summaries are.
pub(crate) fn keeps_ending(program: &str) -> bool {
    matches!(program, "tail" | "tee" | "cat" | "select-object" | "out-string" | "tee-object")
}

/// Whether a program or keyword prints nothing that it has read from a file or a server.
#[rustfmt::skip]
pub(crate) fn is_silent(program: &str) -> bool {
    matches!(program,
        "echo" | "printf" | "write-host" | "write-output" | "true" | ":" | "sleep" | "start-sleep"
        | "clear" | "cls" | "set" | "local" | "popd" | "pop-location" | "wait" | "exit" | "out-null"
        | "for" | "foreach" | "while" | "until" | "do" | "done" | "if" | "then" | "elif" | "else"
        | "fi" | "case" | "esac" | "break" | "continue" | "{" | "}")
}

/// Whether a program is hardly ever the one that failed.
pub(crate) fn is_harmless(program: &str) -> bool {
    program == "head" || keeps_ending(program) || is_silent(program)
}

/// Whether a tool only shows or searches the files of a project.
#[rustfmt::skip]
pub(crate) fn reads_files(tool: &str) -> bool {
    is_harmless(tool) || matches!(tool,
        "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" | "findstr" | "sed" | "awk" | "nl" | "bat"
        | "less" | "more" | "ls" | "dir" | "tree" | "find" | "fd" | "wc" | "sort" | "uniq" | "cut" | "tr"
        | "xargs" | "diff" | "test" | "[" | "[[" | "pwd" | "get-content" | "get-childitem" | "select-string"
        | "git diff" | "git show" | "git grep" | "git status" | "git blame" | "git ls-files")
}

/// Whether a [`Job::tool`](crate::Job::tool) belongs to git or GitHub.
pub fn is_versioning(tool: &str) -> bool {
    tool.starts_with("git ") || tool.starts_with("gh ")
}

/// Whether a command removes data, ends a process or overrides a safeguard.
#[rustfmt::skip]
pub(crate) fn destroys(tool: &str, args: &[String]) -> bool {
    let has = |words: &[&str]| args.iter().any(|arg| words.contains(&arg.as_str()));
    let overrides = |arg: &String| Bypass::of(arg, args) == Some(Bypass::Overrides);
    let is_destructive = |word: &str| matches!(&*word.to_lowercase(),
        "rm" | "rmi" | "rmdir" | "del" | "remove" | "delete" | "drop" | "dropdb" | "destroy" | "truncate"
        | "prune" | "purge" | "reset" | "wipe" | "flushall" | "flushdb" | "unpublish" | "uninstall"
        | "kill" | "pkill" | "killall" | "taskkill" | "stop" | "down" | "dd" | "shred" | "force");
    // A name such as `tests/delete_user.py` or `--rm` says nothing of what is done.
    let acts = args.iter().filter(|arg| !arg.contains(['/', '.', '_']) || arg.contains(' '));
    let mut words = acts.map(String::as_str).filter(|arg| *arg != "--rm").chain([tool])
        .flat_map(|arg| arg.split(|c: char| !c.is_alphanumeric()));
    match tool {
        "git clean" | "git restore" => true,
        "git checkout" if has(&["--", "."]) => true,
        _ if tool.starts_with("git ") && has(&["-D"]) => true,
        _ => args.iter().any(overrides) || words.any(is_destructive),
    }
}

/// Whether a program's first argument says what it does.
#[rustfmt::skip]
pub(crate) fn takes_verb(program: &str) -> bool {
    matches!(program,
        "cargo" | "go" | "npm" | "deno" | "dotnet" | "git" | "gh" | "docker" | "docker-compose"
        | "kubectl" | "helm" | "terraform" | "pip" | "uv" | "poetry" | "bundle" | "composer" | "mix"
        | "swift" | "flutter" | "dart" | "zig" | "bazel" | "stack" | "cabal" | "ruff" | "biome"
        | "playwright" | "cypress" | "next" | "vite" | "ng" | "nx" | "turbo" | "manage.py" | "artisan"
        | "rails" | "alembic" | "prisma" | "brew" | "apt" | "apt-get" | "gem" | "systemctl" | "pod"
        | "mise" | "rustup" | "hugo" | "mkdocs" | "jekyll" | "mdbook")
}

/// Whether each argument of a program is a task.
pub(crate) fn takes_tasks(program: &str) -> bool {
    matches!(program, "make" | "just" | "task" | "rake" | "gradle" | "mvn" | "sbt")
}

/// Whether a program runs what a project's own file says, and echoes it.
pub(crate) fn runs_scripts(program: &str) -> bool {
    matches!(program, "npm" | "make" | "just" | "task" | "composer" | "mise")
}

/// Whether a passing run of the tool `wider` does the work of `narrower` too.
#[rustfmt::skip]
pub(crate) fn includes(wider: &str, narrower: &str) -> bool {
    let narrower = if narrower.starts_with("gradle compile") { "gradle test" } else { narrower };
    matches!((wider, narrower),
        ("phpunit" | "pest" | "artisan test", "phpunit" | "pest" | "artisan test")
        | ("pytest", "unittest")
        | ("cargo test", "cargo build" | "cargo check")
        | ("cargo build" | "cargo clippy", "cargo check")
        | ("go test", "go build")
        | ("dotnet test", "dotnet build" | "dotnet restore")
        | ("swift test", "swift build")
        | ("mvn test" | "mvn package" | "mvn verify" | "mvn install", "mvn compile" | "mvn test")
        | ("gradle build", "gradle check" | "gradle assemble")
        | ("gradle build" | "gradle check" | "gradle test", "gradle test"))
}

/// What a flag means for the work that is done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flag {
    /// Its value is the folder to work in.
    Folder,
    /// Its value is a file in that folder.
    Manifest,
    /// Its value picks a part of the work.
    Include,
    /// Its value leaves a part out.
    Exclude,
    /// It leaves a part out by itself.
    Narrow,
    /// Its value could be taken for a file or a test's name, and does not matter.
    Value,
}

/// `None` for a flag that takes no value and does not narrow the work, as far as is known.
#[rustfmt::skip]
pub(crate) fn flag(program: &str, flag: &str) -> Option<Flag> {
    Some(match (program, flag) {
        (_, "-C" | "--prefix" | "--cwd" | "--cd" | "--dir" | "--directory" | "--test-dir" | "-chdir") => Flag::Folder,
        (_, "--manifest-path") => Flag::Manifest,
        ("pytest", "-p") | ("gh", "-R" | "--repo")
        | (_, "-c" | "-o" | "-n" | "-D" | "-W" | "-A" | "-P" | "-tags" | "-timeout" | "--tb" | "--features"
            | "--target" | "--profile" | "--config" | "--configuration" | "--reporter" | "--format"
            | "--color" | "--cov" | "--cov-report" | "--log-level" | "--verbosity" | "--logger" | "--ext"
            | "--message-format" | "--output-format" | "--env" | "--seed" | "--settings" | "--timeout"
            | "--console" | "--environment") => Flag::Value,
        ("gradle", "-x") | (_, "-skip" | "--skip" | "--exclude" | "--ignore" | "--deselect") => Flag::Exclude,
        ("npm", "-w" | "--workspace")
        | (_, "-k" | "-m" | "-t" | "-p" | "-g" | "-e" | "-R" | "-F" | "-run" | "-pl" | "-Dtest" | "--package"
            | "--test" | "--tests" | "--bin" | "--filter" | "--grep" | "--testNamePattern" | "--example"
            | "--testPathPattern" | "--testPathPatterns" | "--test-name-pattern" | "--project" | "--name"
            | "--only") => Flag::Include,
        (_, "--lib" | "--doc" | "--lf" | "--last-failed" | "--changed" | "--onlyChanged" | "--only-failures"
            | "--failed" | "--dry-run" | "-short" | "--no-run" | "--collect-only" | "--co" | "--list"
            | "--new-from-rev" | "-DskipTests" | "-Dmaven.test.skip") => Flag::Narrow,
        _ => return None,
    })
}

/// Whether a flag says where a command acts: a deploy to staging mends no deploy to production.
#[rustfmt::skip]
pub(crate) fn names_destination(flag: &str) -> bool {
    matches!(flag,
        "-e" | "-n" | "--env" | "--environment" | "--stage" | "--profile" | "--context" | "--namespace"
        | "--target")
}
