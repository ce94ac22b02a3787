//! Overwrites the secrets in a sealed file, so that every field keeps its place and its length.

mod json;
mod mask;

use std::collections::HashMap;
use std::ops::Range;

use eddy_redact::{Redactor, Scrub, Scrubber};
use serde_json::{Value, json};
use trajectory_format::strings::{Role, Strings};
use trajectory_format::{Body, Error, Options, Step, cascade, seal, unseal};

use self::mask::Mask;

pub(super) fn conversation(sealed: &[u8], redactor: &Redactor) -> Result<Vec<u8>, Error> {
    let read = cascade::read(&mut sealed.to_vec(), "", &Options::default());
    let steps = read.map(|conversation| conversation.steps).unwrap_or_default();
    redact(sealed, Strings::of_conversation, &steps, redactor)
}

pub(super) fn memory(sealed: &[u8], redactor: &Redactor) -> Result<Vec<u8>, Error> {
    redact(sealed, Strings::of_memory, &[], redactor)
}

fn redact(
    sealed: &[u8],
    search: fn(&[u8]) -> Result<Strings, Error>,
    steps: &[Step],
    redactor: &Redactor,
) -> Result<Vec<u8>, Error> {
    let mut buffer = sealed.to_vec();
    let plaintext = unseal(&mut buffer, &Options::default())?;
    let strings = search(plaintext)?;
    let passages = redactor.scrub(Passages::gather(plaintext, &strings, steps)).into_inner();

    let mut mask = Mask::new(plaintext);
    passages.mark(plaintext, &mut mask);
    for text in strings.texts.iter().filter(|text| text.role != Role::Content) {
        mask.mark(text.span.clone());
    }
    let redacted = mask.apply(&strings.texts);
    Ok(if redacted == plaintext { sealed.to_vec() } else { seal(&redacted, &Options::default()) })
}

/// A file's strings in the forms that the redactor judges: alone, joined, and as JSON.
#[derive(Default)]
struct Passages {
    texts: Vec<Passage>,
    values: Vec<Structured>,
    /// The commands and tool calls that printed each output.
    commands: HashMap<String, Vec<String>>,
}

/// A text, which the redactor changes, and each run of strings that it was joined from.
struct Passage {
    text: String,
    occurrences: Vec<Vec<Range<usize>>>,
    /// The commands that printed it.
    commands: Vec<String>,
}

/// A JSON value before and after the redactor.
struct Structured {
    before: Value,
    after: Value,
    origin: Origin,
}

enum Origin {
    /// It was parsed from each of these strings.
    Documents(Vec<Range<usize>>),
    /// It was built from these strings.
    Fields(Vec<Range<usize>>),
}

impl Passages {
    fn gather(plaintext: &[u8], strings: &Strings, steps: &[Step]) -> Self {
        let text = |span: &Range<usize>| text_at(plaintext, span);
        let mut passages = Self::default();
        steps.iter().for_each(|step| passages.add_step(step));

        // Each request to the model repeats the conversation so far, so most strings occur often.
        let mut distinct: HashMap<&str, Vec<Range<usize>>> = HashMap::new();
        for found in &strings.texts {
            distinct.entry(text(&found.span)).or_default().push(found.span.clone());
            if found.role == Role::Credential {
                passages.add_value(json!({"api_key": text(&found.span)}), Origin::Fields(vec![]));
            }
        }
        for (text, spans) in distinct {
            if let Some(value) = json::parse(text) {
                passages.add_value(value, Origin::Documents(spans.clone()));
            }
            passages.add_text(text.to_owned(), spans.into_iter().map(|span| vec![span]).collect());
        }
        for lines in strings.lines.iter().chain(&strings.lists) {
            passages.add_text(joined(plaintext, lines), vec![lines.clone()]);
        }
        for list in &strings.lists {
            passages.add_value(list.iter().map(text).collect(), Origin::Fields(list.clone()));
        }
        for [key, value] in &strings.pairs {
            let origin = Origin::Fields(vec![value.clone()]);
            passages.add_value(json!({text(key): text(value)}), origin);
        }
        passages
    }

    /// A reader joins what lies in several fields, such as an old build's program and arguments.
    fn add_step(&mut self, step: &Step) {
        let (command, output) = match &step.body {
            Body::Command(run) => (run.command.clone(), &run.output),
            Body::Tool(call) => (format!("{} {}", call.name, call.arguments), &call.output),
            _ => return,
        };
        self.commands.entry(output.trim().to_owned()).or_default().push(command.clone());
        self.add_text(command, Vec::new());
        self.add_text(output.clone(), Vec::new());
    }

    fn add_text(&mut self, text: String, occurrences: Vec<Vec<Range<usize>>>) {
        let commands = self.commands.get(text.trim()).filter(|_| !text.trim().is_empty());
        self.texts.push(Passage {
            commands: commands.cloned().unwrap_or_default(),
            text,
            occurrences,
        });
    }

    fn add_value(&mut self, value: Value, origin: Origin) {
        self.values.push(Structured { after: value.clone(), before: value, origin });
    }

    /// Marks what the redactor has removed.
    fn mark(&self, plaintext: &[u8], mask: &mut Mask<'_>) {
        for Passage { text, occurrences, .. } in &self.texts {
            let Some(first) = occurrences.first() else { continue };
            let removed = mask::removed(&joined(plaintext, first), text);
            for lines in occurrences {
                mask.mark_lines(lines, &removed);
            }
        }
        for Structured { before, after, origin } in &self.values {
            let removed = json::removed(before, after, mask::removed);
            match origin {
                _ if removed.is_empty() => {}
                Origin::Documents(spans) => {
                    let in_document = json::locate(text_at(plaintext, &spans[0]), &removed);
                    for span in spans {
                        mask.mark_lines(std::slice::from_ref(span), &in_document);
                    }
                }
                Origin::Fields(spans) => {
                    for span in spans {
                        let parts = removed.get(text_at(plaintext, span));
                        mask.mark_lines(
                            std::slice::from_ref(span),
                            parts.map_or(&[], Vec::as_slice),
                        );
                    }
                }
            }
        }
    }
}

impl Scrub for Passages {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        for Passage { text, commands, .. } in &mut self.texts {
            commands.iter().for_each(|command| scrubber.command_output(command, text));
            scrubber.text(text);
        }
        self.values.iter_mut().for_each(|value| scrubber.json(&mut value.after));
    }
}

fn text_at<'p>(plaintext: &'p [u8], span: &Range<usize>) -> &'p str {
    str::from_utf8(&plaintext[span.clone()]).expect("a search finds only valid UTF-8")
}

fn joined(plaintext: &[u8], lines: &[Range<usize>]) -> String {
    lines.iter().map(|line| text_at(plaintext, line)).collect::<Vec<_>>().join("\n")
}
