//! Orders commands by how well they fit a question, and by how usual and how plain they are.

use foldhash::{HashMap, HashSet};

use super::candidates::Candidate;
use super::query::QueryTerm;

/// A command must fit this share of the question, and this share of what the best one fits.
const MIN_COVERAGE: f32 = 0.25;
const MIN_SHARE_OF_BEST: f32 = 0.55;

/// What is left of the fit of a git command whose verb is not asked for.
const UNASKED_GIT_WEIGHT: f32 = 0.4;

/// What an optional term weighs beside another as rare.
const OPTIONAL_WEIGHT: f32 = 0.3;

/// A score is the product of four factors, each raised to its power. The coverage has the power 1.
const HABIT_POWER: f32 = 0.12;
const TOOL_HABIT_POWER: f32 = 0.06;
const UNASKED_WORDS_POWER: f32 = -0.12;

/// What is left of the score of a look or a chore, and of each further command of one tool.
const MINOR_WEIGHT: f32 = 0.85;
const REPEAT_WEIGHT: f32 = 0.85;

/// Where a command fits this well by its words, a model would only blur the order.
const SURE_COVERAGE: f32 = 0.7;

/// How many commands a model compares with the question: the best by words, and the usual one of
/// each of the most used tools, which may share no word with it.
const COMPARED_BY_WORDS: usize = 16;
const COMPARED_BY_HABIT: usize = 24;

/// How much of a command the model reads, in characters.
const COMPARED_CHARS: usize = 100;

/// A similarity above that of unrelated texts adds to the coverage with this weight.
const UNRELATED_SIMILARITY: f32 = 0.2;
const MEANING_WEIGHT: f32 = 1.2;

/// The commands that fit, best first. `similarities` compares texts with the question, if a model is on.
pub(super) fn ranked<'a>(
    mut all: Vec<Candidate<'a>>,
    terms: &[QueryTerm],
    similarities: Option<impl Fn(&[&str]) -> Option<Vec<f32>>>,
) -> Vec<Candidate<'a>> {
    if !terms.iter().any(|term| term.asks_to_destroy) {
        all.retain(|it| !it.last.command.destroys);
    }
    let mut tools: HashMap<&str, Tool> = HashMap::default();
    for candidate in &all {
        tools.entry(&candidate.last.command.tool).or_default().add(candidate);
    }
    let weights = weights(terms, &tools);
    let mut covered: Vec<_> =
        all.into_iter().map(|it| (coverage(&it, terms, &weights), it)).collect();
    let is_in_doubt = covered.iter().all(|(coverage, _)| *coverage < SURE_COVERAGE);
    if let Some(similarities) = similarities.filter(|_| is_in_doubt) {
        let places = shortlist(&covered, &tools, terms);
        let text = |&place: &usize| {
            let Candidate { description, last, .. } = &covered[place].1;
            format!("{description} {}", eddy_quote::line(&last.command.text, COMPARED_CHARS))
        };
        let texts: Vec<_> = places.iter().map(text).collect();
        let found = similarities(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        for (place, similarity) in places.into_iter().zip(found.unwrap_or_default()) {
            covered[place].0 += MEANING_WEIGHT * (similarity - UNRELATED_SIMILARITY).max(0.0);
        }
    }
    let best = covered.iter().map(|(coverage, _)| *coverage).fold(0.0, f32::max);
    covered.retain(|(coverage, _)| *coverage >= MIN_COVERAGE.max(MIN_SHARE_OF_BEST * best));
    let score = |(coverage, candidate): (f32, Candidate<'a>)| {
        let tool = &tools[candidate.last.command.tool.as_str()];
        (coverage * prior(&candidate, tool, terms), candidate)
    };
    let mut scored: Vec<_> = covered.into_iter().map(score).collect();
    sort(&mut scored);
    let mut shares: HashMap<&str, f32> = HashMap::default();
    for (score, candidate) in &mut scored {
        let share = shares.entry(&candidate.last.command.tool).or_insert(1.0);
        *score *= *share;
        *share *= REPEAT_WEIGHT;
    }
    sort(&mut scored);
    scored.into_iter().map(|(_, candidate)| candidate).collect()
}

