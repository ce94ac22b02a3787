//! One conversation, however many copies.

use std::fs;

use eddy_archive::HookHint;
use eddy_recall::Filter;
use trajectory_format::{Conversation, Options, Status, cascade};

use crate::keeping::emptied;
use crate::support::{Scratch, scripted};

fn count(scratch: &Scratch) -> usize {
    scratch.memory().archive().list(&Filter::default(), 10).unwrap().len()
}

#[test]
fn the_fullest_copy_leads_in_whatever_order_they_come() {
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0], [2, 0, 1]] {
        let scratch = Scratch::new();
        for copy in order {
            match copy {
                0 => scratch.seal(&scripted("c0", "> one | $ make => sealed | first")),
                1 => scratch.transcribe(
                    "c0",
                    "> one | $ make => transcribed | first | > two | $ ls => a | second",
                ),
                _ => scratch.spool("c0", "> one | spooled | @5 > two | spooled | > three | third"),
            };
            scratch.memory();
        }
        assert_eq!(
            scratch.script("c0"),
            "> one | $ make => sealed | first | > two | $ ls => a | second | > three | third"
        );
        let conversation = scratch.load("c0");
        assert_eq!(conversation.project.as_deref(), Some("/work/app"));
        assert_eq!(conversation.steps[3].at, scripted("", "@5 > two").started);
        assert_eq!(count(&scratch), 1);
    }
}

#[test]
fn a_sealed_file_joins_copies_that_went_by_its_other_ids() {
    let scratch = Scratch::new();
    scratch.transcribe("trajectory", "> one | first");
    scratch.spool("cascade", "@5 > two | second");
    assert_eq!(count(&scratch), 2);

    let sealed = Conversation {
        aliases: vec!["trajectory".to_owned()],
        ..scripted("cascade", "> one | first")
    };
    scratch.put(".codeium/windsurf/cascade/file.pb", cascade::write(&sealed, &Options::default()));
    assert_eq!(scratch.found("first second"), ["file"]);
    for id in ["file", "cascade", "trajectory"] {
        assert_eq!(scratch.script(id), "> one | first | > two | second");
    }
}

#[test]
fn a_spool_that_starts_over_adds_to_what_it_held() {
    let scratch = Scratch::new();
    let spool = scratch.spool("c0", "> yes | first");
    scratch.memory();
    fs::remove_file(spool).unwrap();
    scratch.spool("c0", "@1 first | > yes | second");
    assert_eq!(scratch.script("c0"), "> yes | first | > yes | second");
}

#[test]
fn a_repeated_prompt_that_only_the_hook_saw_is_a_later_turn() {
    let scratch = Scratch::with(&["> continue | first"]);
    scratch.spool("c0", "@30 > continue | second");
    assert_eq!(scratch.script("c0"), "> continue | first | > continue | second");
}

#[test]
fn a_reply_that_the_sealed_file_lacks_shows_until_it_has_it() {
    let scratch = Scratch::with(&["> one"]);
    scratch.spool("c0", "> one | spooled");
    assert_eq!(scratch.script("c0"), "> one | spooled");
    scratch.seal(&scripted("c0", "> one | $ make => ok | sealed"));
    assert_eq!(scratch.script("c0"), "> one | $ make => ok | sealed");
}

#[test]
fn a_turn_that_only_a_lesser_copy_saw_before_a_revert_is_kept() {
    let scratch = Scratch::new();
    scratch.spool("c0", "> one | first | > oops | wrong");
    scratch.memory();
    scratch.seal(&scripted("c0", "> one | first | @9 > two | second"));
    assert_eq!(scratch.script("c0"), "> one | first | > two | second | [> oops] | [wrong]");
}

#[test]
fn a_transcript_fills_what_the_editor_emptied() {
    let scratch = Scratch::new();
    scratch.transcribe("c0", "> one | $ make => it broke | first | > two | second");
    scratch.memory();
    let mut sealed = scripted("c0", "> one | $ make => it broke | first | > two | second");
    for (step, name) in sealed.steps.iter_mut().zip(["user_input", "run_command"]) {
        *step = emptied(step, name);
    }
    scratch.seal(&sealed);
    assert_eq!(scratch.script("c0"), "> one | $ make => it broke | first | > two | second");
}

