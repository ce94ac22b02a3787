//! Kills, crowds, full disks and damage: nothing archived is lost, and the next run mends the rest.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

use trajectory_format::Agent;

use crate::support::*;

/// Saves conversations that all speak of herons, with the ids `c<first>` and up.
fn fill(home: &Home, first: usize, count: usize) {
    for number in first..first + count {
        let text = format!("heron sighting{number} {}", "on the far bank of the river ".repeat(40));
        home.save(&chat(
            Agent::CASCADE,
            &format!("c{number}"),
            "/work/birds",
            1,
            [prompt(&text), reply(&text)],
        ));
    }
}

fn herons(home: &Home) -> usize {
    home.json(&["search", "heron", "--limit", "1000"])["hits"].as_array().unwrap().len()
}

#[test]
fn twenty_processes_on_a_cold_store_all_give_the_whole_answer() {
    let home = Home::new();
    fill(&home, 0, 40);
    thread::scope(|scope| {
        let searches: Vec<_> = (0..20).map(|_| scope.spawn(|| herons(&home))).collect();
        assert!(searches.into_iter().all(|search| search.join().unwrap() == 40));
    });
}

#[test]
fn a_kill_at_any_moment_of_indexing_loses_nothing() {
    const KILLS: usize = 16;
    let home = Home::new();
    fill(&home, 0, 10);
    let start = Instant::now();
    home.text(&["index"]);
    let whole_run = start.elapsed();
    for round in 1..=KILLS {
        // From here on, the earlier conversations are only in the archive.
        fs::remove_dir_all(home.path.join(".codeium")).unwrap();
        fill(&home, 10 * round, 10);
        let args: &[&str] = if round % 2 == 0 { &["index"] } else { &["index", "--rebuild"] };
        let mut child = home.command(args).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(whole_run.mul_f64(round as f64 / KILLS as f64));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(herons(&home), 10 * (round + 1));
    }
    assert_eq!(home.json(&["doctor"])["ok"], true);
}

#[cfg(unix)]
#[test]
fn a_full_disk_fails_clearly_and_the_next_run_catches_up() {
    let home = Home::new();
    fill(&home, 0, 5);
    home.text(&["index"]);
    fs::remove_dir_all(home.path.join(".codeium")).unwrap();
    fill(&home, 5, 60);
    for blocks in [0, 8, 64, 160] {
        let output = home.run_in_little_room(blocks, &["index"]);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{blocks} blocks: {message}");
        assert!(message.contains("free space"), "{message}");
    }
    assert_eq!(herons(&home), 65);
}

#[cfg(unix)]
#[test]
fn forgetting_in_little_room_works_or_changes_nothing() {
    for blocks in [0, 16, 200, 2000] {
        let home = Home::new();
        fill(&home, 0, 20);
        home.text(&["index"]);
        let is_done = home.run_in_little_room(blocks, &["forget", "c7", "--yes"]).status.success();
        assert!(is_done || blocks < 2000);
        assert_eq!(herons(&home), if is_done { 19 } else { 20 }, "{blocks} blocks");
        assert_eq!(home.files_holding("sighting7").is_empty(), is_done);
    }
}

#[test]
fn a_devin_store_that_is_being_written_gives_whole_turns() {
    let home = Home::new();
    let with_turns = |turns: usize| {
        let steps = (0..turns)
            .flat_map(|turn| [prompt(&format!("ask {turn}")), reply(&format!("tell {turn}"))]);
        chat(Agent::DEVIN, "busy-wren", "/work/birds", 1, steps)
    };
    home.save(&with_turns(1));
    let done = AtomicBool::new(false);
    let shown = || home.json(&["show", "busy-wren"])["steps"].as_array().unwrap().clone();
    let (turns, readings) = thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let turns = (2..200).take_while(|&turns| turns == 2 || !done.load(Ordering::Relaxed));
            turns
                .inspect(|&turns| {
                    home.save(&with_turns(turns));
                    thread::sleep(Duration::from_millis(2));
                })
                .last()
        });
        let readings: Vec<_> = (0..8).map(|_| shown().len()).collect();
        done.store(true, Ordering::Relaxed);
        (writer.join().unwrap().unwrap(), readings)
    });
    assert!(readings.is_sorted() && readings.iter().all(|steps| steps % 2 == 0), "{readings:?}");
    let steps = shown();
    assert_eq!(steps.len(), 2 * turns);
    assert!(steps.iter().all(|step| step.get("reverted").is_none()));
}

#[test]
fn a_damaged_archive_is_never_overwritten_and_doctor_says_what_to_do() {
    let home = Home::new();
    fill(&home, 0, 5);
    home.text(&["index"]);
    let archive = home.data_dir().join("archive.db");
    let whole = fs::read(&archive).unwrap();
    let mut one_page = whole.clone();
    let page = whole.windows(4).rposition(|bytes| bytes == [0x28, 0xb5, 0x2f, 0xfd]).unwrap();
    one_page[page + 20] ^= 0xff;
    fill(&home, 5, 1);

    for (damaged, noticed_at_once) in
        [(vec![7; 9000], true), (whole[..whole.len() / 2].to_vec(), true), (one_page, false)]
    {
        fs::write(&archive, &damaged).unwrap();
        if noticed_at_once {
            assert!(home.error(&["search", "heron"], 1).contains("eddy doctor"));
        }
        let doctor = home.run(&["doctor"]);
        assert_eq!(doctor.status.code(), Some(1));
        assert!(String::from_utf8(doctor.stdout).unwrap().contains("eddy restore"));
        assert!(fs::read(&archive).unwrap() == damaged);
    }
}

#[test]
fn an_archive_from_a_newer_eddy_is_refused_and_untouched() {
    let home = Home::new();
    fill(&home, 0, 1);
    home.text(&["index"]);
    let archive = home.data_dir().join("archive.db");
    rusqlite::Connection::open(&archive).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = fs::read(&archive).unwrap();
    fill(&home, 1, 1);
    assert!(home.error(&["index", "--rebuild"], 1).contains("Upgrade eddy"));
    assert!(fs::read(&archive).unwrap() == before);
}

/// The files are sparse, and far larger than the memory that the program may take.
#[cfg(target_os = "linux")]
#[test]
fn input_past_the_limits_is_refused_under_a_memory_cap() {
    let home = Home::new();
    fill(&home, 0, 1);
    let sparse = |path, gigabytes: u64| {
        fs::File::options().append(true).open(path).unwrap().set_len(gigabytes << 30).unwrap()
    };
    sparse(home.put(home.sealed_file("vast"), ""), 8);
    let row = r#"{"type":"user_input","user_input":{"user_response":"heron"}}"#;
    sparse(home.put(".windsurf/transcripts/long.jsonl", format!("{row}\n")), 1);
    let nested =
        format!(r#"{{"type":"mcp_tool","mcp_tool":{{"arguments":{}}}}}"#, "[".repeat(100_000));
    home.put(".windsurf/transcripts/deep.jsonl", format!("{nested}\n{row}\n"));

    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", "ulimit -d 600000; exec \"$0\" index", env!("CARGO_BIN_EXE_eddy")]);
    let report = success(capped.env_clear().env("HOME", &home.path).output().unwrap());
    assert!(
        report.contains("3 conversations")
            && report.contains("vast.pb")
            && report.contains("the limit is"),
        "{report}"
    );
}
