//! What can be wrong with a message, judged from the message and its input alone.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::template::own_words;
use super::tool::Observation;
use crate::expect::{Diagnostic, Severity};

/// The longest message, in bytes, that is not enormous.
const MAX_MESSAGE: usize = 1000;
/// How many errors make a cascade: at one position, with one wording on one line, and in all.
const CASCADE_AT_ONE_POSITION: usize = 3;
const CASCADE_OF_ONE_MESSAGE: usize = 5;
const CASCADE_IN_ALL: usize = 10;
const QUOTED_LINES: usize = 6;
/// The widest that a tool may count a tab.
const TAB_WIDTH: usize = 8;

/// Text that has no place in a message, unless it comes from the input.
static STRAY_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let placeholder =
        r"\$?\{\{?(?:\d{1,2}|[a-z_]{1,30})?(?::#?\?)?\}\}?|%(?:l{0,2}|z)[sdu]\b|%\(\w+\)s|\(null\)";
    let debug = r#"\b(?:Some|Ok|Err)\(|\b[A-Z][a-z]\w*(?: \{ \w+: |\(["\d]|\(\w+=)|\b0x[0-9a-f]{9,16}\b|<<[A-Z][A-Z ]+>>|\[object Object\]| object at 0x"#;
    let made_up = r"\b__[a-z_]*\d+\b|\b[A-Za-z_]\w*\$\w+|\b_*(?:tmp|temp|anon|gensym|unnamed)[._#]?\d+\b|\b_Z[N\d]\w{4,}";
    Regex::new(&format!("(?-u)({placeholder})|({debug})|({made_up})"))
        .expect("the built-in pattern is valid")
});
static DEBUG_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:\[?(?:DEBUG|TRACE|DBG)[\]: ]|\[\S+\.rs:\d+(?::\d+)?\] ).*")
        .expect("the built-in pattern is valid")
});

/// A flaw's name, and the diagnostic that has it.
pub(super) type Flaw<'a> = (&'static str, &'a Diagnostic);

pub(super) fn first_flaw<'a>(observation: &'a Observation, input: &[u8]) -> Option<Flaw<'a>> {
    let messages = || primary_messages(&observation.diagnostics);
    let errors: Vec<&Diagnostic> = messages()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .collect();
    let own_flaw = |diagnostic| Some((flaw_of(diagnostic, input)?, diagnostic));
    let unfixed = || {
        Some((
            "a suggested fix leaves the error",
            observation.diagnostics.get(observation.unfixed?)?,
        ))
    };
    messages()
        .find_map(own_flaw)
        .or_else(|| repetition(&errors, input))
        .or_else(unfixed)
}

/// Errors and warnings, without closing summaries such as "aborting due to 2 previous errors".
pub(super) fn primary_messages(diagnostics: &[Diagnostic]) -> impl Iterator<Item = &Diagnostic> {
    let summaries = [
        "previous error",
        "aborting",
        "could not compile",
        "errors",
        "warnings",
        "emitted",
        "compilation",
        "failed with",
    ];
    let is_summary = move |diagnostic: &Diagnostic| {
        diagnostic.line.is_none()
            && summaries
                .iter()
                .any(|words| diagnostic.message.contains(words))
    };
    let primary = diagnostics
        .iter()
        .filter(|diagnostic| matches!(diagnostic.severity, Severity::Error | Severity::Warning));
    primary
        .enumerate()
        .filter(move |(index, diagnostic)| *index == 0 || !is_summary(diagnostic))
        .map(|(_, diagnostic)| diagnostic)
}

/// A line of tracing that the tool left switched on.
pub(super) fn debug_line<'a>(output: &'a str, input: &[u8]) -> Option<&'a str> {
    DEBUG_LINE
        .find_iter(output)
        .map(|line| line.as_str())
        .find(|line| memmem::find(input, line.as_bytes()).is_none())
}

