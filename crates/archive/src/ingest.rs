//! Brings the sources that changed into the archive.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::SystemTime;

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Fidelity, Source, scan};
use eddy_files::stamp;
use eddy_redact::RULES_VERSION;
use serde::Serialize;
use trajectory_format::{Body, Conversation, ForeignPath, Form, Link};

use crate::db::{Absorbed, Arrival, Db, SourceOutcome, SourceRows, Writer};
use crate::error::{Error, Result};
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

/// A store, and why its sessions could not be listed.
type Listed<'s> = (Source<'s>, Option<Failure>);

impl Ingest<'_> {
    /// `named` is read whether it changed or not.
    pub fn run(
        &self,
        known_digest: Option<i64>,
        named: Option<(Source<'_>, Option<HookHint<'_>>)>,
    ) -> Result<CatchUp> {
        let Settings { locations, exclusions, clock, .. } = self.settings;
        let now = SystemTime::try_from(clock()).unwrap_or(SystemTime::UNIX_EPOCH);
        let digest_of =
            |files| stamp::of_numbers([files, exclusions.digest(), RULES_VERSION.into()]);
        // Most catch-ups find nothing, so the first pass builds no paths.
        if named.is_none()
            && known_digest.is_some_and(|known| known == digest_of(scan(locations, now, |_| ())))
        {
            return Ok(CatchUp::default());
        }
        let mut found = Vec::new();
        let digest = digest_of(scan(locations, now, |source| found.push(source.into_source())));

        let mut rows = self.db.source_rows()?;
        let named_version =
            named.as_ref().and_then(|(source, _)| rows.get(&source.id.key())?.version);
        let named_stamp = named
            .as_ref()
            .and_then(|(source, _)| Some(found.iter().find(|own| own.id == source.id)?.stamp));
        let (mut due, stores) = self.changed(found, &mut rows);
        if let Some((mut source, hint)) = named {
            due.retain(|other| other.source.id != source.id);
            source.stamp = named_stamp.unwrap_or(0);
            due.push(Due { source, hint, archived_by: named_version });
        }
        due.sort_by_cached_key(|Due { source, .. }| {
            (round(source), source.written, source.id.key())
        });

        let mut settler = Settler::new(self, due.len())?;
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
            found.updated += self.run(None, None)?.updated;
        }
        Ok(CatchUp { has_written: true, ..found })
    }

    /// The files and sessions to read, and the stores that they were listed from.
    /// Takes all that is still there out of `rows`.
    fn changed<'s>(
        &self,
        found: Vec<Source<'s>>,
        rows: &mut SourceRows,
    ) -> (Vec<Due<'s>>, Vec<Listed<'s>>) {
        let mut if_changed = |source: Source<'s>| {
            let row = rows.remove(&source.id.key());
            let is_same =
                row.is_some_and(|row| row.stamp == Some(self.stamp(&source, row.is_excluded)));
            (!is_same).then(|| Due {
                source,
                hint: None,
                archived_by: row.and_then(|row| row.version),
            })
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
        (due, stores)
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
        })
    }

    fn settle(&mut self, source: &Source<'_>, harvest: Result<Harvest<'_>, Failure>) -> Result<()> {
        let Ingest { db, settings, progress } = self.ingest;
        let try_again = matches!(harvest, Err(Failure::Passing(_)));
        let mut skipped = None;
        let outcome = match harvest {
            Ok(harvest) => {
                let counts =
                    (!harvest.skipped.is_empty()).then(|| serde_json::json!(harvest.skipped));
                let outcome = self.absorb(source, harvest)?;
                if matches!(outcome, SourceOutcome::Archived(_) | SourceOutcome::Empty) {
                    skipped = counts.map(|counts| settings.redactor.scrub(counts).to_string());
                }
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
        self.all_settled &= !try_again;
        // A store is listed again as long as one of its sessions may need another try.
        let is_settled = if source.is_store() { self.all_settled } else { !try_again };
        let stamp =
            is_settled.then(|| self.ingest.stamp(source, outcome == SourceOutcome::Excluded));
        db.record(source, stamp, reading::version(source), &outcome, skipped.as_deref())?;

        self.progress.done = (self.progress.done + 1).min(self.progress.total);
        progress(self.progress);
        self.writer.commit_if_full()
    }

    fn absorb(&mut self, source: &Source<'_>, harvest: Harvest<'_>) -> Result<SourceOutcome> {
        let Some(mut arrival) = harvest.arrival else { return Ok(SourceOutcome::Empty) };
        let (settings, file) = (self.ingest.settings, source.id.path.as_str());
        self.find_author(&mut arrival, file)?;
        for copy in arrival.record.copies.values() {
            if is_summarizer_run(&copy.conversation) {
                return Ok(SourceOutcome::Empty);
            }
            let rejected = settings.exclusions.rejects(
                &copy.conversation,
                &harvest.visits,
                file,
                &mut self.writer.encoder.disk,
            );
            if rejected.map_err(Error::at(&settings.data_dir))? {
                self.writer.retract(&copy.conversation, &settings.exclusions)?;
                return Ok(SourceOutcome::Excluded);
            }
        }
        Ok(match self.writer.absorb(*arrival)? {
            Absorbed::Added(key) => {
                self.found.added += 1;
                SourceOutcome::Archived(key)
            }
            Absorbed::Changed(key) => {
                self.found.updated += 1;
                SourceOutcome::Archived(key)
            }
            Absorbed::Unchanged(key) => SourceOutcome::Archived(key),
            Absorbed::Forgotten => SourceOutcome::Forgotten,
        })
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
