//! The one way from a source's text to the archive.

use std::borrow::Cow;

use eddy_redact::{Redacted, Redactor, Scrub, Scrubber};
use eddy_shell::CommandLine;
use serde_json::Value;
use trajectory_format::{Body, Conversation, Text};

use crate::quote;

/// A conversation that can be redacted. The archive takes nothing but `Redacted<Record>`.
pub(crate) struct Record(pub Conversation);

impl Scrub for Record {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        self.0.visit_texts(&mut |text| match text {
            Text::Plain(text) => scrubber.text(text),
            Text::Json(value) => scrubber.json(value),
        });
    }
}

/// Takes out escape codes, eddy's own words and secrets.
pub(crate) fn admit(mut conversation: Conversation, redactor: &Redactor) -> Redacted<Record> {
    for step in &mut conversation.steps {
        match &mut step.body {
            Body::Command(run)
                if only_asks_eddy(&run.command) && run.exit_code.is_none_or(|code| code == 0) =>
            {
                omit(&mut run.output);
            }
            Body::Tool(call) if call.server.as_deref() == Some("eddy") => omit(&mut call.output),
            _ => {}
        }
    }
    conversation.visit_texts(&mut |text| match text {
        Text::Plain(text) => tidy(text),
        Text::Json(value) => tidy_json(value),
    });
    conversation.steps.retain(|step| {
        !matches!(&step.body, Body::Prompt { text } | Body::Reply { text } | Body::Thinking { text } if text.is_empty())
    });
    redactor.scrub(Record(conversation))
}

fn omit(output: &mut String) {
    if !output.is_empty() {
        quote::OMITTED.clone_into(output);
    }
}

fn tidy(text: &mut String) {
    for rewrite in [quote::without_escape_codes, quote::without_frames] {
        if let Cow::Owned(rewritten) = rewrite(text) {
            *text = rewritten;
        }
    }
}

fn tidy_json(value: &mut Value) {
    match value {
        Value::String(text) => tidy(text),
        Value::Array(items) => items.iter_mut().for_each(tidy_json),
        Value::Object(fields) => fields.values_mut().for_each(tidy_json),
        _ => {}
    }
}

/// Whether all that a command line prints comes from eddy.
fn only_asks_eddy(command_line: &str) -> bool {
    command_line.contains("eddy") && CommandLine::parse(command_line).only_prints_from("eddy")
}
