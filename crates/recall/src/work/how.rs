//! The command lines that really ran and succeeded.

use std::rc::Rc;

use eddy_shell::{CommandLine, Verdict};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;
use trajectory_format::Kind;

use super::places::{Places, starting_folder};
use super::{Question, id_only};
use crate::error::Result;
use crate::index::words::terms;
use crate::{Action, Filter, Memory, Summary};

/// Words of a question in plain English. They count only if some command has them too.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "how", "do", "did", "does", "i", "we", "you", "to", "the", "a", "an", "is", "are", "it",
    "this", "that", "my", "our", "in", "for", "of", "with", "here", "run", "command",
];

/// A run this much older than the newest counts half.
const HALF_WEIGHT_SECONDS: f64 = 30.0 * 86_400.0;

/// What is left of a command's weight when its last run failed.
const FAILING_WEIGHT: f64 = 0.25;

/// The answer to [`Memory::how`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Recipes {
    /// Those that ran most often and most lately come first.
    pub commands: Vec<Recipe>,
    /// Whether there are more beyond the limit.
    pub more: bool,
}

/// A command line that has succeeded in a folder.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Recipe {
    /// As it was typed the last time that it succeeded.
    pub command: String,
    /// Where it was started.
    pub folder: Option<String>,
    /// How often it succeeded.
    pub runs: usize,
    /// How often it failed.
    pub failures: usize,
    /// Whether it has failed since its last success.
    pub failed_since: bool,
    /// When it last succeeded.
    pub last_run: Option<Timestamp>,
    /// The conversation of that run; in JSON, its `id`.
    #[serde(rename = "id", serialize_with = "id_only")]
    pub conversation: Summary,
    /// The step of that run.
    pub step: u32,
}

/// What [`CommandLine::normalized`] gives.
type Normalized = Vec<(String, Vec<String>)>;

/// The runs of one command that passed or failed, oldest first.
struct Runs(Vec<(Action, Rc<Summary>)>);

impl Memory {
    /// The commands that hold all the question's words and have passed.
    pub fn how(&self, question: &Question) -> Result<Recipes> {
        let _snapshot = self.archive.snapshot()?;
        let text = question.text.to_lowercase();
        let words: Vec<_> = text.trim_end().trim_end_matches('?').split_whitespace().collect();
        let mut found = self.runs_with(&words, &question.filter)?;
        let content_words: Vec<_> =
            words.iter().copied().filter(|word| !FILLER.contains(word)).collect();
        if found.is_empty() && content_words.len() < words.len() {
            found = self.runs_with(&content_words, &question.filter)?;
        }
        let newest = found.values().filter_map(|runs| runs.0.last()?.0.at).max();
        let mut ranked: Vec<_> = found
            .values()
            .filter_map(|runs| Some((runs.weight(newest), runs.successes().next_back()?, runs)))
            .collect();
        ranked.sort_unstable_by(|a, b| {
            let place = |(action, _): &(Action, _)| (action.at, action.conversation, action.step);
            b.0.total_cmp(&a.0).then_with(|| place(b.1).cmp(&place(a.1)))
        });
        let looking = |wanted| {
            ranked.iter().filter(move |(_, (last, _), _)| {
                CommandLine::parse(&last.subject).only_looks() == wanted
            })
        };
        let (best, more) = question.window(looking(false).chain(looking(true)));
        let commands = best.into_iter().map(|(_, (last, summary), runs)| Recipe {
            command: last.subject.trim().to_owned(),
            folder: Some(starting_folder(last, summary).to_owned()).filter(|path| !path.is_empty()),
            runs: runs.successes().count(),
            failures: runs.0.len() - runs.successes().count(),
            failed_since: runs.failed_last(),
            last_run: last.at,
            conversation: Summary::clone(summary),
            step: last.step,
        });
        Ok(Recipes { commands: commands.collect(), more })
    }

    fn runs_with(&self, words: &[&str], filter: &Filter) -> Result<HashMap<Normalized, Runs>> {
        let words: Vec<_> = words.iter().map(|word| Word::new(word)).collect();
        let mut actions = self.archive.actions_where(Kind::Command, |line| {
            let line = line.to_lowercase();
            !words.is_empty() && words.iter().all(|word| word.is_in(&line))
        })?;
        actions.retain(|action| matches!(action.verdict, Some(Verdict::Passed | Verdict::Failed)));
        actions.sort_unstable_by_key(|action| (action.at, action.conversation, action.step));
        let (mut scope, mut places) =
            (self.archive.scope(filter), Places::new(&self.archive, &[])?);
        let mut found = HashMap::default();
        for action in actions {
            let Some(summary) = scope.summary(action.conversation)? else { continue };
            if !scope.has_step(action.conversation, action.step)? {
                continue;
            }
            let line = CommandLine::parse(&action.subject);
            let normalized = line.normalized(places.locator(&action, &summary));
            found.entry(normalized).or_insert(Runs(Vec::new())).0.push((action, summary));
        }
        Ok(found)
    }
}

impl Runs {
    fn successes(&self) -> impl DoubleEndedIterator<Item = &(Action, Rc<Summary>)> {
        self.0.iter().filter(|(action, _)| action.verdict == Some(Verdict::Passed))
    }

    fn failed_last(&self) -> bool {
        self.0.last().is_some_and(|(action, _)| action.verdict == Some(Verdict::Failed))
    }

    fn weight(&self, newest: Option<Timestamp>) -> f64 {
        let each = self.successes().map(|(action, _)| {
            let age = newest.unwrap_or_default().duration_since(action.at.unwrap_or_default());
            1.0 / (1.0 + age.as_secs_f64().abs() / HALF_WEIGHT_SECONDS)
        });
        each.sum::<f64>() * if self.failed_last() { FAILING_WEIGHT } else { 1.0 }
    }
}

/// A word of the question, in lower case.
struct Word<'a> {
    typed: &'a str,
    /// Lets `migrations` find `migrate`.
    stem: Option<String>,
}

impl<'a> Word<'a> {
    fn new(typed: &'a str) -> Self {
        let is_english = typed.bytes().all(|byte| byte.is_ascii_lowercase());
        let stem = terms(typed).pop().filter(|stem| is_english && stem.len() > 3 && stem != typed);
        Self { typed, stem }
    }

    /// `test` is in `pytest`, but `go` is not in `cargo`.
    fn is_in(&self, line: &str) -> bool {
        if self.typed.len() > 2 {
            return line.contains(self.typed)
                || self.stem.as_ref().is_some_and(|stem| line.contains(stem));
        }
        line.match_indices(self.typed).any(|(at, word)| {
            !line[..at].ends_with(char::is_alphanumeric)
                && !line[at + word.len()..].starts_with(char::is_alphanumeric)
        })
    }
}