fn flaw_of(diagnostic: &Diagnostic, input: &[u8]) -> Option<&'static str> {
    let message = own_words(&diagnostic.message);
    if message.len() > MAX_MESSAGE {
        return Some("enormous");
    }
    let Some(line) = diagnostic.line else {
        return Some("no position");
    };
    let source_line = line.checked_sub(1).and_then(|index| {
        input
            .split(|&byte| byte == b'\n')
            .chain([&b""[..]])
            .nth(index)
    });
    if diagnostic.file.is_none()
        && is_outside(diagnostic, source_line, input)
        && !has_own_numbering(input)
    {
        return Some("position outside the file");
    }
    // A message may quote a statement that goes on below its line.
    let statement = input
        .split(|&byte| byte == b'\n')
        .skip(line.saturating_sub(1))
        .take(QUOTED_LINES);
    stray_text(message, statement, input)
}

/// Whether a tool may count the lines of `input` differently.
fn has_own_numbering(input: &[u8]) -> bool {
    let is_lone_return = |pair: &[u8]| pair[0] == b'\r' && pair[1] != b'\n';
    memmem::find(input, b"#line").is_some() || input.windows(2).any(is_lone_return)
}

fn is_outside(diagnostic: &Diagnostic, line: Option<&[u8]>, input: &[u8]) -> bool {
    let Some(line) = line else {
        return true;
    };
    // An error at the end of the input may name the line after the last, but no later one.
    let is_past_end = input.ends_with(b"\n")
        && diagnostic.line > Some(memchr::memchr_iter(b'\n', input).count() + 1);
    // A tool may show a byte that is not text as a replacement character, or as `<U+0000>`.
    let width: usize = line
        .iter()
        .map(|&byte| {
            if byte.is_ascii_graphic() || byte == b' ' {
                1
            } else {
                TAB_WIDTH
            }
        })
        .sum();
    is_past_end || diagnostic.column.is_some_and(|column| column > width + 2)
}

fn stray_text<'a>(
    message: &str,
    statement: impl Iterator<Item = &'a [u8]>,
    input: &[u8],
) -> Option<&'static str> {
    if !STRAY_TEXT.is_match(message) {
        return None;
    }
    let squeeze = |text: &[u8]| -> Vec<u8> {
        text.iter()
            .copied()
            .filter(|byte| !byte.is_ascii_whitespace())
            .collect()
    };
    let (line, input) = (statement.flat_map(squeeze).collect(), squeeze(input));
    STRAY_TEXT.captures_iter(message).find_map(|found| {
        let whole = found.get(0)?;
        let before = &message[..whole.start()];
        let is_quoted = before.matches(['\'', '`', '"', '‘', '’']).count() % 2 == 1;
        let is_placeholder = found.get(1).is_some();
        let source = if is_placeholder && !is_quoted {
            &line
        } else {
            &input
        };
        let is_syntax = is_placeholder
            && is_quoted
            && ["expected", "write", "use ", "like", "such as", "format"]
                .iter()
                .any(|word| before.contains(word));
        // MLIR writes properties and floats so, and C compilers have types with such names.
        let is_notation = before.ends_with('<') && message[whole.end()..].starts_with('>')
            || message[whole.end()..].starts_with(" : f")
            || ["__int", "__uint", "__float", "__fp", "__bf", "__m"].contains(
                &whole
                    .as_str()
                    .trim_end_matches(|c: char| c.is_ascii_digit()),
            );
        // An outer brace may belong to something else.
        let core = whole.as_str().replace("{{", "{").replace("}}", "}");
        if is_syntax || is_notation || memmem::find(source, &squeeze(core.as_bytes())).is_some() {
            return None;
        }
        let names = ["unfilled placeholder", "debug output", "compiler-made name"];
        names
            .into_iter()
            .zip(found.iter().skip(1))
            .find_map(|(name, group)| group.map(|_| name))
    })
}

