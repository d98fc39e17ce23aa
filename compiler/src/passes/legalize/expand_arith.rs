//! `expand-arith`: writes the rarer arithmetic ops in terms of those that back ends have.
//!
//! Afterwards floats are compared only by `oeq` to `ole` and `une`, and converted only to and from
//! signed integers of 32 or 64 bits. `ir::operators` says which operators are left.
//!
//! ```text
//! %c = cmpf ult %a, %b      =>      %c = xori (cmpf oge %a, %b), true
//! ```

use sylvite_verifier::dialects::arith;
use sylvite_verifier::ir::OpCode;

use crate::ir::Binary;
use crate::ir::Binary::*;
use crate::ir::{
    Cast, FloatTest, IntTest, Lane, Module, Node, Op, Outcome, Rewriter, Unary, Value, rewrite_only,
};

/// The ops that [`run`] may replace.
pub(crate) const EXPANDED: &[OpCode] = &[
    Unary::Round.code(),
    Unary::Rsqrt.code(),
    MulHighS.code(),
    MulHighU.code(),
    Carry.code(),
    FloorDiv.code(),
    CeilDivS.code(),
    CeilDivU.code(),
    IntPower.code(),
    FloatPower.code(),
    Minimum.code(),
    Maximum.code(),
    MinNum.code(),
    MaxNum.code(),
    CopySign.code(),
    Cast::SToF.code(),
    Cast::UToF.code(),
    Cast::FToS.code(),
    Cast::FToU.code(),
    arith::CmpF::CODE,
];

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    rewrite_only(module, functions, EXPANDED, |rw, op| {
        let Some(node) = rw.ir().node(op).as_lanewise() else {
            return Outcome::Keep;
        };
        if let Node::Binary(operator, left, right) = node
            && let Some(low_half) = operator.low_half()
        {
            let low = rw.binary(low_half, left, right);
            rw.replace(rw.ir().results(op)[0], low);
            if operator == Carry {
                return Outcome::Replace(rw.compare(IntTest::Ult, low, left));
            }
        }
        match node {
            Node::Unary(operator, operand) => unary(rw, operator, operand),
            Node::Binary(operator, left, right) => binary(rw, operator, left, right),
            Node::Cast(kind, operand) => {
                conversion(rw, kind, operand, rw.shape(rw.ir().result(op)).lane)
            }
            Node::CompareFloats(test, left, right) => comparison(rw, test, left, right),
            _ => None,
        }
        .into()
    });
}

fn unary(rw: &mut Rewriter, operator: Unary, operand: Value) -> Option<Value> {
    match operator {
        Unary::Rsqrt => {
            let (one, root) = (rw.float(operand, 1.0), rw.unary(Unary::Sqrt, operand));
            Some(rw.binary(FDiv, one, root))
        }
        Unary::Round => {
            let magnitude = rw.unary(Unary::FAbs, operand);
            let down = rw.unary(Unary::Trunc, magnitude);
            let fraction = rw.binary(FSub, magnitude, down);
            let (goes_up, up) = (
                rw.compare_float_with(FloatTest::Oge, fraction, 0.5),
                rw.with_float(FAdd, down, 1.0),
            );
            let rounded = rw.select(goes_up, up, down);
            Some(copy_sign(rw, rounded, operand))
        }
        _ => None,
    }
}

fn binary(rw: &mut Rewriter, operator: Binary, left: Value, right: Value) -> Option<Value> {
    Some(match operator {
        FloorDiv | CeilDivS | CeilDivU => rounded_division(rw, operator, left, right),
        Minimum | Maximum | MinNum | MaxNum => extremum(rw, operator, left, right),
        CopySign => copy_sign(rw, left, right),
        IntPower => integer_power(rw, left, right),
        FloatPower => {
            let (one, magnitude) = (rw.float(left, 1.0), rw.unary(Unary::Abs, right));
            let positive = power(rw, FMul, one, left, magnitude);
            let (is_negative, inverse) = (
                rw.compare_with(IntTest::Slt, right, 0),
                rw.binary(FDiv, one, positive),
            );
            rw.select(is_negative, inverse, positive)
        }
        _ => return None,
    })
}

