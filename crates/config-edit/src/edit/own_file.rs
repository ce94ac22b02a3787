//! A file that is wholly the tool's. Its last line holds a checksum, so that a copy from another
//! version or another machine can be told from one that the user has edited.

use super::piece::Claim;
use crate::error::Error;

/// The text that the file should have. `comment` starts a comment in it, unless it is Markdown.
pub fn updated(
    old: Option<&str>,
    wanted: &str,
    comment: Option<&str>,
    claim: &Claim,
) -> Result<String, Error> {
    let new = stamped(wanted, comment, claim.owner);
    match old {
        Some(old) if same_lines(old, &new) => Ok(old.to_owned()),
        Some(old) => check(old, comment, claim).map(|()| new),
        None => Ok(new),
    }
}

/// Passes a file that is as the tool wrote it, line endings aside.
pub fn check(text: &str, comment: Option<&str>, claim: &Claim) -> Result<(), Error> {
    match text.rsplit_once(&stamp_start(comment, claim.owner)) {
        Some((body, _)) if same_lines(text, &stamped(body, comment, claim.owner)) => Ok(()),
        None if claim.recorded.is_empty() => Err(Error::Foreign),
        _ => Err(Error::Edited),
    }
}

fn stamped(text: &str, comment: Option<&str>, owner: &str) -> String {
    let body = text.trim_end().replace("\r\n", "\n");
    let (start, checksum) = (stamp_start(comment, owner), crc32fast::hash(body.as_bytes()));
    let end = if comment.is_some() { "" } else { " -->" };
    format!("{body}\n\n{start}{checksum:08x}{end}\n")
}

fn stamp_start(comment: Option<&str>, owner: &str) -> String {
    format!("{} installed by {owner}, checksum ", comment.unwrap_or("<!--"))
}

fn same_lines(a: &str, b: &str) -> bool {
    a.trim_end().lines().eq(b.trim_end().lines())
}
