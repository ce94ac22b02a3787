//! Choices that the user made, or that closing words and commit messages record.
//!
//! What the agent says in the middle of its work is never one: it may change its mind a step later.

use trajectory_format::Body;

use super::commits;
use super::items::{Decider, Decision, Quote, push_bounded};
use super::prompts::rule_clause;
use super::record::Checkpoint;
use super::turn::Turn;
use crate::text::{Cue, MAX_SENTENCE, Sentence, Terms, clip, sentences};

/// A sentence with fewer telling terms cannot be understood without its conversation.
const MIN_TERMS: usize = 3;

/// An agent's sentence with more terms describes the code.
const MAX_TERMS: usize = 20;

/// `previous_turn` is the first step of the turn before this one.
pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>, previous_turn: usize) {
    if turn.said.iter().take(2).any(|sentence| sentence.has(Cue::Undo)) {
        checkpoint.decisions.retain(|decision| decision.quote.step < previous_turn);
    }
    let mut record = |text: &str, step, by, question| {
        let decision = Decision { quote: Quote::new(text, step), by, question };
        checkpoint.decisions.retain(|earlier| earlier.quote.text != text);
        push_bounded(&mut checkpoint.decisions, decision);
    };
    for sentence in turn.said.iter().filter(|one| !turn.is_prepared && is_users_choice(one)) {
        record(&sentence.text, turn.start(), Decider::User, None);
    }
    for (step, form, answers) in turn.forms() {
        for (question, answer) in picked_options(form, answers) {
            record(&clip(answer, MAX_SENTENCE), step, Decider::User, Some(question));
        }
    }
    if turn.came_to_nothing() {
        return;
    }
    for event in &turn.events {
        if let Body::Memory { text } = &event.step.body {
            for sentence in sentences(text).iter().filter(|one| is_recorded_choice(one)) {
                record(&sentence.text, event.number, Decider::Agent, None);
            }
        }
        let Some(shell) = event.shell.as_ref().filter(|shell| shell.went_through()) else {
            continue;
        };
        for message in shell.line.commands().iter().filter_map(commits::message) {
            for (index, sentence) in sentences(message).iter().enumerate() {
                // What was tried and taken out again cannot be seen in the code.
                let is_revert =
                    index == 0 && sentence.has(Cue::Undo) && stands_alone(sentence, MIN_TERMS + 1);
                if is_revert || is_recorded_choice(sentence) {
                    record(&sentence.text, event.number, Decider::Commit, None);
                }
            }
        }
    }
    if let Some((step, closing)) = turn.closing().filter(|_| turn.did_work()) {
        for sentence in closing.iter().filter(|one| is_recorded_choice(one)) {
            record(&sentence.text, step, Decider::Agent, None);
        }
    }
}

fn stands_alone(sentence: &Sentence, min_terms: usize) -> bool {
    !sentence.is_question()
        && !sentence.is_lead_in()
        && sentence.terms().telling().len() >= min_terms
}

/// A stance. A mere order is for the task at hand, even with a reason.
fn is_users_choice(sentence: &Sentence) -> bool {
    let has = |cue| sentence.has(cue);
    let is_argued = has(Cue::Reason);
    let min_terms = if is_argued { MIN_TERMS - 1 } else { MIN_TERMS };
    // "Option B" is known only to that conversation.
    let words: Vec<_> = sentence.text.split([' ', ',', '.']).collect();
    let is_numbered =
        words.windows(2).any(|pair| pair[0].eq_ignore_ascii_case("option") && pair[1].len() == 1);
    has(Cue::Stance)
        && !is_numbered
        && stands_alone(sentence, min_terms)
        && !has(Cue::Report)
        && !has(Cue::Doubt)
        && rule_clause(sentence).is_none()
}

/// The agent's choice is worth passing on with the reason for it, or what it was chosen over.
pub(super) fn is_recorded_choice(sentence: &Sentence) -> bool {
    let has = |cue| sentence.has(cue);
    let is_labelled = sentence.clauses.first().is_some_and(|first| first.cues.has(Cue::Choices));
    let is_choice = has(Cue::Decision) || is_labelled;
    is_choice
        && sentence.terms().len() <= MAX_TERMS
        && (has(Cue::Reason) || has(Cue::Contrast))
        && stands_alone(sentence, MIN_TERMS)
}

/// Each question of a form with the option that the user picked. A form lists its options as
/// `- OPTION` below each question. Choices of how to go on with the conversation are left out.
fn picked_options<'a>(form: &'a str, answers: &str) -> Vec<(String, &'a str)> {
    let mut picked = Vec::new();
    let mut question = "";
    for line in form.lines() {
        let Some(option) = line.strip_prefix("- ") else {
            question = line;
            continue;
        };
        let Some(asked) = sentences(question).into_iter().rfind(Sentence::is_question) else {
            continue;
        };
        let answer = Sentence::new(option);
        let is_procedure =
            [&asked, &answer].iter().any(|one| one.has(Cue::Process) || one.has(Cue::Risky))
                || answer.has(Cue::Continuation);
        let is_telling =
            Terms::of(option).telling().len() >= 2 && asked.terms().telling().len() >= MIN_TERMS;
        if answers.lines().any(|answer| answer == option) && is_telling && !is_procedure {
            picked.push((asked.text, option));
        }
    }
    picked
}
