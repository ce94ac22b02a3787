//! Walks through a conversation from some step, loading only the steps that it passes.

use std::rc::Rc;

use eddy_archive::{Archive, Summary};
use trajectory_format::{Actor, Body, Origin, Step};

use crate::error::Result;

/// How many steps are loaded at a time.
const STEPS_PER_LOAD: u32 = 8;

pub(super) struct Transcript<'a> {
    archive: &'a Archive,
    pub summary: &'a Summary,
    steps: Vec<Option<Rc<Step>>>,
}

impl<'a> Transcript<'a> {
    pub fn new(archive: &'a Archive, summary: &'a Summary) -> Self {
        Self { archive, summary, steps: vec![None; summary.steps as usize] }
    }

    pub fn step(&mut self, number: u32) -> Result<Option<Rc<Step>>> {
        if self.steps.get(number as usize).is_some_and(Option::is_none) {
            let start = number - number % STEPS_PER_LOAD;
            for (number, step) in self.archive.steps(self.summary, start..start + STEPS_PER_LOAD)? {
                self.steps[number as usize] = Some(Rc::new(step));
            }
        }
        Ok(self.steps.get(number as usize).cloned().flatten())
    }

    /// The first of these steps that `pick` makes something of, after its number.
    pub fn find<T>(
        &mut self,
        numbers: impl IntoIterator<Item = u32>,
        mut pick: impl FnMut(&Step) -> Option<T>,
    ) -> Result<Option<(u32, T)>> {
        for number in numbers {
            let Some(step) = self.step(number)? else { break };
            if let Some(found) = pick(&step) {
                return Ok(Some((number, found)));
            }
        }
        Ok(None)
    }

    /// The number of the user's next prompt after a step, but at most `reach` steps on.
    pub fn end_of_turn(&mut self, step: u32, reach: u32) -> Result<u32> {
        let end = self.summary.steps.min(step.saturating_add(reach));
        let next = self.find(step + 1..end, |step| users_prompt(step).map(drop))?;
        Ok(next.map_or(end, |(number, ())| number))
    }
}

/// The text of a prompt that the user typed or handed over.
pub(super) fn users_prompt(step: &Step) -> Option<&str> {
    let Body::Prompt { text } = &step.body else { return None };
    (step.actor == Actor::User && step.origin != Origin::Program).then_some(text)
}
