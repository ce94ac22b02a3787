//! Turns one source into a reading.

use std::fmt;
use std::fs::{self, File};
use std::io::Read;
use std::panic::{self, AssertUnwindSafe};

use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use trajectory_format::cascade::MAX_FILE_BYTES;
use trajectory_format::{Options, Reading};

use super::failure::Failure;
use super::format::{Extent, Piece, Shape, Store};
use super::source::{Source, require_file};

/// Reads sources one after another. One serves a thread.
pub struct Reader<'a> {
    options: Options<'a>,
    /// Reused, because fresh memory for each large file costs as much as decrypting it.
    buffer: Vec<u8>,
    /// The last store, which the next session is likely to be in too.
    store: Option<(Utf8PathBuf, Box<dyn Store>)>,
}

impl<'a> Reader<'a> {
    /// A reader that runs the [filter](Options::filter) over text before it cuts or diffs that.
    /// All other text is passed on as it is.
    pub fn new(options: Options<'a>) -> Self {
        Self { options, buffer: Vec::new(), store: None }
    }

    /// Reads a source. A conversation that records no time is given that of its file.
    ///
    /// # Errors
    ///
    /// If the source as a whole is unreadable or past a limit, or makes its reader panic. A bad
    /// row is only counted.
    pub fn read(&mut self, source: &Source<'_>) -> Result<Reading, Failure> {
        let mut reading = without_panic(|| self.read_by_shape(source))?;
        reading.conversation.take_if(|conversation| conversation.steps.is_empty());
        annotate(&mut reading, source)?;
        Ok(reading)
    }

    /// Reads one piece of a source that [has pieces](Source::has_pieces). Only the first piece
    /// lacks a conversation when it has no steps.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read). The limits hold for each piece.
    pub fn read_piece(&self, source: &Source<'_>, extent: &Extent) -> Result<Piece, Failure> {
        let Some(read) = source.location.format.read_piece.filter(|_| source.has_pieces()) else {
            return Err(Failure::Malformed("it cannot be read in pieces".to_owned()));
        };
        require_file(&source.id.path)?;
        let mut piece = without_panic(|| Ok(read(&source.id.path, extent, &self.options)?))?;
        piece.reading.conversation.take_if(|own| own.steps.is_empty() && extent.start == 0);
        annotate(&mut piece.reading, source)?;
        Ok(piece)
    }

    fn read_by_shape(&mut self, source: &Source<'_>) -> Result<Reading, Failure> {
        let (path, options) = (source.id.path.as_path(), &self.options);
        Ok(match source.location.format.shape {
            Shape::Log(_, read) => {
                require_file(path)?;
                read(path, &source.annotation, options)?
            }
            Shape::Document(_, read) => {
                read_whole(path, &mut self.buffer)?;
                read(&mut self.buffer, path, options)?
            }
            Shape::Folder(_, read) => read(path, options)?,
            Shape::Store(_) | Shape::Stores(..) => {
                let open = match self.store.take() {
                    Some(open) if open.0 == path => open,
                    _ => (path.to_owned(), source.open_store()?),
                };
                self.store.insert(open).1.read(&source.id.session, options)?
            }
        })
    }
}

/// Leaves out the buffer, which holds a source's text.
impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("options", &self.options).finish_non_exhaustive()
    }
}

fn without_panic<T>(read: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    panic::catch_unwind(AssertUnwindSafe(read))
        .map_err(|_| Failure::Malformed("its reader crashed".to_owned()))?
}

/// Adds what is known of a source apart from its content.
fn annotate(reading: &mut Reading, source: &Source<'_>) -> Result<(), Failure> {
    let Some(conversation) = &mut reading.conversation else { return Ok(()) };
    conversation.agent = source.location.agent.clone();
    conversation.title = source.annotation.title.clone().or(conversation.title.take());
    conversation.copy_of = source.annotation.copy_of.clone().or(conversation.copy_of.take());
    if conversation.updated.is_none() {
        let written = fs::metadata(&source.id.path)?.modified()?;
        conversation.updated = Timestamp::try_from(written).ok().max(conversation.started);
    }
    conversation.started = conversation.started.or(conversation.updated);
    Ok(())
}

/// The text of a file that only adds to a source. Empty when it cannot be read.
pub(crate) fn read_side_file(path: &Utf8Path) -> String {
    let mut bytes = Vec::new();
    match read_whole(path, &mut bytes) {
        Ok(()) => String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned(),
        Err(_) => String::new(),
    }
}

/// Whether the start of a file has `words` in it, which tells one agent's log from another's.
pub(crate) fn opens_with(path: &Utf8Path, words: &str) -> bool {
    const OPENING_BYTES: u64 = 4096;
    let mut opening = Vec::new();
    let was_read = require_file(path).is_ok()
        && File::open(path).and_then(|it| it.take(OPENING_BYTES).read_to_end(&mut opening)).is_ok();
    was_read && String::from_utf8_lossy(&opening).replace(' ', "").contains(words)
}

fn read_whole(path: &Utf8Path, buffer: &mut Vec<u8>) -> Result<(), Failure> {
    require_file(path)?;
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        let reason = format!("it has {size} bytes, and the limit is {MAX_FILE_BYTES}");
        return Err(Failure::Malformed(reason));
    }
    buffer.clear();
    buffer.reserve(size as usize);
    file.take(MAX_FILE_BYTES).read_to_end(buffer)?;
    Ok(())
}
