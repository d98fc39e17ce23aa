//! Side tables.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::{Block, Op, Value};

pub(crate) trait Handle: Copy {
    fn position(self) -> usize;
}

impl Handle for Value {
    fn position(self) -> usize {
        self.index()
    }
}

impl Handle for Op {
    fn position(self) -> usize {
        self.index()
    }
}

impl Handle for Block {
    fn position(self) -> usize {
        self.index()
    }
}

/// A vector that has an entry, at first the default, for every handle.
///
/// It stores only the stretch that has been written, so the table of one function of a large module
/// is as small as that function.
#[derive(Clone)]
pub(crate) struct SecondaryMap<K, V> {
    first: usize,
    entries: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for SecondaryMap<K, V> {
    fn default() -> Self {
        Self {
            first: 0,
            entries: Vec::new(),
            default: V::default(),
            key: PhantomData,
        }
    }
}

impl<K, V: Clone> SecondaryMap<K, V> {
    /// Whether nothing has been written.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// It at least doubles, in either direction.
    #[cold]
    fn cover(&mut self, position: usize) {
        let spare = self.entries.len().max(64);
        if self.entries.is_empty() {
            self.first = position;
        }
        if position < self.first {
            let first = position.saturating_sub(spare);
            let added = std::iter::repeat_n(self.default.clone(), self.first - first);
            self.entries.splice(..0, added);
            self.first = first;
        } else {
            let length = (position - self.first + 1).max(self.entries.len() + spare);
            self.entries.resize(length, self.default.clone());
        }
    }
}

impl<K: Handle, V> Index<K> for SecondaryMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        let at = key.position().wrapping_sub(self.first);
        self.entries.get(at).unwrap_or(&self.default)
    }
}

impl<K: Handle, V: Clone> IndexMut<K> for SecondaryMap<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.position().wrapping_sub(self.first) >= self.entries.len() {
            self.cover(key.position());
        }
        &mut self.entries[key.position() - self.first]
    }
}
