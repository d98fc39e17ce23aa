//! Loads and stores, whole or lane by lane.

use super::common::*;
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::*;

fn are_offsets(ty: Type) -> bool {
    ty.is_vector() && ty.rank() > 0 && !ty.element().is_float()
}

const OFFSETS: TypeConstraint = vectors("vector of integer or index values", are_offsets);
const OFFSET_ROW: TypeConstraint = vectors("vector of integer or index values of ranks 1", |ty| {
    are_offsets(ty) && is_row(ty)
});
const MASK_ROW: TypeConstraint =
    vectors("vector of 1-bit signless integer values of ranks 1", |ty| {
        is_row(ty) && ty.element() == Type::I1
    });
const FIXED_MASK: TypeConstraint = vectors(
    "fixed-length vector of 1-bit signless integer values",
    |ty| (MASK.accepts)(ty) && !ty.is_scalable(),
);

/// MLIR 15 moves only single rows lane by lane.
const LANES: TypeConstraint = RANKED_VECTOR.except(&[(UNTIL_15, ROW)]);
const LANE_MASK: TypeConstraint = MASK.except(&[(UNTIL_15, MASK_ROW)]);
const PACKING_MASK: TypeConstraint = FIXED_MASK.except(&[(UNTIL_15, MASK_ROW)]);
const TENSOR_OR_MEMREF: TypeConstraint = types("Tensor or MemRef of any type values", |ty| {
    ty.is_tensor() || is_ranked_memref(ty)
})
.of_class(Type::is_shaped);
const GATHERED: TypeConstraint = SHAPED.except(&[(UNTIL_15, MEMREF), (SINCE_22, TENSOR_OR_MEMREF)]);

