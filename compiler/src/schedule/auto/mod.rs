//! The automatic scheduler.
//!
//! `survey` estimates each func's region and work. `rewrite` makes funcs of the inline reductions
//! that need loops of their own, and `vectors` says what runs along the lanes of each stage.
//! `planner` then places the funcs, consumers first, each where `cost` says that it adds least. One
//! pass suffices, so time is linear in the pipeline. `cpu` and `gpu` write the result as an ordinary
//! schedule, whose tails are all guarded and which regroups float sums only under `fast_math`: it
//! works at every size and changes no result. `safety` keeps inlined each func whose storage could
//! make a run fail.

mod cost;
mod cpu;
mod estimate;
mod facts;
mod gpu;
mod group;
mod motion;
mod planner;
mod rewrite;
mod safety;
mod script;
mod survey;
mod variation;
mod vectors;
mod widths;
mod work;

use std::rc::Rc;

use planner::Layout;
use rewrite::Rewritten;
use script::Script;
use survey::Survey;
pub(crate) use variation::Variation;

use crate::pipeline::{BufferId, Pipeline, Schedule};
use crate::target::Feature;
use crate::target::Target;

/// The extent of a dimension of an array that the caller has supplied, if it has.
pub(crate) type GivenExtents<'a> = &'a dyn Fn(BufferId, usize) -> Option<i32>;

/// The shape that an array is taken to have when none is at hand.
pub(crate) fn typical_shape(pipeline: &Pipeline, buffer: BufferId) -> Vec<usize> {
    let estimator = estimate::Estimator::new(pipeline, &|_, _| None, &[]);
    (0..pipeline[buffer].dimensions.len())
        .map(|position| estimator.extent(buffer, position) as usize)
        .collect()
}

/// What the scheduler knows of the target.
#[derive(Clone, Copy)]
struct Machine {
    vector_bytes: f64,
    registers: f64,
    is_gpu: bool,
}

/// Makes any number of schedules for one pipeline.
pub(crate) struct Scheduler {
    /// They differ in their funcs and their vectors. The model prefers the first.
    surveys: Vec<Survey>,
    /// Where those start that have only the user's funcs.
    first_plain: usize,
    machine: Machine,
}

impl Scheduler {
    pub(crate) fn new(pipeline: &Pipeline, target: &Target, given: GivenExtents<'_>) -> Self {
        let gpus = [
            Feature::OpenCl,
            Feature::Cuda,
            Feature::Metal,
            Feature::Vulkan,
            Feature::WebGpu,
        ];
        let machine = Machine {
            vector_bytes: target.vector_bytes().max(4).into(),
            registers: target.vector_registers().into(),
            is_gpu: gpus.into_iter().any(|gpu| target.has(gpu)),
        };
        let ranked = |survey: &Survey| {
            let mut surveys = survey.alternatives();
            surveys.sort_by_cached_key(|survey| {
                planner::plan(machine, survey, &Variation::default()).time() as i128
            });
            surveys
        };
        let plain = Survey::new(Rc::new(Rewritten::unchanged(pipeline)), given);
        let mut surveys = Vec::new();
        if !machine.is_gpu {
            surveys.extend(rewrite::rewrite(&plain, given).iter().flat_map(ranked));
        }
        let first_plain = surveys.len();
        surveys.extend(ranked(&plain));
        Self {
            surveys,
            first_plain,
            machine,
        }
    }

    fn layout(&self, variation: &Variation) -> Layout {
        planner::plan(self.machine, &self.surveys[variation.survey], variation)
    }

    /// The schedule that the cost model prefers.
    pub(crate) fn schedule(&self, variation: &Variation) -> Schedule {
        let (survey, layout) = (&self.surveys[variation.survey], self.layout(variation));
        let mut script = Script::new(survey.pipeline(), survey.rewritten.statements.clone());
        if self.machine.is_gpu {
            gpu::write(&mut script, survey, &layout);
        } else {
            cpu::write(&mut script, survey, &layout);
        }
        script.finish(if self.machine.is_gpu { "gpu" } else { "cpu" })
    }
}
