//! Requests to a model. Each row of a message repeats its usage, which counts once.

use std::collections::HashMap;

use jiff::Timestamp;
use trajectory_format::builder::{Builder, References, is_global};
use trajectory_format::{ModelCall, Usage};

use super::rows::{Message, Row};
use crate::logs::json::record;

record! {
    struct Tokens {
        r#type, model, iterations,
        input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens,
    }
}

#[derive(Default)]
pub struct Requests {
    /// How many prompts there have been.
    pub turn: usize,
    /// The first request that had each id. A gateway may give all its answers one id.
    first_keys: HashMap<String, String>,
}

impl Requests {
    pub fn count(
        &mut self,
        row: &Row,
        message: &Message,
        at: Option<Timestamp>,
        builder: &mut Builder,
    ) {
        let model = message.model.string();
        if !message.usage.is_set() || model.as_deref() == Some("<synthetic>") {
            return;
        }
        let tokens: Tokens = message.usage.parse();
        let cost_usd = row.cost_usd.number().filter(|cost| (0.0..f64::MAX).contains(cost));
        let usage = Usage { cost_usd: cost_usd.unwrap_or(0.0), ..tokens.usage() };

        let id = message.id.or(row.uuid).string();
        builder.references.claim(id.as_deref().unwrap_or(References::START));
        let id = id.unwrap_or_else(|| builder.head.calls.len().to_string());
        let request = row.request_id.text();
        let key = match (is_global(&id), is_global(&request)) {
            (_, true) => format!("{id} {request}"),
            (true, false) => format!("{id} {}", self.turn),
            // Within a turn, each request sends more than the one before.
            (false, false) => format!("{id} {} {:?}", self.turn, tokens.input()),
        };
        let is_first = *self.first_keys.entry(id.clone()).or_insert_with(|| key.clone()) == key;
        let id = if is_first { Some(id) } else { row.uuid.string() }.filter(|id| is_global(id));

        builder.count(key.clone(), ModelCall { id: id.clone(), at, model: model.clone(), usage });
        // The message's own figures leave out what an advisor or a compaction has used.
        for (number, part) in tokens.iterations.items().into_iter().enumerate() {
            let part: Tokens = part.parse();
            if matches!(&*part.r#type.text(), "advisor_message" | "compaction") {
                let id = id.as_ref().map(|id| format!("{id}.{number}"));
                let model = part.model.string().or(model.clone());
                builder.count(
                    format!("{key}.{number}"),
                    ModelCall { id, at, model, usage: part.usage() },
                );
            }
        }
    }
}

impl Tokens<'_> {
    fn input(&self) -> [u64; 3] {
        [self.input_tokens, self.cache_read_input_tokens, self.cache_creation_input_tokens]
            .map(|tokens| tokens.count())
    }

    fn usage(&self) -> Usage {
        let [input_tokens, cache_read_tokens, cache_write_tokens] = self.input();
        let output_tokens = self.output_tokens.count();
        Usage {
            input_tokens,
            output_tokens,
            cache_read_tokens,
            cache_write_tokens,
            ..Usage::default()
        }
    }
}
