//! Copies a conversation from one archive to another row by row, without loading it.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use eddy_agent_logs::Fidelity;
use rusqlite::params_from_iter;
use rusqlite::types::Value;
use trajectory_format::{Status, Step};

use super::connection::Db;
use super::summary::Key;
use super::write::Writer;
use crate::draft::step_identity;
use crate::error::{Error, Result};
use crate::pages::{self, Page};
use crate::project::FolderKey;

/// A conversation in one archive.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub db: &'a Db,
    pub key: Key,
}

impl Stored<'_> {
    /// The fidelity and version of its only copy. `None` if it has several.
    pub fn only_copy(self) -> Result<Option<(Fidelity, u32)>> {
        let sql = "SELECT fidelity, version FROM copies WHERE conversation = ?1";
        let copies = self.db.rows(sql, [self.key], |row| <(u8, u32)>::try_from(row))?;
        let [(number, version)] = copies[..] else { return Ok(None) };
        Ok(Fidelity::ALL.into_iter().find(|own| *own as u8 == number).map(|own| (own, version)))
    }

    /// Whether it holds all that `earlier` does, in the same places, so that it may replace that.
    pub fn continues(self, earlier: Stored<'_>) -> Result<bool> {
        let head = |own: Stored<'_>| own.db.head(own.key).map(Option::unwrap_or_default);
        let (new, old) = (head(self)?, head(earlier)?);
        let has_same_head = new.id == old.id
            && new.aliases == old.aliases
            && new.updated >= old.updated
            && (new.title.is_some() || old.title.is_none());
        if !has_same_head
            || self.only_copy()? != earlier.only_copy()?
            || self.db.calls(self.key)?.len() < earlier.db.calls(earlier.key)?.len()
        {
            return Ok(false);
        }
        earlier.each_page(|first_step, data| {
            let Ok(first) = u32::try_from(first_step) else { return Ok(ControlFlow::Continue(())) };
            if self.db.page(self.key, first_step)?.is_some_and(|own| own == data) {
                return Ok(ControlFlow::Continue(()));
            }
            let old: Vec<Step> =
                pages::unpack(data)?.lines().map(pages::parse).collect::<Result<_>>()?;
            let new = self.db.steps(self.key, (first..).take(old.len()))?;
            let is_kept = new.len() == old.len()
                && new.iter().zip(&old).all(|((_, new), old)| new == old || finishes(new, old));
            Ok(if is_kept { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })
    }

    /// Tells whether all pages were visited.
    fn each_page(
        self,
        mut visit: impl FnMut(i64, &[u8]) -> Result<ControlFlow<()>>,
    ) -> Result<bool> {
        let sql = "SELECT first_step, data FROM pages WHERE conversation = ?1 ORDER BY first_step";
        let mut select = self.db.sql.prepare_cached(sql)?;
        let mut rows = select.query([self.key])?;
        while let Some(row) = rows.next()? {
            if visit(row.get(0)?, row.get_ref(1)?.as_blob().map_err(Error::damaged)?)?.is_break() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The values of each row that `sql` selects for it.
    fn each_row(self, sql: &str, mut visit: impl FnMut(Vec<Value>) -> Result<usize>) -> Result<()> {
        let mut select = self.db.sql.prepare_cached(sql)?;
        let columns = select.column_count();
        let mut rows = select.query([self.key])?;
        while let Some(row) = rows.next()? {
            visit((0..columns).map(|column| row.get(column)).collect::<Result<_, _>>()?)?;
        }
        Ok(())
    }
}

/// Whether `new` is the end of a call that was still running.
fn finishes(new: &Step, old: &Step) -> bool {
    old.status == Status::Running && old.id.is_some() && step_identity(new) == step_identity(old)
}

impl Writer<'_> {
    /// Replaces the conversation `key` with `source`, which [continues](Stored::continues) it.
    pub fn replace(&mut self, key: Key, source: Stored<'_>) -> Result<()> {
        // What is replaced may be text that has since been scrubbed.
        self.db.require_wipe(Some(key))?;
        self.fill(key, source)
    }

    /// Gives the conversation `key` the steps of `source`, and all that follows from them.
    pub fn fill(&mut self, key: Key, source: Stored<'_>) -> Result<()> {
        let db = self.db;
        db.run("DELETE FROM cursors WHERE conversation = ?1", [key])?;
        let mut kept = BTreeSet::new();
        source.each_page(|first_step, data| {
            kept.insert(first_step);
            self.write_page(key, Page { first_step, data: data.to_owned() })?;
            Ok(ControlFlow::Continue(()))
        })?;
        db.remove_other_pages(key, &kept, 0, 0)?;

        let with_key = |values| params_from_iter([vec![Value::Integer(key.0)], values].concat());
        for (table, columns) in
            [("actions", "kind, step, at, subject, cwd, verdict, stands"), ("kinds", "kind, step")]
        {
            db.run(&format!("DELETE FROM {table} WHERE conversation = ?1"), [key])?;
            let (select, slots) =
                (format!("SELECT {columns} FROM {table} WHERE conversation = ?1"), slots(columns));
            let insert =
                format!("INSERT INTO {table} (conversation, {columns}) VALUES (?1, {slots})");
            source.each_row(&select, |values| db.run(&insert, with_key(values)))?;
        }
        let columns = "title, project, branch, started, updated, steps, prompts, messages";
        let update = format!(
            "UPDATE conversations SET (generation, {columns}) = (generation + 1, {}) WHERE key = ?1",
            slots(columns)
        );
        let select = format!("SELECT {columns} FROM conversations WHERE key = ?1");
        source.each_row(&select, |values| db.run(&update, with_key(values)))?;

        self.transfer_folders(source, key)?;
        self.add_visits(key, &[source.db.visits(source.key)?].into())?;
        db.write_links(key, &db.head(key)?.unwrap_or_default())?;
        db.relate(key, 0)
    }

    fn transfer_folders(&self, source: Stored<'_>, key: Key) -> Result<()> {
        let spans = source.db.summary(source.key)?.map(|own| own.spans).unwrap_or_default();
        let here = |there: FolderKey| {
            let folder = source.db.folder(there)?;
            self.db.folder_key(&folder.ok_or_else(|| Error::damaged("a folder is missing"))?)
        };
        let moves = spans.moves.into_iter().map(|(step, folder)| Ok((step, here(folder)?)));
        let moves = serde_json::json!(moves.collect::<Result<Vec<_>>>()?).to_string();
        let sql = "UPDATE conversations SET folder = ?2, moves = nullif(?3, '[]') WHERE key = ?1";
        self.db.run(sql, (key, spans.main.map(here).transpose()?, moves)).map(drop)
    }
}

/// A parameter for each of `columns`, from the second on.
fn slots(columns: &str) -> String {
    let numbered = (2..).zip(columns.split(',')).map(|(number, _)| format!("?{number}"));
    numbered.collect::<Vec<_>>().join(", ")
}
