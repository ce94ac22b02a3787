//! The lines of `providers.txt`, indexed at compile time by the bytes that a token must have.

use crate::text::{Text, is_alnum};

const TABLE: &str = include_str!("providers.txt");
const MOST_LINES: usize = 400;

#[derive(Clone, Copy)]
struct Line {
    /// Where it starts in [`TABLE`].
    start: u16,
    /// The next line with the same first byte; 0 ends the chain.
    next: u16,
    /// A token of this shape has `byte` at `offset`.
    offset: u8,
    byte: u8,
}

/// The first line for each first byte of a shape, and the lines.
static INDEX: ([u16; 256], [Line; MOST_LINES]) = {
    let table = TABLE.as_bytes();
    assert!(table.len() <= u16::MAX as usize);
    let (mut firsts, mut lines) =
        ([0; 256], [Line { start: 0, next: 0, offset: 0, byte: 0 }; MOST_LINES]);
    let (mut at, mut id) = (table.len() - 1, 0);
    while at > 0 {
        if table[at - 1] == b'\n' && table[at].is_ascii_graphic() && table[at] != b'#' {
            id += 1;
            let (offset, byte) = probe(table.split_at(at).1);
            lines[id] = Line { start: at as u16, next: firsts[table[at] as usize], offset, byte };
            firsts[table[at] as usize] = id as u16;
        }
        at -= 1;
    }
    (firsts, lines)
};

/// A byte at a fixed place in `shape`, as late in its opening as is simple to find.
const fn probe(shape: &[u8]) -> (u8, u8) {
    let (mut at, mut size) = (1, 0);
    if shape[0] != b'{' {
        while is_alnum(shape[at]) || shape[at] == b'_' || shape[at] == b'-' {
            at += 1;
        }
        return (at as u8 - 1, shape[at - 1]);
    }
    while is_alnum(shape[at]) {
        at += 1;
    }
    assert!(shape[at] == b'=', "a shape that opens with a class must give its exact size");
    while shape[at + 1] != b'}' {
        at += 1;
        size = size * 10 + (shape[at] - b'0');
    }
    assert!(shape[at + 2] != b'{' && shape[at + 2] != b'(', "and go on with a literal");
    (size, shape[at + 2])
}

/// The lines that may match at `at`, each with the rest of the table after it.
pub(super) fn candidates(text: &[u8], at: usize) -> impl Iterator<Item = &'static str> {
    let (firsts, lines) = &INDEX;
    let line = move |id: u16| (id != 0).then(|| lines[usize::from(id)]);
    let chain = move |first: u8| {
        std::iter::successors(line(firsts[usize::from(first)]), move |last| line(last.next))
    };
    chain(text[at])
        .chain(chain(b'{'))
        .filter(move |line| text.at(at + usize::from(line.offset)) == line.byte)
        .map(|line| &TABLE[usize::from(line.start)..])
}
