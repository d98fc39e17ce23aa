//! The modelled cycles of evaluating one stage.

use super::cost::{self, Pattern};
use super::planner::Planner;
use super::survey::{FuncFacts, StageFacts};

impl Planner<'_> {
    /// The evaluations of a stage when `points` of its func are stored.
    pub(super) fn own_counts(
        &self,
        facts: &FuncFacts,
        stage: &StageFacts,
        points: f64,
    ) -> [f64; 4] {
        let looped: f64 = stage
            .variables
            .iter()
            .map(|&variable| facts.extents[variable])
            .product();
        let pattern = if facts.vector_variable(stage).is_some() {
            Pattern::Dense
        } else {
            Pattern::Scalar
        };
        let mut counts = [0.0; 4];
        counts[pattern as usize] = points * looped / facts.points();
        counts
    }

    /// For each read of a stage, the accesses by pattern that `counts` evaluations make.
    pub(super) fn accesses<'s>(
        &'s self,
        facts: &'s FuncFacts,
        stage: &'s StageFacts,
        counts: [f64; 4],
    ) -> impl Iterator<Item = [f64; 4]> + 's {
        stage.reads.iter().map(move |read| {
            let own = facts
                .vector_dimension
                .map_or(Some(Pattern::Scattered), |variable| {
                    Pattern::of(self.survey, read, variable)
                });
            let mut accesses = [0.0; 4];
            for (outer, count) in Pattern::ALL.into_iter().zip(counts) {
                let (pattern, share) = match own {
                    Some(own) => (own.max(outer), 1.0),
                    None if outer >= Pattern::Scattered => (outer, 1.0),
                    None => (Pattern::Scalar, 4.0 / self.vector_bytes),
                };
                accesses[pattern as usize] += count * stage.repeats() * read.count * share;
            }
            accesses
        })
    }

    pub(super) fn access_cost(&self, bytes: f64, counts: [f64; 4]) -> f64 {
        Pattern::ALL
            .into_iter()
            .zip(counts)
            .map(|(pattern, count)| count * cost::access(bytes, pattern, self.vector_bytes))
            .sum()
    }

    /// The cycles for `counts` evaluations of a stage whose producers are all stored.
    pub(super) fn evaluation_cost(
        &self,
        facts: &FuncFacts,
        stage: &StageFacts,
        counts: [f64; 4],
    ) -> f64 {
        let arithmetic = Pattern::ALL
            .into_iter()
            .zip(counts)
            .map(|(pattern, count)| count * cost::arithmetic(stage, pattern, self.vector_bytes));
        let loads = self
            .accesses(facts, stage, counts)
            .zip(&stage.reads)
            .map(|(accesses, read)| self.access_cost(read.bytes, accesses));
        arithmetic.sum::<f64>() * stage.repeats() + loads.sum::<f64>()
    }

    pub(super) fn stage_cost(&self, facts: &FuncFacts, stage: &StageFacts, points: f64) -> f64 {
        let counts = self.own_counts(facts, stage, points);
        self.evaluation_cost(facts, stage, counts)
            + 1.5 * self.access_cost(facts.bytes, counts) * stage.repeats()
    }
}
