//! Requests to a model, each counted once.

use std::collections::HashSet;

use prost::bytes::Bytes;

use super::models;
use crate::builder::cost;
use crate::proto::{self, Generation, Stamp, first_text, step::Payload};
use crate::text::filled;
use crate::{ModelCall, Usage};

#[derive(Default)]
pub(super) struct Requests {
    pub(super) calls: Vec<ModelCall>,
    /// The messages counted so far. A run and the one that it is nested in may both list one.
    messages: HashSet<Bytes>,
}

impl Requests {
    /// Counts a run by its list of requests, or by its steps if that list has no tokens.
    pub(super) fn add(&mut self, generations: Vec<Generation>, steps: &[proto::Step]) {
        let counted = |it: &Generation| it.request.as_ref().is_some_and(|it| it.tokens.is_some());
        let on_steps =
            steps.iter().filter_map(|step| step.stamp.as_ref()).any(|it| it.tokens.is_some());
        if generations.iter().any(counted) || !(on_steps || generations.is_empty()) {
            generations.into_iter().for_each(|generation| self.add_generation(generation, steps));
        } else {
            self.add_steps(steps);
        }
    }

    fn add_generation(&mut self, generation: Generation, steps: &[proto::Step]) {
        let Some(request) = generation.request else { return };
        let first_step =
            generation.step_indices.first().and_then(|&index| steps.get(index as usize));
        let stamp = first_step.and_then(|step| step.stamp.as_deref());
        let tokens = request.tokens.unwrap_or_default();
        let model = filled(first_text([request.model, tokens.model.clone()]))
            .or_else(|| models::name(request.model_number))
            .or_else(|| models::name(tokens.model_number))
            .or_else(|| stamp.and_then(model_of));
        let at = proto::time(request.start.and_then(|start| start.at))
            .or_else(|| proto::time(stamp?.created));
        let usage = Usage {
            credits: cost(request.credits.into()),
            ..usage(&tokens, request.dollars, request.acu)
        };
        self.push(tokens.message_id, ModelCall { id: None, at, model, usage });
    }

    fn add_steps(&mut self, steps: &[proto::Step]) {
        let mut previous = None;
        for step in steps {
            let Some(stamp) = step.stamp.as_deref() else { continue };
            let model = model_of(stamp);
            let is_call = match step.payload {
                Some(Payload::Response(_)) => stamp.tokens.is_some() || model.is_some(),
                // The steps of a response's tool calls may repeat its tokens.
                _ => stamp.tokens.is_some() && stamp.tokens.as_ref() != previous,
            };
            if is_call {
                previous = stamp.tokens.as_ref();
                let tokens = stamp.tokens.clone().unwrap_or_default();
                let (at, usage) =
                    (proto::time(stamp.created), usage(&tokens, stamp.dollars, stamp.acu));
                self.push(tokens.message_id, ModelCall { id: None, at, model, usage });
            }
        }
    }

    fn push(&mut self, message_id: Bytes, call: ModelCall) {
        if message_id.is_empty() || self.messages.insert(message_id) {
            self.calls.push(call);
        }
    }
}

fn model_of(stamp: &Stamp) -> Option<String> {
    let tokens = stamp.tokens.clone().unwrap_or_default();
    filled(first_text([stamp.model.clone(), tokens.model, stamp.requested_model.clone()]))
        .or_else(|| models::name(stamp.model_number))
        .or_else(|| models::name(tokens.model_number))
}

fn usage(tokens: &proto::Tokens, dollars: f32, acu: f64) -> Usage {
    Usage {
        input_tokens: tokens.input,
        output_tokens: tokens.output,
        cache_read_tokens: tokens.cache_read,
        cache_write_tokens: tokens.cache_write,
        // By way of its digits, so that 0.1 does not become 0.10000000149.
        cost_usd: cost(dollars.to_string().parse().unwrap_or_default()),
        credits: 0.0,
        acu: cost(acu),
    }
}
