//! What each source was like when it was last read.

use camino::{Utf8Path, Utf8PathBuf};
use foldhash::HashMap;
use serde::Serialize;
use trajectory_format::Agent;

use super::{Archive, Key};
use crate::error::Result;
use eddy_agent_logs::{Location, SourceId};

/// How the last reading of a source ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Archived(Key),
    /// It holds nothing that the user said or saw, or it is a store, whose sessions are sources.
    Empty,
    Excluded,
    Forgotten,
    FailedAuthentication,
    /// With the redacted reason.
    Unreadable(String),
}

/// By path and session.
pub(crate) type Ledger = HashMap<(String, String), Entry>;

/// A row of the ledger, as far as a catch-up needs it.
pub(crate) struct Entry {
    /// `None` asks for another reading.
    pub stamp: Option<i64>,
    pub excluded: bool,
}

/// The state of one place where eddy looks for history.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceReport {
    /// Whose history it is.
    pub agent: Agent,
    /// What is kept there, such as `conversations` or `memories`.
    pub holds: &'static str,
    /// The folder or database.
    pub path: Utf8PathBuf,
    /// Whether it is there.
    pub exists: bool,
    /// How many of its files or sessions are archived.
    pub conversations: u32,
    /// How many belong to excluded projects or were forgotten.
    pub left_out: u32,
    /// How many sealed files did not open.
    pub failed_authentication: u32,
    /// How many could not be read for another reason.
    pub unreadable: u32,
    /// Those files and sessions.
    pub problems: Vec<Problem>,
}

/// A file or session that could not be read.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub path: Utf8PathBuf,
    /// Whether it is a sealed file that is cut short, altered or under another key.
    pub failed_authentication: bool,
    /// Why, in words.
    pub reason: String,
}

impl Archive {
    pub fn ledger(&self) -> Result<Ledger> {
        let mut select =
            self.db.prepare("SELECT path, session, stamp, outcome = 'excluded' FROM sources")?;
        let rows = select.query_map([], |row| {
            let id = (row.get(0)?, row.get(1)?);
            Ok((id, Entry { stamp: row.get(2)?, excluded: row.get(3)? }))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn record(
        &self,
        id: &SourceId,
        location: &Location,
        stamp: Option<i64>,
        outcome: &Outcome,
    ) -> Result<()> {
        let (name, problem, key) = match outcome {
            Outcome::Archived(key) => ("archived", None, Some(key)),
            Outcome::Empty => ("empty", None, None),
            Outcome::Excluded => ("excluded", None, None),
            Outcome::Forgotten => ("forgotten", None, None),
            Outcome::FailedAuthentication => ("failed authentication", None, None),
            Outcome::Unreadable(reason) => ("unreadable", Some(reason), None),
        };
        let row =
            (id.path.as_str(), &id.session, location.path.as_str(), stamp, name, problem, key);
        self.db
            .prepare_cached("INSERT OR REPLACE INTO sources VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)")?
            .execute(row)?;
        Ok(())
    }

    pub fn has_read(&self, path: &Utf8Path) -> Result<bool> {
        let sql = "SELECT 1 FROM sources WHERE path = ?1 AND outcome NOT IN ('unreadable', 'failed authentication')";
        Ok(self.db.prepare_cached(sql)?.exists([path.as_str()])?)
    }

    pub fn strike(&self, path: &str, session: &str) -> Result<()> {
        let sql = "DELETE FROM sources WHERE path = ?1 AND session = ?2";
        self.db.prepare_cached(sql)?.execute((path, session))?;
        Ok(())
    }

    pub fn set_sources_digest(&self, digest: Option<i64>) -> Result<()> {
        self.db.execute("UPDATE state SET sources_digest = ?1", [digest])?;
        Ok(())
    }

    /// Has every source read again by the next catch-up.
    pub fn distrust_sources(&self) -> Result<()> {
        Ok(self.db.execute_batch(
            "UPDATE state SET sources_digest = NULL; UPDATE sources SET stamp = NULL",
        )?)
    }

    pub fn report(&self, location: &Location) -> Result<SourceReport> {
        let mut report = SourceReport {
            agent: location.agent.clone(),
            holds: location.format.holds,
            path: location.path.clone(),
            exists: location.path.exists(),
            conversations: 0,
            left_out: 0,
            failed_authentication: 0,
            unreadable: 0,
            problems: Vec::new(),
        };
        if !report.exists {
            return Ok(report);
        }
        let mut select = self
            .db
            .prepare_cached("SELECT outcome, path, problem FROM sources WHERE location = ?1")?;
        let mut rows = select.query([location.path.as_str()])?;
        while let Some(row) = rows.next()? {
            let failed_authentication = match row.get::<_, String>(0)?.as_str() {
                "failed authentication" => true,
                "unreadable" => false,
                other => {
                    report.conversations += u32::from(other == "archived");
                    report.left_out += u32::from(matches!(other, "excluded" | "forgotten"));
                    continue;
                }
            };
            report.failed_authentication += u32::from(failed_authentication);
            report.unreadable += u32::from(!failed_authentication);
            let reason = row.get::<_, Option<String>>(2)?;
            report.problems.push(Problem {
                path: row.get::<_, String>(1)?.into(),
                failed_authentication,
                reason: reason
                    .unwrap_or_else(|| "cut short, altered, or sealed with another key".to_owned()),
            });
        }
        Ok(report)
    }
}
