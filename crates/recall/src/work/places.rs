//! One spelling for all the ways to reach a file or folder.

use camino::{Utf8Path, Utf8PathBuf};
use foldhash::HashMap;

use super::shell::path::{has_drive, join};
use crate::{Action, Project, Summary};

/// Remembers its answers, since each reads the disk.
#[derive(Default)]
pub(super) struct Places(HashMap<String, String>);

impl Places {
    /// Follows links as far as the path exists, and goes from a worktree to the main checkout.
    pub fn canonical(&mut self, path: &str) -> String {
        if let Some(known) = self.0.get(path) {
            return known.clone();
        }
        let tidy = join("", path);
        let real = in_main_checkout(Utf8Path::new(&tidy));
        let canonical = spelling(real.as_ref().map_or(&tidy, |real| real.as_str()));
        self.0.insert(path.to_owned(), canonical.clone());
        canonical
    }
}

/// The folder that a command was started in; empty if nothing tells.
pub(super) fn starting_folder<'a>(action: &'a Action, summary: &'a Summary) -> &'a str {
    let cwd = action.cwd.as_deref().filter(|cwd| !matches!(*cwd, "" | "."));
    cwd.or(summary.project.as_deref()).unwrap_or_default()
}

/// With forward slashes. A Windows drive, also as WSL or Git Bash show it, is `c:` and has no case.
pub(super) fn spelling(path: &str) -> String {
    let path = join("", path);
    let rest = ["/?/", "/mnt/", "/"].iter().find_map(|start| path.strip_prefix(start));
    match rest.map(|rest| (rest, rest.as_bytes())) {
        Some((rest, _)) if has_drive(rest) => rest.to_lowercase(),
        Some((rest, [b'a'..=b'z', b'/', ..])) => {
            format!("{}:{}", &rest[..1], rest[1..].to_lowercase())
        }
        _ if has_drive(&path) => path.to_lowercase(),
        _ => path,
    }
}

fn in_main_checkout(path: &Utf8Path) -> Option<Utf8PathBuf> {
    let mut existing = path.ancestors().take_while(|folder| folder.is_absolute());
    let real = existing.find_map(|start| {
        Some(start.canonicalize_utf8().ok()?.join(path.strip_prefix(start).ok()?))
    })?;
    let Some(top) = real.ancestors().find(|top| top.join(".git").exists()) else {
        return Some(real);
    };
    let main = Project::of(top).root().canonicalize_utf8().ok()?;
    Some(main.join(real.strip_prefix(top).ok()?))
}

#[cfg(test)]
mod tests {
    use super::spelling;

    #[test]
    fn a_windows_file_has_one_spelling() {
        for path in [
            r"C:\Users\Dev\app\Main.rs",
            r"\\?\C:\Users\Dev\app\src\..\main.rs",
            "/c:/Users/Dev/app/main.rs",
            "/mnt/c/Users/Dev/app/main.rs",
            "/c/Users/Dev/./app/main.rs",
        ] {
            assert_eq!(spelling(path), "c:/users/dev/app/main.rs", "{path}");
        }
        assert_eq!(spelling("/mnt/data//Main.rs"), "/mnt/data/Main.rs");
    }
}
