//! Devin's cloud sessions, as the editor caches them in `User/acp-messages/<uuid>.db`.
//!
//! A cache is a window on its session. It has no tokens, and no folder of this machine's.

mod index;
mod rows;

use std::path::Path;

use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value, json};

pub use self::index::{Cached, index};
use super::columns::json;
use super::{acp, session};
use crate::builder::{Builder, MAX_STEPS, Meta, TOO_MANY_STEPS};
use crate::json::{field, list};
use crate::sqlite::{Database, text};
use crate::text::{filled, first_filled};
use crate::{Agent, Body, Error, FileError, Options, Reading, Step, Tool};

/// Reads the cache at `path`, given the editor's [`index()`]. A repeat of a local session gives
/// no conversation.
///
/// # Errors
///
/// If the file is no such cache, or is past a limit.
pub fn read(
    path: impl AsRef<Path>,
    index: &[Cached],
    options: &Options,
) -> Result<Reading, FileError> {
    let path = path.as_ref();
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let listed = index.iter().find(|session| session.file == name);
    if listed.is_some_and(|session| !session.is_cloud) {
        return Ok(Reading::default());
    }
    Database::at(path)?.snapshot(|db| {
        let info = info(db)?;
        // A session that the index has dropped still shows by its address that it ran in the cloud.
        let address = acp::meta(&info, "url").as_str().and_then(|url| url.split_once("/sessions/"));
        let own_id = address.map(|(_, id)| format!("devin-{}", id.trim_end_matches('/')));
        let Some(id) = listed.map(|session| session.id.clone()).or(own_id) else {
            return Ok(Reading::default());
        };

        let mut builder = Builder::new(Agent::DEVIN);
        builder.head.aliases.extend(id.strip_prefix("devin-").map(str::to_owned));
        builder.head.aliases.push(name.to_string());
        builder.head.id = id;
        let messages = messages(db, &mut builder)?;
        rows::fill(&mut builder, messages, 0, options);
        for request in list(acp::meta(&info, "sessionPRs")) {
            add_pull_request(&mut builder, request);
        }
        builder.head.remote = builder.head.remote.take().or_else(|| remote(&info));
        let titles = [field(&info, &["title"]), listed.map_or("", |session| &session.title)];
        session::finish(builder, &first_filled(titles.map(str::to_owned)), options)
    })
}

fn info(db: &Connection) -> Result<Value, Error> {
    if !db.table_exists(None, "meta")? {
        return Ok(Value::Null);
    }
    let sql = "SELECT value FROM meta WHERE key = 'info'";
    Ok(db.query_row(sql, [], |row| Ok(json(row, "value"))).optional()?.unwrap_or_default())
}

/// The payloads in order, each with its `kind`.
fn messages(db: &Connection, builder: &mut Builder) -> Result<Vec<Value>, Error> {
    if !db.column_exists(None, "messages", "payload")? {
        return Err(Error::Decode("it lacks the table of a cached session".into()));
    }
    let mut statement = db.prepare("SELECT kind, payload FROM messages ORDER BY position")?;
    let (mut rows, mut messages) = (statement.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        let mut payload = json(row, "payload");
        if !payload.is_object() {
            builder.tally.torn();
            continue;
        }
        payload["kind"] = text(row, "kind").into();
        messages.push(payload);
        if messages.len() > MAX_STEPS {
            return Err(TOO_MANY_STEPS);
        }
    }
    Ok(messages)
}

/// The session's first repository. One that is given as `owner/name` is taken to be on GitHub.
fn remote(info: &Value) -> Option<String> {
    let repository = &acp::meta(info, "sessionRepos")[0];
    let name = repository.as_str().unwrap_or(field(repository, &["url", "name", "id"]));
    match name.matches('/').count() {
        0 => None,
        1 if !name.contains(':') => Some(format!("https://github.com/{name}")),
        _ => Some(name.to_owned()),
    }
}

/// The call that opened a pull request may lie outside the window.
fn add_pull_request(builder: &mut Builder, request: &Value) {
    let address = request.as_str().unwrap_or(field(request, &["url"]));
    let Some((repository, number)) = address.rsplit_once("/pull/") else { return };
    let head = &mut builder.head;
    head.remote = head.remote.take().or(Some(repository.to_owned()));
    head.branch = filled(field(request, &["headRef"]).to_owned()).or(head.branch.take());
    let tool = Tool {
        server: None,
        name: Tool::PULL_REQUEST.to_owned(),
        arguments: json!({ "number": number.parse::<u64>().ok() }),
        output: address.to_owned(),
    };
    let meta = Meta { id: Some(address.to_owned()), ..Meta::default() };
    builder.add(meta, [Step::new(Body::Tool(tool))]);
}
