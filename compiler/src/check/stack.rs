//! Where the expansion has got to.

use sylvite_verifier::diag::Span;

use super::Checker;
use super::decl::compose::Instance;
use super::schedule::Expansion;
use super::scope::variables::Context;
use crate::syntax::ast;

/// Each list is outermost first, and whatever pushes on one pops it again.
#[derive(Default)]
pub(super) struct Stack<'a> {
    /// The blocks being run.
    pub blocks: Vec<&'a [ast::Statement]>,
    /// The definitions being checked. There are several when a helper declares funcs.
    pub definitions: Vec<Context<'a>>,
    /// The pipelines being expanded: the chosen one, then those it calls.
    pub instances: Vec<Instance<'a>>,
    /// The calls of helpers and pipelines.
    pub calls: Vec<Span>,
    /// The statements so far of the schedule being expanded.
    pub schedule: Option<Expansion>,
    pub mode: Mode,
}

/// What the expressions around the current one say about it.
#[derive(Clone, Copy, Default)]
pub(super) struct Mode {
    /// Within an extent or a stride.
    pub is_in_shape: bool,
    /// Within a value that a constant `select` does not choose.
    pub is_unneeded: bool,
    /// Within `wrapping(...)`.
    pub may_wrap: bool,
}

impl Stack<'_> {
    pub(super) fn is_in_called_pipeline(&self) -> bool {
        self.instances.len() > 1
    }

    pub(super) fn is_in_algorithm(&self) -> bool {
        !self.instances.is_empty() && self.schedule.is_none()
    }

    /// Whether this is a pipeline's own text, outside its definitions and schedules.
    pub(super) fn is_in_signature(&self) -> bool {
        let is_own_text = |instance: &Instance<'_>| instance.call_depth == self.calls.len();
        self.is_in_algorithm()
            && self.definitions.is_empty()
            && self.instances.last().is_some_and(is_own_text)
    }
}

impl Checker<'_> {
    pub(super) fn in_mode<T>(
        &mut self,
        change: impl FnOnce(&mut Mode),
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.stack.mode;
        change(&mut self.stack.mode);
        let result = action(self);
        self.stack.mode = outer;
        result
    }
}
