//! Rebuilds expressions from the bottom up, visiting each shared node once.

use rustc_hash::FxHashMap;
use sylvite_verifier::stack::grow;

use super::{Algebra, Expr, Operands, Var};

pub(crate) trait Rewrite {
    /// What has been rewritten so far. An entry made beforehand is a replacement.
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr>;

    /// Whether `expr` is certain to stay as it is.
    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool;

    /// Sees each node after its operands are rewritten.
    fn finish(&mut self, _algebra: &mut Algebra, rebuilt: Expr) -> Expr {
        rebuilt
    }

    fn apply(&mut self, algebra: &mut Algebra, expr: Expr) -> Expr {
        if self.skips(algebra, expr) {
            return expr;
        }
        if let Some(&done) = self.done().get(&expr) {
            return done;
        }
        let node = algebra[expr].clone();
        let operands: Operands = node
            .operands
            .iter()
            .map(|&operand| grow(|| self.apply(algebra, operand)))
            .collect();
        let rebuilt = if operands == node.operands {
            expr
        } else {
            algebra.make(node.op, node.ty, &operands)
        };
        let result = self.finish(algebra, rebuilt);
        self.done().insert(expr, result);
        result
    }
}

/// Replaces some expressions with others.
#[derive(Default)]
pub(crate) struct Substitution {
    done: FxHashMap<Expr, Expr>,
    /// Every replaced expression depends on one of these, unless `visits_all`.
    variables: Vec<Var>,
    visits_all: bool,
}

impl Substitution {
    pub(crate) fn of_variable(algebra: &mut Algebra, var: Var, value: Expr) -> Self {
        let mut substitution = Self::default();
        let old = algebra.variable(var);
        substitution.replace(algebra, old, value);
        substitution
    }

    /// Does nothing if `old` is a constant, as a variable with one possible value is.
    pub(crate) fn replace(&mut self, algebra: &Algebra, old: Expr, new: Expr) {
        if algebra.as_integer(old).is_some() {
            return;
        }
        match algebra.free(old).last() {
            Some(&var) => self.variables.push(var),
            None => self.visits_all = true,
        }
        self.done.insert(old, new);
    }
}

impl Rewrite for Substitution {
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr> {
        &mut self.done
    }

    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool {
        !self.visits_all
            && !self
                .variables
                .iter()
                .any(|&var| algebra.depends_on(expr, var))
    }
}
