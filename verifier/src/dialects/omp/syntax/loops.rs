//! Loops, whose counters are named before their regions, and the ops that transform them.

use super::Fields;
use crate::diag::Span;
use crate::dialects::omp::attributes::cli_type;
use crate::dialects::omp::{LoopNest, region_arguments};
use crate::dialects::shared::{parse_operand, parse_operand_list, print_operand_list};
use crate::ir::{Argument, Attr, Check, Op, Parser, Printer, RegionStyle, SINCE_22, Type};

pub(super) fn parse_loop_nest(parser: &mut Parser, _: Fields) -> Check {
    let mut counters =
        parser.delimited_in("(", ")", " in argument list", |parser| parser.argument())?;
    let ty = parser.colon_type()?;
    counters.iter_mut().for_each(|counter| counter.ty = ty);
    for (before, field) in [
        ("=", "loop_lower_bounds"),
        ("to", "loop_upper_bounds"),
        ("step", "loop_steps"),
    ] {
        if before == "step" && parser.eat("inclusive") {
            parser.set("loop_inclusive", Attr::unit());
        }
        parser.expect(before)?;
        let (at, operands) = (
            parser.span(),
            parser.delimited_in("(", ")", " in operand list", |parser| parser.operand())?,
        );
        if operands.len() != counters.len() {
            return parser.fail(RangeListLength {
                at,
                expected: counters.len(),
                found: operands.len(),
            });
        }
        parser.set_operands(field, &operands);
        parser.set_type(field, ty);
    }

    if parser.is_in(SINCE_22) {
        parse_nest_clauses(parser)?;
    }
    let region = parser.region(&counters)?;
    parser.add_region(region);
    Ok(())
}

fn parse_nest_clauses(parser: &mut Parser) -> Check {
    let start = parser.span();
    if parser.eat("collapse") {
        parser.expect("(")?;
        let count = parser.integer()?;
        parser.expect(")")?;
        if count > 1 {
            parser.set_at(
                "collapse_num_loops",
                Attr::integer(Type::I64, count),
                parser.since(start),
            );
        }
    }
    let start = parser.span();
    if parser.eat("tiles") {
        parser.expect("(")?;
        let sizes = parser.separated(Parser::integer)?;
        parser.expect(")")?;
        parser.set_at(
            "tile_sizes",
            Attr::dense_array(Type::I64, &sizes),
            parser.since(start),
        );
    }
    Ok(())
}

pub(super) fn print_loop_nest(printer: &mut Printer, op: Op<'_>, _: Fields) {
    let nest = LoopNest(op);
    let counters = region_arguments(op, nest.region());
    printer.text(" (");
    printer.values(counters);
    printer.show(format_args!(") : {} = (", op.ty(counters[0])));
    printer.values(nest.loop_lower_bounds());
    printer.text(") to (");
    printer.values(nest.loop_upper_bounds());
    printer.text(if nest.loop_inclusive().is_some() {
        ") inclusive step ("
    } else {
        ") step ("
    });
    printer.values(nest.loop_steps());
    printer.text(") ");
    if op.is_in(SINCE_22) {
        if let count @ 2.. = nest.collapsed() {
            printer.show(format_args!("collapse({count}) "));
        }
        if let Some(sizes) = nest.tile_sizes().and_then(Attr::as_dense_array) {
            printer.text("tiles(");
            printer.separated(sizes, Printer::show);
            printer.text(") ");
        }
    }
    printer.region(nest.region(), RegionStyle::BODY);
}

/// `(%cli) %counter : i32 in range(%count) { ... }`.
pub(super) fn parse_canonical_loop(parser: &mut Parser, _: Fields) -> Check {
    if parser.eat("(") {
        parse_operand(parser, "cli")?;
        parser.set_type("cli", cli_type());
        parser.expect(")")?;
    }
    let counter = parser.argument()?;
    let ty = parser.colon_type()?;
    parser.run_format("`in` `range` `(` $tripCount `)`")?;
    parser.set_type("tripCount", ty);
    let region = parser.region(&[Argument { ty, ..counter }])?;
    parser.add_region(region);
    Ok(())
}

pub(super) fn print_canonical_loop(printer: &mut Printer, op: Op<'_>, _: Fields) {
    if let cli @ [_] = op.operands_named("cli") {
        print_operand_list(printer, ["(", ")"], cli);
    }
    let counter = region_arguments(op, op.regions()[0])[0];
    printer.text(" ");
    printer.value(counter);
    printer.text(" : ");
    printer.ty(op.ty(counter));
    print_operand_list(
        printer,
        [" in range(", ") "],
        op.operands_named("tripCount"),
    );
    printer.region(op.regions()[0], RegionStyle::BODY);
}

/// `(%made, ...) <- (%used, ...)`, where the first list may be left out.
pub(super) fn parse_transform(parser: &mut Parser, fields: Fields) -> Check {
    if !parser.at("<") {
        parse_operand_list(parser, ["(", ")"], fields[0])?;
    }
    parser.expect("<")?;
    parser.expect("-")?;
    parse_operand_list(parser, ["(", ")"], fields[1])?;
    fields
        .iter()
        .for_each(|field| parser.set_type(field, cli_type()));
    Ok(())
}

pub(super) fn print_transform(printer: &mut Printer, op: Op<'_>, fields: Fields) {
    match op.operands_named(fields[0]) {
        [] => printer.text(" "),
        made => print_operand_list(printer, [" (", ")"], made),
    }
    print_operand_list(printer, [" <- (", ")"], op.operands_named(fields[1]));
}

/// A transformation that makes no loops may say so, with `-> ()`.
pub(super) fn parse_no_loops(parser: &mut Parser, fields: Fields) -> Check {
    parser.set_type(fields[0], cli_type());
    match parser.eat("->") {
        true => parser.run_format("`(` `)`"),
        false => Ok(()),
    }
}

pub(super) use super::clauses::print_nothing as print_no_loops;

crate::diagnostics! {
    /// A loop nest has one lower bound, one upper bound and one step for each counter.
    error O0922 RangeListLength { at: Span, expected: usize, found: usize }
        message "expected {expected} operands"
        at at "this lists {found}"
        help "list one value for each of the {expected} counter(s)"
        wrong (in_function!("omp.wsloop { omp.loop_nest (%k) : i32 = (%i, %i) to (%i) step (%i) { omp.yield } }"))
        right (in_function!("omp.wsloop {", nest!(), "}"))
}
