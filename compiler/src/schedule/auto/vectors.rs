//! Chooses what runs along the vectors of each stage.
//!
//! Producers first, it finds how much of a func's reading would be gathers along each dimension.
//! Consumers first, each func then takes a dimension with few, and if it can, the one that its
//! consumers' vectors run along.

use std::collections::{BTreeMap, BTreeSet};

use super::cost::widest_stride;
use super::estimate::{Estimate, Line};
use super::facts::{Fold, FuncFacts, Read, StageFacts, Strategy, Vectors};
use super::motion::Motion;
use super::survey::Survey;
use crate::pipeline::{FuncId, Source};
use crate::schedule::StageId;
use crate::schedule::analysis::parts::Index;

/// The shortest dimension that is worth vectorizing, and the longest that is always worth unrolling.
const SHORTEST_VECTOR: f64 = 4.0;
/// The extents of a dimension that one or two vectors can hold whole.
const SHORT: std::ops::RangeInclusive<f64> = 4.0..=16.0;
/// The most short variables that are tried as vector dimensions.
const MOST_ALTERNATIVES: usize = 3;
/// The most copies that unrolling makes of a stage.
const MOST_COPIES: f64 = 16.0;
/// The shortest axis that repays combining the lanes of a fold, or a block of accumulators.
const SHORTEST_FOLD: f64 = 16.0;
/// A stage of more operations gains little from squares or blocks, and its copies compile slowly.
const LARGEST_REPEATED: f64 = 16.0;
/// A smaller transposition stays in the cache, however it is done.
const SHORTEST_TRANSPOSED: f64 = 32.0;

/// What sets one choice of vectors apart from the others.
#[derive(Clone, Copy, Default)]
pub(super) struct Style<'a> {
    /// Whether interleaved channels stay so, or else are unrolled and stored as planes.
    pub is_packed: bool,
    /// A short variable that every func that has it takes, which can turn gathers into dense loads.
    pub favoured: Option<&'a str>,
}

/// For each dimension of each func, the share of its loads that vectors along it would gather.
pub(super) struct Gathers<'a> {
    survey: &'a Survey,
    shares: Vec<Vec<f64>>,
}

/// The dimensions of a func that its consumers' vectors run along.
#[derive(Clone, Copy, Default)]
struct Votes {
    lanes: u32,
    channels: u32,
}

impl<'a> Gathers<'a> {
    pub(super) fn new(survey: &'a Survey) -> Self {
        let mut gathers = Self {
            survey,
            shares: vec![Vec::new(); survey.funcs.len()],
        };
        for &func in survey.order.iter().rev() {
            let facts = &survey[func];
            let along = |dimension| gathers.along_dimension(facts, dimension);
            gathers.shares[func.index()] = (0..facts.extents.len()).map(along).collect();
        }
        gathers
    }

    fn along_dimension(&self, facts: &FuncFacts, dimension: usize) -> f64 {
        // Blocks of registers transpose quickly, and a product copies what it needs.
        if is_transposed_copy(facts) {
            return 0.0;
        }
        let reads = facts.stages.iter().flat_map(|stage| &stage.reads);
        let share = self.of(reads, Index::Variable(dimension)).unwrap_or(0.0);
        let is_product = facts.stages.iter().any(|stage| {
            let mut folds = stage.update.iter().chain(&stage.reductions);
            folds.any(|fold| product_rows(facts, stage, fold, dimension).is_some())
        });
        let is_scanned = (facts.stages.iter())
            .any(|stage| stage.update.is_some() && !stage.variables.contains(&dimension));
        share * if is_product { 0.2 } else { 1.0 } + if is_scanned { 0.4 } else { 0.0 }
    }

