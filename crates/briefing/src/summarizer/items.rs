//! Reads a summariser's items, and checks each against the step that it names.

use eddy_redact::Redactor;
use serde::Deserialize;
use serde_json::Value;

use crate::checkpoint::turns::Event;
use crate::checkpoint::{MAX_ITEMS, claims};
use crate::text::{MAX_SENTENCE, clip, one_line, sentences};
use crate::{Checkpoint, Quote};

/// How many opening brackets are tried, since models like to put prose before their JSON.
const MAX_STARTS: usize = 20;

#[derive(Deserialize)]
pub(super) struct Item {
    kind: Kind,
    text: Option<String>,
    quote: Option<String>,
    step: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Instruction,
    Decision,
    Todo,
    Question,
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
    pub(super) fn add_to(self, checkpoint: &mut Checkpoint, events: &[&Event<'_>]) {
        let step = self.step.unwrap_or_default();
        let event = events.iter().find(|event| Some(event.number) == self.step);
        let quote = match event.and_then(|event| self.borne_out(event)) {
            Some(whole) => Quote::new(&whole, step),
            None => {
                let text = self.text.as_ref().or(self.quote.as_ref()).map_or("", String::as_str);
                Quote {
                    text: clip(&Redactor::new().redact(text), MAX_SENTENCE),
                    step,
                    inferred: true,
                }
            }
        };
        // That the agent said it does not make it true.
        let said = sentences(&quote.text);
        let is_false = checkpoint
            .failures
            .iter()
            .any(|failure| claims::contradicted(&said, failure, true).is_some());
        let list = match self.kind {
            Kind::Instruction => &mut checkpoint.instructions,
            Kind::Decision => &mut checkpoint.decisions,
            Kind::Todo => &mut checkpoint.todos,
            Kind::Question => &mut checkpoint.questions,
        };
        let is_new = !quote.text.is_empty() && list.iter().all(|known| known.text != quote.text);
        if is_new && !is_false && list.len() < MAX_ITEMS {
            list.insert(list.partition_point(|known| known.step <= step), quote);
        }
    }

    /// The whole sentences around the quote, so that "all tests pass" cannot be cut out of "not
    /// all tests pass". An instruction has to be in the user's own words.
    fn borne_out(&self, event: &Event<'_>) -> Option<String> {
        let quote = one_line(&self.quote.as_ref()?.replace("**", ""));
        let own: Vec<_> = event.sentences.iter().map(|sentence| sentence.text.clone()).collect();
        if self.kind == Kind::Instruction {
            return around(&quote, &own).filter(|_| event.is_prompt());
        }
        let lines = || {
            super::text_of(event.step).unwrap_or_default().lines().map(one_line).collect::<Vec<_>>()
        };
        around(&quote, &own).or_else(|| around(&quote, &lines()))
    }
}

/// The run of `parts` that `quote` lies in, if it is short enough to show.
fn around(quote: &str, parts: &[String]) -> Option<String> {
    let start = parts.join(" ").find(quote).filter(|_| !quote.is_empty())?;
    let mut end = 0;
    let touched = parts.iter().filter(|part| {
        let begin = end;
        end += part.len() + 1;
        begin < start + quote.len() && begin + part.len() > start
    });
    let whole = touched.map(String::as_str).collect::<Vec<_>>().join(" ");
    (whole.len() <= 2 * MAX_SENTENCE).then_some(whole)
}
