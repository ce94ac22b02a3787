//! Reading a payload, and telling whose it is.

use std::io::{self, Read};

use windsurf_config::HookFormat;

use super::*;

#[test]
fn a_turn_is_spooled_with_its_time_and_project_and_a_blank_one_only_counts() {
    let home = Home::new();
    let eddy = load(&home, "");
    let mut asked = prompt(" c1 ", "Hi");
    asked["timestamp"] = json!("2026-06-29T10:15:30.123456-07:00");
    for execution in ["e1", "e1", "e2"] {
        asked["execution_id"] = json!(execution);
        send(&eddy, &asked);
    }
    let rows = spooled(&eddy, "c1");
    assert_eq!((rows.len(), &rows[0]["timestamp"]), (2, &json!("2026-06-29T17:15:30.123456Z")));
    assert_eq!(rows[0]["workspace"], home.path.join("here").as_str());

    send(&eddy, &reply("c2", " \n"));
    assert!(spooled(&eddy, "c2").is_empty());
    assert!(status(&eddy).captures.iter().any(|one| one.id == "c2" && one.due.is_some()));
}

#[test]
fn byte_order_marks_control_characters_and_half_surrogates_are_read() {
    let raw = "a\tb\r\n \\\"q\\\" \\\\ \\ud83d \\ud83d\\ude00 é";
    let text = format!("\u{feff}{:#}\r\n", prompt("c1", "RAW")).replace("RAW", raw);
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let home = Home::new();
        let eddy = load(&home, "");
        eddy.hook(None, bytes);
        let row = spooled(&eddy, "c1").remove(0);
        assert_eq!(row["user_input"]["user_response"], "a\tb\r\n \"q\" \\ \u{fffd} 😀 é");
    }
}

#[test]
fn every_documented_event_is_known_whatever_its_fields_hold() {
    let home = Home::new();
    let eddy = load(&home, "");
    let cascade = HookFormat::Cascade.events().iter().map(|name| ("agent_action_name", name));
    let devin = HookFormat::DevinConfig.events()[..8].iter().map(|name| ("hook_event_name", name));
    for (key, name) in cascade.chain(devin) {
        for junk in [Value::Null, json!(7), json!([])] {
            let payload = json!({
                key: name, "trajectory_id": junk, "session_id": junk, "timestamp": junk,
                "tool_info": junk, "prompt": junk, "tool_input": junk,
            });
            send(&eddy, &payload);
        }
    }
    let is_of_a_field =
        |line: &String| line.contains("it holds no") || line.contains("it names no");
    let log = log(&eddy);
    assert!(log.iter().all(is_of_a_field) && log.len() == 3 * 7, "{log:?}");
    assert_eq!(status(&eddy).captures, []);
}

#[test]
fn what_cannot_be_used_is_probed_or_logged_with_the_reason() {
    let home = Home::new();
    let eddy = load(&home, "");
    eddy.hook(None, &b" \r\n"[..]);
    eddy.hook(None, io::repeat(b' ').take(65 << 20));
    eddy.hook(None, "[".repeat(100_000).as_bytes());
    send(&eddy, &json!([1]));
    send(&eddy, &cascade("pre_user_prompt", "c1", json!({"text": "Hi"})));
    send(&eddy, &reply("", "Done."));
    send(
        &eddy,
        &cascade("post_cascade_response_with_transcript", "c1", json!({"transcript_path": "gone"})),
    );
    send(&eddy, &devin("PreCompact", "s1"));
    let expected = [
        "the hook's input was empty",
        "skipped an event of more than 64 MiB",
        "skipped an event (unknown): it is not JSON: recursion limit exceeded at line 1 column 128",
        "skipped an event (unknown): it names no event",
        "skipped an event (pre_user_prompt): it holds no prompt",
        "skipped an event (post_cascade_response): it names no conversation",
        "skipped an event (post_cascade_response_with_transcript): the transcript it names is not a file",
        "skipped an event (PreCompact): eddy does not know this event",
    ];
    assert_eq!(log(&eddy), expected);
    assert_eq!(status(&eddy).probes.len(), 5);
}

#[test]
fn an_event_is_recorded_only_for_the_agent_that_sent_it() {
    let mut logged = devin("Stop", "s1");
    logged["transcript_path"] = json!("/home/jo/.claude/projects/shop/s1.jsonl");
    let (bare, replied) = (devin("Stop", "s1"), reply("s1", "Done."));
    let (under_devin, under_claude) =
        (("DEVIN_PROJECT_DIR", "/work/api"), ("CLAUDE_PROJECT_DIR", "/work/api"));
    for (flag, payload, variables, agent) in [
        (None, &bare, &[][..], Some("devin")),
        (None, &bare, &[under_devin, under_claude], Some("devin")),
        (None, &bare, &[under_claude], None),
        (None, &logged, &[], None),
        (None, &logged, &[under_devin], None),
        (Some("devin"), &logged, &[], Some("devin")),
        (Some("cascade"), &bare, &[], None),
        (Some("nobody"), &bare, &[], None),
        (None, &replied, &[], Some("cascade")),
        (Some("cascade"), &replied, &[], Some("cascade")),
        (Some("cascade"), &replied, &[under_devin], None),
        (None, &replied, &[under_devin], None),
        (None, &replied, &[("EDDY_AGENTS", "devin")], None),
    ] {
        let home = Home::new();
        let eddy = home.load(AT_ONCE, variables).unwrap();
        eddy.hook(flag, payload.to_string().as_bytes());
        let status = status(&eddy);
        let recorded = status.captures.first().map(|one| one.agent.name());
        assert_eq!((recorded, status.probes.len()), (agent, 0), "{flag:?} {payload} {variables:?}");
    }
}

#[test]
fn the_latest_folder_is_that_of_the_latest_event_unless_it_is_no_project_or_excluded() {
    let home = Home::new();
    let eddy = load(&home, "exclude = ['~/private']");
    assert_eq!(eddy.latest_hook_folder(), None);
    for (folder, is_kept) in
        [("shop", true), ("", false), ("blog", true), ("private", false), ("a", true)]
    {
        send(&in_folder(&home, folder), &devin("PreToolUse", folder));
        assert_eq!(eddy.latest_hook_folder(), is_kept.then(|| home.path.join(folder)), "{folder}");
    }
    assert_eq!(load(&home, "exclude = ['~/a']").latest_hook_folder(), None);
}
