//! Parts of a buffer, and other orders of its dimensions.

use super::{STRIDED, derived, dynamic_count, is_dense, is_row, memrefs, numbers, product, space};
use crate::diag::Span;
use crate::dialects::shared::check_index_list;
use crate::ir::constraints::*;
use crate::ir::{
    AffineExpr, AffineMap, AffineOp, Attr, AttrKind, Check, DYNAMIC, Directive, MOST_NESTING, Op,
    SINCE_22, Type, TypeConstraint, TypeKind, fail, require,
};

const BYTES: TypeConstraint = memrefs("1D memref of 8-bit signless integer values", |ty| {
    is_row(ty) && ty.element() == Type::I8
});

crate::ops! {
    in super::DIALECT, after super::casts::CODES;

    /// A box of the elements, with a step in each dimension. Dimensions of size 1 may be dropped.
    SubView = "memref.subview" {
        operands { source: One(MEMREF), offsets: Variadic(INDEX), sizes: Variadic(INDEX), strides: Variadic(INDEX) }
        results { result: One(MEMREF) }
        properties { static_offsets: One(I64_ARRAY), static_sizes: One(I64_ARRAY), static_strides: One(I64_ARRAY) }
        traits [AttrSizedOperands, Pure]
        format ("$source `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes) \
                 custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)")
        rules [result_is_the_box]
    }

    /// Bytes as elements of another type.
    View = "memref.view" {
        operands { source: One(BYTES), byte_shift: One(INDEX), sizes: Variadic(INDEX) }
        results { result: One(MEMREF) }
        traits [Pure]
        format ("$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type(results)")
        rules [is_dense_and_sized]
    }

    /// The same elements, with the dimensions in another order.
    Transpose = "memref.transpose" {
        operands { input: One(STRIDED) }
        results { result: One(STRIDED) }
        properties { permutation: One(AFFINE_MAP) }
        traits [Pure]
        format ("$input custom<Permutation>($permutation) attr-dict `:` type($input) `to` type($result)")
        rules [result_is_permuted]
    }
}

pub(super) const TRANSPOSE: Directive = Directive {
    name: "Permutation",
    parse: |parser, fields| {
        let (start, map) = (parser.span(), parser.affine_map()?);
        parser.set_at(
            fields[0],
            Attr::new(AttrKind::AffineMap(map)),
            parser.since(start),
        );
        Ok(())
    },
    print: |printer, op, _| {
        Transpose(op)
            .permutation()
            .as_affine_map()
            .into_iter()
            .for_each(|map| printer.affine_map(map))
    },
};

const LISTS: [[&str; 3]; 3] = [
    ["offset", "offsets", "static_offsets"],
    ["size", "sizes", "static_sizes"],
    ["stride", "strides", "static_strides"],
];

/// The op has `offsets` offsets, and a size and a stride for each of `rank` dimensions.
pub(crate) fn check_lists(op: Op, offsets: usize, rank: usize) -> Check {
    let (lengths, at) = (LISTS.map(|list| numbers(op, list[2]).len()), op.span());
    for index in usize::from(offsets == 1 && lengths[0] == 1)..2 {
        let (first, second, left, right) = (
            LISTS[index][1],
            LISTS[index + 1][1],
            lengths[index],
            lengths[index + 1],
        );
        require(left == right, || ListsDiffer {
            first,
            second,
            left,
            right,
            at,
        })?;
    }
    for ([noun, values, numbers], length) in LISTS.into_iter().zip([offsets, rank, rank]) {
        check_index_list(op, noun, length, values, numbers)?;
    }
    for &[_, noun, name] in &LISTS[..2] {
        if let Some(&value) = numbers(op, name)
            .iter()
            .find(|&&value| value < 0 && value != DYNAMIC)
        {
            return fail(NegativeInList {
                noun,
                value,
                at,
                written: op.attribute_span(name),
            });
        }
    }
    Ok(())
}

