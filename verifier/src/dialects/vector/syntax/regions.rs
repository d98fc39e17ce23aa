//! The forms of `vector.mask` and `vector.warp_execute_on_lane_0`.

use super::errors::*;
use crate::dialects::vector::{Mask, Yield};
use crate::ir::*;

const MASK_OPERANDS: &str = "$mask (`,` $passthru^)?";
const WARP_OPERANDS: &str =
    "`(` $laneid `)` `` `[` $warp_size `]` (`args` `(` $args^ `:` type($args) `)`)?";

/// The whole form of the op, in this dialect and in `gpu`.
pub(crate) const WARP: Directive = Directive {
    name: "Warp",
    parse: |p, _| parse_warp(p),
    print: |p, op, _| print_warp(p, op),
};

pub(super) fn parse_mask(p: &mut Parser) -> Check {
    p.run_format(MASK_OPERANDS)?;
    let region = p.region(&[])?;
    let last = (p.module.blocks_in(region).last()).and_then(|&block| p.module.last_op(block));
    let keeps_its_yield = p.is_in(SINCE_22) && last.is_some_and(|last| last.is(Yield::DEF));
    p.ensure_terminator(region, Yield::DEF);
    if !keeps_its_yield {
        yield_masked_results(p, region);
    }
    p.add_region(region);
    p.attr_dict()?;
    let mask = p.colon_type()?;
    let results = p.arrow_types()?;
    p.set_type("mask", mask);
    p.set_types("outputs", &results);
    match (p.operands_of("passthru").first(), results.first()) {
        (Some(_), Some(&result)) => p.set_type("passthru", result),
        (Some(passed), None) => {
            return p.fail(PassthruWithoutResult {
                at: p.op_span(),
                passed: passed.span,
            });
        }
        (None, _) => {}
    }
    Ok(())
}

/// Makes the region of a mask yield the results of its op.
fn yield_masked_results(p: &mut Parser, region: Region) {
    let (block, span) = (p.module.blocks_in(region)[0], p.op_span());
    if let [masked, terminator] = *p.module.op_ids(block)
        && p.module.op(terminator).is(Yield::DEF)
    {
        let results = p.module.op(masked).results().to_vec();
        p.module.take_ops(block);
        p.module.append(block, masked);
        p.module
            .builder(block, span)
            .op(Yield::DEF)
            .operands(&results)
            .finish();
    }
}

pub(super) fn print_mask(p: &mut Printer, op: Op) {
    p.run_format(op, MASK_OPERANDS);
    p.text(" { ");
    if let Some(first) = op.module.ops_in(op.entry_block(0)).next() {
        p.op_without_results(first);
    }
    p.text(" }");
    p.attr_dict(op, &[]);
    p.text(" : ");
    p.types_of(&[Mask(op).mask()]);
    if !op.results().is_empty() {
        p.arrow_types(&op.result_types());
    }
}

fn parse_warp(p: &mut Parser) -> Check {
    p.run_format(WARP_OPERANDS)?;
    let results = p.arrow_types()?;
    p.set_types("outputs", &results);
    p.run_format("$warpRegion")?;
    p.attr_dict()
}

fn print_warp(p: &mut Printer, op: Op) {
    p.run_format(op, WARP_OPERANDS);
    if !op.results().is_empty() {
        p.text(" -> (");
        p.types_of(op.results());
        p.text(")");
    }
    p.text(" ");
    p.region(
        op.regions()[0],
        RegionStyle {
            arguments: true,
            terminator: !op.results().is_empty(),
        },
    );
    p.attr_dict(op, &["warp_size"]);
}
