//! Runs newer or stricter redaction over what is already archived.

use std::mem;

use eddy_redact::{RULES_VERSION, Redactor};
use serde::Serialize;
use serde_json::Value;

use super::connection::Db;
use super::write::Writer;
use crate::draft::Pager;
use crate::error::Result;

/// What scrubbing the archive again removes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rescrub {
    /// How many conversations and notes change.
    pub records: usize,
    /// How many passages are replaced.
    pub passages: usize,
}

impl Db {
    /// Counts what `redactor` finds. With a `writer`, it also replaces that.
    pub fn rescrub(
        &self,
        redactor: &Redactor,
        mut writer: Option<&mut Writer<'_>>,
    ) -> Result<Rescrub> {
        let mut found = Vec::new();
        for key in self.keys()? {
            let _snapshot = self.snapshot()?;
            let (pager, session) = (self.pager(Pager::ROOM), redactor.session());
            let mut copies = self.copies(key, &pager)?;
            let each = copies.values_mut().map(|copy| pager.scrub(&mut copy.draft, &session));
            let passages = each.max().unwrap_or(0);
            pager.check()?;
            found.push(passages);
            let Some(writer) = &mut writer else { continue };
            let visits = session.scrub(self.visits(key)?);
            if passages + visits.findings() > 0 {
                writer.rewrite(key, &copies, pager, &[])?;
                self.set_visits(key, &visits)?;
                self.require_wipe_of(key)?;
                writer.commit_if_full()?;
            }
        }
        for mut stored in self.notes()? {
            let text = redactor.scrub(mem::take(&mut stored.note.text));
            let data = redactor.scrub(mem::take(&mut stored.note.data));
            found.push(text.findings() + data.findings());
            if writer.is_some() && text.findings() + data.findings() > 0 {
                let data = (*data != Value::Null).then(|| data.to_string());
                let row = (&stored.project, stored.note.at.as_microsecond(), text.as_str(), data);
                self.run("UPDATE OR REPLACE notes SET text = ?3, data = ?4 WHERE project = ?1 AND at = ?2", row)?;
                self.require_wipe(None)?;
            }
        }
        if writer.is_some() {
            // A reader's state was checked by the rules of its time.
            self.run(
                "DELETE FROM cursors WHERE conversation IN (SELECT conversation FROM cuts)",
                [],
            )?;
            let sql = "UPDATE state SET rules_version = max(rules_version, ?1), patterns = coalesce(?2, patterns)";
            self.run(sql, (RULES_VERSION, redactor.patterns_fingerprint().map(u64::cast_signed)))?;
        }
        found.retain(|passages| *passages > 0);
        Ok(Rescrub { records: found.len(), passages: found.iter().sum() })
    }
}
