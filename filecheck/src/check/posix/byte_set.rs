//! Sets of bytes.

use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ByteSet([u64; 4]);

impl ByteSet {
    pub(crate) const EMPTY: Self = Self([0; 4]);
    /// What `.` matches.
    pub(crate) const WITHIN_LINE: Self = Self([!(1 << b'\n'), !0, !0, !0]);

    pub(crate) fn of(byte: u8) -> Self {
        [byte].into_iter().collect()
    }

    pub(crate) fn of_range(bytes: RangeInclusive<u8>) -> Self {
        let below = |limit: usize, word: usize| match limit.saturating_sub(64 * word) {
            bits @ ..64 => (1 << bits) - 1,
            _ => u64::MAX,
        };
        let (start, end) = (usize::from(*bytes.start()), usize::from(*bytes.end()) + 1);
        Self(std::array::from_fn(|word| {
            below(end, word) & !below(start, word)
        }))
    }

    /// The ASCII characters that pass `test`.
    pub(crate) fn of_ascii(test: impl Fn(&u8) -> bool) -> Self {
        (0..128).filter(test).collect()
    }

    pub(crate) fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// Every other byte except the newline, which `[^x]` never matches.
    pub(crate) fn negated(self) -> Self {
        Self(std::array::from_fn(|word| {
            !self.0[word] & Self::WITHIN_LINE.0[word]
        }))
    }

    pub(crate) fn with_both_cases(mut self) -> Self {
        // Both alphabets lie in the second word, 32 bits apart.
        const UPPER: u64 = ((1 << 26) - 1) << (b'A' - 64);
        let letters = (self.0[1] | self.0[1] >> 32) & UPPER;
        self.0[1] |= letters | letters << 32;
        self
    }

    pub(crate) fn bytes(self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(move |&byte| self.contains(byte))
    }

    /// How many bytes at the start of `text` are in the set.
    pub(crate) fn run_length(&self, text: &[u8]) -> usize {
        let end = if *self == Self::WITHIN_LINE {
            memchr::memchr(b'\n', text)
        } else {
            text.iter().position(|&byte| !self.contains(byte))
        };
        end.unwrap_or(text.len())
    }
}

impl FromIterator<u8> for ByteSet {
    fn from_iter<I: IntoIterator<Item = u8>>(bytes: I) -> Self {
        let mut set = Self::EMPTY;
        for byte in bytes {
            set.0[usize::from(byte >> 6)] |= 1 << (byte & 63);
        }
        set
    }
}
