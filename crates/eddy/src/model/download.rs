//! Fetches one file of a model, and checks it.
//!
//! The `curl` program does the transfer. It knows the machine's proxies and certificates, and
//! eddy itself stays free of code that opens a connection.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

use camino::Utf8Path;
use eddy_files::private;
use sha2::{Digest, Sha256};

use super::catalog::{HubFile, HubModel};
use crate::environment::Environment;
use crate::error::{Error, Result};

const HUB: &str = "https://huggingface.co";

/// After so many seconds without a byte, a transfer is given up.
const STALL_SECONDS: u32 = 60;

/// Whether `folder` has exactly this file.
pub(super) fn is_intact(file: &HubFile<'_>, folder: &Utf8Path) -> bool {
    let check = |from| copy_checked(file, from, &mut io::sink(), &mut |_| ());
    File::open(folder.join(file.name)).and_then(check).unwrap_or(false)
}

/// Downloads a file into `folder`. `progress` is given the bytes so far.
pub(super) fn fetch(
    model: &HubModel<'_>,
    file: &HubFile<'_>,
    folder: &Utf8Path,
    environment: &Environment,
    progress: &mut dyn FnMut(u64),
) -> Result<()> {
    let hub = environment.var("HF_ENDPOINT").unwrap_or(HUB.to_owned());
    let (hub, HubModel { repository, revision, .. }) = (hub.trim_end_matches('/'), model);
    let url = format!("{hub}/{repository}/resolve/{revision}/{}", file.name);
    let failed = |reason: &str| Error::Download { url: url.clone(), reason: reason.to_owned() };
    let offline = environment.var("HF_HUB_OFFLINE").unwrap_or_default().to_ascii_lowercase();
    if ["1", "on", "yes", "true"].contains(&offline.as_str()) {
        return Err(failed("HF_HUB_OFFLINE is set"));
    }

    let path = folder.join(file.name);
    let unwritable = |source| Error::Unwritable { path: path.clone(), source };
    let mut target = private::open(&path).map_err(unwritable)?;
    let mut curl = curl(&url, environment).spawn().map_err(Error::NoCurl)?;
    let body = curl.stdout.take().expect("it is piped");
    // This closes the pipe, so curl also ends when the hub sends more than the file.
    let is_right = copy_checked(file, body, &mut target, progress);
    let ended = curl.wait_with_output().map_err(Error::NoCurl)?;
    if is_right.map_err(unwritable)? {
        return target.sync_all().map_err(unwritable);
    }
    let is_too_long = target.metadata().is_ok_and(|written| written.len() > file.bytes);
    if ended.status.success() || is_too_long {
        return Err(failed("it does not have the SHA-256 that eddy knows"));
    }
    Err(failed(String::from_utf8_lossy(&ended.stderr).lines().next().unwrap_or("curl was stopped")))
}

fn curl(url: &str, environment: &Environment) -> Command {
    let stall = environment.var("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse().ok());
    let stall = stall.unwrap_or(STALL_SECONDS).to_string();
    let mut curl = Command::new("curl");
    curl.env_clear().envs(&environment.variables);
    curl.args(["--fail", "--silent", "--show-error", "--location", "--globoff"]);
    curl.args(["--proto", "=https,http", "--connect-timeout", &stall]);
    curl.args(["--speed-limit", "1", "--speed-time", &stall, "--url", url]);
    curl.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    curl
}

/// Copies at most one byte more than `file` has, and tells whether it was that file.
fn copy_checked(
    file: &HubFile<'_>,
    from: impl Read,
    to: &mut impl Write,
    progress: &mut dyn FnMut(u64),
) -> io::Result<bool> {
    let (mut from, mut buffer) = (from.take(file.bytes + 1), vec![0; 1 << 16]);
    let (mut hash, mut copied) = (Sha256::new(), 0);
    while let length @ 1.. = from.read(&mut buffer)? {
        hash.update(&buffer[..length]);
        to.write_all(&buffer[..length])?;
        copied += length as u64;
        progress(copied);
    }
    let hex: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(hex == file.sha256)
}
