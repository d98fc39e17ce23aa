//! The language's arithmetic, on columns of values.
//!
//! A value is its bits, extended with zeros. Floats are computed in `f64` and rounded, which gives
//! the IEEE result of `+ - * /` and `sqrt` in every narrower type.

use half::f16;

use crate::pipeline::{BinaryOp, Edge, ExprKind, MathFn, ScalarType, UnaryOp};

/// How to read and write the values of one type.
#[derive(Clone, Copy)]
struct Format {
    ty: ScalarType,
    unused_bits: u32,
    is_signed: bool,
}

impl Format {
    fn of(ty: ScalarType) -> Self {
        Self {
            ty,
            unused_bits: 64 - ty.bits(),
            is_signed: ty.is_signed(),
        }
    }

    fn integer(self, bits: u64) -> i128 {
        if self.is_signed {
            ((bits << self.unused_bits) as i64 >> self.unused_bits).into()
        } else {
            bits.into()
        }
    }

    fn wrap(self, value: u64) -> u64 {
        value << self.unused_bits >> self.unused_bits
    }

    fn float(self, bits: u64) -> f64 {
        match self.ty {
            ScalarType::F32 => f32::from_bits(bits as u32).into(),
            ScalarType::F16 => f16::from_bits(bits as u16).to_f64(),
            _ => f64::from_bits(bits),
        }
    }

    fn round(self, value: f64) -> u64 {
        match self.ty {
            ScalarType::F32 => (value as f32).to_bits().into(),
            ScalarType::F16 => nearest_half(value).to_bits().into(),
            _ => value.to_bits(),
        }
    }
}

/// Rounds to a multiple of the spacing of `f16` near `value`, which leaves nothing to round twice.
fn nearest_half(value: f64) -> f16 {
    let spacing = libm::ldexp(1.0, libm::ilogb(value).clamp(-14, 15) - 10);
    f16::from_f32(((value / spacing).round_ties_even() * spacing) as f32)
}

fn map(a: &[u64], out: &mut [u64], operation: impl Fn(u64) -> u64) {
    for (out, a) in out.iter_mut().zip(a) {
        *out = operation(*a);
    }
}

fn zip(a: &[u64], b: &[u64], out: &mut [u64], operation: impl Fn(u64, u64) -> u64) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = operation(*a, *b);
    }
}

/// Computes an expression whose value follows from its operands alone, and says whether it is one.
/// `from` is the type of the first operand.
pub(super) fn compute(
    kind: &ExprKind,
    from: ScalarType,
    to: ScalarType,
    operands: &[&[u64]],
    out: &mut [u64],
) -> bool {
    let coordinate = |operand: usize, lane: usize| i64::from(operands[operand][lane] as i32);
    let mut by_lane = |value: &dyn Fn(usize) -> u64| {
        out.iter_mut()
            .enumerate()
            .for_each(|(lane, out)| *out = value(lane))
    };
    match kind {
        ExprKind::Select { .. } => {
            by_lane(&|lane| operands[if operands[0][lane] != 0 { 1 } else { 2 }][lane])
        }
        ExprKind::Confine { edge, .. } => by_lane(&|lane| {
            let start = coordinate(1, lane);
            u64::from(
                (start + confine(*edge, coordinate(0, lane) - start, coordinate(2, lane))) as u32,
            )
        }),
        ExprKind::Inside { .. } => {
            by_lane(&|lane| {
                (0..coordinate(2, lane))
                    .contains(&(coordinate(0, lane) - coordinate(1, lane)))
                    .into()
            });
        }
        ExprKind::Math(function, _) => {
            by_lane(&|lane| math(*function, Format::of(to), |operand| operands[operand][lane]))
        }
        ExprKind::Cast(_) => cast(Format::of(from), Format::of(to), operands[0], out),
        ExprKind::SaturatingCast(_) => saturate(Format::of(from), Format::of(to), operands[0], out),
        ExprKind::Reinterpret(_) | ExprKind::Strict(_) => out.copy_from_slice(operands[0]),
        ExprKind::Unary(op, _) => unary(*op, Format::of(from), operands[0], out),
        ExprKind::Binary(op, ..) => binary(*op, from, operands[0], operands[1], out),
        _ => return false,
    }
    true
}

