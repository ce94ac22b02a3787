//! The last conversation of each workspace, which the editor caches unsealed in `state.vscdb`.
//!
//! That file also holds login tokens, so only these members of one key leave the database.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rusqlite::Connection;
use twox_hash::XxHash3_64;

use crate::proto::wire;
use crate::sqlite::{Database, Session};
use crate::text::lossy;
use crate::{Error, FileError, Options, Reading};

const CACHED: &str = "
    SELECT member.key, member.value FROM ItemTable AS item,
        json_each(iif(json_valid(CAST(item.value AS TEXT)), CAST(item.value AS TEXT), '{}')) AS member
    WHERE item.key = 'codeium.windsurf' AND member.type = 'text'
        AND member.key GLOB 'windsurf.state.cachedActiveTrajectory*'";

/// The editor's `User/globalStorage/state.vscdb`, open for reading.
#[derive(Debug)]
pub struct Cache {
    database: Database,
}

impl Cache {
    /// Opens the file, which must exist. Nothing is written to it or created beside it.
    ///
    /// # Errors
    ///
    /// If it is not there.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Ok(Self { database: Database::at(path)? })
    }

    /// Lists the workspaces that have a conversation cached. An id is a hash of the workspace.
    ///
    /// # Errors
    ///
    /// If SQLite cannot read the file.
    pub fn sessions(&self) -> Result<Vec<Session>, FileError> {
        let all = self.database.snapshot(entries)?.into_iter();
        Ok(all.map(|(id, cached)| Session { id, revision: hash(&cached) }).collect())
    }

    /// Reads the conversation that is cached for one of the [`sessions`](Self::sessions).
    ///
    /// # Errors
    ///
    /// If it is gone, or does not decode.
    pub fn reading(&self, id: &str, options: &Options) -> Result<Reading, FileError> {
        self.database.snapshot(|db| read_cached(db, id, options))
    }
}

fn read_cached(db: &Connection, id: &str, options: &Options) -> Result<Reading, Error> {
    let found = entries(db)?.into_iter().find(|(own, _)| own == id);
    let (_, cached) = found.ok_or_else(|| Error::NoSession(id.into()))?;
    let bytes = (STANDARD_NO_PAD.decode(cached.trim().trim_end_matches('=')))
        .map_err(|_| Error::Decode("it is not base64".into()))?;
    let fields =
        wire::fields(&bytes).ok_or_else(|| Error::Decode("a field is cut short".into()))?;
    let field = |number| fields.iter().rfind(|it| it.number == number).map(|it| it.content);
    let Some(trajectory) = field(2).filter(|it| !it.is_empty()) else {
        return Ok(Reading::default());
    };
    super::read_plaintext(trajectory, &lossy(field(1).unwrap_or_default()), options)
}

/// The hash of each workspace, with its base64.
fn entries(db: &Connection) -> Result<Vec<(String, String)>, Error> {
    if !db.table_exists(None, "ItemTable")? {
        return Ok(Vec::new());
    }
    let mut statement = db.prepare(CACHED)?;
    let entries = statement.query_map([], |row| {
        let text = |column| Ok::<_, rusqlite::Error>(lossy(row.get_ref(column)?.as_bytes()?));
        Ok((hash(&text(0)?), text(1)?.into_owned()))
    })?;
    Ok(entries.collect::<Result<_, _>>()?)
}

fn hash(text: &str) -> String {
    format!("{:016x}", XxHash3_64::oneshot(text.as_bytes()))
}
