//! Edits of TOML. `toml_edit` drops carriage returns when it prints, so only its spans are used.
//!
//! A new table goes at the end of the file under a header of its own, and a new key on a line of
//! its own. Inside an inline table, either becomes its last member. No table is reshaped.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, InlineTable, Item, Table};

use crate::error::Error;
use crate::mask::{self, Place};
use crate::text::{append_paragraph, newline, remove_paragraph};
use crate::tree::{Key, Tree};

pub struct Editor<'a>(pub &'a mut String);

impl Tree for Editor<'_> {
    fn get(&self, path: &[Key]) -> Result<Option<Value>, Error> {
        Ok(find(&parse(self.0)?, path).map(plain))
    }

    fn set(&mut self, path: &[Key], value: &Value) -> Result<(), Error> {
        let document = parse(self.0)?;
        let (parent, key) = path.split_at(path.len() - 1);
        let (newline, rendered) = (newline(self.0), render(value).to_string());
        let line = format!("{newline}{} = {rendered}", dotted(key));
        match find(&document, path) {
            Some(old) if plain(old) == *value => {}
            Some(Item::Value(old)) => {
                self.0.replace_range(old.span().unwrap_or_default(), &rendered)
            }
            Some(other) => return Err(malformed(self.0, other.span(), "this must be a value")),
            None => {
                if let Some((table, rest)) = inline_table_above(&document, path) {
                    add_member(self.0, table, rest, value);
                } else if let Some(section) =
                    table_at(&document, parent)?.and_then(|table| section(self.0, table))
                {
                    self.0.insert_str(section.end, &line);
                } else {
                    append_paragraph(self.0, &format!("[{}]{line}", dotted(parent)));
                }
            }
        }
        parse(self.0).map(drop)
    }

    fn remove(&mut self, path: &[Key]) -> Result<(), Error> {
        let document = parse(self.0)?;
        let Some(item) = find(&document, path) else { return Ok(()) };
        if let Some(value) = item.as_value().and_then(toml_edit::Value::span) {
            let parent = &path[..path.len() - 1];
            if let Some((table, [Key::Name(name)])) = inline_table_above(&document, path) {
                // An inline table at the top is never ours.
                if table.len() == 1 && parent.len() > 1 {
                    return self.remove(parent);
                }
                let key = table.key(name).and_then(toml_edit::Key::span);
                let key =
                    key.ok_or_else(|| malformed(self.0, item.span(), "this must be a plain key"))?;
                remove_member(self.0, key.start..value.end);
                return parse(self.0).map(drop);
            }
            if table_at(&document, parent)?.is_some_and(|table| table.len() == 1) {
                return self.remove(parent);
            }
            let line_above = self.0[..value.start].rsplit_once('\n').map_or("", |split| split.0);
            let start = line_above.strip_suffix('\r').unwrap_or(line_above).len();
            self.0.replace_range(start..line_end(self.0, value.end), "");
            return Ok(());
        }
        let mut tables = Vec::from_iter(table_at(&document, path)?);
        let mut sections = Vec::new();
        while let Some(table) = tables.pop() {
            sections.extend(section(self.0, table));
            for (_, member) in table {
                tables.extend(member.as_table());
                tables.extend(member.as_array_of_tables().into_iter().flatten());
            }
        }
        sections.sort_by_key(|section| section.start);
        for section in sections.into_iter().rev() {
            remove_paragraph(self.0, section);
        }
        Ok(())
    }
}

/// The text with its secrets [masked](mask::string), if it is TOML.
pub fn masked(text: &str) -> Option<String> {
    let mut strings = Vec::new();
    collect_masks(parse(text).ok()?.as_item(), Place::default(), &mut strings);
    strings.sort_by_key(|(span, _)| span.start);
    let mut text = text.to_owned();
    for (span, masked) in strings.into_iter().rev() {
        text.replace_range(span, &toml_edit::Value::from(masked).to_string());
    }
    Some(text)
}

fn collect_masks<'a>(
    item: &'a Item,
    mut place: Place<'a>,
    masks: &mut Vec<(Range<usize>, String)>,
) {
    if let Some(text) = item.as_str() {
        let masked = mask::string(place, text);
        if masked != text {
            masks.push((item.span().unwrap_or_default(), masked));
        }
    }
    for (name, member) in item.as_table_like().iter().flat_map(|table| table.iter()) {
        collect_masks(member, Place { parent: place.name, name, previous: "" }, masks);
    }
    for element in elements(item) {
        collect_masks(element, place, masks);
        place.previous = element.as_str().unwrap_or_default();
    }
}

fn parse(text: &str) -> Result<Document<String>, Error> {
    Document::parse(text.to_owned()).map_err(|error| {
        malformed(text, error.span(), &format!("not valid TOML: {}", error.message()))
    })
}

