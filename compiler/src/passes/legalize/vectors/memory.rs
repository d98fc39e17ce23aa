//! Legalises loads and stores. None of the pieces touches an element that the whole did not.

use super::pieces::{BLOCK_BYTES, cuts, mask_lane, piece_shape};
use super::{Legalizer, Operation, Source, Split};
use crate::ir::{Binary, Cast, Lane, Node, PlaceBuf, Shape, Value};

use crate::passes::split_offset;

const OFFSET: Lane = Lane::Int(32);

impl Legalizer<'_> {
    fn advance(&mut self, place: &PlaceBuf, elements: i64) -> PlaceBuf {
        let mut place = place.clone();
        if let Some(last) = place.indices.last_mut() {
            *last = self.rw.with_int(Binary::Add, *last, elements);
        }
        place
    }

    /// The place of one lane of an access.
    fn place_of_lane(&mut self, place: &PlaceBuf, offsets: Option<Value>, lane: usize) -> PlaceBuf {
        let Some(offsets) = offsets else {
            return self.advance(place, lane as i64);
        };
        let offset = self.scalar(offsets, lane);
        if let Some(bits) = self.rw.ir().constant(offset) {
            return self.advance(place, self.rw.shape(offset).lane.signed(bits));
        }
        let mut place = place.clone();
        if let Some(last) = place.indices.last_mut() {
            let offset = self.rw.resize(Cast::ExtS, offset, Lane::Index);
            let (variable, constant) = split_offset(self.rw.ir(), *last);
            let sum = variable.map_or(offset, |variable| {
                self.rw.binary(Binary::Add, variable, offset)
            });
            *last = self.rw.with_int(Binary::Add, sum, constant);
        }
        place
    }

    /// It is cut to suit its users, so that, for one, each piece extends straight from memory.
    pub(super) fn load(&mut self, place: &PlaceBuf, shape: Shape, demand: Option<u32>) -> Split {
        let total = shape.lanes as usize;
        let step = self
            .step(shape.lane)
            .min(1 << demand.unwrap_or(u32::MAX).min(shape.lanes).ilog2());
        let mut sources = Vec::with_capacity(total);
        let mut lane = shape.lane;
        while sources.len() < total {
            // What is left over is one more load, which may overlap the one before.
            let lanes = step.min((total - sources.len()).next_power_of_two());
            let start = sources.len().min(total - lanes);
            let place = self.advance(place, start as i64);
            let piece = self.rw.load(&place, piece_shape(shape.lane, lanes));
            let piece = if lanes == 1 {
                self.of_scalars(&[piece])
            } else {
                self.join(&[piece])
            };
            sources.extend_from_slice(&piece.sources[sources.len() - start..]);
            lane = piece.lane;
        }
        Split {
            lane,
            sources: sources.into(),
        }
    }

    pub(super) fn store(&mut self, value: Value, place: &PlaceBuf) {
        let split = self.split(value);
        for cut in cuts(split.len(), self.step(self.rw.shape(value).lane)) {
            let place = self.advance(place, cut.start as i64);
            let piece = if cut.len() == 1 {
                self.scalar(value, cut.start)
            } else {
                self.piece(&split, cut)
            };
            self.rw.store(piece, &place);
        }
    }

    fn is_all_true(&self, mask: Value) -> bool {
        self.split(mask)
            .sources
            .iter()
            .all(|source| matches!(source, Source::Constant(bits) if *bits != 0))
    }

    /// Whether every piece of such a vector can be one access of this kind.
    fn can_access(&self, operation: Operation, shape: Shape) -> bool {
        let fewest_bytes = match operation {
            // A shorter one is no faster than its lanes.
            Operation::Gather => 2 * BLOCK_BYTES,
            _ if self.has(Operation::ShortMaskedAccess, shape.lane) => {
                2 * shape.lane.bytes() as usize
            }
            _ => BLOCK_BYTES,
        };
        self.step(shape.lane) > 1
            && shape.bytes().is_multiple_of(fewest_bytes)
            && self.has(operation, shape.lane)
    }

    pub(super) fn masked_load(
        &mut self,
        place: &PlaceBuf,
        offsets: Option<Value>,
        mask: Value,
        fallback: Value,
    ) -> Split {
        let shape = self.rw.shape(fallback);
        let (total, step) = (shape.lanes as usize, self.step(shape.lane));
        let is_computed = |offsets| matches!(self.split(offsets).sources[0], Source::Lane(..));
        match (offsets, self.is_all_true(mask)) {
            (None, true) => self.load(place, shape, None),
            (None, false) if self.can_access(Operation::MaskedAccess, shape) => {
                let (mask, fallback) = (
                    self.resize_mask(self.split(mask), mask_lane(shape.lane)),
                    self.split(fallback),
                );
                self.in_pieces(total, step, |this, cut| {
                    let place = this.advance(place, cut.start as i64);
                    let (mask, fallback) =
                        (this.piece(&mask, cut.clone()), this.piece(&fallback, cut));
                    let mask = this.as_condition(mask);
                    this.rw.build(
                        Node::MaskedLoad {
                            place: place.as_place(),
                            offsets: None,
                            mask,
                            fallback,
                        },
                        this.rw.shape(fallback),
                    )
                })
            }
            (Some(offsets), true)
                if self.rw.shape(offsets).lane == OFFSET
                    && is_computed(offsets)
                    && self.can_access(Operation::Gather, shape) =>
            {
                let offsets = self.split(offsets);
                self.in_pieces(total, step, |this, cut| {
                    let shape = Shape::vector(shape.lane, cut.len());
                    let offsets = Some(this.piece(&offsets, cut));
                    let (mask, fallback) = (
                        this.rw.splat(shape.with(Lane::BOOL), 1),
                        this.rw.splat(shape, 0),
                    );
                    this.rw.build(
                        Node::MaskedLoad {
                            place: place.as_place(),
                            offsets,
                            mask,
                            fallback,
                        },
                        shape,
                    )
                })
            }
            _ if step > 1 => self.in_pieces(
                total,
                step.min(BLOCK_BYTES / shape.lane.bytes() as usize),
                |this, cut| {
                    // Inserting each lane at once keeps few addresses in registers.
                    let (first, shape) = (
                        this.load_lane(place, offsets, mask, fallback, cut.start),
                        piece_shape(shape.lane, cut.len()),
                    );
                    let start = this
                        .rw
                        .pick_lanes(&vec![Some((first, 0)); cut.len()], shape);
                    (1..)
                        .zip(cut.skip(1))
                        .fold(start, |vector, (position, lane)| {
                            let scalar = this.load_lane(place, offsets, mask, fallback, lane);
                            this.rw.build(Node::Insert(scalar, vector, position), shape)
                        })
                },
            ),
            _ => {
                let scalars: Vec<_> = (0..total)
                    .map(|lane| self.load_lane(place, offsets, mask, fallback, lane))
                    .collect();
                self.of_scalars(&scalars)
            }
        }
    }

    fn load_lane(
        &mut self,
        place: &PlaceBuf,
        offsets: Option<Value>,
        mask: Value,
        fallback: Value,
        lane: usize,
    ) -> Value {
        let shape = Shape::scalar(self.rw.shape(fallback).lane);
        let place = self.place_of_lane(place, offsets, lane);
        match self.split(mask).sources[lane] {
            Source::Constant(0) => self.scalar(fallback, lane),
            Source::Constant(_) => self.rw.load(&place, shape),
            _ => {
                let (is_set, fallback) = (self.scalar(mask, lane), self.scalar(fallback, lane));
                self.rw
                    .when(is_set, Some(fallback), |rw| Some(rw.load(&place, shape)))
                    .unwrap_or(fallback)
            }
        }
    }

    pub(super) fn masked_store(
        &mut self,
        value: Value,
        place: &PlaceBuf,
        offsets: Option<Value>,
        mask: Value,
    ) {
        let shape = self.rw.shape(value);
        if offsets.is_none() && self.is_all_true(mask) {
            return self.store(value, place);
        }
        if offsets.is_none() && self.can_access(Operation::MaskedAccess, shape) {
            let (mask, split) = (
                self.resize_mask(self.split(mask), mask_lane(shape.lane)),
                self.split(value),
            );
            for cut in cuts(split.len(), self.step(shape.lane)) {
                let place = self.advance(place, cut.start as i64);
                let (mask, value) = (self.piece(&mask, cut.clone()), self.piece(&split, cut));
                let mask = self.as_condition(mask);
                self.rw.perform(Node::MaskedStore {
                    value,
                    place: place.as_place(),
                    offsets: None,
                    mask,
                });
            }
            return;
        }
        for (lane, &source) in self
            .split(mask)
            .sources
            .iter()
            .enumerate()
            .filter(|(_, source)| **source != Source::Constant(0))
        {
            let scalar = self.scalar(value, lane);
            let place = self.place_of_lane(place, offsets, lane);
            if let Source::Constant(_) = source {
                self.rw.store(scalar, &place);
                continue;
            }
            let is_set = self.scalar(mask, lane);
            self.rw.when(is_set, None, |rw| {
                rw.store(scalar, &place);
                None
            });
        }
    }
}