    /// Of the reads that move with `index`, if any does.
    fn of<'r>(&self, reads: impl Iterator<Item = &'r Read>, index: Index) -> Option<f64> {
        let (mut gathered, mut all) = (0.0, 0.0);
        for read in reads.filter(|read| read.moves_with(index)) {
            let step = read.step(index);
            let share = match (step.filter(|(_, step)| step.abs() <= 4.0), read.source) {
                (None, _) => 1.0,
                (Some((dimension, _)), Source::Func(func)) if !self.survey[func].is_output => {
                    self.shares[func.index()][dimension].min(1.0)
                }
                (Some((dimension, _)), source) => match self.survey.storage(source).along {
                    Some((along, stride))
                        if along == dimension && stride <= widest_stride(read.bytes) =>
                    {
                        0.0
                    }
                    _ => 1.0,
                },
            };
            gathered += share * read.count;
            all += read.count;
        }
        (all > 0.0).then(|| gathered / all)
    }

    /// How a fold is best vectorized, when its func's vectors run along `variable`.
    pub(super) fn strategy(
        &self,
        facts: &FuncFacts,
        stage: &StageFacts,
        fold: &Fold,
        variable: Option<usize>,
    ) -> Strategy {
        if facts.must_be_scalar {
            return Strategy::Plain;
        }
        if let Some(rows) = variable.and_then(|each| product_rows(facts, stage, fold, each)) {
            return Strategy::Product { rows };
        }
        let gathers = |index| self.of(stage.reads_within(fold), index);
        let plain = variable
            .and_then(|each| gathers(Index::Variable(each)).zip(Some(facts.extents[each])))
            .map_or(2.0, |(share, extent)| {
                share + f64::from(u8::from(extent < 8.0))
            });
        let is_free = |&(axis, (_, extent)): &(Index, &(String, f64))| {
            let mut fixed = stage.destination.iter().chain([&fold.filter]);
            fold.may_regroup
                && *extent >= SHORTEST_FOLD
                && fixed.all(|motion| motion.step(axis).is_none())
        };
        let axes = fold.indices().zip(&fold.axes).filter(is_free);
        axes.map(|(axis, _)| (axis, gathers(axis).unwrap_or(0.5)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|(_, share)| share + 0.3 < plain)
            .map_or(Strategy::Plain, |(axis, _)| Strategy::AlongAxis(axis))
    }

    fn dimension(&self, func: FuncId, votes: Votes, style: Style<'_>) -> Option<usize> {
        let (facts, variables) = (&self.survey[func], &self.survey.pipeline()[func].variables);
        let all = 0..facts.extents.len();
        let long = all.filter(|&each| facts.extents[each] >= SHORTEST_VECTOR);
        let is_short = |each: usize| {
            facts.is_constant(each)
                && facts.extents[each] <= longest_unrolled(facts, each).max(SHORTEST_VECTOR)
                || votes.channels >> each & 1 == 1
        };
        if facts.must_be_scalar {
            return None;
        }
        if facts.is_output || facts.needs_buffer {
            let storage = self.survey.storage(Source::Func(func));
            let along = storage.along.map(|(dimension, _)| dimension);
            return long
                .min_by_key(|&each| (Some(each) != along, facts.is_output && is_short(each)));
        }
        let score = |&each: &usize| {
            let is_favoured = style.favoured == Some(&variables[each].text[..])
                && SHORT.contains(&facts.extents[each]);
            let unwanted = if votes.lanes >> each & 1 == 1 {
                0.0
            } else {
                0.5
            };
            let share = self.shares[func.index()][each];
            // A float that is not negative orders as its bits do.
            (!is_favoured, is_short(each), (share + unwanted).to_bits())
        };
        long.min_by_key(score)
    }
}

/// Whether a func only copies another, with dimensions swapped.
fn is_transposed_copy(facts: &FuncFacts) -> bool {
    let [StageFacts { reads, .. }] = &facts.stages[..] else {
        return false;
    };
    let [read] = &reads[..] else { return false };
    let followed = read.motions.iter().map(|motion| match motion.only() {
        Some((Index::Variable(variable), 1.0 | -1.0)) => Some(variable),
        _ => None,
    });
    (followed.collect::<Option<Vec<usize>>>()).is_some_and(|order| !order.is_sorted())
}

