//! Finds fixed-point arithmetic that is written in wide lanes, and writes it in narrow ones.
//!
//! `backend::idioms` knows the narrow forms, for the machines that have an instruction for one.

use crate::ir::Binary;
use crate::ir::Binary::*;
use crate::ir::{Cast, IntTest, Ir, Lane, Rewriter, Value};
use crate::passes::analysis::ranges::Range;

#[derive(Clone, Copy)]
pub(super) enum FixedPoint {
    /// With `Add` or `Sub`.
    SaturateUnsigned(Binary),
    SaturateSigned(Binary),
    Average {
        rounds_up: bool,
    },
    HighProduct(Binary),
    /// `(a * b + 2^14) >> 15`.
    RoundedProduct {
        saturates: bool,
    },
}

type Found = Option<(FixedPoint, [Value; 2])>;

/// The operands of `operator`, if they are within `limits`, whose lane is at most half as wide.
fn operands_within(ir: Ir, value: Value, operator: Binary, limits: Range) -> Option<[Value; 2]> {
    let is_wide = i128::from(ir.shape(value).lane.mask()) >= (limits.max - limits.min).pow(2);
    ir.operands_of(value, operator).filter(|operands| {
        is_wide
            && operands
                .iter()
                .all(|&operand| Range::of(ir, operand).is_within(limits))
    })
}

fn shifted_right(ir: Ir, value: Value, amount: i64) -> Option<Value> {
    ir.beside_constant(value, ShrS, amount)
        .or_else(|| ir.beside_constant(value, ShrU, amount))
}

/// What is clamped to `limits`, if the clamps that are missing would have no effect.
fn saturated(ir: Ir, value: Value, limits: Range) -> Option<Value> {
    let unclamped = |value| {
        let unsigned = ir.beside_constant(value, MinU, limits.max as i64);
        ir.beside_constant(value, MinS, limits.max as i64)
            .or_else(|| ir.beside_constant(value, MaxS, limits.min as i64))
            .or(unsigned.filter(|&inner| limits.min == 0 && Range::of(ir, inner).min >= 0))
    };
    let inner = unclamped(value).filter(|_| Range::of(ir, value).is_within(limits))?;
    Some(unclamped(inner).unwrap_or(inner))
}

pub(super) fn sum(ir: Ir, value: Value, lane: Lane) -> Found {
    let (unsigned, signed) = (Range::unsigned(lane), Range::signed(lane));
    if let Some(sum) = shifted_right(ir, value, 1) {
        let rounded = ir.beside_constant(sum, Add, 1);
        let operands = operands_within(ir, rounded.unwrap_or(sum), Add, unsigned)?;
        return Some((
            FixedPoint::Average {
                rounds_up: rounded.is_some(),
            },
            operands,
        ));
    }
    let mut candidates = [Add, Sub].into_iter().flat_map(|operator| {
        [
            (FixedPoint::SaturateUnsigned(operator), operator, unsigned),
            (FixedPoint::SaturateSigned(operator), operator, signed),
        ]
    });
    candidates.find_map(|(kind, operator, limits)| {
        Some((
            kind,
            operands_within(ir, saturated(ir, value, limits)?, operator, limits)?,
        ))
    })
}

pub(super) fn product(ir: Ir, value: Value, lane: Lane) -> Found {
    if lane.bits() != 16 {
        return None;
    }
    let (unsigned, signed) = (Range::unsigned(lane), Range::signed(lane));
    if let Some(product) = shifted_right(ir, value, 16) {
        return [(MulHighU, unsigned), (MulHighS, signed)]
            .into_iter()
            .find_map(|(high, limits)| {
                Some((
                    FixedPoint::HighProduct(high),
                    operands_within(ir, product, Mul, limits)?,
                ))
            });
    }
    let clamped = saturated(ir, value, signed);
    let operands = operands_within(
        ir,
        rounded_by_15_bits(ir, clamped.unwrap_or(value))?,
        Mul,
        signed,
    )?;
    Some((
        FixedPoint::RoundedProduct {
            saturates: clamped.is_some(),
        },
        operands,
    ))
}

/// Either half is added before the shift, or the last bit that it drops is added after.
fn rounded_by_15_bits(ir: Ir, value: Value) -> Option<Value> {
    if let Some(sum) = ir.beside_constant(value, ShrS, 15) {
        return ir.beside_constant(sum, Add, 1 << 14);
    }
    let [shifted, dropped] = ir.operands_of(value, Add)?;
    let original = ir.beside_constant(shifted, ShrS, 15)?;
    (shifted_right(ir, ir.beside_constant(dropped, And, 1)?, 14)? == original).then_some(original)
}

impl FixedPoint {
    pub(super) fn build(self, rw: &mut Rewriter, [left, right]: [Value; 2]) -> Value {
        let lane = rw.shape(left).lane;
        let limits = Range::signed(lane);
        match self {
            Self::SaturateUnsigned(operator) => {
                let (limit, bound) = if operator == Add {
                    (MinU, rw.not(right))
                } else {
                    (MaxU, right)
                };
                let limited = rw.binary(limit, left, bound);
                rw.binary(operator, limited, right)
            }
            Self::SaturateSigned(operator) => {
                let (inverse, parts) = if operator == Add {
                    (Sub, [MaxS, MinS])
                } else {
                    (Add, [MinS, MaxS])
                };
                let sides = [(MinS, limits.max), (MaxS, limits.min)];
                let limited =
                    sides
                        .into_iter()
                        .zip(parts)
                        .fold(left, |limited, ((limit, end), part)| {
                            let (end, part) =
                                (rw.int(left, end as i64), rw.with_int(part, right, 0));
                            let bound = rw.binary(inverse, end, part);
                            rw.binary(limit, limited, bound)
                        });
                rw.binary(operator, limited, right)
            }
            Self::Average { rounds_up } => {
                let (common, correction) = if rounds_up { (Or, Sub) } else { (And, Add) };
                let (shared, differing) =
                    (rw.binary(common, left, right), rw.binary(Xor, left, right));
                let half = rw.with_int(ShrU, differing, 1);
                rw.binary(correction, shared, half)
            }
            Self::HighProduct(operator) => rw.binary(operator, left, right),
            Self::RoundedProduct { saturates } => {
                let (high, low) = (
                    rw.binary(MulHighS, left, right),
                    rw.binary(Mul, left, right),
                );
                let steps = [(ShrU, 14), (Add, 1), (ShrU, 1)];
                let rounded = steps
                    .into_iter()
                    .fold(low, |low, (operator, by)| rw.with_int(operator, low, by));
                let doubled = rw.with_int(Shl, high, 1);
                let product = rw.binary(Add, doubled, rounded);
                if !saturates {
                    return product;
                }
                // Only the square of the least number wraps, and nothing else gives that number.
                let has_wrapped = rw.compare_with(IntTest::Eq, product, limits.min as i64);
                let flips = rw.cast(Cast::ExtS, has_wrapped, lane);
                rw.binary(Xor, product, flips)
            }
        }
    }
}
