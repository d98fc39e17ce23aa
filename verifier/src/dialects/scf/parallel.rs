//! The loops whose iterations may run in any order: `scf.parallel` and `scf.forall`.

use super::loops::carries;
use crate::diag::Span;
use crate::dialects::arith::Constant;
use crate::dialects::shared::*;
use crate::dialects::tensor;
use crate::ir::constraints::*;
use crate::ir::{
    Argument, Attr, AttrConstraint, AttrKind, AttrSyntax, Check, Directive, Op, Parsed, Parser,
    Printer, RegionStyle, Type, fail, require,
};

const MAPPING: AttrConstraint = attributes(
    "Device Mapping array attribute",
    |attr| {
        attr.as_array().is_some_and(|all| {
            all.iter().all(
                |one| matches!(one.kind(), AttrKind::Opaque(text, _) if text.starts_with("#gpu.")),
            )
        })
    },
    AttrSyntax::Plain,
)
.of_class(is_array);

crate::ops! {
    in super::DIALECT, after super::choices::CODES;

    /// A nest of loops whose iterations are independent, apart from their reductions.
    Parallel = "scf.parallel" {
        operands { lowerBound: Variadic(INDEX), upperBound: Variadic(INDEX), step: Variadic(INDEX), initVals: Variadic(ANY) }
        results { outputs: Variadic(ANY) }
        regions { region: ExactlyOne }
        traits [AttrSizedOperands, SingleBlock, ImplicitTerminator(Reduce::DEF), AllocationScope]
        format ("custom<Parallel>()")
        rules [has_positive_steps, has_a_counter_for_each_step, reduces_to_its_results]
    }

    /// Ends an iteration of `scf.parallel`, with a region that combines each of its values.
    Reduce = "scf.reduce" {
        operands { values: Variadic(ANY) }
        regions { reductions: VariadicOfOne }
        traits [HasParent(&["scf.parallel"]), Terminator]
        format ("(`(` $values^ `:` type($values) `)`)? $reductions attr-dict")
        region_rules [combines_two_values]
    }

    /// Ends a region of `scf.reduce` with the combined value.
    ReduceReturn = "scf.reduce.return" {
        operands { result: One(ANY) }
        traits [HasParent(&["scf.reduce"]), Terminator]
        format ("$result attr-dict `:` type($result)")
        rules [returns_the_reduced_type]
    }

    /// Runs its block once for each point of a grid, each on a thread of its own.
    Forall = "scf.forall" in SINCE_20 {
        operands {
            dynamicLowerBound: Variadic(INDEX),
            dynamicUpperBound: Variadic(INDEX),
            dynamicStep: Variadic(INDEX),
            shared: Variadic(RANKED_TENSOR),
        }
        results { outputs: Variadic(ANY) }
        properties { staticLowerBound: One(I64_ARRAY), staticUpperBound: One(I64_ARRAY), staticStep: One(I64_ARRAY), mapping: Optional(MAPPING) }
        regions { region: ExactlyOne }
        traits [AttrSizedOperands, SingleBlock, ImplicitTerminator(InParallel::DEF), AllocationScope]
        format ("custom<Forall>()")
        rules [block_suits_the_grid, lists_suit_the_grid]
        region_rules [gives_its_shared_tensors]
    }

    /// Ends the block of `scf.forall`, and holds the writes to its shared tensors.
    InParallel = "scf.forall.in_parallel" in SINCE_20 {
        regions { region: ExactlyOne }
        traits [HasParent(&["scf.forall"]), NoTerminator, SingleBlock, Terminator, GraphRegion]
        format ("$region attr-dict")
        rules [only_inserts_slices]
    }
}

pub(super) const PARALLEL: Directive = Directive {
    name: "Parallel",
    parse: parse_parallel,
    print: print_parallel,
};
pub(super) const FORALL: Directive = Directive {
    name: "Forall",
    parse: parse_forall,
    print: print_forall,
};

