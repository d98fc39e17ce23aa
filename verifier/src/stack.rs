//! Room for recursion, whatever stack the caller's thread has.

/// What a recursive function may use between two calls of [`grow`].
const RED_ZONE: usize = 1 << 20;
/// Only the pages that are touched take memory.
const SEGMENT: usize = 16 << 20;

/// Does `work` on a new piece of stack if little is left. Every recursion whose depth follows the
/// input goes through this.
#[inline]
pub fn grow<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE, SEGMENT, work)
}
