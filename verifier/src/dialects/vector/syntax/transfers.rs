//! The forms of `vector.transfer_read` and `vector.transfer_write`.

use super::errors::*;
use super::upgrade::assume_out_of_bounds;
use crate::diag::Span;
use crate::dialects::vector::Transfer;
use crate::dialects::vector::common::vector_rank;
use crate::dialects::vector::transfer::{default_map, mask_type};
use crate::ir::*;

const READ_OPERANDS: &str = "$source `[` $indices `]` `,` $padding (`,` $mask^)?";
const WRITE_OPERANDS: &str = "$vector `,` $source `[` $indices `]` (`,` $mask^)?";

pub(super) fn parse_read(p: &mut Parser) -> Check {
    p.run_format(READ_OPERANDS)?;
    let (at, source, vector) = two_types(p)?;
    check_source(p, at, source)?;
    check_vector(p, at, vector)?;
    p.set_type("padding", source.element());
    complete(p, at, source, vector)
}

pub(super) fn parse_write(p: &mut Parser) -> Check {
    p.run_format(WRITE_OPERANDS)?;
    let (at, vector, source) = two_types(p)?;
    check_vector(p, at, vector)?;
    check_source(p, at, source)?;
    if source.is_tensor() {
        p.set_type("result", source);
    }
    complete(p, at, source, vector)
}

fn two_types(p: &mut Parser) -> Parsed<(Span, Type, Type)> {
    p.attr_dict()?;
    let start = p.span();
    match p.colon_types()?[..] {
        [first, second] => Ok((p.since(start), first, second)),
        ref types => p.fail(TypeCount {
            at: p.since(start),
            count: types.len(),
        }),
    }
}

fn check_source(p: &Parser, at: Span, found: Type) -> Check {
    if found.is_ranked() && !found.is_vector() {
        Ok(())
    } else {
        p.fail(NotMemory { at, found })
    }
}

fn check_vector(p: &Parser, at: Span, found: Type) -> Check {
    if found.is_vector() {
        Ok(())
    } else {
        p.fail(NotVector { at, found })
    }
}

/// Fills in what the two types imply.
fn complete(p: &mut Parser, at: Span, source: Type, vector: Type) -> Check {
    p.set_type("source", source);
    p.set_type("vector", vector);
    if p.get("permutation_map").is_none() {
        let wanted = vector.rank().saturating_sub(vector_rank(source.element()));

        if p.is_in(SINCE_22) && source.rank() < wanted {
            return p.fail(NoDefaultMap { at, source, vector });
        }
        p.set(
            "permutation_map",
            Attr::new(AttrKind::AffineMap(default_map(source, vector))),
        );
    }
    assume_out_of_bounds(p);
    let (Some(mask), Some(written)) = (p.operands_of("mask").first(), p.get("permutation_map"))
    else {
        return Ok(());
    };
    let Some(map) = written.as_affine_map() else {
        return p.wrong_kind("attribute", "affine map", p.op_span());
    };
    if source.element().is_vector() {
        return p.fail(MaskedVectors {
            at: mask.span,
            source,
        });
    }
    if map.results.len() != vector.rank() {
        return p.fail(MaskedMapResults {
            at,
            vector,
            rank: vector.rank(),
            count: map.results.len(),
        });
    }
    p.set_type("mask", mask_type(p.version(), vector, map));
    Ok(())
}

pub(super) fn print_read(p: &mut Printer, op: Op) {
    let transfer = Transfer::of(op);
    print(p, op, READ_OPERANDS, [transfer.source, transfer.vector]);
}

pub(super) fn print_write(p: &mut Printer, op: Op) {
    let transfer = Transfer::of(op);
    print(p, op, WRITE_OPERANDS, [transfer.vector, transfer.source]);
}

fn print(p: &mut Printer, op: Op, operands: &'static str, typed: [Value; 2]) {
    let transfer = Transfer::of(op);
    let is_default = *transfer.map
        == AffineMap::minor_identity(transfer.map.dimensions, transfer.map.results.len());
    let promises_nothing = transfer
        .in_bounds
        .iter()
        .all(|flag| flag.as_integer() == Some(0));
    p.run_format(op, operands);
    p.attr_dict(
        op,
        &[
            if is_default { "permutation_map" } else { "" },
            if promises_nothing { "in_bounds" } else { "" },
        ],
    );
    p.text(" : ");
    p.types_of(&typed);
}
