//! One file, reduced to what decides which annotations are in force and what they mean.

use std::ops::Range;
use std::path::PathBuf;

use super::lexer::{self, Token};
use super::parse::{self, Expectation, Place, Written};
use crate::expect::annotation::{Spelling, Target};
use crate::expect::lines::Lines;
use crate::expect::{Annotation, Chunk, Comment, Malformed, foreign};

/// Offsets count from the top of the whole file.
pub(super) struct Source {
    /// Canonical.
    pub(super) path: PathBuf,
    pub(super) is_header: bool,
    pub(super) lines: Lines,
    /// Where clang puts a place that is beyond the end.
    last_line: usize,
    /// In the order in which the preprocessor comes to them.
    pub(super) items: Vec<Item>,
}

pub(super) enum Item {
    Annotated(Annotated),
    Directive(Directive),
    /// `#line`, or a line marker: the line `from` is called `number`, in the file called `name`.
    Renumbering {
        from: usize,
        number: usize,
        name: Option<String>,
    },
    /// Runs over several lines, and is a macro call if `name` is a macro there.
    Call {
        name: String,
        bytes: Range<usize>,
        has_directive: bool,
    },
}

/// A comment with annotations or markers.
pub(super) struct Annotated {
    pub(super) bytes: Range<usize>,
    pub(super) markers: Vec<String>,
    pub(super) annotations: Vec<Written>,
    pub(super) foreign: Option<(usize, String)>,
}

pub(super) struct Directive {
    pub(super) name: String,
    pub(super) operands: String,
    /// The index of the source that it includes, if that was found.
    pub(super) included: Option<usize>,
}

impl Directive {
    /// How it changes the depth of conditionals, if it belongs to one.
    pub(super) fn nesting(&self) -> Option<isize> {
        match self.name.as_str() {
            "if" | "ifdef" | "ifndef" => Some(1),
            "else" | "elif" | "elifdef" | "elifndef" => Some(0),
            "endif" => Some(-1),
            _ => None,
        }
    }

    pub(super) fn is_inclusion(&self) -> bool {
        matches!(self.name.as_str(), "include" | "import")
    }

    /// What it includes, with its quotes or angle brackets, unless a macro gives the name.
    pub(super) fn header_name(&self) -> Option<&str> {
        let closer = match self
            .operands
            .bytes()
            .next()
            .filter(|_| self.is_inclusion())?
        {
            b'"' => '"',
            b'<' => '>',
            _ => return None,
        };
        Some(&self.operands[..self.operands[1..].find(closer)? + 2])
    }

    /// The macro that it defines, and whether that takes arguments.
    pub(super) fn definition(&self) -> Option<(&str, bool)> {
        let (name, rest) = split_name(&self.operands);
        (self.name == "define").then(|| (name, rest.starts_with('(')))
    }
}

impl Source {
    pub(super) fn new(
        path: PathBuf,
        chunk: &Chunk<'_>,
        comment: &Comment,
        is_header: bool,
    ) -> Self {
        let lines = Lines::of(chunk);
        let tokens = match comment.opener.as_str() {
            "//" | "/*" => lexer::tokens(chunk.text),
            opener => lexer::line_comments(chunk.text, opener),
        };
        let shifted = |range: Range<usize>| chunk.offset + range.start..chunk.offset + range.end;
        let mut items = Vec::new();
        // The comments on `#else` and `#endif` are read even after a branch that is skipped.
        let mut postponed: Vec<Vec<Item>> = Vec::new();
        for token in tokens {
            match token {
                Token::Comment(range) => items.extend(
                    Annotated::new(&chunk.text[range.clone()], shifted(range)).map(Item::Annotated),
                ),
                Token::Call {
                    name,
                    end,
                    has_directive,
                } => items.push(Item::Call {
                    has_directive,
                    bytes: shifted(name.start..end + 1),
                    name: chunk.text[name].to_owned(),
                }),
                Token::Directive(range) => {
                    let bytes = shifted(range.clone());
                    let item = directive(&chunk.text[range], lines.number_at(bytes.end) + 1);
                    let nesting = match &item {
                        Item::Directive(directive) => directive.nesting(),
                        _ => None,
                    };
                    if let (Some(..=0), Some(waiting)) = (nesting, postponed.last_mut()) {
                        let is_inside = |it: &&Item| matches!(it, Item::Annotated(annotated) if annotated.bytes.start >= bytes.start);
                        let inside = items.iter().rev().take_while(is_inside).count();
                        waiting.extend(items.drain(items.len() - inside..));
                    }
                    items.push(item);
                    match nesting {
                        Some(1) => postponed.push(Vec::new()),
                        Some(-1) => items.extend(postponed.pop().unwrap_or_default()),
                        _ => {}
                    }
                }
            }
        }
        items.extend(postponed.into_iter().flatten());
        let last_line = lines.number_at((chunk.offset + chunk.text.len()).saturating_sub(1));
        Source {
            path,
            is_header,
            lines,
            last_line,
            items,
        }
    }

