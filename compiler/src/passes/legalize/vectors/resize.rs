//! Changes the width of lanes. Lanes that lie side by side in a register are one lane of twice the
//! width, which saves shuffles.
//!
//! ```text
//! extui (shuffle %v [1, 3, 5, ..])      =>      shrui (bitcast %v), 8
//! ```

use rustc_hash::FxHashMap;

use super::lanewise::constant_lanes;
use super::pieces::{cuts, piece_shape};
use super::{Legalizer, Operation, Source, Split};
use crate::ir::{Binary, Cast, Lane, Node, Operator, Shape, Value, fold};

impl Legalizer<'_> {
    /// Narrows, reinterprets or extends. Where the machine cannot saturate, this truncates.
    pub(super) fn resize(&mut self, cast: Cast, mut split: Split, to: Lane) -> Split {
        while split.lane != to {
            let from = split.lane;
            let next = match from.bits() > 2 * to.bits() {
                true => Lane::Int(from.bits() / 2),
                false => to,
            };
            let step = match Cast::resizing(cast, from, next) {
                step if step.saturates() && !self.has(Operation::Convert(step, next), from) => {
                    Cast::Trunc
                }
                // The next step reads its operand as signed.
                Cast::NarrowU if next != to => Cast::NarrowS,
                step => step,
            };
            split = self.resize_once(step, split, next);
        }
        split
    }

    /// Lane by lane, if the machine cannot do better.
    pub(super) fn saturate(&mut self, cast: Cast, split: Split, to: Lane) -> Split {
        if self.step(split.lane) > 1 && self.has(Operation::Convert(cast, to), split.lane) {
            return self.resize(cast, split, to);
        }
        self.in_pieces(split.len(), 1, |this, cut| {
            let scalar = this.piece(&split, cut);
            this.emit(Node::Cast(cast, scalar), Shape::scalar(to))
        })
    }

    pub(super) fn resize_mask(&mut self, mask: Split, to: Lane) -> Split {
        let narrows = to.bits() < mask.lane.bits() && !mask.is_uniform();
        self.resize(if narrows { Cast::NarrowS } else { Cast::ExtS }, mask, to)
    }

    fn resize_once(&mut self, cast: Cast, split: Split, to: Lane) -> Split {
        let from = split.lane;
        if let Some(lanes) = constant_lanes(&split) {
            let fold = |bits| fold::lanewise(Operator::Cast(cast), from, to, &[bits]);
            let lanes = lanes.into_iter().filter_map(fold);
            return Split::constant(Shape::vector(to, split.len()), lanes);
        }
        if split.is_uniform() {
            let scalar = self.piece(&split, 0..1);
            let scalar = self.emit(Node::Cast(cast, scalar), Shape::scalar(to));
            return self.join(&vec![scalar; split.len()]);
        }
        let has_pairs = split.len() >= 2 * self.step(from);
        match cast {
            Cast::ExtS | Cast::ExtU => self.extend(cast, &split, to),
            Cast::NarrowS | Cast::NarrowU => self.pack(cast, &split, to),
            Cast::Trunc
                if self.has(Operation::Permute, to)
                    && let Some(halves) = self.low_halves_in_place(&split, to) =>
            {
                halves
            }
            Cast::Trunc if has_pairs && self.has(Operation::Convert(Cast::NarrowU, to), from) => {
                let low_halves = self.with_constant(Binary::And, split, to.mask());
                self.pack(Cast::NarrowU, &low_halves, to)
            }
            Cast::Trunc if self.has(Operation::Regroup, from) => self.low_halves(&split, to),
            _ => self.map(&[split], to, |pieces| Node::Cast(cast, pieces[0])),
        }
    }

    /// The same bytes of a piece, as other lanes.
    pub(super) fn regroup(&mut self, piece: Value, lane: Lane) -> Value {
        let lanes = self.rw.shape(piece).bytes() / lane.bytes() as usize;
        self.rw
            .build(Node::Regroup(piece), Shape::vector(lane, lanes))
    }

    /// Narrows two registers at a time.
    fn pack(&mut self, cast: Cast, split: &Split, to: Lane) -> Split {
        let step = self.step(split.lane);
        self.in_pieces(split.len(), 2 * step, |this, cut| {
            let shape = piece_shape(to, cut.len());
            if cut.len() <= step {
                let piece = this.piece(split, cut);
                return this.emit(Node::Cast(cast, piece), shape);
            }
            let low = this.piece(split, cut.start..cut.start + step);
            let high = this.piece(split, cut.start + step..cut.end);
            this.rw.build(Node::Pack(cast, low, high), shape)
        })
    }

    /// Leaves the lanes where they are, for whatever uses them to shuffle.
    fn low_halves(&mut self, split: &Split, to: Lane) -> Split {
        let mut sources = Vec::with_capacity(split.len());
        for cut in cuts(split.len(), self.step(split.lane)) {
            let lanes = cut.len() as u32;
            let piece = self.piece(split, cut);
            if lanes == 1 {
                sources.push(Source::Scalar(self.rw.cast(Cast::Trunc, piece, to)));
            } else {
                let halves = self.regroup(piece, to);
                sources.extend((0..lanes).map(|lane| Source::Lane(halves, 2 * lane)));
            }
        }
        Split {
            lane: to,
            sources: sources.into(),
        }
    }

    /// The same, without first bringing the lanes together, so that one shuffle does both.
    fn low_halves_in_place(&mut self, split: &Split, to: Lane) -> Option<Split> {
        let mut regrouped = FxHashMap::default();
        let sources = split.sources.iter().map(|&source| {
            let Source::Lane(whole, lane) = source else {
                return None;
            };
            let halves = *regrouped
                .entry(whole)
                .or_insert_with(|| self.regroup(whole, to));
            Some(Source::Lane(halves, 2 * lane))
        });
        Some(Split {
            lane: to,
            sources: sources.collect::<Option<_>>()?,
        })
    }

    fn extend(&mut self, cast: Cast, split: &Split, to: Lane) -> Split {
        self.in_pieces(split.len(), self.step(to), |this, cut| {
            let shape = piece_shape(to, cut.len());
            this.extend_in_place(cast, &split.sources[cut.clone()], shape)
                .unwrap_or_else(|| {
                    let piece = this.piece(split, cut);
                    this.rw.build(Node::Cast(cast, piece), shape)
                })
        })
    }

    /// Extends every second or fourth lane of a register, over the lanes beside it.
    fn extend_in_place(&mut self, cast: Cast, sources: &[Source], to: Shape) -> Option<Value> {
        let Source::Lane(whole, position) = sources[0] else {
            return None;
        };
        let from = self.rw.shape(whole).lane;
        let group = to.lane.bits() / from.bits();
        let is_in_place = |(lane, &source)| source == Source::Lane(whole, lane * group + position);
        let is_cheap = to.is_vector && to.lane.bits() <= 32 && self.has(Operation::Regroup, from);
        if !is_cheap || position >= group || !(0..).zip(sources).all(is_in_place) {
            return None;
        }
        let groups = self.regroup(whole, to.lane);
        let first: Vec<_> = (0..to.lanes).map(|lane| Some((groups, lane))).collect();
        let groups = self.rw.pick_lanes(&first, to);
        if position == 0 && cast == Cast::ExtU {
            return Some(self.rw.with_int(Binary::And, groups, from.mask() as i64));
        }
        let above = from.bits() * (group - position - 1);
        let raised = self.rw.with_int(Binary::Shl, groups, above.into());
        let down = match cast {
            Cast::ExtS => Binary::ShrS,
            _ => Binary::ShrU,
        };
        Some((self.rw).with_int(down, raised, (to.lane.bits() - from.bits()).into()))
    }
}
