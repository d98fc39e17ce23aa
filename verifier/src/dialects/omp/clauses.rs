//! Every clause, declared once for all the ops that take it.

use super::attributes::*;
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{Attr, Clause, Op};

macro_rules! clauses {
    ($(
        $clause:ident {
            $(operands { $($operands:tt)* })?
            $(properties { $($properties:tt)* })?
            $(format $format:literal $(in $versions:ident)?)*
        }
    )*) => {$(
        pub(super) static $clause: Clause = Clause {
            operands: $crate::ops!(@fields $($($operands)*)?),
            properties: $crate::ops!(@properties $($($properties)*)?),
            formats: &[$(($format, $crate::ops!(@versions $($versions)?))),*],
        };
    )*};
}

// Those that may be written in any order.
clauses! {
    ALIGNED {
        operands { aligned_vars: Variadic(POINTER_LIKE) }
        properties { alignments: Optional(I64_LIST) }
        format "`aligned` `(` custom<Aligned>($aligned_vars, type($aligned_vars), $alignments) `)`"
    }
    ALLOCATE {
        operands { allocate_vars: Variadic(ANY), allocator_vars: Variadic(ANY) }
        format "`allocate` `(` custom<Allocate>($allocate_vars, type($allocate_vars), $allocator_vars, type($allocator_vars)) `)`"
    }
    BARE {
        properties { bare: Optional(UNIT_ATTR) }
        format "`ompx_bare` $bare"
    }
    BIND {
        properties { bind_kind: Optional(enumeration!(BIND_KIND, "BindKind Clause")) }
        format "`bind` `(` custom<ClauseValue>($bind_kind) `)`"
    }
    COPYPRIVATE {
        operands { copyprivate_vars: Variadic(POINTER_LIKE) }
        properties { copyprivate_syms: Optional(SYMBOL_LIST) }
        format "`copyprivate` `(` custom<Copyprivate>($copyprivate_vars, type($copyprivate_vars), $copyprivate_syms) `)`"
    }
    DEPEND {
        operands { depend_vars: Variadic(POINTER_LIKE) }
        properties { depend_kinds: Optional(DEPEND_KINDS) }
        format "`depend` `(` custom<Depend>($depend_vars, type($depend_vars), $depend_kinds) `)`"
    }
    DETACH {
        operands { event_handle: Optional(POINTER_LIKE) }
        format "`detach` `(` $event_handle `:` type($event_handle) `)`"
    }
    DEVICE {
        operands { device: Optional(INTEGER) }
        format "`device` `(` $device `:` type($device) `)`"
    }
    DIST_SCHEDULE_STATIC {
        properties { dist_schedule_static: Optional(UNIT_ATTR) }
        format "`dist_schedule_static` $dist_schedule_static"
    }
    DIST_SCHEDULE_CHUNK {
        operands { dist_schedule_chunk_size: Optional(ANY_INTEGER_OR_INDEX) }
        format "`dist_schedule_chunk_size` `(` $dist_schedule_chunk_size `:` type($dist_schedule_chunk_size) `)`"
    }
    EXCLUSIVE {
        operands { exclusive_vars: Variadic(ANY) }
        format "`exclusive` `(` $exclusive_vars `:` type($exclusive_vars) `)`"
    }
    FILTER {
        operands { filtered_thread_id: Optional(ANY_INTEGER_OR_INDEX) }
        format "`filter` `(` $filtered_thread_id `:` type($filtered_thread_id) `)`"
    }
    FINAL {
        operands { final: Optional(I1) }
        format "`final` `(` $final `)`"
    }
    GRAINSIZE {
        operands { grainsize: Optional(ANY_INTEGER_OR_INDEX) }
        properties { grainsize_mod: Optional(enumeration!(GRAINSIZE_TYPE, "GrainsizeType Clause")) in SINCE_22 }
        format "`grainsize` `(` $grainsize `:` type($grainsize) `)`"
        format "`grainsize` `(` custom<Granularity>($grainsize, $grainsize_mod) `)`" in SINCE_22
    }
    HAS_DEVICE_ADDR {
        operands { has_device_addr_vars: Variadic(POINTER_LIKE) }
        format "`has_device_addr` `(` $has_device_addr_vars `:` type($has_device_addr_vars) `)`" in UNTIL_20
    }
    HINT {
        properties { hint: Optional(HINT_BITS) }
        format "`hint` `(` custom<Hint>($hint) `)`"
    }
    IF {
        operands { if_expr: Optional(I1) }
        format "`if` `(` $if_expr `)`"
    }
    INCLUSIVE {
        operands { inclusive_vars: Variadic(ANY) }
        format "`inclusive` `(` $inclusive_vars `:` type($inclusive_vars) `)`"
    }
    IS_DEVICE_PTR {
        operands { is_device_ptr_vars: Variadic(POINTER_LIKE) }
        format "`is_device_ptr` `(` $is_device_ptr_vars `:` type($is_device_ptr_vars) `)`"
    }
    LINEAR {
        operands { linear_vars: Variadic(ANY), linear_step_vars: Variadic(STEP) }
        properties { linear_var_types: Optional(LIST) in SINCE_22 }
        format "`linear` `(` custom<Linear>($linear_vars, type($linear_vars), $linear_step_vars) `)`"
    }
    MAP {
        operands { map_vars: Variadic(POINTER_LIKE) }
        format "`map_entries` `(` $map_vars `:` type($map_vars) `)`"
    }
    MEMORY_ORDER {
        properties { memory_order: Optional(enumeration!(MEMORY_ORDER_KIND, "MemoryOrderKind Clause")) }
        format "`memory_order` `(` custom<ClauseValue>($memory_order) `)`"
    }
    MERGEABLE {
        properties { mergeable: Optional(UNIT_ATTR) }
        format "`mergeable` $mergeable"
    }
    NOGROUP {
        properties { nogroup: Optional(UNIT_ATTR) }
        format "`nogroup` $nogroup"
    }
    NONTEMPORAL {
        operands { nontemporal_vars: Variadic(POINTER_LIKE) }
        format "`nontemporal` `(` $nontemporal_vars `:` type($nontemporal_vars) `)`"
    }
    NOWAIT {
        properties { nowait: Optional(UNIT_ATTR) }
        format "`nowait` $nowait"
    }
    NUM_TASKS {
        operands { num_tasks: Optional(ANY_INTEGER_OR_INDEX) }
        properties { num_tasks_mod: Optional(enumeration!(NUM_TASKS_TYPE, "NumTasksType Clause")) in SINCE_22 }
        format "`num_tasks` `(` $num_tasks `:` type($num_tasks) `)`"
        format "`num_tasks` `(` custom<Granularity>($num_tasks, $num_tasks_mod) `)`" in SINCE_22
    }
    NUM_TEAMS {
        operands { num_teams_lower: Optional(INTEGER), num_teams_upper: Optional(INTEGER) }
        format "`num_teams` `(` ($num_teams_lower^ `:` type($num_teams_lower)) : (` `)? `to` $num_teams_upper `:` type($num_teams_upper) `)`"
    }
    NUM_THREADS {
        operands { num_threads: Optional(ANY_INTEGER_OR_INDEX) }
        format "`num_threads` `(` $num_threads `:` type($num_threads) `)`"
    }
    ORDER {
        properties {
            order: Optional(enumeration!(ORDER_KIND, "OrderKind Clause")),
            order_mod: Optional(enumeration!(ORDER_MODIFIER, "OpenMP Order Modifier"))
        }
        format "`order` `(` custom<Order>($order, $order_mod) `)`"
    }
    ORDERED {
        properties { ordered: Optional(NOT_NEGATIVE) }
        format "`ordered` `(` ($ordered^)? `)`"
    }
    PAR_LEVEL_SIMD {
        properties { par_level_simd: Optional(UNIT_ATTR) }
        format "`par_level_simd` $par_level_simd"
    }
    PRIORITY {
        operands { priority: Optional(INTEGER) }
        format "`priority` `(` $priority `:` type($priority) `)`"
    }
    PROC_BIND {
        properties { proc_bind_kind: Optional(enumeration!(PROC_BIND_KIND, "ProcBindKind Clause")) }
        format "`proc_bind` `(` custom<ClauseValue>($proc_bind_kind) `)`"
    }
    SAFELEN {
        properties { safelen: Optional(POSITIVE) }
        format "`safelen` `(` ($safelen^)? `)`"
    }
    SCHEDULE {
        operands { schedule_chunk: Optional(ANY) }
        properties {
            schedule_kind: Optional(enumeration!(SCHEDULE_KIND, "ScheduleKind Clause")),
            schedule_mod: Optional(enumeration!(SCHEDULE_MODIFIER, "OpenMP Schedule Modifier")),
            schedule_simd: Optional(UNIT_ATTR)
        }
        format "`schedule` `(` custom<Schedule>($schedule_kind, $schedule_mod, $schedule_simd, $schedule_chunk, type($schedule_chunk)) `)`"
    }
    SIMDLEN {
        properties { simdlen: Optional(POSITIVE) }
        format "`simdlen` `(` ($simdlen^)? `)`"
    }
    THREAD_LIMIT {
        operands { thread_limit: Optional(INTEGER) }
        format "`thread_limit` `(` $thread_limit `:` type($thread_limit) `)`"
    }
    UNTIED {
        properties { untied: Optional(UNIT_ATTR) }
        format "`untied` $untied"
    }
}

