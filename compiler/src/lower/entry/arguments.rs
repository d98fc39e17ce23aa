//! Checks that the arguments are what the pipeline's signature declares.

use crate::abi::failures;
use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Expr, Op, Type};
use crate::lower::buffers::{MOST_ELEMENTS, declared_stride, extent_of, has_elements, memory_of};
use crate::lower::context::Context;
use crate::lower::inline::entry_value;
use crate::lower::stmt::Block;
use crate::pipeline::{BinaryOp, BufferId, Extent, ParamId, ScalarType};

/// What the ranges of the arguments' variables rely on.
pub(super) fn check_ranges(cx: &mut Context) -> Block {
    let pipeline = cx.pipeline;
    let mut checks = Block::new();
    for buffer in pipeline.buffer_ids() {
        checks.extend(check_size(cx, buffer));
    }
    for (at, param) in pipeline.params.iter().enumerate() {
        let Some((least, greatest)) = param.range else {
            continue;
        };
        let value = cx.arguments.unchecked(
            &mut cx.algebra,
            pipeline,
            AbiArgument::Param(ParamId(at as u32)),
        );
        let limits = [least, greatest].map(|limit| cx.algebra.constant(limit));
        let is_inside = is_between(cx, value, limits[0], limits[1]);
        let name = param.name.clone();
        let range = format!("{least}..={greatest}");
        checks.extend(cx.check_always(is_inside, &[value], move |values| {
            failures::ParamOutOfRange {
                param: name.text.clone(),
                value: values[0].clone(),
                range: range.clone(),
                at: name.span,
            }
        }));
    }
    checks
}

fn is_between(cx: &mut Context, value: Expr, least: Expr, greatest: Expr) -> Expr {
    let sides = [(least, value), (value, greatest)]
        .map(|(a, b)| cx.algebra.binary(BinaryOp::LessOrEqual, a, b));
    cx.algebra.all(sides)
}

/// A number is in `0..=MOST_ELEMENTS` if it has no higher bit, so one test serves them all.
fn check_size(cx: &mut Context, buffer: BufferId) -> Block {
    const WORD: Type = Type::Value(ScalarType::I64);
    let rank = cx.pipeline[buffer].dimensions.len();
    let [mut bits, one, limit] =
        [0, 1, MOST_ELEMENTS].map(|value| cx.algebra.integer(WORD, value.into()));
    let mut span = one;
    for dimension in 0..rank {
        let [extent, stride] = [
            AbiArgument::Extent(buffer, dimension),
            AbiArgument::Stride(buffer, dimension),
        ]
        .map(|argument| {
            let value = cx
                .arguments
                .unchecked(&mut cx.algebra, cx.pipeline, argument);
            let value = cx.algebra.cast(WORD, value);
            bits = cx.algebra.or(bits, value);
            value
        });
        let algebra = &mut cx.algebra;
        let steps = algebra.binary(BinaryOp::Subtract, extent, one);
        let mut distance = algebra.binary(BinaryOp::Multiply, steps, stride);
        // Two products of such numbers can be added, but a third could wrap.
        if rank > 2 {
            let far = algebra.integer(WORD, 1 << 56);
            distance = algebra.min(distance, far);
        }
        span = algebra.binary(BinaryOp::Add, span, distance);
    }
    let algebra = &mut cx.algebra;
    let [bits, mask] = [bits, limit].map(|value| algebra.cast(Type::Value(ScalarType::U64), value));
    let sides =
        [(bits, mask), (span, limit)].map(|(a, b)| algebra.binary(BinaryOp::LessOrEqual, a, b));
    let is_addressable = algebra.all(sides);
    let name = cx.pipeline[buffer].name.clone();
    cx.check_always(is_addressable, &[span], move |values| {
        failures::BufferTooLarge {
            buffer: name.text.clone(),
            elements: values[0].clone(),
            limit: MOST_ELEMENTS,
            at: name.span,
        }
    })
}

