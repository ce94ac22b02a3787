//! A cure in a few lines for a model.

use eddy_quote::line;
use eddy_recall::work::{Case, CaseStep, Detail};
use eddy_view::words;
use jiff::tz::TimeZone;
use trajectory_format::diff;

/// The longest push, with its frame.
const MAX_BYTES: usize = 1000;

/// The longest error or changed line that is quoted, in characters.
const MAX_LINE_CHARS: usize = 140;

/// How many changed lines of each edit are shown. The first number that fits is taken.
const DIFF_LINES: [usize; 4] = [24, 12, 8, 4];

/// `None` if it does not fit with every command whole and every edit named. `id` is that of the
/// case's conversation.
pub(super) fn of(case: &Case, id: &str, zone: &TimeZone) -> Option<String> {
    let headline = |step: &CaseStep| {
        eddy_quote::one_line(&step.detail.headline(case.summary.project.as_deref()))
    };
    let date = case.failure.at.map(|at| format!(" on {}", words::date(at, zone)));
    let opening = format!(
        "This project had the same error{} [{id}#{}]:\n  {}",
        date.unwrap_or_default(),
        case.failure.step,
        line(&case.line, MAX_LINE_CHARS)
    );
    let (failed, passed) = (headline(&case.failure), headline(case.passed.as_ref()?));
    if case.cure.is_empty() {
        let text = format!("{opening}\nThis failed:\n{failed}\nRun this way, it passed:\n{passed}");
        return framed(&text).filter(|_| failed != passed);
    }
    // The passing line is only evidence, unless it is a part of the cure.
    let passed = if case.changed_command { passed } else { line(&passed, MAX_LINE_CHARS) };
    DIFF_LINES.into_iter().find_map(|limit| {
        let mut lines = vec![opening.clone(), "This was done:".to_owned()];
        for step in &case.cure {
            lines.push(headline(step));
            if let Detail::Edit { diff, .. } = &step.detail {
                lines.extend(changes(diff, limit));
            }
        }
        lines.push(format!("Then this passed:\n{passed}"));
        framed(&lines.join("\n"))
    })
}

/// Up to `limit` of a diff's changed lines, indented so that none can pass for a line of eddy's.
fn changes(diff: &str, limit: usize) -> Vec<String> {
    let all = Vec::from_iter(diff::hunks(diff).lines().filter(|text| text.starts_with(['+', '-'])));
    // The added lines are the cure, so the removed ones get only the room that is left.
    let added = all.iter().filter(|text| text.starts_with('+')).count();
    let mut room_for_removed = limit.saturating_sub(added);
    let mut shown = Vec::new();
    for text in &all {
        let is_removed = text.starts_with('-');
        if shown.len() == limit || (is_removed && room_for_removed == 0) {
            continue;
        }
        room_for_removed -= usize::from(is_removed);
        let kept = text.floor_char_boundary(MAX_LINE_CHARS);
        shown.push(format!("  {}{}", &text[..kept], if kept < text.len() { "…" } else { "" }));
    }
    if all.len() > shown.len() {
        shown.push(format!("  ({} not shown)", words::count(all.len() - shown.len(), "line")));
    }
    shown
}

fn framed(text: &str) -> Option<String> {
    Some(eddy_quote::frame(text)).filter(|text| text.len() <= MAX_BYTES)
}
