//! The `sylvite` dialect: what machines have one instruction for, and MLIR has no op for.
//!
//! Only passes make these ops, so what lowering emits is still MLIR's. [`fold`](super::fold) says
//! what each computes.

use sylvite_verifier::dialects;
use sylvite_verifier::ir::constraints::{FLOAT_LIKE, INTEGER_LIKE, VECTOR};
use sylvite_verifier::ir::{Dialect, ParseOptions};

pub(crate) static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    ..Dialect::named("sylvite")
};

/// Reads MLIR's dialects, and what the passes print.
pub(crate) fn parse_options() -> ParseOptions {
    let mut options = ParseOptions::default();
    options.registry.add(&DIALECT);
    options
}

const BINARY: &str = "$lhs `,` $rhs attr-dict `:` type($result)";

sylvite_verifier::op_families! {
    in DIALECT, after dialects::CODES;

    /// Adds signed integers, and saturates.
    SatAddS = "sylvite.sat_addsi",
    /// Adds unsigned integers, and saturates.
    SatAddU = "sylvite.sat_addui",
    /// Subtracts signed integers, and saturates.
    SatSubS = "sylvite.sat_subsi",
    /// Subtracts unsigned integers, and saturates.
    SatSubU = "sylvite.sat_subui",
    /// The mean of unsigned integers, rounded down.
    AverageFloor = "sylvite.avg_floor",
    /// The mean of unsigned integers, rounded up.
    AverageCeil = "sylvite.avg_ceil",
    /// The rounded product of signed fractions, such as Q15's. The square of -1 wraps.
    MulRound = "sylvite.mul_round",
    /// The same, where the square of -1 saturates.
    SatMulRound = "sylvite.sat_mul_round",
    /// The product of the operands' low halves plus that of their high halves, all signed.
    Dot2 = "sylvite.dot2" {
        operands { lhs: One(INTEGER_LIKE), rhs: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (BINARY)
    }

    /// `lhs < rhs ? lhs : rhs`
    Lesser = "sylvite.lesser",
    /// `lhs > rhs ? lhs : rhs`
    Greater = "sylvite.greater" {
        operands { lhs: One(FLOAT_LIKE), rhs: One(FLOAT_LIKE) }
        results { result: One(FLOAT_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format (BINARY)
    }

    /// The sum of an integer's two halves, read as signed.
    PairAddS = "sylvite.pair_addsi",
    /// The sum of an integer's two halves, read as unsigned.
    PairAddU = "sylvite.pair_addui" {
        operands { operand: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultType, Elementwise]
        format ("$operand attr-dict `:` type($result)")
    }

    /// The narrower signed integer that is nearest to a signed one.
    NarrowS = "sylvite.sat_narrowsi",
    /// The narrower unsigned integer that is nearest to a signed one.
    NarrowU = "sylvite.sat_narrowui" {
        operands { operand: One(INTEGER_LIKE) }
        results { result: One(INTEGER_LIKE) }
        traits [Pure, SameOperandsAndResultShape, Elementwise]
        format ("$operand attr-dict `:` type($operand) `to` type($result)")
    }

    /// `sat_narrowsi` of two vectors laid end to end, to lanes of half the width.
    PackS = "sylvite.packsi",
    /// The same for `sat_narrowui`.
    PackU = "sylvite.packui" {
        operands { low: One(VECTOR), high: One(VECTOR) }
        results { result: One(VECTOR) }
        traits [Pure]
        format ("$low `,` $high attr-dict `:` functional-type(operands, results)")
    }
}
