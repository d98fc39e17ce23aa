//! Files as bytes: canonical white space, and the lines and columns of offsets.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};

use super::options::Options;
use super::posix::Haystack;

/// Bytes between the entries of the line index.
const BLOCK: usize = 1024;

pub(super) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub(super) fn trim_start(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| is_blank(byte)).count()..]
}

pub(super) fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.len()
        - text
            .iter()
            .rev()
            .take_while(|&&byte| is_blank(byte))
            .count()]
}

/// Removes `prefix` from the front of `text` if it is there.
pub(super) fn eat(text: &mut &[u8], prefix: &str) -> bool {
    text.strip_prefix(prefix.as_bytes())
        .map(|rest| *text = rest)
        .is_some()
}

/// Removes and returns the bytes at the front of `text` that pass `test`.
pub(super) fn eat_while<'a>(text: &mut &'a [u8], test: impl Fn(u8) -> bool) -> &'a [u8] {
    let (front, rest) = text.split_at(text.iter().take_while(|&&byte| test(byte)).count());
    *text = rest;
    front
}

pub(super) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// Where `part`, a slice of `whole`, starts in it.
pub(super) fn offset_in(whole: &[u8], part: &[u8]) -> usize {
    part.as_ptr()
        .addr()
        .saturating_sub(whole.as_ptr().addr())
        .min(whole.len())
}

/// Turns CRLF into LF and, unless white space is strict, each run of blanks into one space.
pub(super) fn canonicalize(bytes: &mut Vec<u8>, strict_whitespace: bool) {
    if memchr(b'\r', bytes).is_some() {
        let mut kept = 0;
        for index in 0..bytes.len() {
            bytes[kept] = bytes[index];
            kept += usize::from(!bytes[index..].starts_with(b"\r\n"));
        }
        bytes.truncate(kept);
    }
    if strict_whitespace {
        return;
    }
    let (mut kept, mut after_blank) = (0, false);
    for index in 0..bytes.len() {
        let byte = bytes[index];
        let blank = is_blank(byte);
        bytes[kept] = if blank { b' ' } else { byte };
        kept += usize::from(!(blank & after_blank));
        after_blank = blank;
    }
    bytes.truncate(kept);
}

/// Names an encoding mark at the start of a file, which is a likely cause of a failure.
pub(super) fn encoding_mark(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xef, 0xbb, 0xbf, ..] => {
            Some("starts with a UTF-8 byte-order mark, which is matched like any other text")
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("is UTF-16: save it as UTF-8"),
        _ => None,
    }
}

/// Bytes with a line index, which is built only when a message needs it.
pub(super) struct Text {
    pub bytes: Vec<u8>,
    newlines_before_block: OnceCell<Vec<usize>>,
}

impl Text {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            newlines_before_block: OnceCell::new(),
        }
    }

    fn index(&self) -> &[usize] {
        self.newlines_before_block.get_or_init(|| {
            let totals = self.bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += memchr_iter(b'\n', block).count();
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        })
    }

    /// The line that holds `offset`, counting from 1.
    pub(super) fn line_number(&self, offset: usize) -> usize {
        let block = offset / BLOCK;
        1 + self.index()[block] + memchr_iter(b'\n', &self.bytes[block * BLOCK..offset]).count()
    }

    /// Where a line starts, or the end of the text if there is no such line.
    pub(super) fn line_start(&self, line: usize) -> usize {
        if line <= 1 {
            return 0;
        }
        let index = self.index();
        let block = index.partition_point(|&newlines| newlines < line - 1) - 1;
        let from = (block * BLOCK).min(self.bytes.len());
        let newline = memchr_iter(b'\n', &self.bytes[from..]).nth(line - 2 - index[block]);
        newline.map_or(self.bytes.len(), |newline| from + newline + 1)
    }

    /// A line without its newline.
    pub(super) fn line(&self, line: usize) -> Range<usize> {
        let (start, next) = (self.line_start(line), self.line_start(line + 1));
        start..next - usize::from(self.bytes[start..next].ends_with(b"\n"))
    }
}

