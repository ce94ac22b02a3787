//! Paths as text. They may come from another system, so none is resolved on disk.

/// `path` as seen from `base`, with forward slashes and without `.` and `..`.
pub fn join(base: &str, path: &str) -> String {
    let whole = if is_absolute(path) || base.is_empty() {
        path.replace('\\', "/")
    } else {
        format!("{base}/{path}").replace('\\', "/")
    };
    let mut parts = Vec::new();
    for part in whole.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let mut joined =
        format!("{}{}", if whole.starts_with('/') { "/" } else { "" }, parts.join("/"));
    if has_drive(&joined) {
        joined[..1].make_ascii_lowercase();
    }
    joined
}

/// Whether a path starts at a root, a home folder or a drive.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~']) || has_drive(path)
}

pub(crate) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}
