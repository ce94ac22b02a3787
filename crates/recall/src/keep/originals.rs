//! Which conversations the agents still have themselves.

use std::collections::{HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use trajectory_format::devin;

use crate::error::Result;
use crate::{Key, Memory};

/// A source that was read again after its project was excluded no longer names its conversation.
const SOURCES: &str = "
    SELECT conversation, path, session FROM sources WHERE conversation NOT NULL
    UNION
    SELECT key, path, session
    FROM conversations JOIN copies ON key = copies.conversation JOIN sources ON path = origin
    WHERE outcome = 'excluded' AND session IN ('', id)";

impl Memory {
    /// The agents' own files and stores that still hold each conversation. One that is missing here
    /// exists only in eddy.
    pub fn originals(&self) -> Result<HashMap<Key, Vec<Utf8PathBuf>>> {
        let mut stores = HashMap::new();
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        let mut select = self.archive.db.prepare(SOURCES)?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let (path, session) =
                (Utf8PathBuf::from(row.get::<_, String>(1)?), row.get::<_, String>(2)?);
            let survives = match session.is_empty() {
                true => path.exists() && !path.starts_with(self.settings.data_dir.join("spool")),
                false => stores
                    .entry(path.clone())
                    .or_insert_with(|| sessions(&path))
                    .as_ref()
                    .is_none_or(|sessions| sessions.contains(&session)),
            };
            if survives {
                found.entry(row.get(0)?).or_default().push(path);
            }
        }
        Ok(found)
    }
}

/// `None` for a store that is there but cannot be listed, and so may hold anything.
fn sessions(store: &Utf8Path) -> Option<HashSet<String>> {
    if !store.exists() {
        return Some(HashSet::new());
    }
    let sessions = devin::Store::open(store).and_then(|store| store.sessions()).ok()?;
    Some(sessions.into_iter().map(|session| session.id).collect())
}
