//! What a lanewise op gives for one lane of constants. The arithmetic is `scalar::fold`'s.

use super::{Binary, Cast, FloatTest, IntTest, Lane, Operator, Unary};
use crate::scalar::fold::{self, integer_binary, integer_unary};
use crate::scalar::{BinaryOp, IntType, Scalar, UnaryOp};

impl Binary {
    /// The language's operation that does the same, wherever this one is defined.
    pub(crate) fn on_integers(self) -> Option<BinaryOp> {
        use Binary::*;
        Some(match self {
            Add => BinaryOp::Add,
            Sub => BinaryOp::Subtract,
            Mul => BinaryOp::Multiply,
            DivU => BinaryOp::Divide,
            RemU => BinaryOp::Remainder,
            And => BinaryOp::And,
            Or => BinaryOp::Or,
            Xor => BinaryOp::Xor,
            Shl => BinaryOp::ShiftLeft,
            ShrS | ShrU => BinaryOp::ShiftRight,
            MinS | MinU => BinaryOp::Min,
            MaxS | MaxU => BinaryOp::Max,
            SatAddS | SatAddU => BinaryOp::SaturatingAdd,
            SatSubS | SatSubU => BinaryOp::SaturatingSubtract,
            _ => return None,
        })
    }
}

/// `from` is the lane of the last operand. `None` if the result is undefined, or is rounded.
pub(crate) fn lanewise(operator: Operator, from: Lane, to: Lane, operands: &[u64]) -> Option<u64> {
    let float = |bits| Some(Scalar::from_bits(from.float_type()?, bits));
    let read = |bits: u64, is_signed| from.int_type(is_signed).wrap(bits.into());
    let value = match (operator, operands) {
        (Operator::Select, &[condition, then, otherwise]) => {
            return Some(if condition == 1 { then } else { otherwise });
        }
        (Operator::Cast(Cast::Bits), &[bits]) => return Some(bits),
        (Operator::CompareFloats(test), &[a, b]) => {
            compare_floats(test, float(a)?.as_float(), float(b)?.as_float()).into()
        }
        (Operator::Binary(operator), &[a, b]) if from.is_float() => {
            choose_float(operator, float(a)?, float(b)?)?.bits().into()
        }
        _ if from.is_float() || to.is_float() => return None,
        (Operator::Cast(cast), &[a]) => {
            let value = read(a, cast != Cast::ExtU);
            let (least, greatest) = to.int_type(cast == Cast::NarrowS).limits();
            match cast.saturates() {
                true => value.clamp(least, greatest),
                false => value,
            }
        }
        (Operator::Unary(operator), &[a]) => unary(operator, from, read(a, true))?,
        (Operator::Binary(operator), &[a, b]) => {
            let ty = from.int_type(operator.is_signed());
            binary(operator, ty, ty.wrap(a.into()), ty.wrap(b.into()))?
        }
        (Operator::CompareInts(test), &[a, b]) => {
            compare_ints(test, read(a, test.is_signed()), read(b, test.is_signed())).into()
        }
        _ => return None,
    };
    Some(value as u64 & to.mask())
}

/// The low half of an integer of this many bits, and the high one.
fn halves(value: i128, bits: u32, is_signed: bool) -> [i128; 2] {
    let bits = bits / 2;
    [value, value >> bits].map(|half| IntType { bits, is_signed }.wrap(half))
}

fn unary(operator: Unary, lane: Lane, a: i128) -> Option<i128> {
    let op = match operator {
        Unary::Abs => UnaryOp::Abs,
        Unary::CountOnes => UnaryOp::CountOnes,
        Unary::LeadingZeros => UnaryOp::LeadingZeros,
        Unary::TrailingZeros => UnaryOp::TrailingZeros,
        Unary::PairAddS | Unary::PairAddU => {
            let [low, high] = halves(a, lane.bits(), operator == Unary::PairAddS);
            return Some(low + high);
        }
        _ => return None,
    };
    Some(integer_unary(op, lane.int_type(true), a))
}

fn binary(operator: Binary, ty: IntType, a: i128, b: i128) -> Option<i128> {
    use Binary::*;
    if operator.divides() && b == 0 || operator.is_shift() && !(0..ty.bits.into()).contains(&b) {
        return None;
    }
    let rounded_product = || (a * b + (1 << (ty.bits - 2))) >> (ty.bits - 1);
    Some(match operator {
        MulHighS | MulHighU => a.wrapping_mul(b) >> ty.bits,
        DivS => a / b,
        RemS => a % b,
        AverageFloor => (a + b) >> 1,
        AverageCeil => (a + b + 1) >> 1,
        MulRound => rounded_product(),
        SatMulRound => rounded_product().min(ty.limits().1),
        Dot2 => {
            let [[a_low, a_high], [b_low, b_high]] = [a, b].map(|it| halves(it, ty.bits, true));
            a_low * b_low + a_high * b_high
        }
        _ => integer_binary(operator.on_integers()?, ty, a, b),
    })
}

fn choose_float(operator: Binary, a: Scalar, b: Scalar) -> Option<Scalar> {
    Some(match operator {
        Binary::MinNum => fold::binary(BinaryOp::Min, a, b),
        Binary::MaxNum => fold::binary(BinaryOp::Max, a, b),
        Binary::Lesser if a.as_float() < b.as_float() => a,
        Binary::Greater if a.as_float() > b.as_float() => a,
        Binary::Lesser | Binary::Greater => b,
        _ => return None,
    })
}

fn compare_ints(test: IntTest, a: i128, b: i128) -> bool {
    use IntTest::*;
    match test {
        Eq => a == b,
        Ne => a != b,
        Slt | Ult => a < b,
        Sle | Ule => a <= b,
        Sgt | Ugt => a > b,
        Sge | Uge => a >= b,
    }
}

fn compare_floats(test: FloatTest, a: f64, b: f64) -> bool {
    use FloatTest::*;
    let Some(order) = a.partial_cmp(&b) else {
        return matches!(test, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True);
    };
    match test {
        False | Uno => false,
        Oeq | Ueq => order.is_eq(),
        Ogt | Ugt => order.is_gt(),
        Oge | Uge => order.is_ge(),
        Olt | Ult => order.is_lt(),
        Ole | Ule => order.is_le(),
        One | Une => order.is_ne(),
        Ord | True => true,
    }
}
