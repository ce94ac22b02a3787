use std::fs;

use serde_json::{Value, json};

use crate::rig::{Rig, cascade, devin, prompt, reply, secret};

fn reasons(rig: &Rig) -> Vec<String> {
    let probes = rig.capture.status().unwrap().probes;
    probes.iter().map(|probe| format!("{}: {}", probe.event, probe.reason)).collect()
}

#[test]
fn each_kind_of_unusable_payload_is_saved_once() {
    let rig = Rig::new();
    for _ in 0..2 {
        rig.advance(5);
        rig.send(&cascade("pre_user_prompt", "c1", json!({"text": "Hi"})));
        rig.send(&reply("", "Done."));
        let gone = json!({"transcript_path": rig.home.path().join("gone.jsonl")});
        rig.send(&cascade("post_cascade_response_with_transcript", "c1", gone));
        rig.send(&devin("PreCompact", "s1"));
        rig.send(&json!({"agent_action_name": "pre_read_code"}));
        rig.capture.hook(&b"{\"cut"[..], &rig.context());
    }
    assert_eq!(
        reasons(&rig),
        [
            "PreCompact: eddy does not know this event",
            "post_cascade_response: it names no conversation",
            "post_cascade_response_with_transcript: the transcript it names is not a file",
            "pre_user_prompt: it holds no prompt",
            "unknown: it is not JSON: EOF while parsing a string at line 1 column 5",
        ]
    );
    assert_eq!(rig.log().len(), 10);
    let saved =
        fs::read(rig.data.join("probes/unparsed-PreCompact-20270115T080005Z.json")).unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&saved).unwrap()["payload"],
        devin("PreCompact", "s1")
    );
}

#[test]
fn probes_are_redacted_short_and_few() {
    let rig = Rig::new();
    rig.capture.hook(format!("not JSON {}", secret()).as_bytes(), &rig.context());
    rig.send(&cascade(&secret(), "c1", json!({})));
    rig.send(&cascade("../escape", "c1", json!({})));
    rig.send(&cascade("long", "c1", json!(format!("{} ", secret()).repeat(5000))));
    for number in 0..30 {
        rig.send(&cascade(&format!("event-{number}"), "c1", json!({"note": secret()})));
    }
    let probes = rig.capture.status().unwrap().probes;
    assert_eq!(probes.len(), 20);
    assert!(probes.iter().all(|probe| probe.path.metadata().unwrap().len() < 70_000));
    assert!(!rig.holds(&secret()));
}

#[test]
fn a_purge_removes_one_conversation_and_leaves_the_others() {
    let rig = Rig::new();
    rig.send(&reply("settled-one", "pelican"));
    rig.serve_with(|_| Ok(Some("pelican".to_owned())));
    for id in ["pending-one", "odd/one"] {
        rig.send(&prompt(id, "pelican"));
    }
    rig.send(&cascade("pre_user_prompt", "pending-one", json!({"text": "pelican"})));
    rig.send(&cascade("new_event", "pending-one", json!("pelican")));
    rig.capture.log(&rig.redactor, "pending-one: pelican");
    rig.send(&prompt("kept", "heron"));
    rig.send(&cascade("post_cascade_response", "kept", json!({"text": "heron"})));
    rig.capture.log(&rig.redactor, "kept: heron");

    rig.capture.purge(["settled-one", "pending-one", "odd/one", "never-seen"]).unwrap();
    assert!(!rig.holds("pelican") && !rig.holds("-one"));
    let status = rig.capture.status().unwrap();
    assert_eq!((status.captures.len(), status.probes.len(), status.log.len()), (1, 1, 4));
    assert_eq!(rig.rows("kept").len(), 1);
}