crate::ops! {
    in super::DIALECT, after super::cast::CODES;

    /// Reads consecutive elements.
    Load = "vector.load" {
        operands { base: One(MEMREF), indices: Variadic(INDEX) }
        results { result: One(RANKED_IN_15) }
        properties { nontemporal: Optional(BOOL_ATTR) in SINCE_20, alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)")
        rules [rows_are_contiguous, only(SINCE_22, base_has_enough_dimensions), holds_vector_or_lanes, index_count]
    }

    /// Writes consecutive elements.
    Store = "vector.store" {
        operands { valueToStore: One(RANKED_IN_15), base: One(MEMREF), indices: Variadic(INDEX) }
        properties { nontemporal: Optional(BOOL_ATTR) in SINCE_20, alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)")
        rules [rows_are_contiguous, only(SINCE_22, base_has_enough_dimensions), holds_vector_or_lanes, index_count]
    }

    /// Reads the consecutive elements that a mask selects.
    MaskedLoad = "vector.maskedload" {
        operands { base: One(MEMREF), indices: Variadic(INDEX), mask: One(LANE_MASK), pass_thru: One(LANES) }
        results { result: One(LANES) }
        properties { alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)")
        rules [holds_lanes, index_count, mask_has_data_shape, passes_result_type]
    }

    /// Writes the consecutive elements that a mask selects.
    MaskedStore = "vector.maskedstore" {
        operands { base: One(MEMREF), indices: Variadic(INDEX), mask: One(LANE_MASK), valueToStore: One(LANES) }
        properties { alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` type($base) `,` type($mask) `,` type($valueToStore)")
        rules [holds_lanes, index_count, mask_has_data_shape]
    }

    /// Reads each selected lane at its own offset.
    Gather = "vector.gather" {
        operands { base: One(GATHERED), indices: Variadic(INDEX), index_vec: One(OFFSETS.except(&[(UNTIL_15, OFFSET_ROW)])), mask: One(LANE_MASK), pass_thru: One(LANES) }
        results { result: One(LANES) }
        properties { alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$base `[` $indices `]` `[` $index_vec `]` `,` $mask `,` $pass_thru attr-dict `:` \
                 type($base) `,` type($index_vec) `,` type($mask) `,` type($pass_thru) `into` type($result)")
        rules [base_is_ranked, holds_lanes, index_count, offsets_have_data_shape, mask_has_data_shape, passes_result_type]
    }

    /// Writes each selected lane at its own offset.
    Scatter = "vector.scatter" {
        operands {
            base: One(MEMREF.except(&[(SINCE_22, TENSOR_OR_MEMREF)])),
            indices: Variadic(INDEX),
            index_vec: One(OFFSET_ROW.except(&[(SINCE_22, OFFSETS)])),
            mask: One(MASK_ROW.except(&[(SINCE_22, MASK)])),
            valueToStore: One(ROW.except(&[(SINCE_22, RANKED_VECTOR)])),
        }
        results { result: Optional(RANKED_TENSOR) in SINCE_22 }
        properties { alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$base `[` $indices `]` `[` $index_vec `]` `,` $mask `,` $valueToStore attr-dict `:` \
                 type($base) `,` type($index_vec) `,` type($mask) `,` type($valueToStore) (`->` type($result)^)?")
        rules [base_is_ranked, holds_lanes, index_count, offsets_have_data_shape, mask_has_data_shape]
    }

    /// Reads consecutive elements into the lanes that a mask selects.
    ExpandLoad = "vector.expandload" {
        operands { base: One(MEMREF), indices: Variadic(INDEX), mask: One(PACKING_MASK), pass_thru: One(LANES) }
        results { result: One(LANES) }
        properties { alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)")
        rules [holds_lanes, index_count, mask_has_data_length, passes_result_type]
    }

    /// Writes the lanes that a mask selects to consecutive elements.
    CompressStore = "vector.compressstore" {
        operands { base: One(MEMREF), indices: Variadic(INDEX), mask: One(PACKING_MASK), valueToStore: One(LANES) }
        properties { alignment: Optional(POWER_OF_TWO) in SINCE_22 }
        format ("$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` type($base) `,` type($mask) `,` type($valueToStore)")
        rules [holds_lanes, index_count, mask_has_data_length]
    }
}

fn operand(op: Op, name: &str) -> Typed {
    typed(op, op.operands_named(name)[0])
}

/// The vector that is read or written, and MLIR's name for it.
fn data(op: Op) -> (Typed, &'static str) {
    match op.results() {
        [result] if !op.is(Scatter::DEF) => (typed(op, *result), "result"),
        _ => (operand(op, "valueToStore"), "valueToStore"),
    }
}

fn rows_are_contiguous(op: Op) -> Check {
    let (base, (data, _)) = (operand(op, "base"), data(op));
    let is_one_lane = op.is_in(SINCE_20) && !data.is_scalable() && data.element_count() == Some(1);
    let has_unit_stride = || {
        base.strides_and_offset()
            .is_some_and(|(strides, _)| strides.last().is_none_or(|&stride| stride == 1))
    };
    require(is_one_lane || has_unit_stride(), || LastStride {
        at: op.span(),
        base,
    })
}

fn holds_vector_or_lanes(op: Op) -> Check {
    let (base, (data, role)) = (operand(op, "base"), data(op));
    let held = base.element();
    if held.is_vector() {
        require(held == *data, || HeldVector {
            at: op.span(),
            base,
            data,
            role,
            held,
        })
    } else {
        holds_lanes(op)
    }
}

fn holds_lanes(op: Op) -> Check {
    let (base, (data, role)) = (operand(op, "base"), data(op));
    require(base.element() == data.element(), || {
        let advice = match base.element() {
            held if held.is_shaped() => {
                format!("this op needs a base of scalars, and `{held}` is not one")
            }
            held => format!("use `{}`", data.with_element(held)),
        };
        HeldLanes {
            at: op.span(),
            base,
            data,
            role,
            plural: if op.is(Load::DEF) { "s" } else { "" },
            advice,
        }
    })
}

fn base_has_enough_dimensions(op: Op) -> Check {
    let base = operand(op, "base");
    let (data, _) = data(op);
    require(base.rank() >= data.rank(), || BaseRank {
        at: op.span(),
        problem: match op.is(Load::DEF) {
            true => "destination memref has lower rank than the result vector",
            false => "source memref has lower rank than the vector to store",
        },
        base,
        data,
    })
}

fn base_is_ranked(op: Op) -> Check {
    let base = operand(op, "base");
    require(base.is_ranked() && !base.is_vector(), || GatherBase {
        at: op.span(),
        base,
    })
}

fn offsets_have_data_shape(op: Op) -> Check {
    let (offsets, (data, role)) = (operand(op, "index_vec"), data(op));
    require(offsets.shape() == data.shape(), || OffsetShape {
        at: op.span(),
        offsets,
        data,
        role,
        expected: data.with_element(offsets.element()),
    })
}

/// Requires that `count` dimensions of the mask, or all of them, are those of the data.
fn mask_covers(op: Op, count: usize) -> Check {
    let (mask, (data, role)) = (operand(op, "mask"), data(op));
    require(
        mask.shape()
            .iter()
            .take(count)
            .eq(data.shape().iter().take(count)),
        || {
            let noun = if op.is(MaskedLoad::DEF) || op.is(MaskedStore::DEF) {
                "shape"
            } else {
                "dim"
            };
            MaskShape {
                at: op.span(),
                mask,
                data,
                role,
                noun,
                expected: mask_of(*data),
            }
        },
    )
}

fn mask_has_data_shape(op: Op) -> Check {
    mask_covers(op, usize::MAX)
}

fn mask_has_data_length(op: Op) -> Check {
    mask_covers(op, 1)
}

fn passes_result_type(op: Op) -> Check {
    let (passed, result) = (operand(op, "pass_thru"), op.ty(op.result()));
    require(*passed == result, || PassThruType {
        at: op.span(),
        passed,
        result,
    })
}

macro_rules! load {
    ($base:literal) => { example!(["%m: ", $base, ", %i: index"] "%r = vector.load %m[%i] : ", $base, ", vector<4xf32>") };
}

macro_rules! gather {
    () => { gather!("memref<64xf32>", "vector<4xi32>", "vector<4xi1>", "vector<4xf32>") };
    ($base:literal, $offsets:literal, $mask:literal, $passed:literal) => {
        example!(["%m: ", $base, ", %i: index, %at: ", $offsets, ", %on: ", $mask, ", %else: ", $passed]
            "%r = vector.gather %m[%i][%at], %on, %else : ", $base, ", ", $offsets, ", ", $mask, ", ", $passed, " into vector<4xf32>")
    };
}

crate::diagnostics! {
    /// A load or store moves adjacent elements, so the memref's last stride must be the constant 1,
    /// unless the vector has a single lane.
    error V0701 LastStride { at: Span, base: Typed }
        message "op most minor memref dim must have unit stride"
        at at
        label base "this is `{base}`"
        help "`vector.transfer_read` and `vector.transfer_write` take any layout"
        wrong (load!("memref<64xf32, strided<[2]>>"))
        right (load!("memref<64xf32, strided<[1]>>"))

    /// A memref of vectors is read and written one whole element at a time.
    error V0702 HeldVector { at: Span, base: Typed, data: Typed, role: &'static str, held: Type }
        message "op base memref and {role} vector types should match"
        at at
        label base "this is `{base}`"
        label data "this is `{data}`"
        help "use `{held}`"
        wrong (load!("memref<64xvector<8xf32>>"))
        right (load!("memref<64xvector<4xf32>>"))

    /// Loads and stores do not convert: each lane is one element of the base.
    error V0703 HeldLanes { at: Span, base: Typed, data: Typed, role: &'static str, plural: &'static str, advice: String }
        message "op base and {role} element type{plural} should match"
        at at
        label base "this is `{base}`"
        label data "this is `{data}`"
        help "{advice}"
        wrong (load!("memref<64xi32>"))
        right (load!("memref<64xf32>"))

    /// A gather needs the rank of its base to find the element that its offsets count from.
    error V0704 GatherBase { at: Span, base: Typed }
        message "op requires base to be a memref or ranked tensor type"
        at at
        label base "this is `{base}`"
        wrong (gather!("memref<*xf32>", "vector<4xi32>", "vector<4xi1>", "vector<4xf32>"))
        right (gather!())

    /// A gather or scatter has one offset for each lane.
    error V0705 OffsetShape { at: Span, offsets: Typed, data: Typed, role: &'static str, expected: Type }
        message "op expected {role} dim to match indices dim"
        at at
        label offsets "the offsets are `{offsets}`"
        label data "this is `{data}`"
        help "`{data}` needs offsets of type `{expected}`"
        wrong (gather!("memref<64xf32>", "vector<8xi32>", "vector<4xi1>", "vector<4xf32>"))
        right (gather!())

    /// A mask has one bit for each lane.
    error V0706 MaskShape { at: Span, mask: Typed, data: Typed, role: &'static str, noun: &'static str, expected: Type }
        message "op expected {role} dim to match mask dim"
        also "op expected {role} {noun} to match mask {noun}"
        at at
        label mask "the mask is `{mask}`"
        label data "this is `{data}`"
        help "`{data}` needs a mask of type `{expected}`"
        wrong (gather!("memref<64xf32>", "vector<4xi32>", "vector<8xi1>", "vector<4xf32>"))
        right (gather!())

    /// A lane that the mask leaves out is taken from the same lane of `pass_thru`.
    error V0707 PassThruType { at: Span, passed: Typed, result: Type }
        message "op expected pass_thru of same type as result type"
        at at
        label passed "this is `{passed}`"
        help "pass_thru is `{result}`"
        wrong (gather!("memref<64xf32>", "vector<4xi32>", "vector<4xi1>", "vector<4xf64>"))
        right (gather!())

    /// Each dimension of the vector runs along one of the memref, so the memref has as many or more.
    error V0708 BaseRank { at: Span, problem: &'static str, base: Typed, data: Typed }
        message "op {problem}"
        at at
        label base "this is `{base}`"
        label data "this is `{data}`"
        help "move a vector of fewer dimensions, and reshape it with `vector.shape_cast`"
        wrong (in_22!(example!(["%m: memref<64xf32>, %i: index"] "%r = vector.load %m[%i] : memref<64xf32>, vector<2x4xf32>")))
        right (in_22!(load!("memref<64xf32>")))
}
