//! Creates an archive, or brings an older one to today's format.

use std::time::Duration;

use camino::Utf8Path;
use eddy_files::private;
use jiff::Timestamp;
use rusqlite::OpenFlags;
use rusqlite::backup::Backup;

use super::connection::{BUSY_TIMEOUT, Db, FORMAT};
use super::format_1;
use super::write::Writer;
use crate::error::{Error, Result};

/// Opens the archive, creating or migrating it if need be.
///
/// An older archive that cannot be written is migrated in memory, where it can only be read.
pub(crate) fn open(path: &Utf8Path, home: &Utf8Path, now: Timestamp) -> Result<Db> {
    if !path.exists() {
        // SQLite gives its journal the mode of this file.
        private::open(path).map_err(Error::at(path))?;
    }
    let db = Db::connect(path, BUSY_TIMEOUT)?;
    let format = db.format()?;
    if format == FORMAT {
        return Ok(db);
    }
    let last_written = format_1::last_written(path, now);
    match upgrade(&db, last_written, home, now) {
        Err(refusal) if format > 0 && refusal.is_refused_write() => {
            let copy = copy_in_memory(&db)?;
            upgrade(&copy, last_written, home, now)?;
            copy.sql.pragma_update(None, "query_only", true)?;
            Ok(copy)
        }
        upgraded => upgraded.map(|()| db),
    }
}

/// Opens an archive of today's format, and waits only `timeout` for a writer. `None` without one.
pub(crate) fn open_existing(path: &Utf8Path, timeout: Duration) -> Result<Option<Db>> {
    if !path.exists() {
        return Ok(None);
    }
    let db = Db::connect(path, timeout)?;
    Ok((db.format()? == FORMAT).then_some(db))
}

/// It is one write, so a kill or a full disk leaves the file as it was.
fn upgrade(db: &Db, last_written: Timestamp, home: &Utf8Path, now: Timestamp) -> Result<()> {
    let mut writer = Writer::new(db, home, now)?;
    // Another process may have done it while this one waited.
    match db.format()? {
        FORMAT => return Ok(()),
        1 => {
            db.sql.execute_batch(include_str!("from-format-1.sql"))?;
            db.sql.execute_batch(include_str!("schema.sql"))?;
            format_1::migrate(&mut writer, last_written)?;
        }
        _ if db.sql.prepare("SELECT 1 FROM sqlite_schema")?.exists([])? => {
            return Err(Error::damaged("it holds tables but no format number"));
        }
        _ => {
            db.sql.execute_batch(include_str!("schema.sql"))?;
            let sql = "INSERT INTO state (generation, epoch, rules_version, wipe_pending) VALUES (0, random(), ?1, 0)";
            db.run(sql, [eddy_redact::RULES_VERSION])?;
        }
    }
    db.run("UPDATE state SET verdicts_version = ?1", [eddy_shell::VERSION])?;
    db.sql.pragma_update(None, "user_version", FORMAT)?;
    writer.commit()
}

fn copy_in_memory(db: &Db) -> Result<Db> {
    let mut copy = Db::with_flags(":memory:".into(), OpenFlags::default())?;
    Backup::new(&db.sql, &mut copy.sql)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
    Ok(copy)
}
