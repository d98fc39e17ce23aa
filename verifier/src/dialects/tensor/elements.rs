//! Making tensors, and reading and replacing their elements.

use super::{TENSOR, tensors};
use crate::diag::Span;
use crate::dialects::memref::{dynamic_count, numbers};
use crate::dialects::shared::check_index_list;
use crate::ir::constraints::*;
use crate::ir::*;

const WITH_DIMENSIONS: TypeConstraint = tensors("non-0-ranked or unranked tensor", |ty| {
    ty.is_tensor() && (!ty.is_ranked() || ty.rank() > 0)
});
const STATIC: TypeConstraint = types("statically shaped tensor of any type values", |ty| {
    is_ranked_tensor(ty) && ty.element_count().is_some()
})
.of_class(is_ranked_tensor);

crate::ops! {
    in super::DIALECT, after crate::dialects::affine::LAST_CODES;

    /// A tensor of a shape, with no particular contents.
    Empty = "tensor.empty" in SINCE_20 {
        operands { dynamicSizes: Variadic(INDEX) }
        results { result: One(RANKED_TENSOR) }
        traits [Pure]
        format ("`(` $dynamicSizes `)` attr-dict `:` type($result)")
        rules [gives_each_dynamic_size]
    }

    /// A tensor with one value in every element.
    Splat = "tensor.splat" {
        operands { input: One(ANY), dynamicSizes: Variadic(INDEX) }
        results { aggregate: One(RANKED_TENSOR) }
        traits [Pure]
        format ("$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)")
        relations { input = element_of(aggregate) "operand type matches element type of result" }
        rules [gives_each_dynamic_size]
    }

    /// A tensor made of scalars, row by row.
    FromElements = "tensor.from_elements" {
        operands { elements: Variadic(ANY) }
        results { result: One(STATIC) }
        traits [Pure]
        format ("$elements attr-dict `:` type($result) custom<ElementTypes>()")
        rules [has_an_operand_for_each_element]
    }

    /// A tensor whose region gives the element at each position.
    Generate = "tensor.generate" {
        operands { dynamicSizes: Variadic(INDEX) }
        results { result: One(RANKED_TENSOR) }
        regions { body: ExactlyOne }
        traits [SingleBlock, ImplicitTerminator(Yield::DEF)]
        format ("$dynamicSizes $body attr-dict `:` type($result)")
        rules [gives_each_dynamic_size]
        region_rules [region_gives_an_element]
    }

    /// A tensor with a border, whose region gives the element at each position of that.
    Pad = "tensor.pad" {
        operands { source: One(RANKED_TENSOR), low: Variadic(INDEX), high: Variadic(INDEX) }
        results { result: One(RANKED_TENSOR) }
        properties { static_low: One(I64_ARRAY), static_high: One(I64_ARRAY), nofold: Optional(UNIT_ATTR) }
        regions { region: ExactlyOne }
        traits [AttrSizedOperands, SingleBlock, ImplicitTerminator(Yield::DEF)]
        format ("$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) \
                 `high` `` custom<DynamicIndexList>($high, $static_high) $region attr-dict `:` type($source) `to` type($result)")
        rules [result_has_the_border]
        region_rules [region_gives_an_element]
    }

    /// Ends a region with an element.
    Yield = "tensor.yield" {
        operands { value: One(ANY) }
        traits [Pure, HasParent(&["tensor.generate", "tensor.pad"]), Terminator]
        format ("$value attr-dict `:` type($value)")
    }

    /// One element.
    Extract = "tensor.extract" {
        operands { tensor: One(RANKED_TENSOR), indices: Variadic(INDEX) }
        results { result: One(ANY) }
        traits [Pure]
        format ("$tensor `[` $indices `]` attr-dict `:` type($tensor)")
        relations { result = element_of(tensor) "result type matches element type of tensor" }
        rules [|op: Extract| has_an_index_for_each_dimension(*op, op.tensor(), " for extract_element")]
    }

    /// A tensor with one element replaced.
    Insert = "tensor.insert" {
        operands { scalar: One(ANY), dest: One(RANKED_TENSOR), indices: Variadic(INDEX) }
        results { result: One(RANKED_TENSOR) }
        traits [Pure]
        format ("$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)")
        relations {
            result = same(dest) "result type matches type of dest",
            scalar = element_of(dest) "scalar type matches element type of dest",
        }
        rules [|op: Insert| has_an_index_for_each_dimension(*op, op.dest(), "")]
    }

    /// The size of one dimension.
    Dim = "tensor.dim" {
        operands { source: One(WITH_DIMENSIONS), index: One(INDEX) }
        results { result: One(INDEX) }
        traits [Pure]
        format ("attr-dict $source `,` $index `:` type($source)")
    }

    /// The number of dimensions.
    Rank = "tensor.rank" {
        operands { tensor: One(TENSOR) }
        results { result: One(INDEX) }
        traits [Pure]
        format ("$tensor attr-dict `:` type($tensor)")
    }
}

