//! Exchanges checkpoints, never transcripts, through a git repository.

mod repository;
mod roster;
mod shared;

use std::cmp::Reverse;

use camino::{Utf8Path, Utf8PathBuf};
use eddy_archive::Project;
use eddy_redact::Redactor;
use serde::Serialize;

use self::repository::Repository;
use self::roster::{Membership, Roster};
use self::shared::Shared;
use crate::checkpoint::is_inside;
use crate::error::{Error, Result};
use crate::fact::Source;
use crate::git;
use crate::text::clip;

/// How often a sync starts over when a teammate pushed first.
const ATTEMPTS: usize = 4;

/// The most checkpoints that are taken from the repository, the latest first.
const MAX_RECEIVED: usize = 500;

/// One project's place in a team.
#[derive(Clone, Debug)]
pub struct Team {
    data_dir: Utf8PathBuf,
    root: Utf8PathBuf,
    /// The root that the roster knows it by, which differs once the repository is renamed.
    recorded_root: Utf8PathBuf,
    membership: Membership,
}

/// What a [sync](Team::sync) did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Exchange {
    /// How many of the user's checkpoints the repository now holds.
    pub shared: usize,
    /// How many were taken out of it.
    pub withdrawn: usize,
    /// How many of the others' were read.
    pub received: usize,
    /// How many files in it are no checkpoints.
    pub unreadable: usize,
}

impl Team {
    /// Opts `project` in. Nothing is sent yet. Without a `name`, git's `user.name` is taken, and
    /// else the `login`.
    pub fn join(
        data_dir: &Utf8Path,
        project: &Project,
        url: &str,
        name: Option<&str>,
        login: Option<&str>,
    ) -> Result<Self> {
        let root = project.root();
        let user =
            url.split_once("://").and_then(|(_, rest)| rest.split('/').next()?.rsplit_once('@'));
        if user.is_some_and(|(user, _)| user.contains(':')) || Redactor::new().redact(url) != url {
            return Err(Error::SecretInUrl);
        }
        if git::remotes(root).iter().any(|own| git::tail(own, 2) == git::tail(url, 2))
            || Utf8Path::new(url).starts_with(root.join(".git"))
            || root == url
        {
            return Err(Error::OwnRepository);
        }
        let name = name.map(str::to_owned).or_else(|| git::setting(root, "user.name"));
        let name = clip(name.as_deref().or(login).unwrap_or_default(), 60);
        if !name.contains(char::is_alphanumeric) {
            return Err(Error::NoName);
        }
        git::run(root, &["ls-remote", "--heads", "--", url])?;
        let mut team = Self::of(data_dir, project)?.unwrap_or_else(|| Self {
            data_dir: data_dir.to_owned(),
            root: root.to_owned(),
            recorded_root: root.to_owned(),
            membership: Membership { folder: name.clone(), ..Membership::default() },
        });
        let membership = &mut team.membership;
        if membership.url != url {
            // What was sent stays on record: the new address may be the old repository, moved.
            (membership.has_synced, membership.received) = (false, Vec::new());
        }
        (membership.url, membership.name) = (url.to_owned(), name);
        team.save()?;
        Ok(team)
    }

    /// The team of `project`, if it has opted in.
    pub fn of(data_dir: &Utf8Path, project: &Project) -> Result<Option<Self>> {
        let mut roster = Roster::read(data_dir)?;
        let former_roots = project.former_roots().iter().map(Utf8PathBuf::as_path);
        Ok([project.root()].into_iter().chain(former_roots).find_map(|root| {
            Some(Self {
                membership: roster.remove(root)?,
                data_dir: data_dir.to_owned(),
                root: project.root().to_owned(),
                recorded_root: root.to_owned(),
            })
        }))
    }

    /// Drops the copies of these conversations that a sync brought back, as it does when they
    /// were shared from another machine. The next sync withdraws them.
    pub fn purge(data_dir: &Utf8Path, ids: &[String]) -> Result<()> {
        Roster::purge(data_dir, ids)
    }

    /// The repository's address.
    pub fn url(&self) -> &str {
        &self.membership.url
    }

    /// The name that the user's checkpoints are shared under.
    pub fn name(&self) -> &str {
        &self.membership.name
    }

    /// Whether a sync has been agreed to before.
    pub fn has_synced(&self) -> bool {
        self.membership.has_synced
    }

    /// The teammates' checkpoints as of the last sync, newest first.
    pub fn teammates(&self) -> Vec<Source> {
        let source = |one: &Shared| {
            let label = one.checkpoint.id.chars().take(8).collect::<String>();
            Source {
                teammate: Some(one.author.clone()),
                ..Source::new(one.checkpoint.clone().vetted(), label)
            }
        };
        self.membership.received.iter().map(source).collect()
    }