const PARENTHESES: [&str; 2] = ["(", ")"];
const BOUNDS: [(&str, &str); 3] = [("=", "lowerBound"), ("to", "upperBound"), ("step", "step")];
/// For `scf.forall`: the word before a list, its noun, its values and its numbers.
const GRID: [[&str; 4]; 3] = [
    ["=", "lower bound", "dynamicLowerBound", "staticLowerBound"],
    ["to", "upper bound", "dynamicUpperBound", "staticUpperBound"],
    ["step", "step", "dynamicStep", "staticStep"],
];

fn parse_counters(parser: &mut Parser) -> Parsed<Vec<Argument>> {
    parser.delimited_in("(", ")", " in argument list", |parser| {
        Ok(Argument {
            ty: Type::INDEX,
            ..parser.argument()?
        })
    })
}

fn parse_parallel(parser: &mut Parser, _: &[&'static str]) -> Check {
    let counters = parse_counters(parser)?;
    for (before, field) in BOUNDS {
        parser.expect(before)?;
        let (at, found) = (
            parser.span(),
            parse_operand_list(parser, PARENTHESES, field)?,
        );
        if found != counters.len() {
            return parser.fail(BoundCount {
                wanted: counters.len(),
                at: parser.since(at),
            });
        }
        parser.resolve_early(field, Type::INDEX)?;
    }
    if parser.eat("init") {
        parse_operand_list(parser, PARENTHESES, "initVals")?;
    }
    let results = parser.arrow_types()?;
    parser.set_types("initVals", &results);
    parser.set_types("outputs", &results);
    let body = parser.region(&counters)?;
    parser.ensure_terminator(body, Reduce::DEF);
    parser.add_region(body);
    parser.attr_dict()
}

fn print_parallel(printer: &mut Printer, op: Op, _: &[&'static str]) {
    print_operand_list(printer, [" (", ")"], op.module.arguments(op.entry_block(0)));
    for (before, field) in BOUNDS {
        printer.show(format_args!(" {before} "));
        print_operand_list(printer, PARENTHESES, op.operands_named(field));
    }
    if !op.results().is_empty() {
        print_operand_list(printer, [" init (", ")"], Parallel(op).initVals());
        printer.arrow_types(&op.result_types());
    }
    printer.text(" ");
    printer.region(op.regions()[0], RegionStyle::BODY);
    printer.attr_dict(op, &[]);
}

fn parse_forall(parser: &mut Parser, _: &[&'static str]) -> Check {
    let mut arguments = parse_counters(parser)?;
    if parser.eat("in") {
        parse_index_list(parser, PARENTHESES, "dynamicUpperBound", "staticUpperBound")?;
        parser.set(
            "staticLowerBound",
            Attr::dense_array(Type::I64, &vec![0; arguments.len()]),
        );
        parser.set(
            "staticStep",
            Attr::dense_array(Type::I64, &vec![1; arguments.len()]),
        );
    } else {
        for [before, _, values, numbers] in GRID {
            parser.expect(before)?;
            parse_index_list(parser, PARENTHESES, values, numbers)?;
        }
    }
    if parser.eat("shared_outs") {
        let ((mut shared, initial), results) = (parse_assignments(parser)?, parser.arrow_types()?);
        give_types(&mut shared, results.iter().copied());
        arguments.extend(shared);
        parser.set_operands("shared", &initial);
        parser.set_types("shared", &results);
        parser.set_types("outputs", &results);
    }
    let body = parser.region(&arguments)?;
    parser.ensure_terminator(body, InParallel::DEF);
    parser.add_region(body);
    parser.attr_dict()
}

fn print_forall(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let forall = Forall(op);
    let (counters, shared) = op
        .module
        .arguments(op.entry_block(0))
        .split_at(forall.rank());
    print_operand_list(printer, [" (", ")"], counters);
    let all_are = |list: &Attr, wanted| {
        list.as_dense_array()
            .is_some_and(|list| list.iter().all(|&number| number == wanted))
    };
    let is_plain = all_are(forall.staticLowerBound(), 0) && all_are(forall.staticStep(), 1);
    for [before, _, values, numbers] in if is_plain { &GRID[1..2] } else { &GRID } {
        printer.show(format_args!(" {} ", if is_plain { "in" } else { before }));
        print_index_list(printer, op, PARENTHESES, values, numbers);
    }
    if !shared.is_empty() {
        printer.text(" shared_outs");
        print_assignments(printer, shared, forall.shared());
        printer.text(" -> (");
        printer.types_of(op.results());
        printer.text(")");
    }
    printer.text(" ");
    printer.region(
        op.regions()[0],
        if shared.is_empty() {
            RegionStyle::BARE
        } else {
            RegionStyle::BODY
        },
    );
    printer.attr_dict(op, &GRID.map(|list| list[3]));
}

impl Forall<'_> {
    /// How many counters it has.
    pub fn rank(self) -> usize {
        self.staticLowerBound()
            .as_dense_array()
            .map_or(0, <[i64]>::len)
    }
}

fn has_positive_steps(op: Parallel) -> Check {
    require(!op.step().is_empty(), || NoDimensions { at: op.span() })?;
    op.step().iter().try_for_each(|&step| {
        let constant = op
            .module
            .definer(step)
            .and_then(Constant::cast)
            .and_then(|constant| constant.attribute("value")?.as_integer());
        require(constant.is_none_or(|value| value > 0), || StepNotPositive {
            at: op.span(),
            definition: op.module.value_span(step),
        })
    })
}

fn has_a_counter_for_each_step(op: Parallel) -> Check {
    let (counters, at) = (op.module.arguments(op.entry_block(0)), op.span());
    for bounds in [op.step(), op.lowerBound(), op.upperBound()] {
        require(counters.len() == bounds.len(), || CounterCount {
            counters: counters.len(),
            bounds: bounds.len(),
            at,
        })?;
    }
    let not_index = counters.iter().find(|&&counter| !op.ty(counter).is_index());
    not_index.map_or(Ok(()), |&counter| {
        fail(ParallelCounterType {
            at,
            counter: op.module.value_span(counter),
        })
    })
}

fn reduces_to_its_results(op: Parallel) -> Check {
    let (Some(last), at) = (op.module.last_op(op.entry_block(0)), op.span()) else {
        return Ok(());
    };
    require(last.is(Reduce::DEF), || ParallelTerminator {
        at,
        last: last.span(),
    })?;
    let results = op.outputs().len();
    for (noun, found) in [
        ("reductions", last.regions().len()),
        ("initial values", op.initVals().len()),
    ] {
        require(found == results, || ReductionCount {
            results,
            noun,
            found,
            at,
        })?;
    }
    for (index, (&value, &result)) in last.operands().iter().zip(op.outputs()).enumerate() {
        let (found, wanted) = (op.ty(value), op.ty(result));
        require(found == wanted, || ReductionType {
            index,
            found,
            wanted,
            at: last.span(),
            written: last.operand_span(index),
        })?;
    }
    Ok(())
}

fn combines_two_values(op: Reduce) -> Check {
    let (values, regions, at) = (op.values().len(), op.regions().len(), op.span());
    require(values == regions, || ReductionRegions {
        values,
        regions,
        at,
    })?;
    for (index, (block, &value)) in op.blocks().zip(op.values()).enumerate() {
        let ty = op.ty(value);
        require(
            op.module.types(op.module.arguments(block)) == [ty, ty],
            || CombinerArguments { ty, index, at },
        )?;
        let last = op.module.last_op(block);
        require(last.is_some_and(|last| last.is(ReduceReturn::DEF)), || {
            CombinerTerminator {
                at,
                last: last.map(Op::span),
            }
        })?;
    }
    Ok(())
}

fn returns_the_reduced_type(op: ReduceReturn) -> Check {
    let Some(wanted) = op
        .block()
        .and_then(|block| op.module.arguments(block).first())
        .map(|&first| op.ty(first))
    else {
        return Ok(());
    };
    require(op.ty(op.result()) == wanted, || CombinedType {
        wanted,
        at: op.span(),
    })
}

fn block_suits_the_grid(op: Forall) -> Check {
    let (arguments, rank, at) = (op.module.arguments(op.entry_block(0)), op.rank(), op.span());
    let (results, shared) = (op.outputs().len(), op.shared().len());
    require(results == shared, || SharedCount {
        results,
        shared,
        at,
    })?;
    require(arguments.len() == rank + shared, || GridArguments {
        problem: format!("region expects {rank} arguments"),
        rank,
        shared,
        at,
    })?;
    let wanted = std::iter::repeat_n(Type::INDEX, rank)
        .chain(op.shared().iter().map(|&tensor| op.ty(tensor)));
    let problem = match arguments
        .iter()
        .zip(wanted)
        .position(|(&argument, wanted)| op.ty(argument) != wanted)
    {
        None => return Ok(()),
        Some(index) if index < rank => format!("expects {index}-th block argument to be an index"),
        Some(index) => format!(
            "type mismatch between {}-th output and corresponding block argument",
            index - rank
        ),
    };
    fail(GridArguments {
        problem,
        rank,
        shared,
        at,
    })
}

fn lists_suit_the_grid(op: Forall) -> Check {
    let rank = op.rank();
    let mapping = op.mapping().and_then(Attr::as_array).unwrap_or_default();
    let is_mask = |it: &&Attr| matches!(it.kind(), AttrKind::Opaque(text, _) if text.starts_with("#gpu.mask<"));
    let masks = mapping.iter().filter(is_mask).count();
    let found = mapping.len() - masks;
    require(mapping.is_empty() || found == rank, || MappingCount {
        rank,
        found,
        at: op.span(),
        written: op.attribute_span("mapping"),
    })?;
    require(masks <= 1, || SeveralMasks {
        at: op.span(),
        written: op.attribute_span("mapping"),
    })?;
    GRID.into_iter().try_for_each(|[_, noun, values, numbers]| {
        check_index_list(*op, noun, rank, values, numbers)
    })
}

fn gives_its_shared_tensors(op: Forall) -> Check {
    carries(
        *op,
        op.shared(),
        &op.module.arguments(op.entry_block(0))[op.rank()..],
        None,
        Some(op.outputs()),
    )
}

fn only_inserts_slices(op: InParallel) -> Check {
    let other = op
        .children()
        .find(|inner| !inner.is(tensor::ParallelInsertSlice::DEF));
    other.map_or(Ok(()), |other| {
        fail(NotAnInsertion {
            at: op.span(),
            other: other.span(),
        })
    })?;
    let body = op
        .block()
        .map_or(&[][..], |block| op.module.arguments(block));
    let mut destinations = op
        .children()
        .filter_map(|it| Some((it, *it.operands().get(1)?)));
    match destinations.find(|(_, dest)| !body.contains(dest) || op.ty(*dest).is_index()) {
        Some((insertion, _)) => fail(NotShared {
            at: insertion.span(),
            destination: insertion.operand_span(1),
        }),
        None => Ok(()),
    }
}

/// An example of a loop with one reduction.
macro_rules! summed {
    ($operands:literal, $ty:literal, $end:literal) => {
        example!(concat!(
            "%r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {\n    scf.reduce",
            $operands,
            " {\n    ^combine(%a: ",
            $ty,
            ", %b: ",
            $ty,
            "):\n      ",
            $end,
            "\n    }\n  }"
        ))
    };
}

crate::diagnostics! {
    /// Each counter has one lower bound, one upper bound and one step.
    error D0420 BoundCount { wanted: usize, at: Span }
        message "expected {wanted} operands"
        at at
        wrong (example!("scf.parallel (%i, %j) = (%n) to (%n, %n) step (%n, %n) {}"))
        right (example!("scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {}"))

    /// A parallel loop has at least one counter.
    error D0421 NoDimensions { at: Span }
        message "op needs at least one tuple element for lowerBound, upperBound and step"
        at at
        wrong (example!("scf.parallel () = () to () step () {}"))
        right (example!("scf.parallel (%i) = (%n) to (%n) step (%n) {}"))

    /// A parallel loop counts upwards.
    error D0422 StepNotPositive { at: Span, definition: Span }
        message "op constant step operand must be positive"
        at at
        label definition "the step is this"
        wrong (example!("%s = arith.constant 0 : index\n  scf.parallel (%i) = (%n) to (%n) step (%s) {}"))
        right (example!("%s = arith.constant 1 : index\n  scf.parallel (%i) = (%n) to (%n) step (%s) {}"))

    /// The block takes one counter for each lower bound, upper bound and step.
    error D0423 CounterCount { counters: usize, bounds: usize, at: Span }
        message "op expects the same number of induction variables: {counters} as bound and step values: {bounds}"
        at at
        wrong (example!("\"scf.parallel\"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({\n    scf.reduce\n  }) : (index, index, index) -> ()"))
        right (example!("scf.parallel (%i) = (%n) to (%n) step (%n) {}"))

    /// The counters of a parallel loop are `index`es.
    error D0424 ParallelCounterType { at: Span, counter: Span }
        message "op expects arguments for the induction variable to be of index type"
        at at
        label counter "this must be `index`"
        wrong (example!("\"scf.parallel\"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({\n  ^body(%i: i32):\n    scf.reduce\n  }) : (index, index, index) -> ()"))
        right (example!("scf.parallel (%i) = (%n) to (%n) step (%n) {}"))

    /// An iteration of `scf.parallel` ends with `scf.reduce`, which may be left out if it is empty.
    error D0425 ParallelTerminator { at: Span, last: Span }
        message "op expects body to terminate with 'scf.reduce'"
        at at
        note last "terminator here"
        wrong (example!("scf.parallel (%i) = (%n) to (%n) step (%n) {\n    scf.yield\n  }"))
        right (example!("scf.parallel (%i) = (%n) to (%n) step (%n) {\n    scf.reduce\n  }"))

    /// Each result of `scf.parallel` has an initial value and a reduction.
    error D0426 ReductionCount { results: usize, noun: &'static str, found: usize, at: Span }
        message "op expects number of results: {results} to be the same as number of {noun}: {found}"
        at at
        wrong (example!("%r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {}"))
        right (summed!("(%x : f32)", "f32", "scf.reduce.return %a : f32"))

    /// The value that an iteration contributes has the type of the loop's result.
    error D0427 ReductionType { index: usize, found: Type, wanted: Type, at: Span, written: Span }
        message "'scf.reduce' op expects type of {index}-th reduction operand: '{found}' to be the same as the {index}-th result type: '{wanted}'"
        at at
        label written "this must be `{wanted}`"
        wrong (summed!("(%n : index)", "index", "scf.reduce.return %a : index"))
        right (summed!("(%x : f32)", "f32", "scf.reduce.return %a : f32"))

    /// Each region of `scf.reduce` combines one of its values.
    error D0428 ReductionRegions { values: usize, regions: usize, at: Span }
        message "op has {values} operands but {regions} reduction regions"
        in SINCE_22 "op expects number of reduction regions: {regions} to be the same as number of reduction operands: {values}"
        at at
        wrong (summed!("", "f32", "scf.reduce.return %a : f32"))
        right (summed!("(%x : f32)", "f32", "scf.reduce.return %a : f32"))

    /// A reduction combines two values of the reduced type.
    error D0429 CombinerArguments { ty: Type, index: usize, at: Span }
        message "op expected two block arguments with type '{ty}' in the {index}-th reduction region"
        at at
        wrong (summed!("(%x : f32)", "f64", "scf.reduce.return %a : f64"))
        right (summed!("(%x : f32)", "f32", "scf.reduce.return %a : f32"))

    /// A reduction ends by giving the combined value.
    error D0430 CombinerTerminator { at: Span, last: Option<Span> }
        message "op reduction bodies must be terminated with an 'scf.reduce.return' op"
        at at
        label last "the region ends here"
        wrong (summed!("(%x : f32)", "f32", "\"test.end\"() : () -> ()"))
        right (summed!("(%x : f32)", "f32", "scf.reduce.return %a : f32"))

    /// Combining two values gives a third of the same type.
    error D0431 CombinedType { wanted: Type, at: Span }
        message "op must have type '{wanted}' (the type of the reduction inputs)"
        at at
        wrong (summed!("(%x : f32)", "f32", "scf.reduce.return %n : index"))
        right (summed!("(%x : f32)", "f32", "scf.reduce.return %a : f32"))

    /// `scf.forall` has one result for each shared tensor.
    error D0432 SharedCount { results: usize, shared: usize, at: Span }
        message "op produces {results} results, but has only {shared} outputs"
        at at
        wrong (example!("%r = \"scf.forall\"() <{staticLowerBound = array<i64>, staticUpperBound = array<i64>, staticStep = array<i64>}> ({\n    scf.forall.in_parallel {}\n  }) : () -> tensor<4xf32>"))
        right (example!("%r = scf.forall (%i) in (4) shared_outs(%s = %t) -> tensor<4xf32> {}"))

    /// The block of `scf.forall` takes an `index` for each dimension, and then each shared tensor.
    error D0433 GridArguments { problem: String, rank: usize, shared: usize, at: Span }
        message "op {problem}"
        at at
        help "its block takes {rank} `index` counter(s), and then {shared} tensor(s)"
        wrong (example!("scf.forall (%i) = (0, 0) to (4, 4) step (1, 1) {}"))
        right (example!("scf.forall (%i, %j) = (0, 0) to (4, 4) step (1, 1) {}"))

    /// A mapping names one unit of the device for each dimension.
    error D0434 MappingCount { rank: usize, found: usize, at: Span, written: Span }
        message "op mapping attribute size must match op rank"
        at at "it has {rank} dimension(s)"
        label written "this has {found}"
        wrong (example!("scf.forall (%i, %j) in (4, 4) {} {mapping = [#gpu.thread<x>]}"))
        right (example!("scf.forall (%i) in (4) {} {mapping = [#gpu.thread<x>]}"))

    /// The terminator of `scf.forall` only says where each thread's results go.
    error D0435 NotAnInsertion { at: Span, other: Span }
        message "op expected only tensor.parallel_insert_slice ops"
        in SINCE_22 "op expected only ParallelCombiningOpInterface ops"
        at at
        label other "move this before the terminator"
        wrong (example!("scf.forall (%i) in (4) {\n    scf.forall.in_parallel {\n      %y = arith.addf %x, %x : f32\n    }\n  }"))
        right (example!("scf.forall (%i) in (4) {\n    %y = arith.addf %x, %x : f32\n  }"))

    /// The threads write only to the tensors that they share, by the names that the block gives them.
    error D0436 NotShared { at: Span, destination: Span }
        message "'tensor.parallel_insert_slice' op may only insert into an output block argument"
        at at
        label destination "this is not named in `shared_outs`"
        help "insert into the name before the `=` in `shared_outs`"
        wrong (example!("%r = scf.forall (%i) in (1) shared_outs(%s = %t) -> tensor<4xf32> {\n    scf.forall.in_parallel {\n      tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>\n    }\n  }"))
        right (example!("%r = scf.forall (%i) in (1) shared_outs(%s = %t) -> tensor<4xf32> {\n    scf.forall.in_parallel {\n      tensor.parallel_insert_slice %t into %s[0] [4] [1] : tensor<4xf32> into tensor<4xf32>\n    }\n  }"))

    /// One mask says which units of the device take part.
    error D0437 SeveralMasks { at: Span, written: Span }
        message "op \"mapping\" supports at most one device masking attribute"
        at at
        label written "this has several"
        help "join them into one `#gpu.mask`"
        wrong (in_22!(example!("scf.forall (%i) in (4) {} {mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<1>, #gpu.mask<2>]}")))
        right (in_22!(example!("scf.forall (%i) in (4) {} {mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<3>]}")))
}
