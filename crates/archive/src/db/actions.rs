//! Commands and edits across conversations, without loading any.

use eddy_shell::Verdict;
use jiff::Timestamp;
use rusqlite::Row;
use trajectory_format::{Body, Kind, Link, Step};

use super::connection::{Db, micros, timestamp};
use super::summary::Key;
use super::tombstones::link;
use crate::error::Result;

/// A command or an edit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Action {
    /// Its conversation.
    pub conversation: Key,
    /// Its number there.
    pub step: u32,
    /// The step's time, else the conversation's last.
    pub at: Option<Timestamp>,
    /// The command line, or the edited file's path.
    pub subject: String,
    /// The folder that a command ran in.
    pub cwd: Option<String>,
    /// How a command went. `None` for an edit.
    pub verdict: Option<Verdict>,
    /// Neither reverted nor on a side branch.
    pub stands: bool,
}

/// An action at an unknown time is as old as its conversation.
const SELECT: &str = "SELECT conversation, step, coalesce(at, (SELECT updated FROM conversations WHERE key = conversation)),
                      subject, cwd, verdict, stands FROM actions";

impl Db {
    /// Adds a step to the table if it is a command or an edit.
    pub(super) fn add_action(
        &self,
        key: Key,
        number: u32,
        step: &Step,
        verdict: Option<Verdict>,
        horizon: Timestamp,
    ) -> Result<()> {
        let (subject, cwd) = match &step.body {
            Body::Command(run) => (&run.command, run.cwd.as_deref()),
            Body::Edit(edit) => (&edit.path, None),
            _ => return Ok(()),
        };
        let at = micros(step.at.filter(|at| *at <= horizon));
        let row = (
            step.kind().name(),
            key,
            number,
            at,
            subject,
            cwd,
            verdict.map(Verdict::name),
            step.stands(),
        );
        self.run("INSERT INTO actions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", row).map(drop)
    }

    /// Judges every command again, by today's rules.
    pub fn remake_verdicts(&self) -> Result<()> {
        self.write(|| {
            for key in self.keys()? {
                self.each_step(key, 0, |number, step| {
                    let Some(verdict) = Verdict::of(&step) else { return Ok(()) };
                    let sql = "UPDATE actions SET verdict = ?3 WHERE conversation = ?1 AND step = ?2 AND verdict IS NOT ?3";
                    self.run(sql, (key, number, verdict.name())).map(drop)
                })?;
            }
            self.run("UPDATE state SET verdicts_version = ?1", [eddy_shell::VERSION]).map(drop)
        })
    }

    /// The commands or edits of one conversation, in order.
    pub fn actions_of(&self, key: Key, kind: Kind) -> Result<Vec<Action>> {
        self.rows(
            &format!("{SELECT} WHERE conversation = ?1 AND kind = ?2"),
            (key, kind.name()),
            action,
        )
    }

    /// The commands or edits of all conversations whose subject is `wanted`, in each one's order.
    pub fn actions_where(
        &self,
        kind: Kind,
        mut wanted: impl FnMut(&str) -> bool,
    ) -> Result<Vec<Action>> {
        let mut select = self.sql.prepare_cached(&format!("{SELECT} WHERE kind = ?1"))?;
        let found = select.query_map([kind.name()], |row| {
            wanted(row.get_ref(3)?.as_str()?).then(|| action(row)).transpose()
        })?;
        Ok(found.filter_map(Result::transpose).collect::<Result<_, _>>()?)
    }

    /// Each Markdown file that was edited, with a conversation that edited it. The first comes last.
    pub fn markdown_authors(&self) -> Result<Vec<(String, Link)>> {
        let sql = "SELECT id, agent, subject FROM actions JOIN conversations ON key = conversation
                   WHERE kind = 'edit' AND subject LIKE '%.md' ORDER BY at DESC";
        self.rows(sql, [], |row| Ok((row.get(2)?, link(row)?)))
    }
}

fn action(row: &Row<'_>) -> rusqlite::Result<Action> {
    Ok(Action {
        conversation: row.get(0)?,
        step: row.get(1)?,
        at: timestamp(row.get(2)?),
        subject: row.get(3)?,
        cwd: row.get(4)?,
        verdict: row.get_ref(5)?.as_str_or_null()?.and_then(|name| name.parse().ok()),
        stands: row.get(6)?,
    })
}
