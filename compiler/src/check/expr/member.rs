//! Checks `a.b`, `a[i]` and `a.b(...)`, and keeps the members of indexed funcs.

use crate::check::scope::Kind;
use std::collections::BTreeMap;

use sylvite_verifier::diag::Span;

use crate::check::decl::domain::AXIS_NAMES;
use crate::check::diagnostics::{DuplicateName, NoSuchField, NoSuchMember};
use crate::check::scope::value::{Array, Operand, Value};
use crate::check::scope::{Binding, Meaning};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{Name, Scalar, ScalarType};
use crate::suggest::{choices, listed};
use crate::syntax::ast;

const EXTENT_NAMES: [&str; 3] = ["width", "height", "channels"];

/// An indexed func.
pub(crate) struct Family<'a> {
    pub name: &'a Name,
    index_count: usize,
    members: BTreeMap<Vec<i128>, (Checked<Array>, Span)>,
}

/// Whether `name` asks about a value, where any other name after a dot would be a directive.
pub(crate) fn is_query(name: &str) -> bool {
    EXTENT_NAMES.contains(&name)
        || matches!(
            name,
            "extent" | "dimensions" | "rev" | "len" | "min" | "max" | "bits" | "bytes"
        )
}

impl<'a> Checker<'a> {
    pub(crate) fn declare_member(
        &mut self,
        family: &'a Name,
        indices: Vec<i128>,
        name: Name,
        array: Checked<Array>,
    ) {
        let scope = self.scopes.func_scope();
        let index = match self
            .scopes
            .find_in(scope, &family.text)
            .map(|binding| &binding.meaning)
        {
            Some(Meaning::Known(Ok(Operand {
                value: Value::Family(index, _),
                ..
            }))) if self.facts.families[*index].index_count == indices.len() => *index,
            Some(Meaning::Known(Err(Poison))) => return,
            _ => {
                let index = self.facts.families.len();
                self.facts.families.push(Family {
                    name: family,
                    index_count: indices.len(),
                    members: BTreeMap::new(),
                });
                let meaning = Meaning::Known(Ok(Value::Family(index, Vec::new()).at(family.span)));
                self.bind_in(
                    scope,
                    &family.text,
                    Binding {
                        meaning,
                        span: family.span,
                        kind: Kind::Func,
                    },
                );
                index
            }
        };
        if let Some((_, earlier)) = self.facts.families[index]
            .members
            .insert(indices, (array, name.span))
        {
            let advice = "give each func an index of its own".to_owned();
            self.damage.suspect([family.text.as_str()]);
            self.error(DuplicateName {
                at: name.span,
                earlier,
                name: name.text,
                kind: "a func",
                advice,
            });
        }
    }

