//! Replaces the end of a conversation, without loading the rest.

use std::collections::HashMap;

use eddy_redact::Session;
use eddy_shell::Verdict;
use trajectory_format::{Conversation, Step};

use super::connection::Db;
use super::pages::{self, PAGE_CALLS, Page};
use super::summary::{Key, Summary};
use super::write::{Counts, Writer};
use crate::admit::{Record, Texts};
use crate::error::{Error, Result};
use crate::growth::Mark;
use crate::merge;
use crate::project::{self, Folder, Stay};

impl Writer<'_> {
    /// Replaces the steps and calls from a mark on with those of `tail`, and takes its other facts.
    /// Tells the first step that may have changed, or `None` if nothing has.
    pub fn splice(
        &mut self,
        key: Key,
        from: Mark,
        tail: Record,
        session: &Session<'_>,
    ) -> Result<Option<u32>> {
        self.add_visits(key, &tail.visits)?;
        let tail = tail.copies.into_values().next().map(|copy| copy.conversation);
        self.replace_end(key, from, tail, session, None)
    }

    /// Removes the secrets that `session` knows from a conversation that ends at `end`, with one
    /// page in memory at a time. Tells the first step that has changed.
    pub fn sweep(&mut self, key: Key, end: Mark, session: &Session<'_>) -> Result<Option<u32>> {
        let (db, mut first_changed) = (self.db, None);
        let sql =
            "SELECT first_step FROM pages WHERE conversation = ?1 AND first_step >= 0 ORDER BY 1";
        for first in db.column::<u32>(sql, [key])? {
            let (_, mut steps) = db.page_of(key, first)?;
            let mut is_changed = false;
            for (number, step) in (first..).zip(&mut steps) {
                if session.remove_known(&mut Texts(step)) > 0 {
                    db.run(
                        "DELETE FROM actions WHERE conversation = ?1 AND step = ?2",
                        (key, number),
                    )?;
                    db.add_action(key, number, step, Verdict::of(step), self.horizon)?;
                    first_changed.get_or_insert(number);
                    is_changed = true;
                }
            }
            if is_changed {
                let data = self.encoder.packer.lines(&steps);
                self.write_page(key, Page { first_step: first.into(), data })?;
            }
        }
        let mut visits = db.visits(key)?;
        if session.remove_known(&mut visits) > 0 || first_changed.is_some() {
            db.set_visits(key, &visits)?;
            db.require_wipe_of(key)?;
        }
        self.replace_end(key, end, None, session, first_changed)
    }

    /// `swept` is the first step before the mark that was changed in place.
    fn replace_end(
        &mut self,
        key: Key,
        from: Mark,
        tail: Option<Conversation>,
        session: &Session<'_>,
        swept: Option<u32>,
    ) -> Result<Option<u32>> {
        let db = self.db;
        let (summary, head) = db
            .summary(key)?
            .zip(db.head(key)?)
            .ok_or_else(|| Error::damaged("a conversation has no pages"))?;
        let (first, steps) = db.last_turn(key, from.steps)?;
        let first_call = from.calls as usize / PAGE_CALLS * PAGE_CALLS;
        let old = Conversation { steps, calls: db.calls_from(key, first_call)?, ..head };
        let (kept_steps, kept_calls) =
            ((from.steps - first) as usize, from.calls as usize - first_call);
        if kept_steps > old.steps.len() || kept_calls > old.calls.len() {
            return Err(Error::damaged("a conversation is shorter than its cursor says"));
        }

        let mut new = old.clone();
        if session.remove_known(&mut Texts(&mut new)) > 0 {
            db.require_wipe_of(key)?;
        }
        if let Some(tail) = tail {
            merge::replace_end(&mut new, kept_steps, kept_calls, tail);
        }
        if new == old && swept.is_none() {
            return Ok(None);
        }
        let same = old.steps.iter().zip(&new.steps).take_while(|(old, new)| old == new).count();
        let first_new = first + same as u32;
        let first_changed = swept.map_or(first_new, |swept| swept.min(first_new));

        let pages = self.encoder.packer.pages(&new, first, first_call);
        self.write_pages(key, pages, first, first_call)?;
        let heading = match &new.title {
            Some(title) => title.clone(),
            None if first_changed as usize >= Conversation::HEADING_STEPS
                && old.title.is_none() =>
            {
                summary.title.clone()
            }
            None => Conversation {
                steps: db.first_steps(key, Conversation::HEADING_STEPS)?,
                ..Conversation::default()
            }
            .heading(),
        };
        let (stays, recorded) = self.stays_with(&summary, first, &new, session)?;
        let (gone, added) = (Counts::of(&old.steps), Counts::of(&new.steps));
        let counts = Counts {
            steps: first + added.steps,
            prompts: (summary.prompts + added.prompts).saturating_sub(gone.prompts),
            messages: (summary.messages + added.messages).saturating_sub(gone.messages),
        };
        self.write_summary(Some(key), &new, &heading, counts, &stays, &recorded)?;
        db.write_links(key, &new)?;
        db.add_change(key, first_changed)?;
        let changed = &new.steps[same..];
        self.write_actions(key, first_new, changed, changed.iter().map(Verdict::of))?;
        Ok(Some(first_changed))
    }

    /// The stays of a conversation whose steps from number `first` on are now those of `end`, and
    /// the folders that were recorded for it.
    fn stays_with(
        &mut self,
        summary: &Summary,
        first: u32,
        end: &Conversation,
        session: &Session<'_>,
    ) -> Result<(Vec<Stay>, Vec<Folder>)> {
        let mut folders = HashMap::new();
        for key in summary.spans.folders() {
            if !folders.contains_key(&key) {
                folders.extend(self.db.folder(key)?.map(|folder| (key, folder)));
            }
        }
        // The steps before the first turn that starts here keep their folders.
        let turn = (first..)
            .zip(&end.steps)
            .position(|(number, step)| project::starts_turn(number, step))
            .unwrap_or(0);
        let first = first + turn as u32;
        let mut moves = Vec::new();
        for &(first_step, key) in summary.spans.moves.iter().filter(|(step, _)| *step < first) {
            let Some(Folder { mut path, is_workspace, .. }) = folders.get(&key).cloned() else {
                continue;
            };
            session.remove_known(&mut path);
            moves.push(Stay { first_step, folder: path, is_workspace });
        }
        let stays =
            project::stays_from(end, moves, first, &end.steps[turn..], &mut self.encoder.disk);
        Ok((stays, folders.into_values().collect()))
    }
}

