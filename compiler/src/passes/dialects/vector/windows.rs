//! Reads and replaces a box of a vector: positions, slices and shares, constant or not.

use sylvite_verifier::dialects::vector;
use sylvite_verifier::ir::DYNAMIC;

use super::flat::{Axis, Lowering, axes, lane_count, lane_of, positions};
use crate::ir::{Binary, Cast, IntTest, Lane, Outcome, Shape, Value};

/// A box that starts at a constant place, and that some operands then move.
struct Window {
    start: i64,
    axes: Vec<Axis>,
    /// Each operand counts steps along an axis, whose size is the number of places that it may name.
    moves: Vec<(Value, Axis)>,
}

pub(super) fn lower(this: &mut Lowering) -> Outcome {
    let is_insertion = match this.code() {
        vector::Insert::CODE
        | vector::InsertElement::CODE
        | vector::InsertMap::CODE
        | vector::InsertStridedSlice::CODE
        | vector::ScalableInsert::CODE => true,
        vector::Extract::CODE
        | vector::ExtractElement::CODE
        | vector::ExtractMap::CODE
        | vector::ExtractStridedSlice::CODE
        | vector::ScalableExtract::CODE => false,
        _ => return Outcome::Keep,
    };
    let (part, whole) = if is_insertion {
        (this.operand_shape(0), this.operand_shape(1))
    } else {
        (this.result_type().shape(), this.operand_shape(0))
    };
    let window = match this.code() {
        vector::Extract::CODE | vector::Insert::CODE => at_position(
            whole,
            &this.integers("static_position"),
            &this.field("dynamic_position"),
        ),
        vector::ExtractElement::CODE | vector::InsertElement::CODE => {
            at_position(whole, &vec![DYNAMIC; whole.len()], &this.field("position"))
        }
        vector::ExtractMap::CODE | vector::InsertMap::CODE => {
            Some(share(whole, part, &this.field("ids")))
        }
        vector::ScalableExtract::CODE | vector::ScalableInsert::CODE => {
            at_offsets(whole, part, &[this.integer("pos")])
        }
        _ => at_offsets(whole, part, &this.integers("offsets")),
    };
    let row = match window {
        Some(window) if is_insertion => insert(this, &window),
        Some(window) => extract(this, &window),
        // The result is poison, which may be anything.
        None => {
            let result = this.result_type();
            this.splat(
                Shape::vector(lane_of(result), lane_count(result) as usize),
                0,
            )
        }
    };
    this.finish(row)
}

fn at_position(whole: &[i64], position: &[i64], operands: &[Value]) -> Option<Window> {
    let mut outer = axes(whole);
    let mut window = Window {
        start: 0,
        axes: outer.split_off(position.len()),
        moves: Vec::new(),
    };
    for (&entry, axis) in position.iter().zip(outer) {
        match entry {
            DYNAMIC => window.moves.push((operands[window.moves.len()], axis)),
            0.. => window.start += entry * axis.stride,
            _ => return None,
        }
    }
    Some(window)
}

fn at_offsets(whole: &[i64], part: &[i64], offsets: &[i64]) -> Option<Window> {
    let mut axes = axes(whole);
    let sizes = [&vec![1; whole.len() - part.len()], part].concat();
    let mut start = 0;
    for (at, axis) in axes.iter_mut().enumerate() {
        let offset = offsets.get(at).copied().unwrap_or(0);
        start += (0..=axis.size - sizes[at])
            .contains(&offset)
            .then(|| offset * axis.stride)?;
        axis.size = sizes[at];
    }
    Some(Window {
        start,
        axes,
        moves: Vec::new(),
    })
}

fn share(whole: &[i64], part: &[i64], ids: &[Value]) -> Window {
    let pairs = || axes(whole).into_iter().zip(part.iter().copied());
    let shared = pairs()
        .filter(|&(axis, size)| axis.size != size)
        .map(|(axis, size)| Axis {
            size: axis.size / size,
            stride: axis.stride * size,
        });
    Window {
        start: 0,
        axes: pairs().map(|(axis, size)| Axis { size, ..axis }).collect(),
        moves: ids.iter().copied().zip(shared).collect(),
    }
}

const PLACE: Lane = Lane::Int(32);

/// How far the operands move the window, if it has any.
fn displacement(this: &mut Lowering, window: &Window) -> Option<Value> {
    let mut total = None;
    for &(steps, axis) in &window.moves {
        let steps = this.resize(Cast::ExtU, steps, PLACE);
        let distance = if axis.stride == 1 {
            steps
        } else {
            this.with_int(Binary::Mul, steps, axis.stride)
        };
        total = Some(total.map_or(distance, |total| this.binary(Binary::Add, total, distance)));
    }
    total
}

fn extract(this: &mut Lowering, window: &Window) -> Value {
    let (whole, lanes) = (this.flat_operand(0), positions(window.axes.iter().copied()));
    let mut chosen = this.slice(whole, window.start, &lanes);
    if let Some(wanted) = displacement(this, window) {
        for &moved in &positions(window.moves.iter().map(|&(_, axis)| axis))[1..] {
            let (is_wanted, candidate) = (
                this.compare_with(IntTest::Eq, wanted, moved),
                this.slice(whole, window.start + moved, &lanes),
            );
            chosen = this.select(is_wanted, candidate, chosen);
        }
    }
    chosen
}

fn insert(this: &mut Lowering, window: &Window) -> Value {
    let (part, whole, lanes) = (
        this.flat_operand(0),
        this.flat_operand(1),
        positions(window.axes.iter().copied()),
    );
    let length = this.length(whole);
    // The part goes to every place where the window may be, and each lane notes which place it is in.
    let (mut picks, mut places): (Vec<_>, _) = ((0..length).collect(), vec![-1; length as usize]);
    for moved in positions(window.moves.iter().map(|&(_, axis)| axis)) {
        for (own, lane) in (0..).zip(&lanes) {
            let at = (window.start + moved + lane) as usize;
            (picks[at], places[at]) = (length + own, moved);
        }
    }
    let everywhere = this.pick_from_both(whole, part, picks);
    let Some(wanted) = displacement(this, window) else {
        return everywhere;
    };
    let (places, wanted) = (this.constants(PLACE, places), this.repeated(wanted, length));
    let is_wanted = this.compare(IntTest::Eq, places, wanted);
    this.select(is_wanted, everywhere, whole)
}
