//! `lower-vector-reductions`: reductions and scans become arithmetic on slices.
//!
//! Afterwards no op combines the lanes of a vector with each other.
//!
//! ```text
//! %s = vector.multi_reduction <add>, %m, %acc [0]    =>    %s = (%acc + row 0 of %m) + row 1 of %m
//! ```

use sylvite_verifier::dialects::{arith, vector};

use super::flat::{Axis, Lowering, axes, lane_of, positions};
use crate::ir::{Binary, Lane, Node, Outcome, Shape, Value};

pub(super) fn lower(this: &mut Lowering) -> Outcome {
    match this.code() {
        vector::Reduction::CODE => reduction(this),
        vector::MultiReduction::CODE => multi_reduction(this),
        vector::Scan::CODE => scan(this),
        _ => Outcome::Keep,
    }
}

/// The operator for a combining kind, if the kind suits the lane.
pub(super) fn operator(kind: &str, lane: Lane) -> Option<Binary> {
    Some(match (kind, lane.is_float()) {
        ("add", true) => Binary::FAdd,
        ("mul", true) => Binary::FMul,
        ("minnumf", true) => Binary::MinNum,
        ("maxnumf", true) => Binary::MaxNum,
        ("minimumf", true) => Binary::Minimum,
        ("maximumf", true) => Binary::Maximum,
        ("add", false) => Binary::Add,
        ("mul", false) => Binary::Mul,
        ("minui", false) => Binary::MinU,
        ("minsi", false) => Binary::MinS,
        ("maxui", false) => Binary::MaxU,
        ("maxsi", false) => Binary::MaxS,
        ("and", false) => Binary::And,
        ("or", false) => Binary::Or,
        ("xor", false) => Binary::Xor,
        _ => return None,
    })
}

/// The operator with which the op combines lanes.
pub(super) fn combiner(this: &Lowering) -> Binary {
    operator(vector::kind_of(this.source()), lane_of(this.result_type()))
        .expect("an unsuitable kind is an obstacle")
}

/// A row with the lanes that a mask leaves out changed to a value that `operator` ignores.
pub(super) fn neutralised(this: &mut Lowering, operator: Binary, row: Value, mask: Value) -> Value {
    let shape = this.shape(row);
    let neutral = this.splat(shape, operator.neutral_bits(shape.lane));
    this.select(mask, row, neutral)
}

/// Folds a row into a row of one lane. Float sums and products go from left to right, since any
/// other order would round differently.
pub(super) fn fold(
    this: &mut Lowering,
    operator: Binary,
    mut row: Value,
    start: Option<Value>,
    may_reorder: bool,
) -> Value {
    if matches!(operator, Binary::FAdd | Binary::FMul) && !may_reorder {
        let scalar = Shape::scalar(this.shape(row).lane);
        let mut total = match start {
            Some(start) => this.build(Node::Extract(start, 0), scalar),
            None => this.splat(
                scalar,
                scalar
                    .lane
                    .float_bits(if operator == Binary::FAdd { 0.0 } else { 1.0 }),
            ),
        };
        for lane in 0..this.shape(row).lanes {
            let next = this.build(Node::Extract(row, lane), scalar);
            total = this.binary(operator, total, next);
        }
        return this.repeated(total, 1);
    }
    let mut total = start;
    loop {
        let length = this.length(row);
        if length % 2 == 1 {
            let last = this.pick(row, [length - 1]);
            let sum = total.map_or(last, |total| this.binary(operator, total, last));
            if length == 1 {
                return sum;
            }
            total = Some(sum);
        }
        let (low, high) = (
            this.pick(row, 0..length / 2),
            this.pick(row, length / 2..length / 2 * 2),
        );
        row = this.binary(operator, low, high);
    }
}

fn reduction(this: &mut Lowering) -> Outcome {
    let flags = this
        .source()
        .attribute("fastmath")
        .and_then(|flags| arith::FAST_MATH.value_in(flags));
    let may_reorder = flags
        .zip(arith::FAST_MATH.value_of("reassoc"))
        .is_some_and(|(flags, reassoc)| flags & reassoc != 0);
    let (row, start) = (
        this.flat_operand(0),
        this.field("acc").first().map(|&acc| this.flat(acc)),
    );
    let total = fold(this, combiner(this), row, start, may_reorder);
    this.finish(total)
}

/// The axes of the first operand that are among `dimensions`, and the others.
fn split_axes(this: &Lowering, dimensions: &[i64]) -> [Vec<Axis>; 2] {
    let all = axes(this.operand_shape(0));
    [true, false].map(|wanted| {
        (0..)
            .zip(&all)
            .filter(|(at, _)| dimensions.contains(at) == wanted)
            .map(|(_, &axis)| axis)
            .collect()
    })
}

fn multi_reduction(this: &mut Lowering) -> Outcome {
    let [slices, lanes] = split_axes(this, &this.integers("reduction_dims")).map(positions);
    let (operator, source, mut total) =
        (combiner(this), this.flat_operand(0), this.flat_operand(1));
    if lanes.len() == 1 {
        total = fold(this, operator, source, Some(total), false);
    } else {
        for start in slices {
            let slice = this.slice(source, start, &lanes);
            total = this.binary(operator, total, slice);
        }
    }
    this.finish(total)
}

fn scan(this: &mut Lowering) -> Outcome {
    let [slices, lanes] = split_axes(this, &[this.integer("reduction_dim")]).map(positions);
    let (operator, source) = (combiner(this), this.flat_operand(0));
    // As in MLIR, an inclusive scan ignores its initial value.
    let (mut total, rest) = match this.integer("inclusive") {
        0 => (this.flat_operand(1), &slices[..slices.len() - 1]),
        _ => (this.slice(source, 0, &lanes), &slices[1..]),
    };
    let mut totals = vec![total];
    for &start in rest {
        let slice = this.slice(source, start, &lanes);
        total = this.binary(operator, total, slice);
        totals.push(total);
    }
    let mut picks = vec![0; slices.len() * lanes.len()];
    for (joined, at) in (0..).zip(
        slices
            .iter()
            .flat_map(|start| lanes.iter().map(move |lane| start + lane)),
    ) {
        picks[at as usize] = joined;
    }
    let joined = this.join(&totals);
    let scanned = this.pick(joined, picks);
    this.finish_all(&[scanned, total])
}
