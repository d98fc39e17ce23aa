//! Making masks, and masking other ops.

use super::common::*;
use super::{
    Contract, Gather, MultiReduction, OuterProduct, Reduction, TransferRead, TransferWrite,
    transfer,
};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::*;

const ANY_MASK: TypeConstraint = types("vector of 1-bit signless integer values", |ty| {
    ty.is_vector() && ty.element() == Type::I1
});

crate::ops! {
    in super::DIALECT, after super::transfer::CODES;

    /// A mask that is set in the box of constant sizes that starts at its first lane.
    ConstantMask = "vector.constant_mask" {
        results { result: One(ANY_MASK) }
        properties { mask_dim_sizes: One(I64_ARRAY) }
        traits [Pure]
        format ("$mask_dim_sizes attr-dict `:` type($result)")
        rules [box_is_inside]
    }

    /// A mask that is set in the box of these sizes that starts at its first lane.
    CreateMask = "vector.create_mask" {
        operands { sizes: Variadic(INDEX) }
        results { result: One(ANY_MASK) }
        traits [Pure]
        format ("$sizes attr-dict `:` type($result)")
        rules [has_size_for_each_dimension]
    }

    /// Runs the one op in its region on the lanes that a mask selects.
    Mask = "vector.mask" in SINCE_20 {
        operands { mask: One(MASK), passthru: Optional(ANY) }
        results { outputs: Variadic(ANY) }
        regions { maskRegion: ExactlyOne }
        traits [ImplicitTerminator(super::Yield::DEF), NoRegionArguments]
        format ("custom<Mask>()")
        rules [holds_one_op, masks_maskable_op]
    }

    /// Ends the region of a vector op, and gives that op its results.
    Yield = "vector.yield" {
        operands { values: Variadic(ANY) }
        traits [Pure, Terminator, ReturnLike]
        format ("attr-dict ($values^ `:` type($values))?")
    }
}

fn box_is_inside(op: ConstantMask) -> Check {
    let (at, result, sizes) = (op.span(), op.ty(op.result()), integers(op.mask_dim_sizes()));
    let (rank, count) = (result.rank(), sizes.len());
    if rank == 0 {
        require(count == 1, || ScalarMaskLength { at })?;
        return require(matches!(sizes[0], 0 | 1), || ScalarMaskSize { at });
    }
    require(count == rank, || SizeCount {
        at,
        result,
        rank,
        count,
    })?;
    for (dimension, (&entry, Dimension { size, scalable })) in
        sizes.iter().zip(dimensions(result)).enumerate()
    {
        require((0..=size).contains(&entry), || SizeOutside {
            at,
            dimension,
            entry,
            size,
        })?;
        require(
            !scalable || entry == 0 || entry == size || op.is_in(UNTIL_15),
            || ScalableSize {
                at,
                dimension,
                entry,
                size,
            },
        )?;
    }
    require(
        !sizes.contains(&0) || sizes.iter().all(|&size| size == 0),
        || SomeSizesZero {
            at,
            zeros: vec![0; rank],
        },
    )?;
    let is_empty = sizes[0] == 0;
    require(
        is_empty || !result.is_scalable() || op.is_in(SINCE_20),
        || ScalableSize {
            at,
            dimension: 0,
            entry: sizes[0],
            size: result.shape()[0],
        },
    )
}

fn has_size_for_each_dimension(op: CreateMask) -> Check {
    let (at, result, count) = (op.span(), op.ty(op.result()), op.sizes().len());
    match result.rank() {
        0 => require(count == 1, || ScalarMaskOperands { at, count }),
        rank => require(count == rank, || OperandCount {
            at,
            result,
            rank,
            count,
        }),
    }
}

impl<'m> Mask<'m> {
    /// The op that is masked, unless the region only yields.
    pub fn masked(self) -> Option<Op<'m>> {
        match *self.module.op_ids(self.entry_block(0)) {
            [masked, _] => Some(self.module.op(masked)),
            _ => None,
        }
    }
}