/// The places of the commands that are worth a model's time.
fn shortlist(
    covered: &[(f32, Candidate<'_>)],
    tools: &HashMap<&str, Tool>,
    terms: &[QueryTerm],
) -> Vec<usize> {
    let command = |place: usize| covered[place].1.last.command;
    let by = |score: &dyn Fn(f32, f32) -> f32| {
        let each = covered.iter().enumerate().map(|(place, (coverage, it))| {
            (score(*coverage, prior(it, &tools[it.last.command.tool.as_str()], terms)), place)
        });
        let mut scored: Vec<_> = each.filter(|(score, _)| *score > 0.0).collect();
        scored.sort_by(|a, b| {
            b.0.total_cmp(&a.0).then_with(|| command(a.1).text.cmp(&command(b.1).text))
        });
        scored.into_iter().map(|(_, place)| place)
    };
    let mut places: Vec<_> =
        by(&|coverage, prior| coverage * prior).take(COMPARED_BY_WORDS).collect();
    let mut seen = HashSet::default();
    let usual = by(&|_, prior| prior).filter(|&place| {
        let command = command(place);
        !command.is_minor && !command.tool.starts_with("git ")
    });
    places.extend(usual.filter(|&place| seen.insert(&command(place).tool)).take(COMPARED_BY_HABIT));
    places.sort_unstable();
    places.dedup();
    places
}

/// All the commands of one program and verb.
#[derive(Default)]
struct Tool {
    habit: f32,
    /// The best fit for each term.
    fit: Vec<f32>,
}

impl Tool {
    fn add(&mut self, candidate: &Candidate<'_>) {
        self.habit += candidate.habit;
        self.fit.resize(candidate.fit.len(), 0.0);
        self.fit.iter_mut().zip(&candidate.fit).for_each(|(best, fit)| *best = best.max(*fit));
    }
}

/// Each term's share of the question. A term that few tools have weighs more.
fn weights(terms: &[QueryTerm], tools: &HashMap<&str, Tool>) -> Vec<f32> {
    let weight = |(index, term): (usize, &QueryTerm)| {
        let frequency: f32 = tools.values().map(|tool| tool.fit[index]).sum();
        let idf = (1.0 + tools.len() as f32 / frequency.max(1.0)).ln();
        if term.is_optional() { OPTIONAL_WEIGHT * frequency.min(1.0) * idf } else { idf }
    };
    let weights: Vec<_> = terms.iter().enumerate().map(weight).collect();
    let total = weights.iter().sum::<f32>().max(f32::EPSILON);
    weights.into_iter().map(|weight| weight / total).collect()
}

/// From 0 to 1: how much of the question a command fits.
fn coverage(candidate: &Candidate<'_>, terms: &[QueryTerm], weights: &[f32]) -> f32 {
    let command = candidate.last.command;
    let fit: f32 = candidate.fit.iter().zip(weights).map(|(fit, weight)| fit * weight).sum();
    // The branches and descriptions of git's commands name the work that they hand in.
    let is_asked = || terms.iter().any(|term| term.in_terms(&command.name) > 0.0);
    if fit > 0.0 && command.tool.starts_with("git ") && !is_asked() {
        UNASKED_GIT_WEIGHT * fit
    } else {
        fit
    }
}

/// How likely a command is to be wanted, apart from its fit.
fn prior(candidate: &Candidate<'_>, tool: &Tool, terms: &[QueryTerm]) -> f32 {
    let command = candidate.last.command;
    let unasked = |words: &String| {
        let asked = terms.iter().filter(|term| term.in_terms(words) > 0.0).count();
        words.split_whitespace().count().saturating_sub(asked)
    };
    let unasked = unasked(&command.arguments) + unasked(&command.details);
    candidate.habit.powf(HABIT_POWER)
        * tool.habit.powf(TOOL_HABIT_POWER)
        * (1.0 + unasked as f32).powf(UNASKED_WORDS_POWER)
        * if command.is_minor { MINOR_WEIGHT } else { 1.0 }
}

fn sort(scored: &mut [(f32, Candidate<'_>)]) {
    scored.sort_unstable_by(|(a, one), (b, other)| {
        let order = |it: &Candidate<'_>| (it.last.order(), it.last.command.text.clone());
        b.total_cmp(a).then_with(|| order(other).cmp(&order(one)))
    });
}