fn rounded_division(rw: &mut Rewriter, operator: Binary, left: Value, right: Value) -> Value {
    let quotient = rw.binary(if operator == CeilDivU { DivU } else { DivS }, left, right);
    let product = rw.binary(Mul, quotient, right);
    let mut adjusts = rw.compare(IntTest::Ne, product, left);
    if operator != CeilDivU {
        let signs = rw.binary(Xor, left, right);
        let rounded_wrongly = rw.compare_with(
            if operator == FloorDiv {
                IntTest::Slt
            } else {
                IntTest::Sge
            },
            signs,
            0,
        );
        adjusts = rw.binary(And, adjusts, rounded_wrongly);
    }
    let adjusted = rw.with_int(Add, quotient, if operator == FloorDiv { -1 } else { 1 });
    rw.select(adjusts, adjusted, quotient)
}

fn extremum(rw: &mut Rewriter, operator: Binary, left: Value, right: Value) -> Value {
    let is_least = matches!(operator, Minimum | MinNum);
    // This is `right` when either is NaN, or both are zero.
    let chosen = rw.binary(if is_least { Lesser } else { Greater }, left, right);
    if matches!(operator, MinNum | MaxNum) {
        let right_is_nan = rw.is_nan(right);
        return rw.select(right_is_nan, left, chosen);
    }
    let (left_bits, right_bits) = (rw.bits_of(left), rw.bits_of(right));
    let merged = rw.binary(if is_least { Or } else { And }, left_bits, right_bits);
    let merged = rw.cast(Cast::Bits, merged, rw.shape(left).lane);
    let are_equal = rw.compare_floats(FloatTest::Oeq, left, right);
    let (left_is_nan, ordered) = (rw.is_nan(left), rw.select(are_equal, merged, chosen));
    rw.select(left_is_nan, left, ordered)
}

pub(crate) fn copy_sign(rw: &mut Rewriter, magnitude: Value, sign: Value) -> Value {
    let lane = rw.shape(magnitude).lane;
    let (magnitude, sign) = (rw.bits_of(magnitude), rw.bits_of(sign));
    let magnitude = rw.with_int(And, magnitude, !lane.sign_bit() as i64);
    let sign = rw.with_int(And, sign, lane.sign_bit() as i64);
    let joined = rw.binary(Or, magnitude, sign);
    rw.cast(Cast::Bits, joined, lane)
}

/// Squares and multiplies once for each bit of `exponent`.
fn power(
    rw: &mut Rewriter,
    multiply: Binary,
    one: Value,
    mut base: Value,
    exponent: Value,
) -> Value {
    let mut result = one;
    for bit in 0..rw.shape(exponent).lane.bits() {
        let own = rw.with_int(And, exponent, 1 << bit);
        let (is_set, product) = (
            rw.compare_with(IntTest::Ne, own, 0),
            rw.binary(multiply, result, base),
        );
        result = rw.select(is_set, product, result);
        base = rw.binary(multiply, base, base);
    }
    result
}

fn integer_power(rw: &mut Rewriter, base: Value, exponent: Value) -> Value {
    let (zero, one) = (rw.int(base, 0), rw.int(base, 1));
    let result = power(rw, Mul, one, base, exponent);
    // Only the reciprocals of 1 and -1 are not 0, and for them the exponent's sign does not matter.
    let magnitude = rw.unary(Unary::Abs, base);
    let (is_large, is_negative) = (
        rw.compare(IntTest::Ne, magnitude, one),
        rw.compare(IntTest::Slt, exponent, zero),
    );
    let vanishes = rw.binary(And, is_large, is_negative);
    rw.select(vanishes, zero, result)
}

