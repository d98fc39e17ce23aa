//! Aligns a pattern with a line that it does not match, by the cheapest edits of its words.
//!
//! A failure's message shows the alignment, and blessing makes the edits.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::directive::{Head, Kind};
use super::options::Options;
use super::pattern::{Pattern, Piece};
use super::posix::{Haystack, Regex, Searcher};
use super::variables::Names;

/// What it costs to drop a word, a sign, a blank or a block from the pattern.
const DROP_WORD: u32 = 100;
const DROP_SIGN: u32 = 80;
const DROP_BLANK: u32 = 20;
const DROP_BLOCK: u32 = 150;
/// What it costs to put another word, or the text of another variable, in the place of one.
const SIMILAR_WORD: u32 = 40;
const KINDRED_WORD: u32 = 70;
const OTHER_WORD: u32 = 95;
const OTHER_VALUE: u32 = 60;
/// What it costs to add text, and one more for each byte.
const ADD: u32 = 30;
/// How many words and signs may take the place of a block: `%0#1` has four.
const BLOCK_TOKENS: usize = 4;

/// How many lines are aligned, of those that share the most text with the pattern.
const SHORTLIST: usize = 12;
/// The largest product of a pattern's atoms and a line's bytes.
const MAX_CELLS: usize = 4 << 20;

/// A word, sign or block of a pattern.
pub(super) struct Atom<'a> {
    pub written: &'a [u8],
    pub wants: Wants,
}

pub(super) enum Wants {
    Text(Vec<u8>),
    /// The value of a substitution, if it has one.
    Value(Option<Vec<u8>>),
    /// The block's regex, anchored at its start.
    Regex(Regex),
}

impl Atom<'_> {
    pub(super) fn is_block(&self) -> bool {
        !matches!(self.wants, Wants::Text(_))
    }

    fn fixed_text(&self) -> &[u8] {
        match &self.wants {
            Wants::Text(text) | Wants::Value(Some(text)) => text,
            _ => &[],
        }
    }

    fn drop_cost(&self) -> u32 {
        match self.written[0] {
            _ if self.is_block() => DROP_BLOCK,
            b' ' | b'\t' => DROP_BLANK,
            first if is_word_byte(first) => DROP_WORD,
            _ => DROP_SIGN,
        }
    }
}

/// The text of the line that takes the place of one atom.
#[derive(Clone)]
pub(super) struct Facing {
    /// Empty where the atom is dropped.
    pub range: Range<usize>,
    pub agrees: bool,
}

pub(super) struct Alignment {
    /// The line, as a range of the input like all others here.
    pub line: Range<usize>,
    /// One for each atom.
    pub facing: Vec<Facing>,
    /// The cost of the edits, in thousandths of what the pattern's text is worth, up to 1,000.
    pub distance: u32,
}

impl Alignment {
    pub(super) fn span(&self) -> Range<usize> {
        self.facing[0].range.start..self.facing[self.facing.len() - 1].range.end
    }
}

/// A pattern cut into atoms.
pub(super) struct Aligner<'a> {
    pub atoms: Vec<Atom<'a>>,
}

/// The cheapest way to a place in the line, after some of the atoms.
#[derive(Clone, Copy)]
struct Cell {
    cost: u32,
    /// Where the last of them starts and ends. Added text follows it up to this cell.
    start: u32,
    end: u32,
    agrees: bool,
}

const UNREACHED: Cell = Cell {
    cost: u32::MAX / 2,
    start: 0,
    end: 0,
    agrees: false,
};

impl<'a> Aligner<'a> {
    /// `values` are those of the pattern's substitutions.
    pub(super) fn new(
        pattern: &Pattern<'a>,
        values: impl IntoIterator<Item = Option<Vec<u8>>>,
        options: &Options,
    ) -> Self {
        let fold = |text: &[u8]| {
            if options.ignore_case {
                text.to_ascii_lowercase()
            } else {
                text.to_vec()
            }
        };
        let mut values = values.into_iter();
        let mut atoms = Vec::new();
        for piece in pattern.pieces() {
            match piece {
                Piece::Text(text) => atoms.extend(tokens(text).map(|written| Atom {
                    written,
                    wants: Wants::Text(fold(written)),
                })),
                Piece::Substitution(written) => atoms.push(Atom {
                    written,
                    wants: Wants::Value(values.next().flatten().as_deref().map(fold)),
                }),
                Piece::Regex(written) => atoms.push(Atom {
                    written,
                    // A back-reference does not stand alone, and is taken for any word.
                    wants: anchored(written, options)
                        .or_else(|| anchored(b"{{[^ ,]+}}", options))
                        .map_or(Wants::Value(None), Wants::Regex),
                }),
            }
        }
        Self { atoms }
    }

