//! Images of any format, as arrays whose channels lie together.

use std::io::{self, Cursor, Write};

use image::codecs::bmp::BmpEncoder;
use image::codecs::webp::WebPEncoder;
use image::metadata::Orientation;
use image::{
    ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader, ImageResult, Limits,
};

use super::{ColorSpace, Contents, Format, jpeg, png, tiff};
use crate::array::Array;
use crate::scalar::ScalarType;

/// How many channels an array has, if it is shaped like an image that is not empty.
pub(super) fn channels(extents: &[usize]) -> Option<usize> {
    match extents {
        [(1..), (1..)] => Some(1),
        [(1..), (1..), channels] => Some(*channels),
        _ => None,
    }
}

/// The strides of an image whose channels lie together.
pub(crate) fn interleaved(extents: &[usize]) -> Vec<usize> {
    let channels = extents.get(2).copied().unwrap_or(1);
    [channels, channels * extents[0], 1][..extents.len()].to_vec()
}

/// Room for an image. Pages that a damaged file never fills cost nothing.
pub(super) fn blank(
    ty: ScalarType,
    (width, height): (u32, u32),
    channels: usize,
) -> Result<Array, String> {
    let extents = &[width as usize, height as usize, channels][..if channels == 1 { 2 } else { 3 }];
    Array::strided(ty, extents, &interleaved(extents), 1)
}

pub(crate) fn decode(file: &[u8], rank: usize) -> Result<Contents, String> {
    read(file, rank, true)
}

/// What [`decode`] gives for a JPEG or a PNG, but black. That is enough to compile for.
pub(crate) fn outline(file: &[u8], rank: usize) -> Option<Contents> {
    let is_slow = matches!(
        image::guess_format(file),
        Ok(ImageFormat::Jpeg | ImageFormat::Png)
    );
    is_slow.then(|| read(file, rank, false).ok())?
}

fn read(file: &[u8], rank: usize, wants_pixels: bool) -> Result<Contents, String> {
    let unknown = || "it is not a PNG, JPEG, TIFF, WebP, BMP, PNM or .npy file".to_owned();
    let codec = image::guess_format(file).map_err(|_| unknown())?;
    let format = match codec {
        ImageFormat::Png => Format::Png,
        ImageFormat::Jpeg => Format::Jpeg,
        ImageFormat::Tiff => Format::Tiff,
        ImageFormat::WebP => Format::WebP,
        ImageFormat::Bmp => Format::Bmp,
        ImageFormat::Pnm => Format::Pnm,
        _ => return Err(unknown()),
    };
    if format == Format::Jpeg && !jpeg::is_whole(file) {
        return Err("it is cut short: the JPEG ends before its image does".to_owned());
    }
    let mut picture =
        tiff::decode_grey(file).unwrap_or_else(|| decode_with(codec, file, wants_pixels))?;
    let mut color_space = ColorSpace {
        icc_profile: picture.icc_profile,
        ..ColorSpace::default()
    };
    // A transparent shade makes a grey PNG decode with alpha. BMP and WebP have no grey of their own.
    let is_grey = match format {
        Format::Png => png::read_color(file, &mut color_space),
        Format::Bmp | Format::WebP => rank == 2 && has_equal_channels(&picture.pixels),
        _ => false,
    };
    if is_grey && rank == 2 && picture.pixels.extents().len() == 3 {
        picture.pixels = picture.pixels.first_slice();
    }
    Ok(Contents {
        array: upright(picture.pixels, picture.orientation, wants_pixels)?,
        format,
        color_space,
    })
}

/// An image as it is stored.
pub(super) struct Picture {
    pub pixels: Array,
    pub orientation: Orientation,
    pub icc_profile: Option<Vec<u8>>,
}

fn decode_with(codec: ImageFormat, file: &[u8], wants_pixels: bool) -> Result<Picture, String> {
    let mut reader = ImageReader::with_format(Cursor::new(file), codec);
    // The limit is that of any array, which `blank` holds the image to before it is decoded.
    let mut limits = Limits::default();
    limits.max_alloc = Some(isize::MAX as u64);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(|error| error.to_string())?;
    let color = decoder.color_type();
    let ty = match color.bytes_per_pixel() / color.channel_count() {
        1 => ScalarType::U8,
        2 => ScalarType::U16,
        _ => ScalarType::F32,
    };
    let mut picture = Picture {
        pixels: blank(ty, decoder.dimensions(), color.channel_count().into())?,
        // Damaged metadata is no reason to refuse the pixels.
        orientation: decoder.orientation().unwrap_or(Orientation::NoTransforms),
        icc_profile: tiff::icc_profile(file).or_else(|| decoder.icc_profile().unwrap_or_default()),
    };
    if wants_pixels {
        let read = picture.pixels.fill(|bytes| decoder.read_image(bytes));
        read.map_err(|error| error.to_string())?;
    }
    Ok(picture)
}

