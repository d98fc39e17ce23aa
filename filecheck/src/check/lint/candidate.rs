//! The words that may have been meant as directives, and what the text around them looks like.

use crate::check::directive::{SUFFIXES, Scanner, is_word_byte};
use crate::check::options::Prefixes;
use crate::check::pattern::find_block;
use crate::check::text::{eat_while, lines_in, lossy, offset_in};

const COMMENT_LEADERS: [&str; 6] = ["//", "/*", "# ", "; ", "-- ", "! "];

/// Words that hold sentences together, and that tools seldom print.
const CONNECTIVES: &str = "a all an and are as be because but by can cannot directive directives do does doesn't don't \
    for from has have here if in is it line lines must no not of on only or prefix should so that the these this to \
    use uses was we when which will with would";

/// The first word of a line or comment that no directive has claimed.
pub(super) struct Candidate<'a> {
    pub word: &'a str,
    /// The word without a suffix such as `-NEXT`.
    pub base: &'a str,
    /// The line from the word on.
    pub text: &'a [u8],
    pub in_comment: bool,
    /// Suites mark their prose with a doubled comment sign, `##` or `;;` or `///`.
    pub in_remark: bool,
    /// Whether it follows code on its line.
    pub is_trailing: bool,
    /// Whether the line before or after it has a directive.
    pub is_beside_directive: bool,
    /// Whether the line before it is a comment that stops in the middle of a sentence.
    pub is_in_paragraph: bool,
}

impl<'a> Candidate<'a> {
    fn at(line: &'a [u8]) -> Option<Self> {
        let mut text = line;
        let leader = eat_while(&mut text, |byte| {
            !byte.is_ascii() || b" \t/*#;!-%@<{(".contains(&byte)
        });
        let word = str::from_utf8(eat_while(&mut { text }, is_word_byte)).ok()?;
        // `%NAME` and `@NAME` are code, while `% NAME` and `@ NAME` are comments.
        let is_code = matches!(leader.last(), Some(b'%' | b'@' | b'<' | b'{' | b'('))
            || leader.trim_ascii() == b"!" && !leader.ends_with(b" ");
        let is_word =
            word.starts_with(|first: char| first.is_ascii_alphanumeric()) && word.len() <= 100;
        (is_word && !is_code).then(|| Self {
            word,
            base: without_suffix(word).unwrap_or(word),
            text,
            in_comment: leader.iter().any(|byte| b"/*#;!-%@".contains(byte)),
            in_remark: matches!(leader.trim_ascii(), b"##" | b";;" | b"///"),
            is_trailing: false,
            is_beside_directive: false,
            is_in_paragraph: false,
        })
    }

    /// With its hyphen.
    pub(super) fn suffix(&self) -> &'a str {
        &self.word[self.base.len()..]
    }

    /// The rest of the line after the word.
    pub(super) fn tail(&self) -> &'a [u8] {
        &self.text[self.word.len()..]
    }

    pub(super) fn has_colon(&self) -> bool {
        matches!(self.tail(), [b':', rest @ ..] if !rest.starts_with(b":"))
            || self.tail().starts_with(b"{LITERAL}:")
    }

    pub(super) fn body(&self) -> &'a [u8] {
        let tail = self.tail();
        tail.strip_prefix(b":").unwrap_or(tail).trim_ascii()
    }

    /// Whether the body has a regex or a variable, and not just an attribute or a nested array.
    pub(super) fn has_block(&self) -> bool {
        let body = self.body();
        find_block(body).is_some_and(|at| match body[at..] {
            [b'[', _, first, ..] => first.is_ascii_uppercase() || b"#@$".contains(&first),
            [_, _, first, ..] => {
                b".[(^$".contains(&first)
                    || first.is_ascii_alphabetic() && body[at..].contains(&b'|')
            }
            _ => false,
        })
    }

    /// Whether the rest of the line reads as a sentence.
    pub(super) fn reads_as_prose(&self) -> bool {
        let body = lossy(self.body());
        let words = || {
            body.split_whitespace()
                .map(|word| word.trim_matches([',', '.', ';', '?', '!', '(', ')']))
        };
        let is_plain = |word: &&str| {
            !word.is_empty()
                && word
                    .chars()
                    .all(|letter| letter.is_alphabetic() || "'-".contains(letter))
        };
        let count = words().count();
        let is_wordy = words().filter(is_plain).count() * 3 >= count * 2;
        let connectives = words().filter(|word| is_connective(word)).count();
        let is_sentence = body.ends_with('.') && !body.ends_with("..") && (count >= 2 || is_wordy);
        !self.has_block()
            && (is_sentence || is_wordy && (count >= 5 || count >= 2 && connectives > 0))
    }

    /// Whether the rest of the line starts as an instruction does, and is no formula or remark.
    pub(super) fn reads_as_code(&self) -> bool {
        let body = lossy(self.body());
        let has_names = body.contains(['%', '@', '$', '"']);
        let has_operands = body
            .starts_with(|first: char| first.is_ascii_lowercase() || first == '.')
            && body.contains(|it: char| it.is_ascii_digit());
        !body.split_whitespace().any(is_connective)
            && (has_names || has_operands && !body.contains(['=', '(']))
    }
}

