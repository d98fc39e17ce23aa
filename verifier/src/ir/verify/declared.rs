//! The checks that an op's declaration implies.

use super::errors::*;
use super::traits;
use crate::ir::schema::Form;
use crate::ir::{
    Arity, Blocks, Check, Field, OPERAND_SEGMENTS, Op, SINCE_20, Type, Value, fail, require,
};

pub(super) fn check(op: Op, form: &Form) -> Check {
    if op.is_unregistered() {
        return Ok(());
    }
    check_counts(op, form)?;
    traits::check_structure(op, form)?;
    check_properties(op, form)?;
    check_types(op, form)?;
    check_relations(op, form)?;
    check_regions(op)?;
    traits::check_others(op, form)
}

fn check_counts(op: Op, form: &Form) -> Check {
    let found = [
        op.regions().len(),
        op.results().len(),
        op.successors().len(),
        op.operands().len(),
    ];
    for (at, &(least, is_open)) in form.counts.iter().enumerate() {
        let found = found[at];
        if found < least || found > least && !is_open {
            let noun = ["region", "result", "successor", "operand"][at];
            return fail(WrongCount {
                problem: count_problem(noun, found, least, is_open),
                noun,
                found,
                at: op.span(),
            });
        }
    }
    Ok(())
}

/// MLIR words each of these a little differently.
fn count_problem(noun: &str, found: usize, least: usize, is_open: bool) -> String {
    match (noun, least, is_open) {
        ("successor", _, true) => format!("requires at least {least} successors but found {found}"),
        ("successor", 1, _) => format!("requires 1 successor but found {found}"),
        ("successor", ..) => format!("requires {least} successors but found {found}"),
        ("operand", _, true) => format!("expected {least} or more operands, but found {found}"),
        (_, _, true) => format!("expected {least} or more {noun}s"),
        (_, 0, _) => format!("requires zero {noun}s"),
        ("operand", 1, _) => "requires a single operand".to_owned(),
        (_, 1, _) => format!("requires one {noun}"),
        ("operand", ..) => format!("expected {least} operands, but found {found}"),
        _ => format!("expected {least} {noun}s"),
    }
}

fn check_properties(op: Op, form: &Form) -> Check {
    if let Some(&slot) = (form.required.iter()).find(|&&slot| op.property_at(slot).is_none()) {
        return fail(MissingProperty {
            name: form.properties[slot].name,
            summary: form.properties[slot].constraint.summary,
            at: op.span(),
        });
    }
    for (property, value) in form.properties.iter().zip(op.property_slots()) {
        if let Some(value) = value
            && op.is_in(property.versions)
            && !(property.constraint.accepts)(value)
        {
            return fail(BadProperty {
                name: property.name,
                summary: property.constraint.summary,
                value: value.clone(),
                at: op.span(),
                written: op.attribute_span(property.name),
            });
        }
    }
    Ok(())
}

fn check_types(op: Op, form: &Form) -> Check {
    let (operands, results) = form.fields.split_at(op.def().schema().operands.len());
    for (noun, fields, first_slot, all) in [
        ("operand", operands, 0, op.operands()),
        ("result", results, operands.len(), op.results()),
    ] {
        let mut index = 0;
        for (at, field) in fields.iter().enumerate() {
            let values = op.placed(first_slot + at, all);
            match values {
                [] if field.arity != Arity::One => {}
                &[value] if (field.constraint.accepts)(op.ty(value)) => {}
                _ => check_field(op, noun, field, index, values)?,
            }
            index += values.len();
        }
    }
    Ok(())
}

fn check_field(op: Op, noun: &'static str, field: &Field, start: usize, values: &[Value]) -> Check {
    let (found, name) = (values.len(), field.name);
    match field.arity {
        Arity::Optional if found > 1 => {
            return fail(GroupSize {
                noun,
                start,
                allowed: "0 or 1 element",
                found,
                name,
                at: op.span(),
            });
        }
        Arity::One if found != 1 => {
            return fail(GroupSize {
                noun,
                start,
                allowed: "1 element",
                found,
                name,
                at: op.span(),
            });
        }
        _ => {}
    }
    let Some(offset) = values
        .iter()
        .position(|&value| !(field.constraint.accepts)(op.ty(value)))
    else {
        return Ok(());
    };
    let (index, ty, summary) = (
        start + offset,
        op.ty(values[offset]),
        field.constraint.summary,
    );
    let many = if field.arity == Arity::Variadic
        && op.is_in(SINCE_20)
        && !summary.starts_with("variadic of")
    {
        "variadic of "
    } else {
        ""
    };
    let written = if noun == "operand" {
        op.operand_span(index)
    } else {
        op.span()
    };
    fail(WrongType {
        noun,
        index,
        many,
        summary,
        ty,
        name,
        at: op.span(),
        written,
    })
}

fn check_relations(op: Op, form: &Form) -> Check {
    for &(ref relation, target, source) in &form.relations {
        if relation.summary.is_empty() {
            continue;
        }
        let type_of = |slot: Option<usize>, name| -> Option<(Type, Option<Value>)> {
            match slot {
                Some(slot) => op
                    .slot_values(slot)
                    .first()
                    .map(|&value| (op.ty(value), Some(value))),
                None => Some((op.attribute(name)?.ty().unwrap_or(Type::NONE), None)),
            }
        };
        let (Some((found, value)), Some((from, _))) = (
            type_of(target, relation.target),
            type_of(source, relation.source),
        ) else {
            continue;
        };
        let wanted = (relation.derive)(from);
        require(found == wanted, || BrokenRelation {
            summary: relation.summary,
            target: relation.target,
            source: relation.source,
            found,
            from,
            wanted,
            at: op.span(),
            written: value.map(|value| op.use_span(value)),
        })?;
    }
    Ok(())
}

fn check_regions(op: Op) -> Check {
    for (index, &region) in op.regions().iter().enumerate() {
        let fields = op.def().regions;
        let (field, blocks) = (
            fields[index.min(fields.len() - 1)],
            op.module.blocks_in(region).len(),
        );
        let summary = match field.blocks {
            Blocks::ExactlyOne | Blocks::VariadicOfOne if blocks != 1 => "1",
            Blocks::AtMostOne if blocks > 1 => "at most 1",
            Blocks::AtLeastOne if blocks == 0 => "at least 1",
            _ => continue,
        };
        return fail(RegionSize {
            index,
            name: field.name,
            summary,
            blocks,
            at: op.span(),
        });
    }
    Ok(())
}

pub(super) fn check_segments(op: Op) -> Check {
    let at = op.span();
    let written = || op.attribute_span(OPERAND_SEGMENTS);
    let sizes = op.segment_sizes().unwrap_or_default();
    require(sizes.iter().all(|&size| size >= 0), || NegativeSegment {
        at,
        written: written(),
    })?;
    let (total, found) = (sizes.iter().sum(), op.operands().len());
    require(
        total == found as i64 && sizes.len() == op.def().schema().operands.len(),
        || SegmentTotal {
            found,
            total,
            fields: op
                .def()
                .schema()
                .operands
                .iter()
                .filter(|field| op.is_in(field.versions))
                .map(|field| field.name)
                .collect::<Vec<_>>()
                .join(", "),
            at,
            written: written(),
        },
    )
}
