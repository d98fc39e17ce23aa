//! Side tables.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::{Op, Value};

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

/// A vector that has an entry, at first the default, for every handle.
#[derive(Clone)]
pub(crate) struct SecondaryMap<K, V>(Vec<V>, V, PhantomData<K>);

impl<K, V: Default> Default for SecondaryMap<K, V> {
    fn default() -> Self {
        Self(Vec::new(), V::default(), PhantomData)
    }
}

impl<K: Handle, V> Index<K> for SecondaryMap<K, V> {
    type Output = V;

    fn index(&self, key: K) -> &V {
        self.0.get(key.position()).unwrap_or(&self.1)
    }
}

impl<K: Handle, V: Clone> IndexMut<K> for SecondaryMap<K, V> {
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.position() >= self.0.len() {
            self.0.resize(key.position() + 1, self.1.clone());
        }
        &mut self.0[key.position()]
    }
}
