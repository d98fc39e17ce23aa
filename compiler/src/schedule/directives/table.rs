//! Every directive, with how it is written and what it does.

use super::arguments::Arguments;
use super::loops::Editor;
use super::{gpu, loops, reshape, rfactor, stages, storage, wrappers};
use crate::pipeline::FuncId;
use crate::schedule::state::{Outcome, Scheduler, Subject};

pub(super) struct Entry {
    /// The forms that it takes. The first starts with its name.
    pub usage: &'static str,
    pub action: Action,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    /// Changes one stage.
    Loops(fn(&mut Editor<'_, '_>, &mut Arguments<'_>) -> Outcome),
    /// Places a whole func.
    Level(fn(&mut Scheduler<'_>, FuncId, &mut Arguments<'_>) -> Outcome),
    /// Shapes the region or the storage of a whole func.
    Storage(fn(&mut Scheduler<'_>, FuncId, &mut Arguments<'_>) -> Outcome),
    /// Gives the rest of the chain another subject.
    Select(fn(&mut Scheduler<'_>, &Subject, &mut Arguments<'_>) -> Outcome<Subject>),
}

const fn entry(usage: &'static str, action: Action) -> Entry {
    Entry { usage, action }
}

#[rustfmt::skip]
const DIRECTIVES: &[Entry] = {
    use Action::{Level, Loops, Select, Storage};
    &[
        entry("split(loop, outer, inner, factor [, tail])", Loops(reshape::split)),
        entry("tile(x, y [, xo, yo], xi, yi, x_factor, y_factor [, tail])", Loops(reshape::tile)),
        entry("fuse(inner, outer, fused)", Loops(reshape::fuse)),
        entry("rename(old, new)", Loops(reshape::rename)),
        entry("reorder(innermost, ..., outermost)", Loops(reshape::reorder)),
        entry("serial(loop)", Loops(loops::serial)),
        entry("parallel(loop [, factor [, tail]])", Loops(loops::parallel)),
        entry("vectorize(loop [, factor [, tail]])", Loops(loops::vectorize)),
        entry("unroll(loop [, factor [, tail]])", Loops(loops::unroll)),
        entry("gpu_blocks(x [, y [, z]] [, api])", Loops(gpu::blocks)),
        entry("gpu_threads(x [, y [, z]] [, api])", Loops(gpu::threads)),
        entry("gpu(block_x, block_y, thread_x, thread_y [, api])", Loops(gpu::blocks_and_threads)),
        entry("gpu_tile(x, y [, bx, by], tx, ty, x_size, y_size [, tail] [, api])", Loops(gpu::tile)),
        entry("gpu_single_thread([api])", Loops(gpu::single_thread)),
        entry("host([loop])", Loops(gpu::host)),
        entry("update([index])", Select(stages::update)),
        entry("unscheduled()", Loops(stages::unscheduled)),
        entry("atomic()", Loops(stages::atomic)),
        entry("compute_with(stage, loop)", Loops(stages::compute_with)),
        entry("specialize(condition)", Select(stages::specialize)),
        entry("specialize_fail(\"message\")", Loops(stages::specialize_fail)),
        entry("rfactor(loop, variable, ...)", Select(rfactor::rfactor)),
        entry("in([consumer, ...])", Select(wrappers::wrap)),
        entry("clone_in(consumer, ...)", Select(wrappers::clone_in)),
        entry("compute_root()", Level(storage::compute_root)),
        entry("compute_at(func, loop)", Level(storage::compute_at)),
        entry("compute_inline()", Level(storage::compute_inline)),
        entry("store_root()", Level(storage::store_root)),
        entry("store_at(func, loop)", Level(storage::store_at)),
        entry("store_in(memory)", Storage(storage::store_in)),
        entry("reorder_storage(innermost, ..., outermost)", Storage(storage::reorder_storage)),
        entry("align_storage(variable, multiple)", Storage(storage::align_storage)),
        entry("fold_storage(variable, factor)", Storage(storage::fold_storage)),
        entry("bound(variable, start, size)", Storage(storage::bound)),
        entry("align_bounds(variable, modulus [, remainder])", Storage(storage::align_bounds)),
        entry("memoize()", Storage(storage::memoize)),
        entry("debug_to_file(\"file.npy\")", Storage(storage::debug_to_file)),
    ]
};

const REMOVE: &str = "remove it: the results stay the same";

/// Halide's other directives, each with what to do instead.
const UNSUPPORTED: &[(&[&str], &str)] = &[
    (
        &["allow_race_conditions"],
        "use `atomic()` or `rfactor`, which keep the result defined",
    ),
    (
        &["async", "async_", "ring_buffer"],
        "use `parallel` on a loop of the producer or of its consumer",
    ),
    (
        &["hoist_storage", "hoist_storage_root"],
        "use `store_at` or `store_root`",
    ),
    (
        &["bound_extent", "bound_storage"],
        "use `bound(variable, start, size)` or `fold_storage`",
    ),
    (&["align_extent"], "use `align_bounds` or `align_storage`"),
    (
        &["set_estimate", "set_estimates", "estimate"],
        "state it in the shape: `u8[width estimate 2560]`",
    ),
    (
        &["dim", "set_host_alignment", "output_buffer"],
        "state it in the shape: `u8[width stride 1] align 64`",
    ),
    (
        &["eager_inline"],
        "remove it: a func with no compute level is inlined",
    ),
    (&["gpu_lanes"], "use `gpu_threads`"),
    (
        &["copy_to_host", "copy_to_device"],
        "remove it: data is copied where it is needed",
    ),
    (
        &[
            "trace_loads",
            "trace_stores",
            "trace_realizations",
            "add_trace_tag",
        ],
        "use `debug_to_file`",
    ),
    (
        &[
            "partition",
            "always_partition",
            "always_partition_all",
            "never_partition",
            "never_partition_all",
        ],
        REMOVE,
    ),
    (
        &[
            "prefetch",
            "stream_loads",
            "stream_stores",
            "no_profiling",
            "hexagon",
            "sme_streaming",
        ],
        REMOVE,
    ),
];

impl Entry {
    fn name(&self) -> &'static str {
        self.usage
            .split_once('(')
            .map_or(self.usage, |(name, _)| name)
    }
}

pub(super) fn find(name: &str) -> Option<&'static Entry> {
    // Halide's Python bindings spell it so, as `in` is a keyword there.
    let name = if name == "in_" { "in" } else { name };
    DIRECTIVES.iter().find(|entry| entry.name() == name)
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    DIRECTIVES.iter().map(Entry::name)
}

/// The advice for a directive that only Halide has.
pub(super) fn substitute(name: &str) -> Option<&'static str> {
    UNSUPPORTED
        .iter()
        .find(|(names, _)| names.contains(&name))
        .map(|(_, advice)| *advice)
}
