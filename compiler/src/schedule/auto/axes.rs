//! Which dimension of each func runs along the vectors.

use std::collections::BTreeSet;

use super::survey::Survey;
use crate::pipeline::{FuncId, Pipeline, Source};

/// The extents of a dimension that one or two vectors can hold whole.
const SHORT: std::ops::RangeInclusive<f64> = 4.0..=16.0;
/// The most short variables that are tried.
const MOST_ALTERNATIVES: usize = 3;
/// A smaller transposition stays in the cache, however it is done.
const SHORTEST_TRANSPOSED: f64 = 64.0;

impl Survey {
    /// This survey, and one for each short variable in which the funcs that have it take it as
    /// their vector dimension. That can turn gathers into dense loads.
    pub(super) fn with_alternatives(self, pipeline: &Pipeline) -> Vec<Self> {
        let short_variables = |func: FuncId| {
            let (facts, variables) = (&self[func], pipeline[func].variables.iter().enumerate());
            let is_free = !facts.is_output && !facts.needs_buffer;
            variables.filter(move |&(position, _)| {
                is_free
                    && SHORT.contains(&facts.extents[position])
                    && facts.vector_dimension != Some(position)
            })
        };
        let names: BTreeSet<&str> = self
            .order
            .iter()
            .flat_map(|&func| short_variables(func))
            .map(|(_, name)| name.text.as_str())
            .collect();
        let alternative = |wanted: &str| {
            let mut survey = self.clone();
            for &func in &self.order {
                if let Some((position, _)) =
                    short_variables(func).find(|(_, name)| name.text == wanted)
                {
                    survey.funcs[func.index()].vector_dimension = Some(position);
                }
            }
            survey
        };
        let alternatives: Vec<Self> = names
            .into_iter()
            .take(MOST_ALTERNATIVES)
            .map(alternative)
            .collect();
        [self].into_iter().chain(alternatives).collect()
    }

    /// What `func` reads, if that is one large array with its first two dimensions swapped.
    pub(super) fn transposition(&self, func: FuncId) -> Option<Source> {
        let facts = &self[func];
        let ([stage], [width, height, ..]) = (&facts.stages[..], &facts.extents[..]) else {
            return None;
        };
        let [read] = &stage.reads[..] else {
            return None;
        };
        let follows = |dimension: usize, variable: usize| {
            let line = read
                .coordinates
                .get(dimension)
                .and_then(|coordinate| coordinate.line);
            line.is_some_and(|line| {
                line.variable == Some(variable)
                    && line.slope.abs() == 1.0
                    && line.offset.extent() == 1.0
            })
        };
        let is_plain = read.coordinates.iter().all(|coordinate| {
            coordinate.through_data == 0 && coordinate.variables.count_ones() <= 1
        }) && read.count == 1.0;
        let can_store = !facts.cannot_be_stored
            && !facts.is_extern
            && read
                .func()
                .is_none_or(|producer| !self[producer].cannot_be_stored);
        let is_swapped = follows(0, 1)
            && follows(1, 0)
            && self.dense_dimension(read.source) == Some(0)
            && facts.vector_dimension == Some(0);
        (is_plain && can_store && is_swapped && width.min(*height) >= SHORTEST_TRANSPOSED)
            .then_some(read.source)
    }
}
