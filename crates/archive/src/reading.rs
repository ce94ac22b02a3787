//! Turns sources into redacted arrivals, on several threads.

use std::collections::BTreeSet;
use std::mem;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Reader, Skipped, Source, read_redacted};
use eddy_files::stamp;
use eddy_redact::{RULES_VERSION, Redactor, Session};
use trajectory_format::{Conversation, Options};

use crate::admit::{self, Record};
use crate::db::{Arrival, Encoder};
use crate::error::{Error, Result};
use crate::growth::{Cursor, Follower, Mark, Past};
use crate::merge::Fresh;
use crate::project;
use crate::settings::{Settings, threads};

/// A reading thread hands over its results after this many bytes of sources.
const HANDOVER_BYTES: u64 = 512 << 10;

/// What a hook knew of the conversation in a transcript.
#[derive(Clone, Copy, Debug)]
pub struct HookHint<'a> {
    /// Its id, which need not be the transcript's name.
    pub id: &'a str,
    /// Its project.
    pub folder: Option<&'a str>,
}

/// A source that is to be read.
pub(crate) struct Due<'a> {
    pub source: Source<'a>,
    pub hint: Option<HookHint<'a>>,
    /// The version that archived it last.
    pub archived_by: Option<u32>,
    /// For a log that can be read in pieces: what the archive has of it. Its reader takes this.
    pub past: Mutex<Option<Past>>,
    /// Set when the rest of it is of no use.
    is_settled: AtomicBool,
}

impl<'a> Due<'a> {
    pub fn new(source: Source<'a>, hint: Option<HookHint<'a>>, archived_by: Option<u32>) -> Self {
        Self {
            source,
            hint,
            archived_by,
            past: Mutex::default(),
            is_settled: AtomicBool::default(),
        }
    }
}

/// What was read of a source, before the archive has seen it. A log may give several.
#[derive(Default)]
pub(crate) struct Harvest<'a> {
    pub arrival: Option<Box<Arrival<'a>>>,
    /// The folders that the conversation touched, before redaction could hide their names.
    pub visits: BTreeSet<String>,
    pub skipped: Skipped,
    /// Set if its steps and calls replace the earlier ones from here on.
    pub replaces: Option<Mark>,
    /// Whether it held a secret that the steps before it have not been searched for.
    pub has_new_secret: bool,
    /// Whether another harvest of the source follows.
    pub has_more: bool,
    /// Comes with the last of a log that was read in pieces.
    pub cursor: Option<Cursor>,
}

/// What has read a source: the version of its reader and that of the redaction rules, added up.
pub(crate) fn version(source: &Source<'_>) -> u32 {
    source.location.format.version + RULES_VERSION
}

/// Reads in parallel, but calls `settle` in order, so that copies merge the same way every time.
/// `settle` tells whether it is done with the source.
pub(crate) fn read_all<'a>(
    sources: &[Due<'_>],
    settings: &'a Settings,
    mut settle: impl FnMut(&Source<'_>, Result<Harvest<'a>, Failure>) -> Result<bool>,
) -> Result<()> {
    let batches = &batches(sources);
    let threads = threads(batches.len());
    thread::scope(|scope| {
        let start = |first| {
            let (sender, harvests) = mpsc::sync_channel(2);
            let share = batches.iter().copied().skip(first).step_by(threads);
            scope.spawn(move || read_share(share, settings, &sender));
            harvests.into_iter().flatten()
        };
        let mut readers: Vec<_> = (0..threads).map(start).collect();
        for (number, batch) in batches.iter().enumerate() {
            for due in *batch {
                for harvest in readers[number % threads].by_ref() {
                    let has_more = harvest.as_ref().is_ok_and(|harvest| harvest.has_more);
                    if !due.is_settled.load(Relaxed) {
                        due.is_settled.store(settle(&due.source, harvest)?, Relaxed);
                    }
                    if !has_more {
                        break;
                    }
                }
            }
        }
        Ok(())
    })
}

