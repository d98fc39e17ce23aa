//! `divide-by-constants`: replaces integer division by a constant with multiplying and shifting.
//!
//! The method is Granlund and Montgomery's, from "Division by Invariant Integers using
//! Multiplication". Vectors with other divisors are divided as floats, since no machine divides
//! vectors of integers. Afterwards only scalars, and lanes of 64 bits, are divided.
//!
//! ```text
//! %q = divui %a, 3 : i16      =>      %q = shrui (high half of %a * 43691), 1
//! ```

use sylvite_verifier::ir::OpCode;

use crate::ir::Binary::{self, *};
use crate::ir::{Cast, Lane, Module, Node, Op, Rewriter, Unary, Value, rewrite_only};
use crate::passes::analysis::ranges::Ranges;

pub(crate) const DIVISIONS: &[OpCode] = &[
    DivS.code(),
    DivU.code(),
    RemS.code(),
    RemU.code(),
    FloorDiv.code(),
];

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    let mut ranges = Ranges::default();
    rewrite_only(module, functions, DIVISIONS, |rw, op| {
        match rw.ir().node(op) {
            Node::Binary(operator, left, right) => divide(rw, &mut ranges, operator, [left, right])
                .or_else(|| as_floats(rw, &mut ranges, operator, [left, right]))
                .into(),
            _ => None.into(),
        }
    });
}

fn divide(
    rw: &mut Rewriter,
    ranges: &mut Ranges,
    operator: Binary,
    [dividend, right]: [Value; 2],
) -> Option<Value> {
    let lane = rw.shape(dividend).lane;
    let divisor = rw
        .ir()
        .constant(right)
        .filter(|&divisor| divisor != 0 && lane.fills_bytes())?;
    let least = ranges.bounds(rw.ir(), dividend, true).0;
    let greatest = ranges.bounds(rw.ir(), dividend, false).1;
    let is_positive = lane.signed(divisor) > 0;
    let is_unsigned = matches!(operator, DivU | RemU) || least >= 0 && is_positive;
    let quotient = match operator {
        RemS | RemU if is_unsigned && divisor.is_power_of_two() => {
            return Some(rw.with_int(And, dividend, (divisor - 1) as i64));
        }
        _ if is_unsigned => unsigned(rw, dividend, divisor, greatest as u64),
        FloorDiv if !is_positive => return None,
        FloorDiv if divisor.is_power_of_two() => {
            rw.with_int(ShrS, dividend, divisor.ilog2().into())
        }
        FloorDiv => {
            // Flipping the bits of a negative number turns rounding down into rounding toward zero.
            let sign = rw.with_int(ShrS, dividend, (lane.bits() - 1).into());
            let flipped = rw.binary(Xor, dividend, sign);
            let quotient = unsigned(rw, flipped, divisor, lane.sign_bit() - 1);
            rw.binary(Xor, quotient, sign)
        }
        _ => {
            let magnitude = rw.unary(Unary::Abs, dividend);
            let quotient = unsigned(
                rw,
                magnitude,
                lane.signed(divisor).unsigned_abs(),
                lane.sign_bit(),
            );
            let signs = if is_positive {
                dividend
            } else {
                rw.not(dividend)
            };
            let sign = rw.with_int(ShrS, signs, (lane.bits() - 1).into());
            let flipped = rw.binary(Xor, quotient, sign);
            rw.binary(Sub, flipped, sign)
        }
    };
    if matches!(operator, RemS | RemU) {
        let product = rw.binary(Mul, quotient, right);
        return Some(rw.binary(Sub, dividend, product));
    }
    Some(quotient)
}

/// A quotient that is not whole is further from the next whole number than rounding can move it,
/// if the float holds the dividend exactly.
fn as_floats(
    rw: &mut Rewriter,
    ranges: &mut Ranges,
    operator: Binary,
    operands: [Value; 2],
) -> Option<Value> {
    let (shape, is_signed) = (rw.shape(operands[0]), operator.is_signed());
    if !shape.is_vector
        || !matches!(shape.lane, Lane::Int(8 | 16 | 32))
        || !matches!(operator, DivS | DivU | RemS | RemU)
    {
        return None;
    }
    let magnitudes = operands.map(|operand| {
        let (least, greatest) = ranges.bounds(rw.ir(), operand, is_signed);
        greatest.max(-least)
    });
    let greatest = magnitudes[0].max(magnitudes[1]);
    let float = if greatest < 1 << f32::MANTISSA_DIGITS {
        Lane::F32
    } else {
        Lane::F64
    };
    let extension = if is_signed { Cast::ExtS } else { Cast::ExtU };
    let (to_float, from_float) = if is_signed || greatest <= i32::MAX.into() {
        (Cast::SToF, Cast::FToS)
    } else {
        (Cast::UToF, Cast::FToU)
    };
    let [dividend, divisor] = operands.map(|operand| {
        let wide = rw.cast(extension, operand, Lane::Int(32));
        rw.cast(to_float, wide, float)
    });
    let exact = rw.binary(FDiv, dividend, divisor);
    let whole = rw.cast(from_float, exact, Lane::Int(32));
    let quotient = rw.cast(Cast::Trunc, whole, shape.lane);
    if matches!(operator, DivS | DivU) {
        return Some(quotient);
    }
    let product = rw.binary(Mul, quotient, operands[1]);
    Some(rw.binary(Sub, operands[0], product))
}

fn unsigned(rw: &mut Rewriter, dividend: Value, divisor: u64, greatest: u64) -> Value {
    if divisor.is_power_of_two() {
        return rw.with_int(ShrU, dividend, divisor.ilog2().into());
    }
    let bits = rw.shape(dividend).lane.bits();
    let (divisor, log) = (u128::from(divisor), divisor.ilog2());
    // Rounding the reciprocal up is exact as long as the excess cannot add up to a whole step.
    let is_exact = |&shift: &u32| {
        let scale = 1u128 << (bits + shift);
        (scale.next_multiple_of(divisor) - scale) * u128::from(greatest) < scale
    };
    if let Some(shift) = (0..=log).find(is_exact) {
        let high = rw.with_int(
            MulHighU,
            dividend,
            (1u128 << (bits + shift)).div_ceil(divisor) as i64,
        );
        return rw.with_int(ShrU, high, shift.into());
    }
    // The multiplier needs one more bit, which stands for adding the dividend.
    let multiplier = (((2u128 << log) - divisor) << bits) / divisor + 1;
    let high = rw.with_int(MulHighU, dividend, multiplier as i64);
    let rest = rw.binary(Sub, dividend, high);
    let half = rw.with_int(ShrU, rest, 1);
    let sum = rw.binary(Add, high, half);
    rw.with_int(ShrU, sum, log.into())
}
