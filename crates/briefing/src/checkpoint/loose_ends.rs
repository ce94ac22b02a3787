//! What was asked, what is left of it, and where the conversation stopped.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use trajectory_format::{Actor, Body, Status, TodoState};

use super::turns::{Event, Turn};
use super::{Ending, Failure, Quote, Stop};
use crate::text::{MAX_SENTENCE, Sentence, Topics, Words, clip, is_one_of};

/// The most requests that a checkpoint holds: the first, and the latest.
const MAX_REQUESTS: usize = 8;

const PLEASANTRIES: &str = "ok|okay|so|now|then|and|also|next|please|pls|hi|hey|hello|great|good|thanks|yes|yeah|cool|nice|just|first";

const REQUESTS: &str = "add|fix|make|write|create|implement|build|update|change|remove|delete|rename|refactor|\
    move|migrate|port|upgrade|bump|convert|replace|find|figure|investigate|look|debug|check|review|explain|\
    help|set|wire|run|deploy|split|extract|speed|finish|get|show|tell|give|switch|drop|clean|document|generate|\
    can|could|would|why|how|what|where|which|is|does|i need|i want|id like|we need|we want|need|lets|continue|pick";

const DEFERRALS: &str = "later|tomorrow|next time|next week|next sprint|another day|another time|follow up|\
    separate pr|on monday|after the release|remind me";

const INTENTIONS: &str =
    "well|ill|we can|lets|we should|we need|we still|need to|leave|remind me|can wait|save|park";

const LEFT_OVER: &str = "still need*|still to do|still has to|still have to|still missing|i havent|i have not|\
    i didnt get to|not yet|not done|remains to|left to do|youll need to|you will need to|you still|\
    isnt implemented|is not implemented|is still a stub|the next step is|whats left|what remains|remaining work";

const LEFT_OVER_HEADINGS: &str = "next step*|remaining|still to do|left to do|whats left|todo|to do|follow up*|not done|open items";

const SMALL_TALK: &str = "anything else|something else|any questions|other questions|how can i help|what would you like|\
    what next|whats next|does that help|does this help|make sense|sound good|look good|look right";

