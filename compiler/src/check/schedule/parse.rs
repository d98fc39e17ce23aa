//! Every directive, with how it is written and how that is parsed.

use std::collections::BTreeSet;

use super::arguments::{Argument, Arguments, Call, Parsed, refuse};
use super::{Chain, Written};
use crate::check::diagnostics::{DirectiveUnknown, DirectiveUnsupported};
use crate::pipeline::Pipeline;
use crate::pipeline::directive::{
    ALIGNMENTS, Constant, Directive, Effect, Integer, LoopLevel, MEMORIES, Malformed, PARTITIONS,
    Partition as Policy, Schedule, Split, Statement, Step,
};
use crate::suggest::Hint;

/// The forms that a directive takes, starting with its name, and how to read its arguments.
type Form = (
    &'static str,
    Effect,
    fn(&mut Arguments<'_>) -> Parsed<Directive>,
);

#[rustfmt::skip]
const FORMS: &[Form] = {
    use Directive::*;
    use Effect::{Level, Loops, Storage, Subject};
    &[
        ("split(loop, outer, inner, factor [, tail])", Loops, split),
        ("tile(x, y [, xo, yo], xi, yi, x_factor, y_factor [, tail])", Loops, |a| a.tiling().map(Tile)),
        ("fuse(inner, outer, fused)", Loops, |a| Ok(Fuse { inner: a.name()?, outer: a.name()?, fused: a.name()? })),
        ("rename(old, new)", Loops, |a| Ok(Rename { old: a.name()?, new: a.name()? })),
        ("reorder(innermost, ..., outermost)", Loops, |a| a.names(2).map(Reorder)),
        ("serial(loop)", Loops, |a| a.name().map(Serial)),
        ("parallel(loop [, factor [, tail]])", Loops, |a| Ok(Parallel(a.name()?, a.optional(Arguments::slices)?))),
        ("vectorize(loop [, factor [, tail]])", Loops, |a| Ok(Vectorize(a.name()?, a.optional(Arguments::slices)?))),
        ("unroll(loop [, factor [, tail]])", Loops, |a| Ok(Unroll(a.name()?, a.optional(Arguments::slices)?))),
        ("gpu_blocks(x [, y [, z]] [, api])", Loops, |a| Ok(Gpu { api: a.trailing_api()?, blocks: a.names(1)?, threads: Vec::new() })),
        ("gpu_threads(x [, y [, z]] [, api])", Loops, |a| Ok(Gpu { api: a.trailing_api()?, blocks: Vec::new(), threads: a.names(1)? })),
        ("gpu(block_x, block_y, thread_x, thread_y [, api])", Loops, gpu),
        ("gpu_tile(x, y [, bx, by], tx, ty, x_size, y_size [, tail] [, api])", Loops, gpu_tile),
        ("gpu_single_thread([api])", Loops, |a| a.api().map(GpuSingleThread)),
        ("host([loop])", Loops, |a| a.optional(Arguments::name).map(Host)),
        ("update([index])", Subject, update),
        ("unscheduled()", Loops, |_| Ok(Unscheduled)),
        ("atomic()", Loops, |_| Ok(Atomic)),
        ("partition(loop, policy)", Loops, |a| Ok(Partition(vec![a.name()?], a.option("partition policy", PARTITIONS)?.0))),
        ("never_partition(loop, ...)", Loops, |a| Ok(Partition(a.names(1)?, Policy::Never))),
        ("always_partition(loop, ...)", Loops, |a| Ok(Partition(a.names(1)?, Policy::Always))),
        ("never_partition_all()", Loops, |_| Ok(Partition(Vec::new(), Policy::Never))),
        ("always_partition_all()", Loops, |_| Ok(Partition(Vec::new(), Policy::Always))),
        ("prefetch(array, at, from [, distance [, strategy]])", Loops, prefetch),
        ("compute_with(stage, loop [, alignment])", Loops, compute_with),
        ("specialize(condition)", Subject, |a| a.condition().map(Specialize)),
        ("specialize_fail(\"message\")", Loops, |a| a.text().map(SpecializeFail)),
        ("rfactor(loop, variable, ...)", Subject, |a| a.pairs().map(Rfactor)),
        ("reduction([index])", Subject, |a| a.optional(|rest| rest.constant(Arguments::integer)).map(Reduction)),
        ("precompute(variable, ...)", Subject, |a| a.names(1).map(Precompute)),
        ("separate(axis [, length])", Subject, |a| Ok(Separate(a.name()?, a.optional(|rest| rest.constant(Arguments::factor))?))),
        ("cache_write()", Subject, |_| Ok(CacheWrite)),
        ("in([consumer, ...])", Subject, |a| a.optional(Arguments::consumers).map(In)),
        ("clone_in(consumer, ...)", Subject, |a| a.consumers().map(CloneIn)),
        ("compute_root()", Level, |_| Ok(ComputeAt(LoopLevel::Root))),
        ("compute_at(func, loop)", Level, |a| a.level().map(ComputeAt)),
        ("compute_inline()", Level, |_| Ok(ComputeAt(LoopLevel::Inline))),
        ("store_root()", Level, |_| Ok(StoreAt(LoopLevel::Root))),
        ("store_at(func, loop)", Level, |a| a.level().map(StoreAt)),
        ("hoist_storage_root()", Level, |_| Ok(HoistStorage(LoopLevel::Root))),
        ("hoist_storage(func, loop)", Level, |a| a.level().map(HoistStorage)),
        ("bound_storage(variable, size)", Storage, |a| Ok(BoundStorage(a.name()?, a.factor()?))),
        ("bound_extent(variable, size)", Storage, |a| Ok(BoundExtent(a.name()?, a.factor()?))),
        ("align_extent(variable, multiple)", Storage, |a| Ok(AlignExtent(a.name()?, a.constant(Arguments::factor)?))),
        ("store_in(memory)", Storage, |a| Ok(StoreIn(a.option("memory type", MEMORIES)?.0))),
        ("reorder_storage(innermost, ..., outermost)", Storage, |a| a.names(2).map(ReorderStorage)),
        ("align_storage(variable, multiple)", Storage, |a| Ok(AlignStorage(a.name()?, a.constant(Arguments::factor)?))),
        ("fold_storage(variable, factor)", Storage, |a| Ok(FoldStorage(a.name()?, a.constant(Arguments::factor)?))),
        ("bound(variable, start, size)", Storage, |a| Ok(Bound { variable: a.name()?, start: a.integer()?, size: a.factor()? })),
        ("align_bounds(variable, modulus [, remainder])", Storage, align_bounds),
        ("memoize()", Storage, |_| Ok(Memoize)),
        ("debug_to_file(\"file.npy\")", Storage, |a| a.text().map(DebugToFile)),
    ]
};

fn split(arguments: &mut Arguments<'_>) -> Parsed<Directive> {
    Ok(Directive::Split(Split {
        old: arguments.name()?,
        outer: arguments.name()?,
        inner: arguments.name()?,
        slices: arguments.slices()?,
    }))
}

fn gpu(arguments: &mut Arguments<'_>) -> Parsed<Directive> {
    let api = arguments.trailing_api()?;
    let mut blocks = arguments.names(2)?;
    if blocks.len() % 2 != 0 {
        let problem = "needs as many thread loops as block loops";
        return arguments.wrong(problem, arguments.call.span);
    }
    let threads = blocks.split_off(blocks.len() / 2);
    Ok(Directive::Gpu {
        blocks,
        threads,
        api,
    })
}

fn gpu_tile(arguments: &mut Arguments<'_>) -> Parsed<Directive> {
    let api = arguments.trailing_api()?;
    Ok(Directive::GpuTile(arguments.tiling()?, api))
}

fn update(arguments: &mut Arguments<'_>) -> Parsed<Directive> {
    let index = arguments.optional(|rest| rest.constant(Arguments::integer))?;
    let span = arguments.call.span;
    Ok(Directive::Update(
        index.unwrap_or(Constant { value: 0, span }),
    ))
}

fn compute_with(arguments: &mut Arguments<'_>) -> Parsed<Directive> {
    let leader = arguments.name()?;
    let innermost = arguments.name()?;
    let alignments = arguments.per_loop("loop alignment", ALIGNMENTS)?;
    Ok(Directive::ComputeWith {
        leader,
        innermost,
        alignments,
    })
}

fn prefetch(arguments: &mut Arguments<'_>) -> Parsed<Directive> {
    // No prefetch can fault, so each of Halide's strategies is met.
    const STRATEGIES: &[(&str, ())] = &[("guard_with_if", ()), ("clamp", ()), ("non_faulting", ())];
    let next = Integer::Constant(Constant {
        value: 1,
        span: arguments.call.span,
    });
    let directive = Directive::Prefetch {
        source: arguments.name()?,
        at: arguments.name()?,
        from: arguments.name()?,
        distance: arguments.optional(Arguments::integer)?.unwrap_or(next),
    };
    arguments.optional(|rest| rest.option("prefetch strategy", STRATEGIES))?;
    Ok(directive)
}

fn align_bounds(arguments: &mut Arguments<'_>) -> Parsed<Directive> {
    Ok(Directive::AlignBounds {
        variable: arguments.name()?,
        modulus: arguments.constant(Arguments::factor)?,
        remainder: arguments.optional(|rest| rest.constant(Arguments::integer))?,
    })
}

const REMOVE: &str = "remove it: the results stay the same";

/// Halide's other directives, each with what to do instead.
#[rustfmt::skip]
const UNSUPPORTED: &[(&[&str], &str)] = &[
    (&["allow_race_conditions"], "use `atomic()` or `rfactor`, which keep the result defined"),
    (&["async", "async_", "ring_buffer"], "use `parallel` on a loop of the producer or of its consumer"),
    (&["set_estimate", "set_estimates", "estimate"], "state it in the shape: `u8[width estimate 2560]`"),
    (&["dim", "set_host_alignment", "output_buffer"], "state it in the shape: `u8[width stride 1] align 64`"),
    (&["eager_inline"], "remove it: a func with no compute level is inlined"),
    (&["gpu_lanes"], "use `gpu_threads`"),
    (&["copy_to_host", "copy_to_device"], "remove it: data is copied where it is needed"),
    (&["trace_loads", "trace_stores", "trace_realizations", "add_trace_tag"], "use `debug_to_file`"),
    (&["stream_loads", "stream_stores", "no_profiling", "hexagon", "sme_streaming"], REMOVE),
];

fn name_of((usage, ..): &Form) -> &'static str {
    usage.split_once('(').map_or(usage, |(name, _)| name)
}