fn confine(edge: Edge, offset: i64, size: i64) -> i64 {
    let modulo = |period: i64| offset.checked_rem_euclid(period).unwrap_or(0);
    match edge {
        Edge::Clamp => offset.min(size - 1).max(0),
        Edge::Repeat => modulo(size),
        Edge::Mirror => modulo(2 * size).min(2 * size - 1 - modulo(2 * size)),
        Edge::MirrorInterior => modulo(2 * size - 2).min(2 * size - 2 - modulo(2 * size - 2)),
    }
}

fn saturate(from: Format, to: Format, a: &[u64], out: &mut [u64]) {
    let (least, greatest) = to.ty.limits();
    map(a, out, |a| {
        to.wrap(from.integer(a).clamp(least, greatest) as u64)
    });
}

fn cast(from: Format, to: Format, a: &[u64], out: &mut [u64]) {
    match (from.ty.is_float(), to.ty) {
        (true, ScalarType::Bool) => map(a, out, |a| (from.float(a) != 0.0).into()),
        (false, ScalarType::Bool) => map(a, out, |a| (a != 0).into()),
        (true, ty) if ty.is_float() => map(a, out, |a| to.round(from.float(a))),
        (true, ScalarType::U64) => map(a, out, |a| from.float(a) as u64),
        (true, ty) => {
            let (least, greatest) = ty.limits();
            map(a, out, |a| {
                to.wrap((from.float(a) as i64).clamp(least as i64, greatest as i64) as u64)
            });
        }
        // Going through `f64` would round a 64-bit integer twice.
        (false, ScalarType::F32) if from.unused_bits == 0 => {
            map(a, out, |a| (from.integer(a) as f32).to_bits().into())
        }
        (false, ty) if ty.is_float() && from.unused_bits == 0 => {
            map(a, out, |a| to.round(from.integer(a) as f64))
        }
        (false, ty) if ty.is_float() => map(a, out, |a| to.round(from.integer(a) as i64 as f64)),
        (false, _) => map(a, out, |a| to.wrap(from.integer(a) as u64)),
    }
}

fn unary(op: UnaryOp, format: Format, a: &[u64], out: &mut [u64]) {
    let (bits, is_float) = (format.ty.bits(), format.ty.is_float());
    let sign = 1 << (bits - 1);
    match op {
        UnaryOp::Negate if is_float => map(a, out, |a| a ^ sign),
        UnaryOp::Abs if is_float => map(a, out, |a| a & !sign),
        UnaryOp::Negate => map(a, out, |a| format.wrap(a.wrapping_neg())),
        UnaryOp::Abs => map(a, out, |a| {
            format.wrap(format.integer(a).unsigned_abs() as u64)
        }),
        UnaryOp::Not => map(a, out, |a| format.wrap(!a)),
        UnaryOp::CountOnes => map(a, out, |a| a.count_ones().into()),
        UnaryOp::LeadingZeros => map(a, out, |a| (a.leading_zeros() - format.unused_bits).into()),
        UnaryOp::TrailingZeros => map(a, out, |a| a.trailing_zeros().min(bits).into()),
    }
}

pub(super) fn binary(op: BinaryOp, ty: ScalarType, a: &[u64], b: &[u64], out: &mut [u64]) {
    if ty.is_float() {
        float_binary(op, Format::of(ty), a, b, out)
    } else {
        integer_binary(op, Format::of(ty), a, b, out)
    }
}

