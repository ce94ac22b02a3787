//! A stream loses the same secrets as a whole text, and holds back only what it must.

use std::cell::RefCell;
use std::io::{self, Read, Write};

use eddy_redact::Redactor;

use crate::fake::{Fake, look_alikes, secrets};

/// Gives one piece a read, and notes how much was written before each.
struct Pieces<'a, I> {
    pieces: I,
    output: &'a RefCell<Vec<u8>>,
    written: Vec<usize>,
}

impl<'p, I: Iterator<Item = &'p [u8]>> Read for Pieces<'_, I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.written.push(self.output.borrow().len());
        self.pieces.next().unwrap_or_default().read(buffer)
    }
}

struct Shared<'a>(&'a RefCell<Vec<u8>>);

impl Write for Shared<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The output, and its size after each piece.
fn streamed<'p>(pieces: impl Iterator<Item = &'p [u8]>) -> (String, Vec<usize>) {
    let output = RefCell::default();
    let mut input = Pieces { pieces, output: &output, written: Vec::new() };
    Redactor::new().redact_stream(&mut input, Shared(&output)).expect("memory takes any bytes");
    let written = input.written.split_off(1);
    (String::from_utf8(output.into_inner()).expect("UTF-8"), written)
}

fn by_line(text: &str) -> (String, Vec<usize>) {
    streamed(text.split_inclusive('\n').map(str::as_bytes))
}

#[test]
fn line_by_line_no_secret_is_left() {
    let mut fake = Fake::new(1);
    let is_left = |marked: &String| {
        let secret = marked.split(['⟦', '⟧']).nth(1).expect("a secret");
        let output = by_line(&(marked.replace(['⟦', '⟧'], "") + "\nafterwards\n")).0;
        secret.lines().any(|line| output.contains(line)) || !output.ends_with("\nafterwards\n")
    };
    let left: Vec<_> = secrets().map(|line| fake.fill(line)).filter(is_left).collect();
    assert!(left.is_empty(), "{left:#?}");
}

#[test]
fn line_by_line_look_alikes_are_kept() {
    let mut fake = Fake::new(2);
    for text in look_alikes().map(|line| fake.fill(line)) {
        assert_eq!(by_line(&text).0, text);
    }
}

#[test]
fn a_line_is_written_before_the_next_is_read() {
    let text =
        Fake::new(3).fill("started⏎commit «hex:64»⏎Password:⏎«weak»⏎{\"text\": \"a\", \"b\": 1}⏎");
    let (output, written) = by_line(&text);
    assert!(output.contains("Password:\n[redacted:password]\n"));
    let line_ends: Vec<_> = output.match_indices('\n').map(|(at, _)| at + 1).collect();
    assert_eq!(written, line_ends);
}

#[test]
fn a_key_waits_only_for_its_end() {
    let text = Fake::new(4).fill("«lines:3»⏎«base64:22»==⏎END_RSA PRIVATE KEY-----⏎");
    let (output, written) = by_line(&text);
    assert_eq!(output, Redactor::new().redact(&text));
    assert_eq!(written, [0, 0, 0, 0, output.len()]);
}

#[test]
fn a_heading_counts_for_every_row_of_a_long_block() {
    let mut fake = Fake::new(5);
    for (head, row) in
        [("id,name,password", "1,ann,«weak»"), ("kind: Secret⏎data:", "  a: «alnum:12»")]
    {
        let rows: String = (0..2000).map(|_| fake.fill(row) + "\n").collect();
        let text = fake.fill(head) + "\n" + &rows;
        let output = streamed(text.as_bytes().chunks(700)).0;
        assert_eq!(eddy_redact::markers(&output).count(), 2000);
    }
}

#[test]
fn a_found_value_goes_from_later_lines() {
    let filler = "nothing here\n".repeat(400);
    let output = by_line(&format!("PASSWORD=otter417\n{filler}seed otter417")).0;
    assert_eq!(output, format!("PASSWORD=[redacted:password]\n{filler}seed [redacted:password]"));
}

#[test]
fn an_endless_line_is_written_in_parts() {
    let text = Fake::new(6).fill(&format!("{} ghp_«alnum:36» ", "ééé ".repeat(3000))).repeat(210);
    let (output, written) = streamed(text.as_bytes().chunks(100_001));
    assert_eq!(output, Redactor::new().redact(&text));
    assert!(written[written.len() - 2] > 0);
}

#[test]
fn characters_may_be_split_or_invalid() {
    assert_eq!(streamed(b"\xc3\xa9 \xff\n\xc3".chunks(1)).0, "é \u{fffd}\n\u{fffd}");
}