fn comparison(rw: &mut Rewriter, test: FloatTest, left: Value, right: Value) -> Option<Value> {
    use FloatTest::*;
    let negation = |rw: &mut Rewriter, opposite| {
        let holds = comparison(rw, opposite, left, right)
            .unwrap_or_else(|| rw.compare_floats(opposite, left, right));
        rw.not(holds)
    };
    let either = |rw: &mut Rewriter, tests: [FloatTest; 2]| {
        let [first, second] = tests.map(|test| rw.compare_floats(test, left, right));
        rw.binary(Or, first, second)
    };
    Some(match test {
        Oeq | Ogt | Oge | Olt | Ole | Une => return None,
        False | True => rw.splat(rw.shape(left).with(Lane::BOOL), u64::from(test == True)),
        Uno if left == right => rw.is_nan(left),
        One => either(rw, [Olt, Ogt]),
        Ord => either(rw, [Olt, Oge]),
        Ueq => negation(rw, One),
        Ugt => negation(rw, Ole),
        Uge => negation(rw, Olt),
        Ult => negation(rw, Oge),
        Ule => negation(rw, Ogt),
        Uno => negation(rw, Ord),
    })
}

/// Leaves only conversions between floats and signed integers of 32 or 64 bits.
fn conversion(rw: &mut Rewriter, cast: Cast, operand: Value, to: Lane) -> Option<Value> {
    let from = rw.shape(operand).lane;
    let integer = if from.is_float() { to } else { from };
    let is_whole_word = matches!(integer.bits(), 32 | 64);
    let word = Lane::Int(integer.bits().next_multiple_of(32));
    Some(match cast {
        Cast::SToF | Cast::UToF if !is_whole_word => {
            let extended = rw.cast(
                if cast == Cast::SToF {
                    Cast::ExtS
                } else {
                    Cast::ExtU
                },
                operand,
                word,
            );
            rw.cast(Cast::SToF, extended, to)
        }
        Cast::FToS | Cast::FToU if !is_whole_word => {
            let wide = rw.cast(Cast::FToS, operand, word);
            rw.cast(Cast::Trunc, wide, to)
        }
        Cast::UToF if from.bits() == 32 => from_unsigned_32(rw, operand, to),
        Cast::UToF => from_unsigned_64(rw, operand, to),
        Cast::FToU => {
            let half_range = to.sign_bit() as f64;
            let is_small = rw.compare_float_with(FloatTest::Olt, operand, half_range);
            let lowered = rw.with_float(FSub, operand, half_range);
            let in_range = rw.select(is_small, operand, lowered);
            let small = rw.cast(Cast::FToS, in_range, to);
            let large = rw.with_int(Xor, small, to.sign_bit() as i64);
            rw.select(is_small, small, large)
        }
        _ => return None,
    })
}

/// Both halves convert exactly, so the sum is the only rounding.
fn from_unsigned_32(rw: &mut Rewriter, operand: Value, to: Lane) -> Value {
    let (high, low) = (
        rw.with_int(ShrU, operand, 16),
        rw.with_int(And, operand, 0xffff),
    );
    let (high, low) = (rw.cast(Cast::SToF, high, to), rw.cast(Cast::SToF, low, to));
    let high = rw.with_float(FMul, high, 65536.0);
    rw.binary(FAdd, high, low)
}

/// A large value is halved first, keeping its last bit for the sake of rounding.
fn from_unsigned_64(rw: &mut Rewriter, operand: Value, to: Lane) -> Value {
    let is_large = rw.compare_with(IntTest::Slt, operand, 0);
    let (half, last_bit) = (rw.with_int(ShrU, operand, 1), rw.with_int(And, operand, 1));
    let half = rw.binary(Or, half, last_bit);
    let in_range = rw.select(is_large, half, operand);
    let small = rw.cast(Cast::SToF, in_range, to);
    let large = rw.binary(FAdd, small, small);
    rw.select(is_large, large, small)
}