pub(super) const ELEMENT_TYPES: Directive = Directive {
    name: "ElementTypes",
    parse: |parser, _| {
        let result = parser.types_of("result")[0];
        let found = parser.operands_of("elements").len();
        if let Some(wanted) = result
            .element_count()
            .filter(|&wanted| wanted != found as i64)
        {
            return parser.fail(ElementCount {
                problem: format!("number of operands and types do not match: got {found} operands and {wanted} types"),
                result,
                at: parser.op_span(),
            });
        }
        parser.set_type("elements", result.element());
        Ok(())
    },
    print: |_, _, _| {},
};

fn has_an_operand_for_each_element(op: FromElements) -> Check {
    let result = op.ty(op.result());
    let are_elements = op
        .elements()
        .iter()
        .all(|&it| op.ty(it) == result.element());
    require(
        are_elements && result.element_count() == Some(op.elements().len() as i64),
        || ElementCount {
            problem: "op failed to verify that operand types match result element type".to_owned(),
            result,
            at: op.span(),
        },
    )
}

fn gives_each_dynamic_size(op: Op) -> Check {
    let ty = op.ty(op.result());
    let wanted = dynamic_count(ty.shape());
    let found = op.operands_named("dynamicSizes").len();
    require(wanted == found, || SizeCount {
        ty,
        wanted,
        found,
        at: op.span(),
    })
}

fn has_an_index_for_each_dimension(op: Op, tensor: Value, detail: &'static str) -> Check {
    let ty = op.ty(tensor);
    require(op.operands_named("indices").len() == ty.rank(), || {
        IndexCount {
            detail,
            ty,
            rank: ty.rank(),
            at: op.span(),
            tensor: op.use_span(tensor),
        }
    })
}

fn result_has_the_border(op: Pad) -> Check {
    let source = op.ty(op.source());
    let result = op.ty(op.result());
    let [low, high] = ["static_low", "static_high"].map(|name| numbers(*op, name));
    let bad = |problem| {
        fail(PaddedType {
            problem,
            at: op.span(),
        })
    };
    if low.len() != source.rank() || high.len() != source.rank() {
        return bad(format!(
            "failed to infer expectedType from sourceType '{source}', specified resultType is '{result}'"
        ));
    }
    let size = |at: usize| match [source.shape()[at], low[at], high[at]] {
        parts if parts.contains(&DYNAMIC) => DYNAMIC,
        parts => parts.into_iter().fold(0, i64::wrapping_add),
    };
    let shape: Vec<_> = (0..source.rank()).map(size).collect();
    let mut sizes = shape.iter().zip(result.shape());
    if shape.len() != result.rank()
        || sizes.any(|(&wanted, &found)| wanted != found && wanted != DYNAMIC)
    {
        let wanted = Type::tensor(&shape, source.element());
        return bad(format!(
            "specified type '{result}' does not match the inferred type '{wanted}'"
        ));
    }
    check_index_list(*op, "low", low.len(), "low", "static_low")?;
    check_index_list(*op, "high", high.len(), "high", "static_high")
}

