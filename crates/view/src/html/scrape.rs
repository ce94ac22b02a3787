//! Lists and indexes a page from its own markup, when its conversation is not at hand.
//!
//! History is escaped in a page, so every `<` there opens one of eddy's tags.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use camino::Utf8Path;

use super::catalog::Row;
use super::passages::{Field, Passage};
use super::search::IndexWriter;
use crate::words::count;

/// Completes the `row` of the page at `path`. `None` if its id is one of the `forgotten`.
pub(super) fn page(
    path: &Utf8Path,
    mut row: Row,
    index: &mut IndexWriter,
    forgotten: &[String],
) -> io::Result<Option<Row>> {
    let lines = BufReader::new(File::open(path)?).split(b'\n').map_while(Result::ok);
    let mut lines = lines
        .map(|line| String::from_utf8_lossy(&line).into_owned())
        .skip_while(|line| !line.starts_with("<main"))
        .take_while(|line| !line.starts_with("</main>"));

    for line in lines.by_ref().take_while(|line| !line.starts_with("</header>")) {
        let value = match between(&line, "<dt>", "</dt>") {
            Some("Agent") => &mut row.agent,
            Some("Project") => &mut row.project,
            Some("Started") => &mut row.time,
            Some("Id") => &mut row.id,
            None if line.contains("<h1") => &mut row.title,
            _ => continue,
        };
        *value = text_of(between(&line, "<dd>", "</dd>").unwrap_or(&line)).trim().to_owned();
    }
    if forgotten.contains(&row.id) {
        return Ok(None);
    }

    let mut document = index.document(&row.key);
    document.add(&Passage::of_head(Field::Title, &row.title))?;
    document.add(&Passage::of_head(Field::Detail, &format!("{} {}", row.project, row.id)))?;
    let mut passage = Passage { step: None, label: "step", field: Field::Detail, text: "".into() };
    let mut is_prompt = false;
    for line in lines {
        if line.starts_with("<section") {
            is_prompt = line.contains("class=\"user\"");
        } else if line.starts_with("<h2>") {
            let time = between(&line, "<time>", "</time>");
            if is_prompt {
                row.count_prompt(time.and_then(|time| time.get(..10)).map(str::to_owned));
            }
            row.time = time.map_or(row.time, str::to_owned);
        } else {
            if let Some(number) = between(&line, " id=\"step-", "\"") {
                document.add(&passage)?;
                let field = if is_prompt { Field::Prompt } else { Field::Detail };
                passage = Passage { step: number.parse().ok(), field, text: "".into(), ..passage };
            }
            passage.text.to_mut().extend([&text_of(&line), "\n"]);
        }
    }
    document.add(&passage)?;
    row.text = document.finish()?;
    row.extent = count(row.prompts, "prompt");
    Ok(Some(row))
}

fn between<'a>(line: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(line.split_once(start)?.1.split_once(end)?.0)
}

/// Markup without its tags, and with the escapes of the templates and of Markdown undone.
fn text_of(markup: &str) -> String {
    let pieces = markup.split('<').map(|piece| piece.split_once('>').map_or(piece, |tag| tag.1));
    let escapes = [
        ("&#34;", "\""),
        ("&#39;", "'"),
        ("&#60;", "<"),
        ("&#62;", ">"),
        ("&quot;", "\""),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&#38;", "&"),
        ("&amp;", "&"),
    ];
    let text = pieces.collect::<Vec<_>>().join(" ");
    escapes.into_iter().fold(text, |text, (escape, character)| text.replace(escape, character))
}
