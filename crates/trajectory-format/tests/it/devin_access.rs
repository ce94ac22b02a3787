//! Reading a store that belongs to another program.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use trajectory_format::devin::Store;
use trajectory_format::{Error, Options};

use crate::devin::{Fixture, user};

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn steps(store: &Store) -> usize {
    store.read("s", &Options::default()).unwrap().steps.len()
}

fn assert_read_without_a_trace(folder: &Path) {
    let before = contents(folder);
    let store = Store::open(folder.join("sessions.db")).unwrap();
    assert_eq!((store.sessions().unwrap().len(), steps(&store)), (1, 1));
    assert!(contents(folder) == before, "while open");
    drop(store);
    assert!(contents(folder) == before, "once closed");
}

#[test]
fn a_closed_store_is_left_as_it_is() {
    let fixture = Fixture::new();
    fixture.chain(None, &[user("one")]);
    drop(fixture.db);
    assert_read_without_a_trace(fixture.folder.path());
}

#[test]
fn a_copy_with_its_log_is_read_whole_and_left_as_it_is() {
    let fixture = Fixture::new();
    fixture.chain(None, &[user("one")]);
    let copy = tempfile::tempdir().unwrap();
    for name in ["sessions.db", "sessions.db-wal"] {
        fs::copy(fixture.folder.path().join(name), copy.path().join(name)).unwrap();
    }
    assert_read_without_a_trace(copy.path());
}

#[test]
fn an_open_store_sees_what_is_committed_and_nothing_else() {
    let fixture = Fixture::new();
    let store = fixture.store();
    let head = fixture.chain(None, &[user("one")]);
    fixture.db.execute_batch("BEGIN").unwrap();
    fixture.chain(head, &[user("two")]);
    assert_eq!(steps(&store), 1);
    fixture.db.execute_batch("COMMIT").unwrap();
    assert_eq!(steps(&store), 2);
}

#[test]
fn a_writer_that_comes_and_goes_never_shows_half_a_save() {
    let fixture = Fixture::new();
    let prompts: Vec<_> = (0..20).map(|n| user(&n.to_string().repeat(2000))).collect();
    fixture.chain(None, &prompts);
    drop(fixture.db);
    let path = fixture.folder.path().join("sessions.db");
    let save = "PRAGMA synchronous = off; BEGIN IMMEDIATE;
        CREATE TEMP TABLE kept AS SELECT * FROM message_nodes; DELETE FROM message_nodes;
        INSERT INTO message_nodes SELECT row_id + 100, session_id, node_id, parent_node_id,
            chat_message, metadata FROM kept; COMMIT;";
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for _ in 0..30 {
                Connection::open(&path).unwrap().execute_batch(save).unwrap();
            }
        });
        loop {
            assert_eq!(steps(&Store::open(&path).unwrap()), prompts.len());
            if writer.is_finished() {
                break;
            }
        }
    });
}

#[test]
fn the_revision_follows_every_change_and_nothing_else() {
    let fixture = Fixture::new();
    fixture.chain(None, &[user("one"), user("two"), user("three")]);
    let store = fixture.store();
    let revision = || store.sessions().unwrap().remove(0).revision;
    let mut seen = HashSet::from([revision()]);
    let changes = [
        "UPDATE sessions SET title = 'Renamed'",
        "UPDATE sessions SET main_chain_id = 0",
        "INSERT INTO message_nodes VALUES (NULL, 's', 3, 2, '{}', NULL)",
        "REPLACE INTO message_nodes VALUES (NULL, 's', 3, 2, '[]', NULL)",
        "UPDATE message_nodes SET chat_message = '{ }' WHERE node_id = 3",
        "UPDATE message_nodes SET chat_message = '[ ]' WHERE node_id = 3",
        "INSERT INTO message_nodes
            SELECT NULL, 's', 9 + a.node_id * 4 + b.node_id, 3, '{}', NULL
            FROM message_nodes a, message_nodes b",
        "UPDATE message_nodes SET chat_message = '{}' WHERE node_id = 0",
        "DELETE FROM message_nodes WHERE node_id = 1",
    ];
    for change in changes {
        fixture.db.execute(change, []).unwrap();
        assert!(seen.insert(revision()), "{change}");
    }
    fixture
        .db
        .execute("INSERT INTO message_nodes VALUES (NULL, 't', 0, NULL, '{}', NULL)", [])
        .unwrap();
    assert!(seen.contains(&revision()));
}

#[test]
fn what_is_not_a_store_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sessions.db");
    let cause = || {
        let error = Store::open(&path).unwrap_err();
        assert_eq!(error.path, path);
        error.source
    };
    assert!(matches!(cause(), Error::Io(_)));
    fs::write(&path, "").unwrap();
    assert!(matches!(cause(), Error::Decode(_)));
    fs::write(&path, "text ".repeat(200)).unwrap();
    assert!(matches!(cause(), Error::Sqlite(_)));
}
