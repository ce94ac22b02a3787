//! The file store: a folder for each session, with `meta.json` and `log.jsonl`.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{BufReader, ErrorKind, Read};
use std::path::Path;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::forest::{Forest, Outline};
use super::session;
use crate::builder::{Builder, MAX_TEXT_BYTES};
use crate::jsonl::{self, MAX_LINE_BYTES, RowReader};
use crate::{Error, FileError, Options, Reading, json};

/// About what a node takes in memory, beside its message.
const NODE_BYTES: usize = 256;

/// Reads the session in `folder`. A hidden one, or one that has no log yet, gives no conversation.
///
/// # Errors
///
/// If `meta.json` is missing or no object, as while Devin rewrites it, or the log is past a limit.
pub fn read_folder(folder: impl AsRef<Path>, options: &Options) -> Result<Reading, FileError> {
    read_session(folder.as_ref(), options).map_err(|error| error.at(folder.as_ref()))
}

fn read_session(folder: &Path, options: &Options) -> Result<Reading, Error> {
    let Some(lines) = open(&folder.join("log.jsonl"))? else { return Ok(Reading::default()) };
    let mut facts = facts(folder)?;
    if facts["hidden"] == true || facts["hidden"] == 1 {
        return Ok(Reading::default());
    }
    if json::field(&facts, &["id"]).is_empty() {
        facts["id"] = folder.file_name().unwrap_or_default().to_string_lossy().into();
    }

    let mut log = Log::default();
    jsonl::read(BufReader::new(lines), &mut log)?;
    let Log { mut builder, nodes, bytes, .. } = log;
    if bytes > MAX_TEXT_BYTES {
        return Err(Error::TooLarge { limit: MAX_TEXT_BYTES as u64, unit: "bytes of messages" });
    }
    let mut forest = Forest::new(|id| Ok(nodes[&id].metadata.clone()));
    for (&id, Stored { parent, message_id, message, .. }) in &nodes {
        let (message_id, size) = (message_id.clone(), message.len() as i64);
        forest.add(Outline { row: id, id, parent: *parent, message_id, size })?;
    }
    let message = |id| Ok(json::parse(nodes[&id].message.as_bytes()).unwrap_or_default());
    forest.load(message, &mut builder.tally)?;
    let messages = forest.into_messages(facts["main_chain_id"].as_i64(), Vec::new())?;
    session::read(builder, &facts, messages, Vec::new(), options)
}

/// `None` if the file is not there. Opening a FIFO would wait for ever.
fn open(path: &Path) -> Result<Option<File>, Error> {
    match fs::metadata(path) {
        Ok(found) if found.is_file() => Ok(Some(File::open(path)?)),
        Ok(_) => Err(Error::Decode("one of its files is not a regular file".into())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

fn facts(folder: &Path) -> Result<Value, Error> {
    let mut bytes = Vec::new();
    if let Some(file) = open(&folder.join("meta.json"))? {
        file.take(MAX_LINE_BYTES as u64).read_to_end(&mut bytes)?;
    }
    let facts = json::parse(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&bytes)).ok();
    facts.filter(Value::is_object).ok_or_else(|| Error::Decode("it has no whole meta.json".into()))
}

#[derive(Default)]
struct Log {
    builder: Builder,
    nodes: BTreeMap<i64, Stored>,
    /// Most nodes repeat an earlier one's message, and share its text.
    texts: HashSet<Rc<str>>,
    bytes: usize,
}

struct Stored {
    parent: Option<i64>,
    message_id: Option<String>,
    message: Rc<str>,
    metadata: Value,
}

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(default)]
    kind: String,
    #[serde(borrow)]
    node: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Node<'a> {
    id: i64,
    parent_id: Option<i64>,
    #[serde(default)]
    metadata: Value,
    #[serde(borrow)]
    message: &'a RawValue,
}

#[derive(Deserialize)]
struct Named {
    message_id: String,
}

impl Log {
    fn add(&mut self, Node { id, parent_id, metadata, message }: Node<'_>) {
        if self.bytes > MAX_TEXT_BYTES {
            return;
        }
        let message = self.texts.get(message.get()).cloned().unwrap_or_else(|| {
            self.bytes += message.get().len();
            Rc::from(message.get())
        });
        self.bytes += NODE_BYTES;
        self.texts.insert(Rc::clone(&message));
        let message_id = serde_json::from_str(&message).ok().map(|it: Named| it.message_id);
        let metadata = json::arguments(metadata);
        let metadata = serde_json::json!({
            "summarized_from": metadata["summarized_from"].as_i64(),
            "is_system_prefix": metadata["is_system_prefix"] == true,
        });
        // Of a repeated id, the last line wins.
        self.nodes.insert(id, Stored { parent: parent_id, message_id, message, metadata });
    }
}

impl RowReader for Log {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let Line { kind, node } = serde_json::from_str(json)?;
        self.builder.tally.row(None);
        match &*kind {
            "node" => match node.and_then(|node| serde_json::from_str(node.get()).ok()) {
                Some(node) => self.add(node),
                None => self.builder.tally.incomplete("node", "message"),
            },
            // Progress, which a node repeats when it is final.
            "tool_call" | "tool_call_update" | "live_row" => {}
            other => self.builder.tally.unknown(other),
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}
