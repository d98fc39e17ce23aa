//! Spells the operations that the language defines everywhere with ones that machines have.

use super::{Algebra, Expr, I32, MachineOp, Op, Type};
use crate::pipeline::{BinaryOp, Scalar, ScalarType};

impl Algebra {
    /// The same value with its top operation replaced, if no machine has that operation or
    /// all have a quicker one.
    pub(crate) fn spell_for_machine(&mut self, expr: Expr) -> Option<Expr> {
        let node = self[expr].clone();
        match (node.op, &node.operands[..]) {
            (Op::Likely, &[condition]) => Some(condition),
            (Op::Cast, &[a]) if self.ty(a).is_float() && !node.ty.is_float() => {
                Some(self.float_to_integer(node.ty, a))
            }
            (Op::Cast, &[a])
                if node.ty.is_float()
                    && self.ty(a) != I32
                    && self.range(a).fits(ScalarType::I32) =>
            {
                // Conversion from `i32` is the one that every machine does quickly.
                let narrow = self.cast(I32, a);
                Some(self.intern(Op::Cast, node.ty, &[narrow]))
            }
            (Op::Binary(op), &[a, b]) => match op {
                BinaryOp::Divide if !node.ty.is_float() => Some(self.euclidean_quotient(a, b)),
                BinaryOp::Max if !node.ty.is_float() => self
                    .clamped_conversion(a, b)
                    .or_else(|| self.clamped_conversion(b, a)),
                BinaryOp::Remainder => Some(self.euclidean_remainder(a, b)),
                BinaryOp::ShiftLeft => Some(self.masked_shift(MachineOp::ShiftLeft, a, b)),
                BinaryOp::ShiftRight => Some(self.masked_shift(MachineOp::ShiftRight, a, b)),
                _ => None,
            },
            _ => None,
        }
    }

    fn machine(&mut self, op: MachineOp, a: Expr, b: Expr) -> Expr {
        self.intern(Op::Machine(op), self.ty(a), &[a, b])
    }

    fn compare_with(&mut self, op: BinaryOp, a: Expr, value: i128) -> Expr {
        let value = self.integer(self.ty(a), value);
        self.binary(op, a, value)
    }

    fn masked_shift(&mut self, op: MachineOp, a: Expr, amount: Expr) -> Expr {
        let ty = self.ty(a);
        let mask = self.integer(ty, (ty.scalar().bits() - 1).into());
        let amount = self.binary(BinaryOp::And, amount, mask);
        self.machine(op, a, amount)
    }

    fn as_power_of_two(&self, expr: Expr) -> Option<i128> {
        self.as_integer(expr)
            .filter(|&value| value > 0 && value.count_ones() == 1)
    }

    fn euclidean_quotient(&mut self, a: Expr, b: Expr) -> Expr {
        let ty = self.ty(a);
        if let Some(power) = self.as_power_of_two(b) {
            let amount = self.integer(ty, power.trailing_zeros().into());
            return self.machine(MachineOp::ShiftRight, a, amount);
        }
        let [is_dividend_positive, is_divisor_positive] =
            [a, b].map(|value| self.range(value).integers().0 >= 0);
        if !is_dividend_positive && self.as_integer(b).is_some_and(|divisor| divisor > 0) {
            return self.machine(MachineOp::FlooredQuotient, a, b);
        }
        let [zero, one] = [0, 1].map(|value| self.integer(ty, value));
        let is_zero = self.compare_with(BinaryOp::Equal, b, 0);
        let quotient = if is_dividend_positive && is_divisor_positive {
            let safe = self.max(b, one);
            self.machine(MachineOp::UnsignedQuotient, a, safe)
        } else {
            self.signed_quotient(a, b, is_zero)
        };
        self.select(is_zero, zero, quotient)
    }

    /// Machines trap on a divisor of 0, and on the least integer divided by -1.
    fn signed_quotient(&mut self, a: Expr, b: Expr, is_zero: Expr) -> Expr {
        let [zero, one, minus_one] = [0, 1, -1].map(|value| self.integer(self.ty(a), value));
        let is_minus_one = self.compare_with(BinaryOp::Equal, b, -1);
        let is_unsafe = self.or(is_zero, is_minus_one);
        let safe = self.select(is_unsafe, one, b);
        let truncated = self.machine(MachineOp::TruncatedQuotient, a, safe);
        let product = self.binary(BinaryOp::Multiply, truncated, safe);
        let overshot = self.binary(BinaryOp::Less, a, product);
        let is_negative = self.compare_with(BinaryOp::Less, b, 0);
        let step = self.select(is_negative, one, minus_one);
        let correction = self.select(overshot, step, zero);
        let quotient = self.binary(BinaryOp::Add, truncated, correction);
        let negated = self.binary(BinaryOp::Subtract, zero, a);
        self.select(is_minus_one, negated, quotient)
    }

