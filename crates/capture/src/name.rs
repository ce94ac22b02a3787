//! File names and fingerprints made from untrusted text.

use std::hash::Hasher;

use twox_hash::XxHash64;

const MAX_NAME_BYTES: usize = 128;

/// `id` itself if it is a plain file name on every system, else a name made from its hash.
/// A conversation's files, [`Job`](crate::Job) and [`Progress`](crate::Progress) go by this name.
pub fn safe_name(id: &str) -> String {
    if is_plain(id) { id.to_owned() } else { format!("id-{:016x}", fingerprint(&[id])) }
}

/// A hash that stays the same from one release to the next.
pub(crate) fn fingerprint(parts: &[&str]) -> u64 {
    let mut hasher = XxHash64::with_seed(0);
    for part in parts {
        hasher.write(part.as_bytes());
        hasher.write(&[0xff]); // No text holds this byte, so parts cannot run together.
    }
    hasher.finish()
}

pub(crate) fn is_plain(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        && !is_windows_device(name)
}

fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    match stem.as_bytes() {
        [port @ .., b'0'..=b'9'] => matches!(port, b"com" | b"lpt"),
        other => matches!(other, b"con" | b"prn" | b"aux" | b"nul"),
    }
}
