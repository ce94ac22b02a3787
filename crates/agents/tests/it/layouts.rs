//! What each layout gives.

use std::fmt::Write;

use serde_json::json;
use trajectory_format::{Conversation, Status, Step};

use crate::{CLAUDE, CODEX, FIXTURES, GEMINI, fixture, lines, prompts, read, try_read};

/// The facts of a conversation, then a line for each step.
pub fn outline(conversation: &Conversation) -> String {
    let Conversation { id, title, project, branch, started, updated, calls, .. } = conversation;
    let mut text = format!("{id} {title:?} {project:?} {branch:?}\n{started:?} {updated:?}\n");
    let model = calls.first().and_then(|call| call.model.as_ref());
    writeln!(text, "{} calls, {model:?}: {}", calls.len(), json!(conversation.usage())).unwrap();
    for step in &conversation.steps {
        let marks = [
            (step.status != Status::Done, format!("[{:?}] ", step.status)),
            (step.actor != Step::new(step.body.clone()).actor, format!("[{:?}] ", step.actor)),
            (step.side_branch, "[rewound] ".to_owned()),
            (step.depth > 0, "[nested] ".to_owned()),
        ];
        text.extend(marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)));
        writeln!(text, "{}", serde_json::to_string(&step.body).unwrap()).unwrap();
    }
    text
}

#[test]
fn each_layout_gives_what_was_said_and_done() {
    for (agent, name) in FIXTURES {
        let outline = outline(&read(agent, name, fixture(name)));
        assert!(!outline.contains("UNSEEN"), "{outline}");
        insta::assert_snapshot!(name, outline);
    }
}

#[test]
fn a_reader_finds_nothing_in_the_log_of_another_agent() {
    for (agent, name) in FIXTURES {
        for other in [CLAUDE, CODEX, GEMINI].into_iter().filter(|other| *other != agent) {
            let found = try_read(other, name, fixture(name)).ok().flatten();
            assert_eq!(found, None, "{other} read {name}");
        }
    }
}

#[test]
fn a_compressed_rollout_reads_like_a_plain_one() {
    let plain = fixture("codex.jsonl");
    let packed = zstd::encode_all(plain.as_bytes(), 1).unwrap();
    assert_eq!(read(CODEX, "a.jsonl.zst", packed), read(CODEX, "a.jsonl", plain));
}

#[test]
fn a_tag_that_the_user_talks_about_stays() {
    for text in [
        "What is <system-reminder>this</system-reminder> for?",
        "<system-reminder> is never closed",
        "<bash-input> is a tag",
        "<div>Why is this blue?</div>",
    ] {
        let log = lines(&[json!({"type": "user", "message": {"content": text}})]);
        assert_eq!(prompts(&read(CLAUDE, "a.jsonl", log)), [text]);
    }
}
