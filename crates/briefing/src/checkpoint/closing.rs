//! How a turn ended: the agent's closing words, what they leave to do, and what they ask.

use trajectory_format::{Body, Origin};

use super::items::{Ending, Quote, Stop, push_bounded};
use super::prompts::request_in;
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
    let last_words =
        last_words.filter(|quote| !quote.text.is_empty()).or_else(|| whole_reply(turn));
    let terms = last_words.as_ref().map_or(0, |quote| Terms::of(&quote.text).telling().len());
    let request = checkpoint.asked.last().filter(|asked| asked.step == turn.start()).cloned();
    let typed = request_in(turn);
    let unanswered = typed.clone().filter(|_| turn.events.len() == 1);
    if !turn.said.is_empty() {
        checkpoint.questions.clear();
    }
    // Thanks, and a remark on a notice, leave the work where it was.
    if !turn.did_work()
        && request.is_none()
        && unanswered.is_none()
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
        _ if let Some((_, closing)) = turn.closing() => {
            last_words.clone().map(|quote| (Ending::Replied, with_last_sentence(quote, closing)))
        }
        _ if last.number == turn.start() => {
            unanswered.or(request).map(|asked| (Ending::Unanswered, asked))
        }
        _ => last_words.clone().or(request).map(|quote| (Ending::Interrupted, quote)),
    };
    if let Some((ending, quote)) = stop {
        checkpoint.stop = Some(Stop { ending, quote });
        // After a program's notice, the agent is still at work on the user's last prompt.
        if turn.events[0].step.origin != Origin::Program {
            checkpoint.last_request = typed;
        }
    }
    checkpoint.remaining.clear();
    let Some((step, closing)) = turn.closing().filter(|_| !turn.came_to_nothing()) else { return };
    if let Some(answer) = last_words.filter(|_| terms >= MIN_ANSWER_TERMS / 2) {
        push_bounded(&mut checkpoint.answers, answer);
    }
    let quote = |sentence: &Sentence| Quote::new(&sentence.quoted(), step);
    if turn.did_work() {
        // The items of a list mean little without the words that lead in to it.
        let remaining = closing.iter().enumerate().filter(|&(index, sentence)| {
            let leads_in =
                sentence.is_lead_in() && sentence.has(Cue::Next) && sentence.terms().len() > 2;
            tells_of_remaining_work(sentence)
                || (leads_in && closing.get(index + 1).is_some_and(tells_of_remaining_work))
        });
        let remaining = remaining.map(|(_, sentence)| sentence);
        checkpoint.remaining = remaining.take(MAX_REMAINING).map(quote).collect();
    }
    let is_real = |sentence: &&Sentence| {
        sentence.is_question() && !sentence.has(Cue::Offer) && sentence.terms().telling().len() >= 3
    };
    checkpoint.questions = closing.iter().rev().take(2).filter(is_real).map(quote).collect();
}

/// The start of a last reply that is all code, tables or headings.
fn whole_reply(turn: &Turn<'_>) -> Option<Quote> {
    let last = turn.last_event();
    let text = clip(&last.reply()?.replace("```", ""), EXCERPT_BYTES);
    (!text.is_empty()).then(|| Quote::new(&text, last.number))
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
    while chosen.len() > 1
        && chosen.last().is_some_and(|last| last.is_lead_in() && !last.precedes_gap)
    {
        chosen.pop();
    }
    let mut text = String::new();
    for sentence in chosen {
        // List items have no full stops to part them.
        let is_closed = text.ends_with(['.', '!', '?', ':', '…', '。', '！', '？', '：']);
        if !text.is_empty() {
            text += if is_closed { " " } else { " · " };
        }
        text += &sentence.quoted();
    }
    text
}

/// A long reply ends with what comes next, or with what was done about all that it told.
fn with_last_sentence(mut opening: Quote, reply: &[Sentence]) -> Quote {
    let last = reply.iter().rfind(|one| !one.has(Cue::Offer)).filter(|last| {
        !last.is_item
            && !last.is_lead_in()
            && last.text.len() <= EXCERPT_BYTES
            && !last.terms().is_empty()
    });
    if let Some(last) = last.filter(|last| !opening.text.contains(&last.text)) {
        opening.text = format!("{} … {}", opening.text.trim_end_matches([' ', '…']), last.text);
    }
    opening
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
