//! Groups the recorded folders into projects, by what the disk holds today.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use camino::Utf8PathBuf;
use trajectory_format::{ForeignPath, Place};

use super::disk::Disk;
use super::folder::{Folder, FolderKey, Spans};
use super::identity::{Root, follow};
use super::members::Project;
use super::repository::Repository;
use crate::db::Summary;

/// All projects of an archive at one moment.
#[derive(Debug)]
pub struct Projects {
    disk: RefCell<Disk>,
    records: Vec<Record>,
    by_key: HashMap<FolderKey, usize>,
    live: Vec<Arc<Repository>>,
    /// The checkouts that are gone from the disk, each with its project. Found when first needed.
    former: OnceCell<Vec<(ForeignPath, Place, Root)>>,
}

#[derive(Debug)]
struct Record {
    key: FolderKey,
    folder: Folder,
    place: Place,
    /// `None` for a folder that was only reached into, and lies in no project.
    root: Option<Root>,
}

impl Projects {
    /// `asked` are folders that will be asked about. Their repositories may be renamed ones.
    pub(crate) fn new(folders: Vec<(FolderKey, Folder)>, mut disk: Disk, asked: &[&str]) -> Self {
        let recorded: Vec<_> = folders.iter().map(|(_, folder)| folder).collect();
        let roots =
            recorded.iter().filter_map(|folder| Some(folder.checkout.as_ref()?.root.as_str()));
        let mut live: Vec<_> = roots
            .chain(asked.iter().copied())
            .filter_map(|root| disk.look(root).repository.clone())
            .collect();
        live.sort_by(|a, b| a.root.cmp(&b.root));
        live.dedup_by(|a, b| a.root == b.root);
        let roots: Vec<_> = recorded
            .iter()
            .map(|folder| {
                Some(follow(folder.checkout.as_ref()?, folder.remote.as_deref(), &live, &recorded))
            })
            .collect();

        let records = folders.into_iter().zip(roots).map(|((key, folder), root)| Record {
            key,
            place: ForeignPath::new(&folder.path).place(),
            folder,
            root,
        });
        let records: Vec<_> = records.collect();
        let by_key = records.iter().enumerate().map(|(at, record)| (record.key, at)).collect();
        let mut projects =
            Self { disk: RefCell::new(disk), records, by_key, live, former: OnceCell::new() };

        // A folder without git may belong to one above it, so those above come first.
        let mut plain: Vec<_> =
            (0..projects.records.len()).filter(|&at| projects.records[at].root.is_none()).collect();
        plain.sort_by_key(|&at| {
            (projects.records[at].place.as_str().len(), !projects.records[at].folder.is_workspace)
        });
        for at in plain {
            let folder = &projects.records[at].folder;
            let own =
                || folder.is_workspace.then(|| Root::new(projects.real(&folder.path).as_str()));
            projects.records[at].root = projects.enclosing(folder).or_else(own);
        }
        projects
    }

    /// The project that a conversation in `folder` would belong to.
    pub fn around(&self, folder: &str) -> Project {
        let entry = self.disk.borrow_mut().look(folder);
        let place = ForeignPath::new(folder).place();
        // A folder that is gone is what it was last.
        let recorded =
            self.records.iter().rev().filter(|record| !entry.is_folder && record.place == place);
        let root = recorded.filter_map(|record| record.root.clone()).next();
        let root =
            root.or_else(|| self.enclosing(&Folder { path: folder.into(), ..Folder::default() }));
        self.project(
            &root.unwrap_or_else(|| Root::new(entry.real.as_str())),
            entry.repository.clone(),
        )
    }

