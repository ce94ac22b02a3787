//! Reads a summariser's items, and checks each against the step that it names.

use eddy_redact::Redactor;
use serde::Deserialize;
use serde_json::Value;
use trajectory_format::{Body, Step};

use crate::checkpoint::{Checkpoint, Decider, Decision, MAX_ITEMS, Quote, typed_text};
use crate::fact::Fact;
use crate::text::{Cue, MAX_SENTENCE, Sentence, clip, sentences_around};

/// How many opening brackets are tried, since models like to put prose before their JSON.
const MAX_STARTS: usize = 20;

#[derive(Deserialize)]
pub(super) struct Item {
    kind: Kind,
    text: Option<String>,
    quote: Option<String>,
    step: Option<usize>,
    /// The number of the standing item to retire.
    item: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Instruction,
    Decision,
    Todo,
    Question,
    Retire,
}

/// The items of `{"items": […]}` or of a bare list. One that is malformed costs only itself.
pub(super) fn parse(output: &str) -> Option<Vec<Item>> {
    output.match_indices(['{', '[']).take(MAX_STARTS).find_map(|(at, _)| {
        let value =
            serde_json::Deserializer::from_str(&output[at..]).into_iter::<Value>().next()?.ok()?;
        let listed = value.get("items").unwrap_or(&value).as_array()?;
        let items: Vec<_> = listed
            .iter()
            .filter_map(|item| Item::deserialize(item).ok())
            .take(4 * MAX_ITEMS)
            .collect();
        (!items.is_empty() || (listed.is_empty() && (value.is_object() || output.trim() == "[]")))
            .then_some(items)
    })
}

impl Item {
    pub(super) fn add_to(
        self,
        checkpoint: &mut Checkpoint,
        steps: &[(usize, &Step)],
        standing: &[Fact],
    ) {
        let step =
            steps.iter().find(|(number, _)| Some(*number) == self.step).map(|(_, step)| *step);
        let number = self.step.unwrap_or_default();
        let is_typed = step.and_then(typed_text).is_some();
        let borne_out =
            step.and_then(|step| sentences_around(self.quote.as_ref()?, &quotable(step)?));
        // An instruction has to be in the user's own words.
        let quote = match borne_out.filter(|_| is_typed || self.kind != Kind::Instruction) {
            Some(whole) => Quote::new(&whole, number),
            None => {
                let text = self.text.as_ref().or(self.quote.as_ref()).map_or("", String::as_str);
                let text = clip(&Redactor::new().redact(text), MAX_SENTENCE);
                Quote { inferred: true, ..Quote::new(&text, number) }
            }
        };
        // That the agent said it does not make it true.
        let said = Sentence::new(&quote.text);
        let is_false =
            said.has(Cue::Success) && !said.has(Cue::Hedge) && !checkpoint.failures.is_empty();
        match self.kind {
            // It takes words of this conversation to end an item.
            Kind::Retire if !quote.inferred => {
                let retired = self.item.and_then(|item| standing.get(item));
                checkpoint.retired.extend(retired.map(|fact| fact.subject.clone()));
            }
            Kind::Retire => {}
            _ if quote.text.is_empty() || is_false => {}
            Kind::Instruction if !quote.inferred => {
                insert(&mut checkpoint.instructions, quote, |one| one)
            }
            Kind::Instruction | Kind::Decision => {
                let by = if is_typed && !quote.inferred { Decider::User } else { Decider::Agent };
                insert(&mut checkpoint.decisions, Decision { quote, by, question: None }, |one| {
                    &one.quote
                });
            }
            Kind::Todo => insert(&mut checkpoint.todos, quote, |one| one),
            Kind::Question => insert(&mut checkpoint.questions, quote, |one| one),
        }
    }
}

/// The text that may be quoted, with the lines of a command or a list as sentences of their own.
fn quotable(step: &Step) -> Option<String> {
    let text = super::input::text_of(step)?;
    Some(match step.body {
        Body::Prompt { .. } | Body::Reply { .. } => text,
        _ => text.replace('\n', "\n\n"),
    })
}

/// Adds a new item in the order of the steps.
fn insert<T>(list: &mut Vec<T>, item: T, quote_of: fn(&T) -> &Quote) {
    let new = quote_of(&item);
    if list.len() < MAX_ITEMS && list.iter().all(|known| quote_of(known).text != new.text) {
        list.insert(list.partition_point(|known| quote_of(known).step <= new.step), item);
    }
}
