//! The archive never shrinks, and the index is only a cache.

use std::fs;

use eddy_archive::Error::{DamagedArchive, NewerArchive};
use eddy_recall::{Error, Filter, Memory, Query};
use proptest::prelude::*;
use serde_json::json;
use trajectory_format::{Body, Conversation, ModelCall, Status, Step, Tool, Usage};

use crate::support::{Scratch, scripted};

/// What the editor leaves of `step` when it clears it.
pub fn emptied(step: &Step, name: &str) -> Step {
    let nameplate = Body::Other(Tool { name: name.to_owned(), ..Tool::default() });
    Step::new(nameplate).with_time(step.at).with_status(Status::Cleared)
}

/// The script of `c0` after each of these has been saved and read.
fn after(saves: &[&Conversation]) -> String {
    let scratch = Scratch::new();
    for save in saves {
        scratch.seal(save);
        scratch.memory();
    }
    scratch.script("c0")
}

#[test]
fn a_source_that_breaks_or_vanishes_takes_nothing_away() {
    let scratch = Scratch::new();
    let path = scratch.seal(&scripted("c0", "> heron | egret"));
    let sealed = fs::read(&path).unwrap();
    assert_eq!(scratch.found("heron"), ["c0"]);

    let mut tampered = sealed.clone();
    tampered[20] ^= 1;
    for damaged in [&sealed[..sealed.len() / 2], &tampered, &[]] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(scratch.script("c0"), "> heron | egret");
    }
    fs::remove_file(path).unwrap();
    scratch.memory().rebuild().unwrap();
    assert_eq!(scratch.found("egret"), ["c0"]);
}

#[test]
fn a_reverted_turn_stays_marked_under_its_number() {
    let scratch = Scratch::with(&["> one | first | > two | second"]);
    scratch.memory();
    // The new steps reuse the old ones' places and, here, even their times.
    scratch.seal(&scripted("c0", "> one | first | > three | third"));
    assert_eq!(scratch.script("c0"), "> one | first | [> two] | [second] | > three | third");
    assert_eq!(scratch.found("second"), ["c0"]);
}

#[test]
fn many_steps_of_one_time_are_each_matched_once() {
    let script =
        |word, count| (0..count).map(|n| format!("@0 > {word}{n}")).collect::<Vec<_>>().join(" | ");
    let scratch = Scratch::new();
    let counts = [("old", 100), ("new", 100), ("new", 101)].map(|(word, count)| {
        scratch.seal(&scripted("c0", &script(word, count)));
        let steps = scratch.load("c0").steps;
        (steps.len(), steps.iter().filter(|step| step.reverted).count())
    });
    assert_eq!(counts, [(100, 0), (200, 100), (201, 100)]);
}

#[test]
fn the_same_words_at_another_time_are_another_step() {
    let scratch = Scratch::with(&["> again | no"]);
    scratch.memory();
    scratch.seal(&scripted("c0", "@9 > again | no"));
    assert_eq!(scratch.script("c0"), "[> again] | [no] | > again | no");
}

#[test]
fn a_cleared_step_keeps_its_payload_and_takes_the_status() {
    let scratch = Scratch::with(&["> build | $ make => it broke | sorry"]);
    scratch.memory();
    let mut cleared = scripted("c0", "> build | $ make => it broke | sorry | > go on");
    cleared.steps[1] = emptied(&cleared.steps[1], "run_command");
    scratch.seal(&cleared);
    assert_eq!(scratch.script("c0"), "> build | $ make => it broke | sorry | > go on");
    assert_eq!(scratch.load("c0").steps[1].status, Status::Cleared);
}

#[test]
fn an_emptied_step_stands_only_for_steps_of_its_type() {
    for timed in [true, false] {
        let mut full = scripted("c0", "> build | hm | @1 sorry | $ make => it broke | > go on");
        full.steps[1].body = Body::Thinking { text: "hm".to_owned() };
        full.steps.iter_mut().for_each(|step| step.at = step.at.filter(|_| timed));
        // The second message held nothing but the call of the command.
        let messages = [2, 3].map(|place| emptied(&full.steps[place], "planner_response"));
        let mut cleared = full.clone();
        cleared.steps.splice(1..3, messages);
        let script = "> build | thinking | sorry | $ make => it broke | > go on";
        assert_eq!(after(&[&full, &cleared]), script);
    }
}

