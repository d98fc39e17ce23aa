//! Patterns in legal IR for which both back ends have instructions.

use crate::ir::{Binary, Cast, FloatTest, Ir, Lane, Node, Picks, Value};
use crate::passes::Range;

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
    picks: Picks,
) -> Option<[Value; 2]> {
    let (Node::Cast(Cast::Trunc, low), Node::Cast(Cast::Trunc, high)) =
        (ir.def(first), ir.def(second))
    else {
        return None;
    };
    let is_in_order = (0..)
        .zip(picks.iter())
        .all(|(lane, pick)| pick == Some(lane));
    (is_in_order
        && ir.shape(low) == ir.shape(high)
        && picks.iter().len() == 2 * ir.shape(low).lanes as usize)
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

/// An operation on lanes of 8 or 16 bits, in the form that `narrow-integers` gives it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compound {
    AddUnsigned,
    SubtractUnsigned,
    AddSigned,
    SubtractSigned,
    /// Rounds up.
    Average,
    /// `(a * b + 2^14) >> 15`, which wraps.
    RoundedProduct,
}

/// The sums and differences among these saturate.
pub(super) fn compound(
    ir: Ir,
    operator: Binary,
    left: Value,
    right: Value,
) -> Option<(Compound, [Value; 2])> {
    use Binary::*;
    let shape = ir.shape(left);
    if !matches!(operator, Add | Sub)
        || !shape.is_vector
        || !matches!(shape.lane, Lane::Int(8 | 16))
    {
        return None;
    }
    match (operator, ir.def(left)) {
        (Add, Node::Binary(MinU, first, room)) if ir.beside_constant(room, Xor, -1)? == right => {
            Some((Compound::AddUnsigned, [first, right]))
        }
        (Sub, Node::Binary(MaxU, first, second)) if second == right => {
            Some((Compound::SubtractUnsigned, [first, right]))
        }
        (Sub, Node::Binary(Or, first, second)) => {
            let differing = ir.operands_of(ir.beside_constant(right, ShrU, 1)?, Xor)?;
            (differing == [first, second]).then_some((Compound::Average, differing))
        }
        (_, Node::Binary(MaxS, below, floor)) => {
            let ([first, ceiling], limits) =
                (ir.operands_of(below, MinS)?, Range::signed(shape.lane));
            let (compound, inverse, [to_ceiling, to_floor]) = match operator {
                Add => (Compound::AddSigned, Sub, [MaxS, MinS]),
                _ => (Compound::SubtractSigned, Add, [MinS, MaxS]),
            };
            let leaves_room = |bound, end: i128, part| {
                ir.operands_of(bound, inverse)
                    .is_some_and(|[limit, taken]| {
                        ir.is_constant(limit, end as i64)
                            && ir.beside_constant(taken, part, 0) == Some(right)
                    })
            };
            (leaves_room(ceiling, limits.max, to_ceiling)
                && leaves_room(floor, limits.min, to_floor))
            .then_some((compound, [first, right]))
        }
        (Add, Node::Binary(Shl, high, one))
            if shape.lane.bits() == 16 && ir.is_constant(one, 1) =>
        {
            let mut steps = [(ShrU, 1), (Add, 1), (ShrU, 14)].into_iter();
            let low = steps.try_fold(right, |value, (operator, by)| {
                ir.beside_constant(value, operator, by)
            })?;
            let (factors, is_alike) = (ir.operands_of(high, MulHighS)?, |(a, b)| {
                a == b || ir.constant(a).is_some() && ir.constant(a) == ir.constant(b)
            });
            factors
                .into_iter()
                .zip(ir.operands_of(low, Mul)?)
                .all(is_alike)
                .then_some((Compound::RoundedProduct, factors))
        }
        _ => None,
    }
}

/// An extension of every second or fourth lane of a vector. The wide lanes of the result lie over
/// groups of the narrow ones, so it needs no shuffle.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub source: Value,
    /// Within each group.
    pub position: u32,
    pub is_signed: bool,
}

impl Member {
    pub(super) fn of(ir: Ir, node: &Node, result: Lane) -> Option<Self> {
        let &Node::Cast(cast @ (Cast::ExtS | Cast::ExtU), picked) = node else {
            return None;
        };
        let Node::Shuffle(source, _, picks) = ir.def(picked) else {
            return None;
        };
        let (shape, position) = (ir.shape(source), picks.get(0)?);
        let group = result.bits() / shape.lane.bits();
        let is_regular = (0..)
            .zip(picks.iter())
            .all(|(lane, pick)| pick == Some(lane * group + position));
        (is_regular
            && position < group
            && result.bits() <= 32
            && shape.lane.fills_bytes()
            && picks.iter().len() as u32 * group <= shape.lanes)
            .then_some(Self {
                source,
                position,
                is_signed: cast == Cast::ExtS,
            })
    }

    /// How far to shift the wide lanes left, and then right.
    pub(super) fn shifts(self, ir: Ir, result: Lane) -> [u8; 2] {
        let bits = ir.shape(self.source).lane.bits();
        [
            result.bits() - bits * (self.position + 1),
            result.bits() - bits,
        ]
        .map(|amount| amount as u8)
    }
}
