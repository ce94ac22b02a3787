//! `eddy backup`.

use std::fs;

use camino::Utf8PathBuf;
use trajectory_format::{Agent, Conversation, Options, unseal};

use crate::support::zoo::{
    HERON, OTTER, WALRUS, back_up, first_half, furnished, listed, talk, walrus,
};
use crate::support::{Home, chat, claude, files_below, prompt, reply};

fn copy_of(backup: &camino::Utf8Path, id: &str) -> Utf8PathBuf {
    backup.join(format!("sealed/windsurf/cascade/{id}.pb"))
}

fn restored_elsewhere(backup: &camino::Utf8Path) -> Home {
    let other = Home::new();
    other.text(&["restore", backup.as_str()]);
    other
}

#[test]
fn copies_a_file_without_secrets_as_it_is_and_then_only_what_changed() {
    let home = furnished();
    let said = home.text(&["backup", "backup"]);
    assert!(said.contains("3 conversations and 2 sealed files (2 new or changed)"), "{said}");
    assert!(!said.contains("still hold their secrets"), "{said}");
    let backup = home.path.join("backup");
    assert_eq!(
        fs::read(copy_of(&backup, WALRUS)).unwrap(),
        fs::read(home.sealed_file(WALRUS)).unwrap()
    );

    let times = || {
        let files = files_below(&backup).into_iter();
        files.map(|file| file.metadata().unwrap().modified().unwrap()).collect::<Vec<_>>()
    };
    let before = times();
    back_up(&home);
    assert_eq!(times(), before);

    home.save(&talk(Agent::CASCADE, HERON, "/work/pond", 4, "egret"));
    assert_eq!(home.json(&["backup", "backup"])["sealed"]["copied"], 1);
    assert!(!home.data_dir().join("backup.db").exists());
    #[cfg(unix)]
    for file in files_below(&backup) {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file}");
    }
}

#[test]
fn a_good_copy_outlives_damage_and_eviction_and_a_bad_one_is_mended() {
    let home = furnished();
    let backup = back_up(&home);
    let good = [WALRUS, HERON].map(|id| fs::read(home.sealed_file(id)).unwrap());
    home.put(home.sealed_file(WALRUS), &good[0][..good[0].len() - 1]);
    home.put(copy_of(&backup, HERON), vec![0; good[1].len()]);
    assert!(home.text(&["backup", "backup"]).contains("Skipped 1 damaged file"));
    fs::remove_file(home.sealed_file(HERON)).unwrap();
    back_up(&home);
    assert_eq!([WALRUS, HERON].map(|id| fs::read(copy_of(&backup, id)).unwrap()), good);
}

#[test]
fn keeps_what_only_the_backup_has() {
    let first = furnished();
    let backup = back_up(&first);
    let second = Home::new();
    second.save(&first_half(walrus()));
    second.save(&talk(Agent::DEVIN, "new-lynx", "/work/zoo", 5, "lynx"));
    assert_eq!(second.json(&["backup", backup.as_str()])["only_in_backup"], 2);

    let third = restored_elsewhere(&backup);
    assert_eq!(listed(&third), [WALRUS, HERON, OTTER, "new-lynx"]);
    assert_eq!(third.json(&["show", WALRUS])["steps"], first.json(&["show", WALRUS])["steps"]);
}

#[test]
fn drops_what_was_forgotten_until_that_is_undone() {
    let home = furnished();
    let backup = back_up(&home);
    home.text(&["forget", WALRUS, "--yes"]);
    back_up(&home);
    assert!(!copy_of(&backup, WALRUS).exists());
    let searched = Home::new();
    searched.put(searched.data_dir().join("copy"), fs::read(backup.join("archive.db")).unwrap());
    assert!(searched.files_holding("walrus").is_empty());
    assert!(!searched.files_holding("heron").is_empty());

    home.text(&["forget", "--undo", WALRUS]);
    home.text(&["restore", "backup"]);
    back_up(&home);
    assert!(copy_of(&backup, WALRUS).exists());
    assert_eq!(listed(&restored_elsewhere(&backup)), [WALRUS, HERON, OTTER]);
}

#[test]
fn takes_over_a_rescrub() {
    let home = furnished();
    let backup = back_up(&home);
    home.configure("redact = ['cellar']");
    home.text(&["index", "--rescrub", "--yes"]);
    back_up(&home);
    assert!(restored_elsewhere(&backup).files_holding("cellar").is_empty());
}

#[test]
fn a_damaged_archive_replaces_nothing_and_a_damaged_backup_is_set_aside() {
    let home = furnished();
    let archive = back_up(&home).join("archive.db");
    home.put(&archive, "not a database, but the user's only copy of something");
    assert!(home.text(&["backup", "backup"]).contains("damaged-1"));
    assert!(
        fs::read_to_string(home.path.join("backup/damaged-1/archive.db"))
            .unwrap()
            .starts_with("not a")
    );

    let good = fs::read(&archive).unwrap();
    let own = rusqlite::Connection::open(home.data_dir().join("archive.db")).unwrap();
    own.execute("UPDATE pages SET data = x'00' WHERE first_step = 0", []).unwrap();
    assert!(home.error(&["backup", "backup"], 1).contains("damaged"));
    assert_eq!(fs::read(&archive).unwrap(), good);
}

