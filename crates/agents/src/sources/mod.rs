//! Finds, stamps and reads sources of any shape. Nothing here knows an agent.

mod failure;
mod format;
mod read;
mod scan;
mod source;

pub use self::failure::{Failure, FileError};
pub use self::format::{
    Annotation, Extent, Fidelity, Format, Index, Layout, Piece, Sealed, Shape, Store,
};
pub(crate) use self::format::{has_extension, stem, wal_of};
pub use self::read::Reader;
pub(crate) use self::read::{opens_with, read_side_file};
pub(crate) use self::scan::files_in;
pub use self::scan::{Found, scan};
pub use self::source::{Location, Source, SourceId};