/// What the pipeline declares about its arguments.
pub(super) fn check_declarations(cx: &mut Context) -> Block {
    let pipeline = cx.pipeline;
    let mut checks = Block::new();
    for precondition in &pipeline.preconditions {
        let holds = entry_value(cx, precondition.condition);
        let at = pipeline[precondition.condition].span;
        let name = pipeline.name.text.clone();
        let message = precondition.message.clone();
        let message = if message.is_empty() {
            "the condition is false".to_owned()
        } else {
            message
        };
        checks.extend(
            cx.check_always(holds, &[], move |_| failures::RequirementFailed {
                pipeline: name.clone(),
                message: message.clone(),
                at,
            }),
        );
    }
    for buffer in pipeline.buffer_ids() {
        for dimension in 0..pipeline[buffer].dimensions.len() {
            checks.extend(check_extent(cx, buffer, dimension));
            checks.extend(check_stride(cx, buffer, dimension));
        }
        checks.extend(check_address(cx, buffer));
    }
    checks
}

fn check_extent(cx: &mut Context, buffer: BufferId, dimension: usize) -> Block {
    let declaration = &cx.pipeline[buffer].dimensions[dimension];
    let Extent::Equals(_) = declaration.extent else {
        return Block::new();
    };
    let actual = cx.argument(AbiArgument::Extent(buffer, dimension));
    let declared = extent_of(cx, buffer, dimension);
    let agrees = cx.algebra.binary(BinaryOp::Equal, actual, declared);
    let pipeline = cx.pipeline.name.text.clone();
    let name = cx.pipeline[buffer].name.text.clone();
    let at = declaration.span;
    cx.check_always(agrees, &[actual, declared], move |values| {
        failures::WrongExtent {
            pipeline: pipeline.clone(),
            buffer: name.clone(),
            dimension,
            actual: values[0].clone(),
            declared: values[1].clone(),
            at,
        }
    })
}

/// A stride that is never used is left free.
fn check_stride(cx: &mut Context, buffer: BufferId, dimension: usize) -> Block {
    let Some(declared) = declared_stride(cx, buffer, dimension) else {
        return Block::new();
    };
    let [extent, actual] = [
        AbiArgument::Extent(buffer, dimension),
        AbiArgument::Stride(buffer, dimension),
    ]
    .map(|a| cx.argument(a));
    let has_elements = has_elements(cx, buffer);
    let two = cx.algebra.index(2);
    let has_neighbours = cx.algebra.ordered(two, extent);
    let is_used = cx.algebra.and(has_elements, has_neighbours);
    let agrees = cx.algebra.binary(BinaryOp::Equal, actual, declared);
    let name = cx.pipeline[buffer].name.text.clone();
    let at = cx.pipeline[buffer].dimensions[dimension].span;
    cx.check(is_used, agrees, &[actual, declared], move |values| {
        failures::WrongStride {
            buffer: name.clone(),
            dimension,
            actual: values[0].clone(),
            declared: values[1].clone(),
            at,
        }
    })
}

fn check_address(cx: &mut Context, buffer: BufferId) -> Block {
    let Some((required, at)) = cx.pipeline[buffer].alignment else {
        return Block::new();
    };
    let has_elements = has_elements(cx, buffer);
    let address = cx
        .algebra
        .make(Op::Address(memory_of(buffer)), Type::Index, &[]);
    let excess = cx.algebra.remainder_by(address, required.into());
    let is_aligned = cx.algebra.is_zero(excess);
    let name = cx.pipeline[buffer].name.text.clone();
    cx.check(has_elements, is_aligned, &[excess], move |values| {
        failures::Misaligned {
            buffer: name.clone(),
            required,
            excess: values[0].clone(),
            at,
        }
    })
}

/// Whether there is anything to compute.
pub(super) fn has_output(cx: &mut Context) -> Expr {
    let pipeline = cx.pipeline;
    let outputs = pipeline
        .buffer_ids()
        .filter(|&buffer| pipeline[buffer].is_output);
    let occupied: Vec<_> = outputs.map(|buffer| has_elements(cx, buffer)).collect();
    let none = cx.algebra.boolean(false);
    occupied
        .into_iter()
        .fold(none, |any, one| cx.algebra.or(any, one))
}
