//! `affine.for`, `affine.if` and `affine.yield`.

use super::indices::MapResults;
use super::operands::*;
use super::{Parallel, map_of};
use crate::diag::Span;
use crate::dialects::scf::carries;
use crate::dialects::shared::{give_types, parse_assignments, print_assignments};
use crate::ir::constraints::*;
use crate::ir::*;

const INTEGER_SET: AttrConstraint = attributes(
    "IntegerSet attribute",
    |attr| matches!(attr.kind(), AttrKind::IntegerSet { .. }),
    AttrSyntax::Plain,
);

crate::ops! {
    in super::DIALECT, after super::access::CODES;

    /// A loop from the greatest result of one map up to the least result of another. Its block takes
    /// the counter, then the values that it carries.
    For = "affine.for" {
        operands { lowerBoundOperands: Variadic(INDEX), upperBoundOperands: Variadic(INDEX), inits: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        properties { lowerBoundMap: One(AFFINE_MAP), upperBoundMap: One(AFFINE_MAP), step: One(INDEX_ATTR) }
        regions { region: ExactlyOne }
        traits [AttrSizedOperands, SingleBlock, ImplicitTerminator(Yield::DEF), AllocationScope]
        format ("custom<For>($lowerBoundMap, $upperBoundMap, $step) attr-dict")
        region_rules [block_suits_operands, bounds_are_affine]
    }

    /// Runs the first region if its operands are in a set, and else the second, which may have no block.
    If = "affine.if" {
        operands { setOperands: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        properties { condition: One(INTEGER_SET) }
        regions { thenRegion: ExactlyOne, elseRegion: Any }
        traits [SingleBlock, ImplicitTerminator(Yield::DEF), NoRegionArguments]
        format ("$condition `` custom<If>() attr-dict")
        rules [condition_is_affine]
        region_rules [always_gives_results]
    }

    /// Ends a region with its values.
    Yield = "affine.yield" {
        operands { values: Variadic(ANY) }
        traits [Pure, Terminator]
        format ("attr-dict ($values^ `:` type($values))?")
        rules [gives_the_results]
    }
}

/// The word that chooses among several results, the adjective, the map and the operands.
const BOUNDS: [[&str; 4]; 2] = [
    ["max", "lower", "lowerBoundMap", "lowerBoundOperands"],
    ["min", "upper", "upperBoundMap", "upperBoundOperands"],
];

pub(super) const FOR: Directive = Directive {
    name: "For",
    parse: parse_for,
    print: print_for,
};
pub(super) const IF: Directive = Directive {
    name: "If",
    parse: parse_if,
    print: print_if,
};

fn bad_loop<T>(parser: &Parser, problem: &str, at: Span) -> Parsed<T> {
    parser.fail(BadLoop {
        problem: problem.to_owned(),
        at,
    })
}

/// A bound that is one symbol or one number.
fn plain_bound(result: AffineExpr) -> Attr {
    Attr::affine_map(AffineMap {
        dimensions: 0,
        symbols: usize::from(result.as_constant().is_none()),
        results: vec![result],
    })
}

fn parse_bound(
    parser: &mut Parser,
    [choice, adjective, property, field]: [&'static str; 4],
) -> Check {
    let is_chosen = parser.eat(choice);
    let start = parser.span();
    let mut operands = parser.operands()?;
    let written = match operands.len() {
        0 => parser.attr_of(Type::INDEX)?,
        1 => plain_bound(AffineExpr::Symbol(0)),
        _ => {
            return bad_loop(
                parser,
                "expected only one loop bound operand",
                parser.op_span(),
            );
        }
    };
    let bound = match (written.as_affine_map(), written.as_integer()) {
        (Some(map), _) if operands.is_empty() => {
            let wanted = [
                (
                    map.dimensions,
                    "dim operand count and affine map dim count must match",
                ),
                (
                    map.symbols,
                    "symbol operand count and affine map symbol count must match",
                ),
            ];
            operands = parse_counted_inputs(parser, wanted)?;
            if map.results.len() > 1 && !is_chosen {
                let problem = format!(
                    "{adjective} loop bound affine map with multiple results requires '{choice}' prefix"
                );
                return bad_loop(parser, &problem, start);
            }
            written
        }
        (Some(_), _) => written,
        (_, Some(number)) => plain_bound(AffineExpr::Constant(number)),
        _ => {
            return bad_loop(
                parser,
                "expected valid affine map representation for loop bounds",
                parser.op_span(),
            );
        }
    };
    parser.set_at(property, bound, parser.since(start));
    parser.set_operands(field, &operands);
    parser.resolve_early(field, Type::INDEX)
}

fn parse_step(parser: &mut Parser) -> Parsed<Attr> {
    if !parser.eat("step") {
        return Ok(Attr::integer(Type::INDEX, 1));
    }
    let start = parser.span();
    let step = parser.attr_of(Type::INDEX)?;
    match step.as_integer() {
        Some(0..) => Ok(step),
        Some(_) => bad_loop(
            parser,
            "expected step to be representable as a positive signed integer",
            start,
        ),
        None => parser.wrong_kind("attribute", INDEX_ATTR.summary, start),
    }
}

fn parse_for(parser: &mut Parser, _: &[&'static str]) -> Check {
    let mut arguments = vec![Argument {
        ty: Type::INDEX,
        ..parser.argument()?
    }];
    parser.expect("=")?;
    parse_bound(parser, BOUNDS[0])?;
    if !parser.eat("to") {
        return parser.expected_in_op("'to' between bounds");
    }
    parse_bound(parser, BOUNDS[1])?;
    let step = parse_step(parser)?;
    parser.set("step", step);
    if parser.eat("iter_args") {
        let (mut carried, initial) = parse_assignments(parser)?;
        if !parser.at("->") {
            return parser.expect("->");
        }
        let types = parser.arrow_types()?;
        if types.len() != carried.len() {
            let problem = "mismatch between the number of loop-carried values and results";
            return bad_loop(parser, problem, parser.op_span());
        }
        give_types(&mut carried, types.iter().copied());
        arguments.extend(carried);
        parser.set_operands("inits", &initial);
        parser.set_types("inits", &types);
        parser.set_types("outputs", &types);
    }
    let body = parser.region(&arguments)?;
    parser.ensure_terminator(body, Yield::DEF);
    parser.add_region(body);
    Ok(())
}

fn print_bound(printer: &mut Printer, op: Op, [choice, _, property, field]: [&str; 4]) {
    let map = map_of(op, property);
    let operands = op.operands_named(field);
    match (&map.results[..], operands) {
        ([AffineExpr::Constant(number)], []) => return printer.show(number),
        ([AffineExpr::Symbol(_)], &[symbol]) => return printer.value(symbol),
        ([_], _) => {}
        _ => printer.show(format_args!("{choice} ")),
    }
    printer.property(op, property);
    print_inputs(printer, operands, map.dimensions);
}

fn print_results(printer: &mut Printer, op: Op) {
    if !op.results().is_empty() {
        printer.text(" -> (");
        printer.types_of(op.results());
        printer.text(")");
    }
}

fn print_for(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let arguments = op.module.arguments(op.entry_block(0));
    printer.text(" ");
    printer.value(arguments[0]);
    for (before, bound) in [" = ", " to "].into_iter().zip(BOUNDS) {
        printer.text(before);
        print_bound(printer, op, bound);
    }
    if let Some(step) = For(op).step().as_integer().filter(|&step| step != 1) {
        printer.show(format_args!(" step {step}"));
    }
    if !op.results().is_empty() {
        printer.text(" iter_args");
        print_assignments(printer, &arguments[1..], For(op).inits());
    }
    print_results(printer, op);
    printer.text(" ");
    printer.region(op.regions()[0], RegionStyle::BARE);
}

/// How many dimensions and symbols a set takes.
fn set_inputs(set: Option<&Attr>) -> (usize, usize) {
    match set.map(Attr::kind) {
        Some(&AttrKind::IntegerSet {
            dimensions,
            symbols,
            ..
        }) => (dimensions, symbols),
        _ => (0, 0),
    }
}

fn parse_if(parser: &mut Parser, _: &[&'static str]) -> Check {
    let (dimensions, symbols) = set_inputs(parser.get("condition"));
    let wanted = [
        (
            dimensions,
            "dim operand count and integer set dim count must match",
        ),
        (
            symbols,
            "symbol operand count and integer set symbol count must match",
        ),
    ];
    let operands = parse_counted_inputs(parser, wanted)?;
    parser.set_operands("setOperands", &operands);
    parser.set_type("setOperands", Type::INDEX);
    let results = parser.arrow_types()?;
    parser.set_types("outputs", &results);
    parser.run_format("$thenRegion (`else` $elseRegion^)?")
}

fn print_if(printer: &mut Printer, op: Op, _: &[&'static str]) {
    print_inputs(
        printer,
        op.operands(),
        set_inputs(op.attribute("condition")).0,
    );
    if !op.results().is_empty() {
        printer.arrow_types(&op.result_types());
    }
    printer.run_format(op, "` ` $thenRegion (`else` $elseRegion^)?");
}

fn block_suits_operands(op: For) -> Check {
    let block = op.entry_block(0);
    let arguments = op.module.arguments(block);
    require(
        arguments
            .first()
            .is_some_and(|&counter| op.ty(counter).is_index()),
        || BadLoop {
            problem: "op expected body to have a single index argument for the induction variable"
                .to_owned(),
            at: op.span(),
        },
    )?;
    carries(
        *op,
        op.inits(),
        &arguments[1..],
        op.module.last_op(block),
        Some(op.outputs()),
    )
}

fn bounds_are_affine(op: Op) -> Check {
    for [_, _, property, field] in BOUNDS {
        let map = map_of(op, property);
        let operands = op.operands_named(field);
        let problem = "op operand count and affine map dimension and symbol count must match";
        check_count(op, operands.len(), map.inputs(), problem)?;
        check_roles(op, operands, map.dimensions)?;
    }
    has_both_bounds(
        op,
        BOUNDS.map(|bound| map_of(op, bound[2]).results.is_empty()),
    )
}

/// Neither the lower nor the upper bound is empty.
pub(super) fn has_both_bounds(op: Op, are_empty: [bool; 2]) -> Check {
    let problem = match are_empty {
        [true, _] => "expected lower bound map to have at least one result",
        [_, true] => "expected upper bound map to have at least one result",
        _ => return Ok(()),
    };
    fail(MapResults {
        problem,
        found: 0,
        at: op.span(),
    })
}

fn condition_is_affine(op: If) -> Check {
    let (dimensions, symbols) = set_inputs(Some(op.condition()));
    let problem =
        "op operand count and condition integer set dimension and symbol count must match";
    check_count(*op, op.operands().len(), dimensions + symbols, problem)?;
    check_roles(*op, op.operands(), dimensions)
}

fn always_gives_results(op: If) -> Check {
    match op.module.entry_block(op.elseRegion()) {
        Some(_) => Ok(()),
        None => rules::edge(*op, None, None, *op, &[], op.outputs()),
    }
}

fn gives_the_results(op: Yield) -> Check {
    let Some(parent) = op.parent() else {
        return Ok(());
    };
    let problem = match parent.code() {
        For::CODE | If::CODE | Parallel::CODE => match parent.results() {
            results if results.len() != op.values().len() => {
                "parent of yield must have same number of results as the yield operands"
            }
            _ if parent.result_types() != op.operand_types() => {
                "types mismatch between yield op and its parent"
            }
            _ => return Ok(()),
        },
        _ => "only terminates affine.if/for/parallel regions",
    };
    fail(BadYield {
        problem,
        results: rules::quoted(&parent.result_types()),
        at: op.span(),
        parent: parent.span(),
    })
}

crate::diagnostics! {
    /// A loop is `affine.for %i = LOWER to UPPER step N iter_args(%a = %x) -> (T)`. A bound is a number,
    /// one symbol, or a map with its operands, after `max` or `min` if it has several results. The step
    /// is a positive number, and each carried value has one type.
    error D0630 BadLoop { problem: String, at: Span }
        message "{problem}"
        at at
        wrong (example!("affine.for %i = 0 to affine_map<()[s] -> (s, 8)>()[%n] {\n  }"))
        right (example!("affine.for %i = 0 to min affine_map<()[s] -> (s, 8)>()[%n] {\n  }"))

    /// `affine.yield` ends the block of an affine loop or test, with a value for each of its results.
    error D0631 BadYield { problem: &'static str, results: String, at: Span, parent: Span }
        message "op {problem}"
        at at
        label parent "the results of this are ({results})"
        wrong (example!("%r = affine.for %i = 0 to 8 iter_args(%a = %x) -> f32 {\n    affine.yield\n  }"))
        right (example!("%r = affine.for %i = 0 to 8 iter_args(%a = %x) -> f32 {\n    affine.yield %a : f32\n  }"))
}
