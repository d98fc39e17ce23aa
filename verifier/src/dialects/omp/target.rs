//! Constructs that move work or data to a device.

use super::attributes::{ANY_INTEGER_OR_INDEX, I64, INTEGER};
use super::bindings::arguments_cover_clauses;
use super::clause_rules::dependences_have_kinds;
use super::clauses::*;
use super::host_eval::host_values_shape_the_kernel;
use super::maps::{device_addresses_are_entries, map_types_suit_construct, updates_go_one_way};
use super::{BOUND_REGION, Binding, Teams};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{Attr, Check, Op, SINCE_22, fail, only, require};

crate::ops! {
    in super::DIALECT, after super::synchronization::CODES;

    /// Runs its region on a device. The region uses no value from outside but through its clauses.
    Target = "omp.target" {
        properties { private_maps: Optional(I64_ARRAY) }
        clauses [
            ALLOCATE, BARE, DEPEND, DEVICE, HAS_DEVICE_ADDR, HOST_EVAL, IF, IN_REDUCTION, IS_DEVICE_PTR, BOUND_MAP, NOWAIT, PRIVATE, THREAD_LIMIT,
        ]
        regions { region: Any }
        traits [AttrSizedOperands, IsolatedFromAbove]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, dependences_have_kinds, only(SINCE_22, device_addresses_are_entries), map_types_suit_construct, private_maps_pair_up]
        region_rules [starts_one_league, host_values_shape_the_kernel]
    }

    /// Keeps variables mapped to a device while its region runs on the host.
    TargetData = "omp.target_data" {
        clauses [DEVICE, IF, MAP, USE_DEVICE_ADDR, USE_DEVICE_PTR]
        regions { region: Any }
        traits [AttrSizedOperands]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, has_data, only(SINCE_22, device_addresses_are_entries), map_types_suit_construct]
    }

    /// Maps variables to a device.
    TargetEnterData = "omp.target_enter_data" {
        clauses [DEPEND, DEVICE, IF, MAP, NOWAIT]
        traits [AttrSizedOperands]
        format ("clauses attr-dict")
        rules [dependences_have_kinds, map_types_suit_construct]
    }

    /// Ends the mapping of variables to a device.
    TargetExitData = "omp.target_exit_data" {
        clauses [DEPEND, DEVICE, IF, MAP, NOWAIT]
        traits [AttrSizedOperands]
        format ("clauses attr-dict")
        rules [dependences_have_kinds, map_types_suit_construct]
    }

    /// Copies mapped variables to or from a device.
    TargetUpdate = "omp.target_update" {
        clauses [DEPEND, DEVICE, IF, MAP, NOWAIT]
        traits [AttrSizedOperands]
        format ("clauses attr-dict")
        rules [dependences_have_kinds, updates_go_one_way]
    }

    /// Allocates values of a type on a device, and gives their address there.
    TargetAllocMem = "omp.target_allocmem" in SINCE_22 {
        operands { device: One(INTEGER), typeparams: Variadic(ANY_INTEGER_OR_INDEX), shape: Variadic(ANY_INTEGER_OR_INDEX) }
        results { address: One(I64) }
        properties { in_type: One(TYPE_ATTR), uniq_name: Optional(STRING_ATTR), bindc_name: Optional(STRING_ATTR) }
        traits [AttrSizedOperands]
        format ("$device `:` type($device) `,` $in_type `` custom<Allocation>() attr-dict")
    }

    /// Frees what `omp.target_allocmem` gave.
    TargetFreeMem = "omp.target_freemem" in SINCE_22 {
        operands { device: One(INTEGER), heapref: One(I64) }
        format ("$device `,` $heapref attr-dict `:` type($device) `,` type($heapref)")
    }
}

fn private_maps_pair_up(op: Target<'_>) -> Check {
    let variables = Binding::PRIVATE.values(*op).len();
    let indices = op
        .private_maps()
        .and_then(Attr::as_dense_array)
        .map_or(variables, <[_]>::len);
    require(indices == variables, || PrivateMapCount {
        at: op.span(),
        variables,
        indices,
    })
}

fn starts_one_league(op: Op<'_>) -> Check {
    let leagues: Vec<_> = op
        .children()
        .filter(|child| child.is(Teams::DEF))
        .take(2)
        .map(Op::span)
        .collect();
    if leagues.len() > 1 {
        fail(SeveralLeagues {
            at: op.span(),
            leagues,
        })
    } else {
        Ok(())
    }
}

fn has_data(op: Op<'_>) -> Check {
    let lists = ["map_vars", "use_device_addr_vars", "use_device_ptr_vars"];
    require(
        lists.iter().any(|list| !op.operands_named(list).is_empty()),
        || NoTargetData { at: op.span() },
    )
}

crate::diagnostics! {
    /// `private_maps` gives each private variable the index of its map entry, or -1.
    error O0821 PrivateMapCount { at: Span, variables: usize, indices: usize }
        message "sizes of `private` operand range and `private_maps` attribute mismatch"
        at at "{variables} variable(s) and {indices} index(es)"
        help "give `private_maps` {variables} element(s), or remove it"
        wrong (in_function!("omp.target { omp.terminator } {private_maps = array<i64: 0>}"))
        right (in_function!("omp.target { omp.terminator }"))

    /// A target region is launched as one league of teams.
    error O0822 SeveralLeagues { at: Span, leagues: Vec<Span> }
        message "target containing multiple 'omp.teams' nested ops"
        at at
        label leagues "a league starts here"
        help "give each `omp.teams` an `omp.target` of its own"
        wrong (in_function!("omp.target {", "  omp.teams { omp.terminator }", "  omp.teams { omp.terminator }", "  omp.terminator", "}"))
        right (in_function!("omp.target {", "  omp.teams { omp.terminator }", "  omp.terminator", "}"))

    /// `omp.target_data` does nothing but hold variables on a device, so it names some.
    error O0823 NoTargetData { at: Span }
        message "At least one of map, use_device_ptr_vars, or use_device_addr_vars operand must be present"
        at at
        help "add `map_entries`, `use_device_addr` or `use_device_ptr`"
        wrong (in_function!("omp.target_data { omp.terminator }"))
        right (in_function!("omp.target_data use_device_ptr(%p -> %d : !llvm.ptr) { omp.terminator }"))
}
