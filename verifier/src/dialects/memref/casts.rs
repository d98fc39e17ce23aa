//! Other types for the same memory, and the parts of a memref.

use super::views::{check_lists, same_space};
use super::{STRIDED, derived, layout, memrefs, numbers, space};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{Check, DYNAMIC, Op, TraitRule, Type, TypeConstraint, fail, require, rules};

const SCALAR_BUFFER: TypeConstraint =
    memrefs("strided memref of any type values of rank 0", |ty| {
        ty.strides_and_offset().is_some() && ty.rank() == 0
    });

crate::ops! {
    in super::DIALECT, after super::access::CODES;

    /// The same buffer, with more or less known about its shape.
    Cast = "memref.cast" {
        operands { source: One(ANY_MEMREF) }
        results { dest: One(ANY_MEMREF) }
        traits [Pure, Rule(TraitRule(only_changes_what_is_known)), SameOperandsAndResultShape]
        format ("$source attr-dict `:` type($source) `to` type($dest)")
    }

    /// The same buffer, as seen from another memory space.
    MemorySpaceCast = "memref.memory_space_cast" in SINCE_20 {
        operands { source: One(ANY_MEMREF) }
        results { dest: One(ANY_MEMREF) }
        traits [Pure]
        format ("$source attr-dict `:` type($source) `to` type($dest)")
        rules [only_changes_the_space]
    }

    /// The same allocation, with another offset, sizes and strides.
    ReinterpretCast = "memref.reinterpret_cast" {
        operands { source: One(ANY_MEMREF), offsets: Variadic(INDEX), sizes: Variadic(INDEX), strides: Variadic(INDEX) }
        results { result: One(MEMREF) }
        properties { static_offsets: One(I64_ARRAY), static_sizes: One(I64_ARRAY), static_strides: One(I64_ARRAY) }
        traits [AttrSizedOperands, Pure]
        format ("$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) \
                 `` `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) \
                 `` `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)")
        rules [keeps_space_and_element, result_follows_the_lists]
    }

    /// The buffer's address, without its offset.
    ExtractAlignedPointerAsIndex = "memref.extract_aligned_pointer_as_index" in SINCE_20 {
        operands { source: One(ANY_MEMREF) }
        results { aligned_pointer: One(INDEX) }
        traits [Pure]
        format ("$source `:` type($source) `->` type(results) attr-dict")
    }

    /// The allocation, the offset, the sizes and the strides of a memref.
    ExtractStridedMetadata = "memref.extract_strided_metadata" in SINCE_20 {
        operands { source: One(STRIDED) }
        results { base_buffer: One(SCALAR_BUFFER), offset: One(INDEX), sizes: Variadic(INDEX), strides: Variadic(INDEX) }
        traits [Pure]
        format ("$source `:` type($source) `->` type(results) attr-dict")
        rules [gives_each_part]
    }
}

fn may_be_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

fn layouts_may_be_equal(from: Type, to: Type) -> bool {
    layout(from) == layout(to)
        || from
            .strides_and_offset()
            .zip(to.strides_and_offset())
            .is_some_and(|(from, to)| {
                may_be_equal(from.1, to.1)
                    && from.0.iter().zip(&to.0).all(|(&a, &b)| may_be_equal(a, b))
            })
}

fn only_changes_what_is_known(op: Op) -> Check {
    let requirement = "only the rank, or a size, stride or offset, may become known or unknown";
    rules::cast(op, requirement, |from, to| {
        let shapes_agree = match (from.is_ranked(), to.is_ranked()) {
            (true, true) => {
                rules::have_compatible_shapes(from, to) && layouts_may_be_equal(from, to)
            }
            (from, to) => from != to,
        };
        shapes_agree && from.element() == to.element() && space(from) == space(to)
    })
}