pub(in crate::check) fn schedule(pipeline: &Pipeline, written: Written) -> Schedule {
    let loops = loop_names(pipeline, &written);
    let step = |call: &Call| Step {
        directive: directive(pipeline, &loops, call),
        span: call.span,
    };
    let statement = |chain: &Chain| Statement {
        binds: chain.binds.clone(),
        subject: chain.subject.clone(),
        steps: chain.calls.iter().map(step).collect(),
    };
    Schedule {
        statements: written.chains.iter().map(statement).collect(),
        name: written.name,
    }
}

/// The funcs' variables, and every name that some directive has before its last argument.
fn loop_names<'a>(pipeline: &'a Pipeline, written: &'a Written) -> Vec<&'a str> {
    let calls = written.chains.iter().flat_map(|chain| &chain.calls);
    let given = calls
        .flat_map(|call| Argument::flatten(&call.arguments).into_iter().rev().skip(1))
        .filter_map(Argument::as_name);
    let variables = pipeline.funcs.iter().flat_map(|func| &func.variables);
    let names: BTreeSet<&str> = variables.chain(given).map(|name| &name.text[..]).collect();
    names.into_iter().collect()
}

fn directive(pipeline: &Pipeline, loops: &[&str], call: &Call) -> Directive {
    // Halide's Python bindings spell it so, as `in` is a keyword there.
    let name = if call.name.text == "in_" {
        "in"
    } else {
        &call.name.text
    };
    let at = call.name.span;
    let (effect, parsed) = if let Some(&(usage, effect, parse)) =
        FORMS.iter().find(|form| name_of(form) == name)
    {
        let mut arguments = Arguments {
            pipeline,
            call,
            usage,
            loops,
            rest: &call.arguments,
        };
        let parsed = parse(&mut arguments);
        (
            effect,
            parsed.and_then(|directive| arguments.finish().map(|()| directive)),
        )
    } else if let Some(&(_, advice)) = UNSUPPORTED.iter().find(|(names, _)| names.contains(&name)) {
        let name = name.to_owned();
        (
            Effect::Nothing,
            refuse(DirectiveUnsupported { name, advice, at }),
        )
    } else {
        let suggestion = Hint::among(name, FORMS.iter().map(name_of));
        let name = name.to_owned();
        (
            Effect::Anything,
            refuse(DirectiveUnknown {
                name,
                suggestion,
                at,
            }),
        )
    };
    parsed.unwrap_or_else(|diagnostic| {
        let leaves = Argument::flatten(&call.arguments).into_iter();
        Directive::Malformed(Box::new(Malformed {
            diagnostic: *diagnostic,
            effect,
            names: leaves.filter_map(Argument::as_name).cloned().collect(),
        }))
    })
}
