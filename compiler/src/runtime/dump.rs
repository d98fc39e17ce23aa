//! Writes a buffer as a `.npy` file, for `dump` in a schedule.
#![allow(unsafe_code)]

use std::io;
use std::path::Path;

use crate::lower::abi::MAX_RANK;

/// As `lower::abi` describes it.
#[repr(C)]
pub(super) struct Descriptor {
    version: i64,
    data: *const u8,
    type_code: i64,
    rank: usize,
    /// The first coordinate, the extent and the stride.
    dimensions: [[i64; 3]; MAX_RANK],
}

/// # Safety
/// The descriptor's elements must be readable.
pub(super) unsafe fn write(path: &str, buffer: &Descriptor) -> Result<(), String> {
    let dimensions = &buffer.dimensions[..buffer.rank];
    let size = (buffer.type_code >> 8) as usize / 8;
    let kind = match buffer.type_code & 0xff {
        0 => 'i',
        2 => 'f',
        6 => 'b',
        _ => 'u',
    };
    let shape: String = dimensions
        .iter()
        .rev()
        .map(|[_, extent, _]| format!("{extent},"))
        .collect();
    let order = if cfg!(target_endian = "big") {
        '>'
    } else {
        '<'
    };
    let header =
        format!("{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': ({shape})}}\n");
    let mut bytes = [
        &b"\x93NUMPY\x01\x00"[..],
        &(header.len() as u16).to_le_bytes(),
        header.as_bytes(),
    ]
    .concat();
    for position in 0..dimensions
        .iter()
        .map(|[_, extent, _]| extent.max(&0))
        .product()
    {
        let step = |(rest, offset), &[_, extent, stride]: &[i64; 3]| {
            (rest / extent, offset + rest % extent * stride)
        };
        let (_, offset): (i64, i64) = dimensions.iter().fold((position, 0), step);
        // SAFETY: this is one of the elements.
        bytes.extend_from_slice(unsafe {
            std::slice::from_raw_parts(buffer.data.offset(offset as isize * size as isize), size)
        });
    }
    crate::files::replace(Path::new(path), |file| file.write_all(&bytes))
        .map_err(|cause: io::Error| cause.to_string())
}
