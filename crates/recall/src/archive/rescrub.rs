//! Runs newer or stricter redaction over what is already archived.

use eddy_redact::{RULES_VERSION, Redactor};
use serde::Serialize;

use super::{Archive, Packer};
use crate::admit::Record;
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

impl Archive {
    /// Counts what `redactor` finds and, if `apply` is set, replaces it in one write.
    pub fn rescrub(&self, redactor: &Redactor, apply: bool) -> Result<Rescrub> {
        let write = self.begin()?;
        let mut total = Rescrub::default();
        let mut count = |passages| {
            total.records += usize::from(passages > 0);
            total.passages += passages;
            apply && passages > 0
        };

        let mut packer = Packer::new();
        for key in self.changed_since(0)? {
            let mut copies = self.copies(key)?;
            let mut passages = 0;
            for copy in copies.values_mut() {
                let scrubbed = redactor.scrub(Record(std::mem::take(&mut copy.conversation)));
                passages = passages.max(scrubbed.findings());
                copy.conversation = scrubbed.into_inner().0;
            }
            if count(passages) {
                self.write(key, &copies, &mut packer)?;
            }
        }

        let notes: Vec<(i64, String)> = write
            .prepare("SELECT rowid, text FROM notes")?
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_, _>>()?;
        for (row, text) in notes {
            let text = redactor.scrub(text);
            if count(text.findings()) {
                write.execute(
                    "UPDATE OR REPLACE notes SET text = ?2 WHERE rowid = ?1",
                    (row, text.as_str()),
                )?;
            }
        }

        if apply {
            write.execute("DELETE FROM attachments", [])?;
            write.execute(
                "UPDATE state SET rules_version = max(rules_version, ?1)",
                [RULES_VERSION],
            )?;
            self.require_wipe()?;
            write.commit()?;
        }
        Ok(total)
    }
}
