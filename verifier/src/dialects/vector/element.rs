//! Ops that read or replace the part of a vector at a position.

use super::common::*;
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::*;

/// A position or a shuffle's entry that asks for no lane in particular.
pub const POISON: i64 = -1;

const SCALABLE_ROW: TypeConstraint = vectors(" of ranks 1", |ty| is_row(ty) && ty.is_scalable());

crate::ops! {
    in super::DIALECT, after super::product::CODES;

    /// The lane or the smaller vector at a position.
    Extract = "vector.extract" {
        operands { vector: One(RANKED_IN_15), dynamic_position: Variadic(INDEX) }
        results { result: One(ANY) }
        properties { static_position: One(I64_ARRAY) }
        traits [Pure]
        format ("custom<Extract>()")
        rules [keeps_operand_element, extracts_from_inside]
    }

    /// A vector with the lane or the smaller vector at a position replaced.
    Insert = "vector.insert" {
        operands { source: One(ANY), dest: One(RANKED_IN_15), dynamic_position: Variadic(INDEX) }
        results { result: One(RANKED_IN_15) }
        properties { static_position: One(I64_ARRAY) }
        traits [Pure]
        format ("$source `,` $dest custom<Position>($dynamic_position, $static_position) attr-dict `:` type($source) `into` type($dest)")
        relations { result = same(dest) "" }
        rules [keeps_source_element, keeps_destination_type, inserts_inside]
    }

    /// One lane of a 0-D or 1-D vector.
    ExtractElement = "vector.extractelement" in UNTIL_20 {
        operands { vector: One(VECTOR), position: Optional(INTEGER_OR_INDEX) }
        results { result: One(ANY) }
        traits [Pure]
        format ("$vector `[` ($position^ `:` type($position))? `]` attr-dict `:` type($vector)")
        relations { result = element_of(vector) "result type matches element type of vector operand" }
        rules [|op: ExtractElement| names_one_lane(*op, op.vector(), op.position())]
    }

    /// A 0-D or 1-D vector with one lane replaced.
    InsertElement = "vector.insertelement" in UNTIL_20 {
        operands { source: One(ANY), dest: One(VECTOR), position: Optional(INTEGER_OR_INDEX) }
        results { result: One(VECTOR) }
        traits [Pure]
        format ("$source `,` $dest `[` ($position^ `:` type($position))? `]` attr-dict `:` type($result)")
        relations {
            source = element_of(result) "source operand type matches element type of result",
            dest = same(result) "all of {dest, result} have same type",
        }
        rules [|op: InsertElement| names_one_lane(*op, op.dest(), op.position())]
    }

    /// Consecutive lanes of a scalable vector.
    ScalableExtract = "vector.scalable.extract" in SINCE_20 {
        operands { source: One(SCALABLE_ROW) }
        results { res: One(ROW) }
        properties { pos: One(I64_ATTR) }
        traits [Pure]
        format ("$source `[` $pos `]` attr-dict `:` type($res) `from` type($source)")
        rules [extracts_aligned_part]
    }

    /// A scalable vector with consecutive lanes replaced.
    ScalableInsert = "vector.scalable.insert" in SINCE_20 {
        operands { source: One(ROW), dest: One(SCALABLE_ROW) }
        results { res: One(SCALABLE_ROW) }
        properties { pos: One(I64_ATTR) }
        traits [Pure]
        format ("$source `,` $dest `[` $pos `]` attr-dict `:` type($source) `into` type($dest)")
        relations { res = same(dest) "" }
        rules [inserts_aligned_part]
    }
}

/// What is left of `vector` after `count` positions.
pub(super) fn part_type(vector: Type, count: usize) -> Type {
    if count >= vector.rank() {
        vector.element()
    } else {
        vector_of(&dimensions(vector)[count..], vector.element())
    }
}

