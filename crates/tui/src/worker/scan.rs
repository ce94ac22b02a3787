//! Reads one conversation in batches, for its outline and for the reader.

use std::collections::VecDeque;
use std::ops::Range;

use eddy::{Highlighter, Listed, Summary};
use eddy_archive::{Archive, Key};
use eddy_view::{Entry, StepReader};
use trajectory_format::{Body, Kind, Step};

use super::messages::{Batch, Loaded, Response};
use crate::action::Place;
use crate::outline::Outline;

/// A batch takes a few milliseconds, and fills a tall screen.
const BATCH_STEPS: usize = 128;

/// How many of the steps before the wanted one come with it.
const STEPS_BEFORE: usize = 32;

/// How much of the last reply is kept for the preview.
const REPLY_BYTES: usize = 2000;

pub struct Scan {
    summary: Summary,
    /// The words to count in each step. `None` for a preview, which gets no steps.
    search: Option<(String, Highlighter)>,
    /// The steps that the user sees first, which are read ahead of their turn.
    urgent: Vec<Range<usize>>,
    /// The next step in order.
    next: usize,
    reader: StepReader,
    outline: Outline,
    /// The sub-agents that started after the steps read so far, oldest first.
    unplaced: VecDeque<Summary>,
}

impl Scan {
    pub fn preview(summary: Summary) -> Self {
        let (reader, outline, unplaced) = Default::default();
        Self { summary, search: None, urgent: Vec::new(), next: 0, reader, outline, unplaced }
    }

    pub fn open(summary: Summary, words: String, step: usize) -> Self {
        // The end is one key away from anywhere.
        let last = (summary.steps as usize).saturating_sub(BATCH_STEPS);
        let starts = [last, step.saturating_sub(STEPS_BEFORE)].into_iter().filter(|&at| at > 0);
        let urgent = starts.map(|start| start..start + BATCH_STEPS).collect();
        let highlighter = Highlighter::of(&words);
        let mut scan =
            Self { search: Some((words, highlighter)), urgent, ..Self::preview(summary) };
        if step <= STEPS_BEFORE {
            scan.urgent.push(0..BATCH_STEPS);
        }
        scan
    }

    /// The conversation, if it is read for the reader.
    pub fn opened(&self) -> Option<Key> {
        self.search.as_ref().map(|_| self.summary.key)
    }

    pub fn is_done(&self) -> bool {
        self.outline.is_whole
    }

    pub fn advance(&mut self, archive: &Archive) -> eddy::Result<Option<Response>> {
        let urgent = self.urgent.pop();
        let is_in_order = urgent.is_none();
        let is_first = is_in_order && self.next == 0;
        if is_first {
            let mut sub_agents = Listed::of(archive, self.summary.clone())?.sub_agents;
            // Those that a sub-agent started are shown inside that one.
            sub_agents
                .retain(|own| own.parent.as_ref().is_some_and(|it| it.key == self.summary.key));
            self.unplaced = sub_agents.into();
        }
        let numbers = urgent.unwrap_or(self.next..self.next + BATCH_STEPS);
        let mut steps = Vec::new();
        for (number, step) in archive.steps(&self.summary, numbers.map(|number| number as u32))? {
            let number = number as usize;
            let entry = if is_in_order {
                self.read_in_order(number, &step)
            } else {
                Entry::of(number, &step)
            };
            if let Some((searched, highlighter)) = &mut self.search {
                let words = if searched.is_empty() { 0 } else { words_in(&entry, highlighter) };
                steps.push(Loaded { entry: entry.into_owned(), at: step.at, words });
            }
        }
        if is_in_order {
            self.next += BATCH_STEPS;
            self.outline.is_whole = self.next >= self.summary.steps as usize;
        }
        if self.is_done() {
            self.place_sub_agents(self.summary.steps as usize, |_| true);
        }
        let key = self.summary.key;
        let outline = (is_first || self.is_done()).then(|| self.outline.clone());
        Ok(match &self.search {
            Some((words, _)) => {
                Some(Response::Batch(Batch { key, words: words.clone(), steps, outline }))
            }
            None => outline.map(|outline| Response::Preview(key, outline)),
        })
    }

    fn read_in_order<'a>(&mut self, number: usize, step: &'a Step) -> Entry<'a> {
        let entry = self.reader.entry(number, step);
        self.place_sub_agents(number, |own| own.started.is_some() && own.started < step.at);
        self.outline.turns.add(&entry, step);
        if let Body::Reply { text } = &step.body
            && step.stands()
            && step.depth == 0
        {
            text[..text.floor_char_boundary(REPLY_BYTES)].clone_into(&mut self.outline.last_reply);
        }
        entry
    }

    /// Puts the sub-agents that `have_started` just before the step with this number.
    fn place_sub_agents(&mut self, before: usize, have_started: impl Fn(&Summary) -> bool) {
        let started = self.unplaced.iter().rposition(have_started).map_or(0, |last| last + 1);
        for summary in self.unplaced.drain(..started) {
            let sub_agent = Some(self.outline.sub_agents.len());
            let place = Place { step: before.saturating_sub(1), sub_agent };
            self.outline.sub_agents.push((place, summary));
        }
    }
}

/// As in a search, the content of a file that was read does not count.
fn words_in(entry: &Entry<'_>, highlighter: &mut Highlighter) -> u32 {
    let content = if entry.kind == Kind::Read { String::new() } else { entry.text() };
    highlighter.count(&[entry.caption(), &content].join("\n"))
}
