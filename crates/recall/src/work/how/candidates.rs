//! Joins the runs of each command across conversations.

use eddy_archive::{Archive, Filter, Summary};
use eddy_shell::Verdict;
use foldhash::HashMap;
use jiff::Timestamp;

use super::query::QueryTerm;
use super::usage::{Note, Usage, Use, Used};
use crate::error::Result;
use crate::work::places::Places;

/// A run this much older than the newest counts half.
const HALF_WEIGHT_SECONDS: f32 = 30.0 * 86_400.0;

/// What is left of a command's weight when its last run failed, or none has passed.
const DOUBTFUL_WEIGHT: f32 = 0.25;

/// A command that has worked in a folder.
pub(super) struct Candidate<'a> {
    /// Its latest run that did not fail.
    pub last: Occasion<'a>,
    pub description: &'a str,
    pub passes: usize,
    pub starts: usize,
    pub failures: usize,
    pub failed_since: bool,
    /// How often, in how many conversations and how lately it has worked.
    pub habit: f32,
    /// From 0 to 1 for each term of the question.
    pub fit: Vec<f32>,
}

#[derive(Clone, Copy)]
pub(super) struct Occasion<'a> {
    pub summary: &'a Summary,
    pub command: &'a Used,
    pub run: &'a Use,
    /// The conversation's place in the list.
    conversation: usize,
}

impl Occasion<'_> {
    pub fn order(&self) -> impl Ord + use<> {
        (self.run.at, self.summary.key, self.run.step)
    }
}

pub(super) fn all<'a>(
    archive: &Archive,
    filter: &Filter,
    conversations: (&'a [Summary], &'a [Usage]),
    terms: &[QueryTerm],
) -> Result<Vec<Candidate<'a>>> {
    let (summaries, usages) = conversations;
    let (mut scope, mut places) = (archive.scope(filter), Places::new(archive, &[])?);
    let mut by_command: HashMap<_, Vec<Occasion<'_>>> = HashMap::default();
    for (conversation, (summary, usage)) in summaries.iter().zip(usages).enumerate() {
        let steps = scope.steps(summary)?;
        for command in &usage.commands {
            let runs = command.runs.iter().filter(|run| steps.contains(run.step));
            let key = (places.canonical(&command.folder), command.text.replace(['"', '\''], ""));
            let occasions = runs.map(|run| Occasion { summary, command, run, conversation });
            by_command.entry(key).or_default().extend(occasions);
        }
    }
    // Most notes have no term of the question.
    let fit_of = |Note(note, weight): &Note| -> Vec<f32> {
        if terms.iter().all(|term| term.in_terms(note) == 0.0) {
            return Vec::new();
        }
        terms.iter().map(|term| weight * term.in_terms(note)).collect()
    };
    let note_fits: Vec<Vec<_>> =
        usages.iter().map(|usage| usage.notes.iter().map(fit_of).collect()).collect();
    let newest = by_command.values().flatten().filter_map(|it| it.run.at).max().unwrap_or_default();
    Ok(by_command
        .into_values()
        .filter_map(|all| candidate(all, terms, &note_fits, newest))
        .collect())
}

/// `None` if the command has only failed.
fn candidate<'a>(
    mut occasions: Vec<Occasion<'a>>,
    terms: &[QueryTerm],
    note_fits: &[Vec<Vec<f32>>],
    newest: Timestamp,
) -> Option<Candidate<'a>> {
    occasions.sort_unstable_by_key(Occasion::order);
    let count = |verdict| occasions.iter().filter(|it| it.run.verdict == verdict).count();
    let [passes, starts, failures] =
        [Verdict::Passed, Verdict::Unknown, Verdict::Failed].map(count);
    let failed_since = occasions.last()?.run.verdict == Verdict::Failed;
    occasions.retain(|it| it.run.verdict != Verdict::Failed);
    let last = *occasions.last()?;
    let mut descriptions = occasions.iter().map(|it| it.command.description.as_str());
    let description = descriptions.rfind(|text| !text.is_empty()).unwrap_or_default();

    let fit = terms.iter().enumerate().map(|(index, term)| {
        let said = occasions.iter().map(|it| {
            let fits = it.run.notes.iter().filter_map(|&note| note_fits[it.conversation].get(note));
            fits.filter_map(|fit| fit.get(index).copied()).fold(0.0, f32::max)
        });
        // What was said once counts, and what is said every time counts more.
        let (sum, best) = said.fold((0.0, 0.0_f32), |(sum, best), fit| (sum + fit, best.max(fit)));
        (best * sum / occasions.len() as f32).sqrt().max(term.in_command(last.command))
    });
    let fit = fit.collect();

    // Twenty runs while one bug is hunted say less than one run in each of twenty conversations.
    occasions.sort_by_key(|it| it.conversation);
    let each = occasions.chunk_by(|a, b| a.conversation == b.conversation).map(|runs| {
        let age = newest.duration_since(runs[runs.len() - 1].run.at.unwrap_or_default());
        (runs.len() as f32).sqrt() / (1.0 + age.as_secs_f32().abs() / HALF_WEIGHT_SECONDS)
    });
    let habit = each.sum::<f32>() * if failed_since || passes == 0 { DOUBTFUL_WEIGHT } else { 1.0 };
    Some(Candidate { last, description, passes, starts, failures, failed_since, habit, fit })
}
