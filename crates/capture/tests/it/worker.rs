use std::time::Duration;
use std::{fs, io, thread};

use eddy_capture::{Capture, Timing};
use jiff::Timestamp;

use crate::rig::{PROJECT, Rig, prompt, reply, secret};

fn without_finalizer() -> Rig {
    Rig { timing: Timing { quiet: Duration::ZERO, ..Timing::default() }, ..Rig::new() }
}

#[test]
fn a_capture_cleans_its_spool_and_leaves_nothing_to_resume() {
    let rig = Rig::new();
    rig.send(&prompt("c1", "Hi"));
    rig.send(&reply("c1", "Done."));
    let jobs = rig.serve_with(|_| Ok(Some("summariser timed out".to_owned()))).jobs;
    let [job] = &jobs[..] else { panic!("not one job") };
    assert_eq!((job.project.as_deref(), &job.spool), (Some(PROJECT), &Some(rig.spool("c1"))));
    assert!(!rig.spool("c1").exists());

    let progress = rig.progress("c1");
    assert_eq!((progress.serialized, progress.pending, progress.due), (1, false, None));
    assert_eq!(progress.remark.as_deref(), Some("summariser timed out"));
    rig.advance(60);
    rig.capture.resume().unwrap();
    assert_eq!((rig.launches(), rig.capture.status().unwrap().waiting), (1, false));
}

#[test]
fn a_row_that_arrives_during_a_capture_is_kept_for_the_finalizer() {
    let rig = Rig::new();
    rig.send(&reply("c1", "First."));
    let mut rows_seen = Vec::new();
    rig.serve_with(|_| {
        rows_seen.push(rig.rows("c1").len());
        if rows_seen.len() == 1 {
            rig.send(&reply("c1", "Second."));
            rig.advance(600);
        }
        Ok(None)
    });
    assert_eq!((rows_seen, rig.launches()), (vec![1, 2], 1));
    assert!(!rig.spool("c1").exists());
}

