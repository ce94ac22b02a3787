//! Replaces the end of a conversation, without loading the rest.

use std::collections::HashMap;

use eddy_redact::Session;
use eddy_shell::Verdict;
use trajectory_format::Conversation;

use super::connection::Db;
use super::summary::{Key, Summary};
use super::write::{Counts, Writer};
use crate::admit::{Record, Texts};
use crate::error::{Error, Result};
use crate::growth::Mark;
use crate::merge;
use crate::pages::{PAGE_CALLS, Page};
use crate::project::{self, Folder, Stay, Stays};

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
        self.replace_end(key, from, Some(tail.conversation), session, None)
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
        db.finish_sweep(key, session, first_changed.is_some())?;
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
        let (first, _) = db.page_of(key, from.steps.saturating_sub(1))?;
        let steps = db.steps_from(key, first).collect::<Result<_>>()?;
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
        let kept = pages.iter().map(|page| page.first_step).collect();
        db.remove_other_pages(key, &kept, first, first_call)?;
        pages.into_iter().try_for_each(|page| self.write_page(key, page))?;
        let has_same_heading = new.title.is_none()
            && old.title.is_none()
            && first_changed as usize >= Conversation::HEADING_STEPS;
        let heading = if has_same_heading { summary.title.clone() } else { db.heading(key, &new)? };
        let (stays, recorded) = self.stays_with(&summary, first, &new, session)?;
        let (gone, added) =
            (Counts::of(&old.steps, self.horizon), Counts::of(&new.steps, self.horizon));
        let counts = Counts {
            steps: first + added.steps,
            prompts: (summary.prompts + added.prompts).saturating_sub(gone.prompts),
            messages: (summary.messages + added.messages).saturating_sub(gone.messages),
            latest: added.latest.or(summary.updated),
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
        // The steps of earlier turns keep their folders.
        let turn = self.db.turn_start(summary.key, first)?;
        let mut moves = Vec::new();
        for &(first_step, key) in summary.spans.moves.iter().filter(|(step, _)| *step < turn) {
            let Some(Folder { mut path, is_workspace, .. }) = folders.get(&key).cloned() else {
                continue;
            };
            session.remove_known(&mut path);
            moves.push(Stay { first_step, folder: path, is_workspace });
        }
        // Where no folder is recorded, the one that was told from the earlier steps stands.
        let told = summary.spans.main.and_then(|main| folders.get(&main)).filter(|_| first > 0);
        let mut main = end.project.clone().or_else(|| Some(told?.path.clone()));
        if let Some(path) = &mut main {
            session.remove_known(path);
        }
        let main = main.or_else(|| project::main_folder(end, &end.steps));
        let mut stays = Stays::new(end, main, moves, turn);
        for step in self.db.steps_from(summary.key, turn).take((first - turn) as usize) {
            stays.add(&step?, &mut self.encoder.disk);
        }
        end.steps.iter().for_each(|step| stays.add(step, &mut self.encoder.disk));
        Ok((stays.finish(), folders.into_values().collect()))
    }
}

impl Db {
    /// A derived value may hold a cut piece of a secret that has left the conversation.
    pub(super) fn require_wipe_of(&self, key: Key) -> Result<()> {
        self.run("DELETE FROM attachments WHERE conversation = ?1", [key])?;
        self.require_wipe(Some(key))
    }

    /// Follows the search of a conversation's steps for the secrets that `session` knows.
    pub(super) fn finish_sweep(
        &self,
        key: Key,
        session: &Session<'_>,
        has_found: bool,
    ) -> Result<()> {
        let mut visits = self.visits(key)?;
        if session.remove_known(&mut visits) > 0 || has_found {
            self.set_visits(key, &visits)?;
            self.require_wipe_of(key)?;
        }
        Ok(())
    }

    /// The number of the first step of the turn that step `number` is in.
    fn turn_start(&self, key: Key, mut number: u32) -> Result<u32> {
        loop {
            let (first, page) = self.page_of(key, number)?;
            let steps = (first..=number).zip(&page);
            match steps.filter(|(number, step)| project::starts_turn(*number, step)).last() {
                Some((start, _)) => return Ok(start),
                None if first == 0 => return Ok(0),
                None => number = first - 1,
            }
        }
    }
}