fn float_binary(op: BinaryOp, format: Format, a: &[u64], b: &[u64], out: &mut [u64]) {
    let value = |bits| format.float(bits);
    let first_if = |is_better, a, b| if is_better || value(b).is_nan() { a } else { b };
    match op {
        BinaryOp::Add => zip(a, b, out, |a, b| format.round(value(a) + value(b))),
        BinaryOp::Subtract => zip(a, b, out, |a, b| format.round(value(a) - value(b))),
        BinaryOp::Multiply => zip(a, b, out, |a, b| format.round(value(a) * value(b))),
        BinaryOp::Divide => zip(a, b, out, |a, b| format.round(value(a) / value(b))),
        BinaryOp::Min => zip(a, b, out, |a, b| first_if(value(a) < value(b), a, b)),
        BinaryOp::Max => zip(a, b, out, |a, b| first_if(value(a) > value(b), a, b)),
        BinaryOp::Equal => zip(a, b, out, |a, b| (value(a) == value(b)).into()),
        BinaryOp::NotEqual => zip(a, b, out, |a, b| (value(a) != value(b)).into()),
        BinaryOp::Less => zip(a, b, out, |a, b| (value(a) < value(b)).into()),
        BinaryOp::LessOrEqual => zip(a, b, out, |a, b| (value(a) <= value(b)).into()),
        _ => unreachable!("the checker allows {op:?} only on integers"),
    }
}

fn integer_binary(op: BinaryOp, format: Format, a: &[u64], b: &[u64], out: &mut [u64]) {
    let value = |bits| format.integer(bits);
    let fit = |value: i128| format.wrap(value as u64);
    let (least, greatest) = format.ty.limits();
    let amount = |bits: u64| bits & u64::from(format.ty.bits() - 1);
    match op {
        BinaryOp::Add => zip(a, b, out, |a, b| format.wrap(a.wrapping_add(b))),
        BinaryOp::Subtract => zip(a, b, out, |a, b| format.wrap(a.wrapping_sub(b))),
        BinaryOp::Multiply => zip(a, b, out, |a, b| format.wrap(a.wrapping_mul(b))),
        BinaryOp::Divide => zip(a, b, out, |a, b| {
            fit(value(a).checked_div_euclid(value(b)).unwrap_or(0))
        }),
        BinaryOp::Remainder => zip(a, b, out, |a, b| {
            fit(value(a).checked_rem_euclid(value(b)).unwrap_or(0))
        }),
        BinaryOp::Min => zip(a, b, out, |a, b| if value(a) < value(b) { a } else { b }),
        BinaryOp::Max => zip(a, b, out, |a, b| if value(a) > value(b) { a } else { b }),
        BinaryOp::SaturatingAdd => zip(a, b, out, |a, b| {
            fit((value(a) + value(b)).clamp(least, greatest))
        }),
        BinaryOp::SaturatingSubtract => zip(a, b, out, |a, b| {
            fit((value(a) - value(b)).clamp(least, greatest))
        }),
        BinaryOp::And => zip(a, b, out, |a, b| a & b),
        BinaryOp::Or => zip(a, b, out, |a, b| a | b),
        BinaryOp::Xor => zip(a, b, out, |a, b| a ^ b),
        BinaryOp::ShiftLeft => zip(a, b, out, |a, b| format.wrap(a << amount(b))),
        BinaryOp::ShiftRight => zip(a, b, out, |a, b| fit(value(a) >> amount(b))),
        BinaryOp::Equal => zip(a, b, out, |a, b| (a == b).into()),
        BinaryOp::NotEqual => zip(a, b, out, |a, b| (a != b).into()),
        BinaryOp::Less => zip(a, b, out, |a, b| (value(a) < value(b)).into()),
        BinaryOp::LessOrEqual => zip(a, b, out, |a, b| (value(a) <= value(b)).into()),
    }
}

fn math(function: MathFn, format: Format, operand: impl Fn(usize) -> u64) -> u64 {
    let value = |position| format.float(operand(position));
    if function == MathFn::Fma && format.ty == ScalarType::F32 {
        return libm::fmaf(value(0) as f32, value(1) as f32, value(2) as f32)
            .to_bits()
            .into();
    }
    format.round(exact_math(function, value))
}

