//! An index of a text by its runs of four bytes, which finds any longer string without a scan.

use std::ops::Range;

const GRAM: usize = 4;

pub(super) struct GramIndex {
    range: Range<usize>,
    /// There are two to this power of buckets.
    bits: u32,
    /// Where each bucket starts in `offsets`, and where the last one ends.
    starts: Vec<u32>,
    /// The offsets in the range at which grams start: by bucket, and rising within each.
    offsets: Vec<u32>,
}

impl GramIndex {
    /// Gives `None` for a range of 4 GiB or more.
    pub(super) fn new(text: &[u8], range: Range<usize>) -> Option<Self> {
        let length = u32::try_from(range.len()).ok()?;
        let bits = length.max(2).ilog2();
        let buckets = || {
            text[range.clone()]
                .array_windows()
                .map(|gram| bucket(gram, bits))
        };
        let mut starts = vec![0_u32; (1 << bits) + 1];
        buckets().for_each(|bucket| starts[bucket] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut offsets = vec![0; total as usize];
        for (offset, bucket) in (0..total).zip(buckets()).rev() {
            starts[bucket] -= 1;
            offsets[starts[bucket] as usize] = offset;
        }
        Some(Self {
            range,
            bits,
            starts,
            offsets,
        })
    }

    pub(super) fn end(&self) -> usize {
        self.range.end
    }

    /// Each place from `from` on where the rarest of `needles` starts in the indexed `text`.
    /// Gives `None` if they are all too short.
    pub(super) fn places(
        &self,
        text: &[u8],
        needles: &[Vec<u8>],
        from: usize,
    ) -> Option<impl Iterator<Item = usize>> {
        let grams = needles.iter().flat_map(|needle| {
            let grams = needle.array_windows().enumerate();
            grams.map(move |(lead, gram)| (needle, lead, self.offsets_of(gram)))
        });
        let (needle, lead, offsets) = grams.min_by_key(|(.., offsets)| offsets.len())?;
        let place = |offset: &u32| self.range.start + *offset as usize;
        let first = offsets.partition_point(|offset| place(offset) < from + lead);
        let places = offsets[first..]
            .iter()
            .map(move |offset| place(offset) - lead);
        Some(places.filter(move |&place| text[place..].starts_with(needle)))
    }

    fn offsets_of(&self, gram: &[u8; GRAM]) -> &[u32] {
        let bucket = bucket(gram, self.bits);
        &self.offsets[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}

/// Fibonacci hashing.
fn bucket(gram: &[u8; GRAM], bits: u32) -> usize {
    (u32::from_le_bytes(*gram).wrapping_mul(0x9e37_79b9) >> (32 - bits)) as usize
}
