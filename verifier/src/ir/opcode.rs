//! Dense numbers for declared ops.

/// Identifies a declared op. Each view's `CODE` is a constant, so it serves as a pattern, and
/// [`index`](Self::index) suits a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OpCode(u16);

impl OpCode {
    /// Of every op that no dialect declares.
    pub const UNREGISTERED: Self = Self(0);

    /// For tables.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The codes of one [`ops!`](crate::ops) block. Each block follows another, so none overlap.
#[derive(Clone, Copy)]
pub struct OpCodes {
    first: u16,
    end: u16,
}

impl OpCodes {
    /// What the very first block follows.
    pub(crate) const START: Self = Self { first: 0, end: 1 };

    /// The `count` codes after these.
    pub const fn next(self, count: usize) -> Self {
        Self {
            first: self.end,
            end: self.end + count as u16,
        }
    }

    /// The code of the block's op at `position`.
    pub const fn at(self, position: usize) -> OpCode {
        OpCode(self.first + position as u16)
    }

    /// The length of a table with a place for these codes and all before them.
    pub const fn end(self) -> usize {
        self.end as usize
    }
}
