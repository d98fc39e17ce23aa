//! Turns a message into its template, by blanking the names, numbers, types and paths in it.

use std::sync::LazyLock;

use regex::Regex;

/// What stands for a blanked part.
pub(super) const HOLE: char = '_';

/// Longer templates are cut here, as are the messages that they are made from.
const MAX_LENGTH: usize = 160;
const MAX_WORD: usize = 30;

/// Words after which a quotation is part of the wording: `expected ')'`, ``called `unwrap()` ``.
const BEFORE_FIXED_MARKS: [&str; 2] = ["expected", "missing"];
const BEFORE_FIXED_CODE: [&str; 5] = ["called", "assertion", "Assertion", "on a", "on an"];

/// The start of an op as MLIR prints it: `%0 = `, `%0:2 = ` or `"toy.end"(`.
static PRINTED_OP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u) (?:%[\w$.-]+(?::\d+)?(?:, %[\w$.-]+)* = |"[\w$.]+"\()"#)
        .expect("the built-in pattern is valid")
});

/// A message without the op that it may go on to print, on its line or below.
pub(super) fn own_words(message: &str) -> &str {
    &message[..PRINTED_OP
        .find(message)
        .map_or(message.len(), |op| op.start())]
}

/// The words of a name such as `emitOpError` or `span_err`, in lower case.
pub(super) fn subwords(name: &str) -> impl Iterator<Item = String> {
    let is_joined = |a: &u8, b: &u8| !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
    let parts = name.split(|it: char| !it.is_alphanumeric());
    let words = parts.flat_map(move |part| part.as_bytes().chunk_by(is_joined));
    words.map(|word| String::from_utf8_lossy(word).to_ascii_lowercase())
}

pub(super) fn template(message: &str) -> String {
    let mut out = String::new();
    let mut rest = own_words(message).lines().next().unwrap_or_default().trim();
    while let Some(first) = rest.chars().next().filter(|_| out.len() < MAX_LENGTH) {
        let starts_word = !out.ends_with(|last: char| last.is_alphanumeric());
        let length = if let Some(length) = quotation(rest).filter(|_| starts_word) {
            write_quotation(&mut out, &rest[..length]);
            length
        } else if let Some(length) = word(rest) {
            let text = &rest[..length];
            let arguments = bracketed(&rest[length..], '<', '>').unwrap_or(0);
            let is_suggestion = out.ends_with("id you mean ");
            if arguments == 0 && is_plain(text) && !is_stutter(&out, text) && !is_suggestion {
                out += text
            } else {
                write_hole(&mut out)
            }
            length + arguments
        } else {
            if !first.is_whitespace() {
                out.push(if first.is_control() { '?' } else { first });
            } else if rest.starts_with("  ") && !starts_word {
                // An empty name stood here.
                out += " _ ";
            } else if !out.ends_with(' ') {
                out.push(' ');
            }
            first.len_utf8()
        };
        rest = &rest[length..];
        fold_brackets(&mut out);
    }
    out.trim_end().to_owned()
}

/// The words and holes of a template.
pub(super) fn words(template: &str) -> impl Iterator<Item = &str> {
    template
        .split(|character: char| !character.is_alphanumeric() && character != HOLE)
        .filter(|word| !word.is_empty())
}

fn write_quotation(out: &mut String, quoted: &str) {
    let before = out.trim_end();
    let mut characters = quoted.chars();
    let (opener, closer) = (
        characters.next().unwrap_or('`'),
        characters.next_back().unwrap_or('`'),
    );
    let inner = characters.as_str();
    let is_mark = inner.len() <= 3
        && inner
            .chars()
            .all(|character| character.is_ascii_punctuation());
    let continues_list = [" or", ","].iter().any(|link| {
        before
            .strip_suffix(link)
            .is_some_and(|earlier| earlier.ends_with(closer))
    });
    if is_mark && (continues_list || BEFORE_FIXED_MARKS.iter().any(|word| before.ends_with(word))) {
        *out += quoted;
    } else if opener == '`' && BEFORE_FIXED_CODE.iter().any(|word| before.ends_with(word)) {
        *out += &format!("`{}`", without_numbers(inner));
    } else {
        write_hole(out);
    }
}

/// Source code with only its numbers and quoted values blanked, since its names are fixed.
pub(super) fn without_numbers(code: &str) -> String {
    let mut out = String::new();
    for (index, part) in code.split('"').enumerate() {
        let pieces = part
            .split_inclusive(|character: char| !character.is_alphanumeric() && character != '_');
        for piece in pieces.take(if index % 2 == 0 { MAX_LENGTH } else { 0 }) {
            let end = piece.trim_start_matches(|character: char| {
                character.is_alphanumeric() || character == '_'
            });
            if piece.starts_with(|character: char| character.is_ascii_digit()) {
                out.push(HOLE);
                out += end;
            } else {
                out += piece;
            }
        }
        // The text of `assert(x && "why")` tells assertions apart as well as its code does.
        if index % 2 == 1 {
            out += &format!("\"{}\"", template(part));
        }
    }
    out.truncate(out.floor_char_boundary(MAX_LENGTH));
    out
}

