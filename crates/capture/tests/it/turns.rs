//! The same event delivered twice is one turn; the same words later are a new one.

use std::collections::HashSet;

use eddy_capture::{Event, News, Side, Turn};

use crate::rig::{Rig, event, reply, turn};

fn go_on<'a>(execution_id: Option<&'a str>, time: Option<&str>) -> Event<'a> {
    let timestamp = time.map(|time| format!("2026-06-29T10:{time}+02:00").parse().unwrap());
    event("c1", News::Turn(Turn { execution_id, timestamp, ..turn(Side::Prompt, "continue") }))
}

/// The number of rows and of distinct ids, among the prompts to go on.
fn turns(rig: &Rig) -> (usize, usize) {
    let mut rows = rig.rows("c1");
    rows.retain(|row| row["user_input"]["user_response"] == "continue");
    (rows.len(), rows.iter().map(|row| &row["id"]).collect::<HashSet<_>>().len())
}

#[test]
fn a_second_delivery_is_dropped_whatever_is_missing() {
    for execution_id in [Some("e1"), None] {
        for times in [[Some("00:00"); 2], [Some("00:00"), Some("00:00.06")], [None; 2]] {
            let rig = Rig::new();
            for time in times {
                rig.send(&go_on(execution_id, time));
            }
            assert_eq!(turns(&rig), (1, 1), "{execution_id:?} {times:?}");
        }
    }
}

#[test]
fn the_same_words_later_are_a_new_turn_whatever_is_missing() {
    for execution_ids in [[Some("e1"), Some("e2")], [None; 2]] {
        for times in [[Some("00:00"), Some("00:09")], [None; 2]] {
            for answered in [true, false] {
                let rig = Rig::new();
                rig.send(&go_on(execution_ids[0], times[0]));
                if answered {
                    rig.send(&reply("c1", "Done."));
                }
                rig.advance(if answered { 1 } else { 9 });
                rig.send(&go_on(execution_ids[1], times[1]));
                assert_eq!(turns(&rig), (2, 2), "{execution_ids:?} {times:?} {answered}");
            }
        }
    }
}

#[test]
fn the_same_words_minutes_apart_in_one_run_are_two_turns() {
    let rig = Rig::new();
    for time in ["00:00", "05:00", "00:00", "05:00"] {
        rig.send(&go_on(Some("e1"), Some(time)));
    }
    assert_eq!(turns(&rig), (2, 2));
}

#[test]
fn a_very_late_second_delivery_has_the_first_ones_id() {
    for event in [go_on(Some("e1"), None), go_on(None, Some("00:00"))] {
        let rig = Rig::new();
        rig.send(&event);
        for turn in 0..40 {
            rig.advance(60);
            rig.send(&reply("c1", &format!("Step {turn}")));
        }
        rig.send(&event);
        assert_eq!(turns(&rig).1, 1);
    }
}

#[test]
fn a_spool_that_is_begun_again_does_not_reuse_an_id() {
    let rig = Rig::new();
    rig.send(&go_on(None, None));
    let first = rig.rows("c1").remove(0);
    rig.advance(600);
    rig.serve();
    rig.send(&go_on(None, None));
    let rows = rig.rows("c1");
    assert_eq!(rows.len(), 1);
    assert_ne!(rows[0]["id"], first["id"]);
}
