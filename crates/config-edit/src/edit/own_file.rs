//! A file that is wholly the tool's. Its last line holds a checksum, so that a copy from another
//! version or another machine can be told from one that the user has edited.

use super::piece::Claim;
use crate::error::Error;

/// The text that the file should have.
pub fn updated(old: Option<&str>, wanted: &str, claim: &Claim) -> Result<String, Error> {
    let new = stamped(wanted, claim.owner);
    match old {
        Some(old) if same_lines(old, &new) => Ok(old.to_owned()),
        Some(old) => check(old, claim).map(|()| new),
        None => Ok(new),
    }
}

/// Passes a file that is as the tool wrote it, line endings aside.
pub fn check(text: &str, claim: &Claim) -> Result<(), Error> {
    match text.rsplit_once(&stamp_start(claim.owner)) {
        Some((body, _)) if same_lines(text, &stamped(body, claim.owner)) => Ok(()),
        None if claim.recorded.is_empty() => Err(Error::Foreign),
        _ => Err(Error::Edited),
    }
}

fn stamped(text: &str, owner: &str) -> String {
    let body = text.trim_end().replace("\r\n", "\n");
    format!("{body}\n\n{}{:08x} -->\n", stamp_start(owner), crc32fast::hash(body.as_bytes()))
}

fn stamp_start(owner: &str) -> String {
    format!("<!-- installed by {owner}, checksum ")
}

fn same_lines(a: &str, b: &str) -> bool {
    a.trim_end().lines().eq(b.trim_end().lines())
}
