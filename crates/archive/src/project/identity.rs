//! Tells which of today's repositories a recorded one has become.

use std::sync::Arc;

use camino::Utf8Path;
use trajectory_format::{ForeignPath, Place};

use super::folder::{Checkout, Folder};
use super::repository::Repository;

/// What tells one project from another.
#[derive(Clone, Debug)]
pub(super) struct Root {
    pub path: String,
    pub place: Place,
    /// For a repository that is gone, and whose path another has taken: its first commit.
    displaced: Option<Option<String>>,
}

impl Root {
    pub fn new(path: &str) -> Self {
        let path = ForeignPath::new(path);
        Self { place: path.place(), path: path.into(), displaced: None }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.place == other.place && self.displaced == other.displaced
    }
}

/// Finds what has become of a recorded repository among the `live` ones.
pub(super) fn follow(
    was: &Checkout,
    remote: Option<&str>,
    live: &[Arc<Repository>],
    recorded: &[&Folder],
) -> Root {
    let renamed =
        live.iter().find(|now| was.fingerprint.is_some() && now.fingerprint == was.fingerprint);
    if let Some(now) = renamed {
        return Root::new(now.root.as_str());
    }
    // Asking git is slow, so a record of the same repository answers where there is one.
    let first_commit = |now: &Repository| {
        let mut checkouts = recorded.iter().filter_map(|folder| folder.checkout.as_ref());
        let known =
            checkouts.rfind(|own| own.root == now.root && own.fingerprint == now.fingerprint);
        known.map_or_else(
            || now.first_commit().map(str::to_owned),
            |known| known.first_commit.clone(),
        )
    };
    let in_place = live.iter().find(|now| now.root == Utf8Path::new(&was.root));
    if let Some(now) = in_place {
        let has_same_remote = remote.is_some() && now.remote().as_deref() == remote;
        if has_same_remote
            || was.first_commit.is_none()
            || first_commit(now).is_none_or(|own| Some(own) == was.first_commit)
        {
            return Root::new(&was.root);
        }
    }
    // Projects made from one template share a first commit. They were seen side by side, or
    // their remotes differ.
    let were_twins = |now: &Repository| {
        let mut checkouts = recorded.iter().filter_map(|folder| folder.checkout.as_ref());
        let names = |own: &Checkout, other: Option<i64>| {
            other.is_some_and(|other| own.twins.contains(&other))
        };
        checkouts.any(|own| {
            (own.fingerprint == was.fingerprint && names(own, now.fingerprint))
                || (own.fingerprint == now.fingerprint && names(own, was.fingerprint))
        })
    };
    let mut heirs = live.iter().filter(|now| {
        was.first_commit.is_some()
            && !were_twins(now)
            && first_commit(now) == was.first_commit
            && now.remote().zip(remote).is_none_or(|(own, old)| own == old)
    });
    match (heirs.next(), heirs.next()) {
        (Some(only), None) => Root::new(only.root.as_str()),
        _ => Root { displaced: in_place.map(|_| was.first_commit.clone()), ..Root::new(&was.root) },
    }
}
