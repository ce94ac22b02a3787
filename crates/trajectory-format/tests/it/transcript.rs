use insta::assert_snapshot;
use proptest::prelude::*;
use trajectory_format::{Actor, Conversation, Error, Options, transcript};

use crate::support::{assert_sound, damaged, hide_block, outline, seeded, testdata};

fn sample() -> String {
    std::fs::read_to_string(testdata("transcript.jsonl")).unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Conversation, Error> {
    transcript::read(bytes.as_ref(), "t", &Options::default().filter(&hide_block))
}

#[test]
fn every_type_of_row() {
    let conversation = read(sample()).unwrap();
    assert_snapshot!(outline(&conversation), @r#"
    prompt text="Why does @[tide.py] drift? "
    read content="STEP = 745\nprint(STEP)\n" lines=[1,2] path="/srv/my tides/tide.py"
    read path="/srv/my tides"
    search output="/srv/my tides/tide.py" query="*.py" target="/srv/my tides"
    search output="tide.py:1:STEP = 745" query="STEP" target="/srv/my tides"
    edit change="modified" diff="--- /srv/my tides/tide.py\n+++ /srv/my tides/tide.py\n@@ -1,2 +1,2 @@\n-STEP = 745\n+STEP = 745.2\n print(STEP)\n" path="/srv/my tides/tide.py" verdict="rejected"
    edit change="created" diff="--- /srv/my tides/README\n+++ /srv/my tides/README\n@@ -0,0 +1 @@\n+Tides\n" path="/srv/my tides/README" verdict="accepted"
    edit (Failed) change="modified" path="/srv/my tides/README"
    command command="python tide.py" cwd="/srv/my tides" exit_code=0 output="745"
    command (Canceled) command="git push" cwd="/srv/my tides"
    tool arguments={"port":"Brest"} name="next_tide" output="high at 06:12"
    tool (Failed) name="list_resources" server="harbour"
    web output="24 h 50 min" query="lunar day length"
    plan todos=[{"state":"in_progress","text":"Keep the seconds"}]
    other (Cleared) name="run_command"
    other (Canceled) arguments={"site":"tides"} name="deploy_web_app"
    reply text="Each step was rounded to whole minutes."
    read (by User) content="1|a bare line\nTides" lines=[1,2] path="/srv/my tides/README"
    "#);
    assert_eq!(
        (conversation.title, conversation.project, conversation.started),
        (None, None, None)
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = sample();
    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n\r\n"),
        clean.trim_end().to_owned(),
        clean.replace("{\"status\"", "{\"added\":{\"a\":1},\"status\""),
        clean.replace("\"end_line\":1", "\"end_line\":\"1\""),
        clean.replace("\"done\"", "\"DONE\""),
        format!("# a note\n[]\n{clean}{{\"status\":\"done\",\"type\":\"user_in"),
    ];
    for variant in variants {
        assert_eq!(read(&variant).unwrap(), read(&clean).unwrap(), "{variant}");
    }
}

#[test]
fn rows_may_carry_an_id_a_time_and_a_workspace() {
    let rows = r#"
        {"type":"user_input","user_input":{"user_response":"a"},"id":"1","timestamp":"2026-06-01T12:00:00.5+02:00","workspace":"/srv"}
        {"type":"planner_response","planner_response":{"response":"b"},"id":"1","timestamp":"soon"}
        {"type":"planner_response","planner_response":{"response":"c"},"id":"1","timestamp":"2026-06-01T11:00:00Z"}"#;
    let conversation = read(rows).unwrap();
    let ids: Vec<_> = conversation.steps.iter().map(|step| step.id.as_deref().unwrap()).collect();
    assert_eq!(ids, ["1", "1", "1#2"]);
    assert_eq!(conversation.steps[1].at, None);
    assert_eq!(conversation.project.unwrap(), "/srv");
    assert_eq!(conversation.started.unwrap().to_string(), "2026-06-01T10:00:00.5Z");
    assert_eq!(conversation.updated.unwrap().to_string(), "2026-06-01T11:00:00Z");
}

#[test]
fn commands_between_turns_are_the_users() {
    let rows = "PRCRCCPCPRCECPRC".chars().map(|letter| match letter {
        'P' => r#"{"type":"user_input","user_input":{"user_response":"p"}}"#,
        'R' => r#"{"type":"planner_response","planner_response":{"response":"r"}}"#,
        'C' => r#"{"type":"run_command","run_command":{"command":"c"}}"#,
        _ => r#"{"type":"code_action","code_action":{"path":"e"}}"#,
    });
    let steps = read(rows.collect::<Vec<_>>().join("\n")).unwrap().steps;
    let actors: String =
        steps.iter().map(|step| if step.actor == Actor::User { 'u' } else { '.' }).collect();
    assert_eq!(actors, "u...uuu.u....u..");
}

#[test]
fn a_read_is_filtered_before_its_numbers_go() {
    let row = r#"{"type":"view_file","view_file":{"content":"<file name=\"f\">\n 1→BEGIN\n 2→END\n 3→x\n</file>"}}"#;
    assert_eq!(outline(&read(row).unwrap()), r#"read content="[hidden]\nx\n" lines=[1,3]"#);
}

#[test]
fn the_deepest_arguments_can_be_stored_and_read_back() {
    let deep = format!("{}{}", "[".repeat(125), "]".repeat(125));
    let conversation = read(format!(r#"{{"type":"new","new":{{"a":{deep}}}}}"#)).unwrap();
    assert!(outline(&conversation).contains(&deep));
    assert_sound(&conversation);
}

#[test]
fn a_file_without_a_row_is_refused_but_an_empty_one_is_not() {
    assert!(matches!(read("not JSON\n{}"), Err(Error::Decode(_))));
    assert!(read("\n").unwrap().steps.is_empty());
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn damage_costs_only_its_lines(bytes in damaged(sample().into())) {
        let conversation = read(bytes).unwrap();
        assert_sound(&conversation);
        // Each of at most five changed bytes can spoil two lines, by joining them.
        prop_assert!(conversation.steps.len() + 10 >= read(sample()).unwrap().steps.len());
    }
}

#[test]
fn a_renamed_field_is_drift() {
    let skipped = |text: String| {
        transcript::reading(text.as_bytes(), "t", &Options::default()).unwrap().skipped
    };
    assert_eq!(skipped(sample()).drift, None);
    let renamed = r#"{"type":"user_input","status":"done","user_input":{"text":"Hi"}}"#;
    assert!(skipped(format!("{}\n{}", sample(), format!("{renamed}\n").repeat(3))).drift.is_some());
}