/// A variable whose neighbouring points would load the same vectors along `across`, as the rows of
/// a matrix product do.
fn product_rows(
    facts: &FuncFacts,
    stage: &StageFacts,
    fold: &Fold,
    across: usize,
) -> Option<usize> {
    let is_long = fold.accumulates
        && !fold.is_search
        && stage.size()
            / if stage.update.is_some() {
                1.0
            } else {
                fold.points()
            }
            <= 2.0 * LARGEST_REPEATED
        && fold.is_loop() | stage.update.is_some()
        && fold.points() >= SHORTEST_FOLD / 2.0
        && stage.variables.len() == facts.extents.len()
        && facts.extents[across] >= 8.0;
    let reads = || stage.reads_within(fold);
    let shares_vectors = |&rows: &usize| {
        let [across, down] = [across, rows].map(Index::Variable);
        facts.extents[rows] >= SHORTEST_VECTOR
            && reads().any(|read| read.moves_with(across) && !read.moves_with(down))
            && reads().any(|read| read.moves_with(down))
            && reads().all(|read| !read.moves_with(across) || read.step(across).is_some())
    };
    (0..facts.extents.len()).find(|rows| is_long && shares_vectors(rows))
}

/// A dimension that picks among values is worth more copies, since each then computes only its own.
fn longest_unrolled(facts: &FuncFacts, dimension: usize) -> f64 {
    match (facts.stages.iter()).any(|stage| stage.selectors >> dimension & 1 == 1) {
        true => MOST_COPIES,
        false => SHORTEST_VECTOR,
    }
}

impl Survey {
    /// A survey for each distinct choice of vectors.
    pub(super) fn alternatives(&self) -> Vec<Self> {
        let pipeline = self.pipeline();
        let short_variables = |&func: &FuncId| {
            let facts = &self[func];
            let is_free = !facts.is_output && !facts.needs_buffer;
            let variables = pipeline[func].variables.iter().zip(&facts.extents);
            variables.filter(move |(_, extent)| is_free && SHORT.contains(extent))
        };
        let names: BTreeSet<&str> = (self.order.iter().flat_map(short_variables))
            .map(|(name, _)| name.text.as_str())
            .collect();
        let favouring = names.into_iter().take(MOST_ALTERNATIVES).map(|name| Style {
            favoured: Some(name),
            ..Style::default()
        });
        let packed = Style {
            is_packed: true,
            ..Style::default()
        };
        let mut surveys: Vec<Self> = Vec::new();
        for style in [Style::default(), packed].into_iter().chain(favouring) {
            let new = self.with_vectors(style);
            let is_same = |old: &Self| {
                (old.funcs.iter().zip(&new.funcs)).all(|(a, b)| a.vectors == b.vectors)
            };
            if !surveys.iter().any(is_same) {
                surveys.push(new);
            }
        }
        surveys
    }

    pub(super) fn with_vectors(&self, style: Style<'_>) -> Self {
        let gathers = Gathers::new(self);
        let mut survey = self.clone();
        let mut votes = vec![Votes::default(); self.funcs.len()];
        for &func in &self.order {
            let own = votes[func.index()];
            let facts = &mut survey.funcs[func.index()];
            facts.vectors.dimension = gathers.dimension(func, own, style);
            let strategy = |(index, stage): (usize, &StageFacts)| match &stage.update {
                Some(fold) => gathers.strategy(facts, stage, fold, facts.vector_variable(index)),
                None => Strategy::Plain,
            };
            facts.vectors.strategies = facts.stages.iter().enumerate().map(strategy).collect();
            let is_product = |each: &Strategy| matches!(each, Strategy::Product { .. });
            if !facts.vectors.strategies.iter().any(is_product) {
                facts.vectors.unrolled = unrolled(facts);
            }
            if style.is_packed {
                facts.vectors.channels = self.channels(func, &facts.vectors, own);
            }
            for (index, stage) in facts.stages.iter().enumerate() {
                for read in stage.reads.iter().filter(|_| !is_transposed_copy(facts)) {
                    let Some(producer) = read.func() else {
                        continue;
                    };
                    let bit = |index: Option<Index>| {
                        let step = index.and_then(|index| read.step(index));
                        step.map_or(0, |(dimension, _)| 1 << dimension)
                    };
                    votes[producer.index()].lanes |= bit(facts.lane_index(index));
                    votes[producer.index()].channels |=
                        bit(facts.packed(index).map(Index::Variable));
                }
            }
        }
        survey.find_transpositions();
        survey.pair_accumulators();
        survey
    }

