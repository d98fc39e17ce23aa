//! The forms of `vector.extract`, `vector.from_elements` and `vector.shuffle`.

use super::errors::*;
use crate::dialects::shared::{parse_index_list, print_index_list};
use crate::dialects::vector::common::as_inferred_in;
use crate::dialects::vector::element::part_type;
use crate::dialects::vector::rearrange::shuffle_type;
use crate::ir::*;

const POSITION: &str = "$vector `` custom<Position>($dynamic_position, $static_position)";
const FROM_ELEMENTS: &str = "$elements attr-dict `:` type($result)";
const TO_ELEMENTS: &str = "$source attr-dict `:` type($source)";
/// A few bytes of text can ask for any number of results.
const MOST_RESULTS: i64 = 1 << 16;
const SHUFFLE: &str = "operands $mask";

/// MLIR 15 has only constants there.
pub(super) fn parse_position(p: &mut Parser) -> Check {
    if p.is_in(SINCE_20) {
        return parse_index_list(p, ["[", "]"], "dynamic_position", "static_position").map(drop);
    }
    p.property("static_position")
}

pub(super) fn print_position(p: &mut Printer, op: Op) {
    print_index_list(p, op, ["[", "]"], "dynamic_position", "static_position");
}

pub(super) fn parse_extract(p: &mut Parser) -> Check {
    p.run_format(POSITION)?;
    let sole_type = if p.is_in(UNTIL_15) {
        "attr-dict `:` type($vector)"
    } else {
        "attr-dict `:` type($result)"
    };
    p.run_format(sole_type)?;
    if p.is_in(UNTIL_15) {
        p.refuse_repeated("position")?;
    }
    let written = p.types_of(if p.is_in(UNTIL_15) {
        "vector"
    } else {
        "result"
    })[0];
    if p.is_in(SINCE_20) && (p.at("from") || !written.is_vector() || !p.is_in(LEGACY)) {
        return p.run_format("`from` type($vector)");
    }
    // MLIR 15 writes the type of the source alone.
    let count = p
        .get("static_position")
        .and_then(Attr::as_dense_array)
        .map_or(0, <[i64]>::len);
    p.set_type("vector", written);
    p.set_type(
        "result",
        as_inferred_in(p.version(), part_type(written, count)),
    );
    Ok(())
}

pub(super) fn print_extract(p: &mut Printer, op: Op) {
    p.run_format(op, POSITION);
    p.attr_dict(op, &["static_position"]);
    p.text(" : ");
    if p.is_in(SINCE_20) {
        p.types_of(op.results());
        p.text(" from ");
    }
    p.types_of(&op.operands()[..1]);
}

pub(super) fn parse_from_elements(p: &mut Parser) -> Check {
    let at = p.span();
    p.run_format(FROM_ELEMENTS)?;
    let (result, count) = (p.types_of("result")[0], p.operands_of("elements").len());
    if result.is_scalable() {
        return p.fail(ScalableElements {
            at: p.op_span(),
            name: if p.is_in(SINCE_22) { "dest" } else { "result" },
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

pub(super) fn parse_to_elements(p: &mut Parser) -> Check {
    p.run_format(TO_ELEMENTS)?;
    let source = p.types_of("source")[0];
    let lanes = source.element_count().unwrap_or_default();
    if lanes > MOST_RESULTS {
        return p.fail(TooManyLanes {
            at: p.op_span(),
            source,
            limit: MOST_RESULTS,
        });
    }
    p.set_types("elements", &vec![source.element(); lanes as usize]);
    Ok(())
}

pub(super) fn print_to_elements(p: &mut Printer, op: Op) {
    p.run_format(op, TO_ELEMENTS);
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
