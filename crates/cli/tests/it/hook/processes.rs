//! Tests that count and kill the background process, which they find in `/proc`.

use std::io::Write;
use std::process::Stdio;

use super::*;

/// The ids of the background processes of this home.
fn workers(home: &Home) -> Vec<String> {
    let own_home = format!("HOME={}", home.path);
    let ids = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let has = |id: &str, file, word: &str| {
        let words = fs::read_to_string(format!("/proc/{id}/{file}"));
        words.is_ok_and(|words| words.split('\0').any(|found| found == word))
    };
    ids.filter(|id| has(id, "cmdline", "background") && has(id, "environ", &own_home)).collect()
}

fn kill_workers(home: &Home) {
    for id in workers(home) {
        // It may have left by itself just now.
        Command::new("sh").args(["-c", r#"kill -9 "$0""#, &id]).output().unwrap();
    }
    eventually(|| workers(home).is_empty());
}

#[test]
fn fifty_hooks_at_once_keep_every_turn_with_one_capture_and_one_process() {
    let home = Home::new();
    let start =
        |_| hook(&home).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut hooks: Vec<_> = (0..50).map(start).map(Result::unwrap).collect();
    let mut expected: Vec<_> = (0..50).map(|turn| format!("Reply {turn:02}")).collect();
    let write = |(turn, hook): (usize, &mut std::process::Child)| {
        let mut input = hook.stdin.take().unwrap();
        input.write_all(answers(turn, &expected[turn]).to_string().as_bytes()).unwrap();
        input
    };
    // Each hook waits for the end of its input, so closing them all is the starting shot.
    drop(hooks.iter_mut().enumerate().map(write).collect::<Vec<_>>());
    hooks.into_iter().for_each(|hook| assert_silent(&hook.wait_with_output().unwrap()));

    eventually(|| progress(&home)["serialized"] != 0);
    // The one capture may have been late enough to cover all fifty.
    send(&home, &answers(50, "Reply 50"));
    eventually(|| workers(&home).len() == 1);
    let waiting = workers(&home);
    let throttled = progress(&home);
    assert_eq!((&throttled["serialized"], &throttled["pending"]), (&json!(1), &json!(true)));

    home.configure("finalizer_quiet_seconds = 0.5");
    assert_eq!(workers(&home), waiting);
    send(&home, &asks(51, "Tail"));
    eventually(|| workers(&home).is_empty());
    let finished = progress(&home);
    assert_eq!((&finished["serialized"], &finished["pending"]), (&json!(2), &json!(false)));
    assert!(!spool(&home).exists());

    expected.extend(["Reply 50".to_owned(), "Tail".to_owned()]);
    let mut kept = texts(&home);
    kept.sort();
    assert_eq!(kept, expected);
}

#[test]
fn hooks_and_searches_during_a_migration_lose_nothing() {
    let home = Home::new();
    home.put(home.data_dir().join("archive.db"), crate::support::frozen("format-1.db"));
    home.configure("finalizer_quiet_seconds = 0.2");
    let expected: Vec<_> = (0..10).map(|turn| format!("Reply {turn}")).collect();
    thread::scope(|scope| {
        for (turn, text) in expected.iter().enumerate() {
            let home = &home;
            let start = json!({"hook_event_name": "SessionStart", "session_id": text});
            scope.spawn(move || send(home, &answers(turn, text)));
            scope.spawn(move || crate::support::success(feed(hook(home), start.to_string())));
            scope.spawn(|| assert_eq!(home.found("pie"), ["charts"]));
        }
    });
    settle(&home);
    eventually(|| workers(&home).is_empty());
    let mut kept = texts(&home);
    kept.sort();
    assert_eq!(kept, expected);
    assert_eq!(home.json(&["doctor"])["ok"], true);
}

#[test]
fn the_background_process_holds_nothing_of_the_editors() {
    let home = Home::new();
    let plain = hook(&home);
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"exec "$0" hook 7>&1 8>&2"#]).arg(plain.get_program());
    shell.env_clear().env("HOME", &home.path).current_dir(plain.get_current_dir().unwrap());
    // This reads both pipes to their end, which a child that held one would put off.
    send_to(shell, &asks(0, "Hi"));

    eventually(|| workers(&home).len() == 1);
    let process = format!("/proc/{}", workers(&home)[0]);
    eventually(|| fs::read_link(format!("{process}/cwd")).unwrap() == home.path);
    let stat = fs::read_to_string(format!("{process}/stat")).unwrap();
    let fields: Vec<_> = stat.split(' ').collect();
    assert_eq!(fields[0], fields[4], "it leads a process group of its own");
    kill_workers(&home);
}

#[test]
fn the_next_command_finishes_a_capture_that_was_killed() {
    let home = Home::new();
    // The capture cannot end while another catch-up seems to run.
    let other = fs::File::open(home.put(home.data_dir().join("catch-up.lock"), "")).unwrap();
    other.lock().unwrap();
    send(&home, &asks(0, "Why is checkout slow?"));
    send(&home, &transcript(&home, ["Why is checkout slow?"]));
    eventually(|| home.text(&["status"]).contains("a capture is running"));
    kill_workers(&home);
    other.unlock().unwrap();

    home.text(&["last"]);
    eventually(|| !spool(&home).exists() && workers(&home).is_empty());
    assert_eq!(progress(&home)["serialized"], 1);
    assert_eq!(texts(&home), ["Why is checkout slow?", "Done."]);
}

#[test]
fn the_next_hook_takes_up_a_wait_that_was_killed() {
    let home = Home::new();
    home.configure("finalizer_quiet_seconds = 2");
    send(&home, &asks(0, "Hi"));
    eventually(|| !home.data_dir().join("capture/worker.starting").exists());
    kill_workers(&home);
    send(&home, &json!({"agent_action_name": "pre_read_code", "trajectory_id": "another"}));
    eventually(|| !spool(&home).exists() && workers(&home).is_empty());
    assert_eq!(texts(&home), ["Hi"]);
}

#[test]
fn kills_at_any_moment_lose_no_turn_and_double_none() {
    let home = Home::new();
    home.configure("min_serialize_interval = 0");
    let expected: Vec<_> = (0..12).map(|turn| format!("Reply {turn}")).collect();
    for (turn, text) in expected.iter().enumerate() {
        send(&home, &answers(turn, text));
        eventually(|| !home.data_dir().join("capture/worker.starting").exists());
        thread::sleep(Duration::from_millis((turn * turn) as u64));
        kill_workers(&home);
    }
    settle(&home);
    assert_eq!(texts(&home), expected);
    assert!(!spool(&home).exists());
}
