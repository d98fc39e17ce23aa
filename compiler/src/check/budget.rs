//! The limits that keep any program from expanding for long.

use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use super::diagnostics::TooLarge;
use super::{Checked, Checker, Poison};
use crate::syntax::MAX_DEPTH;

const MAX_STEPS: usize = 2_000_000;
const MAX_CALL_DEPTH: usize = 200;

/// Once it is exhausted it stays so, and nothing more is checked or reported.
#[derive(Default)]
pub(super) struct Budget {
    steps: usize,
    /// Of the expressions that are being evaluated, through all calls.
    depth: usize,
    is_exhausted: bool,
}

impl Budget {
    /// Counts work, which the next [`Checker::spend`] holds to the limit. Gives the total.
    pub(super) fn charge(&mut self, steps: usize) -> usize {
        self.steps += steps.min(MAX_STEPS + 1);
        self.steps
    }

    pub(super) fn give_up(&mut self) {
        self.is_exhausted = true;
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }
}

impl Checker<'_> {
    fn exhaust(&mut self, at: Span, what: &'static str, limit: usize) -> Poison {
        let poison = self.error(TooLarge { at, what, limit });
        self.budget.give_up();
        poison
    }

    pub(super) fn spend(&mut self, steps: usize, at: Span) -> Checked<()> {
        if self.budget.charge(steps) > MAX_STEPS {
            self.exhaust(at, "steps of expansion", MAX_STEPS);
        }
        if self.budget.is_exhausted {
            Err(Poison)
        } else {
            Ok(())
        }
    }

    pub(super) fn check_depth(&mut self, depth: usize, at: Span) -> Checked<()> {
        if depth > MAX_DEPTH {
            return Err(self.exhaust(at, "levels of expression", MAX_DEPTH));
        }
        Ok(())
    }

    /// Runs `action` one expression deeper.
    pub(super) fn nested<T>(
        &mut self,
        at: Span,
        action: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.spend(1, at)?;
        // Each helper that is being expanded adds to the depth of the text.
        self.check_depth(self.budget.depth / 2, at)?;
        self.budget.depth += 1;
        let result = stack::grow(|| action(self));
        self.budget.depth -= 1;
        result
    }

    /// Runs `action` one call deeper.
    pub(super) fn descend<T>(
        &mut self,
        call: Span,
        action: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        if self.stack.calls.len() == MAX_CALL_DEPTH {
            return Err(self.exhaust(call, "nested calls", MAX_CALL_DEPTH));
        }
        self.stack.calls.push(call);
        let result = action(self);
        self.stack.calls.pop();
        result
    }
}
