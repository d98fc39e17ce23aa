//! The types and functions that each language lacks.

use sylvite_verifier::diag::{Sink, Span};
use sylvite_verifier::dialects::{arith, memref, vector};
use sylvite_verifier::ir::{Op, Type, Value};

use super::Language::{self, *};
use super::diagnostics::{AtomicWidth, FunctionMissing, TypeMissing, VectorLength};
use crate::ir::{Ir, Lane, Node};

/// The lengths of its vector types. CUDA has no vector arithmetic, so any length becomes scalars.
fn vector_lengths(language: Language) -> Option<&'static [i64]> {
    match language {
        OpenCl => Some(&[2, 3, 4, 8, 16]),
        Metal | Glsl | Wgsl => Some(&[2, 3, 4]),
        Cuda | Ptx => None,
    }
}

pub(super) fn has_vectors_of(language: Language, lanes: usize) -> bool {
    vector_lengths(language).is_some_and(|lengths| lengths.contains(&(lanes as i64)))
}

fn has_type(language: Language, lane: Lane) -> bool {
    match lane {
        Lane::F64 => !matches!(language, Metal | Wgsl),
        Lane::Int(64) => !matches!(language, Glsl | Wgsl),
        _ => true,
    }
}

fn has_math_functions(language: Language, lane: Lane) -> bool {
    match language {
        OpenCl | Cuda | Ptx => true,
        Metal | Glsl | Wgsl => lane == Lane::F32,
    }
}

pub(super) fn accepted_by(accepts: impl Fn(Language) -> bool) -> String {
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
    let mut missing = Vec::new();
    function.walk(&mut |op| {
        let (at, lane_of) = (op.span(), |value: Value| Lane::of(ir.ty(value).element()));
        for lane in op
            .results()
            .iter()
            .chain(op.operands())
            .filter_map(|&value| lane_of(value))
        {
            if !has_type(language, lane) && !missing.contains(&lane) && !op.is(arith::Constant::DEF)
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
                let buffer = buffers.copied().next();
                let name = buffer.and_then(|buffer| op.module.name_hint(buffer));
                sink.report(TypeMissing {
                    language: title,
                    ty,
                    buffer: name.map_or(String::new(), |name| format!(", in `{name}`")),
                    declared: buffer.map(|buffer| op.module.value_span(buffer)),
                    accepted: accepted_by(|other| has_type(other, lane)),
                    at,
                    kernel,
                });
            }
        }
        match (
            ir.code(op.id),
            op.results()
                .first()
                .and_then(|&result| ir.try_shape(result)),
        ) {
            (vector::Step::CODE, Some(shape)) => {
                check_vector(shape.lanes.into(), language, at, sink)
            }
            (memref::AtomicRmw::CODE, Some(shape)) if shape.lane.bits() != 32 => {
                sink.report(AtomicWidth {
                    bits: shape.lane.bits(),
                    at,
                    declared: op.module.value_span(op.operands()[1]),
                    kernel,
                });
            }
            (_, Some(shape))
                if let Node::Library(function, ..) = ir.node(op.id)
                    && !has_math_functions(language, shape.lane)
                    && has_type(language, shape.lane) =>
            {
                let accepted = accepted_by(|other| has_math_functions(other, shape.lane));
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

/// Where a kernel first has an op that `counts`, on values of `element`.
pub(super) fn first_use(function: Op, element: Type, counts: impl Fn(Op) -> bool) -> Option<Span> {
    let mut found = None;
    function.walk(&mut |op| {
        let mut values = op.results().iter().chain(op.operands());
        if counts(op) && values.any(|&value| op.ty(value).element() == element) {
            found.get_or_insert(op.span());
        }
    });
    found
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
