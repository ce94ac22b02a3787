//! Lists the sources and stamps each, without opening any file.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_files::stamp;

use super::format::{Annotation, Layout, Shape};
use super::source::{Location, Source};

/// More than a tick of the clock that stamps files.
const FILE_MARGIN: Duration = Duration::from_millis(20);

/// SQLite makes a commit visible only after it has flushed it.
const STORE_MARGIN: Duration = Duration::from_secs(2);

/// The files of a source that is a folder. The depth is bounded because links can form a circle.
const FOLDER_CONTENT: Layout = Layout { enters: |folders| folders.len() <= 4, claims: |_, _| true };

/// A source that a scan has come upon. Most scans need no more of it than its stamp.
pub struct Found<'a, 'b> {
    location: &'a Location,
    /// Below the location, with `/`; empty for the location itself.
    relative: &'b str,
    stamp: i64,
    written: Option<(SystemTime, u64)>,
    /// The location's index, which is loaded when it is first needed.
    annotations: &'b OnceCell<HashMap<Utf8PathBuf, Annotation>>,
}

impl<'a> Found<'a, '_> {
    /// The source, with what the agent's index says about it.
    pub fn into_source(self) -> Source<'a> {
        let Self { location, relative, stamp, written, annotations } = self;
        let mut source =
            Source { stamp, written, ..Source::file(location, join(&location.path, relative)) };
        if let Some(index) = location.format.index
            && let Some(annotation) =
                annotations.get_or_init(|| (index.load)(&location.path)).get(&source.id.path)
        {
            let Annotation { title, copy_of, parts } = annotation;
            let texts = title.iter().chain(copy_of.iter().map(|link| &link.id));
            let texts = texts.map(String::as_str).chain(parts.iter().map(|part| part.as_str()));
            source.stamp = texts.fold(stamp, stamp::digest);
            source.annotation = annotation.clone();
        }
        source
    }
}

/// Visits every source and store in the locations, and returns a digest that changes with any.
///
/// A folder that cannot be listed is a source too, and so is a FIFO with the name of one, so that
/// reading it reports why.
pub fn scan<'a>(
    locations: &'a [Location],
    now: SystemTime,
    mut visit: impl FnMut(Found<'a, '_>),
) -> i64 {
    let mut digest = 0_i64;
    for location in locations {
        let Location { format, path, .. } = location;
        for name in format.index.iter().flat_map(|index| index.files) {
            if let Ok(metadata) = fs::metadata(path.with_file_name(name)) {
                digest = digest.wrapping_add(file_stamp(&metadata, now));
            }
        }
        let (annotations, seed) = (&OnceCell::new(), stamp::digest(0, path.as_str()));
        let mut found = |relative: &str, stamp: i64, written| {
            let stamp = stamp::of_numbers([stamp, format.version.into()]);
            digest = digest.wrapping_add(stamp::digest(stamp ^ seed, relative));
            visit(Found { location, relative, stamp, written, annotations });
        };
        match format.shape {
            Shape::Log(layout, _) | Shape::Document(layout, _) => {
                walk(path, &[], layout, false, &mut |relative, metadata| {
                    let written = metadata.modified().ok().map(|time| (time, metadata.len()));
                    found(relative, file_stamp(metadata, now), written);
                });
            }
            Shape::Folder(layout, _) => walk(path, &[], layout, true, &mut |relative, _| {
                let (stamp, written) = folder_stamp(&join(path, relative), now);
                found(relative, stamp, written);
            }),
            Shape::Store(_) => {
                if let Some(stamp) = store_stamp(path, now) {
                    found("", stamp, None);
                }
            }
        }
    }
    digest
}

/// The regular files of a layout below `folder`, in the order of their names.
pub(crate) fn files_in(folder: &Utf8Path, layout: Layout) -> Vec<Utf8PathBuf> {
    let mut files = Vec::new();
    walk(folder, &[], layout, false, &mut |relative, metadata| {
        if metadata.is_file() {
            files.push(join(folder, relative));
        }
    });
    files.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
    files
}

fn join(folder: &Utf8Path, relative: &str) -> Utf8PathBuf {
    let mut path = folder.to_owned();
    path.extend(relative.split_terminator('/'));
    path
}

/// Calls `found` with each folder, or each other entry, that `layout` claims.
fn walk(
    folder: &Utf8Path,
    names: &[&str],
    layout: Layout,
    wants_folders: bool,
    found: &mut dyn FnMut(&str, &Metadata),
) {
    let mut relative: String = names.iter().flat_map(|name| [name, "/"]).collect();
    let prefix = relative.len();
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return;
        }
        Err(_) => return fs::metadata(folder).iter().for_each(|it| found(&relative, it)),
    };
    for entry in entries.flatten() {
        let Ok(name) = entry.file_name().into_string() else { continue };
        if layout.claims_entry(names, &name)
            && let Ok(metadata) = followed(&entry)
            && metadata.is_dir() == wants_folders
        {
            relative.truncate(prefix);
            relative.push_str(&name);
            found(&relative, &metadata);
        } else if entry.file_type().is_ok_and(|kind| !kind.is_file()) {
            let names = [names, &[&name]].concat();
            if (layout.enters)(&names) {
                walk(&folder.join(&name), &names, layout, wants_folders, found);
            }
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

fn file_stamp(metadata: &Metadata, now: SystemTime) -> i64 {
    stamp::of_numbers([stamp::of_file(metadata), stamp::if_fresh(metadata, now, FILE_MARGIN)])
}

/// The stamp of all files below a folder, with their latest time and their total size.
fn folder_stamp(folder: &Utf8Path, now: SystemTime) -> (i64, Option<(SystemTime, u64)>) {
    let (mut sum, mut latest, mut size) = (0_i64, None, 0);
    walk(folder, &[], FOLDER_CONTENT, false, &mut |relative, metadata| {
        sum = sum.wrapping_add(stamp::digest(file_stamp(metadata, now), relative));
        latest = latest.max(metadata.modified().ok());
        size += metadata.len();
    });
    (sum, latest.map(|time| (time, size)))
}

fn store_stamp(store: &Utf8Path, now: SystemTime) -> Option<i64> {
    let main = fs::metadata(store).ok()?;
    // SQLite keeps the log beside the real file. Any reader makes an empty one.
    let mut log = fs::canonicalize(store).ok()?.into_os_string();
    log.push("-wal");
    let fresh = |file: &Metadata| stamp::if_fresh(file, now, STORE_MARGIN);
    let log = fs::metadata(log).ok().filter(|log| log.len() > 0).map_or(0, |log| {
        stamp::of_numbers([log.len().cast_signed(), stamp::nanos(log.modified().ok()), fresh(&log)])
    });
    Some(stamp::of_numbers([stamp::of_file(&main), fresh(&main), log]))
}
