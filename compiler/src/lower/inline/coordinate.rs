//! Turns `i32` values, which wrap, into indices, which do not.
//!
//! The two agree wherever the index fits `i32`, and `+`, `-` and `*` need that of their final
//! result only. Arithmetic that looks like addressing is converted, under an [`Obligation`] that
//! is checked on entry. Anything else, such as a hash, is computed in `i32` and left opaque.

use sylvite_verifier::diag::Span;
use sylvite_verifier::stack::grow;

use super::{Frame, Inliner, Obligation};
use crate::lower::algebra::{Algebra, BOOL, Expr, I32, Intervals, LARGEST_USEFUL_LIMIT, Op, Type};
use crate::pipeline::{BinaryOp, Edge, ExprId, ScalarType, UnaryOp};

const MODEST_COEFFICIENT: u64 = 1 << 12;
const DEEPEST_CONDITION: u32 = 3;
const MODEST_VALUE: u128 = 1 << 24;

impl Inliner<'_, '_> {
    /// The index at which memory is accessed.
    pub(super) fn coordinate(&mut self, id: ExprId, frame: &mut Frame) -> Expr {
        let value = self.value(id, frame);
        let span = self.cx.pipeline[id].span;
        let exact = self.exact_index(value, span);
        let index = if self.is_modest(exact) || !self.cx.algebra.is_pinned(exact) {
            exact
        } else {
            self.fitting_index(value, span)
        };
        self.oblige(index, span);
        index
    }

    /// An index that equals the value of `id`.
    pub(super) fn operand_index(&mut self, id: ExprId, frame: &mut Frame) -> Expr {
        let value = self.value(id, frame);
        self.fitting_index(value, self.cx.pipeline[id].span)
    }

    pub(super) fn as_i32(&mut self, index: Expr, span: Span) -> Expr {
        self.oblige(index, span);
        self.cx.algebra.cast(I32, index)
    }

    fn fits(&self, index: Expr) -> bool {
        self.cx.algebra.range(index).fits(ScalarType::I32)
    }

    fn oblige(&mut self, value: Expr, span: Span) {
        if !self.fits(value) {
            self.obligations.push(Obligation {
                value,
                happens: self.happens,
                span,
            });
        }
    }

    pub(super) fn fitting_index(&mut self, value: Expr, span: Span) -> Expr {
        let exact = self.exact_index(value, span);
        if self.fits(exact) || self.is_modest(exact) {
            self.oblige(exact, span);
            return exact;
        }
        self.cx.algebra.cast(Type::Index, value)
    }

    /// An index that is congruent to `value` modulo 2^32.
    fn exact_index(&mut self, value: Expr, span: Span) -> Expr {
        let key = (value, self.happens);
        if let Some(&known) = self.exact_indices.get(&key) {
            return known;
        }
        let index = grow(|| self.convert(value, span))
            .unwrap_or_else(|| self.cx.algebra.cast(Type::Index, value));
        self.exact_indices.insert(key, index);
        index
    }

