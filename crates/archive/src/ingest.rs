//! Brings the sources that changed into the archive.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Fidelity, Shape, Source, scan};
use eddy_files::stamp;
use eddy_redact::{RULES_VERSION, Session};
use serde::Serialize;
use trajectory_format::{Body, Conversation, ForeignPath, Form, Link};

use crate::db::{Absorbed, Arrival, Db, Key, SourceOutcome, SourceRows, Writer};
use crate::error::{Error, Result};
use crate::growth::{self, Cursor, Mark, Past};
use crate::reading::{self, Due, Harvest, HookHint};
use crate::settings::{Progress, Settings, Stage};

/// What a catch-up found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CatchUp {
    /// How many sources brought a new conversation.
    pub added: u32,
    /// How many changed an archived one.
    pub updated: u32,
    #[serde(skip)]
    pub(crate) has_written: bool,
}

pub(crate) struct Ingest<'a> {
    pub db: &'a Db,
    pub settings: &'a Settings,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// The sources that are not as they were.
#[derive(Default)]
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
            let past = match self.db.cursor(&due.source.id.path)? {
                Some(cursor) if !is_second => Past::Cursor(cursor),
                None if due.archived_by.is_none() && !is_second => Past::Nothing,
                _ => Past::Steps,
            };
            due.past = Mutex::new(Some(past));
        }

        let mut settler = Settler::new(self, due.len())?;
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
                let stamp = self.stamp(&source, row.is_excluded);
                if row.stamp == Some(stamp) {
                    return None;
                }
                if row.left_out.is_some() && row.left_out == self.opening(&source, row.is_excluded)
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

    /// What stays the same while an agent's own log grows, and the reasons to leave it out do.
    fn opening(&self, source: &Source<'_>, is_excluded: bool) -> Option<i64> {
        let format = source.location.format;
        let is_own_log = matches!(format.shape, Shape::Log(..))
            && format.fidelity == Fidelity::Native
            && format.companion.is_none();
        let opening = is_own_log.then(|| growth::opening(&source.id.path))??;
        let exclusions = if is_excluded { self.settings.exclusions.digest() } else { 0 };
        Some(stamp::of_numbers([opening, exclusions]))
    }

    /// Newer redaction rules have every source read again. A new list of exclusions does that for
    /// what was excluded, and for stores, which may hold sessions that were.
    fn stamp(&self, source: &Source<'_>, is_excluded: bool) -> i64 {
        let exclusions =
            if is_excluded || source.is_store() { self.settings.exclusions.digest() } else { 0 };
        stamp::of_numbers([source.stamp, RULES_VERSION.into(), exclusions])
    }
}

/// Fuller copies go first and plans last: each learns its ids and project from those before it.
fn round(source: &Source<'_>) -> (bool, Reverse<Fidelity>) {
    (source.location.format.is_read_last, Reverse(source.location.format.fidelity))
}

/// Writes each reading together with its source's row, so that a kill loses neither without the other.
struct Settler<'a> {
    ingest: &'a Ingest<'a>,
    writer: Writer<'a>,
    /// Who wrote each Markdown file. It is read when the first plan file needs it.
    authors: Option<HashMap<String, Link>>,
    progress: Progress,
    found: CatchUp,
    all_settled: bool,
    open: Option<Open<'a>>,
}

/// The conversation that the harvests of the current source go to.
struct Open<'a> {
    key: Key,
    is_added: bool,
    is_spliced: bool,
    /// Where it ends by now.
    end: Mark,
    /// `None` while it is unchanged.
    first_changed: Option<u32>,
    /// Knows a secret that its earlier steps have not been searched for.
    sweep: Option<Arc<Session<'a>>>,
}

impl<'a> Settler<'a> {
    fn new(ingest: &'a Ingest<'a>, total: usize) -> Result<Self> {
        let Settings { home, exclusions, clock, data_dir, .. } = ingest.settings;
        let mut writer = Writer::new(ingest.db, home, clock())?;
        ingest.db.set_sources_digest(None)?;
        exclusions.remember_repositories(&mut writer.encoder.disk).map_err(Error::at(data_dir))?;
        let progress = Progress { stage: Stage::Reading, done: 0, total };
        Ok(Self {
            ingest,
            writer,
            authors: None,
            progress,
            found: CatchUp::default(),
            all_settled: true,
            open: None,
        })
    }

