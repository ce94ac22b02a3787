//! Each operation that writes, when it is killed, runs out of room, or runs in a crowd.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use camino::{Utf8Path, Utf8PathBuf};
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::support::logs::Log;
use crate::support::*;

/// Kills after so many parts of the time that a whole run takes.
const TIMED_KILLS: u32 = 6;

/// Limits to a file's size, in blocks of 512 bytes. They stop the journal, the index or the archive.
#[cfg(unix)]
const ROOMS: [u32; 4] = [0, 24, 100, 290];

/// The stored rows of each conversation, by its id.
type Rows = BTreeMap<String, Vec<Vec<Value>>>;

/// One command in one home, which can be put back as it was.
struct Operation<'a> {
    home: &'a Home,
    args: &'a [&'a str],
    /// The data folder and the backup before it.
    files: Vec<(Utf8PathBuf, Vec<u8>)>,
    /// Text that must be in no file afterwards.
    removed: Option<&'a str>,
}

/// What an operation leaves, in the archive, in the backup and in the index.
#[derive(PartialEq)]
struct Outcome {
    archives: [Rows; 2],
    hits: String,
}

impl<'a> Operation<'a> {
    fn new(home: &'a Home, args: &'a [&'a str]) -> Self {
        let files = folders(home).into_iter().flat_map(|folder| files_below(&folder));
        let files = files.map(|file| (file.clone(), fs::read(file).unwrap())).collect();
        Self { home, args, files, removed: None }
    }

    fn survives(&self) {
        let before = self.archives();
        let start = Instant::now();
        self.home.text(self.args);
        let (whole_run, expected) = (start.elapsed(), self.outcome());
        assert!(expected.archives != before, "it changes nothing");

        let check = |fault: &str| {
            // Each conversation is whole: as it was, or as it will be.
            for ((now, before), after) in
                self.archives().iter().zip(&before).zip(&expected.archives)
            {
                for id in now.keys().chain(before.keys()) {
                    assert!([before.get(id), after.get(id)].contains(&now.get(id)), "{id} {fault}");
                }
            }
            self.home.text(self.args);
            assert!(self.outcome() == expected, "another outcome {fault}");
        };
        for part in 0..TIMED_KILLS {
            self.reset();
            let mut child = self.home.command(self.args).stdout(Stdio::null()).spawn().unwrap();
            thread::sleep(whole_run * (2 * part + 1) / (2 * TIMED_KILLS));
            child.kill().unwrap();
            child.wait().unwrap();
            check(&format!("after kill {part}"));
        }
        #[cfg(unix)]
        for blocks in ROOMS {
            self.reset();
            let killed = self.home.run_until_file_has(blocks, self.args).status.code().is_none();
            assert!(killed || blocks > 0);
            check(&format!("after a kill at {blocks} blocks"));

            self.reset();
            let output = self.home.run_in_little_room(blocks, self.args);
            let message = String::from_utf8(output.stderr).unwrap();
            let is_refused = output.status.code() == Some(1) && message.contains("free space");
            assert!(is_refused || (output.status.success() && blocks > 0), "{blocks}: {message}");
            check(&format!("with room for {blocks} blocks"));
        }

        self.reset();
        thread::scope(|scope| {
            for args in [self.args, &["search", "heron"], self.args, &["last"]].repeat(2) {
                scope.spawn(|| self.home.text(args));
            }
        });
        assert!(self.outcome() == expected, "another outcome in a crowd");
        assert_eq!(self.home.json(&["doctor"])["ok"], true);
    }

    fn reset(&self) {
        for folder in folders(self.home).iter().filter(|folder| folder.exists()) {
            fs::remove_dir_all(folder).unwrap();
        }
        for (file, bytes) in &self.files {
            self.home.put(file, bytes);
        }
    }

    fn archives(&self) -> [Rows; 2] {
        folders(self.home).map(|folder| rows(&folder))
    }

    fn outcome(&self) -> Outcome {
        let hits = self.home.text(&["search", "heron", "--json"]);
        if let Some(text) = self.removed {
            assert_eq!(self.home.files_holding(text), [""; 0]);
        }
        Outcome { archives: self.archives(), hits }
    }
}

fn folders(home: &Home) -> [Utf8PathBuf; 2] {
    [home.data_dir(), home.path.join("backup")]
}

/// It reads a copy, so that it is left to eddy to roll an interrupted write back.
fn rows(folder: &Utf8Path) -> Rows {
    let copy = tempfile::tempdir().unwrap();
    for name in ["archive.db", "archive.db-journal"] {
        if folder.join(name).exists() {
            fs::copy(folder.join(name), copy.path().join(name)).unwrap();
        }
    }
    let db = Connection::open(copy.path().join("archive.db")).unwrap();
    let verdict: String = db.query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(verdict, "ok");
    let mut all = Rows::new();
    if !db.table_exists(None, "pages").unwrap() {
        return all;
    }
    let sql = "SELECT id, first_step, data, steps FROM pages JOIN conversations ON key = conversation
               UNION ALL SELECT id, step, subject, stands FROM actions JOIN conversations ON key = conversation
               ORDER BY 1, 2, 3";
    let mut select = db.prepare(sql).unwrap();
    let mut found = select.query([]).unwrap();
    while let Some(row) = found.next().unwrap() {
        let values = (1..4).map(|column| row.get(column).unwrap()).collect();
        all.entry(row.get(0).unwrap()).or_default().push(values);
    }
    all
}

/// Adds turns whose rows are long enough for a log of a few to be read in pieces.
fn with_turns(mut log: Log, word: &str, count: u64) -> Log {
    for turn in 0..count {
        let noise = (1..80).map(|n| format!("{} ", (n * n * (turn + 7_919)) % 99_991));
        log = log
            .turn(&format!("Count the {word} flock {turn} for the heron survey"), "Counting.")
            .run("make count", &noise.collect::<String>())
            .with("unread", " ".repeat(6_000).into());
    }
    log
}

fn long_log() -> Log {
    with_turns(Log::new("long", APP, 0), "ibis", 30)
}

/// A home with an archive of a long log that has cuts, and of one whose log is gone.
fn archived() -> Home {
    let home = Home::new();
    let gone =
        Log::new("gone", APP, 500).turn("Ring the heron and the walrus", "Done.").save(&home);
    for log in [with_turns(Log::new("long", APP, 0), "ibis", 20), long_log()] {
        log.save(&home);
        home.text(&["index"]);
    }
    fs::remove_file(gone).unwrap();
    home
}

fn rewrite_the_middle(home: &Home) {
    let mut log = long_log();
    log.rows.drain(40..60);
    log.rows[40]["parentUuid"] = log.rows[39]["uuid"].clone();
    with_turns(log, "stork", 3).save(home);
}

#[test]
fn a_first_index() {
    let home = Home::new();
    long_log().save(&home);
    with_turns(Log::new("short", APP, 500), "stork", 2).save(&home);
    Operation::new(&home, &["index"]).survives();
}

#[test]
fn the_update_of_a_log_that_grew_and_showed_a_secret() {
    let home = archived();
    let log = long_log().turn("Is walrus417x the word?", "No.");
    log.save(&home);
    home.text(&["index"]);
    with_turns(log, "stork", 20).run("env", "DB_PASSWORD=walrus417x").save(&home);
    Operation { removed: Some("walrus417x"), ..Operation::new(&home, &["index"]) }.survives();
}

#[test]
fn the_merge_of_a_rewritten_log() {
    let home = archived();
    rewrite_the_middle(&home);
    Operation::new(&home, &["index"]).survives();
}

#[test]
fn a_rebuild() {
    let home = archived();
    with_turns(long_log(), "stork", 1).save(&home);
    Operation::new(&home, &["index", "--rebuild"]).survives();
}

#[test]
fn forgetting() {
    let home = archived();
    let args = ["forget", "long", "--yes"];
    Operation { removed: Some("ibis"), ..Operation::new(&home, &args) }.survives();
}

#[test]
fn a_rescrub() {
    let home = archived();
    home.configure(r#"redact = ["walrus", "flock 1\\d"]"#);
    let args = ["index", "--rescrub", "--yes"];
    Operation { removed: Some("walrus"), ..Operation::new(&home, &args) }.survives();
}

#[test]
fn a_first_backup() {
    Operation::new(&archived(), &["backup", "backup"]).survives();
}

#[test]
fn a_later_backup() {
    let home = archived();
    home.text(&["backup", "backup"]);
    rewrite_the_middle(&home);
    home.text(&["forget", "gone", "--yes"]);
    Operation::new(&home, &["backup", "backup"]).survives();
}

#[test]
fn a_restore() {
    let home = archived();
    home.text(&["backup", "backup"]);
    fs::remove_dir_all(home.data_dir()).unwrap();
    with_turns(Log::new("long", APP, 0), "ibis", 10).save(&home);
    home.text(&["index"]);
    Operation::new(&home, &["restore", "backup"]).survives();
}

#[test]
fn the_migration_of_an_archive() {
    let home = Home::new();
    home.put(home.data_dir().join("archive.db"), frozen("format-1-relations.db"));
    long_log().save(&home);
    Operation::new(&home, &["index"]).survives();
}

#[test]
fn the_migration_of_a_backup() {
    let home = archived();
    home.put("backup/archive.db", frozen("format-1.db"));
    Operation::new(&home, &["backup", "backup"]).survives();
}
