//! Hooks in JSON files.

use serde_json::{Value, json};

use super::entry::{Fields, HookEntry, as_object, child, set_fields};
use super::piece::{Claim, Content};
use crate::error::Error;
use crate::json::Editor;
use crate::program::same_call;
use crate::tree::{Key, Tree};

/// Puts the hook in place, once, and tells whether some version of it was there.
pub fn put(editor: &mut Editor, hook: &HookEntry, claim: &Claim) -> Result<bool, Error> {
    if holds_no_events(editor, hook)? {
        for (name, value) in &hook.header {
            editor.add_default(&[Key::Name(name)], value)?;
        }
    }
    let mut ours = find(editor, hook, claim)?;
    let found = !ours.is_empty();
    for copy in ours.split_off(ours.len().min(1)).iter().rev() {
        editor.remove(&copy.removable)?;
    }
    let entry = match ours.pop() {
        Some(found) => found.entry,
        None => {
            let mut path = event_path(hook);
            path.push(Key::Index(editor.list(&path)?.len()));
            if hook.grouped {
                if let Some(matcher) = &hook.matcher {
                    editor.set(&child(&path, "matcher"), &matcher.as_str().into())?;
                }
                path.extend([Key::Name("hooks"), Key::Index(0)]);
            }
            path
        }
    };
    set_fields(editor, &entry, &hook.fields, recorded(claim))?;
    Ok(found)
}

pub fn take(editor: &mut Editor, hook: &HookEntry, claim: &Claim) -> Result<(), Error> {
    let ours = find(editor, hook, claim)?;
    ours.iter().rev().try_for_each(|found| editor.remove(&found.removable))?;
    if holds_no_events(editor, hook)? {
        for (name, _) in &hook.header {
            editor.remove_default(&[Key::Name(name)])?;
        }
    }
    Ok(())
}

fn holds_no_events(editor: &Editor, hook: &HookEntry) -> Result<bool, Error> {
    let table = Vec::from_iter(hook.table.as_deref().map(Key::Name));
    Ok(editor.get(&table)?.is_none_or(|events| events == json!({})))
}

struct Found<'a> {
    entry: Vec<Key<'a>>,
    /// The entry, or its matcher group if nobody shares that.
    removable: Vec<Key<'a>>,
}

fn find<'a>(editor: &Editor, hook: &'a HookEntry, claim: &Claim) -> Result<Vec<Found<'a>>, Error> {
    let versions: Vec<_> = recorded(claim).chain([&hook.fields]).map(as_object).collect();
    let is_ours = |entry: &Value| versions.iter().any(|ours| runs_the_same(ours, entry));

    let event = event_path(hook);
    let mut found = Vec::new();
    for (index, member) in editor.list(&event)?.iter().enumerate() {
        let path = [&event[..], &[Key::Index(index)]].concat();
        if !hook.grouped {
            if is_ours(member) {
                found.push(Found { entry: path.clone(), removable: path });
            }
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
            found.push(Found { entry, removable });
        }
    }
    Ok(found)
}

fn runs_the_same(ours: &Value, theirs: &Value) -> bool {
    let both = |key: &str| ours[key].as_str().zip(theirs[key].as_str());
    match both("command").or_else(|| both("bash")) {
        Some((ours, theirs)) => same_call(ours, theirs),
        None => both("powershell").is_some_and(|(ours, theirs)| ours == theirs),
    }
}

fn event_path(hook: &HookEntry) -> Vec<Key<'_>> {
    hook.table.iter().chain([&hook.event]).map(|name| Key::Name(name)).collect()
}

fn recorded<'a>(claim: &'a Claim) -> impl Iterator<Item = &'a Fields> {
    claim.recorded.iter().filter_map(|content| match content {
        Content::Hook(hook) => Some(&hook.fields),
        _ => None,
    })
}