    fn member(&mut self, index: usize, indices: Vec<i128>, at: Span) -> Checked<Value<'a>> {
        let family = &self.facts.families[index];
        if indices.len() < family.index_count {
            return Ok(Value::Family(index, indices));
        }
        if let Some((array, _)) = family.members.get(&indices) {
            return array.clone().map(Value::Array);
        }
        if self.damage.is_suspect(family.name.text.as_str()) {
            return Err(Poison);
        }
        let text = |indices: &Vec<i128>| {
            indices
                .iter()
                .fold(family.name.text.clone(), |text, index| {
                    format!("{text}[{index}]")
                })
        };
        let (declared, name, members) = (
            family.name.span,
            text(&indices),
            listed(family.members.keys().map(text)),
        );
        Err(self.error(NoSuchMember {
            at,
            declared,
            name,
            members,
        }))
    }

    pub(crate) fn eval_index(
        &mut self,
        base: &'a ast::Expr,
        indices: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Value<'a>> {
        let (base, indices) = (self.eval(base), self.eval_all(indices));
        let indexed = indices?.iter().try_fold(base?, |base, index| {
            Ok(self.index(&base, index, span)?.at(span))
        });
        indexed.map(|operand| operand.value)
    }

    pub(crate) fn index(
        &mut self,
        base: &Operand<'a>,
        index: &Operand<'a>,
        span: Span,
    ) -> Checked<Value<'a>> {
        match &base.value {
            Value::List(items) if self.varies(index) => self.mux(index, items, span),
            Value::List(items) | Value::Tuple(items) => self.item(items, index),
            Value::Family(family, given) => {
                let index = self.known_integer(index, "the index of a func")?;
                self.member(*family, [given.as_slice(), &[index]].concat(), span)
            }
            Value::Domain(domain) => {
                let position = self.known_integer(index, "the position of an axis")?;
                self.axis(
                    *domain,
                    usize::try_from(position).ok(),
                    format!("[{position}]"),
                    index.span,
                    span,
                )
            }
            Value::Path(path) => Ok(Value::Path(
                format!(
                    "{path}[{}]",
                    self.known_integer(index, "the index of a func")?
                )
                .into(),
            )),
            Value::Array(_) | Value::Output(_) => Err(self.misplaced(
                span,
                "`[...]`",
                "coordinates go in round brackets: `f(x, y)`",
            )),
            _ => Err(self.wrong_kind(base, "a list or a tuple")),
        }
    }

    /// Whether the operand is known only at run time.
    pub(crate) fn varies(&self, operand: &Operand<'a>) -> bool {
        match operand.value {
            Value::Expr(expr) => self.as_constant(expr).is_none(),
            Value::Domain(_) | Value::Choice(_) => true,
            _ => false,
        }
    }

    fn item(&mut self, items: &[Operand<'a>], index: &Operand<'a>) -> Checked<Value<'a>> {
        let position = self.known_within(index, "the index", 0, items.len() as i128 - 1)?;
        Ok(items[position as usize].value.clone())
    }

    pub(crate) fn field(
        &mut self,
        base: &Operand<'a>,
        name: &Name,
        span: Span,
    ) -> Checked<Value<'a>> {
        let text = name.text.as_str();
        let fields: &[&str] = match &base.value {
            Value::Domain(_) if is_query(text) => {
                return Err(self.misplaced(
                    name.span,
                    "this question about a domain",
                    "name its start or size with `const` or `let`, and use that in both places",
                ));
            }
            Value::Domain(domain) => {
                return self.axis(
                    *domain,
                    AXIS_NAMES.iter().position(|axis| *axis == text),
                    format!(".{text}"),
                    name.span,
                    span,
                );
            }
            Value::Tuple(items) => match text.parse() {
                Ok(position) => return self.item(items, &Value::integer(position).at(name.span)),
                Err(_) => &["0", "1"],
            },
            Value::Type(ty) => match self.type_field(*ty, text, span) {
                Some(value) => return Ok(value),
                None => &["min", "max", "bits", "bytes"],
            },
            Value::Array(_) | Value::Output(_) if text == "dimensions" => {
                return self
                    .array(base)
                    .map(|array| Value::integer(self.rank_of(array.source) as i128));
            }
            Value::Array(_) | Value::Output(_) if is_query(text) => {
                match EXTENT_NAMES.iter().position(|extent| *extent == text) {
                    Some(position) => {
                        return self.extent_of(
                            base,
                            &Value::integer(position as i128).at(name.span),
                            span,
                        );
                    }
                    None => &["width", "height", "channels", "extent(n)", "dimensions"],
                }
            }
            _ if self.stack.schedule.is_some() => {
                return self
                    .path_of(base)
                    .map(|path| Value::Path(format!("{path}.{text}").into()));
            }
            Value::Array(_) | Value::Output(_) => {
                &["width", "height", "channels", "extent(n)", "dimensions"]
            }
            _ => &[],
        };
        let (owner, advice) = (
            self.describe(&base.value),
            choices(text, "fields", fields.iter().copied()),
        );
        Err(self.error(NoSuchField {
            at: name.span,
            owner,
            name: name.text.clone(),
            advice,
        }))
    }

    fn type_field(&mut self, ty: ScalarType, name: &str, span: Span) -> Option<Value<'a>> {
        let value = match name {
            "bits" => return Some(Value::integer(ty.bits().into())),
            "bytes" => return Some(Value::integer(ty.bytes() as i128)),
            "min" => Scalar::extremes(ty).0,
            "max" => Scalar::extremes(ty).1,
            "infinity" if ty.is_float() => Scalar::extremes(ty).1,
            "nan" if ty.is_float() => Scalar::float(ty, f64::NAN),
            _ => return None,
        };
        Some(Value::Expr(self.constant(value, span)))
    }

    fn extent_of(
        &mut self,
        array: &Operand<'a>,
        dimension: &Operand<'a>,
        span: Span,
    ) -> Checked<Value<'a>> {
        let shape = self.shape(array)?;
        let position = self.known_within(dimension, "the dimension", 0, shape.len() as i128 - 1)?;
        Ok(Value::Expr(self.used_at(shape[position as usize], span)))
    }

    pub(crate) fn eval_method(
        &mut self,
        receiver: &'a ast::Expr,
        name: &'a Name,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Value<'a>> {
        if name.text == "stride" {
            return Err(self.misplaced(name.span, "`stride`", "strides cannot be read: declare them, as in `u8[width stride 3]`, and build once for each layout"));
        }
        if self.stack.schedule.is_some() && !is_query(&name.text) {
            return self.directive(receiver, name, arguments, span);
        }
        let base = self.eval(receiver)?;
        match (name.text.as_str(), arguments, &base.value) {
            ("extent", [dimension], _) => self
                .eval(dimension)
                .and_then(|dimension| self.extent_of(&base, &dimension, span)),
            ("rev", [], _) => Ok(Value::List(
                self.sequence(&base)?.iter().rev().cloned().collect(),
            )),
            ("len", [], _) => Ok(Value::integer(self.sequence(&base)?.len() as i128)),
            (query, [], _) if is_query(query) => self.field(&base, name, span),
            ("dim", ..) => Err(self.misplaced(
                name.span,
                "`dim`",
                "an extent is `image.extent(n)`, and constraints go in the declaration",
            )),
            ("where", ..) => Err(self.misplaced(
                name.span,
                "`.where`",
                "write `domain r = 0..8 where condition`",
            )),
            (.., Value::Array(_) | Value::Output(_)) => Err(self.misplaced(
                name.span,
                "a directive",
                "it belongs inside `schedule name { ... }`",
            )),
            _ => {
                let (callee, arguments) = (self.field(&base, name, span), self.eval_all(arguments));
                self.apply(&callee?.at(span), &arguments?, &name.text, span)
            }
        }
    }
}
