use std::fs::{self, File};
use std::thread;
use std::time::Duration;

use eddy_capture::{News, Side, Signal, Turn};
use serde_json::json;

use crate::rig::{PROJECT, Rig, event, prompt, reply, secret, turn};

#[test]
fn a_turn_is_spooled_redacted_with_its_time_and_project() {
    let rig = Rig::new();
    let (text, timestamp) =
        (format!("Use {}", secret()), "2026-06-29T10:15:30.5-07:00".parse().ok());
    rig.send(&event("c1", News::Turn(Turn { timestamp, ..turn(Side::Prompt, &text) })));
    rig.send(&reply("c1", "Done."));

    let rows = rig.rows("c1");
    let expected = [
        json!({"type": "user_input", "status": "done", "id": rows[0]["id"], "workspace": PROJECT,
               "timestamp": "2026-06-29T17:15:30.5Z",
               "user_input": {"user_response": rig.redactor.redact(&format!("Use {}", secret()))}}),
        json!({"type": "planner_response", "status": "done", "id": rows[1]["id"],
               "workspace": PROJECT, "timestamp": "2027-01-15T08:00:00Z",
               "planner_response": {"response": "Done."}}),
    ];
    assert_eq!(rows, expected);
    assert!(!rig.holds(&secret()));
}

#[cfg(unix)]
#[test]
fn files_and_folders_are_private() {
    use std::os::unix::fs::PermissionsExt;
    let rig = Rig::new();
    rig.send(&reply("c1", "Done."));
    rig.serve();
    rig.send(&prompt("c2", "Hi"));
    rig.probe("PreCompact", "s1", json!({}));
    rig.capture.forget(["c3"]).unwrap();
    rig.capture.set_latest_folder(Some(PROJECT), &rig.redactor).unwrap();
    rig.capture.log(&rig.redactor, "trouble");
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    for file in rig.files() {
        assert_eq!((mode(&file), mode(file.parent().unwrap())), (0o600, 0o700), "{file:?}");
    }
}

#[test]
fn racing_hooks_keep_every_turn_once_and_start_one_process() {
    let rig = Rig::new();
    thread::scope(|scope| {
        for delivery in 0..16 {
            let (rig, execution) = (&rig, format!("e{}", delivery / 2));
            scope.spawn(move || {
                let turn = Turn { execution_id: Some(&execution), ..turn(Side::Reply, "Done.") };
                rig.send(&event("c1", News::Turn(turn)));
            });
        }
    });
    assert_eq!((rig.rows("c1").len(), rig.launches()), (8, 1));
    assert_eq!(rig.serve().len(), 1);
}

#[test]
fn a_transcript_is_captured_from_where_the_event_says_and_only_when_it_changed() {
    let rig = Rig::new();
    let path = rig.home.path().join("c1.jsonl");
    for (content, captures) in [(Some("{}\n"), 1), (None, 0), (Some("{}\n{}\n"), 1)] {
        content.inspect(|content| fs::write(&path, content).unwrap());
        rig.send(&event("c1", News::Transcript(&path)));
        rig.advance(600);
        let jobs = rig.serve();
        assert_eq!(jobs.len(), captures);
        for job in jobs {
            assert_eq!((&*job.id, job.transcript, job.spool), ("c1", Some(path.clone()), None));
        }
    }
    assert!(path.exists());
}

#[test]
fn an_end_is_captured_at_once_and_activity_only_puts_the_finalizer_off() {
    let rig = Rig::new();
    let send = |id, signal| rig.send(&event(id, News::Signal(signal)));
    send("s1", Signal::Activity);
    assert!(!rig.data.exists());
    for signal in [Signal::Reply, Signal::End, Signal::End] {
        send("s1", signal);
        let [job] = &rig.serve()[..] else { panic!("{signal:?} was not captured once") };
        assert_eq!((job.project.as_deref(), &job.spool), (Some(PROJECT), &None));
    }
    send("s1", Signal::Reply);
    rig.advance(100);
    send("s1", Signal::Activity);
    let progress = rig.progress("s1");
    rig.advance(1);
    send("another", Signal::Activity);
    assert_eq!(progress.due, Some(progress.last_event + Duration::from_secs(600)));
    assert_eq!(rig.capture.status().unwrap().captures, [progress]);
}

#[test]
fn an_excluded_event_leaves_only_its_time() {
    let rig = Rig::new();
    rig.send(&prompt("c1", "pelican"));
    rig.probe("new_event", "c1", json!("pelican"));
    rig.capture.set_latest_folder(Some(PROJECT), &rig.redactor).unwrap();
    rig.capture.skip_excluded(Some("c1")).unwrap();
    let status = rig.capture.status().unwrap();
    assert_eq!(status.last_excluded.unwrap().to_string(), "2027-01-15T08:00:00Z");
    assert!(!rig.holds("pelican") && !rig.holds(PROJECT) && status.captures.is_empty());
}

