//! What holds for the facts of every conversation, whichever reader gave them.

use std::collections::HashSet;

use crate::{Conversation, ForeignPath};

/// Widens the times to cover all that are known, and drops repeats and credentials.
pub(super) fn complete(conversation: &mut Conversation) {
    let Conversation { id, aliases, started, updated, steps, calls, .. } = conversation;
    let times = steps.iter().map(|step| step.at).chain(calls.iter().map(|call| call.at));
    let times = times.chain([*started, *updated]).flatten();
    (*started, *updated) = (started.or(times.clone().min()), times.max());

    let mut seen = HashSet::from([String::new(), id.clone()]);
    aliases.retain(|alias| seen.insert(alias.clone()));

    let Conversation { project, folders, remote, .. } = conversation;
    let place = |folder: &String| ForeignPath::new(folder).place();
    let mut seen: HashSet<_> = project.iter().map(place).collect();
    folders.retain(|folder| !folder.trim().is_empty() && seen.insert(place(folder)));
    *remote = remote.as_deref().and_then(without_credentials);

    let Conversation { id, agent, parent, forked_from, .. } = conversation;
    for link in [parent, forked_from] {
        link.take_if(|link| link.id.is_empty() || (link.id == *id && link.agent == *agent));
    }
}

pub(super) fn is_project(conversation: &Conversation, folder: &str) -> bool {
    let place = |folder| ForeignPath::new(folder).place();
    conversation.project.as_ref().is_some_and(|own| own == folder || place(own) == place(folder))
}

/// A git address without its user, password and query. The usual user of SSH, `git`, stays.
fn without_credentials(remote: &str) -> Option<String> {
    let remote = remote.trim();
    let (scheme, rest) = remote.split_at(remote.find("://").map_or(0, |at| at + 3));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let host = match authority.rsplit_once('@') {
        Some((user, host)) if user != "git" => host,
        _ => authority,
    };
    // A password with a raw `/` in it cannot be told from a path.
    if host.contains(':') && path.contains('@') {
        return None;
    }
    let address = format!("{scheme}{host}{path}");
    address.split(['?', '#']).next().filter(|address| !address.is_empty()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::without_credentials;

    #[test]
    fn a_remote_keeps_no_credentials() {
        for (remote, kept) in [
            ("https://me:p@ss@host.test/a/b.git", Some("https://host.test/a/b.git")),
            ("https://token@host.test:8443/a?key=1", Some("https://host.test:8443/a")),
            ("https://me:pa/ss@host.test/a", None),
            ("https://me:pa?ss@host.test/a", Some("https://host.test/a")),
            ("git@host.test:a/b.git", Some("git@host.test:a/b.git")),
            ("me@host.test:a/b.git", Some("host.test:a/b.git")),
            ("/srv/@team/app.git", Some("/srv/@team/app.git")),
            (" ", None),
        ] {
            assert_eq!(without_credentials(remote).as_deref(), kept, "{remote}");
        }
    }
}