fn is_connective(word: &str) -> bool {
    CONNECTIVES
        .split_whitespace()
        .any(|it| it.eq_ignore_ascii_case(word))
}

/// The `A-B` of `A-B-NEXT`.
fn without_suffix(word: &str) -> Option<&str> {
    let (base, last) = word.rsplit_once('-')?;
    if !last.is_empty() && last.bytes().all(|byte| byte.is_ascii_digit()) {
        base.strip_suffix("-COUNT")
    } else {
        is_suffix(last).then_some(base)
    }
}

pub(super) fn is_suffix(word: &str) -> bool {
    SUFFIXES.iter().any(|(suffix, _)| *suffix == word)
}

pub(super) fn is_shouted(word: &str) -> bool {
    !word.bytes().any(|byte| byte.is_ascii_lowercase())
        && word.bytes().any(|byte| byte.is_ascii_uppercase())
}

/// The first word of the comment that follows the code of `line`.
fn trailing(line: &[u8]) -> Option<Candidate<'_>> {
    let is_leader = |&at: &usize| {
        line[at - 1].is_ascii_whitespace()
            && COMMENT_LEADERS
                .iter()
                .any(|leader| line[at..].starts_with(leader.as_bytes()))
    };
    let found = (1..line.len())
        .filter(is_leader)
        .take(4)
        .find_map(|at| Candidate::at(&line[at..]))?;
    Some(Candidate {
        is_trailing: true,
        ..found
    })
}

/// Whether `line` is a comment of several words, the last of which is one of a sentence.
fn stops_in_sentence(line: &[u8]) -> bool {
    let last = line
        .trim_ascii_end()
        .rsplit(|&byte| byte == b' ')
        .next()
        .unwrap_or_default();
    let last = last.strip_suffix(b",").unwrap_or(last);
    last.iter().all(u8::is_ascii_alphabetic)
        && Candidate::at(line)
            .is_some_and(|it| it.in_comment && !is_shouted(it.word) && it.reads_as_prose())
}

pub(super) fn all<'a>(text: &'a [u8], prefixes: &Prefixes) -> Vec<Candidate<'a>> {
    // Where each claimed line has its prefix, and whether that starts a directive and no comment.
    let mut claims = Scanner::new(text, &prefixes.check, &prefixes.comment)
        .map(|found| {
            found.map_or_else(
                |problem| (offset_in(text, problem.at), true),
                |it| (it.offset, it.head.is_some()),
            )
        })
        .peekable();
    let mut candidates: Vec<Candidate<'a>> = Vec::new();
    let mut previous: &[u8] = &[];
    let mut follows_directive = false;
    // Where those of the line before start.
    let mut latest = 0;
    for range in lines_in(text, 0..text.len()) {
        let line = &text[range.clone()];
        let claim =
            std::iter::from_fn(|| claims.next_if(|(offset, _)| *offset <= range.end)).last();
        let is_directive = claim.is_some_and(|(_, is_directive)| is_directive);
        for candidate in &mut candidates[latest..] {
            candidate.is_beside_directive |= is_directive;
        }
        latest = candidates.len();
        if claim.is_none() {
            let first = Candidate::at(line);
            let second = if first.as_ref().is_some_and(|it| it.in_comment) {
                None
            } else {
                trailing(line)
            };
            let is_marked = |it: &Candidate<'_>| {
                it.has_colon() || it.word.len() > 1 && (it.in_comment || is_shouted(it.word))
            };
            candidates.extend(first.into_iter().chain(second).filter(is_marked).map(|it| {
                Candidate {
                    is_beside_directive: follows_directive,
                    is_in_paragraph: !it.is_trailing
                        && is_shouted(it.word)
                        && stops_in_sentence(previous),
                    ..it
                }
            }));
        }
        previous = if claim.is_none() { line } else { &[] };
        follows_directive = is_directive;
    }
    candidates
}
