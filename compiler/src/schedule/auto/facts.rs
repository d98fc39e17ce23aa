//! What the survey knows of each func, stage and read.

use super::estimate::Estimate;
use super::motion::Motion;
use crate::pipeline::{DomainId, FuncId, Source};
use crate::schedule::analysis::parts::Index;

#[derive(Clone, Default)]
pub(super) struct FuncFacts {
    pub extents: Vec<f64>,
    /// A bit for each dimension whose range is the same in every run.
    pub constant_dimensions: u32,
    /// A bit for each dimension along which points are interleaved, differ in kind or share work.
    pub repays_unrolling: u32,
    /// Of one point, and of its narrowest element.
    pub bytes: f64,
    pub narrowest: u32,
    pub stages: Vec<StageFacts>,
    /// How often its points are read in all.
    pub uses: f64,
    pub is_output: bool,
    pub is_extern: bool,
    /// Whether it is, or is handed to, an extern stage.
    pub needs_buffer: bool,
    /// Whether its region has no limit, or holds points at which it may fail.
    pub cannot_be_stored: bool,
    pub must_be_stored: bool,
    pub must_be_scalar: bool,
    /// Whether `rfactor` has left its loops in an order of its own.
    pub is_factored: bool,
    pub vectors: Vectors,
}

/// How a func is vectorized and laid out. The alternatives of a survey differ in this.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Vectors {
    pub dimension: Option<usize>,
    /// A short dimension that each vector holds whole, as it does the channels of its pixels.
    pub channels: Option<usize>,
    /// The short dimensions that can be unrolled around each vector.
    pub unrolled: Vec<usize>,
    /// The product that it reads point for point, and so computes in blocks of registers.
    pub accumulator: Option<FuncId>,
    /// For each stage.
    pub strategies: Vec<Strategy>,
}

/// The loops that make up a vector of a stage.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Strategy {
    /// Along the func's vector dimension, if the stage loops over that.
    #[default]
    Plain,
    /// Along an axis of a fold, whose lanes meet at the end.
    AlongAxis(Index),
    /// In blocks, whose `rows` share the vectors that they load.
    Product { rows: usize },
    /// In squares, which are loaded along `rows` and transposed.
    Transposed { rows: Index },
}

impl Strategy {
    pub(super) fn takes_several_rows(self) -> bool {
        matches!(
            self,
            Self::Product { .. }
                | Self::Transposed {
                    rows: Index::Variable(_)
                }
        )
    }
}

/// How an array lies in memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Storage {
    /// The long dimension whose neighbours are nearest, and their distance.
    pub along: Option<(usize, f64)>,
    /// A short dimension of constant extent, whose neighbours are adjacent.
    pub channels: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct StageFacts {
    /// The func's variables that it loops over.
    pub variables: Vec<usize>,
    /// The update's domain, and the inline reductions.
    pub update: Option<Fold>,
    pub reductions: Vec<Fold>,
    /// For one iteration.
    pub operations: Vec<Operations>,
    pub reads: Vec<Read>,
    /// The point that it writes.
    pub destination: Vec<Motion>,
    /// The variables on which that depends through data.
    pub scatters_along: u32,
    /// The variables that alone decide a `select`.
    pub selectors: u32,
    /// For each variable that a boundary condition confines, the share of the points that it moves.
    pub edges: Vec<(usize, f64)>,
    /// Whether it adds up products of 16-bit integers, which machines multiply in pairs.
    pub multiplies_words: bool,
    pub needs_host: bool,
    pub has_predicate: bool,
    /// Whether it compares an index, which may keep it from ever making a read.
    pub has_guard: bool,
    /// Whether it compares a sum of several indices, which may keep a read within an array.
    pub has_slanted_guard: bool,
}

/// The operations that depend on the same variables.
#[derive(Clone, Copy, Default)]
pub(super) struct Operations {
    pub variables: u32,
    pub count: f64,
    /// The same, weighted by the bytes of their types.
    pub bytes: f64,
}

/// The loops over a domain.
#[derive(Clone)]
pub(super) struct Fold {
    pub domain: DomainId,
    /// Innermost first.
    pub axes: Vec<(String, f64)>,
    pub is_constant: bool,
    /// Whether each step combines a term with what the point holds.
    pub accumulates: bool,
    /// Whether the terms may be taken in any order and grouping.
    pub may_regroup: bool,
    /// Whether it is an `argmin` or `argmax`.
    pub is_search: bool,
    /// What its `where` depends on through the values of arrays.
    pub filter: Motion,
}

#[derive(Clone)]
pub(super) struct Read {
    pub source: Source,
    pub bytes: f64,
    /// For one iteration of the stage.
    pub count: f64,
    pub coordinates: Vec<Estimate>,
    pub motions: Vec<Motion>,
}

impl Read {
    pub(super) fn func(&self) -> Option<FuncId> {
        match self.source {
            Source::Func(func) => Some(func),
            Source::Input(_) => None,
        }
    }

