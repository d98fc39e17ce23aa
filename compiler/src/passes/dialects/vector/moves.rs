//! `lower-vector-moves`: ops that only move lanes become shuffles.
//!
//! Afterwards the only rearrangements are shuffles of flat vectors, and extracts and inserts of one lane.
//!
//! ```text
//! %r = vector.extract %m[1] : vector<2x3xf32>    =>    %r = vector.shuffle %m, %m [3, 4, 5]
//! ```

use super::flat::{Axis, Lowering, axes, lane_count, positions};
use super::{bits, windows};
use crate::ir::Outcome;
use sylvite_verifier::dialects::vector;

pub(super) fn lower(this: &mut Lowering) -> Outcome {
    match this.code() {
        vector::Broadcast::CODE if this.ty(this.operand(0)).is_vector() => broadcast(this),
        vector::Transpose::CODE => {
            let source = axes(this.operand_shape(0));
            rearrange(
                this,
                positions(
                    this.integers("permutation")
                        .into_iter()
                        .map(|from| source[from as usize]),
                ),
            )
        }
        vector::FlatTranspose::CODE => {
            let (rows, columns) = (this.integer("rows"), this.integer("columns"));
            rearrange(
                this,
                positions([
                    Axis {
                        size: rows,
                        stride: 1,
                    },
                    Axis {
                        size: columns,
                        stride: rows,
                    },
                ]),
            )
        }
        vector::Shuffle::CODE => {
            let row: i64 = this.result_type().shape()[1..].iter().product();
            rearrange_both(
                this,
                this.integers("mask")
                    .into_iter()
                    .flat_map(|picked| picked * row..(picked + 1) * row),
            )
        }
        vector::Interleave::CODE => {
            let half = lane_count(this.result_type()) / 2;
            rearrange_both(this, (0..half).flat_map(|lane| [lane, half + lane]))
        }
        vector::Deinterleave::CODE => {
            let (source, half) = (this.flat_operand(0), lane_count(this.result_type()));
            let halves =
                [0, 1].map(|parity| this.pick(source, (0..half).map(|lane| 2 * lane + parity)));
            this.finish_all(&halves)
        }
        vector::ToElements::CODE => {
            let source = this.flat_operand(0);
            let lanes: Vec<_> = (0..this.length(source))
                .map(|lane| this.pick(source, [lane]))
                .collect();
            this.finish_all(&lanes)
        }
        vector::BitCast::CODE => bits::cast(this),
        _ => windows::lower(this),
    }
}

fn rearrange(this: &mut Lowering, picks: Vec<i64>) -> Outcome {
    let source = this.flat_operand(0);
    let row = this.pick(source, picks);
    this.finish(row)
}

fn rearrange_both(this: &mut Lowering, picks: impl Iterator<Item = i64>) -> Outcome {
    let (first, second) = (this.flat_operand(0), this.flat_operand(1));
    let row = this.pick_from_both(first, second, picks);
    this.finish(row)
}

fn broadcast(this: &mut Lowering) -> Outcome {
    let (source, result) = (axes(this.operand_shape(0)), this.result_type().shape());
    let added = result.len() - source.len();
    let stride = |at: usize| {
        at.checked_sub(added)
            .map(|own| source[own])
            .filter(|axis| axis.size > 1)
            .map_or(0, |axis| axis.stride)
    };
    rearrange(
        this,
        positions(result.iter().enumerate().map(|(at, &size)| Axis {
            size,
            stride: stride(at),
        })),
    )
}
