//! Reads the notation that `testdata/briefing/README.md` describes.

use eddy_briefing::{Brief, Checkout, Checkpoint, Digest, FactKind, Present, Source};
use jiff::{SignedDuration, Timestamp};
use trajectory_format::{
    Agent, Body, Change, Command, Conversation, Edit, Origin, Status, Step, Todo, TodoState,
    Verdict,
};

pub fn conversations(root: &str, text: &str) -> Vec<Conversation> {
    let mut entries: Vec<(&str, String)> = Vec::new();
    for line in text.lines() {
        match (line.strip_prefix("  ").or(line.is_empty().then_some("")), entries.last_mut()) {
            (Some(more), Some((_, rest))) => rest.extend(["\n", more]),
            _ => entries.push((line, String::new())),
        }
    }
    let mut all: Vec<Conversation> = Vec::new();
    for (line, rest) in entries {
        if let Some(head) = line.strip_prefix("== ") {
            all.push(conversation(root, head));
            continue;
        }
        let current = all.last_mut().expect("a file begins with ==");
        current.updated = current.updated.map(|at| at + SignedDuration::from_mins(1));
        current.steps.push(step(root, line, rest.trim_end()).with_time(current.updated));
    }
    all
}

/// One conversation, from its steps alone.
pub fn single(steps: &str) -> Conversation {
    conversations("/work/app", &format!("== one cascade main 2026-01-01 Title\n{steps}")).remove(0)
}

pub fn checkpoint(steps: &str) -> Checkpoint {
    Checkpoint::of(&single(steps), "/work/app")
}

/// The checkpoints of `conversations`, newest first.
pub fn sources(root: &str, conversations: &[Conversation]) -> Vec<Source> {
    conversations.iter().rev().map(|one| Source::new(Checkpoint::of(one, root), &one.id)).collect()
}

/// The brief of `conversations`, an hour after the last and on its branch.
pub fn brief(root: &str, conversations: &[Conversation]) -> Brief {
    let last = conversations.last().expect("a conversation");
    let present = Present {
        name: root.rsplit('/').next().unwrap_or(root).to_owned(),
        branch: last.branch.clone(),
        now: last.updated.expect("a time") + SignedDuration::from_hours(1),
        checkout: Checkout::default(),
    };
    let digest = Digest::of(&sources(root, conversations), &[]);
    Brief { present, digest, notes: Vec::new(), teammates: Vec::new(), dismissals: Vec::new() }
}

/// Conversations `c1`, `c2` and so on, a day apart, from their steps alone.
pub fn series(all: &[impl AsRef<str>]) -> Vec<Conversation> {
    let head = |(index, steps): (usize, &str)| {
        let day = jiff::civil::date(2026, 1, 1) + jiff::Span::new().days(index as i64);
        format!("== c{} claude main {day}\n{steps}\n", index + 1)
    };
    conversations(
        "/work/app",
        &all.iter().map(AsRef::as_ref).enumerate().map(head).collect::<String>(),
    )
}

/// The lines of one kind in a brief.
pub fn lines_of(brief: &Brief, kind: FactKind) -> Vec<String> {
    brief.facts().iter().filter(|fact| fact.kind == kind).map(ToString::to_string).collect()
}

/// The lines of one kind in the brief of a [`series`].
pub fn lines(kind: FactKind, all: &[impl AsRef<str>]) -> Vec<String> {
    lines_of(&brief("/work/app", &series(all)), kind)
}

/// Fails with every case that `is_right` turns down.
#[track_caller]
pub fn assert_all<T: std::fmt::Debug>(cases: &[T], is_right: impl Fn(&T) -> bool) {
    let wrong: Vec<_> = cases.iter().filter(|case| !is_right(case)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn conversation(root: &str, head: &str) -> Conversation {
    let fields: Vec<_> = head.splitn(5, ' ').collect();
    let started = format!("{}T09:00:00Z", fields[3]).parse::<Timestamp>().ok();
    Conversation {
        id: fields[0].to_owned(),
        agent: Agent::from(fields[1]),
        branch: Some(fields[2].to_owned()),
        title: fields.get(4).map(|title| (*title).to_owned()),
        project: Some(root.to_owned()),
        started,
        updated: started,
        ..Conversation::default()
    }
}

fn step(root: &str, line: &str, rest: &str) -> Step {
    let (first, tail) = line.split_once(' ').unwrap_or((line, ""));
    let text = format!("{tail}{rest}");
    let marked = || step(root, tail, rest);
    let edit =
        |change| Body::Edit(Edit { path: format!("{root}/{tail}"), change, ..Edit::default() });
    Step::new(match first {
        "reverted" => return marked().with_reverted(true),
        "planned" => return marked().with_origin(Origin::Plan),
        "scripted" => return marked().with_origin(Origin::Program),
        "form" => return marked().with_id(Some("form".to_owned())),
        "side" => return marked().with_side_branch(true),
        "sub" => return marked().with_depth(1),
        "failed" => return marked().with_status(Status::Failed),
        "canceled" => return marked().with_status(Status::Canceled),
        "running" => return marked().with_status(Status::Running),
        "rejected" => match marked().body {
            Body::Edit(edit) => Body::Edit(Edit { verdict: Some(Verdict::Rejected), ..edit }),
            _ => panic!("only an edit is rejected: {line}"),
        },
        "user:" => Body::Prompt { text },
        "agent:" => Body::Reply { text },
        "memory:" => Body::Memory { text },
        "error:" => Body::Error { text },
        "edit" => edit(Change::Modified),
        "create" => edit(Change::Created),
        "delete" => edit(Change::Deleted),
        "propose" => edit(Change::Proposed),
        "todo:" => {
            Body::Plan { text: String::new(), todos: rest.lines().skip(1).map(todo).collect() }
        }
        _ => {
            let folder = first.strip_prefix('$').unwrap_or_else(|| panic!("not a step: {line}"));
            let (command, code) = tail.rsplit_once(" => ").expect("a command has an exit code");
            Body::Command(Command {
                command: command.to_owned(),
                cwd: Some(format!("{root}/{}", folder.trim_matches(['(', ')']))),
                output: rest.trim_start_matches('\n').to_owned(),
                exit_code: code.parse().ok(),
                ..Command::default()
            })
        }
    })
}

fn todo(line: &str) -> Todo {
    let (mark, text) = line.split_at("[ ] ".len());
    let state = match mark {
        "[x] " => TodoState::Completed,
        "[>] " => TodoState::InProgress,
        _ => TodoState::Pending,
    };
    Todo { text: text.to_owned(), state }
}
