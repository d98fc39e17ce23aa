//! Ops that give the same data another type.

use super::common::*;
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::*;

const STATIC_MEMREF: TypeConstraint = types("statically shaped memref of any type values", |ty| {
    ty.is_memref() && ty.is_ranked() && ty.element_count().is_some()
})
.of_class(is_ranked_memref);

crate::ops! {
    in super::DIALECT, after super::rearrange::CODES;

    /// The same lanes in the same order, with dimensions merged or split.
    ShapeCast = "vector.shape_cast" {
        operands { source: One(RANKED_IN_15) }
        results { result: One(RANKED_IN_15) }
        traits [Pure]
        format ("$source attr-dict `:` type($source) `to` type($result)")
        rules [regroups_dimensions]
    }

    /// The same bits as lanes of another type.
    BitCast = "vector.bitcast" {
        operands { source: One(VECTOR) }
        results { result: One(VECTOR) }
        traits [Pure]
        format ("$source attr-dict `:` type($source) `to` type($result)")
        rules [keeps_bits_of_rows]
    }

    /// A memref of scalars, seen as a memref of vectors.
    TypeCast = "vector.type_cast" {
        operands { memref: One(STATIC_MEMREF) }
        results { result: One(MEMREF) }
        traits [Pure]
        format ("$memref attr-dict `:` type($memref) `to` type($result)")
        rules [views_same_scalars]
    }
}

/// Whether `long` can be cut into runs whose products are the sizes of `short`.
fn merges_into(mut long: &[i64], mut short: &[i64]) -> bool {
    let without_trailing_ones = |shape: &[i64]| {
        shape
            .iter()
            .rposition(|&size| size != 1)
            .map_or(0, |last| last + 1)
    };
    long = &long[..without_trailing_ones(long)];
    short = &short[..without_trailing_ones(short)];
    for &size in short {
        let mut product: i64 = 1;
        while let (true, Some((&next, rest))) = (product < size, long.split_first()) {
            (product, long) = (product.saturating_mul(next), rest);
        }
        if product != size {
            return false;
        }
    }
    long.is_empty()
}

fn regroups_dimensions(op: ShapeCast) -> Check {
    let (at, source, result) = (op.span(), typed(op, op.source()), op.ty(op.result()));
    require(source.element() == result.element(), || CastElement {
        at,
        source,
        expected: result.with_element(source.element()),
    })?;
    let [from, to] = [*source, result].map(|ty| ty.element_count().unwrap_or_default());
    require(from == to, || LaneCount {
        at,
        source,
        result,
        from,
        to,
    })?;
    let (long, short) = if source.rank() < result.rank() {
        (result, *source)
    } else {
        (*source, result)
    };
    require(
        op.is_in(SINCE_22)
            || long.rank() == short.rank()
            || merges_into(long.shape(), short.shape()),
        || NotRegrouped {
            at,
            source,
            flat: Type::vector(&[from], source.element()),
        },
    )?;
    let [from, to] =
        [*source, result].map(|ty| ty.scalable().iter().filter(|&&scalable| scalable).count());
    require(from == to || op.is_in(UNTIL_15), || ScalableCount {
        at,
        source,
        from,
        to,
    })
}

fn keeps_bits_of_rows(op: BitCast) -> Check {
    let (at, source, result) = (op.span(), typed(op, op.source()), op.ty(op.result()));
    let advice = || {
        let (mut shape, bits, lane) = (
            dimensions(*source),
            row_width(*source),
            width(result.element()),
        );
        match shape.last_mut() {
            Some(last) if lane > 0 && bits > 0 && bits % lane == 0 => {
                last.size = (bits / lane) as i64
            }
            None if bits == lane => {}
            _ => return format!("{bits} bits cannot be cut into `{}` here", result.element()),
        }
        format!("the result is `{}`", vector_of(&shape, result.element()))
    };
    require(source.rank() == result.rank(), || BitCastRank {
        at,
        source,
        advice: advice(),
    })?;
    if let Some(dimension) = (0..source.rank().saturating_sub(1))
        .find(|&outer| source.shape()[outer] != result.shape()[outer])
    {
        return fail(BitCastSize {
            at,
            source,
            dimension,
            advice: advice(),
        });
    }
    let (from, to) = (row_width(*source), row_width(result));
    let what = if source.rank() == 0 {
        "0-D vector element types"
    } else {
        "minor 1-D vectors"
    };
    require(from == to, || BitCastWidth {
        at,
        source,
        what,
        from,
        to,
        advice: advice(),
    })
}