    fn convert(&mut self, value: Expr, span: Span) -> Option<Expr> {
        use BinaryOp::*;
        let node = self.cx.algebra[value].clone();
        let constant = node
            .operands
            .get(1)
            .and_then(|&right| self.cx.algebra.as_integer(right))
            .map(|c| c as i64);
        let (op, left, right) = match (node.op, &node.operands[..], constant) {
            (Op::Unary(UnaryOp::Negate), &[a], _) => (
                Multiply,
                self.exact_index(a, span),
                self.cx.algebra.index(-1),
            ),
            (Op::Unary(UnaryOp::Abs), &[a], _) => {
                let a = self.fitting_index(a, span);
                return Some(self.cx.algebra.unary(UnaryOp::Abs, a));
            }
            (Op::Select, &[condition, a, b], _) => {
                let condition = self.index_condition(condition, span, DEEPEST_CONDITION);
                let [a, b] = [a, b].map(|branch| self.fitting_index(branch, span));
                return Some(choose(&mut self.cx.algebra, condition, a, b));
            }
            (Op::Binary(Subtract), &[a, b], _) if is_distance(&self.cx.algebra, a, b) => {
                let [greater, lesser] = [a, b].map(|side| self.fitting_index(side, span));
                let algebra = &mut self.cx.algebra;
                let (distance, zero) = (algebra.subtract(greater, lesser), algebra.index(0));
                return Some(algebra.explicit_extremum(Max, distance, zero));
            }
            (Op::Binary(op @ (Add | Subtract)), &[a, b], _) => {
                (op, self.exact_index(a, span), self.exact_index(b, span))
            }
            (Op::Binary(ShiftLeft), &[a, _], Some(amount @ 0..31)) => (
                Multiply,
                self.fitting_index(a, span),
                self.cx.algebra.index(1 << amount),
            ),
            (Op::Binary(ShiftRight), &[a, _], Some(amount @ 0..31)) => (
                Divide,
                self.fitting_index(a, span),
                self.cx.algebra.index(1 << amount),
            ),
            (Op::Binary(And), &[a, _], Some(mask @ 0..)) if (mask + 1).count_ones() == 1 => (
                Remainder,
                self.fitting_index(a, span),
                self.cx.algebra.index(mask + 1),
            ),
            (Op::Binary(op @ (And | Or | Xor)), &[a, _], Some(bits)) => {
                return self.with_low_bits_changed(value, op, a, bits, span);
            }
            (Op::Binary(op @ (Min | Max)), &[a, b], _) => {
                let [a, b] = [a, b].map(|side| self.fitting_index(side, span));
                return Some(self.cx.algebra.explicit_extremum(op, a, b));
            }
            (Op::Binary(op @ (Multiply | Divide | Remainder)), &[a, b], _) => {
                (op, self.fitting_index(a, span), self.fitting_index(b, span))
            }
            _ => return None,
        };
        Some(self.cx.algebra.binary(op, left, right))
    }

    /// `value` is `a op bits`. If that changes only low bits, it stays in the same aligned block.
    fn with_low_bits_changed(
        &mut self,
        value: Expr,
        op: BinaryOp,
        a: Expr,
        bits: i64,
        span: Span,
    ) -> Option<Expr> {
        let changed = u16::try_from(if op == BinaryOp::And { !bits } else { bits }).ok()?;
        let (least, greatest) = self.cx.algebra.range(value).integers();
        // Limits that it has already may well be tighter than whole blocks.
        if least.unsigned_abs().max(greatest.unsigned_abs()) < LARGEST_USEFUL_LIMIT {
            return None;
        }
        let index = self.fitting_index(a, span);
        let block = (i64::from(changed) + 1)
            .cast_unsigned()
            .next_power_of_two()
            .cast_signed();
        let algebra = &mut self.cx.algebra;
        let [mask, low_bits] =
            [block - 1, bits & (block - 1)].map(|bits| algebra.integer(I32, bits.into()));
        let within = algebra.binary(BinaryOp::And, a, mask);
        let within = algebra.binary(op, within, low_bits);
        let within = algebra.cast(Type::Index, within);
        let size = algebra.index(block);
        let blocks = algebra.divide(index, size);
        let start = algebra.scale(blocks, block);
        Some(algebra.add(start, within))
    }

