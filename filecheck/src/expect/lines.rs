//! Converts between the byte offsets and the line numbers of a chunk.

use std::ops::Range;

use super::Chunk;

/// Offsets and numbers both count from the top of the whole file.
pub(super) struct Lines {
    first: usize,
    starts: Vec<usize>,
    end: usize,
}

impl Lines {
    pub(super) fn of(chunk: &Chunk<'_>) -> Self {
        let breaks = memchr::memchr_iter(b'\n', chunk.text.as_bytes());
        let starts = std::iter::once(0).chain(breaks.map(|at| at + 1));
        Lines {
            first: chunk.first_line,
            starts: starts.map(|start| chunk.offset + start).collect(),
            end: chunk.offset + chunk.text.len(),
        }
    }

    /// The line after a final newline counts.
    pub(super) fn last(&self) -> usize {
        self.first + self.starts.len() - 1
    }

    pub(super) fn number_at(&self, offset: usize) -> usize {
        self.first
            + self
                .starts
                .partition_point(|&start| start <= offset)
                .saturating_sub(1)
    }

    /// The end of the chunk, for a line that it lacks.
    pub(super) fn start(&self, number: usize) -> usize {
        let start = self.starts.get(number.wrapping_sub(self.first));
        start.copied().unwrap_or(self.end)
    }

    /// With the newline.
    pub(super) fn bytes(&self, number: usize) -> Range<usize> {
        self.start(number)..self.start(number.saturating_add(1))
    }
}