/// From MLIR 22 on, a slice lies inside `shape`, as far as the numbers are known.
pub(crate) fn check_bounds(op: Op, shape: &[i64]) -> Check {
    let [offsets, sizes, strides] = LISTS.map(|list| numbers(op, list[2]));
    let known = (0..shape.len()).filter(|&at| shape[at] != DYNAMIC && offsets[at] != DYNAMIC);
    for dimension in known.filter(|_| op.is_in(SINCE_22)) {
        let extent = shape[dimension];
        let offset = offsets[dimension];
        let last = offset
            .wrapping_add((sizes[dimension].wrapping_sub(1)).wrapping_mul(strides[dimension]));
        let problem = match () {
            () if offset >= extent => format!("offset {dimension} is out-of-bounds: {offset}"),
            () if sizes[dimension] == DYNAMIC || strides[dimension] == DYNAMIC || last < extent => {
                continue;
            }
            () => format!("slice along dimension {dimension} runs out-of-bounds: {last}"),
        };
        return fail(SliceOutside {
            problem,
            extent,
            dimension,
            at: op.span(),
            written: op.attribute_span("static_offsets"),
        });
    }
    Ok(())
}

/// The result is in the memory space of the first operand. The words name the two in the message.
pub(super) fn same_space(op: Op, first: &'static str, second: &'static str) -> Check {
    let (source, result) = (op.ty(op.operands()[0]), op.ty(op.result()));
    require(space(source) == space(result), || SpaceChanged {
        first,
        source,
        second,
        result,
        at: op.span(),
    })
}

/// Whether `reduced` is `full` without some of the items that `is_unit` accepts.
pub(crate) fn drops_units<T: PartialEq + Copy>(
    full: impl Iterator<Item = T>,
    reduced: impl Iterator<Item = T>,
    is_unit: fn(T) -> bool,
) -> bool {
    let (mut full, mut reduced) = (full, reduced.peekable());
    full.all(|item| reduced.next_if_eq(&item).is_some() || is_unit(item))
        && reduced.next().is_none()
}

fn result_is_the_box(op: SubView) -> Check {
    let (source, result, at) = (op.ty(op.source()), op.ty(op.result()), op.span());
    check_lists(*op, source.rank(), source.rank())?;
    same_space(*op, "base memref", "subview")?;
    let Some((source_strides, source_offset)) = source.strides_and_offset() else {
        return fail(BaseNotStrided { source, at });
    };
    let [offsets, sizes, steps] = LISTS.map(|list| numbers(*op, list[2]));
    let sum = |a: i64, b: i64| {
        if a == DYNAMIC || b == DYNAMIC {
            DYNAMIC
        } else {
            a.wrapping_add(b)
        }
    };
    let offset = offsets
        .iter()
        .zip(&source_strides)
        .map(|(&at, &stride)| product(at, stride))
        .fold(source_offset, sum);
    let strides: Vec<_> = steps
        .iter()
        .zip(&source_strides)
        .map(|(&step, &stride)| product(step, stride))
        .collect();
    let has_layout = result.strides_and_offset().is_some_and(|own| {
        own.1 == offset
            && drops_units(
                sizes.iter().zip(&strides),
                result.shape().iter().zip(&own.0),
                |(&size, _)| size == 1,
            )
    });
    let has_sizes = drops_units(sizes.iter(), result.shape().iter(), |&size| size == 1);
    if has_layout && source.element() == result.element() {
        return check_bounds(*op, source.shape());
    }
    let wanted = derived(source, sizes, Some((strides, offset)));
    let mismatch = |part| {
        format!(
            "expected result type to be '{wanted}' or a rank-reduced version. (mismatch of result {part})"
        )
    };
    let (problem, ending) = match () {
        () if result.rank() > source.rank() => (
            "expected result rank to be smaller or equal to the source rank".to_owned(),
            ". ",
        ),
        () if !has_sizes => (mismatch("sizes"), " "),
        () if source.element() != result.element() => (
            format!("expected result element type to be '{}'", source.element()),
            "",
        ),
        () => (mismatch("layout"), " "),
    };

    fail(SubViewType {
        problem,
        ending,
        result,
        wanted,
        at,
    })
}

fn is_dense_and_sized(op: View) -> Check {
    let (result, at) = (op.ty(op.result()), op.span());
    for (side, ty) in [("base", op.ty(op.source())), ("result", result)] {
        require(is_dense(ty), || ViewLayout { side, ty, at })?;
    }
    same_space(*op, "base memref", "view")?;
    let (wanted, found) = (dynamic_count(result.shape()), op.sizes().len());
    require(wanted == found, || ViewSizes {
        result,
        wanted,
        found,
        at,
    })
}

