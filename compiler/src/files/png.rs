//! PNG, with the chunks about colour that `image` passes over.

use std::io::{self, Cursor, Write};

use png::{BitDepth, ColorType, Compression, Decoder, Encoder, Info};

use super::{ColorSpace, image};
use crate::array::Array;

/// Adds what the header says about colour, and tells whether the image is stored as plain grey.
pub(super) fn read_color(file: &[u8], color_space: &mut ColorSpace) -> bool {
    let limits = png::Limits { bytes: usize::MAX };
    let Ok(reader) = Decoder::new_with_limits(Cursor::new(file), limits).read_info() else {
        return false;
    };
    let info = reader.info();
    // The `sRGB` chunk overrides these two.
    color_space.gamma = info.gama_chunk.filter(|_| info.srgb.is_none());
    color_space.chromaticities = info.chrm_chunk.filter(|_| info.srgb.is_none());
    color_space.code_points = info.coding_independent_code_points.map(|points| {
        [
            points.color_primaries,
            points.transfer_function,
            points.matrix_coefficients,
            points.is_video_full_range_image.into(),
        ]
    });
    info.color_type == ColorType::Grayscale
}

pub(super) fn encode(
    pixels: Array,
    color_space: &ColorSpace,
    file: &mut dyn Write,
) -> io::Result<()> {
    let extents = pixels.extents();
    let mut info = Info::with_size(extents[0] as u32, extents[1] as u32);
    info.color_type = match image::channels(extents) {
        Some(1) => ColorType::Grayscale,
        Some(2) => ColorType::GrayscaleAlpha,
        Some(3) => ColorType::Rgb,
        _ => ColorType::Rgba,
    };
    info.icc_profile = color_space.icc_profile.as_deref().map(Into::into);
    info.source_gamma = color_space.gamma;
    info.source_chromaticities = color_space.chromaticities;
    if pixels.element_type().bytes() == 2 {
        info.bit_depth = BitDepth::Sixteen;
    }
    let mut encoder = Encoder::with_info(file, info)?;
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header()?;
    if let Some(code_points) = color_space.code_points {
        writer.write_chunk(png::chunk::cICP, &code_points)?;
    }
    writer.write_image_data(image::big_endian(pixels).bytes())?;
    Ok(writer.finish()?)
}