    fn euclidean_remainder(&mut self, a: Expr, b: Expr) -> Expr {
        let ty = self.ty(a);
        if let Some(power) = self.as_power_of_two(b) {
            let mask = self.integer(ty, power - 1);
            return self.machine(MachineOp::LowBits, a, mask);
        }
        let quotient = self.euclidean_quotient(a, b);
        let product = self.binary(BinaryOp::Multiply, quotient, b);
        let rest = self.binary(BinaryOp::Subtract, a, product);
        let is_zero = self.compare_with(BinaryOp::Equal, b, 0);
        let zero = self.integer(ty, 0);
        self.select(is_zero, zero, rest)
    }

    /// `max(min(i32(f), high), low)`, with the float clamped instead, which then needs no saturation.
    /// A NaN gives `low` either way, unless that is negative.
    fn clamped_conversion(&mut self, upper: Expr, low: Expr) -> Option<Expr> {
        const LARGEST_EXACT: i128 = 1 << f32::MANTISSA_DIGITS;
        let (a, b) = self.as_binary(upper, BinaryOp::Min)?;
        let (mut value, high) = [(a, b), (b, a)]
            .into_iter()
            .find_map(|(value, high)| Some((value, self.as_integer(high)?)))?;
        let low = self
            .as_integer(low)
            .filter(|low| (0..=high).contains(low) && high <= LARGEST_EXACT)?;
        if (&self[value].op, self.ty(value)) == (&Op::Cast, Type::Index) {
            value = self[value].operands[0];
        }
        let float = (self[value].op == Op::Cast && self.ty(value) == I32)
            .then(|| self[value].operands[0])?;
        if !matches!(
            self.ty(float),
            Type::Value(ScalarType::F32 | ScalarType::F64)
        ) {
            return None;
        }
        let [low, high] = [low, high].map(|limit| self.integer(self.ty(float), limit));
        let raised = self.max(float, low);
        let clamped = self.min(raised, high);
        let converted = self.intern(Op::Machine(MachineOp::FloatToInteger), I32, &[clamped]);
        Some(self.cast(self.ty(upper), converted))
    }

    fn float_to_integer(&mut self, ty: Type, a: Expr) -> Expr {
        let a = if self.ty(a).scalar() == ScalarType::F16 {
            self.cast(Type::Value(ScalarType::F32), a)
        } else {
            a
        };
        let float = self.ty(a).scalar();
        let (least, greatest) = ty.scalar().limits();
        let beyond = Scalar::float(float, (greatest + 1) as f64);
        let is_limit_exact = Scalar::float(float, greatest as f64) != beyond;
        let ceiling = if is_limit_exact {
            Scalar::float(float, greatest as f64)
        } else {
            Scalar::from_bits(float, beyond.bits() - 1)
        };

        let (lowest, highest, may_be_nan) = self.range(a).floats();
        let mut safe = a;
        if may_be_nan && least < 0 {
            let is_number = self.binary(BinaryOp::Equal, a, a);
            let zero = self.integer(self.ty(a), 0);
            safe = self.select(is_number, a, zero);
        }
        // For an unsigned type, this turns NaN into 0 too.
        if lowest < least as f64 || (may_be_nan && least == 0) {
            let floor = self.integer(self.ty(a), least);
            safe = self.max(safe, floor);
        }
        let may_overflow = highest > ceiling.as_float();
        if may_overflow {
            let ceiling = self.constant(ceiling);
            safe = self.min(safe, ceiling);
        }

        // Conversion to `i32` is the one that every machine does quickly.
        let converted_type = if ty.range().fits(ScalarType::I32) {
            I32
        } else {
            ty
        };
        let converted = self.intern(
            Op::Machine(MachineOp::FloatToInteger),
            converted_type,
            &[safe],
        );
        let converted = self.cast(ty, converted);
        if !may_overflow || is_limit_exact {
            return converted;
        }
        let beyond = self.constant(beyond);
        let saturated = self.integer(ty, greatest);
        let overflows = self.binary(BinaryOp::LessOrEqual, beyond, a);
        self.select(overflows, saturated, converted)
    }
}