fn malformed(text: &str, span: Option<Range<usize>>, cause: &str) -> Error {
    let before = &text.as_bytes()[..span.unwrap_or_default().start];
    Error::Malformed { line: before.split(|&byte| byte == b'\n').count(), cause: cause.into() }
}

fn find<'d>(document: &'d Document<String>, path: &[Key]) -> Option<&'d Item> {
    path.iter().try_fold(document.as_item(), |item, key| match *key {
        Key::Name(name) => item.get(name),
        Key::Index(index) => item.get(index),
    })
}

/// The table at `path`, if there is one. It is an error if lines cannot be added to it.
fn table_at<'d>(document: &'d Document<String>, path: &[Key]) -> Result<Option<&'d Table>, Error> {
    for depth in 1..=path.len() {
        let Some(item) = find(document, &path[..depth]) else { return Ok(None) };
        let is_shorthand = |table: &Table| table.is_dotted() && depth == path.len();
        if item.as_table().is_none_or(is_shorthand) {
            let cause = format!("this must be written as the table `[{}]`", dotted(&path[..depth]));
            return Err(malformed(document.raw(), item.span(), &cause));
        }
    }
    Ok(find(document, path).and_then(Item::as_table))
}

/// The innermost item above `path`, if that is a table in braces, and the rest of the path.
fn inline_table_above<'d, 'p>(
    document: &'d Document<String>,
    path: &'p [Key<'p>],
) -> Option<(&'d InlineTable, &'p [Key<'p>])> {
    let mut above = (1..path.len()).rev().map(|depth| path.split_at(depth));
    let (item, rest) = above.find_map(|(start, rest)| Some((find(document, start)?, rest)))?;
    Some((item.as_inline_table().filter(|table| !table.is_dotted())?, rest))
}

/// Adds `value` at `path` below an inline table, in further inline tables if need be.
fn add_member(text: &mut String, table: &InlineTable, path: &[Key], value: &Value) {
    let nest = |inner, key| format!("{} = {{ {inner} }}", dotted(key));
    let (parents, key) = path.split_at(path.len() - 1);
    let member = parents.rchunks(1).fold(format!("{} = {}", dotted(key), render(value)), nest);
    match table.get_values().into_iter().filter_map(|(_, value)| Some(value.span()?.end)).max() {
        Some(end) => text.insert_str(end, &format!(", {member}")),
        None => text.insert_str(table.span().unwrap_or_default().start + 1, &member),
    }
}

/// Removes a member of an inline table, with the comma before it on its line or else the one after.
fn remove_member(text: &mut String, mut member: Range<usize>) {
    const BLANKS: [char; 2] = [' ', '\t'];
    if let Some(before) = text[..member.start].trim_end_matches(BLANKS).strip_suffix(',') {
        member.start = before.len();
    } else if let Some(after) = text[member.end..].trim_start().strip_prefix(',') {
        member.end = text.len() - after.trim_start_matches(BLANKS).len();
    }
    text.replace_range(member, "");
}

/// From a table's header to the end of its last line. `None` if it has no header.
fn section(text: &str, table: &Table) -> Option<Range<usize>> {
    let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted())?;
    let ends = table.get_values().into_iter().filter_map(|(_, value)| Some(value.span()?.end));
    Some(header.start..line_end(text, ends.max().unwrap_or(header.end)))
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

fn dotted(path: &[Key]) -> String {
    let name = |key: &Key| match *key {
        Key::Name(name) => toml_edit::Key::new(name).to_string(),
        Key::Index(index) => index.to_string(),
    };
    path.iter().map(name).collect::<Vec<_>>().join(".")
}

fn elements(item: &Item) -> impl Iterator<Item = &Item> {
    (0..).map_while(|index: usize| item.get(index))
}

fn plain(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(name, member)| (name, plain(member))).collect();
    }
    match item.as_value() {
        Some(toml_edit::Value::String(text)) => text.value().as_str().into(),
        Some(toml_edit::Value::Integer(number)) => (*number.value()).into(),
        Some(toml_edit::Value::Float(number)) => (*number.value()).into(),
        Some(toml_edit::Value::Boolean(flag)) => (*flag.value()).into(),
        Some(toml_edit::Value::Datetime(time)) => time.value().to_string().into(),
        _ => elements(item).map(plain).collect(),
    }
}

/// TOML has no null, which becomes an empty string.
fn render(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into)
        }
        Value::String(text) => text.into(),
        Value::Array(elements) => elements.iter().map(render).collect(),
        Value::Object(members) => members.iter().map(|(name, one)| (name, render(one))).collect(),
    }
}
