//! The spool: prompts and replies as transcript rows, until the archive has them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use eddy_files::private;
use eddy_redact::{Redacted, Scrub, Scrubber};
use jiff::Timestamp;
use serde_json::json;

use crate::error::{At, Result};
use crate::files;
use crate::turn::Side;

/// What a row says.
#[derive(Debug)]
pub(crate) struct Row {
    pub(crate) side: Side,
    pub(crate) text: String,
    pub(crate) workspace: Option<String>,
}

impl Scrub for Row {
    fn scrub(&mut self, scrubber: &mut Scrubber<'_>) {
        scrubber.text(&mut self.text);
        self.workspace.iter_mut().for_each(|workspace| scrubber.text(workspace));
    }
}

pub(crate) fn append(path: &Path, row: &Redacted<Row>, id: &str, at: Timestamp) -> Result<()> {
    let (kind, text_key) = row.side.keys();
    let mut line = json!({
        "type": kind,
        "status": "done",
        kind: {text_key: row.text},
        "id": id,
        "timestamp": at,
    });
    if let Some(workspace) = &row.workspace {
        line["workspace"] = workspace.as_str().into();
    }
    append_lines(path, format!("{line}\n").into_bytes())
}

/// The length in bytes, if there is a spool.
pub(crate) fn length(path: &Path) -> Result<Option<u64>> {
    Ok(path.metadata().if_found_at(path)?.map(|metadata| metadata.len()))
}

/// Removes the spool if it is no longer than the part that was archived.
pub(crate) fn remove_archived(path: &Path, archived: u64) -> Result<()> {
    let Some(mut file) = File::open(path).if_found_at(path)? else { return Ok(()) };
    if file.seek(SeekFrom::End(0)).at(path)? != archived {
        return Ok(());
    }
    files::remove(path)?;
    // If this process stalled just now, a hook gave up on the lock and appended without it.
    let mut late = Vec::new();
    file.read_to_end(&mut late).at(path)?;
    drop(file);
    if late.is_empty() { Ok(()) } else { append_lines(path, late) }
}

fn append_lines(path: &Path, mut lines: Vec<u8>) -> Result<()> {
    let mut file = files::open(path, private::options().append(true))?;
    if is_torn(&mut file).at(path)? {
        lines.insert(0, b'\n');
    }
    file.write_all(&lines).at(path)
}

/// A kill or a full disk can cut the last row short. It must not spoil the next one.
fn is_torn(file: &mut File) -> io::Result<bool> {
    let Some(last) = file.seek(SeekFrom::End(0))?.checked_sub(1) else { return Ok(false) };
    file.seek(SeekFrom::Start(last))?;
    let mut byte = [0];
    file.read_exact(&mut byte)?;
    Ok(byte != *b"\n")
}
