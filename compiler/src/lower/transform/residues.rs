//! A vector that reads at `x / 2` is a shuffle of a dense load only if the parity of its first
//! lane is known. Where it is not, the vector gets a version for each residue.
//!
//! ```text
//! vectorized i in 0..=7:                  if x % 2 == 0:  vectorized i: a[x / 2 + i / 2]
//!   a[(x + i) / 2]                        else:           vectorized i: a[x / 2 + (i + 1) / 2]
//! ```

use rustc_hash::FxHashMap;

use crate::lower::algebra::{Algebra, Expr, Linear, Op, Rewrite, Type, Var};
use crate::lower::stmt::{Block, Loop, Stmt, all_exprs, rewrite_block, walk};
use crate::pipeline::BinaryOp;
use crate::schedule::LoopKind;

/// Each residue is a copy of the vector's body.
pub(super) const MOST_RESIDUES: i64 = 4;

/// `vector` has a constant length, and is inside no other.
pub(super) fn separate_residues(algebra: &mut Algebra, vector: Loop) -> Block {
    let general = vec![Stmt::For(vector)];
    let Some((start, modulus)) = unknown_residue(algebra, &general) else {
        return general;
    };
    let whole = algebra.sum(&start);
    let periods = algebra.divide_by(whole, modulus);
    let aligned = algebra.scale(periods, modulus);
    let actual = algebra.remainder_by(whole, modulus);
    (0..modulus).fold(Block::new(), |others, residue| {
        let known = algebra.offset(aligned, residue);
        let mut residues = Residue {
            change: algebra.subtract(known, whole),
            start: &start,
            modulus,
            done: FxHashMap::default(),
        };
        let version = rewrite_block(algebra, general.clone(), &mut residues);
        let gap = algebra.offset(actual, -residue);
        let is_this = algebra.is_zero(gap);
        match residue {
            0 => version,
            _ => Stmt::choose(algebra, is_this, version, others),
        }
    })
}

/// The parts of an index that is divided by a constant, or reduced modulo one.
pub(super) fn as_division(algebra: &Algebra, expr: Expr) -> Option<(Expr, i64)> {
    let node = &algebra[expr];
    let divides = matches!(node.op, Op::Binary(BinaryOp::Divide | BinaryOp::Remainder));
    let operands = (divides && node.ty == Type::Index).then_some(&node.operands)?;
    Some((operands[0], algebra.as_index(operands[1])?))
}

/// The part of a load's dividend that all lanes share, and the divisor.
fn unknown_residue(algebra: &Algebra, vector: &Block) -> Option<(Linear, i64)> {
    let mut lanes = Vec::<Var>::new();
    let mut counters = Vec::new();
    walk(vector, &mut |stmt| {
        if let Stmt::For(each) = stmt {
            counters.push(each.counter);
            lanes.extend((each.kind == LoopKind::Vectorized).then_some(each.counter));
        }
    });
    let loads = all_exprs(algebra, vector).into_iter();
    let offsets = loads
        .filter(|&expr| matches!(algebra[expr].op, Op::Load(_)))
        .flat_map(|load| algebra.linear(algebra[load].operands[0]).terms);
    let is_lane = |atom| matches!(algebra[atom].op, Op::Variable(var) if lanes.contains(&var));
    let is_outer = |var: &Var| !counters.contains(var) && algebra.fold_range(*var).is_none();
    let unknown = offsets.filter_map(|(atom, _)| {
        let (dividend, divisor) = as_division(algebra, atom)?;
        let (moving, mut start) = algebra.linear(dividend).partition(is_lane);
        start.constant = 0;
        let mut shared = start.terms.iter().map(|term| term.0);
        let is_unknown = !moving.terms.is_empty()
            && !start.terms.is_empty()
            && divisor <= MOST_RESIDUES
            && shared
                .all(|atom| !algebra.is_pinned(atom) && algebra.free(atom).iter().all(is_outer));
        is_unknown.then_some((start, divisor))
    });
    unknown.max_by_key(|&(_, divisor)| divisor)
}

/// Writes `start` in each dividend as a multiple of `modulus` and a constant.
struct Residue<'a> {
    start: &'a Linear,
    modulus: i64,
    /// What that adds, which is 0 in value.
    change: Expr,
    done: FxHashMap<Expr, Expr>,
}

impl Rewrite for Residue<'_> {
    fn done(&mut self) -> &mut FxHashMap<Expr, Expr> {
        &mut self.done
    }

    fn skips(&self, algebra: &Algebra, expr: Expr) -> bool {
        algebra.free(expr).is_empty()
    }

    fn finish(&mut self, algebra: &mut Algebra, rebuilt: Expr) -> Expr {
        let Some((dividend, divisor)) = as_division(algebra, rebuilt) else {
            return rebuilt;
        };
        let terms = algebra.linear(dividend).terms;
        let has_start = self.start.terms.iter().all(|term| terms.contains(term));
        if !has_start || terms.len() == self.start.terms.len() || self.modulus % divisor != 0 {
            return rebuilt;
        }
        let node = algebra[rebuilt].clone();
        let operands = [algebra.add(dividend, self.change), node.operands[1]];
        algebra.make(node.op, node.ty, &operands)
    }
}
