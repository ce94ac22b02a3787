//! What eddy's crates do alike with files: keep them [`private`], [`stamp`] them, [`retry`] a
//! change to one that is in use, start a [`program`], and list the [`entries`] of a folder.
//!
//! ```
//! use eddy_files::{private, stamp};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("state");
//! private::replace(&path, b"one")?;
//! let before = stamp::of_file(&path.metadata()?);
//! private::replace(&path, b"three")?;
//! assert_ne!(stamp::of_file(&path.metadata()?), before);
//! # Ok::<(), std::io::Error>(())
//! ```

pub mod private;
pub mod program;
pub mod retry;
pub mod stamp;

use camino::{Utf8DirEntry, Utf8Path};

/// What can be listed of `folder`, in no order. Errors and names that are not UTF-8 are passed
/// over, so this is not for callers that must tell an empty folder from an unreadable one.
pub fn entries(folder: &Utf8Path) -> impl Iterator<Item = Utf8DirEntry> + use<> {
    folder.read_dir_utf8().into_iter().flatten().flatten()
}