    /// The dimension that a func keeps interleaved, because its buffer, consumers or input does.
    fn channels(&self, func: FuncId, vectors: &Vectors, votes: Votes) -> Option<usize> {
        let facts = &self[func];
        let folds_pixels = |each: usize| {
            let mut stages = facts.stages.iter().zip(&vectors.strategies);
            stages.any(|(stage, strategy)| {
                matches!(strategy, Strategy::AlongAxis(_))
                    && (stage.reads.iter()).any(|read| read.moves_with(Index::Variable(each)))
            })
        };
        let is_wanted = |&each: &usize| match facts.is_output {
            true if vectors.dimension.is_some_and(|dimension| dimension != each) => {
                self.storage(Source::Func(func)).channels == Some(each)
            }
            _ => {
                votes.channels >> each & 1 == 1
                    || facts.extents[each] <= SHORTEST_VECTOR && folds_pixels(each)
            }
        };
        let is_possible = |&each: &usize| {
            facts.is_constant(each)
                && (2.0..=8.0).contains(&facts.extents[each])
                && (vectors.dimension != Some(each) || folds_pixels(each))
        };
        let is_product = |each: &Strategy| matches!(each, Strategy::Product { .. });
        let is_free = !facts.needs_buffer && !vectors.strategies.iter().any(is_product);
        (0..facts.extents.len()).find(|each| is_free && is_wanted(each) && is_possible(each))
    }

    /// The axis of a fold along memory that runs over the channels of pixels, and so is in its
    /// vectors whole.
    pub(super) fn channel_axis(&self, id: StageId) -> Option<usize> {
        let (pipeline, stage) = (self.pipeline(), self.stage(id));
        let (Strategy::AlongAxis(along), Some(fold), None) = (
            self[id.func].strategy(id.index),
            &stage.update,
            self[id.func].packed(id.index),
        ) else {
            return None;
        };
        let mut axes = fold.indices().zip(&pipeline[fold.domain].axes);
        axes.position(|(index, axis)| {
            let limits = pipeline.integer(axis.start).zip(pipeline.integer(axis.end));
            let mut fixed = stage.destination.iter().chain([&fold.filter]);
            let is_interleaved = |read: &Read| {
                let channels = self.storage(read.source).channels;
                channels.is_some_and(|channels| read.step(index) == Some((channels, 1.0)))
            };
            index != along
                && limits.is_some_and(|(start, end)| (2..=8).contains(&(end - start)))
                && fixed.all(|motion| motion.step(index).is_none())
                && stage.reads.iter().any(is_interleaved)
        })
    }

    fn find_transpositions(&mut self) {
        for func in self.order.clone() {
            for index in 0..self[func].stages.len() {
                let stage = StageId { func, index };
                let facts = self.stage(stage);
                let candidates: Vec<Index> = match &facts.update {
                    _ if self[func].strategy(index) != Strategy::Plain => continue,
                    // Only the first axis can be split and keep the order of the steps.
                    Some(fold) if fold.accumulates => fold.indices().take(1).collect(),
                    _ if self[func].stages.len() > 1 && index > 0 => continue,
                    _ => facts
                        .variables
                        .iter()
                        .copied()
                        .map(Index::Variable)
                        .collect(),
                };
                let is_worthwhile = |&rows: &Index| self.transposed(stage, rows).next().is_some();
                if let Some(rows) = candidates.into_iter().find(is_worthwhile) {
                    self.funcs[func.index()].vectors.strategies[index] =
                        Strategy::Transposed { rows };
                }
            }
        }
    }

