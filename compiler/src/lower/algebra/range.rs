//! The constant range of each node, found once from the ranges of its operands.

use super::{Algebra, Expr, Linear, MachineOp, Node, Op, Range, Type};
use crate::range::integer::{self, Bounds};

/// Index ranges stop here, which leaves room to multiply two of them.
const INDEX_LIMIT: i128 = 1 << 62;

impl Type {
    pub(crate) fn range(self) -> Range {
        match self {
            Self::Index => Range::Integer(-INDEX_LIMIT, INDEX_LIMIT),
            Self::Value(ty) => Range::of_type(ty),
        }
    }
}

impl Algebra {
    pub(super) fn infer_range(&self, node: &Node) -> Range {
        let operand = |at: usize| self.range(node.operands[at]);
        let from = || self.ty(node.operands[0]);
        let ty = node.ty.scalar();
        match node.op {
            Op::Constant(value) => Range::of(value),
            Op::Variable(var) => self.variables[var.0 as usize].range,
            Op::Likely | Op::Strict => operand(0),
            Op::Require(_) | Op::Print(_) => operand(1),
            Op::Select | Op::Shortcut => operand(1).union(operand(2)),
            Op::Result(at) => match &self[node.operands[0]].op {
                Op::Fold { accumulators, .. } => self.variables[accumulators[at].0 as usize].range,
                _ => node.ty.range(),
            },
            Op::Read(..) | Op::Load(_) => self.stored_range(&node.op, node.ty),
            Op::Cast | Op::Machine(MachineOp::FloatToInteger) if from().is_float() => {
                operand(0).cast(ty)
            }
            // An index does not wrap, and is cast only to a type that holds it.
            _ if node.ty == Type::Index || (node.op == Op::Cast && from() == Type::Index) => {
                let (floor, ceiling) = node.ty.range().integers();
                let (least, greatest) = self.exact_range(node).unwrap_or((floor, ceiling));
                Range::Integer(least.clamp(floor, ceiling), greatest.clamp(floor, ceiling))
            }
            Op::Cast => operand(0).cast(ty),
            Op::Unary(op) => Range::unary(op, ty, operand(0)),
            Op::Binary(op) if self.fast_math => {
                Range::fusable_binary(op, from().scalar(), operand(0), operand(1))
            }
            Op::Binary(op) => Range::binary(op, from().scalar(), operand(0), operand(1)),
            Op::Math(function) => Range::math(function, ty, operand(0)),
            _ => node.ty.range(),
        }
    }

    /// What is known of every value that `access`, a `Read` or a `Load`, gives.
    pub(crate) fn stored_range(&self, access: &Op, ty: Type) -> Range {
        self.stored_ranges
            .get(access)
            .copied()
            .unwrap_or(ty.range())
    }

    /// Whether an integer operation always gives its mathematical result.
    pub(super) fn cannot_wrap(&self, node: &Node) -> bool {
        node.ty == Type::Index
            || self
                .exact_range(node)
                .is_some_and(|exact| Range::from(exact).fits(node.ty.scalar()))
    }

    pub(super) fn sum_range(&self, sum: &Linear) -> Bounds {
        sum.bounds(|atom| self.range(atom).integers())
    }

    /// The range of a result before it wraps, if its operands are integers.
    fn exact_range(&self, node: &Node) -> Option<Bounds> {
        let operand = |at: usize| self.range(node.operands[at]).integers();
        if let Op::Sum {
            coefficients,
            constant,
        } = &node.op
        {
            let terms = node
                .operands
                .iter()
                .copied()
                .zip(coefficients.iter().copied())
                .collect();
            return Some(self.sum_range(&Linear {
                terms,
                constant: *constant,
            }));
        }
        let from = self.ty(*node.operands.first()?).scalar();
        match node.op {
            _ if from.is_float() => None,
            Op::Cast => Some(operand(0)),
            Op::Unary(op) => Some(integer::unary(op, from.int_type(), operand(0))),
            Op::Binary(op) => Some(integer::binary(op, from.int_type(), operand(0), operand(1))),
            _ => None,
        }
    }

    /// Whether the range of `expr` is free of NaN.
    pub(crate) fn is_never_nan(&self, expr: Expr) -> bool {
        !self.range(expr).may_be_nan()
    }
}
