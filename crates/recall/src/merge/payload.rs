//! Compares and joins two readings of one step.

use trajectory_format::{Body, Status, Step, TodoState};

/// Redaction can differ between two readings, so a marker stands for any text.
const MARKER: &str = "[redacted:";

/// Whether `new` can be a later reading of `old`, judging by what it is about.
pub(super) fn same_subject(old: &Step, new: &Step) -> bool {
    match (&old.body, &new.body) {
        _ if old.is_emptied() || new.is_emptied() => true,
        _ if old.kind() != new.kind() => false,
        _ if old.status == Status::Running => true,
        (Body::Prompt { text: a }, Body::Prompt { text: b }) => equal(a, b),
        (Body::Command(a), Body::Command(b)) => equal(&a.command, &b.command),
        (Body::Edit(a), Body::Edit(b)) => equal(&a.path, &b.path),
        (Body::Read(a), Body::Read(b)) => equal(&a.path, &b.path),
        (Body::Search(a) | Body::Web(a), Body::Search(b) | Body::Web(b)) => {
            equal(&a.query, &b.query)
        }
        (Body::Tool(a) | Body::Other(a), Body::Tool(b) | Body::Other(b)) => a.name == b.name,
        (a, b) => one_extends_other(bulk(a), bulk(b)),
    }
}

/// Whether joining the two would lose no text.
pub(super) fn same_content(old: &Step, new: &Step) -> bool {
    same_subject(old, new)
        && (old.status == Status::Running || one_extends_other(bulk(&old.body), bulk(&new.body)))
}

/// Gives `old` the status of `new`, and the fuller of each part of their payloads.
pub(super) fn join(old: &mut Step, new: Step) {
    old.status = new.status;
    old.reverted = new.reverted;
    if new.is_emptied() {
        return;
    }
    old.side_branch = new.side_branch;
    old.actor = new.actor;
    old.depth = new.depth;
    old.id = new.id.or(old.id.take());
    old.at = old.at.or(new.at);
    match (&mut old.body, new.body) {
        (Body::Command(a), Body::Command(b)) => {
            keep_longer(&mut a.command, b.command);
            keep_longer(&mut a.output, b.output);
            a.cwd = a.cwd.take().or(b.cwd);
            a.exit_code = b.exit_code.or(a.exit_code);
        }
        (Body::Edit(a), Body::Edit(b)) => {
            keep_longer(&mut a.path, b.path);
            keep_longer(&mut a.diff, b.diff);
            a.change = b.change;
            a.verdict = b.verdict.or(a.verdict);
        }
        (Body::Tool(a), Body::Tool(b)) | (Body::Other(a), Body::Other(b)) => {
            keep_longer(&mut a.output, b.output);
            if b.arguments.to_string().len() > a.arguments.to_string().len()
                || a.arguments.is_null()
            {
                a.arguments = b.arguments;
            }
        }
        (a, b) => {
            let only_redaction_differs = differ_only_in_redaction(bulk(a), bulk(&b));
            if a.kind() != b.kind() || (fullness(&b) > fullness(a) && !only_redaction_differs) {
                *a = b;
            }
        }
    }
}

/// The part of a payload that can grow, or be emptied.
fn bulk(body: &Body) -> &str {
    match body {
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Thinking { text }
        | Body::Plan { text, .. }
        | Body::Summary { text }
        | Body::Memory { text }
        | Body::Error { text } => text,
        Body::Command(command) => &command.output,
        Body::Edit(edit) => &edit.diff,
        Body::Read(read) => &read.content,
        Body::Search(lookup) | Body::Web(lookup) => &lookup.output,
        Body::Tool(tool) | Body::Other(tool) => &tool.output,
    }
}

fn fullness(body: &Body) -> (usize, usize, usize) {
    let todos = if let Body::Plan { todos, .. } = body { todos.as_slice() } else { &[] };
    let progress = todos.iter().map(|todo| match todo.state {
        TodoState::Pending => 0,
        TodoState::InProgress => 1,
        TodoState::Completed => 2,
    });
    (bulk(body).len(), todos.len(), progress.sum())
}

fn keep_longer(old: &mut String, new: String) {
    if new.len() > old.len() && !differ_only_in_redaction(old, &new) {
        *old = new;
    }
}

fn equal(a: &str, b: &str) -> bool {
    a == b || a.is_empty() || b.is_empty() || differ_only_in_redaction(a, b)
}

/// A new reading then leaves the archived text alone: a pattern that the user has added must not
/// reach it, and one that the user has dropped must not bring a secret back.
pub(super) fn differ_only_in_redaction(a: &str, b: &str) -> bool {
    let fits = |text: &str, redacted: &str| {
        let end = redacted.rsplit_once(MARKER).and_then(|(_, last)| last.split_once(']'));
        end.is_some_and(|(_, end)| text.ends_with(end) && starts_with(text, redacted))
    };
    fits(a, b) || fits(b, a)
}

/// Whether one text starts with the other.
fn one_extends_other(a: &str, b: &str) -> bool {
    starts_with(a, b) || starts_with(b, a)
}

fn starts_with(text: &str, start: &str) -> bool {
    let mut pieces = start.split(MARKER);
    let rest = pieces.next().and_then(|first| text.strip_prefix(first));
    let after_markers = pieces.map(|piece| piece.split_once(']').map_or(piece, |(_, after)| after));
    after_markers.fold(rest, |rest, piece| Some(rest?.split_once(piece)?.1)).is_some()
}
