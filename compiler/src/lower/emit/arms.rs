//! Finds the values that only one arm of a `select` needs.
//!
//! ```text
//! select(c, f(a) + b, b)        `f(a)` and `a` belong to the first arm, and `b` to neither
//! ```

use rustc_hash::FxHashMap;

use crate::lower::algebra::{Algebra, Expr, Op};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Arm {
    pub select: Expr,
    /// Whether it is taken when the condition holds.
    pub is_first: bool,
}

/// The innermost arm through which every use of each node passes.
pub(super) struct Arms {
    owners: FxHashMap<Expr, Option<Arm>>,
}

impl Arms {
    /// `nodes` are those of `roots`. An effect happens whichever arm is taken, so it and its
    /// operands belong to none.
    pub(super) fn new(algebra: &Algebra, roots: &[Expr], nodes: &[Expr]) -> Self {
        let mut arms = Self {
            owners: roots.iter().map(|&root| (root, None)).collect(),
        };
        // Operands are older than their users, so this visits every use of a node before it.
        let mut nodes = nodes.to_vec();
        nodes.sort_unstable();
        for &expr in nodes.iter().rev() {
            let node = &algebra[expr];
            if node.op.is_effect() {
                arms.owners.insert(expr, None);
            }
            let own = arms.owner(expr);
            for (at, &operand) in node.operands.iter().enumerate() {
                let arm = Arm {
                    select: expr,
                    is_first: at == 1,
                };
                let through = if node.op == Op::Select && at > 0 {
                    Some(arm)
                } else {
                    own
                };
                let owner = match arms.owners.get(&operand) {
                    Some(&earlier) => arms.common(earlier, through),
                    None => through,
                };
                arms.owners.insert(operand, owner);
            }
        }
        arms
    }

    pub(super) fn owner(&self, expr: Expr) -> Option<Arm> {
        self.owners.get(&expr).copied().flatten()
    }

    /// The innermost arm around both.
    pub(super) fn common(&self, mut a: Option<Arm>, mut b: Option<Arm>) -> Option<Arm> {
        while a != b {
            let [first, second] = [a?.select, b?.select];
            if first <= second {
                a = self.owner(first);
            }
            if second <= first {
                b = self.owner(second);
            }
        }
        a
    }
}

impl Arm {
    pub(super) fn value(self, algebra: &Algebra) -> Expr {
        algebra[self.select].operands[if self.is_first { 1 } else { 2 }]
    }

    /// What holds where it is taken.
    pub(super) fn condition(self, algebra: &mut Algebra) -> Expr {
        let condition = algebra[self.select].operands[0];
        if self.is_first {
            condition
        } else {
            algebra.not(condition)
        }
    }
}
