//! The pipeline's run-time arguments, as variables.

use rustc_hash::FxHashMap;

use super::abi::AbiArgument;
use super::algebra::{Algebra, Expr, I32, Range, Type, Var};
use super::inline::Obligation;
use crate::pipeline::{BufferId, ExprKind, Extent, ParamId, Pipeline};

/// Simplification relies on a variable's range, so a check must not use a variable whose range
/// already claims what it tests. An argument therefore has a variable for each round of checks.
#[derive(Default)]
pub(super) struct Arguments {
    variables: FxHashMap<AbiArgument, Var>,
    /// Every variable made so far, with the argument that it stands for.
    pub bindings: Vec<(Var, AbiArgument)>,
    /// The indices that stand for `i32` expressions of the arguments.
    pub obligations: Vec<Obligation>,
}

impl Arguments {
    /// The argument as the caller gave it: any value of its type.
    pub(super) fn unchecked(
        &mut self,
        algebra: &mut Algebra,
        pipeline: &Pipeline,
        argument: AbiArgument,
    ) -> Expr {
        let range = type_of(pipeline, argument).range();
        let var = self.bind(algebra, pipeline, argument, range);
        value_of(algebra, var, argument)
    }

    /// The argument once it is known to be in `0..=i32::MAX`, or for a param in its declared range.
    pub(super) fn value(
        &mut self,
        algebra: &mut Algebra,
        pipeline: &Pipeline,
        argument: AbiArgument,
    ) -> Expr {
        if !self.variables.contains_key(&argument) {
            let range = match argument {
                AbiArgument::Param(param) => match pipeline[param].range {
                    Some((least, greatest)) => Range::between(least, greatest),
                    None => type_of(pipeline, argument).range(),
                },
                _ => Range::Integer(0, i32::MAX.into()),
            };
            let var = self.bind(algebra, pipeline, argument, range);
            self.variables.insert(argument, var);
        }
        value_of(algebra, self.variables[&argument], argument)
    }

    /// For the code that runs only if some output is not empty.
    pub(super) fn assume_output(&mut self, algebra: &mut Algebra, pipeline: &Pipeline) {
        for argument in signature(pipeline) {
            if let AbiArgument::Extent(buffer, dimension) = argument
                && sizes_every_output(pipeline, buffer, dimension)
            {
                let var = self.bind(
                    algebra,
                    pipeline,
                    argument,
                    Range::Integer(1, i32::MAX.into()),
                );
                self.variables.insert(argument, var);
            }
        }
    }

    fn bind(
        &mut self,
        algebra: &mut Algebra,
        pipeline: &Pipeline,
        argument: AbiArgument,
        range: Range,
    ) -> Var {
        let ty = match type_of(pipeline, argument) {
            I32 => Type::Index,
            ty => ty,
        };
        let var = algebra.new_argument(&name_of(pipeline, argument), ty, range);
        self.bindings.push((var, argument));
        var
    }
}

fn type_of(pipeline: &Pipeline, argument: AbiArgument) -> Type {
    match argument {
        AbiArgument::Param(param) => Type::Value(pipeline[param].ty),
        _ => Type::Index,
    }
}

/// The variable of an `i32` param is an index, so that it can be part of a linear sum.
fn value_of(algebra: &mut Algebra, var: Var, argument: AbiArgument) -> Expr {
    let value = algebra.variable(var);
    match (argument, algebra.ty(value)) {
        (AbiArgument::Param(_), Type::Index) => algebra.cast(I32, value),
        _ => value,
    }
}

/// The arguments after `status`, in the order of their declarations, params last.
pub(super) fn signature(pipeline: &Pipeline) -> Vec<AbiArgument> {
    let mut arguments = Vec::new();
    for buffer in pipeline.buffer_ids() {
        arguments.push(AbiArgument::Data(buffer));
        for dimension in 0..pipeline[buffer].dimensions.len() {
            arguments.extend([
                AbiArgument::Extent(buffer, dimension),
                AbiArgument::Stride(buffer, dimension),
            ]);
        }
    }
    arguments
        .extend((0..pipeline.params.len() as u32).map(|param| AbiArgument::Param(ParamId(param))));
    arguments
}

pub(super) fn name_of(pipeline: &Pipeline, argument: AbiArgument) -> String {
    match argument {
        AbiArgument::Data(buffer) => pipeline[buffer].name.text.clone(),
        AbiArgument::Param(param) => pipeline[param].name.text.clone(),
        AbiArgument::Stride(buffer, dimension) => {
            format!("{}.stride{dimension}", pipeline[buffer].name.text)
        }
        AbiArgument::Extent(buffer, dimension) => {
            match &pipeline[buffer].dimensions[dimension].extent {
                Extent::Binds(name) if name != "_" && !name.is_empty() => name.clone(),
                _ => format!("{}.extent{dimension}", pipeline[buffer].name.text),
            }
        }
    }
}

/// Whether all outputs are empty when this extent is 0.
fn sizes_every_output(pipeline: &Pipeline, buffer: BufferId, dimension: usize) -> bool {
    let is_this = |extent: &Extent| match *extent {
        Extent::Equals(expr) => {
            matches!(pipeline[expr].kind, ExprKind::Extent(b, d) if (b, d) == (buffer, dimension))
        }
        Extent::Binds(_) => false,
    };
    let mut outputs = pipeline.buffers.iter().filter(|buffer| buffer.is_output);
    outputs.all(|output| {
        output
            .dimensions
            .iter()
            .any(|dimension| is_this(&dimension.extent))
    })
}
