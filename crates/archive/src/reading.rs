//! Turns sources into redacted arrivals, on several threads.

use std::collections::BTreeSet;
use std::mem;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use camino::Utf8Path;
use eddy_agent_logs::{Failure, Reader, Skipped, Source};
use eddy_redact::{RULES_VERSION, Redactor, Session};
use trajectory_format::{Conversation, Options};

use crate::admit::{self, Record, Texts};
use crate::db::{Arrival, Encoder};
use crate::error::{Error, Result};
use crate::merge::{Copies, Fresh, SourceCopy};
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
}

/// What was read of a source, before the archive has seen it.
#[derive(Default)]
pub(crate) struct Harvest<'a> {
    pub arrival: Option<Box<Arrival<'a>>>,
    /// The folders that the conversation touched, before redaction could hide their names.
    pub visits: BTreeSet<String>,
    pub skipped: Skipped,
}

/// What has read a source: the version of its reader and that of the redaction rules, added up.
pub(crate) fn version(source: &Source<'_>) -> u32 {
    source.location.format.version + RULES_VERSION
}

/// Reads in parallel, but calls `settle` in order, so that copies merge the same way every time.
pub(crate) fn read_all<'a>(
    sources: &[Due<'_>],
    settings: &'a Settings,
    mut settle: impl FnMut(&Source<'_>, Result<Harvest<'a>, Failure>) -> Result<()>,
) -> Result<()> {
    let batches = &batches(sources);
    let threads = threads(batches.len());
    thread::scope(|scope| {
        let start = |first| {
            let (sender, harvests) = mpsc::sync_channel(2);
            scope.spawn(move || {
                // The reader keeps its filter, while each conversation needs a session of its own.
                let session = Mutex::new(settings.redactor.session());
                let lock = || session.lock().unwrap_or_else(PoisonError::into_inner);
                let filter: &Filter<'_> = &|text| lock().redact(text);
                let mut reader = Reader::new(Options::default().filter(filter));
                let mut encoder = Encoder::new(&settings.home);
                for batch in batches.iter().skip(first).step_by(threads) {
                    let read = batch.iter().map(|due| {
                        let reading = reader.read(&due.source);
                        let session = mem::replace(&mut *lock(), settings.redactor.session());
                        Ok(harvest(due, reading?, session, &mut encoder))
                    });
                    if sender.send(read.collect::<Vec<_>>()).is_err() {
                        return;
                    }
                }
            });
            harvests
        };
        let readers: Vec<_> = (0..threads).map(start).collect();
        for (batch, reader) in batches.iter().zip(readers.iter().cycle()) {
            for (due, harvest) in batch.iter().zip(reader.recv().unwrap_or_default()) {
                settle(&due.source, harvest)?;
            }
        }
        Ok(())
    })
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

fn harvest<'a>(
    due: &Due<'_>,
    reading: eddy_agent_logs::Reading,
    session: Session<'a>,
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
    let visits = project::visits(&conversation, &mut encoder.disk);
    admit::tidy(&mut conversation);
    let (format, version) = (due.source.location.format, version(&due.source));
    let copy = SourceCopy { file: due.source.id.path.to_string(), version, conversation };
    let record = session
        .scrub(Record { copies: Copies::from([(format.fidelity, copy)]), visits: visits.clone() });
    let encoded = due
        .archived_by
        .is_none()
        .then(|| encoder.encode(&record.copies[&format.fidelity].conversation));
    let was_read_worse = due.archived_by.is_some_and(|earlier| earlier < version);
    let fresh = Some(Fresh { format, row_times: reading.row_times, was_read_worse });
    let arrival = Arrival { fresh, encoded, session: Some(session), ..Arrival::new(record) };
    Harvest { arrival: Some(Box::new(arrival)), visits, skipped: reading.skipped }
}

/// Reads one file, redacted, without archiving it.
pub fn read_file(path: &Utf8Path, redactor: &Redactor) -> Result<Conversation> {
    let session = redactor.session();
    let filter: &Filter<'_> = &|text| session.redact(text);
    let read = Reader::new(Options::default().filter(filter)).read_any(path);
    let mut conversation = read.map_err(|failure| Error::Unreadable {
        path: path.to_owned(),
        reason: failure.to_string(),
    })?;
    admit::tidy(&mut conversation);
    session.scrub(Texts(&mut conversation));
    conversation.project = project::main_folder(&conversation);
    Ok(conversation)
}
