//! Numeric blocks, `[[#%x,NAME: == EXPRESSION]]`: their syntax and their value.

use memchr::memchr;
use num_bigint::{BigInt, Sign};

use super::number::{Format, MAX_DIGITS, Notation, parse_digits};
use super::text::{Parsed, eat, eat_while, fail, lossy, trim_end, trim_start};
use super::variables::{Names, Values, VariableId, parse_name};

const MAX_NESTING: usize = 100;

#[derive(Clone, Copy, Debug)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

#[derive(Debug)]
enum Step<'a> {
    Literal(BigInt),
    Variable(VariableId, &'a [u8]),
    Apply(Operator),
}

/// An expression in postfix order.
#[derive(Debug)]
pub(super) struct Expression<'a>(Vec<Step<'a>>);

/// Why a block has no text.
#[derive(Debug)]
pub(super) enum Unavailable<'a> {
    /// These uses name variables with no value.
    Undefined(Vec<&'a [u8]>),
    Overflow(&'static str),
}

impl<'a> Expression<'a> {
    pub(super) fn evaluate(&self, values: &Values<'_>) -> Result<BigInt, Unavailable<'a>> {
        let mut stack: Vec<BigInt> = Vec::new();
        for step in &self.0 {
            let value = match step {
                Step::Literal(value) => value.clone(),
                Step::Variable(id, _) => values
                    .number(*id)
                    .ok_or_else(|| self.undefined(values))?
                    .clone(),
                Step::Apply(operator) => {
                    let (right, left) = (
                        stack.pop().unwrap_or_default(),
                        stack.pop().unwrap_or_default(),
                    );
                    operator.apply(left, right).map_err(Unavailable::Overflow)?
                }
            };
            stack.push(value);
        }
        Ok(stack.pop().unwrap_or_default())
    }

    fn undefined(&self, values: &Values<'_>) -> Unavailable<'a> {
        let uses = self.0.iter().filter_map(|step| match step {
            Step::Variable(id, name) if values.number(*id).is_none() => Some(*name),
            _ => None,
        });
        Unavailable::Undefined(uses.collect())
    }
}

impl Operator {
    fn apply(self, left: BigInt, right: BigInt) -> Result<BigInt, &'static str> {
        Ok(match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply if left.bits() + right.bits() > 4 * MAX_DIGITS as u64 => {
                return Err("the product has more than 20,000 digits");
            }
            Self::Multiply => left * right,
            Self::Divide if right.sign() == Sign::NoSign => return Err("the divisor is zero"),
            Self::Divide => left / right,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        })
    }
}

pub(super) struct NumericBlock<'a> {
    pub format: Format,
    pub defines: Option<VariableId>,
    /// Absent when the block matches any number.
    pub expression: Option<Expression<'a>>,
}

