//! Reads the annotations of a chunk and works out which line each one means.

use super::annotation::{Spelling, Target};
use super::keyword::{self, Keyword};
use super::text::Text;
use super::{Annotation, Chunk, Malformed, foreign};

/// What may follow an annotation, because it closes the comment.
const COMMENT_CLOSERS: [&str; 8] = ["*/", "-->", "*)", "-}", "|#", "=#", "#>", "]]"];
const OUTSIDE: &str = "points outside the file, or across a split marker";
const PLACES: &str = "a place is `@below`, `@above`, `@+N`, `@-N`, `@unknown` or `@FILE:LINE`";

/// The annotations in `chunk`, and the attempts at one that cannot be read.
pub fn annotations(chunk: &Chunk<'_>) -> (Vec<Annotation>, Vec<Malformed>) {
    let mut found = Vec::new();
    let mut lines = Lines {
        first: chunk.first_line,
        last: chunk.last_line(),
        code: Vec::new(),
    };
    let mut malformed = Vec::new();
    let mut offset = chunk.offset;
    for (number, line) in (chunk.first_line..).zip(chunk.text.split('\n')) {
        let foreign = foreign::rustc(line).or_else(|| foreign::prefixed(line));
        let keyword = keyword::find(line).filter(|_| foreign.is_none());
        malformed.extend(foreign.map(|(at, problem)| Malformed::new(number, at, problem)));
        if !keyword
            .as_ref()
            .is_some_and(|it| keyword::is_only_comment(&line[..it.start]))
        {
            lines.code.push(number);
        }
        found.extend(keyword.map(|keyword| (number, offset, line, keyword)));
        offset += line.len() + 1;
    }
    let mut annotations = Vec::new();
    for (number, offset, line, keyword) in found {
        let (before, written) = line.split_at(keyword.start);
        let mut parser = Parser {
            line,
            position: keyword.start,
            number,
            lines: &lines,
        };
        match parser.annotation(keyword) {
            Ok(annotation) => annotations.push(Annotation {
                comment: offset + keyword::comment_start(before)..offset + line.trim_end().len(),
                ..annotation
            }),
            Err(mut problem) => {
                if !problem.ends_with(OUTSIDE) && foreign::is_clang(written) {
                    problem += &format!(" ({})", foreign::CLANG);
                }
                malformed.push(Malformed::new(number, parser.position, problem));
            }
        }
    }
    malformed.sort_by_key(|it| it.line);
    (annotations, malformed)
}

struct Lines {
    first: usize,
    last: usize,
    /// The lines that `@below` and `@above` stop at: all but those with only an annotation.
    code: Vec<usize>,
}

/// After an error, `position` is at the part that caused it.
struct Parser<'a> {
    line: &'a str,
    position: usize,
    number: usize,
    lines: &'a Lines,
}

impl<'a> Parser<'a> {
    fn annotation(&mut self, keyword: Keyword) -> Result<Annotation, String> {
        let (severity, has_regexes) = keyword.meaning?;
        self.position = keyword.end;
        let code = self.code()?;
        let place_start = self.position;
        let target = self.place()?;
        let place = self.line[place_start..self.position].trim().to_owned();
        let (spelling, written) = self.delimited_text()?;
        let text = if has_regexes {
            Text::with_regexes(written)?
        } else {
            Text::plain(written)
        };
        self.position += written.len() + "<<>>".len();
        let columns = keyword.start..self.position;
        let trailing = self.skip_spaces().trim_end();
        if !trailing.is_empty() && !COMMENT_CLOSERS.contains(&trailing) {
            return Err("nothing may follow the text; move it to a line of its own".to_owned());
        }
        Ok(Annotation {
            code,
            place,
            columns,
            ..Annotation::new(self.number, severity, target, text, spelling)
        })
    }

