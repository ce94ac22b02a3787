//! Moves what a data folder holds besides its archive into another, which may be in use already.
//!
//! It goes by name, since the former folder also holds the settings and may hold the user's files.

use std::fs::{self, File};
use std::io::{self, ErrorKind};

use camino::Utf8Path;
use eddy_capture::Capture;
use eddy_files::{private, retry};
use serde_json::Value;

use crate::error::{Error, Result};

const EXCLUSION_MARKS: &str = "excluded";

/// Hooks write to these under their lock.
const OF_HOOKS: [&str; 4] = ["spool", "capture", "probes", "hook.log"];

/// These are joined, file by file, with those of the same name.
const JOINED: [&str; 5] = [EXCLUSION_MARKS, "install.json", "variables.json", "team", "pushed"];

/// The files of two such folders must not be mixed, so one that is there already wins.
const WHOLE: [&str; 2] = ["model", "vectors"];

/// These are made again when they are needed.
const DROPPED: [&str; 7] = [
    "index",
    "team/clones",
    "model.partial",
    "backup.db",
    "backup.lock",
    "catch-up.lock",
    "install.lock",
];

/// Tables of which each folder may know other entries.
const JSON_TABLES: [&str; 4] =
    ["install.json", "variables.json", "projects.json", "repositories.json"];

/// Whether `folder` has anything to move. `model` is the folder that the settings name.
pub(super) fn is_any_in(folder: &Utf8Path, model: Option<&Utf8Path>) -> bool {
    let names = [&OF_HOOKS[..], &JOINED, &WHOLE, &DROPPED].concat();
    eddy_files::entries(folder)
        .any(|entry| names.contains(&entry.file_name()) && !is_named(entry.path(), model))
}

pub(super) fn copy_exclusion_marks(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let (from, to) = (from.join(EXCLUSION_MARKS), to.join(EXCLUSION_MARKS));
    each_file(&from, &to, &|from, to| if to.exists() { join(from, to) } else { copy(from, to) })
}

/// `captures` are those of the two folders.
pub(super) fn move_all(
    from: &Utf8Path,
    to: &Utf8Path,
    captures: &[Capture; 2],
    model: Option<&Utf8Path>,
) -> Result<()> {
    let remove = |name: &str| {
        let path = from.join(name);
        private::remove(&path).map_err(Error::unwritable(&path))
    };
    let move_files = |name: &str| each_file(&from.join(name), &to.join(name), &move_file);
    DROPPED.into_iter().try_for_each(remove)?;
    for name in JOINED {
        move_files(name)?;
        remove(name)?;
    }
    if OF_HOOKS.iter().any(|name| from.join(name).exists()) {
        let locks = (captures[0].pause()?, captures[1].pause()?);
        OF_HOOKS.into_iter().try_for_each(move_files)?;
        // A hook that has waited for the lock writes a new spool, which is left for the next time.
        let _ = fs::remove_dir(from.join("spool"));
        drop(locks);
        ["capture", "probes"].into_iter().try_for_each(remove)?;
    }
    for name in WHOLE.into_iter().filter(|name| !is_named(&from.join(name), model)) {
        move_whole(&from.join(name), &to.join(name))?;
        remove(name)?;
    }
    Ok(())
}

fn is_named(path: &Utf8Path, model: Option<&Utf8Path>) -> bool {
    let real = |path: &Utf8Path| path.canonicalize_utf8().ok();
    model.and_then(real).zip(real(path)).is_some_and(|(model, path)| model.starts_with(path))
}

/// The caller removes what is left of `from`.
fn move_whole(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    if !from.exists() || to.exists() || fs::rename(from, to).is_ok() {
        return Ok(());
    }
    let partial = to.with_extension("partial");
    private::remove(&partial)
        .and_then(|()| private::create_dir(&partial))
        .map_err(Error::unwritable(&partial))?;
    each_file(from, &partial, &copy)?;
    retry::rename(&partial, to).map_err(Error::unwritable(to))
}

/// Calls `visit` with each file at or below `from`, but for locks, and with its place below `to`.
fn each_file(
    from: &Utf8Path,
    to: &Utf8Path,
    visit: &dyn Fn(&Utf8Path, &Utf8Path) -> io::Result<()>,
) -> Result<()> {
    let metadata = match from.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        found => found.map_err(Error::unwritable(from))?,
    };
    if metadata.is_dir() {
        private::create_dir(to).map_err(Error::unwritable(to))?;
        for entry in from.read_dir_utf8().map_err(Error::unwritable(from))? {
            let entry = entry.map_err(Error::unwritable(from))?;
            each_file(entry.path(), &to.join(entry.file_name()), visit)?;
        }
    } else if from.extension().or(from.file_name()) != Some("lock") {
        visit(from, to).map_err(Error::unwritable(to))?;
    }
    Ok(())
}

fn move_file(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    if to.exists() {
        join(from, to)?;
    } else if fs::rename(from, to).is_err() {
        copy(from, to)?;
    }
    private::remove(from)
}

/// The copy is on the disk before the caller removes the original, and keeps the time, which is
/// all that a marker file says.
fn copy(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    let mut source = File::open(from)?;
    private::replace_with(to, |target| io::copy(&mut source, target).map(drop))?;
    let target = private::open(to)?;
    target.set_modified(source.metadata()?.modified()?)?;
    target.sync_all()
}

/// Adds to `to` what only `from` has, if it is a spool or a table. Any other file stays as it is.
fn join(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    let joined = if from.extension() == Some("jsonl") {
        join_lines(&fs::read(from)?, &fs::read(to)?)
    } else if from.file_name().is_some_and(|name| JSON_TABLES.contains(&name)) {
        let [old, new] = [fs::read(from)?, fs::read(to)?]
            .map(|bytes| serde_json::from_slice(&bytes).unwrap_or(Value::Null));
        serde_json::to_vec_pretty(&join_json(old, new, 2))?
    } else {
        return Ok(());
    };
    private::replace(to, &joined)?;
    private::open(to)?.sync_all()
}

/// The `old` lines that `new` lacks, and then `new`.
fn join_lines(old: &[u8], new: &[u8]) -> Vec<u8> {
    let is_break = |byte: &u8| *byte == b'\n';
    let mut joined = Vec::new();
    for line in old.split(is_break) {
        if !line.is_empty() && !new.split(is_break).any(|known| known == line) {
            joined.extend([line, b"\n"].concat());
        }
    }
    [&joined, new].concat()
}

/// `new`, with the entries that only `old` has, down to `depth`. A receipt lies deeper, and is
/// never mixed with another.
fn join_json(old: Value, new: Value, depth: u8) -> Value {
    match (old, new) {
        (old, Value::Null) => old,
        (Value::Object(old), Value::Object(mut new)) if depth > 0 => {
            for (key, value) in old {
                let known = new.remove(&key).unwrap_or_default();
                new.insert(key, join_json(value, known, depth - 1));
            }
            Value::Object(new)
        }
        (Value::Array(mut old), Value::Array(new)) if depth > 0 => {
            old.retain(|item| !new.contains(item));
            Value::Array([old, new].concat())
        }
        (_, new) => new,
    }
}
