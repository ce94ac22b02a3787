//! What eddy's crates do alike with files: keep them [`private`], and [`stamp`] them.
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
pub mod stamp;
