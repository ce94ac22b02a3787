//! The sentences that the writer of a Markdown message wrote.

use super::lexicon::Cues;
use super::pasted::{announces_paste, is_machine_line};
use super::sentence::Sentence;

/// The longest sentence that is quoted, in bytes. Longer ones are passed over, never cut.
pub(crate) const MAX_SENTENCE: usize = 500;

/// How much of a message is read, in bytes.
const MAX_MESSAGE: usize = 8000;

/// A line at least this long that stops in mid-sentence was wrapped.
const WRAPPED_LINE: usize = 55;

const ABBREVIATIONS: [&str; 9] =
    ["re.", "e.g.", "i.e.", "vs.", "cf.", "approx.", "incl.", "mr.", "dr."];

/// The sentences of `message`, without code, tables, headings and pasted text.
pub(crate) fn sentences(message: &str) -> Vec<Sentence> {
    let end = message.floor_char_boundary(MAX_MESSAGE);
    let whole_lines = message[..end].rfind('\n').filter(|_| end < message.len()).unwrap_or(end);
    let mut found = Vec::new();
    let mut heading = Cues::default();
    let mut opens_section = false;
    for block in blocks(&message[..whole_lines]) {
        let text = eddy_quote::one_line(&without_bold(&without_links(&block.text)));
        if block.form == Form::Heading {
            (heading, opens_section) = (Sentence::new(&text).cues(), true);
            continue;
        }
        if block.form == Form::Text && !opens_section {
            heading = Cues::default();
        }
        let mut above = heading;
        opens_section = false;
        let is_quotable =
            |text: &&str| text.len() <= MAX_SENTENCE && text.contains(char::is_alphanumeric);
        for text in split(&text).into_iter().filter(is_quotable) {
            let mut sentence = Sentence::new(text);
            (sentence.heading, sentence.precedes_gap) =
                (std::mem::take(&mut above), block.precedes_gap);
            sentence.is_item = block.form == Form::Item;
            if sentence.is_lead_in() && block.form == Form::Text {
                (heading, opens_section) = (sentence.cues(), true);
            }
            found.push(sentence);
        }
    }
    found
}

/// The whole sentences of `message` that `quote` lies in, so that "all tests pass" cannot be cut
/// out of "not all tests pass". `None` if it is not there, or they are too long to show.
pub(crate) fn sentences_around(quote: &str, message: &str) -> Option<String> {
    let quote = eddy_quote::one_line(&without_bold(quote));
    let parts: Vec<_> = sentences(message).into_iter().map(|sentence| sentence.text).collect();
    // Sentences of a script without spaces follow each other without one.
    let squeezed = |text: &str| text.replace(' ', "");
    let wanted = squeezed(&quote);
    let start = squeezed(&parts.concat()).find(&wanted).filter(|_| !wanted.is_empty())?;
    let mut end = 0;
    let mut touched = Vec::new();
    for part in parts {
        let begin = end;
        end += squeezed(&part).len();
        if begin < start + wanted.len() && end > start {
            touched.push(part);
        }
    }
    Some(touched.join(" ")).filter(|whole| whole.len() <= 2 * MAX_SENTENCE)
}

/// `text` without bold marks. In code, `**` may be part of a glob.
fn without_bold(text: &str) -> String {
    let parts = text.split('`').enumerate();
    let plain = parts
        .map(|(index, part)| if index % 2 == 0 { part.replace("**", "") } else { part.to_owned() });
    plain.collect::<Vec<_>>().join("`")
}

/// `text` with each Markdown link reduced to its label.
fn without_links(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("](")
        && let Some((lead, label)) = before.rsplit_once('[')
        && let Some((_, tail)) = after.split_once(')')
    {
        plain.extend([lead, label]);
        rest = tail;
    }
    plain + rest
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Heading,
    Item,
    Text,
}

struct Block {
    form: Form,
    text: String,
    precedes_gap: bool,
}

fn blocks(message: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut in_paste = false;
    let mut announced = false;
    let mut wrapped = false;
    let lines = unfenced(message);
    for (index, raw) in lines.iter().enumerate() {
        let line = raw.trim();
        let continues = std::mem::take(&mut wrapped);
        if line.is_empty() {
            in_paste = false;
            if *raw == FENCED {
                announced = false;
                mark_gap(&mut blocks);
            }
            continue;
        }
        let (form, text) = unmarked(line);
        let is_indented = raw.starts_with("    ") || raw.starts_with('\t');
        let is_code = form != Form::Item && !continues && is_indented;
        if std::mem::take(&mut announced)
            || is_code
            || line.starts_with('|')
            || is_machine_line(text)
        {
            // A bad list item spoils only itself.
            in_paste |= form != Form::Item;
            mark_gap(&mut blocks);
            continue;
        }
        // People often put their request right below what they pasted.
        if in_paste && (index + 1 < lines.len() || raw.starts_with(' ')) {
            continue;
        }
        match blocks.last_mut() {
            Some(block) if continues && form == Form::Text => block.text.extend([" ", text]),
            _ => blocks.push(Block { form, text: text.to_owned(), precedes_gap: false }),
        }
        announced = announces_paste(text);
        wrapped = form != Form::Heading
            && line.len() >= WRAPPED_LINE
            && line.is_ascii()
            && !line.ends_with(['.', '!', '?', ':'])
            && lines.get(index + 1).is_some_and(|next| carries_on(line, next.trim()));
    }
    blocks
}