    /// The reads whose arrays run along `rows`, and across the stage's vectors.
    pub(super) fn transposed(&self, id: StageId, rows: Index) -> impl Iterator<Item = &Read> {
        let (facts, stage) = (&self[id.func], self.stage(id));
        let lanes = facts.vector_variable(id.index).map(Index::Variable);
        let lanes = lanes.filter(|&lanes| {
            let is_long = |index| 2.0 * self.assured_extent(id, index) >= SHORTEST_TRANSPOSED;
            let is_light = stage.size() <= LARGEST_REPEATED;
            let may_copy =
                is_light && !facts.cannot_be_stored && !facts.is_extern && !stage.skips_points();
            // A copy has at least one point, even if the guard never lets it be read.
            may_copy
                && !stage.has_guard
                && facts.packed(id.index).is_none()
                && lanes != rows
                && is_long(lanes)
                && is_long(rows)
        });
        stage.reads.iter().filter(move |read| {
            let unit = |index| read.step(index).filter(|(_, step)| step.abs() == 1.0);
            let along = self.storage(read.source).along;
            let is_swapped = lanes.and_then(unit).is_some()
                && (unit(rows).zip(along))
                    .is_some_and(|(moved, along)| moved.0 == along.0 && along.1 <= 4.0);
            let is_plain = |(motion, coordinate): (&Motion, &Estimate)| match motion.only() {
                Some((_, step)) => step.is_finite() && coordinate.line.is_some(),
                None => coordinate.range.extent() == 1.0,
            };
            let mut others = facts.stages.iter().flat_map(|each| &each.reads);
            is_swapped
                && read.count == 1.0
                && read.motions.iter().zip(&read.coordinates).all(is_plain)
                && read.func().is_none_or(|each| !self[each].cannot_be_stored)
                && others.all(|other| other.source != read.source || std::ptr::eq(other, *read))
        })
    }

    /// Gives each product to its only consumer, if that reads it point for point.
    fn pair_accumulators(&mut self) {
        let mut readers = BTreeMap::<FuncId, Vec<(FuncId, bool)>>::new();
        for &func in &self.order {
            for read in self[func].stages.iter().flat_map(|stage| &stage.reads) {
                let mut coordinates = read.motions.iter().zip(&read.coordinates).enumerate();
                let is_pointwise = read.motions.len() == self[func].extents.len()
                    && coordinates.all(|(position, (motion, coordinate))| {
                        motion.only() == Some((Index::Variable(position), 1.0))
                            && coordinate.line == Some(Line::along(position))
                    });
                if let Some(producer) = read.func() {
                    readers
                        .entry(producer)
                        .or_default()
                        .push((func, is_pointwise));
                }
            }
        }
        for (product, readers) in readers {
            let host = readers[0].0;
            let (facts, of_host) = (&self[product], &self[host]);
            let is_free = |each: &FuncFacts| !each.cannot_be_stored && !each.needs_buffer;
            if matches!(facts.vectors.strategies[..], [_, Strategy::Product { .. }])
                && readers.iter().all(|&reader| reader == (host, true))
                && !facts.is_output
                && is_free(facts)
                && is_free(of_host)
                && of_host.vectors.strategies[..] == [Strategy::Plain]
                && of_host.vectors.dimension == facts.vectors.dimension
                && of_host.vectors.channels.is_none()
            {
                let strategy = facts.strategy(1);
                let vectors = &mut self.funcs[host.index()].vectors;
                (vectors.accumulator, vectors.strategies) = (Some(product), vec![strategy]);
                vectors.unrolled.clear();
                let vectors = &mut self.funcs[product.index()].vectors;
                vectors.strategies[0] = strategy;
                vectors.unrolled.clear();
            }
        }
    }
}

fn unrolled(facts: &FuncFacts) -> Vec<usize> {
    let mut copies = 1.0;
    let mut fits = |&each: &usize| {
        let extent = facts.extents[each];
        let fits = facts.is_constant(each)
            && facts.repays_unrolling >> each & 1 == 1
            && !facts.is_extern
            && (2.0..=longest_unrolled(facts, each)).contains(&extent)
            && copies * extent <= MOST_COPIES;
        copies *= if fits { extent } else { 1.0 };
        fits
    };
    (0..facts.extents.len()).filter(|each| fits(each)).collect()
}
