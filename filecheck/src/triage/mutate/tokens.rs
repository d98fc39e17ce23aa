//! Edits of tokens, lines and bytes. Many break the syntax, and so test the parser.

use fastrand::Rng;

use super::{Source, choose_word};
use crate::triage::tokens::{BRACKETS, Class};

const NUMBERS: &str = "0 0 1 1 2 3 7 8 -1 -1 -2 31 32 33 63 64 65 127 128 255 256 -128 -129 32767 32768 65535 65536 \
    2147483647 2147483648 -2147483648 -2147483649 4294967295 4294967296 9223372036854775807 9223372036854775808 \
    -9223372036854775808 18446744073709551615 18446744073709551616 340282366920938463463374607431768211456 \
    0.0 -0.0 1.5 1e39 1e999 1e-999 0x 0xFFFFFFFF 00";
const ODDITIES: [&[u8]; 14] = [
    b"\0",
    b"\xff",
    b"\xc3",
    "é".as_bytes(),
    "\u{1f9ea}".as_bytes(),
    "\u{feff}".as_bytes(),
    b"\r",
    b"\r\n",
    b"\t",
    b"\n",
    b"\"",
    b"\\",
    b"/*",
    b"-",
];

/// Puts another token of the same class in a token's place.
pub(super) fn replace_token(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    let target = parent.token(rng)?;
    let target = if target.class == Class::Mark && rng.bool() {
        parent.token(rng)?
    } else {
        target
    };
    let source = if rng.bool() { parent } else { donor };
    let sign = parent.text[target.range.start];
    let other = source.token_where(rng, |class, text| {
        class == target.class && (class != Class::Name || text[0] == sign)
    })?;
    parent.with(target.range.clone(), &source.text[other])
}

/// Puts a word in place of another that follows the same two tokens, such as an op's name or a
/// clause's keyword.
pub(super) fn swap_keyword(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    let target = parent.token_where(rng, |class, _| class == Class::Word)?;
    let before = parent
        .tokens
        .partition_point(|it| it.range.start < target.start);
    let context = &parent.text[parent.tokens[before.checked_sub(2)?].range.start..target.start];
    let other = donor.pick(rng, &donor.tokens, |token| {
        token.class == Class::Word && donor.text[..token.range.start].ends_with(context)
    })?;
    parent.with(target, &donor.text[other.range.clone()])
}

/// Uses one of the words from around the error site that is aimed at.
pub(super) fn use_hint(rng: &mut Rng, parent: &Source<'_>, _: &Source<'_>) -> Option<Vec<u8>> {
    let hint = rng.choice(parent.hints)?.as_bytes();
    let term = parent.pick(rng, &parent.terms, |_| true)?;
    let after = term.end..term.end;
    match rng.u8(..5) {
        0 | 1 => parent.with(
            parent.token_where(rng, |class, _| class == Class::Word)?,
            hint,
        ),
        2 | 3 => parent.with(after, &[b" ", hint].concat()),
        _ => parent.with(
            after,
            &[b" ", hint, b"(", &parent.text[term.clone()], b")"].concat(),
        ),
    }
}

/// Changes one run of digits, which may lie inside a word such as `4x8xf32`.
pub(super) fn change_number(rng: &mut Rng, parent: &Source<'_>, _: &Source<'_>) -> Option<Vec<u8>> {
    let any_word = rng.u8(..12) == 0;
    let token = parent.pick_near(rng, &parent.tokens, |token| {
        let text = parent.at(&token.range);
        token.class == Class::Number && !text.contains(&b'x')
            || any_word && text.iter().any(u8::is_ascii_digit)
    });
    let token = token?.range.clone();
    let text = &parent.text;
    let is_start = |at: &usize| {
        text[*at].is_ascii_digit() && (*at == token.start || !text[at - 1].is_ascii_digit())
    };
    let start = rng.choice(token.clone().filter(is_start).collect::<Vec<_>>())?;
    let digits = start
        ..start
            + text[start..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit())
                .count();
    if rng.bool() {
        return parent.with(digits, choose_word(rng, NUMBERS)?);
    }
    let value: i64 = str::from_utf8(&text[digits.clone()]).ok()?.parse().ok()?;
    let near = rng.choice([
        value.checked_add(1)?,
        value - 1,
        value.checked_mul(2)?,
        value / 2,
        -value,
    ])?;
    parent.with(digits, near.to_string().as_bytes())
}

