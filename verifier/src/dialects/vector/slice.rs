//! Ops that read or replace a box inside a vector.

use super::common::*;
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::*;

crate::ops! {
    in super::DIALECT, after super::element::CODES;

    /// The box of a vector that starts at `offsets` and has `sizes`.
    ExtractStridedSlice = "vector.extract_strided_slice" {
        operands { vector: One(RANKED_VECTOR) }
        results { result: One(RANKED_VECTOR) }
        properties { offsets: One(I64_LIST), sizes: One(I64_LIST), strides: One(I64_LIST) }
        traits [Pure]
        format ("$vector attr-dict `:` type($vector) `to` type($result)")
        rules [keeps_operand_element, extracts_box]
    }

    /// A vector with the box that starts at `offsets` replaced.
    InsertStridedSlice = "vector.insert_strided_slice" {
        operands { source: One(RANKED_VECTOR), dest: One(RANKED_VECTOR) }
        results { res: One(RANKED_VECTOR) }
        properties { offsets: One(I64_LIST), strides: One(I64_LIST) }
        traits [Pure]
        format ("$source `,` $dest attr-dict `:` type($source) `into` type($dest)")
        relations { res = same(dest) "" }
        rules [keeps_element(0, "operand #0 and result have same element type"), result_is_destination, inserts_box]
    }
}

/// Requires that each entry is one of as many values as its dimension's size, from `least` on.
fn confined(op: Op, whole: Typed, list: &'static str, entries: &[i64], least: i64) -> Check {
    for (dimension, (&entry, &size)) in entries.iter().zip(whole.shape()).enumerate() {
        let end = size.saturating_add(least);
        require((least..end).contains(&entry), || EntryOutside {
            at: op.span(),
            whole,
            list,
            dimension,
            entry,
            least,
            end,
            last: end - 1,
        })?;
    }
    Ok(())
}

fn unit_strides(op: Op, strides: &[i64]) -> Check {
    require(strides.iter().all(|&stride| stride == 1), || StrideNotOne {
        at: op.span(),
        ones: vec![1; strides.len()],
    })
}

fn ends_inside(
    op: Op,
    whole: Typed,
    offsets: &[i64],
    list: &'static str,
    extents: &[i64],
) -> Check {
    for (dimension, ((&offset, &extent), &size)) in
        offsets.iter().zip(extents).zip(whole.shape()).enumerate()
    {
        let room = size - offset;
        require(extent <= room, || BoxOutside {
            at: op.span(),
            whole,
            list,
            dimension,
            end: size.saturating_add(1),
            offset,
            extent,
            room,
        })?;
    }
    Ok(())
}

fn takes_all_of_scalable(
    op: Op,
    whole: Typed,
    index: usize,
    size: i64,
    dimension: Dimension,
) -> Check {
    require(
        !dimension.scalable || size == dimension.size || op.is_in(UNTIL_15),
        || ScalableCut {
            at: op.span(),
            whole,
            index,
            size,
            base: dimension.size,
        },
    )
}

fn extracts_box(op: ExtractStridedSlice) -> Check {
    let (at, whole) = (op.span(), typed(op, op.vector()));
    let [offsets, sizes, strides] = [op.offsets(), op.sizes(), op.strides()].map(integers);
    let count = offsets.len();
    require(sizes.len() == count && strides.len() == count, || {
        ListLengths {
            at,
            offsets: count,
            sizes: sizes.len(),
            strides: strides.len(),
        }
    })?;
    require(count <= whole.rank(), || TooManyOffsets {
        at,
        whole,
        count,
        rank: whole.rank(),
    })?;
    confined(*op, whole, "offsets", &offsets, 0)?;
    confined(*op, whole, "sizes", &sizes, 1)?;
    unit_strides(*op, &strides)?;
    ends_inside(*op, whole, &offsets, "sizes", &sizes)?;
    let mut shape = dimensions(*whole);
    shape
        .iter_mut()
        .zip(&sizes)
        .for_each(|(dimension, &size)| dimension.size = size);
    if op.is_in(UNTIL_15) {
        shape
            .iter_mut()
            .for_each(|dimension| dimension.scalable = false);
    }
    let expected = vector_of(&shape, whole.element());
    require(op.ty(op.result()) == expected, || SliceType {
        at,
        expected,
        sizes: sizes.clone(),
    })?;
    let mut cuts = sizes.iter().zip(dimensions(*whole)).enumerate();
    cuts.try_for_each(|(index, (&size, dimension))| {
        takes_all_of_scalable(*op, whole, index, size, dimension)
    })
}

