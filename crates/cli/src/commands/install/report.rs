//! How `install`, `uninstall` and `doctor` list pieces.

use camino::Utf8Path;
use config_edit::{Change, ChangeKind, Subject};
use eddy::{Approval, InstallReport, Notice, advice};
use eddy_view::Tone;
use serde_json::{Value, json};

use crate::context::Context;
use crate::output::{self, DIM, GOOD, Page, WARN, say};

const PENDING: &str = "pending";

pub fn json(report: &InstallReport) -> Value {
    let step = |change: &Change| {
        let (what, detail) = (change.subject.to_string(), advice(change));
        json!({"path": change.path, "what": what, "action": action(change), "detail": detail})
    };
    let steps: Vec<_> = report.changes.iter().map(step).collect();
    let notes: Vec<_> = report.notices.iter().map(ToString::to_string).collect();
    json!({"dry_run": report.diff.is_some(), "steps": steps, "diff": report.diff, "notes": notes})
}

pub fn approval_json(Approval { path, what, advice, .. }: &Approval) -> Value {
    json!({"path": path, "what": what, "state": PENDING, "detail": advice})
}

pub fn page(report: &InstallReport, context: &Context) -> Page {
    let mut page = Page::default();
    if let Some(diff) = report.diff.as_ref().filter(|diff| !diff.is_empty()) {
        // `Page::diff` would drop the names of the first file.
        say!(page);
        for line in eddy_quote::plain(diff).lines() {
            let style = output::style(Tone::of_diff_line(line));
            say!(page, "{style}{line}{style:#}");
        }
        say!(page);
    }
    say_changes(&mut page, context, &report.changes, action);
    say_approvals(&mut page, context, &report.approvals);
    say_notices(&mut page, &report.notices);
    if report.diff.is_some() {
        say!(page, "\nThis was a dry run: nothing was written.");
    }
    page
}

pub fn say_approvals(page: &mut Page, context: &Context, approvals: &[Approval]) {
    for Approval { path, what, advice, .. } in approvals {
        say_row(page, PENDING, &short(path, context), what, Some(advice));
    }
}

pub fn say_notices(page: &mut Page, notices: &[Notice]) {
    for notice in notices {
        say!(page, "\n{}", eddy_quote::plain(&notice.to_string()));
    }
}

/// One line for each run of changes in one file that went the same way.
pub fn say_changes(
    page: &mut Page,
    context: &Context,
    changes: &[Change],
    word: fn(&Change) -> &'static str,
) {
    let key = |change: &Change| (change.path.clone(), word(change), advice(change));
    for run in changes.chunk_by(|a, b| key(a) == key(b)) {
        let mut what = run[0].subject.to_string();
        for pair in run.windows(2) {
            what += &match (&pair[0].subject, &pair[1].subject) {
                (Subject::Hook { .. }, Subject::Hook { event }) => format!(", {event}"),
                (_, other) => format!(", {other}"),
            };
        }
        let (path, word, detail) = key(&run[0]);
        say_row(page, word, &short(&path, context), &what, detail.as_deref());
    }
}

pub fn say_row(page: &mut Page, word: &str, path: &str, what: &str, detail: Option<&str>) {
    let style = if detail.is_some() || matches!(word, "stale" | "missing") { WARN } else { GOOD };
    say!(page, "  {style}{word:<8}{style:#} {}  {DIM}{what}{DIM:#}", eddy_quote::plain(path));
    page.block(detail.unwrap_or_default(), 11, WARN);
}

/// A path for people, with `~` for the home folder.
pub fn short(path: &Utf8Path, context: &Context) -> String {
    let in_home = path.strip_prefix(&context.eddy.environment().home);
    in_home.map_or_else(|_| path.to_owned(), |rest| Utf8Path::new("~").join(rest)).into_string()
}

fn action(change: &Change) -> &'static str {
    match change.kind {
        ChangeKind::Keep => "keep",
        ChangeKind::Add => "add",
        ChangeKind::Update => "update",
        ChangeKind::Remove => "remove",
        _ => "skip",
    }
}
