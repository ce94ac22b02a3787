//! Samples of the payloads that could not be handled, as evidence for a bug report.

use std::path::{Path, PathBuf};

use eddy_redact::{Redacted, Redactor};
use serde::Serialize;
use serde_json::{Value, json};

use crate::capture::Capture;
use crate::error::Result;
use crate::files;
use crate::name::{is_plain, safe_name};

const MAX_PROBES: usize = 20;
const MAX_SAMPLE_BYTES: usize = 64 << 10;

/// A saved payload.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Probe {
    /// The event's name, or `unknown`.
    pub event: String,
    /// Why it could not be handled.
    pub reason: String,
    /// The file that holds it.
    pub path: PathBuf,
}

impl Capture {
    /// Logs an unusable payload, and saves the first of each event name, redacted. Give a payload
    /// that is not JSON as a string.
    ///
    /// # Errors
    ///
    /// If it cannot be saved.
    pub fn probe(
        &self,
        event: Option<&str>,
        conversation: Option<&str>,
        reason: &str,
        payload: Value,
        redactor: &Redactor,
    ) -> Result<()> {
        let event = event.filter(|name| is_plain(name) && redactor.find(name).is_empty());
        let event = event.unwrap_or("unknown");
        self.log(redactor, &format!("skipped an event ({event}): {reason}"));
        let conversation = conversation.map(safe_name);
        if !self.wants_probe(event)?
            || conversation.as_ref().is_some_and(|id| self.is_forgotten(id))
        {
            return Ok(());
        }
        let sample = sample(payload, redactor);
        let probe = json!({"reason": reason, "conversation": conversation, "payload": *sample});

        let _lock = self.lock()?;
        if !self.wants_probe(event)? {
            return Ok(());
        }
        let stamp = self.now().strftime("%Y%m%dT%H%M%SZ");
        let path = self.probe_folder().join(format!("unparsed-{event}-{stamp}.json"));
        files::write(&path, format!("{probe:#}\n").as_bytes())
    }

    pub(crate) fn probes(&self) -> Result<Vec<Probe>> {
        let mut probes = Vec::new();
        for (event, path) in self.probe_files()? {
            let reason = text_in(&path, "reason")?.unwrap_or_default();
            probes.push(Probe { event, reason, path });
        }
        Ok(probes)
    }

    /// Removes every probe that is not known to be of some other conversation.
    pub(crate) fn purge_probes(&self, ids: &[String]) -> Result<()> {
        for (_, path) in self.probe_files()? {
            if text_in(&path, "conversation")?.is_none_or(|id| ids.contains(&id)) {
                files::remove(&path)?;
            }
        }
        Ok(())
    }

    fn probe_folder(&self) -> PathBuf {
        self.data.join("probes")
    }

    fn wants_probe(&self, event: &str) -> Result<bool> {
        let saved = self.probe_files()?;
        Ok(saved.len() < MAX_PROBES
            && saved.iter().all(|(name, _)| !name.eq_ignore_ascii_case(event)))
    }

    /// Event names and paths, in order.
    fn probe_files(&self) -> Result<Vec<(String, PathBuf)>> {
        let named = |path: PathBuf| {
            let stem = path.file_stem()?.to_str()?;
            let (event, _stamp) = stem.strip_prefix("unparsed-")?.rsplit_once('-')?;
            Some((event.to_owned(), path))
        };
        let mut found: Vec<_> =
            files::list(&self.probe_folder(), "json")?.into_iter().filter_map(named).collect();
        found.sort();
        Ok(found)
    }
}

/// The payload where it is short, else the start of its text.
fn sample(payload: Value, redactor: &Redactor) -> Redacted<Value> {
    let whole = redactor.scrub(payload);
    let text = whole.as_str().map_or_else(|| whole.to_string(), str::to_owned);
    if text.len() <= MAX_SAMPLE_BYTES {
        return whole;
    }
    redactor.scrub(text[..text.floor_char_boundary(MAX_SAMPLE_BYTES)].into())
}

fn text_in(path: &Path, key: &str) -> Result<Option<String>> {
    let probe = files::read(path)?.and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    Ok(probe.and_then(|probe| Some(probe.get(key)?.as_str()?.to_owned())))
}