    /// The dimensions that `index` moves, each with its step.
    pub(super) fn steps(&self, index: Index) -> impl Iterator<Item = (usize, f64)> + '_ {
        let motions = self.motions.iter().enumerate();
        motions.filter_map(move |(dimension, motion)| Some((dimension, motion.step(index)?)))
    }

    /// The same, if it moves just one, by a constant step.
    pub(super) fn step(&self, index: Index) -> Option<(usize, f64)> {
        let mut steps = self.steps(index);
        (steps.next()).filter(|(_, step)| step.is_finite() && steps.next().is_none())
    }

    pub(super) fn moves_with(&self, index: Index) -> bool {
        self.steps(index).next().is_some()
    }

    pub(super) fn is_within(&self, fold: &Fold) -> bool {
        self.motions.iter().any(|motion| motion.uses(fold.domain))
    }

    /// A bit for each variable that it depends on.
    pub(super) fn variables(&self) -> u32 {
        (self.coordinates.iter()).fold(0, |all, coordinate| all | coordinate.variables)
    }
}

impl Fold {
    /// Lowering writes out a shorter one, with no loop.
    const LONGEST_EXPANDED: f64 = 32.0;
    /// A longer one that is not a window reads too many rows at once for the caches.
    pub(super) const LONGEST_UNSTREAMED: f64 = 64.0;

    pub(super) fn points(&self) -> f64 {
        self.axes.iter().map(|(_, extent)| extent).product()
    }

    pub(super) fn is_loop(&self) -> bool {
        !self.is_constant || self.points() > Self::LONGEST_EXPANDED
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = Index> + '_ {
        (0..self.axes.len()).map(|axis| Index::Axis(self.domain, axis))
    }
}

impl StageFacts {
    /// The iterations for each point of its variables.
    pub(super) fn repeats(&self) -> f64 {
        self.update.as_ref().map_or(1.0, Fold::points)
    }

    /// The update's loops, innermost first.
    pub(super) fn axes(&self) -> &[(String, f64)] {
        self.update.as_ref().map_or(&[], |update| &update.axes)
    }

    pub(super) fn operation_count(&self) -> f64 {
        self.operations.iter().map(|each| each.count).sum()
    }

    /// Its operations and reads, for one iteration.
    pub(super) fn size(&self) -> f64 {
        self.operation_count() + self.reads.iter().map(|read| read.count).sum::<f64>()
    }

    /// Whether a copy of a part of it, over a whole box, might read or do what it skips.
    pub(super) fn skips_points(&self) -> bool {
        self.has_predicate || self.has_slanted_guard
    }

    /// Whether `fold` runs over a window that moves with the point.
    pub(super) fn slides(&self, fold: &Fold) -> bool {
        let is_variable = |index| matches!(index, Index::Variable(_));
        let mut motions = self.reads.iter().flat_map(|read| &read.motions);
        motions.any(|motion| motion.uses(fold.domain) && motion.indices().any(is_variable))
    }

    pub(super) fn reads_within<'s>(&'s self, fold: &'s Fold) -> impl Iterator<Item = &'s Read> {
        self.reads.iter().filter(|read| read.is_within(fold))
    }
}

impl FuncFacts {
    pub(super) fn points(&self) -> f64 {
        self.extents.iter().product()
    }

    /// The points of the variables that a stage loops over.
    pub(super) fn looped_points(&self, stage: &StageFacts) -> f64 {
        (stage.variables.iter().map(|&each| self.extents[each])).product()
    }

    pub(super) fn is_constant(&self, dimension: usize) -> bool {
        self.constant_dimensions >> dimension & 1 == 1
    }

    pub(super) fn strategy(&self, stage: usize) -> Strategy {
        (self.vectors.strategies.get(stage).copied()).unwrap_or_default()
    }

    /// The func's vector dimension, if a stage can be vectorized along it.
    pub(super) fn vector_variable(&self, stage: usize) -> Option<usize> {
        let facts = &self.stages[stage];
        self.vectors.dimension.filter(|dimension| {
            facts.variables.contains(dimension) && facts.scatters_along >> dimension & 1 == 0
        })
    }

    /// Whether an update finishes one vector before the next. A long one that streams through its
    /// terms, or a scan, advances a whole row at a time.
    pub(super) fn folds_each_vector(&self, stage: usize) -> bool {
        let stage = &self.stages[stage];
        stage.update.as_ref().is_some_and(|fold| {
            stage.variables.len() == self.extents.len()
                && (fold.points() <= Fold::LONGEST_UNSTREAMED || stage.slides(fold))
        })
    }

    /// What runs along the lanes of a stage's vectors.
    pub(super) fn lane_index(&self, stage: usize) -> Option<Index> {
        match self.strategy(stage) {
            Strategy::AlongAxis(axis) => Some(axis),
            _ => self.vector_variable(stage).map(Index::Variable),
        }
    }

    /// The short dimension that is in a stage's vectors too.
    pub(super) fn packed(&self, stage: usize) -> Option<usize> {
        let facts = &self.stages[stage];
        self.vectors.channels.filter(|channels| {
            facts.variables.contains(channels)
                && facts.scatters_along == 0
                && self.lane_index(stage).is_some()
        })
    }

    /// Whether a stage covers a short dimension with each of its vectors, or with copies of them.
    pub(super) fn is_within_vectors(&self, stage: usize, dimension: usize) -> bool {
        self.packed(stage) == Some(dimension) || self.unrolled(stage).any(|each| each == dimension)
    }

    /// The short dimensions that a stage can unroll.
    pub(super) fn unrolled(&self, stage: usize) -> impl Iterator<Item = usize> + '_ {
        self.vectors.unrolled.iter().copied().filter(move |&each| {
            self.stages[stage].variables.contains(&each)
                && self.lane_index(stage) != Some(Index::Variable(each))
                && self.packed(stage) != Some(each)
        })
    }
}
