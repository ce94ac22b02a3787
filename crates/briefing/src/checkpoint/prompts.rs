//! What the user typed: requests, rules, orders, and sentences that take something back.

use super::items::{Ending, MAX_ITEMS, Quote, push_bounded};
use super::record::Checkpoint;
use super::turn::{Turn, prompt_text};
use crate::text::{Clause, Cue, Language, MAX_SENTENCE, Sentence, Terms, clip, sentences};

/// An order with more terms than this describes a task.
const MAX_ORDER_TERMS: usize = 12;

/// A rule with more terms than this is a part of a specification.
const MAX_RULE_TERMS: usize = 24;

/// Within how many words an English prohibition has its "not".
const MAX_NEGATION_OFFSET: usize = 5;

/// A shorter reply, in characters, is an acknowledgement.
const MIN_DRAFT: usize = 300;

/// How much of the last request is kept, in bytes.
const MAX_REQUEST: usize = 220;

pub(super) fn add(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    if checkpoint.title.is_empty() {
        let text = prompt_text(turn.events[0].step).unwrap_or_default();
        checkpoint.title = clip(&text[..text.floor_char_boundary(MAX_SENTENCE)], MAX_SENTENCE);
    }
    let step = turn.start();
    let mut request = turn.plan_title().map(|title| clip(title, MAX_SENTENCE));
    let mut best = 0;
    let interrupts =
        checkpoint.stop.as_ref().is_some_and(|stop| stop.ending == Ending::Interrupted);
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
        if !turn.is_prepared && rule_clause(sentence).is_some_and(|rule| !is_on_draft(rule, turn)) {
            push_new(&mut checkpoint.instructions, quote());
            continue;
        }
        if interrupts && !turn.is_prepared && is_correction(sentence) {
            push_new(&mut checkpoint.corrections, quote());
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
    // In place of picking an option, the user may write something of their own.
    for (step, form, answers) in turn.forms() {
        let own = answers.lines().filter(|line| !form.contains(line)).flat_map(sentences);
        for sentence in own.filter(|one| rule_clause(one).is_some()) {
            push_new(&mut checkpoint.instructions, Quote::new(&sentence.text, step));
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

/// What a program's prompt binds its own conversation to.
pub(super) fn add_scripted_limits(checkpoint: &mut Checkpoint, turn: &Turn<'_>) {
    let said = sentences(prompt_text(turn.events[0].step).unwrap_or_default());
    for sentence in said.iter().filter(|one| is_prohibition(one) || rule_clause(one).is_some()) {
        push_new(&mut checkpoint.limits, Quote::new(&sentence.text, turn.start()));
    }
}

/// The start of what the user typed, unless it is a mere "yes". Once the agent has answered, rules
/// are left out: they have lines of their own, which end when they are taken back.
pub(super) fn request_in(turn: &Turn<'_>) -> Option<Quote> {
    let is_answered = turn.events.len() > 1;
    let asking = turn
        .said
        .iter()
        .filter(|one| !is_answered || (rule_clause(one).is_none() && !is_prohibition(one)));
    let text = clip(&asking.map(Sentence::quoted).collect::<Vec<_>>().join(" "), MAX_REQUEST);
    (Terms::of(&text).len() >= 2).then(|| Quote::new(&text, turn.start()))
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
    let is_negated = |clause: &Clause| {
        if sentence.language != Some(Language::English) {
            return clause.cues.has(Cue::Negation);
        }
        // The "not" of "fix the job not starting" forbids nothing.
        let opening: Vec<_> = clause.text.split(' ').take(MAX_NEGATION_OFFSET).collect();
        Sentence::new(&opening.join(" ")).has(Cue::Negation)
    };
    let forbids = |clause: &Clause| {
        let has = |cue| clause.cues.has(cue);
        has(Cue::Order) && !has(Cue::Report) && !has(Cue::Insistence) && is_negated(clause)
    };
    !sentence.is_question() && sentence.clauses.iter().any(forbids) && !sentence.terms().is_empty()
}

/// "Don't use jargon", answered with a text and no work, has only revised that text.
fn is_on_draft(rule: &Clause, turn: &Turn<'_>) -> bool {
    let lasts = [Cue::Lasting, Cue::Frequency, Cue::Reproach, Cue::Process]
        .iter()
        .any(|&cue| rule.cues.has(cue));
    let reply = turn.last_event().reply().unwrap_or_default();
    !lasts && turn.start() > 0 && !turn.did_work() && reply.chars().count() > MIN_DRAFT
}

/// A "don't" or "don't forget" on how the work is done, which can be understood by itself.
fn is_correction(sentence: &Sentence) -> bool {
    sentence.has(Cue::Process)
        && ![Cue::Temporary, Cue::Pointing, Cue::Report].iter().any(|&cue| sentence.has(cue))
        && sentence.terms().len() <= MAX_ORDER_TERMS
        && short_orders(sentence).any(|(clause, _)| clause.cues.has(Cue::Negation))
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
            || (has(Cue::Frequency)
                && sentence.has(Cue::Process)
                && (is_order || is_modal(clause))
                && !is_purpose(sentence))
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

/// "Change the script to ensure that it lints before every commit" asks for a change of the script.
fn is_purpose(sentence: &Sentence) -> bool {
    let head = [" to ensure ", " to make sure ", " so that "]
        .iter()
        .find_map(|mark| sentence.text.split_once(mark));
    head.is_some_and(|(head, _)| !Sentence::new(head).has(Cue::Frequency))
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
        // "Ask @helper" calls on someone for this one matter.
        let is_call = clause
            .text
            .split_once('@')
            .is_some_and(|(verb, _)| verb.split_whitespace().count() < 2);
        is_plain
            && !is_call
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