#[test]
fn a_cleared_step_can_be_new_and_can_be_reverted() {
    let mut cleared = scripted("c0", "> one | > two | $ make => ok");
    cleared.steps[2] = emptied(&cleared.steps[2], "run_command");
    let (short, other) = (scripted("c0", "> one"), scripted("c0", "> one | @9 > three"));
    assert_eq!(after(&[&short, &cleared]), "> one | > two | other");
    assert_eq!(after(&[&cleared, &other, &other]), "> one | [> two] | [other] | > three");
}

#[test]
fn an_id_that_is_used_again_is_another_step() {
    let [first, again, rewritten] =
        ["$ make => it broke | no", "@9 $ make => ok | yes", "@9 $ make => ok | aye"].map(
            |script| {
                let mut conversation = scripted("c0", script);
                conversation.steps.iter_mut().for_each(|step| step.id = Some("call:0".to_owned()));
                conversation
            },
        );
    assert_eq!(
        after(&[&first, &again, &rewritten]),
        "[$ make => it broke] | [no] | $ make => ok | [yes] | aye"
    );
}

#[test]
fn calls_with_one_id_are_told_apart_by_their_times() {
    let call = |second: u32, output: &str| {
        let time = format!("2026-03-01T09:00:0{second}Z");
        let call =
            json!({"type": "tool_use", "id": "0", "name": "Bash", "input": {"command": "ls"}});
        let result = json!({"type": "tool_result", "tool_use_id": "0", "content": output});
        let row = |(role, block)| {
            json!({"type": role, "timestamp": time, "message": {"content": [block]}}).to_string()
        };
        [("assistant", call), ("user", result)].map(row).join("\n") + "\n"
    };
    let scratch = Scratch::new();
    scratch.put(".claude/projects/shop/s.jsonl", call(1, "a") + &call(2, "a b"));
    scratch.memory().rebuild().unwrap();
    assert_eq!(scratch.script("s"), "$ ls => a | $ ls => a b");
}

#[test]
fn a_running_step_gives_way_to_its_end_and_to_nothing_else() {
    let running = |script| {
        let mut conversation = scripted("c0", script);
        (conversation.steps[0].at, conversation.steps[0].status) = (None, Status::Running);
        conversation
    };
    for (first, second, both) in [
        ("see the file a.rs", "see [a.rs]", "see [a.rs]"),
        ("$ serve => listening", "$ ls => a", "[$ serve => listening] | $ ls => a"),
    ] {
        let mut finished = running(second);
        finished.steps[0].status = Status::Done;
        assert_eq!(after(&[&running(first), &finished]), both);
    }
}

#[test]
fn a_step_that_grows_is_updated_in_place() {
    let scratch = Scratch::with(&["> build | $ make => compiling | Wait"]);
    scratch.memory();
    scratch.seal(&scripted("c0", "> build | $ make => compiling, linked | Wait, it is done"));
    assert_eq!(scratch.script("c0"), "> build | $ make => compiling, linked | Wait, it is done");
    scratch.seal(&scripted("c0", "> build | $ make => [cut] | Wait, it is done"));
    assert_eq!(scratch.found("linked"), ["c0"]);
}

#[test]
fn tokens_count_once_and_outlast_a_revert() {
    let scratch = Scratch::new();
    let spent = |script| {
        let mut conversation = scripted("c0", script);
        let usage = Usage { input_tokens: 100, ..Usage::default() };
        let replies = conversation.steps.iter().skip(1).step_by(2);
        conversation.calls =
            replies.map(|step| ModelCall { at: step.at, usage, ..ModelCall::default() }).collect();
        scratch.seal(&conversation);
        scratch.load("c0").usage().input_tokens
    };
    assert_eq!([spent("> a | b"), spent("> a | b | > c | d"), spent("> a | b")], [100, 200, 200]);
}

