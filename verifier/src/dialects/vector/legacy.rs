//! The ops of MLIR 15 that MLIR 20 has dropped or moved.

use super::common::*;
use crate::diag::Span;
use crate::dialects::arith;
use crate::ir::constraints::*;
use crate::ir::*;

crate::ops! {
    in super::DIALECT, after super::host::CODES;

    /// The share of a vector that belongs to the worker with these ids.
    ExtractMap = "vector.extract_map" in LEGACY {
        operands { vector: One(RANKED_VECTOR), ids: Variadic(INDEX) }
        results { result: One(RANKED_VECTOR) }
        traits [Pure]
        format ("$vector `[` $ids `]` attr-dict `:` type($vector) `to` type($result)")
        rules [|op: ExtractMap| shares_evenly(*op, op.vector(), op.result())]
    }

    /// A vector with the share of the worker with these ids replaced.
    InsertMap = "vector.insert_map" in LEGACY {
        operands { vector: One(RANKED_VECTOR), dest: One(RANKED_VECTOR), ids: Variadic(INDEX) }
        results { result: One(RANKED_VECTOR) }
        traits [Pure]
        format ("$vector `,` $dest `[` $ids `]` attr-dict `:` type($vector) `into` type($result)")
        relations { dest = same(result) "all of {dest, result} have same type" }
        rules [|op: InsertMap| shares_evenly(*op, op.dest(), op.vector())]
    }

    /// Gives data another logical shape, while its inner dimensions stay tiled by fixed sizes.
    Reshape = "vector.reshape" in LEGACY {
        operands { vector: One(RANKED_VECTOR), input_shape: Variadic(INDEX), output_shape: Variadic(INDEX) }
        results { result: One(RANKED_VECTOR) }
        properties { fixed_vector_sizes: One(I64_LIST) }
        traits [Pure, AttrSizedOperands]
        format ("$vector `,` `[` $input_shape `]` `,` `[` $output_shape `]` `,` $fixed_vector_sizes attr-dict `:` type($vector) `to` type($result)")
        rules [keeps_fixed_sizes, keeps_element_count]
    }

    /// Runs its region on lane 0 of a warp, on whole vectors of which each lane holds a share.
    WarpExecuteOnLane0 = "vector.warp_execute_on_lane_0" in LEGACY {
        operands { laneid: One(INDEX), args: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        properties { warp_size: One(I64_ATTR) }
        regions { warpRegion: ExactlyOne }
        traits [ImplicitTerminator(super::Yield::DEF)]
        format ("custom<Warp>()")
        rules [|op: Op| distributes_over_warp(op, splits_one_dimension)]
    }
}

fn shares_evenly(op: Op, whole: Value, share: Value) -> Check {
    let (at, whole, share) = (op.span(), typed(op, whole), typed(op, share));
    require(whole.rank() == share.rank(), || ShareRank {
        at,
        whole,
        share,
    })?;
    let sizes = || {
        whole
            .shape()
            .iter()
            .copied()
            .zip(share.shape().iter().copied())
    };
    if let Some((size, part)) = sizes().find(|&(size, part)| size.checked_rem(part) != Some(0)) {
        return if op.is(ExtractMap::DEF) {
            fail(ExtractedShare {
                at,
                whole,
                share,
                size,
                part,
            })
        } else {
            fail(InsertedShare {
                at,
                whole,
                share,
                size,
                part,
            })
        };
    }
    let (count, split) = (
        op.operands_named("ids").len(),
        sizes().filter(|(size, part)| size != part).count(),
    );
    require(count == split, || IdCount {
        at,
        whole,
        share,
        count,
        split,
    })
}

fn keeps_fixed_sizes(op: Reshape) -> Check {
    let (at, fixed) = (op.span(), integers(op.fixed_vector_sizes()));
    let sides = [
        ("input", typed(op, op.vector()), op.input_shape().len()),
        ("output", typed(op, op.result()), op.output_shape().len()),
    ];
    for (side, vector, count) in sides {
        require(vector.rank() == count + fixed.len(), || ReshapeRank {
            at,
            side,
            vector,
            count,
            fixed: fixed.len(),
            rank: vector.rank(),
        })?;
    }
    for (side, vector, count) in sides {
        for (dimension, &size) in fixed.iter().enumerate() {
            // MLIR 15 walks outwards from the first fixed dimension.
            let found = vector.shape()[count.checked_sub(dimension).unwrap_or(count + dimension)];
            require(found == size, || FixedSize {
                at,
                side,
                vector,
                dimension,
                size,
                found,
            })?;
        }
    }
    Ok(())
}

fn keeps_element_count(op: Reshape) -> Check {
    let constant = |size| {
        op.module
            .definer(size)
            .and_then(arith::Constant::cast)?
            .attribute("value")?
            .as_integer()
    };
    let product = |shape: &[Value]| {
        shape
            .iter()
            .copied()
            .map(constant)
            .try_fold(1, |product: i64, size| Some(product.wrapping_mul(size?)))
    };
    match (product(op.input_shape()), product(op.output_shape())) {
        (Some(input), Some(output)) => require(input == output, || ReshapeCount {
            at: op.span(),
            input,
            output,
        }),
        _ => Ok(()),
    }
}

/// The rule of the op in this dialect and in `gpu`. `splits` checks the sizes of a vector and a
/// lane's share of it, given the number of lanes.
pub(crate) fn distributes_over_warp(op: Op, splits: fn(Span, Typed, Typed, i64) -> Check) -> Check {
    let operands = op.operands_named("args");
    let (at, block) = (op.span(), op.entry_block(0));
    let arguments = op.module.arguments(block);
    require(arguments.len() == operands.len(), || ArgumentCount {
        at,
        operands: operands.len(),
        arguments: arguments.len(),
    })?;
    let Some(terminator) = op
        .module
        .last_op(block)
        .filter(|last| op.has(Trait::ImplicitTerminator(last.def())))
    else {
        return Ok(());
    };
    let yielded = terminator.operands();
    require(yielded.len() == op.results().len(), || YieldCount {
        at,
        terminator: terminator.span(),
        yielded: yielded.len(),
        results: op.results().len(),
    })?;
    let lanes = op
        .attribute("warp_size")
        .and_then(Attr::as_integer)
        .unwrap_or_default();
    let mut pairs = arguments
        .iter()
        .zip(operands)
        .chain(yielded.iter().zip(op.results()));
    pairs.try_for_each(|(&whole, &share)| {
        let whole = typed(op, whole);
        let share = typed(op, share);
        if *whole == *share {
            return Ok(());
        }
        require(whole.is_vector() && share.is_vector(), || {
            NotDistributable { at, whole, share }
        })?;
        require(
            whole.rank() == share.rank() && whole.element() == share.element(),
            || DistributedKind { at, whole, share },
        )?;
        splits(at, whole, share, lanes)
    })
}

fn splits_one_dimension(at: Span, whole: Typed, share: Typed, lanes: i64) -> Check {
    let mut is_split = false;
    for (&size, &part) in whole
        .shape()
        .iter()
        .zip(share.shape())
        .filter(|(size, part)| size != part)
    {
        require(part.checked_mul(lanes) == Some(size), || DistributedSize {
            at,
            whole,
            share,
            size,
            part,
            lanes,
        })?;
        require(!std::mem::replace(&mut is_split, true), || {
            DistributedTwice { at, whole, share }
        })?;
    }
    Ok(())
}

macro_rules! share {
    ($ids:literal, $share:literal) => { example!(["%v: vector<4x32xf32>, %id: index"] "%r = vector.extract_map %v[", $ids, "] : vector<4x32xf32> to ", $share) };
    (inserted $share:literal) => { example!(["%x: ", $share, ", %v: vector<32xf32>, %id: index"] "%r = vector.insert_map %x, %v[%id] : ", $share, " into vector<32xf32>") };
    () => { share!("%id", "vector<4x2xf32>") };
}

macro_rules! reshape {
    ($input:literal, $fixed:literal) => {
        example!(["%v: vector<3x2x4xf32>"]
            "%c2 = arith.constant 2 : index\n  %c3 = arith.constant 3 : index\n  %c6 = arith.constant 6 : index\n  %c9 = arith.constant 9 : index\n  ",
            "%r = vector.reshape %v, ", $input, ", [%c2, %c9], ", $fixed, " : vector<3x2x4xf32> to vector<2x3x4xf32>")
    };
    () => { reshape!("[%c3, %c6]", "[4]") };
}

macro_rules! warp {
    () => { warp!("vector<4x1xf32>") };
    ($share:literal) => { warp!(" -> (", $share, ") {\n    vector.yield %v : vector<4x4xf32>\n  }") };
    ($($rest:literal),+) => { example!(["%id: index, %v: vector<4x4xf32>"] "%r = vector.warp_execute_on_lane_0(%id)[4]", $($rest),+) };
}

crate::diagnostics! {
    /// A worker's share has the same dimensions as the whole, some of them smaller.
    error V1001 ShareRank { at: Span, whole: Typed, share: Typed }
        message "op expected source and destination vectors of same rank"
        at at
        label whole "the whole is `{whole}`"
        label share "the share is `{share}`"
        wrong (share!("%id", "vector<2xf32>"))
        right (share!())

    /// All workers get equal shares, with nothing left over.
    error V1002 ExtractedShare { at: Span, whole: Typed, share: Typed, size: i64, part: i64 }
        message "op source vector dimensions must be a multiple of destination vector dimensions"
        at at
        label whole "the whole is `{whole}`"
        label share "the share is `{share}`"
        help "{part} does not divide {size}"
        wrong (share!("%id", "vector<4x3xf32>"))
        right (share!())

    /// There is an id for each dimension that is shared out, and none for those kept whole.
    error V1003 IdCount { at: Span, whole: Typed, share: Typed, count: usize, split: usize }
        message "op expected number of ids must match the number of dimensions distributed"
        at at "has {count}"
        label whole "the whole is `{whole}`"
        label share "the share is `{share}`"
        help "`{whole}` and `{share}` differ in {split}"
        wrong (share!("%id, %id", "vector<4x2xf32>"))
        right (share!())

    /// A reshaped vector has a dimension for each size of its logical shape, then one for each fixed size.
    error V1004 ReshapeRank { at: Span, side: &'static str, vector: Typed, count: usize, fixed: usize, rank: usize }
        message "invalid {side} shape for vector type '{vector}'"
        at at
        label vector "this has rank {rank}"
        help "{count} {side} sizes and {fixed} fixed ones should add up to the rank, {rank}"
        wrong (reshape!("[%c3]", "[4]"))
        right (reshape!())

    /// The fixed sizes are dimensions of both vectors.
    error V1005 FixedSize { at: Span, side: &'static str, vector: Typed, dimension: usize, size: i64, found: i64 }
        message "fixed vector size must match {side} vector for dim {dimension}"
        at at "it is {size}"
        label vector "this is `{vector}`"
        help "`{vector}` has {found} there"
        wrong (reshape!("[%c3, %c6]", "[8]"))
        right (reshape!())

    /// A reshape keeps every element. That is checked when all its sizes are constants.
    error V1006 ReshapeCount { at: Span, input: i64, output: i64 }
        message "product of input and output shape sizes must match"
        at at "they are {input} and {output}"
        wrong (reshape!("[%c3, %c3]", "[4]"))
        right (reshape!())

    /// Each operand in `args` appears in the region as one block argument.
    error V1007 ArgumentCount { at: Span, operands: usize, arguments: usize }
        message "op expected same number op arguments and block arguments."
        at at
        help "`args` has {operands}, and the block has {arguments}"
        wrong (warp!(" args(%id : index) -> (index) {\n    ", "vector.yield %id : index\n  }"))
        right (warp!(" args(%id : index) -> (index) {\n  ^entry(%first: index):\n    ", "vector.yield %first : index\n  }"))

    /// Each yielded value is shared out into one result.
    error V1008 YieldCount { at: Span, terminator: Span, yielded: usize, results: usize }
        message "op expected same number of yield operands and return values."
        at at "has {results} results"
        label terminator "yields {yielded}"
        wrong (warp!(" -> (vector<4x1xf32>) {\n    ", "vector.yield\n  }"))
        right (warp!())

    /// Only vectors are shared out. Any other value is the same on every lane, and keeps its type.
    error V1009 NotDistributable { at: Span, whole: Typed, share: Typed }
        message "op expected vector type for distributed operands."
        at at
        label whole "inside it is `{whole}`"
        label share "outside it is `{share}`"
        wrong (warp!("f32"))
        right (warp!())

    /// A lane's share of a vector differs from it only in the size of one dimension.
    error V1010 DistributedKind { at: Span, whole: Typed, share: Typed }
        message "op expected distributed vectors to have same rank and element type."
        at at
        label whole "inside it is `{whole}`"
        label share "outside it is `{share}`"
        wrong (warp!("vector<4xf32>"))
        right (warp!())

    /// A dimension is kept whole, or is divided equally between all the lanes of the warp.
    error V1011 DistributedSize { at: Span, whole: Typed, share: Typed, size: i64, part: i64, lanes: i64 }
        message "op incompatible distribution dimensions from '{whole}' to '{share}'"
        also "op incompatible distribution dimensions from '{whole}' to '{share}' with warp size = {lanes}"
        at at
        label whole "the whole"
        label share "a lane's share"
        help "{lanes} lanes with {part} each do not make {size}"
        wrong (warp!("vector<4x2xf32>"))
        right (warp!())

    /// A warp's lanes are numbered in one dimension, so they divide one dimension.
    error V1012 DistributedTwice { at: Span, whole: Typed, share: Typed }
        message "op expected only one dimension to be distributed from '{whole}' to '{share}'"
        at at
        label whole "the whole"
        label share "a lane's share"
        wrong (warp!("vector<1x1xf32>"))
        right (warp!())

    /// All workers put back equal shares, which together fill the whole.
    error V1013 InsertedShare { at: Span, whole: Typed, share: Typed, size: i64, part: i64 }
        message "op destination vector size must be a multiple of source vector size"
        at at
        label whole "the whole is `{whole}`"
        label share "the share is `{share}`"
        help "{part} does not divide {size}"
        wrong (share!(inserted "vector<3xf32>"))
        right (share!(inserted "vector<2xf32>"))
}
