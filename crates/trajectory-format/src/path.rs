//! Paths as another machine spells them. Nothing here reads the disk.

use std::borrow::Cow;
use std::fmt;

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

const SEPARATORS: [char; 2] = ['/', '\\'];

/// A path in the spelling of the machine that wrote it, with `.` and `..` worked out.
///
/// ```
/// use trajectory_format::ForeignPath;
///
/// let file = ForeignPath::new(r"C:\dev\app").join("src/../Main.rs");
/// assert_eq!(file.as_str(), r"C:\dev\app\Main.rs");
/// assert_eq!(file.place(), ForeignPath::new("/mnt/c/dev/app/main.rs").place());
/// assert_eq!(file.below(&ForeignPath::new("c:/dev")).unwrap(), "app/Main.rs");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ForeignPath(String);

/// What all spellings of a path have in common, for comparing them.
///
/// `C:\`, `\\?\C:\` and `/mnt/c/` are `c:`, below which case does not count. `\\wsl.localhost\NAME\`
/// is the root of Linux. Names are composed (NFC) and parted by `/`, and the root `/` is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(String);

impl ForeignPath {
    /// Takes a plain path, or a URI as [`path_from_uri`] does.
    pub fn new(text: &str) -> Self {
        let text = plain(text);
        let (root, rest) = split_root(&text);
        let mut path = Self(String::with_capacity(text.len() + 1) + root);
        path.push(rest);
        path
    }

    /// Where `path` leads from this folder.
    #[must_use]
    pub fn join(&self, path: &str) -> Self {
        let path = plain(path);
        match path.as_bytes() {
            // Git Bash calls the drives `/c` and `/d`.
            [b'/', letter] | [b'/', letter, b'/', ..]
                if letter.is_ascii_alphabetic() && starts_with_drive(&self.0) =>
            {
                Self::new(&format!("{}:\\{}", path[1..2].to_uppercase(), &path[2..]))
            }
            _ if !split_root(&path).0.is_empty() => Self::new(&path),
            _ => {
                let mut joined = self.clone();
                joined.push(&path);
                joined
            }
        }
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it starts at a root, a drive, a share or `~`.
    pub fn is_absolute(&self) -> bool {
        !split_root(&self.0).0.is_empty()
    }

    /// The names below the root.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        split_root(&self.0).1.split(SEPARATORS).filter(|name| !name.is_empty())
    }

    /// The last name. Empty for a root.
    pub fn name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    /// The folder around it.
    pub fn parent(&self) -> Option<Self> {
        (!matches!(self.name(), "" | "..")).then(|| self.join(".."))
    }

    /// The way from `folder` down to this path, with `/`. `None` unless it lies in that folder.
    pub fn below(&self, folder: &Self) -> Option<String> {
        let own = self.place();
        let depth = own.below(&folder.place())?.split_terminator('/').count();
        let names: Vec<_> = self.names().collect();
        Some(names[names.len().saturating_sub(depth)..].join("/"))
    }

    /// The form in which to compare it.
    pub fn place(&self) -> Place {
        let text = self.0.replace('\\', "/");
        let text = if text.is_ascii() { text } else { text.nfc().collect() };
        let mut names: Vec<_> = text.split('/').filter(|name| !name.is_empty()).collect();
        let mut is_share = text.starts_with("//");
        if is_share && matches!(names[..], ["?" | ".", ..]) {
            is_share = names.get(1).is_some_and(|name| name.eq_ignore_ascii_case("UNC"));
            names.drain(..1 + usize::from(is_share));
        }
        let is_wsl = |host: &str| matches!(&*host.to_lowercase(), "wsl$" | "wsl.localhost");
        if is_share && names.len() > 1 && is_wsl(names[0]) {
            names.drain(..2);
            is_share = false;
        }
        let is_letter = |name: &str| matches!(name.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z']);
        let on_drive = |letter: &str, rest: &[&str]| {
            [&[&*format!("{}:", &letter[..1])], rest].concat().join("/").to_lowercase()
        };
        Place(match names[..] {
            _ if is_share => format!("//{}", names.join("/")).to_lowercase(),
            [drive, ref rest @ ..] if starts_with_drive(drive) => on_drive(drive, rest),
            _ if !text.starts_with('/') => names.join("/"),
            ["mnt" | "cygdrive", letter, ref rest @ ..] if is_letter(letter) => {
                on_drive(letter, rest)
            }
            // `/w/app` is an ordinary folder, but `/c/Users` is Git Bash's.
            [letter, "Users", ..] if is_letter(letter) => on_drive(letter, &names[1..]),
            _ => names.iter().flat_map(|name| ["/", name]).collect(),
        })
    }

    fn push(&mut self, relative: &str) {
        let root = split_root(&self.0).0.len();
        let is_windows = self.0[..root].contains('\\') || self.0[..root].ends_with(':');
        self.0.reserve(relative.len() + 1);
        for name in relative.split(SEPARATORS).filter(|name| !matches!(*name, "" | ".")) {
            if name == ".."
                && let last = self.0[root..].rfind(SEPARATORS).map_or(root, |at| root + at)
                && !matches!(self.0[last..].trim_start_matches(SEPARATORS), "" | "..")
            {
                self.0.truncate(last);
            } else if name != ".." || matches!(&self.0[..root], "" | "~") {
                if !self.0.is_empty() && !self.0.ends_with(SEPARATORS) {
                    self.0.push(if is_windows { '\\' } else { '/' });
                }
                self.0.push_str(name);
            }
        }
    }
}

impl Place {
    /// The place as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `other` is this place or lies below it.
    pub fn contains(&self, other: &Self) -> bool {
        other.below(self).is_some()
    }

