//! Cuts vectors into pieces, and brings lanes together in a register when an op needs them.

use std::ops::Range;

use super::{Legalizer, Operation, Source, Split};
use crate::ir::{Cast, Lane, Node, Shape, Value};

/// Most machines shuffle cheaply within each part of a register that has this size.
pub(super) const BLOCK_BYTES: usize = 16;

/// Runs of `step` lanes, and then shorter powers of two.
pub(super) fn cuts(total: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    let from = move |start: usize| {
        (start < total).then(|| start..start + step.min(1 << (total - start).ilog2()))
    };
    std::iter::successors(from(0), move |previous| from(previous.end))
}

pub(super) fn piece_shape(lane: Lane, lanes: usize) -> Shape {
    if lanes == 1 {
        Shape::scalar(lane)
    } else {
        Shape::vector(lane, lanes)
    }
}

/// The integers that hold a mask for lanes of this kind.
pub(super) fn mask_lane(lane: Lane) -> Lane {
    Lane::Int(lane.bytes() * 8)
}

/// How lanes are held when nothing suggests otherwise.
pub(super) fn held_as(lane: Lane) -> Lane {
    if lane == Lane::BOOL {
        mask_lane(lane)
    } else {
        lane
    }
}

impl Split {
    /// `lanes` may be one value for all.
    pub(super) fn constant(
        shape: Shape,
        lanes: impl IntoIterator<Item = u64, IntoIter: Clone>,
    ) -> Self {
        let lane = held_as(shape.lane);
        let held = |bits: u64| Source::Constant(shape.lane.signed(bits) as u64 & lane.mask());
        Self {
            lane,
            sources: lanes
                .into_iter()
                .map(held)
                .cycle()
                .take(shape.lanes as usize)
                .collect(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.sources.len()
    }

    /// Whether no lane is in a vector.
    pub(super) fn is_scalarized(&self) -> bool {
        !self
            .sources
            .iter()
            .any(|source| matches!(source, Source::Lane(..)))
    }

    /// Whether every lane is the same scalar or constant.
    pub(super) fn is_uniform(&self) -> bool {
        !matches!(self.sources[0], Source::Lane(..))
            && self.sources.iter().all(|&source| source == self.sources[0])
    }
}

impl Legalizer<'_> {
    /// How many such lanes a register holds.
    pub(super) fn step(&self, lane: Lane) -> usize {
        if lane.fills_bytes() {
            (self.machine.bytes / lane.bytes()).max(1) as usize
        } else {
            1
        }
    }

    /// A vector that no reachable op defines may hold anything.
    pub(super) fn split(&self, vector: Value) -> Split {
        self.splits[vector]
            .clone()
            .unwrap_or_else(|| Split::constant(self.rw.shape(vector), [0]))
    }

    pub(super) fn join(&self, pieces: &[Value]) -> Split {
        let ir = self.rw.ir();
        let sources = pieces.iter().flat_map(|&piece| {
            let shape = ir.shape(piece);
            let scalar = (!shape.is_vector).then(|| {
                ir.constant(piece)
                    .map_or(Source::Scalar(piece), Source::Constant)
            });
            (0..shape.lanes).map(move |lane| scalar.unwrap_or(Source::Lane(piece, lane)))
        });
        Split {
            lane: ir.shape(pieces[0]).lane,
            sources: sources.collect(),
        }
    }

    /// Makes each piece with `make`.
    pub(super) fn in_pieces(
        &mut self,
        total: usize,
        step: usize,
        mut make: impl FnMut(&mut Self, Range<usize>) -> Value,
    ) -> Split {
        let pieces: Vec<_> = cuts(total, step).map(|cut| make(self, cut)).collect();
        self.join(&pieces)
    }

    pub(super) fn of_scalars(&mut self, scalars: &[Value]) -> Split {
        let mut held = Vec::with_capacity(scalars.len());
        for run in scalars.chunk_by(|first, second| first == second) {
            let shape = self.rw.shape(run[0]);
            let lane = held_as(shape.lane);
            let one = match self.rw.ir().constant(run[0]) {
                Some(bits) if lane != shape.lane => {
                    self.rw.splat(shape.with(lane), bits.wrapping_neg())
                }
                _ => self.rw.cast(Cast::ExtS, run[0], lane),
            };
            held.extend(run.iter().map(|_| one));
        }
        self.join(&held)
    }

    /// One lane of a vector of the input, with its own type.
    pub(super) fn scalar(&mut self, vector: Value, lane: usize) -> Value {
        let piece = self.piece(&self.split(vector), lane..lane + 1);
        if self.rw.shape(vector).lane == Lane::BOOL {
            self.as_condition(piece)
        } else {
            piece
        }
    }

    /// A piece of a mask as `i1`.
    pub(super) fn as_condition(&mut self, piece: Value) -> Value {
        match self.rw.ir().def(piece) {
            Node::Cast(Cast::ExtS, condition) if self.rw.shape(condition).lane == Lane::BOOL => {
                condition
            }
            _ => self.rw.cast(Cast::Trunc, piece, Lane::BOOL),
        }
    }

    pub(super) fn piece(&mut self, split: &Split, cut: Range<usize>) -> Value {
        self.assemble(&split.sources[cut], split.lane)
    }

    fn assemble(&mut self, sources: &[Source], lane: Lane) -> Value {
        let shape = piece_shape(lane, sources.len());
        let constant = |source: &Source| {
            if let Source::Constant(bits) = *source {
                Some(bits)
            } else {
                None
            }
        };
        if sources.iter().all(|source| constant(source).is_some()) {
            return self.rw.constant(sources.iter().filter_map(constant), shape);
        }
        if let Source::Lane(whole, 0) = sources[0]
            && self.rw.shape(whole) == shape
            && (0..)
                .zip(sources)
                .all(|(own, &source)| source == Source::Lane(whole, own))
        {
            return whole;
        }
        if let Some(whole) = self
            .transposed(sources, lane)
            .or_else(|| self.concatenated(sources, lane))
            .or_else(|| self.through_paired_blocks(sources, lane))
        {
            return whole;
        }
        let mut constants = None;
        let mut picks = Vec::with_capacity(sources.len());
        for (own, &source) in (0..).zip(sources) {
            picks.push(Some(match source {
                Source::Lane(vector, lane) => (vector, lane),
                Source::Scalar(scalar) => (scalar, 0),
                Source::Constant(_) => {
                    let lanes = sources.iter().map(|source| constant(source).unwrap_or(0));
                    (
                        *constants.get_or_insert_with(|| self.rw.constant(lanes, shape)),
                        own,
                    )
                }
            }));
        }
        self.rw.pick_lanes(&picks, shape)
    }

    /// Joins four or more whole pieces in pairs.
    fn concatenated(&mut self, sources: &[Source], lane: Lane) -> Option<Value> {
        let Source::Lane(first, 0) = sources[0] else {
            return None;
        };
        let lanes = self.rw.shape(first).lanes as usize;
        let is_whole = |run: &[Source]| {
            (0..)
                .zip(run)
                .all(|(own, source)| matches!(source, Source::Lane(_, lane) if *lane == own))
        };
        // One piece over and over is a broadcast.
        let repeats = || sources.chunks(lanes).all(|run| run == &sources[..lanes]);
        if lanes * 4 > sources.len() || !sources.chunks(lanes).all(is_whole) || repeats() {
            return None;
        }
        let (low, high) = sources.split_at(sources.len() / 2);
        let (low, high) = (self.assemble(low, lane), self.assemble(high, lane));
        Some(
            self.rw
                .shuffle(low, high, (0..sources.len() as u32).map(Some)),
        )
    }

    /// Where both halves of a register draw on several blocks, first sets each block of the lower half
    /// beside one of the upper. What is left to do then stays within the halves.
    fn through_paired_blocks(&mut self, sources: &[Source], lane: Lane) -> Option<Value> {
        let (shape, block) = (
            Shape::vector(lane, sources.len()),
            BLOCK_BYTES as u32 / lane.bytes(),
        );
        if shape.bytes() != 2 * BLOCK_BYTES || self.has(Operation::Permute, lane) {
            return None;
        }
        let (mut blocks, mut picks) = ([Vec::new(), Vec::new()], Vec::new());
        for (own, &source) in (0..).zip(sources) {
            let Source::Lane(vector, lane) = source else {
                return None;
            };
            let (half, origin) = (own / block, (vector, lane / block * block));
            let known = &mut blocks[half as usize];
            let position = known
                .iter()
                .position(|&other| other == origin)
                .unwrap_or(known.len());
            known.extend((position == known.len()).then_some(origin));
            picks.push((position, half * block + lane % block));
        }
        if blocks[0].len() < 3
            || blocks[0].len() != blocks[1].len()
            || blocks
                .iter()
                .flatten()
                .any(|&(vector, _)| self.rw.shape(vector).lanes < block)
        {
            return None;
        }
        let rows = blocks[0].iter().zip(&blocks[1]).map(|(&low, &high)| {
            let lanes = [low, high].into_iter().flat_map(|(vector, start)| {
                (start..start + block).map(move |lane| Some((vector, lane)))
            });
            self.rw.pick_lanes(&lanes.collect::<Vec<_>>(), shape)
        });
        let rows: Vec<_> = rows.collect();
        let is_column = (0..)
            .zip(&picks)
            .all(|(own, &(row, lane))| row as u32 == own % block && lane % block == picks[0].1);
        if is_column {
            return Some(self.column(rows, picks[0].1));
        }
        Some(
            self.rw.pick_lanes(
                &picks
                    .into_iter()
                    .map(|(row, lane)| Some((rows[row], lane)))
                    .collect::<Vec<_>>(),
                shape,
            ),
        )
    }

    /// Takes one column of a square, by steps that the other columns share.
    fn transposed(&mut self, sources: &[Source], lane: Lane) -> Option<Value> {
        let Source::Lane(_, column) = sources[0] else {
            return None;
        };
        let shape = Shape::vector(lane, sources.len());
        let row = |source: &Source| match *source {
            Source::Lane(row, own) if own == column && self.rw.shape(row) == shape => Some(row),
            _ => None,
        };
        let rows: Vec<_> = sources.iter().map(row).collect::<Option<_>>()?;
        (rows.len() >= 4 && rows[0] != rows[1]).then(|| self.column(rows, column))
    }

    /// With as many rows as a block has lanes, each block gets its own column.
    fn column(&mut self, mut rows: Vec<Value>, column: u32) -> Value {
        let Shape {
            lane, lanes: total, ..
        } = self.rw.shape(rows[0]);
        let block = total.min(BLOCK_BYTES as u32 / lane.bytes());
        // Each step interleaves runs of `unit` lanes from the halves that hold the column.
        for unit in (0..rows.len().ilog2()).map(|step| 1 << step) {
            let (span, is_upper) = if unit < block {
                (block, column % block / (block / unit / 2) % 2)
            } else {
                (total, column / block / (total / unit / 2) % 2)
            };
            let pick = |own: u32| {
                let run = own % span / unit;
                Some(
                    run % 2 * total
                        + own / span * span
                        + is_upper * span / 2
                        + run / 2 * unit
                        + own % unit,
                )
            };
            rows = rows
                .chunks(2)
                .map(|pair| self.rw.shuffle(pair[0], pair[1], (0..total).map(pick)))
                .collect();
        }
        rows[0]
    }
}