fn mark_gap(blocks: &mut [Block]) {
    if let Some(last) = blocks.last_mut() {
        last.precedes_gap = true;
    }
}

/// People who write without capitals or full stops begin a new thought with a new line.
fn carries_on(line: &str, next: &str) -> bool {
    let last_word = line.rsplit(' ').next().unwrap_or_default();
    matches!(last_word, "the" | "a" | "to" | "of" | "and" | "or" | "in" | "with")
        || line.ends_with(',')
        || (!next.starts_with(char::is_uppercase) && next.contains(['.', '?', '!']))
}

/// Stands for a fenced or tagged block.
const FENCED: &str = "\u{c}";

/// The lines of `message`, with [`FENCED`] for each block between fences or tags.
fn unfenced(message: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    let mut lines = message.trim_start_matches('\u{feff}').trim_end().lines();
    while let Some(line) = lines.next() {
        let Some((before, closer)) = opener(line) else {
            kept.push(line);
            continue;
        };
        kept.extend([before, FENCED]);
        if !(closer.starts_with('<') && line.contains(&closer)) {
            lines.by_ref().find(|line| line.trim_end().ends_with(&closer));
        }
    }
    kept
}

/// If `line` opens a block: what stands before that, and how the block ends.
fn opener(line: &str) -> Option<(&str, String)> {
    for mark in ["```", "~~~", "\"\"\""] {
        if let Some(at) = line.find(mark) {
            let info = line[at..].trim_start_matches(&mark[..1]);
            let fence = &line[at..line.len() - info.len()];
            return (!info.contains(mark)).then(|| (&line[..at], fence.to_owned()));
        }
    }
    let (tag, _) = line.trim_start().strip_prefix('<')?.split_once('>')?;
    let name = tag.split(' ').next()?;
    // Editors wrap what they add in tags such as `<ide_selection>`; "<div> is empty" is prose.
    let is_wrapper = name.contains(['-', '_']) || line.trim().len() == tag.len() + 2;
    (name.starts_with(char::is_alphabetic) && is_wrapper && !tag.ends_with('/'))
        .then(|| ("", format!("</{name}>")))
}

/// The form of a line, and its text without the marks of that form.
fn unmarked(line: &str) -> (Form, &str) {
    let Some((mark, rest)) = line.split_once(' ') else {
        return (if is_bold(line) { Form::Heading } else { Form::Text }, line);
    };
    let is_number = mark
        .strip_suffix(['.', ')'])
        .is_some_and(|digits| digits.len() <= 2 && digits.parse::<u8>().is_ok());
    if mark.bytes().all(|byte| byte == b'#') {
        (Form::Heading, rest)
    } else if is_number || matches!(mark, "-" | "*" | "+" | "•" | "・") {
        (Form::Item, rest.trim_start().trim_start_matches("[ ] "))
    } else if is_bold(line) {
        (Form::Heading, line)
    } else {
        (Form::Text, line)
    }
}

/// A short bold line serves as a heading.
fn is_bold(line: &str) -> bool {
    let inner =
        line.trim_end_matches(':').strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
    inner.is_some_and(|inner| inner.split(' ').count() <= 3 && !inner.ends_with(['.', '!']))
}

/// Splits a paragraph after full stops, but not inside code or quotations.
fn split(paragraph: &str) -> Vec<&str> {
    let is_paired = |mark| paragraph.matches(mark).count() % 2 == 0;
    let (has_code, has_quotes) = (is_paired('`'), is_paired('"'));
    let (mut in_code, mut in_quote) = (false, false);
    let mut parts = Vec::new();
    let (mut start, mut end) = (0, 0);
    for word in paragraph.split_inclusive([' ', '。', '！', '？']) {
        end += word.len();
        in_code ^= has_code && word.matches('`').count() % 2 == 1;
        in_quote ^= has_quotes && word.matches('"').count() % 2 == 1;
        let bare = word.trim_end().trim_end_matches([')', '"', '”', '*', '_']);
        let stops = bare.ends_with(['.', '!', '?', '。', '！', '？'])
            && !bare.ends_with("...")
            && bare != "."
            && !ABBREVIATIONS.contains(&bare.trim_start_matches('(').to_lowercase().as_str());
        if (stops && !in_code && !in_quote) || end == paragraph.len() {
            parts.push(paragraph[start..end].trim());
            start = end;
        }
    }
    parts
}
