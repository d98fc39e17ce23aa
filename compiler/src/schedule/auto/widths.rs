//! Chooses the length of each stage's vectors, and the size of a product's block of accumulators.

use std::collections::BTreeMap;

use super::facts::{Fold, Strategy};
use super::planner::{Placement, Planner};
use crate::pipeline::FuncId;
use crate::schedule::StageId;
use crate::schedule::analysis::parts::Index;

/// The independent accumulators that hide the latency of a fold's step.
const ACCUMULATORS: f64 = 4.0;
/// The latency of a shorter chain of steps is hidden by those of the next vectors.
const LONGEST_HIDDEN: f64 = 10.0;
/// A fold's vector is at most this share of its axis, since the last one overlaps.
const LONGEST_SHARE: f64 = 1.0 / 4.0;
/// The registers that one value may fill.
const MOST_REGISTERS: f64 = 4.0;
/// The registers that it takes to interleave and widen the factors of a pair.
const PAIRING_REGISTERS: f64 = 4.0;
const MOST_LANES: f64 = 256.0;
/// The side of a square that is transposed in registers, and the bytes of its shortest rows.
const SQUARE: f64 = 8.0;
const SQUARE_BYTES: f64 = 16.0;

/// The greatest power of two that is at most `wanted` and `length`.
pub(super) fn fitting(wanted: f64, length: f64) -> f64 {
    (1u32 << (wanted.min(length).max(1.0) as u32).ilog2()).into()
}

/// The sums of a product that stay in registers together.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    pub lanes: f64,
    vectors: f64,
    pub rows: f64,
}

impl Block {
    pub(super) fn width(&self) -> f64 {
        self.lanes * self.vectors
    }

    /// For a stage whose strategy is [`Strategy::Product`], over a box of `extents`. If that
    /// `is_in_tile`, the rows divide the tile's height.
    pub(super) fn of(
        planner: &Planner<'_>,
        id: StageId,
        extents: &[f64],
        is_in_tile: bool,
    ) -> Self {
        let (survey, facts) = (planner.survey, &planner.survey[id.func]);
        let sums = facts
            .vectors
            .accumulator
            .map_or(facts, |each| &survey[each]);
        let Strategy::Product { rows } = facts.strategy(id.index) else {
            return Self::default();
        };
        let across = facts.vectors.dimension.unwrap_or(0);
        let [width, height] = [across, rows].map(|dimension| {
            extents[dimension].min(survey.assured_extent(id, Index::Variable(dimension)))
        });
        let narrowest = f64::from(sums.narrowest);
        let lanes = fitting(planner.machine.vector_bytes / narrowest, width);
        let has_pairs = sums.stages.iter().any(|stage| stage.multiplies_words);
        let spare = if has_pairs { PAIRING_REGISTERS } else { 0.0 };
        let registers = (planner.machine.registers - spare) * narrowest / sums.bytes;
        let heights: &[f64] = match is_in_tile {
            true => &[8.0, 4.0, 2.0, 1.0],
            false => &[8.0, 6.0, 5.0, 4.0, 2.0, 1.0],
        };
        let mut blocks = Vec::new();
        for vectors in [4.0, 3.0, 2.0, 1.0] {
            let fits = |&&rows: &&f64| rows <= height && (rows + 1.0) * vectors + 1.0 <= registers;
            let rows = heights.iter().filter(fits).take(3);
            blocks.extend(rows.map(|&rows| Self {
                lanes,
                vectors,
                rows,
            }));
        }
        blocks.retain(|block| block.width() <= width);
        let time = |block: &Self| block.time(extents[across], extents[rows]);
        blocks.sort_by(|a, b| time(a).total_cmp(&time(b)));
        let wish = planner.variation.blocks.get(&id.func).unwrap_or(&0);
        let single = Self {
            lanes,
            vectors: 1.0,
            rows: 1.0,
        };
        *blocks.get(wish % blocks.len().max(1)).unwrap_or(&single)
    }

    /// For one term of each sum of a matrix. The last column overlaps, and the last rows are slow.
    fn time(&self, width: f64, height: f64) -> f64 {
        let (sums, loads) = (self.vectors * self.rows, self.vectors + self.rows);
        let step = sums.max(2.0 * ACCUMULATORS) + 0.4 * loads;
        let left_over = 4.0 * self.vectors * (height % self.rows);
        (width / self.width()).ceil() * ((height / self.rows).floor() * step + left_over)
    }
}

