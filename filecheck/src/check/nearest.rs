//! Finds the input line that comes closest to a pattern that did not match, and how they differ.

use std::ops::Range;

use super::pattern::{Pattern, Piece};
use super::text::lossy;

/// How much is compared: a failure must stay cheap however large the input is.
const MAX_LINES: usize = 400;
const MAX_LINE_LENGTH: usize = 400;

pub(super) struct Nearest {
    /// Where the likeness starts in the input.
    pub offset: usize,
    /// The pattern with its substitutions made, and its regexes replaced by the text they face.
    pub expected: String,
    pub actual: String,
}

/// One position of a pattern.
#[derive(Clone, Copy, PartialEq)]
enum Symbol<'a> {
    Byte(u8),
    /// A regex, which is taken to match any text.
    Gap(&'a [u8]),
}

pub(super) fn find(
    pattern: &Pattern<'_>,
    substituted: &[Vec<u8>],
    input: &[u8],
    range: Range<usize>,
) -> Option<Nearest> {
    let symbols = symbols(pattern, substituted);
    let fixed = symbols
        .iter()
        .filter(|symbol| matches!(symbol, Symbol::Byte(_)))
        .count();
    let window = &input[range.start..range.end.min(range.start + MAX_LINES * MAX_LINE_LENGTH)];
    let lines =
        window
            .split(|&byte| byte == b'\n')
            .take(MAX_LINES)
            .scan(range.start, |start, line| {
                let offset = std::mem::replace(start, *start + line.len() + 1);
                Some((offset, &line[..line.len().min(MAX_LINE_LENGTH)]))
            });
    // Later lines pay a little, since the intended one is usually near.
    let scored = lines
        .enumerate()
        .filter(|(_, (_, line))| !line.is_empty())
        .map(|(index, (offset, line))| {
            let cost = align(&symbols, line, |_| {}).into_iter().min().unwrap_or(0);
            (
                usize::from(cost) * 100 + index,
                usize::from(cost),
                offset,
                line,
            )
        });
    let (_, cost, offset, line) = scored.min_by_key(|scored| scored.0)?;
    (fixed > 0 && cost * 3 <= fixed * 2).then(|| describe(&symbols, line, offset))
}

fn symbols<'a>(pattern: &Pattern<'a>, substituted: &[Vec<u8>]) -> Vec<Symbol<'a>> {
    let mut symbols = Vec::new();
    let mut values = substituted.iter();
    for piece in pattern.pieces() {
        let text = match piece {
            Piece::Text(text) => text,
            Piece::Substitution => values.next().map_or(&[][..], Vec::as_slice),
            Piece::Regex(text) => {
                symbols.push(Symbol::Gap(text));
                continue;
            }
        };
        symbols.extend(
            text.iter()
                .take(MAX_LINE_LENGTH)
                .map(|&byte| Symbol::Byte(byte)),
        );
    }
    symbols.truncate(MAX_LINE_LENGTH);
    symbols
}

/// Edit distances between the symbols and any part of `line`, by where that part ends.
/// `keep_row` sees the distances before each symbol.
fn align(symbols: &[Symbol<'_>], line: &[u8], mut keep_row: impl FnMut(&[u16])) -> Vec<u16> {
    let mut row = vec![0_u16; line.len() + 1];
    for symbol in symbols {
        keep_row(&row);
        let Symbol::Byte(wanted) = *symbol else {
            (1..row.len()).for_each(|end| row[end] = row[end].min(row[end - 1]));
            continue;
        };
        let mut diagonal = row[0];
        row[0] += 1;
        for (index, &byte) in line.iter().enumerate() {
            let cost =
                (diagonal + u16::from(byte != wanted)).min(row[index].min(row[index + 1]) + 1);
            diagonal = std::mem::replace(&mut row[index + 1], cost);
        }
    }
    row
}

/// Walks the alignment backwards, to learn what each regex faces.
fn describe(symbols: &[Symbol<'_>], line: &[u8], offset: usize) -> Nearest {
    let mut rows = Vec::new();
    let last = align(symbols, line, |row| rows.push(row.to_vec()));
    let end = (0..last.len())
        .min_by_key(|&end| (last[end], std::cmp::Reverse(end)))
        .unwrap_or(0);
    let is_exact = last[end] == 0;
    rows.push(last);
    let (mut parts, mut at): (Vec<&[u8]>, usize) = (Vec::new(), end);
    for (index, symbol) in symbols.iter().enumerate().rev() {
        let (before, after) = (&rows[index], &rows[index + 1]);
        match symbol {
            Symbol::Gap(source) => {
                let start = match index {
                    0 => word_start(line, at),
                    _ => (0..=at)
                        .rfind(|&start| before[start] == after[at])
                        .unwrap_or(at),
                };
                // When all the text agrees, it is the regexes that differ, so they are shown.
                parts.push(if is_exact || start == at {
                    source
                } else {
                    &line[start..at]
                });
                at = start;
            }
            Symbol::Byte(wanted) => {
                let is_diagonal = |at: usize| {
                    at > 0 && after[at] == before[at - 1] + u16::from(line[at - 1] != *wanted)
                };
                while !is_diagonal(at) && after[at] != before[at] + 1 {
                    at -= 1;
                }
                at -= usize::from(is_diagonal(at));
                parts.push(std::slice::from_ref(wanted));
            }
        }
    }
    parts.reverse();
    let start = word_start(line, at);
    let end = end
        + line[end..]
            .iter()
            .take_while(|byte| !byte.is_ascii_whitespace())
            .count();
    let actual = if is_exact {
        line.trim_ascii()
    } else {
        line[start..end].trim_ascii()
    };
    Nearest {
        offset: offset + super::text::offset_in(line, actual),
        expected: lossy(&parts.concat()).into_owned(),
        actual: lossy(actual).into_owned(),
    }
}

fn word_start(line: &[u8], at: usize) -> usize {
    line[..at]
        .iter()
        .rposition(u8::is_ascii_whitespace)
        .map_or(0, |blank| blank + 1)
}