pub(super) fn edit_tokens(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    let range = if rng.bool() {
        parent.token(rng)?.range.clone()
    } else {
        parent.phrase(rng)?
    };
    let end = range.end..range.end;
    match rng.u8(..5) {
        0 | 1 => parent.with(range, b""),
        2 => parent.with(end, &[b" ", &parent.text[range]].concat()),
        3 => parent.with(end, &[b" ", &donor.text[donor.phrase(rng)?]].concat()),
        _ => parent.swapped(range, parent.token(rng)?.range.clone()),
    }
}

pub(super) fn edit_lines(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    let line = parent.line(rng)?;
    let start = line.start..line.start;
    match rng.u8(..6) {
        0 => parent.with(line, b""),
        1 => parent.with(start, &parent.text[parent.line(rng)?]),
        2 => parent.swapped(line, parent.line(rng)?),
        3 => parent.with(line, &donor.text[donor.line(rng)?]),
        _ => parent.with(start, &donor.text[donor.line(rng)?]),
    }
}

pub(super) fn edit_group(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    let group = parent.group(rng)?;
    let inner = group.start + 1..group.end - 1;
    let opener = &parent.text[group.start..inner.start];
    let content = &parent.text[inner.clone()];
    let closer = &parent.text[inner.end..group.end];
    match rng.u8(..10) {
        0 => parent.with(group, b""),
        1 => parent.with(inner, b""),
        2 => parent.with(group, content),
        3 => parent.with(
            inner,
            &[content, content].join(if opener == b"{" && content.contains(&b'\n') {
                &b""[..]
            } else {
                b", "
            }),
        ),
        4 => {
            let [opener, closer] = rng.choice(BRACKETS)?;
            parent.with(group, &[&[opener], content, &[closer]].concat())
        }
        5 => {
            // The word before the bracket is repeated too, so that calls and types nest.
            let head = parent.text[..group.start]
                .iter()
                .rev()
                .take_while(|byte| byte.is_ascii_alphabetic())
                .count()
                * rng.usize(..2);
            let depth = rng.choice([1, 1, 1, 1, 1, 2, 3, 40, 300, 3000])?;
            let opening = parent.text[group.start - head..inner.start].repeat(depth);
            parent.with(inner, &[&opening, content, &closer.repeat(depth)].concat())
        }
        _ => {
            let source = if rng.bool() { parent } else { donor };
            let alike = source.pick(rng, &source.groups, |other| {
                source.text[other.start] == opener[0]
            });
            parent.with(group, &source.text[alike?.clone()])
        }
    }
}

/// The start of one test, then the end of another.
pub(super) fn join(rng: &mut Rng, parent: &Source<'_>, donor: &Source<'_>) -> Option<Vec<u8>> {
    let (cut, from) = match rng.u8(..4) {
        0 => (parent.text.len(), 0),
        1 => (
            parent.token(rng)?.range.start,
            donor.token(rng)?.range.start,
        ),
        _ => (parent.line(rng)?.end, donor.line(rng)?.start),
    };
    parent.with(cut..parent.text.len(), &donor.text[from..])
}

pub(super) fn corrupt(rng: &mut Rng, parent: &Source<'_>, _: &Source<'_>) -> Option<Vec<u8>> {
    let at = rng.usize(..=parent.text.len());
    match rng.u8(..8) {
        0 | 1 => parent.with(at..parent.text.len(), b""),
        2 => parent.with(at..parent.text.len().min(at + 1), b""),
        3 => {
            let phrase = parent.phrase(rng)?;
            parent.with(
                phrase.clone(),
                &parent.text[phrase].repeat(rng.choice([2, 2, 3, 30, 1000])?),
            )
        }
        _ => parent.with(at..at, rng.choice(ODDITIES)?),
    }
}