fn holds_one_op(op: Mask) -> Check {
    let (at, block) = (op.span(), op.entry_block(0));
    let count = op.module.op_ids(block).len();
    require(count <= 2, || SeveralOps {
        at,
        others: op
            .module
            .ops_in(block)
            .take(count - 1)
            .skip(1)
            .map(Op::span)
            .collect(),
    })?;
    let Some(terminator) = op.module.last_op(block).filter(|last| last.is(Yield::DEF)) else {
        return fail(NoYield { at });
    };
    let (yielded, results) = (terminator.operands().len(), op.results().len());
    require(yielded == results, || YieldCount {
        at,
        terminator: terminator.span(),
        yielded,
        results,
    })
}

const MASKABLE: [&OpDef; 7] = [
    Contract::DEF,
    Gather::DEF,
    MultiReduction::DEF,
    OuterProduct::DEF,
    Reduction::DEF,
    TransferRead::DEF,
    TransferWrite::DEF,
];

/// The mask that a maskable op takes. The op is not verified yet, and has none if it is malformed.
fn expected_mask(op: Op) -> Option<Type> {
    let vector =
        |value: Option<&Value>| value.map(|&value| op.ty(value)).filter(|ty| ty.is_vector());
    let (first, result) = (vector(op.operands().first()), vector(op.results().first()));
    if let Some(contract) = Contract::cast(op) {
        op.attribute("indexing_maps")
            .and(op.attribute("iterator_types"))
            .and(op.operands().get(1))?;
        let extents = contract
            .extents_in(1)
            .into_iter()
            .zip(contract.extents_in(0));
        return Some(vector_of(
            &extents
                .map(|(right, left)| right.or(left))
                .collect::<Option<Vec<_>>>()?,
            Type::I1,
        ));
    }
    let map = || op.attribute("permutation_map")?.as_affine_map();
    match op.code() {
        TransferRead::CODE => Some(transfer::mask_type(op.module.version(), result?, map()?)),
        TransferWrite::CODE => Some(transfer::mask_type(op.module.version(), first?, map()?)),
        Gather::CODE => vector(op.operands().iter().nth_back(2)).map(mask_of),
        OuterProduct::CODE => result.map(mask_of),
        _ => first.map(mask_of),
    }
}

fn masks_maskable_op(op: Mask) -> Check {
    let Some(masked) = op.masked() else {
        return Ok(());
    };
    let (at, inner) = (op.span(), masked.span());
    require(MASKABLE.iter().any(|def| masked.is(def)), || NotMaskable {
        at,
        inner,
        maskable: MASKABLE.map(|def| def.name).join(", "),
    })?;
    let (given, results) = (
        op.module.types(masked.results()),
        op.module.types(op.results()),
    );
    require(given.len() == results.len(), || ResultCount {
        at,
        inner,
        given: given.len(),
        results: results.len(),
    })?;
    if op.is_in(SINCE_22)
        && let Some(terminator) = op.module.last_op(op.entry_block(0))
    {
        require(terminator.operands() == masked.results(), || YieldsOthers {
            at,
            terminator: terminator.span(),
        })?;
    }
    if let Some((&given, &written)) = given
        .iter()
        .zip(&results)
        .find(|(given, written)| given != written)
    {
        return fail(ResultType {
            at,
            inner,
            given,
            written,
        });
    }
    let mask = typed(op, op.mask());
    if let Some(expected) = expected_mask(masked) {
        require(*mask == expected, || WrongMask {
            at,
            inner,
            mask,
            expected,
        })?;
    }
    let Some(passed) = op.passthru().map(|passed| typed(op, passed)) else {
        return Ok(());
    };
    require(masked.is(TransferRead::DEF), || PassthruUnwanted {
        at,
        passed,
    })?;
    match results[..] {
        [result] => require(*passed == result, || PassthruType { at, passed, result }),
        _ => Ok(()),
    }
}

macro_rules! constant {
    ($sizes:literal, $shape:literal) => { example!([] "%r = vector.constant_mask ", $sizes, " : vector<", $shape, "i1>") };
}

macro_rules! create {
    ($sizes:literal, $shape:literal) => { example!(["%n: index"] "%r = vector.create_mask ", $sizes, " : vector<", $shape, "i1>") };
}

