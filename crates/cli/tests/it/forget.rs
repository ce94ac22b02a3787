//! `eddy forget`.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use eddy_archive::Selection;
use serde_json::json;
use trajectory_format::Agent;

use crate::support::zoo::{
    HERON, OTTER, WALRUS, add_note, back_up, furnished, listed, memory, notes, put_transcript, talk,
};
use crate::support::{Home, feed, files_below};

/// A spool that the archive has read, and that no background process is about to remove.
fn put_spool(home: &Home, id: &str, text: &str) {
    let row = json!({"type": "user_input", "user_input": {"user_response": text}});
    home.put(home.data_dir().join(format!("spool/{id}.jsonl")), format!("{row}\n"));
}

#[test]
fn no_file_holds_the_text_and_nothing_brings_it_back_but_undo() {
    let home = furnished();
    let transcript = put_transcript(&home, WALRUS, "Where is the walrus?");
    put_spool(&home, WALRUS, "One more walrus.");
    home.put(format!(".codeium/windsurf/brain/{WALRUS}/plan.md"), "# Find the walrus");
    back_up(&home);
    assert!(home.files_holding("walrus").len() >= 2);

    let said = home.text(&["forget", "1111", "quiet", "--yes"]);
    for original in [home.sealed_file(WALRUS), transcript, home.devin_store()] {
        assert!(original.exists() && said.contains(original.file_name().unwrap()), "{said}");
    }
    assert!(!said.contains("spool"));
    for args in [&["status"][..], &["index", "--rebuild"], &["restore", "backup"]] {
        home.text(args);
        assert_eq!([home.files_holding("walrus"), home.files_holding("marmot")].concat(), [""; 0]);
    }
    assert_eq!(listed(&home), [HERON]);
    assert!(home.text(&["forget", WALRUS]).contains("already forgotten"));
    assert_eq!(home.json(&["forget", "--list"])["forgotten"], json!([WALRUS, OTTER]));

    assert!(home.text(&["forget", "--undo", "1111"]).contains("Brought back 1"));
    assert_eq!(home.found("walrus").len(), 2);
    assert_eq!(listed(&home), [WALRUS, HERON]);
}

#[test]
fn asks_first_and_a_dry_run_changes_nothing() {
    let home = furnished();
    assert!(home.text(&["forget", WALRUS, "--dry-run"]).contains("Would forget 1 conversation."));
    assert!(home.error(&["forget", WALRUS], 1).contains("Where is the walrus?"));
    assert!(!feed(home.command(&["forget", WALRUS]), "n\n").status.success());
    home.error(&["forget", WALRUS, "nobody", "--yes"], 1);
    home.error(&["forget", "", "--yes"], 1);
    home.error(&["forget", "--project", "", "--yes"], 2);
    home.error(&["forget", "--yes"], 2);
    assert_eq!(listed(&home).len(), 3);
    assert!(feed(home.command(&["forget", WALRUS]), "y\n").status.success());
    assert_eq!(listed(&home), [HERON, OTTER]);
}

#[test]
fn a_project_goes_with_its_notes_and_stays_gone() {
    let home = furnished();
    add_note(&home, "/work/zoo", "The narwhal bites.");
    add_note(&home, "/work/pond", "Mind the reeds.");
    back_up(&home);
    let said = home.text(&["forget", "--project", "zoo", "--yes"]);
    assert!(said.contains("Forgot 2 conversations and 1 note."), "{said}");
    home.text(&["restore", "backup"]);
    assert_eq!(listed(&home), [HERON]);
    assert_eq!(home.files_holding("narwhal"), [""; 0]);
    assert_eq!(notes(&home, "/work/pond"), ["Mind the reeds."]);

    home.text(&["forget", "--undo", "--all"]);
    home.text(&["restore", "backup"]);
    assert_eq!(listed(&home).len(), 3);
    assert_eq!(notes(&home, "/work/zoo"), ["The narwhal bites."]);
}

#[test]
fn a_folder_inside_a_repository_takes_nothing_above_it() {
    let home = Home::new();
    home.put("app/.git/HEAD", "");
    home.put("app/private/file", "");
    for (id, folder) in [(WALRUS, "app"), (HERON, "app/private")] {
        home.save(&talk(Agent::CASCADE, id, home.path.join(folder).as_str(), 1, "lynx"));
    }
    home.text(&["forget", "--project", "app/private", "--yes"]);
    assert_eq!(listed(&home), [WALRUS]);
}

#[test]
fn until_spares_a_conversation_that_went_on() {
    let home = furnished();
    let mut long = talk(Agent::CASCADE, "long-one", "/work/zoo", 1, "lynx");
    long.updated = Some("2026-04-01T00:00:00Z".parse().unwrap());
    long.steps[3].at = long.updated;
    home.save(&long);
    home.text(&["forget", "--until", "2026-03-02", "--yes"]);
    assert_eq!(listed(&home), [OTTER, "long-one"]);
}

#[test]
fn the_next_command_finishes_after_the_tombstone() {
    let home = furnished();
    put_spool(&home, WALRUS, "One more walrus.");
    home.text(&["index"]);
    let memory = memory(&home);
    let selection = Selection { ids: vec![WALRUS.to_owned()], ..Selection::default() };
    let archive = memory.archive();
    let plan = archive.plan_forgetting(&selection, &home.path).unwrap();
    archive.forget(&archive.lock().unwrap(), &plan).unwrap();
    drop(memory);
    assert!(!home.files_holding("walrus").is_empty());
    assert_eq!(listed(&home), [HERON, OTTER]);
    assert_eq!(home.files_holding("walrus"), [""; 0]);
}

#[test]
fn a_kill_at_any_moment_leaves_all_or_nothing() {
    const KILLS: u32 = 16;
    let home = furnished();
    put_spool(&home, WALRUS, "One more walrus.");
    home.text(&["index"]);
    let files = files_below(&home.data_dir()).into_iter();
    let before: Vec<_> = files.map(|file| (fs::read(&file).unwrap(), file)).collect();
    let start = || {
        fs::remove_dir_all(home.data_dir()).unwrap();
        before.iter().for_each(|(bytes, file)| drop(home.put(file, bytes)));
        home.text(&["index"]);
        home.command(&["forget", "-p", "zoo", "--yes"]).stdout(Stdio::null()).spawn().unwrap()
    };
    let (mut whole, began) = (start(), Instant::now());
    assert!(whole.wait().unwrap().success());
    let duration = began.elapsed();

    for moment in 0..KILLS {
        let mut child = start();
        std::thread::sleep(duration * moment / KILLS);
        child.kill().unwrap();
        child.wait().unwrap();
        match &listed(&home)[..] {
            [only] => {
                assert_eq!(only, HERON);
                assert_eq!(
                    [home.files_holding("walrus"), home.files_holding("marmot")].concat(),
                    [""; 0]
                );
            }
            all => assert_eq!(all.len(), 3),
        }
        assert_eq!(home.found("heron"), [HERON]);
    }
}

#[test]
fn an_ambiguous_age_removes_nothing() {
    let home = furnished();
    assert!(home.error(&["forget", "--until", "6m", "--yes"], 2).contains("minutes or months"));
    assert_eq!(listed(&home).len(), 3);
}
