//! Reads a command's output: whether it reports a failure, and in which line.

use std::cell::LazyCell;

/// How many lines are read at each end of an output.
const LINES_AT_EACH_END: usize = 400;

/// How much of a line is read, in bytes.
const MAX_LINE: usize = 2000;

/// How runners begin a line that names a failed test.
#[rustfmt::skip]
const FAILED_TEST: &[&str] = &[
    "FAILED ", "FAIL ", "FAIL: ", "--- FAIL", "(fail) ", "not ok ", "✕ ", "× ", "✘ ", "rspec ./", "Failed ",
];

/// How tools begin a line that says that their own work failed. A passing test does not log these.
#[rustfmt::skip]
const TOOL_FAILED: &[&str] = &[
    "error: could not compile", "error: test failed", "error: aborting", "error: failed to push some",
    "error command failed", "error: script ", "npm err! code", "npm error code", "npm error lifecycle",
    "npm error command", "npm error path", "npm error a complete", "npm error workspace",
    "npm error location", "elifecycle", "make: ***", "failure: build failed", "build fail",
    "[info] build failure", "[error] compilation error", "failed to compile",
];

/// How other lines begin that say nothing about the cause of a failure.
#[rustfmt::skip]
const HEADINGS: &[&str] = &[
    "make: ", "make[", "traceback", "[error] tests run", "test result:", "failures:", "failed tests", "=", "⎯",
];

/// How tools begin a line that says that all went well.
#[rustfmt::skip]
const SUCCESS: &[&str] = &[
    "build success", "[info] build success", "build succeeded", "** build succeeded", "finished ", "success",
    "all checks passed", "no issues found", "✓ built", "✓ compiled", "compiled successfully", "[100%] built",
    "[success]", "all matched files use",
];

/// How runners say that they found nothing to run.
const NO_TESTS: &[&str] =
    &["no tests ran", "no tests found", "no test files", "no tests to run", "no tests were found"];

/// What shells and tools say to a mistyped command, or to one in the wrong folder.
#[rustfmt::skip]
const MISCALLED: &[&str] = &[
    "command not found", "is not recognized as", "cd: ", "missing script", "script not found",
    "no rule to make target", "unknown command", "no such command", "unrecognized subcommand",
    "unrecognized arguments", "unexpected argument", "unknown option", "unknown flag",
    "file or directory not found", "could not find `cargo.toml`", "could not read package.json",
    "does not contain main module", "cannot find main module", "go.mod file not found",
    "did not match any file", "none of the selected packages", "no library targets",
];

/// What an output says by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Report {
    /// A test runner names or counts failed tests.
    TestsFailed,
    /// A compiler, linter or script runner says that it failed.
    ToolFailed,
    /// A test runner found nothing to run.
    NoTests,
    /// Tests ran, and none failed.
    TestsPassed,
    /// Some line is an error message.
    Errors,
    /// A tool says that all went well.
    Success,
    /// Some line has a word such as "failed" or "cannot", or points into a file.
    Doubtful,
    /// There is text, and no sign of trouble in it.
    Neutral,
    /// There is nothing but the echo of a script.
    Silence,
}

impl Report {
    pub(crate) fn of(output: &str) -> Self {
        let mut lines = lines(output);
        lines.retain(|line| echo(line).is_none());
        let lower: Vec<_> = lines.iter().map(|line| line.to_lowercase()).collect();
        let has_digit = |line: &&String| line.bytes().any(|byte| byte.is_ascii_digit());
        let with_numbers: Vec<Vec<_>> =
            lower.iter().filter(has_digit).map(|line| line.split(' ').collect()).collect();
        let most = |labels| with_numbers.iter().filter_map(|words| count(words, labels)).max();
        let any = |test: fn(&str) -> bool| lower.iter().any(|line| test(line));
        let passed = most(&["passed", "passing", "pass", "examples", "tests", "runs"]);
        let failed = most(&["failed", "failing", "fail", "failure", "failures"]);
        let errors = most(&["error", "errors"]);
        // Passing tests often log the errors that they provoke, so a summary outweighs those.
        let is_summed_up = passed > Some(0) && failed == Some(0);
        let has_pass = passed > Some(0) || lines.iter().any(|line| says_tests_passed(line));
        let skipped = most(&["skipped", "ignored"]).filter(|count| *count > 0);
        let has_skipped_all = skipped.is_some()
            && match most(&["passed", "passing", "pass"]) {
                Some(passed) => passed == 0,
                None => {
                    failed.is_none()
                        && passed <= skipped
                        && !lines.iter().any(|line| says_tests_passed(line))
                }
            };
        // A program may log `[ERROR]` and carry on.
        let logged =
            |line: &str| if line.starts_with('[') { Weight::Trouble } else { Weight::Cause };
        let worst = LazyCell::new(|| lines.iter().map(|line| weight(line).min(logged(line))).max());
        if failed > Some(0)
            || (!is_summed_up && lines.iter().any(|line| names_failed_test(line) || line == "FAIL"))
        {
            Self::TestsFailed
        } else if any(says_tool_failed) || (errors > Some(0) && !is_summed_up) {
            Self::ToolFailed
        } else if passed == Some(0)
            || has_skipped_all
            || (!has_pass && any(|line| contains_any(line, NO_TESTS)))
        {
            Self::NoTests
        } else if has_pass {
            Self::TestsPassed
        } else if *worst >= Some(Weight::Error)
            || any(|line| starts_with_any(line, &["error", "npm err", "err_pnpm", "traceback"]))
        {
            Self::Errors
        } else if any(|line| starts_with_any(line, SUCCESS))
            || most(&["error", "errors", "offenses", "problems", "issues"]) == Some(0)
        {
            Self::Success
        } else if *worst >= Some(Weight::Trouble) {
            Self::Doubtful
        } else if lines.is_empty() {
            Self::Silence
        } else {
            Self::Neutral
        }
    }
}