fn has_equal_channels(pixels: &Array) -> bool {
    let (pixels, _) = match pixels.extents() {
        [_, _, 3] => pixels.bytes().as_chunks::<3>(),
        _ => return false,
    };
    pixels
        .iter()
        .all(|[red, green, blue]| red == green && green == blue)
}

/// Turns an image as its EXIF orientation asks.
fn upright(mut pixels: Array, orientation: Orientation, has_pixels: bool) -> Result<Array, String> {
    let (flips_x, flips_y, transposes) = match orientation {
        Orientation::NoTransforms => (false, false, false),
        Orientation::FlipHorizontal => (true, false, false),
        Orientation::FlipVertical => (false, true, false),
        Orientation::Rotate180 => (true, true, false),
        Orientation::Rotate90FlipH => (false, false, true),
        Orientation::Rotate270 => (true, false, true),
        Orientation::Rotate90 => (false, true, true),
        Orientation::Rotate270FlipH => (true, true, true),
    };
    if has_pixels && (flips_x || flips_y) {
        pixels = pixels.flipped(&[flips_x, flips_y])?;
    }
    Ok(if transposes {
        pixels.permuted(&[1, 0])
    } else {
        pixels
    })
}

/// Writes interleaved pixels that the format holds.
pub(super) fn encode(
    format: Format,
    pixels: Array,
    color_space: &ColorSpace,
    threads: usize,
    mut file: &mut dyn Write,
) -> io::Result<()> {
    let profile = color_space.icc_profile.as_deref();
    let written = match format {
        Format::Png => return png::encode(pixels, color_space, threads, file),
        Format::Tiff => return tiff::encode(&pixels, profile, file),
        Format::Jpeg => return jpeg::encode(&pixels, profile, threads, file),
        Format::WebP => encode_with(WebPEncoder::new_lossless(file), &pixels, profile),
        Format::Bmp => encode_with(BmpEncoder::new(&mut file), &pixels, None),
        _ => return encode_netpbm(format, pixels, file),
    };
    written.map_err(io::Error::other)
}

/// A binary PGM, PPM or PAM. `image` writes few of them in 16 bits.
fn encode_netpbm(format: Format, pixels: Array, file: &mut dyn Write) -> io::Result<()> {
    let extents = pixels.extents();
    let (width, height, depth) = (extents[0], extents[1], channels(extents).unwrap_or(1));
    let (_, white) = pixels.element_type().limits();
    if format == Format::Pam {
        let kind = ["GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"][depth - 1];
        writeln!(file, "P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {depth}")?;
        writeln!(file, "MAXVAL {white}\nTUPLTYPE {kind}\nENDHDR")?;
    } else {
        let kind = if depth == 1 { 5 } else { 6 };
        writeln!(file, "P{kind}\n{width} {height}\n{white}")?;
    }
    file.write_all(big_endian(pixels).bytes())
}

/// The bytes of `u8` or `u16` samples, as PNG and PNM order them.
pub(super) fn big_endian(mut pixels: Array) -> Array {
    if pixels.element_type() == ScalarType::U16 {
        pixels.fill(|bytes| {
            for sample in bytes.as_chunks_mut().0 {
                *sample = u16::from_ne_bytes(*sample).to_be_bytes();
            }
        });
    }
    pixels
}

fn encode_with(
    mut encoder: impl ImageEncoder,
    pixels: &Array,
    profile: Option<&[u8]>,
) -> ImageResult<()> {
    use ExtendedColorType::{L8, La8, Rgb8, Rgba8};
    let extents = pixels.extents();
    if let Some(profile) = profile {
        encoder
            .set_icc_profile(profile.to_vec())
            .map_err(image::ImageError::Unsupported)?;
    }
    let color = [L8, La8, Rgb8, Rgba8][extents.get(2).map_or(0, |channels| channels - 1)];
    encoder.write_image(pixels.bytes(), extents[0] as u32, extents[1] as u32, color)
}