    /// Tells whether the source is done with.
    fn settle(
        &mut self,
        source: &Source<'_>,
        harvest: Result<Harvest<'a>, Failure>,
    ) -> Result<bool> {
        let Ingest { db, settings, progress } = self.ingest;
        let try_again = matches!(harvest, Err(Failure::Passing(_)));
        let (mut skipped, mut cursor) = (None, None);
        let outcome = match harvest {
            Ok(mut harvest) => {
                let Some(outcome) = self.absorb(source, &mut harvest)? else {
                    self.writer.needs_rereading = true;
                    self.close(source, None)?;
                    return Ok(true);
                };
                if harvest.has_more && matches!(outcome, SourceOutcome::Archived(_)) {
                    return Ok(false);
                }
                if matches!(outcome, SourceOutcome::Archived(_) | SourceOutcome::Empty)
                    && !harvest.skipped.is_empty()
                {
                    skipped = Some(
                        settings.redactor.scrub(serde_json::json!(harvest.skipped)).to_string(),
                    );
                }
                cursor = harvest.cursor.filter(|_| matches!(outcome, SourceOutcome::Archived(_)));
                outcome
            }
            Err(Failure::Authentication) => SourceOutcome::FailedAuthentication,
            Err(failure) => {
                let session = &source.id.session;
                let reason = if session.is_empty() {
                    failure.to_string()
                } else {
                    format!("session {session}: {failure}")
                };
                SourceOutcome::Unreadable(settings.redactor.scrub(reason).into_inner())
            }
        };
        self.close(source, cursor)?;
        self.all_settled &= !try_again;
        // A store is listed again as long as one of its sessions may need another try.
        let is_settled = if source.is_store() { self.all_settled } else { !try_again };
        let is_excluded = outcome == SourceOutcome::Excluded;
        let stamp = is_settled.then(|| self.ingest.stamp(source, is_excluded));
        let opening = self.ingest.opening(source, is_excluded);
        db.record(source, stamp, opening, reading::version(source), &outcome, skipped.as_deref())?;

        self.progress.done = (self.progress.done + 1).min(self.progress.total);
        progress(self.progress);
        self.writer.commit_if_full().map(|()| true)
    }

    /// `None` for a part of a log that the archive has other steps of. That must be read whole.
    fn absorb(
        &mut self,
        source: &Source<'_>,
        harvest: &mut Harvest<'a>,
    ) -> Result<Option<SourceOutcome>> {
        let Some(mut arrival) = harvest.arrival.take() else {
            return Ok(Some(SourceOutcome::Empty));
        };
        let (db, file) = (self.ingest.db, &source.id.path);
        self.find_author(&mut arrival, file.as_str())?;
        let Some(copy) = arrival.record.copies.values().next() else {
            return Ok(Some(SourceOutcome::Empty));
        };
        let read = &copy.conversation;
        let keys = Vec::from_iter(db.keys_of(read)?);
        let followed = match &self.open {
            Some(open) => Some(open.key),
            None => db.followed(file)?,
        };
        let continued = match (harvest.replaces, followed) {
            (Some(from), Some(key)) if keys == [key] => Some((key, from)),
            (None, _) if keys.is_empty() || !harvest.has_more => None,
            _ => return Ok(None),
        };
        let from = harvest.replaces.unwrap_or_default();
        if from.steps == 0 && is_summarizer_run(read) {
            return Ok(Some(SourceOutcome::Empty));
        }
        if self.is_excluded(read, continued.map(|(key, _)| key), &mut harvest.visits, file)? {
            return Ok(Some(SourceOutcome::Excluded));
        }

        let (end, session) = (from.after(read), arrival.session.clone());
        let (key, is_added, first_changed) = match continued.zip(session.as_ref()) {
            Some(((key, from), session)) => {
                (key, false, self.writer.splice(key, from, arrival.record.into_inner(), session)?)
            }
            None => {
                let merged = (harvest.cursor.is_some() && !keys.is_empty()).then(|| read.clone());
                let (key, is_added, is_changed) = match self.writer.absorb(*arrival)? {
                    Absorbed::Added(key) => (key, true, true),
                    Absorbed::Changed(key) => (key, false, true),
                    Absorbed::Unchanged(key) => (key, false, false),
                    Absorbed::Forgotten => return Ok(Some(SourceOutcome::Forgotten)),
                };
                if let Some((cursor, read)) = harvest.cursor.as_mut().zip(merged) {
                    cursor.align(&read, &db.load(key)?.unwrap_or_default());
                }
                (key, is_added, is_changed.then_some(0))
            }
        };
        let open = self.open.get_or_insert(Open {
            key,
            is_added,
            end,
            first_changed,
            is_spliced: false,
            sweep: None,
        });
        open.end = end;
        open.first_changed = open.first_changed.into_iter().chain(first_changed).min();
        open.is_spliced |= continued.is_some();
        if harvest.has_new_secret && from.steps > 0 {
            open.sweep = session;
        }
        Ok(Some(SourceOutcome::Archived(key)))
    }