    /// Where a file is today: behind links, in the main checkout, and under the project's new name.
    pub fn locate(&self, path: &str) -> ForeignPath {
        let entry = self.disk.borrow_mut().look(path);
        let path = ForeignPath::new(path);
        let place = path.place();
        // A checkout that was gone before eddy saw it is known only by its remote.
        let by_remote = || {
            let mut plain = self.records.iter().filter(|record| {
                record.folder.checkout.is_none() && record.folder.remote.is_some()
            });
            let record = plain.rfind(|record| record.place.contains(&place))?;
            let root = record.root.as_ref().filter(|root| !root.place.contains(&record.place))?;
            Some(
                ForeignPath::new(&root.path)
                    .join(&path.below(&ForeignPath::new(&record.folder.path))?),
            )
        };
        let moved = self
            .former_checkout(&place)
            .and_then(|(top, root)| Some(ForeignPath::new(&root.path).join(&path.below(top)?)));
        let path = moved
            .or_else(by_remote)
            .unwrap_or_else(|| ForeignPath::new(entry.in_main_checkout().as_str()));
        // Agents make worktrees inside the checkout, and may remove them before eddy sees them.
        let mut tops = std::iter::successors(path.parent(), ForeignPath::parent);
        let removed = tops.find(|top| {
            top.parent().is_some_and(|all| matches!(all.name(), "worktrees" | ".worktrees"))
        });
        let in_checkout = removed.and_then(|top| {
            let entry = self.disk.borrow_mut().look(top.as_str());
            let root = &entry.repository.as_ref().filter(|_| !entry.is_folder)?.root;
            Some(ForeignPath::new(root.as_str()).join(&path.below(&top)?))
        });
        in_checkout.unwrap_or(path)
    }

    /// Where a path that a conversation named is today, if its repository has moved since. Another
    /// repository may have taken the old place.
    pub fn follow_move(&self, summary: &Summary, path: ForeignPath) -> ForeignPath {
        let moved = summary.spans.folders().find_map(|key| {
            let record = &self.records[*self.by_key.get(&key)?];
            let (checkout, root) = (record.folder.checkout.as_ref()?, record.root.as_ref()?);
            let below = path
                .below(&ForeignPath::new(&checkout.top))
                .filter(|_| checkout.root != root.path)?;
            Some(ForeignPath::new(&root.path).join(&below))
        });
        moved.unwrap_or(path)
    }

    /// The folders of a name or a path, with all that lies below them.
    pub(crate) fn below(&self, text: &str) -> Project {
        let wanted = ForeignPath::new(text);
        let (place, located) = (wanted.place(), self.locate(text).place());
        let name = place.as_str().to_lowercase();
        let has = |path: &Place| match wanted.is_absolute() {
            true => place.contains(path) || located.contains(path),
            false => path.as_str().split('/').any(|own| own.to_lowercase() == name),
        };
        let members = self.records.iter().filter(|record| {
            has(&record.place)
                || (record.root.is_some() && has(&self.locate(&record.folder.path).place()))
        });
        let folders = members.map(|record| record.key).collect();
        Project { root: text.into(), folders, ..self.empty() }
    }

    /// The project that a step worked in; without a step, the one that the conversation was held in.
    pub fn of(&self, summary: &Summary, step: Option<u32>) -> Option<Project> {
        let root = self.root(&summary.spans, step)?;
        let repository = self.disk.borrow_mut().look(&root.path).repository.clone();
        Some(self.project(root, repository))
    }

    /// The root of that project, which is far quicker to find.
    pub fn root_of(&self, summary: &Summary, step: Option<u32>) -> Option<&str> {
        Some(&self.root(&summary.spans, step)?.path)
    }

    /// A recorded folder's path, and its project's root.
    pub(crate) fn paths(&self, key: FolderKey) -> impl Iterator<Item = &str> {
        let record = self.by_key.get(&key).map(|&at| &self.records[at]);
        record.into_iter().flat_map(|record| {
            [&record.folder.path]
                .into_iter()
                .chain(record.root.as_ref().map(|root| &root.path))
                .map(String::as_str)
        })
    }

    fn root(&self, spans: &Spans, step: Option<u32>) -> Option<&Root> {
        let moved = step.and_then(|step| spans.folder_of(step));
        [moved, spans.main]
            .into_iter()
            .find_map(|key| self.records[*self.by_key.get(&key?)?].root.as_ref())
    }

