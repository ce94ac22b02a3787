//! Changes to files that another process may have open.
//!
//! Windows refuses to replace or remove such a file. Its holder is another eddy in the middle of an
//! answer, a virus scanner or an indexer, and soon lets go. Other systems need no second try.

use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

/// The longest that a change waits for other processes.
const TIMEOUT: Duration = Duration::from_secs(5);

/// `ERROR_ACCESS_DENIED` is what a mapped or replaced file gives. The others are
/// `ERROR_SHARING_VIOLATION`, `ERROR_LOCK_VIOLATION`, `ERROR_DIR_NOT_EMPTY`, `ERROR_DELETE_PENDING`
/// and `ERROR_USER_MAPPED_FILE`.
const IN_USE_CODES: &[i32] = if cfg!(windows) { &[5, 32, 33, 145, 303, 1224] } else { &[] };

/// Whether this is how Windows says that a file is in use.
pub fn is_in_use(error: &io::Error) -> bool {
    error.raw_os_error().is_some_and(|code| IN_USE_CODES.contains(&code))
}

/// Runs `change`, and again for up to five seconds while Windows says that a file is in use.
pub fn while_in_use<T>(change: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    repeat(change, is_in_use, thread::sleep)
}

/// [`fs::rename`], tried [again](while_in_use).
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    while_in_use(|| fs::rename(&from, &to))
}

/// [`fs::remove_file`], tried [again](while_in_use).
pub fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    while_in_use(|| fs::remove_file(&path))
}

fn repeat<T>(
    mut change: impl FnMut() -> io::Result<T>,
    is_in_use: fn(&io::Error) -> bool,
    mut sleep: impl FnMut(Duration),
) -> io::Result<T> {
    let mut waited = Duration::ZERO;
    loop {
        match change() {
            Err(error) if is_in_use(&error) && waited < TIMEOUT => {
                let pause = waited.clamp(Duration::from_millis(1), Duration::from_millis(100));
                sleep(pause);
                waited += pause;
            }
            result => return result,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The error's code and the time slept, for a change that fails with each of `codes` in turn.
    fn outcome(codes: impl IntoIterator<Item = i32>) -> (Option<i32>, Duration) {
        let (mut errors, mut slept) = (codes.into_iter(), Duration::ZERO);
        let change = || errors.next().map(io::Error::from_raw_os_error).map_or(Ok(()), Err);
        let is_in_use = |error: &io::Error| matches!(error.raw_os_error(), Some(5 | 32));
        let result = repeat(change, is_in_use, |pause| slept += pause);
        (result.err().and_then(|error| error.raw_os_error()), slept)
    }

    #[test]
    fn only_a_file_in_use_is_waited_for_and_not_for_ever() {
        assert_eq!(outcome([]), (None, Duration::ZERO));
        assert_eq!(outcome([2]), (Some(2), Duration::ZERO));
        assert_eq!(outcome([32, 5, 32]), (None, Duration::from_millis(4)));
        let (code, slept) = outcome(std::iter::repeat(32));
        assert_eq!((code, slept.as_secs()), (Some(32), TIMEOUT.as_secs()));
    }

    #[cfg(windows)]
    #[test]
    fn a_file_that_is_held_for_a_moment_is_replaced_and_removed() {
        use std::os::windows::fs::OpenOptionsExt;

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state");
        let hold = || {
            let file = fs::File::options().read(true).share_mode(0).open(&path).unwrap();
            assert!(fs::remove_file(&path).is_err());
            thread::spawn(move || {
                thread::sleep(Duration::from_millis(100));
                drop(file);
            });
        };
        fs::write(&path, "old").unwrap();
        hold();
        crate::private::replace(&path, b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        hold();
        crate::private::remove(folder.path()).unwrap();
        assert!(!folder.path().exists());
    }
}
