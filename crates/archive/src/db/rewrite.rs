//! Writes a conversation anew from its copies, with one page in memory at a time.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use eddy_shell::Verdict;

use super::connection::Db;
use super::summary::Key;
use super::write::{Counts, Writer};
use crate::draft::{Draft, Pager};
use crate::error::{Error, Result};
use crate::merge::{self, Copies, SourceCopy};
use crate::pages::{self, HEAD, PAGE_CALLS, Page};
use crate::project::{self, Folder, Stay, Stays};

/// The new pages of a conversation. They wait until all are made, since its lines are still being
/// loaded from the old ones.
struct NewPages<'a, 'p> {
    db: &'a Db,
    key: Key,
    pager: &'a Pager<'p>,
    /// The `first_step` of each.
    all: BTreeSet<i64>,
    /// Those that differ from the old ones, and where the pager has them.
    changed: Vec<(i64, Range<u64>)>,
}

impl NewPages<'_, '_> {
    /// Tells whether the page differs from the old one.
    fn add(&mut self, first_step: i64, data: &[u8]) -> Result<bool> {
        self.all.insert(first_step);
        let differs = self.db.page(self.key, first_step)?.is_none_or(|old| old != data);
        if differs {
            self.changed.push((first_step, self.pager.set_aside(data)?));
        }
        Ok(differs)
    }
}

impl Writer<'_> {
    /// Writes only the pages that change. It takes the `pager`, whose lines may lie in those.
    /// `recorded` are folders that another archive knew.
    pub(super) fn rewrite(
        &mut self,
        key: Key,
        copies: &Copies,
        pager: Pager<'_>,
        recorded: &[Folder],
    ) -> Result<()> {
        let db = self.db;
        let view = merge::view(copies, &pager)
            .ok_or_else(|| Error::damaged("a conversation has no copies"))?;
        let packer = &mut self.encoder.packer;
        for (&fidelity, SourceCopy { file, version, draft }) in copies {
            let data = (copies.len() > 1).then(|| packer.whole(&pager.whole(draft)));
            db.set_copy(key, fidelity, file, *version, data)?;
        }
        let mut new =
            NewPages { db, key, pager: &pager, all: BTreeSet::new(), changed: Vec::new() };
        new.add(HEAD, &packer.whole(&view.head))?;
        for (number, calls) in view.calls.chunks(PAGE_CALLS).enumerate() {
            let calls = Vec::from_iter(pager.each(calls));
            new.add(pages::call_page(number * PAGE_CALLS), &packer.lines(&calls))?;
        }
        let (first_changed, stays) = self.pack_steps(&view, &mut new)?;
        pager.check()?;

        db.remove_other_pages(key, &new.all, 0, 0)?;
        for (first_step, place) in new.changed {
            self.write_page(key, Page { first_step, data: pager.take_back(place)? })?;
        }
        let recorded = [recorded, &db.folders_of(key)?].concat();
        let counts =
            view.steps.iter().fold(Counts::default(), |sum, step| sum.with(step, self.horizon));
        let heading = db.heading(key, &view.head)?;
        self.write_summary(Some(key), &view.head, &heading, counts, &stays, &recorded)?;
        db.run("DELETE FROM cursors WHERE conversation = ?1", [key])?;
        db.write_names(key, &view.head)?;
        db.add_change(key, first_changed)?;
        db.relate(key, first_changed)
    }

    /// Makes the pages of the steps, and writes the actions from the first page that differs on.
    /// Tells that page's first step, and the conversation's stays.
    fn pack_steps(&mut self, view: &Draft, new: &mut NewPages<'_, '_>) -> Result<(u32, Vec<Stay>)> {
        let (key, pager, end) = (new.key, new.pager, view.steps.len() as u32);
        let main = project::main_folder(&view.head, pager.each(&view.steps));
        let mut stays = Stays::new(&view.head, main, Vec::new(), 0);
        // A conversation that the feed has never told of, as after a migration, has changed whole.
        let sql = "SELECT 1 FROM changes WHERE conversation = ?1 LIMIT 1";
        let mut first_changed = if self.db.value::<bool>(sql, [key])?.is_some() { end } else { 0 };
        let (mut first, mut page) = (0, Vec::new());
        for (next, step) in (1..).zip(pager.each(&view.steps).map(Cow::into_owned)) {
            stays.add(&step, &mut self.encoder.disk);
            self.encoder.packer.push(&step);
            page.push(step);
            if !self.encoder.packer.is_full() && next < end {
                continue;
            }
            if new.add(first.into(), &self.encoder.packer.finish())? {
                first_changed = first_changed.min(first);
            }
            if first >= first_changed {
                self.write_actions(key, first, &page, page.iter().map(Verdict::of))?;
            }
            first = next;
            page.clear();
        }
        // It may have become shorter.
        self.write_actions(key, end, &[], std::iter::empty())?;
        Ok((first_changed, stays.finish()))
    }
}
