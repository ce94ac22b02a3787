//! Conversations as pages that need nothing but a browser, and the page that lists them.

mod chart;
mod content;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::LazyLock;

use askama::Template;
use eddy_quote as quote;
use jiff::civil::Date;
use trajectory_format::{Body, Conversation, ForeignPath, Form, Kind, Step, TodoState};

use self::chart::Chart;
use crate::entry::{Entry, Part};
use crate::marks::Mark;
use crate::outline::{Heading, Options, Outline};
use crate::signature::{INDEX_SIGNATURE, digest, signature};
use crate::steps::{self, LaterSteps};
use crate::text::diff_lines;
use crate::words::count;

const STYLE: &str = include_str!("../../templates/style.css");
const SCRIPT: &str = include_str!("../../templates/search.js");

/// Allows this style and this script, and nothing else.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    format!(
        "default-src 'none'; base-uri 'none'; form-action 'none'; \
         style-src 'sha256-{}'; script-src 'sha256-{}'",
        digest(STYLE),
        digest(SCRIPT)
    )
});

/// Longer words, such as encoded data, are left out of the search.
const WORD_BYTES: usize = 120;

/// The list of an export, which grows as its pages are made.
pub(crate) struct List<'a> {
    name: String,
    options: &'a Options,
    rows: Vec<Row>,
    prompt_days: Vec<Date>,
}

struct Row {
    file: String,
    title: String,
    agent: String,
    project: String,
    extent: String,
    date: Option<Date>,
    words: String,
}

#[derive(Template)]
#[template(path = "index.html")]
struct IndexPage<'a> {
    signature: &'a str,
    rows: &'a [Row],
    prompts: usize,
    chart: Option<Chart>,
}

#[derive(Template)]
#[template(path = "conversation.html")]
struct ConversationPage<'a> {
    signature: String,
    index: &'a str,
    outline: &'a Outline<'a>,
}

#[derive(Template)]
#[template(path = "step.html")]
struct StepPart<'a> {
    /// The turn that it starts.
    turn: Option<Heading>,
    entry: Entry<'a>,
}

impl<'a> List<'a> {
    pub fn new(name: String, options: &'a Options) -> Self {
        Self { name, options, rows: Vec::new(), prompt_days: Vec::new() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Lists a conversation under `file`, and writes that file's content.
    pub fn add(
        &mut self,
        out: &mut dyn Write,
        beginning: &Conversation,
        later: LaterSteps<'_>,
        file: &str,
    ) -> io::Result<()> {
        let day = |time| self.options.zone.to_datetime(time).date();
        let mut outline = Outline::of(beginning, self.options);
        let frame = ConversationPage {
            signature: signature(beginning),
            index: &self.name,
            outline: &outline,
        };
        let frame = frame.render().map_err(askama::Error::into_io_error)?;
        let (top, bottom) = frame.split_at(frame.rfind("\n</main>").unwrap_or(frame.len()));
        out.write_all(top.as_bytes())?;

        let (mut words, mut prompts) = (BTreeSet::new(), 0);
        for text in beginning.project.iter().chain(&beginning.branch).chain([&beginning.id]) {
            add_words(&mut words, text);
        }
        for (number, step) in steps::numbered(beginning, later) {
            if step.stands() && step.kind() == Kind::Prompt {
                prompts += 1;
                self.prompt_days.extend(step.at.or(beginning.started).map(day));
            }
            add_words(&mut words, searched(&step));
            StepPart { turn: outline.turn_at(&step), entry: Entry::of(number, &step) }
                .write_into(out)?;
        }
        write!(out, "{}{bottom}", if beginning.steps.is_empty() { "" } else { "\n</section>" })?;

        let project = ForeignPath::new(beginning.project.as_deref().unwrap_or_default());
        self.rows.push(Row {
            file: file.to_owned(),
            title: outline.title,
            agent: quote::one_line((self.options.agent_name)(&beginning.agent)),
            project: quote::line(project.name(), 40),
            extent: match beginning.form {
                Form::Memory => "memory".to_owned(),
                Form::Plan => "plan".to_owned(),
                _ if beginning.parent.is_some() => "sub-agent".to_owned(),
                _ => count(prompts, "prompt"),
            },
            date: beginning.updated.map(day),
            words: Vec::from_iter(words).join(" "),
        });
        Ok(())
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (prompts, chart) = (self.prompt_days.len(), Chart::of(&self.prompt_days));
        IndexPage { signature: INDEX_SIGNATURE, rows: &self.rows, prompts, chart }.write_into(out)
    }
}

/// The text of a step that the search box looks through.
fn searched(step: &Step) -> &str {
    match &step.body {
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Memory { text }
        | Body::Plan { text, .. } => text,
        Body::Command(run) => &run.command,
        Body::Edit(edit) => &edit.path,
        _ => "",
    }
}

/// The search box has each word once, in lower case.
fn add_words(words: &mut BTreeSet<String>, text: &str) {
    for word in quote::plain(text).to_lowercase().split_whitespace() {
        // Chinese and Japanese put no spaces between words.
        if (word.len() <= WORD_BYTES || !word.is_ascii()) && !words.contains(word) {
            words.insert(word.to_owned());
        }
    }
}
