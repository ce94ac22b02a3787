//! MCP servers and hooks in JSON files.

use serde_json::Value;

use super::draft::Claim;
use super::piece::Content;
use crate::json::{Editor, Key};
use crate::model::{Fields, SERVERS_KEY};
use crate::program::{name_of, same_call};
use crate::{Dialect, Error, Hook, HookFormat, Server, Transport};

pub fn put_server(
    editor: &mut Editor,
    dialect: Dialect,
    server: &Server,
    claim: &Claim,
) -> Result<bool, Error> {
    let path = [Key::Name(SERVERS_KEY), Key::Name(&server.name)];
    let fields = server.fields(dialect);
    let entry = editor.get(&path)?;
    if let Some(entry) = &entry
        && !is_our_server(entry, server, claim)
    {
        let serves = fields.iter().all(|(name, value)| entry[name] == *value);
        return if serves { Ok(true) } else { Err(Error::Foreign) };
    }
    set_fields(editor, &path, &fields, claim)?;
    Ok(entry.is_some())
}

pub fn take_server(editor: &mut Editor, server: &Server, claim: &Claim) -> Result<(), Error> {
    let path = [Key::Name(SERVERS_KEY), Key::Name(&server.name)];
    match editor.get(&path)? {
        Some(entry) if is_our_server(&entry, server, claim) => editor.remove(&path),
        _ => Ok(()),
    }
}

/// A user may write the very entry that the tool would, so likeness alone is no proof.
fn is_our_server(entry: &Value, server: &Server, claim: &Claim) -> bool {
    let Ok(found) = Server::from_entry(&server.name, entry) else {
        return !claim.recorded.is_empty();
    };
    let found = found.masked();
    let likeness = |ours: &Server| match (&found.transport, &ours.transport) {
        (Transport::Stdio { command, args, .. }, Transport::Stdio { command: c, args: a, .. }) => {
            [name_of(command) == name_of(c), args == a && !args.is_empty()]
        }
        (Transport::Remote { url, .. }, Transport::Remote { url: ours, .. }) => [url == ours; 2],
        _ => [false; 2],
    };
    let recorded = claim.recorded.iter().any(
        |content| matches!(content, Content::Server { server, .. } if likeness(server).contains(&true)),
    );
    recorded || (claim.unrecorded_install && likeness(&server.masked()) == [true; 2])
}

pub fn put_hook(
    editor: &mut Editor,
    format: HookFormat,
    hook: &Hook,
    claim: &Claim,
) -> Result<bool, Error> {
    let mut ours = our_hooks(editor, format, hook, claim)?;
    let found = !ours.is_empty();
    for copy in ours.split_off(ours.len().min(1)).iter().rev() {
        editor.remove(&copy.removable)?;
    }
    let entry = match ours.pop() {
        Some(place) => place.entry,
        None => {
            let mut path = format.event_path(&hook.event);
            path.push(Key::Index(editor.list(&path)?.len()));
            if format != HookFormat::Cascade {
                if let Some(matcher) = &hook.matcher {
                    editor.set(&child(&path, "matcher"), &matcher.as_str().into())?;
                }
                path.extend([Key::Name("hooks"), Key::Index(0)]);
            }
            path
        }
    };
    set_fields(editor, &entry, &hook.fields(format), claim)?;
    Ok(found)
}

pub fn take_hook(
    editor: &mut Editor,
    format: HookFormat,
    hook: &Hook,
    claim: &Claim,
) -> Result<(), Error> {
    let ours = our_hooks(editor, format, hook, claim)?;
    ours.iter().rev().try_for_each(|place| editor.remove(&place.removable))
}

struct Place<'a> {
    entry: Vec<Key<'a>>,
    /// The entry, or its matcher group if nobody shares that.
    removable: Vec<Key<'a>>,
}

fn our_hooks<'a>(
    editor: &Editor,
    format: HookFormat,
    hook: &'a Hook,
    claim: &Claim,
) -> Result<Vec<Place<'a>>, Error> {
    let recorded = claim.recorded.iter().filter_map(|content| match content {
        Content::Hook { hook, .. } => Some(hook),
        _ => None,
    });
    let versions: Vec<_> = recorded.chain([hook]).collect();
    let is_ours = |entry: &Value| {
        versions.iter().any(|ours| match (&ours.command, entry["command"].as_str()) {
            (Some(ours), Some(line)) => same_call(ours, line),
            _ => ours.powershell.as_deref().is_some_and(|line| entry["powershell"] == line),
        })
    };

    let event = format.event_path(&hook.event);
    let mut places = Vec::new();
    for (index, member) in editor.list(&event)?.iter().enumerate() {
        let path = [&event[..], &[Key::Index(index)]].concat();
        if format == HookFormat::Cascade {
            places.extend(is_ours(member).then(|| Place { entry: path.clone(), removable: path }));
            continue;
        }
        let matcher = member["matcher"].as_str().unwrap_or_default();
        if matcher != hook.matcher.as_deref().unwrap_or_default() {
            continue;
        }
        let group = member["hooks"].as_array().map_or(&[][..], Vec::as_slice);
        for (position, _) in group.iter().enumerate().filter(|(_, entry)| is_ours(entry)) {
            let entry = [&path[..], &[Key::Name("hooks"), Key::Index(position)]].concat();
            let whole_group = position == 0 && group.iter().all(is_ours);
            let removable = if whole_group { path.clone() } else { entry.clone() };
            places.push(Place { entry, removable });
        }
    }
    Ok(places)
}

/// Sets our fields, drops those that only an earlier version had, and leaves the user's.
fn set_fields(
    editor: &mut Editor,
    entry: &[Key],
    fields: &Fields,
    claim: &Claim,
) -> Result<(), Error> {
    let wanted = leaves(entry, fields);
    for (path, value) in &wanted {
        editor.set(path, value)?;
    }
    let earlier = claim.recorded.iter().flat_map(|content| match content {
        Content::Server { dialect, server } => server.fields(*dialect),
        Content::Hook { format, hook } => hook.fields(*format),
        Content::Block { .. } | Content::File { .. } => Fields::new(),
    });
    leaves(entry, &earlier.collect())
        .iter()
        .filter(|(path, _)| wanted.iter().all(|(kept, _)| kept != path))
        .try_for_each(|(path, _)| editor.remove(path))
}

/// Each field by its path. The members of `env` and `headers` count singly: users add their own.
fn leaves<'a>(entry: &[Key<'a>], fields: &'a Fields) -> Vec<(Vec<Key<'a>>, &'a Value)> {
    let of_field = |(name, value): &'a (&str, Value)| {
        let path = child(entry, name);
        match value {
            Value::Object(members) => members.iter().map(|(k, v)| (child(&path, k), v)).collect(),
            _ => vec![(path, value)],
        }
    };
    fields.iter().flat_map(of_field).collect()
}

fn child<'a>(path: &[Key<'a>], name: &'a str) -> Vec<Key<'a>> {
    [path, &[Key::Name(name)]].concat()
}
