//! Writes a layout as a plain GPU mapping: a kernel for each stage, and a thread for each point.

use super::planner::{Layout, Placement};
use super::script::Script;
use super::survey::Survey;
use crate::pipeline::directive::Directive;
use crate::schedule::StageId;

/// The threads of a block, in one dimension or in two. Vulkan guarantees no more than 128.
const BLOCKS: [&[f64]; 2] = [&[128.0], &[32.0, 4.0]];

pub(super) fn write(script: &mut Script<'_>, survey: &Survey, layout: &Layout) {
    let mut needs_host = vec![false; script.pipeline.funcs.len()];
    let is_inline = |func| layout.funcs[&func].placement == Placement::Inline;
    for &func in survey.order.iter().rev() {
        let mut stages = survey[func].stages.iter();
        needs_host[func.index()] = stages.any(|stage| {
            let mut producers = stage.reads.iter().filter_map(|read| read.func());
            stage.needs_host
                || producers.any(|producer| is_inline(producer) && needs_host[producer.index()])
        });
    }
    for &func in survey.order.iter().filter(|&&func| !is_inline(func)) {
        for index in 0..survey[func].stages.len() {
            script.about_stage(StageId { func, index });
            if index == 0 && !survey[func].is_output {
                script.compute_root();
            }
            if !needs_host[func.index()] {
                map_stage(script, survey, StageId { func, index });
            }
            script.end_stage();
        }
    }
}

fn map_stage(script: &mut Script<'_>, survey: &Survey, id: StageId) {
    let mut variables = survey.stage(id).variables.clone();
    let original = variables.clone();
    variables.sort_by_key(|&variable| survey[id.func].extents[variable] < 8.0);
    let names: Vec<String> = variables
        .iter()
        .map(|&variable| script.variable(id.func, variable))
        .collect();
    if names.is_empty() {
        script.say(Directive::GpuSingleThread(None));
        return;
    }
    let (tiled, rest) = names.split_at(names.len().min(2));
    // What is not tiled runs within each thread, so that a stage is one kernel.
    if !rest.is_empty() || variables != original {
        script.reorder(&[rest, tiled].concat());
    }
    script.gpu_tile(tiled, BLOCKS[tiled.len() - 1]);
}
