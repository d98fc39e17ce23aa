//! The syntax that formats cannot describe.

pub(super) mod clauses;
mod limits;
mod lists;
pub(super) mod records;
pub(super) mod regions;

pub(super) use limits::needs_generic_form;
pub(super) use records::ATTRIBUTES;

use crate::ir::Directive;

type Fields<'f> = &'f [&'static str];

macro_rules! directives {
    ($($name:ident = $module:ident::{$parse:ident, $print:ident}),* $(,)?) => {
        pub(super) const DIRECTIVES: &[Directive] =
            &[$(Directive { name: stringify!($name), parse: $module::$parse, print: $module::$print }),*];
    };
}

directives! {
    Aligned = lists::{parse_aligned, print_aligned},
    Allocate = lists::{parse_allocate, print_allocate},
    BoundRegion = regions::{parse_bound_region, print_bound_region},
    BoundsType = clauses::{set_bounds_type, print_nothing},
    Capture = clauses::{parse_capture, print_value},
    ClauseValue = clauses::{parse_value, print_value},
    Copyprivate = lists::{parse_copyprivate, print_copyprivate},
    Depend = lists::{parse_depend, print_depend},
    Hint = clauses::{parse_hint, print_hint},
    Linear = lists::{parse_linear, print_linear},
    LoopNest = regions::{parse_loop_nest, print_loop_nest},
    MapType = clauses::{parse_map_type, print_map_type},
    MemberIndices = lists::{parse_member_indices, print_member_indices},
    Order = clauses::{parse_order, print_order},
    Schedule = clauses::{parse_schedule, print_schedule},
}
