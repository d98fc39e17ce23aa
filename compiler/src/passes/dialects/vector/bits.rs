//! Bit casts, with the least significant bits in the first lane.

use super::flat::{Lowering, lane_of};
use crate::ir::{Binary, Cast, Lane, Outcome, Value};

pub(super) fn cast(this: &mut Lowering) -> Outcome {
    let (source, lane) = (this.flat_operand(0), lane_of(this.result_type()));
    let (from, to) = (this.shape(source).lane.bits(), lane.bits());
    let common = (1..=from.min(to))
        .rev()
        .find(|&bits| from.is_multiple_of(bits) && to.is_multiple_of(bits))
        .unwrap_or(1);
    let integers = this.bits_of(source);
    let pieces = split(this, integers, common);
    let merged = merge(this, pieces, to);
    let row = this.cast(Cast::Bits, merged, lane);
    this.finish(row)
}

/// Cuts each lane into lanes of `bits`.
fn split(this: &mut Lowering, row: Value, bits: u32) -> Value {
    let (count, length) = (
        i64::from(this.shape(row).lane.bits() / bits),
        this.length(row),
    );
    let mut piece = |number: i64| {
        let shifted = this.with_int(Binary::ShrU, row, number * i64::from(bits));
        this.cast(Cast::Trunc, shifted, Lane::Int(bits))
    };
    let pieces: Vec<_> = (0..count).map(&mut piece).collect();
    let joined = this.join(&pieces);
    this.pick(
        joined,
        (0..length * count).map(|lane| lane % count * length + lane / count),
    )
}

/// Joins adjacent lanes into lanes of `bits`.
fn merge(this: &mut Lowering, row: Value, bits: u32) -> Value {
    let own = i64::from(this.shape(row).lane.bits());
    let (count, length) = (i64::from(bits) / own, this.length(row));
    let mut merged = None;
    for number in 0..count {
        let piece = this.pick(row, (number..length).step_by(count as usize));
        let piece = this.cast(Cast::ExtU, piece, Lane::Int(bits));
        let piece = this.with_int(Binary::Shl, piece, number * own);
        merged = Some(merged.map_or(piece, |merged| this.binary(Binary::Or, merged, piece)));
    }
    merged.unwrap_or(row)
}
