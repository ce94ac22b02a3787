//! Lists the sources and stamps each, without opening any file.

use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use camino::Utf8Path;
use trajectory_format::devin;

use super::{Format, Location, Source, SourceId};
use crate::{Exclusions, project, stamp};

/// More than a tick of the clock that stamps files.
const FILE_MARGIN: Duration = Duration::from_millis(20);

/// SQLite makes a commit visible only after it has flushed it.
const STORE_MARGIN: Duration = Duration::from_secs(2);

/// A source that a scan has come upon. Most scans need no more of it than its stamp.
pub(crate) struct Found<'a, 'b> {
    location: &'a Location,
    /// Below the location, with `/`; empty for the location itself.
    relative: &'b str,
    stamp: i64,
    written: Option<(SystemTime, u64)>,
}

impl<'a> Found<'a, '_> {
    pub fn into_source(self) -> Source<'a> {
        let Self { location, relative, stamp, written } = self;
        let mut path = location.path.clone();
        path.extend(relative.split_terminator('/'));
        Source {
            id: SourceId { path, session: String::new() },
            location,
            stamp,
            written,
            hook: None,
        }
    }
}

/// Visits every file and store in the locations, and returns a digest that changes with any of
/// them and with what is excluded.
///
/// A folder that cannot be listed is a source too, so that reading it reports why.
pub(crate) fn scan<'a>(
    locations: &'a [Location],
    exclusions: &Exclusions,
    mut visit: impl FnMut(Found<'a, '_>),
) -> i64 {
    let now = SystemTime::now();
    let mut digest = exclusions.digest();
    for location in locations {
        let mut found = |relative: &str, stamp: i64, written| {
            let stamp = stamp::of_numbers([stamp, location.format.version().into()]);
            digest = digest.wrapping_add(stamp::digest(
                stamp::digest(stamp, location.path.as_str()),
                relative,
            ));
            visit(Found { location, relative, stamp, written });
        };
        match location.format {
            Format::Devin => store_stamp(&location.path, now)
                .into_iter()
                .for_each(|stamp| found("", stamp, None)),
            format => walk(&location.path, "", format, &mut |relative, metadata| {
                let fresh = stamp::if_fresh(metadata, now, FILE_MARGIN);
                let written = metadata.modified().ok().map(|time| (time, metadata.len()));
                found(relative, stamp::of_numbers([stamp::of_file(metadata), fresh]), written);
            }),
        }
    }
    digest
}

/// The sessions of a Devin store.
pub(crate) fn sessions<'a>(
    store: &Source<'a>,
) -> Result<Vec<Source<'a>>, trajectory_format::Error> {
    let sessions =
        devin::Store::open(&store.id.path)?.sessions()?.into_iter().map(|session| Source {
            stamp: stamp::digest(store.location.format.version().into(), &session.revision),
            id: SourceId { path: store.id.path.clone(), session: session.id },
            location: store.location,
            written: None,
            hook: None,
        });
    Ok(sessions.collect())
}

fn walk(folder: &Utf8Path, prefix: &str, format: Format, found: &mut dyn FnMut(&str, &Metadata)) {
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return;
        }
        Err(_) => return fs::metadata(folder).iter().for_each(|metadata| found(prefix, metadata)),
    };
    let may_descend = prefix.matches('/').count() < format.depth();
    let mut relative = prefix.to_owned();
    for entry in entries.flatten() {
        let Ok(name) = entry.file_name().into_string() else { continue };
        relative.truncate(prefix.len());
        relative.push_str(&name);
        if format.claims(&relative) {
            if let Ok(metadata) = followed(&entry)
                && metadata.is_file()
            {
                found(&relative, &metadata);
            }
        } else if may_descend && entry.file_type().is_ok_and(|kind| !kind.is_file()) {
            walk(&folder.join(name), &format!("{relative}/"), format, found);
        }
    }
}

fn followed(entry: &DirEntry) -> io::Result<Metadata> {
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
    let log =
        fs::metadata(format!("{}-wal", project::resolved(store))).ok().filter(|log| log.len() > 0);
    let fresh = |file: &Metadata| stamp::if_fresh(file, now, STORE_MARGIN);
    let log = log.map_or(0, |log| {
        stamp::of_numbers([log.len().cast_signed(), stamp::nanos(log.modified().ok()), fresh(&log)])
    });
    Some(stamp::of_numbers([stamp::of_file(&main), fresh(&main), log]))
}
