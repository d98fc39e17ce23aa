//! Departures from the cost model's choices, which `sylvite tune` searches among, or which a
//! refusal forces.

use std::collections::BTreeMap;

use fastrand::Rng;
use sylvite_verifier::diag::Span;

use super::Scheduler;
use super::planner::{Layout, Placement};
use crate::pipeline::FuncId;

/// This many times the modelled time of the automatic schedule.
const RUINOUS: f64 = 3.0;

/// The planner follows each wish that is legal, and decides all else as usual.
#[derive(Clone, Default)]
pub(crate) struct Variation {
    /// Which choice of funcs and vectors it takes.
    pub(super) survey: usize,
    pub(super) placements: BTreeMap<FuncId, Placement>,
    /// Which of its shapes of tile a func at the root takes, counted round.
    pub(super) shapes: BTreeMap<FuncId, usize>,
    /// Which block of registers a product takes, counted round from the best.
    pub(super) blocks: BTreeMap<FuncId, usize>,
    /// The multiple of its natural vector that a func takes.
    pub(super) lane_factors: BTreeMap<FuncId, f64>,
}

impl Scheduler {
    /// Gives up the funcs that the scheduler has made. After that, it inlines those whose directives
    /// are at `blamed`, and their producers, whose regions follow from theirs. Says whether that is a change.
    pub(crate) fn retreat(&self, variation: &mut Variation, blamed: &[Span]) -> bool {
        if variation.survey < self.first_plain {
            variation.survey = self.first_plain;
            return true;
        }
        let survey = &self.surveys[variation.survey];
        let pipeline = survey.pipeline();
        let count = variation.placements.len();
        for &func in survey.order.iter().filter(|&&func| !survey[func].is_output) {
            if blamed.contains(&pipeline[func].name.span)
                || variation.placements.contains_key(&func)
            {
                let reads = survey[func].stages.iter().flat_map(|stage| &stage.reads);
                let funcs = reads.filter_map(|read| read.func()).chain([func]);
                variation
                    .placements
                    .extend(funcs.map(|func| (func, Placement::Inline)));
            }
        }
        variation.placements.len() > count
    }

    /// `variation` with a few more changes, unless the model expects those to be ruinous: a run
    /// cannot be interrupted.
    pub(crate) fn vary(&self, variation: &Variation, rng: &mut Rng) -> Variation {
        let time = |variation: &Variation| self.layout(variation).time();
        let varied = self.change(variation, rng);
        if time(&varied) <= RUINOUS * time(&Variation::default()) {
            varied
        } else {
            variation.clone()
        }
    }

    fn change(&self, variation: &Variation, rng: &mut Rng) -> Variation {
        if self.surveys.len() > 1 && rng.u32(..10) == 0 {
            return Variation {
                survey: rng.usize(..self.surveys.len()),
                ..variation.clone()
            };
        }
        let mut varied = variation.clone();
        loop {
            let layout = self.layout(&varied);
            let Some(func) = costly_func(&layout, rng) else {
                return varied;
            };
            let placed = &layout.funcs[&func];
            match rng.u32(..10) {
                0..=2 if placed.placement != Placement::Inline => {
                    varied.shapes.insert(
                        placed.host.map_or(func, |host| host.func),
                        rng.usize(..1 << 16),
                    );
                }
                3..=6 if placed.block.rows > 0.0 => {
                    varied.blocks.insert(func, rng.usize(..8));
                }
                3 | 4 if placed.placement != Placement::Inline => {
                    varied.lane_factors.extend(
                        rng.choice([0.25, 0.5, 1.0, 2.0, 2.0, 4.0])
                            .map(|factor| (func, factor)),
                    );
                }
                _ => {
                    let placement = rng.choice(Placement::FREE);
                    (varied.placements).extend(placement.map(|placement| (func, placement)));
                }
            }
            if rng.u32(..3) > 0 {
                return varied;
            }
        }
    }
}

/// Picks a func, more often one that takes more time.
fn costly_func(layout: &Layout, rng: &mut Rng) -> Option<FuncId> {
    let weights = || {
        layout
            .funcs
            .iter()
            .map(|(&func, placed)| (func, placed.work.max(1.0).sqrt()))
    };
    let mut rest = rng.f64() * weights().map(|(_, weight)| weight).sum::<f64>();
    let found = weights().find(|(_, weight)| {
        rest -= weight;
        rest <= 0.0
    });
    found.map(|(func, _)| func)
}
