//! Conversations as pages that need nothing but a browser, and the page that lists them.

mod chart;
mod content;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use askama::Template;
use eddy_quote as quote;
use jiff::civil::Date;
use trajectory_format::{Body, Conversation, ForeignPath, Form, Kind, TodoState};

use self::chart::Chart;
use crate::entry::Part;
use crate::marks::Mark;
use crate::outline::{self, Options, Outline};
use crate::signature::{INDEX_SIGNATURE, digest, signature};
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
    outline: Outline<'a>,
}

impl<'a> List<'a> {
    pub fn new(name: String, options: &'a Options) -> Self {
        Self { name, options, rows: Vec::new(), prompt_days: Vec::new() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Lists a conversation under `file`, and gives that file's content.
    pub fn add(&mut self, conversation: &Conversation, file: &str) -> String {
        let day = |time| self.options.zone.to_datetime(time).date();
        let prompts =
            conversation.steps.iter().filter(|step| step.stands() && step.kind() == Kind::Prompt);
        let project = ForeignPath::new(conversation.project.as_deref().unwrap_or_default());
        self.rows.push(Row {
            file: file.to_owned(),
            title: outline::title(conversation),
            agent: quote::one_line((self.options.agent_name)(&conversation.agent)),
            project: quote::line(project.name(), 40),
            extent: match conversation.form {
                Form::Memory => "memory".to_owned(),
                Form::Plan => "plan".to_owned(),
                _ if conversation.parent.is_some() => "sub-agent".to_owned(),
                _ => count(prompts.clone().count(), "prompt"),
            },
            date: conversation.updated.map(day),
            words: words(conversation),
        });
        self.prompt_days
            .extend(prompts.filter_map(|step| step.at.or(conversation.started)).map(day));
        render(&ConversationPage {
            signature: signature(conversation),
            index: &self.name,
            outline: Outline::of(conversation, self.options),
        })
    }

    pub fn page(&self) -> String {
        render(&IndexPage {
            signature: INDEX_SIGNATURE,
            rows: &self.rows,
            prompts: self.prompt_days.len(),
            chart: Chart::of(&self.prompt_days),
        })
    }
}

fn render(page: &impl Template) -> String {
    page.render().expect("a string takes any text")
}

/// What the search box looks through: each word once, in lower case.
fn words(conversation: &Conversation) -> String {
    let said = conversation.steps.iter().filter_map(|step| match &step.body {
        Body::Prompt { text }
        | Body::Reply { text }
        | Body::Memory { text }
        | Body::Plan { text, .. } => Some(text),
        Body::Command(run) => Some(&run.command),
        Body::Edit(edit) => Some(&edit.path),
        _ => None,
    });
    let about = conversation.project.iter().chain(&conversation.branch).chain([&conversation.id]);
    let texts: Vec<_> = said.chain(about).map(|text| quote::plain(text).to_lowercase()).collect();
    let words = texts.iter().flat_map(|text| text.split_whitespace());
    // Chinese and Japanese put no spaces between words.
    let words: BTreeSet<_> =
        words.filter(|word| word.len() <= WORD_BYTES || !word.is_ascii()).collect();
    Vec::from_iter(words).join(" ")
}
