//! Writes what was read of each source, unless it is to be left out.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Fidelity, Shape, Source};
use eddy_files::stamp;
use eddy_redact::{RULES_VERSION, Session};
use serde::Serialize;
use trajectory_format::{Body, Conversation, ForeignPath, Form, Link, Step};

use crate::admit::Record;
use crate::db::{Absorbed, Arrival, Db, Gathered, Key, SourceOutcome, Writer};
use crate::draft::Pager;
use crate::error::{Error, Result};
use crate::growth::{self, Cursor, Mark};
use crate::reading::{self, Harvest};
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

/// Writes each reading together with its source's row, so that a kill loses neither without the other.
pub(crate) struct Settler<'a> {
    db: &'a Db,
    settings: &'a Settings,
    report: &'a (dyn Fn(Progress) + Sync),
    pub writer: Writer<'a>,
    /// Who wrote each Markdown file. It is read when the first plan file needs it.
    authors: Option<HashMap<String, Link>>,
    progress: Progress,
    pub found: CatchUp,
    pub all_settled: bool,
    open: Option<Open<'a>>,
    /// What has arrived of the current source, if it is to be merged, and the folders that it
    /// touched, before redaction could hide their names.
    gathered: Option<(Gathered<'a>, BTreeSet<String>)>,
}

/// What became of a harvest.
enum Taken {
    As(SourceOutcome),
    /// It waits for the rest of its source.
    Gathered,
    /// It is a later part of a log that has turned out to be another conversation's too, so the log
    /// must be read again from its start.
    TooLate,
}

/// The conversation that the harvests of the current source go to.
struct Open<'a> {
    key: Key,
    is_added: bool,
    /// Where it ends by now, if a piece was spliced on.
    end: Option<Mark>,
    /// `None` while it is unchanged.
    first_changed: Option<u32>,
    /// Knows a secret that its earlier steps have not been searched for.
    sweep: Option<Arc<Session<'a>>>,
}

impl Open<'_> {
    fn new(key: Key) -> Self {
        Self { key, is_added: false, end: None, first_changed: None, sweep: None }
    }
}

impl<'a> Settler<'a> {
    pub fn new(
        db: &'a Db,
        settings: &'a Settings,
        report: &'a (dyn Fn(Progress) + Sync),
        total: usize,
    ) -> Result<Self> {
        let Settings { home, exclusions, clock, data_dir, .. } = settings;
        let mut writer = Writer::new(db, home, clock())?;
        db.set_sources_digest(None)?;
        exclusions.remember_repositories(&mut writer.encoder.disk).map_err(Error::at(data_dir))?;
        let progress = Progress { stage: Stage::Reading, done: 0, total };
        Ok(Self {
            db,
            settings,
            report,
            writer,
            authors: None,
            progress,
            found: CatchUp::default(),
            all_settled: true,
            open: None,
            gathered: None,
        })
    }

