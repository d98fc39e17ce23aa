//! The rules of `arith`.

use super::{Constant, Select};
use crate::diag::Span;
use crate::ir::{AttrKind, Check, Op, TraitRule, Type, UNTIL_15, fail, require, rules};

pub(super) const SAME_TENSOR_SHAPE: TraitRule = TraitRule(|op| {
    let (from, to) = (op.ty(op.operands()[0]), op.ty(op.result()));
    let shape = |ty: Type| if ty.is_tensor() { ty.shape() } else { &[] };
    require(shape(from) == shape(to), || TensorShapes {
        from,
        to,
        at: op.span(),
    })
});

/// A cast changes the elements as `is_allowed` says, and keeps a tensor's encoding.
fn cast(op: Op, requirement: &'static str, is_allowed: fn(Type, Type) -> bool) -> Check {
    rules::cast(op, requirement, is_allowed)?;
    rules::cast(
        op,
        "both sides must have the same shape",
        rules::have_compatible_shapes,
    )?;
    converts(op)
}

pub(super) fn converts(op: Op) -> Check {
    rules::cast(
        op,
        "both tensors must have the same encoding",
        |from, to| {
            op.is_in(UNTIL_15)
                || !from.is_ranked()
                || !to.is_ranked()
                || from.encoding() == to.encoding()
        },
    )
}

pub(super) fn widens(op: Op) -> Check {
    cast(
        op,
        "the result's elements must be wider than the operand's",
        |from, to| from.element().bits() < to.element().bits(),
    )
}

pub(super) fn narrows(op: Op) -> Check {
    cast(
        op,
        "the result's elements must be narrower than the operand's",
        |from, to| from.element().bits() > to.element().bits(),
    )
}

pub(super) fn changes_index(op: Op) -> Check {
    cast(
        op,
        "one side must be `index` and the other an integer",
        |from, to| from.element().is_index() != to.element().is_index(),
    )
}

pub(super) fn keeps_width(op: Op) -> Check {
    cast(
        op,
        "the elements of both sides must be equally wide",
        |from, to| from.element().bits() == to.element().bits(),
    )
}

pub(super) fn is_a_number_or_elements(op: Constant) -> Check {
    let (ty, at) = (op.ty(op.result()), op.span());
    require(!ty.is_integer() || ty.is_signless_integer(), || {
        SignedConstant {
            width: ty.bits().unwrap_or(0),
            at,
        }
    })?;
    match op.value().kind() {
        AttrKind::DenseElements(_, elements) => require(
            elements.len() == 1 || !ty.is_scalable() || op.is_in(UNTIL_15),
            || ScalableConstant { at },
        ),
        AttrKind::Integer(..) | AttrKind::Float(..) => Ok(()),
        AttrKind::Opaque(text, _) if !text.starts_with(['"', '#']) => Ok(()),
        _ => fail(NotAConstant {
            at,
            written: op.attribute_span("value"),
        }),
    }
}

pub(super) fn condition_suits_result(op: Select) -> Check {
    let (found, result, at, written) = (
        op.ty(op.condition()),
        op.ty(op.result()),
        op.span(),
        op.operand_span(0),
    );
    if found == Type::I1 {
        return rules::elementwise(*op);
    }
    let wanted = if result.is_vector() || result.is_tensor() {
        result.with_element(Type::I1)
    } else {
        Type::I1
    };
    require(
        result.is_shaped() && found.shape() == result.shape(),
        || ConditionShape {
            found,
            wanted,
            at,
            written,
        },
    )?;
    rules::elementwise(*op)?;
    require(found == wanted, || ConditionType {
        found,
        wanted,
        at,
        written,
    })
}

crate::diagnostics! {
    /// A cast changes the elements of a tensor, and leaves its shape exactly as it is.
    error D0201 TensorShapes { from: Type, to: Type, at: Span }
        message "op failed to verify that input and output have the same tensor dimensions"
        at at "from `{from}` to `{to}`"
        wrong "func.func @f(%t: tensor<4xi8>) {\n  %w = arith.extsi %t : tensor<4xi8> to tensor<?xi16>\n  return\n}"
        right "func.func @f(%t: tensor<4xi8>) {\n  %w = arith.extsi %t : tensor<4xi8> to tensor<4xi16>\n  return\n}"

    /// In `arith` the op says whether it works on signed or unsigned values, and the type does not.
    error D0202 SignedConstant { width: u32, at: Span }
        message "op integer return type must be signless"
        at at
        help "write `i{width}`"
        wrong "%x = arith.constant 1 : ui8"
        right "%x = arith.constant 1 : i8"

    /// A constant is a number, or the elements of a vector or a tensor.
    error D0203 NotAConstant { at: Span, written: Span }
        message "op value must be an integer, float, or elements attribute"
        at at
        label written "this is none of those"
        wrong "%x = arith.constant \"1\" : i32"
        right "%x = arith.constant 1 : i32"

    /// The length of a scalable vector is not known, so its lanes cannot be listed.
    error D0204 ScalableConstant { at: Span }
        message "op intializing scalable vectors with elements attribute is not supported unless it's a vector splat"
        at at
        wrong "%x = arith.constant dense<[1, 2]> : vector<[2]xi32>"
        right "%x = arith.constant dense<1> : vector<[2]xi32>"

    /// A condition is one `i1`, or one for each lane of the result.
    error D0205 ConditionShape { found: Type, wanted: Type, at: Span, written: Span }
        message "op failed to verify that condition is signless i1 or has matching shape"
        at at
        label written "this is `{found}`"
        help "the condition must be `{wanted}`"
        wrong "func.func @f(%c: vector<2xi1>, %x: vector<4xi8>) {\n  %y = arith.select %c, %x, %x : vector<2xi1>, vector<4xi8>\n  return\n}"
        right "func.func @f(%c: vector<4xi1>, %x: vector<4xi8>) {\n  %y = arith.select %c, %x, %x : vector<4xi1>, vector<4xi8>\n  return\n}"

    /// A condition that chooses lane by lane has the result's type, with `i1` for its elements.
    error D0206 ConditionType { found: Type, wanted: Type, at: Span, written: Span }
        message "op expected condition type to have the same shape as the result type, expected '{wanted}', but got '{found}'"
        at at
        label written "this must be `{wanted}`"
        wrong "func.func @f(%c: vector<[2]x2xi1>, %x: vector<2x[2]xi8>) {\n  %y = arith.select %c, %x, %x : vector<[2]x2xi1>, vector<2x[2]xi8>\n  return\n}"
        right "func.func @f(%c: vector<2x[2]xi1>, %x: vector<2x[2]xi8>) {\n  %y = arith.select %c, %x, %x : vector<2x[2]xi1>, vector<2x[2]xi8>\n  return\n}"
}