macro_rules! masked {
    () => { masked!("%on", "vector.reduction <add>, %v : vector<4xf32> into f32", "vector<4xi1> -> f32") };
    (read $operands:literal, $types:literal) => { masked!($operands, "vector.transfer_read %m[%i], %x : memref<8xf32>, vector<4xf32>", $types) };
    ($operands:literal, $op:literal, $types:literal) => { masked!(whole concat!("%r = vector.mask ", $operands, " { ", $op, " } : ", $types)) };
    (generic $body:literal, $result:literal) => { masked!(whole concat!("%r = \"vector.mask\"(%on) ({\n    ", $body, "\n  }) : (vector<4xi1>) -> ", $result)) };
    (whole $text:expr) => { example!(["%on: vector<4xi1>, %wide: vector<8xi1>, %v: vector<4xf32>, %m: memref<8xf32>, %i: index, %x: f32"] $text) };
}

crate::diagnostics! {
    /// The one lane of a 0-D mask is described as if the mask had one dimension of size 1.
    error V0901 ScalarMaskLength { at: Span }
        message "array attr must have length 1 for 0-D vectors"
        at at
        help "write `[1]` to set the lane, or `[0]` to clear it"
        wrong (constant!("[]", ""))
        right (constant!("[1]", ""))

    /// A 0-D mask has one lane.
    error V0902 ScalarMaskSize { at: Span }
        message "mask dim size must be either 0 or 1 for 0-D vectors"
        at at
        wrong (constant!("[2]", ""))
        right (constant!("[1]", ""))

    /// The box that is set has a size in every dimension.
    error V0903 SizeCount { at: Span, result: Type, rank: usize, count: usize }
        message "op must specify array attr of size equal vector result rank"
        at at "has {count} sizes"
        help "`{result}` needs {rank}"
        wrong (constant!("[2]", "2x4x"))
        right (constant!("[2, 3]", "2x4x"))

    /// The box that is set lies inside the mask.
    error V0904 SizeOutside { at: Span, dimension: usize, entry: i64, size: i64 }
        message "op array attr of size out of bounds of vector result dimension size"
        at at "its size in dimension {dimension} is {entry}"
        help "it may be from 0 to {size}"
        wrong (constant!("[2, 5]", "2x4x"))
        right (constant!("[2, 3]", "2x4x"))

    /// In a scalable dimension, the full base size stands for every lane, and 0 for none.
    error V0905 ScalableSize { at: Span, dimension: usize, entry: i64, size: i64 }
        message "op expected mask dim sizes for scalable masks to be 0"
        also "op only supports 'none set' or 'all set' scalable dimensions"
        at at "its size in dimension {dimension} is {entry}"
        help "write 0 or {size}; `vector.create_mask` takes any size"
        wrong (constant!("[3]", "[4]x"))
        right (constant!("[4]", "[4]x"))

    /// A box with one size of 0 is empty, and the empty mask has a single spelling.
    error V0906 SomeSizesZero { at: Span, zeros: Vec<u8> }
        message "op expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim"
        at at
        help "write `{zeros:?}`"
        wrong (constant!("[0, 3]", "2x4x"))
        right (constant!("[0, 0]", "2x4x"))

    /// The lane of a 0-D mask is set if its one operand is positive.
    error V0907 ScalarMaskOperands { at: Span, count: usize }
        message "op must specify exactly one operand for 0-D create_mask"
        at at "has {count}"
        wrong (create!("%n, %n", ""))
        right (create!("%n", ""))

    /// The box that is set has a size in every dimension.
    error V0908 OperandCount { at: Span, result: Type, rank: usize, count: usize }
        message "op must specify an operand for each result vector dimension"
        at at "has {count}"
        help "`{result}` needs {rank}"
        wrong (create!("%n", "2x4x"))
        right (create!("%n, %n", "2x4x"))

    /// A mask applies to a single op.
    error V0909 SeveralOps { at: Span, others: Vec<Span> }
        message "op expects only one operation to mask"
        at at
        label others "another op"
        help "give each op its own `vector.mask`"
        wrong (masked!("%on", "%y = arith.negf %v : vector<4xf32> vector.reduction <add>, %y : vector<4xf32> into f32", "vector<4xi1> -> f32"))
        right (masked!())

    /// The region of a mask ends with `vector.yield`, which only the custom form may leave out.
    error V0910 NoYield { at: Span }
        message "op expects a terminator within the mask region"
        at at
        help "end the region with `vector.yield`"
        wrong (masked!(generic "%s = vector.reduction <add>, %v : vector<4xf32> into f32", "f32"))
        right (masked!())

    /// The results of a mask are the values that its region yields.
    error V0911 YieldCount { at: Span, terminator: Span, yielded: usize, results: usize }
        message "op expects number of results to match mask region yielded values"
        at at "has {results} results"
        label terminator "yields {yielded}"
        wrong (masked!(generic "vector.yield", "f32"))
        right (masked!())

    /// Only ops that read or write memory, or that combine lanes, can be masked.
    error V0912 NotMaskable { at: Span, inner: Span, maskable: String }
        message "op expects a MaskableOpInterface within the mask region"
        at at
        label inner "this cannot be masked"
        help "these can: {maskable}; after any other op, use `arith.select`"
        wrong (masked!("%on", "arith.negf %v : vector<4xf32>", "vector<4xi1> -> vector<4xf32>"))
        right (masked!())

    /// A mask has the results of the op that it masks.
    error V0913 ResultCount { at: Span, inner: Span, given: usize, results: usize }
        message "op expects number of results to match maskable operation number of results"
        at at "has {results} results"
        label inner "has {given}"
        wrong (masked!(generic "vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<8xf32>\n    vector.yield %x : f32", "f32"))
        right (masked!())

    /// Masking an op does not change the type of its result.
    error V0914 ResultType { at: Span, inner: Span, given: Type, written: Type }
        message "op expects result type to match maskable operation result type"
        at at "gives `{written}`"
        label inner "gives `{given}`"
        help "write `-> {given}`"
        wrong (masked!(read "%on", "vector<4xi1> -> f32"))
        right (masked!(read "%on", "vector<4xi1> -> vector<4xf32>"))

    /// The mask has a bit for each point that the op visits: each lane of a reduction's source, each
    /// element that a transfer touches, each point of a contraction's iteration space.
    error V0915 WrongMask { at: Span, inner: Span, mask: Typed, expected: Type }
        message "op expects a '{expected}' mask for the maskable operation"
        at at
        label mask "the mask is `{mask}`"
        label inner "this needs `{expected}`"
        wrong (masked!(read "%wide", "vector<8xi1> -> vector<4xf32>"))
        right (masked!(read "%on", "vector<4xi1> -> vector<4xf32>"))

    /// Only `vector.transfer_read` takes the lanes that the mask leaves out from a passthru.
    error V0916 PassthruUnwanted { at: Span, passed: Typed }
        message "op doesn't expect a passthru argument for this maskable operation"
        at at
        label passed "this is passed"
        help "leave out the operand after the mask"
        wrong (masked!("%on, %x", "vector.reduction <add>, %v : vector<4xf32> into f32", "vector<4xi1> -> f32"))
        right (masked!())

    /// A lane that the mask leaves out is taken from the same lane of the passthru.
    error V0917 PassthruType { at: Span, passed: Typed, result: Type }
        message "op expects passthru type to match result type"
        at at
        label passed "this is `{passed}`"
        help "the passthru is `{result}`"
        wrong (masked!(whole concat!("%r = \"vector.mask\"(%on, %x) ({\n    %t = vector.transfer_read %m[%i], %x : memref<8xf32>, vector<4xf32>\n    ",
            "vector.yield %t : vector<4xf32>\n  }) : (vector<4xi1>, f32) -> vector<4xf32>")))
        right (masked!(read "%on, %v", "vector<4xi1> -> vector<4xf32>"))

    /// A mask gives the results of the op that it masks, and nothing else.
    error V0918 YieldsOthers { at: Span, terminator: Span }
        message "op expects all the results from the MaskableOpInterface to match all the values returned by the terminator"
        at at
        label terminator "this yields something else"
        help "leave the `vector.yield` out"
        wrong (in_22!(masked!("%on", "%s = vector.reduction <add>, %v : vector<4xf32> into f32 vector.yield %x : f32", "vector<4xi1> -> f32")))
        right (in_22!(masked!()))
}
