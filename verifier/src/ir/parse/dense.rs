//! Attributes that hold many numbers: `dense`, `sparse`, `dense_resource` and `array`.

use super::errors::*;
use super::lexer::Kind;
use super::numbers::Literal;
use super::tokens::Checkpoint;
use super::{Parsed, Parser};
use crate::diag::Span;
use crate::ir::float::FloatFormat;
use crate::ir::{
    Attr, AttrKind, Check, DYNAMIC, SINCE_22, Signedness, Type, TypeKind, fail, require,
};

/// Nested lists of elements. The type comes after them, so their values are read in a second pass.
struct Elements {
    start: Checkpoint,
    text: std::ops::Range<usize>,
    /// Empty for a splat, and for no elements at all.
    shape: Vec<i64>,
    count: usize,
    span: Span,
}

fn bad<T>(problem: impl Into<String>, at: Span) -> Parsed<T> {
    fail(BadElements {
        problem: problem.into(),
        at,
    })
}

fn listed(shape: &[i64]) -> String {
    shape
        .iter()
        .map(i64::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

fn element_bits(literal: Literal, ty: Type) -> Parsed<i64> {
    if let Some(format) = FloatFormat::of(ty) {
        return literal.float(format).map(|bits| bits as i64);
    }
    let is_unsigned = matches!(ty.kind(), TypeKind::Integer(_, Signedness::Unsigned));
    let problem = match literal.kind {
        _ if literal.is_negative && is_unsigned => {
            "expected unsigned integer elements, but parsed negative value"
        }
        Kind::Float => "expected integer elements, but parsed floating-point",
        Kind::String => "expected integer elements, but parsed a string",
        Kind::Word if ty.bits() == Some(1) => {
            return Ok(if is_unsigned { 1 } else { -1 } * i64::from(literal.text == "true"));
        }
        Kind::Word => "expected i1 type for 'true' or 'false' values",
        _ => {
            let value = literal.integer(ty).or(literal.fits_wide(ty).then_some(0));
            return value.map_or_else(
                || {
                    fail(IntegerOutOfRange {
                        place: " for type",
                        ty,
                        at: literal.span,
                    })
                },
                |value| Ok(value as i64),
            );
        }
    };
    bad(problem, literal.span)
}

/// The elements in `"0x..."`, which holds each in little-endian order and booleans as bits.
fn from_hexadecimal(literal: Literal, ty: Type, scalar: Type, parts: usize) -> Parsed<Vec<i64>> {
    let digits = literal
        .text
        .trim_matches('"')
        .strip_prefix("0x")
        .filter(|digits| digits.len() % 2 == 0 && digits.is_ascii());
    let byte = |digits: &str, at: usize| u8::from_str_radix(&digits[at..at + 2], 16).ok();
    let bytes: Option<Vec<u8>> = digits.and_then(|digits| {
        (0..digits.len())
            .step_by(2)
            .map(|at| byte(digits, at))
            .collect()
    });
    let Some(bytes) = bytes else {
        return bad(
            "expected string containing hex digits starting with `0x`",
            literal.span,
        );
    };
    let (count, width) = (
        ty.element_count().unwrap_or(0) as usize,
        scalar.bits().unwrap_or(64),
    );
    let size = width.div_ceil(8).max(1) as usize;
    if width == 1 && parts == 1 {
        if let [all @ (0 | 0xff)] = bytes[..] {
            return Ok(vec![(all & 1).into()]);
        } else if bytes.len() == count.div_ceil(8) {
            return Ok((0..count)
                .map(|at| (bytes[at / 8] >> (at % 8) & 1).into())
                .collect());
        }
    } else if bytes.len() == size * parts || Some(bytes.len()) == count.checked_mul(size * parts) {
        let is_signed = matches!(scalar.kind(), TypeKind::Integer(1..64, Signedness::Signed));
        let spare = if is_signed { 64 - width } else { 0 };
        let value = |chunk: &[u8]| {
            chunk
                .iter()
                .rev()
                .fold(0, |value: i64, &byte| value << 8 | i64::from(byte))
        };
        return Ok(bytes
            .chunks(size)
            .map(|chunk| value(chunk) << spare >> spare)
            .collect());
    }
    bad(
        format!("elements hex data size is invalid for provided type: '{ty}'"),
        literal.span,
    )
}

impl Parser<'_> {
    fn elements(&mut self) -> Parsed<Elements> {
        let (start, first, span, mut count) = (self.checkpoint(), self.token.start, self.span(), 0);
        let shape = if self.at(">") {
            Vec::new()
        } else {
            self.element_or_list(&mut count)?
        };
        Ok(Elements {
            start,
            text: first..self.previous.end.max(first),
            shape,
            count,
            span: self.since(span),
        })
    }

    fn element_or_list(&mut self, count: &mut usize) -> Parsed<Vec<i64>> {
        if !self.at("[") {
            return self.element(count).map(|()| Vec::new());
        }
        let mut inner = None;
        let items = self.nested(|parser| {
            parser.delimited("[", "]", |parser| {
                let (at, shape) = (parser.span(), parser.element_or_list(count)?);
                match &inner {
                    Some(first) if *first != shape => {
                        return bad(
                            "tensor literal is invalid; ranks are not consistent between elements",
                            at,
                        );
                    }
                    Some(_) => {}
                    None => inner = Some(shape),
                }
                Ok(())
            })
        })?;
        Ok([items.len() as i64]
            .into_iter()
            .chain(inner.unwrap_or_default())
            .collect())
    }

    fn element(&mut self, count: &mut usize) -> Check {
        if self.eat("(") {
            self.nested(|parser| parser.element(count))?;
            self.expect_as(",", "',' between complex elements")?;
            self.nested(|parser| parser.element(count))?;
            return self.expect_as(")", "')' after complex elements");
        }
        if self.eat("-") && !self.at_number() {
            return self.expected_here("integer or floating point literal");
        }
        if !(self.at_number() || self.at_kind(Kind::String) || self.at("true") || self.at("false"))
        {
            return self.expected_here("element literal of primitive type");
        }
        *count += 1;
        self.advance();
        Ok(())
    }

    /// The type of the attribute that begins at `start`.
    fn elements_type(&mut self, known: Option<Type>, start: Span) -> Parsed<Type> {
        let ty = match known {
            Some(ty) => ty,
            None => self.colon_type()?,
        };
        let at = if self.is_in(SINCE_22) {
            start
        } else {
            self.span()
        };
        match ty.element_count() {
            _ if !ty.is_shaped() => bad("elements literal must be a shaped type", at),
            Some(_) if ty.is_ranked() => Ok(ty),
            _ => bad("elements literal type must have static shape", at),
        }
    }

    /// The bits of each element, or `None` for elements that 64 bits do not hold.
    fn element_values(
        &mut self,
        elements: &Elements,
        ty: Type,
        at: Span,
    ) -> Parsed<Option<Vec<i64>>> {
        if !elements.shape.is_empty() && elements.shape != ty.shape() {
            return fail(ElementsShape {
                found: listed(&elements.shape),
                wanted: listed(ty.shape()),
                at,
                elements: elements.span,
            });
        }
        if elements.count == 0 && ty.element_count() != Some(0) {
            return bad(
                format!("parsed zero elements, but type ('{ty}') expected at least 1"),
                at,
            );
        }
        let (scalar, parts) = if let TypeKind::Complex(part) = *ty.element().kind() {
            (part, 2)
        } else {
            (ty.element(), 1)
        };
        let is_numeric = scalar.bits().is_some() || scalar.is_index();
        let positions = if elements.shape.is_empty() {
            elements.count.min(1)
        } else {
            ty.element_count().unwrap_or(0) as usize
        };
        let (end, mut values) = (self.checkpoint(), Vec::with_capacity(elements.count));
        self.rewind(elements.start.clone());
        if is_numeric && elements.shape.is_empty() && self.at_kind(Kind::String) {
            values = from_hexadecimal(self.literal(), ty, scalar, parts)?;
        } else if elements.count != positions * parts {
            let holder = if elements.shape.is_empty() {
                ty.element()
            } else {
                ty
            };
            let (found, wanted) = (elements.count, positions * parts);
            return bad(
                format!(
                    "parsed {found} elements, but type ('{holder}') expected {wanted} elements"
                ),
                at,
            );
        }
        while self.token.start < elements.text.end {
            if self.at_kind(Kind::Punctuation) && !self.at("-") {
                self.advance();
            } else if is_numeric {
                values.push(element_bits(self.literal(), scalar)?);
            } else if self.literal().kind != Kind::String {
                return bad(
                    format!(
                        "expected string token, got {}",
                        &self.text[self.previous.clone()]
                    ),
                    self.last_span(),
                );
            }
        }
        self.rewind(end);
        Ok((is_numeric && parts == 1 && scalar.bits().unwrap_or(64) <= 64).then_some(values))
    }

    /// The tokens of `elements` on one line.
    fn elements_text(&mut self, elements: &Elements) -> String {
        let (end, mut text) = (self.checkpoint(), String::new());
        let mut is_in_pair = false;
        self.rewind(elements.start.clone());
        while self.token.start < elements.text.end {
            let token = self.advance();
            is_in_pair = token == "(" || is_in_pair && token != ")";
            text += if token == "," && !is_in_pair {
                ", "
            } else {
                token
            };
        }
        self.rewind(end);
        text
    }

    pub(super) fn dense_elements(&mut self, known: Option<Type>) -> Parsed<Attr> {
        let at = self.span();
        self.advance();
        self.expect_as("<", "'<' after 'dense'")?;
        let elements = self.elements()?;
        self.expect(">")?;
        let ty = self.elements_type(known, at)?;
        Ok(match self.element_values(&elements, ty, at)? {
            Some(values) => Attr::dense(ty, &values),
            None => Attr::new(AttrKind::Opaque(
                format!("dense<{}>", self.elements_text(&elements)),
                Some(ty),
            )),
        })
    }

    pub(super) fn dense_resource(&mut self, known: Option<Type>) -> Parsed<Attr> {
        self.advance();
        self.expect_as("<", "'<' after 'dense_resource'")?;
        if !self.at_keyword() && !self.at_kind(Kind::String) {
            return self.expected_here("identifier key for 'resource' entry");
        }
        let key = self.advance();
        self.expect(">")?;
        let (at, ty) = (self.span(), known.map_or_else(|| self.colon_type(), Ok)?);
        require(ty.is_shaped(), || BadElements {
            problem: "`dense_resource` expected a shaped type".to_owned(),
            at,
        })?;
        Ok(Attr::new(AttrKind::Opaque(
            format!("dense_resource<{key}>"),
            Some(ty),
        )))
    }

    pub(super) fn sparse_elements(&mut self, known: Option<Type>) -> Parsed<Attr> {
        let at = self.span();
        self.advance();
        self.expect_as("<", "'<' after 'sparse'")?;
        if self.eat(">") {
            return Ok(Attr::new(AttrKind::Opaque(
                "sparse<>".to_owned(),
                Some(self.elements_type(known, at)?),
            )));
        }
        let indices = self.elements()?;
        self.expect(",")?;
        let values = self.elements()?;
        self.expect(">")?;
        let ty = self.elements_type(known, at)?;
        let rank = ty.rank() as i64;
        let index_shape = if indices.shape.is_empty() {
            vec![1, rank]
        } else {
            indices.shape.clone()
        };
        let value_shape = if values.shape.is_empty() {
            vec![index_shape[0]]
        } else {
            values.shape.clone()
        };
        let tensor = |shape: &[i64], element| {
            Type::new(TypeKind::Tensor {
                shape: Some(shape.to_vec()),
                element,
                encoding: None,
            })
        };
        let positions = self
            .element_values(&indices, tensor(&index_shape, Type::I64), at)?
            .unwrap_or_default();
        self.element_values(&values, tensor(&value_shape, ty.element()), at)?;
        check_sparse(ty, &index_shape, &value_shape, &positions, at)?;
        let text = format!(
            "sparse<{}, {}>",
            self.elements_text(&indices),
            self.elements_text(&values)
        );
        Ok(Attr::new(AttrKind::Opaque(text, Some(ty))))
    }

    pub(super) fn dense_array(&mut self) -> Parsed<Attr> {
        self.advance();
        self.expect_as("<", "'<' after 'array'")?;
        let (at, element) = (self.span(), self.ty()?);
        match element.bits() {
            None => {
                return bad(
                    format!("expected integer or float type, got: '{element}'"),
                    at,
                );
            }
            Some(width) if width != 1 && width % 8 != 0 => {
                return bad("element type bitwidth must be a multiple of 8", at);
            }
            Some(_) if self.eat(">") => return Ok(Attr::dense_array(element, &[])),
            Some(_) => self.expect_as(":", "':' after dense array type")?,
        }
        let start = self.token.start;
        let values = self.separated(|parser| parser.array_element(element))?;
        let text = &self.text[start..self.previous.end];
        self.expect_as(">", "'>' to close an array attribute")?;
        let is_wide = element.bits().is_some_and(|width| width > 64);
        Ok(Attr::new(if is_wide {
            AttrKind::Opaque(format!("array<{element}: {text}>"), None)
        } else {
            AttrKind::DenseArray(element, values)
        }))
    }

    /// What follows `[:`.
    pub(super) fn legacy_dense_array(&mut self) -> Parsed<Attr> {
        let (at, element) = (self.span(), self.ty()?);
        if ![
            Type::I8,
            Type::I16,
            Type::I32,
            Type::I64,
            Type::F32,
            Type::F64,
        ]
        .contains(&element)
        {
            return bad(
                format!("expected integer or float type, got: '{element}'"),
                at,
            );
        }
        let values = self.until("]", |parser| parser.array_element(element))?;
        Ok(Attr::dense_array(element, &values))
    }

    fn array_element(&mut self, element: Type) -> Parsed<i64> {
        let literal = self.literal();
        match (literal.kind, literal.text) {
            (Kind::Integer, _) if element.bits() == Some(1) && self.is_in(SINCE_22) => bad(
                "expected 'true' or 'false' values for i1 type",
                literal.span,
            ),
            _ if element.is_float() => element_bits(literal, element),
            (Kind::Word, "true" | "false") => element_bits(literal, element),
            (Kind::Integer, _) if literal.integer(element).is_none() => fail(IntegerOutOfRange {
                place: "",
                ty: element,
                at: literal.span,
            }),
            (Kind::Integer, _) => element_bits(literal, element),
            _ => bad("expected integer literal", literal.span),
        }
    }

    /// `[1, 2]`: a dense array whose element type is known.
    pub(crate) fn bare_dense_array(&mut self, element: Type) -> Parsed<Attr> {
        let values = self.delimited("[", "]", |parser| match element.bits() {
            Some(1) => parser.array_element(element),
            _ if element.is_float() => parser.array_element(element),
            _ => parser.integer(),
        })?;
        Ok(Attr::new(AttrKind::DenseArray(element, values)))
    }
}

fn check_sparse(ty: Type, indices: &[i64], values: &[i64], positions: &[i64], at: Span) -> Check {
    if values.len() != 1 {
        return bad("expected 1-d tensor for sparse element values", at);
    }
    let rank = ty.rank();
    if indices[0] != values[0]
        || !(indices.len() == 2 && indices[1] == rank as i64 || indices.len() == 1 && rank == 1)
    {
        let [shape, indices, values] = [ty.shape(), indices, values].map(listed);
        return bad(
            format!(
                "expected shape ([{shape}]); inferred shape of indices literal ([{indices}]); inferred shape of values literal ([{values}])"
            ),
            at,
        );
    }
    let splat = vec![positions.first().copied().unwrap_or(DYNAMIC); rank];
    let positions = if positions.len() == 1 {
        &splat
    } else {
        positions
    };
    let is_inside = |index: &[i64]| {
        index
            .iter()
            .zip(ty.shape())
            .all(|(position, &size)| (0..size).contains(position))
    };
    match positions
        .chunks(rank.max(1))
        .enumerate()
        .find(|(_, index)| !is_inside(index))
    {
        Some((number, index)) => bad(
            format!(
                "sparse index #{number} is not contained within the value shape, with index=[{}], and type='{ty}'",
                listed(index)
            ),
            at,
        ),
        None => Ok(()),
    }
}
