//! The `tensor` dialect: arrays that are values. Its ops are read, verified and printed, and not run.

/// Puts an example in a function that has some values to use.
macro_rules! example {
    ($body:expr) => {
        concat!(
            "func.func @f(%t: tensor<4x8xf32>, %at: tensor<2x1xindex>, %n: index, %x: f32) {\n  ",
            $body,
            "\n  return\n}"
        )
    };
}

mod elements;
mod reshape;
mod slices;

use std::borrow::Cow;

pub use self::elements::{
    Dim, Empty, Extract, FromElements, Generate, Insert, Pad, Rank, Splat, Yield,
};
pub use self::reshape::{Bitcast, Cast, CollapseShape, Concat, ExpandShape, Reshape};
pub use self::slices::{ExtractSlice, Gather, InsertSlice, ParallelInsertSlice, Scatter};
use crate::ir::constraints::types;
use crate::ir::{Dialect, Op, OpCodes, Type, TypeConstraint};

pub(super) const LAST_CODES: OpCodes = slices::CODES;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[elements::OPS, reshape::OPS, slices::OPS],
    directives: &[super::shared::INDEX_LIST, elements::ELEMENT_TYPES],
    catalogue: &[elements::CATALOGUE, reshape::CATALOGUE, slices::CATALOGUE],
    result_name: Some(result_name),
    upgrade: Some(super::shared::upgrade_slice),
    downgrade: Some(super::shared::downgrade_slice),
    ..Dialect::named("tensor")
};

/// A constraint on tensors, ranked or not, which the custom parser insists on.
const fn tensors(summary: &'static str, accepts: fn(Type) -> bool) -> TypeConstraint {
    types(summary, accepts).of_class(Type::is_tensor)
}

const TENSOR: TypeConstraint = tensors("tensor of any type values", Type::is_tensor);

fn result_name(op: Op, _: usize) -> Option<Cow<'static, str>> {
    let name = match op.code() {
        _ if op.is_in(crate::version::UNTIL_15) => return None,
        Bitcast::CODE | Empty::CODE => return None,
        CollapseShape::CODE => "collapsed",
        ExpandShape::CODE => "expanded",
        Extract::CODE => "extracted",
        ExtractSlice::CODE => "extracted_slice",
        Generate::CODE => "generated",
        Insert::CODE => "inserted",
        InsertSlice::CODE => "inserted_slice",
        Pad::CODE => "padded",
        _ => &op.def().name["tensor.".len()..],
    };
    Some(name.into())
}
