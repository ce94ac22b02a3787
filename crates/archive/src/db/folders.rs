//! The recorded folders, and the folders that each conversation touched.

use std::collections::HashSet;

use rusqlite::{Row, params};

use super::connection::Db;
use super::summary::Key;
use crate::error::Result;
use crate::project::{Checkout, Disk, Folder, FolderKey};

const SELECT: &str = "SELECT key, path, is_workspace, had_git, remote, top, root, fingerprint, first_commit, twins FROM folders";

impl Db {
    /// Oldest first.
    pub fn folders(&self) -> Result<Vec<(FolderKey, Folder)>> {
        self.rows(&format!("{SELECT} ORDER BY key"), [], folder)
    }

    pub fn folder(&self, key: FolderKey) -> Result<Option<Folder>> {
        Ok(self
            .rows(&format!("{SELECT} WHERE key = ?1"), [key], folder)?
            .pop()
            .map(|(_, folder)| folder))
    }

    /// The folders that a conversation worked in.
    pub fn folders_of(&self, key: Key) -> Result<Vec<Folder>> {
        let Some(summary) = self.summary(key)? else { return Ok(Vec::new()) };
        let keys: HashSet<_> = summary.spans.folders().collect();
        keys.into_iter().filter_map(|key| self.folder(key).transpose()).collect()
    }

    /// The row of a folder, which is added unless there is one that says the same.
    pub(super) fn folder_key(&self, folder: &Folder) -> Result<FolderKey> {
        let mut same_path = self
            .rows(&format!("{SELECT} WHERE path = ?1"), [&folder.path], self::folder)?
            .into_iter();
        if let Some((key, _)) = same_path.find(|(_, known)| known == folder) {
            return Ok(key);
        }
        let Folder { path, is_workspace, had_git, remote, checkout } = folder;
        let checkout = checkout.as_ref();
        self.run(
            "INSERT INTO folders VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            params![
                path,
                is_workspace,
                had_git,
                remote,
                checkout.map(|own| &own.top),
                checkout.map(|own| &own.root),
                checkout.and_then(|own| own.fingerprint),
                checkout.and_then(|own| own.first_commit.as_ref()),
                checkout
                    .filter(|own| !own.twins.is_empty())
                    .map(|own| serde_json::json!(own.twins).to_string()),
            ],
        )?;
        Ok(FolderKey(self.sql.last_insert_rowid()))
    }

    /// The first commit that was recorded for a repository.
    pub(super) fn first_commit(
        &self,
        root: &str,
        fingerprint: Option<i64>,
    ) -> Result<Option<String>> {
        self.value(
            "SELECT max(first_commit) FROM folders WHERE root = ?1 AND fingerprint IS ?2",
            (root, fingerprint),
        )
    }

    /// The fingerprints of the other recorded repositories with this first commit that still exist.
    pub(super) fn twins(
        &self,
        first_commit: Option<&str>,
        own: Option<i64>,
        disk: &mut Disk,
    ) -> Result<Vec<i64>> {
        let sql = "SELECT DISTINCT root, fingerprint FROM folders WHERE first_commit = ?1 AND fingerprint != ?2 ORDER BY 2";
        let mut others =
            self.rows(sql, (first_commit, own), |row| <(String, i64)>::try_from(row))?;
        others.retain(|(root, was)| {
            disk.look(root).repository.as_ref().is_some_and(|now| now.fingerprint == Some(*was))
        });
        Ok(others.into_iter().map(|(_, fingerprint)| fingerprint).collect())
    }

    /// A path says something of a conversation, so it goes when the last one that was there does.
    pub(super) fn remove_unused_folders(&self) -> Result<()> {
        let sql = "DELETE FROM folders WHERE key NOT IN (
                       SELECT folder FROM conversations WHERE folder NOT NULL
                       UNION SELECT folder FROM notes WHERE folder NOT NULL
                       UNION SELECT move.value ->> 1 FROM conversations, json_each(moves) AS move)";
        self.run(sql, []).map(drop)
    }

    /// The folders that a conversation touched, one a line.
    pub fn visits(&self, key: Key) -> Result<String> {
        Ok(self
            .value("SELECT folders FROM visits WHERE conversation = ?1", [key])?
            .unwrap_or_default())
    }

    pub(super) fn set_visits(&self, key: Key, folders: &str) -> Result<()> {
        self.run("INSERT OR REPLACE INTO visits VALUES (?1, ?2)", (key, folders)).map(drop)
    }
}

fn folder(row: &Row<'_>) -> rusqlite::Result<(FolderKey, Folder)> {
    let twins = row
        .get_ref(9)?
        .as_str_or_null()?
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default();
    let checkout = match (row.get(5)?, row.get(6)?) {
        (Some(top), Some(root)) => {
            Some(Checkout { top, root, fingerprint: row.get(7)?, first_commit: row.get(8)?, twins })
        }
        _ => None,
    };
    let (path, is_workspace, had_git, remote) =
        (row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?);
    Ok((row.get(0)?, Folder { path, is_workspace, had_git, remote, checkout }))
}
