//! Reads one op: the names of its results, and then its custom or its generic form.

use std::borrow::Cow;

use super::Parser;
use super::errors::*;
use super::lexer::Kind;
use super::types::integer_type;
use crate::diag::did_you_mean;
use crate::ir::{Block, Check, OpDef, SINCE_22, fail};

impl Parser<'_> {
    pub(super) fn operation(&mut self, block: Block) -> Check {
        let fresh = self.spare_states.pop().unwrap_or_default();
        let outer = std::mem::replace(&mut self.op, fresh);
        let default_dialect = self.default_dialect;
        let outcome = self.read_operation(block);
        self.default_dialect = default_dialect;
        self.spare_states
            .push(std::mem::replace(&mut self.op, outer));
        outcome
    }

    fn read_operation(&mut self, block: Block) -> Check {
        let start = self.span();
        self.op.is_custom = false;
        self.result_names()?;
        self.op.span = self.span();
        match self.token.kind {
            Kind::Word if integer_type(self.peek()).is_none() => self.custom_form()?,
            Kind::String => self.generic_form()?,
            _ => return self.expected("operation name in quotes"),
        }
        let span = if self.op.regions.is_empty() {
            self.since(self.op.span)
        } else {
            self.op.span
        };
        let op = self.build(start, span)?;
        self.module.append(block, op);
        if let Some(location) = self.trailing_location()? {
            self.module.rare_mut(op).location = Some(location);
        }
        Ok(())
    }

    fn result_names(&mut self) -> Check {
        self.op.result_names.clear();
        if !self.at_operand() {
            return Ok(());
        }
        loop {
            let name = self.value_name("valid ssa identifier")?;
            let mut count = 1;
            if self.eat(":") {
                count = match self.peek().parse() {
                    _ if !self.at_kind(Kind::Integer) => {
                        return self.expected("integer number of results");
                    }
                    Ok(count @ 1..) => count,
                    _ => return self.expected_here("named operation to have at least 1 result"),
                };
                self.advance();
            }
            self.op.result_names.push((name, count));
            if !self.eat(",") {
                return self.expect_as("=", "'=' after SSA name");
            }
        }
    }

    /// The op of this name, if the version has it.
    pub(super) fn op_named(&self, name: &str) -> Option<&'static OpDef> {
        self.options.registry.op_in(name, self.version())
    }

    fn custom_form(&mut self) -> Check {
        let written = self.advance();
        let in_default = || self.op_named(&self.in_default_dialect(written)?);
        let Some(def) = self.op_named(written).or_else(in_default) else {
            return self.unknown_custom_op(written);
        };
        self.op.name = Cow::Borrowed(def.name_in(self.version()));
        self.op.begin(def, self.version());
        let form = self.op.form;
        self.op.is_custom = true;
        self.default_dialect = form.default_dialect;
        if form.elements.is_empty() {
            return self.fail(NoCustomForm { at: self.op.span });
        }
        self.run(&form.elements)?;
        let [(regions, _), ..] = form.counts;
        while self.op.regions.len() < regions {
            self.op.regions.push(self.module.new_region(&[]));
        }
        Ok(())
    }

    fn in_default_dialect(&self, written: &str) -> Option<String> {
        written
            .split_once('.')
            .is_none_or(|(_, name)| name.is_empty())
            .then(|| [self.default_dialect, written].join("."))
    }

    fn hint_for_op(&self, written: &str) -> String {
        let registry = &self.options.registry;
        if let Some(version) = registry.newest_with(written) {
            return version.advice();
        }
        let known = || registry.op_names(self.version());
        let has_ending = |known: &&str| known.split_once('.').is_some_and(|(_, it)| it == written);
        known().find(has_ending).map_or_else(
            || did_you_mean(written, known()),
            |meant| format!("did you mean `{meant}`?"),
        )
    }

    #[cold]
    fn unknown_custom_op(&self, written: &str) -> Check {
        let registry = &self.options.registry;
        let at = self.op.span;
        let name = written.to_owned();
        let hint = self.hint_for_op(written);
        let full = self.in_default_dialect(written);
        let tried =
            (full.as_ref()).map_or_else(String::new, |it| format!(" (tried '{it}' as well)"));
        let full = full.as_deref().unwrap_or(written);
        let is_known = registry.dialect_of(full).is_some();
        let Some((dialect, _)) = full.split_once('.').filter(|_| !is_known) else {
            return fail(UnknownOp {
                name,
                tried,
                hint,
                at,
            });
        };
        let mut known: Vec<_> = registry.dialects().iter().map(|it| it.name).collect();
        known.sort_unstable();
        fail(UnknownDialect {
            dialect: dialect.to_owned(),
            adjective: if self.is_in(SINCE_22) {
                "Available"
            } else {
                "Registered"
            },
            known: known.join(", "),
            name,
            tried,
            hint,
            at,
        })
    }
}
