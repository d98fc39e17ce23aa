//! Syntax that several dialects share.

use crate::diag::Span;
use crate::ir::{
    Argument, Attr, Check, DYNAMIC, Directive, Op, Parsed, Parser, Printer, SINCE_22, Type,
    UNTIL_15, Use, Value, require,
};

pub(crate) const INDEX_LIST: Directive = Directive {
    name: "DynamicIndexList",
    parse: |parser, fields| parse_index_list(parser, ["[", "]"], fields[0], fields[1]).map(drop),
    print: |printer, op, fields| print_index_list(printer, op, ["[", "]"], fields[0], fields[1]),
};

/// `[%i, 4]`: the values go to one field, and the numbers, with `?` for each value, to a property.
/// Gives the length.
pub(crate) fn parse_index_list(
    parser: &mut Parser,
    [open, close]: [&str; 2],
    values: &str,
    numbers: &'static str,
) -> Parsed<usize> {
    let (start, mut dynamic) = (parser.span(), Vec::new());
    let item = |parser: &mut Parser| {
        if !parser.at_operand() {
            return parser.integer();
        }
        dynamic.push(parser.operand()?);
        Ok(DYNAMIC)
    };
    let list = parser
        .delimited_in(open, close, " in dynamic index list", item)
        .map_err(|first| {
            let second = parser.in_custom_op(BadIndexList {
                at: parser.op_span(),
            });
            Box::new(first.then(second))
        })?;
    parser.set_operands(values, &dynamic);
    parser.set_at(
        numbers,
        Attr::dense_array(Type::I64, &list),
        parser.since(start),
    );
    Ok(list.len())
}

pub(crate) fn print_index_list(
    printer: &mut Printer,
    op: Op,
    [open, close]: [&str; 2],
    values: &str,
    numbers: &str,
) {
    let mut values = op.operands_named(values).iter();
    printer.text(open);
    printer.separated(
        op.attribute(numbers)
            .and_then(Attr::as_dense_array)
            .unwrap_or_default(),
        |printer, &number| match (number == DYNAMIC).then(|| values.next()).flatten() {
            Some(&value) => printer.value(value),
            None => printer.show(number),
        },
    );
    printer.text(close);
}

/// A list that [`parse_index_list`] would give has `length` items, and one value for each `?`.
pub(crate) fn check_index_list(
    op: Op,
    noun: &'static str,
    length: usize,
    values: &str,
    numbers: &str,
) -> Check {
    let list = op
        .attribute(numbers)
        .and_then(Attr::as_dense_array)
        .unwrap_or_default();
    let (found, at, written) = (list.len(), op.span(), op.attribute_span(numbers));
    require(found == length, || IndexListLength {
        noun,
        length,
        found,
        at,
        written,
    })?;
    let (wanted, found) = (
        list.iter().filter(|&&number| number == DYNAMIC).count(),
        op.operands_named(values).len(),
    );
    require(found == wanted, || IndexListValues {
        noun,
        detail: match op.is_in(SINCE_22) && numbers.starts_with("static_") {
            true => format!(
                "the number of '{values}' to match the number of dynamic entries in '{numbers}' ({found} vs {wanted})"
            ),
            false => format!("{wanted} dynamic {noun} values"),
        },
        wanted,
        found,
        at,
    })
}

/// The lists of a slice, each with the number that stood for an operand in MLIR 15.
const SLICE_LISTS: [(&str, i64); 3] = [
    ("static_offsets", DYNAMIC),
    ("static_sizes", -1),
    ("static_strides", DYNAMIC),
];

fn with_replaced(list: &Attr, old: i64, new: i64) -> Option<Attr> {
    let numbers = list
        .as_dense_array()?
        .iter()
        .map(|&it| if it == old { new } else { it });
    Some(Attr::dense_array(Type::I64, &Vec::from_iter(numbers)))
}

/// Reads the generic form that MLIR 15 gives the offsets, sizes and strides of a slice.
pub(crate) fn upgrade_slice(parser: &mut Parser) {
    if !parser.is_in(UNTIL_15) {
        return;
    }
    for (name, dynamic) in SLICE_LISTS {
        let is_declared = parser.op_def().properties.iter().any(|it| it.name == name);
        let list = parser
            .get(name)
            .filter(|_| is_declared)
            .and_then(|list| list.to_dense(Type::I64));
        if let Some(list) = list.and_then(|list| with_replaced(&list, dynamic, DYNAMIC)) {
            parser.set(name, list);
        }
    }
}

