//! The modelled cycles of evaluating a stage, which depend on how its vectors lie.

use super::cost;
use super::facts::{Fold, Read, StageFacts, Storage, Strategy};
use super::planner::Planner;
use super::widths::{Block, fitting};
use crate::pipeline::{FuncId, Source};
use crate::schedule::StageId;
use crate::schedule::analysis::parts::Index;

/// How the points that are evaluated together lie in a func or an array.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lanes {
    /// The points in a vector. It is 1 for scalar code.
    width: f64,
    /// What runs along the lanes, and its step, if that is constant.
    along: Option<(Index, f64)>,
    /// A short dimension that is in the vector whole, and its extent.
    channels: Option<(usize, f64)>,
    is_shuffled: bool,
    /// A bit for each dimension that differs between lanes.
    varying: u32,
    /// A bit for each dimension that differs between unrolled copies, which share all else.
    unrolled: u32,
    copies: f64,
}

/// Some evaluations of a func.
#[derive(Clone, Copy)]
pub(super) struct Evaluations {
    pub lanes: Lanes,
    pub count: f64,
}

impl Lanes {
    const SCALAR: Self = Self {
        width: 1.0,
        along: None,
        channels: None,
        is_shuffled: false,
        varying: 0,
        unrolled: 0,
        copies: 1.0,
    };

    /// The share of the evaluations that compute a value of these variables for themselves.
    fn share(&self, variables: u32) -> f64 {
        match variables & self.unrolled {
            0 => 1.0 / self.copies,
            _ => 1.0,
        }
    }

    fn is_along_axis(&self) -> bool {
        matches!(self.along, Some((Index::Axis(..), _)))
    }

    /// The distance in memory between neighbouring lanes, if that is constant.
    fn stride(&self, storage: Storage) -> Option<f64> {
        let (Index::Variable(dimension), step) = self.along? else {
            return None;
        };
        let distance = match storage.along {
            Some((along, distance)) if along == dimension => distance,
            _ if storage.channels == Some(dimension) => 1.0,
            _ => return None,
        };
        match self.channels {
            None => Some(step * distance),
            Some((own, extent)) => {
                (storage.channels == Some(own)).then(|| step * distance / extent)
            }
        }
    }
}

impl Evaluations {
    /// Each unrolled copy runs the loops of inline reductions for itself.
    fn within(mut self, stage: &StageFacts) -> Self {
        if stage.reductions.iter().any(Fold::is_loop) {
            (self.lanes.unrolled, self.lanes.copies) = (0, 1.0);
        }
        self
    }

    /// The evaluations that these make of what `read` reads.
    fn through(self, read: &Read) -> Self {
        let own = self.lanes;
        let following = |variables: u32| {
            let coordinates = read.coordinates.iter().enumerate();
            coordinates.fold(0, |all, (dimension, coordinate)| {
                all | u32::from(coordinate.variables & variables != 0) << dimension
            })
        };
        let count = self.count * read.count * own.share(read.variables());
        let unrolled = following(own.unrolled);
        let scalar = Lanes {
            unrolled,
            copies: if unrolled == 0 { 1.0 } else { own.copies },
            ..Lanes::SCALAR
        };
        let moved = own.along.map(|(index, _)| read.steps(index));
        let varying = match moved {
            Some(steps) => steps.fold(0, |all, (dimension, _)| all | 1 << dimension),
            None => following(own.varying),
        };
        if varying == 0 {
            return Self {
                lanes: scalar,
                count: count / own.width,
            };
        }
        let mut lanes = Lanes {
            width: own.width,
            is_shuffled: own.is_shuffled,
            varying: varying | following(own.varying),
            ..scalar
        };
        let regular = own.along.and_then(|(index, step)| {
            let (dimension, factor) = read.step(index)?;
            Some((dimension, step * factor))
        });
        if let Some((dimension, mut step)) = regular {
            if let Some((channels, extent)) = own.channels {
                match read.steps(Index::Variable(channels)).next() {
                    None => lanes.is_shuffled = true,
                    // As in `a(3 * x + c)`.
                    Some((same, _)) if same == dimension => step /= extent,
                    Some((other, factor)) => {
                        lanes.channels = Some((other, extent));
                        lanes.is_shuffled |= factor != 1.0;
                    }
                }
            }
            lanes.along = Some((Index::Variable(dimension), step));
        }
        Self { lanes, count }
    }
}

