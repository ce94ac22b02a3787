//! What the user typed: requests, rules, orders, and sentences that take something back.

use super::items::{MAX_ITEMS, Quote, push_bounded};
use super::record::Checkpoint;
use super::turn::{Turn, prompt_text};
use crate::text::{Clause, Cue, Language, MAX_SENTENCE, Sentence, Terms, clip};

/// An order with more terms than this describes a task.
const MAX_ORDER_TERMS: usize = 10;

/// A rule with more terms than this is a part of a specification.
const MAX_RULE_TERMS: usize = 24;

pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    if checkpoint.title.is_empty() {
        let text = prompt_text(turn.events[0].step).unwrap_or_default();
        checkpoint.title = clip(&text[..text.floor_char_boundary(MAX_SENTENCE)], MAX_SENTENCE);
    }
    let step = turn.start();
    let mut request = turn.plan_title().map(|title| clip(title, MAX_SENTENCE));
    let mut best = 0;
    for sentence in &turn.said {
        let quote = || Quote::new(&sentence.text, step);
        let takes_back = !sentence.is_question()
            && !sentence.has(Cue::Insistence)
            && (sentence.has(Cue::Withdrawal) || sentence.has(Cue::Contrast));
        if takes_back && sentence.has(Cue::Withdrawal) && sentence.terms().telling().len() < 3 {
            take_back_unnamed(checkpoint, sentence);
        }
        if takes_back {
            push_bounded(&mut checkpoint.permissions, quote());
        }
        if !turn.is_prepared && rule_clause(sentence).is_some() {
            push_new(&mut checkpoint.instructions, quote());
            continue;
        }
        if is_prohibition(sentence) {
            push_new(&mut checkpoint.limits, quote());
        }
        if !turn.is_prepared && short_orders(sentence).next().is_some() {
            push_new(&mut checkpoint.orders, quote());
        }
        // The first sentence that names a subject is the request. Failing that, the nearest one.
        let named = 1 + sentence.terms().telling().len().min(2);
        // A later "bump the version and push" is a chore, and no new subject.
        let is_chore = [Cue::Process, Cue::Risky].iter().any(|&cue| sentence.has(cue));
        let is_enough = checkpoint.asked.is_empty() || (named > 2 && !is_chore);
        if is_enough && named > best && !sentence.has(Cue::Role) && !is_prohibition(sentence) {
            (request, best) = (Some(sentence.text.clone()), named);
        }
    }
    if let Some(request) = request {
        // The first request stays, since it says what the conversation is about.
        if checkpoint.asked.len() == MAX_ITEMS {
            checkpoint.asked.remove(1);
        }
        checkpoint.asked.push(Quote::new(&request, step));
    }
}

fn push_new(quotes: &mut Vec<Quote>, quote: Quote) {
    quotes.retain(|earlier| earlier.text != quote.text);
    push_bounded(quotes, quote);
}

/// "Forget that rule" names no subject, and means the rule that was set last.
fn take_back_unnamed(checkpoint: &mut Checkpoint, sentence: &Sentence) {
    let about_rules = Terms::of("forget scratch rule mind take");
    let terms = sentence.terms();
    if sentence.has(Cue::Pointing) && terms.is_within(&about_rules, 100) {
        checkpoint.instructions.pop();
    }
}

fn is_prohibition(sentence: &Sentence) -> bool {
    let forbids = |clause: &Clause| {
        let has = |cue| clause.cues.has(cue);
        has(Cue::Order) && has(Cue::Negation) && !has(Cue::Report) && !has(Cue::Insistence)
    };
    !sentence.is_question() && sentence.clauses.iter().any(forbids) && !sentence.terms().is_empty()
}

/// The clause that states a rule, if the sentence is worded to last.
pub(crate) fn rule_clause(sentence: &Sentence) -> Option<&Clause> {
    let is_passing = [Cue::Temporary, Cue::Report].iter().any(|&cue| sentence.has(cue));
    let is_polite_order = sentence.has(Cue::Request) && sentence.has(Cue::Lasting);
    if is_passing || sentence.is_lead_in() || (sentence.is_question() && !is_polite_order) {
        return None;
    }
    let is_order = sentence.has(Cue::Order);
    // A Japanese or Chinese "from now on" often only dates what follows, so an order must follow.
    let needs_order = matches!(
        sentence.language,
        Some(Language::Japanese | Language::Chinese | Language::Korean)
    );
    let is_lasting = |clause: &Clause| {
        let has = |cue| clause.cues.has(cue);
        (has(Cue::Lasting) && (is_order || !needs_order))
            || (has(Cue::Ban) && (!has(Cue::Pointing) || has(Cue::Frequency)))
            || (has(Cue::Reproach) && (is_order || sentence.has(Cue::Negation)))
            || (has(Cue::Lapse) && has(Cue::Again))
            || (has(Cue::Frequency) && has(Cue::Negation) && is_modal(clause))
            || (has(Cue::Frequency) && sentence.has(Cue::Process) && (is_order || is_modal(clause)))
    };
    let first = sentence.clauses.iter().position(is_lasting)?;
    // "From now on, …" has its subject in the next clause.
    let clause = sentence.clauses[first..].iter().find(|one| !Terms::of(&one.text).is_empty())?;
    let is_permission = sentence.has(Cue::Withdrawal) && !clause.cues.has(Cue::Negation);
    // "Never do that again" cannot be understood without its conversation.
    let fewest = if sentence.has(Cue::Pointing) { 2 } else { 1 };
    (!is_permission && (fewest..=MAX_RULE_TERMS).contains(&sentence.terms().len()))
        .then_some(clause)
}

/// "Migrations should always be reversible" and "typos are never breaking changes" order without an
/// imperative. "The tests are never run" reports.
fn is_modal(clause: &Clause) -> bool {
    let words: Vec<_> = clause.text.split(' ').collect();
    let defines = |three: &[&str]| matches!(three, ["is" | "are", "never", next] if matches!(*next, "a" | "an") || next.ends_with("ing"));
    words.iter().any(|word| matches!(*word, "should" | "must")) || words.windows(3).any(defines)
}

/// The clauses that tell the agent, in few words, to do something that needs no leave.
pub(crate) fn short_orders(sentence: &Sentence) -> impl Iterator<Item = (&Clause, Terms)> {
    let is_asking =
        sentence.is_question() && !sentence.has(Cue::Request) && !sentence.has(Cue::Lapse);
    let is_plain = !is_asking && !sentence.text.starts_with('/');
    // Only these two lists know enough verbs to tell an order from a statement.
    let needs_cue = matches!(sentence.language, Some(Language::English | Language::Japanese));
    let is_order = move |clause: &&Clause| {
        let has = |cue| clause.cues.has(cue);
        let needs_leave = has(Cue::Risky) && !has(Cue::Negation);
        // An order about one path or address is about one task.
        let has_path = clause.text.matches('/').count() > 1;
        is_plain
            && !has_path
            && (has(Cue::Order) || has(Cue::Lapse) || !needs_cue)
            && !has(Cue::Report)
            && !needs_leave
    };
    let clauses = sentence.clauses.iter().filter(is_order);
    clauses
        .map(|clause| (clause, Terms::of(&clause.text)))
        .filter(|(_, terms)| (1..=MAX_ORDER_TERMS).contains(&terms.len()))
}