/// Undoes [`upgrade_slice`].
pub(crate) fn downgrade_slice<'m>(
    op: Op<'m>,
    name: &'m str,
    value: &Attr,
) -> Option<(&'m str, Attr)> {
    let old = SLICE_LISTS
        .iter()
        .find(|list| op.is_in(UNTIL_15) && list.0 == name)
        .and_then(|list| with_replaced(value, DYNAMIC, list.1)?.to_list());
    Some((name, old.unwrap_or_else(|| value.clone())))
}

/// `(%argument = %value, ...)`.
pub(crate) fn parse_assignments(parser: &mut Parser) -> Parsed<(Vec<Argument>, Vec<Use>)> {
    let assignment = |parser: &mut Parser| {
        let argument = parser.argument()?;
        parser.expect("=")?;
        Ok((argument, parser.operand()?))
    };
    Ok(parser.delimited("(", ")", assignment)?.into_iter().unzip())
}

pub(crate) fn print_assignments(printer: &mut Printer, arguments: &[Value], values: &[Value]) {
    printer.text("(");
    printer.separated(
        arguments.iter().zip(values),
        |printer, (&argument, &value)| {
            printer.value(argument);
            printer.text(" = ");
            printer.value(value);
        },
    );
    printer.text(")");
}

/// Gives each argument the type at its position.
pub(crate) fn give_types(arguments: &mut [Argument], types: impl IntoIterator<Item = Type>) {
    arguments
        .iter_mut()
        .zip(types)
        .for_each(|(argument, ty)| argument.ty = ty);
}

/// Operands between brackets, which go to `field`. Gives how many there are.
pub(crate) fn parse_operand_list(
    parser: &mut Parser,
    [open, close]: [&str; 2],
    field: &str,
) -> Parsed<usize> {
    let operands = parser.delimited_in(open, close, " in operand list", Parser::operand)?;
    parser.set_operands(field, &operands);
    Ok(operands.len())
}

pub(crate) fn print_operand_list(
    printer: &mut Printer,
    [open, close]: [&str; 2],
    values: &[Value],
) {
    printer.text(open);
    printer.values(values);
    printer.text(close);
}

/// One operand, which goes to `field`.
pub(crate) fn parse_operand(parser: &mut Parser, field: &str) -> Check {
    let operand = parser.operand()?;
    parser.set_operands(field, &[operand]);
    Ok(())
}

crate::diagnostics! {
    /// Each item of the list is a value or an integer. This follows the error at the item itself.
    error I0503 BadIndexList { at: Span }
        message "expected SSA value or integer"
        at at
        wrong "func.func @f(%m: memref<4xf32>) {\n  %v = memref.subview %m[?] [4] [1] : memref<4xf32> to memref<4xf32>\n  return\n}"
        right "func.func @f(%m: memref<4xf32>) {\n  %v = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xf32>\n  return\n}"

    /// A list of offsets, sizes, strides or bounds has one item for each dimension.
    error I0504 IndexListLength { noun: &'static str, length: usize, found: usize, at: Span, written: Span }
        message "expected {length} {noun} values, got {found}"
        at at
        label written "this has {found}"
        wrong "func.func @f(%m: memref<4xf32>) {\n  %v = memref.subview %m[0, 0] [4, 1] [1, 1] : memref<4xf32> to memref<4xf32>\n  return\n}"
        right "func.func @f(%m: memref<4xf32>) {\n  %v = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xf32>\n  return\n}"

    /// In a list of offsets, sizes, strides or bounds, the most negative 64-bit number stands for the
    /// next operand of that list.
    error I0505 IndexListValues { noun: &'static str, detail: String, wanted: usize, found: usize, at: Span }
        message "expected {wanted} dynamic {noun} values"
        in SINCE_22 "expected {detail}"
        at at "it has {found}"
        wrong "scf.forall (%i) in (-9223372036854775808) {\n}"
        right "scf.forall (%i) in (8) {\n}"
}