    /// The alignments with the likeliest of `lines`, closest and then earliest first.
    pub(super) fn closest(
        &self,
        input: Haystack<'_>,
        lines: impl Iterator<Item = Range<usize>>,
    ) -> Vec<Alignment> {
        let texts = self.atoms.iter().map(Atom::fixed_text);
        let text = texts.collect::<Vec<_>>().concat();
        let wanted: FxHashSet<&[u8]> = text.windows(3).collect();
        let mut shared = FxHashSet::default();
        let mut lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        lines.sort_by_cached_key(|line| {
            shared.clear();
            shared.extend(
                input.folded[line.clone()]
                    .windows(3)
                    .filter(|gram| wanted.contains(gram)),
            );
            Reverse(shared.len())
        });
        let mut alignments: Vec<_> = lines
            .into_iter()
            .take(SHORTLIST)
            .filter_map(|line| self.align(input, line))
            .collect();
        alignments.sort_by_key(|alignment| (alignment.distance, alignment.line.start));
        alignments
    }

    /// Gives `None` if the pattern is empty, or the two are too long.
    pub(super) fn align(&self, input: Haystack<'_>, line: Range<usize>) -> Option<Alignment> {
        if self.atoms.is_empty() || self.atoms.len() * (line.len() + 1) > MAX_CELLS {
            return None;
        }
        let text = input.slice(line.clone());
        let mut rows = vec![vec![
            Cell {
                cost: 0,
                ..UNREACHED
            };
            line.len() + 1
        ]];
        for index in 0..self.atoms.len() {
            let mut row = self.advance(index, &rows[index], text);
            if index + 1 < self.atoms.len() {
                add_text(&mut row, text.folded);
            }
            rows.push(row);
        }
        let last = rows[self.atoms.len()].iter().enumerate();
        let (mut at, last) = last.min_by_key(|(_, cell)| cell.cost)?;
        let mut facing = Vec::with_capacity(self.atoms.len());
        for row in rows[1..].iter().rev() {
            let cell = row[at];
            at = cell.start as usize;
            facing.push(Facing {
                range: line.start + at..line.start + cell.end as usize,
                agrees: cell.agrees,
            });
        }
        facing.reverse();
        let fixed = self
            .atoms
            .iter()
            .filter(|atom| !matches!(atom.wants, Wants::Regex(_)));
        let worth: u32 = fixed.map(Atom::drop_cost).sum();
        let distance = (u64::from(last.cost) * 1000).div_ceil(worth.max(1).into());
        Some(Alignment {
            line,
            facing,
            distance: distance.min(1000) as u32,
        })
    }

