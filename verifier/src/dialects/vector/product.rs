//! The simpler products: lane by lane, outer, and of flattened matrices.

use super::common::*;
use super::reduce::{KIND_OR_ADD, kind_advice, kind_of, kind_suits};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::*;

const FLOATS: TypeConstraint = vectors("vector of floating-point values", |ty| {
    ty.is_vector() && ty.element().is_float()
});
const FACTORS: TypeConstraint = FLOATS.except(&[(UNTIL_15, RANKED_VECTOR)]);
const SIGNED_ROW: TypeConstraint = vectors(
    "vector of signless integer or signed integer or index or floating-point values of ranks 1",
    |ty| {
        is_row(ty)
            && !matches!(
                ty.element().kind(),
                TypeKind::Integer(_, Signedness::Unsigned)
            )
    },
);
const FLAT_MATRIX: TypeConstraint = vectors("fixed-length vector of signless integer or signed integer or index or floating-point values of ranks 1", |ty| (SIGNED_ROW.accepts)(ty) && !ty.is_scalable()).except(&[(UNTIL_15, SIGNED_ROW)]);
const EXTENT: AttrConstraint = attributes(
    "32-bit signless integer attribute",
    |attr| is_integer_of(attr, Type::I32),
    AttrSyntax::Number(Type::I32),
);

crate::ops! {
    in super::DIALECT, after super::contract::CODES;

    /// `lhs * rhs + acc`, rounded once.
    Fma = "vector.fma" {
        operands { lhs: One(FACTORS), rhs: One(FACTORS), acc: One(FACTORS) }
        results { result: One(FACTORS) }
        traits [Pure, Elementwise]
        format ("$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")
        relations {
            rhs = same(lhs) "all of {lhs, rhs, acc, result} have same type",
            acc = same(lhs) "all of {lhs, rhs, acc, result} have same type",
            result = same(lhs) "all of {lhs, rhs, acc, result} have same type",
        }
    }

    /// Each lane of `lhs` times each lane of `rhs`, or times a scalar, folded into `acc`.
    OuterProduct = "vector.outerproduct" {
        operands { lhs: One(RANKED_VECTOR), rhs: One(ANY), acc: Optional(RANKED_VECTOR) }
        results { result: One(RANKED_VECTOR) }
        properties { kind: Optional(KIND_OR_ADD) }
        traits [Pure]
        format ("custom<OuterProduct>()")
        rules [keeps_both_elements, result_spans_operands, accumulates_into_result]
    }

    /// The product of two matrices that are flattened column by column.
    MatrixMultiply = "vector.matrix_multiply" in UNTIL_20 {
        operands { lhs: One(FLAT_MATRIX), rhs: One(FLAT_MATRIX) }
        results { res: One(FLAT_MATRIX) }
        properties { lhs_rows: One(EXTENT), lhs_columns: One(EXTENT), rhs_columns: One(EXTENT) }
        traits [Pure]
        format ("$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)")
        rules [keeps_both_elements]
    }

    /// The transpose of a matrix that is flattened column by column.
    FlatTranspose = "vector.flat_transpose" in UNTIL_20 {
        operands { matrix: One(FLAT_MATRIX) }
        results { res: One(FLAT_MATRIX) }
        properties { rows: One(EXTENT), columns: One(EXTENT) }
        traits [Pure]
        format ("$matrix attr-dict `:` type($matrix) `->` type($res)")
        rules [keeps_source_element]
    }
}

pub(super) fn outer_product_type(version: Version, lhs: Type, rhs: Type) -> Type {
    let leading = |ty| dimensions(ty).first().copied();
    let shape: Vec<_> = leading(lhs).into_iter().chain(leading(rhs)).collect();
    as_inferred_in(version, vector_of(&shape, lhs.element()))
}

