//! Source texts, and spans of them.

use std::ops::Range;
use std::sync::OnceLock;

/// A range of bytes. Every file has its own range of positions, so a span also names its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// No place at all.
    pub const UNKNOWN: Self = Self { start: 0, end: 0 };

    /// Whether it is a place at all.
    #[inline]
    pub fn is_known(self) -> bool {
        self.start != 0
    }

    /// The bytes at `range`, counted from this span's start.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        if !self.is_known() {
            return self;
        }
        Self {
            start: self.start + range.start as u32,
            end: self.start + range.end as u32,
        }
    }

    /// The smallest span that holds both.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        match (self.is_known(), other.is_known()) {
            (true, true) => Self {
                start: self.start.min(other.start),
                end: self.end.max(other.end),
            },
            (true, false) => self,
            (false, _) => other,
        }
    }

    /// This span if it is known, else `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        if self.is_known() { self } else { fallback }
    }

    /// The empty span just after this one.
    pub fn after(self) -> Self {
        Self {
            start: self.end,
            ..self
        }
    }
}

/// One of the texts in [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// Lines and columns count from 1, columns in characters. The end is just past the span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The text that it is in.
    pub file: FileId,
    /// The line where it starts.
    pub line: usize,
    /// The column where it starts.
    pub column: usize,
    /// The line where it ends.
    pub end_line: usize,
    /// The column where it ends.
    pub end_column: usize,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    span: Span,
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            [0].into_iter()
                .chain(breaks.map(|at| at as u32 + 1))
                .collect()
        })
    }

    fn position(&self, offset: usize) -> (usize, usize) {
        let line = self
            .line_starts()
            .partition_point(|&start| start as usize <= offset);
        (
            line,
            self.text[self.line_starts()[line - 1] as usize..offset]
                .chars()
                .count()
                + 1,
        )
    }
}

/// Every text that a diagnostic can point into: files, and the likes of command-line arguments.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    /// The most that all texts together may hold. Whoever reads a file refuses more.
    pub const MOST_BYTES: usize = 1 << 31;

    /// No texts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a text, without its byte-order mark.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        let mut text: String = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let start = self.files.last().map_or(1, |file| file.span.end + 1);
        let span = Span {
            start,
            end: start + text.len() as u32,
        };
        self.files.push(File {
            name: name.into(),
            text,
            span,
            line_starts: OnceLock::new(),
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// Every text, in the order in which they were added.
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len()).map(|index| FileId(index as _))
    }

    /// What diagnostics call a text.
    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    /// The contents of a text.
    pub fn text(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].text
    }

    /// The whole of a file, from which [`Span::slice`] makes the spans in it.
    pub fn span(&self, file: FileId) -> Span {
        self.files[file.0 as usize].span
    }

    /// The file of a span, and its bytes there, widened to whole characters.
    pub fn resolve(&self, span: Span) -> Option<(FileId, Range<usize>)> {
        let at = self
            .files
            .partition_point(|file| file.span.start <= span.start)
            .checked_sub(1)?;
        let File {
            text, span: whole, ..
        } = &self.files[at];
        let [start, end] = [span.start, span.end].map(|position| (position - whole.start) as usize);
        Some((
            FileId(at as u32),
            text.floor_char_boundary(start)..text.ceil_char_boundary(end),
        ))
    }

    /// The text of a span, which is empty if the span is unknown.
    pub fn snippet(&self, span: Span) -> &str {
        self.resolve(span)
            .map_or("", |(file, range)| &self.text(file)[range])
    }

    /// The lines and columns of a span, if it is known.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let (file, range) = self.resolve(span)?;
        let [(line, column), (end_line, end_column)] =
            [range.start, range.end].map(|at| self.files[file.0 as usize].position(at));
        Some(Location {
            file,
            line,
            column,
            end_line,
            end_column,
        })
    }

    /// The bytes of the lines from `first` to `last`, with their line ends.
    pub(super) fn lines(&self, file: FileId, first: usize, last: usize) -> Range<usize> {
        let file = &self.files[file.0 as usize];
        let starts = file.line_starts();
        starts[first - 1] as usize
            ..starts
                .get(last)
                .map_or(file.text.len(), |&next| next as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_ignore_a_byte_order_mark_and_count_characters() {
        let mut sources = Sources::new();
        sources.add("first", "x");
        let file = sources.add("second", "\u{feff}a\r\né b");
        let span = sources.span(file).slice(6..7);
        let location = sources.locate(span).unwrap();
        assert_eq!(
            (
                sources.snippet(span),
                location.file,
                location.line,
                location.column
            ),
            ("b", file, 2, 3)
        );
        assert_eq!(sources.locate(Span::UNKNOWN), None);
    }
}
