//! Rules that ops of several dialects share.

use super::verify::errors::declared::{
    IncompatibleCast, InferenceFailed, InferredTypes, RegionSize,
};
use super::verify::errors::structure::{
    BranchOperandCount, BranchOperandType, EdgeCount, EdgeType, ExitsDiffer,
};
use super::{Check, DYNAMIC, Op, OpDef, SINCE_22, Trait, Type, Value, fail, require};
use crate::diag::Diagnostic;

pub(crate) use super::verify::traits::{agree, elementwise, same_shape};

/// `'i32', 'f32'`, as MLIR's messages list types.
pub(crate) fn quoted(types: &[Type]) -> String {
    types
        .iter()
        .map(|ty| format!("'{ty}'"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Whether both are scalars, or both could have the same shape at run time.
pub(crate) fn have_compatible_shapes(a: Type, b: Type) -> bool {
    let agree = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
    a.is_shaped() == b.is_shaped()
        && (!a.is_ranked()
            || !b.is_ranked()
            || a.rank() == b.rank() && a.shape().iter().zip(b.shape()).all(agree))
}

/// The results have these types.
pub(crate) fn inferred(op: Op, types: &[Type]) -> Check {
    require(
        op.results()
            .iter()
            .map(|&result| op.ty(result))
            .eq(types.iter().copied()),
        || {
            let first = InferredTypes {
                inferred: quoted(types),
                actual: quoted(&op.result_types()),
                at: op.span(),
            };
            Diagnostic::from(first).then(InferenceFailed { at: op.span() })
        },
    )
}

/// The op can convert its operand to its result. `requirement` is the help when it cannot.
pub(crate) fn cast(
    op: Op,
    requirement: &'static str,
    is_allowed: impl FnOnce(Type, Type) -> bool,
) -> Check {
    let from = op.ty(op.operands()[0]);
    let to = op.ty(op.result());
    require(is_allowed(from, to), || IncompatibleCast {
        plural: if op.operands().len() > 1 { "s" } else { "" },
        from: quoted(&op.operand_types()),
        to,
        requirement,
        at: op.span(),
    })
}

/// The region at `index` has a block.
pub(crate) fn has_a_block(op: Op, index: usize, name: &'static str) -> Check {
    require(op.module.entry_block(op.regions()[index]).is_some(), || {
        RegionSize {
            index,
            name,
            summary: "at least 1",
            blocks: 0,
            at: op.span(),
        }
    })
}

/// `passed` suits the arguments of the op's successor with this position.
pub(crate) fn successor_operands(op: Op, successor: usize, passed: &[Value]) -> Check {
    let (arguments, at) = (op.module.arguments(op.successors()[successor]), op.span());
    require(passed.len() == arguments.len(), || BranchOperandCount {
        found: passed.len(),
        successor,
        wanted: arguments.len(),
        at,
        arguments: arguments
            .iter()
            .take(8)
            .map(|&argument| op.module.value_span(argument))
            .collect(),
    })?;
    for (index, (&value, &argument)) in passed.iter().zip(arguments).enumerate() {
        let (found, wanted) = (op.ty(value), op.ty(argument));
        require(found == wanted, || BranchOperandType {
            index,
            successor,
            found,
            wanted,
            at,
            written: op.use_span(value),
            argument: op.module.value_span(argument),
        })?;
    }
    Ok(())
}

/// `passed`, operands of `source`, flow from one region of `op` to another. `None` is `op` itself.
pub(crate) fn edge(
    op: Op,
    from: Option<usize>,
    to: Option<usize>,
    source: Op,
    passed: &[Value],
    received: &[Value],
) -> Check {
    let is_named = op.is_in(SINCE_22);
    let end = |region: Option<usize>, side| match region {
        Some(at) => format!("Region #{at}"),
        None if is_named => "parent".to_owned(),
        None => format!("parent {side}"),
    };
    let edge = || match from {
        Some(_) if is_named => format!("from Operation {} to {}", source.name(), end(to, "")),
        _ => format!("from {} to {}", end(from, "operands"), end(to, "results")),
    };
    let at = op.span();
    let point = is_named.then(|| source.span());
    require(passed.len() == received.len(), || EdgeCount {
        edge: edge(),
        point,
        found: passed.len(),
        wanted: received.len(),
        at,
        source: source.span(),
    })?;
    match passed
        .iter()
        .zip(received)
        .position(|(&value, &target)| op.ty(value) != op.ty(target))
    {
        Some(index) => {
            let (found, wanted) = (op.ty(passed[index]), op.ty(received[index]));
            fail(EdgeType {
                edge: edge(),
                point,
                index,
                found,
                wanted,
                at,
                source: source.use_span(passed[index]),
            })
        }
        None => Ok(()),
    }
}

/// Each `exit` that ends a block of the region gives the op's results.
pub(crate) fn yields_results(op: Op, region: usize, exit: &OpDef) -> Check {
    let blocks = op.module.blocks_in(op.regions()[region]);
    let mut exits = blocks
        .iter()
        .filter_map(|&block| op.module.last_op(block))
        .filter(|last| last.is(exit) || op.is_in(SINCE_22) && last.has(Trait::ReturnLike));
    if op.is_in(SINCE_22) {
        return exits
            .try_for_each(|it| edge(op, Some(region), None, it, it.operands(), op.results()));
    }
    let Some(first) = exits.next() else {
        return Ok(());
    };
    if let Some(second) = exits.find(|other| other.operand_types() != first.operand_types()) {
        return fail(ExitsDiffer {
            region,
            at: op.span(),
            first: first.span(),
            second: second.span(),
        });
    }
    edge(
        op,
        Some(region),
        None,
        first,
        first.operands(),
        op.results(),
    )
}