/// The work of one thread. It ends early when nobody listens.
fn read_share<'a, 'd>(
    batches: impl Iterator<Item = &'d [Due<'d>]>,
    settings: &'a Settings,
    sender: &mpsc::SyncSender<Vec<Result<Harvest<'a>, Failure>>>,
) {
    // The reader keeps its filter, while each conversation needs a session of its own.
    let current = Mutex::new(Arc::new(settings.redactor.session()));
    let lock = || current.lock().unwrap_or_else(PoisonError::into_inner);
    let filter: &Filter<'_> = &|text| lock().redact(text);
    let mut reader = Reader::new(Options::default().filter(filter));
    let mut encoder = Encoder::new(&settings.home);
    for batch in batches {
        let mut harvests = Vec::new();
        for due in batch {
            let session = Arc::new(settings.redactor.session());
            *lock() = Arc::clone(&session);
            let past = due.past.lock().unwrap_or_else(PoisonError::into_inner).take();
            let last = match past {
                Some(past) => {
                    let send = |harvest| {
                        harvests.push(Ok(harvest));
                        sender.send(mem::take(&mut harvests)).is_ok()
                    };
                    follow(due, past, &reader, &session, &settings.redactor, &mut encoder, send)
                }
                None => reader.read(&due.source).map(|mut reading| {
                    reading.conversation.iter_mut().for_each(admit::tidy);
                    harvest(due, reading, None, &session, &mut encoder)
                }),
            };
            harvests.push(last);
        }
        if sender.send(harvests).is_err() {
            return;
        }
    }
}

/// Reads a log in pieces. It sends each harvest but the last, for as long as `send` returns true.
fn follow<'a>(
    due: &Due<'_>,
    past: Past,
    reader: &Reader<'_>,
    session: &Arc<Session<'a>>,
    redactor: &Redactor,
    encoder: &mut Encoder,
    mut send: impl FnMut(Harvest<'a>) -> bool,
) -> Result<Harvest<'a>, Failure> {
    let patterns = redactor.patterns_fingerprint().unwrap_or(0).cast_signed();
    let version = stamp::of_numbers([version(&due.source).into(), patterns]);
    let mut follower = Follower::new(&due.source, past, version, reader, session)?;
    loop {
        let (reading, replaces) = follower.next_tail()?;
        let mut harvest = harvest(due, reading, replaces, session, encoder);
        harvest.has_new_secret = follower.note_secrets()?;
        if follower.is_done() {
            return Ok(Harvest { cursor: Some(follower.finish(redactor)), ..harvest });
        }
        if !send(Harvest { has_more: true, ..harvest }) || due.is_settled.load(Relaxed) {
            return Ok(Harvest::default());
        }
    }
}

type Filter<'a> = dyn Fn(&str) -> std::borrow::Cow<'_, str> + Sync + 'a;

fn batches<'d, 's>(sources: &'d [Due<'s>]) -> Vec<&'d [Due<'s>]> {
    let mut bytes = 0;
    let ends_batch = |due: &Due<'_>| {
        bytes += due.source.written.map_or(HANDOVER_BYTES, |(_, size)| size.max(1024));
        let is_full = bytes >= HANDOVER_BYTES;
        if is_full {
            bytes = 0;
        }
        is_full
    };
    sources.split_inclusive(ends_batch).collect()
}

/// `reading` has been tidied.
fn harvest<'a>(
    due: &Due<'_>,
    reading: eddy_agent_logs::Reading,
    replaces: Option<Mark>,
    session: &Arc<Session<'a>>,
    encoder: &mut Encoder,
) -> Harvest<'a> {
    let Some(mut conversation) = reading.conversation else {
        return Harvest { skipped: reading.skipped, ..Harvest::default() };
    };
    if let Some(hint) = due.hint {
        conversation.project = conversation.project.or(hint.folder.map(str::to_owned));
        if hint.id != conversation.id {
            conversation.aliases.push(hint.id.to_owned());
        }
    }
    let visits = project::visits(&conversation, &conversation.steps, &mut encoder.disk);
    let (format, version) = (due.source.location.format, version(&due.source));
    let record = session.scrub(Record { conversation, visits: visits.clone() });
    let encoded = (due.archived_by.is_none() && replaces.is_none())
        .then(|| encoder.encode(&record.conversation));
    let was_read_worse = due.archived_by.is_some_and(|earlier| earlier < version);
    let arrival = Arrival {
        record,
        file: due.source.id.path.to_string(),
        version,
        fresh: Fresh { format, row_times: reading.row_times, was_read_worse },
        encoded,
        session: Arc::clone(session),
    };
    Harvest {
        arrival: Some(Box::new(arrival)),
        visits,
        skipped: reading.skipped,
        replaces,
        ..Harvest::default()
    }
}

/// Reads one file, redacted, without archiving it.
pub fn read_file(path: &Utf8Path, redactor: &Redactor) -> Result<Conversation> {
    let read = read_redacted(redactor, |options| {
        let mut conversation = Reader::new(*options).read_any(path)?;
        admit::tidy(&mut conversation);
        Ok(conversation)
    });
    let mut conversation = read.map_err(|failure: Failure| Error::Unreadable {
        path: path.to_owned(),
        reason: failure.to_string(),
    })?;
    conversation.project = project::main_folder(&conversation, &conversation.steps);
    Ok(conversation)
}
