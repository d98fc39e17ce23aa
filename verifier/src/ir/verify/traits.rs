//! The checks that traits stand for.

use super::errors::*;
use super::{declared, symbols};
use crate::ir::schema::Form;
use crate::ir::{Arity, Check, DYNAMIC, Op, Trait, Type, TypeKind, Value, fail, require, rules};

/// The traits that other checks rely on, which run first.
pub(super) fn check_structure(op: Op, form: &Form) -> Check {
    for &op_trait in &form.traits {
        match op_trait {
            Trait::AttrSizedOperands => declared::check_segments(op)?,
            Trait::SingleBlock | Trait::ImplicitTerminator(_) => single_block(op)?,
            Trait::NoRegionArguments => no_region_arguments(op)?,
            Trait::HasParent(parents) => has_parent(op, parents)?,
            _ => {}
        }
    }
    Ok(())
}

pub(super) fn check_others(op: Op, form: &Form) -> Check {
    for &op_trait in &form.traits {
        match op_trait {
            Trait::Terminator => is_last(op)?,
            Trait::Symbol => symbols::check_symbol(op)?,
            Trait::SameTypeOperands => agree(
                op,
                op.operands().iter(),
                "all operands to have the same type",
                |a, b| a == b,
            )?,
            Trait::SameOperandsAndResultType => same_type(op)?,
            Trait::SameOperandsAndResultShape => same_shape(
                op,
                all_values(op),
                "the same shape for all operands and results",
            )?,
            Trait::Elementwise => elementwise(op)?,
            Trait::Rule(rule) => (rule.0)(op)?,
            _ => {}
        }
    }
    Ok(())
}

fn all_values<'m>(op: Op<'m>) -> impl Iterator<Item = &'m Value> + Clone {
    op.operands().iter().chain(op.results())
}

fn single_block(op: Op) -> Check {
    for (index, &region) in op.regions().iter().enumerate() {
        match *op.module.blocks_in(region) {
            [] => {}
            [block] => require(
                op.has(Trait::NoTerminator) || !op.module.op_ids(block).is_empty(),
                || EmptySingleBlock { at: op.span() },
            )?,
            _ => {
                return fail(ManyBlocks {
                    kind: "",
                    index,
                    at: op.span(),
                });
            }
        }
    }
    Ok(())
}

fn no_region_arguments(op: Op) -> Check {
    for (index, &region) in op.regions().iter().enumerate() {
        if let Some(&[first, ..]) = op
            .module
            .entry_block(region)
            .map(|block| op.module.arguments(block))
        {
            let region = if op.regions().len() > 1 {
                format!("region #{index}")
            } else {
                "region".to_owned()
            };
            return fail(RegionHasArguments {
                region,
                at: op.span(),
                argument: op.module.value_span(first),
            });
        }
    }
    Ok(())
}

fn has_parent(op: Op, parents: &[&str]) -> Check {
    let parent = op.parent();
    require(
        parent.is_some_and(|parent| parents.contains(&parent.name())),
        || WrongParent {
            choice: if parents.len() > 1 {
                "to be one of "
            } else {
                ""
            },
            parents: parents.join(", "),
            actual: parent.map_or("", Op::name).to_owned(),
            at: op.span(),
            parent: parent.map(Op::span),
        },
    )
}

fn is_last(op: Op) -> Check {
    let ops = op.block().map_or(&[][..], |block| op.module.op_ids(block));
    require(ops.last() == Some(&op.id), || TerminatorInMiddle {
        at: op.span(),
        next: ops
            .iter()
            .skip_while(|&&other| other != op.id)
            .nth(1)
            .map(|&next| op.module.op(next).span()),
    })
}

pub(super) fn check_implicit_terminators(op: Op) -> Check {
    let Some(wanted) = op.form().implicit_terminator else {
        return Ok(());
    };
    match op
        .blocks()
        .filter_map(|block| op.module.last_op(block))
        .find(|last| !last.is(wanted))
    {
        Some(last) => fail(WrongTerminator {
            wanted: wanted.name,
            found: last.name().to_owned(),
            at: op.span(),
            last: last.span(),
        }),
        None => Ok(()),
    }
}

fn differ(op: Op, requirement: &'static str, first: Value, second: Value) -> Check {
    let (first_at, second_at) = (op.use_span(first), op.use_span(second));
    fail(TypesDiffer {
        requirement,
        first: op.ty(first),
        second: op.ty(second),
        at: op.span(),
        first_at,
        second_at,
    })
}

/// Compares the type of each value with that of the first.
pub(crate) fn agree<'m>(
    op: Op,
    mut values: impl Iterator<Item = &'m Value>,
    requirement: &'static str,
    are_alike: fn(Type, Type) -> bool,
) -> Check {
    let Some(&first) = values.next() else {
        return Ok(());
    };
    match values.find(|&&other| !are_alike(op.ty(first), op.ty(other))) {
        Some(&other) => differ(op, requirement, first, other),
        None => Ok(()),
    }
}

