//! What each source was like when it was last read.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::{Location, Skipped, Source};
use serde::Serialize;
use trajectory_format::Agent;

use super::connection::Db;
use super::summary::Key;
use crate::error::Result;

/// How the last reading of a source ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SourceOutcome {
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
pub(crate) type SourceRows = HashMap<(String, String), SourceRow>;

/// What a catch-up needs to know of a source's last reading.
#[derive(Clone, Copy)]
pub(crate) struct SourceRow {
    /// `None` asks for another reading.
    pub stamp: Option<i64>,
    pub is_excluded: bool,
    /// Set for a log that was excluded or forgotten: the hash of its start.
    pub left_out: Option<i64>,
    /// Set if it was archived: the versions of its reader and of the redaction rules, added up.
    pub version: Option<u32>,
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
    /// The files and sessions of which some rows were passed over.
    pub skipped: Vec<SkippedRows>,
}

/// The rows of one file or session that its reader could not use.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkippedRows {
    /// The file.
    pub path: Utf8PathBuf,
    /// How many, by cause.
    #[serde(flatten)]
    pub rows: Skipped,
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

impl Db {
    pub fn source_rows(&self) -> Result<SourceRows> {
        let sql = "SELECT path, session, stamp, outcome = 'excluded', iif(conversation, version, NULL),
                   iif(outcome IN ('excluded', 'forgotten') AND stamp NOT NULL, opening, NULL) FROM sources";
        let rows = self.rows(sql, [], |row| {
            let found = SourceRow {
                stamp: row.get(2)?,
                is_excluded: row.get(3)?,
                version: row.get(4)?,
                left_out: row.get(5)?,
            };
            Ok(((row.get(0)?, row.get(1)?), found))
        })?;
        Ok(rows.into_iter().collect())
    }

    /// `skipped` is redacted JSON.
    pub fn record(
        &self,
        source: &Source<'_>,
        stamp: Option<i64>,
        opening: Option<i64>,
        version: u32,
        outcome: &SourceOutcome,
        skipped: Option<&str>,
    ) -> Result<()> {
        let (name, problem, key) = match outcome {
            SourceOutcome::Archived(key) => ("archived", None, Some(key)),
            SourceOutcome::Empty => ("empty", None, None),
            SourceOutcome::Excluded => ("excluded", None, None),
            SourceOutcome::Forgotten => ("forgotten", None, None),
            SourceOutcome::FailedAuthentication => ("failed authentication", None, None),
            SourceOutcome::Unreadable(reason) => ("unreadable", Some(reason), None),
        };
        let (path, location) = (source.id.path.as_str(), source.location.path.as_str());
        let row = (
            path,
            &source.id.session,
            location,
            stamp,
            name,
            problem,
            key,
            version,
            skipped,
            opening,
        );
        self.run(
            "INSERT OR REPLACE INTO sources VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            row,
        )
        .map(drop)
    }

    /// Takes a source as read, with the outcome that it had.
    pub fn restamp(&self, source: &Source<'_>, stamp: i64) -> Result<()> {
        let sql = "UPDATE sources SET stamp = ?3 WHERE path = ?1 AND session = ?2";
        self.run(sql, (source.id.path.as_str(), &source.id.session, stamp)).map(drop)
    }

    /// Whether a file was read, and so is archived, excluded, forgotten or empty.
    pub fn has_read(&self, path: &Utf8Path) -> Result<bool> {
        Ok(self.outcome(path)?.is_some_and(|(outcome, _)| {
            !matches!(&*outcome, "unreadable" | "failed authentication")
        }))
    }

    /// Whether a file holds nothing that eddy should keep and has not kept.
    pub fn is_safe_to_lose(&self, path: &Utf8Path) -> Result<bool> {
        Ok(self.outcome(path)?.is_some_and(|(outcome, has_skipped)| match &*outcome {
            "archived" => !has_skipped,
            other => matches!(other, "excluded" | "forgotten"),
        }))
    }

    /// Whether a file was archived, or holds nothing that the user wants kept.
    pub fn needs_no_copy(&self, path: &Utf8Path) -> Result<bool> {
        Ok(self
            .outcome(path)?
            .is_some_and(|(outcome, _)| matches!(&*outcome, "archived" | "empty" | "forgotten")))
    }

    /// Has the next reading of this file take nothing back, since it may be older or shorter.
    pub fn detach_file(&self, path: &Utf8Path) -> Result<()> {
        self.write(|| {
            self.run("UPDATE copies SET origin = '' WHERE origin = ?1", [path.as_str()]).map(drop)
        })
    }

    pub fn remove_source(&self, path: &str, session: &str) -> Result<()> {
        self.remove_cursor(path)?;
        self.run("DELETE FROM sources WHERE path = ?1 AND session = ?2", (path, session)).map(drop)
    }

    pub fn set_sources_digest(&self, digest: Option<i64>) -> Result<()> {
        self.run("UPDATE state SET sources_digest = ?1", [digest]).map(drop)
    }

    /// Has every source read again by the next catch-up.
    pub fn distrust_sources(&self) -> Result<()> {
        self.write(|| {
            Ok(self.sql.execute_batch(
                "UPDATE state SET sources_digest = NULL; UPDATE sources SET stamp = NULL; DELETE FROM cursors",
            )?)
        })
    }

    /// The sources in a location that held an archived conversation: key, path and session.
    pub fn archived_sources(&self, location: &Location) -> Result<Vec<(Key, String, String)>> {
        // A source that was read again after its project was excluded no longer names its conversation.
        let sql = "SELECT conversation, path, session FROM sources WHERE location = ?1 AND conversation NOT NULL
                   UNION SELECT key, path, session
                   FROM conversations JOIN copies ON key = copies.conversation JOIN sources ON path = origin
                   WHERE location = ?1 AND outcome = 'excluded' AND session IN ('', id)";
        self.rows(sql, [location.path.as_str()], |row| row.try_into())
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
            skipped: Vec::new(),
        };
        if !report.exists {
            return Ok(report);
        }
        let sql = "SELECT outcome, path, problem, skipped FROM sources WHERE location = ?1";
        let rows = self.rows(sql, [location.path.as_str()], |row| {
            <(String, String, Option<String>, Option<String>)>::try_from(row)
        })?;
        for (outcome, path, reason, skipped) in rows {
            let path = Utf8PathBuf::from(path);
            if let Some(rows) = skipped.and_then(|json| serde_json::from_str(&json).ok()) {
                report.skipped.push(SkippedRows { path: path.clone(), rows });
            }
            match &*outcome {
                "archived" => report.conversations += 1,
                "excluded" | "forgotten" => report.left_out += 1,
                "unreadable" => {
                    report.unreadable += 1;
                    report.problems.push(Problem {
                        path,
                        failed_authentication: false,
                        reason: reason.unwrap_or_default(),
                    });
                }
                "failed authentication" => {
                    report.failed_authentication += 1;
                    let reason = "cut short, altered, or sealed with another key".to_owned();
                    report.problems.push(Problem { path, failed_authentication: true, reason });
                }
                _ => {}
            }
        }
        Ok(report)
    }

    /// How a file's last reading ended, and whether rows were passed over.
    fn outcome(&self, path: &Utf8Path) -> Result<Option<(String, bool)>> {
        let sql = "SELECT outcome, skipped NOT NULL FROM sources WHERE path = ?1 AND session = ''";
        Ok(self.rows(sql, [path.as_str()], |row| row.try_into())?.pop())
    }
}
