//! Valid ops that the custom form cannot spell, which only the generic form can have made.

use crate::dialects::omp::attributes::{SCHEDULE_KIND, SCHEDULE_MODIFIER};
use crate::dialects::omp::clauses::listed;
use crate::dialects::omp::{BOUND_REGION, Binding, Wsloop, region_arguments};
use crate::ir::{Attr, Op};

pub(in crate::dialects::omp) fn needs_generic_form(op: Op<'_>) -> bool {
    let count = |field: &str| match op
        .def()
        .schema()
        .operands
        .iter()
        .any(|known| known.name == field)
    {
        true => op.operands_named(field).len(),
        false => 0,
    };
    let property = |name| {
        op.attribute(name).filter(|_| {
            op.def()
                .schema()
                .properties
                .iter()
                .any(|known| known.name == name && op.is_in(known.versions))
        })
    };
    let has_bits_beyond = |name, known: i64| {
        property(name)
            .and_then(Attr::as_integer)
            .is_some_and(|bits| bits & !known != 0)
    };
    let is_unpaired = |name, field| {
        property(name).map_or(count(field) > 0, |_| {
            count(field) == 0 || listed(op, name).len() != count(field)
        })
    };
    let paths = property("members_index").and_then(Attr::as_array);
    count("allocate_vars") != count("allocator_vars")
        || count("linear_vars") != count("linear_step_vars")
        || is_unpaired("depend_kinds", "depend_vars")
        || is_unpaired("copyprivate_syms", "copyprivate_vars")
        || property("order_mod").is_some() && property("order").is_none()
        || property("reduction_mod").is_some() && count("reduction_vars") == 0
        || has_bits_beyond("hint", 0b1111)
        || has_bits_beyond(
            "map_type",
            super::clauses::map_words(op.module.version()).fold(0, |all, word| all | word.1),
        )
        || property("private_needs_barrier").is_some() && count("private_vars") == 0
        || property("grainsize_mod").is_some() && count("grainsize") == 0
        || property("num_tasks_mod").is_some() && count("num_tasks") == 0
        || property("tile_sizes")
            .and_then(Attr::as_dense_array)
            .is_some_and(<[_]>::is_empty)
        || paths.is_some() != (count("members") > 0)
        || paths.is_some_and(|paths| {
            paths.is_empty()
                || paths
                    .iter()
                    .any(|path| path.as_array().is_some_and(<[_]>::is_empty))
        })
        || op.is(Wsloop::DEF) && has_odd_schedule(op)
        || op
            .def()
            .formats
            .iter()
            .any(|format| format.0 == BOUND_REGION)
            && has_odd_bindings(op)
}

fn has_odd_schedule(op: Op<'_>) -> bool {
    let kind = op
        .attribute("schedule_kind")
        .and_then(|kind| SCHEDULE_KIND.case_in(kind));
    let modifier = op
        .attribute("schedule_mod")
        .and_then(|modifier| SCHEDULE_MODIFIER.case_in(modifier));
    let has_chunk = !op.operands_named("schedule_chunk").is_empty();
    has_chunk && matches!(kind, None | Some("auto" | "runtime"))
        || modifier.is_some() && kind.is_none()
        || modifier == Some("simd")
        || modifier.is_none() && op.attribute("schedule_simd").is_some()
}

fn has_odd_bindings(op: Op<'_>) -> bool {
    let taken = || {
        Binding::ALL
            .iter()
            .filter(|binding| binding.is_taken_by(op.def(), op.module.version()))
    };
    let variables = taken()
        .flat_map(|binding| binding.values(op))
        .map(|&variable| op.ty(variable));
    let is_odd = |binding: &Binding| {
        let count = Some(binding.values(op).len()).filter(|&count| count > 0);
        binding.symbols.is_some() && binding.symbols_of(op).map(<[_]>::len) != count
            || binding
                .by_reference_flags(op)
                .is_some_and(|flags| Some(flags.len()) != count)
    };
    !variables.eq(region_arguments(op, op.regions()[0])
        .iter()
        .map(|&argument| op.ty(argument)))
        || taken().any(is_odd)
}