/// What is in a stage's loop, with the funcs that are inlined there.
#[derive(Clone, Copy)]
struct Body {
    narrowest_load: f64,
    /// The bytes of the type that most of its operations have.
    typical_bytes: f64,
    /// Whether it has a long chain of steps, each of which waits for the last.
    has_chain: bool,
}

impl Planner<'_> {
    /// Fills in the lanes of each stored stage, once it is known what is inlined.
    pub(super) fn choose_lanes(&mut self) {
        let mut inlined = BTreeMap::<FuncId, Body>::new();
        for &func in self.survey.order.iter().rev() {
            for id in self.survey.pipeline().stages(func) {
                let body = self.body(id, &inlined);
                let placed = &self.layout.funcs[&func];
                if placed.placement == Placement::Inline {
                    inlined.insert(func, body);
                    continue;
                }
                let lanes = self.lanes(id, &placed.extents, body) as u32;
                (self.layout.funcs.entry(func)).and_modify(|placed| placed.lanes.push(lanes));
            }
        }
    }

    fn body(&self, id: StageId, inlined: &BTreeMap<FuncId, Body>) -> Body {
        let stage = self.survey.stage(id);
        let bytes: f64 = stage.operations.iter().map(|each| each.bytes).sum();
        let pipeline = self.survey.pipeline();
        let has_floats = pipeline[id.func].types.iter().any(|ty| ty.is_float());
        let is_chain = |fold: &Fold| has_floats && fold.points() > LONGEST_HIDDEN;
        let mut body = Body {
            narrowest_load: self.survey[id.func].narrowest.into(),
            typical_bytes: fitting(1.5 * bytes / stage.operation_count().max(1.0), 8.0),
            has_chain: (stage.reductions.iter()).any(|fold| fold.is_loop() || is_chain(fold)),
        };
        for read in &stage.reads {
            match read.func().and_then(|producer| inlined.get(&producer)) {
                Some(inner) => {
                    body.narrowest_load = body.narrowest_load.min(inner.narrowest_load);
                    body.typical_bytes = body.typical_bytes.max(inner.typical_bytes);
                    body.has_chain |= inner.has_chain;
                }
                None => body.narrowest_load = body.narrowest_load.min(read.bytes),
            }
        }
        body
    }

    fn lanes(&self, id: StageId, extents: &[f64], body: Body) -> f64 {
        let (facts, stage) = (&self.survey[id.func], self.survey.stage(id));
        let Some(index) = facts.lane_index(id.index) else {
            return 1.0;
        };
        let mut length = self.survey.assured_extent(id, index);
        if let Index::Variable(dimension) = index {
            let tile = self.layout.groups.get(&id).map(|group| group.shape().width);
            length = length.min(extents[dimension]).min(tile.unwrap_or(length));
        }
        let bytes = self.machine.vector_bytes;
        let natural = bytes / f64::from(facts.narrowest);
        let channels = facts
            .packed(id.index)
            .map_or(1.0, |each| facts.extents[each]);
        let roomy = MOST_REGISTERS * bytes / body.typical_bytes.max(natural.recip() * bytes);
        let wanted = match facts.strategy(id.index) {
            Strategy::Transposed { .. } => {
                natural.min(SQUARE.max(SQUARE_BYTES / f64::from(facts.narrowest)))
            }
            Strategy::AlongAxis(_) => {
                let whole_loads = bytes / body.narrowest_load;
                let most = (ACCUMULATORS * natural).max(whole_loads) / fitting(channels, channels);
                most.min(natural.max(length * LONGEST_SHARE))
            }
            _ if body.has_chain
                || facts.folds_each_vector(id.index) && stage.repeats() > LONGEST_HIDDEN =>
            {
                let copies: f64 = facts.unrolled(id.index).map(|each| extents[each]).product();
                (2.0 * roomy / (channels * copies))
                    .min(length / 4.0)
                    .max(natural / channels)
            }
            _ => natural.min(roomy / channels),
        };
        let factor = self.variation.lane_factors.get(&id.func).unwrap_or(&1.0);
        fitting((wanted * factor).min(MOST_LANES / channels), length)
    }
}
