//! Requests to a model, each counted once.
//!
//! A `token_count` event follows each request of a turn. Newer versions put a record before it,
//! which is the only trace of a request that compacts the thread.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use trajectory_format::builder::is_global;
use trajectory_format::{ModelCall, Usage};

use super::rows::Payload;
use crate::logs::json::{Json, record};

record! { struct Info { total_token_usage, last_token_usage } }
record! { struct Tokens { input_tokens, cached_input_tokens, cache_write_input_tokens, output_tokens } }

/// Input, cached, cache-write and output tokens.
type Counts = [u64; 4];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Requests {
    pub model: Option<String>,
    totals: Counts,
    /// The last record, until an event reports the same request.
    unreported: Option<ModelCall>,
    /// The usage of a record that has been counted, in case an event for it still comes.
    counted: Option<Usage>,
}

impl Requests {
    /// Takes in a record, and returns the one before it if no event came for that.
    pub fn record(&mut self, record: &Payload, at: Option<Timestamp>) -> Option<ModelCall> {
        self.counted = None;
        let id = record.response_id.string().filter(|id| is_global(id));
        let model = record.model.string().or(self.model.clone());
        self.unreported.replace(ModelCall { id, at, model, usage: usage(counts(record.usage)) })
    }

    /// The request that made a compaction.
    pub fn compacted(&mut self) -> Option<ModelCall> {
        self.counted = self.unreported.as_ref().map(|call| call.usage);
        self.unreported.take()
    }

    /// The event is repeated whenever rate limits change, so only a new total is a new call.
    pub fn event(&mut self, info: Json, thread: &str, at: Option<Timestamp>) -> Option<ModelCall> {
        let Info { total_token_usage: total, last_token_usage: last } = info.parse();
        let before = self.totals;
        if total.is_set() {
            self.totals = counts(total);
        }
        let used = match last.is_set() {
            true => counts(last),
            false => std::array::from_fn(|at| self.totals[at].saturating_sub(before[at])),
        };
        if used == [0; 4] || (total.is_set() && self.totals == before) {
            return None;
        }
        self.unreported = None;
        let usage = usage(used);
        if self.counted.take() == Some(usage) {
            return None;
        }
        let id = (at.filter(|_| is_global(thread) && total.is_set()))
            .map(|at| format!("{thread}.{}.{}", at.as_millisecond(), self.totals[0]));
        Some(ModelCall { id, at, model: self.model.clone(), usage })
    }
}

fn counts(tokens: Json) -> Counts {
    let it: Tokens = tokens.parse();
    [it.input_tokens, it.cached_input_tokens, it.cache_write_input_tokens, it.output_tokens]
        .map(Json::count)
}

fn usage([input, cache_read_tokens, cache_write_tokens, output_tokens]: Counts) -> Usage {
    let input_tokens = input.saturating_sub(cache_read_tokens).saturating_sub(cache_write_tokens);
    Usage { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, ..Usage::default() }
}
