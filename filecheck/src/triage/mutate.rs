//! Small random edits that keep most of a test meaningful.

use std::ops::Range;

use fastrand::Rng;

use super::tokens::{BRACKETS, Class, Token, groups, lines, splice, tokens};

/// An edit may not take an input past this size, unless it was already larger.
const MAX_SIZE: usize = 64 << 10;

const NUMBERS: &str = "0 0 1 1 2 3 7 8 -1 -1 -2 31 32 33 63 64 65 127 128 255 256 -128 -129 32767 32768 65535 65536 \
    2147483647 2147483648 -2147483648 -2147483649 4294967295 4294967296 9223372036854775807 9223372036854775808 \
    -9223372036854775808 18446744073709551615 18446744073709551616 340282366920938463463374607431768211456 \
    0.0 -0.0 1.5 1e39 1e999 1e-999 0x 0xFFFFFFFF 00";
const TYPES: [&str; 2] = [
    "i1 i8 i16 i32 i64 i128 u8 u16 u32 u64 ui8 si32 f16 bf16 f32 f64 index bool",
    "char short int long float double void unsigned",
];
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

/// A text that is cut up once, since it lends its parts to many edits.
pub(super) struct Parsed {
    pub text: Vec<u8>,
    tokens: Vec<Token>,
}

impl Parsed {
    pub fn new(text: Vec<u8>) -> Self {
        Self {
            tokens: tokens(&text),
            text,
        }
    }

    fn token(&self, rng: &mut Rng) -> Option<&Token> {
        rng.choice(&self.tokens)
    }

    /// A token that passes `test`, looking on from a random one.
    fn token_where(
        &self,
        rng: &mut Rng,
        test: impl Fn(Class, &[u8]) -> bool,
    ) -> Option<Range<usize>> {
        let (before, after) = self.tokens.split_at(rng.usize(..=self.tokens.len()));
        let found = after
            .iter()
            .chain(before)
            .find(|token| test(token.class, &self.text[token.range.clone()]));
        found.map(|token| token.range.clone())
    }

    /// A few tokens in a row.
    fn phrase(&self, rng: &mut Rng) -> Option<Range<usize>> {
        let first = rng.choice(0..self.tokens.len())?;
        let last = (first + rng.usize(..4)).min(self.tokens.len() - 1);
        Some(self.tokens[first].range.start..self.tokens[last].range.end)
    }

    fn line(&self, rng: &mut Rng) -> Option<Range<usize>> {
        rng.choice(lines(&self.text))
    }

    fn group(&self, rng: &mut Rng) -> Option<Range<usize>> {
        rng.choice(groups(&self.text, &self.tokens))
    }

    fn with(&self, range: Range<usize>, replacement: &[u8]) -> Option<Vec<u8>> {
        Some(splice(&self.text, range, replacement))
    }

    fn swapped(&self, one: Range<usize>, other: Range<usize>) -> Option<Vec<u8>> {
        let (first, second) = if one.start < other.start {
            (one, other)
        } else {
            (other, one)
        };
        let between = self.text.get(first.end..second.start)?;
        self.with(
            first.start..second.end,
            &[&self.text[second], between, &self.text[first]].concat(),
        )
    }
}

type Mutation = fn(&mut Rng, &Parsed, &Parsed) -> Option<Vec<u8>>;

/// Each mutation with its weight. Those that leave the syntax intact weigh most, since they
/// reach past the parser.
const MUTATIONS: [(u8, Mutation); 8] = [
    (6, replace_token),
    (4, change_number),
    (3, change_type),
    (3, edit_tokens),
    (3, edit_lines),
    (3, edit_group),
    (1, join),
    (1, corrupt),
];

/// Edits `parent` once or a few times, with `donor` as a source of other text.
pub(super) fn mutate(rng: &mut Rng, parent: &Parsed, donor: &Parsed) -> Vec<u8> {
    let mut text = mutate_once(rng, parent, donor);
    while rng.u8(..3) == 0 {
        text = mutate_once(rng, &Parsed::new(text), donor);
    }
    text
}