    /// The user's own checkpoints as they would leave the machine: redacted with today's
    /// patterns, and without the files and folders outside the project.
    pub fn outgoing(own: Vec<Source>, redactor: &Redactor) -> Vec<Source> {
        let prepare = |mut source: Source| {
            let checkpoint = &mut source.checkpoint;
            // These serve the push and the counts over many conversations, and quote the most.
            checkpoint.answers.clear();
            checkpoint.last_request = None;
            checkpoint.orders.clear();
            checkpoint.corrections.clear();
            checkpoint.lessons.clear();
            checkpoint.topics.clear();
            checkpoint.successes.clear();
            checkpoint.workarounds.clear();
            checkpoint.retired.clear();
            checkpoint.files.retain(|file| is_inside(&file.path));
            checkpoint
                .failures
                .retain(|failure| failure.jobs.iter().all(|job| is_inside(&job.dir)));
            checkpoint.passes.retain(|pass| pass.jobs.iter().all(|job| is_inside(&job.dir)));
            Some(Source { checkpoint: redacted(&source.checkpoint, redactor)?, ..source })
        };
        own.into_iter().filter_map(prepare).collect()
    }

    /// Makes the repository hold the [`outgoing`](Self::outgoing) checkpoints in place of those
    /// that were sent before, and fetches the teammates'.
    pub fn sync(&mut self, outgoing: &[Source], redactor: &Redactor) -> Result<Exchange> {
        let project = git::remotes(&self.root).first().map(|url| git::tail(url, 1));
        let share = |source: &Source| Shared {
            author: self.membership.name.clone(),
            project: project.clone(),
            checkpoint: source.checkpoint.clone(),
        };
        let shared: Vec<_> = outgoing.iter().map(share).collect();
        let ids: Vec<_> = shared.iter().map(|one| one.checkpoint.id.clone()).collect();
        let withdrawn: Vec<_> =
            self.membership.sent.iter().filter(|id| !ids.contains(id)).cloned().collect();
        // Noted first: what may have been pushed must be withdrawn even if this run is killed.
        self.membership.sent = [&ids[..], &withdrawn].concat();
        self.save()?;

        let (mut received, unreadable) = self.publish(&shared, &withdrawn)?;
        let is_same_project =
            |one: &Shared| one.project.is_none() || project.is_none() || one.project == project;
        let is_own =
            |one: &Shared| one.author == self.membership.name && ids.contains(&one.checkpoint.id);
        received.retain(|one| is_same_project(one) && !is_own(one));
        received.sort_by_key(|one| Reverse(one.checkpoint.updated));
        let received: Vec<_> =
            received.iter().take(MAX_RECEIVED).filter_map(|one| redacted(one, redactor)).collect();
        let exchange = Exchange {
            shared: ids.len(),
            withdrawn: withdrawn.len(),
            received: received.len(),
            unreadable,
        };
        self.membership =
            Membership { has_synced: true, sent: ids, received, ..self.membership.clone() };
        self.save()?;
        Ok(exchange)
    }

    /// Withdraws all that was sent, and opts the project out. Returns how many that were.
    pub fn leave(self) -> Result<usize> {
        if !self.membership.sent.is_empty() {
            self.publish(&[], &self.membership.sent)?;
        }
        Roster::change(&self.data_dir, |roster| {
            roster.remove(&self.recorded_root);
            roster.remove(&self.root);
        })?;
        Ok(self.membership.sent.len())
    }

    fn publish(&self, shared: &[Shared], withdrawn: &[String]) -> Result<(Vec<Shared>, usize)> {
        let Membership { url, name, folder, .. } = &self.membership;
        let clones = Roster::lock_clones(&self.data_dir)?;
        let mut attempts = 1;
        loop {
            let repository = Repository::clone(url, &clones.folder)?;
            repository.write(folder, shared, withdrawn)?;
            match repository.publish(name) {
                Err(Error::Git { verb, .. }) if verb == "push" && attempts < ATTEMPTS => {
                    attempts += 1
                }
                published => return published.map(|()| repository.read()),
            }
        }
    }

    fn save(&self) -> Result<()> {
        Roster::change(&self.data_dir, |roster| {
            roster.remove(&self.recorded_root);
            roster.insert(&self.root, self.membership.clone());
        })
    }
}

/// `None` if redaction spoils its form, as a pattern that matches dates would.
fn redacted<T: Serialize + serde::de::DeserializeOwned>(
    value: &T,
    redactor: &Redactor,
) -> Option<T> {
    serde_json::from_value(redactor.scrub(serde_json::json!(value)).into_inner()).ok()
}
