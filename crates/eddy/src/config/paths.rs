//! Reads the paths in settings. `base` is where a relative one starts.

use std::env;

use crate::environment::absolute;
use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::{ForeignPath, path_from_uri};

use super::error::EntryFault;

const SLASHES: [char; 2] = ['/', '\\'];

/// The ways in which shells spell the home folder.
const HOME: [&str; 5] = ["~", "$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"];

/// Splits a variable as `PATH` is split, but not after the drive of `D:\app`, as WSL users write.
pub(super) fn split(list: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for part in env::split_paths(list) {
        let part = part.to_string_lossy();
        match entries.last_mut() {
            Some(last) if is_drive_letter(last) && part.starts_with(SLASHES) => {
                *last = format!("{last}:{part}");
            }
            _ if part.is_empty() => {}
            _ => entries.push(part.into_owned()),
        }
    }
    entries
}

/// The absolute path that an entry names.
pub(super) fn locate(
    entry: &str,
    home: &Utf8Path,
    base: Option<&Utf8Path>,
) -> Result<Utf8PathBuf, EntryFault> {
    if entry.contains(char::is_control) {
        return Err(EntryFault::Escape);
    }
    if entry.trim().is_empty() {
        return Err(EntryFault::Empty);
    }
    match below_home(entry) {
        Some(rest) => Ok(absolute(rest.trim_start_matches(SLASHES), home)),
        None if is_absolute(entry) => Ok(entry.into()),
        None => Ok(absolute(entry, base.ok_or(EntryFault::Relative)?)),
    }
}

/// An entry of `exclude` as an absolute path or a folder's name.
///
/// An entry that is misread excludes nothing, and nobody notices. So one that looks like a slip is
/// refused, unless a folder of exactly that path exists.
pub(crate) fn exclusion(
    entry: &str,
    home: &Utf8Path,
    base: Option<&Utf8Path>,
) -> Result<String, EntryFault> {
    if entry.contains(char::is_control) {
        return Err(EntryFault::Escape);
    }
    let entry = path_from_uri(entry.trim());
    let folder = entry.trim_end_matches('*');
    let folder = if folder.ends_with(SLASHES) { folder } else { &entry };
    let name = folder.trim_end_matches(SLASHES);
    let is_name = below_home(name).is_none()
        && !name.contains(['/', '\\', ':'])
        && !matches!(name, "" | "." | "..");
    if is_name {
        return slip(folder).map_or(Ok(name.to_owned()), Err);
    }
    let path = locate(folder, home, base)?;
    match slip(folder) {
        _ if path.is_dir() => Ok(path.into()),
        Some(fault) => Err(fault),
        None if below_home(folder).is_none() && !is_absolute(folder) => Err(EntryFault::Relative),
        None => Ok(path.into()),
    }
}

fn slip(entry: &str) -> Option<EntryFault> {
    let entry = below_home(entry).unwrap_or(entry);
    if entry.trim_start_matches('[').starts_with(['"', '\'', '“', '‘']) {
        Some(EntryFault::Quoted)
    } else if entry.contains('*') {
        Some(EntryFault::Wildcard)
    } else if is_list(entry) {
        Some(EntryFault::List)
    } else if has_variable(entry) {
        Some(EntryFault::Variable)
    } else {
        None
    }
}

/// `a, b`, `~/a:~/b` and `/a /b` are lists. `Smith, John/` is one folder, by its last character.
fn is_list(entry: &str) -> bool {
    let entry = entry.trim_start_matches(r"\\?\");
    let entry = match entry.split_once(':') {
        Some((drive, rest)) if is_drive_letter(drive) => rest,
        _ => entry,
    };
    let starts_a_path = |part: &str| below_home(part).is_some() || is_absolute(part);
    let mut later_parts = entry.split([',', ';', ':', ' ']).skip(1);
    later_parts.any(starts_a_path) || (entry.contains([',', ';', ':']) && !entry.ends_with(SLASHES))
}

/// `$NAME`, `${NAME}` or `%NAME%`. The `$` of `\\wsl$\Ubuntu` is none.
fn has_variable(entry: &str) -> bool {
    let starts_a_name =
        |rest: &str| rest.starts_with(|c: char| c.is_alphabetic() || "_{(".contains(c));
    let between_percents = entry.split('%').skip(1).step_by(2).take(entry.matches('%').count() / 2);
    entry.split('$').skip(1).chain(between_percents).any(starts_a_name)
}

/// What follows the home folder, if the entry starts with it.
fn below_home(entry: &str) -> Option<&str> {
    let mut rests = HOME.iter().filter_map(|home| entry.strip_prefix(home));
    rests.find(|rest| rest.is_empty() || rest.starts_with(SLASHES))
}

/// Whether it is absolute on any system: history also comes from other machines.
fn is_absolute(entry: &str) -> bool {
    !entry.starts_with('~') && ForeignPath::new(entry).is_absolute()
}

fn is_drive_letter(text: &str) -> bool {
    matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic())
}
