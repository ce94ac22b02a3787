//! What the index holds of a step: one document, with the facts that ranking needs.

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde_json::Value;
use tantivy::TantivyDocument;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use trajectory_format::{Body, Conversation, Kind, Step};

use super::Index;
use crate::{Key, quote};

pub(super) const TOKENIZER: &str = "words";
pub(super) const TEXT: Field = Field::from_field_id(0);
pub(super) const CONVERSATION: Field = Field::from_field_id(1);

/// The columns, which follow `TEXT` in the schema.
pub(super) const COLUMNS: [&str; 4] = ["conversation", "shape", "day", "total_bytes"];

const DAY_SECONDS: i64 = 86_400;

/// The `kind` of a title's document.
const TITLE: u64 = Kind::ALL.len() as u64;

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

impl Index {
    pub fn facts(&self, document: u32) -> Facts {
        let [conversation, shape] = self.columns(document, [0, 1]);
        Facts {
            conversation: Key(conversation.cast_signed()),
            step: (shape >> 32) as u32,
            kind: Kind::ALL.get(shape as usize & 0xf).copied(),
            bytes: (shape as u32 >> 4) as f32,
        }
    }

    /// In UTC.
    pub fn date(&self, document: u32) -> Date {
        let [day] = self.columns(document, [2]);
        let midnight = Timestamp::from_second(day.cast_signed().saturating_mul(DAY_SECONDS));
        Offset::UTC.to_datetime(midnight.unwrap_or_default()).date()
    }

    /// The length of all documents of its conversation.
    pub fn total_bytes(&self, document: u32) -> f32 {
        self.columns(document, [3])[0] as f32
    }
}

/// Step, length and kind in one number, since they are read together.
fn shape(step: u64, kind: u64, bytes: usize) -> u64 {
    step << 32 | (bytes as u64).min(0x0fff_ffff) << 4 | kind
}

/// The title's document, then the steps' in order.
pub(super) fn documents(
    key: Key,
    conversation: &Conversation,
) -> impl Iterator<Item = TantivyDocument> + '_ {
    let title = conversation
        .title
        .as_deref()
        .map(|title| (0, TITLE, conversation.started, Cow::Borrowed(title)));
    let steps = (0..).zip(&conversation.steps).map(|(number, step)| {
        (number, step.kind() as u64, step.at.or(conversation.updated), searchable(step))
    });
    let texts: Vec<_> =
        title.into_iter().chain(steps).filter(|(.., text)| !text.is_empty()).collect();
    let total_bytes = texts.iter().map(|(.., text)| text.len() as u64).sum();
    texts.into_iter().map(move |(step, kind, at, text)| {
        let mut document = TantivyDocument::with_capacity(text.len() + 64);
        document.add_text(TEXT, &text);
        let columns = [key.0.cast_unsigned(), shape(step, kind, text.len()), day(at), total_bytes];
        for (field, value) in (CONVERSATION.field_id()..).zip(columns) {
            document.add_u64(Field::from_field_id(field), value);
        }
        document
    })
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
    pieces.retain(|piece| !piece.is_empty() && *piece != quote::OMITTED);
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
