//! The structure of a JPEG file, as in ITU-T T.81, annex B, and its encoding on all cores.

use std::io::{self, Write};
use std::ops::Range;

use libjpeg_turbo_rs::{Encoder, PixelFormat, Subsampling};
use sylvite_verifier::parallel;

use super::image::channels;
use crate::array::Array;

const START_OF_FRAME: u8 = 0xc0;
const FIRST_RESTART: u8 = 0xd0;
const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;
const RESTART_INTERVAL: u8 = 0xdd;

const QUALITY: u8 = 95;
/// Rows that are encoded as one job. At the greatest width, their blocks still fit a restart interval.
const STRIP: usize = 48;

/// Each marker that has a segment or ends an image, with where it and its segment are.
fn markers(file: &[u8]) -> impl Iterator<Item = (u8, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let start = end + memchr::memchr(0xff, file.get(end..)?)?;
            let (marker, length) = match file[start + 1..] {
                [END_OF_IMAGE, ..] => (END_OF_IMAGE, 0),
                // A stuffed byte, padding, and the markers that have no segment.
                [0 | 1 | 0xd0..=0xd8 | 0xff, ..] => {
                    end = start + 1;
                    continue;
                }
                // A segment is skipped whole, since a thumbnail in it has an end marker of its own.
                [marker, high, low, ..] => (marker, u16::from_be_bytes([high, low])),
                _ => return None,
            };
            end = start + 2 + usize::from(length);
            return Some((marker, start..end));
        }
    })
}

/// Whether the file's first image reaches its end marker. The decoder paints what is missing grey,
/// and its strict mode also refuses the harmless slips that cameras make.
pub(super) fn is_whole(file: &[u8]) -> bool {
    markers(file).any(|(marker, _)| marker == END_OF_IMAGE)
}

/// Encodes each strip of rows as an image of its own. They have the same tables, so their scans
/// join into one, with a restart marker between each two.
pub(super) fn encode(
    pixels: &Array,
    profile: Option<&[u8]>,
    threads: usize,
    file: &mut dyn Write,
) -> io::Result<()> {
    let (width, height) = (pixels.extents()[0], pixels.extents()[1]);
    // The side of a minimum coded unit.
    let (format, subsampling, unit) = match channels(pixels.extents()) {
        Some(1) => (PixelFormat::Grayscale, Subsampling::S444, 8),
        _ => (PixelFormat::Rgb, Subsampling::S420, 16),
    };
    let row = pixels.bytes().len() / height;
    let strips: Vec<_> = pixels.bytes().chunks(STRIP * row).enumerate().collect();
    let images = parallel::map(&strips, threads, |&(position, strip)| {
        let encoder = Encoder::new(strip, width, strip.len() / row, format)
            .quality(QUALITY)
            .subsampling(subsampling);
        match profile.filter(|_| position == 0) {
            Some(profile) => encoder.icc_profile(profile).encode(),
            None => encoder.encode(),
        }
    });
    for (position, image) in images.into_iter().enumerate() {
        let image = image.map_err(io::Error::other)?;
        let segment = |wanted| {
            markers(&image)
                .find(|(marker, _)| *marker == wanted)
                .expect("a baseline JPEG has a frame and a scan")
                .1
        };
        let scan = segment(START_OF_SCAN);
        if position == 0 {
            // The marker, the length and the precision come before the height.
            let at = segment(START_OF_FRAME).start + 5;
            let units = width.div_ceil(unit) * (STRIP / unit);
            let header = [
                &image[..at],
                &(height as u16).to_be_bytes(),
                &image[at + 2..scan.start],
                &[0xff, RESTART_INTERVAL, 0, 4],
                &(units as u16).to_be_bytes(),
                &image[scan.clone()],
            ];
            file.write_all(&header.concat())?;
        } else {
            file.write_all(&[0xff, FIRST_RESTART + ((position - 1) % 8) as u8])?;
        }
        file.write_all(&image[scan.end..image.len() - 2])?;
    }
    file.write_all(&[0xff, END_OF_IMAGE])
}
