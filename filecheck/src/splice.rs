//! Changes to parts of a file.

use std::ops::Range;

/// New text for a range of a file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Splice {
    pub(crate) range: Range<usize>,
    pub(crate) text: Vec<u8>,
}

/// Makes the splices, except any that overlaps one before it.
pub(crate) fn spliced(bytes: &[u8], mut splices: Vec<Splice>) -> Vec<u8> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut result = Vec::with_capacity(bytes.len());
    let mut copied = 0;
    for Splice { range, text } in splices {
        if range.start >= copied {
            result.extend_from_slice(&bytes[copied..range.start]);
            result.extend(text);
            copied = range.end;
        }
    }
    result.extend_from_slice(&bytes[copied..]);
    result
}