    fn skip_spaces(&mut self) -> &'a str {
        let rest = self.line[self.position..].trim_start();
        self.position = self.line.len() - rest.len();
        rest
    }

    fn code(&mut self) -> Result<Option<String>, String> {
        let Some(opened) = self.skip_spaces().strip_prefix('[') else {
            return Ok(None);
        };
        let (code, _) = opened
            .split_once(']')
            .ok_or("the code has no closing `]`")?;
        if code.is_empty() || code.contains(char::is_whitespace) {
            return Err("a code is one word, as in `expected-error[E0001]`".to_owned());
        }
        self.position += code.len() + "[]".len();
        Ok(Some(code.to_owned()))
    }

    fn place(&mut self) -> Result<Target, String> {
        let Some(rest) = self.skip_spaces().strip_prefix('@') else {
            return Ok(Target::Line(self.number));
        };
        let quoted = rest
            .strip_prefix('"')
            .and_then(|path| path.find('"'))
            .map_or(0, |at| at + 2);
        let length = rest[quoted..].find(|c: char| c.is_whitespace() || c == '<' || c == '{');
        let place = &rest[..length.map_or(rest.len(), |length| quoted + length)];
        let target = self.resolve(place)?;
        self.position += "@".len() + place.len();
        Ok(target)
    }

    fn resolve(&self, place: &str) -> Result<Target, String> {
        let code = &self.lines.code;
        let line = match place {
            "" => return Err(format!("no space may follow `@`; {PLACES}")),
            "unknown" => return Ok(Target::Unknown),
            "below" => code
                .get(code.partition_point(|&line| line <= self.number))
                .copied(),
            "above" => code[..code.partition_point(|&line| line < self.number)]
                .last()
                .copied(),
            _ => match place.parse::<isize>() {
                Ok(offset) if place.starts_with(['+', '-']) => {
                    self.number.checked_add_signed(offset)
                }
                Ok(_) => {
                    return Err(format!(
                        "`@{place}` needs a sign; did you mean `@+{place}`?"
                    ));
                }
                Err(_) => return other_file(place).ok_or_else(|| unknown_place(place)),
            },
        };
        line.filter(|line| (self.lines.first..=self.lines.last).contains(line))
            .map(Target::Line)
            .ok_or_else(|| format!("`@{place}` {OUTSIDE}"))
    }

    fn delimited_text(&mut self) -> Result<(Spelling, &'a str), String> {
        let rest = self.skip_spaces();
        let spelling = match rest.get(..2) {
            Some("<<") => Spelling::Angles,
            Some("{{") => Spelling::Braces,
            _ if rest.starts_with(|first: char| first.is_ascii_digit()) => {
                return Err(
                    "counts are not supported: write one annotation for each diagnostic".to_owned(),
                );
            }
            _ => return Err("the message text must follow, as `<<text>>` or `{{text}}`".to_owned()),
        };
        let (open, close) = spelling.delimiters();
        let Some((text, _)) = rest[open.len()..].rsplit_once(close) else {
            return Err(format!(
                "the text opens with `{open}` and has no `{close}` on this line"
            ));
        };
        if text.trim().is_empty() {
            return Err("the text is empty, so any message would do".to_owned());
        }
        if text.split(close).skip(1).any(|after| {
            after
                .trim_start_matches([' ', '/'])
                .starts_with("expected-")
        }) {
            return Err("a line holds one annotation; stack them above, with `@below`".to_owned());
        }
        Ok((spelling, text))
    }
}

fn other_file(place: &str) -> Option<Target> {
    let (path, line) = place.rsplit_once(':')?;
    let line = if line == "*" {
        None
    } else {
        Some(line.parse().ok()?)
    };
    let path = path.trim_matches('"');
    (!path.is_empty() && path != "*").then(|| Target::File {
        path: path.to_owned(),
        line,
    })
}

fn unknown_place(place: &str) -> String {
    let is_near = |known: &&str| strsim::osa_distance(&place.to_lowercase(), known) <= 2;
    match ["below", "above", "unknown"].into_iter().find(is_near) {
        Some(known) => format!("`@{place}` is not a place; did you mean `@{known}`?"),
        None => format!("`@{place}` is not a place; {PLACES}"),
    }
}
