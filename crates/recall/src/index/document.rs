//! What the index holds of a step: one document, with the facts that ranking needs.
//!
//! Documents are added and deleted by the block: a conversation's title, or some steps in a row.

use std::borrow::Cow;
use std::mem;
use std::ops::Bound;

use eddy_archive::{Archive, Key};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde_json::Value;
use tantivy::query::RangeQuery;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{TantivyDocument, Term};
use trajectory_format::{Body, Kind, Step};

use crate::error::Result;

pub(super) const TEXT: Field = Field::from_field_id(0);
pub(super) const CONVERSATION: Field = Field::from_field_id(1);
const BLOCK_BYTES: Field = Field::from_field_id(4);
const BLOCK: Field = Field::from_field_id(5);

/// The columns, which follow `TEXT` in the schema. Only a batch's first document has the last.
pub(super) const COLUMNS: [&str; 4] = ["conversation", "shape", "day", "block_bytes"];

/// How many steps share a block. A change has the steps before it in its block indexed again.
const BLOCK_STEPS: u32 = 64;

/// A block is handed over in batches, each of which ends when it has this much text.
const BATCH_BYTES: usize = 1 << 20;

/// A value of `BLOCK` that no block has, and that the first document of each batch has too.
const FIRST_IN_BATCH: u64 = 0;

const DAY_SECONDS: i64 = 86_400;

/// The `kind` of a title's document.
const TITLE: u64 = Kind::ALL.len() as u64;

/// How many bits of the column `shape` hold the kind.
const KIND_BITS: u32 = 5;
const KIND_MASK: u64 = (1 << KIND_BITS) - 1;
const _: () = assert!(TITLE <= KIND_MASK);

pub(super) fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_fieldnorms(false)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
    schema.add_u64_field(COLUMNS[0], FAST | INDEXED);
    for column in &COLUMNS[1..] {
        schema.add_u64_field(column, FAST);
    }
    schema.add_u64_field("block", INDEXED);
    schema.build()
}

/// The term of each document that has the length of its batch.
pub(super) fn first_in_batch() -> Term {
    Term::from_field_u64(BLOCK, FIRST_IN_BATCH)
}

/// Finds the documents that [`each_block`] makes anew: the title's, and those of the steps.
pub(super) fn outdated(key: Key, first_step: u32) -> (Term, RangeQuery) {
    let term = |step| Term::from_field_u64(BLOCK, block(key, step));
    let [first, last] = [first_step, u32::MAX].map(|step| Bound::Included(term(Some(step))));
    (term(None), RangeQuery::new(first, last))
}

/// The block of a step, or of the title.
fn block(key: Key, step: Option<u32>) -> u64 {
    key.0.cast_unsigned() << 32 | u64::from(step.map_or(0, |step| step / BLOCK_STEPS + 1))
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
    /// Its place in its conversation. The title comes before the first step.
    pub fn place(&self) -> u32 {
        self.step + u32::from(self.kind.is_some())
    }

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

/// A step or a title.
pub(super) struct StepDocument {
    /// The value of `TEXT`.
    pub text: String,
    /// The values of all other fields.
    pub numbers: TantivyDocument,
}

/// The length of the text of some documents.
pub(super) fn bytes_of(documents: &[StepDocument]) -> usize {
    documents.iter().map(|document| document.text.len()).sum()
}

/// Visits, in batches, the title's block and those from the one that holds `first_step` on.
pub(super) fn each_block(
    archive: &Archive,
    key: Key,
    first_step: u32,
    mut visit: impl FnMut(Vec<StepDocument>),
) -> Result<()> {
    let mut finish = |mut documents: Vec<StepDocument>| {
        let bytes = bytes_of(&documents) as u64;
        if let Some(first) = documents.first_mut() {
            first.numbers.add_u64(BLOCK_BYTES, bytes);
            first.numbers.add_u64(BLOCK, FIRST_IN_BATCH);
            visit(documents);
        }
    };
    let document = |step: Option<u32>, kind, at, text: Cow<'_, str>| {
        if text.is_empty() {
            return None;
        }
        let mut numbers = TantivyDocument::with_capacity(64);
        let columns = [key.0.cast_unsigned(), shape(step.unwrap_or(0), kind, text.len()), day(at)];
        for (field, value) in (CONVERSATION.field_id()..).zip(columns) {
            numbers.add_u64(Field::from_field_id(field), value);
        }
        numbers.add_u64(BLOCK, block(key, step));
        Some(StepDocument { text: text.into_owned(), numbers })
    };
    let head = archive.stored_head(key)?;
    let mut documents = Vec::from_iter(document(
        None,
        TITLE,
        head.started,
        head.title.as_deref().unwrap_or_default().into(),
    ));
    archive.each_stored_step(key, first_step / BLOCK_STEPS * BLOCK_STEPS, |number, step| {
        if number.is_multiple_of(BLOCK_STEPS) || bytes_of(&documents) >= BATCH_BYTES {
            finish(mem::take(&mut documents));
        }
        // Unlike its end, a conversation's start stays as it is while it grows.
        let at = step.at.or(head.started).or(head.updated);
        documents.extend(document(Some(number), step.kind() as u64, at, searchable(&step)));
    })?;
    finish(documents);
    Ok(())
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
        _ if asks_eddy(step) => {}
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Thinking { text }
        | Body::Summary { text }
        | Body::Memory { text }
        | Body::Error { text } => pieces.push(text),
        Body::Command(run) => pieces.extend([&*run.command, &run.output, &run.description]),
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
        _ => {}
    }
    pieces.retain(|piece| !piece.is_empty() && *piece != eddy_quote::OMITTED);
    match pieces[..] {
        [only] => Cow::Borrowed(only),
        _ => Cow::Owned(pieces.join("\n")),
    }
}

/// A question to eddy has the words that it asks for, and would be its own best answer.
fn asks_eddy(step: &Step) -> bool {
    match &step.body {
        Body::Tool(call) => call.server.as_deref() == Some("eddy") && call.name != "remember",
        Body::Command(run) => {
            (run.output.is_empty() || run.output == eddy_quote::OMITTED)
                && run.command.contains("eddy")
                && eddy_shell::CommandLine::parse(&run.command).only_prints_from("eddy")
        }
        _ => false,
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
