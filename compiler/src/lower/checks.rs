//! Conditions that are tested at run time, and the diagnostics that report them.

use sylvite_verifier::diag::Diagnostic;

use super::Lowering;
use super::algebra::{Expr, Op, Printer, Type};
use super::stmt::{Block, Stmt};
pub(crate) use crate::abi::Check;
use crate::pipeline::{BinaryOp, ScalarType};

impl Lowering<'_> {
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
        // A kernel has no checks, and is not launched after one has failed.
        if self.kernel.is_some() {
            return body;
        }
        let word = Type::Value(ScalarType::I64);
        let (start, zero) = (self.algebra.index(0), self.algebra.integer(word, 0));
        let status = self.algebra.make(Op::Load(super::STATUS), word, &[start]);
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
