//! Brings the sources that changed into the archive.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::SystemTime;

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Fidelity, Source, scan};
use eddy_files::stamp;
use eddy_redact::RULES_VERSION;

use crate::db::{Db, SourceRows};
use crate::error::Result;
use crate::growth::Past;
use crate::reading::{self, Due, Harvest, HookHint};
use crate::settings::{Progress, Settings};
use crate::settle::{self, CatchUp, Settler};

pub(crate) struct Ingest<'a> {
    pub db: &'a Db,
    pub settings: &'a Settings,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// The sources that are not as they were.
struct Changed<'s> {
    /// The files and sessions to read.
    due: Vec<Due<'s>>,
    /// The stores that sessions were listed from, or why that failed.
    stores: Vec<(Source<'s>, Option<Failure>)>,
    /// The excluded and forgotten logs that have only grown, with their new stamps.
    left_out: Vec<(Source<'s>, i64)>,
}

impl Ingest<'_> {
    /// `named` is read whether it changed or not.
    pub fn run(
        &self,
        known_digest: Option<i64>,
        named: Option<(Source<'_>, Option<HookHint<'_>>)>,
    ) -> Result<CatchUp> {
        self.pass(known_digest, named, false)
    }

    /// A second pass reads every log whole.
    fn pass(
        &self,
        known_digest: Option<i64>,
        named: Option<(Source<'_>, Option<HookHint<'_>>)>,
        is_second: bool,
    ) -> Result<CatchUp> {
        let Settings { locations, exclusions, clock, .. } = self.settings;
        let now = SystemTime::try_from(clock()).unwrap_or(SystemTime::UNIX_EPOCH);
        let mut files = Vec::new();
        let stamps = scan(locations, now, |file| files.push(file));
        let digest = stamp::of_numbers([stamps, exclusions.digest(), RULES_VERSION.into()]);
        // Most catch-ups find nothing, and so need no paths and none of the agents' indexes.
        if named.is_none() && known_digest == Some(digest) {
            return Ok(CatchUp::default());
        }
        let found: Vec<_> = files.into_iter().map(|file| file.into_source()).collect();

        let mut rows = self.db.source_rows()?;
        let named_version =
            named.as_ref().and_then(|(source, _)| rows.get(&source.id.key())?.version);
        let named_stamp = named
            .as_ref()
            .and_then(|(source, _)| Some(found.iter().find(|own| own.id == source.id)?.stamp));
        let Changed { mut due, stores, left_out } = self.changed(found, &mut rows);
        if let Some((mut source, hint)) = named {
            due.retain(|other| other.source.id != source.id);
            source.stamp = named_stamp.unwrap_or(0);
            due.push(Due::new(source, hint, named_version));
        }
        due.sort_by_cached_key(|Due { source, .. }| {
            (round(source), source.written, source.id.key())
        });

        for due in due.iter_mut().filter(|due| due.source.has_pieces()) {
            let is_current = due.archived_by == Some(reading::version(&due.source));
            let past = match self.db.cursor(&due.source.id.path)? {
                Some(cursor) if is_current && !is_second => Past::Cursor(cursor),
                None if due.archived_by.is_none() && !is_second => Past::Nothing,
                _ => Past::Steps,
            };
            due.past = Mutex::new(Some(past));
        }

        let mut settler = Settler::new(self.db, self.settings, self.progress, due.len())?;
        left_out.iter().try_for_each(|(source, stamp)| self.db.restamp(source, *stamp))?;
        for same in due.chunk_by(|a, b| round(&a.source) == round(&b.source)) {
            reading::read_all(same, self.settings, |source, harvest| {
                settler.settle(source, harvest)
            })?;
        }
        let mut gone: HashMap<String, bool> = HashMap::new();
        for (store, failure) in stores {
            if failure.is_none() {
                // The sessions that a new listing lacks were removed or hidden.
                gone.insert(store.id.path.to_string(), true);
            }
            settler.settle(&store, failure.map_or_else(|| Ok(Harvest::default()), Err))?;
        }
        // What other settings found, in a shell or under the editor, stays while the file exists.
        for (path, session) in rows.keys() {
            if *gone.entry(path.clone()).or_insert_with(|| !Utf8Path::new(path).is_file()) {
                self.db.remove_source(path, session)?;
            }
        }
        let Settler { writer, mut found, all_settled, .. } = settler;
        let needs_rereading = writer.needs_rereading;
        self.db.set_sources_digest((all_settled && !needs_rereading).then_some(digest))?;
        writer.commit()?;
        if needs_rereading {
            found.updated += self.pass(None, None, true)?.updated;
        }
        Ok(CatchUp { has_written: true, ..found })
    }

    /// Takes all that is still there out of `rows`.
    fn changed<'s>(&self, found: Vec<Source<'s>>, rows: &mut SourceRows) -> Changed<'s> {
        let mut left_out = Vec::new();
        let mut if_changed = |source: Source<'s>| {
            let row = rows.remove(&source.id.key());
            if let Some(row) = row {
                let stamp = settle::stamp(self.settings, &source, row.is_excluded);
                if row.stamp == Some(stamp) {
                    return None;
                }
                if row.left_out.is_some()
                    && row.left_out == settle::opening(self.settings, &source, row.is_excluded)
                {
                    left_out.push((source, stamp));
                    return None;
                }
            }
            Some(Due::new(source, None, row.and_then(|row| row.version)))
        };
        let (mut due, mut stores) = (Vec::new(), Vec::new());
        for source in found {
            let Some(changed) = if_changed(source) else { continue };
            if !changed.source.is_store() {
                due.push(changed);
                continue;
            }
            let sessions = changed.source.sessions();
            stores.push((changed.source, sessions.as_ref().err().cloned()));
            due.extend(sessions.into_iter().flatten().filter_map(&mut if_changed));
        }
        Changed { due, stores, left_out }
    }
}

/// Fuller copies go first and plans last: each learns its ids and project from those before it.
fn round(source: &Source<'_>) -> (bool, Reverse<Fidelity>) {
    (source.location.format.is_read_last, Reverse(source.location.format.fidelity))
}
