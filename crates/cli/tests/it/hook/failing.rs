//! Whatever goes wrong, the hook exits 0 and says nothing; `status` tells.

use super::*;
use crate::support::fake_token;

#[test]
fn bad_input_is_probed_or_logged() {
    let home = Home::new();
    let token = fake_token();
    let unknown = json!({"hook_event_name": "PreCompact", "summary": token}).to_string();
    for input in [&b""[..], b"\xff\0\x1b[2J", b"[]", unknown.as_bytes(), unknown.as_bytes()] {
        let mut command = hook(&home);
        command.env("WINDSURF_CSRF_TOKEN", "pelican");
        assert_silent(&feed(command, input));
    }
    assert_eq!(home.json(&["status"])["probes"].as_array().unwrap().len(), 2);
    assert!(home.files_holding(&token).is_empty() && home.files_holding("pelican").is_empty());
    let status = home.text(&["status"]);
    assert!(status.contains("PreCompact: eddy does not know this event"), "{status}");
    assert!(status.contains("the hook's input was empty"), "{status}");
}

#[test]
fn unknown_arguments_cost_no_turn() {
    let home = Home::new();
    home.configure("finalizer_quiet_seconds = 0");
    let lines = [
        &["hook", "--fast"][..],
        &["--fast", "hook"],
        &["hook", "x", "-y"],
        &["hook", "--fast", "--help"],
    ];
    for (turn, args) in lines.into_iter().enumerate() {
        send_to(home.command(args), &asks(turn, "Hi"));
    }
    assert_eq!(texts(&home).len(), lines.len());
    assert!(home.text(&["status"]).contains("takes no arguments"));
    assert!(home.text(&["hook", "--help"]).contains("always exits 0"));
}

#[test]
fn nothing_is_captured_under_settings_that_cannot_be_read() {
    let home = Home::new();
    home.configure("exclude = ['~/shop'");
    send(&home, &asks(0, "pelican"));
    assert!(home.files_holding("pelican").is_empty());
    home.configure("");
    let status = home.text(&["status"]);
    assert!(status.starts_with("Live capture had a problem"), "{status}");
    assert!(status.contains("config.toml: line 1"), "{status}");
}

#[test]
fn a_disabled_hook_writes_nothing() {
    let home = Home::new();
    for (settings, input) in
        [("", answers(0, "Done.").to_string()), ("", "junk".into()), ("[", "".into())]
    {
        home.configure(settings);
        let mut command = hook(&home);
        command.env("EDDY_DISABLE", "1");
        assert_silent(&feed(command, input));
    }
    assert!(!home.data_dir().exists());
}

#[test]
fn a_data_folder_that_cannot_be_written_is_named_by_status() {
    let home = Home::new();
    // A file in its place stops root too.
    home.put(home.data_dir(), "");
    send(&home, &answers(0, "Done."));
    let status = home.text(&["status"]);
    assert!(status.starts_with("Live capture cannot store anything"), "{status}");
}

#[cfg(unix)]
#[test]
fn a_read_only_data_folder_loses_nothing_that_it_held() {
    let home = Home::new();
    home.configure("finalizer_quiet_seconds = 0");
    send(&home, &asks(0, "Before"));
    let chmod = |mode| Command::new("chmod").args(["-R", mode, home.data_dir().as_str()]).status();
    assert!(chmod("u-w").unwrap().success());
    send(&home, &asks(1, "During"));
    let is_root = fs::write(home.data_dir().join("trial"), "").is_ok();
    assert_eq!(home.json(&["status"])["unwritable"].is_null(), is_root);
    assert!(chmod("u+w").unwrap().success());
    send(&home, &asks(2, "After"));
    assert_eq!(
        texts(&home),
        if is_root { &["Before", "During", "After"][..] } else { &["Before", "After"] }
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_logged_and_capture_goes_on_afterwards() {
    let home = Home::new();
    home.configure("min_serialize_interval = 0");
    let log = home.data_dir().join("hook.log");
    fs::create_dir_all(home.data_dir().join("spool")).unwrap();
    for path in [spool(&home), log.clone()] {
        std::os::unix::fs::symlink("/dev/full", path).unwrap();
    }
    send(&home, &answers(0, "Done."));
    fs::remove_file(log).unwrap();
    send(&home, &answers(0, "Done."));
    assert!(home.text(&["status"]).contains("No space left on device"));

    fs::remove_file(spool(&home)).unwrap();
    send(&home, &answers(0, "Done."));
    settle(&home);
    assert_eq!(texts(&home), ["Done."]);
}

#[test]
fn a_held_lock_costs_no_turn() {
    let home = Home::new();
    let lock = fs::File::open(home.put(home.data_dir().join("capture/lock"), "")).unwrap();
    lock.lock().unwrap();
    send(&home, &answers(0, "Done."));
    // Wine reports an error although it has unlocked the file.
    assert!(lock.unlock().is_ok() || cfg!(windows));
    settle(&home);
    assert_eq!(texts(&home), ["Done."]);
}

#[test]
fn a_failed_capture_keeps_its_spool_until_one_succeeds() {
    let home = Home::new();
    home.configure("finalizer_quiet_seconds = 0");
    let archive =
        home.put(home.data_dir().join(eddy_archive::ARCHIVE_FILE), "not a database ".repeat(99));
    send(&home, &answers(0, "Done."));
    eventually(|| progress(&home)["failure"].is_string());
    let status = home.text(&["status"]);
    assert!(status.starts_with("Live capture is failing"), "{status}");
    assert!(status.contains("Failed: the archive is damaged"), "{status}");
    assert!(spool(&home).exists());

    eventually(|| fs::remove_file(&archive).is_ok());
    settle(&home);
    assert_eq!(texts(&home), ["Done."]);
}
