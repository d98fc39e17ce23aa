//! Runs statements, and says which may stand where.

use sylvite_verifier::stack;

use crate::check::diagnostics::{LetLostInLoop, UnusedValue};
use crate::check::scope::Kind;
use crate::check::scope::Meaning;
use crate::check::scope::value::Value;
use crate::check::{Checked, Checker, Poison};
use crate::syntax::ast::{Expr, ExprKind, Pattern, Statement, StatementKind};

impl<'a> Checker<'a> {
    /// Runs a block. Its value is its last expression, or the func that it declares last.
    pub(crate) fn run(
        &mut self,
        statements: &'a [Statement],
        wants_value: bool,
    ) -> Checked<Value<'a>> {
        self.stack.blocks.push(statements);
        let result = match statements.split_last() {
            Some((last, others)) if wants_value => {
                others
                    .iter()
                    .for_each(|statement| self.statement(statement));
                self.final_statement(last)
            }
            _ => {
                statements
                    .iter()
                    .for_each(|statement| self.statement(statement));
                Ok(Value::Nothing)
            }
        };
        self.stack.blocks.pop();
        result
    }

    fn final_statement(&mut self, statement: &'a Statement) -> Checked<Value<'a>> {
        if let StatementKind::Expr(expr) = &statement.kind {
            return self.conditional(expr, true);
        }
        self.statement(statement);
        match &statement.kind {
            StatementKind::Definition(definition)
                if definition.declares && definition.indices.is_empty() =>
            {
                self.lookup(&definition.name.text, definition.name.span)
                    .map(|operand| operand.value)
            }
            StatementKind::Broken(_) => Err(Poison),
            _ => Ok(Value::Nothing),
        }
    }

    pub(crate) fn statement(&mut self, statement: &'a Statement) {
        let outcome = self.as_statement(|checker| {
            checker.spend(1, statement.span)?;
            checker.check_place(statement)?;
            stack::grow(|| checker.execute(statement))
        });
        if outcome.is_err() && !self.budget.is_exhausted() {
            self.suspect(statement);
        }
    }

    /// Fails if the names that the statement should have declared are missing.
    fn execute(&mut self, statement: &'a Statement) -> Checked<()> {
        match &statement.kind {
            StatementKind::Helper(helper) => {
                self.declare(
                    &helper.name,
                    Kind::Helper,
                    Ok(Value::Function(&helper.function, self.scopes.current)),
                );
            }
            StatementKind::ExternFunction {
                name,
                parameters,
                result,
            } => self.extern_function(name, parameters, result),
            StatementKind::Buffer(buffer) => return self.buffer(buffer),
            StatementKind::Param(setting) => self.param(setting),
            StatementKind::Const(setting) => self.constant_setting(setting),
            StatementKind::Domain { name, ranges } => self.domain(name, ranges),
            StatementKind::Let { pattern, ty, value } => self.binding(pattern, ty.as_ref(), value),
            StatementKind::Definition(definition) => {
                return self.definition(definition, statement.span);
            }
            StatementKind::Require(arguments) => {
                return self.precondition(arguments, statement.span);
            }
            StatementKind::FastMath => {
                self.pipeline.fast_math |= !self.stack.is_in_called_pipeline()
            }
            StatementKind::For {
                pattern,
                sequence,
                body,
            } => {
                self.check_last_binding(body);
                return self.repeat(pattern, sequence, |checker| {
                    checker.run(body, false).map(drop)
                });
            }
            StatementKind::Schedule { name, body } => self.note_schedule(name, body),
            StatementKind::Expr(expr) => return self.expression_statement(expr),
            StatementKind::Broken(_) | StatementKind::Import(_) | StatementKind::Pipeline(_) => {
                return Err(Poison);
            }
        }
        Ok(())
    }

    /// Warns of a loop that ends by declaring an outer name again, as if to assign it.
    fn check_last_binding(&mut self, body: &[Statement]) {
        if let Some(StatementKind::Let {
            pattern: Pattern::Name(name),
            ..
        }) = body.last().map(|last| &last.kind)
            && let Some(outer) = self
                .scopes
                .find(&name.text)
                .filter(|_| self.stack.schedule.is_none())
        {
            self.warn(LetLostInLoop {
                at: name.span,
                outer: outer.span,
                name: name.text.clone(),
            });
        }
    }

    fn check_place(&mut self, statement: &'a Statement) -> Checked<()> {
        let in_algorithm = self.stack.is_in_algorithm();
        let in_signature = self.stack.is_in_signature();
        const IN_PIPELINE: &str = "it belongs directly inside `pipeline name { ... }`";
        const IN_ALGORITHM: &str =
            "it belongs inside `pipeline name { ... }`, outside any schedule";
        let (what, advice) = match &statement.kind {
            StatementKind::Import(_) => ("an import", "it belongs at the top level of the file"),
            StatementKind::Pipeline(_) => (
                "a pipeline",
                "it belongs at the top level of the file; is a `}` missing above?",
            ),
            StatementKind::Buffer(_) if !in_signature => ("an input or output", IN_PIPELINE),
            StatementKind::Param(_) if !in_signature => ("a param", IN_PIPELINE),
            StatementKind::Schedule { .. } if !in_signature => ("a schedule", IN_PIPELINE),
            StatementKind::FastMath if !in_signature => ("`fast_math`", IN_PIPELINE),
            StatementKind::Definition(definition) if !in_algorithm => match self
                .scopes
                .find(&definition.name.text)
                .map(|binding| &binding.meaning)
            {
                Some(Meaning::Known(Ok(operand))) if matches!(operand.value, Value::Path(_)) => (
                    "a definition",
                    "a wrapper can only be scheduled; to change values, declare a func in the algorithm",
                ),
                _ => ("a definition", IN_ALGORITHM),
            },
            StatementKind::Domain { .. } if !in_algorithm => ("a domain", IN_ALGORITHM),
            StatementKind::Require(_) if !in_algorithm => ("`require`", IN_ALGORITHM),
            _ => return Ok(()),
        };
        Err(self.misplaced(statement.span, what, advice))
    }

    /// Stops later uses of what a failed statement would have declared from being reported.
    fn suspect(&mut self, statement: &'a Statement) {
        self.damage.has_lost_names = true;
        match &statement.kind {
            StatementKind::Broken(names) => {
                self.damage.has_broken_text = true;
                self.damage.suspect(names.iter().map(String::as_str));
            }
            StatementKind::For { body, .. } => {
                stack::grow(|| body.iter().for_each(|statement| self.suspect(statement)))
            }
            StatementKind::Expr(expr) => self.suspect_branches(expr),
            StatementKind::Buffer(buffer) => {
                self.damage.suspect([buffer.name.text.as_str()]);
                self.damage.suspect(
                    buffer
                        .dimensions
                        .iter()
                        .filter_map(|dimension| dimension.extent.as_name()),
                );
            }
            _ => self.damage.suspect(
                statement
                    .declared_names()
                    .iter()
                    .map(|name| name.text.as_str()),
            ),
        }
    }

    fn suspect_branches(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Block(statements) => statements
                .iter()
                .for_each(|statement| self.suspect(statement)),
            ExprKind::If {
                then, otherwise, ..
            } => {
                std::iter::once(then)
                    .chain(otherwise)
                    .for_each(|branch| stack::grow(|| self.suspect_branches(branch)));
            }
            _ => {}
        }
    }

    fn binding(&mut self, pattern: &'a Pattern, ty: Option<&'a Expr>, value: &'a Expr) {
        let first_new = self.pipeline.funcs.len();
        let Pattern::Name(name) = pattern else {
            let operand = match self.meaning_of("", value, ty) {
                Meaning::Known(operand) => operand,
                Meaning::Deferred(whole) => return self.bind_deferred_parts(whole, pattern),
                _ => unreachable!("an expression is evaluated or deferred"),
            };
            let names = pattern
                .names()
                .iter()
                .zip(operand.iter().flat_map(|operand| operand.elements()));
            for (name, element) in names {
                self.rename_new_func(&element.value, first_new, name.clone());
            }
            return self.bind_pattern(pattern, Kind::Let, operand);
        };
        let mut meaning = self.meaning_of(&name.text, value, ty);
        match &mut meaning {
            Meaning::Known(Ok(operand)) => {
                self.name_new_funcs(first_new, name, Some(&operand.value));
                self.name_chain(name, operand);
            }
            Meaning::Known(Err(Poison)) => self.damage.has_lost_names = true,
            _ => {}
        }
        self.bind(name, Kind::Let, meaning);
    }

    fn expression_statement(&mut self, expr: &'a Expr) -> Checked<()> {
        if let ExprKind::Call(callee, arguments) = &expr.kind
            && callee.as_name() == Some("require")
            && self.stack.schedule.is_none()
        {
            return self.precondition(arguments, expr.span);
        }
        let value = self.conditional(expr, false)?;
        if matches!(value, Value::Nothing | Value::Chain(_)) {
            return Ok(());
        }
        let advice = match &expr.kind {
            _ if self.stack.schedule.is_some() => "a directive looks like `f.vectorize(x, 8)`",
            ExprKind::Binary {
                operator: crate::syntax::ast::Operator::Equal,
                ..
            } => "a definition has a single `=`",
            _ => "define something with it, or name it with `let`",
        };
        let found = self.describe(&value);
        Err(self.error(UnusedValue {
            at: expr.span,
            found,
            advice,
        }))
    }
}
