//! Constructors for values: the language's wrapping integers, floats and booleans.

use super::{Algebra, BOOL, Expr, I32, Op, Range, Type};
use crate::pipeline::{BinaryOp, MathFn, Scalar, ScalarType, UnaryOp};
use crate::scalar::fold;

impl Algebra {
    pub(crate) fn constant(&mut self, value: Scalar) -> Expr {
        self.intern(Op::Constant(value), Type::Value(value.ty()), &[])
    }

    pub(crate) fn as_constant(&self, expr: Expr) -> Option<Scalar> {
        match self[expr].op {
            Op::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// A whole number in any type.
    pub(crate) fn integer(&mut self, ty: Type, value: i128) -> Expr {
        match ty {
            Type::Index => self.index(value as i64),
            Type::Value(ty) if ty.is_float() => self.constant(Scalar::float(ty, value as f64)),
            Type::Value(ty) => self.constant(Scalar::integer(ty, value)),
        }
    }

    pub(crate) fn as_integer(&self, expr: Expr) -> Option<i128> {
        let value = self
            .as_constant(expr)
            .filter(|value| !value.ty().is_float());
        value
            .map(Scalar::as_integer)
            .or_else(|| self.as_index(expr).map(i128::from))
    }

    pub(crate) fn boolean(&mut self, value: bool) -> Expr {
        self.integer(BOOL, value.into())
    }

    pub(crate) fn as_bool(&self, expr: Expr) -> Option<bool> {
        self.as_constant(expr).map(|value| value.bits() != 0)
    }

    pub(crate) fn not(&mut self, a: Expr) -> Expr {
        self.unary(UnaryOp::Not, a)
    }

    pub(crate) fn and(&mut self, a: Expr, b: Expr) -> Expr {
        self.binary(BinaryOp::And, a, b)
    }

    pub(crate) fn or(&mut self, a: Expr, b: Expr) -> Expr {
        self.binary(BinaryOp::Or, a, b)
    }

    pub(crate) fn all(&mut self, conditions: impl IntoIterator<Item = Expr>) -> Expr {
        let always = self.boolean(true);
        conditions
            .into_iter()
            .fold(always, |all, condition| self.and(all, condition))
    }

    pub(crate) fn unary(&mut self, op: UnaryOp, a: Expr) -> Expr {
        if let Some(value) = self.as_constant(a) {
            return self.constant(fold::unary(op, value));
        }
        let node = self[a].clone();
        match (op, node.op) {
            (UnaryOp::Negate, _) if node.ty == Type::Index => self.scale(a, -1),
            (UnaryOp::Abs, _) if node.ty == Type::Index => {
                let negated = self.scale(a, -1);
                let larger = self.max(a, negated);
                self.at_least(larger, 0)
            }
            (UnaryOp::Abs, _) if matches!(self.range(a), Range::Integer(0.., _)) => a,
            (UnaryOp::Not, Op::Unary(UnaryOp::Not)) => node.operands[0],
            (UnaryOp::Not, Op::NotNegative) => {
                let negated = self.scale(node.operands[0], -1);
                let below = self.offset(negated, -1);
                self.not_negative(below)
            }
            _ => self.intern(Op::Unary(op), node.ty, &[a]),
        }
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Expr {
        let ty = self.ty(a);
        let simpler = match (ty, self.as_constant(a), self.as_constant(b)) {
            (Type::Index, ..) => self.index_binary(op, a, b),
            (_, Some(a), Some(b)) => Some(self.constant(fold::binary(op, a, b))),
            _ if ty.is_float() => self.simplify_float(op, a, b),
            _ => self
                .simplify_integer(op, a, b)
                .or_else(|| self.as_index_arithmetic(op, a, b)),
        };
        simpler.unwrap_or_else(|| {
            self.intern(
                Op::Binary(op),
                if op.is_comparison() { BOOL } else { ty },
                &[a, b],
            )
        })
    }

    fn simplify_integer(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Option<Expr> {
        use BinaryOp::*;
        let ty = self.ty(a);
        let is_bool = ty == BOOL;
        let (a_least, a_greatest) = self.range(a).integers();
        let (b_least, b_greatest) = self.range(b).integers();
        // An operand that is pinned may hold a `require`, so it is never dropped.
        let may_drop_a = !self.is_pinned(a);
        let may_drop_b = !self.is_pinned(b);
        Some(match (op, self.as_integer(a), self.as_integer(b)) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, _, Some(0))
            | (Multiply | Divide, _, Some(1)) => a,
            (Add | Or | Xor, Some(0), _) | (Multiply, Some(1), _) => b,
            (And, _, Some(1)) if is_bool => a,
            (And, Some(1), _) if is_bool => b,
            (And | Or | Min | Max, ..) if a == b => a,
            (Min, ..) if a_greatest <= b_least && may_drop_b => a,
            (Min, ..) if b_greatest <= a_least && may_drop_a => b,
            (Max, ..) if a_least >= b_greatest && may_drop_b => a,
            (Max, ..) if b_least >= a_greatest && may_drop_a => b,
            (SaturatingAdd | SaturatingSubtract, ..) => self.saturating(op == SaturatingAdd, a, b),
            _ => return None,
        })
    }

    /// Moves `i32` arithmetic on coordinates into the index type where it cannot wrap, so that
    /// `x % 2` or `x < 0` can fold once the loops are known. `min` and `max` stay as they are,
    /// since loops are partitioned on those of indices.
    fn as_index_arithmetic(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Option<Expr> {
        if self.ty(a) != I32 || matches!(op, BinaryOp::Min | BinaryOp::Max) {
            return None;
        }
        let mut as_index = |value: Expr| match self[value].op {
            Op::Constant(_) => Some(self.cast(Type::Index, value)),
            Op::Cast => {
                Some(self[value].operands[0]).filter(|&operand| self.ty(operand) == Type::Index)
            }
            _ => None,
        };
        let a = as_index(a)?;
        let b = as_index(b)?;
        if self.is_pinned(a) || self.is_pinned(b) {
            return None;
        }
        if op.is_comparison() {
            // Vectors hold indices in 32 bits, and a comparison looks at the difference.
            let gap = self.subtract(a, b);
            let (least, greatest) = self.range(gap).integers();
            let fits = least > i32::MIN.into() && greatest <= i32::MAX.into();
            return if fits {
                self.index_binary(op, a, b)
            } else {
                None
            };
        }
        let result = self.index_binary(op, a, b)?;
        self.range(result)
            .fits(ScalarType::I32)
            .then(|| self.cast(I32, result))
    }

    fn saturating(&mut self, is_sum: bool, a: Expr, b: Expr) -> Expr {
        let ty = self.ty(a).scalar();
        let plain = if is_sum {
            BinaryOp::Add
        } else {
            BinaryOp::Subtract
        };
        let wider = [ScalarType::I16, ScalarType::I32]
            .into_iter()
            .find(|wide| wide.bits() > ty.bits());
        if let Some(wide) = wider {
            let a = self.cast(Type::Value(wide), a);
            let b = self.cast(Type::Value(wide), b);
            let exact = self.binary(plain, a, b);
            return self.saturating_cast(ty, exact);
        }
        // Wider types are slow, so limit `a` to where the result is still in range.
        let [least, greatest, zero] =
            [ty.limits().0, ty.limits().1, 0].map(|v| self.integer(Type::Value(ty), v));
        let negative = self.min(b, zero);
        let positive = self.max(b, zero);
        let (floor, ceiling) = if is_sum {
            (
                self.binary(BinaryOp::Subtract, least, negative),
                self.binary(BinaryOp::Subtract, greatest, positive),
            )
        } else {
            (
                self.binary(BinaryOp::Add, least, positive),
                self.binary(BinaryOp::Add, greatest, negative),
            )
        };
        let limited = self.clamp(a, floor, ceiling);
        self.binary(plain, limited, b)
    }

    pub(crate) fn clamp(&mut self, value: Expr, least: Expr, greatest: Expr) -> Expr {
        let below = self.min(value, greatest);
        self.max(below, least)
    }

    pub(crate) fn saturating_cast(&mut self, ty: ScalarType, a: Expr) -> Expr {
        let from = self.ty(a);
        let own = from.scalar().limits();
        let target = ty.limits();
        let least = self.integer(from, own.0.max(target.0));
        let greatest = self.integer(from, own.1.min(target.1));
        let limited = self.clamp(a, least, greatest);
        self.cast(Type::Value(ty), limited)
    }

    /// Hides a float from the rules that `fast_math` allows.
    pub(crate) fn strict(&mut self, value: Expr) -> Expr {
        match self[value].op {
            Op::Strict => value,
            _ if self.ty(value).is_float() => self.intern(Op::Strict, self.ty(value), &[value]),
            _ => value,
        }
    }

    fn simplify_float(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Option<Expr> {
        let ty = self.ty(a).scalar();
        let [left, right] = [a, b].map(|operand| self.as_constant(operand).map(Scalar::as_float));
        // 0.0 + -0.0 is 0.0, but an integer never converts to -0.0.
        let is_converted = self[b].op == Op::Cast && !self.ty(self[b].operands[0]).is_float();
        match (op, left, right) {
            (BinaryOp::Multiply | BinaryOp::Divide, _, Some(1.0)) => Some(a),
            (BinaryOp::Multiply, Some(1.0), _) => Some(b),
            (BinaryOp::Min | BinaryOp::Max, _, Some(right)) if right.is_nan() => Some(a),
            (BinaryOp::Add, Some(0.0), _) if self.fast_math || is_converted => Some(b),
            (BinaryOp::Divide, _, Some(divisor)) => {
                let reciprocal = Scalar::float(ty, 1.0 / divisor);
                let is_power_of_two = divisor.to_bits() << 12 == 0;
                let is_exact = is_power_of_two && reciprocal.as_float() * divisor == 1.0;
                let is_close =
                    self.fast_math && (reciprocal.as_float() * divisor - 1.0).abs() < 1e-6;
                let reciprocal = (is_exact || is_close).then(|| self.constant(reciprocal))?;
                Some(self.binary(BinaryOp::Multiply, a, reciprocal))
            }
            _ => None,
        }
    }

    pub(crate) fn select(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        match self.as_bool(condition) {
            Some(true) => then,
            Some(false) => otherwise,
            None if then == otherwise && !self.is_pinned(condition) => then,
            None => self.intern(Op::Select, self.ty(then), &[condition, then, otherwise]),
        }
    }

    pub(crate) fn cast(&mut self, ty: Type, a: Expr) -> Expr {
        let from = self.ty(a);
        if from == ty {
            return a;
        }
        let literal = self
            .as_constant(a)
            .or_else(|| Some(Scalar::integer(ScalarType::I64, self.as_index(a)?.into())));
        if let Some(value) = literal {
            let value = fold::cast(ty.scalar(), value);
            return if ty == Type::Index {
                self.integer(ty, value.as_integer())
            } else {
                self.constant(value)
            };
        }
        if ty == BOOL {
            let zero = self.integer(from, 0);
            return self.binary(BinaryOp::NotEqual, a, zero);
        }
        if self[a].op == Op::Cast && !from.is_float() {
            let original = self[a].operands[0];
            let skips = match self.ty(original) {
                Type::Index => ty == Type::Index,
                // The bits that the first cast may have changed are dropped by the second.
                Type::Value(first)
                    if ty != Type::Index
                        && [first, from.scalar(), ty.scalar()]
                            .iter()
                            .all(|each| each.is_integer())
                        && ty.scalar().bits() <= from.scalar().bits() =>
                {
                    true
                }
                _ => ty != Type::Index && self.range(original).fits(from.scalar()),
            };
            if skips {
                return self.cast(ty, original);
            }
        }
        self.intern(Op::Cast, ty, &[a])
    }

    pub(super) fn math(&mut self, function: MathFn, ty: Type, operands: &[Expr]) -> Expr {
        // The others are not folded: a folded result could differ from a computed one.
        match self.as_constant(operands[0]) {
            Some(a) if function.is_monotonic_and_exact() => {
                self.constant(fold::math(function, &[a]))
            }
            _ => self.intern(Op::Math(function), ty, operands),
        }
    }

    /// The bits of any value in an `i64`.
    pub(crate) fn bits_as_word(&mut self, value: Expr) -> Expr {
        let ty = self.ty(value);
        let same_width = ScalarType::ALL
            .into_iter()
            .find(|bits| bits.is_unsigned() && bits.bits() == ty.scalar().bits());
        let bits = match same_width {
            Some(bits) if ty.is_float() => self.make(Op::Reinterpret, Type::Value(bits), &[value]),
            _ => value,
        };
        self.cast(Type::Value(ScalarType::I64), bits)
    }
}