fn result_spans_operands(op: OuterProduct) -> Check {
    let (at, lhs, rhs, result) = (
        op.span(),
        typed(op, op.lhs()),
        typed(op, op.rhs()),
        op.ty(op.result()),
    );
    let factors = if rhs.is_vector() {
        &[lhs, rhs][..]
    } else {
        &[lhs]
    };
    for (number, &factor) in (1..).zip(factors) {
        require(factor.rank() == 1, || FactorRank { at, number, factor })?;
    }
    let expected = || outer_product_type(op.module.version(), *lhs, *rhs);
    require(result.rank() == factors.len(), || ProductRank {
        at,
        rank: factors.len(),
        expected: expected(),
    })?;
    for (number, &factor) in (1..).zip(factors) {
        require(factor.shape()[0] == result.shape()[number - 1], || {
            ProductSize {
                at,
                number,
                factor,
                expected: expected(),
            }
        })?;
    }
    require(
        op.is_in(UNTIL_15) || !rhs.is_vector() || !lhs.is_scalable() || rhs.is_scalable(),
        || OnlyRowsScalable { at, lhs, rhs },
    )
}

fn accumulates_into_result(op: OuterProduct) -> Check {
    let (at, result) = (op.span(), op.ty(op.result()));
    if let Some(acc) = op.acc() {
        require(op.ty(acc) == result, || AccumulatorType {
            at,
            acc: typed(op, acc),
            result,
        })?;
    }
    require(kind_suits(*op, result.element()), || OuterProductKind {
        at,
        kind: kind_of(*op),
        advice: kind_advice(result.element()),
    })
}

macro_rules! outer {
    () => { outer!("vector<2xf32>", "") };
    ($lhs:literal, $kind:literal) => {
        example!(["%a: ", $lhs, ", %b: vector<8xf32>"] "%r = vector.outerproduct %a, %b ", $kind, ": ", $lhs, ", vector<8xf32>")
    };
    (generic $acc:literal, $result:literal) => {
        example!(["%a: vector<2xf32>, %b: vector<8xf32>, %c: ", $acc]
            "%r = \"vector.outerproduct\"(%a, %b, %c) : (vector<2xf32>, vector<8xf32>, ", $acc, ") -> ", $result)
    };
}

crate::diagnostics! {
    /// An outer product pairs the lanes of two rows. `vector.contract` takes any ranks.
    error V0231 FactorRank { at: Span, number: usize, factor: Typed }
        message "op expected 1-d vector for operand #{number}"
        at at
        label factor "this is `{factor}`"
        help "flatten it with `vector.shape_cast`"
        wrong (outer!("vector<1x2xf32>", ""))
        right (outer!())

    /// The result has one dimension for each factor that is a vector.
    error V0232 ProductRank { at: Span, rank: usize, expected: Type }
        message "op expected {rank}-d vector result"
        at at
        help "the result is `{expected}`"
        wrong (outer!(generic "vector<16xf32>", "vector<16xf32>"))
        right (outer!(generic "vector<2x8xf32>", "vector<2x8xf32>"))

    /// The result has a row for each lane of `lhs`, and a column for each lane of `rhs`.
    error V0233 ProductSize { at: Span, number: usize, factor: Typed, expected: Type }
        message "op expected #{number} operand dim to match result dim #{number}"
        at at
        label factor "this is `{factor}`"
        help "the result is `{expected}`"
        wrong (outer!(generic "vector<8x2xf32>", "vector<8x2xf32>"))
        right (outer!(generic "vector<2x8xf32>", "vector<2x8xf32>"))

    /// A scalable number of fixed-length rows has no layout in registers.
    error V0234 OnlyRowsScalable { at: Span, lhs: Typed, rhs: Typed }
        message "op expected either both or only #2 operand dim to be scalable"
        at at
        label lhs "`{lhs}` is scalable"
        label rhs "`{rhs}` is not"
        help "swap the factors, and transpose the result"
        wrong (outer!("vector<[2]xf32>", ""))
        right (outer!())

    /// Each product is folded into the lane of `acc` at the same place.
    error V0235 AccumulatorType { at: Span, acc: Typed, result: Type }
        message "op expected operand #3 of same type as result type"
        at at
        label acc "this is `{acc}`"
        help "acc is `{result}`"
        wrong (outer!(generic "vector<8x2xf32>", "vector<2x8xf32>"))
        right (outer!(generic "vector<2x8xf32>", "vector<2x8xf32>"))

    /// The kind folds the products into `acc`, so it must suit the result's elements.
    error V0236 OuterProductKind { at: Span, kind: &'static str, advice: String }
        message "op unsupported outerproduct type"
        at at "its kind is `{kind}`"
        help "{advice}"
        wrong (outer!("vector<2xf32>", "{kind = #vector.kind<and>} "))
        right (outer!())
}
