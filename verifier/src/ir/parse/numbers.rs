//! Integer and floating-point literals.

use super::errors::*;
use super::lexer::Kind;
use super::{Parsed, Parser};
use crate::diag::Span;
use crate::ir::float::FloatFormat;
use crate::ir::{Attr, AttrKind, Signedness, Type, TypeKind, fail};

/// A number, a boolean or a string, before its type is known.
#[derive(Clone, Copy)]
pub(super) struct Literal<'t> {
    pub text: &'t str,
    pub kind: Kind,
    pub is_negative: bool,
    pub span: Span,
}

pub(super) fn magnitude(text: &str) -> Option<u128> {
    match text.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

impl Literal<'_> {
    /// The value as `ty` holds it, if it fits. A signless type takes the values of both signs.
    pub(super) fn integer(self, ty: Type) -> Option<i128> {
        let (width, signedness) = match *ty.kind() {
            TypeKind::Integer(width, signedness) => (width, signedness),
            _ => (64, Signedness::Signed),
        };
        let magnitude = magnitude(self.text)?;
        let needed = |value: u128| 128 - value.leading_zeros();
        let fits = match (self.is_negative, signedness) {
            (true, _) => magnitude > 0 && needed(magnitude - 1) < width,
            (false, Signedness::Signed) => needed(magnitude) < width || magnitude == 0,
            (false, _) => needed(magnitude) <= width,
        };
        let value = if self.is_negative {
            (magnitude as i128).wrapping_neg()
        } else {
            magnitude as i128
        };
        let spare = if signedness == Signedness::Signless && (1..128).contains(&width) {
            128 - width
        } else {
            0
        };
        let is_exact = width <= 128 || (value < 0) == self.is_negative;
        (fits && is_exact).then_some(value << spare >> spare)
    }

    /// Whether a value too large for 128 bits fits `ty`, judged by its length.
    pub(crate) fn fits_wide(self, ty: Type) -> bool {
        let (digits, radix) = self
            .text
            .strip_prefix("0x")
            .map_or((self.text, 10), |digits| (digits, 16));
        let digits = digits.trim_start_matches('0');
        let (head, tail) = digits.split_at(digits.len().min(12));
        let head = u64::from_str_radix(head, radix).unwrap_or(1) as f64;
        let bits = head.log2() + tail.len() as f64 * f64::from(radix).log2();
        ty.bits()
            .is_some_and(|width| width > 128 && bits > 126.0 && bits < f64::from(width))
    }

    pub(crate) fn float(self, format: &FloatFormat) -> Parsed<u128> {
        let problem = match (self.kind, magnitude(self.text)) {
            (Kind::Float, _) => {
                let value: f64 = self.text.parse().unwrap_or(f64::INFINITY);
                return Ok(format.encode(if self.is_negative { -value } else { value }));
            }
            (Kind::Integer, _) if !self.text.starts_with("0x") => {
                return fail(IntegerForFloat {
                    at: self.span,
                    end: self.span.after(),
                    dot: ".0".to_owned(),
                });
            }
            (Kind::Integer, _) if self.is_negative => {
                "hexadecimal float literal should not have a leading minus"
            }
            (Kind::Integer, Some(bits)) if 128 - bits.leading_zeros() <= format.width => {
                return Ok(bits);
            }
            (Kind::Integer, _) => "hexadecimal float constant out of range for type",
            _ => "expected floating point literal",
        };
        fail(BadNumber {
            problem,
            at: self.span,
        })
    }
}

impl<'t> Parser<'t> {
    /// Takes the next token, and a minus before it.
    pub(super) fn literal(&mut self) -> Literal<'t> {
        let is_negative = self.eat("-");
        Literal {
            kind: self.token.kind,
            span: self.span(),
            text: self.advance(),
            is_negative,
        }
    }

    pub(super) fn at_number(&self) -> bool {
        self.at_kind(Kind::Integer) || self.at_kind(Kind::Float)
    }

    pub(crate) fn at_integer(&self) -> bool {
        self.at_kind(Kind::Integer) || self.at("-")
    }

    /// A 64-bit integer, without a type.
    pub fn integer(&mut self) -> Parsed<i64> {
        if self.at("true") || self.at("false") {
            return Ok((self.advance() == "true").into());
        }
        if !self.at_integer() {
            return self.expected_in_op("integer value");
        }
        let is_negative = self.eat("-");
        if !self.at_kind(Kind::Integer) {
            return self.expected("integer value");
        }
        let (at, value) = (
            self.span(),
            magnitude(self.advance()).and_then(|value| i128::try_from(value).ok()),
        );
        match value.and_then(|value| i64::try_from(if is_negative { -value } else { value }).ok()) {
            Some(value) => Ok(value),
            None => self.fail(BadNumber {
                problem: "integer value too large",
                at,
            }),
        }
    }

    /// A number, and its type unless `known` gives that.
    pub(super) fn number_attr(&mut self, known: Option<Type>) -> Parsed<Attr> {
        let is_negative = self.eat("-");
        if !self.at_number() {
            return self.expected("constant integer or floating point value");
        }
        let literal = Literal {
            is_negative,
            ..self.literal()
        };
        let ty = match known {
            Some(ty) => ty,
            None if self.eat(":") => self.ty()?,
            None if literal.kind == Kind::Float => Type::F64,
            None => Type::I64,
        };
        if let Some(format) = FloatFormat::of(ty) {
            return Ok(Attr::new(AttrKind::Float(literal.float(format)?, ty)));
        }
        let (at, is_unsigned) = (
            literal.span,
            matches!(ty.kind(), TypeKind::Integer(_, Signedness::Unsigned)),
        );
        if literal.kind == Kind::Float {
            // MLIR reports this one at the token after the type.
            return self.refuse(FloatForOtherType {
                ty,
                at: self.span(),
                literal: at,
            });
        }
        let problem = match literal.integer(ty) {
            _ if !ty.is_integer() && !ty.is_index() => {
                "integer literal not valid for specified type"
            }
            _ if is_negative && is_unsigned => {
                "negative integer literal not valid for unsigned integer type"
            }
            Some(value) => return Ok(Attr::new(AttrKind::Integer(value, ty))),
            None if literal.fits_wide(ty) => {
                let sign = if is_negative { "-" } else { "" };
                return Ok(Attr::new(AttrKind::Opaque(
                    format!("{sign}{}", literal.text),
                    Some(ty),
                )));
            }
            None => {
                return fail(IntegerOutOfRange {
                    place: " for attribute",
                    ty,
                    at,
                });
            }
        };
        fail(BadNumber { problem, at })
    }
}