fn layout_and_space(memref: Type) -> (Option<&'static Attr>, Option<&'static Attr>) {
    match memref.kind() {
        TypeKind::MemRef { layout, space, .. } => (layout.as_ref(), space.as_ref()),
        _ => (None, None),
    }
}

/// Whether the layout, as an affine map, is the identity.
fn is_identity(memref: Type) -> bool {
    layout_and_space(memref).0.is_none()
        || (memref.rank() == 1 && memref.strides_and_offset() == Some((vec![1], 0)))
}

fn is_contiguous(memref: Type) -> bool {
    memref.strides_and_offset()
        == Type::memref(memref.shape(), memref.element()).strides_and_offset()
}

/// The shape of a memref, then that of its vectors, and the scalar inside.
fn flattened(memref: Type) -> (Vec<i64>, Type) {
    match memref.element() {
        vector if vector.is_vector() => {
            ([memref.shape(), vector.shape()].concat(), vector.element())
        }
        scalar => (memref.shape().to_vec(), scalar),
    }
}

fn views_same_scalars(op: TypeCast) -> Check {
    let (at, source, result) = (op.span(), typed(op, op.memref()), op.ty(op.result()));
    require(is_contiguous(*source), || OperandLayout { at, source })?;
    require(is_identity(result), || ResultLayout { at, result })?;
    require(
        layout_and_space(*source).1 == layout_and_space(result).1,
        || MemorySpace { at, source, result },
    )?;
    let ((shape, scalar), (result_shape, result_scalar)) = (flattened(*source), flattened(result));
    require(scalar == result_scalar, || ScalarType {
        at,
        source,
        result,
        scalar,
    })?;
    require(shape == result_shape, || JoinedShape {
        at,
        source,
        result,
        shape,
        result_shape,
    })
}

macro_rules! cast {
    ($op:literal, $source:literal, $result:literal) => { example!(["%x: ", $source] "%r = vector.", $op, " %x : ", $source, " to ", $result) };
    (shape $result:literal) => { cast!("shape_cast", "vector<2x3x4xf32>", $result) };
    (bits $result:literal) => { cast!("bitcast", "vector<2x4xf32>", $result) };
    (view $result:literal) => { cast!("type_cast", "memref<2x4xf32>", $result) };
}

