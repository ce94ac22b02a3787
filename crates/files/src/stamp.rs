//! Short values that change when a file does. They are stored, so every build gives the same.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use twox_hash::XxHash3_64;

/// A hash of `bytes`. To hash several values, pass the last result as the next `seed`.
pub fn digest(seed: i64, bytes: impl AsRef<[u8]>) -> i64 {
    XxHash3_64::oneshot_with_seed(seed.cast_unsigned(), bytes.as_ref()).cast_signed()
}

/// A hash of some numbers.
pub fn of_numbers<const N: usize>(numbers: [i64; N]) -> i64 {
    digest(0, numbers.map(i64::to_le_bytes).as_flattened())
}

/// Changes with any write to the file, and when another file takes its place.
pub fn of_file(metadata: &Metadata) -> i64 {
    #[cfg(unix)]
    let [a, b, c] = {
        use std::os::unix::fs::MetadataExt;
        [metadata.ino().cast_signed(), metadata.ctime(), metadata.ctime_nsec()]
    };
    #[cfg(not(unix))]
    let [a, b, c] = [nanos(metadata.created().ok()), 0, 0];
    of_numbers([metadata.len().cast_signed(), nanos(metadata.modified().ok()), a, b, c])
}

/// A new value at each call for a file written less than `margin` before `now`; else 0.
///
/// File times are coarse, so a second write may not show in them. Mixed into a stamp, this has
/// the file looked at once more.
pub fn if_fresh(metadata: &Metadata, now: SystemTime, margin: Duration) -> i64 {
    let age = |written| now.duration_since(written).unwrap_or_else(|ahead| ahead.duration());
    nanos(Some(now).filter(|_| metadata.modified().is_ok_and(|written| age(written) < margin)))
}

/// A time as nanoseconds since 1970, or 0.
pub fn nanos(time: Option<SystemTime>) -> i64 {
    let since = time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    since.unwrap_or_default().as_nanos() as i64
}

/// Stays the same while a file or folder is renamed, and differs for any other. `None` where the
/// file system records no time of creation.
pub fn of_identity(metadata: &Metadata) -> Option<i64> {
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(metadata).cast_signed();
    #[cfg(not(unix))]
    let inode = 0;
    Some(of_numbers([inode, nanos(Some(metadata.created().ok()?))]))
}
