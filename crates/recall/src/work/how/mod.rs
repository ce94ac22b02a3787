//! The commands that have done a task before.

mod candidates;
mod glossary;
mod keywords;
mod query;
mod rank;
mod usage;

use jiff::Timestamp;
use serde::Serialize;

use self::candidates::Candidate;
use self::query::QueryTerm;
use super::{Question, id_only};
use crate::error::Result;
use crate::{Memory, Summary};

/// The answer to [`Memory::how`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Recipes {
    /// The best fit comes first.
    pub commands: Vec<Recipe>,
    /// Whether there are more beyond the limit.
    pub more: bool,
}

/// A command that has worked in a folder.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Recipe {
    /// What to type, without the rest of the line that it ran in. A message stands as `…`.
    pub command: String,
    /// Where it ran, or where that folder is today.
    pub folder: Option<String>,
    /// What the agent last said that it is for.
    pub description: Option<String>,
    /// The words of the question that neither it nor anything said about it has.
    pub unmatched: Vec<String>,
    /// Whether it removes data, ends a process or overrides a safeguard.
    pub destructive: bool,
    /// How often it succeeded.
    pub runs: usize,
    /// How often it was started with no result on record, as a server is.
    pub starts: usize,
    /// How often it failed.
    pub failures: usize,
    /// Whether it has failed since its last success.
    pub failed_since: bool,
    /// When it last succeeded or was started.
    pub last_run: Option<Timestamp>,
    /// The conversation of that run; in JSON, its `id`.
    #[serde(rename = "id", serialize_with = "id_only")]
    pub conversation: Summary,
    /// The step of that run.
    pub step: u32,
}

impl Recipe {
    /// What to know before running it, in whole sentences.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.destructive {
            warnings.push("It removes, stops or overrides something.".to_owned());
        }
        if self.runs == 0 {
            warnings.push("No run of it is known to have passed.".to_owned());
        }
        if self.failed_since {
            warnings.push("Its latest run failed.".to_owned());
        }
        if !self.unmatched.is_empty() {
            warnings.push(format!("No match for: {}.", self.unmatched.join(", ")));
        }
        warnings
    }
}

impl Memory {
    /// The commands that have done what the question asks for. They are found by their own words
    /// and kind, by the agent's descriptions, and by the requests that led to them.
    ///
    /// # Errors
    ///
    /// If the archive cannot be read.
    pub fn how(&self, question: &Question) -> Result<Recipes> {
        let terms = QueryTerm::all_of(&question.text);
        let summaries = self.archive.list(&question.filter, usize::MAX)?;
        let usages = usage::load_all(&self.archive, &summaries)?;
        let _snapshot = self.archive.snapshot()?;
        let all = candidates::all(&self.archive, &question.filter, (&summaries, &usages), &terms)?;
        let model =
            self.model_folder().map(|_| |texts: &[&str]| self.similarities(&question.text, texts));
        let (best, more) = question.window(rank::ranked(all, &terms, model));
        let projects = self.archive.projects(&[])?;
        let recipe = |candidate: Candidate<'_>| {
            let Candidate { last, description, fit, .. } = candidate;
            let missed =
                terms.iter().zip(fit).filter(|(term, fit)| *fit == 0.0 && !term.is_optional());
            let mut unmatched: Vec<_> = missed.map(|(term, _)| term.word.clone()).collect();
            unmatched.dedup();
            let folder = Some(&last.command.folder).filter(|folder| !folder.is_empty());
            Recipe {
                command: last.command.text.clone(),
                folder: folder.map(|folder| projects.locate(folder).into()),
                description: Some(description.to_owned()).filter(|text| !text.is_empty()),
                unmatched,
                destructive: last.command.destroys,
                runs: candidate.passes,
                starts: candidate.starts,
                failures: candidate.failures,
                failed_since: candidate.failed_since,
                last_run: last.run.at,
                conversation: last.summary.clone(),
                step: last.run.step,
            }
        };
        Ok(Recipes { commands: best.into_iter().map(recipe).collect(), more })
    }
}
