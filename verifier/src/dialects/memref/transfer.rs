//! Copying between buffers, at once or in the background.

use crate::diag::Span;
use crate::dialects::shared::print_operand_list;
use crate::ir::constraints::*;
use crate::ir::{
    Check, Directive, Op, Parsed, Parser, Printer, Type, Use, Value, fail, require, rules,
};

crate::ops! {
    in super::DIALECT, after super::globals::CODES;

    /// Copies each element to a buffer of the same shape.
    CopyOp = "memref.copy" {
        operands { source: One(ANY_MEMREF), target: One(ANY_MEMREF) }
        format ("$source `,` $target attr-dict `:` type($source) `to` type($target)")
        rules [buffers_are_alike]
    }

    /// Starts a copy. Its operands are the source and its indices, the target and its indices, a
    /// count, a tag and its indices, and perhaps a stride and the elements for each stride.
    DmaStart = "memref.dma_start" {
        operands { all: Variadic(ANY) }
        format ("custom<DmaStart>()")
        rules [operands_are_in_order]
    }

    /// Waits for the copy that has a tag.
    DmaWait = "memref.dma_wait" {
        operands { tagMemRef: One(MEMREF), tagIndices: Variadic(INDEX), numElements: One(INDEX) }
        format ("$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)")
        rules [names_one_tag]
    }
}

pub(super) const DMA_START: Directive = Directive {
    name: "DmaStart",
    parse: parse_start,
    print: print_start,
};

/// `%memref[%indices]`. Gives the position of the memref among the operands.
fn parse_element(parser: &mut Parser, operands: &mut Vec<Use>) -> Parsed<usize> {
    let position = operands.len();
    operands.push(parser.operand()?);
    operands.extend(parser.delimited_in("[", "]", " in operand list", Parser::operand)?);
    Ok(position)
}

fn parse_start(parser: &mut Parser, _: &[&'static str]) -> Check {
    let (mut operands, at) = (Vec::new(), parser.op_span());
    let source = parse_element(parser, &mut operands)?;
    parser.expect(",")?;
    let target = parse_element(parser, &mut operands)?;
    parser.expect(",")?;
    operands.push(parser.operand()?);
    parser.expect(",")?;
    let tag = parse_element(parser, &mut operands)?;
    let strides = if parser.eat(",") {
        parser.operands()?
    } else {
        Vec::new()
    };
    if !matches!(strides.len(), 0 | 2) {
        return parser.fail(TransferOperands {
            problem: "expected two stride related operands".to_owned(),
            at,
        });
    }
    operands.extend(strides);
    let (memrefs, mut types) = (parser.colon_types()?, vec![Type::INDEX; operands.len()]);
    if memrefs.len() != 3 {
        return parser.fail(TransferOperands {
            problem: "fewer/more types expected".to_owned(),
            at,
        });
    }
    [source, target, tag]
        .into_iter()
        .zip(memrefs)
        .for_each(|(position, ty)| types[position] = ty);
    parser.set_operands("all", &operands);
    parser.set_types("all", &types);
    Ok(())
}

fn print_start(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let (mut rest, mut memrefs) = (op.operands(), Vec::new());
    while let [first, others @ ..] = rest {
        printer.text(if memrefs.is_empty() { " " } else { ", " });
        printer.value(*first);
        let indices;
        (indices, rest) = others.split_at(op.ty(*first).rank());
        if op.ty(*first).is_memref() {
            print_operand_list(printer, ["[", "]"], indices);
            memrefs.push(*first);
        }
    }

    printer.text(" : ");
    printer.types_of(&memrefs);
}

fn buffers_are_alike(op: Op) -> Check {
    rules::agree(
        op,
        op.operands().iter(),
        "the same element type for all operands",
        |a, b| a.element() == b.element(),
    )?;
    rules::same_shape(op, op.operands().iter(), "the same shape for all operands")
}

fn operands_are_in_order(op: Op) -> Check {
    let bad = |problem: &str| {
        fail(TransferOperands {
            problem: format!("op {problem}"),
            at: op.span(),
        })
    };
    let are_indices = |values: &[Value]| values.iter().all(|&value| op.ty(value).is_index());
    let (operands, mut least, mut next) = (op.operands(), 4, 0);
    if operands.len() < least {
        return bad("expected at least 4 operands");
    }
    for role in ["source", "destination", "tag"] {
        if role == "tag" {
            if !are_indices(&operands[next..=next]) {
                return bad("expected num elements to be of index type");
            }
            next += 1;
        }
        let ty = op.ty(operands[next]);
        least += ty.rank();
        if !is_ranked_memref(ty) {
            return bad(&format!("expected {role} to be of memref type"));
        } else if operands.len() < least {
            return bad(&format!("expected at least {least} operands"));
        } else if !are_indices(&operands[next + 1..][..ty.rank()]) {
            return bad(&format!("expected {role} indices to be of index type"));
        }
        next += 1 + ty.rank();
    }
    match &operands[next..] {
        strides @ ([] | [_, _]) if are_indices(strides) => Ok(()),
        [_, _] => bad("expected stride and num elements per stride to be of type index"),
        _ => bad("incorrect number of operands"),
    }
}

fn names_one_tag(op: DmaWait) -> Check {
    let (rank, found) = (op.ty(op.tagMemRef()).rank(), op.tagIndices().len());
    require(rank == found, || TagIndices {
        rank,
        found,
        at: op.span(),
    })
}

crate::diagnostics! {
    /// A transfer names an element of the source, one of the target, a count, and an element of the
    /// tag, and may add a stride and the elements for each stride. The types are those of the three
    /// memrefs, and everything else is an `index`.
    error D0560 TransferOperands { problem: String, at: Span }
        message "{problem}"
        at at
        wrong (example!("memref.dma_start %m[%i], %m[%i, %i], %i, %bytes[%i] : memref<4x8xf32>, memref<4x8xf32>, memref<64xi8>"))
        right (example!("memref.dma_start %m[%i, %i], %m[%i, %i], %i, %bytes[%i] : memref<4x8xf32>, memref<4x8xf32>, memref<64xi8>"))

    /// A tag is one element, named by an index for each dimension.
    error D0561 TagIndices { rank: usize, found: usize, at: Span }
        message "op expected tagIndices to have the same number of elements as the tagMemRef rank, expected {rank}, but got {found}"
        at at
        wrong (example!("memref.dma_wait %bytes[], %i : memref<64xi8>"))
        right (example!("memref.dma_wait %bytes[%i], %i : memref<64xi8>"))
}