/// Whether an output has an error message, or reports that tests or a tool failed.
pub fn shows_error(output: &str) -> bool {
    matches!(Report::of(output), Report::TestsFailed | Report::ToolFailed | Report::Errors)
}

/// Whether a line names no cause: it only says that something failed, as `make: *** [all] Error 1`
/// does, or it is git's hint or a numbered line of source code that a runner quotes.
pub fn is_boilerplate(line: &str) -> bool {
    line.contains(" were emitted") || weight(line) <= Weight::Boilerplate
}

/// The line of a failed command's output that best says what went wrong; empty if there is none.
///
/// The output must be free of escape codes, as archived text is. Spaces are collapsed, and only
/// the first 2,000 bytes of the first and last 400 lines are read.
pub fn error_line(output: &str) -> String {
    let lines = lines(output);
    let weights: Vec<_> = lines.iter().map(|line| weight(line)).collect();
    let Some(&best) = weights.iter().max() else { return String::new() };
    let mut candidates = (0..lines.len()).filter(|&index| weights[index] == best);
    // A compiler's first error causes the rest; a traceback ends with what was raised last.
    let from_end = best <= Weight::Plain || lines.iter().any(|line| line.starts_with("Traceback"));
    let index =
        if from_end { candidates.next_back() } else { candidates.next() }.unwrap_or_default();
    let line = &lines[index];
    match lines.get(index + 1).filter(|_| line.ends_with(':')) {
        Some(next) => format!("{line} {next}"),
        None => line.clone(),
    }
}

/// The [`error_line`] in lower case, if it says that the command was called wrongly.
pub(crate) fn miscall(output: &str) -> Option<String> {
    Some(error_line(output).to_lowercase()).filter(|line| contains_any(line, MISCALLED))
}

/// Whether git confirms a commit, with `[BRANCH HASH] SUBJECT`, or went on to push it.
pub(crate) fn confirms_commit(output: &str) -> bool {
    output.lines().any(|line| {
        let head = line.strip_prefix('[').and_then(|line| line.split_once("] "));
        let hash = head.and_then(|(head, _)| head.rsplit_once(' ')).map_or("", |(_, hash)| hash);
        (hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
            || line.starts_with("error: failed to push")
    })
}

/// The scripts that the output names. npm and pnpm start each with `> NAME@VERSION SCRIPT`, and
/// Bun ends a failed one with `error: script "SCRIPT" exited`.
pub(crate) fn started_scripts(output: &str) -> impl Iterator<Item = &str> {
    output.lines().filter_map(|line| match line.strip_prefix("> ") {
        Some(header) => header.split_once('@')?.1.split(' ').nth(1),
        None => line.strip_prefix("error: script \"")?.split('"').next(),
    })
}

/// The commands that a script runner echoed at the start of its output. Make marks none.
pub(crate) fn echoes(output: &str) -> impl Iterator<Item = &str> {
    let lines = output.lines().filter(|line| !line.trim().is_empty()).take(3);
    lines.map(|line| echo(line).unwrap_or(line))
}

/// The command in `> jest`, `$ jest` or `[test] $ jest`.
fn echo(line: &str) -> Option<&str> {
    let tagged = line.strip_prefix('[').and_then(|line| line.split_once("] "));
    let line = tagged.map_or(line, |(_, rest)| rest);
    line.strip_prefix("> ").or_else(|| line.strip_prefix("$ "))
}

/// How much a line says about the cause of a failure, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Aside,
    Boilerplate,
    Plain,
    Trouble,
    Place,
    Error,
    FailedTest,
    Cause,
    FailedTestWithCause,
}

