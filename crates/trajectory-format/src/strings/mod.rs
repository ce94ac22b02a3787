//! Finds every string in an unsealed file, also in fields that no reader declares.
//!
//! The wire format does not tell a string from a nested message. Most fields can be only one of
//! the two, since text seldom parses and messages have control bytes. One that can be both is
//! listed as both, with the bytes that would make it a message as its [`frame`](Text::frame). ASCII
//! can be written over all other characters of a text without changing the file's structure.

mod schema;

use std::ops::Range;

use self::schema::Place;
use crate::Error;
use crate::proto::wire::{self, DELIMITED, Field, VARINT};

/// How deeply messages may be nested.
pub const MAX_DEPTH: usize = 200;

/// The strings of a file, as ranges of its plaintext.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Strings {
    /// Each string, or each valid stretch of one that is not UTF-8.
    pub texts: Vec<Text>,
    /// The values of a repeated string, such as a command's arguments or a file's lines.
    pub lists: Vec<Vec<Range<usize>>>,
    /// The lines of one side of a diff, and of other lists of messages that hold one string.
    pub lines: Vec<Vec<Range<usize>>>,
    /// The key and the value of a map's entry.
    pub pairs: Vec<[Range<usize>; 2]>,
}

/// Valid UTF-8 in a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Text {
    /// Where it is.
    pub span: Range<usize>,
    /// What the schema says about it.
    pub role: Role,
    /// The characters that must not change, because they may be a message's keys and lengths.
    pub frame: Vec<Range<usize>>,
}

/// What the schema says about a [`Text`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "a filter must decide about each")]
pub enum Role {
    /// Nothing.
    Content,
    /// It is the editor's API key, a token, a device's fingerprint or the link that claims a site.
    Credential,
    /// It comes with those, or is a header of the server's response.
    Login,
}

impl Strings {
    /// Searches the plaintext of `cascade/<id>.pb`. The trajectory's ids are left out.
    ///
    /// # Errors
    ///
    /// If messages are nested deeper than [`MAX_DEPTH`].
    pub fn of_conversation(plaintext: &[u8]) -> Result<Self, Error> {
        Self::of(plaintext, Place::Trajectory)
    }

    /// Searches the plaintext of `memories/<id>.pb`. The memory's id is left out.
    ///
    /// # Errors
    ///
    /// If messages are nested deeper than [`MAX_DEPTH`].
    pub fn of_memory(plaintext: &[u8]) -> Result<Self, Error> {
        Self::of(plaintext, Place::Memory)
    }

    fn of(plaintext: &[u8], place: Place) -> Result<Self, Error> {
        let mut search = Search { plaintext, found: Self::default() };
        search.field(plaintext, place, 0)?;
        Ok(search.found)
    }
}

struct Search<'a> {
    plaintext: &'a [u8],
    found: Strings,
}

/// What a length-delimited field has turned out to be.
#[derive(Default)]
struct Shape {
    /// Set if it may be text.
    text: Option<Range<usize>>,
    /// Set if it may be a line of a diff: its text, and the byte that tells its side.
    line: Option<(Range<usize>, u8)>,
}

