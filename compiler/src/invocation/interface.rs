//! What a pipeline takes and calls, as C sees it.

use super::signature;
use crate::abi::{ArrayArgument, CType, Extern, FunctionType, Interface, ParamArgument};
use crate::pipeline::{Body, ExternArgument, ExternStage, Func, Pipeline, ScalarType, Source};

pub(crate) fn interface(pipeline: &Pipeline) -> Interface {
    let arrays = pipeline.buffers.iter().map(|buffer| ArrayArgument {
        name: buffer.name.text.clone(),
        span: buffer.name.span,
        element: buffer.element,
        rank: buffer.dimensions.len(),
        is_output: buffer.is_output,
    });
    let params = pipeline.params.iter().map(|param| ParamArgument {
        name: param.name.text.clone(),
        ty: param.ty,
    });
    Interface {
        name: pipeline.name.text.clone(),
        span: pipeline.name.span,
        summary: signature(pipeline),
        arrays: arrays.collect(),
        params: params.collect(),
        externs: externs(pipeline),
    }
}

/// Each extern function that the pipeline declares, and then that of each extern stage.
pub(crate) fn externs(pipeline: &Pipeline) -> Vec<Extern> {
    let functions = pipeline.externs.iter().map(|function| Extern {
        name: function.name.text.clone(),
        span: function.name.span,
        ty: FunctionType {
            parameters: function
                .parameters
                .iter()
                .copied()
                .map(CType::Scalar)
                .collect(),
            result: CType::Scalar(function.result),
        },
    });
    let stages = pipeline.funcs.iter().filter_map(|func| match &func.body {
        Body::Extern(stage) => Some(stage_function(pipeline, func, stage)),
        Body::Definitions(_) => None,
    });
    functions.chain(stages).collect()
}

/// A func of tuples is an array for each element. The stage's own come last.
fn stage_function(pipeline: &Pipeline, func: &Func, stage: &ExternStage) -> Extern {
    let arrays = |func: &Func| vec![CType::Array; func.types.len()];
    let given = stage.arguments.iter().flat_map(|argument| match *argument {
        ExternArgument::Scalar(value) => vec![CType::Scalar(pipeline[value].ty)],
        ExternArgument::Array { source, .. } => match source {
            Source::Input(_) => vec![CType::Array],
            Source::Func(func) => arrays(&pipeline[func]),
        },
    });
    Extern {
        name: stage.symbol.text.clone(),
        span: stage.symbol.span,
        ty: FunctionType {
            parameters: given.chain(arrays(func)).collect(),
            result: CType::Scalar(ScalarType::I32),
        },
    }
}
