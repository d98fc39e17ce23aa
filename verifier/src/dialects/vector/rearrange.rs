//! Ops that repeat, pick and reorder lanes.

use super::common::*;
use super::element::POISON;
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::*;

const LANE: TypeConstraint = types("integer/index/float type", |ty| {
    ty.is_signless_integer() || ty.is_index() || ty.is_float()
});
const SHUFFLED: TypeConstraint = FIXED_VECTOR.except(&[(UNTIL_15, RANKED_VECTOR)]);
const INDEX_ROW: TypeConstraint = vectors("vector of index values of ranks 1", |ty| {
    is_row(ty) && ty.element().is_index()
});

crate::ops! {
    in super::DIALECT, after super::slice::CODES;

    /// Repeats a scalar or a vector to fill a larger vector.
    Broadcast = "vector.broadcast" {
        operands { source: One(ANY) }
        results { vector: One(VECTOR) }
        traits [Pure]
        format ("$source attr-dict `:` type($source) `to` type($vector)")
        rules [keeps_source_element, stretches_ones]
    }

    /// A vector with one value in every lane.
    Splat = "vector.splat" in UNTIL_20 {
        operands { input: One(LANE) }
        results { aggregate: One(VECTOR) }
        traits [Pure]
        format ("$input attr-dict `:` type($aggregate)")
        relations { input = element_of(aggregate) "operand type matches element type of result" }
    }

    /// The vector 0, 1, 2 and so on.
    Step = "vector.step" in SINCE_20 {
        results { result: One(INDEX_ROW) }
        traits [Pure]
        format ("attr-dict `:` type($result)")
    }

    /// A vector made of scalars, row by row.
    FromElements = "vector.from_elements" in SINCE_20 {
        operands { elements: Variadic(ANY) }
        results { result: One(FIXED_VECTOR) }
        traits [Pure]
        format ("custom<FromElements>()")
        rules [has_one_operand_per_lane]
    }

    /// The lanes of a vector as scalars, row by row.
    ToElements = "vector.to_elements" in SINCE_22 {
        operands { source: One(VECTOR) }
        results { elements: Variadic(ANY) }
        traits [Pure]
        format ("custom<ToElements>()")
        rules [has_one_result_per_lane]
    }

    /// Picks rows or lanes from two vectors, numbered as if they were joined.
    Shuffle = "vector.shuffle" {
        operands { v1: One(SHUFFLED), v2: One(SHUFFLED) }
        results { vector: One(RANKED_VECTOR) }
        properties { mask: One(I64_ARRAY) }
        traits [Pure]
        format ("custom<Shuffle>()")
        rules [
            keeps_element(0, "first operand v1 and result have same element type"),
            keeps_element(1, "second operand v2 and result have same element type"),
            shuffles_rows,
        ]
    }

    /// The lanes of two vectors in turn, along the last dimension.
    Interleave = "vector.interleave" in SINCE_20 {
        operands { lhs: One(VECTOR), rhs: One(VECTOR) }
        results { result: One(RANKED_VECTOR) }
        traits [Pure]
        format ("$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)")
        relations {
            rhs = same(lhs) "all of {lhs, rhs} have same type",
            result = doubled(lhs) "type of 'result' is double the width of the inputs",
        }
    }

    /// The even lanes and the odd lanes, along the last dimension.
    Deinterleave = "vector.deinterleave" in SINCE_20 {
        operands { source: One(RANKED_VECTOR) }
        results { res1: One(RANKED_VECTOR), res2: One(RANKED_VECTOR) }
        traits [Pure]
        format ("$source attr-dict `:` type($source) `->` type($res1)")
        relations { res2 = same(res1) "" }
        rules [halves_last_dimension, halves_are_alike]
    }

    /// Reorders dimensions: dimension `k` of the result is dimension `permutation[k]` of the source.
    Transpose = "vector.transpose" {
        operands { vector: One(RANKED_IN_15) }
        results { result: One(RANKED_IN_15) }
        properties { permutation: One(I64_ARRAY) }
        traits [Pure]
        format ("$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)")
        rules [keeps_operand_element, permutes_dimensions]
    }
}

/// The vector with the size of its last dimension changed; a 0-D one counts as one lane.
fn resized(vector: Type, resize: impl Fn(i64) -> i64) -> Type {
    if !vector.is_vector() {
        return vector;
    }
    let mut shape = dimensions(vector);
    let last = shape.pop().unwrap_or(Dimension::fixed(1));
    shape.push(Dimension {
        size: resize(last.size),
        ..last
    });
    vector_of(&shape, vector.element())
}

fn doubled(vector: Type) -> Type {
    resized(vector, |size| size.saturating_mul(2))
}

