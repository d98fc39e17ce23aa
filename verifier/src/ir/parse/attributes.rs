//! The builtin attributes, and enumerations.

use rustc_hash::FxHashSet;

use super::errors::*;
use super::lexer::Kind;
use super::{Parsed, Parser, numbers};
use crate::diag::{Diagnostic, Span, did_you_mean};
use crate::ir::{Attr, AttrKind, DYNAMIC, EnumDef, EnumSyntax, SINCE_20, Type, UNTIL_15, fail};

/// An entry of a dictionary, and where it is written.
pub(super) type Named = (String, Attr, Span);

impl Parser<'_> {
    /// Any attribute.
    pub fn attr(&mut self) -> Parsed<Attr> {
        self.nested(|parser| parser.any_attr(None))
    }

    /// An attribute whose type is not written.
    pub(crate) fn attr_of(&mut self, ty: Type) -> Parsed<Attr> {
        self.nested(|parser| parser.any_attr(Some(ty)))
    }

    pub(crate) fn at_attr(&self) -> bool {
        matches!(
            self.token.kind,
            Kind::Symbol | Kind::Hash | Kind::Integer | Kind::Float | Kind::String
        ) || matches!(
            self.peek(),
            "affine_map" | "affine_set" | "dense" | "dense_resource" | "sparse" | "loc"
        ) || matches!(self.peek(), "true" | "false" | "unit" | "{" | "[" | "-")
            || self.at_type()
    }

    pub(crate) fn eat_attr(&mut self) -> Parsed<Option<Attr>> {
        self.at_attr().then(|| self.attr()).transpose()
    }

    fn any_attr(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        match self.token.kind {
            Kind::Integer | Kind::Float => return self.number_attr(ty),
            Kind::Hash => return self.extended_attr(ty),
            Kind::Symbol => return self.symbol_reference(),
            Kind::String => return self.string_attr(ty),
            _ => {}
        }
        match self.peek() {
            "-" => self.number_attr(ty),
            "true" | "false" => Ok(Attr::boolean(self.advance() == "true")),
            "unit" => self.expect("unit").map(|()| Attr::unit()),
            "[" => self.array(),
            "{" => Ok(Attr::dictionary(
                self.dictionary()?
                    .into_iter()
                    .map(|(name, attr, _)| (name, attr))
                    .collect(),
            )),
            "affine_map" => self.affine_attr(true),
            "affine_set" => self.affine_attr(false),
            "dense" => self.dense_elements(ty),
            "dense_resource" => self.dense_resource(ty),
            "sparse" => self.sparse_elements(ty),
            "array" if self.is_in(SINCE_20) => self.dense_array(),
            "strided" if self.is_in(SINCE_20) => self.strided(),
            "distinct" if self.is_in(SINCE_20) => self.distinct_attr(),
            "loc" => self.location_attr(),
            _ if self.at_type() => self.ty().map(Attr::of_type),
            _ => self.expected("attribute value"),
        }
    }

    /// `[a, b]`, or MLIR 15's `[:i32 1, 2]`.
    fn array(&mut self) -> Parsed<Attr> {
        self.advance();
        if self.is_in(UNTIL_15) && self.eat(":") {
            return self.legacy_dense_array();
        }
        self.until("]", Self::attr).map(Attr::array)
    }

    fn string_attr(&mut self, known: Option<Type>) -> Parsed<Attr> {
        let plain = Attr::new(AttrKind::String(self.string()?));
        let ty = if known.is_none() && self.eat(":") {
            self.ty()?
        } else {
            Type::NONE
        };
        Ok(if ty == Type::NONE {
            plain
        } else {
            Attr::new(AttrKind::Opaque(plain.to_string(), Some(ty)))
        })
    }

    fn symbol_reference(&mut self) -> Parsed<Attr> {
        let mut path = vec![self.symbol_name()?];
        loop {
            let before = self.checkpoint();
            if !(self.eat(":") && self.eat(":")) {
                self.rewind(before);
                return Ok(Attr::new(AttrKind::Symbol(path)));
            }
            path.push(self.eat_symbol_name().map_or_else(
                || self.expected_here("nested symbol reference identifier"),
                Ok,
            )?);
        }
    }

    pub(super) fn dictionary(&mut self) -> Parsed<Vec<Named>> {
        let mut seen = FxHashSet::default();
        self.delimited_in("{", "}", " in attribute dictionary", |parser| {
            let start = parser.span();
            let name = match parser
                .eat_keyword()
                .map(str::to_owned)
                .or_else(|| parser.eat_string())
            {
                Some(name) if name.is_empty() => return parser.expected("valid attribute name"),
                Some(name) => name,
                None => return parser.expected("attribute name"),
            };
            if !seen.insert(name.clone()) {
                return fail(DuplicateKey { name, at: start });
            }
            let attr = if parser.eat("=") {
                parser.attr()?
            } else {
                Attr::unit()
            };
            Ok((name, attr, parser.since(start)))
        })
    }

    /// A stride or an offset, which may be `?`.
    pub(super) fn stride(&mut self) -> Parsed<i64> {
        if self.eat("?") {
            return Ok(DYNAMIC);
        }
        let sign = if self.eat("-") { -1 } else { 1 };
        let value = numbers::magnitude(self.peek()).and_then(|value| i64::try_from(value).ok());
        let Some(value) = value else {
            return self.expected_here("a 64-bit signed integer or '?'");
        };
        self.advance();
        Ok(sign * value)
    }

    fn strided(&mut self) -> Parsed<Attr> {
        self.advance();
        self.expect_as("<", "'<' after 'strided'")?;
        let strides = self.delimited("[", "]", Self::stride)?;
        let mut offset = 0;
        if !self.at(">") {
            self.expect(",")?;
            self.expect_as("offset", "'offset' after comma")?;
            self.expect_as(":", "':' after 'offset'")?;
            offset = self.stride()?;
        }
        self.expect(">")?;
        Ok(Attr::new(AttrKind::Strided { strides, offset }))
    }

    fn distinct_attr(&mut self) -> Parsed<Attr> {
        let at = self.span();
        self.advance();
        self.expect_as("[", "'[' after 'distinct'")?;
        let Some(id) = numbers::magnitude(self.peek()).and_then(|id| u64::try_from(id).ok()) else {
            return self.expected(match self.at_kind(Kind::Integer) {
                true => "an unsigned 64-bit integer",
                false => "distinct ID",
            });
        };
        self.advance();
        self.expect_as("]", "']' to close distinct ID")?;
        self.expect_as("<", "'<' after distinct ID")?;
        let inner = if self.at(">") {
            Attr::unit()
        } else {
            self.attr()?
        };
        self.expect_as(">", "'>' to close distinct attribute")?;
        let previous = self
            .distinct
            .entry(id)
            .or_insert_with(|| inner.clone())
            .clone();
        if previous != inner {
            return fail(DistinctMismatch { previous, at });
        }
        let inner = if inner == Attr::unit() {
            String::new()
        } else {
            inner.to_string()
        };
        Ok(Attr::new(AttrKind::Opaque(
            format!("distinct[{id}]<{inner}>"),
            None,
        )))
    }

    /// One case of an enumeration, or flags with their separator between them.
    pub(crate) fn enum_case(&mut self, def: &'static EnumDef) -> Parsed<u64> {
        let mut value = 0;
        loop {
            let (at, word) = (self.span(), self.keyword()?);
            let known = def.cases_in(self.version());
            let Some((_, case)) = known.clone().find(|case| case.0 == word) else {
                let cases = || known.clone().map(|case| case.0);
                let (name, hint) = (titles(def).0, did_you_mean(word, cases()));
                return self.fail(UnknownCase {
                    name,
                    cases: cases().collect::<Vec<_>>().join(", "),
                    hint,
                    at,
                });
            };
            value |= case;
            if !def
                .separator
                .is_some_and(|separator| self.eat(separator.trim()))
            {
                return Ok(value);
            }
        }
    }

    /// An enumeration's attribute, after its name.
    pub(super) fn enum_attr(&mut self, def: &'static EnumDef) -> Parsed<Attr> {
        let brackets = match def.syntax {
            EnumSyntax::Bracketed => Some(("<", ">")),
            EnumSyntax::Parenthesized => Some(("(", ")")),
            EnumSyntax::Braced => Some(("{ type =", "}")),
            EnumSyntax::Bare | EnumSyntax::Integer => None,
        };
        brackets.map_or(Ok(()), |(open, _)| {
            open.split(' ').try_for_each(|token| self.expect(token))
        })?;
        let value = self.enum_case(def).map_err(|first| {
            let (name, attribute) = titles(def);
            let second: Diagnostic = self.in_custom_op(BadParameter {
                attribute,
                name,
                at: self.span(),
            });
            Box::new(first.then(second))
        })?;
        brackets.map_or(Ok(()), |(_, close)| self.expect(close))?;
        Ok(def.attribute(value))
    }
}

fn titles(def: &EnumDef) -> (&'static str, &'static str) {
    def.titles.unwrap_or((def.name, def.name))
}
