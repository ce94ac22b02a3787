//! Telling a writer's own lines from logs, code and other people's text without a fence.

use super::lexicon::Cue;
use super::sentence::Sentence;

/// How programs begin a line, with `|` between the ways.
const OUTPUT_STARTS: &str = "$ |% |➜|>|at |File \"|Traceback|npm ERR|npm WARN|npm error|npm warn|\
    E  |---|+++|@@|==|//|/*|#!|PS |Caused by:|remote:|thread '|diff --git|::|`★|`─";

/// Labels that programs put before a message.
const LEVELS: &str =
    "error err warning warn fatal info debug trace hint help panic fail failed deprecated";

/// Whether `line` looks like program output or code.
pub(super) fn is_machine_line(line: &str) -> bool {
    let is_prose_at = line.starts_with("at ") && !line.contains([':', '(']);
    (OUTPUT_STARTS.split('|').any(|start| line.starts_with(start)) && !is_prose_at)
        || has_machine_label(line)
        || has_task_prefix(line)
        || line.ends_with(['{', '}'])
        || line.ends_with(");")
        || is_mostly_symbols(line)
}

/// Whether the paragraph after `line` is someone else's text.
pub(super) fn announces_paste(line: &str) -> bool {
    line.ends_with([':', '：']) && {
        let last = Sentence::new(line.rsplit(". ").next().unwrap_or(line));
        last.has(Cue::Paste) && !last.has(Cue::Lasting) && !last.has(Cue::Insistence)
    }
}

/// `web:lint: …` and `db-1 | …`, as runners of several tasks print.
fn has_task_prefix(line: &str) -> bool {
    let mut words = line.split_whitespace();
    words.next().and_then(|first| first.strip_suffix(':')).is_some_and(|task| task.contains(':'))
        || words.next() == Some("|")
}

fn has_machine_label(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    let label = first.trim_end_matches(':');
    let name = label.split('[').next().unwrap_or_default();
    let is_marked = first.ends_with(':') || !name.contains(char::is_lowercase);
    let is_level = is_marked && LEVELS.split(' ').any(|level| name.eq_ignore_ascii_case(level));
    let is_exception = first.ends_with(':')
        && ["Error", "Exception", "Warning"].iter().any(|ending| name.ends_with(ending));
    let digits = label.matches(|c: char| c.is_ascii_digit()).count();
    let is_time = label.starts_with(|c: char| c.is_ascii_digit()) && digits >= 6;
    let is_place =
        digits > 0 && label.contains(':') && !label.contains("://") && first.ends_with(':');
    let is_tag = first.starts_with('[') && !first.contains("](") && !first.starts_with("[redacted");
    is_level || is_exception || is_time || is_place || is_tag
}

/// Code in backticks, paths and addresses are part of ordinary sentences, and do not count.
fn is_mostly_symbols(line: &str) -> bool {
    let (mut odd, mut all) = (0, 0);
    for word in line.split('`').step_by(2).flat_map(str::split_whitespace) {
        all += 1;
        let is_code =
            word.contains(['=', '{', '}', '|', '<', '>', '^', '│']) && !word.contains("://");
        odd += usize::from(is_code);
    }
    odd > 0 && odd * 3 >= all
}
