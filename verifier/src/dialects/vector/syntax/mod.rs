//! The custom forms that a format string cannot describe.

pub(super) mod errors;
mod lanes;
mod products;
mod regions;
mod transfers;
mod upgrade;

pub(crate) use regions::WARP;
pub(super) use upgrade::{downgrade, upgrade};

use crate::ir::Directive;

/// Each of these knows the fields that it fills.
macro_rules! directives {
    ($($name:literal => $parse:path, $print:path;)*) => {
        &[WARP, $(Directive { name: $name, parse: |p, _| $parse(p), print: |p, op, _| $print(p, op) }),*]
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
