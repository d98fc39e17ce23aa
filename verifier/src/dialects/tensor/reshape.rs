//! Other types and shapes for the same elements.

use super::{TENSOR, tensors};
use crate::diag::Span;
use crate::dialects::memref::{GROUPS, dynamic_count, numbers};
use crate::dialects::vector::integers;
use crate::ir::constraints::*;
use crate::ir::*;

const NUMBERS: TypeConstraint = tensors(
    "tensor of signless integer or unsigned integer or signed integer or floating-point values",
    |ty| ty.is_tensor() && ty.element().bits().is_some(),
);
const SHAPE: TypeConstraint = types("1D tensor of signless integer or index values", |ty| {
    ty.is_tensor() && ty.rank() == 1 && (INTEGER_OR_INDEX.accepts)(ty.element())
});
const CAST: &str = "$source attr-dict `:` type($source) `to` type($dest)";

crate::ops! {
    in super::DIALECT, after super::elements::CODES;

    /// The same tensor, with more or less known about its shape.
    Cast = "tensor.cast" {
        operands { source: One(TENSOR) }
        results { dest: One(TENSOR) }
        traits [Pure]
        format (CAST)
        rules [only_changes_what_is_known]
    }

    /// The same bits as elements of another type.
    Bitcast = "tensor.bitcast" in SINCE_20 {
        operands { source: One(NUMBERS) }
        results { dest: One(NUMBERS) }
        traits [Pure]
        format (CAST)
        rules [keeps_shape_and_width]
    }

    /// The same elements, in the shape that another tensor holds.
    Reshape = "tensor.reshape" {
        operands { source: One(TENSOR), shape: One(SHAPE) }
        results { result: One(TENSOR) }
        traits [Pure]
        format ("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
        rules [keeps_its_elements]
    }

    /// Splits each dimension into a group of consecutive ones.
    ExpandShape = "tensor.expand_shape" {
        operands { src: One(TENSOR), output_shape: Variadic(INDEX) }
        results { result: One(TENSOR) }
        properties { reassociation: One(GROUPS), static_output_shape: One(I64_ARRAY) }
        traits [Pure]
        format ("$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
                 attr-dict `:` type($src) `into` type($result)")
        rules [lists_each_size, |op: ExpandShape| regroups(*op, op.ty(op.result()), op.ty(op.src()))]
    }

    /// Joins each group of consecutive dimensions into one.
    CollapseShape = "tensor.collapse_shape" {
        operands { src: One(TENSOR) }
        results { result: One(TENSOR) }
        properties { reassociation: One(GROUPS) }
        traits [Pure]
        format ("$src $reassociation attr-dict `:` type($src) `into` type($result)")
        rules [|op: CollapseShape| regroups(*op, op.ty(op.src()), op.ty(op.result()))]
    }

    /// Tensors end to end, along one dimension.
    Concat = "tensor.concat" in SINCE_20 {
        operands { inputs: Variadic(RANKED_TENSOR) }
        results { result: One(RANKED_TENSOR) }
        properties { dim: One(I64_ATTR) }
        traits [Pure]
        format ("`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)")
        rules [joins_its_inputs]
    }
}

fn only_changes_what_is_known(op: Op) -> Check {
    rules::cast(
        op,
        "only the rank or a size may become known or unknown",
        |from, to| from.element() == to.element() && rules::have_compatible_shapes(from, to),
    )
}

fn keeps_shape_and_width(op: Op) -> Check {
    rules::cast(
        op,
        "both sides have one shape, and equally wide elements",
        |from, to| {
            from.element().bits() == to.element().bits() && rules::have_compatible_shapes(from, to)
        },
    )
}

fn keeps_its_elements(op: Reshape) -> Check {
    let source = op.ty(op.source());
    let result = op.ty(op.result());
    let counts = source.element_count().zip(result.element_count());
    let problem = match op.ty(op.shape()).shape()[0] {
        _ if source.element() != result.element() => {
            "element types of source and destination tensor types should be the same"
        }
        _ if !result.is_ranked() => return Ok(()),
        _ if source.is_ranked() && counts.is_some_and(|(from, to)| from != to) => {
            "source and destination tensor should have the same number of elements"
        }
        DYNAMIC => {
            "cannot use shape operand with dynamic length to reshape to statically-ranked tensor type"
        }
        length if length != result.rank() as i64 => {
            "length of shape operand differs from the result's tensor rank"
        }
        _ => return Ok(()),
    };
    fail(BadReshape {
        problem,
        at: op.span(),
    })
}

fn bad_groups(op: Op, problem: String) -> Check {
    fail(BadGroups {
        problem,
        at: op.span(),
        written: op.attribute_span("reassociation"),
    })
}

fn lists_each_size(op: ExpandShape) -> Check {
    let given = numbers(*op, "static_output_shape");
    let rank = op.ty(op.result()).rank();
    let dynamic = dynamic_count(given);
    let values = op.output_shape().len();
    let problem = match given.len() {
        found if found != rank => format!(
            "expected number of static shape dims to be equal to the output rank ({rank}) but found {found} inputs instead"
        ),
        _ if dynamic != values => format!(
            "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape has {dynamic} dynamic dims while output_shape has {values} values"
        ),
        _ => return Ok(()),
    };
    bad_groups(*op, problem)
}

/// What is wrong with `groups` as a way to list `rank` dimensions in order.
fn grouping_problem(groups: &[Vec<i64>], rank: usize) -> Option<String> {
    let named = groups
        .iter()
        .flatten()
        .max()
        .map_or(0, |last| last.saturating_add(1));
    if !groups.is_empty() && named != rank as i64 {
        return Some(format!(
            "expected reassociation map #0 to have size equal to the expanded rank ({rank}), but it is  {named}."
        ));
    }
    let mut next = 0..;
    let broken = groups
        .iter()
        .position(|group| group.iter().any(|&at| Some(at) != next.next()))?;
    Some(format!(
        "expected reassociation map #{broken} to be valid and contiguous."
    ))
}

fn regroups(op: Op, expanded: Type, collapsed: Type) -> Check {
    let groups = op
        .attribute("reassociation")
        .and_then(Attr::as_array)
        .unwrap_or_default();
    let groups: Vec<_> = groups.iter().map(integers).collect();
    let bad = |problem| bad_groups(op, problem);
    if !expanded.is_ranked() || !collapsed.is_ranked() {
        return bad("expected ranked tensors".to_owned());
    } else if groups.iter().any(Vec::is_empty) {
        return bad("reassociation indices must not be empty".to_owned());
    } else if expanded.rank() < collapsed.rank() {
        return bad(format!(
            "expected the expanded type, '{expanded}' to have a higher (or same) rank than the collapsed type, '{collapsed}'."
        ));
    } else if groups.len() != collapsed.rank() {
        return bad(format!(
            "expected collapsed rank ({}) to equal the number of reassociation maps ({}).",
            collapsed.rank(),
            groups.len()
        ));
    } else if let Some(problem) = grouping_problem(&groups, expanded.rank()) {
        return bad(problem);
    }
    for (at, (group, &size)) in groups.iter().zip(collapsed.shape()).enumerate() {
        let parts = &expanded.shape()[group[0] as usize..][..group.len()];
        let wanted = match parts.iter().copied().fold(1, i64::wrapping_mul) {
            _ if parts.contains(&DYNAMIC) && size == DYNAMIC => continue,
            _ if parts.contains(&DYNAMIC) => {
                "dynamic since one or more of the corresponding dimensions in the expanded type is dynamic".to_owned()
            }
            product if product == size => continue,
            product => format!("static value of {product}"),
        };
        return bad(format!(
            "expected dimension {at} of collapsed type to be {wanted}"
        ));
    }
    if expanded.element() == collapsed.element() {
        return Ok(());
    }
    let wanted = Type::tensor(collapsed.shape(), expanded.element());
    bad(format!(
        "expected collapsed type to be '{wanted}', but got '{collapsed}'"
    ))
}

fn joins_its_inputs(op: Concat) -> Check {
    let bad = |problem: &str| {
        fail(BadConcat {
            problem: problem.to_owned(),
            at: op.span(),
        })
    };
    let inputs = op.operand_types();
    let result = op.ty(op.result());
    let joined = op.dim().as_integer().unwrap_or_default() as usize;
    if inputs.is_empty() {
        return bad("requires at least one input");
    } else if inputs.iter().any(|input| input.rank() != result.rank()) {
        return bad("rank of concatenated inputs must match result rank");
    } else if inputs
        .iter()
        .any(|input| input.element() != result.element())
    {
        return bad("inputs and result element type must match");
    } else if joined >= result.rank() {
        return bad("concatenation dim must be less than the tensor rank");
    }
    let mut shape = Vec::new();
    for at in 0..result.rank() {
        let sizes = inputs.iter().map(|input| input.shape()[at]);
        let mut known = sizes.filter(|&size| size != DYNAMIC);
        if at == joined {
            let is_known = known.clone().count() == inputs.len();
            shape.push(if is_known {
                known.fold(0, i64::wrapping_add)
            } else {
                DYNAMIC
            });
            continue;
        }
        let first = known.next().unwrap_or(DYNAMIC);
        if known.any(|size| size != first) {
            return bad(&format!(
                "static concatenation size mismatch along non-concatenated dimension {at}"
            ));
        }
        shape.push(first);
    }
    match Type::tensor(&shape, result.element()) {
        wanted if rules::have_compatible_shapes(wanted, result) => Ok(()),
        wanted => bad(&format!(
            "result type '{result}'does not match inferred shape '{wanted}' static sizes"
        )),
    }
}

crate::diagnostics! {
    /// `tensor.reshape` keeps the elements and their type. For a ranked result, the shape operand has
    /// a static length, which is that rank.
    error D0710 BadReshape { problem: &'static str, at: Span }
        message "op {problem}"
        at at
        wrong (example!("%s = tensor.from_elements %n : tensor<1xindex>\n  %r = tensor.reshape %t(%s) : (tensor<4x8xf32>, tensor<1xindex>) -> tensor<30xf32>"))
        right (example!("%s = tensor.from_elements %n : tensor<1xindex>\n  %r = tensor.reshape %t(%s) : (tensor<4x8xf32>, tensor<1xindex>) -> tensor<32xf32>"))

    /// There is one group for each dimension of the shorter shape. Together they list the dimensions
    /// of the longer shape in order, and the sizes in a group multiply to that of its dimension.
    /// `output_shape` gives every size of an expanded result.
    error D0711 BadGroups { problem: String, at: Span, written: Span }
        message "op {problem}"
        at at
        label written "the groups"
        wrong (example!("%r = tensor.collapse_shape %t [[0, 1]] : tensor<4x8xf32> into tensor<12xf32>"))
        right (example!("%r = tensor.collapse_shape %t [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>"))

    /// The inputs and the result have one rank and one element type, and agree in every dimension
    /// but the one that is joined, in which the result is as large as all the inputs together.
    error D0712 BadConcat { problem: String, at: Span }
        message "op {problem}"
        at at
        wrong (example!("%r = tensor.concat dim(0) %t, %t : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x16xf32>"))
        right (example!("%r = tensor.concat dim(1) %t, %t : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x16xf32>"))
}
