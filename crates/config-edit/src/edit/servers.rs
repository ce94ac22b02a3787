//! MCP servers in JSON and TOML files.

use serde_json::Value;

use super::entry::{Fields, ServerEntry, as_object, set_fields};
use super::piece::{Claim, Content};
use crate::error::Error;
use crate::mask;
use crate::program::name_of;
use crate::tree::{Key, Tree};

/// Puts the server in place, and tells whether some version of it was there.
pub fn put(
    tree: &mut dyn Tree,
    table: &str,
    server: &ServerEntry,
    claim: &Claim,
) -> Result<bool, Error> {
    let path = [Key::Name(table), Key::Name(&server.name)];
    let found = tree.get(&path)?;
    if let Some(found) = &found
        && !is_ours(found, server, claim)
    {
        let serves = server.fields.iter().all(|(name, value)| found[name] == *value);
        return if serves { Ok(true) } else { Err(Error::Foreign) };
    }
    set_fields(tree, &path, &server.fields, recorded(claim))?;
    Ok(found.is_some())
}

pub fn take(
    tree: &mut dyn Tree,
    table: &str,
    server: &ServerEntry,
    claim: &Claim,
) -> Result<(), Error> {
    let path = [Key::Name(table), Key::Name(&server.name)];
    match tree.get(&path)? {
        Some(found) if is_ours(&found, server, claim) => tree.remove(&path),
        _ => Ok(()),
    }
}

fn recorded<'a>(claim: &'a Claim) -> impl Iterator<Item = &'a Fields> {
    claim.recorded.iter().filter_map(|content| match content {
        Content::Server { entry, .. } => Some(&entry.fields),
        _ => None,
    })
}

/// A user may write the very entry that the tool would, so likeness alone is no proof.
fn is_ours(found: &Value, server: &ServerEntry, claim: &Claim) -> bool {
    let Some(found) = Target::of(found) else { return !claim.recorded.is_empty() };
    let likeness = |fields| Target::of(&as_object(fields)).map(|ours| ours.likeness(&found));
    let is_recorded = recorded(claim).filter_map(likeness).any(|alike| alike.contains(&true));
    is_recorded || (claim.unrecorded_install && likeness(&server.fields) == Some([true; 2]))
}

/// What an entry starts or calls, masked as it is in a receipt.
enum Target {
    Program { name: String, args: Vec<Value> },
    Address(Value),
}

impl Target {
    fn of(entry: &Value) -> Option<Self> {
        let entry = mask::json("", entry);
        // Some files have the program and its arguments in one list.
        let list = |value: &Value| value.as_array().cloned();
        let mut words = list(&entry["command"]).unwrap_or_else(|| vec![entry["command"].clone()]);
        words.extend(list(&entry["args"]).unwrap_or_default());
        if let Some((Value::String(program), args)) = words.split_first() {
            return Some(Self::Program { name: name_of(program).into(), args: args.to_vec() });
        }
        let mut members = entry.as_object()?.iter();
        let (_, url) = members.find(|(name, _)| name.to_ascii_lowercase().ends_with("url"))?;
        Some(Self::Address(url.clone()))
    }

    /// Whether the programs agree, and whether their arguments do.
    fn likeness(&self, other: &Self) -> [bool; 2] {
        match (self, other) {
            (Self::Program { name, args }, Self::Program { name: theirs, args: their_args }) => {
                [name == theirs, args == their_args && !args.is_empty()]
            }
            (Self::Address(url), Self::Address(theirs)) => [url == theirs; 2],
            _ => [false; 2],
        }
    }
}
