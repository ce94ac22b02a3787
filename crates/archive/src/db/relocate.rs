//! Gives an archive's file another place, on any volume.

use std::fs;
use std::io::ErrorKind;
use std::time::Duration;

use camino::Utf8Path;
use eddy_files::{private, retry, stamp};
use rusqlite::backup::Backup;

use super::connection::{BUSY_TIMEOUT, Db};
use crate::error::{Error, Result};

/// Moves the archive at `from`, of any format, to `to`. A kill leaves `to` whole or absent.
///
/// Between volumes `from` may stay too, if another process has used it meanwhile.
///
/// # Errors
///
/// If it cannot be moved. On Windows that is so while any process has it open.
pub fn move_archive(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    if from.with_extension("db-journal").exists() {
        // A write that was killed can be rolled back only beside its journal. Any reading does it.
        Db::connect(from, BUSY_TIMEOUT)?.format()?;
    }
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => move_by_copying(from, to),
        renamed => renamed.map_err(Error::at(from)),
    }
}

fn move_by_copying(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let file_stamp = || fs::metadata(from).ok().map(|metadata| stamp::of_file(&metadata));
    let (before, partial) = (file_stamp(), to.with_extension("partial"));
    let copy = || {
        // What a kill has left is no database, and has no journal that is worth rolling back.
        private::remove(&partial)
            .and_then(|()| private::remove(to.with_extension("partial-journal")))
            .and_then(|()| private::open(&partial))
            .map_err(Error::at(&partial))?;
        let source = Db::connect(from, BUSY_TIMEOUT)?;
        let mut target = Db::connect(&partial, BUSY_TIMEOUT)?;
        let pause = Duration::from_millis(10);
        Backup::new(&source.sql, &mut target.sql)?.run_to_completion(i32::MAX, pause, None)?;
        drop(target);
        retry::rename(&partial, to).map_err(Error::at(to))
    };
    copy().inspect_err(|_| drop(private::remove(&partial)))?;
    if file_stamp() == before {
        // The caller finds it if it stays, and can merge it.
        let _ = fs::remove_file(from);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use camino::Utf8PathBuf;

    use super::*;

    fn rows(path: &Utf8Path) -> Option<u32> {
        Db::connect(path, BUSY_TIMEOUT).unwrap().value("SELECT count(*) FROM kept", []).unwrap()
    }

    /// A database of one row, and a place for it.
    fn database() -> (tempfile::TempDir, [Utf8PathBuf; 2]) {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["from.db", "to.db"].map(|name| folder.path().join(name).try_into().unwrap());
        let sql = rusqlite::Connection::open(&paths[0]).unwrap();
        sql.execute_batch("CREATE TABLE kept (data); INSERT INTO kept VALUES (1)").unwrap();
        (folder, paths)
    }

    #[test]
    fn a_copy_replaces_what_an_interrupted_one_left() {
        let (folder, [from, to]) = database();
        fs::write(to.with_extension("partial"), "half a page").unwrap();
        move_by_copying(&from, &to).unwrap();
        assert_eq!((rows(&to), folder.path().read_dir().unwrap().count()), (Some(1), 1));
    }

    #[test]
    fn a_copy_that_fails_leaves_only_the_original() {
        let (folder, [from, to]) = database();
        fs::write(&from, "x".repeat(4096)).unwrap();
        move_by_copying(&from, &to).unwrap_err();
        assert!(from.exists() && folder.path().read_dir().unwrap().count() == 1);
    }

    #[test]
    fn a_killed_write_is_rolled_back_first() {
        let (_folder, [from, to]) = database();
        let (killed, db) = (from.with_file_name("killed.db"), Db::connect(&from, BUSY_TIMEOUT));
        let db = db.unwrap();
        db.sql.execute_batch("BEGIN; INSERT INTO kept VALUES (2)").unwrap();
        db.sql.cache_flush().unwrap();
        for extension in ["db", "db-journal"] {
            let bytes = fs::read(from.with_extension(extension)).unwrap();
            fs::write(killed.with_extension(extension), bytes).unwrap();
        }
        move_archive(&killed, &to).unwrap();
        assert_eq!(rows(&to), Some(1));
    }
}