    /// If so, what was archived of it goes too. `continued` holds the steps before those `read`.
    fn is_excluded(
        &mut self,
        read: &Conversation,
        continued: Option<Key>,
        visits: &mut BTreeSet<String>,
        file: &Utf8Path,
    ) -> Result<bool> {
        let Settings { exclusions, data_dir, .. } = self.ingest.settings;
        if let Some(key) = continued.filter(|_| !exclusions.is_empty()) {
            visits.extend(self.ingest.db.visits(key)?.lines().map(str::to_owned));
        }
        let rejected =
            exclusions.rejects(read, visits, file.as_str(), &mut self.writer.encoder.disk);
        if !rejected.map_err(Error::at(data_dir))? {
            return Ok(false);
        }
        let steps = match continued {
            Some(_) if self.ingest.db.cursor(file)?.is_none_or(|cursor| !cursor.is_merged) => {
                usize::MAX
            }
            _ => read.steps.len(),
        };
        self.writer.retract(read, steps, exclusions)?;
        Ok(true)
    }

    /// Finishes the conversation that a source was written to. Without a cursor, the source is read
    /// whole the next time.
    fn close(&mut self, source: &Source<'_>, cursor: Option<Cursor>) -> Result<()> {
        let (db, file) = (self.ingest.db, &source.id.path);
        let Some(open) = self.open.take() else { return Ok(()) };
        // An exclusion may have removed it.
        if db.summary(open.key)?.is_none() {
            return Ok(());
        }
        let swept = open.sweep.map(|session| self.writer.sweep(open.key, open.end, &session));
        if let Some(first_changed) =
            open.first_changed.into_iter().chain(swept.transpose()?.flatten()).min()
        {
            if open.is_spliced {
                db.relate(open.key, first_changed)?;
            }
            *(if open.is_added { &mut self.found.added } else { &mut self.found.updated }) += 1;
        }
        match cursor {
            Some(cursor) => db.set_cursor(open.key, file, &cursor),
            None => db.remove_cursor(file.as_str()),
        }
    }

    /// A plan file belongs to the conversation that wrote it.
    fn find_author(&mut self, arrival: &mut Arrival<'_>, file: &str) -> Result<()> {
        let mut plans = arrival.record.copies.values().map(|copy| &copy.conversation);
        if !plans.any(|plan| plan.form == Form::Plan) {
            return Ok(());
        }
        let authors = match &mut self.authors {
            Some(known) => known,
            unread => unread.insert(self.ingest.db.markdown_authors()?.into_iter().collect()),
        };
        if let Some(author) = authors.get(file) {
            let mut record = crate::admit::Record {
                copies: arrival.record.copies.clone(),
                visits: arrival.record.visits.clone(),
            };
            record
                .copies
                .values_mut()
                .for_each(|copy| copy.conversation.parent = Some(author.clone()));
            (arrival.record, arrival.encoded) = (self.ingest.settings.redactor.scrub(record), None);
        }
        Ok(())
    }
}

/// Some agents record no folder, and a wrapper may put its own words before the prompt.
fn is_summarizer_run(conversation: &Conversation) -> bool {
    let folder = ForeignPath::new(conversation.project.as_deref().unwrap_or_default());
    let first_prompt = conversation.steps.iter().find_map(|step| match &step.body {
        Body::Prompt { text } => Some(text.as_str()),
        _ => None,
    });
    let names = [folder.name(), first_prompt.unwrap_or_default()];
    names.iter().any(|name| name.starts_with(eddy_quote::SUMMARIZER_MARK))
}
