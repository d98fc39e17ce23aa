//! Arrays in files: `.npy` and images. An image is `(x, y, c)`, or `(x, y)` when it is grey.

mod color;
pub(crate) mod diagnostics;
mod format;
mod image;
mod jpeg;
mod npy;
pub(crate) mod output;
mod png;
mod tiff;

pub(crate) use self::color::ColorSpace;
pub(crate) use self::format::{Format, what_fits};
pub(crate) use self::image::{decode as decode_image, interleaved, outline};
use crate::array::Array;

/// What a file holds.
pub(crate) struct Contents {
    /// In the file's own layout.
    pub array: Array,
    pub format: Format,
    pub color_space: ColorSpace,
}

/// Reads a file by what it holds, whatever its name. `rank` is that of the input that it is for,
/// which settles what a grey image is where its format cannot say.
pub(crate) fn decode(file: Vec<u8>, rank: usize) -> Result<Contents, String> {
    if file.starts_with(npy::MAGIC) {
        return Ok(Contents {
            array: npy::decode(file)?,
            format: Format::Npy,
            color_space: ColorSpace::default(),
        });
    }
    image::decode(&file, rank)
}
