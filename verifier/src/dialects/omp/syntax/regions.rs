//! Regions whose arguments are named before them, by clauses.

use super::Fields;
use super::lists::symbol;
use crate::diag::{Diagnostic, Span};
use crate::dialects::omp::attributes::REDUCTION_MODIFIER;
use crate::dialects::omp::{Binding, Target};
use crate::ir::{
    Argument, Attr, Check, Op, Parsed, Parser, Printer, RegionStyle, SINCE_22, Type, Use,
};

/// `byref @symbol %variable -> %argument [map_idx=0]`.
struct Entry {
    is_by_reference: bool,
    symbol: Option<Attr>,
    variable: Use,
    argument: Argument,
    map_index: i64,
}

/// Why a clause cannot be read.
enum Flaw {
    Syntax(Box<Diagnostic>),
    /// With the help to give.
    Content(String),
}

impl From<Box<Diagnostic>> for Flaw {
    fn from(error: Box<Diagnostic>) -> Self {
        Self::Syntax(error)
    }
}

pub(super) fn parse_bound_region(parser: &mut Parser, _: Fields) -> Check {
    let mut arguments = Vec::new();
    for binding in &Binding::ALL {
        let is_known = *binding != Binding::HAS_DEVICE_ADDR || parser.is_in(SINCE_22);
        if is_known && parser.at(binding.keyword) {
            let start = parser.span();
            parser.expect(binding.keyword)?;
            match parse_binding(parser, binding) {
                Ok(bound) => arguments.extend(bound),
                Err(flaw) => return refuse(parser, binding, start, flaw),
            }
            parser.note_clause(binding.keyword, start);
        }
    }
    let region = parser.region(&arguments)?;
    parser.add_region(region);
    parser.overriding_attr_dict()
}

fn refuse(parser: &mut Parser, binding: &Binding, clause: Span, flaw: Flaw) -> Check {
    let symbol = if binding.symbols.is_some() {
        "@symbol "
    } else {
        ""
    };
    let (cause, advice) = match flaw {
        Flaw::Syntax(cause) => (
            Some(cause),
            format!(
                "write `{}({symbol}%variable -> %argument, ... : type, ...)`",
                binding.keyword
            ),
        ),
        Flaw::Content(advice) => (None, advice),
    };
    // MLIR 20 blames the clause before this one, and users' tests match its words.
    let alternative = if *binding == Binding::USE_DEVICE_PTR {
        "use_device_addr"
    } else {
        binding.keyword
    };
    let refusal: Check = parser.fail(MalformedBinding {
        at: parser.span(),
        clause,
        keyword: binding.keyword,
        alternative,
        advice,
    });
    refusal.map_err(|error| match cause {
        Some(cause) => Box::new(cause.then(*error)),
        None => error,
    })
}

fn parse_binding(parser: &mut Parser, binding: &Binding) -> Result<Vec<Argument>, Flaw> {
    if !binding.is_taken_by(parser.op_def(), parser.version()) {
        return Err(Flaw::Content(format!(
            "`{}` takes no `{}` clause here",
            parser.op_name(),
            binding.keyword
        )));
    }
    parser.expect("(")?;
    if *binding == Binding::REDUCTION && parser.eat("mod") {
        parse_reduction_modifier(parser)?;
    }
    let has_map_indices = *binding == Binding::PRIVATE && parser.op_def() == Target::DEF;
    let entries = parser.separated(|parser| parse_entry(parser, binding, has_map_indices))?;
    parser.expect(":")?;
    let types = parser.types()?;
    if types.len() != entries.len() {
        return Err(Flaw::Content(format!(
            "give one type for each of the {} entries, not {}",
            entries.len(),
            types.len()
        )));
    }
    parser.expect(")")?;
    if *binding == Binding::PRIVATE && parser.is_in(SINCE_22) && parser.eat("private_barrier") {
        parser.set("private_needs_barrier", Attr::unit());
    }
    let variables: Vec<_> = entries.iter().map(|entry| entry.variable).collect();
    parser.set_operands(binding.variables, &variables);
    parser.set_types(binding.variables, &types);
    if let Some(property) = binding.symbols {
        parser.set(
            property,
            Attr::array(
                entries
                    .iter()
                    .filter_map(|entry| entry.symbol.clone())
                    .collect(),
            ),
        );
    }
    if let Some(property) = binding.by_reference {
        let flags: Vec<_> = entries
            .iter()
            .map(|entry| -i64::from(entry.is_by_reference))
            .collect();
        parser.set(property, Attr::dense_array(Type::I1, &flags));
    }
    if has_map_indices {
        let indices: Vec<_> = entries.iter().map(|entry| entry.map_index).collect();
        parser.set("private_maps", Attr::dense_array(Type::I64, &indices));
    }
    Ok(entries
        .into_iter()
        .zip(types)
        .map(|(entry, ty)| Argument {
            ty,
            ..entry.argument
        })
        .collect())
}