    /// The way from `folder` down to this place. `None` unless it lies in that folder.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(&folder.0)?;
        rest.strip_prefix('/').or(rest.is_empty().then_some(""))
    }
}

impl fmt::Display for ForeignPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl From<ForeignPath> for String {
    fn from(path: ForeignPath) -> Self {
        path.0
    }
}

/// The path that a `file:` or `vscode-remote:` URI names, spelled as on the machine that holds
/// the file. Anything else, such as a plain path, is returned as it is.
///
/// ```
/// use trajectory_format::path_from_uri;
///
/// assert_eq!(path_from_uri("file:///home/me/my%20app"), "/home/me/my app");
/// assert_eq!(path_from_uri("file:///c%3A/src/app"), r"c:\src\app");
/// assert_eq!(path_from_uri("/srv/100%25"), "/srv/100%25");
/// ```
pub fn path_from_uri(uri: &str) -> String {
    let Some((scheme, rest)) = uri.split_once(':') else { return uri.to_owned() };
    let remote = scheme.eq_ignore_ascii_case("vscode-remote");
    if !(remote || scheme.eq_ignore_ascii_case("file")) || !rest.starts_with('/') {
        return uri.to_owned();
    }
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", rest),
    };
    let [host, path] = [host, path].map(|part| percent_decode_str(part).decode_utf8_lossy());
    if starts_with_drive(&host) {
        format!("{host}{path}").replace('/', "\\")
    } else if !(remote || host.is_empty() || host.eq_ignore_ascii_case("localhost")) {
        format!("//{host}{path}").replace('/', "\\")
    } else if let Some(path) = path.strip_prefix('/').filter(|path| starts_with_drive(path)) {
        path.replace('/', "\\")
    } else {
        path.into_owned()
    }
}

/// As [`path_from_uri`], but most paths are not copied.
fn plain(text: &str) -> Cow<'_, str> {
    if text.contains(':') { path_from_uri(text).into() } else { text.into() }
}

/// Splits a path after its root, which is empty for a relative path.
fn split_root(path: &str) -> (&str, &str) {
    path.split_at(match path.as_bytes() {
        [b'\\', b'\\', b'?' | b'.', b'\\', _, b':', b'\\', ..] => 7,
        [b'\\', b'\\', ..] | [b'/', b'/', b'?' | b'.', b'/', ..] => 2,
        // `//host/share` is Windows' too, but `//srv` is more often a slip for `/srv`.
        [b'/', b'/', b'w', b's', b'l', b'$' | b'.', ..] => 2,
        [b'/' | b'\\', ..] | [b'~'] | [b'~', b'/' | b'\\', ..] => 1,
        _ if starts_with_drive(path) => path.len().min(3),
        _ => 0,
    })
}

fn starts_with_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::ForeignPath;

    #[test]
    fn joins_in_the_style_of_the_base() {
        for (base, path, whole) in [
            ("/srv/app", "./src/../lib/a.rs", "/srv/app/lib/a.rs"),
            ("/srv/app/", "../../../a", "/a"),
            ("/srv/app", "", "/srv/app"),
            ("/srv/app", "/etc/hosts", "/etc/hosts"),
            ("/srv/app", "~/notes/../a", "~/a"),
            ("/srv/app", "file:///srv/my%20app", "/srv/my app"),
            ("", "../a/./b", "../a/b"),
            ("a", "../../../b", "../../b"),
            (r"C:\app", "src/a.rs", r"C:\app\src\a.rs"),
            (r"C:\app", r"..\..\a.rs", r"C:\a.rs"),
            (r"C:\app", r"D:\a.rs", r"D:\a.rs"),
            (r"C:\app", "/d/src/a.rs", r"D:\src\a.rs"),
            (r"\\nas\code", "app", r"\\nas\code\app"),
        ] {
            assert_eq!(ForeignPath::new(base).join(path).as_str(), whole);
        }
    }

    #[test]
    fn the_spellings_of_a_folder_are_one_place() {
        let place = |path| ForeignPath::new(path).place();
        for path in [
            r"C:\Users\Dev\app",
            r"\\?\C:\Users\Dev\app\src\..",
            "file:///c%3A/Users/Dev/app",
            "/c:/Users/Dev/app/",
            "/mnt/c/Users/Dev/app",
            "/c/Users/Dev/./app",
            r"\\wsl$\Debian\mnt\c\Users\Dev\app",
        ] {
            assert_eq!(place(path).as_str(), "c:/users/dev/app", "{path}");
        }
        for path in [
            "/home/dev/Cafe\u{301}",
            r"\\wsl.localhost\Ubuntu\home\dev\Café",
            r"\\?\UNC\wsl.localhost\Ubuntu\home\dev\Café",
            "//wsl.localhost/Ubuntu/home/dev/Café",
        ] {
            assert_eq!(place(path).as_str(), "/home/dev/Café", "{path}");
        }
        assert_eq!(place(r"\\?\UNC\NAS\Code"), place(r"\\nas\code"));
        assert_eq!(place("/w/App").as_str(), "/w/App");
        assert!(place("/work/app/").contains(&place("/work/app/src")));
        assert!(place("/").contains(&place("/work")));
        assert!(!place("/work/app").contains(&place("/work/app2")));
        assert!(!place("/work/app").contains(&place("/work/App")));
    }
}
