//! A chat of the CLI: blobs under their hashes, and a root blob that lists the messages in order.
//!
//! The row of facts also holds an encryption key, which is not read.

use std::collections::{HashMap, HashSet};

use camino::Utf8Path;
use rusqlite::Connection;
use trajectory_format::builder::{MAX_STEPS, MAX_TEXT_BYTES, Meta};
use trajectory_format::protobuf::Message;
use trajectory_format::sqlite::Database;
use trajectory_format::{Agent, Error, Options, Reading, Usage, path_from_uri};

use super::tools::VOCABULARY;
use super::{messages, rows};
use crate::calls::Dialogue;
use crate::logs::json::{Json, record};
use crate::sources::read_side_file;

record! {
    /// Those of the store's own row, and of `meta.json` beside it.
    #[serde(rename_all = "camelCase")]
    struct Facts {
        agent_id, name, title, created_at, created_at_ms, updated_at_ms, cwd, workspace_path,
        last_used_model, latest_root_blob_id, subagent_info,
    }
}
record! { #[serde(rename_all = "camelCase")] struct Blob { role, content, created_at, provider_options } }

pub fn read(agent: &Agent, path: &Utf8Path, options: &Options) -> Result<Reading, Error> {
    let beside = read_side_file(&path.with_file_name("meta.json"));
    let beside: Facts = Json::new(&beside).parse();
    Ok(Database::at(path)?.snapshot(|db| {
        if !db.table_exists(None, "blobs")? {
            return Ok(Reading::default());
        }
        let facts = rows::text(db, "SELECT value FROM meta WHERE key = ?", "0")?;
        let facts = from_hex(&facts).unwrap_or(facts);
        let facts: Facts = Json::new(&facts).parse();
        let root = rows::bytes(
            db,
            "SELECT data FROM blobs WHERE id = ?",
            &facts.latest_root_blob_id.text(),
        )?;
        let root = Message::new(&root);

        let folder = path.iter().nth_back(1).unwrap_or(path.as_str());
        let id = facts.agent_id.string().unwrap_or_else(|| folder.to_owned());
        let mut dialogue = Dialogue::new(agent, &id, &VOCABULARY, options);
        let parent = dialogue.link(facts.subagent_info.get("parentAgentId").string());
        let head = &mut dialogue.builder.head;
        head.parent = parent;
        head.title = beside.title.or(facts.name).string().filter(|title| title != "New Agent");
        head.started = beside.created_at_ms.or(facts.created_at).time();
        head.folders =
            root.all(9).map(|uri| path_from_uri(&String::from_utf8_lossy(uri))).collect();
        head.project =
            beside.cwd.or(facts.workspace_path).string().or(head.folders.first().cloned());

        let mut model = facts.last_used_model.string();
        let blobs = messages_of(db)?;
        for (id, blob, side_branch) in in_order(&blobs, &root) {
            let blob: Blob = Json::new(blob).parse();
            let meta = Meta {
                id: Some(id.into()),
                at: blob.created_at.time(),
                side_branch,
                ..Meta::default()
            };
            dialogue.builder.tally.row(meta.at);
            messages::add(&mut dialogue, &blob.role.text(), blob.content, &meta);
            dialogue.builder.check_limits()?;
            model = blob.provider_options.get("cursor").get("modelName").string().or(model);
        }
        // Its messages seldom have a time.
        let written = std::fs::metadata(path)?.modified()?.try_into().ok();
        dialogue.builder.head.updated = beside.updated_at_ms.time().or(written);
        dialogue.count_total(model, Usage::default());
        dialogue.finish()
    })?)
}

/// The id and the text of each blob that is a message, in the order in which they were written.
fn messages_of(db: &Connection) -> Result<Vec<(String, String)>, Error> {
    let mut query =
        db.prepare("SELECT CAST(id AS TEXT), data FROM blobs WHERE id NOT NULL ORDER BY rowid")?;
    let mut rows = query.query([])?;
    let (mut blobs, mut size) = (Vec::new(), 0);
    while let Some(row) = rows.next()? {
        let data = row.get_ref(1)?.as_bytes().unwrap_or_default();
        let text = if data.starts_with(b"{") { rows::json_text(data) } else { continue };
        if Json::new(&text).get("role").is_text() {
            size += text.len();
            blobs.push((row.get(0)?, text));
        }
        if size > MAX_TEXT_BYTES {
            return Err(rows::TOO_MUCH_TEXT);
        }
    }
    Ok(blobs)
}

/// The messages with their ids, and whether each is on a side branch.
///
/// Turns that the root does not list came before a summary, or else were rewound.
fn in_order<'a>(blobs: &'a [(String, String)], root: &Message) -> Vec<(&'a str, &'a str, bool)> {
    let by_id = HashMap::<_, _>::from_iter(blobs.iter().map(|(id, text)| (&**id, &**text)));
    let listed = root.all(1).filter_map(|id| by_id.get_key_value(&*to_hex(id)));
    let listed = Vec::from_iter(listed.map(|(&id, &text)| (id, text, false)).take(MAX_STEPS + 1));
    let known = HashSet::<_>::from_iter(listed.iter().map(|(id, ..)| *id));
    let are_earlier = listed.is_empty() || [6, 11, 13].into_iter().any(|summary| root.has(summary));
    // A message that was rewritten leaves a blob too, but no turn of its own.
    let mut is_in_turn = listed.is_empty();
    let unlisted = blobs.iter().filter(|(id, text)| {
        let is_listed = known.contains(&**id);
        if Json::new(text).get("role").text() == "user" {
            is_in_turn = !is_listed;
        }
        is_in_turn && !is_listed
    });
    let unlisted = Vec::from_iter(unlisted.map(|(id, text)| (&**id, &**text, !are_earlier)));
    if are_earlier { [unlisted, listed].concat() } else { [listed, unlisted].concat() }
}

fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn from_hex(text: &str) -> Option<String> {
    let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
    String::from_utf8((0..text.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()
}
