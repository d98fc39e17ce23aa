//! The automatic scheduler.
//!
//! `survey` estimates each func's region and work. `planner` then places the funcs, consumers
//! first, each where `cost` says that it adds least. One pass suffices, so time is linear in the
//! pipeline. `cpu` and `gpu` write the result as an ordinary schedule, whose tails are all guarded
//! and which regroups no float arithmetic: it works at every size and changes no result. `safety`
//! keeps inlined each func whose storage could make a run fail.

mod axes;
mod cost;
mod cpu;
mod estimate;
mod gpu;
mod group;
mod planner;
mod safety;
mod script;
mod survey;
mod variation;
mod work;

use planner::Layout;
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

/// Makes any number of schedules from one survey.
pub(crate) struct Scheduler {
    /// They differ in their vector dimensions. The model prefers the first.
    surveys: Vec<Survey>,
    vector_bytes: u32,
    is_gpu: bool,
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
        let mut scheduler = Self {
            surveys: Vec::new(),
            vector_bytes: target.vector_bytes(),
            is_gpu: gpus.into_iter().any(|gpu| target.has(gpu)),
        };
        let mut surveys = Survey::new(pipeline, given).with_alternatives(pipeline);
        // A positive float orders as its bits do.
        surveys.sort_by_cached_key(|survey| {
            planner::plan(&scheduler, survey, &Variation::default())
                .time()
                .to_bits()
        });
        scheduler.surveys = surveys;
        scheduler
    }

    fn layout(&self, variation: &Variation) -> Layout {
        planner::plan(self, &self.surveys[variation.survey], variation)
    }

    /// The schedule that the cost model prefers.
    pub(crate) fn schedule(&self, pipeline: &Pipeline, variation: &Variation) -> Schedule {
        let (survey, layout) = (&self.surveys[variation.survey], self.layout(variation));
        let mut script = Script::new(pipeline);
        if self.is_gpu {
            gpu::write(&mut script, survey, &layout);
        } else {
            cpu::write(&mut script, survey, &layout);
        }
        script.finish(if self.is_gpu { "gpu" } else { "cpu" })
    }
}
