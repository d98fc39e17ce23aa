//! The irregular syntax of `arith`, and the names of its results.

use std::borrow::Cow;

use super::MulI;
use crate::dialects::vector::VScale;
use crate::version::SINCE_20;

use super::{AddUIExtended, Constant, MulSIExtended, MulUIExtended};
use crate::ir::constraints::{attributes, is_integer_of};
use crate::ir::{Attr, AttrConstraint, AttrKind, AttrSyntax, Directive, Op, Type};

const ROUNDING_MODES: [&str; 5] = [
    "to_nearest_even",
    "downward",
    "upward",
    "toward_zero",
    "to_nearest_away",
];

fn rounding_mode(attr: &Attr) -> Option<&'static str> {
    ROUNDING_MODES
        .get(usize::try_from(attr.as_integer()?).ok()?)
        .copied()
}

pub(super) const ROUNDING: AttrConstraint = attributes(
    "Floating point rounding mode",
    |attr| is_integer_of(attr, Type::I32) && rounding_mode(attr).is_some(),
    AttrSyntax::Number(Type::I32),
);

pub(super) const ROUNDING_MODE: Directive = Directive {
    name: "Rounding",
    parse: |parser, fields| {
        if let Some(mode) = ROUNDING_MODES
            .iter()
            .position(|&mode| parser.peek().trim_matches('"') == mode)
        {
            parser.set_at(
                fields[0],
                Attr::integer(Type::I32, mode as i64),
                parser.span(),
            );
            parser.advance();
        }
        Ok(())
    },
    print: |printer, op, fields| {
        printer.text(
            op.attribute(fields[0])
                .and_then(rounding_mode)
                .unwrap_or_default(),
        )
    },
};

/// The result's type, after that of the condition if that is not `i1`.
pub(super) const SELECT_TYPES: Directive = Directive {
    name: "SelectTypes",
    parse: |parser, _| {
        let first = parser.ty()?;
        let (condition, result) = if parser.eat(",") {
            (first, parser.ty()?)
        } else {
            (Type::I1, first)
        };
        parser.set_type("condition", condition);
        parser.set_type("result", result);
        Ok(())
    },
    print: |printer, op, _| {
        let condition = Some(op.ty(op.operands()[0])).filter(|ty| ty.is_shaped());
        printer.types(condition.into_iter().chain([op.ty(op.result())]));
    },
};

pub(super) fn result_name(op: Op, index: usize) -> Option<Cow<'static, str>> {
    if op.is(Constant::DEF) {
        return Some(match *op.attribute("value")?.kind() {
            AttrKind::Integer(value, ty) if ty == Type::I1 => {
                if value == 0 { "false" } else { "true" }.into()
            }
            AttrKind::Integer(value, ty) if ty.is_index() => {
                ["c", itoa::Buffer::new().format(value)].concat().into()
            }
            AttrKind::Integer(value, ty) => format!("c{value}_i{}", ty.bits()?).into(),
            _ => "cst".into(),
        });
    }
    if op.is(MulI::DEF) {
        return scalable_size(op);
    }
    let is_extended = [AddUIExtended::DEF, MulSIExtended::DEF, MulUIExtended::DEF]
        .into_iter()
        .any(|def| op.is(def));
    is_extended.then(|| op.def().results[index].name.into())
}

/// `c4_vscale`, for the product of a constant and `vector.vscale`.
fn scalable_size(product: Op) -> Option<Cow<'static, str>> {
    let factor = |def| {
        let mut definers = product
            .operands()
            .iter()
            .filter_map(|&it| product.module.definer(it));
        definers.find(|it| it.is(def))
    };
    factor(VScale::DEF).filter(|_| product.is_in(SINCE_20))?;
    let size = factor(Constant::DEF)?.attribute("value")?.as_integer()?;
    Some(format!("c{size}_vscale").into())
}