#[test]
fn a_forgotten_conversation_is_not_spooled_but_a_new_session_of_its_name_is_captured() {
    let rig = Rig::new();
    rig.send(&prompt("c1", "Hi"));
    rig.capture.forget(["c1"]).unwrap();
    rig.send(&reply("c1", "pelican"));
    rig.probe("new_event", "c1", json!("pelican"));
    assert!(!rig.holds("pelican"));
    rig.send(&event("c1", News::Signal(Signal::End)));
    assert_eq!(rig.serve().len(), 1);
    rig.capture.set_forgotten(["c2"]).unwrap();
    rig.send(&reply("c1", "pelican"));
    assert!(rig.holds("pelican"));
}

#[test]
fn odd_ids_get_spools_of_their_own_inside_the_spool_folder() {
    let rig = Rig::new();
    let outside = rig.home.path().join("outside").display().to_string();
    let long = "x".repeat(5000);
    let ids = [
        "../up", "..\\up", "..", ".", "a/b", "a_b/", "a\0b", "C:x", "NUL", "com1.x", "-rf", "é",
        &outside, &long,
    ];
    for id in ids {
        rig.send(&prompt(id, "Hi"));
    }
    let spools: Vec<_> =
        fs::read_dir(rig.data.join("spool")).unwrap().map(Result::unwrap).collect();
    assert_eq!(spools.len(), ids.len());
    assert!(spools.iter().all(|spool| spool.file_name().to_str().unwrap().starts_with("id-")));
    assert!(rig.files().iter().all(|file| file.starts_with(&rig.data)));

    for id in ["40000000-0000-4000-8000-00000000000A", "calm-otter", "v1.2_x", "console"] {
        rig.send(&prompt(id, "Hi"));
        assert!(rig.spool(id).exists());
    }
}

#[test]
fn a_torn_row_does_not_spoil_the_next() {
    let rig = Rig::new();
    rig.send(&prompt("c1", "Hi"));
    File::options().write(true).open(rig.spool("c1")).unwrap().set_len(20).unwrap();
    rig.send(&reply("c1", "Done."));
    let text = fs::read_to_string(rig.spool("c1")).unwrap();
    let row: serde_json::Value = serde_json::from_str(text.lines().nth(1).unwrap()).unwrap();
    assert_eq!(row["planner_response"]["response"], "Done.");
}

#[test]
fn a_held_lock_costs_no_turn() {
    let rig = Rig::new();
    rig.send(&prompt("c1", "Hi"));
    let lock = File::open(rig.data.join("capture/lock")).unwrap();
    lock.lock().unwrap();
    rig.send(&reply("c1", "Done."));
    drop(lock);
    assert_eq!(rig.rows("c1").len(), 2);
    assert!(rig.log()[0].ends_with("lock locked"), "{:?}", rig.log());
    assert_eq!(rig.serve().len(), 1);
}

#[test]
fn the_log_is_redacted_and_keeps_its_newest_lines() {
    let rig = Rig::new();
    for number in 0..400 {
        rig.capture.log(&rig.redactor, &format!("{number} {}\n{}", secret(), "é".repeat(600)));
        assert!(rig.capture.log_path().metadata().unwrap().len() <= 64 << 10);
    }
    assert!(rig.log().last().unwrap().starts_with("399 [redacted"));
    assert!(!rig.holds(&secret()));
}

#[test]
fn a_data_folder_that_cannot_be_made_shows_in_the_status() {
    let rig = Rig::new();
    assert_eq!(rig.capture.status().unwrap(), eddy_capture::Status::default());
    assert!(!rig.data.exists());
    fs::write(&rig.data, "").unwrap();
    assert!(rig.capture.take(prompt("c1", "Hi"), rig.timing, &rig.redactor).is_err());
    assert!(rig.capture.status().unwrap().unwritable.unwrap().starts_with("cannot access"));
}

#[test]
fn the_transcript_reader_reads_a_spool() {
    let rig = Rig::new();
    rig.send(&prompt("c1", "Hi"));
    rig.send(&reply("c1", "Done."));
    let spool = fs::read(rig.spool("c1")).unwrap();
    let read = trajectory_format::transcript::read(&spool[..], "c1", &Default::default()).unwrap();
    assert_eq!((read.heading(), read.project.as_deref()), ("Hi".to_owned(), Some(PROJECT)));
    let marks: Vec<_> = read.steps.iter().map(|step| json!([step.id, step.at])).collect();
    let rows: Vec<_> =
        rig.rows("c1").iter().map(|row| json!([row["id"], row["timestamp"]])).collect();
    assert_eq!(marks, rows);
}