fn halves_last_dimension(op: Deinterleave) -> Check {
    let (at, source) = (op.span(), typed(op, op.source()));
    let size = source.shape()[source.rank() - 1];
    require(size % 2 == 0, || OddLanes { at, source, size })?;
    let expected = resized(*source, |size| size / 2);
    require(op.ty(op.res1()) == expected, || NotHalf {
        at,
        source,
        expected,
    })
}

fn halves_are_alike(op: Deinterleave) -> Check {
    let result = op.ty(op.res1());
    require(op.ty(op.res2()) == result, || TypesDiffer {
        at: op.span(),
        summary: "all of {res1, res2} have same type",
        operand: typed(op, op.res2()),
        result,
    })
}

fn stretches_ones(op: Broadcast) -> Check {
    let (at, source, result) = (op.span(), typed(op, op.source()), op.ty(op.vector()));
    if *source == result.element() {
        return Ok(());
    }
    require(source.is_vector(), || SourceNotVector { at, source })?;
    let Some(added) = result.rank().checked_sub(source.rank()) else {
        return fail(BroadcastRank { at, source, result });
    };
    for (from, &to) in dimensions(*source)
        .into_iter()
        .zip(&dimensions(result)[added..])
    {
        let is_stretched = from == to || from == Dimension::fixed(1);
        // MLIR 15 does not look at which dimensions are scalable.
        let was_stretched = op.is_in(UNTIL_15) && (from.size == to.size || from.size == 1);
        require(is_stretched || was_stretched, || BroadcastSize {
            at,
            source,
            from: from.to_string(),
            to: to.to_string(),
        })?;
    }
    Ok(())
}

fn has_one_operand_per_lane(op: FromElements) -> Check {
    lists_each_lane(*op, op.elements(), op.ty(op.result()), "dest")
}

fn has_one_result_per_lane(op: ToElements) -> Check {
    lists_each_lane(*op, op.elements(), op.ty(op.source()), "source")
}

fn lists_each_lane(op: Op, scalars: &[Value], result: Type, role: &'static str) -> Check {
    let count = scalars.len();
    let (lanes, element) = (result.element_count().unwrap_or_default(), result.element());
    let strangers = || scalars.iter().filter(|&&value| op.ty(value) != element);
    require(
        count as i64 == lanes && strangers().next().is_none(),
        || {
            let strangers = strangers()
                .take(8)
                .map(|&value| op.use_span(value))
                .collect();
            ElementsDoNotFill {
                at: op.span(),
                role,
                strangers,
                result,
                count,
                lanes,
                element,
            }
        },
    )
}

/// The type of a shuffle of `first` whose mask has `length` entries.
pub(super) fn shuffle_type(first: Type, length: usize) -> Type {
    Type::vector(
        &[&[length as i64], first.shape().get(1..).unwrap_or_default()].concat(),
        first.element(),
    )
}

fn shuffles_rows(op: Shuffle) -> Check {
    let (at, first, second, result) = (
        op.span(),
        typed(op, op.v1()),
        typed(op, op.v2()),
        op.ty(op.vector()),
    );
    let mask = op.mask().as_dense_array().unwrap_or_default();
    require(
        first.rank() == second.rank() && first.rank().max(1) == result.rank(),
        || ShuffleRank {
            at,
            first,
            second,
            result,
        },
    )?;
    let row = |ty: Type| ty.shape().get(1..).unwrap_or_default();
    require(
        row(*first) == row(result) && row(*second) == row(result),
        || ShuffleRows {
            at,
            first,
            second,
            result,
        },
    )?;
    require(!mask.is_empty(), || EmptyMask { at })?;
    let expected = shuffle_type(*first, mask.len());
    require(mask.len() as i64 == result.shape()[0], || MaskLength {
        at,
        length: mask.len(),
        expected,
    })?;
    let rows = |ty: Type| ty.shape().first().copied().unwrap_or(1);
    let last = rows(*first).saturating_add(rows(*second)) - 1;
    for (number, &entry) in (1..).zip(mask) {
        require(
            (if op.is_in(UNTIL_15) { 0 } else { POISON }..=last).contains(&entry),
            || MaskEntry {
                at,
                first,
                second,
                number,
                entry,
                last,
            },
        )?;
    }
    rules::inferred(*op, &[expected])
}

