//! The formats of files, and the arrays that each can hold.

use std::io::{self, Write};
use std::path::Path;

use super::{ColorSpace, image, npy};
use crate::array::{Array, dense_strides};
use crate::scalar::ScalarType;
use crate::suggest::counted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Npy,
    Png,
    Jpeg,
    Tiff,
    WebP,
    Bmp,
    Pgm,
    Ppm,
    /// Whichever of PGM and PPM fits.
    Pnm,
    Pam,
}

/// WebP stores each extent less one, in 14 bits.
const WEBP_EXTENT: usize = 1 << 14;

impl Format {
    pub(crate) const KNOWN: &str =
        "the formats are .npy, .png, .jpg, .tiff, .webp, .bmp, .pgm, .ppm, .pnm and .pam";

    pub(crate) fn of(path: &Path) -> Option<Self> {
        Some(
            match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
                "npy" => Self::Npy,
                "png" => Self::Png,
                "jpg" | "jpeg" => Self::Jpeg,
                "tif" | "tiff" => Self::Tiff,
                "webp" => Self::WebP,
                "bmp" => Self::Bmp,
                "pgm" => Self::Pgm,
                "ppm" => Self::Ppm,
                "pnm" => Self::Pnm,
                "pam" => Self::Pam,
                _ => return None,
            },
        )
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
            Self::Tiff => {
                "a TIFF holds integers, `f32` or `f64` as [width, height], or `u8`, `u16` or `f32` with 3 or 4 channels, and is not empty"
            }
            Self::WebP => {
                "a WebP file holds `u8`, as [width, height] or with 1 to 4 channels, from 1 to 16384 pixels across"
            }
            Self::Bmp => {
                "a BMP holds `u8`, as [width, height] or with 1, 3 or 4 channels, and is not empty"
            }
            Self::Pgm => {
                "a PGM holds `u8` or `u16`, as [width, height] or with 1 channel, and is not empty"
            }
            Self::Ppm => "a PPM holds `u8` or `u16` with 3 channels, and is not empty",
            Self::Pnm => {
                "a PNM holds `u8` or `u16`, as [width, height] or with 1 or 3 channels, and is not empty"
            }
            Self::Pam => {
                "a PAM holds `u8` or `u16`, as [width, height] or with 1 to 4 channels, and is not empty"
            }
        }
    }

    pub(crate) fn holds(self, ty: ScalarType, extents: &[usize]) -> bool {
        use ScalarType::{Bool, F16, F32, Handle, U8, U16};
        let fits = |most| extents[0] <= most && extents[1] <= most;
        match (self, ty, image::channels(extents)) {
            (Self::Npy, ..) => ty != Handle,
            (Self::Jpeg, U8, Some(1 | 3)) => fits(u16::MAX.into()),
            (Self::WebP, U8, Some(1..=4)) => fits(WEBP_EXTENT),
            (Self::Tiff, _, Some(1)) => !matches!(ty, Bool | F16 | Handle),
            (Self::Tiff, U8 | U16 | F32, Some(3 | 4))
            | (Self::Png | Self::Pam, U8 | U16, Some(1..=4))
            | (Self::Bmp, U8, Some(1 | 3 | 4))
            | (Self::Pgm | Self::Pnm, U8 | U16, Some(1))
            | (Self::Ppm | Self::Pnm, U8 | U16, Some(3)) => true,
            _ => false,
        }
    }

    /// Writes an array that the format holds.
    pub(crate) fn write(
        self,
        array: Array,
        color_space: &ColorSpace,
        threads: usize,
        file: &mut dyn Write,
    ) -> io::Result<()> {
        let strides = match self {
            Self::Npy => dense_strides(array.extents()),
            _ => image::interleaved(array.extents()),
        };
        let array = array.rearranged(&strides, 1).map_err(io::Error::other)?;
        match self {
            Self::Npy => npy::encode(&array, file),
            _ => image::encode(self, array, color_space, threads, file),
        }
    }
}

/// The files that give an array of this type and rank.
pub(crate) fn what_fits(ty: ScalarType, rank: usize) -> String {
    let shade = if rank == 2 { "grey" } else { "colour" };
    let images = match (ty, rank) {
        (ScalarType::U8, 2 | 3) => format!("an 8-bit {shade} image, or"),
        (ScalarType::U16, 2 | 3) => format!("a 16-bit {shade} image, or"),
        (ScalarType::F32, 2 | 3) => format!("a {shade} TIFF of floats, or"),
        _ => "only".to_owned(),
    };
    format!(
        "as declared, it takes {images} a .npy file of `{ty}` with {}",
        counted(rank, "dimension")
    )
}
