//! Paths as the machine that wrote the log spells them, which need not be this one.

use trajectory_format::path_from_uri;

pub const SEPARATORS: [char; 2] = ['/', '\\'];

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(SEPARATORS) || matches!(path.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

/// A path or `file:` URI as a plain path, made absolute if `base` is known.
pub fn resolve(base: Option<&str>, path: &str) -> String {
    let path = path_from_uri(path);
    let Some(base) = base.filter(|_| !is_absolute(&path)) else { return path };
    let (separator, separators) =
        if base.starts_with('/') { ('/', &['/'][..]) } else { ('\\', &SEPARATORS[..]) };
    let mut whole = base.to_owned();
    for name in path.split(separators).filter(|name| !matches!(*name, "" | ".")) {
        if name == ".." {
            let root = whole.find(separators).map_or(whole.len(), |at| at + 1);
            whole.truncate(
                whole.trim_end_matches(separators).rfind(separators).unwrap_or(0).max(root),
            );
        } else {
            if !whole.ends_with(separators) {
                whole.push(separator);
            }
            whole.push_str(name);
        }
    }
    whole
}

/// The folder that a command ran in, which is `base` unless it names another.
pub fn folder(base: Option<&str>, named: &str) -> Option<String> {
    Some(resolve(base, named)).filter(|folder| !folder.is_empty())
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn resolves_in_the_style_of_the_base() {
        for (base, path, whole) in [
            ("/srv/app", "./src/../lib/a.rs", "/srv/app/lib/a.rs"),
            ("/srv/app/", "../../../a", "/a"),
            ("/srv/app", "", "/srv/app"),
            ("/srv/app", "/etc/hosts", "/etc/hosts"),
            ("/srv/app", "file:///srv/my%20app", "/srv/my app"),
            (r"C:\app", "src/a.rs", r"C:\app\src\a.rs"),
            (r"C:\app", r"..\..\a.rs", r"C:\a.rs"),
            (r"C:\app", r"D:\a.rs", r"D:\a.rs"),
        ] {
            assert_eq!(resolve(Some(base), path), whole);
        }
    }
}
