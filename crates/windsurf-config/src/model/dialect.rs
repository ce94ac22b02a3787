//! The two spellings.

use serde::{Deserialize, Serialize};

use crate::locations::Product;

/// Whose spelling a file uses, where the two agents differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Dialect {
    /// Cascade's, in every edition.
    Cascade,
    /// Devin Local's.
    Devin,
}

impl From<Product> for Dialect {
    fn from(product: Product) -> Self {
        if product == Product::Devin { Self::Devin } else { Self::Cascade }
    }
}
