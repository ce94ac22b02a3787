//! Choices that were made, and causes that were found.

use trajectory_format::Body;

use super::claims::HEDGES;
use super::turns::Turn;
use super::{Failure, Quote};
use crate::text::{Sentence, Topics, Words};

const CAUSES: &str = "root cause|the cause|real cause|actual cause|caused by|the culprit|turns out|turned out|the problem is|the problem was|\
    the issue is|the issue was|the bug is|the bug was|the reason is|the reason was|the real problem|the real issue|\
    comes from|came from|stems from|comes down to|is due to|was due to|the fix is|the fix was|the bottleneck is|\
    the bottleneck was|thats why|which is why|which explains|\
    in conclusion|the conclusion is|i conclude*";

/// A short sentence with these announces the cause, which the next one gives.
const EUREKAS: &str = "found it|found the|i see the|i see what|i see why|heres the problem|heres the issue|thats the bug";

const SYMPTOMS: &str = "fail*|happen*|crash*|break*|broke*|hang*|slow|flak*|leak*|times out|timed out|occur*|\
    wrong|missing|twice|empty|blank|die|dies|died|stop*|stuck|error*|freez*|return*";

const CHOICES: &str = "i chose|ive chosen|we chose|i went with|we went with|ive gone with|i decided|ive decided|\
    we decided|weve decided|we agreed|i opted|ive opted|i picked|decided to|decided on|decided against|the decision is|settled on|going with|ill go with|\
    well go with|ruled out|i deliberately|on purpose|i intentionally";

const DEEDS: &str = "i used|ive used|i kept|ive kept|i switched|ive switched|i stored|i put|i made|i moved|\
    ill use|well use|im using|we use|now uses|it uses|i left|i wrote|i added|ive added|i implemented|fixed it by|\
    fixed this by";

const USER_CHOICES: &str = "lets go with|lets use|lets stick|lets keep|lets switch|lets stay|go with|well go with|\
    well use|were going with|we decided|weve decided|i decided|ive decided|we agreed|we settled";

/// How a user answers work that is not wanted, or a diagnosis that was wrong.
const REFUSALS: &str = "revert that|revert it|revert this|revert those|undo that|undo it|undo this|undo those|\
    roll that back|roll it back|put it back|thats not it|thats wrong|thats not the|that wasnt it|not the cause|\
    didnt help|didnt fix|did not fix|didnt work|did not work|still fail*|still broken|still happen*|still crash*|\
    still get*|still see*|same error|same problem|same thing";

/// How an agent takes back its own diagnosis.
const CORRECTIONS: &str = "i was wrong|my mistake|was a red herring|wasnt the cause|was not the cause|\
    not the cause after all|the real cause|the actual cause|the real problem|the real issue|the actual problem";