fn mutate_once(rng: &mut Rng, parent: &Parsed, donor: &Parsed) -> Vec<u8> {
    let weighted = || {
        MUTATIONS
            .iter()
            .flat_map(|(weight, mutation)| std::iter::repeat_n(mutation, usize::from(*weight)))
    };
    let attempts = std::iter::repeat_with(|| {
        weighted().nth(rng.usize(..weighted().count()))?(rng, parent, donor)
    });
    let is_useful = |text: &Vec<u8>| {
        *text != parent.text && text.len() <= MAX_SIZE.max(parent.text.len() + 1024)
    };
    attempts
        .take(20)
        .flatten()
        .find(is_useful)
        .unwrap_or_else(|| parent.text.clone())
}

fn choose_word<'a>(rng: &mut Rng, words: &'a str) -> Option<&'a [u8]> {
    words
        .split(' ')
        .nth(rng.usize(..words.split(' ').count()))
        .map(str::as_bytes)
}

/// Puts another token of the same class in a token's place.
fn replace_token(rng: &mut Rng, parent: &Parsed, donor: &Parsed) -> Option<Vec<u8>> {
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

/// Changes one run of digits, which may lie inside a word such as `4x8xf32`.
fn change_number(rng: &mut Rng, parent: &Parsed, _: &Parsed) -> Option<Vec<u8>> {
    let any_word = rng.u8(..4) == 0;
    let token = parent.token_where(rng, |class, text| {
        class == Class::Number || any_word && text.iter().any(u8::is_ascii_digit)
    })?;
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
    if rng.u8(..3) > 0 {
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

/// Changes a scalar type, which may end a shape such as `4xf32`.
fn change_type(rng: &mut Rng, parent: &Parsed, _: &Parsed) -> Option<Vec<u8>> {
    let find = |word: &[u8]| {
        let mut names = TYPES
            .iter()
            .flat_map(|family| family.split(' ').map(move |name| (*family, name)));
        names.find(|(_, name)| matches!(word.strip_suffix(name.as_bytes()), Some([] | [.., b'x'])))
    };
    let token = parent.token_where(rng, |class, text| {
        matches!(class, Class::Word | Class::Number) && find(text).is_some()
    })?;
    let (family, name) = find(&parent.text[token.clone()])?;
    let is_shaped = token.len() > name.len();
    let dimension = if is_shaped && rng.u8(..4) == 0 {
        choose_word(rng, "1x 2x ?x [4]x 0x")?
    } else {
        b""
    };
    parent.with(
        token.end - name.len()..token.end,
        &[dimension, choose_word(rng, family)?].concat(),
    )
}

fn edit_tokens(rng: &mut Rng, parent: &Parsed, donor: &Parsed) -> Option<Vec<u8>> {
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

fn edit_lines(rng: &mut Rng, parent: &Parsed, donor: &Parsed) -> Option<Vec<u8>> {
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

fn edit_group(rng: &mut Rng, parent: &Parsed, donor: &Parsed) -> Option<Vec<u8>> {
    let group = parent.group(rng)?;
    let inner = group.start + 1..group.end - 1;
    let (opener, content, closer) = (
        &parent.text[group.start..inner.start],
        &parent.text[inner.clone()],
        &parent.text[inner.end..group.end],
    );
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
            let others = groups(&source.text, &source.tokens);
            let alike: Vec<_> = others
                .into_iter()
                .filter(|other| source.text[other.start] == opener[0])
                .collect();
            parent.with(group, &source.text[rng.choice(alike)?])
        }
    }
}

/// The start of one test, then the end of another.
fn join(rng: &mut Rng, parent: &Parsed, donor: &Parsed) -> Option<Vec<u8>> {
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

fn corrupt(rng: &mut Rng, parent: &Parsed, _: &Parsed) -> Option<Vec<u8>> {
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
