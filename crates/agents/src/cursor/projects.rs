//! Finds the workspace of a chat in the editor's store, which each version records in another place.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use rusqlite::Connection;
use trajectory_format::Error;
use trajectory_format::sqlite::Database;

use super::rows;
use super::workspace::COMPOSERS;
use crate::logs::json::Json;
use crate::workspaces::{self, STORAGE};

pub struct Projects {
    storage: Utf8PathBuf,
    /// The JSON that names each chat's workspace, from the editor's index of chats.
    headers: OnceCell<HashMap<String, String>>,
    search: OnceCell<RefCell<Search>>,
}

/// A search through the workspaces' own lists of chats, which stops as soon as it can.
struct Search {
    /// Stores that are still to be asked. The one that was written last is at the end.
    unread: Vec<Utf8PathBuf>,
    /// The storage folder of each chat that was listed so far.
    found: HashMap<String, Utf8PathBuf>,
}

impl Projects {
    pub fn new(user: &Utf8Path) -> Self {
        Self { storage: user.join(STORAGE), headers: OnceCell::new(), search: OnceCell::new() }
    }

    /// `recorded` is the chat's own `workspaceIdentifier`, which only newer versions write.
    pub fn folders(
        &self,
        db: &Connection,
        chat: &str,
        recorded: Json,
    ) -> Result<Vec<String>, Error> {
        if recorded.is_set() {
            return Ok(self.identified(recorded));
        }
        if db.column_exists(None, "composerHeaders", "workspaceId")? {
            let sql = "SELECT workspaceId FROM composerHeaders WHERE composerId = ?";
            let name = rows::text(db, sql, chat)?;
            if !name.is_empty() {
                return Ok(self.named(&name));
            }
        }
        if let Some(identifier) = self.headers.get_or_init(|| headers(db)).get(chat) {
            return Ok(self.identified(Json::new(identifier)));
        }
        let search = self.search.get_or_init(|| RefCell::new(Search::new(&self.storage)));
        Ok(search.borrow_mut().storage_of(chat).map(workspaces::folders).unwrap_or_default())
    }

    fn identified(&self, identifier: Json) -> Vec<String> {
        match workspaces::path_of(&identifier.get("uri").arguments()) {
            folder if folder.is_empty() => self.named(&identifier.get("id").text()),
            folder => vec![folder],
        }
    }

    /// The name comes from a store, and must not lead out of the storage.
    fn named(&self, name: &str) -> Vec<String> {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        if is_plain { workspaces::folders(&self.storage.join(name)) } else { Vec::new() }
    }
}

fn headers(db: &Connection) -> HashMap<String, String> {
    let index = rows::item(db, "composer.composerHeaders").unwrap_or_default();
    let chats = Json::new(&index).get("allComposers").items().into_iter();
    let entry = |chat: Json| {
        let identifier = Some(chat.get("workspaceIdentifier")).filter(|it| it.is_set())?;
        Some((chat.get("composerId").string()?, identifier.shown().into_owned()))
    };
    chats.filter_map(entry).collect()
}

impl Search {
    fn new(storage: &Utf8Path) -> Self {
        let entries = eddy_files::entries(storage);
        let mut stores = Vec::from_iter(entries.filter_map(|entry| {
            let store = entry.path().join("state.vscdb");
            Some((store.metadata().ok().filter(|it| it.is_file())?.modified().ok(), store))
        }));
        stores.sort();
        Self { unread: stores.into_iter().map(|(_, store)| store).collect(), found: HashMap::new() }
    }

    fn storage_of(&mut self, chat: &str) -> Option<&Utf8Path> {
        while !self.found.contains_key(chat) {
            let store = self.unread.pop()?;
            let list = Database::at(&store)
                .and_then(|database| database.snapshot(|db| rows::item(db, COMPOSERS)))
                .unwrap_or_default();
            let list = Json::new(&list);
            let listed =
                list.get("allComposers").items().into_iter().map(|it| it.get("composerId"));
            for id in listed.chain(list.get("selectedComposerIds").items()).filter_map(Json::string)
            {
                self.found.entry(id).or_insert_with(|| store.with_file_name(""));
            }
        }
        self.found.get(chat).map(Utf8PathBuf::as_path)
    }
}
