//! What verifies, and yet has no meaning that a machine could run.
//!
//! `check-vectors` refuses the first such op and changes nothing, so the passes after it cannot fail.

use sylvite_verifier::dialects::vector::{self, Contract, Transfer};
use sylvite_verifier::ir::{self, Attr};

use super::contract::extents;
use super::flat::lane_count;
use super::memrefs::{adapts, holds_vectors};
use super::reduce::operator;
use crate::ir::{Lane, MOST_LANES, Module, Type};
use crate::passes::Unsupported;

/// A larger contraction is refused, as each of its products becomes code.
const MOST_PRODUCTS: i64 = 1 << 20;
/// Above any real use: the lowering of some ops takes time in the square of the rank.
const MOST_DIMENSIONS: usize = 64;

/// Refuses the first op that cannot be lowered.
pub(super) fn check(module: &Module) -> Result<(), Unsupported> {
    let mut first = None;
    module.root().walk(&mut |op| {
        if first.is_none() && !op.is(vector::Mask::DEF) {
            first = obstacle(op).map(|what| Unsupported::new(op.id, what));
        }
    });
    first.map_or(Ok(()), Err)
}

/// Says what the op is, if it cannot be lowered.
pub(super) fn obstacle(op: ir::Op) -> Option<String> {
    let mut types = op
        .operands()
        .iter()
        .chain(op.results())
        .map(|&value| op.ty(value));
    let is_vector_op = op.is_of(&vector::DIALECT);
    if let Some(ty) = types
        .clone()
        .find(|&ty| (is_vector_op || ty.is_vector() || holds_vectors(ty)) && !is_lowerable(ty))
    {
        return Some(format!("a value of type '{ty}'"));
    }
    if let Some(masked) = vector::Mask::cast(op).and_then(vector::Mask::masked) {
        return obstacle(masked);
    }
    let flaw = if types.any(holds_vectors) && !adapts(op) {
        Some("on this memref of vectors")
    } else {
        is_vector_op.then(|| flaw(op)).flatten()
    };
    flaw.map(|flaw| format!("'{}' {flaw}", op.name()))
}

fn is_lowerable(ty: Type) -> bool {
    match ty {
        _ if ty.is_memref() => ty.strides_and_offset().is_some() && is_lowerable(ty.element()),
        _ if ty.is_vector() => {
            lane_count(ty) <= MOST_LANES
                && ty.rank() <= MOST_DIMENSIONS
                && is_lowerable(ty.element())
        }
        _ => Lane::of(ty).is_some(),
    }
}

/// What the op's rules allow and its meaning does not.
fn flaw(op: ir::Op) -> Option<&'static str> {
    let operand = |at: usize| op.ty(op.operands()[at]);
    let field = |name| op.ty(op.operands_named(name)[0]);
    let result = || op.ty(op.result());
    let has_sizes = |ty: Type, names: [&str; 2]| {
        let [rows, columns] = names.map(|name| {
            op.attribute(name)
                .and_then(Attr::as_integer)
                .unwrap_or_default()
        });
        rows > 0 && rows * columns == lane_count(ty)
    };
    const CONVERTS: &str = "that changes the type of its lanes";
    const SIZES: &str = "whose sizes are not those of its vectors";
    let (holds, flaw) = match op.code() {
        vector::Reshape::CODE | vector::WarpExecuteOnLane0::CODE => (false, "on a CPU"),
        vector::Contract::CODE => return contraction_flaw(Contract(op)),
        vector::TransferRead::CODE | vector::TransferWrite::CODE => {
            let transfer = Transfer::of(op);
            let (held, vector) = (op.ty(transfer.source).element(), op.ty(transfer.vector));
            (
                vector.element() == held.element() && vector.shape().ends_with(held.shape()),
                "whose vector is not made of the memref's elements",
            )
        }
        vector::MultiReduction::CODE => (
            Lane::of(result().element())
                .and_then(|lane| operator(vector::kind_of(op), lane))
                .is_some(),
            "whose kind does not suit its lanes",
        ),
        vector::Scan::CODE | vector::InsertMap::CODE => {
            (operand(0).element() == operand(1).element(), CONVERTS)
        }
        vector::ExtractMap::CODE => (operand(0).element() == result().element(), CONVERTS),
        vector::Insert::CODE => (
            operand(1).shape().ends_with(operand(0).shape()) && !operand(0).is_memref(),
            "of a value that does not fit its place",
        ),
        vector::OuterProduct::CODE => (!operand(1).is_memref(), "of a memref"),
        vector::ExpandLoad::CODE => (
            field("mask").shape() == result().shape(),
            "whose mask has another shape",
        ),
        vector::CompressStore::CODE => (
            field("mask").shape() == field("valueToStore").shape(),
            "whose mask has another shape",
        ),
        vector::FlatTranspose::CODE => (
            has_sizes(operand(0), ["rows", "columns"]) && has_sizes(result(), ["rows", "columns"]),
            SIZES,
        ),
        vector::MatrixMultiply::CODE => {
            let [rows, inner, columns] = ["lhs_rows", "lhs_columns", "rhs_columns"];
            (
                has_sizes(operand(0), [rows, inner])
                    && has_sizes(operand(1), [inner, columns])
                    && has_sizes(result(), [rows, columns]),
                SIZES,
            )
        }
        vector::Reduction::CODE => (!result().is_shaped(), "into a vector"),
        _ => return None,
    };
    (!holds).then_some(flaw)
}

fn contraction_flaw(op: Contract) -> Option<&'static str> {
    let (from, to) = (
        Lane::of(op.ty(op.lhs()).element())?,
        Lane::of(op.ty(op.result()).element())?,
    );
    let has_factor_shape = |(&mask, &factor)| op.ty(mask).shape() == op.ty(factor).shape();
    if from != to && (from.is_float() != to.is_float() || from.bits() >= to.bits()) {
        Some("whose result is not a wider type of the same kind as its factors")
    } else if op.ty(op.acc()).shape() != op.ty(op.result()).shape() || op.ty(op.acc()).is_memref() {
        Some("into a memref")
    } else if !op.masks().iter().zip(op.operands()).all(has_factor_shape) {
        Some("whose masks have other shapes than its factors")
    } else {
        (extents(op).into_iter().fold(1, i64::saturating_mul) > MOST_PRODUCTS)
            .then_some("of more than 1048576 products")
    }
}