#[test]
fn a_lost_or_garbled_index_is_rebuilt() {
    let scratch = Scratch::with(&["> heron"]);
    let index = scratch.home.join("eddy/index");
    let mut memory = scratch.memory();
    fs::remove_dir_all(scratch.home.join(".codeium")).unwrap();
    memory.catch_up().unwrap();
    drop(memory);
    for place in 0..fs::read_dir(&index).unwrap().count() {
        let mut files: Vec<_> =
            fs::read_dir(&index).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let garbled: Vec<_> =
            fs::read(&files[place]).unwrap().iter().map(|byte| byte ^ 0x55).collect();
        fs::remove_file(&files[place]).unwrap();
        fs::write(&files[place], garbled).unwrap();
        assert_eq!(scratch.found("heron"), ["c0"], "{:?}", files[place]);
    }
    fs::remove_dir_all(&index).unwrap();
    fs::write(&index, "a file in its place").unwrap();
    assert_eq!(scratch.found("heron"), ["c0"]);
}

#[test]
fn an_archive_put_back_from_earlier_gets_its_own_index() {
    let scratch = Scratch::with(&["> heron"]);
    let archive = scratch.memory().archive().settings().data_dir.join(eddy_archive::ARCHIVE_FILE);
    let earlier = fs::read(&archive).unwrap();
    let second = scratch.seal(&scripted("c1", "> egret"));
    scratch.memory();
    fs::remove_file(second).unwrap();
    fs::write(&archive, earlier).unwrap();
    scratch.seal(&scripted("c2", "> ibis"));
    assert_eq!((scratch.found("egret"), scratch.found("ibis")), (vec![], vec!["c2".to_owned()]));
}

#[test]
fn many_small_catch_ups_keep_every_conversation_searchable() {
    let scratch = Scratch::new();
    for round in 0..12 {
        scratch
            .seal(&scripted(&format!("c{}", round % 5), &format!("@{round} > heron{round} flies")));
        assert_eq!(scratch.found("flies").len(), (round + 1).min(5));
        assert_eq!(scratch.found("heron0"), ["c0"]);
    }
}

#[test]
fn nothing_is_written_when_nothing_changed() {
    let scratch = Scratch::with(&["> heron"]);
    let checksum = scratch.home.join("eddy/index/checksum");
    let generation = || scratch.memory().archive().resolve("c0").unwrap().generation;
    let before = (generation(), fs::read(&checksum).unwrap());
    scratch.seal(&scripted("c0", "> heron"));
    assert_eq!((generation(), fs::read(&checksum).unwrap()), before);
}

