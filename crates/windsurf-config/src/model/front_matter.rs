//! The `---` header of rules, skills and workflows. It looks like YAML, but Cascade's own form
//! `globs: **/*.ts` is not valid YAML, so it is read line by line.

use config_edit::without_bom;

use super::flaw::{Flaw, FlawKind};

#[derive(Default)]
pub struct FrontMatter<'a> {
    entries: Vec<Entry<'a>>,
    pub body: &'a str,
    pub flaws: Vec<Flaw>,
}

struct Entry<'a> {
    key: &'a str,
    line: usize,
    /// What follows the colon, then each line that continues it; all trimmed.
    parts: Vec<&'a str>,
}

impl<'a> FrontMatter<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text = without_bom(text);
        let without_header = |flaws| Self { body: text, flaws, ..Self::default() };
        let ending = if text.contains('\n') { '\n' } else { '\r' };
        let mut offset = 0;
        let lines = text.split_inclusive(ending).inspect(|line| offset += line.len());
        let mut lines = lines.map(str::trim_end).zip(1..).filter(|(line, _)| !line.is_empty());
        let Some(("---", first)) = lines.next() else { return without_header(Vec::new()) };

        let mut header = Self::default();
        if first > 1 {
            header.doubt(
                first,
                "the agent may miss front matter that is not on the first line".into(),
            );
        }
        let closed = lines.any(|(line, number)| {
            if line != "---" {
                header.read_line(line, number);
            }
            line == "---"
        });
        if !closed {
            let message = "the front matter has no closing `---`";
            return without_header(vec![Flaw::new(FlawKind::Invalid, Some(first), message)]);
        }
        Self { body: &text[offset..], ..header }
    }

    fn read_line(&mut self, line: &'a str, number: usize) {
        let continues = line.starts_with([' ', '\t', '-', ']']) && !self.entries.is_empty();
        match (line.split_once(':'), self.entries.last_mut()) {
            _ if line.starts_with('#') => {}
            (_, Some(entry)) if continues => entry.parts.push(line.trim()),
            (Some((key, value)), _) => {
                let key = key.trim().trim_matches(['"', '\'']);
                self.entries.push(Entry { key, line: number, parts: vec![value.trim()] });
            }
            _ => self.doubt(number, "this line of the front matter is not `key: value`".into()),
        }
    }

    fn doubt(&mut self, line: usize, message: String) {
        self.flaws.push(Flaw::new(FlawKind::Doubtful, Some(line), message));
    }

    pub fn line(&self, key: &str) -> Option<usize> {
        self.entry(key).map(|entry| entry.line)
    }

    fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries.iter().rfind(|entry| entry.key.eq_ignore_ascii_case(key))
    }

    fn parts(&mut self, key: &str) -> Vec<&'a str> {
        let Some(entry) = self.entry(key) else { return Vec::new() };
        let (spelling, line, parts) = (entry.key, entry.line, entry.parts.clone());
        if spelling != key {
            self.doubt(line, format!("the agent may not read `{spelling}`; write `{key}`"));
        }
        parts
    }

    /// The value of `key` on one line, unless it is missing or empty.
    pub fn text(&mut self, key: &str) -> Option<String> {
        let parts = self.parts(key);
        let text = match parts.split_first()? {
            (style, lines) if style.starts_with(['|', '>']) => lines.join(" "),
            _ => scalar(&parts.join(" ")),
        };
        Some(text).filter(|text| !text.is_empty())
    }

    /// The value of `key` as a list, whether written with dashes, brackets or only commas.
    pub fn list(&mut self, key: &str) -> Vec<String> {
        let mut parts = self.parts(key);
        parts.retain(|part| !part.is_empty() && !part.starts_with('#'));
        let parts: Vec<_> = parts.into_iter().map(without_comment).collect();
        let joined = parts.join(" ");
        let items: Vec<String> = if joined.starts_with("- ") {
            parts.iter().map(|part| scalar(part.strip_prefix('-').unwrap_or(part))).collect()
        } else if let Some(inside) =
            joined.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))
        {
            split_at_commas(inside).map(scalar).collect()
        } else {
            vec![scalar(&joined)]
        };
        let items = items.iter().flat_map(|item| split_at_commas(item));
        items
            .map(|item| item.trim().trim_matches(['"', '\'']).to_owned())
            .filter(|item| !item.is_empty())
            .collect()
    }

    /// Whether `key` is written as a YAML list.
    pub fn is_list(&self, key: &str) -> bool {
        let mut parts = self.entry(key).into_iter().flat_map(|entry| &entry.parts);
        parts.find(|part| !part.is_empty()).is_some_and(|part| part.starts_with(['[', '-']))
    }
}

/// A header with the fields that have a value, then the body.
pub fn render<const N: usize>(fields: [(&str, Option<String>); N], body: &str) -> String {
    let lines = fields.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}\n", value?)));
    format!("---\n{}---\n\n{}\n", lines.collect::<String>(), body.trim())
}

/// Text as a YAML value. A JSON string is one.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn scalar(raw: &str) -> String {
    let raw = without_comment(raw.trim());
    let inside = |quote: char| raw.strip_prefix(quote)?.strip_suffix(quote);
    match (inside('"'), inside('\'')) {
        (Some(inside), _) => serde_json::from_str(raw).unwrap_or_else(|_| inside.to_owned()),
        (_, Some(inside)) => inside.replace("''", "'"),
        _ if matches!(raw, "null" | "~") => String::new(),
        _ => raw.to_owned(),
    }
}

fn without_comment(raw: &str) -> &str {
    let quoted = raw.trim_start_matches(['-', '[', ' ']).starts_with(['"', '\'']);
    let from = if quoted { raw.rfind(['"', '\'']).unwrap_or(0) } else { 0 };
    raw[from..].find(" #").map_or(raw, |at| raw[..from + at].trim_end())
}

/// Commas inside braces, as in `*.{js,ts}`, belong to the pattern.
fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    text.split(move |c| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    })
}
