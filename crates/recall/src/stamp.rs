//! Short values that change when a file does.

use std::fs::Metadata;
use std::hash::{BuildHasher, Hash};
use std::time::{Duration, SystemTime};

/// A hash to compare with a stored one. If another build hashes differently, work is only redone.
pub(crate) fn digest(value: impl Hash) -> i64 {
    foldhash::quality::FixedState::with_seed(0).hash_one(value).cast_signed()
}

/// Changes with any write to the file, and when another file takes its place.
pub(crate) fn of_file(metadata: &Metadata) -> i64 {
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = metadata.created().ok();
    digest((metadata.len(), metadata.modified().ok(), identity))
}

/// `Some(now)` for a file written less than `margin` ago.
///
/// File times are coarse, so a second write may not show in them. Mixed into a stamp, this has
/// the file looked at once more.
pub(crate) fn if_fresh(
    metadata: &Metadata,
    now: SystemTime,
    margin: Duration,
) -> Option<SystemTime> {
    let age =
        now.duration_since(metadata.modified().ok()?).unwrap_or_else(|ahead| ahead.duration());
    (age < margin).then_some(now)
}
