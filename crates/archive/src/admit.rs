//! The one way from a source's text to the archive.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem;

pub(crate) use eddy_agent_logs::Texts;
use eddy_redact::{Scrub, Scrubber};
use eddy_shell::CommandLine;
use serde_json::Value;
use trajectory_format::{Body, Conversation, Text};

/// All that is stored of a reading. The archive takes it only as a `Redacted<Record>`.
#[derive(Clone)]
pub(crate) struct Record {
    pub conversation: Conversation,
    /// The folders that it touched.
    pub visits: BTreeSet<String>,
}

impl Scrub for Record {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        Texts(&mut self.conversation).scrub(scrubber);
        Visits(&mut self.visits).scrub(scrubber);
    }
}

/// Lends the names of folders to the redactor.
pub(crate) struct Visits<'a>(pub &'a mut BTreeSet<String>);

impl Scrub for Visits<'_> {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        let visits = mem::take(self.0).into_iter().map(|mut folder| {
            scrubber.text(&mut folder);
            folder
        });
        *self.0 = visits.collect();
    }
}

/// Takes out escape codes and eddy's own words. It comes before redaction.
pub(crate) fn tidy(conversation: &mut Conversation) {
    for step in &mut conversation.steps {
        match &mut step.body {
            Body::Command(run)
                if run.exit_code.is_none_or(|code| code == 0) && only_asks_eddy(&run.command) =>
            {
                omit(&mut run.output);
            }
            Body::Tool(call) if call.server.as_deref() == Some("eddy") => omit(&mut call.output),
            _ => {}
        }
    }
    conversation.visit_texts(&mut |text| match text {
        Text::Plain(text) => tidy_text(text),
        Text::Json(value) => tidy_json(value),
    });
    conversation.steps.retain(|step| {
        !matches!(&step.body, Body::Prompt { text } | Body::Reply { text } | Body::Thinking { text } if text.is_empty())
    });
}

fn only_asks_eddy(line: &str) -> bool {
    line.contains("eddy") && CommandLine::parse(line).only_prints_from("eddy")
}

fn omit(output: &mut String) {
    if !output.is_empty() {
        eddy_quote::OMITTED.clone_into(output);
    }
}

fn tidy_text(text: &mut String) {
    for rewrite in [eddy_quote::without_escape_codes, eddy_quote::without_frames] {
        if let Cow::Owned(rewritten) = rewrite(text) {
            *text = rewritten;
        }
    }
}

fn tidy_json(value: &mut Value) {
    match value {
        Value::String(text) => tidy_text(text),
        Value::Array(items) => items.iter_mut().for_each(tidy_json),
        Value::Object(fields) => fields.values_mut().for_each(tidy_json),
        _ => {}
    }
}