fn inserts_box(op: InsertStridedSlice) -> Check {
    let (at, part, whole) = (op.span(), typed(op, op.source()), typed(op, op.dest()));
    let [offsets, strides] = [op.offsets(), op.strides()].map(integers);
    require(offsets.len() == whole.rank(), || OffsetCount {
        at,
        whole,
        count: offsets.len(),
        rank: whole.rank(),
    })?;
    require(strides.len() == part.rank(), || StrideCount {
        at,
        part,
        ones: vec![1; part.rank()],
    })?;
    let Some(outer) = whole.rank().checked_sub(part.rank()) else {
        return fail(PartRank { at, part, whole });
    };
    confined(*op, whole, "offsets", &offsets, 0)?;
    unit_strides(*op, &strides)?;
    ends_inside(
        *op,
        whole,
        &offsets,
        "source vector shape",
        &[&vec![0; outer], part.shape()].concat(),
    )?;
    for (index, (own, &dimension)) in dimensions(*part)
        .into_iter()
        .zip(&dimensions(*whole)[outer..])
        .enumerate()
    {
        require(
            own.scalable == dimension.scalable || op.is_in(UNTIL_15),
            || ScalableFlags {
                at,
                part,
                whole,
                index,
            },
        )?;
        takes_all_of_scalable(*op, whole, index, own.size, dimension)?;
    }
    Ok(())
}

macro_rules! extract {
    () => { extract!("[2]", "[4]", "[1]", "vector<8xf32>", "vector<4xf32>") };
    ($offsets:literal, $sizes:literal, $strides:literal) => { extract!($offsets, $sizes, $strides, "vector<8xf32>", "vector<4xf32>") };
    ($offsets:literal, $sizes:literal, $strides:literal, $whole:literal, $part:literal) => {
        example!(["%v: ", $whole] "%r = vector.extract_strided_slice %v {offsets = ", $offsets, ", sizes = ", $sizes, ", strides = ", $strides, "} : ", $whole, " to ", $part)
    };
}

macro_rules! insert {
    () => { insert!("[1, 2]", "[1]", "vector<4xf32>") };
    ($offsets:literal, $strides:literal, $part:literal) => {
        example!(["%x: ", $part, ", %v: vector<2x8xf32>"]
            "%r = vector.insert_strided_slice %x, %v {offsets = ", $offsets, ", strides = ", $strides, "} : ", $part, " into vector<2x8xf32>")
    };
}