fn parse_reduction_modifier(parser: &mut Parser) -> Result<(), Flaw> {
    parser.expect(":")?;
    let modifier = REDUCTION_MODIFIER.value_of(parser.keyword()?);
    parser.expect(",")?;
    let modifier = modifier.ok_or_else(|| {
        Flaw::Content("the modifier is `defaultmod`, `inscan` or `task`".to_owned())
    })?;
    parser.set("reduction_mod", REDUCTION_MODIFIER.attribute(modifier));
    Ok(())
}

fn parse_entry(parser: &mut Parser, binding: &Binding, has_map_indices: bool) -> Parsed<Entry> {
    let is_by_reference = binding.by_reference.is_some() && parser.eat("byref");
    let symbol = binding.symbols.map(|_| symbol(parser)).transpose()?;
    let variable = parser.operand()?;
    parser.expect("->")?;
    let argument = parser.argument()?;
    let mut map_index = -1;
    if has_map_indices && parser.eat("[") {
        parser.expect("map_idx")?;
        parser.expect("=")?;
        map_index = parser.integer()?;
        parser.expect("]")?;
    }
    Ok(Entry {
        is_by_reference,
        symbol,
        variable,
        argument,
        map_index,
    })
}

pub(super) fn print_bound_region(printer: &mut Printer, op: Op<'_>, _: Fields) {
    for binding in Binding::ALL
        .iter()
        .filter(|binding| !binding.values(op).is_empty())
    {
        print_binding(printer, op, binding);
    }
    printer.region(op.regions()[0], RegionStyle::BODY);
    let properties: Vec<_> = op
        .def()
        .schema()
        .properties
        .iter()
        .filter(|property| op.is_in(property.versions) && property.name != "linear_var_types")
        .map(|property| property.name)
        .collect();
    printer.attr_dict(op, &properties);
}

fn print_binding(printer: &mut Printer, op: Op<'_>, binding: &Binding) {
    printer.show(format_args!("{}(", binding.keyword));
    let modifier = op
        .attribute("reduction_mod")
        .filter(|_| *binding == Binding::REDUCTION);
    if let Some(modifier) = modifier.and_then(|modifier| REDUCTION_MODIFIER.case_in(modifier)) {
        printer.show(format_args!("mod: {modifier}, "));
    }
    let (values, arguments) = (binding.values(op), binding.arguments(op));
    let map_indices = op
        .attribute("private_maps")
        .and_then(Attr::as_dense_array)
        .filter(|_| *binding == Binding::PRIVATE);
    printer.separated(0..values.len(), |printer, at| {
        if binding.is_by_reference(op, at) {
            printer.text("byref ");
        }
        if let Some(symbol) = binding.symbols_of(op).and_then(|symbols| symbols.get(at)) {
            printer.show(format_args!("{symbol} "));
        }
        printer.value(values[at]);
        printer.text(" -> ");
        printer.value(arguments[at]);
        if let Some(index) = map_indices
            .and_then(|indices| indices.get(at))
            .filter(|&&index| index != -1)
        {
            printer.show(format_args!(" [map_idx={index}]"));
        }
    });
    printer.text(" : ");
    printer.types_of(values);
    printer.text(") ");
    if *binding == Binding::PRIVATE
        && op.is_in(SINCE_22)
        && op.attribute("private_needs_barrier").is_some()
    {
        printer.text("private_barrier ");
    }
}

crate::diagnostics! {
    /// The clauses that bind arguments of a region come after all others, in the order `has_device_addr`
    /// (from MLIR 22 on), `host_eval`,
    /// `in_reduction`, `map_entries`, `private`, `reduction`, `task_reduction`, `use_device_addr`,
    /// `use_device_ptr`. Each lists its entries, and then one type for each.
    error O0921 MalformedBinding { at: Span, clause: Span, keyword: &'static str, alternative: &'static str, advice: String }
        message "invalid `{keyword}` format"
        also "invalid `{alternative}` format"
        at at
        label clause "in this clause"
        help "{advice}"
        wrong (with_recipes!("omp.parallel private(@own %p -> %a, @own %q -> %b : !llvm.ptr) { omp.terminator }"))
        right (with_recipes!("omp.parallel private(@own %p -> %a, @own %q -> %b : !llvm.ptr, !llvm.ptr) { omp.terminator }"))
}
