//! What this machine's disk holds at the paths that conversations name.

use std::collections::HashMap;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::{ForeignPath, Place};

use super::repository::{Repository, canonical};

/// Looks at each path once, so it should not outlive one question or one catch-up.
#[derive(Debug, Default)]
pub(crate) struct Disk {
    pub home: ForeignPath,
    /// The home folder as it is named, and as it is behind any link.
    homes: Vec<Place>,
    known: HashMap<String, Arc<Entry>>,
}

/// What is at one path.
#[derive(Debug, Default)]
pub(crate) struct Entry {
    /// The path with its symbolic links followed, as far as it exists.
    pub real: Utf8PathBuf,
    pub is_folder: bool,
    /// The nearest repository around it, short of the home folder.
    pub repository: Option<Arc<Repository>>,
}

impl Disk {
    pub fn new(home: &Utf8Path) -> Self {
        let homes = [Some(home.to_owned()), canonical(home)].into_iter().flatten();
        Self {
            home: ForeignPath::new(home.as_str()),
            homes: homes.map(|home| ForeignPath::new(home.as_str()).place()).collect(),
            known: HashMap::new(),
        }
    }

    /// A path of another system is simply not there.
    pub fn look(&mut self, path: &str) -> Arc<Entry> {
        if let Some(known) = self.known.get(path) {
            return known.clone();
        }
        let path = Utf8Path::new(path);
        if !path.is_absolute() {
            return Arc::new(Entry { real: path.to_owned(), ..Entry::default() });
        }
        let is_unknown = |folder: &&Utf8Path| !self.known.contains_key(folder.as_str());
        let unknown: Vec<_> = path.ancestors().take_while(is_unknown).collect();
        for folder in unknown.into_iter().rev() {
            let entry = self.probe(folder);
            self.known.insert(folder.to_string(), entry);
        }
        self.known[path.as_str()].clone()
    }

    /// Whether a folder is too wide to be a project for what lies below it: a root, a folder for
    /// temporary files, anyone's home, or a folder around a home.
    pub fn is_too_wide(&self, place: &Place) -> bool {
        let names: Vec<_> = place.as_str().split('/').skip(1).collect();
        self.holds_home(place)
            || matches!(
                names[..],
                [] | ["home" | "Users" | "users" | "root" | "tmp" | "mnt"]
                    | ["home" | "Users" | "users", _]
                    | ["private" | "var", "tmp"]
            )
    }

    /// Whether a folder is one of settings or of temporary files, in which no project lives.
    pub fn is_scratch(&self, place: &Place) -> bool {
        let below_home = self.homes.iter().find_map(|home| place.below(home));
        let mut names = below_home.unwrap_or(place.as_str()).split('/');
        self.is_too_wide(place)
            || names.any(|name| name.starts_with('.') || matches!(name, "tmp" | "temp"))
    }

    fn holds_home(&self, place: &Place) -> bool {
        self.homes.iter().any(|home| place.contains(home))
    }

    /// Looks at a path whose parent is known.
    fn probe(&mut self, path: &Utf8Path) -> Arc<Entry> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            let (real, is_folder) = (path.to_owned(), path.is_dir());
            return Arc::new(Entry { real, is_folder, repository: None });
        };
        let above = self.known[parent.as_str()].clone();
        let real = above.real.join(name);
        let metadata = above.is_folder.then(|| real.symlink_metadata().ok()).flatten();
        if metadata.as_ref().is_some_and(|metadata| metadata.is_symlink())
            && let Some(target) = canonical(&real).filter(|target| *target != real)
        {
            return self.look(target.as_str());
        }
        let is_folder = metadata.is_some_and(|metadata| metadata.is_dir());
        let own = is_folder.then(|| Repository::at(&real)).flatten();
        let own = own.filter(|_| !self.holds_home(&ForeignPath::new(real.as_str()).place()));
        let repository = own.map(Arc::new).or_else(|| above.repository.clone());
        Arc::new(Entry { real, is_folder, repository })
    }
}

impl Entry {
    /// The same file in the repository's main checkout.
    pub fn in_main_checkout(&self) -> Utf8PathBuf {
        let moved = self.repository.as_ref().and_then(|repository| {
            Some(repository.root.join(self.real.strip_prefix(&repository.checkout).ok()?))
        });
        moved.unwrap_or_else(|| self.real.clone())
    }
}
