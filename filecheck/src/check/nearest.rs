//! Finds the input line that comes closest to a pattern that did not match, and how they differ.

use super::align::{Aligner, Alignment, Wants};
use super::event::Event;
use super::options::Options;
use super::posix::{Haystack, Searcher};
use super::text::{Input, lines_in, lossy, offset_in};

/// How much is compared: a failure must stay cheap however large the input is.
const MAX_LINES: usize = 400;
const MAX_LINE_LENGTH: usize = 400;
/// A line that is further than this from the pattern is not worth showing.
const MAX_DISTANCE: u32 = 800;

pub(super) struct Nearest {
    /// Where the likeness starts in the input.
    pub offset: usize,
    /// The pattern with its substitutions made, and each regex replaced by text that it accepts.
    pub expected: String,
    /// Whether the pattern matches `expected`, which it cannot if a regex found no such text.
    pub is_example: bool,
    pub actual: String,
}

/// `event` is that of a missing match.
pub(super) fn find(event: &Event<'_>, input: Haystack<'_>, options: &Options) -> Option<Nearest> {
    let values = event.substituted.iter().cloned().map(Some);
    let aligner = Aligner::new(&event.directive.pattern, values, options);
    let range = &event.range;
    let window = range.start..range.end.min(range.start + MAX_LINES * MAX_LINE_LENGTH);
    let lines = lines_in(input.exact, window).take(MAX_LINES);
    let lines = lines.map(|line| line.start..line.end.min(line.start + MAX_LINE_LENGTH));
    let closest = aligner.closest(input, lines).into_iter().next();
    let alignment = closest.filter(|it| it.distance <= MAX_DISTANCE)?;
    let expected = expected(&aligner, &alignment, event, input.exact);
    let actual = actual(&alignment, input.exact);
    Some(Nearest {
        offset: offset_in(input.exact, actual),
        expected: lossy(&expected[..expected.len().min(MAX_LINE_LENGTH)]).into_owned(),
        is_example: expected.len() <= MAX_LINE_LENGTH && matches(event, expected, options),
        actual: lossy(actual).into_owned(),
    })
}

fn expected(
    aligner: &Aligner<'_>,
    alignment: &Alignment,
    event: &Event<'_>,
    input: &[u8],
) -> Vec<u8> {
    let mut values = event.substituted.iter();
    let pairs = aligner.atoms.iter().zip(&alignment.facing);
    let parts = pairs.map(|(atom, facing)| match atom.wants {
        Wants::Value(_) => values.next().map_or(atom.written, Vec::as_slice),
        // When all agrees here, the fault lies with what a regex captured or where it is anchored.
        Wants::Regex(_) if facing.agrees && alignment.distance > 0 => &input[facing.range.clone()],
        _ => atom.written,
    });
    parts.collect::<Vec<_>>().concat().trim_ascii().to_vec()
}

/// The aligned text, widened to the blanks around it.
fn actual<'a>(alignment: &Alignment, input: &'a [u8]) -> &'a [u8] {
    let line = &alignment.line;
    if alignment.distance == 0 {
        return input[line.clone()].trim_ascii();
    }
    let span = alignment.span();
    let is_solid = |byte: &&u8| !byte.is_ascii_whitespace();
    let lead = input[line.start..span.start]
        .iter()
        .rev()
        .take_while(is_solid)
        .count();
    let tail = input[span.end..line.end]
        .iter()
        .take_while(is_solid)
        .count();
    input[span.start - lead..span.end + tail].trim_ascii()
}

fn matches(event: &Event<'_>, text: Vec<u8>, options: &Options) -> bool {
    let mut values = event.substituted.clone();
    if options.ignore_case {
        values
            .iter_mut()
            .for_each(|value| value.make_ascii_lowercase());
    }
    let text = Input::new(String::new(), text, options);
    let found = Searcher::new(&event.directive.pattern.regex, &values).find(text.haystack());
    matches!(found, Ok(Some(_)))
}
