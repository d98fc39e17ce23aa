//! Patterns in legal IR for which both back ends have instructions.

use crate::passes::node::{Binary, Cast, FloatTest, Ir, Lane, Node, Place, Value};
use crate::passes::{Range, split_offset};

/// How an instruction that packs signed lanes into half their width may do a truncation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Packing {
    SaturateSigned,
    SaturateUnsigned,
    /// The upper halves must be cleared first.
    Wrap,
}

/// How to truncate `values` to `lane`, and what to pack: clamps that the instruction does are left out.
pub(super) fn packing<const N: usize>(
    ir: Ir,
    values: [Value; N],
    lane: Lane,
) -> (Packing, [Value; N]) {
    let ranges = values.map(|value| Range::of(ir, value));
    for (packing, limits) in [
        (Packing::SaturateUnsigned, Range::unsigned(lane)),
        (Packing::SaturateSigned, Range::signed(lane)),
    ] {
        if ranges.iter().all(|range| range.is_within(limits)) {
            return (
                packing,
                values.map(|value| without_clamps(ir, value, limits)),
            );
        }
    }
    (Packing::Wrap, values)
}

fn without_clamps(ir: Ir, value: Value, limits: Range) -> Value {
    let Node::Binary(operator, left, right) = ir.def(value) else {
        return value;
    };
    let bound = ir
        .constant(right)
        .map(|bits| i128::from(ir.shape(right).lane.signed(bits)));
    match operator {
        Binary::MinS if bound == Some(limits.max) => without_clamps(ir, left, limits),
        Binary::MaxS if bound == Some(limits.min) => without_clamps(ir, left, limits),
        Binary::MinU if bound == Some(limits.max) && Range::of(ir, left).min >= 0 => {
            without_clamps(ir, left, limits)
        }
        _ => value,
    }
}

/// For a shuffle that lays two truncations end to end, their operands.
pub(super) fn truncated_pair(
    ir: Ir,
    first: Value,
    second: Value,
    picks: &[Option<u32>],
) -> Option<[Value; 2]> {
    let (Node::Cast(Cast::Trunc, low), Node::Cast(Cast::Trunc, high)) =
        (ir.def(first), ir.def(second))
    else {
        return None;
    };
    let is_in_order = (0..).zip(picks).all(|(lane, &pick)| pick == Some(lane));
    (is_in_order
        && ir.shape(low) == ir.shape(high)
        && picks.len() == 2 * ir.shape(low).lanes as usize)
        .then_some([low, high])
}

/// The comparison behind a mask, looking through its trip as integers.
pub(super) fn condition(ir: Ir, mask: Value) -> Node {
    match ir.def(mask) {
        Node::Cast(Cast::Trunc, lanes)
            if let Node::Cast(Cast::ExtS, inner) = ir.def(lanes)
                && ir.shape(inner) == ir.shape(mask) =>
        {
            ir.def(inner)
        }
        node => node,
    }
}

/// Whether a `select` is `a < b ? a : b` (true) or `a > b ? a : b` (false) on floats.
pub(super) fn picks_lesser(ir: Ir, mask: Value, then: Value, otherwise: Value) -> Option<bool> {
    let Node::CompareFloats(test @ (FloatTest::Olt | FloatTest::Ogt), left, right) =
        condition(ir, mask)
    else {
        return None;
    };
    let is_straight = (left, right) == (then, otherwise);
    (is_straight || (right, left) == (then, otherwise))
        .then_some(is_straight == (test == FloatTest::Olt))
}

/// The last index of an access whose elements have this size, as a value and a count of bytes.
pub(super) fn displaced_index(ir: Ir, place: &Place, element_bytes: u32) -> (Option<Value>, i32) {
    let Some(&last) = place.indices.last() else {
        return (None, 0);
    };
    let (variable, offset) = split_offset(ir, last);
    let bytes = offset
        .checked_mul(element_bytes.into())
        .and_then(|bytes| i32::try_from(bytes).ok());
    // Half the range is left for what a back end may add.
    bytes
        .filter(|bytes| bytes.unsigned_abs() < 1 << 30)
        .map_or((Some(last), 0), |bytes| (variable, bytes))
}