#[rustfmt::skip]
fn weight(line: &str) -> Weight {
    let lower = line.to_lowercase();
    let has = |parts: &[&str]| contains_any(&lower, parts);
    let starts = |starts: &[&str]| starts_with_any(&lower, starts);
    let is_boilerplate = starts(TOOL_FAILED) || starts(HEADINGS) || echo(line).is_some()
        || matches!(&*lower, "fail" | "[error] failures:" | "[error] errors:");
    if starts(&["hint:"]) || is_quoted_source(line) {
        Weight::Aside
    } else if line.starts_with("FAILED ") && line.contains(" - ") {
        Weight::FailedTestWithCause
    } else if is_boilerplate && !has(&["no rule to make"]) {
        Weight::Boilerplate
    } else if starts(&["warn", "npm warn", "[warn", "at ", "(pass)", "✓"]) || has(&[": warning"]) {
        Weight::Plain
    } else if names_exception(line)
        || has(&["error[e", ": error", "error ts", "[rejected]", "conflict (", "undefined reference"])
    {
        Weight::Cause
    } else if names_failed_test(line) {
        Weight::FailedTest
    } else if has(&["\"error:", "'error:"]) {
        // This is source code that prints an error.
        Weight::Trouble
    } else if has(&["error:", "[error]", "fatal:", "panic:", "panicked at", "command not found", "is not recognized"]) {
        Weight::Error
    } else if begins_with_place(line) {
        Weight::Place
    } else if has(&["error", "fail", "cannot", "can't", "could not", "unable to", "not found", "denied", "refused",
        "timed out", "no such", "not permitted", "does not contain", "unknown flag", "err_pnpm"])
    {
        Weight::Trouble
    } else {
        Weight::Plain
    }
}

/// `12 | throw new Error("none")`, which a runner may mark with `>`.
fn is_quoted_source(line: &str) -> bool {
    let gutter = line.split_once(" |").map(|(gutter, _)| gutter.trim_start_matches(['>', ' ']));
    gutter.is_some_and(|gutter| gutter.parse::<u32>().is_ok())
}

fn says_tool_failed(lower: &str) -> bool {
    let is_diagnostic = lower.split_once(" error ").is_some_and(|(place, _)| is_place(place));
    is_diagnostic
        || lower.strip_suffix(" issues:").is_some_and(|number| number.parse::<u32>().is_ok())
        || lower.starts_with("error[e")
        || lower.contains(": error ts")
        || starts_with_any(lower, TOOL_FAILED)
}

/// Go's `ok  PACKAGE`, TAP's `ok 1`, Jest's `PASS FILE` and the like.
fn says_tests_passed(line: &str) -> bool {
    starts_with_any(line, &["ok ", "PASS ", "--- PASS", "Passed!", "** TEST SUCCEEDED"])
        && !contains_any(line, NO_TESTS)
}

fn names_failed_test(line: &str) -> bool {
    (starts_with_any(line, FAILED_TEST) && !line.starts_with("Failed to"))
        || (line.ends_with(" FAILED") && !line.contains("BUILD") && !line.starts_with("> Task"))
}

/// `KeyError: 'x'`, `java.io.IOException: …`, also behind pytest's `E`.
fn names_exception(line: &str) -> bool {
    line.split(' ').take(3).filter_map(|word| word.strip_suffix(':')).any(|name| {
        ["Error", "Exception"]
            .iter()
            .any(|end| name.len() > end.len() && !name.contains('/') && name.ends_with(end))
    })
}

/// `src/a.go:12:3: …`, or a linter's `12:3 error …`.
fn begins_with_place(line: &str) -> bool {
    line.split_once(' ').is_some_and(|(first, rest)| {
        is_place(first) && (first.contains('.') || rest.starts_with("error"))
    })
}

/// One word with a line number, such as `a.go:12:3`, and not a time of day.
fn is_place(word: &str) -> bool {
    let is_number = |part: &str| part.parse::<u32>().is_ok() && !part.starts_with('0');
    let is_time = word.split(':').count() == 3 && word.split(':').all(|part| part.len() == 2);
    !word.contains(' ') && !is_time && word.split(':').nth(1).is_some_and(is_number)
}

/// The number in `3 failed`, `Failures: 3` or Node's `ℹ fail 3`, where `labels` has the word.
fn count(words: &[&str], labels: &[&str]) -> Option<u32> {
    if let ["#" | "ℹ", label, number] = words[..] {
        return number.parse().ok().filter(|_| labels.contains(&label));
    }
    let labelled = words.windows(2).find_map(|pair| {
        pair[0].strip_suffix(':').filter(|label| labels.contains(label))?;
        pair[1].trim_end_matches([',', '.']).parse().ok()
    });
    labelled.or_else(|| {
        words.windows(2).find_map(|pair| {
            let number = pair[0].trim_start_matches('(').parse().ok()?;
            let label = pair[1].trim_end_matches([',', ';', '.', ')']).trim_end_matches("(s");
            labels.contains(&label).then_some(number)
        })
    })
}

fn lines(output: &str) -> Vec<String> {
    let mut all = output.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let mut kept: Vec<_> = all.by_ref().take(LINES_AT_EACH_END).collect();
    let last: Vec<_> = all.rev().take(LINES_AT_EACH_END).collect();
    kept.extend(last.into_iter().rev());
    kept.into_iter()
        .map(|line| &line[..line.floor_char_boundary(MAX_LINE)])
        .map(|line| line.trim_start_matches(['│', '╷', '╵', ' ']))
        .map(with_single_spaces)
        .filter(|line| !line.is_empty())
        .collect()
}

fn with_single_spaces(line: &str) -> String {
    let mut joined = String::with_capacity(line.len());
    for word in line.split_whitespace() {
        if !joined.is_empty() {
            joined.push(' ');
        }
        joined.push_str(word);
    }
    joined
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

fn contains_any(line: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| line.contains(part))
}
