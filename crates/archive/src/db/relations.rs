//! Joins a conversation to its parent and its original, whichever was archived first.

use std::collections::HashSet;

use trajectory_format::{Body, Conversation, Kind, Link, Step};

use super::connection::Db;
use super::summary::Key;
use crate::draft::{StepIdentity, step_identity};
use crate::error::Result;

impl Db {
    pub(super) fn write_links(&self, key: Key, view: &Conversation) -> Result<()> {
        let own = |id: &String| Link { agent: view.agent.clone(), id: id.clone() };
        let links = [
            ("parent", view.parent.clone()),
            ("fork", view.forked_from.clone()),
            ("copy", view.copy_of.clone()),
            ("opening", view.opening.as_ref().map(own)),
            ("name", view.incarnation.map(|_| own(&view.id))),
        ];
        self.run("DELETE FROM links WHERE conversation = ?1", [key])?;
        let restarts = view.restarts.iter().map(|id| ("restart", Some(own(id))));
        for (relation, link) in links.into_iter().chain(restarts) {
            let Some(Link { id, agent }) = link else { continue };
            self.run(
                "INSERT OR IGNORE INTO links VALUES (?1, ?2, ?3, ?4)",
                (key, relation, id, agent.name()),
            )?;
        }
        Ok(())
    }

    /// Works out the relations of a conversation that was written, and of those that name it.
    /// Its steps before `first_changed` are as they were.
    pub fn relate(&self, key: Key, first_changed: u32) -> Result<()> {
        let sql =
            "SELECT links.conversation, relation = 'parent' FROM ids JOIN links USING (id, agent)
                   WHERE ids.conversation = ?1 AND relation IN ('parent', 'fork', 'copy')
                   UNION SELECT other.conversation, 0 FROM links AS own JOIN links AS other USING (id, agent)
                   WHERE own.conversation = ?1 AND own.relation = 'restart' AND other.relation = 'opening'
                   UNION SELECT key, 0 FROM conversations WHERE original = ?1";
        // Those that name it go first, so that it does not take one of them for its own original.
        for (other, is_child) in self.rows(sql, [key], |row| <(Key, bool)>::try_from(row))? {
            if is_child {
                self.find_parent(other)?;
            } else if self.may_share(other, first_changed)? {
                self.find_original(other)?;
            }
        }
        self.find_parent(key)?;
        if self.may_share(key, first_changed)? {
            self.find_original(key)?;
        }
        Ok(())
    }

    /// Whether a change from this step on may alter how many steps `key` shares with its original.
    fn may_share(&self, key: Key, first_changed: u32) -> Result<bool> {
        let inherited: Option<u32> =
            self.value("SELECT inherited FROM conversations WHERE key = ?1", [key])?;
        Ok(first_changed <= inherited.unwrap_or(0))
    }

    /// A sub-agent or plan that was held in no repository of its own goes with its parent's folder.
    fn find_parent(&self, key: Key) -> Result<()> {
        let Some(parent) = self.linked(key, "parent")? else { return Ok(()) };
        if self.descends(parent, key, "parent")? {
            return Ok(());
        }
        let sql = "UPDATE conversations AS own SET parent = ?2, project = coalesce(own.project, above.project),
                       folder = iif((SELECT root FROM folders WHERE key = own.folder) NOT NULL,
                           own.folder, coalesce(above.folder, own.folder))
                   FROM (SELECT project, folder FROM conversations WHERE key = ?2) AS above WHERE key = ?1";
        self.run(sql, (key, parent)).map(drop)
    }

    /// Takes the recorded original; else, of the conversations that hold its opening, the one that
    /// shares most.
    pub(super) fn find_original(&self, key: Key) -> Result<()> {
        let copied = self.linked(key, "copy")?;
        let candidates = match copied.or(self.linked(key, "fork")?) {
            Some(recorded) => vec![recorded],
            None => self.holders_of_opening(key)?,
        };
        let mut best = (0, None);
        for other in candidates {
            let shared = if copied.is_some() {
                self.copied_steps(key, other)?
            } else {
                self.forked_steps(key, other)?
            };
            if (best.1.is_none() || shared > best.0) && !self.descends(other, key, "original")? {
                best = (shared, Some(other));
            }
        }
        let sql = "UPDATE conversations SET original = ?2, is_copy = ?3, inherited = ?4, generation = generation + 1
                   WHERE key = ?1 AND (original IS NOT ?2 OR inherited != ?4)";
        self.run(sql, (key, best.1, copied.is_some(), best.0 as u32)).map(drop)
    }