pub(super) fn requests(turns: &[Turn<'_>], instructions: &[Quote]) -> Vec<Quote> {
    let mut found: Vec<Quote> = Vec::new();
    for turn in turns.iter().filter(|turn| !turn.is_farewell()) {
        let least = if found.is_empty() { 1 } else { 2 };
        let Some((prompt, sentence)) = request(turn, least, instructions) else { continue };
        let quote = prompt.quote(sentence);
        let is_aside =
            !found.is_empty() && (instructions.contains(&quote) || !is_request(sentence));
        if !is_aside && found.iter().all(|earlier| earlier.text != quote.text) {
            if found.len() == MAX_REQUESTS {
                found.remove(1);
            }
            found.push(quote);
        }
    }
    found
}

/// The sentence of a turn's prompt that best says what is wanted, with at least `least` topics.
fn request<'t, 'a>(
    turn: &'t Turn<'a>,
    least: usize,
    instructions: &[Quote],
) -> Option<(&'t Event<'a>, &'t Sentence)> {
    let with =
        |least| turn.said().filter(move |(_, sentence)| sentence.words.topics().len() >= least);
    // "Can you look into it?" leans on the sentence that describes the trouble.
    let stands_alone = |sentence: &Sentence| {
        let pointer = sentence.words.around("it|this|that|why|ideas|thoughts|suggestions");
        is_request(sentence)
            && (sentence.words.topics().len() > 3
                || pointer.is_none_or(|(before, _)| before.has("the")))
    };
    let is_task = |(prompt, sentence): &(&Event<'_>, &Sentence)| {
        !instructions.contains(&prompt.quote(sentence))
    };
    with(least)
        .filter(is_task)
        .find(|(_, sentence)| stands_alone(sentence))
        .or_else(|| {
            with(3)
                .filter(is_task)
                .take(3)
                .min_by_key(|(_, sentence)| Reverse(sentence.words.topics().len().min(6)))
        })
        .or_else(|| with(least).next())
}

fn is_request(sentence: &Sentence) -> bool {
    // Whatever stands first and right before an article is nearly always a verb.
    let is_order = |clause: Words| {
        let has_object =
            clause.iter().nth(1).is_some_and(|word| is_one_of(word, "the|a|an|all|every|our|my"));
        clause.starts(REQUESTS) || (has_object && clause.opens_with_topic())
    };
    sentence.is_question()
        || sentence.words.split(",").iter().any(|clause| is_order(clause.skip(PLEASANTRIES)))
}

/// What is still to do, and what was ticked off.
pub(super) fn todos(turns: &[Turn<'_>]) -> (Vec<Quote>, Vec<Quote>) {
    let (mut open, mut finished) = (Vec::new(), Vec::new());
    let mut said: Vec<Quote> = Vec::new();
    let is_work = |event: &Event<'_>| {
        is_progress(event) && matches!(event.step.body, Body::Edit(_) | Body::Command(_))
    };
    let last_work =
        turns.iter().rposition(|turn| turn.events.iter().any(is_work)).unwrap_or_default();
    // What a reply called unfinished is likely done after more work, and moot after more talk.
    let last_work = last_work.max(turns.len().saturating_sub(3));
    for (index, turn) in turns.iter().enumerate() {
        let is_undone = turn.came_to_nothing();
        let mut was_edited = false;
        for event in &turn.events {
            was_edited |= matches!(event.step.body, Body::Edit(_));
            // Items ticked off for edits that were not kept are as open as before.
            if let Body::Plan { todos, text } = &event.step.body
                && event.step.depth == 0
                && (text.is_empty() || !todos.is_empty())
                && !(is_undone && was_edited)
            {
                let quotes = |done| {
                    let items = todos
                        .iter()
                        .filter(move |todo| (todo.state == TodoState::Completed) == done);
                    items.map(|todo| Quote::new(&clip(&todo.text, MAX_SENTENCE), event.number))
                };
                open = quotes(false).collect();
                finished.extend(quotes(true));
                finished.drain(..finished.len().saturating_sub(10 * super::MAX_ITEMS));
            }
        }
        if turn.events.iter().any(Event::is_kept_edit) {
            let taken_up: Vec<_> =
                turn.said().map(|(_, sentence)| sentence.words.topics()).collect();
            said.retain(|todo| {
                !taken_up.iter().any(|request| is_same_work(&Topics::of(&todo.text), request))
            });
        }
        let deferred = turn.said().filter(|(_, sentence)| {
            // "We'll tackle this later" names nothing.
            let is_vague = sentence.words.has("it|this|that") && sentence.words.topics().len() < 3;
            let is_put_off = sentence.words.starts("todo ,")
                || sentence.words.has(DEFERRALS) && sentence.words.has(INTENTIONS);
            !is_vague && is_put_off && is_telling(sentence)
        });
        said.extend(deferred.map(|(prompt, sentence)| prompt.quote(sentence)));
        if index >= last_work
            && let Some(reply) = turn.last_reply().filter(|reply| ends(turn, reply))
        {
            said.extend(
                reply.sentences.iter().filter(|one| is_left_over(one)).map(|one| reply.quote(one)),
            );
        }
        said.drain(..said.len().saturating_sub(super::MAX_ITEMS));
    }
    let mut seen = BTreeSet::new();
    finished.retain(|done: &Quote| {
        open.iter().all(|todo: &Quote| todo.text != done.text) && seen.insert(done.text.clone())
    });
    let listed: Vec<_> = open.iter().chain(&finished).map(|todo| Topics::of(&todo.text)).collect();
    said.retain(|todo| !listed.iter().any(|item| item.mostly_in(&Topics::of(&todo.text))));
    open.extend(said);
    open.sort_by_key(|todo| todo.step);
    (open, finished)
}

/// Whether a to-do item and a later request or finished item mean the same piece of work.
pub(crate) fn is_same_work(todo: &Topics, later: &Topics) -> bool {
    todo.mostly_in(later) || (later.len() > 1 && later.mostly_in(todo))
}

fn is_left_over(sentence: &Sentence) -> bool {
    let is_listed = sentence.is_under(LEFT_OVER_HEADINGS) || sentence.words.starts("todo");
    // "I haven't touched the schema" reports that an instruction was kept.
    let reassures =
        sentence.words.has("touched|changed|modified|found|seen") && !sentence.words.has("yet");
    (is_listed || (sentence.words.has(LEFT_OVER) && !reassures && !sentence.words.has("may|might")))
        && is_telling(sentence)
}

fn is_telling(sentence: &Sentence) -> bool {
    !sentence.is_question() && !sentence.is_lead_in() && sentence.words.topics().len() >= 2
}

/// The questions of the agent's last reply.
pub(super) fn questions(turns: &[Turn<'_>]) -> Vec<Quote> {
    let Some(turn) = last_turn(turns) else { return Vec::new() };
    let Some(reply) = turn.last_reply().filter(|reply| ends(turn, reply)) else {
        return Vec::new();
    };
    // A question that plain statements follow is rhetorical, unless they lay out the choices.
    let tail = &reply.sentences[reply.sentences.len().saturating_sub(6)..];
    tail.iter()
        .enumerate()
        .filter(|(place, one)| {
            one.is_question()
                && (*place + 1 == tail.len() || one.words.has("you|your|i|we|me|which|should"))
        })
        .filter(|(_, one)| !one.words.has(SMALL_TALK) && !one.words.topics().is_empty())
        .map(|(_, one)| reply.quote(one))
        .collect()
}

pub(super) fn stop(turns: &[Turn<'_>], failures: &[Failure]) -> Option<Stop> {
    let turn = last_turn(turns)?;
    let asked = || request(turn, 0, &[]).map(|(prompt, sentence)| prompt.quote(sentence));
    let last = turn.events.iter().rfind(|event| is_progress(event))?;
    let (ending, quote) = match &last.step.body {
        _ if last.is_prompt() => (Ending::Unanswered, asked()),
        Body::Error { text } => (Ending::Error, Some(Quote::new(&clip(text, 200), last.number))),
        _ if turn.came_to_nothing() => (Ending::NotApplied, asked()),
        _ if last.is_reply() && last.step.status == Status::Done => {
            (Ending::Replied, gist(last, failures))
        }
        _ => {
            let last_word =
                turn.last_reply().and_then(|reply| Some(reply.quote(reply.sentences.last()?)));
            (
                Ending::Interrupted,
                last_word.filter(|said| !is_claim(&said.text, failures)).or_else(asked),
            )
        }
    };
    quote.map(|quote| Stop { ending, quote })
}

/// The sentence that a reply opens with, past "Done!" and the like. Never a contradicted claim.
fn gist(reply: &Event<'_>, failures: &[Failure]) -> Option<Quote> {
    let with = |least| {
        reply.sentences.iter().find(|one| {
            one.words.topics().len() >= least && !one.is_lead_in() && !is_claim(&one.text, failures)
        })
    };
    with(3).or_else(|| with(1)).map(|one| reply.quote(one))
}

fn is_claim(text: &str, failures: &[Failure]) -> bool {
    failures.iter().flat_map(|failure| &failure.claim).any(|claim| claim.text == text)
}

fn last_turn<'t, 'a>(turns: &'t [Turn<'a>]) -> Option<&'t Turn<'a>> {
    turns.iter().rfind(|turn| !turn.is_farewell())
}

/// Whether the agent did nothing more after `reply`.
fn ends(turn: &Turn<'_>, reply: &Event<'_>) -> bool {
    turn.events.iter().all(|event| event.number <= reply.number || !is_progress(event))
}

/// Leaves out bookkeeping, and what the user ran in the terminal afterwards.
fn is_progress(event: &Event<'_>) -> bool {
    match event.step.body {
        Body::Prompt { .. } => event.is_prompt(),
        Body::Error { .. } => true,
        Body::Thinking { .. }
        | Body::Plan { .. }
        | Body::Summary { .. }
        | Body::Memory { .. }
        | Body::Other(_)
        | Body::Unknown(_) => false,
        _ => event.step.actor == Actor::Agent,
    }
}
