//! The pipeline's run-time arguments, as variables.

use rustc_hash::FxHashMap;

use super::abi::AbiArgument;
use super::algebra::{Algebra, Expr, I32, Range, Type, Var};
use crate::pipeline::{BufferId, ExprKind, Extent, ParamId, Pipeline, ScalarType};

/// How much the entry checks have established. Simplification relies on a variable's range, so
/// a check must not use a variable whose range already claims what it tests.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Trust {
    Nothing,
    /// Extents and strides are in `0..=i32::MAX`, and params in their declared ranges.
    Ranges,
    /// Also, some output is not empty.
    Everything,
}

pub(super) struct Arguments {
    pub trust: Trust,
    variables: FxHashMap<(AbiArgument, Trust), Var>,
    /// Every variable made so far, with the argument that it stands for.
    pub bindings: Vec<(Var, AbiArgument)>,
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

impl Arguments {
    pub(super) fn new() -> Self {
        Self {
            trust: Trust::Nothing,
            variables: FxHashMap::default(),
            bindings: Vec::new(),
        }
    }

    /// An extent or a stride as an index, and a param in its own type.
    pub(super) fn value(
        &mut self,
        algebra: &mut Algebra,
        pipeline: &Pipeline,
        argument: AbiArgument,
    ) -> Expr {
        let trust = self.trust;
        let var = *self.variables.entry((argument, trust)).or_insert_with(|| {
            let (ty, range) = type_and_range(pipeline, argument, trust);
            let var = algebra.new_argument(&name_of(pipeline, argument), ty, range);
            self.bindings.push((var, argument));
            var
        });
        let value = algebra.variable(var);
        let is_index_param =
            matches!(argument, AbiArgument::Param(_)) && algebra.ty(value) == Type::Index;
        if is_index_param {
            algebra.cast(I32, value)
        } else {
            value
        }
    }
}

fn type_and_range(pipeline: &Pipeline, argument: AbiArgument, trust: Trust) -> (Type, Range) {
    let least = match argument {
        AbiArgument::Param(param) => {
            let param = &pipeline[param];
            let range = match param.range.filter(|_| trust != Trust::Nothing) {
                Some((least, greatest)) => Range::between(least, greatest),
                None => Range::of_type(Type::Value(param.ty)),
            };
            return (
                if param.ty == ScalarType::I32 {
                    Type::Index
                } else {
                    Type::Value(param.ty)
                },
                range,
            );
        }
        _ if trust == Trust::Nothing => return (Type::Index, Range::of_type(Type::Index)),
        AbiArgument::Extent(buffer, dimension) if trust == Trust::Everything => {
            sizes_every_output(pipeline, buffer, dimension).into()
        }
        _ => 0,
    };
    (Type::Index, Range::Integer(least, i32::MAX.into()))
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
