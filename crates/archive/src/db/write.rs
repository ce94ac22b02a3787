//! A write to the archive, and the rows that it makes of a conversation.

use std::collections::{BTreeSet, HashMap};

use camino::Utf8Path;
use eddy_agent_logs::Fidelity;
use eddy_shell::Verdict;
use jiff::Timestamp;
use rusqlite::{Transaction, params};
use trajectory_format::{Conversation, Kind, Step};

use super::connection::{Db, micros};
use super::names::Tombstones;
use super::summary::Key;
use crate::draft::{Item, Pager, StepFacts};
use crate::error::Result;
use crate::merge::Copies;
use crate::pages::{self, Packer, Page};
use crate::project::{self, Checkout, Disk, Folder, FolderKey, Stay, Stays, normal_remote};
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
            stays: Stays::of(conversation, &mut self.disk),
        }
    }
}

/// What a summary counts of some steps.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub steps: u32,
    pub prompts: u32,
    pub messages: u32,
    /// The last time of any step. A time past the horizon does not count.
    pub latest: Option<Timestamp>,
}

impl Counts {
    pub fn of(steps: &[Step], horizon: Timestamp) -> Self {
        steps.iter().fold(Self::default(), |counts, step| counts.with(&step.facts(), horizon))
    }

    pub fn with(self, step: &StepFacts, horizon: Timestamp) -> Self {
        let count = |kind| u32::from(step.stands && step.kind == kind);
        Self {
            steps: self.steps + 1,
            prompts: self.prompts + count(Kind::Prompt),
            messages: self.messages + count(Kind::Prompt) + count(Kind::Reply),
            latest: self.latest.max(step.at.filter(|at| *at <= horizon)),
        }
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

    /// Writes a new conversation, but for the row of its copy.
    pub(super) fn insert(&mut self, conversation: &Conversation, encoded: Encoded) -> Result<Key> {
        let (heading, counts) =
            (conversation.heading(), Counts::of(&conversation.steps, self.horizon));
        let key = self.write_summary(None, conversation, &heading, counts, &encoded.stays, &[])?;
        self.db.write_names(key, conversation)?;
        encoded.pages.into_iter().try_for_each(|page| self.write_page(key, page))?;
        self.db.add_change(key, 0)?;
        self.write_actions(key, 0, &conversation.steps, encoded.verdicts.into_iter())?;
        self.db.relate(key, 0)?;
        Ok(key)
    }

    pub fn visits_of(&mut self, copies: &Copies, pager: &Pager<'_>) -> BTreeSet<String> {
        let drafts = copies.values().map(|copy| &copy.draft);
        let disk = &mut self.encoder.disk;
        drafts
            .flat_map(|draft| project::visits(&draft.head, pager.each(&draft.steps), disk))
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

    /// `view` need hold no steps. `recorded` are the folders that an archive knew for it.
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
        let updated = view.updated.filter(past).or(counts.latest);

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

    /// Writes a page, unless it is there already.
    pub(super) fn write_page(&mut self, key: Key, Page { first_step, data }: Page) -> Result<()> {
        let sql = "INSERT INTO pages VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET data = ?3 WHERE data != ?3";
        self.pending_bytes += data.len() * self.db.run(sql, (key, first_step, &data))?;
        Ok(())
    }
}

impl Db {
    /// Removes the pages from those of this step and this call on, but for the `kept` ones.
    pub(super) fn remove_other_pages(
        &self,
        key: Key,
        kept: &BTreeSet<i64>,
        first_step: u32,
        first_call: usize,
    ) -> Result<()> {
        let sql = "SELECT first_step FROM pages WHERE conversation = ?1 AND first_step >= ?2
                   UNION ALL SELECT first_step FROM pages WHERE conversation = ?1 AND first_step <= ?3";
        for page in self.column::<i64>(sql, (key, first_step, pages::call_page(first_call)))? {
            if !kept.contains(&page) {
                self.run(
                    "DELETE FROM pages WHERE conversation = ?1 AND first_step = ?2",
                    (key, page),
                )?;
            }
        }
        Ok(())
    }

    /// Records the ids that a conversation goes by, and those that it names.
    pub(super) fn write_names(&self, key: Key, view: &Conversation) -> Result<()> {
        for id in [view.unique_id()].iter().chain(&view.aliases).filter(|id| !id.is_empty()) {
            self.run(
                "INSERT OR IGNORE INTO ids VALUES (?1, ?2, ?3)",
                (id, view.agent.name(), key),
            )?;
        }
        self.write_links(key, view)?;
        if view.incarnation.is_some() {
            // Sessions that share a name are each shown with their time.
            let sql = "UPDATE conversations SET id = (SELECT min(id) FROM ids WHERE conversation = key AND instr(id, '@'))
                       WHERE key IN (SELECT conversation FROM links WHERE id = ?1 AND agent = ?2 AND relation = 'name')
                       AND (SELECT count(*) FROM links WHERE id = ?1 AND agent = ?2 AND relation = 'name') > 1";
            self.run(sql, (&view.id, view.agent.name()))?;
        }
        Ok(())
    }

    /// An only copy has no `data`: it is the conversation's pages.
    pub(super) fn set_copy(
        &self,
        key: Key,
        fidelity: Fidelity,
        file: &str,
        version: u32,
        data: Option<Vec<u8>>,
    ) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO copies VALUES (?1, ?2, ?3, ?4, ?5)";
        self.run(sql, (key, fidelity as u8, file, data, version)).map(drop)
    }

    /// Tells the feed that a conversation has changed from this step on.
    pub(super) fn add_change(&self, key: Key, first_step: u32) -> Result<()> {
        let sql = "DELETE FROM changes WHERE conversation = ?1 AND first_step >= ?2";
        self.run(sql, (key, first_step))?;
        self.run("INSERT INTO changes SELECT ?1, ?2, generation FROM state", (key, first_step))
            .map(drop)
    }
}