    /// Compares indices where it can, so that bounds inference sees what the condition implies.
    fn index_condition(&mut self, condition: Expr, span: Span, depth: u32) -> Expr {
        let node = self.cx.algebra[condition].clone();
        let (op, a, b) = match (node.op, &node.operands[..]) {
            (Op::Binary(op @ (BinaryOp::Less | BinaryOp::LessOrEqual)), &[a, b]) => (op, a, b),
            (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[a, b]) if depth > 0 => {
                let [a, b] = [a, b].map(|part| self.index_condition(part, span, depth - 1));
                return self.cx.algebra.binary(op, a, b);
            }
            _ => return condition,
        };
        if self.cx.algebra.ty(a) != I32 {
            return condition;
        }
        let [a, b] = [a, b].map(|side| self.fitting_index(side, span));
        let gap = self.cx.algebra.subtract(b, a);
        if !self.is_modest(gap) {
            return condition;
        }
        self.oblige(gap, span);
        self.cx.algebra.binary(op, a, b)
    }

    /// Whether only enormous shapes or params would take `index` outside `i32`.
    fn is_modest(&mut self, index: Expr) -> bool {
        if let Some(&known) = self.modest.get(&index) {
            return known;
        }
        let (least, greatest) = self.cx.algebra.range(index).integers();
        let is_modest = least.unsigned_abs().max(greatest.unsigned_abs()) <= MODEST_VALUE
            || grow(|| self.has_modest_parts(index));
        self.modest.insert(index, is_modest);
        is_modest
    }

    /// Whether values from memory can take `index` outside `i32` whatever the arguments are, so that
    /// an obligation would refuse every call.
    fn data_overflows(&mut self, index: Expr) -> bool {
        let algebra = &mut self.cx.algebra;
        if !algebra.is_pinned(index) {
            return false;
        }
        let (first, last) = Intervals::default().limits(algebra, index);
        let mut limits = [first, last]
            .into_iter()
            .filter_map(|limit| algebra.as_index(limit?));
        limits.any(|limit| i32::try_from(limit).is_err())
    }

    fn has_modest_parts(&mut self, index: Expr) -> bool {
        let algebra = &self.cx.algebra;
        let node = algebra[index].clone();
        match (&node.op, &node.operands[..]) {
            (Op::Variable(_), _) => true,
            (
                Op::Sum {
                    coefficients,
                    constant,
                },
                atoms,
            ) => {
                u128::from(constant.unsigned_abs()) <= MODEST_VALUE
                    && coefficients
                        .iter()
                        .all(|coefficient| coefficient.unsigned_abs() <= MODEST_COEFFICIENT)
                    && atoms.iter().all(|&atom| self.is_modest(atom))
            }
            (Op::Cast, &[value]) if matches!(algebra[value].op, Op::Read(..)) => {
                let read = algebra[value].op.clone();
                matches!(self.cx.algebra.stored_limits(&read), (Some(_), Some(_)))
            }
            (Op::Cast, &[value]) => {
                algebra[value].op == Op::Cast
                    && algebra.ty(algebra[value].operands[0]).is_float()
                    && !algebra.is_pinned(value)
            }
            (Op::Binary(BinaryOp::Divide), &[a, _])
            | (Op::Binary(BinaryOp::Remainder), &[_, a]) => self.is_modest(a),
            (Op::Binary(BinaryOp::Multiply), &[a, b]) => {
                let is_product = |atom: Expr| algebra.as_binary(atom, BinaryOp::Multiply).is_some();
                let is_cubic = [a, b].iter().any(|&factor| {
                    algebra
                        .linear(factor)
                        .terms
                        .iter()
                        .any(|term| is_product(term.0))
                });
                !is_cubic && self.is_modest(a) && self.is_modest(b) && !self.data_overflows(index)
            }
            (&Op::Binary(op), &[a, b]) => {
                let opposite = if op == BinaryOp::Min {
                    BinaryOp::Max
                } else {
                    BinaryOp::Min
                };
                [(a, b), (b, a)].into_iter().any(|(limit, value)| {
                    let inner = self.cx.algebra.as_binary(value, opposite);
                    let is_clamped =
                        inner.is_some_and(|(p, q)| self.is_modest(p) || self.is_modest(q));
                    self.is_modest(limit) && (is_clamped || self.is_modest(value))
                })
            }
            (Op::Select, &[_, a, b]) => self.is_modest(a) && self.is_modest(b),
            _ => false,
        }
    }
}