    /// The conversations that had its first message before it: at a restart, or as their opening.
    fn holders_of_opening(&self, key: Key) -> Result<Vec<Key>> {
        let sql = "SELECT other.conversation FROM links AS own JOIN links AS other USING (id, agent)
                   WHERE own.conversation = ?1 AND own.relation = 'opening' AND other.conversation != ?1
                   AND (other.relation = 'restart' OR (other.relation = 'opening' AND other.conversation < ?1))
                   ORDER BY 1";
        self.column(sql, [key])
    }

    /// The other conversations that have one of its openings or restarts.
    pub(super) fn kin(&self, key: Key) -> Result<Vec<Key>> {
        let sql = "SELECT DISTINCT other.conversation FROM links AS own JOIN links AS other USING (id, agent)
                   WHERE own.conversation = ?1 AND other.conversation != ?1
                   AND own.relation IN ('opening', 'restart') AND other.relation IN ('opening', 'restart')";
        self.column(sql, [key])
    }

    fn linked(&self, key: Key, relation: &str) -> Result<Option<Key>> {
        let sql = "SELECT ids.conversation FROM links JOIN ids USING (id, agent)
                   WHERE links.conversation = ?1 AND relation = ?2";
        self.value(sql, (key, relation))
    }

    /// Whether following `column` from `key` reaches `ancestor`. Logs can name each other in a circle.
    fn descends(&self, key: Key, ancestor: Key, column: &str) -> Result<bool> {
        let sql = format!(
            "WITH RECURSIVE line (key) AS (SELECT ?1 UNION SELECT {column} FROM conversations JOIN line USING (key))
             SELECT 1 FROM line WHERE key = ?2"
        );
        Ok(self.sql.prepare_cached(&sql)?.exists((key, ancestor))?)
    }

    pub(super) fn identities(&self, key: Key) -> Result<HashSet<StepIdentity>> {
        self.steps_from(key, 0).map(|step| Ok(step_identity(&step?))).collect()
    }

    /// How many of a fork's first steps its original has too.
    fn forked_steps(&self, fork: Key, original: Key) -> Result<usize> {
        let (known, mut shared) = (self.identities(original)?, 0);
        for step in self.steps_from(fork, 0) {
            let step = step?;
            if step.id.is_none() || !known.contains(&step_identity(&step)) {
                break;
            }
            shared += 1;
        }
        Ok(shared)
    }

    /// An import keeps neither ids nor times, and may spell out tool calls. So what it took ends with
    /// the last prompt or reply that the original had, in that order, by the time of the import.
    fn copied_steps(&self, copy: Key, original: Key) -> Result<usize> {
        let first = self.steps_from(copy, 0).next().transpose()?;
        let imported_at =
            first.and_then(|step| step.at).or(self.head(copy)?.and_then(|head| head.updated));
        let mut earlier = Vec::new();
        self.each_step(original, 0, |_, step| {
            if step.at <= imported_at || imported_at.is_none() {
                earlier.extend(said(&step).map(str::to_owned));
            }
            Ok(())
        })?;
        let (mut ahead, mut shared) = (&earlier[..], 0);
        for (number, step) in self.steps_from(copy, 0).enumerate() {
            let step = step?;
            match said(&step).and_then(|text| ahead.iter().position(|own| text.starts_with(own))) {
                Some(at) => (ahead, shared) = (&ahead[at + 1..], number + 1),
                // A prompt of its own shows that the copy has gone its own way.
                None if step.kind() == Kind::Prompt && shared > 0 && ahead.is_empty() => break,
                None => {}
            }
        }
        Ok(shared)
    }
}

fn said(step: &Step) -> Option<&str> {
    match &step.body {
        Body::Prompt { text } | Body::Reply { text } => Some(text),
        _ => None,
    }
}
