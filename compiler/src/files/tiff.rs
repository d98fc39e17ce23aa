//! TIFF, with the grey images of floats and of signed or wide integers that `image` lacks.

use std::io::{self, Cursor, Write};

use image::metadata::Orientation;
use tiff::decoder::{Decoder, Limits};
use tiff::encoder::{TiffEncoder, TiffValue, colortype};
use tiff::tags::{SampleFormat, Tag};
use tiff::{ColorType, TiffResult};

use super::image::{Picture, blank, channels};
use crate::array::Array;
use crate::scalar::ScalarType;

type Reader<'a> = Decoder<Cursor<&'a [u8]>>;

/// The type of a grey image's samples, unless `image` reads them.
fn number_type(reader: &mut Reader<'_>) -> Option<ScalarType> {
    let ColorType::Gray(bits) = reader.colortype().ok()? else {
        return None;
    };
    let format = reader.find_tag_unsigned(Tag::SampleFormat).ok()?;
    Some(
        match (
            format.map_or(Some(SampleFormat::Uint), SampleFormat::from_u16)?,
            bits,
        ) {
            (SampleFormat::Uint, 32) => ScalarType::U32,
            (SampleFormat::Uint, 64) => ScalarType::U64,
            (SampleFormat::Int, 8) => ScalarType::I8,
            (SampleFormat::Int, 16) => ScalarType::I16,
            (SampleFormat::Int, 32) => ScalarType::I32,
            (SampleFormat::Int, 64) => ScalarType::I64,
            (SampleFormat::IEEEFP, 16) => ScalarType::F16,
            (SampleFormat::IEEEFP, 32) => ScalarType::F32,
            (SampleFormat::IEEEFP, 64) => ScalarType::F64,
            _ => return None,
        },
    )
}

/// `image` loses a profile that takes more room than the pixels do.
pub(super) fn icc_profile(file: &[u8]) -> Option<Vec<u8>> {
    Decoder::new(Cursor::new(file))
        .ok()?
        .get_tag_u8_vec(Tag::IccProfile)
        .ok()
}

/// Gives nothing for a file that is for `image` to read, or to refuse.
pub(super) fn decode_grey(file: &[u8]) -> Option<Result<Picture, String>> {
    let mut reader = Decoder::new(Cursor::new(file))
        .ok()?
        .with_limits(Limits::unlimited());
    let ty = number_type(&mut reader)?;
    let size = reader.dimensions().ok()?;
    let orientation = reader
        .find_tag_unsigned(Tag::Orientation)
        .unwrap_or_default();
    Some(blank(ty, size, 1).and_then(|mut pixels| {
        pixels
            .fill(|bytes| reader.read_image_bytes(bytes))
            .map_err(|error| error.to_string())?;
        Ok(Picture {
            pixels,
            orientation: orientation
                .and_then(Orientation::from_exif)
                .unwrap_or(Orientation::NoTransforms),
            icc_profile: icc_profile(file),
        })
    }))
}

pub(super) fn encode(
    pixels: &Array,
    profile: Option<&[u8]>,
    file: &mut dyn Write,
) -> io::Result<()> {
    use ScalarType::{F32, I8, I16, I32, I64, U8, U16, U32, U64};
    let encode = match (pixels.element_type(), channels(pixels.extents())) {
        (U8, Some(3)) => encode_as::<colortype::RGB8>,
        (U8, Some(4)) => encode_as::<colortype::RGBA8>,
        (U16, Some(3)) => encode_as::<colortype::RGB16>,
        (U16, Some(4)) => encode_as::<colortype::RGBA16>,
        (F32, Some(3)) => encode_as::<colortype::RGB32Float>,
        (F32, Some(4)) => encode_as::<colortype::RGBA32Float>,
        (U8, _) => encode_as::<colortype::Gray8>,
        (U16, _) => encode_as::<colortype::Gray16>,
        (U32, _) => encode_as::<colortype::Gray32>,
        (U64, _) => encode_as::<colortype::Gray64>,
        (I8, _) => encode_as::<colortype::GrayI8>,
        (I16, _) => encode_as::<colortype::GrayI16>,
        (I32, _) => encode_as::<colortype::GrayI32>,
        (I64, _) => encode_as::<colortype::GrayI64>,
        (F32, _) => encode_as::<colortype::Gray32Float>,
        _ => encode_as::<colortype::Gray64Float>,
    };
    file.write_all(&encode(pixels, profile).map_err(io::Error::other)?)
}

/// The encoder seeks, which a pipe cannot, so it writes to memory.
fn encode_as<C: colortype::ColorType>(pixels: &Array, profile: Option<&[u8]>) -> TiffResult<Vec<u8>>
where
    C::Inner: bytemuck::Pod,
    [C::Inner]: TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file)?;
    let mut image =
        encoder.new_image::<C>(pixels.extents()[0] as u32, pixels.extents()[1] as u32)?;
    if let Some(profile) = profile {
        image.encoder().write_tag(Tag::IccProfile, profile)?;
    }
    image.write_data(bytemuck::cast_slice(pixels.bytes()))?;
    Ok(file.into_inner())
}
