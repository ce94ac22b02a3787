//! Brings the sources that changed into the archive.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::mpsc;
use std::thread;

use camino::Utf8Path;
use serde::Serialize;

use crate::admit::admit;
use crate::archive::{Absorbed, Archive, Arrival, Ledger, Outcome, Packer};
use crate::error::Result;
use crate::merge::Fidelity;
use crate::{Progress, Settings, Stage, workers};
use eddy_agent_logs::{Failure, Found, Location, Reader, Source};

/// A write is committed past this many compressed bytes, which bounds memory and readers' waits.
const BATCH_BYTES: usize = 16 << 20;

/// A reading thread hands over its results after this many bytes of sources.
const HANDOVER_BYTES: u64 = 512 << 10;

/// What a catch-up found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CatchUp {
    /// How many sources brought a new conversation.
    pub added: u32,
    /// How many changed an archived one.
    pub updated: u32,
}

/// What a hook knew of the conversation in a transcript.
#[derive(Clone, Copy, Debug)]
pub struct Sighting<'a> {
    /// Its id, which need not be the transcript's name.
    pub id: &'a str,
    /// Its project.
    pub folder: Option<&'a str>,
}

pub(crate) fn scan<'a>(
    locations: &'a [Location],
    exclusions: &crate::Exclusions,
    visit: impl FnMut(Found<'a, '_>),
) -> i64 {
    eddy_agent_logs::scan(locations, std::time::SystemTime::now(), visit)
        .wrapping_add(exclusions.digest())
}

pub(crate) struct Ingest<'a> {
    pub archive: &'a Archive,
    pub settings: &'a Settings,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// A source after reading, before the archive has seen it.
enum Reading {
    Conversation(Box<Arrival>),
    Empty,
    Excluded,
    Failed(Failure),
}

impl Ingest<'_> {
    /// `named` is read whether it changed or not.
    pub fn run(
        &self,
        known_digest: Option<i64>,
        named: Option<(Source<'_>, Sighting<'_>)>,
    ) -> Result<CatchUp> {
        let Settings { locations, exclusions, .. } = self.settings;
        let mut found = Vec::new();
        let digest = scan(locations, exclusions, |source| found.push(source.into_source()));
        if known_digest == Some(digest) && named.is_none() {
            return Ok(CatchUp::default());
        }

        let mut ledger = self.archive.ledger()?;
        let (mut changed, stores) = self.changed(found, &mut ledger);
        let hook = named.as_ref().map(|(source, hook)| (source.id.path.clone(), *hook));
        if let Some((mut named, _)) = named {
            if let Some(place) = changed.iter().position(|source| source.id.path == named.id.path) {
                named.stamp = changed.swap_remove(place).stamp;
            }
            changed.push(named);
        }
        changed.sort_by_cached_key(|source| (turn(source), source.written, source.id.key()));

        let mut writer = Writer::new(self, changed.len())?;
        for same in changed.chunk_by(|a, b| turn(a) == turn(b)) {
            self.read_all(same, hook.as_ref(), &mut writer)?;
        }
        let mut gone: HashMap<_, bool> = HashMap::new();
        for (store, reading) in stores {
            // The sessions that a new listing lacks were removed or hidden.
            gone.extend(
                matches!(reading, Reading::Empty).then(|| (store.id.path.to_string(), true)),
            );
            writer.settle(&store, reading)?;
        }
        // What other settings found, in a shell or under the editor, stays while it exists.
        for (path, session) in ledger.keys() {
            if *gone.entry(path.clone()).or_insert_with(|| !Utf8Path::new(path).exists()) {
                self.archive.strike(path, session)?;
            }
        }
        self.archive.set_sources_digest(writer.all_settled.then_some(digest))?;
        writer.finish()
    }

    /// The files and sessions to read, and the stores that they were listed from.
    /// Takes all that is still there out of `ledger`.
    fn changed<'s>(
        &self,
        found: Vec<Source<'s>>,
        ledger: &mut Ledger,
    ) -> (Vec<Source<'s>>, Vec<(Source<'s>, Reading)>) {
        let (mut changed, mut stores) = (Vec::new(), Vec::new());
        let mut has_changed = |source: &Source<'_>| {
            ledger
                .remove(&source.id.key())
                .is_none_or(|entry| entry.stamp != Some(self.stamp(source, entry.excluded)))
        };
        for source in found {
            if !has_changed(&source) {
                continue;
            }
            if !source.is_store() {
                changed.push(source);
                continue;
            }
            match source.sessions() {
                Ok(sessions) => {
                    changed.extend(sessions.into_iter().filter(&mut has_changed));
                    stores.push((source, Reading::Empty));
                }
                Err(error) => stores.push((source, Reading::Failed(error))),
            }
        }
        (changed, stores)
    }

    /// What was excluded, or may hold sessions that were, is looked at again when the list changes.
    fn stamp(&self, source: &Source<'_>, excluded: bool) -> i64 {
        if excluded || source.is_store() {
            source.stamp ^ self.settings.exclusions.digest()
        } else {
            source.stamp
        }
    }

    /// Reads in parallel, but settles in order, so that copies merge the same way every time.
    fn read_all(
        &self,
        sources: &[Source<'_>],
        hook: Option<&(camino::Utf8PathBuf, Sighting<'_>)>,
        writer: &mut Writer<'_>,
    ) -> Result<()> {
        let mut bytes = 0;
        let batches = sources.split_inclusive(|source| {
            bytes += source.written.map_or(HANDOVER_BYTES, |(_, size)| size.max(1024));
            bytes >= HANDOVER_BYTES && std::mem::take(&mut bytes) > 0
        });
        let (batches, settings) = (&batches.collect::<Vec<_>>(), self.settings);
        let threads = workers::threads(batches.len());
        thread::scope(|scope| {
            let start = |first| {
                let (sender, readings) = mpsc::sync_channel(2);
                scope.spawn(move || {
                    let filter: &(dyn Fn(&str) -> std::borrow::Cow<'_, str> + Sync) =
                        &|text| settings.redactor.redact(text);
                    let mut reader =
                        Reader::new(trajectory_format::Options::default().filter(filter));
                    let mut packer = Packer::new();
                    let mut read_one = |source: &Source<'_>| {
                        let hook =
                            hook.filter(|(path, _)| *path == source.id.path).map(|(_, hook)| *hook);
                        read(source, hook, settings, &mut reader, &mut packer)
                            .unwrap_or_else(Reading::Failed)
                    };
                    let mut own = batches.iter().skip(first).step_by(threads);
                    own.try_for_each(|batch| {
                        sender.send(batch.iter().map(&mut read_one).collect::<Vec<_>>()).ok()
                    })
                });
                readings
            };
            let readers: Vec<_> = (0..threads).map(start).collect();
            for (batch, reader) in batches.iter().zip(readers.iter().cycle()) {
                for (source, reading) in batch.iter().zip(reader.recv().unwrap_or_default()) {
                    writer.settle(source, reading)?;
                }
            }
            Ok(())
        })
    }
}

/// Fuller copies go first and plans last: each learns its ids and project from those before it.
fn turn(source: &Source<'_>) -> (bool, Reverse<Fidelity>) {
    let format = source.location.format;
    (format.is_read_last, Reverse(format.fidelity))
}

fn read(
    source: &Source<'_>,
    hook: Option<Sighting<'_>>,
    settings: &Settings,
    reader: &mut Reader<'_>,
    packer: &mut Packer,
) -> Result<Reading, Failure> {
    let Some(mut conversation) = reader.read(source)?.conversation else {
        return Ok(Reading::Empty);
    };
    if let Some(hook) = hook {
        conversation.project = conversation.project.or(hook.folder.map(str::to_owned));
        conversation.aliases.extend((hook.id != conversation.id).then(|| hook.id.to_owned()));
    }
    if settings.exclusions.rejects(&conversation)? {
        return Ok(Reading::Excluded);
    }
    let record = admit(conversation, &settings.redactor);
    Ok(Reading::Conversation(Box::new(Arrival::new(
        record,
        source.location.format.fidelity,
        source.id.path.to_string(),
        packer,
    ))))
}

/// Writes readings and their ledger rows together, so that a kill loses neither without the other.
struct Writer<'a> {
    ingest: &'a Ingest<'a>,
    transaction: Option<rusqlite::Transaction<'a>>,
    packer: Packer,
    pending_bytes: usize,
    progress: Progress,
    found: CatchUp,
    all_settled: bool,
}

