//! Commands and edits across conversations, without loading any.

use eddy_shell::Verdict;
use jiff::Timestamp;
use rusqlite::Row;
use trajectory_format::{Body, Conversation, Kind};

use super::{Archive, Key, micros, timestamp};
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
    /// How a command ended; `None` for an edit.
    pub verdict: Option<Verdict>,
    /// Neither reverted nor on a side branch.
    pub stands: bool,
}

const SELECT: &str =
    "SELECT conversation, step, at, subject, cwd, exit_code, stands, kind FROM actions";

impl Archive {
    pub(super) fn write_actions(&self, key: Key, view: &Conversation) -> Result<()> {
        let mut add = self
            .db
            .prepare_cached("INSERT INTO actions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)")?;
        for (number, step) in (0_i64..).zip(&view.steps) {
            let (subject, cwd) = match &step.body {
                Body::Command(run) => (&run.command, run.cwd.as_deref()),
                Body::Edit(edit) => (&edit.path, None),
                _ => continue,
            };
            // Format 1 has no column for the verdict, so the exit code stands for it.
            let exit_code = match Verdict::of(step) {
                Some(Verdict::Passed) => Some(0),
                Some(Verdict::Failed) => Some(1),
                _ => None,
            };
            let at = micros(step.at.or(view.updated));
            add.execute((
                step.kind().name(),
                key,
                number,
                at,
                subject,
                cwd,
                exit_code,
                step.stands(),
            ))?;
        }
        Ok(())
    }

    /// The commands or edits of one conversation, in order.
    pub fn actions_of(&self, key: Key, kind: Kind) -> Result<Vec<Action>> {
        let mut select =
            self.db.prepare_cached(&format!("{SELECT} WHERE conversation = ?1 AND kind = ?2"))?;
        Ok(select.query_map((key, kind.name()), action)?.collect::<Result<_, _>>()?)
    }

    /// The commands or edits of all conversations whose subject is `wanted`, in each one's order.
    pub fn actions_where(
        &self,
        kind: Kind,
        mut wanted: impl FnMut(&str) -> bool,
    ) -> Result<Vec<Action>> {
        let mut select = self.db.prepare_cached(&format!("{SELECT} WHERE kind = ?1"))?;
        let found = select.query_map([kind.name()], |row| {
            wanted(row.get_ref(3)?.as_str()?).then(|| action(row)).transpose()
        })?;
        Ok(found.filter_map(Result::transpose).collect::<Result<_, _>>()?)
    }
}

fn action(row: &Row<'_>) -> rusqlite::Result<Action> {
    Ok(Action {
        conversation: row.get(0)?,
        step: row.get(1)?,
        at: timestamp(row.get(2)?),
        subject: row.get(3)?,
        cwd: row.get(4)?,
        verdict: match row.get::<_, Option<i32>>(5)? {
            _ if row.get_ref(7)?.as_str()? != Kind::Command.name() => None,
            Some(0) => Some(Verdict::Passed),
            Some(_) => Some(Verdict::Failed),
            None => Some(Verdict::Unknown),
        },
        stands: row.get(6)?,
    })
}