/// Writes a hole, unless one stands just before: lists of any length give the same template.
fn write_hole(out: &mut String) {
    let before = out.trim_end_matches([' ', ',', ':', '-', '+', '*', '>', '.', '?']);
    if before.ends_with(HOLE) {
        out.truncate(before.len());
    } else {
        // A sign, or the first dot of `../`, is part of what is blanked.
        if out.ends_with(['-', '+', '.']) && !out[..out.len() - 1].ends_with(char::is_alphanumeric)
        {
            out.pop();
        }
        out.push(HOLE);
    }
}

/// Makes `(_)` and `[_]` holes themselves.
fn fold_brackets(out: &mut String) {
    if ["(_)", "[_]", "<_>"]
        .iter()
        .any(|group| out.ends_with(group))
    {
        out.truncate(out.len() - 3);
        write_hole(out);
    }
}

/// Whether `word` only repeats the one before it, as in a message that ran away.
fn is_stutter(out: &str, word: &str) -> bool {
    let before = out.trim_end_matches([' ', ',', HOLE]);
    before
        .strip_suffix(word)
        .is_some_and(|earlier| earlier.ends_with(' '))
}

/// The length of the quotation that `text` starts with.
fn quotation(text: &str) -> Option<usize> {
    let closers: &[char] = match text.chars().next()? {
        '\'' => &['\''],
        '"' => &['"'],
        '`' => &['`', '\''],
        '‘' => &['’'],
        '“' => &['”'],
        _ => return None,
    };
    // A closing quote is not followed by more of a word, or by a second one as in `'''`.
    let is_end = |&(at, quote): &(usize, &str)| {
        at > 0
            && !text[at + quote.len()..]
                .starts_with(|next: char| next.is_alphanumeric() || quote.starts_with(next))
    };
    let end = closers
        .iter()
        .find_map(|closer| text.match_indices(*closer).find(is_end));
    end.map(|(at, quote)| at + quote.len())
}

/// The length of the word, name, number or path that `text` starts with.
fn word(text: &str) -> Option<usize> {
    let is_inner = |character: char| character.is_alphanumeric() || "_$/\\".contains(character);
    let mut characters = text.char_indices().peekable();
    let mut end = 0;
    while let Some((at, character)) = characters.next() {
        let leads_on = characters.peek().is_some_and(|(_, next)| is_inner(*next));
        let is_joint = if at == 0 { "%@^#!~." } else { ".#" }.contains(character)
            || character == '-' && text[..at].contains('/');
        if !(is_inner(character) || is_joint && leads_on) {
            break;
        }
        end = at + character.len_utf8();
    }
    text[..end]
        .contains(|character: char| character.is_alphanumeric() || character == '_')
        .then_some(end)
}

/// Whether a word could be one of the message's own.
fn is_plain(word: &str) -> bool {
    word.len() <= MAX_WORD && word.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// The length of the balanced group that `text` starts with.
fn bracketed(text: &str, opener: char, closer: char) -> Option<usize> {
    text.strip_prefix(opener)?;
    let mut depth = 0_usize;
    let mut brackets = text
        .match_indices([opener, closer])
        .filter(|(at, _)| !text[..*at].ends_with('-'));
    let closing = brackets.find(|(_, bracket)| {
        depth = if bracket.starts_with(opener) {
            depth + 1
        } else {
            depth - 1
        };
        depth == 0
    });
    Some(closing.map_or(text.len(), |(at, _)| at + 1))
}

#[cfg(test)]
mod tests {
    use super::template;

    #[test]
    fn what_varies_is_blanked() {
        for (message, expected) in [
            ("use of undeclared name '%arg0'", "use of undeclared name _"),
            (
                "‘x’ undeclared (first use in this function)",
                "_ undeclared (first use in this function)",
            ),
            (
                "can't store -12 in i8 at 0x7ffe12",
                "can't store _ in _ at _",
            ),
            ("cannot open /tmp/a-b/c.txt.", "cannot open _."),
            (
                "wanted vector<4x[2]xf32>, got (i32, f32) -> i1",
                "wanted _, got _",
            ),
            (
                "operand #1 of `a b` has shape [1, 2, 3]",
                "operand _ of _ has shape _",
            ),
            (
                "expected ')' or ',' but found ';'",
                "expected ')' or ',' but found _",
            ),
            (
                "called `Option::unwrap()` on a `None` value",
                "called `Option::unwrap()` on a `None` value",
            ),
            ("cannot open ../x/y for +5", "cannot open _ for _"),
            (
                "no name  here; did you mean width?",
                "no name _ here; did you mean _?",
            ),
            (
                "no end, has %0:2 = \"a.b\"(%x) <{fast}> : (i8) -> i1",
                "no end, has",
            ),
            ("no end, has \"a.b\"() : () -> ()", "no end, has"),
            ("bad character '''\nsecond line", "bad character _"),
        ] {
            assert_eq!(template(message), expected);
        }
    }

    #[test]
    fn a_runaway_message_has_one_template_at_any_length() {
        for filler in ["x", "blah ", "1, "] {
            let message = |count| format!("too big: {}", filler.repeat(count));
            assert_eq!(template(&message(500)), template(&message(9001)));
        }
    }
}