impl<'a> Writer<'a> {
    fn new(ingest: &'a Ingest<'a>, total: usize) -> Result<Self> {
        let transaction = Some(ingest.archive.begin()?);
        ingest.archive.set_sources_digest(None)?;
        Ok(Self {
            ingest,
            transaction,
            packer: Packer::new(),
            pending_bytes: 0,
            progress: Progress { stage: Stage::Reading, done: 0, total },
            found: CatchUp::default(),
            all_settled: true,
        })
    }

    fn settle(&mut self, source: &Source<'_>, reading: Reading) -> Result<()> {
        let Ingest { archive, settings, progress } = self.ingest;
        let try_again = matches!(reading, Reading::Failed(Failure::Passing(_)));
        let outcome = match reading {
            Reading::Conversation(arrival) => self.absorb(*arrival)?,
            Reading::Empty => Outcome::Empty,
            Reading::Excluded => Outcome::Excluded,
            Reading::Failed(Failure::Authentication) => Outcome::FailedAuthentication,
            Reading::Failed(failure) => {
                let session = &source.id.session;
                let of =
                    if session.is_empty() { String::new() } else { format!("session {session}: ") };
                Outcome::Unreadable(settings.redactor.scrub(of + failure.reason()).into_inner())
            }
        };
        self.all_settled &= !try_again;
        // A store is listed again as long as one of its sessions may need another try.
        let settled = if source.is_store() { self.all_settled } else { !try_again };
        let stamp = settled.then(|| self.ingest.stamp(source, outcome == Outcome::Excluded));
        archive.record(&source.id, source.location, stamp, &outcome)?;

        self.progress.done = (self.progress.done + 1).min(self.progress.total);
        progress(self.progress);
        if self.pending_bytes >= BATCH_BYTES {
            self.commit()?;
            self.transaction = Some(archive.begin()?);
        }
        Ok(())
    }

    fn absorb(&mut self, arrival: Arrival) -> Result<Outcome> {
        self.pending_bytes += arrival.packed_bytes();
        Ok(match self.ingest.archive.absorb(arrival, &mut self.packer)? {
            Absorbed::Added(key) => {
                self.found.added += 1;
                Outcome::Archived(key)
            }
            Absorbed::Changed(key) => {
                self.found.updated += 1;
                Outcome::Archived(key)
            }
            Absorbed::Unchanged(key) => Outcome::Archived(key),
            Absorbed::Forgotten => Outcome::Forgotten,
        })
    }

    fn commit(&mut self) -> Result<()> {
        self.pending_bytes = 0;
        Ok(self.transaction.take().map_or(Ok(()), rusqlite::Transaction::commit)?)
    }

    fn finish(mut self) -> Result<CatchUp> {
        self.commit()?;
        Ok(self.found)
    }
}