crate::diagnostics! {
    /// Each sliced dimension has an offset, a size and a stride.
    error V0401 ListLengths { at: Span, offsets: usize, sizes: usize, strides: usize }
        message "op expected offsets, sizes and strides attributes of same size"
        at at "their lengths are {offsets}, {sizes} and {strides}"
        wrong (extract!("[2]", "[4]", "[]"))
        right (extract!())

    /// The lists describe the outer dimensions, and the rest are taken whole.
    error V0402 TooManyOffsets { at: Span, whole: Typed, count: usize, rank: usize }
        message "op expected offsets attribute of rank smaller than vector rank"
        also "op expected offsets attribute of rank no greater than vector rank"
        at at "has {count} offsets"
        label whole "`{whole}` has rank {rank}"
        help "give at most {rank}"
        wrong (extract!("[2, 0]", "[4, 1]", "[1, 1]"))
        right (extract!())

    /// A slice starts inside its vector, and is neither empty nor longer than it.
    error V0403 EntryOutside { at: Span, whole: Typed, list: &'static str, dimension: usize, entry: i64, least: i64, end: i64, last: i64 }
        message "op expected {list} dimension {dimension} to be confined to [{least}, {end})"
        at at "it is {entry}"
        label whole "this is `{whole}`"
        help "it may be from {least} to {last}"
        wrong (extract!("[8]", "[4]", "[1]"))
        right (extract!())

    /// Despite their names, these ops only take adjacent lanes.
    error V0404 StrideNotOne { at: Span, ones: Vec<u8> }
        message "op expected strides to be confined to [1, 2)"
        at at
        help "write `strides = {ones:?}`; `vector.shuffle` can skip lanes"
        wrong (extract!("[2]", "[4]", "[2]"))
        right (extract!())

    /// A slice ends inside its vector.
    error V0405 BoxOutside { at: Span, whole: Typed, list: &'static str, dimension: usize, end: i64, offset: i64, extent: i64, room: i64 }
        message "op expected sum(offsets, {list}) dimension {dimension} to be confined to [1, {end})"
        at at "the slice's size there is {extent}"
        label whole "this is `{whole}`"
        help "from offset {offset} there is room for {room}"
        wrong (extract!("[6]", "[4]", "[1]"))
        right (extract!())

    /// The result has the sizes that were asked for, and then the dimensions that were not sliced.
    error V0406 SliceType { at: Span, expected: Type, sizes: Vec<i64> }
        message "op expected result type to be '{expected}'"
        at at
        help "that follows from `sizes = {sizes:?}`"
        wrong (extract!("[2]", "[3]", "[1]"))
        right (extract!())

    /// The length of a scalable dimension is unknown, so a slice takes all of it.
    error V0407 ScalableCut { at: Span, whole: Typed, index: usize, size: i64, base: i64 }
        message "op expected size at idx={index} to match the corresponding base size from the input vector ({size} vs {base})"
        at at
        label whole "this is `{whole}`"
        help "take all {base}, or use `vector.scalable.extract` or `vector.scalable.insert`"
        wrong (extract!("[0]", "[4]", "[1]", "vector<[8]xf32>", "vector<[4]xf32>"))
        right (extract!("[0]", "[8]", "[1]", "vector<[8]xf32>", "vector<[8]xf32>"))

    /// The offsets are a full position in the destination.
    error V0408 OffsetCount { at: Span, whole: Typed, count: usize, rank: usize }
        message "op expected offsets of same size as destination vector rank"
        at at "has {count}"
        label whole "`{whole}` has rank {rank}"
        help "give {rank}"
        wrong (insert!("[2]", "[1]", "vector<4xf32>"))
        right (insert!())

    /// There is a stride for each dimension of the inserted vector.
    error V0409 StrideCount { at: Span, part: Typed, ones: Vec<u8> }
        message "op expected strides of same size as source vector rank"
        at at
        label part "this is `{part}`"
        help "write `strides = {ones:?}`"
        wrong (insert!("[1, 2]", "[1, 1]", "vector<4xf32>"))
        right (insert!())

    /// The inserted vector lies along the destination's inner dimensions, so it cannot have more.
    error V0410 PartRank { at: Span, part: Typed, whole: Typed }
        message "op expected source rank to be smaller than destination rank"
        also "op expected source rank to be no greater than destination rank"
        at at
        label part "the source is `{part}`"
        label whole "the destination is `{whole}`"
        wrong (insert!("[1, 2]", "[1, 1, 1]", "vector<1x1x4xf32>"))
        right (insert!())

    /// A dimension of the inserted vector is scalable exactly if the one that it lies along is.
    error V0411 ScalableFlags { at: Span, part: Typed, whole: Typed, index: usize }
        message "op mismatching scalable flags (at source vector idx={index})"
        at at
        label part "the source is `{part}`"
        label whole "the destination is `{whole}`"
        help "`vector.scalable.insert` puts a fixed-length vector into a scalable one"
        wrong (insert!("[1, 2]", "[1]", "vector<[4]xf32>"))
        right (insert!())
}