#[test]
fn forgetting_reaches_an_archive_that_was_set_aside_or_names_it() {
    let home = furnished();
    let backup = back_up(&home);
    let db = rusqlite::Connection::open(backup.join("archive.db")).unwrap();
    let sql = "UPDATE pages SET data = x'00' WHERE first_step = 0
               AND conversation = (SELECT key FROM conversations WHERE id = ?1)";
    assert_eq!(db.execute(sql, [OTTER]).unwrap(), 1);
    drop(db);
    back_up(&home);
    let whole = fs::read(backup.join("archive.db")).unwrap();
    let cut_short = &whole[..whole.len() - 4096];
    home.put("backup/archive.db", cut_short);
    assert!(!home.text(&["backup", "backup"]).contains("What you forgot"));

    let holds = |word: &str| {
        let (searched, bytes) = (Home::new(), fs::read(backup.join("damaged-1/archive.db")));
        searched.put(searched.data_dir().join("copy"), bytes.unwrap());
        !searched.files_holding(word).is_empty()
    };
    assert!(holds("walrus") && holds("marmot"));
    home.text(&["forget", WALRUS, OTTER, "--yes"]);
    let said = home.text(&["backup", "backup"]);
    assert!(said.contains("damaged-2") && !said.contains("damaged-1"), "{said}");
    assert!(!holds("walrus") && !holds("marmot") && holds("heron"));
    assert!(fs::read(backup.join("damaged-2/archive.db")).unwrap() == cut_short);
}

#[test]
fn one_bad_byte_in_an_unchanged_conversation_is_noticed_on_either_side() {
    let damage = |archive: &camino::Utf8Path| {
        let mut bytes = fs::read(archive).unwrap();
        let db = rusqlite::Connection::open(archive).unwrap();
        let sql = "SELECT data FROM pages WHERE first_step = 0";
        let page: Vec<u8> = db.query_row(sql, [], |row| row.get(0)).unwrap();
        for at in 0..bytes.len() {
            if bytes[at..].starts_with(&page) {
                bytes[at + page.len() / 2] ^= 1;
            }
        }
        fs::write(archive, bytes).unwrap();
    };
    let home = furnished();
    let archive = back_up(&home).join("archive.db");
    damage(&archive);
    assert!(home.text(&["backup", "backup"]).contains("damaged-1"));
    let good = fs::read(&archive).unwrap();
    back_up(&home);
    assert!(fs::read(&archive).unwrap() == good, "nothing changed, so nothing is written");

    damage(&home.data_dir().join("archive.db"));
    assert!(home.error(&["backup", "backup"], 1).contains("damaged"));
    assert!(fs::read(&archive).unwrap() == good);
}

#[test]
fn a_backup_that_followed_a_growing_log_answers_like_the_archive() {
    let home = furnished();
    let texts: Vec<_> = (0..40).map(|turn| format!("{turn} {}", "stork ".repeat(300))).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    for turns in [2, 25, 40] {
        claude::put_log(&home, "long", &claude::rows("long", &texts[..turns]));
        claude::put_sub_agent(&home, "long", "a1", &texts[..turns / 2]);
        back_up(&home);
    }
    let other = Home::new();
    other.put(
        other.data_dir().join("archive.db"),
        fs::read(home.path.join("backup/archive.db")).unwrap(),
    );
    for args in
        [&["last"][..], &["last", "--kind", "command"], &["show", "long"], &["search", "stork"]]
    {
        assert_eq!(other.json(args), home.json(args), "{args:?}");
    }
}

#[test]
fn refuses_places_that_are_no_backup() {
    let home = furnished();
    let inside = home.data_dir().join("copy");
    assert!(home.error(&["backup", inside.as_str()], 1).contains("data folder"));
    let foreign = home.put("other/archive.db", "");
    rusqlite::Connection::open(&foreign).unwrap().execute("CREATE TABLE mail (x)", []).unwrap();
    let before = fs::read(&foreign).unwrap();
    assert!(home.error(&["backup", "other"], 1).contains("not an archive of eddy's"));
    assert_eq!(fs::read(&foreign).unwrap(), before);
    assert!(home.error(&["restore", "nowhere"], 1).contains("no backup"));
}

fn password() -> String {
    ["velvet", "480xq"].concat()
}

/// A conversation of so many steps, with a password in its first.
fn leaky(steps: usize) -> Conversation {
    let first = prompt(&format!("The relay in the cellar needs SMTP_PASSWORD={}", password()));
    let bodies = [first, reply("It is set."), prompt("Now send one."), reply("Sent.")];
    chat(Agent::CASCADE, WALRUS, "/work/zoo", 1, bodies.into_iter().take(steps))
}

