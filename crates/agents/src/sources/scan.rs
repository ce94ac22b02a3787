//! Lists the sources and stamps each, without opening any file.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::rc::Rc;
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
#[derive(Debug)]
pub struct Found<'a> {
    location: &'a Location,
    /// Below the location, with `/`; empty for the location itself.
    relative: String,
    stamp: i64,
    written: Option<(SystemTime, u64)>,
    /// The location's index, which is loaded when it is first needed.
    annotations: Rc<OnceCell<HashMap<Utf8PathBuf, Annotation>>>,
}

impl<'a> Found<'a> {
    /// The source, with what the agent's index says about it.
    pub fn into_source(self) -> Source<'a> {
        let Self { location, relative, stamp, written, annotations } = self;
        let mut source =
            Source { stamp, written, ..Source::file(location, join(&location.path, &relative)) };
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
    mut visit: impl FnMut(Found<'a>),
) -> i64 {
    let mut digest = 0_i64;
    for location in locations {
        let Location { format, path, .. } = location;
        for name in format.index.iter().flat_map(|index| index.files) {
            if let Ok(metadata) = fs::metadata(path.with_file_name(name)) {
                digest = digest.wrapping_add(file_stamp(&metadata, now));
            }
        }
        let (annotations, seed) = (Rc::default(), stamp::digest(0, path.as_str()));
        let mut found = |relative: &str, stamp: i64, written| {
            let stamp = stamp::of_numbers([stamp, format.version.into()]);
            digest = digest.wrapping_add(stamp::digest(stamp ^ seed, relative));
            let (relative, annotations) = (relative.to_owned(), Rc::clone(&annotations));
            visit(Found { location, relative, stamp, written, annotations });
        };
        match format.shape {
            Shape::Log(layout, _) | Shape::Document(layout, _) | Shape::Stores(layout, _) => {
                let walk = Walk { known_names: format.known_names, ..Walk::files(layout) };
                walk.run(path, &[], &mut |relative, metadata| {
                    let written = metadata.modified().ok().map(|time| (time, metadata.len()));
                    let mut stamp = file_stamp(metadata, now);
                    if let Some(companion) = format.companion {
                        stamp ^= companion_stamp(companion(&join(path, relative)), now);
                    }
                    found(relative, stamp, written);
                });
            }
            Shape::Folder(layout, _) => {
                let walk = Walk { wants_folders: true, ..Walk::files(layout) };
                walk.run(path, &[], &mut |relative, _| {
                    let (stamp, written) = folder_stamp(&join(path, relative), now);
                    found(relative, stamp, written);
                });
            }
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
    Walk::files(layout).run(folder, &[], &mut |relative, metadata| {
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

/// A search for the folders, or the other entries, that a layout claims.
struct Walk {
    layout: Layout,
    known_names: fn(&[&str]) -> &'static [&'static str],
    wants_folders: bool,
}

impl Walk {
    fn files(layout: Layout) -> Self {
        Self { layout, known_names: |_| &[], wants_folders: false }
    }

    fn run(&self, folder: &Utf8Path, names: &[&str], found: &mut dyn FnMut(&str, &Metadata)) {
        let mut relative: String = names.iter().flat_map(|name| [name, "/"]).collect();
        let known = (self.known_names)(names);
        for name in known {
            if !self.layout.claims_entry(names, name) {
                self.run(&folder.join(name), &[names, &[name]].concat(), found);
            } else if let Ok(metadata) = fs::metadata(folder.join(name)) {
                return found(&(relative + name), &metadata);
            }
        }
        if !known.is_empty() {
            return;
        }
        let prefix = relative.len();
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return;
            }
            Err(_) => return fs::metadata(folder).iter().for_each(|it| found(&relative, it)),
        };
        for entry in entries.flatten() {
            let Ok(name) = entry.file_name().into_string() else { continue };
            if self.layout.claims_entry(names, &name)
                && let Ok(metadata) = followed(&entry)
                && metadata.is_dir() == self.wants_folders
            {
                relative.truncate(prefix);
                relative.push_str(&name);
                found(&relative, &metadata);
            } else if entry.file_type().is_ok_and(|kind| !kind.is_file()) {
                let names = [names, &[&name]].concat();
                if (self.layout.enters)(&names) {
                    self.run(&folder.join(&name), &names, found);
                }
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
    Walk::files(FOLDER_CONTENT).run(folder, &[], &mut |relative, metadata| {
        sum = sum.wrapping_add(stamp::digest(file_stamp(metadata, now), relative));
        latest = latest.max(metadata.modified().ok());
        size += metadata.len();
    });
    (sum, latest.map(|time| (time, size)))
}

fn store_stamp(store: &Utf8Path, now: SystemTime) -> Option<i64> {
    let main = fs::metadata(store).ok()?;
    // SQLite keeps the log beside the real file.
    let mut log = fs::canonicalize(store).ok()?.into_os_string();
    log.push("-wal");
    let fresh = stamp::if_fresh(&main, now, STORE_MARGIN);
    Some(stamp::of_numbers([stamp::of_file(&main), fresh, companion_stamp(log, now)]))
}

/// An empty file counts as none, because any reader of a database makes an empty log.
fn companion_stamp(path: impl AsRef<Path>, now: SystemTime) -> i64 {
    fs::metadata(path).ok().filter(|file| file.len() > 0).map_or(0, |file| {
        let fresh = stamp::if_fresh(&file, now, STORE_MARGIN);
        stamp::of_numbers([file.len().cast_signed(), stamp::nanos(file.modified().ok()), fresh])
    })
}
