use insta::assert_snapshot;
use proptest::prelude::*;
use trajectory_format::{Error, Options, cascade, seal};

use crate::support::{assert_sound, damaged, hide_block, outline, seeded};
use crate::wire::{Message, m, read, step, trajectory, try_read};

fn shown(steps: impl IntoIterator<Item = Message>) -> String {
    outline(&read(trajectory(steps)))
}

fn prompt(text: &str) -> Message {
    step(14, 19, m! {2: text})
}

fn checkpoint(payload: Message) -> Message {
    step(23, 30, payload)
}

fn talk() -> Vec<Message> {
    let mention = m! {2: m! {1: m! {5: "file:///srv/a%20b.rs"}}};
    let asked = || m! {1: "Which?", 2: m! {1: "Red", 2: "warm"}, 2: m! {1: "Blue"}};
    vec![
        step(14, 19, m! {1: "query", 2: "typed", 3: m! {1: "item"}}),
        step(14, 19, m! {1: "query", 3: m! {1: "item"}}),
        step(14, 19, m! {3: m! {1: "Look at "}, 3: mention}),
        step(14, 19, m! {5: m! {1: "AAAA", 3: "a chart"}}),
        step(15, 20, m! {1: "streamed", 3: "hmm", 8: "shown"}),
        step(15, 20, m! {1: "streamed"}),
        step(15, 20, m! {7: m! {1: "call", 2: "grep"}}),
        step(15, 20, m! {1: Message(b"caf\xE9 \xED\xA0\x80".into())}),
        step(100, 115, m! {1: asked(), 2: m! {1: m! {1: 1, 1: 9}}}),
        step(100, 115, m! {1: asked(), 2: m! {2: m! {2: "Neither"}}}),
        checkpoint(m! {4: "Title only", 9: 1}),
        checkpoint(m! {4: "Goal", 5: "So far", 6: "Changed a.rs"}),
        step(17, 24, m! {3: m! {1: "Model is busy", 2: "status 429"}}),
    ]
}

