//! Aliases, and the types and attributes of dialects.

use super::errors::*;
use super::lexer::{self, Kind};
use super::{Parsed, Parser};
use crate::diag::{Span, did_you_mean};
use crate::ir::{Attr, AttrKind, Check, Dialect, Parametric, Type, TypeKind, fail, require};

/// How much longer than the file one alias may be once the aliases in it are spelt out.
const MOST_EXPANSION: usize = 1 << 22;

/// Dialects of MLIR that are not modelled here. Their types and attributes are kept as written.
const OPAQUE_DIALECTS: &[&str] = &[
    "acc",
    "amdgpu",
    "amx",
    "arm_sme",
    "async",
    "bufferization",
    "complex",
    "dlti",
    "emitc",
    "gpu",
    "linalg",
    "mesh",
    "ml_program",
    "mpi",
    "nvgpu",
    "nvvm",
    "ptr",
    "pdl",
    "quant",
    "rocdl",
    "shape",
    "shard",
    "smt",
    "sparse_tensor",
    "spirv",
    "test",
    "tosa",
    "transform",
    "wasmssa",
    "xegpu",
    "xevm",
];

#[derive(Clone)]
pub(super) struct Alias<T> {
    pub value: T,
    depth: usize,
    length: usize,
}

/// `#dialect.name<..>` or `#dialect<name ..>`, whose first token has been looked at.
struct Extended<'t> {
    dialect: &'t str,
    /// Whether the name is inside the brackets.
    is_wrapped: bool,
    start: usize,
    end: usize,
    span: Span,
}

