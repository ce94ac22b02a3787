//! What the index holds of a step: one document, with the facts that ranking needs.

use std::borrow::Cow;

use eddy_archive::{Archive, Key};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde_json::Value;
use tantivy::TantivyDocument;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use trajectory_format::{Body, Kind, Step};

use crate::error::Result;

pub(super) const TOKENIZER: &str = "words";
pub(super) const TEXT: Field = Field::from_field_id(0);
pub(super) const CONVERSATION: Field = Field::from_field_id(1);

/// The columns, which follow `TEXT` in the schema.
pub(super) const COLUMNS: [&str; 4] = ["conversation", "shape", "day", "total_bytes"];

const DAY_SECONDS: i64 = 86_400;

/// The `kind` of a title's document.
const TITLE: u64 = Kind::ALL.len() as u64;

/// How many bits of the column `shape` hold the kind.
const KIND_BITS: u32 = 5;
const KIND_MASK: u64 = (1 << KIND_BITS) - 1;
const _: () = assert!(TITLE <= KIND_MASK);

pub(super) fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(TOKENIZER)
        .set_fieldnorms(false)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
    schema.add_u64_field(COLUMNS[0], FAST | INDEXED);
    for column in &COLUMNS[1..] {
        schema.add_u64_field(column, FAST);
    }
    schema.build()
}

/// What ranking needs of every document that matches.
#[derive(Clone, Copy)]
pub(crate) struct Facts {
    pub conversation: Key,
    pub step: u32,
    /// `None` for the title.
    pub kind: Option<Kind>,
    pub bytes: f32,
}

impl Facts {
    /// Takes the first two columns.
    pub(super) fn unpack([conversation, shape]: [u64; 2]) -> Self {
        Self {
            conversation: Key(conversation.cast_signed()),
            step: (shape >> 32) as u32,
            kind: Kind::ALL.get((shape & KIND_MASK) as usize).copied(),
            bytes: (shape as u32 >> KIND_BITS) as f32,
        }
    }
}

/// Step, length and kind in one number, since they are read together.
fn shape(step: u32, kind: u64, bytes: usize) -> u64 {
    u64::from(step) << 32 | (bytes as u64).min(u64::from(u32::MAX >> KIND_BITS)) << KIND_BITS | kind
}

/// The title's document, then the steps' in order, each with the length of its text.
pub(super) fn documents(archive: &Archive, key: Key) -> Result<Vec<(TantivyDocument, usize)>> {
    let mut documents = Vec::new();
    let mut add = |step, kind, at, text: &str| {
        let mut document = TantivyDocument::with_capacity(text.len() + 64);
        document.add_text(TEXT, text);
        let columns = [key.0.cast_unsigned(), shape(step, kind, text.len()), day(at)];
        for (field, value) in (CONVERSATION.field_id()..).zip(columns) {
            document.add_u64(Field::from_field_id(field), value);
        }
        if !text.is_empty() {
            documents.push((document, text.len()));
        }
    };
    let head = archive.stored_head(key)?;
    add(0, TITLE, head.started, head.title.as_deref().unwrap_or_default());
    archive.each_stored_step(key, 0, |number, step| {
        add(number, step.kind() as u64, step.at.or(head.updated), &searchable(&step));
    })?;
    let total_bytes = documents.iter().map(|(_, bytes)| *bytes as u64).sum();
    for (document, _) in &mut documents {
        document.add_u64(Field::from_field_id(CONVERSATION.field_id() + 3), total_bytes);
    }
    Ok(documents)
}

/// The date in UTC of a value of the column `day`.
pub(super) fn date(day: u64) -> Date {
    let midnight = Timestamp::from_second(day.cast_signed().saturating_mul(DAY_SECONDS));
    Offset::UTC.to_datetime(midnight.unwrap_or_default()).date()
}

fn day(at: Option<Timestamp>) -> u64 {
    u64::try_from(at.unwrap_or_default().as_second() / DAY_SECONDS).unwrap_or(0)
}

/// The text by which a step is found: all of it but the content of a file that was read.
pub(crate) fn searchable(step: &Step) -> Cow<'_, str> {
    let mut pieces: Vec<&str> = Vec::new();
    match &step.body {
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Thinking { text }
        | Body::Summary { text }
        | Body::Memory { text }
        | Body::Error { text } => pieces.push(text),
        Body::Command(run) => pieces.extend([&*run.command, &run.output]),
        Body::Edit(edit) => {
            pieces.extend([&*edit.path, trajectory_format::diff::hunks(&edit.diff)])
        }
        Body::Read(read) => pieces.push(&read.path),
        Body::Search(lookup) | Body::Web(lookup) => {
            pieces.extend([&*lookup.query, &lookup.target, &lookup.output])
        }
        Body::Plan { text, todos } => pieces.extend(
            [text].into_iter().chain(todos.iter().map(|todo| &todo.text)).map(String::as_str),
        ),
        Body::Unknown(unknown) => {
            unknown.fields.values().for_each(|field| strings(field, &mut pieces))
        }
        Body::Other(_) if step.is_emptied() => {}
        Body::Tool(call) | Body::Other(call) => {
            pieces.extend([call.server.as_deref().unwrap_or_default(), &call.name]);
            strings(&call.arguments, &mut pieces);
            pieces.push(&call.output);
        }
    }
    pieces.retain(|piece| !piece.is_empty() && *piece != eddy_quote::OMITTED);
    match pieces[..] {
        [only] => Cow::Borrowed(only),
        _ => Cow::Owned(pieces.join("\n")),
    }
}

fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, found)),
        _ => {}
    }
}
