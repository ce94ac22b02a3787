//! How a turn ended: the agent's closing words, what they leave to do, and what they ask.

use trajectory_format::Body;

use super::items::{Ending, Quote, Stop, push_bounded};
use super::record::Checkpoint;
use super::turn::Turn;
use crate::text::{Cue, Sentence, Terms, clip};

/// How much of the closing words is kept, in bytes. The last sentence may reach past it.
const EXCERPT_BYTES: usize = 260;

/// A reply with no work behind it says something if it has this many telling terms.
const MIN_ANSWER_TERMS: usize = 6;

/// The most sentences about remaining work that one reply gives.
const MAX_REMAINING: usize = 3;

pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    let last_words = turn.last_reply.as_ref().map(|(step, said)| Quote::new(&excerpt(said), *step));
    let last_words = last_words.filter(|quote| !quote.text.is_empty());
    let terms = last_words.as_ref().map_or(0, |quote| Terms::of(&quote.text).telling().len());
    let request = checkpoint.asked.last().filter(|asked| asked.step == turn.start()).cloned();
    if !turn.said.is_empty() {
        checkpoint.questions.clear();
    }
    // Thanks, and a remark on a notice, leave the work where it was.
    if !turn.did_work()
        && request.is_none()
        && terms < MIN_ANSWER_TERMS
        && checkpoint.stop.is_some()
    {
        return;
    }
    let last = turn.last_event();
    let stop = match &last.step.body {
        Body::Error { text } => {
            Some((Ending::Error, Quote::new(&clip(text, EXCERPT_BYTES), last.number)))
        }
        _ if turn.came_to_nothing() && request.is_some() => {
            request.map(|asked| (Ending::NotApplied, asked))
        }
        _ if turn.closing().is_some() => last_words.clone().map(|quote| (Ending::Replied, quote)),
        _ if last.number == turn.start() => request.map(|asked| (Ending::Unanswered, asked)),
        _ => last_words.clone().or(request).map(|quote| (Ending::Interrupted, quote)),
    };
    if let Some((ending, quote)) = stop {
        checkpoint.stop = Some(Stop { ending, quote });
    }
    checkpoint.remaining.clear();
    let Some((step, closing)) = turn.closing().filter(|_| !turn.came_to_nothing()) else { return };
    if let Some(answer) = last_words.filter(|_| terms >= MIN_ANSWER_TERMS / 2) {
        push_bounded(&mut checkpoint.answers, answer);
    }
    let quote = |sentence: &Sentence| Quote::new(&sentence.text, step);
    if turn.did_work() {
        let remaining = closing.iter().filter(|sentence| tells_of_remaining_work(sentence));
        checkpoint.remaining = remaining.take(MAX_REMAINING).map(quote).collect();
    }
    let is_real = |sentence: &&Sentence| {
        sentence.is_question() && !sentence.has(Cue::Offer) && sentence.terms().telling().len() >= 2
    };
    checkpoint.questions = closing.iter().rev().take(2).filter(is_real).map(quote).collect();
}

/// The opening sentences of a reply, where agents put the outcome.
fn excerpt(reply: &[Sentence]) -> String {
    let mut chosen: Vec<&Sentence> = Vec::new();
    let mut length = 0;
    for sentence in reply.iter().filter(|one| !one.has(Cue::Offer) || reply.len() == 1) {
        if length > EXCERPT_BYTES / 2 && length + sentence.text.len() > EXCERPT_BYTES * 3 / 2 {
            break;
        }
        chosen.push(sentence);
        length += sentence.text.len();
        if length >= EXCERPT_BYTES {
            break;
        }
    }
    while chosen.len() > 1 && chosen.last().is_some_and(|last| last.is_lead_in()) {
        chosen.pop();
    }
    let mut text = String::new();
    for sentence in chosen {
        // List items have no full stops to part them.
        let is_closed = text.ends_with(['.', '!', '?', ':', '。', '！', '？', '：']);
        if !text.is_empty() {
            text += if is_closed { " " } else { " · " };
        }
        text += &sentence.text;
    }
    text
}

fn tells_of_remaining_work(sentence: &Sentence) -> bool {
    // An aside in brackets is not what the sentence says, and pushing is always the next step.
    let main: String = sentence.text.split(['(', ')']).step_by(2).collect();
    (Sentence::new(&main).has(Cue::Pending) || sentence.heading.has(Cue::Next))
        && !sentence.has(Cue::Excuse)
        && !sentence.text.starts_with("`git ")
        && !sentence.is_question()
        && !sentence.has(Cue::Offer)
        && sentence.terms().telling().len() >= 4
}
