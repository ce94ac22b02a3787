//! Reads a command's output: whether it tells of failure, and in which line.

use super::is_one_of;
use crate::quote;

/// How many lines are read at each end of an output.
const LINES_AT_EACH_END: usize = 400;

/// The longest line that is kept, in characters.
const MAX_LINE: usize = 200;

/// How runners begin a line that names a failed test.
const FAILED_TEST: &str =
    "FAILED *|FAIL *|FAIL: *|--- FAIL*|not ok *|✕ *|× *|✘ *|rspec ./*|Failed *";

/// How tools begin a line that says no more than that something failed.
const BOILERPLATE: &str = "error: could not compile*|error: test failed*|error: aborting*|\
    error: failed to push some*|error command failed*|error: script *|npm err! code*|npm error code*|\
    npm error lifecycle*|npm error command*|npm error path*|npm error a complete*|npm error workspace*|\
    npm error location*|elifecycle*|make: *|make[*|traceback*|failure: build failed*|build fail*|\
    [info] build failure*|[error] tests run*|[error] failures:|[error] errors:|\
    [error] compilation error*|failed to compile*|test result:*|failures:*|failed tests*|=*|⎯*|fail";

/// How tools begin a line that says that all went well.
const SUCCESS: &str = "test result: ok*|ok|ok *|pass|pass *|passed!*|build success*|[info] build success*|\
    build succeeded*|** build succeeded*|** test succeeded*|finished *|success*|all checks passed*|\
    no issues found*|✓ built*|✓ compiled*|compiled successfully*|[100%] built*";

/// What an output says by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// A test runner names or counts failed tests.
    FailedTests,
    /// Any other failure.
    Errors,
    /// All went well.
    Success,
    /// A test runner found nothing to run.
    NoTests,
    /// Nothing but the echo of a script.
    Silence,
    /// None of these.
    Unclear,
}

/// Judges an output without its exit code.
pub fn read(output: &str) -> Reading {
    let lines = lines(output);
    let lower: Vec<_> = lines.iter().map(|line| line.to_lowercase()).collect();
    let total = |labels| lower.iter().filter_map(|line| count(line, labels)).max();
    let passed = total("passed|passing|examples|tests|runs");
    let failed = total("failed|failing|failure|failures");
    let says = |starts| lower.iter().any(|line| is_one_of(line, starts));
    if failed > Some(0) || lines.iter().any(|line| names_failed_test(line)) {
        Reading::FailedTests
    } else if passed == Some(0) || lower.iter().any(|line| line.contains("no tests ran")) {
        Reading::NoTests
    } else if total("error|errors") > Some(0) {
        Reading::Errors
    } else if passed > Some(0) {
        // Passing tests often log the errors that they provoke.
        Reading::Success
    } else if lines.iter().any(|line| weight(line) >= Weight::Error)
        || says(
            "error*|npm err*|make: ***|build fail*|failure:*|fail|failed to compile*|traceback*",
        )
    {
        Reading::Errors
    } else if says(SUCCESS) || total("error|errors|offenses|problems") == Some(0) {
        Reading::Success
    } else if lines.iter().all(|line| line.starts_with("> ")) {
        Reading::Silence
    } else {
        Reading::Unclear
    }
}

/// The line of a failed command's output that best says what went wrong; empty if there is none.
pub fn telling_line(output: &str) -> String {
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
        Some(next) => quote::line(&format!("{line} {next}"), MAX_LINE),
        None => quote::line(line, MAX_LINE),
    }
}

/// The commands that a script runner echoed before it ran them.
pub fn echoes(output: &str) -> impl Iterator<Item = &str> {
    let lines = output.lines().filter(|line| !line.trim().is_empty()).take(3);
    lines.map(|line| line.trim_start_matches(['>', '$', ' ']))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Boilerplate,
    Plain,
    Trouble,
    Place,
    Error,
    FailedTest,
    Cause,
    FailedTestWithCause,
}

fn weight(line: &str) -> Weight {
    let lower = line.to_lowercase();
    let has = |parts: &str| parts.split('|').any(|part| lower.contains(part));
    if line.starts_with("FAILED ") && line.contains(" - ") {
        Weight::FailedTestWithCause
    } else if is_one_of(&lower, BOILERPLATE) && !has("no rule to make") {
        Weight::Boilerplate
    } else if is_one_of(&lower, "warn*|npm warn*|[warn*|at *|hint:*") || has(": warning") {
        Weight::Plain
    } else if names_exception(line)
        || has("error[e|: error|error ts|[rejected]|conflict (|undefined reference")
    {
        Weight::Cause
    } else if names_failed_test(line) {
        Weight::FailedTest
    } else if has("error:|[error]|fatal:|panic:|panicked at|command not found|is not recognized") {
        Weight::Error
    } else if begins_with_place(line) {
        Weight::Place
    } else if has(
        "error|fail|cannot|can't|could not|unable to|not found|denied|refused|timed out|no such",
    ) {
        Weight::Trouble
    } else {
        Weight::Plain
    }
}

fn names_failed_test(line: &str) -> bool {
    (is_one_of(line, FAILED_TEST) && !line.starts_with("Failed to"))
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
        let numbers = first.split(':').skip(1).any(|part| part.parse::<u32>().is_ok());
        numbers && (first.contains('.') || rest.starts_with("error"))
    })
}

/// The number in `3 failed` or `Failures: 3`, where `labels` names the word.
fn count(line: &str, labels: &str) -> Option<u32> {
    let words: Vec<_> = line.split(' ').collect();
    let labelled = words.windows(2).find_map(|pair| {
        let is_label = pair[0].strip_suffix(':').is_some_and(|label| is_one_of(label, labels));
        pair[1].trim_end_matches([',', '.']).parse().ok().filter(|_| is_label)
    });
    labelled.or_else(|| {
        words.windows(2).find_map(|pair| {
            let is_label = is_one_of(pair[1].trim_end_matches([',', ';', '.', ')']), labels);
            pair[0].trim_start_matches('(').parse().ok().filter(|_| is_label)
        })
    })
}

fn lines(output: &str) -> Vec<String> {
    let mut all = output.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let mut kept: Vec<_> = all.by_ref().take(LINES_AT_EACH_END).collect();
    let last: Vec<_> = all.rev().take(LINES_AT_EACH_END).collect();
    kept.extend(last.into_iter().rev());
    kept.into_iter()
        .map(|line| quote::one_line(&line[..line.floor_char_boundary(4 * MAX_LINE)]))
        .map(|line| line.trim_start_matches(['│', '╷', '╵', ' ']).to_owned())
        .filter(|line| !line.is_empty())
        .collect()
}