#[test]
fn an_older_duplicate_in_another_channel_reverts_nothing() {
    let scratch = Scratch::with(&["> one | first | > two | second"]);
    scratch.memory();
    let older = cascade::write(&scripted("c0", "> one | first"), &Options::default());
    scratch.put(".codeium/windsurf-next/cascade/c0.pb", older);
    assert_eq!(scratch.script("c0"), "> one | first | > two | second");
    assert_eq!(
        scratch
            .memory()
            .archive()
            .sources()
            .unwrap()
            .iter()
            .map(|source| source.conversations)
            .sum::<u32>(),
        2
    );
}

#[test]
fn of_two_files_that_have_parted_the_newer_stands() {
    let (old, new) = ("> one | > oops", "> one | @9 > two");
    for (first, second, both) in
        [(old, new, "> one | [> oops] | > two"), (new, old, "> one | > two | [> oops]")]
    {
        let scratch = Scratch::with(&[first]);
        scratch.memory();
        let second = cascade::write(&scripted("c0", second), &Options::default());
        scratch.put(".codeium/windsurf-next/cascade/c0.pb", second);
        assert_eq!(scratch.script("c0"), both);
    }
}

#[test]
fn a_file_that_was_moved_still_shows_a_revert() {
    let scratch = Scratch::with(&["> one | > oops"]);
    scratch.memory();
    fs::rename(scratch.home.join(".codeium/windsurf"), scratch.home.join(".codeium/next")).unwrap();
    scratch.memory();
    let reverted = cascade::write(&scripted("c0", "> one"), &Options::default());
    scratch.put(".codeium/next/cascade/c0.pb", reverted);
    assert_eq!(scratch.script("c0"), "> one | [> oops]");
}

#[test]
fn a_transcript_finishes_a_turn_that_was_sealed_on_its_way() {
    let whole = "> go | Let me look | $ make => it broke | fixed";
    for saved in ["> go | Let me look", "> go | Let me look | $ make => it"] {
        let scratch = Scratch::new();
        let mut sealed = scripted("c0", saved);
        sealed.steps.iter_mut().skip(2).for_each(|step| step.status = Status::Running);
        scratch.seal(&sealed);
        scratch.transcribe("c0", whole);
        assert_eq!(scratch.script("c0"), whole);
    }
}

#[test]
fn a_prompt_that_is_sent_again_loses_neither_answer_nor_later_turns() {
    for sealed_saw_both in [true, false] {
        let scratch = Scratch::new();
        if sealed_saw_both {
            scratch.seal(&scripted("c0", "> go | first"));
        }
        scratch.transcribe("c0", "> go | first");
        scratch.memory();
        scratch.seal(&scripted("c0", "@9 > go | second"));
        scratch.transcribe("c0", "> go | second | > on | third");
        let both = match sealed_saw_both {
            true => "[> go] | [first] | > go | second | > on | third",
            false => "> go | second | [first] | > on | third",
        };
        assert_eq!(scratch.script("c0"), both);
    }
}

#[test]
fn a_transcript_named_by_a_hook_is_read_from_anywhere() {
    let scratch = Scratch::new();
    let elsewhere =
        scratch.put("elsewhere/t.jsonl", fs::read(scratch.transcribe("t", "> heron")).unwrap());
    fs::remove_dir_all(scratch.home.join(".windsurf")).unwrap();
    scratch
        .memory()
        .change(|archive, lock| {
            archive.read_transcript(
                lock,
                &elsewhere,
                Some(HookHint { id: "hooked", folder: Some("/work/app") }),
            )
        })
        .unwrap();
    assert_eq!(scratch.load("hooked").project.as_deref(), Some("/work/app"));
}

#[test]
fn plans_are_searchable_but_are_no_dialogues() {
    let scratch = Scratch::with(&["> heron"]);
    scratch.put(".codeium/windsurf/brain/c0/plan.md", "\u{feff}# Plan\r\n- count the egrets\r\n");
    assert_eq!(scratch.found("egret"), ["plan-c0"]);
    let dialogues = scratch
        .memory()
        .archive()
        .list(&Filter { dialogues_only: true, ..Filter::default() }, 10)
        .unwrap();
    assert_eq!(dialogues.len(), 1);
}

#[test]
fn a_transcript_that_starts_over_after_its_release_takes_nothing_back() {
    for later in [["> three", "> three | > four"], ["> two | > three", "> two | > three | > four"]]
    {
        let scratch = Scratch::new();
        let path = scratch.transcribe("t", "> one | > two");
        assert!(
            scratch
                .memory()
                .change(|archive, lock| archive.release_transcript(lock, &path))
                .unwrap()
        );
        for script in later {
            scratch.transcribe("t", script);
            scratch.memory();
        }
        assert_eq!(scratch.script("t"), "> one | > two | > three | > four");
    }
}
