//! The checks that an op's declaration implies.

use super::errors::*;
use super::traits;
use crate::ir::{Arity, Blocks, Check, Field, OPERAND_SEGMENTS, Op, Type, Value, fail, require};

pub(super) fn check(op: Op) -> Check {
    if op.is_unregistered() {
        return Ok(());
    }
    check_counts(op)?;
    traits::check_structure(op)?;
    check_properties(op)?;
    check_types(op)?;
    check_relations(op)?;
    check_regions(op)?;
    traits::check_others(op)
}

fn check_counts(op: Op) -> Check {
    let found = [
        op.regions().len(),
        op.results().len(),
        op.successors().len(),
        op.operands().len(),
    ];
    for (at, &(least, is_open)) in op.def().compiled().counts.iter().enumerate() {
        let (noun, found) = (["region", "result", "successor", "operand"][at], found[at]);
        if found < least || found > least && !is_open {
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

fn check_properties(op: Op) -> Check {
    let properties = &op.def().schema().properties;
    let is_required = |property: &&crate::ir::Property| {
        property.arity == Arity::One && property.constraint.default.is_none()
    };
    // MLIR looks for them in alphabetical order.
    let missing = properties
        .iter()
        .filter(is_required)
        .filter(|property| op.attribute(property.name).is_none());
    if let Some(property) = missing.min_by_key(|property| property.name) {
        return fail(MissingProperty {
            name: property.name,
            summary: property.constraint.summary,
            at: op.span(),
        });
    }
    for property in properties
        .iter()
        .filter(|_| op.attributes().next().is_some())
    {
        if let Some(value) = op
            .attribute(property.name)
            .filter(|value| !(property.constraint.accepts)(value))
        {
            let (name, summary) = (property.name, property.constraint.summary);
            return fail(BadProperty {
                name,
                summary,
                value: value.clone(),
                at: op.span(),
                written: op.attribute_span(name),
            });
        }
    }
    Ok(())
}

fn check_types(op: Op) -> Check {
    let def = op.def();
    let operands = &def.schema().operands;
    for (noun, fields, first_slot) in [
        ("operand", &operands[..], 0),
        ("result", def.results, operands.len()),
    ] {
        let mut index = 0;
        for (at, field) in fields.iter().enumerate() {
            let values = op.slot_values(first_slot + at);
            match values {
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
    let many = if field.arity == Arity::Variadic && !summary.starts_with("variadic of") {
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

fn check_relations(op: Op) -> Check {
    for (relation, &(target, source)) in op
        .def()
        .relations
        .iter()
        .zip(&op.def().compiled().relations)
    {
        let type_of = |slot: Option<usize>, name| -> Option<(Type, Option<Value>)> {
            match slot {
                Some(slot) => op
                    .slot_values(slot)
                    .first()
                    .map(|&value| (op.ty(value), Some(value))),
                None => op.attribute(name)?.ty().map(|ty| (ty, None)),
            }
        };
        let (Some((found, value)), Some((from, _))) = (
            type_of(target, relation.target),
            type_of(source, relation.source),
        ) else {
            continue;
        };
        let wanted = (relation.derive)(from);
        require(found == wanted || relation.summary.is_empty(), || {
            BrokenRelation {
                summary: relation.summary,
                target: relation.target,
                source: relation.source,
                found,
                from,
                wanted,
                at: op.span(),
                written: value.map(|value| op.use_span(value)),
            }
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
    let (at, written) = (op.span(), op.attribute_span(OPERAND_SEGMENTS));
    let sizes = op
        .attribute(OPERAND_SEGMENTS)
        .and_then(|sizes| sizes.as_dense_array())
        .unwrap_or_default();
    require(sizes.iter().all(|&size| size >= 0), || NegativeSegment {
        at,
        written,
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
                .map(|field| field.name)
                .collect::<Vec<_>>()
                .join(", "),
            at,
            written,
        },
    )
}
