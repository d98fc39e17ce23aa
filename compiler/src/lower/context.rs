//! What every phase of lowering adds to: expressions, run-time checks and diagnostics.

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::{Diagnostic, Sink, Span};

use super::abi::AbiArgument;
use super::algebra::{Algebra, Expr, Op, Printer, Type};
use super::arguments::Arguments;
use super::stmt::{Block, STATUS, Stmt};
use crate::abi::Check;
use crate::pipeline::{BinaryOp, FuncId, Pipeline, ScalarType};
use crate::schedule::{FuncPlan, Plan};

pub(super) struct Context<'a> {
    pub plan: &'a Plan,
    pub pipeline: &'a Pipeline,
    pub algebra: Algebra,
    pub arguments: Arguments,
    pub checks: Vec<Check>,
    pub reporter: Reporter<'a>,
}

/// Reports each kind of problem once at each place, however many copies of it the loops have.
pub(super) struct Reporter<'a> {
    pub sink: &'a mut Sink,
    reported: FxHashSet<(&'static str, Span)>,
    has_errors: bool,
}

impl<'a> Context<'a> {
    pub(super) fn new(plan: &'a Plan, sink: &'a mut Sink) -> Self {
        Self {
            plan,
            pipeline: &plan.pipeline,
            algebra: Algebra::new(plan.pipeline.fast_math),
            arguments: Arguments::default(),
            checks: Vec::new(),
            reporter: Reporter {
                sink,
                reported: FxHashSet::default(),
                has_errors: false,
            },
        }
    }

    pub(super) fn report(&mut self, diagnostic: impl Into<Diagnostic>) {
        let diagnostic = diagnostic.into();
        let reporter = &mut self.reporter;
        reporter.has_errors |= diagnostic.is_error();
        if reporter
            .reported
            .insert((diagnostic.code, diagnostic.primary.span))
        {
            reporter.sink.report(diagnostic);
        }
    }

    pub(super) fn has_errors(&self) -> bool {
        self.reporter.has_errors
    }

    /// `None` once an error has been reported.
    pub(super) fn succeeded(&self) -> Option<()> {
        (!self.has_errors()).then_some(())
    }

    /// An extent or a stride as an index, and a param in its own type.
    pub(super) fn argument(&mut self, argument: AbiArgument) -> Expr {
        self.arguments
            .value(&mut self.algebra, self.pipeline, argument)
    }

    pub(super) fn func_plan(&self, func: FuncId) -> &'a FuncPlan {
        func_plan(self.plan, func)
    }

    /// The names of a func and of one of its variables.
    pub(super) fn dimension_names(&self, func: FuncId, dimension: usize) -> (String, String) {
        let func = &self.pipeline[func];
        (
            func.name.text.clone(),
            func.variables[dimension].text.clone(),
        )
    }

    pub(super) fn add_check<D: Into<Diagnostic>>(
        &mut self,
        values: &[Expr],
        describe: impl Fn(&[String]) -> D + Send + Sync + 'static,
    ) -> usize {
        let value_types = values
            .iter()
            .map(|&value| self.algebra.ty(value).scalar())
            .collect();
        self.checks.push(Check::new(value_types, describe));
        self.checks.len() - 1
    }

    /// Fails the run if `applies` is true and `holds` is not. If `holds` can never be true, that
    /// is an error now.
    pub(super) fn check<D: Into<Diagnostic>>(
        &mut self,
        applies: Expr,
        holds: Expr,
        values: &[Expr],
        describe: impl Fn(&[String]) -> D + Send + Sync + 'static,
    ) -> Block {
        if self.algebra.as_bool(applies) == Some(false) || self.algebra.as_bool(holds) == Some(true)
        {
            return Vec::new();
        }
        if self.algebra.as_bool(holds) == Some(false) {
            let texts: Vec<_> = values
                .iter()
                .map(|&value| Printer::text(&self.algebra, value))
                .collect();
            self.report(describe(&texts));
            return Vec::new();
        }
        let fail = Stmt::Fail {
            check: self.add_check(values, describe),
            values: values.to_vec(),
        };
        let violated = self.algebra.not(holds);
        let fails = self.algebra.and(applies, violated);
        Stmt::when(&self.algebra, fails, vec![fail])
    }

    pub(super) fn check_always<D: Into<Diagnostic>>(
        &mut self,
        holds: Expr,
        values: &[Expr],
        describe: impl Fn(&[String]) -> D + Send + Sync + 'static,
    ) -> Block {
        let always = self.algebra.boolean(true);
        self.check(always, holds, values, describe)
    }

    /// `body`, unless a check has failed. What follows a failure must not run, since it could
    /// use missing storage, or take an unwritten value for a coordinate.
    pub(super) fn unless_failed(&mut self, body: Block) -> Block {
        let word = Type::Value(ScalarType::I64);
        let (start, zero) = (self.algebra.index(0), self.algebra.integer(word, 0));
        let status = self.algebra.make(Op::Load(STATUS), word, &[start]);
        let is_healthy = self.algebra.binary(BinaryOp::Equal, status, zero);
        Stmt::when(&self.algebra, is_healthy, body)
    }

    /// `checks`, and then `body` if they pass.
    pub(super) fn after_checks(&mut self, mut checks: Block, body: Block) -> Block {
        if checks.is_empty() {
            return body;
        }
        checks.extend(self.unless_failed(body));
        checks
    }
}

pub(super) fn func_plan(plan: &Plan, func: FuncId) -> &FuncPlan {
    plan.funcs[func.index()]
        .as_ref()
        .expect("a func that is read from memory has a plan")
}