fn repetition<'a>(errors: &[&'a Diagnostic], input: &[u8]) -> Option<Flaw<'a>> {
    let [first, _, ..] = *errors else {
        return None;
    };
    let place = |error: &'a Diagnostic| (error.file.as_deref(), error.line, error.column);
    let mut sorted = errors.to_vec();
    sorted.sort_by_key(|error| (place(error), &error.message));
    if let Some(same) = sorted
        .chunk_by(|one, other| one == other)
        .find(|same| same.len() > 1 && (same[0].column.is_some() || same.len() > 2))
    {
        return Some(("repeated", same[0]));
    }
    let mut piles = sorted.chunk_by(|one, other| place(one) == place(other));
    if let Some(pile) =
        piles.find(|pile| pile.len() >= CASCADE_AT_ONE_POSITION && pile[0].column.is_some())
    {
        return errors
            .iter()
            .find(|error| place(error) == place(pile[0]))
            .map(|error| ("cascade", *error));
    }
    // The same mistake made many times is no cascade, so the wording must outnumber its causes.
    let lines = input
        .split(|&byte| byte == b'\n')
        .filter(|line| !line.trim_ascii().is_empty())
        .count();
    let tokens = || super::tokens::tokens(input).len();
    sorted.sort_by_key(|error| &error.message);
    let mut wordings = sorted.chunk_by(|one, other| one.message == other.message);
    let is_many = |same: &[&Diagnostic]| {
        same.len() >= CASCADE_IN_ALL
            || same
                .windows(CASCADE_OF_ONE_MESSAGE)
                .any(|run| run[0].line == run[run.len() - 1].line)
    };
    if let Some(same) = wordings.find(|same| is_many(same) && !is_made_often(same, input)) {
        return Some(("cascade", same[0]));
    }
    let is_flood =
        errors.len() >= CASCADE_IN_ALL && errors.len() > lines && errors.len() * 2 > tokens();
    is_flood.then_some(("cascade", first))
}

/// Whether errors with one wording each point at a copy of the same text.
fn is_made_often(errors: &[&Diagnostic], input: &[u8]) -> bool {
    let first_byte = |error: &Diagnostic| {
        let line = input
            .split(|&byte| byte == b'\n')
            .nth(error.line?.checked_sub(1)?)?;
        line.get(error.column?.checked_sub(1)?).copied()
    };
    let first = first_byte(errors[0]);
    first.is_some()
        && errors
            .iter()
            .take(CASCADE_OF_ONE_MESSAGE)
            .all(|error| first_byte(error) == first)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flaw(input: &str, errors: impl Iterator<Item = (usize, usize)>) -> Option<&'static str> {
        let error = |(line, column)| Diagnostic {
            column: Some(column),
            ..Diagnostic::new(Severity::Error, Some(line), "bad")
        };
        let observation = Observation {
            diagnostics: errors.map(error).collect(),
            ..Observation::ended(crate::process::Ending::Exit(1))
        };
        first_flaw(&observation, input.as_bytes()).map(|(name, _)| name)
    }

    #[test]
    fn separate_mistakes_are_no_cascade() {
        let unlike: String = ('a'..='l')
            .map(|letter| format!("{letter} = 1\n"))
            .collect();
        assert_eq!(flaw(&unlike, (1..=6).map(|line| (line, 1))), None);
        assert_eq!(flaw(&unlike, (1..=12).map(|line| (line, 5))), None);
        assert_eq!(
            flaw(&unlike, (1..=12).map(|line| (line, 1))),
            Some("cascade")
        );
        assert_eq!(
            flaw(&unlike, (1..=5).map(|column| (1, column))),
            Some("cascade")
        );
    }

    #[test]
    fn notation_is_no_stray_text() {
        let flaw = |message| stray_text(message, std::iter::empty(), b"");
        assert_eq!(flaw("has op <{nowait}> of type __int128"), None);
        assert_eq!(flaw("has 0x4170000010000000 : f64"), None);
        assert_eq!(
            stray_text("has {a = {}}", [&b"a = { }, b"[..]].into_iter(), b""),
            None
        );
        assert_eq!(flaw("format ‘%d’ expects an int"), None);
        assert_eq!(flaw("has op {nowait}"), Some("unfilled placeholder"));
        assert_eq!(flaw("has type __tmp128"), Some("compiler-made name"));
    }

    #[test]
    fn the_end_of_the_input_is_inside_it() {
        assert_eq!(flaw("ab\n", [(1, 3), (2, 1)].into_iter()), None);
        for renumbered in ["a\rb\rc\r", "#line 3\na"] {
            assert_eq!(flaw(renumbered, [(3, 1)].into_iter()), None);
        }
        for outside in [(3, 1), (1, 40)] {
            assert_eq!(
                flaw("ab\n", [outside].into_iter()),
                Some("position outside the file")
            );
        }
    }
}