/// The rules that `extract` and `insert` share. MLIR calls the latter's vector `dest vector`.
fn position_fits<'m>(
    op: Op<'m>,
    vector: Typed,
    role: &'static str,
) -> Result<&'m [i64], Box<crate::diag::Diagnostic>> {
    let at = op.span();
    let position = op
        .attribute("static_position")
        .and_then(Attr::as_dense_array)
        .unwrap_or_default();
    let (markers, operands) = (
        position.iter().filter(|&&entry| entry == DYNAMIC).count(),
        op.operands_named("dynamic_position").len(),
    );
    require(markers == operands, || PositionOperands {
        at,
        markers,
        operands,
    })?;
    require(position.len() <= vector.rank(), || PositionTooLong {
        at,
        role,
        vector,
        rank: vector.rank(),
        count: position.len(),
    })?;
    Ok(position)
}

/// The first entry that is outside its dimension: its number from 1, itself, and the last index.
fn first_outside(op: Op, position: &[i64], vector: Type) -> Option<(usize, i64, i64)> {
    let least = if op.is_in(UNTIL_15) { 0 } else { POISON };
    let mut entries = (1..).zip(position).zip(vector.shape());
    let outside =
        entries.find(|&((_, &entry), &size)| entry != DYNAMIC && !(least..size).contains(&entry));
    outside.map(|((number, &entry), size)| (number, entry, size - 1))
}

fn is_not_0d(op: Op, part: Value, role: &'static str) -> Check {
    let ty = op.ty(part);
    let is_0d = ty.is_vector() && ty.rank() == 0;
    require(!is_0d || !op.is_in(SINCE_22), || PartIs0d {
        at: op.span(),
        role,
        part: typed(op, part),
        element: ty.element(),
    })
}

fn keeps_destination_type(op: Op) -> Check {
    let summary = match op.is_in(UNTIL_15) {
        true => "all of {dest, res} have same type",
        false => "all of {dest, result} have same type",
    };
    keeps_type(1, summary)(op)
}

pub(super) fn extracted_type(op: Extract) -> Type {
    let count = op
        .static_position()
        .as_dense_array()
        .map_or(0, <[i64]>::len);
    as_inferred_in(op.module.version(), part_type(op.ty(op.vector()), count))
}

fn extracts_from_inside(op: Extract) -> Check {
    let vector = typed(op, op.vector());
    is_not_0d(*op, op.result(), "result type")?;
    let position = position_fits(*op, vector, "vector")?;
    if let Some((number, entry, last)) = first_outside(*op, position, *vector) {
        return fail(ExtractOutside {
            at: op.span(),
            vector,
            number,
            entry,
            last,
        });
    }
    // A lane and a vector of one lane stand for each other.
    let (inferred, written) = (extracted_type(op), op.ty(op.result()));
    let wraps = |vector: Type, lane| {
        vector.is_vector() && vector.shape() == [1] && vector.element() == lane
    };
    if wraps(inferred, written) || wraps(written, inferred) {
        Ok(())
    } else {
        rules::inferred(*op, &[inferred])
    }
}

fn inserts_inside(op: Insert) -> Check {
    let (at, source, dest) = (op.span(), typed(op, op.source()), typed(op, op.dest()));
    is_not_0d(*op, op.source(), "source operand")?;
    let position = position_fits(*op, dest, "dest vector")?;
    if vector_rank(*source) + position.len() != dest.rank() {
        let (count, expected) = (position.len(), part_type(*dest, position.len()));
        return if source.is_vector() {
            fail(InsertedRank {
                at,
                source,
                dest,
                count,
                expected,
            })
        } else {
            fail(InsertedScalar {
                at,
                source,
                dest,
                count,
                expected,
            })
        };
    }
    match first_outside(*op, position, *dest) {
        Some((number, entry, last)) => fail(InsertOutside {
            at,
            dest,
            number,
            entry,
            last,
        }),
        None => Ok(()),
    }
}

