//! Reads what format 1 spelled into ids, as the relations that are now recorded.
//!
//! These are facts of a released format, so they name the agents of its time and never change.

use std::collections::BTreeMap;

use camino::Utf8Path;
use jiff::Timestamp;
use trajectory_format::{Agent, Form, Link};

use super::summary::Key;
use super::write::Writer;
use crate::draft::{Draft, Pager};
use crate::error::Result;

/// Writes each conversation again. Only its first page changes, since steps are spelled as before.
pub(super) fn migrate(writer: &mut Writer<'_>, last_written: Timestamp) -> Result<()> {
    let db = writer.db;
    db.run(
        "UPDATE forgotten SET until = ?1 WHERE agent = 'devin'",
        [last_written.as_microsecond()],
    )?;
    for key in db.column::<Key>("SELECT key FROM conversations ORDER BY form, key", [])? {
        let pager = db.pager(Pager::ROOM);
        let mut copies = db.copies(key, &pager)?;
        for copy in copies.values_mut() {
            upgrade(&mut copy.draft);
        }
        let sql = "UPDATE attachments SET generation = (SELECT generation + 1 FROM state)
                   WHERE (conversation, generation) IN (SELECT key, generation FROM conversations WHERE key = ?1)";
        db.run(sql, [key])?;
        let visits = writer.visits_of(&copies, &pager);
        writer.rewrite(key, &copies, pager, &[])?;
        writer.add_visits(key, &visits)?;
    }
    for project in db.column::<String>("SELECT DISTINCT project FROM notes", [])? {
        let folder = writer.workspace(&project, &[])?;
        db.run("UPDATE notes SET folder = ?2 WHERE project = ?1", (project, folder))?;
    }
    Ok(())
}

/// Nothing in an archive was forgotten after its file was last written.
pub(super) fn last_written(path: &Utf8Path, now: Timestamp) -> Timestamp {
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    modified.ok().and_then(|time| time.try_into().ok()).unwrap_or(now)
}

pub(super) fn reuses_names(agent: &Agent) -> bool {
    *agent == Agent::DEVIN
}

pub(super) fn upgrade(Draft { head: conversation, steps, .. }: &mut Draft) {
    let is_sub_agent = steps.iter().all(|step| step.depth > 0);
    let parent = match conversation.form {
        Form::Plan => conversation.id.strip_prefix("plan-"),
        _ => {
            conversation.id.rsplit_once("-of-").filter(|_| is_sub_agent).map(|(_, session)| session)
        }
    };
    conversation.parent =
        parent.map(|id| Link { agent: conversation.agent.clone(), id: id.to_owned() });
    if reuses_names(&conversation.agent) && conversation.form == Form::Dialogue {
        conversation.incarnation = conversation.started;
    }
    // An alias of a message's id, a dot and its time made a fork one with its original.
    let sent = |alias: &String| {
        let (_, time) = alias.rsplit_once('.').filter(|(id, _)| id.len() >= 20)?;
        Some((time.parse::<i64>().ok()?, alias.clone()))
    };
    let by_time: BTreeMap<_, _> = conversation.aliases.iter().filter_map(sent).collect();
    let mut openings = by_time.into_values();
    (conversation.opening, conversation.restarts) = (openings.next(), openings.collect());
}
