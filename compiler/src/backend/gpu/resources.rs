//! How many blocks and threads a kernel may have, and how much memory.

use sylvite_verifier::diag::{Diagnostic, Sink, Span};
use sylvite_verifier::dialects::memref;
use sylvite_verifier::ir::{Op, Type, TypeKind, Value};

use super::Language::{self, *};
use super::diagnostics::{
    GridExceeded, ManyBindings, ManyThreads, PrivateMemoryExceeded, SharedMemoryExceeded,
    ThreadsExceeded,
};
use super::limits::accepted_by;

/// The least `maxComputeWorkGroupInvocations` that Vulkan allows a device.
const VULKAN_THREADS: i64 = 128;

pub(super) fn is_shared(memref: Type) -> bool {
    matches!(memref.kind(), TypeKind::MemRef { space: Some(_), .. })
}

/// What every device of its kind has, without asking for more.
fn shared_bytes(language: Language) -> i64 {
    match language {
        Cuda | Ptx => 48 << 10,
        OpenCl | Metal => 32 << 10,
        Glsl | Wgsl => 16 << 10,
    }
}

/// For each of a block's `threads`.
fn private_bytes(language: Language, threads: i64) -> i64 {
    match language {
        // The driver reserves this for every thread that the device can hold: a fifth of an H100.
        Cuda | Ptx => 64 << 10,
        Wgsl => 8 << 10,
        // These state no limit, but a driver for the processor keeps a whole block on one stack.
        OpenCl | Metal | Glsl => (512 << 10).min((4 << 20) / threads),
    }
}

/// The most threads along each axis, and in all. Those of WGSL are WebGPU's defaults.
fn thread_limits(language: Language) -> ([i64; 3], i64) {
    match language {
        Wgsl => ([256, 256, 64], 256),
        OpenCl | Metal => ([1024; 3], 1024),
        Cuda | Ptx | Glsl => ([1024, 1024, 64], 1024),
    }
}

/// The most blocks along each axis.
pub(super) fn largest_grid(language: Language) -> [i64; 3] {
    match language {
        Cuda | Ptx => [i32::MAX.into(), 65535, 65535],
        Glsl | Wgsl => [65535; 3],
        OpenCl | Metal => [i32::MAX.into(); 3],
    }
}

/// The bytes of one buffer that every device can bind, where the language has such a limit.
pub(super) fn largest_buffer(language: Language) -> Option<i64> {
    matches!(language, Glsl | Wgsl).then_some(1 << 27)
}

/// What is wrong with launching `blocks` along `axis`, if anything is.
pub(super) fn grid_error(
    language: Language,
    axis: usize,
    blocks: i64,
    at: Span,
) -> Option<Diagnostic> {
    let limit = largest_grid(language)[axis];
    let error = || GridExceeded {
        language: language.title(),
        axis: ["x", "y", "z"][axis],
        blocks,
        limit,
        accepted: accepted_by(|other| blocks <= largest_grid(other)[axis]),
        at,
    };
    (blocks > limit).then(|| error().into())
}

/// Checks the sizes of a grid that are constant.
pub(super) fn check_grid(launch: Op, language: Language, sink: &mut Sink) {
    for (axis, &size) in launch.operands()[..3].iter().enumerate() {
        let definer = launch.module.definer(size);
        let blocks = definer.and_then(|constant| constant.attribute("value")?.as_integer());
        if let Some(error) =
            blocks.and_then(|blocks| grid_error(language, axis, blocks, launch.span()))
        {
            sink.report(error);
        }
    }
}

pub(super) fn check(function: Op, language: Language, sink: &mut Sink) {
    let block = function
        .attribute("known_block_size")
        .and_then(|sizes| sizes.as_dense_array())
        .unwrap_or(&[1; 3]);
    let arguments = function.module.arguments(function.entry_block(0));
    let (shared, passed): (Vec<_>, Vec<_>) = arguments
        .iter()
        .partition(|&&argument| is_shared(function.ty(argument)));
    check_threads(function.span(), block, language, sink);
    check_shared(function, &shared, language, sink);
    check_private(function, block.iter().product(), language, sink);
    check_bindings(function, &passed, language, sink);
}

