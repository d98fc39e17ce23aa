//! The results that `memoize` keeps between calls.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::lock;
use crate::abi::CACHE_ENTRY_BYTES;

/// Holds at most `limit` bytes, and drops the entry that was used longest ago to make room.
pub(crate) struct Cache {
    limit: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    entries: FxHashMap<Arc<[u8]>, Entry>,
    by_last_use: BTreeMap<u64, Arc<[u8]>>,
    clock: u64,
    bytes: usize,
}

struct Entry {
    data: Arc<[u8]>,
    last_use: u64,
}

fn cost(key: &[u8], data: &[u8]) -> usize {
    key.len() + data.len() + CACHE_ENTRY_BYTES
}

impl Cache {
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            limit,
            state: Mutex::default(),
        }
    }

    pub(crate) fn load(&self, key: &[u8]) -> Option<Arc<[u8]>> {
        let state = &mut *lock(&self.state);
        let entry = state.entries.get_mut(key)?;
        let key = state.by_last_use.remove(&entry.last_use)?;
        state.clock += 1;
        entry.last_use = state.clock;
        state.by_last_use.insert(state.clock, key);
        Some(entry.data.clone())
    }

    pub(crate) fn store(&self, key: &[u8], data: &[u8]) {
        let state = &mut *lock(&self.state);
        if cost(key, data) > self.limit || state.entries.contains_key(key) {
            return;
        }
        state.bytes += cost(key, data);
        while state.bytes > self.limit
            && let Some((_, oldest)) = state.by_last_use.pop_first()
            && let Some(entry) = state.entries.remove(&oldest)
        {
            state.bytes -= cost(&oldest, &entry.data);
        }
        state.clock += 1;
        let key: Arc<[u8]> = key.into();
        state.by_last_use.insert(state.clock, key.clone());
        state.entries.insert(
            key,
            Entry {
                data: data.into(),
                last_use: state.clock,
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_entry_makes_room() {
        let cache = Cache::new(2 * cost(b"a", b"1"));
        cache.store(b"a", b"1");
        cache.store(b"b", b"2");
        assert_eq!(cache.load(b"a").as_deref(), Some(&b"1"[..]));
        cache.store(b"c", b"3");
        cache.store(b"huge", &[0; 1000]);
        let held = [&b"a"[..], b"b", b"c", b"huge"].map(|key| cache.load(key).is_some());
        assert_eq!(held, [true, false, true, false]);
    }
}