    pub(super) fn comments(&self) -> impl Iterator<Item = &Annotated> {
        self.items.iter().filter_map(|item| match item {
            Item::Annotated(annotated) => Some(annotated),
            _ => None,
        })
    }

    pub(super) fn directives(&self) -> impl Iterator<Item = &Directive> {
        self.items.iter().filter_map(|item| match item {
            Item::Directive(directive) => Some(directive),
            _ => None,
        })
    }

    fn name(&self) -> Option<String> {
        self.is_header
            .then(|| self.path.to_string_lossy().into_owned())
    }

    pub(super) fn target(&self, line: usize) -> Target {
        let line = if line > self.lines.last() {
            self.last_line
        } else {
            line
        };
        self.name().map_or(Target::Line(line), |path| Target::File {
            path,
            line: Some(line),
        })
    }

    /// The target of a place that is a number, unless it lies above the file.
    pub(super) fn numbered_target(&self, annotated: &Annotated, place: &Place) -> Option<Target> {
        let line = match *place {
            Place::Offset(offset) => self
                .lines
                .number_at(annotated.bytes.start)
                .checked_add_signed(offset)?,
            Place::Line(line) => line,
            _ => return None,
        };
        (line > 0).then(|| self.target(line))
    }

    pub(super) fn annotation(
        &self,
        annotated: &Annotated,
        written: &Written,
        wish: &Expectation,
        target: Target,
    ) -> Annotation {
        let (line, columns) = self.position(annotated, &written.bytes);
        Annotation {
            file: self.name(),
            origin: self.lines.number_at(annotated.bytes.start),
            prefix: written.prefix.clone(),
            place: wish.written_place.clone(),
            count: wish.count.clone(),
            columns,
            comment: annotated.bytes.clone(),
            ..Annotation::new(
                line,
                wish.severity,
                target,
                wish.text.clone(),
                Spelling::Clang,
            )
        }
    }

    /// `bytes` lie within `annotated`.
    pub(super) fn malformed(
        &self,
        annotated: &Annotated,
        bytes: &Range<usize>,
        problem: String,
    ) -> Malformed {
        let (line, columns) = self.position(annotated, bytes);
        Malformed {
            file: self.name(),
            ..Malformed::new(line, columns.start, problem)
        }
    }

    fn position(&self, annotated: &Annotated, bytes: &Range<usize>) -> (usize, Range<usize>) {
        let start = annotated.bytes.start + bytes.start;
        let line = self.lines.number_at(start);
        let column = start - self.lines.start(line);
        (line, column..column + bytes.len())
    }
}

impl Annotated {
    fn new(comment: &str, bytes: Range<usize>) -> Option<Self> {
        let annotated = Annotated {
            bytes,
            markers: parse::markers(comment),
            annotations: parse::annotations(comment),
            foreign: foreign::rustc(comment),
        };
        (!annotated.markers.is_empty()
            || !annotated.annotations.is_empty()
            || annotated.foreign.is_some())
        .then_some(annotated)
    }
}

fn split_name(text: &str) -> (&str, &str) {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()))
}

/// `text` follows a `#`, and `next_line` follows that.
fn directive(text: &str, next_line: usize) -> Item {
    let (name, operands) = split_name(text.trim_start());
    let operands = operands.trim();
    let (digits, rest) = if name == "line" {
        split_name(operands)
    } else {
        (name, operands)
    };
    match digits.parse() {
        Ok(number) => Item::Renumbering {
            from: next_line,
            number,
            name: rest
                .trim_start()
                .strip_prefix('"')
                .and_then(|it| it.split('"').next())
                .map(str::to_owned),
        },
        Err(_) => Item::Directive(Directive {
            name: name.to_owned(),
            operands: operands.to_owned(),
            included: None,
        }),
    }
}