#[test]
fn one_process_waits_for_all_conversations_and_wakes_for_new_work() {
    let rig = Rig::new();
    rig.send(&prompt("slow", "Hi"));
    let jobs = thread::scope(|scope| {
        let worker = scope.spawn(|| rig.serve());
        rig.send(&reply("quick", "Done."));
        while rig.progress("quick").pending {
            thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(rig.serve(), [], "a second process leaves at once");
        rig.advance(600);
        worker.join().unwrap()
    });
    assert_eq!(jobs.iter().map(|job| &job.id).collect::<Vec<_>>(), ["quick", "slow"]);
    assert_eq!(rig.launches(), 1);
}

#[test]
fn a_failure_keeps_the_spool_and_is_tried_again_by_the_next_process() {
    let rig = without_finalizer();
    rig.send(&reply("c1", "Done."));
    assert_eq!(rig.serve_with(|_| Err(format!("no room for {}", secret()))).jobs.len(), 1);
    let progress = rig.progress("c1");
    assert_eq!((progress.serialized, progress.pending), (0, true));
    assert!(progress.failure.unwrap().starts_with("no room for [redacted"));
    assert_eq!(rig.rows("c1").len(), 1);

    rig.capture.resume().unwrap();
    assert_eq!((rig.launches(), rig.serve().len()), (2, 1));
    let progress = rig.progress("c1");
    assert_eq!((progress.serialized, progress.pending, progress.failure), (1, false, None));
}

#[test]
fn a_capture_that_fails_for_a_week_is_given_up_but_its_spool_stays() {
    let rig = without_finalizer();
    rig.send(&reply("c1", "Done."));
    rig.advance(7 * 24 * 3600);
    rig.serve_with(|_| Err("damaged".to_owned()));
    rig.capture.resume().unwrap();
    assert_eq!((rig.launches(), rig.rows("c1").len(), rig.progress("c1").pending), (1, 1, true));
}

#[test]
fn a_panic_in_one_capture_costs_no_other() {
    let rig = without_finalizer();
    rig.send(&reply("bad", "Done."));
    rig.send(&reply("good", "Done."));
    rig.serve_with(|job| if job.id == "bad" { panic!("pelican") } else { Ok(None) });
    assert_eq!(rig.progress("bad").failure.as_deref(), Some("eddy hit a bug"));
    assert_eq!(rig.progress("good").serialized, 1);
}

#[test]
fn a_record_that_a_crash_emptied_is_captured_at_once() {
    let rig = Rig::new();
    rig.send(&prompt("c1", "Hi"));
    fs::write(rig.data.join("capture/pending/c1.json"), [0; 900]).unwrap();
    assert_eq!(rig.serve().remove(0).spool, Some(rig.spool("c1")));
    assert!(!rig.progress("c1").pending);
}

#[test]
fn a_row_that_no_record_knows_of_is_captured_by_the_next_process() {
    let rig = Rig::new();
    rig.send(&reply("known", "Done."));
    rig.serve();
    for id in ["known", "unknown"] {
        fs::write(rig.spool(id), "{}\n").unwrap();
    }
    assert_eq!(rig.serve().len(), 2);
    assert!(!rig.spool("known").exists() && !rig.spool("unknown").exists());
}

#[test]
fn a_turn_that_cannot_be_spooled_is_still_captured_from_the_editors_copy() {
    let rig = Rig::new();
    fs::create_dir_all(rig.spool("c1")).unwrap();
    rig.send(&reply("c1", "Done."));
    fs::remove_dir(rig.spool("c1")).unwrap();
    assert!(rig.log()[0].starts_with("cannot access"));
    assert_eq!((rig.launches(), rig.serve().len()), (1, 1));
}

#[test]
fn a_process_that_never_took_over_is_replaced() {
    let rig = Rig::new();
    rig.send(&prompt("c1", "Hi"));
    rig.capture.resume().unwrap();
    assert_eq!(rig.launches(), 1);
    rig.advance(3);
    rig.capture.resume().unwrap();
    assert_eq!(rig.launches(), 2);
}

#[test]
fn a_failed_launch_is_reported_and_tried_again() {
    let rig = Rig::new();
    let broken = Capture::new(&rig.data, Timestamp::now, || Err(io::Error::other("no program")));
    for text in ["Hi", "Hello?"] {
        let error = broken.take(prompt("c1", text), rig.timing, &rig.redactor).unwrap_err();
        assert_eq!(error.to_string(), "cannot start the background process: no program");
    }
}

#[test]
fn requests_to_catch_up_are_served_once() {
    let rig = Rig::new();
    for _ in 0..3 {
        rig.capture.request_catch_up().unwrap();
    }
    assert_eq!((rig.launches(), rig.serve_with(|_| Ok(None)).catch_ups), (1, 1));
    assert_eq!(rig.serve_with(|_| Ok(None)).catch_ups, 0);
}

#[test]
fn a_cleanup_is_repeated_for_as_long_as_it_asks() {
    let rig = Rig::new();
    for _ in 0..3 {
        rig.capture.plan_cleanup().unwrap();
        rig.capture.resume().unwrap();
    }
    assert_eq!((rig.launches(), rig.serve_with(|_| Ok(None)).cleanups), (1, 2));
    assert_eq!(rig.serve_with(|_| Ok(None)).cleanups, 0);
}

#[test]
fn a_purge_during_a_capture_is_not_undone() {
    let rig = Rig::new();
    rig.send(&reply("unwanted", "Done."));
    rig.serve_with(|job| {
        rig.capture.forget([&job.id]).unwrap();
        Err("pelican".to_owned())
    });
    assert!(!rig.holds("unwanted") && !rig.holds("pelican"));
}

#[cfg(unix)]
#[test]
fn the_process_ends_when_the_data_folder_is_deleted() {
    let rig = Rig::new();
    rig.send(&prompt("slow", "Hi"));
    rig.send(&reply("quick", "Done."));
    rig.serve_with(|_| fs::remove_dir_all(&rig.data).map(|()| None).map_err(|e| e.to_string()));
    assert!(!rig.data.exists());
}

#[test]
fn the_state_folder_stays_bounded() {
    let rig = Rig::new();
    for number in 0..230 {
        rig.send(&reply(&format!("c{number}"), "Done."));
        assert_eq!(rig.serve().len(), 1);
    }
    assert_eq!(rig.capture.status().unwrap().captures.len(), 200);
    assert!(rig.files().len() < 205);
}
