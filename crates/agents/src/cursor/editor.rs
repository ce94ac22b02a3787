//! The editor's store, which may have many gigabytes. Only ranges of its keys are ever read.

use camino::Utf8Path;
use rusqlite::Connection;
use trajectory_format::builder::MAX_TEXT_BYTES;
use trajectory_format::sqlite::{Database, Session};
use trajectory_format::{Agent, Error, Options, Reading};

use super::chat::{self, Chat, KEY_PREFIX};
use super::projects::Projects;
use super::rows;
use crate::logs::json::Json;
use crate::sources::Store;
use crate::workspaces;

const VALUE: &str = "SELECT value FROM cursorDiskKV WHERE key = ?";

/// Reading every chat's row at each change would cost hundreds of megabytes. So a revision is the
/// row's number, which is new whenever the editor replaces the row, and its size. For the 16 chats
/// that were written last it also covers the content, and the messages' numbers and sizes.
const REVISIONS: &str = "
    WITH chats AS MATERIALIZED (
        SELECT rowid AS number, substr(key, 14) AS id, octet_length(value) AS size
        FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'
    ), latest AS (SELECT number FROM chats ORDER BY number DESC LIMIT 16)
    SELECT id, number, size,
        CASE WHEN number IN latest THEN (SELECT value FROM cursorDiskKV WHERE rowid = number) END,
        CASE WHEN number IN latest THEN (
            SELECT total(rowid) || ' ' || total(octet_length(value)) FROM cursorDiskKV
            WHERE key > 'bubbleId:' || id || ':' AND key < 'bubbleId:' || id || ';'
        ) END,
        {updated}
    FROM chats";

/// Only a parent may record the relation. It was written at about the same time as its child.
const PARENTS: &str = "
    SELECT substr(key, 14), value FROM cursorDiskKV WHERE rowid IN (
        SELECT rowid FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'
        AND key != 'composerData:' || ?1
        ORDER BY abs(rowid - (SELECT rowid FROM cursorDiskKV WHERE key = 'composerData:' || ?1))
        LIMIT 16
    ) AND instr(value, ?1)";

pub struct Chats {
    agent: &'static Agent,
    database: Database,
    projects: Projects,
}

impl Chats {
    pub fn open(agent: &'static Agent, path: &Utf8Path) -> Result<Self, Error> {
        let projects = Projects::new(path.ancestors().nth(2).unwrap_or(path));
        Ok(Self { agent, database: Database::at(path)?, projects })
    }
}

impl Store for Chats {
    fn sessions(&self) -> Result<Vec<Session>, Error> {
        Ok(self.database.snapshot(|db| {
            if !db.table_exists(None, "cursorDiskKV")? {
                return Ok(Vec::new());
            }
            let updated = match db.column_exists(None, "composerHeaders", "lastUpdatedAt")? {
                true => "(SELECT lastUpdatedAt FROM composerHeaders WHERE composerId = chats.id)",
                false => "NULL",
            };
            let mut query = db.prepare(&REVISIONS.replace("{updated}", updated))?;
            let sessions = query.query_map([], |row| Ok(Session::of_row(row.get(0)?, row)))?;
            Ok(sessions.collect::<Result<_, _>>()?)
        })?)
    }

    fn read(&self, id: &str, options: &Options) -> Result<Reading, Error> {
        Ok(self.database.snapshot(|db| {
            let stored = rows::bytes(db, VALUE, &format!("{KEY_PREFIX}{id}"))?;
            let text = rows::json_text(&stored);
            let chat: Chat = Json::new(&text).parse();
            let mut dialogue = chat::dialogue(self.agent, id, options);
            if text.is_empty() && !stored.is_empty() {
                dialogue.builder.tally.torn();
            }
            let bubbles = bubbles_of(db, id)?;
            // A draft has no messages, and its project need not be looked for.
            if bubbles.is_empty() && chat.conversation.items().is_empty() {
                return dialogue.finish();
            }
            let parent = match chat.subagent_info.get("parentComposerId").string() {
                None => parent_of(db, id)?,
                recorded => recorded,
            };
            let mut folders = self.projects.folders(db, id, chat.workspace_identifier)?;
            if let Some(parent) = parent.as_ref().filter(|_| folders.is_empty()) {
                folders = self.projects.folders(db, parent, Json::default())?;
            }
            workspaces::assign(folders, &mut dialogue.builder.head);
            dialogue.builder.head.parent = dialogue.link(parent);
            let file = |key: &str| rows::text(db, VALUE, key).ok().filter(|text| !text.is_empty());
            chat::read(&chat, &bubbles, &file, dialogue)
        })?)
    }
}

/// The id and the JSON of each message that has a row.
fn bubbles_of(db: &Connection, chat: &str) -> Result<Vec<(String, String)>, Error> {
    let mut query = db.prepare_cached(
        "SELECT substr(key, length(?1) + 11), value FROM cursorDiskKV
         WHERE key > 'bubbleId:' || ?1 || ':' AND key < 'bubbleId:' || ?1 || ';' AND value NOT NULL",
    )?;
    let mut rows = query.query([chat])?;
    let (mut bubbles, mut size) = (Vec::new(), 0);
    while let Some(row) = rows.next()? {
        let text = rows::json_text(row.get_ref(1)?.as_bytes().unwrap_or_default());
        size += text.len();
        if size > MAX_TEXT_BYTES {
            return Err(rows::TOO_MUCH_TEXT);
        }
        bubbles.push((row.get(0)?, text));
    }
    Ok(bubbles)
}

fn parent_of(db: &Connection, child: &str) -> Result<Option<String>, Error> {
    let mut query = db.prepare_cached(PARENTS)?;
    let mut rows = query.query([child])?;
    while let Some(row) = rows.next()? {
        let text = rows::json_text(row.get_ref(1)?.as_bytes().unwrap_or_default());
        let chat: Chat = Json::new(&text).parse();
        let children = [chat.subagent_composer_ids, chat.sub_composer_ids].map(Json::items);
        if children.concat().iter().any(|id| id.text() == child) {
            return Ok(Some(row.get(0)?));
        }
    }
    Ok(None)
}
