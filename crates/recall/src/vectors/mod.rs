//! The vectors of a sentence model: a cache that follows the archive's feed.

mod model;
pub(crate) mod passages;
mod slots;
mod store;

pub(crate) use self::model::LazyModel;
pub(crate) use self::store::{Update, Vectors, folder};
