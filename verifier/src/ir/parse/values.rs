//! The names of values: their definitions, and their uses before and after those.

use std::collections::hash_map::Entry;

use super::errors::*;
use super::lexer::Kind;
use super::{Parsed, Parser};
use crate::diag::{Diagnostic, Span, did_you_mean};
use crate::ir::{Attr, Check, Type, Value, fail};

/// A value's name where it is used, before its type is known.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    /// Where it is written.
    pub span: Span,
    name: (u32, u32),
    number: u32,
}

/// An argument of a region's entry block, which an op's custom form declares ahead of the region.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// Its name.
    pub name: Use,
    /// Its type.
    pub ty: Type,
}

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub value: Value,
    pub span: Span,
    /// It has been used, but not yet defined.
    pub is_forward: bool,
}

impl<'t> Parser<'t> {
    pub(crate) fn at_operand(&self) -> bool {
        self.at_kind(Kind::Percent)
    }

    /// With its `%`.
    pub(crate) fn name_of(&self, operand: Use) -> &'t str {
        &self.text[operand.name.0 as usize..operand.name.1 as usize]
    }

    pub(super) fn key_of(&self, operand: Use) -> (&'t str, u32) {
        (self.name_of(operand), operand.number)
    }

    pub(super) fn value_name(&mut self, what: &str) -> Parsed<Use> {
        if !self.at_operand() {
            return self.expected(what);
        }
        let name = Use {
            span: self.span(),
            name: (self.token.start as u32, self.token.end as u32),
            number: 0,
        };
        self.resume_at(self.token.end);
        Ok(name)
    }

    /// `%name` or `%name#1`.
    pub fn operand(&mut self) -> Parsed<Use> {
        let mut operand = self.value_name("SSA operand")?;
        if self.at_kind(Kind::Hash) {
            let problem = "invalid SSA value result number";
            operand.number = self.peek()[1..].parse().or_else(|_| {
                fail(BadResultNumber {
                    problem,
                    at: self.span(),
                })
            })?;
            self.advance();
            operand.span = self.since(operand.span);
        }
        Ok(operand)
    }

    /// Any number of operands with commas between them.
    pub fn operands(&mut self) -> Parsed<Vec<Use>> {
        if self.at_operand() {
            self.separated(Self::operand)
        } else {
            Ok(Vec::new())
        }
    }

    /// The name of an argument. The caller gives it a type.
    pub fn argument(&mut self) -> Parsed<Argument> {
        let name = self.argument_name()?;
        self.argument_location(name)?;
        Ok(Argument {
            name,
            ty: Type::NONE,
        })
    }

    fn argument_name(&mut self) -> Parsed<Use> {
        let name = self.value_name("SSA operand")?;
        if self.at_kind(Kind::Hash) {
            return fail(BadResultNumber {
                problem: "result number not allowed in argument list",
                at: self.span(),
            });
        }
        Ok(name)
    }

    /// `%name: type`.
    pub fn typed_argument(&mut self) -> Parsed<Argument> {
        let argument = Argument {
            name: self.argument_name()?,
            ty: self.colon_type()?,
        };
        self.argument_location(argument.name)?;
        Ok(argument)
    }

    /// `%name: type {attributes}`.
    pub(crate) fn argument_with_attributes(&mut self) -> Parsed<(Argument, Option<Attr>)> {
        let argument = Argument {
            name: self.argument_name()?,
            ty: self.colon_type()?,
        };
        let attributes = self.at("{").then(|| self.attr()).transpose()?;
        self.argument_location(argument.name)?;
        Ok((argument, attributes))
    }

    /// The value that `operand` names, which must have the type `ty`.
    pub(super) fn resolve(&mut self, operand: Use, ty: Type) -> Parsed<Value> {
        let name = self.name_of(operand);
        match self.values.get(&(name, operand.number)) {
            Some(binding) if self.module.ty(binding.value) == ty => Ok(binding.value),
            Some(binding) => fail(UseTypeMismatch {
                name: name.to_owned(),
                wanted: ty,
                actual: self.module.ty(binding.value),
                at: operand.span,
                prior: binding.span,
            }),
            None if self
                .values
                .get(&(name, 0))
                .is_some_and(|first| !first.is_forward) =>
            {
                fail(BadResultNumber {
                    problem: "reference to invalid result number",
                    at: operand.span,
                })
            }
            None => {
                let value = self.module.pending_value(ty);
                self.values.insert(
                    (name, operand.number),
                    Binding {
                        value,
                        span: operand.span,
                        is_forward: true,
                    },
                );
                self.forward_uses += 1;
                Ok(value)
            }
        }
    }

    pub(super) fn binding(&self, name: Use) -> Option<Binding> {
        self.values.get(&(self.name_of(name), 0)).copied()
    }

    /// Binds a name, and gives the value that the caller must make a result or an argument.
    pub(super) fn define(&mut self, written: Use, number: u32, ty: Type) -> Parsed<Value> {
        let (name, at) = (self.name_of(written), written.span);
        let binding = match self.values.entry((name, number)) {
            Entry::Vacant(entry) => entry.insert(Binding {
                value: self.module.pending_value(ty),
                span: at,
                is_forward: false,
            }),
            Entry::Occupied(entry) => {
                let binding = entry.into_mut();
                let (used_as, prior) = (self.module.ty(binding.value), binding.span);
                if !binding.is_forward {
                    return fail(ValueRedefined {
                        name: name.to_owned(),
                        at,
                        prior,
                    });
                } else if used_as != ty {
                    return fail(DefinitionTypeMismatch {
                        name: name.to_owned(),
                        number,
                        ty,
                        used_as,
                        at,
                        prior,
                    });
                }
                (binding.span, binding.is_forward) = (at, false);
                self.forward_uses -= 1;
                binding
            }
        };
        self.defined.push((name, number));
        Ok(binding.value)
    }

    /// Forgets the names that were defined since `defined` had this length.
    pub(super) fn forget_values(&mut self, kept: usize) {
        for key in self.defined.drain(kept..) {
            self.values.remove(&key);
        }
    }

    /// Reports every name that is used and has no definition.
    pub(super) fn check_forward_uses(&self) -> Check {
        /// Suggestions compare with every name in the file, so only the first few errors get one.
        const MOST_HINTS: usize = 8;
        if self.forward_uses == 0 {
            return Ok(());
        }
        let forward = self.values.iter().filter(|(_, binding)| binding.is_forward);
        let mut undefined: Vec<_> = forward
            .map(|(&(name, _), binding)| (binding.span, name))
            .collect();
        undefined.sort_unstable();
        let errors = undefined
            .into_iter()
            .enumerate()
            .map(|(count, (at, name))| {
                let hint = if count < MOST_HINTS {
                    self.nearby_name(name)
                } else {
                    String::new()
                };
                Diagnostic::from(UndefinedValue {
                    name: name.to_owned(),
                    hint,
                    at,
                })
            });
        errors.reduce(Diagnostic::then).map_or(Ok(()), fail)
    }

    /// Looks for a similar name in the text just before `name`, which is a slice of that text.
    fn nearby_name(&self, name: &str) -> String {
        const WINDOW: usize = 1 << 14;
        let end = name.as_ptr().addr() - self.text.as_ptr().addr();
        let before = &self.text[self.text.floor_char_boundary(end.saturating_sub(WINDOW))..end];
        let words = before.rsplit(|c: char| !(c.is_ascii_alphanumeric() || "%_$.-".contains(c)));
        let is_number = name[1..].starts_with(|c: char| c.is_ascii_digit());
        did_you_mean(
            name,
            words.filter(|word| {
                word.starts_with('%') && *word != name && !is_number && name.len() > 3
            }),
        )
    }
}
