//! History without its secrets in one call: of one file, or of a whole machine.

use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use camino::Utf8Path;
use eddy_redact::Redactor;
use trajectory_format::{Agent, Conversation, Reading};

use crate::host::Host;
use crate::redaction::read_redacted;
use crate::sources::{
    Annotation, Failure, Fidelity, FileError, Location, Reader, Source, SourceId, scan,
};
use crate::table::all_agents;

/// Reads any agent's log, or a sealed file of Cascade's, without its secrets.
///
/// The agent is told from the file. For a database of many sessions, use [`Host::conversations`].
///
/// # Errors
///
/// If the file is unreadable, past a limit, or holds no conversation in a known format. A bad row
/// costs only itself.
pub fn open(path: impl AsRef<Path>, redactor: &Redactor) -> Result<Conversation, FileError> {
    let path = path.as_ref();
    let read = read_redacted(redactor, |options| {
        let not_utf8 = || Failure::Malformed("its path is not UTF-8".to_owned());
        Reader::new(*options).read_any(Utf8Path::from_path(path).ok_or_else(not_utf8)?)
    });
    read.map_err(|failure| failure.at(path))
}

impl<'a> Host<'a> {
    /// A machine on which every agent keeps its history in its usual place below `home`. Set
    /// [`var`](Self::var) to follow the variables that move it, such as `CODEX_HOME`.
    pub fn new(home: &'a Utf8Path) -> Self {
        static ALL: LazyLock<Vec<Agent>> = LazyLock::new(all_agents);
        Self { home, var: &|_| None, windsurf_roots: &[], devin_stores: &[], agents: &ALL }
    }

    /// Every conversation on the machine without its secrets, each read when it is asked for.
    ///
    /// A source that cannot be read is one error, and the others follow. Copies are not merged: a
    /// conversation that its agent keeps in two places comes twice, under one id.
    pub fn conversations<'r>(
        &self,
        redactor: &'r Redactor,
    ) -> impl Iterator<Item = Result<Conversation, FileError>> + use<'r> {
        // Only eddy's own spool lies in the data folder, and it is no agent's history.
        let mut locations = self.locations(Utf8Path::new(""));
        locations.retain(|location| location.format.fidelity != Fidelity::Spool);
        let mut listed = Vec::new();
        // The time matters only to stamps.
        scan(&locations, SystemTime::UNIX_EPOCH, |found| {
            let source = found.into_source();
            if !source.is_store() {
                return listed.push(Ok(Listed::of(source)));
            }
            match source.sessions() {
                Ok(sessions) => listed.extend(sessions.into_iter().map(Listed::of).map(Ok)),
                Err(failure) => listed.push(Err(failure.at(&source.id.path))),
            }
        });
        let read = listed.into_iter().map(move |listed| listed?.read(redactor));
        read.filter(|read| !read.as_ref().is_ok_and(|conversation| conversation.steps.is_empty()))
    }
}

/// A [`Source`] that owns its location.
struct Listed {
    id: SourceId,
    location: Location,
    annotation: Annotation,
}

impl Listed {
    fn of(source: Source<'_>) -> Self {
        Self { id: source.id, location: source.location.clone(), annotation: source.annotation }
    }

    fn read(self, redactor: &Redactor) -> Result<Conversation, FileError> {
        let Self { id, location, annotation } = self;
        let source = Source { id, location: &location, annotation, stamp: 0, written: None };
        let read = read_redacted(redactor, |options| {
            Reader::new(*options).read(&source).map(Reading::into_conversation)
        });
        read.map_err(|failure| failure.at(&source.id.path))
    }
}
