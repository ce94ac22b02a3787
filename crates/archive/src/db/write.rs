//! Writes a conversation's rows, as far as they have changed.

use std::collections::{BTreeSet, HashMap};

use camino::Utf8Path;
use eddy_shell::Verdict;
use jiff::Timestamp;
use rusqlite::{Transaction, params};
use trajectory_format::{Conversation, Kind, Step};

use super::connection::{Db, micros};
use super::names::Tombstones;
use super::pages::{self, HEAD, Packer, Page};
use super::summary::Key;
use crate::error::{Error, Result};
use crate::merge::{self, Copies, SourceCopy};
use crate::project::{self, Checkout, Disk, Folder, FolderKey, Stay, normal_remote};
use crate::settings::horizon;

/// A write is committed past this many compressed bytes, which bounds memory and readers' waits.
const BATCH_BYTES: usize = 16 << 20;

/// Does the slow part of writing a conversation, without the archive. One serves a thread.
pub(crate) struct Encoder {
    pub(super) packer: Packer,
    pub disk: Disk,
}

/// What an [`Encoder`] has made of a conversation.
pub(crate) struct Encoded {
    pages: Vec<Page>,
    verdicts: Vec<Option<Verdict>>,
    stays: Vec<Stay>,
}

impl Encoder {
    pub fn new(home: &Utf8Path) -> Self {
        Self { packer: Packer::new(), disk: Disk::new(home) }
    }

    pub fn encode(&mut self, conversation: &Conversation) -> Encoded {
        Encoded {
            pages: self.packer.pages(conversation, 0, 0),
            verdicts: conversation.steps.iter().map(Verdict::of).collect(),
            stays: project::stays(conversation, &mut self.disk),
        }
    }
}

/// What a summary counts of some steps.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub steps: u32,
    pub prompts: u32,
    pub messages: u32,
}

impl Counts {
    pub fn of(steps: &[Step]) -> Self {
        let count =
            |kind| steps.iter().filter(|step| step.stands() && step.kind() == kind).count() as u32;
        let prompts = count(Kind::Prompt);
        Self { steps: steps.len() as u32, prompts, messages: prompts + count(Kind::Reply) }
    }
}

/// A write that is under way. Dropped without [`commit`](Self::commit), it loses its last batch.
pub(crate) struct Writer<'a> {
    pub db: &'a Db,
    pub encoder: Encoder,
    transaction: Option<Transaction<'a>>,
    pub(super) pending_bytes: usize,
    pub(super) horizon: Timestamp,
    /// The archive's, read when they are first needed.
    pub(super) tombstones: Option<Tombstones>,
    /// Whether sources that were already read must be read again.
    pub needs_rereading: bool,
}

impl<'a> Writer<'a> {
    pub fn new(db: &'a Db, home: &Utf8Path, now: Timestamp) -> Result<Self> {
        Ok(Self {
            db,
            encoder: Encoder::new(home),
            transaction: Some(db.begin()?),
            pending_bytes: 0,
            horizon: horizon(now),
            tombstones: None,
            needs_rereading: false,
        })
    }

    /// Commits what was written so far, if that is much. Call it between conversations.
    pub fn commit_if_full(&mut self) -> Result<()> {
        if self.pending_bytes >= BATCH_BYTES {
            self.transaction.take().map(Transaction::commit).transpose()?;
            self.transaction = Some(self.db.begin()?);
            self.pending_bytes = 0;
        }
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        Ok(self.transaction.map_or(Ok(()), Transaction::commit)?)
    }

    /// Writes a conversation from its copies. `recorded` are folders that another archive knew.
    pub(super) fn write_copies(
        &mut self,
        key: Option<Key>,
        copies: &Copies,
        recorded: &[Folder],
    ) -> Result<Key> {
        let view =
            merge::view(copies).ok_or_else(|| Error::damaged("a conversation has no copies"))?;
        let encoded = self.encoder.encode(&view);
        self.write(key, copies, &view, encoded, recorded)
    }

