//! `scf.for` and `scf.while`.

use super::Yield;
use crate::diag::Span;
use crate::dialects::shared::{give_types, parse_assignments, parse_operand, print_assignments};
use crate::ir::constraints::*;
use crate::ir::{
    Check, Directive, Op, Parser, Printer, RegionStyle, SINCE_22, Type, Value, fail, require, rules,
};

crate::ops! {
    in super::DIALECT, after crate::dialects::cf::CODES;

    /// A counted loop. Its block takes the counter, then the values that it carries.
    For = "scf.for" {
        operands { lowerBound: One(INTEGER_OR_INDEX), upperBound: One(INTEGER_OR_INDEX), step: One(INTEGER_OR_INDEX), initArgs: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        properties { unsignedCmp: Optional(UNIT_ATTR) in SINCE_22 }
        regions { region: ExactlyOne }
        traits [SingleBlock, ImplicitTerminator(super::Yield::DEF), AllocationScope]
        format ("custom<For>()")
        relations {
            upperBound = same(lowerBound) "all of {lowerBound, upperBound, step} have same type",
            step = same(lowerBound) "all of {lowerBound, upperBound, step} have same type",
        }
        rules [gives_what_it_carries]
        region_rules [block_suits_operands]
    }

    /// A loop whose first region decides whether the second runs.
    While = "scf.while" {
        operands { inits: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        regions { before: ExactlyOne, after: ExactlyOne }
        traits [SingleBlock]
        format ("custom<While>()")
        rules [has_both_terminators]
        region_rules [values_flow_around]
    }

    /// Ends the first region of `scf.while`.
    Condition = "scf.condition" {
        operands { condition: One(I1), args: Variadic(ANY) }
        traits [HasParent(&["scf.while"]), Terminator]
        format ("`(` $condition `)` attr-dict ($args^ `:` type($args))?")
    }
}

pub(super) const FOR: Directive = Directive {
    name: "For",
    parse: parse_for,
    print: print_for,
};
pub(super) const WHILE: Directive = Directive {
    name: "While",
    parse: parse_while,
    print: print_while,
};

const UNSIGNED: &str = "(`unsigned` $unsignedCmp^)?";

fn parse_for(parser: &mut Parser, _: &[&'static str]) -> Check {
    parser.run_format(UNSIGNED)?;
    let mut arguments = vec![parser.argument()?];
    for (before, field) in [("=", "lowerBound"), ("to", "upperBound"), ("step", "step")] {
        parser.expect(before)?;
        parse_operand(parser, field)?;
    }
    if parser.eat("iter_args") {
        let (carried, initial) = parse_assignments(parser)?;
        if !parser.at("->") {
            return parser.expect("->");
        }
        let types = parser.arrow_types()?;
        if types.len() != carried.len() {
            return parser.fail(CarriedCount {
                subject: "",
                carried: carried.len(),
                results: types.len(),
                at: parser.op_span(),
            });
        }
        arguments.extend(carried);
        give_types(&mut arguments[1..], types.iter().copied());
        parser.set_operands("initArgs", &initial);
        parser.set_types("initArgs", &types);
        parser.set_types("outputs", &types);
    }
    arguments[0].ty = if parser.eat(":") {
        parser.ty()?
    } else {
        Type::INDEX
    };
    parser.set_type("lowerBound", arguments[0].ty);
    let body = parser.region(&arguments)?;
    parser.ensure_terminator(body, Yield::DEF);
    parser.add_region(body);
    parser.attr_dict()
}

fn print_for(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.run_format(op, UNSIGNED);
    let (arguments, operands) = (op.module.arguments(op.entry_block(0)), op.operands());
    for (before, value) in [
        (" ", arguments[0]),
        (" = ", operands[0]),
        (" to ", operands[1]),
        (" step ", operands[2]),
    ] {
        printer.text(before);
        printer.value(value);
    }
    if !op.results().is_empty() {
        printer.text(" iter_args");
        print_assignments(printer, &arguments[1..], &operands[3..]);
        printer.text(" -> (");
        printer.types_of(op.results());
        printer.text(")");
    }
    printer.text(" ");
    if !op.ty(arguments[0]).is_index() {
        printer.show(format_args!(" : {} ", op.ty(arguments[0])));
    }
    printer.region(op.regions()[0], RegionStyle::BARE);
    printer.attr_dict(
        op,
        if op.is_in(SINCE_22) {
            &["unsignedCmp"]
        } else {
            &[]
        },
    );
}

fn parse_while(parser: &mut Parser, _: &[&'static str]) -> Check {
    let (mut arguments, initial) = if parser.at("(") {
        parse_assignments(parser)?
    } else {
        Default::default()
    };
    let at = parser.span();
    parser.expect(":")?;
    let (inputs, results) = parser.inputs_and_results()?;
    if inputs.len() != initial.len() {
        return parser.fail(WhileInputCount {
            wanted: initial.len(),
            found: inputs.len(),
            at: parser.since(at),
        });
    }
    give_types(&mut arguments, inputs.iter().copied());
    parser.set_operands("inits", &initial);
    parser.set_types("inits", inputs);
    parser.set_types("outputs", results);
    let before = parser.region(&arguments)?;
    parser.add_region(before);
    parser.expect("do")?;
    let after = parser.region(&[])?;
    parser.add_region(after);
    parser.attr_dict_with_keyword()
}

fn print_while(printer: &mut Printer, op: Op, _: &[&'static str]) {
    if !op.operands().is_empty() {
        printer.text(" ");
        print_assignments(
            printer,
            op.module.arguments(op.entry_block(0)),
            op.operands(),
        );
    }
    printer.text(" : ");
    printer.function_type(&op.operand_types(), &op.result_types());
    printer.text(" ");
    printer.region(op.regions()[0], RegionStyle::BODY);
    printer.text(" do ");
    printer.region(op.regions()[1], RegionStyle::FULL);
    printer.attr_dict_with_keyword(op, &[]);
}

fn gives_what_it_carries(op: For) -> Check {
    let (carried, results) = (op.initArgs().len(), op.outputs().len());
    require(carried == results, || CarriedCount {
        subject: "op ",
        carried,
        results,
        at: op.span(),
    })
}

/// A loop's initial values, the arguments that carry them, and what `exit` yields, agree.
pub(crate) fn carries(
    op: Op,
    initial: &[Value],
    arguments: &[Value],
    exit: Option<Op>,
    results: Option<&[Value]>,
) -> Check {
    let at = op.span();
    let count = |first, second, left: usize, right: usize, place| {
        require(left == right, || LoopCounts {
            first,
            second,
            left,
            right,
            at,
            place,
        })
    };
    count(
        "inits",
        "region iter_args",
        initial.len(),
        arguments.len(),
        at,
    )?;
    exit.map_or(Ok(()), |exit| {
        count(
            "region iter_args",
            "yielded values",
            arguments.len(),
            exit.operands().len(),
            exit.span(),
        )
    })?;
    results.map_or(Ok(()), |results| {
        count(
            "loop results",
            "region iter_args",
            results.len(),
            arguments.len(),
            at,
        )
    })?;
    let agree = |index, (first, left): (_, Value), (second, right): (_, Value), user: Op| {
        let (left_type, right_type) = (op.ty(left), op.ty(right));
        require(left_type == right_type, || LoopTypes {
            index,
            first,
            second,
            left_type,
            right_type,
            at,
            left: op.use_span(left),
            right: user.use_span(right),
        })
    };
    for (index, &argument) in arguments.iter().enumerate() {
        agree(
            index,
            ("init", initial[index]),
            ("region iter_arg", argument),
            op,
        )?;
        exit.map_or(Ok(()), |exit| {
            agree(
                index,
                ("region iter_arg", argument),
                ("yielded value", exit.operands()[index]),
                exit,
            )
        })?;
    }
    let mut pairs = arguments
        .iter()
        .zip(results.unwrap_or_default())
        .enumerate();
    pairs.try_for_each(|(index, (&argument, &result))| {
        agree(
            index,
            ("region iter_arg", argument),
            ("loop result", result),
            op,
        )
    })
}

fn block_suits_operands(op: For) -> Check {
    let (block, wanted) = (op.entry_block(0), op.ty(op.lowerBound()));
    let arguments = op.module.arguments(block);
    let (carried, exit) = (
        arguments.get(1..).unwrap_or_default(),
        op.module.last_op(block),
    );
    carries(
        *op,
        op.initArgs(),
        carried,
        exit.filter(|exit| !exit.operands().is_empty()),
        Some(op.outputs()),
    )?;
    exit.map_or(Ok(()), |exit| {
        rules::edge(*op, Some(0), Some(0), exit, exit.operands(), carried)
    })?;
    let counter = arguments.first().copied();
    require(
        counter.is_some_and(|counter| op.ty(counter) == wanted),
        || CounterType {
            wanted,
            at: op.span(),
            counter: counter.map(|counter| op.module.value_span(counter)),
        },
    )
}

fn has_both_terminators(op: While) -> Check {
    for (index, region, wanted) in [(0, "before", Condition::DEF), (1, "after", Yield::DEF)] {
        if let Some(last) = op
            .module
            .last_op(op.entry_block(index))
            .filter(|last| !last.is(wanted))
        {
            return fail(WhileTerminator {
                region,
                wanted: wanted.name,
                at: op.span(),
                last: last.span(),
            });
        }
    }
    Ok(())
}

fn values_flow_around(op: While) -> Check {
    let [before, after] = [0, 1].map(|region| op.entry_block(region));
    let (Some(condition), Some(exit)) = (op.module.last_op(before), op.module.last_op(after))
    else {
        return Ok(());
    };
    let passed = &condition.operands()[1..];
    rules::edge(
        *op,
        None,
        Some(0),
        *op,
        op.inits(),
        op.module.arguments(before),
    )?;
    rules::edge(*op, Some(0), None, condition, passed, op.outputs())?;
    rules::edge(
        *op,
        Some(0),
        Some(1),
        condition,
        passed,
        op.module.arguments(after),
    )?;
    rules::edge(
        *op,
        Some(1),
        Some(0),
        exit,
        exit.operands(),
        op.module.arguments(before),
    )
}

crate::diagnostics! {
    /// A loop has one result for each value that it carries: the value after the last iteration.
    error D0401 CarriedCount { subject: &'static str, carried: usize, results: usize, at: Span }
        message "{subject}mismatch in number of loop-carried values and defined values"
        at at "it carries {carried} value(s) and has {results} result(s)"
        wrong (example!("%r:2 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32, f32) {\n    scf.yield %a : f32\n  }"))
        right (example!("%r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32) {\n    scf.yield %a : f32\n  }"))

    /// Each value that a loop carries has an initial value, a block argument and a yielded value.
    error D0402 LoopCounts { first: &'static str, second: &'static str, left: usize, right: usize, at: Span, place: Span }
        message "op different number of {first} and {second}: {left} != {right}"
        at at
        label place "this has {right}"
        wrong (example!("%r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32) {\n    scf.yield %a, %a : f32, f32\n  }"))
        right (example!("%r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32) {\n    scf.yield %a : f32\n  }"))

    /// A value that a loop carries keeps its type from the first iteration to the result.
    error D0403 LoopTypes { index: usize, first: &'static str, second: &'static str, left_type: Type, right_type: Type, at: Span, left: Span, right: Span }
        message "op {index}-th {first} and {index}-th {second} have different type: '{left_type}' != '{right_type}'"
        at at
        label left "this is `{left_type}`"
        label right "this is `{right_type}`"
        wrong (example!("%r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32) {\n    scf.yield %i : index\n  }"))
        right (example!("%r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32) {\n    scf.yield %a : f32\n  }"))

    /// The first argument of the loop's block is its counter, of the type of its bounds.
    error D0404 CounterType { wanted: Type, at: Span, counter: Option<Span> }
        message "op expected induction variable to be same type as bounds and step"
        at at
        label counter "this must be `{wanted}`"
        wrong (example!("\"scf.for\"(%n, %n, %n) ({\n  ^body(%i: i32):\n    scf.yield\n  }) : (index, index, index) -> ()"))
        right (example!("\"scf.for\"(%n, %n, %n) ({\n  ^body(%i: index):\n    scf.yield\n  }) : (index, index, index) -> ()"))

    /// The type of `scf.while` has one input for each initial value.
    error D0405 WhileInputCount { wanted: usize, found: usize, at: Span }
        message "expected as many input types as operands (expected {wanted} got {found})"
        at at
        wrong (example!("scf.while : (f32) -> () {\n    scf.condition(%c)\n  } do {\n    scf.yield\n  }"))
        right (example!("scf.while : () -> () {\n    scf.condition(%c)\n  } do {\n    scf.yield\n  }"))

    /// The first region of `scf.while` ends with the test, and the second with the next values.
    error D0406 WhileTerminator { region: &'static str, wanted: &'static str, at: Span, last: Span }
        message "op expects the '{region}' region to terminate with '{wanted}'"
        at at
        note last "terminator here"
        wrong (example!("scf.while : () -> () {\n    scf.yield\n  } do {\n    scf.yield\n  }"))
        right (example!("scf.while : () -> () {\n    scf.condition(%c)\n  } do {\n    scf.yield\n  }"))
}