impl Db {
    /// A derived value may hold a cut piece of a secret that has left the conversation.
    pub(super) fn require_wipe_of(&self, key: Key) -> Result<()> {
        self.run("DELETE FROM attachments WHERE conversation = ?1", [key])?;
        self.require_wipe(Some(key))
    }

    /// The steps from the page in which the last turn before step `end` starts, and the first's number.
    fn last_turn(&self, key: Key, end: u32) -> Result<(u32, Vec<Step>)> {
        let mut first = end;
        while first > 0 {
            let (start, page) = self.page_of(key, first - 1)?;
            let has_start =
                (start..first).zip(&page).any(|(number, step)| project::starts_turn(number, step));
            first = start;
            if has_start {
                break;
            }
        }
        let mut steps = Vec::new();
        self.each_step(key, first, |_, step| {
            steps.push(step);
            Ok(())
        })?;
        Ok((first, steps))
    }

    /// At least `count` steps, if there are so many.
    pub fn first_steps(&self, key: Key, count: usize) -> Result<Vec<Step>> {
        let sql = "SELECT first_step FROM pages WHERE conversation = ?1 AND first_step >= 0 AND first_step < ?2 ORDER BY 1";
        let mut steps = Vec::new();
        for first in self.column(sql, (key, count as u32))? {
            steps.extend(self.page_of(key, first)?.1);
        }
        Ok(steps)
    }

    /// The steps of the page that holds step `number`, and the first's number.
    fn page_of(&self, key: Key, number: u32) -> Result<(u32, Vec<Step>)> {
        let (first, json) = self.page_text(key, number)?.unwrap_or_default();
        Ok((first, json.lines().map(pages::parse).collect::<Result<_>>()?))
    }
}