fn plaintext(file: &camino::Utf8Path) -> String {
    let mut bytes = fs::read(file).unwrap();
    String::from_utf8_lossy(unseal(&mut bytes, &Options::default()).unwrap()).into_owned()
}

#[test]
fn a_default_copy_has_no_secret_and_goes_back_without_changing_the_archive() {
    let home = Home::new();
    home.save(&leaky(4));
    let (file, shown) = (home.sealed_file(WALRUS), home.json(&["show", WALRUS]));
    let copy = copy_of(&back_up(&home), WALRUS);
    let expected = plaintext(&file).replace(&password(), &"*".repeat(password().len()));
    assert_eq!(plaintext(&copy), expected);
    assert_eq!(home.json(&["backup", "backup"])["sealed"]["copied"], 0);
    assert!(home.text(&["restore", "backup", WALRUS]).contains("is already at"));

    fs::remove_file(&file).unwrap();
    assert!(home.text(&["restore", "backup", WALRUS]).contains("asterisks"));
    assert_eq!(plaintext(&file), expected);
    assert_eq!(home.json(&["show", WALRUS])["steps"], shown["steps"]);
}

#[test]
fn a_copy_that_has_lost_more_than_the_archive_goes_back_without_changing_it() {
    let home = Home::new();
    home.save(&leaky(4));
    let shown = home.json(&["show", WALRUS]);
    home.configure("redact = ['cellar', 'set']");
    back_up(&home);
    home.configure("");
    fs::remove_file(home.sealed_file(WALRUS)).unwrap();
    home.text(&["restore", "backup", WALRUS]);
    assert!(plaintext(&home.sealed_file(WALRUS)).contains("It is ***."));
    assert_eq!(home.json(&["show", WALRUS])["steps"], shown["steps"]);
}

#[test]
fn a_new_pattern_reaches_a_copy_whether_its_original_is_there_or_not() {
    let home = furnished();
    let backup = back_up(&home);
    fs::remove_file(home.sealed_file(HERON)).unwrap();
    home.configure("redact = ['cellar']");
    assert_eq!(home.json(&["backup", "backup"])["sealed"]["copied"], 2);
    for id in [WALRUS, HERON] {
        let text = plaintext(&copy_of(&backup, id));
        assert!(text.contains("In the ******.") && !text.contains("cellar"), "{text}");
    }
    assert_eq!(home.json(&["backup", "backup"])["sealed"]["copied"], 0);
}

#[test]
fn a_raw_copy_stays_until_it_is_redacted_on_request() {
    let home = Home::new();
    home.save(&leaky(2));
    let raw = fs::read(home.sealed_file(WALRUS)).unwrap();
    assert!(home.text(&["backup", "--raw", "backup"]).contains("still hold their secrets"));
    let backup = home.path.join("backup");
    let copy = copy_of(&backup, WALRUS);
    let beside = backup.join(format!("redacted/windsurf/cascade/{WALRUS}.pb"));
    assert!(home.text(&["backup", "backup"]).contains(&format!("{WALRUS}.pb")));
    assert!(!beside.exists());

    home.save(&leaky(4));
    let report = home.json(&["backup", "backup"]);
    assert_eq!(report["sealed"]["total"], 1);
    let listed: Vec<Utf8PathBuf> = serde_json::from_value(report["sealed"]["raw"].clone()).unwrap();
    assert_eq!(listed, [&*copy]);
    assert_eq!(fs::read(&copy).unwrap(), raw);
    fs::remove_file(home.sealed_file(WALRUS)).unwrap();
    home.text(&["restore", "backup", WALRUS]);
    assert!(plaintext(&home.sealed_file(WALRUS)).contains("Sent."));

    fs::remove_file(home.sealed_file(WALRUS)).unwrap();
    assert_eq!(
        home.json(&["backup", "--redact", "backup"])["sealed"]["raw"],
        serde_json::json!([])
    );
    assert!(plaintext(&copy).contains("Sent.") && !plaintext(&copy).contains(&password()));
    assert!(!beside.exists());
}

#[test]
fn a_raw_copy_is_redacted_without_its_original_and_forgotten_like_any_other() {
    let home = furnished();
    home.save(&leaky(4));
    home.text(&["backup", "--raw", "backup"]);
    let backup = home.path.join("backup");
    home.text(&["forget", HERON, "--yes"]);
    assert_eq!(home.json(&["backup", "backup"])["sealed"]["removed"], 1);
    assert!(!copy_of(&backup, HERON).exists());

    fs::remove_file(home.sealed_file(WALRUS)).unwrap();
    home.text(&["backup", "--redact", "backup"]);
    assert!(plaintext(&copy_of(&backup, WALRUS)).contains("SMTP_PASSWORD=****"));
}
