//! Clauses that list variables, each with something that goes with it.

use super::Fields;
use super::clauses::value_of;
use crate::dialects::omp::attributes::TASK_DEPEND_KIND;
use crate::dialects::omp::clauses::listed;
use crate::ir::{Attr, AttrKind, Check, Op, Parsed, Parser, Printer, Type, Use, Value};

type Typed = (Use, Type);

fn typed(parser: &mut Parser) -> Parsed<Typed> {
    Ok((parser.operand()?, parser.colon_type()?))
}

pub(super) fn symbol(parser: &mut Parser) -> Parsed<Attr> {
    let (at, attr) = (parser.span(), parser.attr()?);
    match attr.kind() {
        AttrKind::Symbol(_) => Ok(attr),
        _ => parser.wrong_kind("attribute", "symbol reference", at),
    }
}

fn set_variables(parser: &mut Parser, field: &'static str, variables: Vec<Typed>) {
    let (operands, types): (Vec<_>, Vec<_>) = variables.into_iter().unzip();
    parser.set_operands(field, &operands);
    parser.set_types(field, &types);
}

/// Reads entries that each give a variable of the first field and an element of the last.
fn parse_annotated(
    parser: &mut Parser,
    fields: Fields,
    entry: fn(&mut Parser) -> Parsed<(Typed, Attr)>,
) -> Check {
    let (variables, attributes) = parser.separated(entry)?.into_iter().unzip();
    set_variables(parser, fields[0], variables);
    parser.set(fields[2], Attr::array(attributes));
    Ok(())
}

fn annotated<'m>(op: Op<'m>, fields: Fields) -> impl Iterator<Item = (Value, &'m Attr)> + use<'m> {
    op.operands_named(fields[0])
        .iter()
        .copied()
        .zip(listed(op, fields[2]))
}

fn print_typed(printer: &mut Printer, op: Op<'_>, value: Value) {
    printer.value(value);
    printer.show(format_args!(" : {}", op.ty(value)));
}

pub(super) fn parse_aligned(parser: &mut Parser, fields: Fields) -> Check {
    parse_annotated(parser, fields, |parser| {
        let variable = typed(parser)?;
        parser.expect("->")?;
        Ok((variable, parser.attr()?))
    })
}

pub(super) fn print_aligned(printer: &mut Printer, op: Op<'_>, fields: Fields) {
    printer.separated(annotated(op, fields), |printer, (value, alignment)| {
        print_typed(printer, op, value);
        printer.show(format_args!(" -> {alignment}"));
    });
}

pub(super) fn parse_copyprivate(parser: &mut Parser, fields: Fields) -> Check {
    parse_annotated(parser, fields, |parser| {
        let variable = parser.operand()?;
        parser.expect("->")?;
        let function = symbol(parser)?;
        Ok(((variable, parser.colon_type()?), function))
    })
}

pub(super) fn print_copyprivate(printer: &mut Printer, op: Op<'_>, fields: Fields) {
    printer.separated(annotated(op, fields), |printer, (value, function)| {
        printer.value(value);
        printer.show(format_args!(" -> {function} : {}", op.ty(value)));
    });
}

pub(super) fn parse_depend(parser: &mut Parser, fields: Fields) -> Check {
    parse_annotated(parser, fields, |parser| {
        let kind = value_of(parser, &TASK_DEPEND_KIND)?;
        parser.expect("->")?;
        Ok((typed(parser)?, kind))
    })
}

pub(super) fn print_depend(printer: &mut Printer, op: Op<'_>, fields: Fields) {
    printer.separated(annotated(op, fields), |printer, (value, kind)| {
        printer.show(format_args!(
            "{} -> ",
            TASK_DEPEND_KIND.case_in(kind).unwrap_or_default()
        ));
        print_typed(printer, op, value);
    });
}

pub(super) fn parse_allocate(parser: &mut Parser, _: Fields) -> Check {
    let entries = parser.separated(|parser| {
        let allocator = typed(parser)?;
        parser.expect("->")?;
        Ok((allocator, typed(parser)?))
    })?;
    let (allocators, variables) = entries.into_iter().unzip();
    set_variables(parser, "allocator_vars", allocators);
    set_variables(parser, "allocate_vars", variables);
    Ok(())
}

pub(super) fn print_allocate(printer: &mut Printer, op: Op<'_>, _: Fields) {
    let entries = op
        .operands_named("allocator_vars")
        .iter()
        .zip(op.operands_named("allocate_vars"));
    printer.separated(entries, |printer, (&allocator, &variable)| {
        print_typed(printer, op, allocator);
        printer.text(" -> ");
        print_typed(printer, op, variable);
    });
}

pub(super) fn parse_linear(parser: &mut Parser, _: Fields) -> Check {
    let entries = parser.separated(|parser| {
        let variable = parser.operand()?;
        parser.expect("=")?;
        let (step, ty) = typed(parser)?;
        Ok(((variable, ty), (step, Type::I32)))
    })?;
    let (variables, steps) = entries.into_iter().unzip();
    set_variables(parser, "linear_vars", variables);
    set_variables(parser, "linear_step_vars", steps);
    Ok(())
}

pub(super) fn print_linear(printer: &mut Printer, op: Op<'_>, _: Fields) {
    let entries = op
        .operands_named("linear_vars")
        .iter()
        .zip(op.operands_named("linear_step_vars"));
    printer.separated(entries, |printer, (&variable, &step)| {
        printer.value(variable);
        printer.text(" = ");
        printer.value(step);
        printer.show(format_args!(" : {}", op.ty(variable)));
    });
}

/// What follows the type of `omp.target_allocmem`: `(%length : i64), %rows, %columns`.
pub(super) fn parse_allocation(parser: &mut Parser, _: Fields) -> Check {
    parser.run_format(TYPE_PARAMETERS)?;
    if parser.eat(",") {
        parser.run_format("$shape")?;
        parser.set_type("shape", Type::INDEX);
    }
    Ok(())
}

const TYPE_PARAMETERS: &str = "(`(` $typeparams^ `:` type($typeparams) `)`)?";

pub(super) fn print_allocation(printer: &mut Printer, op: Op<'_>, _: Fields) {
    printer.run_format(op, TYPE_PARAMETERS);
    for &size in op.operands_named("shape") {
        printer.text(", ");
        printer.value(size);
    }
}

pub(super) fn parse_member_indices(parser: &mut Parser, fields: Fields) -> Check {
    let paths = parser.separated(|parser| {
        parser.expect("[")?;
        let path = parser.separated(|parser| Ok(Attr::integer(Type::I64, parser.integer()?)))?;
        parser.expect("]")?;
        Ok(Attr::array(path))
    })?;
    parser.set(fields[0], Attr::array(paths));
    Ok(())
}

pub(super) fn print_member_indices(printer: &mut Printer, op: Op<'_>, fields: Fields) {
    printer.separated(listed(op, fields[0]), |printer, path| printer.attr(path));
}