/// Whether `greater - lesser` is an `absd`.
fn is_distance(algebra: &Algebra, greater: Expr, lesser: Expr) -> bool {
    let pair = algebra.as_binary(greater, BinaryOp::Max);
    pair.is_some() && pair == algebra.as_binary(lesser, BinaryOp::Min)
}

/// A `select` of indices. One that spells a clamp becomes `min` and `max`, which loops are
/// partitioned on.
fn choose(algebra: &mut Algebra, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    as_extremum(algebra, condition, then, otherwise)
        .or_else(|| {
            let negation = algebra.not(condition);
            as_extremum(algebra, negation, otherwise, then)
        })
        .unwrap_or_else(|| algebra.select(condition, then, otherwise))
}

fn as_extremum(
    algebra: &mut Algebra,
    condition: Expr,
    then: Expr,
    otherwise: Expr,
) -> Option<Expr> {
    let margin =
        (algebra[condition].op == Op::NotNegative).then(|| algebra[condition].operands[0])?;
    let exact = |algebra: &mut Algebra, other: Expr| {
        [(BinaryOp::Max, then, other), (BinaryOp::Min, other, then)]
            .into_iter()
            .find_map(|(op, greater, lesser)| {
                let lead = algebra.subtract(greater, lesser);
                let slack = algebra.subtract(lead, margin);
                matches!(algebra.as_index(slack), Some(0 | 1))
                    .then(|| algebra.binary(op, then, other))
            })
    };
    if let Some(extremum) = exact(algebra, otherwise) {
        return Some(extremum);
    }
    // The other arm may be the other half of the clamp, which leaves this one as it is.
    let (op, a, b) = [BinaryOp::Min, BinaryOp::Max].into_iter().find_map(|op| {
        let (a, b) = algebra.as_binary(otherwise, op)?;
        Some((op, a, b))
    })?;
    [(a, b), (b, a)].into_iter().find_map(|(value, limit)| {
        (algebra.binary(op, then, limit) == then).then_some(())?;
        let inner = exact(algebra, value)?;
        Some(algebra.binary(op, inner, limit))
    })
}

pub(super) fn likely_inside(
    algebra: &mut Algebra,
    coordinate: Expr,
    start: Expr,
    size: Expr,
) -> Expr {
    let region = algebra.interval_of_size(start, size);
    let sides = [(region.first, coordinate), (coordinate, region.last)].map(|(lesser, greater)| {
        let ordered = algebra.ordered(lesser, greater);
        algebra.make(Op::Likely, BOOL, &[ordered])
    });
    algebra.all(sides)
}

pub(super) fn confine(
    algebra: &mut Algebra,
    edge: Edge,
    coordinate: Expr,
    start: Expr,
    size: Expr,
) -> Expr {
    let region = algebra.interval_of_size(start, size);
    let from_start = algebra.subtract(coordinate, start);
    let doubled = algebra.scale(size, 2);
    let folded = match edge {
        Edge::Clamp => return algebra.clamp(coordinate, region.first, region.last),
        Edge::Repeat => algebra.remainder(from_start, size),
        Edge::Mirror | Edge::MirrorInterior => {
            let (period, turn) = if edge == Edge::Mirror {
                (0, -1)
            } else {
                (-2, -2)
            };
            let period = algebra.offset(doubled, period);
            let turn = algebra.offset(doubled, turn);
            let forward = algebra.remainder(from_start, period);
            let backward = algebra.subtract(turn, forward);
            algebra.min(forward, backward)
        }
    };
    // The clamp changes nothing, but tells bounds inference the range.
    let outside = algebra.add(start, folded);
    let is_inside = likely_inside(algebra, coordinate, start, size);
    let confined = algebra.select(is_inside, coordinate, outside);
    algebra.clamp(confined, region.first, region.last)
}