    /// Tells whether the source is done with.
    pub fn settle(
        &mut self,
        source: &Source<'_>,
        harvest: Result<Harvest<'a>, Failure>,
    ) -> Result<bool> {
        let Self { db, settings, report, .. } = *self;
        let try_again = matches!(harvest, Err(Failure::Transient(_)));
        let (mut skipped, mut cursor) = (None, None);
        let outcome = match harvest {
            Ok(mut harvest) => {
                let outcome = match self.absorb(source, &mut harvest)? {
                    Taken::As(outcome) => outcome,
                    Taken::Gathered => return Ok(false),
                    Taken::TooLate => {
                        self.writer.needs_rereading = true;
                        self.close(source, None)?;
                        return Ok(true);
                    }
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
        let stamp = is_settled.then(|| stamp(settings, source, is_excluded));
        let opening = opening(settings, source, is_excluded);
        db.record(source, stamp, opening, reading::version(source), &outcome, skipped.as_deref())?;

        self.progress.done = (self.progress.done + 1).min(self.progress.total);
        report(self.progress);
        self.writer.commit_if_full().map(|()| true)
    }

    fn absorb(&mut self, source: &Source<'_>, harvest: &mut Harvest<'a>) -> Result<Taken> {
        let Some(mut arrival) = harvest.arrival.take() else {
            return Ok(Taken::As(SourceOutcome::Empty));
        };
        let (db, file) = (self.db, &source.id.path);
        self.find_author(&mut arrival, file.as_str())?;
        let read = &arrival.record.conversation;
        let from = harvest.replaces.unwrap_or_default();
        if from.steps == 0 && is_summarizer_run(read) {
            return Ok(Taken::As(SourceOutcome::Empty));
        }
        let keys = Vec::from_iter(db.keys_of(read)?);
        if self.gathered.is_some() || (harvest.replaces.is_none() && !keys.is_empty()) {
            return self.gather(source, *arrival, harvest);
        }
        let followed = match &self.open {
            Some(open) => Some(open.key),
            None => db.followed(file)?,
        };
        let continued = match (harvest.replaces, followed) {
            (Some(_), Some(key)) if keys == [key] => Some(key),
            (Some(_), _) => return Ok(Taken::TooLate),
            (None, _) => None,
        };
        if self.is_excluded(read, read.steps.iter(), continued, &mut harvest.visits, file)? {
            return Ok(Taken::As(SourceOutcome::Excluded));
        }

        let (end, session) = (from.after(read), Arc::clone(&arrival.session));
        let Some(key) = continued else {
            let absorbed = self.writer.add(*arrival)?;
            return Ok(self.note(absorbed));
        };
        let first_changed = self.writer.splice(key, from, arrival.record.into_inner(), &session)?;
        let open = self.open.get_or_insert(Open::new(key));
        open.first_changed = open.first_changed.into_iter().chain(first_changed).min();
        open.end = Some(end);
        if harvest.has_new_secret && from.steps > 0 {
            open.sweep = Some(session);
        }
        Ok(Taken::As(SourceOutcome::Archived(key)))
    }

    /// Keeps a piece of a source that the archive has steps of, and merges all when the last has come.
    fn gather(
        &mut self,
        source: &Source<'_>,
        piece: Arrival<'a>,
        harvest: &mut Harvest<'a>,
    ) -> Result<Taken> {
        let (gathered, mut visits) = match self.gathered.take() {
            Some((mut gathered, visits)) => {
                gathered.add(harvest.replaces.unwrap_or_default(), piece)?;
                (gathered, visits)
            }
            None => {
                // A source that is read whole is in memory anyway.
                let room = if source.has_pieces() { Pager::ROOM } else { usize::MAX };
                (Gathered::new(self.db, piece, room)?, BTreeSet::new())
            }
        };
        visits.append(&mut harvest.visits);
        if harvest.has_more {
            self.gathered = Some((gathered, visits));
            return Ok(Taken::Gathered);
        }
        let (head, file) = (&gathered.draft().head, &source.id.path);
        if self.is_excluded(head, gathered.steps(), None, &mut visits, file)? {
            return Ok(Taken::As(SourceOutcome::Excluded));
        }
        let absorbed = self.writer.merge(gathered.finish(), harvest.cursor.as_mut())?;
        Ok(self.note(absorbed))
    }

    /// Opens the conversation that was written from its start.
    fn note(&mut self, absorbed: Absorbed) -> Taken {
        let (key, is_added, is_changed) = match absorbed {
            Absorbed::Added(key) => (key, true, true),
            Absorbed::Changed(key) => (key, false, true),
            Absorbed::Unchanged(key) => (key, false, false),
            Absorbed::Forgotten => return Taken::As(SourceOutcome::Forgotten),
        };
        let open = self.open.get_or_insert(Open { is_added, ..Open::new(key) });
        (open.key, open.sweep) = (key, None);
        if is_changed {
            open.first_changed = Some(0);
        }
        Taken::As(SourceOutcome::Archived(key))
    }

    /// If so, what was archived of it goes too. `continued` holds the steps before these `steps`.
    fn is_excluded(
        &mut self,
        head: &Conversation,
        steps: impl ExactSizeIterator<Item = impl Borrow<Step>>,
        continued: Option<Key>,
        visits: &mut BTreeSet<String>,
        file: &Utf8Path,
    ) -> Result<bool> {
        let Settings { exclusions, data_dir, .. } = self.settings;
        if let Some(key) = continued.filter(|_| !exclusions.is_empty()) {
            visits.extend(self.db.visits(key)?.lines().map(str::to_owned));
        }
        let (count, disk) = (steps.len(), &mut self.writer.encoder.disk);
        let rejected = exclusions.rejects(head, steps, visits, file.as_str(), disk);
        if !rejected.map_err(Error::at(data_dir))? {
            return Ok(false);
        }
        let count = match continued {
            Some(_) if self.db.cursor(file)?.is_none_or(|cursor| !cursor.is_merged) => usize::MAX,
            _ => count,
        };
        self.writer.retract(head, count, exclusions)?;
        Ok(true)
    }

    /// Finishes the conversation that a source was written to. Without a cursor, the source is read
    /// whole the next time.
    fn close(&mut self, source: &Source<'_>, cursor: Option<Cursor>) -> Result<()> {
        let (db, file) = (self.db, &source.id.path);
        self.gathered = None;
        let Some(open) = self.open.take() else { return Ok(()) };
        // An exclusion may have removed it.
        if db.summary(open.key)?.is_none() {
            return Ok(());
        }
        let swept = open
            .sweep
            .zip(open.end)
            .map(|(session, end)| self.writer.sweep(open.key, end, &session));
        if let Some(first_changed) =
            open.first_changed.into_iter().chain(swept.transpose()?.flatten()).min()
        {
            if open.end.is_some() {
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
        if arrival.record.conversation.form != Form::Plan {
            return Ok(());
        }
        let authors = match &mut self.authors {
            Some(known) => known,
            unread => unread.insert(self.db.markdown_authors()?.into_iter().collect()),
        };
        if let Some(author) = authors.get(file) {
            let mut record = Record::clone(&arrival.record);
            record.conversation.parent = Some(author.clone());
            (arrival.record, arrival.encoded) = (self.settings.redactor.scrub(record), None);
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

/// What stays the same while an agent's own log grows, and the reasons to leave it out do.
pub(crate) fn opening(settings: &Settings, source: &Source<'_>, is_excluded: bool) -> Option<i64> {
    let format = source.location.format;
    let is_own_log = matches!(format.shape, Shape::Log(..))
        && format.fidelity == Fidelity::Native
        && format.companion.is_none();
    let opening = is_own_log.then(|| growth::opening(&source.id.path))??;
    let exclusions = if is_excluded { settings.exclusions.digest() } else { 0 };
    Some(stamp::of_numbers([opening, exclusions]))
}

/// Newer redaction rules have every source read again. A new list of exclusions does that for
/// what was excluded, and for stores, which may hold sessions that were.
pub(crate) fn stamp(settings: &Settings, source: &Source<'_>, is_excluded: bool) -> i64 {
    let exclusions =
        if is_excluded || source.is_store() { settings.exclusions.digest() } else { 0 };
    stamp::of_numbers([source.stamp, RULES_VERSION.into(), exclusions])
}
