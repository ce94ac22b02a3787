//! `eddy restore`.

use std::fs;

use camino::Utf8PathBuf;
use serde_json::{Value, json};
use trajectory_format::Agent;

use crate::support::zoo::{
    HERON, OTTER, WALRUS, add_note, back_up, first_half, furnished, listed, memory, notes,
    put_transcript, talk, walrus,
};
use crate::support::{Home, chat, command, fake_token, feed, prompt};

fn reverted_steps(home: &Home, id: &str) -> (usize, usize) {
    let shown = home.json(&["show", id]);
    let steps = shown["steps"].as_array().unwrap();
    (steps.iter().filter(|step| step["reverted"] == true).count(), steps.len())
}

#[test]
fn moves_everything_to_another_machine_without_writing_to_the_backup() {
    let old = furnished();
    put_transcript(&old, WALRUS, "Where is the walrus?");
    add_note(&old, "/work/zoo", "Feed at noon.");
    let backup = back_up(&old);
    let bytes = fs::read(backup.join("archive.db")).unwrap();

    let new = Home::new();
    let said = new.text(&["restore", backup.as_str()]);
    assert!(said.starts_with("Restored 3 conversations: 3 new"), "{said}");
    assert_eq!(new.json(&["restore", backup.as_str()])["unchanged"], 3);
    for id in [WALRUS, HERON, OTTER] {
        assert_eq!(new.json(&["show", id]), old.json(&["show", id]));
    }
    assert_eq!(new.found("marmot"), [OTTER]);
    assert_eq!(notes(&new, "/work/zoo"), ["Feed at noon."]);
    assert_eq!(fs::read(backup.join("archive.db")).unwrap(), bytes);
    assert!(!new.sealed_file(WALRUS).exists());
}

#[test]
fn neither_an_older_nor_a_newer_backup_reverts_steps() {
    let (behind, ahead) = (Home::new(), Home::new());
    behind.save(&first_half(walrus()));
    ahead.save(&walrus());
    let (older, newer) = (back_up(&behind), back_up(&ahead));
    for (home, backup) in [(&ahead, &older), (&behind, &newer)] {
        home.text(&["restore", backup.as_str()]);
        home.text(&["index", "--rebuild"]);
        assert_eq!(reverted_steps(home, WALRUS), (0, 4));
    }
}

#[test]
fn a_revert_made_since_the_backup_stays() {
    let home = furnished();
    back_up(&home);
    home.save(&first_half(walrus()));
    assert_eq!(reverted_steps(&home, WALRUS), (2, 4));
    home.text(&["restore", "backup"]);
    assert_eq!(reverted_steps(&home, WALRUS), (2, 4));
}

#[test]
fn restored_text_is_redacted_again() {
    let old = Home::new();
    old.save(&walrus());
    let backup = back_up(&old);
    // As an eddy with fewer rules would have left it.
    let step = json!({"kind": "prompt", "text": fake_token(), "actor": "user", "status": "done"});
    let page = zstd::bulk::compress(format!("{step}\n").repeat(4).as_bytes(), 1).unwrap();
    let db = rusqlite::Connection::open(backup.join("archive.db")).unwrap();
    db.execute("UPDATE pages SET data = ?1 WHERE first_step = 0", [page]).unwrap();
    db.execute("INSERT INTO notes (project, at, text) VALUES ('/work/zoo', 1, ?1)", [fake_token()])
        .unwrap();

    let new = Home::new();
    assert_eq!(new.json(&["restore", backup.as_str()])["notes"], 1);
    assert!(new.text(&["show", WALRUS]).contains("[redacted:"));
    assert_eq!(new.files_holding(&fake_token()), [""; 0]);
}

#[test]
fn what_the_backup_has_forgotten_leaves_the_archive_only_with_consent() {
    let old = furnished();
    old.text(&["forget", WALRUS, "--yes"]);
    let (backup, new) = (back_up(&old), furnished());
    new.text(&["index"]);
    let said = new.text(&["restore", backup.as_str()]);
    assert!(said.contains("but kept here: 1 conversation."), "{said}");
    assert!(listed(&new).contains(&WALRUS.to_owned()));
    assert_eq!(new.json(&["restore", backup.as_str(), "--yes"])["removed"], 1);
    assert_eq!(listed(&new), [HERON, OTTER]);
    assert_eq!(new.files_holding("walrus"), [""; 0]);
}

/// Thirty conversations that fill many pages of the file.
fn large_backup() -> (Home, Utf8PathBuf) {
    let home = Home::new();
    for number in 0..30_u64 {
        let noise = (0..3000_u64).map(|n| ((n + number) * n * 2_654_435_761 % 99_991).to_string());
        let bodies = [prompt("Count."), command("seq", &noise.collect::<Vec<_>>().join(" "), 0)];
        home.save(&chat(Agent::CASCADE, &format!("chat-{number}"), "/work/zoo", 1, bodies));
    }
    let backup = back_up(&home);
    (home, backup)
}