#[test]
fn talk_follows_the_precedence_of_fields() {
    assert_snapshot!(shown(talk()), @r#"
    prompt text="typed"
    prompt text="query"
    prompt text="Look at @[a b.rs]"
    prompt text="[image: a chart]"
    thinking text="hmm"
    reply text="shown"
    reply text="streamed"
    reply text="caf� ���"
    reply text="Which?\n- Red: warm\n- Blue"
    prompt text="Blue"
    reply text="Which?\n- Red: warm\n- Blue"
    prompt text="Neither"
    summary text="Goal\n\nSo far\n\nChanged a.rs"
    error text="Model is busy\nstatus 429"
    "#);
}

fn commands() -> Vec<Message> {
    let run = |payload| step(21, 28, payload);
    let poll = |payload| step(28, 37, payload);
    vec![
        run(m! {23: "make", 25: "proposed", 2: "/srv", 21: m! {1: "full", 2: "cut"}, 6: 0}),
        run(m! {1: "git", 3: "log", 3: "-1", 4: "out", 5: "err", 6: -1}),
        run(m! {25: "rm -r .", 14: 1}),
        run(m! {23: "ls", 19: m! {2: "cut"}}).with(5, m! {3: 4}),
        run(m! {23: "serve", 13: "c1", 21: m! {1: "one\n"}}).with(4, 2),
        poll(m! {1: "c1", 2: 2, 9: "one\ntwo\n"}),
        poll(m! {1: "c1", 2: 2, 9: "two\n"}),
        poll(m! {1: "c1", 2: 2, 12: "two\n"}),
        poll(m! {1: "c1", 2: 3, 9: "two\nthree\n", 12: "three\n", 5: 2}),
        poll(m! {1: "lost", 9: "late", 5: 0}),
        run(m! {23: "nope"}).with(4, 7).with(31, m! {2: "no shell"}),
    ]
}

#[test]
fn commands_are_joined_with_their_polls() {
    assert_snapshot!(shown(commands()), @r#"
    command command="make" cwd="/srv" exit_code=0 output="full"
    command command="git log -1" exit_code=-1 output="out\nerr"
    command (Canceled) command="rm -r ."
    command (by User) command="ls" output="cut"
    command command="serve" exit_code=2 output="one\ntwo\ntwo\nthree\n"
    tool name="command_status" output="late\nExit code: 0"
    command (Failed) command="nope" output="no shell"
    "#);
}

fn tools() -> Vec<Message> {
    let page = || m! {3: "https://example.com/", 4: "Example", 6: m! {3: m! {2: "Body"}}};
    let memory = || m! {6: "Style", 5: m! {1: "Tabs"}};
    vec![
        step(8, 14, m! {1: "file:///c%3A/a.rs", 2: 4, 3: 5, 4: "    5→a\n    6→b", 8: 1}),
        step(8, 14, m! {1: "file:///gone"}).with(4, 7).with(31, m! {1: "No such file"}),
        step(47, 58, m! {1: "file:///a.rs", 9: "fn a", 9: "fn b"}),
        step(13, 22, m! {1: "file:///a.rs", 4: "A.new"}),
        step(82, 96, m! {1: "file:///a.ipynb", 2: "cells"}),
        step(9, 15, m! {1: "file:///srv", 3: m! {1: "src", 2: 1}, 3: m! {1: "a.rs"}}),
        step(7, 13, m! {1: "fn", 11: "file:///srv", 4: m! {1: "a.rs", 2: 3, 3: "fn a"}}),
        step(91, 105, m! {2: "fn", 3: "src", 15: "a.rs"}),
        step(25, 34, m! {1: "*.rs", 10: "/srv", 11: "a.rs"}),
        step(4, 9, m! {1: m! {1: "parser", 2: "/srv"}}),
        step(87, 101, m! {1: "parser", 3: m! {1: m! {1: "b.rs"}, 1: m! {1: "a.rs"}}, 4: "/srv"}),
        step(33, 42, m! {1: "tides", 5: "Twice a day", 2: page()}),
        step(31, 40, m! {1: "https://example.com", 2: page()}),
        step(31, 40, m! {1: "https://example.org", 6: 1}),
        step(32, 41, m! {4: page()}),
        step(38, 47, m! {1: "db", 2: m! {2: "query", 3: r#"{"n":"\ud800"}"#}, 3: "1 row"}),
        step(51, 62, m! {1: "db", 3: m! {1: "db://t"}}),
        step(52, 63, m! {1: "db", 2: "db://t", 3: m! {2: m! {1: "rows"}}}),
        step(36, 45, m! {2: "not json", 3: "ok", 4: "release"}),
        step(65, 77, m! {2: "zsh", 3: "$ ls"}),
        step(6, 11, m! {2: "Fix", 3: "abc123"}),
        step(90, 104, m! {1: m! {2: "unused", 5: "file:///a.rs"}}),
        step(97, 112, m! {1: m! {2: "a.rs", 5: "Leak", 6: "Never freed"}}),
        step(94, 108, m! {1: "How?", 2: "So."}),
        step(101, 116, m! {1: "deploy", 2: "Ships it", 6: "the skill's own text"}),
        step(43, 53, m! {1: "http://localhost:3000", 2: "app"}),
        step(60, 72, m! {1: "c9", 2: "tides"}),
        step(80, 94, m! {2: "Found it"}),
        step(2, 12, m! {2: "All done"}),
        step(73, 87, m! {1: m! {2: "One", 3: 3}, 1: m! {2: "Two", 3: 2}, 1: m! {2: "Three"}}),
        step(55, 66, m! {2: m! {1: m! {3: "old"}, 2: m! {3: "# Plan"}}}),
        step(29, 38, m! {1: "m1", 2: memory(), 3: 1}),
        step(29, 38, m! {1: "m1", 4: memory(), 3: 3}),
        step(140, 150, m! {1: "?"}).with(5, m! {4: m! {2: "fly", 3: r#"{"to":"moon"}"#}}),
        step(140, 150, m! {1: "?"}),
        step(45, 55, m! {1: "?"}),
    ]
}

#[test]
fn reads_searches_and_tools() {
    assert_snapshot!(shown(tools()), @r##"
    read content="a\nb" lines=[5,6] path="c:\\a.rs"
    read (Failed) path="/gone"
    error (Failed) text="No such file"
    read content="fn a\nfn b" path="/a.rs"
    read content="A.new" path="/a.rs"
    read content="cells" path="/a.ipynb"
    read content="src/\na.rs" path="/srv"
    search output="a.rs:3:fn a" query="fn" target="/srv"
    search output="a.rs" query="fn" target="src"
    search output="a.rs" query="*.rs" target="/srv"
    search query="parser" target="/srv"
    search output="a.rs\nb.rs" query="parser" target="/srv"
    web output="Twice a day\n\nhttps://example.com/\nExample\nBody" query="tides"
    web output="Example\nBody" target="https://example.com"
    web (Canceled) target="https://example.org"
    web output="Example\nBody" target="https://example.com/"
    tool arguments={"n":"�"} name="query" output="1 row" server="db"
    tool name="list_resources" output="db://t" server="db"
    tool arguments={"uri":"db://t"} name="read_resource" output="rows" server="db"
    tool arguments="not json" name="release" output="ok"
    tool arguments={"name":"zsh"} name="read_terminal" output="$ ls"
    tool arguments={"message":"Fix"} name="git_commit" output="abc123"
    tool name="lint_fix_message" output="/a.rs: unused"
    tool name="report_bugs" output="Leak\na.rs\nNever freed"
    tool arguments={"question":"How?"} name="smart_friend" output="So."
    tool arguments={"name":"deploy"} name="skill" output="Ships it"
    tool arguments={"name":"app","url":"http://localhost:3000"} name="proxy_web_server"
    tool arguments={"id":"c9","query":"tides"} name="trajectory_search"
    reply text="Found it"
    tool name="finish" output="All done"
    plan todos=[{"state":"completed","text":"One"},{"state":"in_progress","text":"Two"},{"state":"pending","text":"Three"}]
    plan text="# Plan"
    memory text="Style\nTabs"
    tool arguments={"title":"Style"} name="delete_memory" output="Tabs"
    other arguments={"to":"moon"} name="fly"
    other name="step_140"
    other name="clipboard"
    "##);
}

#[test]
fn what_the_user_never_saw_is_left_out() {
    let unseen = || m! {1: "unseen", 2: "unseen", 3: "unseen", 4: "unseen", 21: "unseen"};
    let rules = || m! {5: m! {1: "unseen"}};
    let steps = [
        step(14, 19, m! {2: "seen", 4: m! {2: unseen()}}),
        step(29, 38, m! {1: "user_global", 2: rules()}),
        step(29, 38, m! {1: "rule", 2: rules().with(4, m! {4: m! {1: "a.md"}})}),
        step(34, 43, m! {2: "unseen"}).with(6, trajectory([prompt("unseen")])),
        checkpoint(m! {9: 1}).with(6, trajectory([prompt("unseen")])),
    ];
    let request = m! {1: "unseen", 2: unseen(), 4: m! {2: 1, 8: unseen()}};
    let file = trajectory(steps).with(3, m! {1: request}).with(17, m! {2: unseen()});
    let conversation = read(file.with(20, unseen()).with(24, unseen()));
    assert_eq!(outline(&conversation), r#"prompt text="seen""#);
    assert!(!serde_json::to_string(&conversation).unwrap().contains("unseen"));
}

#[test]
fn cleared_steps_show_what_is_left() {
    let stamp = || m! {1: m! {1: 1_780_000_000, 2: 123_456_789}, 4: m! {1: "call", 3: "{}"}};
    let steps = [
        prompt("still here").with(4, 5),
        m! {1: 21, 4: 5, 5: stamp()},
        step(21, 28, m! {}).with(4, 5),
        step(15, 20, m! {}).with(4, 5),
        checkpoint(m! {}).with(4, 5),
        step(21, 28, m! {23: "ls"}).with(5, stamp()),
    ];
    let conversation = read(trajectory(steps));
    assert_snapshot!(outline(&conversation), @r#"
    prompt (Cleared) text="still here"
    other (Cleared) name="run_command"
    other (Cleared) name="run_command"
    other (Cleared) name="planner_response"
    other (Cleared) name="checkpoint"
    command command="ls"
    "#);
    let steps = conversation.steps;
    assert!(steps[1..5].iter().all(|step| step.is_emptied()));
    assert_eq!(steps[1].at.unwrap().to_string(), "2026-05-28T20:26:40.123456789Z");
    assert_eq!(steps[5].id.as_deref(), Some("call#2"), "as it was before the first was cleared");
}

#[test]
fn nested_runs_are_deeper_and_have_no_prompts() {
    let run =
        || trajectory([prompt("Look around"), step(15, 20, m! {8: "Two files"})]).with(1, "run");
    let steps = [
        step(104, 119, m! {1: "Survey", 3: "Done"}).with(6, run()).with(51, run()),
        step(103, 118, m! {3: step(15, 20, m! {8: "The other model's answer"})}),
    ];
    assert_snapshot!(shown(steps), @r#"
    tool arguments={"description":"Survey"} name="task_subagent" output="Done"
    tool (depth 1) arguments={"prompt":"Look around"} name="subagent"
    reply (depth 1) text="Two files"
    reply (side) text="The other model's answer"
    "#);
}

#[test]
fn a_step_that_does_not_decode_costs_only_itself() {
    let too_deep = (0..200).fold(prompt("x"), |inner, _| m! {1: 104, 6: trajectory([inner])});
    let steps = [prompt("before"), step(21, 28, m! {23: 7}), too_deep, prompt("after")];
    assert_snapshot!(outline(&read(trajectory(steps).with(7, 1))), @r#"
    prompt text="before"
    other name="run_command"
    other name="task_subagent"
    prompt text="after"
    "#);
}

#[test]
fn other_content_opens_but_does_not_decode() {
    for plaintext in [Message(b"plain text".into()), m! {}, m! {99: 1}, m! {1: 5}, m! {2: 5}] {
        assert!(matches!(try_read(&plaintext, &Options::default()), Err(Error::Decode(_))));
    }
}

#[test]
fn the_title_follows_the_precedence_of_fields() {
    let title =
        |file: Message| try_read(&file, &Options::default().filter(&hide_block)).unwrap().title;
    let intent = || checkpoint(m! {4: "\nUse BEGIN key\nEND here\nMore"});
    let both = || trajectory([intent(), checkpoint(m! {10: "Named"})]);
    assert_eq!(title(both().with(10, "Renamed")).unwrap(), "Renamed");
    assert_eq!(title(both().with(10, " ")).unwrap(), "Named");
    assert_eq!(
        title(trajectory([intent(), checkpoint(m! {4: "Later"})])).unwrap(),
        "Use [hidden] here"
    );
    assert_eq!(title(trajectory([prompt("First")])), None);
}

#[test]
fn ids_workspace_and_times() {
    let at = |seconds: i64| m! {1: m! {1: seconds}};
    let steps = [prompt("a").with(5, at(1_780_000_060)), prompt("b").with(5, at(i64::MAX))];
    let origin = m! {1: m! {1: "file:///srv/caf%C3%A9", 4: "main"}, 2: m! {1: 1_780_000_000}};
    let conversation = read(trajectory(steps).with(1, "run").with(6, "chat").with(7, origin));
    assert_eq!(conversation.id, "name");
    assert_eq!(conversation.aliases, ["chat", "run"]);
    assert_eq!(conversation.project.unwrap(), "/srv/café");
    assert_eq!(conversation.branch.unwrap(), "main");
    assert_eq!(conversation.started.unwrap().as_second(), 1_780_000_000);
    assert_eq!(conversation.updated.unwrap().as_second(), 1_780_000_060);
    assert_eq!(conversation.steps[1].at, None);
}

#[test]
fn tokens_are_counted_once() {
    let tokens = || m! {2: 100, 3: 20, 4: 3, 5: 4};
    let stamp = || m! {1: m! {1: 1_780_000_000}, 9: tokens(), 27: "from-step"};
    let steps = || {
        trajectory([
            step(15, 20, m! {8: "a"}).with(5, stamp()),
            step(21, 28, m! {}).with(5, stamp()),
        ])
    };
    let requests = steps()
        .with(3, m! {1: m! {4: tokens(), 15: "swe-1-6", 5: 0.1}, 2: 0})
        .with(3, m! {1: m! {4: tokens().with(7, "id"), 3: 281, 5: f32::NAN}})
        .with(3, m! {1: m! {4: tokens().with(7, "id"), 3: 281}})
        .with(3, m! {1: m! {3: 9999}});
    let calls = |file| {
        let lines = read(file).calls.into_iter().map(|call| serde_json::to_string(&call).unwrap());
        lines.collect::<Vec<_>>().join("\n")
    };
    assert_snapshot!(calls(requests), @r#"
    {"at":"2026-05-28T20:26:40Z","model":"swe-1-6","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":4,"cache_write_tokens":3,"cost_usd":0.1}}
    {"model":"CLAUDE_4_SONNET","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":4,"cache_write_tokens":3}}
    {"model":"model-9999","usage":{"input_tokens":0,"output_tokens":0}}
    "#);
    assert_snapshot!(calls(steps()), @r#"{"at":"2026-05-28T20:26:40Z","model":"from-step","usage":{"input_tokens":100,"output_tokens":20,"cache_read_tokens":4,"cache_write_tokens":3}}"#);
}

fn everything() -> Vec<u8> {
    trajectory([talk(), commands(), tools(), crate::cascade_edits::every_record()].concat()).0
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_plaintext_is_read_soundly_or_refused(bytes in prop_oneof![1 => any::<Vec<u8>>(), 9 => damaged(everything())]) {
        match try_read(&Message(bytes), &Options::default()) {
            Ok(conversation) => assert_sound(&conversation),
            Err(error) => prop_assert!(matches!(error, Error::Decode(_))),
        }
    }
}

#[test]
fn every_workspace_and_the_remote_are_named() {
    let first = m! {1: "file:///srv/shop", 3: m! {2: "https://me:word@host.test/shop.git"}};
    let conversation =
        read(trajectory([prompt("Hi")]).with(7, m! {1: first, 1: m! {1: "file:///srv/api"}}));
    assert_eq!(conversation.remote.unwrap(), "https://host.test/shop.git");
    assert_eq!(conversation.folders, ["/srv/api"]);
}

#[test]
fn steps_that_are_passed_over_are_counted() {
    let reading = |steps: &[Message]| {
        let options = Options::default();
        cascade::reading(&mut seal(&trajectory(steps.to_vec()).0, &options), "c", &options).unwrap()
    };
    let left_out = m! {1: 34, 4: 3, 5: m! {1: m! {1: 1_780_000_000}}};
    let few = reading(&[prompt("Hi"), left_out, step(999, 998, m! {}), Message(vec![0xFF])]);
    assert_eq!(
        (few.skipped.torn, few.skipped.unknown["step_999"], few.skipped.drift),
        (1, 1, None)
    );
    assert_eq!(few.row_times[0].as_second(), 1_780_000_000);
    assert!(reading(&[prompt("Hi"), step(14, 998, m! {2: "Moved"})]).skipped.drift.is_some());
}
