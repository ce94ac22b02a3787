use std::fs;

use serde_json::{Value, json};

use crate::rig::{Rig, prompt, reply, secret};

#[test]
fn the_first_payload_of_each_event_is_saved_and_each_is_logged() {
    let rig = Rig::new();
    for number in 0..2 {
        rig.advance(5);
        rig.probe("Stop", "c1", json!({"number": number}));
    }
    assert_eq!(rig.log(), ["skipped an event (Stop): it is odd"; 2]);
    let [probe] = &rig.capture.status().unwrap().probes[..] else { panic!("not one") };
    assert_eq!(probe.path, rig.data.join("probes/unparsed-Stop-20270115T080005Z.json"));
    let saved: Value = serde_json::from_slice(&fs::read(&probe.path).unwrap()).unwrap();
    assert_eq!(saved["payload"], json!({"number": 0}));
}

#[test]
fn probes_are_redacted_short_and_few() {
    let rig = Rig::new();
    rig.probe("", "c1", format!("not JSON {}", secret()).into());
    rig.probe(&secret(), "c1", json!({}));
    rig.probe("../escape", "c1", json!({}));
    rig.probe("long", "c1", json!(format!("{} ", secret()).repeat(5000)));
    for number in 0..30 {
        rig.probe(&format!("event-{number}"), "c1", json!({"note": secret()}));
    }
    let probes = rig.capture.status().unwrap().probes;
    assert_eq!(probes.len(), 20);
    assert!(probes.iter().all(|probe| probe.path.metadata().unwrap().len() < 70_000));
    assert!(!rig.holds(&secret()));
}

#[test]
fn forgetting_removes_one_conversation_and_leaves_the_others() {
    let rig = Rig::new();
    rig.send(&reply("settled-one", "pelican"));
    rig.serve_with(|_| Ok(Some("pelican".to_owned())));
    for id in ["pending-one", "odd/one"] {
        rig.send(&prompt(id, "pelican"));
    }
    rig.probe("pre_user_prompt", "pending-one", json!({"text": "pelican"}));
    rig.probe("new_event", "pending-one", json!("pelican"));
    rig.capture.log(&rig.redactor, "pending-one: pelican");
    rig.send(&prompt("kept", "heron"));
    rig.probe("post_cascade_response", "kept", json!({"text": "heron"}));
    rig.capture.log(&rig.redactor, "kept: heron");

    rig.capture.forget(["settled-one", "pending-one", "odd/one", "never-seen"]).unwrap();
    assert!(!rig.holds("pelican") && !rig.holds("-one"));
    let status = rig.capture.status().unwrap();
    assert_eq!((status.captures.len(), status.probes.len(), status.log.len()), (1, 1, 4));
    assert_eq!(rig.rows("kept").len(), 1);
}
