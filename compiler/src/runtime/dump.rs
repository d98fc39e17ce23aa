//! Writes an array as a `.npy` file, for `debug_to_file`.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::Mutex;

use super::lock;
use crate::abi::Descriptor;
use crate::abi::descriptor::Dimension;
use crate::array::npy;

/// The iterations of a parallel loop may all dump to one path.
static WRITING: Mutex<()> = Mutex::new(());

/// # Safety
/// The descriptor's elements must be readable.
pub(super) unsafe fn write(path: &str, array: &Descriptor) -> io::Result<()> {
    let ty = array.element_type().ok_or(io::ErrorKind::InvalidInput)?;
    let extents = array
        .dimensions()
        .iter()
        .map(|it| it.extent.max(0) as usize);
    let _alone = lock(&WRITING);
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(&npy::header(ty, &extents.collect::<Vec<_>>()))?;
    // SAFETY: the caller's promise.
    unsafe { write_elements(&mut file, array.data(), ty.bytes(), array.dimensions())? };
    file.flush()
}

/// # Safety
/// The elements of `bytes` each, which lie along these dimensions from `data` on, must be readable.
unsafe fn write_elements(
    file: &mut impl Write,
    data: *const u8,
    bytes: usize,
    dimensions: &[Dimension],
) -> io::Result<()> {
    let Some((outer, inner)) = dimensions.split_last() else {
        // SAFETY: this is one of the elements.
        return file.write_all(unsafe { std::slice::from_raw_parts(data, bytes) });
    };
    (0..outer.extent).try_for_each(|position| {
        let start = data.wrapping_offset((position * outer.stride) as isize * bytes as isize);
        // SAFETY: these are some of the elements.
        unsafe { write_elements(file, start, bytes, inner) }
    })
}