fn only_changes_the_space(op: Op) -> Check {
    let rest = |ty: Type| (ty.is_ranked(), ty.shape(), ty.element(), layout(ty));
    rules::cast(
        op,
        "the types may differ only in their memory space",
        |from, to| rest(from) == rest(to),
    )
}

fn keeps_space_and_element(op: ReinterpretCast) -> Check {
    let (source, result) = (op.ty(op.source()), op.ty(op.result()));
    check_lists(*op, 1, result.rank())?;
    same_space(*op, "source", "result")?;
    require(source.element() == result.element(), || ElementChanged {
        source,
        result,
        at: op.span(),
    })
}

fn result_follows_the_lists(op: ReinterpretCast) -> Check {
    let (result, at) = (op.ty(op.result()), op.span());
    let [offsets, sizes, strides] =
        ["static_offsets", "static_sizes", "static_strides"].map(|name| numbers(*op, name));
    let compare = |noun, name, declared: &[i64]| {
        let given = numbers(*op, name);
        let Some(index) = declared
            .iter()
            .zip(given)
            .position(|(&declared, &given)| declared != DYNAMIC && declared != given)
        else {
            return Ok(());
        };
        fail(ReinterpretedType {
            noun,
            given: if given[index] == DYNAMIC {
                "dynamic".to_owned()
            } else {
                given[index].to_string()
            },
            declared: declared[index],
            place: if noun == "offset" {
                String::new()
            } else {
                format!(" in dim = {index}")
            },
            wanted: derived(result, sizes, Some((strides.to_vec(), offsets[0]))),
            at,
            written: op.attribute_span(name),
        })
    };
    compare("size", "static_sizes", result.shape())?;
    let Some((strides, offset)) = result.strides_and_offset() else {
        return fail(ResultNotStrided { result, at });
    };
    compare("offset", "static_offsets", &[offset])?;
    compare("stride", "static_strides", &strides)
}

fn gives_each_part(op: ExtractStridedMetadata) -> Check {
    let source = op.ty(op.source());
    let mut parts = vec![Type::INDEX; 2 + 2 * source.rank()];
    parts[0] = derived(source, &[], None);
    rules::inferred(*op, &parts)
}

crate::diagnostics! {
    /// `memref.reinterpret_cast` changes where the elements are, and not what they are.
    error D0520 ElementChanged { source: Type, result: Type, at: Span }
        message "different element types specified for source type '{source}' and result memref type '{result}'"
        at at
        help "`memref.view` gives another element type to a buffer of `i8`"
        wrong (example!("%n = memref.reinterpret_cast %m to offset: [0], sizes: [32], strides: [1] : memref<4x8xf32> to memref<32xi32>"))
        right (example!("%n = memref.reinterpret_cast %m to offset: [0], sizes: [32], strides: [1] : memref<4x8xf32> to memref<32xf32>"))

    /// Each size, stride and offset that the result's type states is the number that the op gives.
    error D0521 ReinterpretedType { noun: &'static str, given: String, declared: i64, place: String, wanted: Type, at: Span, written: Span }
        message "expected result type with {noun} = {given} instead of {declared}{place}"
        at at
        label written "given here"
        help "the lists give `{wanted}`"
        wrong (example!("%n = memref.reinterpret_cast %m to offset: [8], sizes: [8], strides: [1] : memref<4x8xf32> to memref<8xf32>"))
        right (example!("%n = memref.reinterpret_cast %m to offset: [8], sizes: [8], strides: [1] : memref<4x8xf32> to memref<8xf32, strided<[1], offset: 8>>"))

    /// The result's layout must be one that an offset and strides can describe.
    error D0522 ResultNotStrided { result: Type, at: Span }
        message "expected result type to have strided layout but found '{result}'"
        at at
        wrong (example!("%n = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1] : memref<4x8xf32> to memref<8xf32, affine_map<(i) -> (i mod 2)>>"))
        right (example!("%n = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1] : memref<4x8xf32> to memref<8xf32>"))
}
