//! Pairs the items of two lists that have the same key, in their order.

use std::collections::BTreeSet;

/// The places in a list that have not been taken, by their keys.
pub(super) struct Places<K>(BTreeSet<(K, usize)>);

impl<K: Copy + Ord> Places<K> {
    pub fn of(keys: impl Iterator<Item = K>) -> Self {
        Self(keys.zip(0..).collect())
    }

    /// The first place with this key. Each is given once.
    pub fn take(&mut self, key: K) -> Option<usize> {
        let first = *self.0.range((key, 0)..=(key, usize::MAX)).next()?;
        self.0.take(&first).map(|(_, place)| place)
    }
}