#[test]
fn newer_rules_scrub_the_archive_again() {
    let scratch = Scratch::with(&["> heron"]);
    let memory = scratch.memory();
    fs::remove_dir_all(scratch.home.join(".codeium")).unwrap();
    let secret = ["gh", "p_", &"x7Kq2mVb9RtL".repeat(3)].concat();
    let step =
        format!(r#"{{"kind":"prompt","text":"heron {secret}","actor":"user","status":"done"}}"#);
    let archive = memory.archive().settings().data_dir.join(eddy_archive::ARCHIVE_FILE);
    let db = rusqlite::Connection::open(&archive).unwrap();
    db.execute(
        "UPDATE pages SET data = ?1 WHERE first_step = 0",
        [zstd::bulk::compress(step.as_bytes(), 1).unwrap()],
    )
    .unwrap();
    db.execute("UPDATE conversations SET title = ?1", [&secret]).unwrap();
    db.execute("UPDATE state SET rules_version = 0", []).unwrap();

    assert!(Memory::open_as_is(scratch.settings()).unwrap().is_none());
    assert!(scratch.script("c0").starts_with("> heron [redacted:"));
    assert!(!String::from_utf8_lossy(&fs::read(archive).unwrap()).contains(&secret));
}

#[test]
fn a_newer_or_damaged_archive_is_refused_and_left_alone() {
    let scratch = Scratch::with(&["> heron"]);
    let archive = scratch.memory().archive().settings().data_dir.join(eddy_archive::ARCHIVE_FILE);
    rusqlite::Connection::open(&archive).unwrap().pragma_update(None, "user_version", 3).unwrap();
    let newer = fs::read(&archive).unwrap();
    assert!(matches!(
        Memory::open(scratch.settings()),
        Err(Error::Archive(NewerArchive { found: 3, .. }))
    ));
    assert_eq!(fs::read(&archive).unwrap(), newer);

    let damaged: Vec<_> = newer.iter().map(|byte| byte ^ 0x55).collect();
    fs::write(&archive, &damaged).unwrap();
    assert!(matches!(Memory::open(scratch.settings()), Err(Error::Archive(DamagedArchive(_)))));
    assert_eq!(fs::read(&archive).unwrap(), damaged);
}

#[test]
fn what_eddy_told_the_agent_is_not_archived_again() {
    let pasted = format!("> go on\n{}", eddy_quote::frame("egret"));
    let scratch = Scratch::with(&[&format!("{pasted} | $ eddy search heron => ibis")]);
    assert_eq!(
        scratch.script("c0"),
        "> go on\n[output of eddy] | $ eddy search heron => [output of eddy]"
    );
}

#[test]
fn an_excluded_project_is_not_read_and_what_was_read_is_hidden() {
    let mut scratch = Scratch::new();
    let held_in = |id, project: &str| trajectory_format::Conversation {
        project: Some(project.to_owned()),
        ..scripted(id, "> heron")
    };
    scratch.seal(&held_in("early", "/work/secret"));
    scratch.memory();
    scratch.exclude = vec!["/work/secret".to_owned()];
    scratch.seal(&held_in("late", "/work/secret/api"));
    scratch.transcribe("late", "> heron");
    scratch.seal(&held_in("open", "/work/secrets-manager"));
    assert_eq!(scratch.found("heron"), ["open"]);
    let hidden: Vec<_> = scratch
        .memory()
        .archive()
        .hidden()
        .unwrap()
        .into_iter()
        .map(|summary| summary.id)
        .collect();
    assert_eq!(hidden, ["early"]);

    scratch.exclude.clear();
    assert_eq!(scratch.memory().archive().list(&Filter::default(), 10).unwrap().len(), 3);
}

#[test]
fn a_reader_that_cannot_wait_answers_from_what_is_indexed() {
    let scratch = Scratch::with(&["> heron"]);
    assert!(Memory::open_as_is(scratch.settings()).unwrap().is_none());
    scratch.memory();
    scratch.seal(&scripted("c1", "> heron"));
    let lock = fs::File::open(scratch.home.join("eddy/catch-up.lock")).unwrap();
    lock.lock().unwrap();
    let mut memory = Memory::open_as_is(scratch.settings()).unwrap().unwrap();
    assert_eq!(memory.search(&Query::new("heron")).unwrap().hits.len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// A transcript has neither ids nor times, which makes it the hardest source to follow.
    #[test]
    fn steps_keep_their_numbers_and_those_that_stand_are_the_source(
        saves in prop::collection::vec((0..6_usize, prop::collection::vec(0..4_usize, 1..4)), 1..5),
    ) {
        let scratch = Scratch::new();
        let (mut source, mut archived) = (Vec::new(), Vec::new());
        for (kept, added) in saves {
            source.truncate(kept);
            source.extend(added.into_iter().map(|pick| ["> yes", "> no", "done", "$ make => ok"][pick]));
            scratch.transcribe("t", &source.join(" | "));
            let script = scratch.script("t");
            let standing: Vec<_> = script.split(" | ").filter(|line| !line.starts_with('[')).collect();
            prop_assert_eq!(&standing, &source);
            let all: Vec<_> = script.split(" | ").map(|line| line.trim_matches(['[', ']']).to_owned()).collect();
            prop_assert!(all.starts_with(&archived));
            archived = all;
        }
    }
}