#[test]
fn salvages_what_is_readable_and_counts_the_rest() {
    const PAGE: usize = 4096;
    let (old, backup) = large_backup();
    let (path, number) = (backup.join("archive.db"), |value: &Value| value.as_u64().unwrap());
    let whole = fs::read(&path).unwrap();
    let mut damaged = vec![whole[..whole.len() * 3 / 4].to_vec()];
    // Without its schema, nothing of a file can be read.
    let holds_rows =
        |page: &usize| !String::from_utf8_lossy(&whole[page * PAGE..][..PAGE]).contains("CREATE ");
    for page in (1..whole.len() / PAGE).step_by(5).filter(holds_rows) {
        damaged.push(whole.clone());
        damaged.last_mut().unwrap()[page * PAGE..][..PAGE].fill(0);
    }
    let mut lost = 0;
    for bytes in damaged {
        fs::write(&path, &bytes).unwrap();
        let new = Home::new();
        let report = new.json(&["restore", backup.as_str()]);
        let (added, unreadable) = (number(&report["added"]), number(&report["unreadable"]));
        assert!(report["damaged"] == true && added >= 15 && added + unreadable == 30, "{report}");
        let last = listed(&new).pop().unwrap();
        assert_eq!(new.json(&["show", &last]), old.json(&["show", &last]));
        assert_eq!(fs::read(&path).unwrap(), bytes);
        lost += unreadable;
    }
    assert!(lost > 0);
}

#[test]
fn puts_a_sealed_file_back_but_never_over_another() {
    let home = Home::new();
    home.save(&first_half(walrus()));
    let (path, original) = (home.sealed_file(WALRUS), fs::read(home.sealed_file(WALRUS)).unwrap());
    back_up(&home);
    assert!(home.text(&["restore", "backup", "1111"]).contains("is already at"));

    home.save(&walrus());
    let later = fs::read(&path).unwrap();
    assert!(home.error(&["restore", "backup", WALRUS], 1).contains("differs"));
    assert_eq!(fs::read(&path).unwrap(), later);

    fs::remove_file(&path).unwrap();
    assert!(home.error(&["restore", "backup", WALRUS, "9999"], 1).contains("no sealed file"));
    assert!(!path.exists());
    assert!(home.text(&["restore", "backup", WALRUS]).contains("is back at"));
    assert_eq!(fs::read(&path).unwrap(), original);
    assert_eq!(reverted_steps(&home, WALRUS), (0, 4));

    fs::remove_file(&path).unwrap();
    home.text(&["forget", WALRUS, "--yes"]);
    assert!(home.error(&["restore", "backup", WALRUS], 1).contains("was forgotten"));
}

#[test]
fn a_full_store_is_archived_before_a_file_is_put_back() {
    let old = furnished();
    let (backup, new) = (back_up(&old), Home::new());
    for number in 0..50 {
        new.save(&talk(Agent::CASCADE, &format!("chat-{number}"), "/work/zoo", 1, "lynx"));
    }
    let said = new.text(&["restore", backup.as_str(), WALRUS]);
    assert!(said.contains("may evict one. All of them are archived"), "{said}");
    assert_eq!(memory(&new).archive().list(&Default::default(), 100).unwrap().len(), 51);

    new.put(new.sealed_file("torn"), "cut short");
    assert!(new.error(&["restore", backup.as_str(), HERON], 1).contains("torn.pb"));
    assert!(!new.sealed_file(HERON).exists());
    assert!(feed(new.command(&["restore", backup.as_str(), HERON]), "y\n").status.success());
    assert!(new.sealed_file(HERON).exists());
}

#[test]
fn a_new_machine_gets_the_exclusions_but_no_pattern() {
    let old = furnished();
    old.configure("exclude = ['~/client', 'Smith, John/', 'zoo']\nredact = ['nightjar']");
    let backup = back_up(&old);
    // A machine that shares the backup takes nothing out of it.
    Home::new().text(&["backup", backup.as_str()]);
    assert!(!fs::read_to_string(backup.join("eddy-settings.json")).unwrap().contains("nightjar"));

    let new = furnished();
    for (id, project) in [("a", new.path.join("client").as_str()), ("b", "/Smith, John")] {
        new.save(&talk(Agent::CASCADE, id, project, 5, "lynx"));
    }
    let said = new.text(&["restore", backup.as_str()]);
    assert!(said.contains("~/client") && said.contains("`redact` patterns"), "{said}");
    assert_eq!(listed(&new), [HERON]);
    assert_eq!([new.files_holding("lynx"), new.files_holding("walrus")].concat(), [""; 0]);
    assert_eq!(new.json(&["restore", backup.as_str()])["settings"]["exclude_missing"], json!([]));
}

#[test]
fn settings_that_exist_stay_and_a_lifted_exclusion_leaves_the_backup() {
    let old = furnished();
    old.configure("exclude = ['/work/zoo']");
    let (backup, new) = (back_up(&old), furnished());
    new.configure("# Mine\n");
    let settings = || new.json(&["restore", backup.as_str()])["settings"].take();
    assert_eq!(settings()["exclude_missing"], json!(["/work/zoo"]));
    assert_eq!(listed(&new), [WALRUS, HERON, OTTER]);

    old.put("backup/eddy-settings.json", "{");
    assert_eq!(settings()["damaged"], true);
    back_up(&old);
    assert_eq!(settings()["exclude_missing"], json!(["/work/zoo"]));
    old.configure("");
    back_up(&old);
    assert_eq!(settings()["exclude_missing"], json!([]));
}
