//! Removing the unredacted transcripts that an agent writes only because eddy's hook asks for them.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use config_edit::Launch;
use eddy_agent_logs::{AGENTS, OWNER, Profile, Transcripts};
use eddy_archive::HookHint;
use eddy_capture::Progress;
use eddy_files::stamp;
use eddy_recall::Memory;
use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::handle::Eddy;

struct Transcript {
    path: Utf8PathBuf,
    id: String,
    written: Timestamp,
    stamp: i64,
}

impl Eddy {
    /// Has the background process look at the agent's transcripts, if `named` is one of them.
    pub(super) fn plan_removal(&self, profile: &Profile, named: Option<&Utf8Path>) -> Result<()> {
        let (Some(transcripts), Some(named)) = (transcripts_of(profile), named) else {
            return Ok(());
        };
        let folders = self.with_host(transcripts.folders);
        if folders.iter().any(|folder| folder.join(named.file_name().unwrap_or_default()).exists())
        {
            self.capture().plan_cleanup()?;
        }
        Ok(())
    }

    /// Removes each transcript that is archived, and whose conversation is quiet. Returns when the
    /// next of the others will be quiet. Only files in the agents' own folders are ever removed.
    pub(super) fn remove_transcripts(&self) -> Result<Option<Timestamp>> {
        let read = AGENTS.iter().filter(|profile| self.config().agents.contains(&profile.agent));
        let captures = self.capture().status()?.captures;
        let (mut quiet, mut later) = (Vec::new(), Vec::new());
        for kind in read.filter_map(|profile| transcripts_of(profile)) {
            if !self.only_eddy_asks(kind, &[]) {
                continue;
            }
            for file in self.transcript_files(kind) {
                let progress = captures.iter().find(|progress| progress.id == file.id);
                match (self.busy_until(&file, progress), progress) {
                    (Some(until), _) => later.push(until),
                    (None, Some(Progress { pending: true, due, .. })) => later.extend(*due),
                    (None, _) => quiet.push((kind, file, progress)),
                }
            }
        }
        if !quiet.is_empty() {
            let mut memory = self.memory()?;
            for (kind, file, progress) in quiet {
                self.log_failure(self.remove_transcript(&mut memory, kind, &file, progress));
            }
        }
        Ok(later.into_iter().min())
    }

    /// Whether the agent has transcripts that only eddy's hook asked for, and that eddy reads.
    pub(crate) fn has_own_transcripts(&self, profile: &Profile) -> bool {
        transcripts_of(profile).is_some_and(|kind| {
            self.config().agents.contains(&profile.agent)
                && !self.transcript_files(kind).is_empty()
                && self.only_eddy_asks(kind, &[])
        })
    }

    /// Whether any transcript is in the agent's folders.
    pub(crate) fn has_transcripts(&self, profile: &Profile) -> bool {
        transcripts_of(profile).is_some_and(|kind| !self.transcript_files(kind).is_empty())
    }

    /// Archives and removes the agent's transcripts without waiting for quiet, before its hook
    /// goes. A failure is logged, and leaves the file.
    pub(crate) fn remove_last_transcripts(&self, profile: &Profile) {
        let Some(kind) = transcripts_of(profile) else { return };
        let Some(status) = self.log_failure(self.capture().status()) else { return };
        let Some(mut memory) = self.log_failure(self.memory()) else { return };
        for file in self.transcript_files(kind) {
            let progress = status.captures.iter().find(|progress| progress.id == file.id);
            // Its capture may still be waiting, and only the hook knew the project.
            let folder = progress.and_then(|progress| progress.project.as_deref());
            let hint = HookHint { id: &file.id, folder };
            let read = memory
                .change(|archive, lock| archive.read_transcript(lock, &file.path, Some(hint)));
            if self.log_failure(read).is_some() {
                self.log_failure(self.remove_transcript(&mut memory, kind, &file, progress));
            }
        }
    }

    fn transcript_files(&self, kind: &Transcripts) -> Vec<Transcript> {
        self.with_host(kind.folders).iter().flat_map(|folder| list(folder)).collect()
    }

    /// When the conversation will be quiet, unless it is. A time in the future counts as long ago.
    fn busy_until(&self, file: &Transcript, progress: Option<&Progress>) -> Option<Timestamp> {
        let now = self.now();
        let times = progress.map(|progress| progress.last_event).into_iter().chain([file.written]);
        let last = times.filter(|time| *time <= now).max()?;
        let until = last.checked_add(self.config().finalizer_quiet).unwrap_or(Timestamp::MAX);
        (until > now).then_some(until)
    }

    fn remove_transcript(
        &self,
        memory: &mut Memory,
        kind: &Transcripts,
        file: &Transcript,
        progress: Option<&Progress>,
    ) -> Result<()> {
        let places = [
            progress.and_then(|progress| progress.project.clone()),
            memory.archive().resolve(&file.id).ok().and_then(|summary| summary.project),
            self.config().exclusions.marked_path(&file.id),
        ];
        let places: Vec<_> = places.iter().flatten().map(Utf8Path::new).collect();
        if !self.only_eddy_asks(kind, &places)
            || !memory.change(|archive, lock| archive.release_transcript(lock, &file.path))?
        {
            return Ok(());
        }
        // The agent may have written a new turn while the archive was at work.
        if Transcript::at(&file.path).is_some_and(|now| now.stamp == file.stamp) {
            fs::remove_file(&file.path).map_err(Error::unwritable(&file.path))?;
        }
        Ok(())
    }

    fn only_eddy_asks(&self, kind: &Transcripts, places: &[&Utf8Path]) -> bool {
        let program = self.environment().program.as_ref().and_then(|path| path.to_str());
        let launch = Launch::new(program.unwrap_or(OWNER), &["hook"]);
        self.with_host(|host| (kind.only_ours_asks)(host, &launch, places))
    }
}

impl Transcript {
    /// `None` for a link, whose target is somebody's own arrangement.
    fn at(path: &Utf8Path) -> Option<Self> {
        let metadata = path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        Some(Self {
            path: path.to_owned(),
            id: path.file_stem()?.to_owned(),
            written: metadata.modified().ok()?.try_into().ok()?,
            stamp: stamp::of_file(&metadata),
        })
    }
}

fn transcripts_of(profile: &Profile) -> Option<&Transcripts> {
    profile.hooks.as_ref()?.transcripts.as_ref()
}

fn list(folder: &Utf8Path) -> Vec<Transcript> {
    eddy_files::entries(folder).filter_map(|entry| Transcript::at(entry.path())).collect()
}
