//! Memory that lies against an inaccessible page, so that a stray access is a crash.
#![allow(unsafe_code)]

use std::ptr;

/// A multiple of every system's page size.
const PAGE: usize = 1 << 16;

pub(super) struct Guarded<T> {
    mapping: *mut libc::c_void,
    mapped: usize,
    elements: *mut [T],
}

impl<T: Copy> Guarded<T> {
    /// A copy of `values` that touches the guard at its end, or else at its start.
    pub(super) fn new(values: &[T], guards_end: bool) -> Self {
        let bytes = size_of_val(values);
        let usable = bytes.next_multiple_of(PAGE);
        let mapped = usable + 2 * PAGE;
        // SAFETY: this makes a new private mapping, opens all of it but the first and last page,
        // and copies `bytes` within the open part, at an offset that is a multiple of `T`'s size.
        unsafe {
            let mapping = libc::mmap(
                ptr::null_mut(),
                mapped,
                libc::PROT_NONE,
                libc::MAP_PRIVATE | libc::MAP_ANON,
                -1,
                0,
            );
            assert_ne!(mapping, libc::MAP_FAILED, "there is room for a small array");
            assert_eq!(
                libc::mprotect(
                    mapping.byte_add(PAGE),
                    usable,
                    libc::PROT_READ | libc::PROT_WRITE
                ),
                0
            );
            let first = mapping
                .byte_add(PAGE + if guards_end { usable - bytes } else { 0 })
                .cast::<T>();
            first.copy_from_nonoverlapping(values.as_ptr(), values.len());
            Self {
                mapping,
                mapped,
                elements: ptr::slice_from_raw_parts_mut(first, values.len()),
            }
        }
    }

    pub(super) fn elements(&mut self) -> &mut [T] {
        // SAFETY: they were initialized in `new`, and only `self` refers to them.
        unsafe { &mut *self.elements }
    }
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and every borrow of it has ended.
        unsafe { libc::munmap(self.mapping, self.mapped) };
    }
}