impl Search<'_> {
    fn field(&mut self, bytes: &[u8], place: Place, depth: usize) -> Result<Shape, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::TooLarge { limit: MAX_DEPTH as u64, unit: "levels of nesting" });
        }
        let fields = match place {
            Place::NoText => return Ok(Shape::default()),
            Place::Credential => None,
            _ => wire::fields(bytes),
        };
        let printable = || printable(bytes).filter(|_| place.is_open());
        let mut shape = Shape::default();
        match fields.map(|fields| (fields, printable())) {
            Some((fields, None)) => shape.line = self.message(&fields, place, depth)?,
            Some((fields, Some(text))) if is_likely_message(&fields) => {
                shape.line = self.message(&fields, place, depth)?;
                shape.text = Some(self.span(bytes));
                self.add(text, place, self.frame(text, &fields));
            }
            _ => {
                shape.text = str::from_utf8(bytes).ok().map(|_| self.span(bytes));
                bytes.utf8_chunks().for_each(|chunk| self.add(chunk.valid(), place, Vec::new()));
            }
        }
        Ok(shape)
    }

    /// Searches a message's fields, and returns what it is as a line of a diff.
    fn message(
        &mut self,
        fields: &[Field<'_>],
        place: Place,
        depth: usize,
    ) -> Result<Option<(Range<usize>, u8)>, Error> {
        let mut shapes = Vec::new();
        for field in fields.iter().filter(|field| field.wire_type == DELIMITED) {
            let shape = self.field(field.content, place.field(field.number), depth + 1)?;
            shapes.push((field.number, shape));
        }
        if place == Place::Command {
            // An old build keeps the program in field 1, apart from its arguments.
            let words = shapes.iter().filter(|(number, _)| matches!(number, 1 | 3));
            self.found.lists.push(words.filter_map(|(_, it)| it.text.clone()).collect());
            self.found.lists.pop_if(|words| words.len() < 2);
        }
        for repeated in shapes.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            let list: Vec<_> = repeated.iter().filter_map(|(_, it)| it.text.clone()).collect();
            if list.len() > 1 {
                self.found.lists.push(list);
            }
            // Side 1 was inserted and side 2 deleted.
            for other_side in [1, 2] {
                let lines = repeated.iter().filter_map(|(_, it)| it.line.clone());
                let side: Vec<_> = lines.filter(|it| it.1 != other_side).map(|it| it.0).collect();
                if side.len() > 1 && self.found.lines.last() != Some(&side) {
                    self.found.lines.push(side);
                }
            }
        }
        match &shapes[..] {
            [(1, Shape { text: Some(line), .. })] => {
                let side = fields.iter().find(|it| it.number == 2 && it.wire_type == VARINT);
                Ok(Some((line.clone(), side.and_then(|it| it.whole.last().copied()).unwrap_or(0))))
            }
            [(1, Shape { text: Some(key), .. }), (2, Shape { text: Some(value), .. })] => {
                self.found.pairs.push([key.clone(), value.clone()]);
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    fn add(&mut self, text: &str, place: Place, frame: Vec<Range<usize>>) {
        let role = match place {
            Place::Credential => Role::Credential,
            Place::Deployment if is_claim_link(text) => Role::Credential,
            Place::Login => Role::Login,
            _ => Role::Content,
        };
        if !text.is_empty() {
            self.found.texts.push(Text { span: self.span(text.as_bytes()), role, frame });
        }
    }

    /// The keys, lengths and varints of the `fields` that `text` parses as, in whole characters.
    fn frame(&self, text: &str, fields: &[Field<'_>]) -> Vec<Range<usize>> {
        let base = self.span(text.as_bytes()).start;
        let head = |field: &Field<'_>| {
            let start = self.span(field.whole).start - base;
            let end = start + field.whole.len() - field.content.len();
            base + text.floor_char_boundary(start)..base + text.ceil_char_boundary(end)
        };
        fields.iter().map(head).collect()
    }

    fn span(&self, part: &[u8]) -> Range<usize> {
        let start = part.as_ptr().addr() - self.plaintext.as_ptr().addr();
        start..start + part.len()
    }
}

/// The bytes as text, if they have no control characters but those that text often has.
fn printable(bytes: &[u8]) -> Option<&str> {
    let is_printable = |byte: &u8| *byte >= b' ' || b"\t\n\r\x1b".contains(byte);
    bytes.iter().all(is_printable).then(|| str::from_utf8(bytes).ok())?
}

/// Whether printable bytes that parse as these fields may really be a message.
///
/// A writer orders fields by number, except that it may put a `oneof` last. Text that parses by
/// chance is mostly a jumble of numbers.
fn is_likely_message(fields: &[Field<'_>]) -> bool {
    let descents = fields.windows(2).filter(|pair| pair[0].number > pair[1].number).count();
    descents <= 1 && fields.iter().any(|field| field.wire_type == DELIMITED)
}

fn is_claim_link(text: &str) -> bool {
    text.starts_with("http") && text.contains("claim") && !text.contains(char::is_whitespace)
}