fn names_one_lane(op: Op, vector: Value, position: Option<Value>) -> Check {
    let (at, name, vector) = (op.span(), op.def().name, typed(op, vector));
    match vector.rank() {
        0 => require(position.is_none(), || PositionInScalar { at, vector }),
        1 => require(position.is_some(), || PositionMissing { at, vector }),
        _ => fail(LaneOfMatrix {
            at,
            vector,
            general: name.trim_end_matches("element"),
        }),
    }
}

fn is_aligned(op: Op, position: &Attr, part: Value, role: &'static str) -> Check {
    let (position, length) = (
        position.as_integer().unwrap_or_default() as u64,
        op.ty(part).shape()[0].max(1) as u64,
    );
    require(position.is_multiple_of(length), || PartMisaligned {
        at: op.span(),
        role,
        length,
        below: position - position % length,
    })
}

fn extracts_aligned_part(op: ScalableExtract) -> Check {
    same_element(
        *op,
        op.source(),
        op.res(),
        if op.is_in(SINCE_22) {
            "all of {source, result} have same element type"
        } else {
            "all of {source, res} have same element type"
        },
    )?;
    is_aligned(*op, op.pos(), op.res(), "result")
}

fn inserts_aligned_part(op: ScalableInsert) -> Check {
    same_element(
        *op,
        op.source(),
        op.dest(),
        if op.is_in(SINCE_22) {
            "all of {valueToStore, dest} have same element type"
        } else {
            "all of {source, dest} have same element type"
        },
    )?;
    result_is_destination(*op)?;
    is_aligned(*op, op.pos(), op.source(), "source")
}

macro_rules! extract {
    ($position:literal) => { example!(["%v: vector<2x4xf32>"] "%r = vector.extract %v[", $position, "] : f32 from vector<2x4xf32>") };
    (generic $entry:literal) => {
        example!(["%v: vector<4xf32>, %i: index"] "%r = \"vector.extract\"(%v, %i) <{static_position = array<i64: ", $entry, ">}> : (vector<4xf32>, index) -> f32")
    };
}

macro_rules! insert {
    ($source:literal, $position:literal) => {
        example!(["%x: ", $source, ", %v: vector<2x4xf32>"] "%r = vector.insert %x, %v[", $position, "] : ", $source, " into vector<2x4xf32>")
    };
}

macro_rules! lane {
    ($position:literal, $vector:literal) => { example!(["%v: ", $vector, ", %i: index"] "%r = vector.extractelement %v[", $position, "] : ", $vector) };
}

macro_rules! part {
    ($position:literal) => { example!(["%v: vector<[8]xf32>"] "%r = vector.scalable.extract %v[", $position, "] : vector<4xf32> from vector<[8]xf32>") };
}