fn permutes_dimensions(op: Transpose) -> Check {
    let (at, source, result) = (op.span(), typed(op, op.vector()), op.ty(op.result()));
    let (permutation, rank) = (
        op.permutation().as_dense_array().unwrap_or_default(),
        source.rank(),
    );
    require(result.rank() == rank, || TransposeRank {
        at,
        source,
        rank,
        written: result.rank(),
    })?;
    require(permutation.len() == rank, || PermutationLength {
        at,
        source,
        rank,
        length: permutation.len(),
    })?;
    let mut seen = vec![false; rank];
    for (&entry, &size) in permutation.iter().zip(result.shape()) {
        require((0..rank as i64).contains(&entry), || PermutationEntry {
            at,
            source,
            entry,
            last: rank - 1,
        })?;
        require(!std::mem::replace(&mut seen[entry as usize], true), || {
            PermutationRepeats {
                at,
                entry,
                missing: (0..)
                    .find(|unused| !permutation.contains(unused))
                    .unwrap_or_default(),
            }
        })?;
        require(size == source.shape()[entry as usize], || {
            let from = dimensions(*source);
            let shape: Vec<_> = permutation
                .iter()
                .filter_map(|&entry| from.get(entry as usize).copied())
                .collect();
            TransposeSize {
                at,
                source,
                entry,
                expected: vector_of(&shape, source.element()),
            }
        })?;
    }
    Ok(())
}

macro_rules! broadcast {
    ($source:literal) => { example!(["%x: ", $source] "%r = vector.broadcast %x : ", $source, " to vector<2x4xf32>") };
}

macro_rules! shuffle {
    ($mask:literal, $second:literal) => {
        example!(["%a: vector<2x4xf32>, %b: ", $second] "%r = vector.shuffle %a, %b ", $mask, " : vector<2x4xf32>, ", $second)
    };
    (generic $result:literal) => {
        example!(["%a: vector<4xf32>"] "%r = \"vector.shuffle\"(%a, %a) <{mask = array<i64: 0, 7>}> : (vector<4xf32>, vector<4xf32>) -> ", $result)
    };
    () => { shuffle!("[4, 0]", "vector<3x4xf32>") };
}

macro_rules! deinterleave {
    ($source:literal, $half:literal) => { example!(["%v: ", $source] "%even, %odd = vector.deinterleave %v : ", $source, " -> ", $half) };
}

macro_rules! transpose {
    ($permutation:literal, $result:literal) => { example!(["%v: vector<2x4xf32>"] "%r = vector.transpose %v, ", $permutation, " : vector<2x4xf32> to ", $result) };
    () => { transpose!("[1, 0]", "vector<4x2xf32>") };
}

