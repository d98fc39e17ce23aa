//! Skips an expensive arm of a `select` when no lane takes it.
//!
//! ```text
//! select(c, sum(...), 0.0)        %s = scf.if (any lane of %c) { sum(...) } else { 0.0 }
//!                                 arith.select %c, %s, 0.0
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::dialects::arith;
use sylvite_verifier::ir::Value;

use super::Emitter;
use super::arms::{Arm, Arms};
use crate::lower::algebra::{Algebra, Expr, Op, Type};
use crate::pipeline::{BinaryOp, MathFn};

/// In instructions. A branch on data takes a test of all lanes, and may be mispredicted.
const WORTH_A_TEST: u32 = 40;
/// A branch that all lanes take alike, and that follows no data, is nearly free.
const WORTH_A_BRANCH: u32 = 12;

/// The arms in one statement that are worth skipping.
pub(super) struct LazyArms {
    arms: Arms,
    costs: FxHashMap<Arm, u32>,
}

/// Roughly, in instructions for each point.
fn cost(algebra: &Algebra, expr: Expr) -> u32 {
    let node = &algebra[expr];
    match node.op {
        _ if !algebra.is_pinned(expr) && algebra.free(expr).is_empty() => 0,
        Op::Fold { .. } => 100,
        Op::Load(_) if algebra.is_pinned(node.operands[0]) => 10,
        Op::Math(MathFn::Sqrt) | Op::Binary(BinaryOp::Divide | BinaryOp::Remainder)
            if node.ty != Type::Index =>
        {
            6
        }
        Op::Math(function) if !function.is_monotonic_and_exact() && function != MathFn::Fma => 25,
        _ => u32::from(node.ty != Type::Index),
    }
}

impl LazyArms {
    pub(super) fn new(algebra: &Algebra, roots: &[Expr]) -> Option<Self> {
        let nodes = algebra.nodes_of(roots);
        let total: u32 = nodes.iter().map(|&expr| cost(algebra, expr)).sum();
        if total < WORTH_A_BRANCH || nodes.iter().all(|&expr| algebra[expr].op != Op::Select) {
            return None;
        }
        let arms = Arms::new(algebra, roots, &nodes);
        let mut costs = FxHashMap::<Arm, u32>::default();
        let mut nodes = nodes;
        nodes.sort_unstable();
        for expr in nodes {
            let inner = [true, false].map(|is_first| {
                let arm = Arm {
                    select: expr,
                    is_first,
                };
                costs.get(&arm).copied().unwrap_or(0)
            });
            if let Some(owner) = arms.owner(expr) {
                *costs.entry(owner).or_default() += cost(algebra, expr) + inner[0] + inner[1];
            }
        }
        Some(Self { arms, costs })
    }

    /// What `arm` needs that something outside it needs too.
    fn shared(&self, algebra: &Algebra, arm: Arm) -> Vec<Expr> {
        let mut shared = Vec::new();
        let mut pending = vec![arm.value(algebra)];
        let mut seen = FxHashSet::default();
        while let Some(expr) = pending.pop() {
            let node = &algebra[expr];
            let is_inside = || self.arms.common(self.arms.owner(expr), Some(arm)) == Some(arm);
            match node.op {
                _ if !seen.insert(expr) => {}
                // An offset is taken apart, and not emitted whole.
                _ if node.ty == Type::Index => pending.extend(&node.operands),
                _ if !is_inside() => shared.push(expr),
                // Their other operands may be unsafe or slow to evaluate beforehand.
                Op::Fold { .. } | Op::Shortcut => {}
                _ => pending.extend(&node.operands),
            }
        }
        shared
    }
}

impl Emitter<'_> {
    /// Whether it pays to test a store's mask before computing `values`.
    pub(super) fn is_worth_a_test(&self, values: &[Expr]) -> bool {
        let nodes = self.algebra.nodes_of(values).into_iter();
        !self.is_in_kernel
            && nodes.map(|expr| cost(self.algebra, expr)).sum::<u32>() >= WORTH_A_TEST
    }

    /// `None` if both arms are better computed always.
    pub(super) fn lazy_select(&mut self, select: Expr, is_vector: bool) -> Option<Value> {
        let lazy = self.lazy_arms.clone()?;
        let condition = self.algebra[select].operands[0];
        let is_predictable = !self.varies(condition) && !self.algebra.is_pinned(condition);
        let enough = if is_predictable {
            WORTH_A_BRANCH
        } else {
            WORTH_A_TEST
        };
        let arms = [true, false].map(|is_first| Arm { select, is_first });
        let is_lazy = |emitter: &Self, arm: &Arm| {
            lazy.costs.get(arm).is_some_and(|&cost| cost >= enough)
                && !emitter.algebra.has_effect(arm.value(emitter.algebra))
        };
        if self.place(select) != self.current() || !arms.iter().any(|arm| is_lazy(self, arm)) {
            return None;
        }
        let ty = self.algebra.ty(select);
        let [first, second] = arms.map(|arm| {
            let value = arm.value(self.algebra);
            if !is_lazy(self, &arm) {
                return self.value(value, is_vector);
            }
            for shared in lazy.shared(self.algebra, arm) {
                self.value(shared, self.varies(shared));
            }
            let is_taken = arm.condition(self.algebra);
            let is_taken = self.any_lane(is_taken);
            let unused = self.algebra.integer(ty, 0);
            let unused = self.value(unused, is_vector);
            self.value_when(is_taken, |emitter| emitter.value(value, is_vector), unused)
        });
        let operands = [self.value(condition, is_vector), first, second];
        let ty = self.ir_type(ty, is_vector);
        Some(self.here().value(arith::Select::DEF, &operands, ty))
    }
}
