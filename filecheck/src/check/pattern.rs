//! A directive's pattern: text, `{{regexes}}` and `[[variables]]`.

use memchr::memchr;

use super::directive::{Head, Kind};
use super::expression::{BlockParser, Expression, NumericBlock, Unavailable};
use super::number::Format;
use super::options::Options;
use super::posix::{Anchor, Builder, Dialect, Regex};
use super::text::{Parsed, Problem, eat, fail, is_blank, lossy, trim_end};
use super::variables::{Names, Values, VariableId, parse_name};

#[derive(Debug)]
pub(super) struct Pattern<'a> {
    /// The pattern as written.
    pub text: &'a [u8],
    is_literal: bool,
    pub regex: Regex,
    pub substitutions: Box<[Substitution<'a>]>,
    pub definitions: Box<[Definition]>,
    /// A `[[a::b]]`, which is read as a capture but is likelier an attribute.
    pub attribute: Option<&'a [u8]>,
    /// The letter of the first escape such as `\d`, which POSIX reads as that letter.
    pub plain_escape: Option<char>,
}

pub(super) enum Piece<'a> {
    Text(&'a [u8]),
    /// A block that stands for a value, with its brackets.
    Substitution(&'a [u8]),
    /// Any other block, with its brackets.
    Regex(&'a [u8]),
}

/// A block whose text is worked out before each search.
#[derive(Debug)]
pub(super) struct Substitution<'a> {
    pub text: &'a [u8],
    source: ValueSource<'a>,
}

#[derive(Debug)]
enum ValueSource<'a> {
    String(VariableId),
    Number(Expression<'a>, Format),
}

/// A variable that takes the text of a group.
#[derive(Debug)]
pub(super) struct Definition {
    pub variable: VariableId,
    pub group: usize,
    /// Present for a numeric variable.
    pub format: Option<Format>,
}

impl<'a> Substitution<'a> {
    pub(super) fn value(&self, values: &Values<'_>) -> Result<Vec<u8>, Unavailable<'a>> {
        match &self.source {
            ValueSource::String(id) => values
                .string(*id)
                .map(<[u8]>::to_vec)
                .ok_or_else(|| Unavailable::Undefined(vec![self.text])),
            ValueSource::Number(expression, format) => {
                let text = format.write(&expression.evaluate(values)?);
                text.map(String::into_bytes).ok_or(Unavailable::Overflow(
                    "the value is negative, which needs `%d`",
                ))
            }
        }
    }
}

impl<'a> Pattern<'a> {
    pub(super) fn parse(
        text: &'a [u8],
        head: Head<'_>,
        line: Option<usize>,
        options: &Options,
        names: &mut Names<'a>,
    ) -> Parsed<'a, Self> {
        let text = if options.keeps_edge_blanks() {
            text
        } else {
            trim_end(text)
        };
        let prefix = || lossy(head.prefix);
        let dialect = Dialect {
            ignore_case: options.ignore_case,
            perl_escapes: options.perl_escapes,
        };
        let mut parser = Parser {
            builder: Builder::new(dialect, if find_block(text).is_some() { 16 } else { 1 }),
            names,
            line,
            substitutions: Vec::new(),
            definitions: Vec::new(),
            attribute: None,
        };
        match (head.kind, text) {
            (Kind::Empty, []) => {
                parser.builder.text(b"\n");
                parser.builder.anchor(Anchor::LineEnd);
            }
            (Kind::Empty, _) => {
                return fail(
                    text,
                    format!(
                        "found non-empty check string for empty check with prefix '{}:'",
                        prefix()
                    ),
                );
            }
            (_, []) => {
                return fail(
                    text,
                    format!("found empty check string with prefix '{}:'", prefix()),
                );
            }
            _ if head.literal => parser.builder.text(text),
            _ if options.match_full_lines && head.kind != Kind::Not => {
                parser.full_line(text, head, options)?
            }
            _ => parser.pieces(text, head)?,
        }
        let Parser {
            builder,
            substitutions,
            definitions,
            attribute,
            ..
        } = parser;
        let plain_escape = builder.plain_escape;
        Ok(Self {
            text,
            is_literal: head.literal,
            regex: builder.finish(),
            substitutions: substitutions.into(),
            definitions: definitions.into(),
            attribute,
            plain_escape,
        })
    }

    /// The pattern cut at its blocks.
    pub(super) fn pieces(&self) -> impl Iterator<Item = Piece<'a>> {
        let mut rest = self.text;
        let mut substitutions = self.substitutions.iter().peekable();
        std::iter::from_fn(move || {
            let block = find_block(rest).filter(|_| !self.is_literal);
            let length = match (block, rest) {
                (_, []) => return None,
                (Some(0), [b'{', ..]) => find_pair(rest, b'}')? + 2,
                (Some(0), _) => block_end(rest).ok()? + 2,
                _ => {
                    return rest
                        .split_off(..block.unwrap_or(rest.len()))
                        .map(Piece::Text);
                }
            };
            let text = rest.split_off(..length)?;
            let substitution =
                substitutions.next_if(|next| text.as_ptr_range().contains(&next.text.as_ptr()));
            Some(substitution.map_or(Piece::Regex(text), |_| Piece::Substitution(text)))
        })
    }

    /// Whether the pattern has no blocks.
    pub(super) fn is_plain_text(&self) -> bool {
        self.is_literal || find_block(self.text).is_none()
    }

    /// Whether a match can change the text that the next search looks for.
    pub(super) fn feeds_itself(&self) -> bool {
        !self.substitutions.is_empty() && !self.definitions.is_empty()
    }

    /// Labels may capture numbers, but nothing else.
    pub(super) fn has_variables(&self) -> bool {
        !self.substitutions.is_empty()
            || self
                .definitions
                .iter()
                .any(|definition| definition.format.is_none())
    }
}