crate::diagnostics! {
    /// Only a scalar or a vector can be broadcast.
    error V0501 SourceNotVector { at: Span, source: Typed }
        message "op source type is not a vector"
        at at
        label source "this is `{source}`"
        help "read it into a vector first, with `vector.transfer_read`"
        wrong (broadcast!("memref<4xf32>"))
        right (broadcast!("vector<4xf32>"))

    /// A broadcast adds outer dimensions, and never drops any.
    error V0502 BroadcastRank { at: Span, source: Typed, result: Type }
        message "op source rank higher than destination rank"
        at at "the result is `{result}`"
        label source "this is `{source}`"
        help "`vector.shape_cast` drops dimensions of size 1"
        wrong (broadcast!("vector<1x2x4xf32>"))
        right (broadcast!("vector<1x4xf32>"))

    /// The source lines up with the result's inner dimensions. Each of its dimensions is the same
    /// as the result's, or is a fixed 1, which stretches.
    error V0503 BroadcastSize { at: Span, source: Typed, from: String, to: String }
        message "op dimension mismatch ({from} vs. {to})"
        at at
        label source "this is `{source}`"
        help "the source's {from} must be {to} or 1; dimensions are lined up from the right"
        wrong (broadcast!("vector<2xf32>"))
        right (broadcast!("vector<2x1xf32>"))

    /// There is one scalar for each lane, and each is of the element type.
    error V0504 ElementsDoNotFill { at: Span, role: &'static str, strangers: Vec<Span>, result: Type, count: usize, lanes: i64, element: Type }
        message "op failed to verify that operand types match result element type"
        in SINCE_22 "op failed to verify that shaped type '{role}' matches 'elements' element count and types"
        at at "lists {count} scalars"
        label strangers "this is not `{element}`"
        help "`{result}` is made of {lanes} of `{element}`"
        wrong (example!(["%x: f32"] "%r = \"vector.from_elements\"(%x) : (f32) -> vector<2xf32>"))
        right (example!(["%x: f32"] "%r = \"vector.from_elements\"(%x, %x) : (f32, f32) -> vector<2xf32>"))

    /// A shuffle's operands and result have one rank, except that two 0-D vectors give a 1-D one.
    error V0505 ShuffleRank { at: Span, first: Typed, second: Typed, result: Type }
        message "op rank mismatch"
        at at "the result is `{result}`"
        label first "this is `{first}`"
        label second "this is `{second}`"
        wrong (shuffle!("[4, 0]", "vector<4xf32>"))
        right (shuffle!())

    /// A shuffle moves whole slices of the first dimension, so the other dimensions must agree.
    error V0506 ShuffleRows { at: Span, first: Typed, second: Typed, result: Type }
        message "op dimension mismatch"
        at at "the result is `{result}`"
        label first "this is `{first}`"
        label second "this is `{second}`"
        help "only the first dimension may differ"
        wrong (shuffle!("[4, 0]", "vector<3x8xf32>"))
        right (shuffle!())

    /// The result has a slice for each entry of the mask, and no vector is empty.
    error V0507 EmptyMask { at: Span }
        message "op invalid mask length"
        at at "its mask is empty"
        help "pick at least one"
        wrong (shuffle!("[]", "vector<3x4xf32>"))
        right (shuffle!())

    /// The first dimension of the result is as long as the mask.
    error V0508 MaskLength { at: Span, length: usize, expected: Type }
        message "op mask length mismatch"
        at at
        help "a mask of {length} gives `{expected}`"
        wrong (shuffle!(generic "vector<4xf32>"))
        right (shuffle!(generic "vector<2xf32>"))

    /// The mask counts from 0 through the first operand, and on through the second. -1 is poison.
    error V0509 MaskEntry { at: Span, first: Typed, second: Typed, number: usize, entry: i64, last: i64 }
        message "op mask index #{number} out of range"
        at at "entry {number} is {entry}"
        label first "this is `{first}`"
        label second "this is `{second}`"
        help "it may be from 0 to {last}"
        wrong (shuffle!("[5, 0]", "vector<3x4xf32>"))
        right (shuffle!())

    /// Both results are equally long, so the lanes must pair up.
    error V0510 OddLanes { at: Span, source: Typed, size: i64 }
        message "op failed to verify that the trailing dimension of the source vector has an even number of elements"
        at at
        label source "the last dimension of `{source}` is {size}"
        help "`vector.shuffle` can pick any lanes"
        wrong (deinterleave!("vector<5xf32>", "vector<2xf32>"))
        right (deinterleave!("vector<4xf32>", "vector<2xf32>"))

    /// Each result is the source with its last dimension halved.
    error V0511 NotHalf { at: Span, source: Typed, expected: Type }
        message "op failed to verify that the trailing dimension of the results is half the width of source trailing dimension"
        at at
        label source "this is `{source}`"
        help "each result is `{expected}`"
        wrong (deinterleave!("vector<2x4xf32>", "vector<1x4xf32>"))
        right (deinterleave!("vector<2x4xf32>", "vector<2x2xf32>"))

    /// A transpose reorders dimensions, and neither adds nor drops any.
    error V0512 TransposeRank { at: Span, source: Typed, rank: usize, written: usize }
        message "op vector result rank mismatch: {written}"
        at at
        label source "`{source}` has rank {rank}"
        help "change the rank with `vector.shape_cast`"
        wrong (transpose!("[1, 0]", "vector<8xf32>"))
        right (transpose!())

    /// The permutation lists every dimension, even those that stay where they are.
    error V0513 PermutationLength { at: Span, source: Typed, rank: usize, length: usize }
        message "op transposition length mismatch: {length}"
        at at
        label source "this is `{source}`"
        help "list all {rank} dimensions"
        wrong (transpose!("[1]", "vector<4x2xf32>"))
        right (transpose!())

    /// The permutation names the source's dimensions, counting from 0.
    error V0514 PermutationEntry { at: Span, source: Typed, entry: i64, last: usize }
        message "op transposition index out of range: {entry}"
        at at
        label source "this is `{source}`"
        help "it may be from 0 to {last}"
        wrong (transpose!("[2, 1]", "vector<4x2xf32>"))
        right (transpose!())

    /// The permutation names each dimension once.
    error V0515 PermutationRepeats { at: Span, entry: i64, missing: i64 }
        message "op duplicate position index: {entry}"
        at at
        help "dimension {missing} is not listed"
        wrong (transpose!("[1, 1]", "vector<4x2xf32>"))
        right (transpose!())

    /// Dimension `k` of the result has the size of dimension `permutation[k]` of the source.
    error V0516 TransposeSize { at: Span, source: Typed, entry: i64, expected: Type }
        message "op dimension size mismatch at: {entry}"
        at at
        label source "this is `{source}`"
        help "the permutation gives `{expected}`"
        wrong (transpose!("[1, 0]", "vector<2x4xf32>"))
        right (transpose!())
}
