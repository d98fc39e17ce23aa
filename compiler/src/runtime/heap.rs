//! The allocator behind `memref.alloc`.
//!
//! Freed blocks are kept for the next request, since a pipeline asks for the same sizes again and
//! again, and fresh pages cost a fault each.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::Mutex;

use region::Protection;
use rustc_hash::FxHashMap;

use super::lock;
use crate::abi::ALIGNMENT;

/// What a guarded block holds at first.
const POISON: u8 = 0xa5;
/// After so many, guarded blocks are reused, since mapping pages would be all that a run does.
const MOST_FRESH_GUARDS: usize = 10_000;

/// What the allocator has seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct HeapReport {
    pub allocations: usize,
    /// Blocks that are not yet freed.
    pub live_blocks: usize,
    pub peak_bytes: usize,
    /// Frees of what is not a live block.
    pub bad_frees: usize,
}

struct Block {
    start: NonNull<u8>,
    layout: Layout,
    /// What holds a guarded block. Any other is from the global allocator.
    pages: Option<region::Allocation>,
}

// SAFETY: a block owns its memory, which is tied to no thread.
unsafe impl Send for Block {}

impl Block {
    fn new(bytes: usize) -> Option<Self> {
        let layout = Layout::from_size_align(bytes.max(1), ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        let start = unsafe { std::alloc::alloc(layout) };
        Some(Self {
            start: NonNull::new(start)?,
            layout,
            pages: None,
        })
    }

    /// One end touches a page that faults, which costs the block its alignment if that is the far end.
    fn guarded(bytes: usize, guards_start: bool) -> Option<Self> {
        let (layout, page) = (
            Layout::from_size_align(bytes, ALIGNMENT).ok()?,
            region::page::size(),
        );
        let usable = bytes.max(1).next_multiple_of(page);
        let mut pages = region::alloc(usable + 2 * page, Protection::NONE).ok()?;
        // SAFETY: all this is within the pages, which nothing else uses.
        let start = unsafe {
            let first = pages.as_mut_ptr::<u8>().add(page);
            region::protect(first, usable, Protection::READ_WRITE).ok()?;
            first.write_bytes(POISON, usable);
            first.add(if guards_start { 0 } else { usable - bytes })
        };
        Some(Self {
            start: NonNull::new(start)?,
            layout,
            pages: Some(pages),
        })
    }

    fn size(&self) -> usize {
        self.layout.size()
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.pages.is_none() {
            // SAFETY: it was allocated with this layout.
            unsafe { std::alloc::dealloc(self.start.as_ptr(), self.layout) }
        }
    }
}

/// How a heap looks for the compiler's own bugs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HeapTest {
    /// Whether an access just outside a block faults, at its end and at its start by turns.
    pub is_guarded: bool,
    /// The allocation that is refused, counted from 0.
    pub fails_at: Option<usize>,
}

/// Owns every block that it gave out, so dropping it frees those that a program leaked.
#[derive(Default)]
pub(crate) struct Heap {
    pub test: HeapTest,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By the address that was handed out.
    live: FxHashMap<usize, Block>,
    /// Most recently freed last.
    spare: Vec<Block>,
    live_bytes: usize,
    spare_bytes: usize,
    report: HeapReport,
}

/// Bounds the search for a block to reuse.
const MOST_SPARE_BLOCKS: usize = 256;

impl State {
    fn reuse(&mut self, bytes: usize) -> Option<Block> {
        let fitting = bytes..=bytes.saturating_mul(2).max(ALIGNMENT);
        let candidates = self
            .spare
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, block)| fitting.contains(&block.size()));
        let (position, _) = candidates.min_by_key(|(_, block)| block.size())?;
        Some(self.take_spare(position))
    }

    fn reuse_guarded(&mut self, bytes: usize) -> Option<Block> {
        let block = self.take_spare(self.spare.iter().rposition(|block| block.size() == bytes)?);
        // SAFETY: the block has that many bytes, and nothing uses them.
        unsafe { block.start.write_bytes(POISON, bytes) };
        Some(block)
    }

    fn take_spare(&mut self, position: usize) -> Block {
        let block = self.spare.remove(position);
        self.spare_bytes -= block.size();
        block
    }

    /// Lets go of the oldest spare blocks, until they hold no more than was ever live at once.
    fn trim(&mut self) {
        while self.spare_bytes > self.report.peak_bytes || self.spare.len() > MOST_SPARE_BLOCKS {
            self.take_spare(0);
        }
    }
}

impl Heap {
    pub(crate) fn new(test: HeapTest) -> Self {
        Self {
            test,
            state: Mutex::default(),
        }
    }

    pub(crate) fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
        let mut state = lock(&self.state);
        let number = state.report.allocations;
        state.report.allocations += 1;
        let block = match self.test.is_guarded {
            _ if self.test.fails_at == Some(number) => return None,
            true => state
                .reuse_guarded(bytes)
                .or_else(|| Block::guarded(bytes, number % 2 == 1))?,
            false => state.reuse(bytes).or_else(|| Block::new(bytes))?,
        };
        let address = block.start;
        state.live_bytes += block.size();
        state.report.peak_bytes = state.report.peak_bytes.max(state.live_bytes);
        state.live.insert(address.addr().get(), block);
        Some(address)
    }

    pub(crate) fn free(&self, address: NonNull<u8>) {
        let mut state = lock(&self.state);
        let Some(block) = state.live.remove(&address.addr().get()) else {
            state.report.bad_frees += 1;
            return;
        };
        state.live_bytes -= block.size();
        if !self.test.is_guarded || state.report.allocations > MOST_FRESH_GUARDS {
            state.spare_bytes += block.size();
            state.spare.push(block);
            state.trim();
        }
    }

    pub(crate) fn report(&self) -> HeapReport {
        let state = lock(&self.state);
        HeapReport {
            live_blocks: state.live.len(),
            ..state.report
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_blocks_are_reused_when_they_fit() {
        let heap = Heap::default();
        let first = heap.allocate(1000).unwrap();
        assert_eq!(first.addr().get() % ALIGNMENT, 0);
        heap.free(first);
        assert_ne!(heap.allocate(100), Some(first));
        assert_eq!(heap.allocate(900), Some(first));
        assert_eq!(heap.allocate(usize::MAX / 2), None);
    }

    #[test]
    fn a_long_run_reuses_guarded_blocks_of_the_same_size() {
        let heap = Heap::new(HeapTest {
            is_guarded: true,
            fails_at: None,
        });
        lock(&heap.state).report.allocations = MOST_FRESH_GUARDS;
        let first = heap.allocate(100).unwrap();
        heap.free(first);
        assert_ne!(heap.allocate(99), Some(first));
        assert_eq!(heap.allocate(100), Some(first));
    }

    #[test]
    fn guarded_blocks_touch_pages_that_fault() {
        let heap = Heap::new(HeapTest {
            is_guarded: true,
            fails_at: Some(2),
        });
        let (first, second) = (heap.allocate(10).unwrap(), heap.allocate(10).unwrap());
        assert_eq!(heap.allocate(10), None);
        for outside in [
            first.as_ptr().wrapping_add(10),
            second.as_ptr().wrapping_sub(1),
        ] {
            assert_eq!(
                region::query(outside).unwrap().protection(),
                Protection::NONE
            );
        }
        heap.free(first);
        heap.free(first);
        assert_eq!((heap.report().bad_frees, heap.report().live_blocks), (1, 1));
    }
}