    pub(super) fn write(
        &mut self,
        known: Option<Key>,
        copies: &Copies,
        view: &Conversation,
        encoded: Encoded,
        recorded: &[Folder],
    ) -> Result<Key> {
        let db = self.db;
        let mut recorded = recorded.to_vec();
        recorded.extend(known.map(|key| db.folders_of(key)).transpose()?.into_iter().flatten());
        let key = self.write_summary(
            known,
            view,
            &view.heading(),
            Counts::of(&view.steps),
            &encoded.stays,
            &recorded,
        )?;
        db.run("DELETE FROM cursors WHERE conversation = ?1", [key])?;
        for id in [view.unique_id()].iter().chain(&view.aliases).filter(|id| !id.is_empty()) {
            db.run("INSERT OR IGNORE INTO ids VALUES (?1, ?2, ?3)", (id, view.agent.name(), key))?;
        }
        db.write_links(key, view)?;
        if view.incarnation.is_some() {
            // Sessions that share a name are each shown with their time.
            let sql = "UPDATE conversations SET id = (SELECT min(id) FROM ids WHERE conversation = key AND instr(id, '@'))
                       WHERE key IN (SELECT conversation FROM links WHERE id = ?1 AND agent = ?2 AND relation = 'name')
                       AND (SELECT count(*) FROM links WHERE id = ?1 AND agent = ?2 AND relation = 'name') > 1";
            db.run(sql, (&view.id, view.agent.name()))?;
        }

        // A conversation that the feed has never told of, as after a migration, has changed whole.
        let is_in_feed = db
            .value::<bool>("SELECT 1 FROM changes WHERE conversation = ?1 LIMIT 1", [key])?
            .is_some();
        let first_changed =
            self.write_pages(key, encoded.pages, 0, 0)?.unwrap_or(view.steps.len() as u32);
        let first_changed = if is_in_feed { first_changed } else { 0 };
        db.add_change(key, first_changed)?;
        let same = view.steps.len().min(first_changed as usize);
        let verdicts = encoded.verdicts.into_iter().skip(same);
        self.write_actions(key, first_changed, &view.steps[same..], verdicts)?;
        for (&fidelity, SourceCopy { file, version, conversation }) in copies {
            let data = (copies.len() > 1).then(|| self.encoder.packer.whole(conversation));
            db.run(
                "INSERT OR REPLACE INTO copies VALUES (?1, ?2, ?3, ?4, ?5)",
                (key, fidelity as u8, file, data, version),
            )?;
        }
        db.relate(key, first_changed)?;
        Ok(key)
    }

    pub fn visits_of(&mut self, copies: &Copies) -> BTreeSet<String> {
        copies
            .values()
            .flat_map(|copy| project::visits(&copy.conversation, &mut self.encoder.disk))
            .collect()
    }

    pub(super) fn add_visits(&self, key: Key, visits: &BTreeSet<String>) -> Result<()> {
        let known = self.db.visits(key)?;
        let all: BTreeSet<_> =
            known.lines().chain(visits.iter().flat_map(|path| path.lines())).collect();
        let all = Vec::from_iter(all).join("\n");
        if all == known { Ok(()) } else { self.db.set_visits(key, &all) }
    }

    /// The row of a folder that a note is for.
    pub(super) fn workspace(&mut self, path: &str, recorded: &[Folder]) -> Result<FolderKey> {
        self.folder_key(
            Folder { path: path.to_owned(), is_workspace: true, ..Folder::default() },
            recorded,
        )
    }

    /// Replaces the actions and kinds from step `first` on with those of `steps`.
    pub(super) fn write_actions(
        &self,
        key: Key,
        first: u32,
        steps: &[Step],
        verdicts: impl Iterator<Item = Option<Verdict>>,
    ) -> Result<()> {
        self.db.run("DELETE FROM actions WHERE conversation = ?1 AND step >= ?2", (key, first))?;
        for ((number, step), verdict) in (first..).zip(steps).zip(verdicts) {
            self.db.add_action(key, number, step, verdict, self.horizon)?;
        }
        self.db.write_kinds(key, first, steps)
    }