    fn project(&self, root: &Root, repository: Option<Arc<Repository>>) -> Project {
        let members = || {
            self.records
                .iter()
                .filter(|record| record.root.as_ref().is_some_and(|own| own.is(root)))
        };
        let former = members().filter_map(|record| Some(&record.folder.checkout.as_ref()?.root));
        let former: BTreeSet<_> =
            former.filter(|path| **path != root.path).map(Utf8PathBuf::from).collect();
        Project {
            root: root.path.as_str().into(),
            repository: repository.filter(|own| root.is(&Root::new(own.root.as_str()))),
            former_roots: former.into_iter().collect(),
            folders: members().map(|record| record.key).collect(),
            ..self.empty()
        }
    }

    fn empty(&self) -> Project {
        let strays = self.records.iter().filter(|record| record.root.is_none());
        let last_folder = self.records.last().map_or(0, |record| record.key.0);
        Project {
            strays: strays.map(|record| record.key).collect(),
            last_folder,
            ..Project::default()
        }
    }

    fn real(&self, path: &str) -> Utf8PathBuf {
        self.disk.borrow_mut().look(path).real.clone()
    }

    /// The project around a folder in which no repository was recorded.
    fn enclosing(&self, folder: &Folder) -> Option<Root> {
        let entry = self.disk.borrow_mut().look(&folder.path);
        let places = [&folder.path, entry.real.as_str()].map(|path| ForeignPath::new(path).place());
        if let Some((_, root)) = self.former_checkout(&places[0]) {
            return Some(root.clone());
        }
        if let Some(repository) = &entry.repository {
            return Some(Root::new(repository.root.as_str()));
        }
        // A worktree that was removed before eddy saw it still shares its repository's remote.
        if !entry.is_folder && folder.remote.is_some() {
            let same = self.records.iter().filter(|record| record.folder.remote == folder.remote);
            let mut roots = same.filter_map(|record| record.root.as_ref());
            if let Some(only) = roots.next().filter(|first| roots.all(|root| root.is(first))) {
                return Some(only.clone());
            }
        }
        let disk = self.disk.borrow();
        let above =
            self.records.iter().filter(|record| record.folder.checkout.is_none()).filter_map(
                |record| {
                    let root = record.root.as_ref()?;
                    let holds = |place: &Place| {
                        // A folder that had git of its own is no part of one that had none.
                        let may_hold = !disk.is_too_wide(&root.place)
                            && (record.folder.had_git || !folder.had_git);
                        root.place == *place || (may_hold && root.place.contains(place))
                    };
                    places.iter().any(holds).then_some(root)
                },
            );
        above.max_by_key(|root| root.place.as_str().len()).cloned()
    }

    /// The innermost checkout around `place` that is gone from the disk, and its project.
    fn former_checkout(&self, place: &Place) -> Option<(&ForeignPath, &Root)> {
        let former = self.former.get_or_init(|| {
            let recorded = self.records.iter().filter_map(|record| {
                Some((record.folder.checkout.as_ref()?.top.clone(), record.root.clone()?))
            });
            // Git lists a worktree that was deleted by hand until it is pruned.
            let listed = self.live.iter().flat_map(|repository| {
                repository
                    .worktrees()
                    .into_iter()
                    .map(|top| (top.into_string(), Root::new(repository.root.as_str())))
            });
            let gone = recorded
                .chain(listed)
                .filter(|(top, _)| !self.disk.borrow_mut().look(top).is_folder);
            gone.map(|(top, root)| (ForeignPath::new(&top), ForeignPath::new(&top).place(), root))
                .collect()
        });
        let around = former.iter().filter(|(_, top, _)| top.contains(place));
        around.max_by_key(|(_, top, _)| top.as_str().len()).map(|(top, _, root)| (top, root))
    }
}
