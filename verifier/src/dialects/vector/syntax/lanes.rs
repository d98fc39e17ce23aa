//! The forms of `vector.extract`, `vector.from_elements` and `vector.shuffle`.

use super::errors::*;
use crate::dialects::vector::element::part_type;
use crate::dialects::vector::rearrange::shuffle_type;
use crate::ir::*;

const POSITION: &str = "$vector `` custom<DynamicIndexList>($dynamic_position, $static_position)";
const FROM_ELEMENTS: &str = "$elements attr-dict `:` type($result)";
const SHUFFLE: &str = "operands $mask";

pub(super) fn parse_extract(p: &mut Parser) -> Check {
    p.run_format(POSITION)?;
    p.run_format("attr-dict `:` type($result)")?;
    let written = p.types_of("result")[0];
    if p.at("from") || !written.is_vector() {
        return p.run_format("`from` type($vector)");
    }
    // MLIR 15 writes the type of the source alone.
    let count = p
        .get("static_position")
        .and_then(Attr::as_dense_array)
        .map_or(0, <[i64]>::len);
    p.set_type("vector", written);
    p.set_type("result", part_type(written, count));
    Ok(())
}

pub(super) fn print_extract(p: &mut Printer, op: Op) {
    p.run_format(op, POSITION);
    p.attr_dict(op, &["static_position"]);
    p.text(" : ");
    p.types_of(op.results());
    p.text(" from ");
    p.types_of(&op.operands()[..1]);
}

pub(super) fn parse_from_elements(p: &mut Parser) -> Check {
    let at = p.span();
    p.run_format(FROM_ELEMENTS)?;
    let (result, count) = (p.types_of("result")[0], p.operands_of("elements").len());
    if result.is_scalable() {
        return p.fail(ScalableElements {
            at: p.op_span(),
            result,
        });
    }
    let lanes = result.element_count().unwrap_or_default();
    if count as i64 != lanes {
        return p.fail(ElementCount {
            at,
            result,
            count,
            lanes,
        });
    }
    p.set_type("elements", result.element());
    Ok(())
}

pub(super) fn print_from_elements(p: &mut Printer, op: Op) {
    p.run_format(op, FROM_ELEMENTS);
}

pub(super) fn parse_shuffle(p: &mut Parser) -> Check {
    p.run_format(SHUFFLE)?;
    p.run_format("attr-dict `:` type(operands)")?;
    let length = p
        .get("mask")
        .and_then(Attr::as_dense_array)
        .map_or(0, <[i64]>::len);
    p.set_type("vector", shuffle_type(p.types_of("operands")[0], length));
    Ok(())
}

pub(super) fn print_shuffle(p: &mut Printer, op: Op) {
    p.run_format(op, SHUFFLE);
    p.attr_dict(op, &["mask"]);
    p.text(" : ");
    p.types_of(op.operands());
}
