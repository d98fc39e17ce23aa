//! Reading and replacing boxes of a tensor, one at a time or many at once.

use crate::diag::Span;
use crate::dialects::memref::{check_bounds, check_lists, drops_units, numbers};
use crate::dialects::scf::InParallel;
use crate::ir::constraints::*;
use crate::ir::*;

const POSITIONS: TypeConstraint =
    types("ranked tensor of signless integer or index values", |ty| {
        is_ranked_tensor(ty) && (INTEGER_OR_INDEX.accepts)(ty.element())
    });

/// A format with the offsets, the sizes and the strides in the middle.
macro_rules! sliced {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes) \
             custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` ",
            $after
        )
    };
}

crate::ops! {
    in super::DIALECT, after super::reshape::CODES;

    /// A box of the elements, with a step in each dimension. Dimensions of size 1 may be dropped.
    ExtractSlice = "tensor.extract_slice" {
        operands { source: One(RANKED_TENSOR), offsets: Variadic(INDEX), sizes: Variadic(INDEX), strides: Variadic(INDEX) }
        results { result: One(RANKED_TENSOR) }
        properties { static_offsets: One(I64_ARRAY), static_sizes: One(I64_ARRAY), static_strides: One(I64_ARRAY) }
        traits [AttrSizedOperands, Pure]
        format (sliced!("$source", "type($source) `to` type($result)"))
        rules [|op: ExtractSlice| is_a_box_of(*op, op.result(), op.source())]
    }

    /// A tensor with such a box replaced.
    InsertSlice = "tensor.insert_slice" {
        operands { source: One(RANKED_TENSOR), dest: One(RANKED_TENSOR), offsets: Variadic(INDEX), sizes: Variadic(INDEX), strides: Variadic(INDEX) }
        results { result: One(RANKED_TENSOR) }
        properties { static_offsets: One(I64_ARRAY), static_sizes: One(I64_ARRAY), static_strides: One(I64_ARRAY) }
        traits [AttrSizedOperands, Pure]
        format (sliced!("$source `into` $dest", "type($source) `into` type($dest)"))
        relations { result = same(dest) "expected result type to match dest type" }
        rules [|op: InsertSlice| is_a_box_of(*op, op.source(), op.dest())]
    }

    /// Says which box of a shared tensor one thread of `scf.forall` fills.
    ParallelInsertSlice = "tensor.parallel_insert_slice" {
        operands { source: One(RANKED_TENSOR), dest: One(RANKED_TENSOR), offsets: Variadic(INDEX), sizes: Variadic(INDEX), strides: Variadic(INDEX) }
        properties { static_offsets: One(I64_ARRAY), static_sizes: One(I64_ARRAY), static_strides: One(I64_ARRAY) }
        traits [AttrSizedOperands]
        format (sliced!("$source `into` $dest", "type($source) `into` type($dest)"))
        rules [ends_a_thread, |op: ParallelInsertSlice| is_a_box_of(*op, op.source(), op.dest())]
    }

    /// The slices of a tensor at a list of positions in some of its dimensions.
    Gather = "tensor.gather" in SINCE_20 {
        operands { source: One(RANKED_TENSOR), indices: One(POSITIONS) }
        results { result: One(RANKED_TENSOR) }
        properties { gather_dims: One(I64_ARRAY), unique: Optional(UNIT_ATTR) }
        traits [Pure]
        format ("$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict `:` functional-type(operands, results)")
        rules [|op: Gather| lists_slices(*op, "gather_dims", ("result", op.result()), ("source", op.source()))]
    }

    /// A tensor with such slices replaced.
    Scatter = "tensor.scatter" in SINCE_20 {
        operands { source: One(RANKED_TENSOR), dest: One(RANKED_TENSOR), indices: One(POSITIONS) }
        results { result: One(RANKED_TENSOR) }
        properties { scatter_dims: One(I64_ARRAY), unique: Optional(UNIT_ATTR) }
        traits [Pure]
        format ("$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict `:` functional-type(operands, results)")
        rules [|op: Scatter| lists_slices(*op, "scatter_dims", ("source", op.source()), ("dest", op.dest()))]
    }
}

fn is_a_box_of(op: Op, part: Value, whole: Value) -> Check {
    let whole = op.ty(whole);
    let part = op.ty(part);
    check_lists(op, whole.rank(), whole.rank())?;
    let sizes = numbers(op, "static_sizes");
    let wanted = || Type::tensor(sizes, whole.element());
    let problem = match drops_units(sizes.iter(), part.shape().iter(), |&size| size == 1) {
        _ if part.rank() > whole.rank() => {
            "expected rank to be smaller or equal to the other rank. ".to_owned()
        }
        false => format!(
            "expected type to be '{}' or a rank-reduced version. (size mismatch) ",
            wanted()
        ),
        true if part.element() != whole.element() => {
            format!("expected element type to be '{}'", whole.element())
        }
        true => return check_bounds(op, whole.shape()),
    };
    fail(SliceType {
        problem,
        wanted: wanted(),
        at: op.span(),
    })
}

fn ends_a_thread(op: Op) -> Check {
    let parent = op.parent();
    require(parent.is_some_and(|it| it.is(InParallel::DEF)), || {
        InsertionMisplaced {
            at: op.span(),
            parent: parent.map(Op::span),
        }
    })
}

/// `slices` holds a slice of `whole` for each position. Each comes with its name in messages.
fn lists_slices(
    op: Op,
    property: &str,
    (role, slices): (&str, Value),
    (whole_role, whole): (&str, Value),
) -> Check {
    let whole = op.ty(whole);
    let slices = op.ty(slices);
    let listed = numbers(op, property);
    let positions = op.ty(op.operands_named("indices")[0]).shape();
    let (&length, outer) = positions.split_last().unwrap_or((&0, &[]));
    let outside = listed
        .iter()
        .find(|&&at| !(0..whole.rank() as i64).contains(&at));
    let shaped = |keeps_ones: bool| {
        let inner = (0..)
            .zip(whole.shape())
            .filter_map(|(at, &size)| match listed.contains(&at) {
                true => keeps_ones.then_some(1),
                false => Some(size),
            });
        let shape: Vec<_> = outer.iter().copied().chain(inner).collect();
        Type::new(TypeKind::Tensor {
            shape: Some(shape),
            element: whole.element(),
            encoding: whole.encoding().cloned(),
        })
    };
    let problem = match outside {
        _ if listed.is_empty() => format!("{property} must be non-empty"),
        _ if listed.len() > whole.rank() => format!("{property} overflow {whole_role} rank"),
        _ if listed.len() as i64 != length => {
            format!("{property} length must match the size of last dimension of indices")
        }
        Some(..0) => format!("{property} value must be non-negative"),
        Some(_) => format!("{property} value must be smaller than {whole_role} rank"),
        None if !listed.is_sorted_by(|a, b| a < b) => {
            format!("{property} values must be strictly increasing")
        }
        None if op.is(Scatter::DEF) && op.attribute("unique").is_none() => {
            "requires 'unique' attribute to be set".to_owned()
        }
        None => match [true, false].map(shaped) {
            allowed if allowed.contains(&slices) => return Ok(()),
            [full, reduced] => format!(
                "{role} type mismatch: expected '{full}' or its rank-reduced variant '{reduced}' (got: '{slices}')"
            ),
        },
    };
    fail(BadSlices {
        problem,
        at: op.span(),
        written: op.attribute_span(property),
    })
}

crate::diagnostics! {
    /// A slice has the sizes that are listed, and the element type of the whole.
    error D0720 SliceType { problem: String, wanted: Type, at: Span }
        message "{problem}"
        at at
        help "the slice is `{wanted}`, from which dimensions of size 1 may be dropped"
        wrong (example!("%r = tensor.extract_slice %t[0, 0] [1, 4] [1, 1] : tensor<4x8xf32> to tensor<8xf32>"))
        right (example!("%r = tensor.extract_slice %t[0, 0] [1, 4] [1, 1] : tensor<4x8xf32> to tensor<4xf32>"))

    /// `tensor.parallel_insert_slice` stands directly in the terminator of `scf.forall`.
    error D0721 InsertionMisplaced { at: Span, parent: Option<Span> }
        message "expected InParallelOpInterface parent, got:"
        at at
        label parent "it is in this"
        help "put it in `scf.forall.in_parallel`, or use `tensor.insert_slice`"
        wrong (example!("tensor.parallel_insert_slice %t into %t[0, 0] [4, 8] [1, 1] : tensor<4x8xf32> into tensor<4x8xf32>"))
        right (example!("%r = tensor.insert_slice %t into %t[0, 0] [4, 8] [1, 1] : tensor<4x8xf32> into tensor<4x8xf32>"))

    /// The listed dimensions are some of the tensor's, in order, and each position has an index for
    /// each of them. The slices have the shape of the list of positions, then that of the tensor with
    /// those dimensions made 1 or dropped. A scatter promises that its positions are `unique`.
    error D0722 BadSlices { problem: String, at: Span, written: Span }
        message "op {problem}"
        at at
        label written "the dimensions"
        wrong (example!("%r = tensor.gather %t[%at] gather_dims([2]) : (tensor<4x8xf32>, tensor<2x1xindex>) -> tensor<2x8xf32>"))
        right (example!("%r = tensor.gather %t[%at] gather_dims([0]) : (tensor<4x8xf32>, tensor<2x1xindex>) -> tensor<2x8xf32>"))
}
