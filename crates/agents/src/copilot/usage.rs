//! Counts each token once. Current versions record every request. Earlier ones record only the
//! output of each answer, and the totals for each model when the program ends.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use trajectory_format::builder::{Builder, Meta};
use trajectory_format::{ModelCall, Usage};

use crate::logs::json::{Json, record};

record! {
    /// `input_tokens` includes the cached ones.
    #[serde(rename_all = "camelCase")]
    struct Tokens { model, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens }
}
record! { struct Metric { usage } }

/// Input, output, cache read and cache write.
type Counts = [u64; 4];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Counter {
    /// The model in use.
    pub model: Option<String>,
    has_records: bool,
    /// The request of the latest answer. An answer in several pieces repeats its output.
    last_request: Option<String>,
    /// What was counted for each model since its latest totals.
    counted: BTreeMap<String, Counts>,
    latest_totals: BTreeMap<String, Counts>,
}

impl Counter {
    pub fn record(&mut self, usage: Json, meta: &Meta, builder: &mut Builder) {
        self.has_records = true;
        let tokens: Tokens = usage.parse();
        self.count(tokens.model.string(), tokens.counts(), meta, builder);
    }

    pub fn answer(
        &mut self,
        output: Json,
        request: Json,
        model: Option<String>,
        meta: &Meta,
        builder: &mut Builder,
    ) {
        let is_repeat = request.is_set() && request.string() == self.last_request;
        self.last_request = request.string();
        if !self.has_records && !is_repeat {
            self.count(model, [0, output.count(), 0, 0], meta, builder);
        }
    }

    /// The totals leave these tokens out.
    pub fn compaction(&self, used: Json, meta: &Meta, builder: &mut Builder) {
        let tokens: Tokens = used.parse();
        let model = tokens.model.string().or_else(|| self.model.clone());
        add_call(meta.id.clone(), model, tokens.counts(), meta, builder);
    }

    /// Counts what the totals have beyond the requests so far.
    pub fn totals(&mut self, metrics: Json, meta: &Meta, builder: &mut Builder) {
        let less = |a: Counts, b: Counts| std::array::from_fn(|at| a[at].saturating_sub(b[at]));
        for (model, metric) in metrics.parse::<BTreeMap<String, Metric>>() {
            let totals = metric.usage.parse::<Tokens>().counts();
            // Totals go on after a resume, unless they have fallen and so have started over.
            let before = self.latest_totals.insert(model.clone(), totals);
            let before = before.filter(|before| before[0] <= totals[0]).unwrap_or_default();
            let rest = less(less(totals, before), self.counted.remove(&model).unwrap_or_default());
            let id = meta.id.as_ref().map(|id| format!("{id}.{model}"));
            add_call(id, Some(model), rest, meta, builder);
        }
    }

    fn count(&mut self, model: Option<String>, counts: Counts, meta: &Meta, builder: &mut Builder) {
        let model = model.or_else(|| self.model.clone());
        let counted = self.counted.entry(model.clone().unwrap_or_default()).or_default();
        *counted = std::array::from_fn(|at| counted[at].saturating_add(counts[at]));
        add_call(meta.id.clone(), model, counts, meta, builder);
    }
}

impl Tokens<'_> {
    fn counts(&self) -> Counts {
        [self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cache_write_tokens]
            .map(Json::count)
    }
}

fn add_call(
    id: Option<String>,
    model: Option<String>,
    [input, output_tokens, cache_read_tokens, cache_write_tokens]: Counts,
    meta: &Meta,
    builder: &mut Builder,
) {
    let usage = Usage {
        input_tokens: input.saturating_sub(cache_read_tokens).saturating_sub(cache_write_tokens),
        output_tokens,
        cache_read_tokens,
        cache_write_tokens,
        ..Usage::default()
    };
    builder.add_call(ModelCall { id, at: meta.at, model, usage });
}