/// Where the first `{{` or `[[` starts. In `[[[`, the first bracket is text.
pub(super) fn find_block(text: &[u8]) -> Option<usize> {
    memchr::memchr2_iter(b'{', b'[', text).find(|&at| match text[at..] {
        [b'[', b'[', b'[', ..] => false,
        [first, second, ..] => first == second,
        _ => false,
    })
}

struct Parser<'a, 'n> {
    builder: Builder,
    names: &'n mut Names<'a>,
    line: Option<usize>,
    substitutions: Vec<Substitution<'a>>,
    definitions: Vec<Definition>,
    attribute: Option<&'a [u8]>,
}

impl<'a> Parser<'a, '_> {
    fn full_line(&mut self, text: &'a [u8], head: Head<'_>, options: &Options) -> Parsed<'a, ()> {
        self.builder.anchor(Anchor::LineStart);
        if !options.strict_whitespace {
            self.builder.optional_spaces();
        }
        self.pieces(text, head)?;
        if !options.strict_whitespace {
            self.builder.optional_spaces();
        }
        self.builder.anchor(Anchor::LineEnd);
        Ok(())
    }

    fn pieces(&mut self, mut text: &'a [u8], head: Head<'_>) -> Parsed<'a, ()> {
        let last_bar = memchr::memrchr(b'|', text).map(|bar| text.len() - bar);
        while !text.is_empty() {
            let (plain, rest) = text.split_at(find_block(text).unwrap_or(text.len()));
            if !plain.is_empty() {
                self.builder.text(plain);
            }
            let after = match rest {
                [] => break,
                [b'{', ..] => self.regex_block(
                    rest,
                    last_bar.is_some_and(|from_end| from_end <= rest.len()),
                ),
                _ => self.variable_block(rest),
            };
            text = after.map_err(|problem| match problem.help {
                Some(_) => problem,
                None => {
                    let (opener, fix) = (lossy(&rest[..2]), head.as_literal());
                    problem.with_help(format!("if `{opener}` is plain text here, write `{fix}`"))
                }
            })?;
        }
        Ok(())
    }

    /// FileCheck groups a regex when a `|` follows anywhere in the pattern, and `\1` counts that group.
    fn regex_block(&mut self, text: &'a [u8], grouped: bool) -> Parsed<'a, &'a [u8]> {
        let Some(end) = find_pair(text, b'}') else {
            return fail(text, "found start of regex string with no end '}}'");
        };
        let group = grouped.then(|| self.builder.open_group());
        self.fragment(&text[2..end])
            .map_err(|problem| match text.get(end + 2) {
                Some(b'}') => problem
                    .with_help("the first `}}` ends the regex: put a closing `{n}` in parentheses"),
                _ => problem,
            })?;
        if let Some(group) = group {
            self.builder.close_group(group);
        }
        Ok(&text[end + 2..])
    }

    fn fragment(&mut self, source: &'a [u8]) -> Parsed<'a, ()> {
        self.builder
            .fragment(source)
            .or_else(|reason| fail(source, format!("invalid regex: {reason}")))
    }

    fn variable_block(&mut self, text: &'a [u8]) -> Parsed<'a, &'a [u8]> {
        let end = block_end(text)?;
        let mut content = &text[2..end];
        if eat(&mut content, "#") {
            let block = BlockParser::new(content, self.line, self.names).block(b':')?;
            self.numeric_block(content, block)?;
        } else {
            self.string_block(content)?;
            if content
                .splitn(2, |&byte| byte == b':')
                .nth(1)
                .is_some_and(|regex| regex.starts_with(b":"))
            {
                self.attribute.get_or_insert(&text[..end + 2]);
            }
        }
        Ok(&text[end + 2..])
    }

    fn string_block(&mut self, content: &'a [u8]) -> Parsed<'a, ()> {
        let colon = memchr(b':', content);
        if let Some(blank) = content[..colon.unwrap_or(content.len())]
            .iter()
            .position(|&byte| is_blank(byte))
        {
            return fail(&content[blank..], "unexpected whitespace");
        }
        let mut rest = content;
        let name = parse_name(&mut rest)?;
        let is_pseudo = name.starts_with(b"@");
        match colon {
            Some(_) if is_pseudo || !eat(&mut rest, ":") => {
                fail(name, "invalid name in string variable definition")
            }
            Some(_) => {
                let variable = self.names.declare_string(name)?;
                let group = self.builder.open_group();
                if !rest.is_empty() {
                    self.fragment(rest)?;
                }
                self.builder.close_group(group);
                self.definitions.push(Definition {
                    variable,
                    group,
                    format: None,
                });
                Ok(())
            }
            None if is_pseudo => {
                let block = BlockParser::new(content, self.line, self.names).line_offset()?;
                self.numeric_block(content, block)
            }
            None if rest.is_empty() => {
                self.string_use(name);
                Ok(())
            }
            None => fail(name, "invalid name in string variable use"),
        }
    }

    fn string_use(&mut self, name: &'a [u8]) {
        let (variable, _) = self.names.intern(name);
        let is_it = |definition: &&Definition| {
            definition.variable == variable && definition.format.is_none()
        };
        match self.definitions.iter().rfind(is_it) {
            Some(definition) => self.builder.back_reference(definition.group),
            None => self.substitute(name, ValueSource::String(variable)),
        }
    }

    fn numeric_block(&mut self, text: &'a [u8], block: NumericBlock<'a>) -> Parsed<'a, ()> {
        let defined = block
            .defines
            .map(|variable| (variable, self.builder.open_group()));
        match block.expression {
            Some(expression) => {
                self.substitute(text, ValueSource::Number(expression, block.format))
            }
            None => {
                let added = self.builder.fragment(block.format.wildcard().as_bytes());
                added.or_else(|_| {
                    fail(
                        text,
                        "a number to match can have a precision of at most 255",
                    )
                })?;
            }
        }
        if let Some((variable, group)) = defined {
            self.builder.close_group(group);
            self.definitions.push(Definition {
                variable,
                group,
                format: Some(block.format),
            });
        }
        Ok(())
    }

    fn substitute(&mut self, text: &'a [u8], source: ValueSource<'a>) {
        self.builder.value(self.substitutions.len());
        self.substitutions.push(Substitution { text, source });
    }
}

fn find_pair(text: &[u8], byte: u8) -> Option<usize> {
    text.windows(2).position(|pair| pair == [byte; 2])
}

/// Where the `]]` that closes a block starts, passing over the brackets and escapes of its regex.
fn block_end(text: &[u8]) -> Parsed<'_, usize> {
    let (mut at, mut depth) = (2, 0_usize);
    while let Some(rest @ [_, ..]) = text.get(at..) {
        match rest {
            [b']', b']', ..] if depth == 0 => return Ok(at),
            [b']', ..] if depth == 0 => {
                // FileCheck reports this one mistake with the status of a mismatch.
                let problem = Problem::new(rest, "missing closing \"]\" for regex variable");
                return Err(Problem {
                    exit_code: super::MISMATCH,
                    ..problem
                });
            }
            [b']', ..] => depth -= 1,
            [b'[', ..] => depth += 1,
            [b'\\', ..] => at += 1,
            _ => {}
        }
        at += 1;
    }
    fail(text, "Invalid substitution block, no ]] found")
}