fn result_is_permuted(op: Transpose) -> Check {
    let (source, result, at, written) = (
        op.ty(op.input()),
        op.ty(op.result()),
        op.span(),
        op.attribute_span("permutation"),
    );
    let (Some(map), Some((strides, offset))) = (
        op.permutation().as_affine_map(),
        source.strides_and_offset(),
    ) else {
        return Ok(());
    };
    let order: Vec<_> = map
        .results
        .iter()
        .filter_map(AffineExpr::as_dimension)
        .collect();
    let mut sorted = order.clone();
    sorted.sort_unstable();
    let is_permutation =
        order.len() == map.results.len() && sorted.into_iter().eq(0..map.dimensions);
    require(is_permutation, || NotAPermutation {
        detail: "",
        rank: source.rank(),
        at,
        written,
    })?;
    require(order.len() == source.rank(), || NotAPermutation {
        detail: " of same rank as the input",
        rank: source.rank(),
        at,
        written,
    })?;
    let permuted = |list: &[i64]| order.iter().map(|&from| list[from]).collect::<Vec<_>>();
    let wanted = derived(
        source,
        &permuted(source.shape()),
        Some((permuted(&strides), offset)),
    );
    require(
        derived(result, result.shape(), result.strides_and_offset()) == wanted,
        || TransposedType {
            result,
            canonical: with_affine_layout(wanted),
            wanted,
            at,
        },
    )
}

/// The same memref with its strides as an affine map, which is how MLIR's message shows it.
fn with_affine_layout(ty: Type) -> Type {
    let dense = derived(ty, ty.shape(), None);
    let Some((strides, offset)) = ty
        .strides_and_offset()
        .filter(|own| Some(own) != dense.strides_and_offset().as_ref())
    else {
        return dense;
    };
    let mut symbols = 0;
    let mut term = |number| {
        symbols += usize::from(number == DYNAMIC);
        if number == DYNAMIC {
            AffineExpr::Symbol(symbols - 1)
        } else {
            AffineExpr::Constant(number)
        }
    };
    let mut sum = term(offset);
    for (dimension, &stride) in strides.iter().enumerate().take(MOST_NESTING) {
        let scaled = AffineExpr::binary(
            AffineOp::Multiply,
            AffineExpr::Dimension(dimension),
            term(stride),
        );
        sum = AffineExpr::binary(AffineOp::Add, sum, scaled);
    }
    let layout = Attr::new(AttrKind::AffineMap(AffineMap {
        dimensions: strides.len(),
        symbols,
        results: vec![sum],
    }));
    Type::new(TypeKind::MemRef {
        shape: Some(ty.shape().to_vec()),
        element: ty.element(),
        layout: Some(layout),
        space: space(ty).cloned(),
    })
}

