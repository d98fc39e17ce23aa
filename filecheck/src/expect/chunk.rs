//! Cuts a file into the pieces that `--split-input-file` handles separately.

/// The marker between chunks, unless another is asked for.
pub const SPLIT_MARKER: &str = "// -----";

/// A piece of a file, which starts at the start of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk<'a> {
    /// What the chunk holds.
    pub text: &'a str,
    /// Where `text` starts in the whole file, in bytes.
    pub offset: usize,
    /// The line of the whole file on which `text` starts, counted from 1.
    pub first_line: usize,
}

impl<'a> Chunk<'a> {
    /// The whole file as one chunk.
    pub fn whole(text: &'a str) -> Self {
        Chunk {
            text,
            offset: 0,
            first_line: 1,
        }
    }

    /// The line on which the chunk ends, where an "unexpected end of file" would point.
    pub(crate) fn last_line(&self) -> usize {
        self.first_line + memchr::memchr_iter(b'\n', self.text.as_bytes()).count()
    }
}

/// Cuts `text` at each `marker`. The marker and the rest of its line belong to no chunk.
pub fn split<'a>(text: &'a str, marker: &str) -> Vec<Chunk<'a>> {
    let mut chunks = Vec::new();
    let mut rest = Chunk::whole(text);
    while let Some(start) = rest.text.find(marker).filter(|_| !marker.is_empty()) {
        let chunk = Chunk {
            text: &rest.text[..start],
            ..rest
        };
        let line_end = rest.text[start..].find('\n');
        let next = line_end.map_or(rest.text.len(), |end| start + end + 1);
        rest = Chunk {
            text: &rest.text[next..],
            offset: rest.offset + next,
            first_line: chunk.last_line() + 1,
        };
        chunks.push(chunk);
    }
    chunks.push(rest);
    chunks
}