fn find(list: &[&'static Parametric], name: &str) -> Option<&'static Parametric> {
    list.iter().copied().find(|known| known.name == name)
}

impl<'t> Parser<'t> {
    /// `#name = attribute` or `!name = type`.
    pub(super) fn alias_definition(&mut self) -> Check {
        let (at, is_type) = (self.span(), self.at_kind(Kind::Bang));
        let (name, kind) = (
            &self.peek()[1..],
            if is_type { "type" } else { "attribute" },
        );
        let is_taken = if is_type {
            self.type_aliases.contains_key(name)
        } else {
            self.attribute_aliases.contains_key(name)
        };
        require(!is_taken, || AliasRedefined {
            kind,
            name: name.to_owned(),
            at,
        })?;
        require(!name.contains('.'), || AliasWithDot { kind, at })?;
        self.advance();
        self.expect_as(
            "=",
            if is_type {
                "'=' in type alias definition"
            } else {
                "'=' in attribute alias definition"
            },
        )?;
        if is_type {
            let alias = self.measured(at, Self::ty)?;
            self.type_aliases.insert(name, alias);
        } else {
            let alias = self.measured(at, Self::attr)?;
            self.attribute_aliases.insert(name, alias);
        }
        Ok(())
    }

    fn measured<T>(&mut self, at: Span, read: fn(&mut Self) -> Parsed<T>) -> Parsed<Alias<T>> {
        let start = self.token.start;
        (self.deepest, self.expansion) = (0, 0);
        let value = read(self)?;
        let length = self.expansion + self.previous.end - start;
        require(length <= MOST_EXPANSION + self.text.len(), || {
            AliasTooLarge {
                limit: MOST_EXPANSION >> 20,
                at,
            }
        })?;
        // The alias and each use of it count one level for the same thing.
        Ok(Alias {
            value,
            depth: self.deepest.saturating_sub(1),
            length,
        })
    }

    pub(super) fn expand<T>(&mut self, alias: Alias<T>) -> Parsed<T> {
        self.reach(alias.depth)?;
        self.expansion = self.expansion.saturating_add(alias.length);
        self.advance();
        Ok(alias.value)
    }

    fn undefined_alias<T>(&self, known: Vec<&str>) -> Parsed<T> {
        let (name, mut known) = (&self.peek()[1..], known);
        known.sort_unstable();
        fail(UndefinedAlias {
            name: name.to_owned(),
            hint: did_you_mean(name, known),
            at: self.span(),
        })
    }

    /// `None` if the next token is an alias.
    fn extended(&self) -> Parsed<Option<Extended<'t>>> {
        let (name, has_body) = (
            &self.peek()[1..],
            self.text.as_bytes().get(self.token.end) == Some(&b'<'),
        );
        let dialect = name.split_once('.').map(|(dialect, _)| dialect);
        if dialect.is_none() && !has_body {
            return Ok(None);
        }
        let (start, end) = (
            self.token.start,
            if has_body {
                self.body_end(self.token.end)?
            } else {
                self.token.end
            },
        );
        let (is_wrapped, span) = (dialect.is_none(), self.file.slice(start..end));
        Ok(Some(Extended {
            dialect: dialect.unwrap_or(name),
            is_wrapped,
            start,
            end,
            span,
        }))
    }

    /// Just past the `>` that closes the `<` at `at`.
    fn body_end(&self, mut at: usize) -> Parsed<usize> {
        let (bytes, mut open) = (self.text.as_bytes(), Vec::new());
        loop {
            let unbalanced = |bracket: u8| {
                fail(Unbalanced {
                    bracket: bracket.into(),
                    at: self.span(),
                })
            };
            match bytes[at..] {
                [b'-', b'>', ..] => at += 1,
                [bracket @ (b'<' | b'[' | b'(' | b'{'), ..] => open.push(bracket),
                [close @ (b'>' | b']' | b')' | b'}'), ..] => {
                    match (open.pop().unwrap_or(close), close) {
                        (b'<', b'>') | (b'[', b']') | (b'(', b')') | (b'{', b'}') => {}
                        (bracket, _) => return unbalanced(bracket),
                    }
                }
                [b'"', ..] => at = lexer::lex(bytes, at).end - 1,
                [] => return unbalanced(open.pop().unwrap_or(b'<')),
                _ => {}
            }
            at += 1;
            if open.is_empty() {
                return Ok(at);
            }
        }
    }

    /// Takes the text of a type or attribute whose dialect is not modelled.
    fn opaque(&mut self, extended: &Extended, kind: &'static str) -> Parsed<String> {
        let is_allowed =
            self.options.allow_unregistered || OPAQUE_DIALECTS.contains(&extended.dialect);
        let text = self.text[extended.start..extended.end].replace("\r\n", "\n");
        require(is_allowed, || UnregisteredSymbol {
            text: text.clone(),
            kind,
            at: extended.span,
        })?;
        self.resume_at(extended.end);
        Ok(text)
    }

    /// Reads the name, hands the rest to `read`, and goes on after the closing bracket.
    fn registered<T>(
        &mut self,
        extended: &Extended,
        kind: &'static str,
        read: impl FnOnce(&mut Self, &str) -> Parsed<Option<T>>,
    ) -> Parsed<T> {
        let was_custom = std::mem::replace(&mut self.op.is_custom, false);
        let mut name = self.advance()[1..].to_owned();
        if extended.is_wrapped {
            self.advance();
            name = format!("{name}.{}", self.keyword()?);
        }
        let Some(value) = read(self, &name)? else {
            let (name, dialect) = (
                name[extended.dialect.len() + 1..].to_owned(),
                extended.dialect.to_owned(),
            );
            let has_any =
                self.options
                    .registry
                    .dialect_of(&dialect)
                    .is_some_and(|known| match kind {
                        "type" => !known.types.is_empty(),
                        _ => !known.attributes.is_empty() || !known.enums.is_empty(),
                    });
            // MLIR's wording for a type has two spaces.
            let gap = if kind == "type" { "  " } else { " " };
            let original = if has_any {
                format!("unknown{gap}{kind} `{name}` in dialect `{dialect}`")
            } else {
                format!("dialect '{dialect}' provides no {kind} parsing hook")
            };
            return fail(UnknownSymbol {
                original,
                kind,
                name,
                dialect,
                at: extended.span,
            });
        };
        // As in MLIR, what the dialect leaves unread between the brackets is dropped.
        if self.previous.end < extended.end {
            self.resume_at(extended.end);
        }
        self.op.is_custom = was_custom;
        Ok(value)
    }

    pub(super) fn extended_type(&mut self) -> Parsed<Type> {
        let Some(extended) = self.extended()? else {
            return match self.type_aliases.get(&self.peek()[1..]) {
                Some(alias) => self.expand(alias.clone()),
                None => self.undefined_alias(self.type_aliases.keys().copied().collect()),
            };
        };
        let dialect = self.options.registry.dialect_of(extended.dialect);
        let Some(dialect) = dialect.filter(|it| !OPAQUE_DIALECTS.contains(&it.name)) else {
            return Ok(Type::new(TypeKind::Opaque(self.opaque(&extended, "type")?)));
        };
        self.registered(&extended, "type", |parser, name| {
            let Some(known) = find(dialect.types, name) else {
                return Ok(None);
            };
            Ok(Some(Type::new(TypeKind::Dialect(
                known,
                (known.parse)(parser)?,
            ))))
        })
    }

    pub(super) fn extended_attr(&mut self, known: Option<Type>) -> Parsed<Attr> {
        let Some(extended) = self.extended()? else {
            return match self.attribute_aliases.get(&self.peek()[1..]) {
                Some(alias) => self.expand(alias.clone()),
                None => self.undefined_alias(self.attribute_aliases.keys().copied().collect()),
            };
        };
        let name = &self.peek()[1..];
        let is_partial = |dialect: &&Dialect| {
            let is_declared = find(dialect.attributes, name).is_some()
                || dialect.enums.iter().any(|def| def.name == name);
            !dialect.declares_everything() && !is_declared && !extended.is_wrapped
        };
        let Some(dialect) = self
            .options
            .registry
            .dialect_of(extended.dialect)
            .filter(|dialect| !is_partial(dialect))
        else {
            let text = self.opaque(&extended, "attribute")?;
            let ty = if known.is_none() && self.eat(":") {
                Some(self.ty()?)
            } else {
                None
            };
            return Ok(Attr::new(AttrKind::Opaque(text, ty)));
        };
        self.registered(&extended, "attribute", |parser, name| {
            match (
                dialect.enums.iter().find(|def| def.name == name),
                find(dialect.attributes, name),
            ) {
                (Some(def), _) => parser.enum_attr(def).map(Some),
                (None, Some(known)) => parser.parametric_attr(known).map(Some),
                (None, None) => Ok(None),
            }
        })
    }

    pub(super) fn parametric_attr(&mut self, known: &'static Parametric) -> Parsed<Attr> {
        Ok(Attr::new(AttrKind::Dialect(known, (known.parse)(self)?)))
    }
}
