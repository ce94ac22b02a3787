//! A conversation as the rules see it: the steps that stand, turn by turn, in sentences.

use trajectory_format::{Actor, Body, Change, Conversation, Status, Step, Verdict};

use super::Quote;
use crate::text::{Sentence, sentences};

/// A step that stands.
pub(crate) struct Event<'a> {
    pub(crate) number: usize,
    pub(crate) step: &'a Step,
    /// Of a prompt, a reply or a memory of the conversation itself, not of a sub-agent.
    pub(crate) sentences: Vec<Sentence>,
}

impl Event<'_> {
    pub(crate) fn is_prompt(&self) -> bool {
        matches!(self.step.body, Body::Prompt { .. })
            && self.step.actor == Actor::User
            && self.step.depth == 0
    }

    pub(crate) fn is_reply(&self) -> bool {
        matches!(self.step.body, Body::Reply { .. }) && self.step.depth == 0
    }

    /// Whether this is an edit that is still in its file.
    pub(crate) fn is_kept_edit(&self) -> bool {
        matches!(&self.step.body, Body::Edit(edit)
            if matches!(self.step.status, Status::Done | Status::Cleared)
                && edit.change != Change::Proposed
                && edit.verdict != Some(Verdict::Rejected))
    }

    /// Whether this is an edit that was written, and then taken back by the user.
    pub(crate) fn is_rejected_edit(&self) -> bool {
        matches!(&self.step.body, Body::Edit(edit)
            if self.step.status == Status::Done
                && edit.change != Change::Proposed
                && edit.verdict == Some(Verdict::Rejected))
    }

    pub(crate) fn quote(&self, sentence: &Sentence) -> Quote {
        Quote::new(&sentence.text, self.number)
    }
}

/// A prompt and all that followed it. The first turn may lack its prompt.
pub(crate) struct Turn<'a> {
    pub(crate) events: Vec<Event<'a>>,
}

impl<'a> Turn<'a> {
    pub(crate) fn all_of(conversation: &'a Conversation) -> Vec<Self> {
        let mut turns: Vec<Self> = Vec::new();
        for (number, step) in
            conversation.steps.iter().enumerate().filter(|(_, step)| step.stands())
        {
            let sentences = match &step.body {
                Body::Prompt { text } | Body::Reply { text } | Body::Memory { text }
                    if step.depth == 0 =>
                {
                    sentences(text)
                }
                _ => Vec::new(),
            };
            let event = Event { number, step, sentences };
            match turns.last_mut() {
                Some(turn) if !event.is_prompt() => turn.events.push(event),
                _ => turns.push(Self { events: vec![event] }),
            }
        }
        turns
    }

    pub(crate) fn prompt(&self) -> Option<&Event<'a>> {
        self.events.first().filter(|event| event.is_prompt())
    }

    /// The user's sentences, each with its step.
    pub(crate) fn said(&self) -> impl Iterator<Item = (&Event<'a>, &Sentence)> {
        self.prompt()
            .into_iter()
            .flat_map(|event| event.sentences.iter().map(move |one| (event, one)))
    }

    pub(crate) fn last_reply(&self) -> Option<&Event<'a>> {
        self.events.iter().rfind(|event| event.is_reply())
    }

    /// Whether the agent made edits, and none of them is in its file.
    pub(crate) fn came_to_nothing(&self) -> bool {
        self.events.iter().any(|event| matches!(event.step.body, Body::Edit(_)))
            && !self.events.iter().any(Event::is_kept_edit)
    }

    /// Whether the user only thanked the agent or took leave.
    pub(crate) fn is_farewell(&self) -> bool {
        let courtesy = "thanks|thank you|thx|ty|great|perfect|cool|nice|awesome|bye|cheers|good night|lgtm|\
            looks good|thats all|for today|for now|so much|a lot|work|job|see you";
        self.said().next().is_some()
            && self.said().all(|(_, sentence)| sentence.words.skip(courtesy).count() == 0)
            && self.events[1..]
                .iter()
                .all(|event| matches!(event.step.body, Body::Reply { .. } | Body::Thinking { .. }))
    }
}
