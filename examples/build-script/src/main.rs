//! Calls the pipeline that build.rs compiled, through the C ABI.

use std::ffi::CStr;

/// `sylvite_buffer`
#[repr(C)]
struct Buffer {
    version: i64,
    data: *mut u8,
    element: i64,
    rank: i64,
    /// The first coordinate, extent and stride of each dimension.
    dimensions: [[i64; 3]; 8],
}

const U8: i64 = 0x0801;

unsafe extern "C" {
    fn brighten(pixels: &Buffer, gain: f32, out: &Buffer, error: &mut [u8; 512]) -> i32;
}

fn describe(bytes: &mut [u8]) -> Buffer {
    Buffer {
        version: 1,
        dimensions: [[0, bytes.len() as i64, 1]; 8],
        data: bytes.as_mut_ptr(),
        element: U8,
        rank: 1,
    }
}

fn main() {
    let (mut pixels, mut out, mut error) = ([0, 100, 200], [0; 3], [0; 512]);
    // SAFETY: each descriptor describes a live array, and the two do not overlap.
    let status = unsafe { brighten(&describe(&mut pixels), 1.5, &describe(&mut out), &mut error) };
    assert_eq!(status, 0, "{:?}", CStr::from_bytes_until_nul(&error));
    assert_eq!(out, [0, 150, 255]);
    println!("{out:?}");
}