fn check_threads(at: Span, block: &[i64], language: Language, sink: &mut Sink) {
    let threads = block.iter().product();
    let fits = |language| {
        let (axes, total) = thread_limits(language);
        block.iter().zip(axes).all(|(&along, limit)| along <= limit) && threads <= total
    };
    if fits(language) {
        if language == Glsl && threads > VULKAN_THREADS {
            sink.report(ManyThreads {
                threads,
                limit: VULKAN_THREADS,
                at,
            });
        }
        return;
    }
    let [shape, largest] = [block, &thread_limits(language).0]
        .map(|sizes| format!("{} x {} x {}", sizes[0], sizes[1], sizes[2]));
    sink.report(ThreadsExceeded {
        language: language.title(),
        shape,
        threads,
        largest,
        total: thread_limits(language).1,
        accepted: accepted_by(fits),
        at,
    });
}

/// The memory that `arrays` take together, each padded to the widest vector.
fn bytes_of(function: Op, arrays: &[Value], language: Language) -> i64 {
    let narrowest = if language.packs_narrow_elements() {
        32
    } else {
        8
    };
    let bytes = |&array: &Value| {
        let ty = function.ty(array);
        let bits = ty.element().bits().unwrap_or(0).max(narrowest);
        (ty.element_count().unwrap_or(0) * i64::from(bits / 8) + 15) & !15
    };
    arrays.iter().map(bytes).sum()
}

fn names_of(function: Op, arrays: &[Value]) -> String {
    let names = arrays
        .iter()
        .filter_map(|&array| function.module.name_hint(array));
    names
        .map(|name| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(", ")
}

fn check_shared(function: Op, arrays: &[Value], language: Language, sink: &mut Sink) {
    let fits = |language| bytes_of(function, arrays, language) <= shared_bytes(language);
    if !fits(language) {
        let is_padded =
            bytes_of(function, arrays, language) > bytes_of(function, arrays, Language::Cuda);
        sink.report(SharedMemoryExceeded {
            padding: if is_padded {
                ", at four bytes for even a narrow element"
            } else {
                ""
            },
            language: language.title(),
            bytes: bytes_of(function, arrays, language),
            limit: shared_bytes(language),
            funcs: names_of(function, arrays),
            accepted: accepted_by(fits),
            stored: arrays
                .iter()
                .map(|&array| function.module.value_span(array))
                .collect(),
            at: function.span(),
        });
    }
}

fn check_private(function: Op, threads: i64, language: Language, sink: &mut Sink) {
    let mut arrays = Vec::new();
    function.walk(&mut |op| arrays.extend(op.is(memref::Alloca::DEF).then(|| op.result())));
    let fits = |language| bytes_of(function, &arrays, language) <= private_bytes(language, threads);
    let largest = arrays
        .iter()
        .max_by_key(|&&array| bytes_of(function, &[array], language));
    if let Some(&largest) = largest.filter(|_| !fits(language)) {
        sink.report(PrivateMemoryExceeded {
            language: language.title(),
            bytes: bytes_of(function, &arrays, language),
            limit: private_bytes(language, threads),
            func: names_of(function, &[largest]),
            accepted: accepted_by(fits),
            at: function.module.value_span(largest),
            kernel: function.span(),
        });
    }
}

fn check_bindings(function: Op, arguments: &[Value], language: Language, sink: &mut Sink) {
    let limit = match language {
        Glsl => 4,
        Wgsl => 8,
        Metal => 31,
        _ => return,
    };
    let buffers = arguments
        .iter()
        .filter(|&&argument| function.ty(argument).is_memref())
        .count();
    // The scalars share one.
    let bindings = arguments.len().min(buffers + 1);
    if bindings > limit {
        sink.report(ManyBindings {
            language: language.title(),
            bindings,
            limit,
            at: function.span(),
        });
    }
}
