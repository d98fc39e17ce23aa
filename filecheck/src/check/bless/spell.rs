//! Writes patterns, so that text stays text for FileCheck and for whatever else reads the test.

use std::ops::Range;

use regex::bytes::Regex;

use super::format::regex;

/// Finds text that lit, another FileCheck run or an annotation checker would act on.
pub(super) struct Hazards {
    anywhere: Regex,
    /// A line that is nothing but a directive.
    directive: Regex,
}

impl Hazards {
    /// `closer` ends the comment that the patterns are written in, if anything must.
    pub(super) fn new<'a>(prefixes: impl Iterator<Item = &'a String>, closer: &str) -> Self {
        let prefixes: String = prefixes
            .map(|prefix| format!("|{}", regex::escape(prefix)))
            .collect();
        let head = format!(
            r"(?:RUN|REQUIRES|UNSUPPORTED|XFAIL|DEFINE|ALLOW_RETRIES{prefixes})(?:[-_]\w+)*(?:\{{LITERAL\}})?:"
        );
        let closer = if closer.is_empty() {
            String::new()
        } else {
            format!("|{}", regex::escape(closer))
        };
        Self {
            anywhere: regex(&format!(
                r"{head}|END\.$|\bexpected-|// -----|//~|\\$|[\x00-\x08\x0b-\x1f]{closer}"
            )),
            directive: regex(&format!(r"^\s*[/#;!%@*-]+\s*{head}")),
        }
    }

    /// Whether a line of output is a comment of the test that a tool has passed through.
    pub(super) fn is_directive(&self, line: &[u8]) -> bool {
        self.directive.is_match(line)
    }
}

/// A pattern, built from left to right.
pub(super) struct Speller<'a> {
    hazards: &'a Hazards,
    pattern: Vec<u8>,
    /// Text whose escapes depend on what comes next.
    pending: Vec<u8>,
    /// The variables that this pattern defines, each with the number of its block.
    defined: Vec<(Vec<u8>, usize)>,
    blocks: usize,
}

/// LLVM's FileCheck cannot refer back to a later group of the same pattern.
const LAST_REFERABLE: usize = 9;

impl<'a> Speller<'a> {
    pub(super) fn new(hazards: &'a Hazards) -> Self {
        Self {
            hazards,
            pattern: Vec::new(),
            pending: Vec::new(),
            defined: Vec::new(),
            blocks: 0,
        }
    }

    pub(super) fn text(&mut self, text: &[u8]) {
        self.pending.extend_from_slice(text);
    }

    /// Adds a block as it is written.
    pub(super) fn block(&mut self, block: &[u8]) {
        self.flush(block.first().copied());
        self.pattern.extend_from_slice(block);
        self.blocks += 1;
    }

    pub(super) fn wildcard(&mut self, class: &str) {
        self.block(&[b"{{", class.as_bytes(), b"}}"].concat());
    }

    pub(super) fn define(&mut self, variable: &[u8], class: &str) {
        self.block(&[b"[[", variable, b":", class.as_bytes(), b"]]"].concat());
        self.defined.push((variable.to_vec(), self.blocks));
    }

    /// Adds a use of `variable`, or else what matches `class`.
    pub(super) fn refer(&mut self, variable: &[u8], class: &str) {
        if self
            .defined
            .iter()
            .any(|(name, block)| name == variable && *block > LAST_REFERABLE)
        {
            self.wildcard(class);
        } else {
            self.block(&[b"[[", variable, b"]]"].concat());
        }
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.flush(None);
        self.pattern
    }

    /// `next` is the first byte of the block that follows.
    fn flush(&mut self, next: Option<u8>) {
        let text = std::mem::take(&mut self.pending);
        let mut is_unsafe = vec![false; text.len()];
        for hazard in self.hazards.anywhere.find_iter(&text) {
            is_unsafe[hazard.end() - 1] = true;
        }
        for at in (0..text.len()).rev() {
            let follower = text.get(at + 1).copied().or(next);
            let is_doubled = matches!(text[at], b'[' | b'{') && follower == Some(text[at]);
            // An escape opens with a brace too.
            is_unsafe[at] |= is_doubled || text[at] == b'{' && is_unsafe.get(at + 1) == Some(&true);
        }
        let mut rest = &text[..];
        for run in is_unsafe.chunk_by(|left, right| left == right) {
            let part = rest.split_off(..run.len()).unwrap_or_default();
            if run[0] {
                self.pattern.extend(b"{{");
                self.pattern
                    .extend(part.iter().flat_map(|&byte| escaped(byte).into_bytes()));
                self.pattern.extend(b"}}");
                self.blocks += 1;
            } else {
                self.pattern.extend_from_slice(part);
            }
        }
    }
}

/// A regex for one ASCII byte.
fn escaped(byte: u8) -> String {
    match char::from(byte) {
        control if control.is_control() => ".".to_owned(),
        sign @ ('[' | '\\') => format!("\\{sign}"),
        sign => format!("[{sign}]"),
    }
}

/// What a variable for `range` of `line` matches: `class`, or else all up to the sign after it.
pub(super) fn class_at(line: &[u8], range: &Range<usize>, class: &str) -> String {
    let text = &line[range.clone()];
    match line.get(range.end) {
        _ if !class.is_empty() => class.to_owned(),
        None | Some(b' ') => "[^ ]+".to_owned(),
        Some(&sign) if b",:()>#".contains(&sign) && !text.contains(&sign) => {
            format!("[^ {}]+", char::from(sign))
        }
        _ if text
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_') =>
        {
            "[a-zA-Z0-9_]+".to_owned()
        }
        _ => "[^ ,]+".to_owned(),
    }
}

/// A variable for the name `text`, which is not `is_taken`.
pub(super) fn variable_for(
    text: &[u8],
    stem: &str,
    sigil: &str,
    is_taken: impl Fn(&[u8]) -> bool,
) -> Vec<u8> {
    let letter = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() {
            char::from(byte.to_ascii_uppercase())
        } else {
            '_'
        }
    };
    let letters: String = text.iter().map(letter).collect();
    // A long number, such as an address, differs on each run.
    let base = match letters.as_bytes() {
        [b'0'..=b'9', rest @ ..] if rest.len() >= 8 => format!("{sigil}{stem}"),
        [b'0'..=b'9', ..] => format!("{sigil}{stem}{letters}"),
        _ => format!("{sigil}{letters}"),
    };
    let numbered = (1_usize..).map(|number| format!("{base}_{number}"));
    let mut names = std::iter::once(base.clone())
        .chain(numbered)
        .map(String::into_bytes);
    names.find(|name| !is_taken(name)).unwrap_or_default()
}