/// The format that an expression takes from its variables, and the text that it came from.
#[derive(Clone, Copy)]
enum Implied<'a> {
    Nothing,
    One(Format, &'a [u8]),
    Conflict([(Format, &'a [u8]); 2]),
}

impl Implied<'_> {
    fn merge(self, other: Self) -> Self {
        match (self, other) {
            (Self::One(left, left_name), Self::One(right, right_name)) if left != right => {
                Self::Conflict([(left, left_name), (right, right_name)])
            }
            (Self::Nothing, kept) | (Self::One(..), kept @ Self::Conflict(_)) | (kept, _) => kept,
        }
    }
}

pub(super) struct BlockParser<'a, 'n> {
    names: &'n mut Names<'a>,
    /// The line of the directive, if it has one.
    line: Option<usize>,
    rest: &'a [u8],
    steps: Vec<Step<'a>>,
    implied: Implied<'a>,
    depth: usize,
}

impl<'a, 'n> BlockParser<'a, 'n> {
    pub(super) fn new(text: &'a [u8], line: Option<usize>, names: &'n mut Names<'a>) -> Self {
        Self {
            names,
            line,
            rest: text,
            steps: Vec::new(),
            implied: Implied::Nothing,
            depth: 0,
        }
    }

    /// Parses what follows `#`. `separator` ends the name: `:` in a pattern, `=` after `-D`.
    pub(super) fn block(mut self, separator: u8) -> Parsed<'a, NumericBlock<'a>> {
        let (explicit, precision) = self.format_specifier()?;
        let name = memchr(separator, self.rest).map(|end| {
            let name = &self.rest[..end];
            self.rest = &self.rest[end + 1..];
            name
        });
        self.rest = trim_end(self.rest);
        let constrained = self.eat("==");
        self.rest = trim_start(self.rest);
        if !self.rest.is_empty() {
            self.sum(b"")?;
        } else if constrained {
            return fail(
                self.rest,
                "empty numeric expression should not have a constraint",
            );
        }
        let format = match (explicit, self.implied) {
            (Some(format), _) | (None, Implied::One(format, _)) => format,
            (None, Implied::Nothing) => Format {
                precision,
                ..Format::default()
            },
            (None, Implied::Conflict([(left, left_name), (right, right_name)])) => {
                let (first, second) = (lossy(left_name), lossy(right_name));
                let message = format!(
                    "implicit format conflict between '{first}' ({left}) and '{second}' ({right}), \
                     need an explicit format specifier"
                );
                return fail(left_name, message);
            }
        };
        let defines = name
            .map(|name| self.define(trim_start(name), format))
            .transpose()?;
        let expression = (!self.steps.is_empty()).then_some(Expression(self.steps));
        Ok(NumericBlock {
            format,
            defines,
            expression,
        })
    }

    /// Parses the older `[[@LINE+1]]`, which allows one decimal offset.
    pub(super) fn line_offset(mut self) -> Parsed<'a, NumericBlock<'a>> {
        let name = parse_name(&mut self.rest)?;
        self.variable(name)?;
        if !self.rest.is_empty() {
            let operator = self.operator()?;
            self.literal(Some(10))?;
            self.steps.push(Step::Apply(operator));
        }
        if !self.rest.is_empty() {
            return fail(
                self.rest,
                format!(
                    "unexpected characters at end of expression '{}'",
                    lossy(self.rest)
                ),
            );
        }
        Ok(NumericBlock {
            format: Format::default(),
            defines: None,
            expression: Some(Expression(self.steps)),
        })
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = trim_start(self.rest);
        eat(&mut self.rest, token)
    }

    /// Gives the format if it has a letter, and its precision in any case.
    fn format_specifier(&mut self) -> Parsed<'a, (Option<Format>, usize)> {
        const INVALID: &str = "invalid matching format specification in expression";
        let Some(end) =
            memchr::memchr2(b',', b'(', self.rest).filter(|&end| self.rest[end] == b',')
        else {
            return Ok((None, 0));
        };
        let mut text = trim_start(trim_end(&self.rest[..end]));
        self.rest = &self.rest[end + 1..];
        if !eat(&mut text, "%") {
            return fail(text, INVALID);
        }
        let flags = text;
        let prefixed = eat(&mut text, "#");
        let mut precision = 0;
        if eat(&mut text, ".") {
            let digits = eat_while(&mut text, |byte| byte.is_ascii_digit());
            precision = match lossy(digits).parse() {
                Ok(precision @ 0..=MAX_DIGITS) => precision,
                _ => return fail(digits, "invalid precision in format specifier"),
            };
        }
        let notation = match text {
            [] => None,
            [b'u', ..] => Some(Notation::Unsigned),
            [b'd', ..] => Some(Notation::Signed),
            [b'x', ..] => Some(Notation::LowerHex),
            [b'X', ..] => Some(Notation::UpperHex),
            _ => return fail(text, "invalid format specifier in expression"),
        };
        let format = notation.map(|notation| Format {
            notation,
            precision,
            prefixed,
        });
        if prefixed && !format.is_some_and(Format::is_hex) {
            return fail(flags, "alternate form only supported for hex values");
        }
        if text.len() > 1 {
            return fail(&text[1..], INVALID);
        }
        Ok((format, precision))
    }

    fn define(&mut self, mut text: &'a [u8], format: Format) -> Parsed<'a, VariableId> {
        let name = parse_name(&mut text)?;
        if name.starts_with(b"@") {
            return fail(name, "definition of pseudo numeric variable unsupported");
        }
        let (id, declaration) = self.names.intern(name);
        if declaration.is_string {
            return fail(
                name,
                format!("string variable with name '{}' already exists", lossy(name)),
            );
        }
        if !trim_start(text).is_empty() {
            return fail(
                trim_start(text),
                "unexpected characters after numeric variable name",
            );
        }
        match declaration.format {
            None => (declaration.format, declaration.first_defined_on) = (Some(format), self.line),
            Some(earlier) if earlier != format => {
                return fail(
                    text,
                    format!("format different from previous variable definition ({earlier})"),
                );
            }
            Some(_) => {}
        }
        Ok(id)
    }

    /// Parses operands joined by `+` and `-`, up to the end or one of `stops`.
    fn sum(&mut self, stops: &[u8]) -> Parsed<'a, ()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return fail(self.rest, "the expression is nested more than 100 deep");
        }
        self.operand()?;
        while trim_start(self.rest)
            .first()
            .is_some_and(|byte| !stops.contains(byte))
        {
            let operator = self.operator()?;
            self.operand()?;
            self.steps.push(Step::Apply(operator));
        }
        self.depth -= 1;
        Ok(())
    }

    fn operator(&mut self) -> Parsed<'a, Operator> {
        if self.eat("+") {
            Ok(Operator::Add)
        } else if self.eat("-") {
            Ok(Operator::Subtract)
        } else {
            let found = lossy(self.rest).chars().next().unwrap_or(' ');
            fail(self.rest, format!("unsupported operation '{found}'"))
        }
    }

    fn operand(&mut self) -> Parsed<'a, ()> {
        if self.eat("(") {
            self.sum(b")")?;
            return self.close("missing ')' at end of nested expression");
        }
        match parse_name(&mut self.rest) {
            Ok(name) if self.eat("(") => self.call(name),
            Ok(name) => self.variable(name),
            Err(_) => self.literal(None),
        }
    }

    fn close(&mut self, complaint: &str) -> Parsed<'a, ()> {
        if self.eat(")") {
            Ok(())
        } else {
            fail(self.rest, complaint)
        }
    }

    fn call(&mut self, name: &'a [u8]) -> Parsed<'a, ()> {
        let operator = match name {
            b"add" => Operator::Add,
            b"sub" => Operator::Subtract,
            b"mul" => Operator::Multiply,
            b"div" => Operator::Divide,
            b"min" => Operator::Min,
            b"max" => Operator::Max,
            _ => {
                return fail(
                    name,
                    format!("call to undefined function '{}'", lossy(name)),
                );
            }
        };
        let mut arguments = 0;
        let mut more = !matches!(trim_start(self.rest), [] | [b')', ..]);
        while more {
            if let rest @ [b',' | b')', ..] = trim_start(self.rest) {
                return fail(rest, "missing argument");
            }
            self.sum(b",)")?;
            arguments += 1;
            more = self.eat(",");
        }
        self.close("missing ')' at end of call expression")?;
        if arguments != 2 {
            return fail(
                name,
                format!(
                    "function '{}' takes 2 arguments but {arguments} given",
                    lossy(name)
                ),
            );
        }
        self.steps.push(Step::Apply(operator));
        Ok(())
    }

    fn variable(&mut self, name: &'a [u8]) -> Parsed<'a, ()> {
        if name.starts_with(b"@") && name != b"@LINE" {
            return fail(
                name,
                format!("invalid pseudo numeric variable '{}'", lossy(name)),
            );
        }
        let (id, declaration) = self.names.intern(name);
        if self.line.is_some() && declaration.first_defined_on == self.line {
            let message = format!(
                "numeric variable '{}' defined earlier in the same CHECK directive",
                lossy(name)
            );
            return fail(name, message);
        }
        let format = *declaration.format.get_or_insert_default();
        self.implied = self.implied.merge(Implied::One(format, name));
        self.steps.push(Step::Variable(id, name));
        Ok(())
    }

    /// Without a `radix`, the literal's prefix chooses one as in C.
    fn literal(&mut self, radix: Option<u32>) -> Parsed<'a, ()> {
        let start = self.rest;
        if start.is_empty() {
            return fail(start, "missing operand in expression");
        }
        let negative = eat(&mut self.rest, "-");
        let (radix, skipped) = match (radix, self.rest) {
            (Some(radix), _) => (radix, 0),
            (None, [b'0', b'x' | b'X', ..]) => (16, 2),
            (None, [b'0', b'b' | b'B', ..]) => (2, 2),
            (None, [b'0', b'o', ..]) => (8, 2),
            (None, [b'0', b'0'..=b'9', ..]) => (8, 1),
            (None, _) => (10, 0),
        };
        self.rest = &self.rest[skipped..];
        let digits = eat_while(&mut self.rest, |byte| char::from(byte).is_digit(radix));
        let Some(magnitude) = parse_digits(digits, radix) else {
            return fail(start, "invalid operand format");
        };
        self.steps
            .push(Step::Literal(if negative { -magnitude } else { magnitude }));
        Ok(())
    }
}
