//! Lists the sources and stamps each, without opening any file.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::devin;

use super::{Format, Location, Source, SourceId};
use crate::{Exclusions, stamp};

/// More than a tick of the clock that stamps files.
const FILE_MARGIN: Duration = Duration::from_millis(20);

/// SQLite makes a commit visible only after it has flushed it.
const STORE_MARGIN: Duration = Duration::from_secs(2);

/// Every file and store in the locations. A folder that cannot be listed is a source too, so
/// that reading it reports why.
pub(crate) fn scan(locations: &[Location], now: SystemTime) -> Vec<Source<'_>> {
    let mut sources = Vec::new();
    for location in locations {
        let mut found = |path, stamp, written| {
            let stamp = stamp::digest((stamp, location.format.version()));
            sources.push(Source {
                id: SourceId { path, session: String::new() },
                location,
                stamp,
                written,
                hook: None,
            });
        };
        match location.format {
            Format::Devin => store_stamp(&location.path, now)
                .into_iter()
                .for_each(|stamp| found(location.path.clone(), stamp, None)),
            format => walk(&location.path, "", format, &mut |path, metadata| {
                let fresh = stamp::if_fresh(metadata, now, FILE_MARGIN);
                let written = metadata.modified().ok().map(|time| (time, metadata.len()));
                found(path, stamp::digest((stamp::of_file(metadata), fresh)), written);
            }),
        }
    }
    sources
}

/// Changes with any source, and with what is excluded.
pub(crate) fn digest(sources: &[Source<'_>], exclusions: &Exclusions) -> i64 {
    let each = sources.iter().map(|source| stamp::digest((source.id.path.as_str(), source.stamp)));
    each.fold(exclusions.digest(), i64::wrapping_add)
}

/// The sessions of a Devin store.
pub(crate) fn sessions<'a>(
    store: &Source<'a>,
) -> Result<Vec<Source<'a>>, trajectory_format::Error> {
    let sessions =
        devin::Store::open(&store.id.path)?.sessions()?.into_iter().map(|session| Source {
            stamp: stamp::digest((&session.revision, store.location.format.version())),
            id: SourceId { path: store.id.path.clone(), session: session.id },
            location: store.location,
            written: None,
            hook: None,
        });
    Ok(sessions.collect())
}

fn walk(
    folder: &Utf8Path,
    prefix: &str,
    format: Format,
    found: &mut dyn FnMut(Utf8PathBuf, &Metadata),
) {
    let entries = match folder.read_dir_utf8() {
        Ok(entries) => entries,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return;
        }
        Err(_) => {
            return fs::metadata(folder)
                .iter()
                .for_each(|metadata| found(folder.to_owned(), metadata));
        }
    };
    let may_descend = prefix.matches('/').count() < format.depth();
    let mut relative = prefix.to_owned();
    for entry in entries.flatten() {
        relative.replace_range(prefix.len().., entry.file_name());
        if format.claims(&relative) {
            if let Ok(metadata) = followed(&entry)
                && metadata.is_file()
            {
                found(entry.into_path(), &metadata);
            }
        } else if may_descend && entry.file_type().is_ok_and(|kind| !kind.is_file()) {
            walk(entry.path(), &format!("{relative}/"), format, found);
        }
    }
}

fn followed(entry: &camino::Utf8DirEntry) -> io::Result<Metadata> {
    // A Windows folder listing lags behind a file that is open for writing.
    if cfg!(windows) || entry.file_type()?.is_symlink() {
        fs::metadata(entry.path())
    } else {
        entry.metadata()
    }
}

fn store_stamp(store: &Utf8Path, now: SystemTime) -> Option<i64> {
    let main = fs::metadata(store).ok()?;
    // SQLite keeps the log beside the real file. Any reader makes an empty one.
    let log = fs::metadata(format!("{}-wal", crate::project::resolved(store)))
        .ok()
        .filter(|log| log.len() > 0);
    let fresh = [Some(&main), log.as_ref()].map(|file| stamp::if_fresh(file?, now, STORE_MARGIN));
    Some(stamp::digest((
        stamp::of_file(&main),
        log.map(|log| (log.len(), log.modified().ok())),
        fresh,
    )))
}
