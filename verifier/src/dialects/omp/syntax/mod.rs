//! The syntax that formats cannot describe.

pub(super) mod clauses;
mod limits;
mod lists;
pub(super) mod loops;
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
    Allocation = lists::{parse_allocation, print_allocation},
    BoundRegion = regions::{parse_bound_region, print_bound_region},
    BoundsType = clauses::{set_bounds_type, print_nothing},
    CanonicalLoop = loops::{parse_canonical_loop, print_canonical_loop},
    Capture = clauses::{parse_capture, print_value},
    ClauseValue = clauses::{parse_value, print_value},
    CliType = clauses::{set_cli_type, print_nothing},
    Copyprivate = lists::{parse_copyprivate, print_copyprivate},
    Depend = lists::{parse_depend, print_depend},
    Granularity = clauses::{parse_granularity, print_granularity},
    Hint = clauses::{parse_hint, print_hint},
    Linear = lists::{parse_linear, print_linear},
    LoopNest = loops::{parse_loop_nest, print_loop_nest},
    LoopTransform = loops::{parse_transform, print_transform},
    MapType = clauses::{parse_map_type, print_map_type},
    MemberIndices = lists::{parse_member_indices, print_member_indices},
    NoLoops = loops::{parse_no_loops, print_no_loops},
    Order = clauses::{parse_order, print_order},
    Schedule = clauses::{parse_schedule, print_schedule},
}
