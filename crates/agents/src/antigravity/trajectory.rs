//! A trajectory, whole in a sealed file or taken apart in a database.

use std::fs;

use camino::Utf8Path;
use trajectory_format::builder::Meta;
use trajectory_format::cascade::{self, MAX_FILE_BYTES};
use trajectory_format::protobuf::Message;
use trajectory_format::sqlite::Database;
use trajectory_format::{Actor, Body, Conversation, Error, Options, Origin, Reading, Step, unseal};

use super::project;
use super::schema::{SYSTEM_MESSAGE, Translation};
use super::tools::Tasks;
use crate::calls::Dialogue;
use crate::logs::steps::CallResult;

const TOO_LARGE: Error = Error::TooLarge { limit: MAX_FILE_BYTES, unit: "bytes" };

type Add = fn(&mut Translation, &[u8]);

const TABLES: [(&str, &str, Add); 4] = [
    ("gen_metadata", "SELECT data FROM gen_metadata ORDER BY idx", Translation::add_request),
    ("steps", "SELECT step_payload FROM steps ORDER BY idx", Translation::add_step),
    (
        "parent_references",
        "SELECT data FROM parent_references ORDER BY idx",
        Translation::add_reference,
    ),
    (
        "trajectory_metadata_blob",
        "SELECT data FROM trajectory_metadata_blob",
        Translation::add_metadata,
    ),
];

pub fn of_sealed_file(path: &Utf8Path, options: &Options) -> Result<Translation, Error> {
    if fs::metadata(path)?.len() > MAX_FILE_BYTES {
        return Err(TOO_LARGE);
    }
    let mut sealed = fs::read(path)?;
    let trajectory = Message::new(unseal(&mut sealed, options)?);
    if trajectory.is_empty() {
        return Err(Error::Decode("it is no protobuf message".into()));
    }
    Ok(Translation::of(&trajectory))
}

pub fn of_database(path: &Utf8Path) -> Result<Translation, Error> {
    Ok(Database::at(path)?.snapshot(|db| {
        let mut translation = Translation::default();
        for (table, sql, add) in TABLES {
            // The file is there before its tables are.
            if !db.table_exists(None, table)? {
                continue;
            }
            let mut query = db.prepare(sql)?;
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                add(&mut translation, row.get_ref(0)?.as_bytes().unwrap_or_default());
                if translation.size() as u64 > MAX_FILE_BYTES {
                    return Err(TOO_LARGE);
                }
            }
        }
        Ok(translation)
    })?)
}

/// Reads it as Cascade's, and then the calls whose results are only text as in a transcript.
pub fn read(
    mut translation: Translation,
    root: Option<&Utf8Path>,
    mut dialogue: Dialogue,
) -> Result<Reading, Error> {
    let Conversation { id, agent, .. } = dialogue.builder.head.head();
    let parent = dialogue.link(translation.parent.take());
    // A rewind refers to the conversation itself.
    let original = translation.originals.iter().rfind(|other| **other != id).cloned();
    let forked_from = dialogue.link(original);
    let mut decoded = cascade::read_plaintext(&translation.finish(&id), &id, dialogue.options)?;
    let mut conversation = decoded.conversation.take().unwrap_or_default();
    let steps = std::mem::take(&mut conversation.steps);
    // A fork copies its original's calls with their times, which are exact to the nanosecond.
    for call in conversation.calls.iter_mut().filter(|call| call.id.is_none()) {
        call.id = call.at.map(|at| format!("{at}.{}", call.usage.input_tokens));
    }
    dialogue.builder.head = Conversation { agent, parent, forked_from, ..conversation };

    let mut tasks = Tasks::default();
    for step in steps {
        let Step { at, depth, side_branch, status, actor, .. } = step;
        let meta = Meta { id: step.id.clone(), at, depth, side_branch, folder: None };
        let steps = match step.body {
            Body::Tool(tool) if tool.name == SYSTEM_MESSAGE => {
                tasks.message(&tool.output, meta, &mut dialogue);
                continue;
            }
            Body::Tool(tool) if tool.server.is_none() => {
                tasks.watch(&tool.output, dialogue.builder.next_slot());
                dialogue.steps(&tool.name, tool.arguments, CallResult::new(status, tool.output))
            }
            Body::Prompt { .. } if actor == Actor::System => {
                vec![step.with_origin(Origin::Program).with_actor(Actor::User)]
            }
            _ => vec![step],
        };
        dialogue.builder.add(meta, steps);
    }
    project::fill_in(&mut dialogue.builder, root);
    decoded.conversation = dialogue.finish()?.conversation;
    Ok(decoded)
}