/// `function` in `f64`, of as many operands as it takes.
fn exact_math(function: MathFn, operand: impl Fn(usize) -> f64) -> f64 {
    let a = operand(0);
    match function {
        MathFn::Floor => a.floor(),
        MathFn::Ceil => a.ceil(),
        MathFn::Round => a.round_ties_even(),
        MathFn::Trunc => a.trunc(),
        MathFn::Sqrt => a.sqrt(),
        MathFn::Fma => libm::fma(a, operand(1), operand(2)),
        MathFn::Exp => libm::exp(a),
        MathFn::Log => libm::log(a),
        MathFn::Pow => libm::pow(a, operand(1)),
        MathFn::Sin => libm::sin(a),
        MathFn::Cos => libm::cos(a),
        MathFn::Tan => libm::tan(a),
        MathFn::Asin => libm::asin(a),
        MathFn::Acos => libm::acos(a),
        MathFn::Atan => libm::atan(a),
        MathFn::Atan2 => libm::atan2(a, operand(1)),
        MathFn::Sinh => libm::sinh(a),
        MathFn::Cosh => libm::cosh(a),
        MathFn::Tanh => libm::tanh(a),
        MathFn::Asinh => libm::asinh(a),
        MathFn::Acosh => libm::acosh(a),
        MathFn::Atanh => libm::atanh(a),
        MathFn::Erf => libm::erf(a),
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::compute;
    use crate::pipeline::{ExprId, ExprKind, Scalar, ScalarType};
    use crate::scalar::{fold, samples};

    #[track_caller]
    fn assert_agree(kind: ExprKind, operands: &[Scalar], folded: Scalar) {
        let bits: Vec<_> = operands.iter().map(|operand| [operand.bits()]).collect();
        let columns: Vec<_> = bits.iter().map(|column| &column[..]).collect();
        let mut out = [0];
        assert!(compute(
            &kind,
            operands[0].ty(),
            folded.ty(),
            &columns,
            &mut out
        ));
        let computed = Scalar::from_bits(folded.ty(), out[0]);
        let is_nan = |value: Scalar| value.ty().is_float() && value.as_float().is_nan();
        assert!(
            computed == folded || is_nan(computed) && is_nan(folded),
            "{kind:?} of {operands:?} is {computed}, but folds to {folded}"
        );
    }

    #[test]
    fn the_constant_folder_agrees() {
        let rng = &mut Rng::with_seed(1);
        let any = ExprId(0);
        for _ in 0..30_000 {
            let ty = samples::ty(rng);
            let [a, b, c] = [(); 3].map(|()| samples::value(rng, ty));
            let op = samples::unary_op(rng, ty);
            assert_agree(ExprKind::Unary(op, any), &[a], fold::unary(op, a));
            let op = samples::binary_op(rng, ty);
            assert_agree(
                ExprKind::Binary(op, any, any),
                &[a, b],
                fold::binary(op, a, b),
            );
            let to = samples::ty(rng);
            assert_agree(ExprKind::Cast(any), &[a], fold::cast(to, a));
            if ty.is_float() {
                let function = samples::math_fn(rng);
                let folded = fold::math(function, &[a, b, c]);
                assert_agree(ExprKind::Math(function, Vec::new()), &[a, b, c], folded);
            } else if to.is_integer() {
                let folded = fold::saturate(to, a.as_integer());
                assert_agree(ExprKind::SaturatingCast(any), &[a], folded);
            }
        }
    }

    #[test]
    fn a_double_beside_a_tie_rounds_to_the_nearer_half() {
        let half = |bits| Scalar::from_bits(ScalarType::F16, bits);
        for below in 0..0x7bff {
            let tie = half(below).as_float().midpoint(half(below + 1).as_float());
            for (value, nearest) in [(tie.next_down(), below), (tie.next_up(), below + 1)] {
                let value = Scalar::float(ScalarType::F64, value);
                assert_eq!(fold::cast(ScalarType::F16, value), half(nearest));
                assert_agree(ExprKind::Cast(ExprId(0)), &[value], half(nearest));
            }
        }
    }
}
