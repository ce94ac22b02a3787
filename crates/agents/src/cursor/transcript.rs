//! A transcript: prompts, replies and calls, without results. Early ones are plain text.

use camino::Utf8Path;
use serde_json::{Map, Value};
use trajectory_format::builder::{Builder, Meta};
use trajectory_format::json::from_str;
use trajectory_format::jsonl::RowReader;
use trajectory_format::{Agent, Error, Options, Reading, Status};

use super::tools::VOCABULARY;
use super::{messages, slug};
use crate::calls::Dialogue;
use crate::logs;
use crate::logs::json::{Json, record};
use crate::logs::steps::{self, CallResult};
use crate::sources::{has_extension, read_side_file, stem};

pub const FOLDER: &str = "agent-transcripts";
pub const SUB_AGENTS: &str = "subagents";

record! { struct Row { role, r#type, message, error } }

pub fn read(agent: &Agent, path: &Utf8Path, options: &Options) -> Result<Reading, Error> {
    let mut log = Log(Dialogue::new(agent, stem(path), &VOCABULARY, options));
    if path.iter().nth_back(1) == Some(SUB_AGENTS) {
        log.0.builder.head.parent = log.0.link(path.iter().nth_back(2).map(str::to_owned));
    }
    let project = path.ancestors().find(|it| it.ends_with(FOLDER)).and_then(Utf8Path::parent);
    let trust =
        project.map(|it| read_side_file(&it.join(".workspace-trusted"))).unwrap_or_default();
    log.0.builder.head.project = Json::new(&trust).get("workspacePath").string();
    match has_extension(path, "txt") {
        true => add_text(&mut log.0, &read_side_file(path))?,
        false => logs::read(path, &mut log)?,
    }
    if let Some(slug) = project.and_then(Utf8Path::file_name)
        && log.0.builder.head.project.is_none()
    {
        log.0.builder.head.project =
            slug::among_paths(slug, &mut log.0.builder).or_else(|| slug::on_disk(slug));
    }
    log.0.finish()
}

struct Log<'a>(Dialogue<'a>);

impl RowReader for Log<'_> {
    fn row(&mut self, json: &str) -> serde_json::Result<()> {
        let row: Row = from_str(json)?;
        self.builder().tally.row(None);
        let meta = Meta::default();
        match &*row.role.or(row.r#type).text() {
            "turn_ended" => self.0.say(&meta, steps::error(&row.error.text())),
            role => messages::add(&mut self.0, role, row.message.get("content"), &meta),
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.0.builder
    }
}

/// Each turn opens with a line that names its speaker.
fn add_text(dialogue: &mut Dialogue, text: &str) -> Result<(), Error> {
    let lines = Vec::from_iter(text.lines());
    for turn in lines.chunk_by(|_, next| !matches!(*next, "user:" | "assistant:")) {
        dialogue.builder.tally.row(None);
        match turn {
            ["user:", rest @ ..] => {
                messages::add_input(dialogue, &rest.join("\n"), &Meta::default())
            }
            ["assistant:", rest @ ..] => add_answer(dialogue, rest),
            _ => {}
        }
        dialogue.builder.check_limits()?;
    }
    Ok(())
}

/// A marker opens a block, to which the indented lines below it belong.
fn add_answer(dialogue: &mut Dialogue, mut lines: &[&str]) {
    let is_marker = |line: &&str| ["[Thinking]", "[Tool "].iter().any(|it| line.starts_with(it));
    let meta = Meta::default();
    while let [first, rest @ ..] = lines {
        let is_prose =
            |line: &&str| is_marker(first) && !line.is_empty() && !line.starts_with([' ', '\t']);
        let length = rest.iter().position(|line| is_marker(line) || is_prose(line));
        let (block, after) = lines.split_at(1 + length.unwrap_or(rest.len()));
        lines = after;
        if let Some(name) = first.strip_prefix("[Tool call] ") {
            let steps =
                dialogue.steps(name, arguments(&block[1..]), CallResult::new(Status::Done, ""));
            dialogue.builder.add(meta.clone(), steps);
        } else if let Some(thought) = block.join("\n").strip_prefix("[Thinking]") {
            dialogue.say(&meta, steps::thinking(thought));
        } else if !is_marker(first) {
            dialogue.say(&meta, messages::reply(&block.join("\n")));
        }
    }
}

/// Each argument is a line `name: value`, and its value may go on in further lines.
fn arguments(lines: &[&str]) -> Value {
    let mut pairs: Vec<(&str, String)> = Vec::new();
    for line in lines {
        let pair = line.strip_prefix("  ").and_then(|it| it.split_once([':', '=']));
        let pair =
            pair.filter(|(name, _)| name.chars().all(|c| c.is_ascii_alphabetic() || c == '_'));
        match (pair, pairs.last_mut()) {
            (Some((name, value)), _) => pairs.push((name, value.trim_start().to_owned())),
            (None, Some((_, value))) => value.extend(["\n", line]),
            (None, None) => {}
        }
    }
    Map::from_iter(pairs.into_iter().map(|(name, value)| (name.into(), value.trim_end().into())))
        .into()
}
