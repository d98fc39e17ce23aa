//! The structure of a JPEG file, as in ITU-T T.81, annex B.

const END_OF_IMAGE: u8 = 0xd9;

/// Whether the file's first image reaches its end marker. The decoder paints what is missing grey,
/// and its strict mode also refuses the harmless slips that cameras make.
pub(super) fn is_whole(file: &[u8]) -> bool {
    let mut rest = file;
    while let Some(marker) = memchr::memchr(0xff, rest) {
        rest = &rest[marker + 1..];
        match *rest {
            [END_OF_IMAGE, ..] => return true,
            // A stuffed byte, padding, and the markers that have no segment.
            [0 | 1 | 0xd0..=0xd8 | 0xff, ..] => {}
            // A segment is skipped whole, since a thumbnail in it has an end marker of its own.
            [_, high, low, ..] => {
                let length = usize::from(u16::from_be_bytes([high, low]));
                rest = rest.get(1 + length..).unwrap_or_default();
            }
            _ => break,
        }
    }
    false
}
