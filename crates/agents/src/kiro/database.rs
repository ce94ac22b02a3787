//! The database of Kiro CLI before it had logs. Its other tables hold the login, and are not read.

use camino::Utf8Path;
use rusqlite::{Connection, OptionalExtension};
use trajectory_format::builder::Meta;
use trajectory_format::sqlite::{Database, Session};
use trajectory_format::{Agent, Error, Options, Reading, Usage};

use super::tools::{self, VOCABULARY};
use crate::calls::Dialogue;
use crate::logs::json::{Json, record};
use crate::logs::{self, steps};
use crate::sources::Store;

record! { struct State { conversation_id, history, next_message, model_info, latest_summary } }
record! { struct Exchange { user, assistant, request_metadata } }
record! { struct Said { message_id, prompt, content, tool_uses, tool_use_results } }
record! { struct ToolUse { id, tool_use_id, name, args, content, status } }

pub struct Conversations {
    agent: &'static Agent,
    database: Database,
}

impl Conversations {
    pub fn open(agent: &'static Agent, path: &Utf8Path) -> Result<Self, Error> {
        Ok(Self { agent, database: Database::at(path)? })
    }
}

/// A query for all conversations. The first table keeps one for each folder, which is its `key`.
fn rows(db: &Connection) -> Result<String, Error> {
    let mut queries = vec!["SELECT '' AS id, '' AS key, 0 AS updated_at, '' AS value WHERE 0"];
    for (table, query) in [
        ("conversations", "SELECT key, key, rowid, value FROM conversations"),
        (
            "conversations_v2",
            "SELECT conversation_id, key, updated_at, value FROM conversations_v2",
        ),
    ] {
        if db.table_exists(None, table)? {
            queries.push(query);
        }
    }
    Ok(queries.join(" UNION ALL "))
}

impl Store for Conversations {
    fn sessions(&self) -> Result<Vec<Session>, Error> {
        Ok(self.database.snapshot(|db| {
            let sql = format!(
                "SELECT CAST(id AS TEXT), max(updated_at), sum(octet_length(value)) FROM ({})
                 WHERE id != '' GROUP BY id",
                rows(db)?
            );
            let mut query = db.prepare(&sql)?;
            let sessions = query.query_map([], |row| Ok(Session::of_row(row.get(0)?, row)))?;
            Ok(sessions.collect::<Result<_, _>>()?)
        })?)
    }

    fn read(&self, session: &str, options: &Options) -> Result<Reading, Error> {
        let found: Option<(String, Vec<u8>)> = self.database.snapshot(|db| {
            let sql = format!(
                "SELECT CAST(key AS TEXT), CAST(ifnull(value, '') AS BLOB) FROM ({})
                 WHERE id = ?1 ORDER BY updated_at DESC",
                rows(db)?
            );
            Ok(db.query_row(&sql, [session], |row| row.try_into()).optional()?)
        })?;
        let (folder, value) = found.ok_or_else(|| Error::NoSession(session.to_owned()))?;
        logs::document(&value, |state| {
            let state: State = state.parse();
            let id = state.conversation_id.string().unwrap_or_else(|| session.to_owned());
            let mut dialogue = Dialogue::new(self.agent, &id, &VOCABULARY, options);
            dialogue.builder.head.project = Some(folder.clone());
            add_history(&mut dialogue, &state);
            dialogue.finish()
        })
    }
}

fn add_history(dialogue: &mut Dialogue, state: &State) {
    let summary = state.latest_summary.items().into_iter().find_map(Json::string);
    dialogue.say(&Meta::default(), summary.as_deref().and_then(steps::summary));
    let mut model = state.model_info.get("model_id").string();
    for exchange in state.history.items() {
        let Exchange { user, assistant, request_metadata } = match exchange.items()[..] {
            // Early versions wrote a pair.
            [user, assistant] => Exchange { user, assistant, ..Exchange::default() },
            _ => exchange.parse(),
        };
        add_input(dialogue, user);
        let at =
            request_metadata.get("stream_end_timestamp_ms").or(assistant.get("timestamp")).time();
        model = request_metadata.get("model_id").string().or(model);
        let said: Said = assistant.get("Response").or(assistant.get("ToolUse")).parse();
        dialogue.builder.tally.row(at);
        if !said.content.is_set() {
            dialogue.builder.tally.incomplete("exchange", "answer");
        }
        let meta = Meta { id: said.message_id.string(), at, ..Meta::default() };
        dialogue.say(&meta, steps::reply(&said.content.text()));
        for call in said.tool_uses.items().into_iter().map(Json::parse::<ToolUse>) {
            let meta = Meta { id: call.id.string(), ..meta.clone() };
            dialogue.call(meta, &call.name.text(), tools::reshaped(call.args.arguments()));
        }
    }
    add_input(dialogue, state.next_message);
    dialogue.count_total(model, Usage::default());
}

/// What was sent to the model: a prompt, the results of its calls, or both.
fn add_input(dialogue: &mut Dialogue, input: Json) {
    for variant in ["Prompt", "ToolUseResults", "CancelledToolUses"] {
        let said: Said = input.get("content").get(variant).parse();
        for result in said.tool_use_results.items().into_iter().map(Json::parse::<ToolUse>) {
            let parts = result.content.items().into_iter();
            let parts = Vec::from_iter(parts.map(|it| it.get("Text").or(it.get("Json")).shown()));
            let is_error = result.status.text() == "Error";
            dialogue.result(&result.tool_use_id.text(), tools::result(is_error, parts.join("\n")));
        }
        let meta = Meta { at: input.get("timestamp").time(), ..Meta::default() };
        dialogue.say(&meta, steps::prompt(&said.prompt.text()));
    }
}