impl Planner<'_> {
    /// The evaluations of a stage when `points` of its func are stored, in boxes of `extents`.
    pub(super) fn own_evaluations(&self, id: StageId, extents: &[f64], points: f64) -> Evaluations {
        let (facts, stage) = (&self.survey[id.func], self.survey.stage(id));
        let count = points * facts.looped_points(stage) / facts.points();
        let mut lanes = Lanes::SCALAR;
        for dimension in facts.unrolled(id.index) {
            lanes.unrolled |= 1 << dimension;
            lanes.copies *= extents[dimension];
        }
        let Some(index) = facts.lane_index(id.index) else {
            return Evaluations { lanes, count };
        };
        let length = match index {
            Index::Variable(dimension) => {
                lanes.varying = 1 << dimension;
                extents[dimension]
            }
            Index::Axis(_, axis) => stage.axes()[axis].1,
        };
        let natural = self.machine.vector_bytes / f64::from(facts.narrowest);
        lanes.along = Some((index, 1.0));
        lanes.width = fitting(natural, length);
        if let Strategy::Product { rows } = facts.strategy(id.index) {
            let block = Block::of(self, id, extents, false);
            lanes.width = block.width();
            (lanes.unrolled, lanes.copies) = (1 << rows, block.rows);
        }
        // The last vector of a row overlaps the one before.
        let count = count * (length / lanes.width).ceil() * lanes.width / length;
        if let Some(channels) = facts.packed(id.index) {
            lanes.channels = Some((channels, facts.extents[channels]));
            lanes.varying |= 1 << channels;
            lanes.width *= facts.extents[channels];
        }
        Evaluations { lanes, count }
    }

    /// Each read of a stage, with the evaluations that it asks for. If the stage `is_stored`, it has
    /// loops of its own that can transpose.
    pub(super) fn reads(
        &self,
        id: StageId,
        evaluations: Evaluations,
        is_stored: bool,
    ) -> Vec<(&Read, Evaluations)> {
        let stage = self.survey.stage(id);
        let mut iterations = evaluations.within(stage);
        iterations.count *= stage.repeats();
        let mut reads: Vec<_> = (stage.reads.iter())
            .map(|read| (read, iterations.through(read)))
            .collect();
        if let (Strategy::Transposed { rows }, true) =
            (self.survey[id.func].strategy(id.index), is_stored)
        {
            iterations.lanes.along = Some((rows, 1.0));
            iterations.lanes.varying = 0;
            for transposed in self.survey.transposed(id, rows) {
                let own = (reads.iter_mut()).find(|(read, _)| std::ptr::eq(*read, transposed));
                if let Some((read, evaluations)) = own {
                    *evaluations = iterations.through(read);
                }
            }
        }
        reads
    }

    /// The cycles to load or store elements of `bytes` each.
    pub(super) fn access_cost(&self, source: Source, bytes: f64, accesses: Evaluations) -> f64 {
        let lanes = accesses.lanes;
        let stride = lanes.stride(self.survey.storage(source));
        let vectors = (bytes / self.machine.vector_bytes).max(1.0 / lanes.width);
        accesses.count
            * match stride {
                _ if lanes.width == 1.0 => cost::ACCESS,
                Some(1.0) if !lanes.is_shuffled => cost::ACCESS * vectors,
                // Pixels that spread or close up take a shuffle of their own for each register.
                Some(stride) if lanes.channels.is_some() && stride.abs() != 1.0 => {
                    2.0 * cost::shuffled_access(cost::widest_stride(bytes)) * vectors
                }
                Some(stride) if stride.abs() <= cost::widest_stride(bytes) => {
                    cost::shuffled_access(stride) * vectors
                }
                None if lanes.along.is_some() && lanes.channels.is_none() => cost::COLUMN,
                _ => cost::GATHER,
            }
    }

    fn arithmetic_cost(&self, stage: &StageFacts, evaluations: Evaluations) -> f64 {
        let lanes = evaluations.within(stage).lanes;
        let instructions = stage.operations.iter().map(|each| {
            let varies = each.variables & lanes.varying != 0 || lanes.is_along_axis();
            let bytes = if varies { each.bytes } else { 0.0 };
            (bytes / self.machine.vector_bytes).max(each.count / lanes.width)
                * lanes.share(each.variables)
        });
        let is_crossed = |(variable, _): &&(usize, f64)| lanes.varying >> variable & 1 == 1;
        let edges = stage.edges.iter().filter(is_crossed);
        let edges = edges.map(|(_, share)| *share).fold(0.0, f64::max);
        (cost::OPERATION * instructions.sum::<f64>() + cost::EDGE * edges)
            * evaluations.count
            * stage.repeats()
    }

    /// The cycles for some evaluations of a stage whose producers are all stored.
    pub(super) fn evaluation_cost(
        &self,
        id: StageId,
        evaluations: Evaluations,
        is_stored: bool,
    ) -> f64 {
        let reads = self.reads(id, evaluations, is_stored).into_iter();
        let loads = reads.map(|(read, loads)| self.access_cost(read.source, read.bytes, loads));
        self.arithmetic_cost(self.survey.stage(id), evaluations) + loads.sum::<f64>()
    }

    /// The cycles to compute and store a stage, with the product that it keeps in registers.
    pub(super) fn stage_cost(&self, id: StageId, extents: &[f64], points: f64) -> f64 {
        let facts = &self.survey[id.func];
        let evaluations = self.own_evaluations(id, extents, points);
        let mut stores = evaluations;
        match facts.strategy(id.index) {
            Strategy::AlongAxis(_) => {
                stores = Evaluations {
                    lanes: Lanes::SCALAR,
                    count: cost::COMBINING * points,
                }
            }
            Strategy::Product { .. } => {}
            Strategy::Transposed { .. } => {
                stores.count *= cost::TRANSPOSING * self.survey.stage(id).repeats()
            }
            Strategy::Plain => stores.count *= self.survey.stage(id).repeats(),
        }
        let is_plain = id.index == 0 && facts.strategy(0) == Strategy::Plain;
        let weight = if is_plain { cost::STORE } else { cost::UPDATE };
        let accumulator = facts.vectors.accumulator.iter();
        self.evaluation_cost(id, evaluations, true)
            + weight * self.access_cost(Source::Func(id.func), facts.bytes, stores)
            + (accumulator.map(|&product| self.func_cost(product, extents, points))).sum::<f64>()
    }

    pub(super) fn func_cost(&self, func: FuncId, extents: &[f64], points: f64) -> f64 {
        let stages = self.survey.pipeline().stages(func);
        stages.map(|id| self.stage_cost(id, extents, points)).sum()
    }
}