fn same_type(op: Op) -> Check {
    let values = || op.results().iter().chain(op.operands());
    if agree(op, values(), "", |a, b| a == b).is_ok() {
        return Ok(());
    }
    let encodings_agree = |a: Type, b: Type| match (a.kind(), b.kind()) {
        (
            TypeKind::Tensor {
                encoding: first,
                shape: Some(_),
                ..
            },
            TypeKind::Tensor {
                encoding: second, ..
            },
        ) => first == second,
        _ => true,
    };
    let are_alike =
        |a: Type, b: Type| a.element() == b.element() && rules::have_compatible_shapes(a, b);
    agree(
        op,
        values(),
        "the same type for all operands and results",
        are_alike,
    )?;
    agree(
        op,
        values(),
        "the same encoding for all operands and results",
        encodings_agree,
    )
}

/// The first two values whose shapes cannot be the same.
fn shape_conflict<'m>(
    op: Op,
    mut values: impl Iterator<Item = &'m Value> + Clone,
) -> Option<(Value, Value)> {
    let all = values.clone();
    let &first = values.next()?;
    if values.all(|&other| op.ty(other) == op.ty(first)) {
        return None;
    }
    let conflicts = |a: Type, b: Type| {
        let sizes_differ = || {
            a.shape()
                .iter()
                .zip(b.shape())
                .any(|(&a, &b)| a != b && a != DYNAMIC && b != DYNAMIC)
        };
        a.is_shaped() != b.is_shaped()
            || a.is_scalable() != b.is_scalable()
            || a.is_ranked() && b.is_ranked() && (a.rank() != b.rank() || sizes_differ())
    };
    all.clone().find_map(|&a| {
        all.clone()
            .find(|&&b| conflicts(op.ty(a), op.ty(b)))
            .map(|&b| (a, b))
    })
}

/// The values could all have one shape at run time.
pub(crate) fn same_shape<'m>(
    op: Op,
    values: impl Iterator<Item = &'m Value> + Clone,
    requirement: &'static str,
) -> Check {
    shape_conflict(op, values).map_or(Ok(()), |(first, second)| {
        differ(op, requirement, first, second)
    })
}

/// Vector and tensor operands give results of the same kind and shape.
pub(crate) fn elementwise(op: Op) -> Check {
    let mut types = all_values(op).map(|&value| op.ty(value));
    let first = types.next();
    if !op.operands().is_empty() && !op.results().is_empty() && types.all(|ty| Some(ty) == first) {
        return Ok(());
    }
    let is_mapped = |value: &&Value| op.ty(**value).is_vector() || op.ty(**value).is_tensor();
    let (operands, results) = (
        op.operands().iter().filter(is_mapped).count(),
        op.results().iter().filter(is_mapped).count(),
    );
    let mapped = all_values(op).filter(is_mapped);
    let kinds_differ = || {
        mapped.clone().any(|&value| op.ty(value).is_vector())
            && mapped.clone().any(|&value| op.ty(value).is_tensor())
    };
    let problem = match (operands, results) {
        (0, 0) => return Ok(()),
        (0, _) => "if a result is non-scalar, then at least one operand must be non-scalar",
        (_, 0) => "if an operand is non-scalar, then there must be at least one non-scalar result",
        _ if results != op.results().len() => {
            "if an operand is non-scalar, then all results must be non-scalar"
        }
        _ if kinds_differ() || shape_conflict(op, mapped.clone()).is_some() => {
            "all non-scalar operands/results must have the same shape and base type"
        }
        _ => return Ok(()),
    };
    fail(NotElementwise {
        problem,
        signature: Type::function(&op.operand_types(), &op.result_types()),
        at: op.span(),
    })
}

pub(super) fn inferred_results(op: Op) -> Check {
    let infer = |field: &crate::ir::Field| {
        let mut relations = op.form().relations.iter();
        let related = relations
            .find(|(relation, ..)| relation.target == field.name)
            .and_then(|(relation, _, source)| {
                let source = source.map_or_else(
                    || op.attribute(relation.source)?.ty(),
                    |slot| op.slot_values(slot).first().map(|&value| op.ty(value)),
                );
                source.map(relation.derive)
            });
        let shared = || {
            op.operands()
                .first()
                .filter(|_| op.has(Trait::SameOperandsAndResultType))
                .map(|&value| op.ty(value))
        };
        related
            .or_else(shared)
            .or(field.constraint.only)
            .filter(|_| field.arity == Arity::One)
    };
    let types: Option<smallvec::SmallVec<[Type; 4]>> = op.def().results.iter().map(infer).collect();
    types.map_or(Ok(()), |types| rules::inferred(op, &types))
}
