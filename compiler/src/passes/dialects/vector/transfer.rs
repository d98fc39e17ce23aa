//! `lower-vector-transfers`: a transfer moves a box of memory row by row, and one shuffle takes
//! that box to the order of the vector, or from it.
//!
//! Afterwards there is no transfer, and a lane that is out of bounds touches no memory.
//!
//! ```text
//! %v = transfer_read %m[%i], %pad    =>    %v = maskedload %m[%i], (%i + lane < size of %m), %pad
//! ```

use sylvite_verifier::dialects::memref;
use sylvite_verifier::dialects::vector::{self, Transfer};
use sylvite_verifier::ir::DYNAMIC;
use sylvite_verifier::version::UNTIL_15;

use super::access::{Row, moved};
use super::flat::{Axis, Lowering, axes, coordinates, lane_count, positions};
use crate::ir::{Binary, IntTest, Outcome, PlaceBuf, Type, Value};

pub(super) fn lower(this: &mut Lowering) -> Outcome {
    match this.code() {
        vector::TransferRead::CODE => read(this),
        vector::TransferWrite::CODE => write(this),
        _ => Outcome::Keep,
    }
}

/// One dimension of the box.
#[derive(Clone, Copy)]
struct Side {
    in_memory: usize,
    in_vector: usize,
    size: i64,
    is_in_bounds: bool,
}

/// The dimensions that are not broadcast, in the order of the memref's.
fn sides(this: &Lowering) -> Vec<Side> {
    let transfer = Transfer::of(this.source());
    let side = |in_vector: usize| {
        let (size, is_in_bounds) = (
            this.ty(transfer.vector).shape()[in_vector],
            transfer.in_bounds[in_vector].as_integer() != Some(0),
        );
        Some(Side {
            in_memory: transfer.map.results[in_vector].as_dimension()?,
            in_vector,
            size,
            is_in_bounds,
        })
    };
    let mut sides: Vec<_> = (0..transfer.map.results.len()).filter_map(side).collect();
    sides.sort_by_key(|side| side.in_memory);
    sides
}

/// The types of the vector, and of one element of the memref.
fn types(this: &Lowering) -> (Type, Type) {
    let transfer = Transfer::of(this.source());
    (this.ty(transfer.vector), this.ty(transfer.source).element())
}

/// Takes the lanes of the box, or of a transfer's mask, to where they belong in its vector.
pub(super) fn in_vector_order(this: &mut Lowering, row: Value) -> Value {
    let (sides, (vector, held)) = (sides(this), types(this));
    let in_box = axes(
        &sides
            .iter()
            .map(|side| side.size)
            .chain([lane_count(held)])
            .collect::<Vec<_>>(),
    );
    let stride = |at: usize| {
        sides
            .iter()
            .position(|side| side.in_vector == at)
            .map_or(0, |own| in_box[own].stride)
    };
    let outer = vector.shape()[..vector.rank() - held.rank()]
        .iter()
        .enumerate()
        .map(|(at, &size)| Axis {
            size,
            stride: stride(at),
        });
    this.pick(row, positions(outer.chain(in_box.last().copied())))
}

fn in_memory_order(this: &mut Lowering, row: Value) -> Value {
    let (vector, held) = types(this);
    let in_vector = axes(vector.shape());
    let outer = sides(this)
        .into_iter()
        .map(|side| in_vector[side.in_vector]);
    this.pick(
        row,
        positions(outer.chain([Axis {
            size: lane_count(held),
            stride: 1,
        }])),
    )
}

/// Only in MLIR 15 does a mask follow the order of the vector.
fn mask_in_memory_order(this: &mut Lowering, mask: Value) -> Value {
    let row = this.flat(mask);
    if !this.source().is_in(UNTIL_15) {
        return row;
    }
    let (sides, in_mask) = (sides(this), axes(this.ty(mask).shape()));
    let axis = |side: &Side| {
        in_mask[sides
            .iter()
            .filter(|it| it.in_vector < side.in_vector)
            .count()]
    };
    this.pick(row, positions(sides.iter().map(axis)))
}

/// How many elements there are from the start of the box to the end of a dimension, unless the box
/// is known to fit.
fn room(this: &mut Lowering, origin: &PlaceBuf, side: Side) -> Option<Value> {
    let (start, size) = (
        origin.indices[side.in_memory],
        this.ty(origin.memref).shape()[side.in_memory],
    );
    let fits = |start: u64| size != DYNAMIC && size.saturating_sub(start as i64) >= side.size;
    if side.is_in_bounds || this.ir().constant(start).is_some_and(fits) {
        return None;
    }
    let end = if size == DYNAMIC {
        let dimension = this.index(side.in_memory as i64);
        this.op(memref::Dim::DEF)
            .operands(&[origin.memref, dimension])
            .value(Type::INDEX)
    } else {
        this.index(size)
    };
    Some(this.binary(Binary::Sub, end, start))
}

/// Visits the rows of the box, with their numbers. A row is a single element unless the box's last
/// side runs over adjacent scalars.
fn each_row(this: &mut Lowering, mut visit: impl FnMut(&mut Lowering, Row, i64)) {
    let (transfer, mut outer) = (Transfer::of(this.source()), sides(this));
    let (origin, mask) = (
        PlaceBuf {
            memref: transfer.source,
            indices: transfer.indices.into(),
        },
        transfer.mask,
    );
    let (memref, mask) = (
        this.ty(origin.memref),
        mask.map(|mask| mask_in_memory_order(this, mask)),
    );
    let has_rows = !memref.element().is_vector()
        && memref
            .strides_and_offset()
            .is_some_and(|(strides, _)| strides.last() == Some(&1));
    let inner = outer.pop_if(|side| has_rows && side.in_memory + 1 == memref.rank());
    let (length, inner_room) = (
        inner.map_or(1, |side| side.size),
        inner.and_then(|side| room(this, &origin, side)),
    );
    let rooms: Vec<_> = outer
        .iter()
        .map(|&side| room(this, &origin, side))
        .collect();
    for (number, point) in (0..).zip(coordinates(
        &outer.iter().map(|side| side.size).collect::<Vec<_>>(),
    )) {
        let mut is_inside = None;
        for (room, &step) in rooms.iter().zip(&point) {
            let is_before_end = room.map(|room| this.compare_with(IntTest::Sgt, room, step));
            is_inside = this.both(is_inside, is_before_end);
        }
        let limit = is_inside.map(|is_inside| {
            let (all, none) = (
                inner_room.unwrap_or_else(|| this.index(length)),
                this.index(0),
            );
            this.select(is_inside, all, none)
        });
        let place = moved(
            this,
            &origin,
            outer.iter().map(|side| side.in_memory).zip(point),
        );
        let mask = mask.map(|mask| this.pick(mask, number * length..(number + 1) * length));
        visit(
            this,
            Row {
                place,
                length,
                limit: limit.or(inner_room),
                mask,
            },
            number,
        );
    }
}

fn read(this: &mut Lowering) -> Outcome {
    let (padding, mut rows) = (this.field("padding")[0], Vec::new());
    each_row(this, |this, row, _| {
        rows.push(row.load(this, Some(padding)))
    });
    let joined = this.join(&rows);
    let row = in_vector_order(this, joined);
    this.finish(row)
}

fn write(this: &mut Lowering) -> Outcome {
    let (vector, held) = (this.flat_operand(0), lane_count(types(this).1));
    let lanes = in_memory_order(this, vector);
    each_row(this, |this, row, number| {
        let length = row.length * held;
        let part = this.pick(lanes, number * length..(number + 1) * length);
        row.store(this, part);
    });
    Outcome::Erase
}