crate::diagnostics! {
    /// In the generic form, each entry of `static_position` that is the least 64-bit integer stands
    /// for the next position operand.
    error V0301 PositionOperands { at: Span, markers: usize, operands: usize }
        message "op mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic position)"
        also "op mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic position) -- this can only happen due to an incorrect fold/rewrite"
        at at
        help "`static_position` has room for {markers} position operands, and there are {operands}"
        wrong (extract!(generic "0"))
        right (extract!(generic "-9223372036854775808"))

    /// A position has at most one entry for each dimension, starting with the outermost.
    error V0302 PositionTooLong { at: Span, role: &'static str, vector: Typed, rank: usize, count: usize }
        message "op expected position attribute of rank smaller than {role} rank"
        also "op expected position attribute of rank no greater than {role} rank"
        at at "its position has {count} entries"
        label vector "`{vector}` has rank {rank}"
        help "give at most {rank}"
        wrong (extract!("1, 3, 0"))
        right (extract!("1, 3"))

    /// A constant position counts from 0 and stays inside its dimension. -1 asks for poison.
    error V0303 ExtractOutside { at: Span, vector: Typed, number: usize, entry: i64, last: i64 }
        message "op expected position attribute #{number} to be a non-negative integer smaller than the corresponding vector dimension or poison (-1)"
        in UNTIL_15 "op expected position attribute #{number} to be a non-negative integer smaller than the corresponding vector dimension"
        at at "entry {number} is {entry}"
        label vector "this is `{vector}`"
        help "it may be from 0 to {last}"
        wrong (extract!("1, 4"))
        right (extract!("1, 3"))

    /// The position uses up the outer dimensions, and the inserted vector fills the rest.
    error V0304 InsertedRank { at: Span, source: Typed, dest: Typed, count: usize, expected: Type }
        message "op expected position attribute rank + source rank to match dest vector rank"
        at at
        label source "this is `{source}`"
        label dest "this is `{dest}`"
        help "a position of length {count} names a `{expected}`"
        wrong (insert!("vector<4xf32>", "1, 0"))
        right (insert!("vector<4xf32>", "1"))

    /// A scalar goes into one lane, whose position has an entry for every dimension.
    error V0305 InsertedScalar { at: Span, source: Typed, dest: Typed, count: usize, expected: Type }
        message "op expected position attribute rank to match the dest vector rank"
        at at
        label source "this is `{source}`"
        label dest "this is `{dest}`"
        help "a position of length {count} names a `{expected}`"
        wrong (insert!("f32", "1"))
        right (insert!("f32", "1, 0"))

    /// A constant position counts from 0 and stays inside its dimension. -1 gives poison.
    error V0306 InsertOutside { at: Span, dest: Typed, number: usize, entry: i64, last: i64 }
        message "op expected position attribute #{number} to be a non-negative integer smaller than the corresponding dest vector dimension"
        at at "entry {number} is {entry}"
        label dest "this is `{dest}`"
        help "it may be from 0 to {last}"
        wrong (insert!("f32", "2, 0"))
        right (insert!("f32", "1, 0"))

    /// A 0-D vector has just one lane, which needs no position.
    error V0307 PositionInScalar { at: Span, vector: Typed }
        message "op expected position to be empty with 0-D vector"
        at at
        label vector "this is `{vector}`"
        help "write `[]`"
        wrong (lane!("%i : index", "vector<f32>"))
        right (lane!("", "vector<f32>"))

    /// A lane of a 1-D vector is named by a value, even when there is only one.
    error V0308 PositionMissing { at: Span, vector: Typed }
        message "op expected position for 1-D vector"
        at at
        label vector "this is `{vector}`"
        help "give a value and its type, as in `[%i : index]`"
        wrong (lane!("", "vector<4xf32>"))
        right (lane!("%i : index", "vector<4xf32>"))

    /// `extractelement` and `insertelement` take at most one position.
    error V0309 LaneOfMatrix { at: Span, vector: Typed, general: &'static str }
        message "op unexpected >1 vector rank"
        at at
        label vector "this is `{vector}`"
        help "`{general}` takes a position in each dimension"
        wrong (lane!("%i : index", "vector<2x4xf32>"))
        right (lane!("%i : index", "vector<8xf32>"))

    /// A scalable vector is cut into parts of equal length, and the position starts one of them.
    error V0310 PartMisaligned { at: Span, role: &'static str, length: u64, below: u64 }
        message "op failed to verify that position is a multiple of the {role} length."
        at at
        help "use a multiple of {length}, such as {below}"
        wrong (part!(2))
        right (part!(4))

    /// From MLIR 22 on, a single lane is extracted and inserted as a scalar, never as a 0-D vector.
    error V0311 PartIs0d { at: Span, role: &'static str, part: Typed, element: Type }
        message "expected a scalar instead of a 0-d vector as the {role}"
        at at
        label part "this is `{part}`"
        help "use `{element}`; `vector.broadcast` makes a 0-D vector of it"
        wrong (in_22!(insert!("vector<f32>", "1, 0")))
        right (in_22!(insert!("f32", "1, 0")))
}