/// The whole lines that `range` touches, looking at most `reach` bytes each way.
pub(super) fn surrounding_lines(bytes: &[u8], range: Range<usize>, reach: usize) -> Range<usize> {
    let (low, high) = (
        range.start.saturating_sub(reach),
        bytes.len().min(range.end + reach),
    );
    let start = memrchr(b'\n', &bytes[low..range.start]).map_or(low, |newline| low + newline + 1);
    start..memchr(b'\n', &bytes[range.end..high]).map_or(high, |newline| range.end + newline)
}

/// The parts of lines that lie in `range`, without their newlines.
pub(super) fn lines_in(bytes: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let text = &bytes[range.clone()];
    let open_end = text
        .last()
        .is_some_and(|&last| last != b'\n')
        .then_some(text.len());
    memchr_iter(b'\n', text)
        .chain(open_end)
        .scan(0, move |start, end| {
            Some(range.start + std::mem::replace(start, end + 1)..range.start + end)
        })
}

/// The text to check, in the forms that patterns are compared with.
pub(super) struct Input {
    pub source: Source,
    folded: Option<Vec<u8>>,
}

impl Input {
    pub(super) fn new(name: String, mut bytes: Vec<u8>, options: &Options) -> Self {
        canonicalize(&mut bytes, options.strict_whitespace);
        Self {
            folded: options.ignore_case.then(|| bytes.to_ascii_lowercase()),
            source: Source::new(name, bytes),
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.source.bytes()
    }

    pub(super) fn haystack(&self) -> Haystack<'_> {
        Haystack {
            folded: self.folded.as_deref().unwrap_or(self.bytes()),
            exact: self.bytes(),
        }
    }
}

/// A named text that messages point into.
pub(super) struct Source {
    pub name: String,
    /// What is parsed or matched.
    pub text: Text,
    /// The file before it was canonicalized, so that columns are the user's own.
    original: Option<Text>,
}

/// A position as messages show it.
pub(super) struct Place<'a> {
    pub line: usize,
    /// Bytes before the position on its line.
    pub indent: usize,
    pub line_text: &'a [u8],
}

impl Source {
    pub(super) fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self {
            name: name.into(),
            text: Text::new(bytes),
            original: None,
        }
    }

    pub(super) fn check_file(name: String, original: Vec<u8>, strict_whitespace: bool) -> Self {
        let mut bytes = original.clone();
        canonicalize(&mut bytes, strict_whitespace);
        let original = (!strict_whitespace).then(|| Text::new(original));
        Self {
            name,
            text: Text::new(bytes),
            original,
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.text.bytes
    }

    pub(super) fn place(&self, offset: usize) -> Place<'_> {
        let line = self.text.line_number(offset);
        let range = self.text.line(line);
        let indent = offset - range.start;
        let Some(original) = &self.original else {
            return Place {
                line,
                indent,
                line_text: &self.bytes()[range],
            };
        };
        let line_text = &original.bytes[original.line(line)];
        let line_text = line_text.strip_suffix(b"\r").unwrap_or(line_text);
        let survives = |&index: &usize| {
            index == 0 || !(is_blank(line_text[index]) && is_blank(line_text[index - 1]))
        };
        let indent = (0..line_text.len())
            .filter(survives)
            .nth(indent)
            .unwrap_or(line_text.len());
        Place {
            line,
            indent,
            line_text,
        }
    }
}

/// A mistake in a check file or on the command line.
#[derive(Debug)]
pub(super) struct Problem<'a> {
    /// A slice of the source that starts at the mistake.
    pub at: &'a [u8],
    pub message: String,
    pub help: Option<String>,
    pub exit_code: i32,
}

impl<'a> Problem<'a> {
    pub(super) fn new(at: &'a [u8], message: impl Into<String>) -> Self {
        Self {
            at,
            message: message.into(),
            help: None,
            exit_code: super::BAD_USAGE,
        }
    }

    pub(super) fn with_help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }
}

pub(super) type Parsed<'a, T> = Result<T, Problem<'a>>;

pub(super) fn fail<T>(at: &[u8], message: impl Into<String>) -> Parsed<'_, T> {
    Err(Problem::new(at, message))
}