fn region_gives_an_element(op: Op) -> Check {
    let result = op.ty(op.result());
    let block = op.entry_block(0);
    let arguments = op.module.arguments(block);
    let rank = result.rank();
    let not_index = arguments.iter().position(|&it| !op.ty(it).is_index());
    let yielded = op.module.last_op(block).map(Op::operand_types);
    let is_element = yielded == Some(vec![result.element()]);
    let problem = match (op.is(Pad::DEF), arguments.len() == rank, not_index) {
        (false, _, Some(_)) => "all body arguments must be index".to_owned(),
        (false, false, _) => "must have one body argument per input dimension".to_owned(),
        (true, false, _) => format!("expected the block to have {rank} arguments"),
        (true, _, Some(at)) => format!("op expected block argument {} to be an index", at + 1),
        _ if is_element => return Ok(()),
        (false, ..) => {
            "op body must be terminated with a `yield` operation of the tensor element type"
                .to_owned()
        }
        (true, ..) => "op expected yield type to match shape element type".to_owned(),
    };
    fail(ElementRegion {
        problem,
        rank,
        element: result.element(),
        at: op.span(),
    })
}

crate::diagnostics! {
    /// A new tensor takes one operand for each `?` in its shape.
    error D0701 SizeCount { ty: Type, wanted: usize, found: usize, at: Span }
        message "op incorrect number of dynamic sizes, has {found}, expected {wanted}"
        at at
        help "`{ty}` needs {wanted}"
        wrong (example!("%r = tensor.empty() : tensor<?xf32>"))
        right (example!("%r = tensor.empty(%n) : tensor<?xf32>"))

    /// There is one operand for each element, and each is of the element type.
    error D0702 ElementCount { problem: String, result: Type, at: Span }
        message "{problem}"
        at at "makes `{result}`"
        wrong (example!("%r = tensor.from_elements %x : tensor<2xf32>"))
        right (example!("%r = tensor.from_elements %x, %x : tensor<2xf32>"))

    /// An element is named by one index for each dimension of the tensor.
    error D0703 IndexCount { detail: &'static str, ty: Type, rank: usize, at: Span, tensor: Span }
        message "op incorrect number of indices{detail}"
        at at
        label tensor "this is `{ty}`"
        help "give {rank}"
        wrong (example!("%y = tensor.extract %t[%n] : tensor<4x8xf32>"))
        right (example!("%y = tensor.extract %t[%n, %n] : tensor<4x8xf32>"))

    /// Each dimension has a low and a high border, and the result is as large as the three together.
    error D0704 PaddedType { problem: String, at: Span }
        message "{problem}"
        at at
        wrong (example!("%r = tensor.pad %t low[1, 0] high[1, 0] {\n  ^at(%i: index, %j: index):\n    tensor.yield %x : f32\n  } : tensor<4x8xf32> to tensor<5x8xf32>"))
        right (example!("%r = tensor.pad %t low[1, 0] high[1, 0] {\n  ^at(%i: index, %j: index):\n    tensor.yield %x : f32\n  } : tensor<4x8xf32> to tensor<6x8xf32>"))

    /// The region is given the position of an element, and yields that element.
    error D0705 ElementRegion { problem: String, rank: usize, element: Type, at: Span }
        message "{problem}"
        at at
        help "the block takes {rank} of `index`, and yields one `{element}`"
        wrong (example!("%r = tensor.generate {\n    tensor.yield %x : f32\n  } : tensor<4xf32>"))
        right (example!("%r = tensor.generate {\n  ^at(%i: index):\n    tensor.yield %x : f32\n  } : tensor<4xf32>"))
}
