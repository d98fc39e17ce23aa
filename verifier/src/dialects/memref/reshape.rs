//! Other shapes for the same elements.

use std::ops::Range;

use super::{STRIDED, derived, dynamic_count, is_dense, is_row, memrefs, numbers, product};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{
    Attr, AttrConstraint, AttrSyntax, Check, DYNAMIC, Op, Parsed, Type, TypeConstraint, fail,
    require,
};

const SHAPE: TypeConstraint = memrefs("1D memref of signless integer or index values", |ty| {
    is_row(ty) && (INTEGER_OR_INDEX.accepts)(ty.element())
});
pub(crate) const GROUPS: AttrConstraint = attributes(
    "Array of 64-bit integer array attributes",
    |attr| {
        let is_group = |group: &Attr| {
            group
                .as_array()
                .is_some_and(|group| group.iter().all(|index| is_integer_of(index, Type::I64)))
        };
        attr.as_array()
            .is_some_and(|groups| groups.iter().all(is_group))
    },
    AttrSyntax::Plain,
)
.of_class(is_array);

crate::ops! {
    in super::DIALECT, after super::views::CODES;

    /// The same dense elements, in the shape that another buffer holds.
    Reshape = "memref.reshape" {
        operands { source: One(ANY_MEMREF), shape: One(SHAPE) }
        results { result: One(ANY_MEMREF) }
        traits [Pure]
        format ("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
        rules [is_dense_with_the_given_rank]
    }

    /// Splits each dimension into a group of consecutive ones.
    ExpandShape = "memref.expand_shape" {
        operands { src: One(STRIDED), output_shape: Variadic(INDEX) }
        results { result: One(STRIDED) }
        properties { reassociation: One(GROUPS), static_output_shape: One(I64_ARRAY) }
        traits [Pure]
        format ("$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
                 attr-dict `:` type($src) `into` type($result)")
        rules [result_is_expanded, output_shape_suits_result]
    }

    /// Joins each group of consecutive dimensions into one.
    CollapseShape = "memref.collapse_shape" {
        operands { src: One(STRIDED) }
        results { result: One(STRIDED) }
        properties { reassociation: One(GROUPS) }
        traits [Pure]
        format ("$src $reassociation attr-dict `:` type($src) `into` type($result)")
        rules [result_is_collapsed]
    }
}

fn is_dense_with_the_given_rank(op: Reshape) -> Check {
    let (source, result, length) = (
        op.ty(op.source()),
        op.ty(op.result()),
        op.ty(op.shape()).shape()[0],
    );
    let problem = match length {
        _ if source.element() != result.element() => {
            "element types of source and destination memref types should be the same"
        }
        _ if !is_dense(source) => "source memref type should have identity affine map",
        _ if !result.is_ranked() => return Ok(()),
        _ if !is_dense(result) => "result memref type should have identity affine map",
        DYNAMIC => {
            "cannot use shape operand with dynamic length to reshape to statically-ranked memref type"
        }
        _ if length != result.rank() as i64 => {
            "length of shape operand differs from the result's memref rank"
        }
        _ => return Ok(()),
    };
    fail(BadReshape {
        problem,
        at: op.span(),
    })
}

/// The dimensions of `expanded` that make up each of `collapsed`.
fn groups(op: Op, collapsed: &[i64], expanded: &[i64]) -> Parsed<Vec<Range<usize>>> {
    let given = op
        .attribute("reassociation")
        .and_then(Attr::as_array)
        .unwrap_or_default();
    let bad = |problem: String| {
        fail(BadGroups {
            problem,
            at: op.span(),
            written: op.attribute_span("reassociation"),
        })
    };
    if given.len() != collapsed.len() {
        return bad(format!(
            "invalid number of reassociation groups: found {}, expected {}",
            given.len(),
            collapsed.len()
        ));
    }
    let (mut groups, mut next) = (Vec::new(), 0);
    for (dimension, (group, &size)) in given
        .iter()
        .filter_map(Attr::as_array)
        .zip(collapsed)
        .enumerate()
    {
        for (at, index) in (next..).zip(group) {
            if index.as_integer() != Some(at as i64) {
                return bad("reassociation indices must be contiguous".to_owned());
            } else if at >= expanded.len() {
                return bad(format!("reassociation index {at} is out of bounds"));
            }
        }
        let parts = &expanded[next..next + group.len()];
        let total = parts.iter().copied().fold(1, i64::wrapping_mul);
        if parts.contains(&DYNAMIC) != (size == DYNAMIC) {
            return bad(format!(
                "collapsed dim ({dimension}) must be dynamic if and only if reassociation group is dynamic"
            ));
        } else if size != DYNAMIC && size != total {
            return bad(format!(
                "collapsed dim size ({size}) must equal reassociation group size ({total})"
            ));
        }
        groups.push(next..next + group.len());
        next += group.len();
    }
    match collapsed {
        [] if expanded.iter().any(|&size| size != 1) => {
            bad("rank 0 memrefs can only be extended/collapsed with/from ones".to_owned())
        }
        [_, ..] if next != expanded.len() => bad(format!(
            "expanded rank ({}) inconsistent with number of reassociation indices ({next})",
            expanded.len()
        )),
        _ => Ok(groups),
    }
}

/// The strides and the offset of a memref that does not have the identity layout.
fn own_strides(ty: Type) -> Option<(Vec<i64>, i64)> {
    ty.strides_and_offset().filter(|_| !is_dense(ty))
}

fn result_is_expanded(op: ExpandShape) -> Check {
    let (source, result, at) = (op.ty(op.src()), op.ty(op.result()), op.span());
    require(source.rank() <= result.rank(), || WrongDirection {
        from: source.rank(),
        to: result.rank(),
        noun: "an expansion",
        sign: '>',
        at,
    })?;
    let groups = groups(*op, source.shape(), result.shape())?;
    let strided = own_strides(source).map(|(outer, offset)| {
        let mut strides = vec![1; result.rank()];
        for (group, mut stride) in groups.into_iter().zip(outer) {
            for at in group.rev() {
                (strides[at], stride) = (stride, product(stride, result.shape()[at]));
            }
        }
        (strides, offset)
    });
    let wanted = derived(source, result.shape(), strided);
    require(result == wanted, || ReshapedType {
        adjective: "expanded",
        wanted,
        result,
        at,
    })
}

fn output_shape_suits_result(op: ExpandShape) -> Check {
    let (shape, given) = (
        op.ty(op.result()).shape(),
        numbers(*op, "static_output_shape"),
    );
    let (rank, dynamic, values) = (shape.len(), dynamic_count(given), op.output_shape().len());
    let problem = match shape
        .iter()
        .zip(given)
        .position(|(&size, &given)| size != DYNAMIC && size != given)
    {
        _ if given.len() != rank => {
            format!(
                "expected number of static shape bounds to be equal to the output rank ({rank}) but found {} inputs instead",
                given.len()
            )
        }
        _ if dynamic != values => format!(
            "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape has {dynamic} dynamic dims while output_shape has {values} values"
        ),
        Some(position) => format!("invalid output shape provided at pos {position}"),
        None => return Ok(()),
    };
    fail(BadOutputShape {
        problem,
        at: op.span(),
        written: op.attribute_span("static_output_shape"),
    })
}

/// The stride of a group of dimensions, unless it is known that they do not follow each other.
fn joined_stride(shape: &[i64], strides: &[i64]) -> Option<i64> {
    // The stride of a dimension of size 1 means nothing.
    let last = shape.iter().rposition(|&size| size != 1).unwrap_or(0);
    let joined = if *shape.get(last)? == DYNAMIC && last > 0 {
        DYNAMIC
    } else {
        strides[last]
    };
    let mut expected = joined;
    for at in (1..shape.len()).rev() {
        expected = product(expected, shape[at]);
        if shape[at - 1] != 1
            && expected != DYNAMIC
            && strides[at - 1] != DYNAMIC
            && expected != strides[at - 1]
        {
            return None;
        }
    }
    Some(joined)
}

fn result_is_collapsed(op: CollapseShape) -> Check {
    let (source, result, at) = (op.ty(op.src()), op.ty(op.result()), op.span());
    require(source.rank() >= result.rank(), || WrongDirection {
        from: source.rank(),
        to: result.rank(),
        noun: "a collapse",
        sign: '<',
        at,
    })?;
    let groups = groups(*op, result.shape(), source.shape())?;
    let mut strided = own_strides(source);
    if let Some((strides, _)) = &mut strided {
        let joined: Option<Vec<_>> = groups
            .into_iter()
            .map(|group| joined_stride(&source.shape()[group.clone()], &strides[group]))
            .collect();
        *strides = joined.map_or_else(|| fail(NotContiguous { source, at }), Ok)?;
    }
    let wanted = derived(source, result.shape(), strided);
    require(result == wanted, || ReshapedType {
        adjective: "collapsed",
        wanted,
        result,
        at,
    })
}

crate::diagnostics! {
    /// `memref.reshape` keeps the element type and needs the identity layout on both sides. For a
    /// ranked result, the shape operand has a static length, which is that rank.
    error D0540 BadReshape { problem: &'static str, at: Span }
        message "op {problem}"
        at at
        wrong (example!("%n = memref.reshape %m(%bytes) : (memref<4x8xf32>, memref<64xi8>) -> memref<?xf32>"))
        right (example!("%n = memref.reshape %m(%bytes) : (memref<4x8xf32>, memref<64xi8>) -> memref<*xf32>"))

    /// `memref.expand_shape` adds dimensions, and `memref.collapse_shape` removes them.
    error D0541 WrongDirection { from: usize, to: usize, noun: &'static str, sign: char, at: Span }
        message "op has source rank {from} and result rank {to}. This is not {noun} ({from} {sign} {to})."
        at at
        wrong (example!("%n = memref.collapse_shape %bytes [[0, 1]] : memref<64xi8> into memref<8x8xi8>"))
        right (example!("%n = memref.expand_shape %bytes [[0, 1]] output_shape [8, 8] : memref<64xi8> into memref<8x8xi8>"))

    /// There is one group for each dimension of the shorter shape. Together they list the dimensions
    /// of the longer shape in order, and the sizes in a group multiply to that of its dimension.
    error D0542 BadGroups { problem: String, at: Span, written: Span }
        message "op {problem}"
        at at
        label written "the groups"
        wrong (example!("%n = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<24xf32>"))
        right (example!("%n = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32>"))

    /// Reshaping moves no element, so the result's layout follows from that of the source.
    error D0543 ReshapedType { adjective: &'static str, wanted: Type, result: Type, at: Span }
        message "op expected {adjective} type to be '{wanted}' but found '{result}'"
        at at
        wrong (example!("%n = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32, strided<[2]>>"))
        right (example!("%n = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32>"))

    /// `output_shape` gives every size of the result, and repeats those that its type states.
    error D0544 BadOutputShape { problem: String, at: Span, written: Span }
        message "op {problem}"
        at at
        label written "given here"
        wrong (example!("%n = memref.expand_shape %bytes [[0, 1]] output_shape [4, 16] : memref<64xi8> into memref<8x8xi8>"))
        right (example!("%n = memref.expand_shape %bytes [[0, 1]] output_shape [8, 8] : memref<64xi8> into memref<8x8xi8>"))

    /// Dimensions can be joined only if one stride steps through all their elements.
    error D0545 NotContiguous { source: Type, at: Span }
        message "op invalid source layout map or collapsing non-contiguous dims"
        at at
        help "copy `{source}` to a buffer with the identity layout first"
        wrong "!padded = memref<4x8xf32, strided<[10, 1]>>\nfunc.func @f(%m: !padded) {\n  %n = memref.collapse_shape %m [[0, 1]] : !padded into memref<32xf32>\n  return\n}"
        right (example!("%n = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32>"))
}
