//! The custom forms that a format string cannot describe.

pub(super) mod errors;
mod lanes;
mod products;
mod regions;
mod transfers;
mod upgrade;

pub(crate) use regions::WARP;
pub(super) use upgrade::{downgrade, upgrade};

use super::element::extracted_type;
use super::product::outer_product_type;
use super::{Extract, OuterProduct, Print, Reduction};
use crate::ir::{Directive, Op, UNTIL_15};

/// Each of these knows the fields that it fills.
macro_rules! directives {
    ($($name:literal => $parse:path, $print:path;)*) => {
        &[WARP, LINE_BREAK, $(Directive { name: $name, parse: |p, _| $parse(p), print: |p, op, _| $print(p, op) }),*]
    };
}

pub(super) const DIRECTIVES: &[Directive] = directives! {
    "Contract" => products::parse_contract, products::print_contract;
    "OuterProduct" => products::parse_outer_product, products::print_outer_product;
    "Extract" => lanes::parse_extract, lanes::print_extract;
    "FromElements" => lanes::parse_from_elements, lanes::print_from_elements;
    "ToElements" => lanes::parse_to_elements, lanes::print_to_elements;
    "Shuffle" => lanes::parse_shuffle, lanes::print_shuffle;
    "TransferRead" => transfers::parse_read, transfers::print_read;
    "TransferWrite" => transfers::parse_write, transfers::print_write;
    "Mask" => regions::parse_mask, regions::print_mask;
    "Position" => lanes::parse_position, lanes::print_position;
    "Reduction" => products::parse_reduction, products::print_reduction;
};

/// With nothing after its name, `vector.print` would take the next op's result for its operand.
const LINE_BREAK: Directive = Directive {
    name: "LineBreak",
    parse: |_, _| Ok(()),
    print: |p, op, _| {
        let print = Print(op);
        if print.source().is_none()
            && print.stringLiteral().is_none()
            && print.ending() == "newline"
        {
            p.text("punctuation <newline>");
        }
    },
};

/// Whether the custom form would leave out a type that does not follow from the others, or has no
/// place for an attribute.
pub(super) fn needs_generic_form(op: Op) -> bool {
    match op.code() {
        OuterProduct::CODE => {
            let [lhs, rhs] = [0, 1].map(|at| op.ty(op.operands()[at]));
            op.ty(op.result()) != outer_product_type(op.module.version(), lhs, rhs)
                || op.is_in(UNTIL_15) && op.attribute("kind").is_none()
        }
        Extract::CODE if op.is_in(UNTIL_15) => op.ty(op.result()) != extracted_type(Extract(op)),
        Reduction::CODE if op.is_in(UNTIL_15) => op.attributes().any(|(name, _)| name != "kind"),
        _ => false,
    }
}
