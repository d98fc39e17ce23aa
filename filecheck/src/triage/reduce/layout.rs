//! The last steps of a reduction, which change only white space.

use crate::triage::outline::Outline;
use crate::triage::tokens::{Edit, Span, is_word_byte, tokens};

/// A result is put on one line only if that is no longer than this.
const LINE_WIDTH: usize = 80;

/// The text with no blank lines and an end to its last line: laid out afresh, and then, for a
/// language in which indentation counts, only moved to the left.
pub(super) fn tidied(text: &[u8]) -> Vec<Vec<u8>> {
    let lines = text
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii_end);
    let lines: Vec<&[u8]> = lines.filter(|line| !line.is_empty()).collect();
    let indents = lines
        .iter()
        .map(|it| it.len() - it.trim_ascii_start().len());
    let indent = indents.min().unwrap_or(0);
    let moved = lines.iter().flat_map(|it| it[indent..].iter().chain(b"\n"));
    vec![reindented(&lines), moved.copied().collect()]
}

fn reindented(lines: &[&[u8]]) -> Vec<u8> {
    let mut text = Vec::new();
    let mut depth = 0_usize;
    for line in lines {
        let mut previous: Option<Span> = None;
        for token in tokens(line) {
            let first = line[token.range.start];
            depth = depth.saturating_sub(usize::from(first == b'}'));
            match previous {
                None => text.extend(b"  ".repeat(depth.min(8))),
                Some(it) if it.end == token.range.start => {}
                Some(it) if b"([".contains(&line[it.start]) || b",;)]".contains(&first) => {}
                Some(_) => text.push(b' '),
            }
            depth += usize::from(first == b'{');
            text.extend(&line[token.range.clone()]);
            previous = Some(token.range);
        }
        text.push(b'\n');
    }
    text
}

/// Takes out the blanks between tokens that cannot run together.
pub(super) fn squeeze(outline: &Outline) -> Vec<Edit> {
    let indents = gaps(outline).filter_map(|gap| {
        let newline = memchr::memrchr(b'\n', outline.at(&gap))?;
        Some(gap.start + newline + 1..gap.end)
    });
    let blanks = gaps(outline).filter(|gap| outline.at(gap) == b" " && !parts_words(outline, gap));
    all_then_each(indents.chain(blanks).map(|gap| (gap, Vec::new())).collect())
}

pub(super) fn join_lines(outline: &Outline) -> Vec<Edit> {
    let breaks = gaps(outline).filter(|gap| outline.at(gap).contains(&b'\n'));
    let breaks =
        breaks.filter(|gap| outline.text.len() <= LINE_WIDTH && !parts_words(outline, gap));
    all_then_each(breaks.map(|gap| (gap, Vec::new())).collect())
}

fn gaps(outline: &Outline) -> impl Iterator<Item = Span> {
    let pairs = outline.tokens.windows(2);
    pairs.map(|pair| pair[0].range.end..pair[1].range.start)
}

fn parts_words(outline: &Outline, gap: &Span) -> bool {
    is_word_byte(outline.text[gap.start - 1]) && is_word_byte(outline.text[gap.end])
}

fn all_then_each(all: Edit) -> Vec<Edit> {
    let each = all.iter().map(|one| vec![one.clone()]);
    std::iter::once(all.clone()).chain(each).collect()
}