// Those that bind arguments of the region, and are read together with it.
clauses! {
    HOST_EVAL {
        operands { host_eval_vars: Variadic(ANY) }
    }
    IN_REDUCTION {
        operands { in_reduction_vars: Variadic(POINTER_LIKE) }
        properties { in_reduction_byref: Optional(FLAG_LIST), in_reduction_syms: Optional(SYMBOL_LIST) }
    }
    BOUND_MAP {
        operands { map_vars: Variadic(POINTER_LIKE) }
    }
    PRIVATE {
        operands { private_vars: Variadic(ANY) }
        properties { private_syms: Optional(SYMBOL_LIST), private_needs_barrier: Optional(UNIT_ATTR) in SINCE_22 }
    }
    REDUCTION {
        operands { reduction_vars: Variadic(POINTER_LIKE) }
        properties {
            reduction_mod: Optional(enumeration!(REDUCTION_MODIFIER, "reduction modifier")),
            reduction_byref: Optional(FLAG_LIST),
            reduction_syms: Optional(SYMBOL_LIST)
        }
    }
    TASK_REDUCTION {
        operands { task_reduction_vars: Variadic(POINTER_LIKE) }
        properties { task_reduction_byref: Optional(FLAG_LIST), task_reduction_syms: Optional(SYMBOL_LIST) }
    }
    USE_DEVICE_ADDR {
        operands { use_device_addr_vars: Variadic(POINTER_LIKE) }
    }
    USE_DEVICE_PTR {
        operands { use_device_ptr_vars: Variadic(POINTER_LIKE) }
    }
}

// Those that the op's own format places.
clauses! {
    CANCEL_DIRECTIVE {
        properties { cancel_directive: One(enumeration!(CANCELLED_CONSTRUCT, "CancellationConstructType Clause")) }
    }
    RECIPE {
        properties { sym_name: One(SYMBOL_NAME), type: One(TYPE_ATTR) }
    }
}

/// The elements of a property that is an array; none if it is absent.
pub(super) fn listed<'m>(op: Op<'m>, property: &str) -> &'m [Attr] {
    op.attribute(property)
        .and_then(Attr::as_array)
        .unwrap_or_default()
}
