//! The builtin types.

use super::errors::*;
use super::lexer::{self, Kind};
use super::{Parsed, Parser, numbers};
use crate::diag::Span;
use crate::ir::float::FloatFormat;
use crate::ir::{
    Attr, AttrKind, Check, DYNAMIC, LEGACY, SINCE_22, Signedness, Type, TypeKind, UNTIL_15,
    Version, fail, require,
};

const WIDEST_INTEGER: u32 = (1 << 24) - 1;
/// A type with a longer text is not looked for among those already read.
const LONGEST_REMEMBERED: usize = 160;

/// The signedness and the digits of a word such as `ui8`.
pub(super) fn integer_type(word: &str) -> Option<(Signedness, &str)> {
    let (prefix, digits) = word.split_once('i')?;
    let signedness = match prefix {
        "" => Signedness::Signless,
        "s" => Signedness::Signed,
        "u" => Signedness::Unsigned,
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some((signedness, digits))
}

fn is_scalar(ty: Type) -> bool {
    ty.is_integer() || ty.is_index() || ty.is_float()
}

fn is_memory_space(space: &Attr) -> bool {
    match space.kind() {
        AttrKind::Opaque(text, _) => text.starts_with('#'),
        kind => matches!(
            kind,
            AttrKind::Integer(..)
                | AttrKind::String(_)
                | AttrKind::Dictionary(_)
                | AttrKind::Enum(..)
                | AttrKind::Dialect(..)
        ),
    }
}

impl Parser<'_> {
    pub(crate) fn at_type(&self) -> bool {
        let word = self.peek();
        self.at("(")
            || self.at_kind(Kind::Bang)
            || matches!(
                word,
                "index" | "none" | "vector" | "memref" | "tensor" | "complex" | "tuple"
            )
            || FloatFormat::named(word).is_some()
            || integer_type(word).is_some()
    }

    /// Any type.
    pub fn ty(&mut self) -> Parsed<Type> {
        let ty = match self.peek().as_bytes() {
            b"index" => Type::INDEX,
            b"f32" => Type::F32,
            b"f64" => Type::F64,
            b"i1" => Type::I1,
            b"i8" => Type::I8,
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            b"none" => Type::NONE,
            b"(" => return self.nested(Self::function_type),
            b"vector" => return self.remembered(Self::vector_type),
            b"memref" => return self.remembered(Self::memref_type),
            b"tensor" => return self.remembered(Self::tensor_type),
            b"complex" => return self.remembered(Self::complex_type),
            b"tuple" => return self.remembered(Self::tuple_type),
            [b'!', _, ..] => return self.nested(Self::extended_type),
            _ => self.uncommon_scalar()?,
        };
        self.advance();
        Ok(ty)
    }

    fn uncommon_scalar(&self) -> Parsed<Type> {
        if let Some((signedness, digits)) = integer_type(self.peek()) {
            return match digits.parse() {
                Ok(width @ ..=WIDEST_INTEGER) => {
                    Ok(Type::new(TypeKind::Integer(width, signedness)))
                }
                width => fail(IntegerTooWide {
                    problem: match width {
                        Ok(_) => format!("integer bitwidth is limited to {WIDEST_INTEGER} bits"),
                        Err(_) => "invalid integer width".to_owned(),
                    },
                    limit: WIDEST_INTEGER,
                    at: self.span(),
                }),
            };
        }
        FloatFormat::named(self.peek()).map_or_else(
            || self.expected("non-function type"),
            |format| Ok(format.ty()),
        )
    }

    /// Files repeat a few types very often, so each text is read once.
    fn remembered(&mut self, read: fn(&mut Self) -> Parsed<Type>) -> Parsed<Type> {
        let (start, bytes) = (self.token.start, self.text.as_bytes());
        let mut open = 0;
        let length = bytes[start..]
            .iter()
            .take(LONGEST_REMEMBERED)
            .position(|&byte| {
                open += i32::from(byte == b'<') - i32::from(byte == b'>');
                byte == b'>' && open == 0
            });
        let text = length.map(|length| &self.text[start..=start + length]);
        if let Some((text, &ty)) = text.and_then(|text| self.known_types.get_key_value(text)) {
            self.resume_at(start + text.len());
            return Ok(ty);
        }
        let expansion = self.expansion;
        self.advance();
        let ty = self.nested(read)?;
        // A type that uses an alias has to count towards the limits each time.
        if let Some(text) = text
            .filter(|text| start + text.len() == self.previous.end && expansion == self.expansion)
        {
            self.known_types.insert(text, ty);
        }
        Ok(ty)
    }

    /// One or more types with commas between them.
    pub fn types(&mut self) -> Parsed<Vec<Type>> {
        self.separated(Self::ty)
    }

    pub(crate) fn colon_type(&mut self) -> Parsed<Type> {
        self.expect(":")?;
        self.ty()
    }

    pub(crate) fn colon_types(&mut self) -> Parsed<Vec<Type>> {
        self.expect(":")?;
        self.types()
    }

    /// `-> T` or `-> (T, U)`, or nothing.
    pub(crate) fn arrow_types(&mut self) -> Parsed<Vec<Type>> {
        if self.eat("->") {
            self.result_types()
        } else {
            Ok(Vec::new())
        }
    }

    fn result_types(&mut self) -> Parsed<Vec<Type>> {
        if self.at("(") {
            self.delimited("(", ")", Self::ty)
        } else {
            Ok(vec![self.ty()?])
        }
    }

    /// The inputs and the results of a function type, which is not interned.
    pub(super) fn signature(&mut self) -> Parsed<(Vec<Type>, Vec<Type>)> {
        let inputs = self.delimited("(", ")", Self::ty)?;
        self.expect_as("->", "'->' in function type")?;
        Ok((inputs, self.result_types()?))
    }

    fn function_type(&mut self) -> Parsed<Type> {
        let (inputs, results) = self.signature()?;
        Ok(Type::new(TypeKind::Function { inputs, results }))
    }

    fn complex_type(&mut self) -> Parsed<Type> {
        self.expect_as("<", "'<' in complex type")?;
        let (at, element) = (self.span(), self.ty()?);
        self.expect_as(">", "'>' in complex type")?;
        require(element.is_float() || element.is_integer(), || {
            BadElementType {
                problem: "invalid element type for complex".to_owned(),
                allowed: "integers and floats",
                at,
            }
        })?;
        Ok(Type::new(TypeKind::Complex(element)))
    }

    fn tuple_type(&mut self) -> Parsed<Type> {
        let elements = self.delimited_in("<", ">", " in tuple type", Self::ty)?;
        Ok(Type::new(TypeKind::Tuple(elements)))
    }

    /// Reads a size, but not the token after it: in `4x4xf32` that would swallow all the rest.
    fn size(&mut self) -> Parsed<(i64, usize)> {
        match self.peek() {
            "?" => Ok((DYNAMIC, self.token.end)),
            text if text.starts_with("0x") => Ok((0, self.token.start + 1)),
            text => match numbers::magnitude(text).and_then(|size| i64::try_from(size).ok()) {
                Some(size) if self.at_kind(Kind::Integer) => Ok((size, self.token.end)),
                _ => self.refuse(BadShape {
                    problem: "invalid dimension".to_owned(),
                    at: self.span(),
                }),
            },
        }
    }

    fn times_after(&mut self, end: usize) -> Check {
        let times = lexer::skip_trivia(self.text.as_bytes(), end);
        let found = self.text.as_bytes().get(times) == Some(&b'x');
        self.resume_at(if found { times + 1 } else { end });
        if found {
            Ok(())
        } else {
            self.expected("'x' in dimension list")
        }
    }

    /// Sizes that each end with `x`, or `*x`.
    pub(crate) fn dimensions(&mut self) -> Parsed<Option<Vec<i64>>> {
        if self.at("*") {
            return self.times_after(self.token.end).map(|()| None);
        }
        let mut shape = Vec::new();
        while self.at_kind(Kind::Integer) || self.at("?") {
            let (size, end) = self.size()?;
            shape.push(size);
            self.times_after(end)?;
        }
        Ok(Some(shape))
    }

    /// MLIR 15's `[2x4]`, after its bracket.
    fn legacy_scalable_sizes(&mut self, shape: &mut Vec<i64>) -> Check {
        while self.at_kind(Kind::Integer) {
            let (size, end) = self.size()?;
            shape.push(size);
            let next = lexer::lex(self.text.as_bytes(), end);
            if &self.text[next.start..next.end] == "]" {
                return self.times_after(next.end);
            }
            self.times_after(end)?;
        }
        self.refuse(BadShape {
            problem: "missing ']' closing set of scalable dimensions".to_owned(),
            at: self.last_span().after(),
        })
    }

    /// `[4]`, after its bracket. The default version reads `[2x4]` too.
    fn scalable_sizes(&mut self, shape: &mut Vec<i64>) -> Check {
        loop {
            if self.at("?") {
                return self.refuse(BadShape {
                    problem: "invalid dimension".to_owned(),
                    at: self.span(),
                });
            }
            let (size, end) = self.size()?;
            shape.push(size);
            if !self.is_in(LEGACY)
                || !matches!(self.text.as_bytes()[end..], [b'x', b'0'..=b'9', ..])
            {
                self.resume_at(end);
                break;
            }
            self.resume_at(end + 1);
        }
        if !self.at("]") {
            let problem = "missing ']' closing scalable dimension".to_owned();
            return self.refuse(BadShape {
                problem,
                at: self.last_span().after(),
            });
        }
        self.times_after(self.token.end)
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        let start = self.last_span();
        self.expect_as("<", "'<' in vector type")?;
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        while self.at_kind(Kind::Integer) || self.at("[") {
            let is_scalable = self.eat("[");
            if is_scalable && self.is_in(UNTIL_15) {
                // There is one such list, and it comes last.
                self.legacy_scalable_sizes(&mut shape)?;
                scalable.resize(shape.len(), true);
                break;
            } else if is_scalable {
                self.scalable_sizes(&mut shape)?;
            } else {
                let (size, end) = self.size()?;
                shape.push(size);
                self.times_after(end)?;
            }
            scalable.resize(shape.len(), is_scalable);
        }
        let element = self.ty()?;
        self.expect_as(">", "'>' in vector type")?;
        let at = self.since(start);
        require(is_scalar(element) || self.is_lane_type(element), || {
            BadElementType {
                problem: match self.version() {
                    Version::Mlir15 => "vector elements must be int/index/float type".to_owned(),
                    Version::Mlir22 => {
                        "failed to verify 'elementType': VectorElementTypeInterface instance"
                            .to_owned()
                    }
                    _ => "failed to verify 'elementType': integer or index or floating-point"
                        .to_owned(),
                },
                allowed: "integers, `index` and floats",
                at,
            }
        })?;
        require(!shape.contains(&0), || EmptyVector {
            sizes: shape
                .iter()
                .map(i64::to_string)
                .collect::<Vec<_>>()
                .join(", "),
            at,
        })?;
        Ok(Type::new(TypeKind::Vector {
            shape,
            scalable,
            element,
        }))
    }

    fn is_lane_type(&self, ty: Type) -> bool {
        let TypeKind::Dialect(known, _) = ty.kind() else {
            return false;
        };
        let dialect = self.options.registry.dialect_of(known.name);
        self.is_in(SINCE_22) && dialect.is_some_and(|it| it.lane_types.contains(known))
    }

    fn tensor_type(&mut self) -> Parsed<Type> {
        self.expect_as("<", "'<' in tensor type")?;
        let shape = self.dimensions()?;
        let (at, element) = (self.span(), self.ty()?);
        let encoding = if self.eat(",") {
            self.eat_attr()?
        } else {
            None
        };
        self.expect_as(">", "'>' in tensor type")?;
        let is_other = matches!(
            element.kind(),
            TypeKind::Complex(_) | TypeKind::Dialect(..) | TypeKind::Opaque(_)
        );
        require(
            is_scalar(element) || element.is_vector() || is_other,
            || BadElementType {
                problem: "invalid tensor element type".to_owned(),
                allowed: "integers, `index`, floats, complex numbers, vectors and dialects' types",
                at,
            },
        )?;
        if shape.is_none() && encoding.is_some() {
            return self.bad_layout("cannot apply encoding to unranked tensor");
        }
        Ok(Type::new(TypeKind::Tensor {
            shape,
            element,
            encoding,
        }))
    }

    fn bad_layout<T>(&self, problem: &str) -> Parsed<T> {
        self.refuse(BadLayout {
            problem: problem.to_owned(),
            at: self.span(),
        })
    }

    fn memref_type(&mut self) -> Parsed<Type> {
        let start = self.last_span();
        self.expect_as("<", "'<' in memref type")?;
        let shape = self.dimensions()?;
        let (at, element) = (self.span(), self.ty()?);
        let is_other = element.is_memref() || matches!(element.kind(), TypeKind::Complex(_));
        require(
            is_scalar(element) || element.is_vector() || is_other,
            || BadElementType {
                problem: "invalid memref element type".to_owned(),
                allowed: "integers, `index`, floats, complex numbers, vectors and memrefs",
                at,
            },
        )?;
        let (mut layout, mut space) = (None, None);
        if !self.eat(">") {
            self.expect_as(",", "',' or '>' in memref type")?;
            if self.at(">") {
                return self.expected("list element");
            }
            self.until(">", |parser| {
                parser.layout_or_space(shape.is_some(), &mut layout, &mut space)
            })?;
        }
        check_memref(
            shape.as_ref().map_or(0, Vec::len),
            layout.as_ref(),
            space.as_ref(),
            self.since(start),
        )?;
        layout.take_if(|layout| {
            layout
                .as_affine_map()
                .is_some_and(|map| map.is_identity() && map.symbols == 0)
        });
        space.take_if(|space| space.as_integer() == Some(0));
        Ok(Type::new(TypeKind::MemRef {
            shape,
            element,
            layout,
            space,
        }))
    }

    fn layout_or_space(
        &mut self,
        is_ranked: bool,
        layout: &mut Option<Attr>,
        space: &mut Option<Attr>,
    ) -> Check {
        let attr = if self.at("offset") && self.is_in(LEGACY) {
            self.legacy_strides()?
        } else {
            self.attr()?
        };
        let is_layout = matches!(
            attr.kind(),
            AttrKind::AffineMap(_) | AttrKind::Strided { .. }
        );
        match (is_layout, &space) {
            (false, Some(_)) => {
                return self.bad_layout("multiple memory spaces specified in memref type");
            }
            (false, None) => *space = Some(attr),
            (true, _) if !is_ranked => {
                return self.bad_layout("cannot have affine map for unranked memref type");
            }
            (true, Some(_)) => {
                return self.bad_layout("expected memory space to be last in memref type");
            }
            (true, None) => *layout = Some(attr),
        }
        Ok(())
    }

    /// MLIR 15's `offset: ?, strides: [?, 1]`.
    fn legacy_strides(&mut self) -> Parsed<Attr> {
        self.advance();
        self.expect_as(":", "colon after `offset` keyword")?;
        let offset = self.stride()?;
        self.expect_as(",", "comma after offset value")?;
        self.expect_as("strides", "`strides` keyword after offset specification")?;
        self.expect_as(":", "colon after `strides` keyword")?;
        let strides = self.delimited("[", "]", Self::stride)?;
        if self.is_in(UNTIL_15) && strides.contains(&0) {
            return self.bad_layout("invalid memref stride");
        }
        Ok(Attr::new(AttrKind::Strided { strides, offset }))
    }
}

fn check_memref(rank: usize, layout: Option<&Attr>, space: Option<&Attr>, at: Span) -> Check {
    let problem = match layout.map(Attr::kind) {
        Some(AttrKind::AffineMap(map)) if map.dimensions != rank => {
            format!(
                "memref layout mismatch between rank and affine map: {rank} != {}",
                map.dimensions
            )
        }
        Some(AttrKind::Strided { strides, .. }) if strides.len() != rank => {
            "expected the number of strides to match the rank".to_owned()
        }
        _ if space.is_none_or(is_memory_space) => return Ok(()),
        _ => "unsupported memory space Attribute".to_owned(),
    };
    fail(BadLayout { problem, at })
}
