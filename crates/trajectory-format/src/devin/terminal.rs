//! What Devin's shell tools answer: a command's output, with notices around it.

use serde_json::Value;

use crate::text::push_line;

const BACKGROUND: &str = "background with ID:";
const DIFF_NOTICE: &str = "[Changes since your last read";
/// How the lines start that Devin puts before a command's output.
const OPENINGS: [&str; 2] = ["Warning: requested timeout ", "Output from command in shell "];
/// How the answers start that stand for no output.
const SILENCES: [&str; 3] = ["No output yet", "No more output", "Exited with code "];
/// How many lines at the end of the output a poll may repeat.
const MAX_OVERLAP_LINES: usize = 200;

/// The answer to `exec` or to a poll.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Report {
    pub(super) output: String,
    /// -1 if Devin stopped the command.
    pub(super) exit_code: Option<i32>,
    /// The shell in which the command goes on.
    pub(super) background: Option<String>,
}

impl Report {
    /// From the text for the model, and the extension `chisel/terminal_output` if there is one.
    pub(super) fn new(text: &str, terminal: &Value) -> Self {
        let mut report = Self::parse(text);
        // Windows reports a crash as a large unsigned number.
        if let Some(code) = terminal["exit"]["exit_code"].as_i64() {
            (report.exit_code, report.background) = (Some(code as i32), None);
        }
        if let Some(output) = terminal["text"].as_str().filter(|it| !it.is_empty()) {
            output.clone_into(&mut report.output);
        }
        report
    }

    fn parse(mut text: &str) -> Self {
        while let Some((line, rest)) = text.split_once('\n')
            && (OPENINGS.iter().any(|opening| line.starts_with(opening))
                || (line.starts_with("Shell ") && line.contains(" changed directory to ")))
        {
            text = rest;
        }
        let mut lines: Vec<_> = text.trim_end().split('\n').collect();
        // A notice of a few lines may follow, which says where the whole output was saved.
        let last = if text.trim_end().ends_with("</truncation_notice>") { 8 } else { 1 };
        let mut ending = (0..lines.len()).rev().take(last);
        let mut report = Self::default();
        if let Some((at, code)) = ending.find_map(|at| Some((at, exit_code(lines[at])?))) {
            report.exit_code = Some(code);
            lines.truncate(at);
        } else if let Some(at) = lines.iter().rposition(|line| line.contains(BACKGROUND)) {
            report.background = shell_id(lines.remove(at));
            if at > 0 && lines[at - 1].trim_end() == "===" {
                lines.truncate(at - 1);
            }
        }
        let output = lines.join("\n");
        let output = output.trim_end();
        if output.contains('\n') || !SILENCES.iter().any(|silence| output.starts_with(silence)) {
            output.clone_into(&mut report.output);
        }
        report
    }
}

/// The code in `Exit code: 1`, or in `No more output to read. Shell 4f exited with code 1.`
fn exit_code(line: &str) -> Option<i32> {
    let line = line.trim().to_lowercase();
    let has_code = line.starts_with("exit code:") || line.contains("no more output");
    let (_, rest) = line.rsplit_once("code").filter(|_| has_code)?;
    let number = rest.trim_start_matches([':', ' ']).split([' ', '.', ',', ')']).next()?;
    number.parse::<i64>().ok().map(|code| code as i32)
}

fn shell_id(notice: &str) -> Option<String> {
    let word = notice.split_once(BACKGROUND)?.1.split_whitespace().next()?;
    Some(word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned())
}

/// Adds what a poll `seen` to a command's `output`. That may be all of it, only what is new, or
/// a diff against the last read.
pub(super) fn add_output(output: &mut String, seen: &str) {
    if let Some(hunks) = hunks(seen, output) {
        *output = patched(output, hunks);
    } else if seen.starts_with(output.trim_end()) {
        seen.clone_into(output);
    } else if !output.trim_end().ends_with(seen.trim_end()) {
        let known = output.trim_end();
        let starts = known.rmatch_indices('\n').take(MAX_OVERLAP_LINES).map(|(at, _)| at + 1);
        let repeats = |start: &usize| {
            seen.strip_prefix(&known[*start..]).is_some_and(|rest| rest.starts_with(['\r', '\n']))
        };
        if let Some(start) = starts.filter(repeats).last() {
            output.truncate(start);
        }
        push_line(output, seen);
    }
}

/// The hunks, if `seen` is a diff against `output` and not just a diff that the command printed.
fn hunks<'s>(seen: &'s str, output: &str) -> Option<&'s str> {
    let mut rest = seen;
    for opening in [DIFF_NOTICE, "--- ", "+++ "] {
        if rest.starts_with(opening) {
            rest = rest.split_once('\n').map_or("", |(_, rest)| rest);
        }
    }
    let fits = !output.is_empty() || rest.starts_with("@@ -0,0 ");
    (seen.starts_with(DIFF_NOTICE) || (rest.starts_with("@@ ") && fits)).then_some(rest)
}

fn patched(output: &str, hunks: &str) -> String {
    let mut lines: Vec<_> = output.lines().collect();
    let diff: Vec<_> = hunks.lines().filter(|line| !line.starts_with("\\ ")).collect();
    for hunk in diff.chunk_by(|_, next| !next.starts_with("@@")) {
        let body = hunk.iter().filter(|line| !line.starts_with("@@"));
        let side = |other: char| -> Vec<_> {
            let own = body.clone().filter(|line| !line.starts_with(other));
            own.map(|line| line.strip_prefix([' ', '+', '-']).unwrap_or(line)).collect()
        };
        let (old, new) = (side('+'), side('-'));
        // The numbers count lines of the whole output, of which a part may never have been shown.
        let stated = first_new_line(hunk[0]).map(|number| number.saturating_sub(1));
        let fits = |at: &usize| lines.get(*at..).is_some_and(|rest| rest.starts_with(&old));
        let near_end = (0..=lines.len()).rev().take(old.len() + MAX_OVERLAP_LINES);
        match stated.into_iter().chain(near_end).find(fits) {
            Some(at) => drop(lines.splice(at..at + old.len(), new)),
            None => lines.extend(new),
        }
    }
    lines.join("\n")
}

/// The 7 of `@@ -3,2 +7,4 @@`.
fn first_new_line(header: &str) -> Option<usize> {
    header.strip_prefix("@@")?.split_once('+')?.1.split([',', ' ']).next()?.parse().ok()
}