    /// Whether the line has one of the pattern's words or a word much like one, or else has all but
    /// its words. Signs and regexes alone agree by chance, so they count only beside variables, or
    /// on the only line that the pattern can mean.
    pub(super) fn resembles(
        &self,
        alignment: &Alignment,
        input: Haystack<'_>,
        is_own_line: bool,
    ) -> bool {
        let is_word = |atom: &Atom<'_>| !atom.is_block() && is_word_byte(atom.written[0]);
        let is_kindred = |(atom, facing): &(&Atom<'_>, &Facing)| {
            facing.agrees
                || word_cost(atom.fixed_text(), &input.folded[facing.range.clone()]) <= KINDRED_WORD
        };
        let (words, others): (Vec<_>, Vec<_>) = self
            .atoms
            .iter()
            .zip(&alignment.facing)
            .partition(|(atom, _)| is_word(atom));
        let has_variables = others
            .iter()
            .any(|(atom, _)| atom.written.starts_with(b"[["));
        let is_in_place = |(_, facing): &(&Atom<'_>, &Facing)| !facing.range.is_empty();
        let has_same_form = words.iter().all(is_in_place)
            && others
                .iter()
                .all(|it| is_in_place(it) || it.0.written.trim_ascii().is_empty());
        let adds_text = |at: usize| {
            !is_word(&self.atoms[at - 1])
                && !is_word(&self.atoms[at])
                && alignment.facing[at - 1].range.end < alignment.facing[at].range.start
        };
        let has_same_form = has_same_form && !(1..self.atoms.len()).any(adds_text);
        words.is_empty()
            || words.iter().any(is_kindred)
            || has_same_form && (has_variables || is_own_line)
    }

    /// The row after the atom `index`, given the row before it.
    fn advance(&self, index: usize, before: &[Cell], line: Haystack<'_>) -> Vec<Cell> {
        let atom = &self.atoms[index];
        let text = line.folded;
        let mut row = vec![UNREACHED; before.len()];
        let mut reach = |range: Range<usize>, cost: u32, agrees: bool| {
            let cost = before[range.start].cost + cost;
            if cost < row[range.end].cost {
                row[range.end] = Cell {
                    cost,
                    start: range.start as u32,
                    end: range.end as u32,
                    agrees,
                };
            }
        };
        if let Wants::Regex(regex) = &atom.wants {
            regex_matches(regex, atom.written, before, line, |range| {
                reach(range, 0, true)
            });
        }
        // A word beside a block may be part of a longer one, as in `4x[[N]]xf32`.
        let is_gap = |atom: &Atom<'_>| matches!(atom.written, b"{{.*}}" | b"{{.+}}");
        let is_block = |index: usize| {
            self.atoms
                .get(index)
                .is_some_and(|it| it.is_block() && !is_gap(it))
        };
        let after_block = index.checked_sub(1).is_some_and(is_block);
        let before_block = is_block(index + 1);
        for start in 0..before.len() {
            let rest = &text[start..];
            if let Wants::Text(wanted) | Wants::Value(Some(wanted)) = &atom.wants
                && rest.starts_with(wanted)
            {
                reach(start..start + wanted.len(), 0, true);
            }
            if atom.is_block() {
                let cost = if matches!(atom.wants, Wants::Regex(_)) {
                    OTHER_WORD
                } else {
                    OTHER_VALUE
                };
                let tokens = tokens(rest)
                    .take(BLOCK_TOKENS)
                    .take_while(|token| !b" \t,()".contains(&token[0]));
                let mut end = start;
                for token in tokens {
                    end += token.len();
                    // A name ends with a word, and not with its sigil.
                    reach(start..end, cost + u32::from(!is_word_byte(token[0])), false);
                }
            } else if is_word_byte(atom.written[0]) && (after_block || is_boundary(text, start)) {
                let length = rest.iter().take_while(|&&byte| is_word_byte(byte)).count();
                let shortest = if before_block { 1 } else { length.max(1) };
                for length in shortest..=length {
                    reach(
                        start..start + length,
                        word_cost(atom.fixed_text(), &rest[..length]),
                        false,
                    );
                }
            }
            reach(start..start, atom.drop_cost(), false);
        }
        row
    }
}

/// Reports the cheapest match of a block that ends at each place in the line.
fn regex_matches(
    regex: &Regex,
    written: &[u8],
    before: &[Cell],
    line: Haystack<'_>,
    mut report: impl FnMut(Range<usize>),
) {
    let length = line.exact.len();
    // Anchors hold at the edges of any slice, so those of the line are checked here.
    let last_start = if written.starts_with(b"{{^") {
        0
    } else {
        length
    };
    let is_closing = written.ends_with(b"$}}") && !written.ends_with(br"\$}}");
    let is_capture = written.starts_with(b"[[");
    let mut starts: Vec<usize> = (0..=last_start).collect();
    starts.sort_by_key(|&start| before[start].cost);
    let mut unreached: Vec<usize> = (if is_closing { length } else { 0 }..=length).collect();
    let mut searcher = Searcher::new(regex, &[]);
    for start in starts {
        let mut untried = unreached.len();
        while let Some(&limit) = unreached[..untried].last().filter(|&&limit| limit >= start)
            && let Ok(Some(found)) = searcher.find(line.slice(start..limit))
        {
            let end = start + found.group(0).end;
            untried = unreached.partition_point(|&other| other < end);
            if unreached[untried] == end && (end > start || !is_capture) {
                unreached.remove(untried);
                report(start..end);
            }
        }
    }
}

/// Lets whole words and signs be added after the atom.
fn add_text(row: &mut [Cell], text: &[u8]) {
    let mut adding = UNREACHED;
    for (at, cell) in row.iter_mut().enumerate() {
        adding.cost += 1;
        if !is_boundary(text, at) {
            continue;
        }
        if adding.cost < cell.cost {
            *cell = adding;
        } else if cell.cost + ADD < adding.cost {
            adding = Cell {
                cost: cell.cost + ADD,
                ..*cell
            };
        }
    }
}

/// Grows as the two words share less of their starts and ends.
fn word_cost(old: &[u8], new: &[u8]) -> u32 {
    let is_same = |(old, new): &(&u8, &u8)| old == new;
    let start = old.iter().zip(new).take_while(is_same).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let longest = old.len().max(new.len());
    let differing = longest - start - ends.take_while(is_same).count();
    SIMILAR_WORD + ((OTHER_WORD - SIMILAR_WORD) as usize * differing / longest) as u32
}

fn anchored(block: &[u8], options: &Options) -> Option<Regex> {
    // Only a NOT is exempt from `--match-full-lines`.
    let head = Head {
        prefix: b"",
        kind: Kind::Not,
        literal: false,
    };
    let text = [b"{{^}}", block].concat();
    let pattern = Pattern::parse(&text, head, None, options, &mut Names::new()).ok()?;
    pattern.substitutions.is_empty().then_some(pattern.regex)
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn is_boundary(text: &[u8], at: usize) -> bool {
    at == 0 || at == text.len() || !is_word_byte(text[at - 1]) || !is_word_byte(text[at])
}

/// Words, and single other bytes.
fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.chunk_by(|&left, &right| is_word_byte(left) && is_word_byte(right))
}
