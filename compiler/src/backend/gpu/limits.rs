//! What each language lacks.

use sylvite_verifier::diag::{Sink, Span};
use sylvite_verifier::ir::{Op, Type, TypeKind, Value};

use super::Language::{self, *};
use super::diagnostics::{
    AtomicWidth, FunctionMissing, SharedMemoryExceeded, ThreadsExceeded, TypeMissing, VectorLength,
};
use crate::passes::node::{Ir, Lane, Library, Node};

pub(super) fn is_shared(memref: Type) -> bool {
    matches!(memref.kind(), TypeKind::MemRef { space: Some(_), .. })
}

/// The lengths of its vector types. CUDA has no vector arithmetic, so any length becomes scalars.
pub(super) fn vector_lengths(language: Language) -> Option<&'static [i64]> {
    match language {
        OpenCl => Some(&[2, 3, 4, 8, 16]),
        Metal | Glsl | Wgsl => Some(&[2, 3, 4]),
        Cuda | Ptx => None,
    }
}

fn has_type(language: Language, lane: Lane) -> bool {
    match lane {
        Lane::F64 => !matches!(language, Metal | Wgsl),
        Lane::Int(64) => !matches!(language, Glsl | Wgsl),
        _ => true,
    }
}

fn has_function(language: Language, function: Library, lane: Lane) -> bool {
    use Library::*;
    match language {
        OpenCl | Cuda => true,
        Ptx => {
            lane == Lane::F32
                && matches!(
                    function,
                    Exp | Log | Pow | Sin | Cos | Tan | Sinh | Cosh | Tanh
                )
        }
        Metal | Glsl | Wgsl => lane == Lane::F32 && function != Erf,
    }
}

/// What every device of its kind has, without asking for more.
fn shared_bytes(language: Language) -> i64 {
    match language {
        Cuda | Ptx => 48 << 10,
        OpenCl | Metal => 32 << 10,
        Glsl | Wgsl => 16 << 10,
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

fn accepted_by(accepts: impl Fn(Language) -> bool) -> String {
    let flags: Vec<_> = Language::ALL
        .into_iter()
        .filter(|&language| accepts(language))
        .map(|language| format!("`{}`", language.flag()))
        .collect();
    if flags.is_empty() {
        "no GPU language accepts this".to_owned()
    } else {
        format!("these accept it: {}", flags.join(", "))
    }
}

pub(super) fn check(function: Op, language: Language, sink: &mut Sink) {
    let (ir, kernel, title) = (Ir::new(function.module), function.span(), language.title());
    check_launch(function, language, sink);
    let mut missing = Vec::new();
    function.walk(&mut |op| {
        let (at, lane_of) = (op.span(), |value: Value| Lane::of(ir.ty(value).element()));
        for lane in op
            .results()
            .iter()
            .chain(op.operands())
            .filter_map(|&value| lane_of(value))
        {
            if !has_type(language, lane)
                && !missing.contains(&lane)
                && op.name() != "arith.constant"
            {
                missing.push(lane);
                let ty = if lane.is_float() {
                    format!("`f{}`", lane.bits())
                } else {
                    "64-bit integers".to_owned()
                };
                let buffers = op
                    .operands()
                    .iter()
                    .filter(|&&value| ir.ty(value).is_memref() && lane_of(value) == Some(lane));
                let buffer = buffers
                    .filter_map(|&buffer| op.module.name_hint(buffer))
                    .next()
                    .map_or(String::new(), |name| format!(", in `{name}`"));
                sink.report(TypeMissing {
                    language: title,
                    ty,
                    buffer,
                    accepted: accepted_by(|other| has_type(other, lane)),
                    at,
                    kernel,
                });
            }
        }
        match (
            op.name(),
            op.results()
                .first()
                .and_then(|&result| ir.try_shape(result)),
        ) {
            ("vector.step", Some(shape)) => check_vector(shape.lanes.into(), language, at, sink),
            ("memref.atomic_rmw", Some(shape)) if shape.lane.bits() != 32 => {
                sink.report(AtomicWidth {
                    bits: shape.lane.bits(),
                    at,
                    kernel,
                });
            }
            (_, Some(shape))
                if let Node::Library(function, _) = ir.node(op.id)
                    && !has_function(language, function, shape.lane)
                    && has_type(language, shape.lane) =>
            {
                let accepted = accepted_by(|other| has_function(other, function, shape.lane));
                sink.report(FunctionMissing {
                    language: title,
                    function: function.c_name(),
                    bits: shape.lane.bits(),
                    accepted,
                    at,
                    kernel,
                });
            }
            _ => {}
        }
    });
}

fn check_vector(lanes: i64, language: Language, at: Span, sink: &mut Sink) {
    let accepts =
        |language| vector_lengths(language).is_none_or(|lengths| lengths.contains(&lanes));
    let Some(lengths) = vector_lengths(language).filter(|_| !accepts(language)) else {
        return;
    };
    let nearest = lengths
        .iter()
        .copied()
        .min_by_key(|length| length.abs_diff(lanes))
        .unwrap_or(4);
    let lengths = lengths
        .iter()
        .map(i64::to_string)
        .collect::<Vec<_>>()
        .join(", ");
    sink.report(VectorLength {
        language: language.title(),
        lanes,
        lengths,
        nearest,
        accepted: accepted_by(accepts),
        at,
    });
}

fn check_launch(function: Op, language: Language, sink: &mut Sink) {
    let (module, at, title) = (function.module, function.span(), language.title());
    let block = function
        .attribute("known_block_size")
        .and_then(|sizes| sizes.as_dense_array())
        .unwrap_or(&[1; 3]);
    let has_threads = |language| {
        let (axes, total) = thread_limits(language);
        block
            .iter()
            .zip(axes)
            .all(|(&threads, limit)| threads <= limit)
            && block.iter().product::<i64>() <= total
    };
    if !has_threads(language) {
        let [shape, largest] = [block, &thread_limits(language).0]
            .map(|sizes| format!("{} x {} x {}", sizes[0], sizes[1], sizes[2]));
        sink.report(ThreadsExceeded {
            language: title,
            shape,
            largest,
            total: thread_limits(language).1,
            accepted: accepted_by(has_threads),
            at,
        });
    }

    let shared: Vec<_> = module
        .arguments(function.entry_block(0))
        .iter()
        .filter(|&&argument| is_shared(module.ty(argument)))
        .collect();
    let bytes_in = |language: Language| -> i64 {
        let narrowest = if language.packs_narrow_elements() {
            32
        } else {
            8
        };
        let bytes = |ty: Type| {
            ty.element_count().unwrap_or(0)
                * i64::from(ty.element().bits().unwrap_or(0).max(narrowest) / 8)
        };
        shared.iter().map(|&&buffer| bytes(module.ty(buffer))).sum()
    };
    if bytes_in(language) > shared_bytes(language) {
        let funcs = shared
            .iter()
            .filter_map(|&&buffer| module.name_hint(buffer))
            .map(|name| format!("`{name}`"))
            .collect::<Vec<_>>()
            .join(", ");
        let accepted = accepted_by(|other| bytes_in(other) <= shared_bytes(other));
        sink.report(SharedMemoryExceeded {
            language: title,
            bytes: bytes_in(language),
            limit: shared_bytes(language),
            funcs,
            accepted,
            at,
        });
    }
}
