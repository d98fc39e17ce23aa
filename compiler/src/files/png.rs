//! PNG: the chunks about colour that `image` passes over, and encoding on all cores.

use std::io::{self, Cursor, Write};

use png::{BitDepth, ColorType, Decoder, Encoder, Info};
use sylvite_verifier::parallel;
use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Strategy};

use super::{ColorSpace, image};
use crate::array::Array;

/// About how many bytes are compressed as one job.
const STRIP_BYTES: usize = 1 << 19;
/// How many rows take the filter that suits the first of them.
const ROWS_ALIKE: usize = 16;
/// Deflate with a window of 32 KiB, at the fastest level.
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// A final deflate block with nothing in it.
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];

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
    threads: usize,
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
    let (pixel, height) = (info.bytes_per_pixel(), extents[1]);
    let mut writer = Encoder::with_info(file, info)?.write_header()?;
    if let Some(code_points) = color_space.code_points {
        writer.write_chunk(png::chunk::cICP, &code_points)?;
    }
    let pixels = image::big_endian(pixels);
    let rows: Vec<_> = pixels
        .bytes()
        .chunks(pixels.bytes().len() / height)
        .collect();
    let zeros = vec![0; rows[0].len()];
    let pairs: Vec<_> = rows
        .iter()
        .copied()
        .zip([&zeros[..]].into_iter().chain(rows.iter().copied()))
        .collect();
    let strips: Vec<_> = pairs.chunks(STRIP_BYTES.div_ceil(zeros.len())).collect();
    let mut checksum = 1;
    let mut start = &ZLIB_HEADER[..];
    for (blocks, sum, length) in parallel::map(&strips, threads, |strip| {
        compressed(&filtered(strip, pixel))
    }) {
        writer.write_chunk(
            png::chunk::IDAT,
            &[std::mem::take(&mut start), &blocks].concat(),
        )?;
        checksum = adler32_combine(checksum, sum, length);
    }
    writer.write_chunk(
        png::chunk::IDAT,
        &[&LAST_BLOCK[..], &checksum.to_be_bytes()].concat(),
    )?;
    Ok(writer.finish()?)
}

/// Deflate blocks that end on a byte, so that others can follow, with the checksum and length of `bytes`.
fn compressed(bytes: &[u8]) -> (Vec<u8>, u32, u64) {
    // After filtering, only runs are worth looking for.
    let mut deflate = Deflate::new_with_config(DeflateConfig {
        level: 1,
        strategy: Strategy::Rle,
        // Negative, for no header.
        window_bits: -15,
        ..DeflateConfig::default()
    });
    let mut blocks = vec![0; zlib_rs::compress_bound(bytes.len()) + 16];
    deflate
        .compress(bytes, &mut blocks, DeflateFlush::SyncFlush)
        .expect("the room is enough for any bytes");
    (
        blocks[..deflate.total_out() as usize].to_vec(),
        adler32(1, bytes),
        bytes.len() as u64,
    )
}

/// The scanlines of `rows`, each of which comes with the one above it.
fn filtered(rows: &[(&[u8], &[u8])], pixel: usize) -> Vec<u8> {
    let mut lines = Vec::with_capacity(rows.len() * (rows[0].0.len() + 1));
    for group in rows.chunks(ROWS_ALIKE) {
        let cost = |&filter: &u8| {
            let mut line = Vec::new();
            append_line(filter, group[0], pixel, &mut line);
            line.iter()
                .map(|&byte| u64::from((byte as i8).unsigned_abs()))
                .sum::<u64>()
        };
        let filter = (1..=4).min_by_key(cost).unwrap_or_default();
        group
            .iter()
            .for_each(|&row| append_line(filter, row, pixel, &mut lines));
    }
    lines
}

/// The filters are Sub, Up, Average and Paeth, from 1.
fn append_line(filter: u8, rows: (&[u8], &[u8]), pixel: usize, lines: &mut Vec<u8>) {
    lines.push(filter);
    match filter {
        1 => append_residuals(rows, pixel, lines, |left, _, _| left),
        2 => append_residuals(rows, pixel, lines, |_, up, _| up),
        3 => append_residuals(rows, pixel, lines, |left, up, _| left.midpoint(up)),
        _ => append_residuals(rows, pixel, lines, |left, up, corner| {
            let (across, down) = (
                i16::from(up) - i16::from(corner),
                i16::from(left) - i16::from(corner),
            );
            let (to_left, to_up, to_corner) = (across.abs(), down.abs(), (across + down).abs());
            let other = if to_up <= to_corner { up } else { corner };
            if to_left <= to_up.min(to_corner) {
                left
            } else {
                other
            }
        }),
    }
}

fn append_residuals(
    (row, above): (&[u8], &[u8]),
    pixel: usize,
    lines: &mut Vec<u8>,
    predict: impl Fn(u8, u8, u8) -> u8,
) {
    lines.extend((0..pixel).map(|at| row[at].wrapping_sub(predict(0, above[at], 0))));
    let neighbours = row.iter().zip(&above[pixel..]).zip(above);
    let rest = row[pixel..].iter().zip(neighbours);
    lines.extend(
        rest.map(|(byte, ((&left, &up), &corner))| byte.wrapping_sub(predict(left, up, corner))),
    );
}