crate::diagnostics! {
    /// The offsets, the sizes and the strides are equally many.
    error D0530 ListsDiffer { first: &'static str, second: &'static str, left: usize, right: usize, at: Span }
        message "expected mixed {first} rank to match mixed {second} rank ({left} vs {right}) so the rank of the result type is well-formed."
        at at
        wrong (example!("%n = memref.subview %m[0, 0] [4, 8] [1] : memref<4x8xf32> to memref<4x8xf32>"))
        right (example!("%n = memref.subview %m[0, 0] [4, 8] [1, 1] : memref<4x8xf32> to memref<4x8xf32>"))

    /// Offsets and sizes are not negative. Strides may be.
    error D0531 NegativeInList { noun: &'static str, value: i64, at: Span, written: Span }
        message "expected {noun} to be non-negative, but got {value}"
        at at
        label written "given here"
        wrong (example!("%n = memref.subview %bytes[-1] [8] [1] : memref<64xi8> to memref<8xi8>"))
        right (example!("%n = memref.subview %bytes[0] [8] [1] : memref<64xi8> to memref<8xi8>"))

    /// A view of a buffer is in the buffer's memory space.
    error D0532 SpaceChanged { first: &'static str, source: Type, second: &'static str, result: Type, at: Span }
        message "different memory spaces specified for {first} type '{source}' and {second} memref type '{result}'"
        at at
        help "`memref.memory_space_cast` changes the space"
        wrong (example!("%n = memref.subview %bytes[0] [8] [1] : memref<64xi8> to memref<8xi8, 1>"))
        right (example!("%n = memref.subview %bytes[0] [8] [1] : memref<64xi8> to memref<8xi8>"))

    /// A box can be cut only from a memref whose layout is an offset and strides.
    error D0533 BaseNotStrided { source: Type, at: Span }
        message "base type '{source}' is not strided"
        at at
        wrong "!tiled = memref<8xi8, affine_map<(i) -> (i mod 2)>>\nfunc.func @f(%m: !tiled) {\n  %n = memref.subview %m[0] [4] [1] : !tiled to memref<4xi8>\n  return\n}"
        right (example!("%n = memref.subview %bytes[0] [4] [1] : memref<64xi8> to memref<4xi8>"))

    /// The type of a subview follows from the source and the three lists: it has their sizes, their
    /// steps times the source's strides, and the offset of their first element.
    error D0534 SubViewType { problem: String, ending: &'static str, result: Type, wanted: Type, at: Span }
        message "{problem}{ending}"
        in SINCE_22 "{problem}, but got '{result}'"
        at at
        help "write `{wanted}`, from which dimensions of size 1 may be dropped"
        wrong (example!("%n = memref.subview %m[1, 0] [2, 4] [1, 1] : memref<4x8xf32> to memref<2x4xf32>"))
        right (example!("%n = memref.subview %m[1, 0] [2, 4] [1, 1] : memref<4x8xf32> to memref<2x4xf32, strided<[8, 1], offset: 8>>"))

    /// Both sides of `memref.view` have the identity layout. The shift is an operand.
    error D0535 ViewLayout { side: &'static str, ty: Type, at: Span }
        message "unsupported map for {side} memref type '{ty}'"
        at at
        wrong (example!("%n = memref.view %bytes[%i][] : memref<64xi8> to memref<4xf32, strided<[2]>>"))
        right (example!("%n = memref.view %bytes[%i][] : memref<64xi8> to memref<4xf32>"))

    /// A view takes one size for each `?` in its shape.
    error D0536 ViewSizes { result: Type, wanted: usize, found: usize, at: Span }
        message "incorrect number of size operands for type '{result}'"
        in SINCE_22 "op incorrect number of dynamic sizes, has {found}, expected {wanted}"
        at at
        help "give {wanted}, not {found}"
        wrong (example!("%n = memref.view %bytes[%i][] : memref<64xi8> to memref<?xf32>"))
        right (example!("%n = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?xf32>"))

    /// The map of a transposition names each dimension of the source exactly once.
    error D0537 NotAPermutation { detail: &'static str, rank: usize, at: Span, written: Span }
        message "op expected a permutation map{detail}"
        at at
        label written "this must reorder {rank} dimension(s)"
        wrong (example!("%n = memref.transpose %m (i, j) -> (j, j) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>"))
        right (example!("%n = memref.transpose %m (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>"))

    /// A transposition moves no element, so its result has the source's strides in the new order.
    error D0538 TransposedType { result: Type, canonical: Type, wanted: Type, at: Span }
        message "op result type '{result}' is not equivalent to the canonical transposed input type '{canonical}'"
        at at
        help "write `{wanted}`"
        wrong (example!("%n = memref.transpose %m (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32>"))
        right (example!("%n = memref.transpose %m (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>"))

    /// A slice starts and ends inside what it is cut from. MLIR 22 checks the numbers that are known.
    error D0539 SliceOutside { problem: String, extent: i64, dimension: usize, at: Span, written: Span }
        message "{problem} >= {extent}"
        at at
        label written "the slice starts here"
        help "dimension {dimension} has {extent} elements"
        wrong (in_22!(example!("%n = memref.subview %bytes[0] [65] [1] : memref<64xi8> to memref<65xi8>")))
        right (in_22!(example!("%n = memref.subview %bytes[0] [64] [1] : memref<64xi8> to memref<64xi8>")))
}
