//! Compares and joins two readings of one step.

use trajectory_format::{Body, Kind, Status, Step, TodoState};

/// Redaction can differ between two readings, so a marker stands for any text.
const MARKER: &str = "[redacted:";

/// Whether `new` can be a later reading of `old`, judging by what it is about.
pub(super) fn same_subject(old: &Step, new: &Step) -> bool {
    if old.is_emptied() || new.is_emptied() {
        return is_left_of(old, new) || is_left_of(new, old);
    }
    old.kind() == new.kind()
        && match (subject(&old.body), subject(&new.body)) {
            _ if old.status == Status::Running => true,
            (Some(a), Some(b)) => equal(a, b),
            _ => one_extends_other(bulk(&old.body), bulk(&new.body)),
        }
}

/// Whether joining the two would lose no text that was final.
pub(super) fn same_content(old: &Step, new: &Step) -> bool {
    let subjects = subject(&old.body).zip(subject(&new.body));
    same_subject(old, new)
        && (old.is_emptied()
            || new.status == Status::Cleared
            || match old.status {
                Status::Running => subjects.is_none_or(|(a, b)| one_extends_other(a, b)),
                _ => one_extends_other(bulk(&old.body), bulk(&new.body)),
            })
}

/// Whether `emptied` can be what is left of `step`.
fn is_left_of(emptied: &Step, step: &Step) -> bool {
    let Some(name) = emptied.emptied_type() else { return false };
    match (emptied.former_kind(), step.kind()) {
        (_, Kind::Other) if subject(&step.body) == Some(name) => true,
        _ if step.is_emptied() => false,
        (Some(Kind::Reply), Kind::Thinking) => true,
        (Some(former), kind) => former == kind,
        (None, kind) => !is_talk(kind) && !matches!(kind, Kind::Command | Kind::Edit),
    }
}

pub(super) fn is_talk(kind: Kind) -> bool {
    matches!(kind, Kind::Prompt | Kind::Reply | Kind::Thinking)
}

/// Gives `old` the status of `new`, and the fuller of each part of their payloads.
pub(super) fn join(old: &mut Step, new: Step) {
    // What was streamed or proposed gives way to what was shown or run, even if that is shorter.
    let has_finished = old.status == Status::Running && new.status == Status::Done;
    // The end of a background command is known from a later step, which may have been cleared.
    let has_exited = matches!(&old.body, Body::Command(run) if run.exit_code.is_some());
    if !(has_exited && new.status == Status::Running) {
        old.status = new.status;
    }
    old.reverted = new.reverted;
    if new.is_emptied() {
        return;
    }
    old.side_branch = new.side_branch;
    old.actor = new.actor;
    old.origin = new.origin;
    old.folder = new.folder.or(old.folder.take());
    old.depth = new.depth;
    old.id = new.id.or(old.id.take());
    old.at = old.at.or(new.at);
    match (&mut old.body, new.body) {
        (Body::Command(a), Body::Command(b)) => {
            if has_finished && !equal(&a.command, &b.command) {
                a.command.clear();
            }
            keep_longer(&mut a.command, b.command);
            keep_longer(&mut a.output, b.output);
            keep_longer(&mut a.description, b.description);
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
            let is_better = fullness(&b) > fullness(a) || (has_finished && is_talk(b.kind()));
            if a.kind() != b.kind() || (is_better && !only_redaction_differs) {
                *a = b;
            }
        }
    }
}

/// The part of a payload that says what it is about, and does not grow.
fn subject(body: &Body) -> Option<&str> {
    match body {
        Body::Prompt { text } => Some(text),
        Body::Command(command) => Some(&command.command),
        Body::Edit(edit) => Some(&edit.path),
        Body::Read(read) => Some(&read.path),
        Body::Search(lookup) | Body::Web(lookup) => Some(&lookup.query),
        Body::Tool(tool) | Body::Other(tool) => Some(&tool.name),
        _ => None,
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
        _ => "",
    }
}

fn fullness(body: &Body) -> (usize, usize, usize) {
    let todos = if let Body::Plan { todos, .. } = body { todos.as_slice() } else { &[] };
    let progress = todos.iter().map(|todo| match todo.state {
        TodoState::Pending => 0,
        TodoState::InProgress => 1,
        _ => 2,
    });
    (bulk(body).len(), todos.len(), progress.sum())
}

/// Whether `new` is the same finished call as `old`, with less of its output.
pub(super) fn has_lost_output(old: &Step, new: &Step) -> bool {
    matches!(old.kind(), Kind::Command | Kind::Tool | Kind::Search | Kind::Web)
        && (old.status, new.status) == (Status::Done, Status::Done)
        && (old.kind(), old.at) == (new.kind(), new.at)
        && bulk(&old.body).len() > bulk(&new.body).len()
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
    fits(a, b) || fits(b, a) || is_overwritten(a, b) || is_overwritten(b, a)
}

/// Whether `copy` is `text` as a backup has it in a sealed file, which may have been put back:
/// with asterisks over some of its bytes, and in place of its markers.
fn is_overwritten(text: &str, copy: &str) -> bool {
    let (mut text, mut copy) = (text.as_bytes(), copy.as_bytes());
    let mut has_changed = false;
    while let ([own, text_rest @ ..], [other, copy_rest @ ..]) = (text, copy) {
        if own != other && *other != b'*' {
            return false;
        }
        has_changed |= own != other;
        if own != other && text.starts_with(MARKER.as_bytes()) {
            let marker = text.iter().position(|byte| *byte == b']').map_or(text.len(), |at| at + 1);
            // The line ends of a secret stay in the copy.
            let run = copy.iter().take_while(|byte| b"*\r\n".contains(byte)).count();
            let secret = copy[..run].trim_ascii_end().len();
            (text, copy) = (&text[marker..], &copy[secret..]);
        } else {
            (text, copy) = (text_rest, copy_rest);
        }
    }
    has_changed && text.is_empty() && copy.is_empty()
}

/// Whether one text starts with the other.
fn one_extends_other(a: &str, b: &str) -> bool {
    starts_with(a, b) || starts_with(b, a) || is_overwritten(a, b) || is_overwritten(b, a)
}

fn starts_with(text: &str, start: &str) -> bool {
    let mut pieces = start.split(MARKER);
    let rest = pieces.next().and_then(|first| text.strip_prefix(first));
    let after_markers = pieces.map(|piece| piece.split_once(']').map_or(piece, |(_, after)| after));
    after_markers.fold(rest, |rest, piece| Some(rest?.split_once(piece)?.1)).is_some()
}
