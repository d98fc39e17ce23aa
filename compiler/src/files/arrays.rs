//! Arrays in files: `.npy`, PNG and JPEG. An image is `(x, y, c)`, or `(x, y)` when it is grey.

use std::io::{self, Write};
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::npy;
use crate::array::{Array, dense_strides};
use crate::pipeline::ScalarType;

const JPEG_QUALITY: u8 = 95;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Npy,
    Png,
    Jpeg,
}

/// Reads a file by what it holds, whatever its name. The layout is the file's.
pub(crate) fn read(path: &Path) -> Result<Array, String> {
    let file = std::fs::read(path).map_err(|error| error.to_string())?;
    if file.starts_with(npy::MAGIC) {
        return npy::decode(&file);
    }
    if !matches!(
        image::guess_format(&file),
        Ok(image::ImageFormat::Png | image::ImageFormat::Jpeg)
    ) {
        return Err("it is not a PNG, JPEG or .npy file".to_owned());
    }
    let image = image::load_from_memory(&file).map_err(|error| error.to_string())?;
    let channels = usize::from(image.color().channel_count());
    let ty = if usize::from(image.color().bytes_per_pixel()) == channels {
        ScalarType::U8
    } else {
        ScalarType::U16
    };
    let extents = &[image.width() as usize, image.height() as usize, channels]
        [..if channels == 1 { 2 } else { 3 }];
    let mut array = Array::strided(ty, extents, &interleaved(extents), 1)?;
    array.fill(|bytes| bytes.copy_from_slice(image.as_bytes()));
    Ok(array)
}

/// The files that give an array of this type and rank.
pub(crate) fn what_fits(ty: ScalarType, rank: usize) -> String {
    let npy = format!(
        "a .npy file of `{ty}` with {}",
        crate::suggest::counted(rank, "dimension")
    );
    let shade = if rank == 2 { "grey" } else { "colour" };
    match (ty, rank) {
        (ScalarType::U8, 2 | 3) => {
            format!("as declared, it takes an 8-bit {shade} PNG or JPEG, or {npy}")
        }
        (ScalarType::U16, 2 | 3) => format!("as declared, it takes a 16-bit {shade} PNG, or {npy}"),
        _ => format!("as declared, it takes only {npy}"),
    }
}

/// The strides of an image whose channels lie together.
fn interleaved(extents: &[usize]) -> Vec<usize> {
    let channels = extents.get(2).copied().unwrap_or(1);
    [channels, channels * extents[0], 1][..extents.len()].to_vec()
}

impl Format {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "npy" => Some(Self::Npy),
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            _ => None,
        }
    }

    /// The arrays that the format can hold.
    pub(crate) fn capacity(self) -> &'static str {
        match self {
            Self::Npy => "a .npy file holds any array but one of handles",
            Self::Png => {
                "a PNG holds `u8` or `u16`, as [width, height] or with 1 to 4 channels, and is not empty"
            }
            Self::Jpeg => {
                "a JPEG holds `u8`, as [width, height] or with 1 or 3 channels, from 1 to 65535 pixels across"
            }
        }
    }

    pub(crate) fn holds(self, ty: ScalarType, extents: &[usize]) -> bool {
        match self {
            Self::Npy => ty != ScalarType::Handle,
            Self::Png => color_type(ty, extents).is_some(),
            Self::Jpeg => {
                matches!(
                    color_type(ty, extents),
                    Some(ExtendedColorType::L8 | ExtendedColorType::Rgb8)
                ) && extents.iter().all(|extent| u16::try_from(*extent).is_ok())
            }
        }
    }

    /// Writes an array that the format holds.
    pub(crate) fn write(self, array: Array, file: &mut dyn Write) -> io::Result<()> {
        let extents = array.extents().to_vec();
        let Some(color) = color_type(array.element_type(), &extents).filter(|_| self != Self::Npy)
        else {
            return npy::encode(
                &array
                    .rearranged(&dense_strides(&extents), 1)
                    .map_err(io::Error::other)?,
                file,
            );
        };
        let pixels = array
            .rearranged(&interleaved(&extents), 1)
            .map_err(io::Error::other)?;
        let (width, height) = (extents[0] as u32, extents[1] as u32);
        let written = match self {
            Self::Jpeg => JpegEncoder::new_with_quality(file, JPEG_QUALITY).write_image(
                pixels.bytes(),
                width,
                height,
                color,
            ),
            _ => PngEncoder::new(file).write_image(pixels.bytes(), width, height, color),
        };
        written.map_err(io::Error::other)
    }
}

fn color_type(ty: ScalarType, extents: &[usize]) -> Option<ExtendedColorType> {
    use ExtendedColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
    let channels = match extents {
        [(1..), (1..)] => 1,
        [(1..), (1..), channels @ 1..=4] => *channels,
        _ => return None,
    };
    match ty {
        ScalarType::U8 => Some([L8, La8, Rgb8, Rgba8][channels - 1]),
        ScalarType::U16 => Some([L16, La16, Rgb16, Rgba16][channels - 1]),
        _ => None,
    }
}
