//! Turns one source into a redacted conversation.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};

use camino::{Utf8Path, Utf8PathBuf};
use eddy_agent_logs::READERS;
use eddy_redact::{Redacted, Redactor};
use jiff::Timestamp;
use trajectory_format::{Agent, Conversation, Options, cascade, devin, memory, transcript};

use super::{Format, SourceId};
use crate::admit::{Record, admit};
use crate::error::chain;

/// Why a source could not be read.
pub(crate) enum Failure {
    Authentication,
    /// Its content is at fault, so it is not tried again until it changes.
    Malformed(String),
    /// It may work the next time.
    Passing(String),
}

/// Reads sources one after another. One serves a thread.
pub(crate) struct SourceReader<'a> {
    redactor: &'a Redactor,
    /// Reused, because fresh memory for each large file costs as much as decrypting it.
    buffer: Vec<u8>,
    store: Option<(Utf8PathBuf, devin::Store)>,
}

impl<'a> SourceReader<'a> {
    pub fn new(redactor: &'a Redactor) -> Self {
        Self { redactor, buffer: Vec::new(), store: None }
    }

    /// `None` when the source holds nothing that the user said or saw. The result is not yet
    /// redacted, except where the reader had to cut or diff text.
    pub fn read(
        &mut self,
        id: &SourceId,
        format: Format,
        agent: Agent,
    ) -> Result<Option<Conversation>, Failure> {
        let redactor = self.redactor;
        let filter = text_filter(|text| redactor.redact(text));
        let options = Options::default().filter(&filter);
        let path = id.path.as_path();
        let name =
            path.file_name().and_then(|name| name.rsplit_once('.')).map_or("", |(stem, _)| stem);
        let mut conversation = match format {
            Format::Sealed => cascade::read(self.bytes(path)?, name, &options)?,
            Format::Memory => memory::read(self.bytes(path)?, name, &options)?,
            Format::Plan | Format::BrainPlan => {
                let folder = path.parent().and_then(Utf8Path::file_name).unwrap_or_default();
                let name = if matches!(format, Format::Plan) { name } else { folder };
                Conversation {
                    agent,
                    ..memory::plan(&String::from_utf8_lossy(self.bytes(path)?), name)
                }
            }
            Format::Transcript | Format::Spool => {
                transcript::read(BufReader::new(File::open(path)?), name, &options)?
            }
            Format::Devin => self.store(path)?.read(&id.session, &options)?,
            Format::Log(reader) => reader
                .read(path, &options)
                .map_err(|error| Failure::of(&error))?
                .unwrap_or_default(),
        };
        if conversation.updated.is_none() {
            conversation.updated = Timestamp::try_from(fs::metadata(path)?.modified()?).ok();
        }
        conversation.started = conversation.started.or(conversation.updated);
        Ok((!conversation.steps.is_empty()).then_some(conversation))
    }

    /// Reads a file that the user named, as whichever format finds a conversation in it.
    pub fn read_any(&mut self, path: &Utf8Path) -> Result<Redacted<Record>, Failure> {
        let formats = match path.extension().map(str::to_ascii_lowercase).as_deref() {
            Some("pb") if path.parent().and_then(Utf8Path::file_name) == Some("memories") => {
                vec![Format::Memory]
            }
            Some("pb") => vec![Format::Sealed],
            _ => READERS.iter().map(Format::Log).chain([Format::Transcript]).collect(),
        };
        let id = SourceId { path: path.to_owned(), session: String::new() };
        let mut failure = Failure::Malformed("it holds no conversation".to_owned());
        for format in formats {
            match self.read(&id, format, Agent::CASCADE) {
                Ok(Some(conversation)) => return Ok(admit(conversation, self.redactor)),
                Ok(None) => {}
                Err(found) => failure = found,
            }
        }
        Err(failure)
    }

    fn bytes(&mut self, path: &Utf8Path) -> Result<&mut [u8], Failure> {
        let file = File::open(path)?;
        let (size, limit) = (file.metadata()?.len(), cascade::MAX_FILE_BYTES);
        if size > limit {
            return Err(Failure::Malformed(format!(
                "it has {size} bytes, and the limit is {limit}"
            )));
        }
        self.buffer.clear();
        self.buffer.reserve(size as usize);
        file.take(limit).read_to_end(&mut self.buffer)?;
        Ok(&mut self.buffer)
    }

    fn store(&mut self, path: &Utf8Path) -> Result<&mut devin::Store, Failure> {
        let open = match self.store.take() {
            Some(open) if open.0 == path => open,
            _ => (path.to_owned(), devin::Store::open(path)?),
        };
        Ok(&mut self.store.insert(open).1)
    }
}

/// Tells the compiler that the closure's result borrows from its argument.
fn text_filter<F: Fn(&str) -> Cow<'_, str>>(filter: F) -> F {
    filter
}

impl Failure {
    fn of(error: &(dyn std::error::Error + 'static)) -> Self {
        let mut causes = std::iter::successors(Some(error), |error| error.source());
        let passes = causes.any(|cause| cause.is::<io::Error>() || cause.is::<rusqlite::Error>());
        if passes { Self::Passing(chain(error)) } else { Self::Malformed(chain(error)) }
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Authentication => {
                "it failed authentication: it is cut short, altered, or sealed with another key"
            }
            Self::Malformed(reason) | Self::Passing(reason) => reason,
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::of(&error)
    }
}

impl From<trajectory_format::Error> for Failure {
    fn from(error: trajectory_format::Error) -> Self {
        match error {
            trajectory_format::Error::Authentication => Self::Authentication,
            other => Self::of(&other),
        }
    }
}