    /// `view` need hold only the last steps.
    pub(super) fn write_summary(
        &mut self,
        key: Option<Key>,
        view: &Conversation,
        heading: &str,
        counts: Counts,
        stays: &[Stay],
        recorded: &[Folder],
    ) -> Result<Key> {
        let (mut spans, mut keys) = (Vec::new(), HashMap::new());
        for Stay { first_step, folder, is_workspace } in stays {
            let place = (folder, is_workspace);
            if let Some(&key) = keys.get(&place) {
                spans.push((first_step, key));
                continue;
            }
            let is_main = *folder == stays[0].folder;
            let folder = Folder {
                path: folder.clone(),
                is_workspace: *is_workspace,
                had_git: is_main && view.branch.as_ref().is_some_and(|branch| branch != "HEAD"),
                remote: view.remote.as_deref().filter(|_| is_main).map(normal_remote),
                checkout: None,
            };
            let key = self.folder_key(folder, recorded)?;
            keys.insert(place, key);
            spans.push((first_step, key));
        }
        let moves = spans
            .get(1..)
            .filter(|moves| !moves.is_empty())
            .map(|moves| serde_json::json!(moves).to_string());
        // A clock that was ahead must not make the conversation the latest.
        let past = |time: &Timestamp| *time <= self.horizon;
        let updated = view
            .updated
            .filter(past)
            .or_else(|| view.steps.iter().filter_map(|step| step.at).filter(past).max());

        self.db.run("UPDATE state SET generation = generation + 1", [])?;
        let sql = "INSERT INTO conversations
                (key, generation, agent, form, id, title, project, branch, started, updated, steps, prompts, messages, folder, moves)
            VALUES (?1, (SELECT generation FROM state), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)
            ON CONFLICT DO UPDATE SET
                (generation, id, title, project, branch, started, updated, steps, prompts, messages, folder, moves)
                = (max(excluded.generation, generation + 1), ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)";
        self.db.run(
            sql,
            params![
                key,
                view.agent.name(),
                view.form.name(),
                view.id,
                heading,
                stays.first().map(|main| &main.folder),
                view.branch,
                micros(view.started.filter(past).or(updated)),
                micros(updated),
                counts.steps,
                counts.prompts,
                counts.messages,
                spans.first().map(|(_, main)| main),
                moves,
            ],
        )?;
        Ok(key.unwrap_or_else(|| Key(self.db.sql.last_insert_rowid())))
    }

    /// Keeps the repository that was `recorded` for a folder; else records the one that is there.
    fn folder_key(&mut self, mut folder: Folder, recorded: &[Folder]) -> Result<FolderKey> {
        if let Some(known) =
            recorded.iter().find(|known| known.path == folder.path && known.checkout.is_some())
        {
            return self.db.folder_key(known);
        }
        let entry = self.encoder.disk.look(&folder.path);
        if let Some(repository) = &entry.repository {
            let (root, fingerprint) = (repository.root.to_string(), repository.fingerprint);
            let first_commit = self
                .db
                .first_commit(&root, fingerprint)?
                .or_else(|| repository.first_commit().map(str::to_owned));
            let twins =
                self.db.twins(first_commit.as_deref(), fingerprint, &mut self.encoder.disk)?;
            folder.checkout = Some(Checkout {
                twins,
                top: repository.checkout.to_string(),
                root,
                fingerprint,
                first_commit,
            });
            (folder.had_git, folder.remote) = (true, repository.remote());
        }
        self.db.folder_key(&folder)
    }

    /// Replaces the head, and the pages from those of this step and this call on, as far as they
    /// differ. Tells the first step of the first such page of steps.
    pub(super) fn write_pages(
        &mut self,
        key: Key,
        pages: Vec<Page>,
        first_step: u32,
        first_call: usize,
    ) -> Result<Option<u32>> {
        let sql = "SELECT first_step FROM pages WHERE conversation = ?1 AND first_step >= ?2
                   UNION ALL SELECT first_step FROM pages WHERE conversation = ?1 AND first_step <= ?3";
        let stale = self.db.column(sql, (key, first_step, pages::call_page(first_call)))?;
        let (mut stale, mut changed) = (BTreeSet::<i64>::from_iter(stale), BTreeSet::new());
        for page in pages {
            let first_step = page.first_step;
            stale.remove(&first_step);
            if self.write_page(key, page)? {
                changed.insert(first_step);
            }
        }
        for first_step in stale {
            self.db.run(
                "DELETE FROM pages WHERE conversation = ?1 AND first_step = ?2",
                (key, first_step),
            )?;
            changed.insert(first_step);
        }
        Ok(changed.range(HEAD + 1..).next().map(|&first| first as u32))
    }

    /// Tells whether the page differs from the one that was there.
    pub(super) fn write_page(&mut self, key: Key, Page { first_step, data }: Page) -> Result<bool> {
        let sql = "INSERT INTO pages VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET data = ?3 WHERE data != ?3";
        let differs = self.db.run(sql, (key, first_step, &data))? > 0;
        if differs {
            self.pending_bytes += data.len();
        }
        Ok(differs)
    }
}

impl Db {
    /// Tells the feed that a conversation has changed from this step on.
    pub(super) fn add_change(&self, key: Key, first_step: u32) -> Result<()> {
        let sql = "DELETE FROM changes WHERE conversation = ?1 AND first_step >= ?2";
        self.run(sql, (key, first_step))?;
        self.run("INSERT INTO changes SELECT ?1, ?2, generation FROM state", (key, first_step))
            .map(drop)
    }
}