pub(super) fn of(turns: &[Turn<'_>], instructions: &[Quote], failures: &[Failure]) -> Vec<Quote> {
    let mut found: Vec<(Quote, Kind, Decision)> = Vec::new();
    for (index, turn) in turns.iter().enumerate() {
        let is_refused = turns.get(index + 1).is_some_and(refuses);
        let is_undone = turn.came_to_nothing();
        for event in &turn.events {
            for (place, sentence) in event.sentences.iter().enumerate() {
                if event.is_reply() && sentence.words.has(CORRECTIONS) {
                    found
                        .pop_if(|(last, kind, _)| *kind == Kind::Cause && last.step < event.number);
                }
                let kind = match event.step.body {
                    _ if event.is_prompt() => is_users_choice(sentence).then_some(Kind::Choice),
                    _ if is_refused => None,
                    Body::Memory { .. } => (place == 0).then_some(Kind::Choice),
                    Body::Reply { .. } => agents(sentence, event.sentences[..place].last())
                        .filter(|&kind| kind == Kind::Cause || !is_undone),
                    _ => None,
                };
                let Some(kind) = kind else { continue };
                let quote = event.quote(sentence);
                let claims = failures.iter().filter_map(|failure| failure.claim.as_ref());
                if instructions.iter().chain(claims).any(|other| *other == quote) {
                    continue;
                }
                let decision = Decision::of(&quote.text);
                found.retain(|(.., earlier)| !decision.replaces(earlier));
                found.push((quote, kind, decision));
                found.drain(..found.len().saturating_sub(super::MAX_ITEMS));
            }
        }
    }
    found.into_iter().map(|(quote, ..)| quote).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Cause,
    Choice,
}

/// What a decision is about.
pub(crate) struct Decision {
    topics: Topics,
    chosen: Topics,
    passed_over: Topics,
}

impl Decision {
    pub(crate) fn of(text: &str) -> Self {
        let words = Words::of(text);
        let rivals = "instead of|rather than|switched from|replaced|over";
        let passed_over =
            words.around(rivals).map(|(_, rest)| rest.until(",|to|with|because|for|so").topics());
        let choice = [CHOICES, USER_CHOICES, DEEDS].into_iter().find_map(|cues| words.around(cues));
        let chosen = choice.map(|(_, rest)| rest.until(rivals).until("because|since|not").topics());
        Self {
            topics: words.topics(),
            chosen: chosen.unwrap_or_default(),
            passed_over: passed_over.unwrap_or_default(),
        }
    }

    /// Whether something was picked, rather than found out.
    pub(crate) fn is_choice(&self) -> bool {
        !self.chosen.is_empty()
    }

    /// Whether this says `earlier` again, or drops what that picked.
    pub(crate) fn replaces(&self, earlier: &Self) -> bool {
        earlier.topics.mostly_in(&self.topics) || self.passed_over.lead_is_in(2, &earlier.chosen)
    }
}

/// Whether the user turns down what the turn before brought.
fn refuses(turn: &Turn<'_>) -> bool {
    turn.said().take(2).any(|(_, sentence)| sentence.words.has(REFUSALS))
}

fn is_users_choice(sentence: &Sentence) -> bool {
    let lead_ins = "ok|okay|yes|yeah|yep|fine|right|good|great|alright|so|then|and|actually|no|hmm|sure|agreed";
    let starts =
        sentence.words.split(",").iter().any(|clause| clause.skip(lead_ins).starts(USER_CHOICES));
    let points_back = sentence.words.has("option|the first|the second|the latter|the former|your")
        && sentence.words.count() < 8;
    (starts || sentence.words.starts("decision ,"))
        && !points_back
        && !sentence.is_question()
        && !sentence.is_lead_in()
        && !sentence.words.topics().is_empty()
}

fn agents(sentence: &Sentence, previous: Option<&Sentence>) -> Option<Kind> {
    let words = &sentence.words;
    let is_announced = previous.is_some_and(|one| {
        one.words.count() <= 7
            && one.words.has(EUREKAS)
            && one.words.has("it|issue|problem|bug|cause|culprit|why|wrong")
    });
    let is_cause = is_announced
        || words.has(CAUSES)
        || sentence.is_under("cause|diagnosis|conclusion|problem|what went wrong")
        || words.around("because").is_some_and(|(effect, _)| effect.has(SYMPTOMS));
    let is_choice = words.has(CHOICES)
        || sentence.is_under("decisions")
        || words.starts("decision ,")
        || (words.starts("i|ive|we|weve") && words.has("instead of|rather than"))
        || (words.has(DEEDS) && words.has("instead of|rather than|because|since"));
    // What follows the reason may well be a "would" or an "if".
    let statement = words.skip("ill|well").until("because|since|so|which|as");
    let is_open = statement.has(HEDGES)
        || words.has("to find|find the|look for|looking for|not sure|unclear|unknown|havent found");
    if is_open
        || sentence.is_question()
        || sentence.is_lead_in()
        || words.topics().len() < if words.has(CHOICES) { 2 } else { 3 }
    {
        return None;
    }
    is_cause.then_some(Kind::Cause).or(is_choice.then_some(Kind::Choice))
}