crate::diagnostics! {
    /// A shape cast only regroups lanes. `vector.bitcast` changes their type.
    error V0601 CastElement { at: Span, source: Typed, expected: Type }
        message "op source/result vectors must have same element type"
        in SINCE_22 "op has different source and result element types"
        at at
        label source "this is `{source}`"
        help "cast to `{expected}`, then convert that"
        wrong (cast!(shape "vector<6x4xi32>"))
        right (cast!(shape "vector<6x4xf32>"))

    /// A shape cast keeps every lane, and adds none.
    error V0602 LaneCount { at: Span, source: Typed, result: Type, from: i64, to: i64 }
        message "op source/result number of elements must match"
        in SINCE_22 "op has different number of elements at source ({from}) and result ({to})"
        at at "`{result}` has {to}"
        label source "`{source}` has {from}"
        wrong (cast!(shape "vector<6x2xf32>"))
        right (cast!(shape "vector<6x4xf32>"))

    /// A cast that changes the rank merges neighbouring dimensions, or splits dimensions: not both.
    /// MLIR 22 allows any cast that keeps the lanes.
    error V0603 NotRegrouped { at: Span, source: Typed, flat: Type }
        message "op invalid shape cast"
        at at
        label source "this is `{source}`"
        help "cast in two steps, by way of `{flat}`"
        wrong (cast!(shape "vector<4x6xf32>"))
        right (cast!(shape "vector<6x4xf32>"))

    /// Each scalable dimension multiplies the number of lanes by `vscale`.
    error V0604 ScalableCount { at: Span, source: Typed, from: usize, to: usize }
        message "op different number of scalable dims at source ({from}) and result ({to})"
        in SINCE_22 "op has different number of scalable dims at source ({from}) and result ({to})"
        at at
        label source "this is `{source}`"
        wrong (cast!(shape "vector<6x[4]xf32>"))
        right (cast!(shape "vector<6x4xf32>"))

    /// A bit cast cuts each row anew, and keeps the rank.
    error V0605 BitCastRank { at: Span, source: Typed, advice: String }
        message "op failed to verify that all of {{source, result}} have same rank"
        at at
        label source "this is `{source}`"
        help "{advice}"
        wrong (cast!(bits "vector<16xi16>"))
        right (cast!(bits "vector<2x8xi16>"))

    /// A bit cast changes only the last dimension.
    error V0606 BitCastSize { at: Span, source: Typed, dimension: usize, advice: String }
        message "op dimension size mismatch at: {dimension}"
        at at
        label source "this is `{source}`"
        help "{advice}"
        wrong (cast!(bits "vector<4x4xi16>"))
        right (cast!(bits "vector<2x8xi16>"))

    /// A row has as many bits after a bit cast as before it. An `index` counts as 64.
    error V0607 BitCastWidth { at: Span, source: Typed, what: &'static str, from: i128, to: i128, advice: String }
        message "op source/result bitwidth of the {what} must be equal"
        at at "the result's is {to}"
        label source "that of `{source}` is {from}"
        help "{advice}"
        wrong (cast!(bits "vector<2x4xi16>"))
        right (cast!(bits "vector<2x8xi16>"))

    /// The scalars of a vector are adjacent, so those of the memref must be too.
    error V0608 OperandLayout { at: Span, source: Typed }
        message "op expects operand to be a memref with identity layout"
        at at
        label source "this is `{source}`"
        help "`vector.transfer_read` reads from any layout"
        wrong (cast!("type_cast", "memref<2x4xf32, strided<[8, 1]>>", "memref<vector<2x4xf32>>"))
        right (cast!(view "memref<vector<2x4xf32>>"))

    /// The vectors of the result follow each other with no gaps.
    error V0609 ResultLayout { at: Span, result: Type }
        message "op expects result to be a memref with identity layout"
        at at
        help "remove the layout from `{result}`"
        wrong (cast!(view "memref<2xvector<4xf32>, strided<[2]>>"))
        right (cast!(view "memref<2xvector<4xf32>>"))

    /// The result is a view of the same memory.
    error V0610 MemorySpace { at: Span, source: Typed, result: Type }
        message "op expects result in same memory space"
        at at "the result is `{result}`"
        label source "this is `{source}`"
        wrong (cast!(view "memref<vector<2x4xf32>, 3>"))
        right (cast!(view "memref<vector<2x4xf32>>"))

    /// A type cast groups scalars into vectors, and leaves their type alone.
    error V0611 ScalarType { at: Span, source: Typed, result: Type, scalar: Type }
        message "op expects result and operand with same underlying scalar type: '{result}'"
        at at
        label source "this is `{source}`"
        help "the result holds `{scalar}` too"
        wrong (cast!(view "memref<vector<2x4xi32>>"))
        right (cast!(view "memref<vector<2x4xf32>>"))

    /// A type cast moves the border between the memref's dimensions and the vector's. Read
    /// together, they stay the same.
    error V0612 JoinedShape { at: Span, source: Typed, result: Type, shape: Vec<i64>, result_shape: Vec<i64> }
        message "op expects concatenated result and operand shapes to be equal: '{result}'"
        at at "the result's is {result_shape:?}"
        label source "that of `{source}` is {shape:?}"
        wrong (cast!(view "memref<vector<8xf32>>"))
        right (cast!(view "memref<2xvector<4xf32>>"))
}
