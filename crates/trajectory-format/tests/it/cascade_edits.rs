use insta::assert_snapshot;
use trajectory_format::{Body, Options};

use crate::support::{hide_block, outline};
use crate::wire::{Message, m, read, step, trajectory, try_read};

const BEFORE: &str = "top\nBEGIN\nk1\nk2\nk3\nk4\nEND\nold\n";
const AFTER: &str = "top\nBEGIN\nk1\nk2\nk3\nk4\nEND\nnew\n";

fn edit(order: Message, applied: Message) -> Message {
    step(5, 10, m! {1: order, 2: m! {1: applied}})
}

fn hunk() -> Message {
    let lines = m! {3: m! {1: "END", 2: 3}, 3: m! {1: "old", 2: 2}, 3: m! {1: "new", 2: 1}};
    m! {1: 6, 3: lines}
}

fn replace(old: &str, new: &str) -> Message {
    m! {1: m! {4: m! {5: "file:///f"}, 9: m! {1: old, 2: new}}}
}

/// The same edit in each way that leaves a whole version of the file.
pub fn every_record() -> Vec<Message> {
    vec![
        edit(m! {}, m! {8: "file:///f", 10: BEFORE, 14: AFTER}),
        edit(m! {}, m! {1: "/f", 10: BEFORE, 2: hunk()}),
        edit(m! {}, m! {8: "file:///f", 10: &*BEFORE.replace('\n', "\r\n"), 2: hunk()}),
        edit(m! {}, m! {8: "file:///f", 14: AFTER, 2: hunk()}),
        edit(replace("END\nold", "END\nnew"), m! {10: BEFORE}),
        edit(replace("END\nold", "END\nnew"), m! {14: AFTER}),
        edit(replace("top", "only asked for"), m! {10: BEFORE, 2: hunk()}),
    ]
}

#[test]
fn the_filter_sees_whole_files_however_the_edit_is_recorded() {
    let conversation =
        try_read(&trajectory(every_record()), &Options::default().filter(&hide_block));
    let steps = conversation.unwrap().steps;
    assert_eq!(steps.len(), every_record().len());
    for (number, step) in steps.into_iter().enumerate() {
        let Body::Edit(edit) = step.body else { panic!("{step:?}") };
        let expected = "--- /f\n+++ /f\n@@ -1,3 +1,3 @@\n top\n [hidden]\n-old\n+new\n";
        assert_eq!(edit.diff, expected, "record {number}");
    }
}

#[test]
fn partial_records_changes_and_verdicts() {
    let file = || m! {5: "file:///f"};
    let steps = [
        edit(m! {}, m! {8: "file:///f", 2: hunk()}),
        step(5, 10, m! {1: replace("a", "b")}).with(4, 7).with(31, m! {1: "Not found"}),
        step(5, 10, m! {1: m! {2: m! {1: "new\n", 2: file()}}, 5: 1}),
        step(5, 10, m! {1: m! {4: m! {1: file()}}, 2: m! {1: m! {10: "old\n"}}, 5: 2}),
        step(24, 32, m! {1: replace("a", "b")}),
        step(59, 71, m! {1: 2, 2: 4}),
        step(5, 10, m! {1: m! {1: m! {7: m! {1: "file:///f"}, 9: m! {1: "a", 2: "b", 11: 2}}}}),
        step(16, 23, m! {1: "file:///f", 2: "one", 2: "two", 4: 1}),
        step(
            83,
            97,
            m! {1: "file:///f", 7: "{old}", 8: "{new}", 13: m! {3: m! {1: "x = 1", 2: 1}}},
        ),
        edit(m! {}, m! {8: "file:///f", 10: "only the old text\n"}),
    ];
    assert_snapshot!(outline(&read(trajectory(steps))), @r#"
    edit change="modified" diff="--- /f\n+++ /f\n@@ -7,2 +7,2 @@\n END\n-old\n+new\n" path="/f"
    edit (Failed) change="modified" diff="--- /f\n+++ /f\n@@ -1 +1 @@\n-a\n+b\n" path="/f"
    error (Failed) text="Not found"
    edit change="created" diff="--- /f\n+++ /f\n@@ -0,0 +1 @@\n+new\n" path="/f" verdict="accepted"
    edit change="deleted" diff="--- /f\n+++ /f\n@@ -1 +0,0 @@\n-old\n" path="/f" verdict="rejected"
    edit change="proposed" diff="--- /f\n+++ /f\n@@ -1 +1 @@\n-a\n+b\n" path="/f" verdict="rejected"
    edit change="modified" diff="--- /f\n+++ /f\n@@ -1 +1 @@\n-a\n+b\n" path="/f" verdict="rejected"
    edit change="created" diff="--- /f\n+++ /f\n@@ -0,0 +1,2 @@\n+one\n+two\n" path="/f"
    edit change="modified" diff="--- /f\n+++ /f\n@@ -0,0 +1 @@\n+x = 1\n" path="/f"
    edit change="modified" path="/f"
    "#);
}
