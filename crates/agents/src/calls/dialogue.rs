//! A conversation in the making, whose calls are spelled in one agent's vocabulary.

use serde_json::Value;
use trajectory_format::builder::{self, Builder, Meta};
use trajectory_format::{Agent, Body, Error, Link, ModelCall, Options, Reading, Step, Usage};

use super::{Pending, Vocabulary};
use crate::logs::steps::CallResult;
use crate::logs::titles;

pub struct Dialogue<'a> {
    pub builder: Builder,
    pub options: &'a Options<'a>,
    vocabulary: &'static Vocabulary,
    pending: Pending,
}

impl<'a> Dialogue<'a> {
    pub fn new(
        agent: &Agent,
        id: &str,
        vocabulary: &'static Vocabulary,
        options: &'a Options,
    ) -> Self {
        let mut builder = Builder::new(agent.clone());
        builder.head.id = id.to_owned();
        Self { builder, options, vocabulary, pending: Pending::default() }
    }

    /// Names another conversation of the same agent.
    pub fn link(&self, id: Option<String>) -> Option<Link> {
        Some(Link { agent: self.builder.head.agent.clone(), id: id? })
    }

    /// Adds what was said, if anything. The first message is the conversation's opening.
    pub fn say(&mut self, meta: &Meta, step: Option<Step>) {
        let Some(step) = step else { return };
        if self.builder.all_slots() == 0 && matches!(step.body, Body::Prompt { .. }) {
            self.builder.head.opening = builder::opening(meta.id.as_deref(), meta.at);
        }
        self.builder.add(meta.clone(), [step]);
    }

    /// Holds the place of a call until its [`result`](Self::result) comes.
    pub fn call(&mut self, meta: Meta, name: &str, arguments: Value) {
        if name.is_empty() {
            return self.builder.tally.incomplete("call", "name");
        }
        let call = self.vocabulary.call(name, arguments, self.builder.head.project.clone());
        self.pending.add(call, meta, &mut self.builder);
    }

    pub fn result(&mut self, id: &str, result: CallResult) {
        if let Some((slot, call)) = self.pending.take(id, &mut self.builder) {
            self.builder.set(slot, self.vocabulary.steps(call, result, self.options));
        }
    }

    /// The steps of a call that is recorded together with its result.
    pub fn steps(&self, name: &str, arguments: Value, result: CallResult) -> Vec<Step> {
        let call = self.vocabulary.call(name, arguments, self.builder.head.project.clone());
        self.vocabulary.steps(call, result, self.options)
    }

    /// Counts the tokens of an agent that keeps only the total of a conversation.
    pub fn count_total(&mut self, model: Option<String>, usage: Usage) {
        if model.is_some() || usage != Usage::default() {
            let id = self.builder.head.id.clone();
            self.builder.count(id.clone(), ModelCall { id: Some(id), at: None, model, usage });
        }
    }

    /// Whether the result of a call is likely to come.
    pub fn is_waiting(&self) -> bool {
        self.pending.is_waiting(&self.builder)
    }

    pub fn finish(self) -> Result<Reading, Error> {
        let options = self.options;
        self.into_builder().finish(options).map(titles::without_cut_prompt)
    }

    /// A conversation with a parent is a sub-agent's, so its steps lie one level deeper.
    pub fn into_builder(mut self) -> Builder {
        self.pending.finish(&mut self.builder, self.options);
        let head = &mut self.builder.head;
        if head.parent.as_ref().is_some_and(|parent| parent.id != head.id) {
            head.opening = None;
            for slot in 0..self.builder.next_slot() {
                let depth = &mut self.builder.meta(slot).depth;
                *depth = depth.saturating_add(1);
            }
        }
        self.builder
    }
}
