//! Teams of threads, and the constructs that share work other than loops among them.

use super::bindings::arguments_cover_clauses;
use super::clause_rules::{allocators_pair_up, reductions_are_declared};
use super::clauses::*;
use super::{
    BOUND_REGION, Barrier, Binding, Distribute, Private, Target, clause_span, is_composite, is_omp,
    similar_symbol,
};
use crate::diag::Span;
use crate::dialects::{func, llvm};
use crate::ir::{Attr, Check, Op, SINCE_22, Trait, Type, Value, fail, require};

crate::ops! {
    in super::DIALECT, after super::maps::CODES;

    /// Runs its region on a team of threads, and waits for them all.
    Parallel = "omp.parallel" {
        clauses [ALLOCATE, IF, NUM_THREADS, PRIVATE, PROC_BIND, REDUCTION]
        regions { region: Any }
        traits [AttrSizedOperands, AllocationScope]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, allocators_pair_up, privatizers_are_declared, reductions_are_declared]
        region_rules [composite_around_distribute]
    }

    /// Runs its region once for each team of a league.
    Teams = "omp.teams" {
        clauses [ALLOCATE, IF, NUM_TEAMS, PRIVATE, REDUCTION, THREAD_LIMIT]
        regions { region: Any }
        traits [AttrSizedOperands]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, outermost_or_in_target, team_bounds_agree, allocators_pair_up, reductions_are_declared]
    }

    /// Shares the sections in it among the team.
    Sections = "omp.sections" {
        clauses [ALLOCATE, NOWAIT, PRIVATE, REDUCTION]
        regions { region: ExactlyOne }
        traits [AttrSizedOperands]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, allocators_pair_up, reductions_are_declared]
        region_rules [holds_only_sections]
    }

    /// Work that one thread of the team does.
    Section = "omp.section" {
        regions { region: Any }
        traits [HasParent(&["omp.sections"])]
        format ("$region attr-dict")
        rules [arguments_cover_clauses]
    }

    /// Runs its region on whichever thread of the team arrives first.
    Single = "omp.single" {
        clauses [ALLOCATE, COPYPRIVATE, NOWAIT, PRIVATE]
        regions { region: Any }
        traits [AttrSizedOperands]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, allocators_pair_up, copy_functions_are_declared]
    }

    /// Runs each statement of its region once, and shares the loops in it among the team.
    Workshare = "omp.workshare" {
        clauses [NOWAIT]
        regions { region: Any }
        format ("clauses $region attr-dict")
    }

    /// Runs each statement of its region once, and shares the work in it among the teams of a league.
    Workdistribute = "omp.workdistribute" in SINCE_22 {
        regions { region: Any }
        format ("$region attr-dict")
        rules [is_plain_work_of_a_league]
    }

    /// Runs its region on the team's first thread.
    Master = "omp.master" {
        regions { region: Any }
        format ("$region attr-dict")
    }

    /// Runs its region on the thread that `filter` names, or else on the first.
    Masked = "omp.masked" {
        clauses [FILTER]
        regions { region: Any }
        format ("clauses $region attr-dict")
    }

    /// Ends an OpenMP region.
    Terminator = "omp.terminator" {
        traits [Terminator]
        format ("attr-dict")
    }
}

fn privatizers_are_declared(op: Op<'_>) -> Check {
    let (values, symbols) = (Binding::PRIVATE.values(op), listed(op, "private_syms"));
    let at = op.span();
    require(values.len() == symbols.len(), || PrivatizerCount {
        at,
        variables: values.len(),
        symbols: symbols.len(),
    })?;
    for (&value, symbol) in values.iter().zip(symbols) {
        let found = op.lookup_symbol(symbol);
        let Some(privatizer) = found.and_then(Private::cast) else {
            return fail(PrivatizerUndeclared {
                at,
                clause: clause_span(op, "private"),
                symbol: symbol.clone(),
                other: found.map(Op::span),
                suggestion: similar_symbol(op, symbol, &[Private::DEF]),
            });
        };
        if let Some(declared) = privatizer
            .variable_type()
            .filter(|&declared| declared != op.ty(value))
        {
            return fail(PrivatizerType {
                at,
                variable: op.module.value_span(value),
                declaration: privatizer.span(),
                kind: if privatizer.copies() {
                    "firstprivate"
                } else {
                    "private"
                },
                found: op.ty(value),
                declared,
            });
        }
    }
    Ok(())
}

fn composite_around_distribute(op: Op<'_>) -> Check {
    let at = op.span();
    let Some(distribute) = op.children().find(|child| child.is(Distribute::DEF)) else {
        return require(!is_composite(op), || ParallelNotComposite { at });
    };
    let second = op
        .children()
        .filter(|child| child.is(Distribute::DEF))
        .nth(1);
    if let Some(second) = second.filter(|_| op.is_in(SINCE_22)) {
        return fail(SeveralDistributions {
            at,
            second: second.span(),
        });
    }
    require(is_composite(op), || ParallelUnmarked {
        at,
        distribute: distribute.span(),
    })?;
    let stray = op
        .children()
        .find(|&child| child.id != distribute.id && is_omp(child) && !child.has(Trait::Terminator));
    stray.map_or(Ok(()), |stray| {
        fail(StrayInComposite {
            at,
            name: stray.name().to_owned(),
            stray: stray.span(),
        })
    })
}

fn is_plain_work_of_a_league(op: Op<'_>) -> Check {
    let ends: Vec<_> = op.blocks().map(|block| op.module.last_op(block)).collect();
    let exits = ends
        .iter()
        .flatten()
        .filter(|it| it.is(Terminator::DEF))
        .count();
    let mut nested = None;
    op.walk(&mut |inner| {
        let problem = match inner.code() {
            Barrier::CODE => "explicit barriers are not allowed in workdistribute region",
            Parallel::CODE => "nested parallel constructs not allowed in workdistribute",
            Teams::CODE => "nested teams constructs not allowed in workdistribute",
            _ => return,
        };
        nested.get_or_insert((problem, Some(inner.span())));
    });
    let (problem, culprit) = match (&ends[..], nested) {
        ([], _) => ("region cannot be empty", None),
        ([None, ..], _) => ("region must contain a structured block", None),
        _ if exits > 1 => ("region must have exactly one terminator", None),
        _ if exits == 0 => ("region must be terminated with omp.terminator", None),
        (_, Some(nested)) => nested,
        _ if op.parent().is_some_and(|it| it.is(Teams::DEF)) => return Ok(()),
        _ => ("workdistribute must be nested under teams", None),
    };
    fail(BadWorkdistribute {
        at: op.span(),
        problem,
        culprit,
    })
}

fn outermost_or_in_target(op: Op<'_>) -> Check {
    if op.parent().is_some_and(|parent| parent.is(Target::DEF)) {
        return Ok(());
    }
    let around = op.ancestors().find(|&ancestor| is_omp(ancestor));
    around.map_or(Ok(()), |around| {
        fail(TeamsNested {
            at: op.span(),
            around: around.span(),
        })
    })
}

fn team_bounds_agree(op: Op<'_>) -> Check {
    let at = op.span();
    match (
        op.operands_named("num_teams_lower"),
        op.operands_named("num_teams_upper"),
    ) {
        ([_], []) => fail(TeamsLowerBoundAlone { at }),
        (&[lower], &[upper]) => require(op.ty(lower) == op.ty(upper), || TeamsBoundTypes {
            at,
            clause: clause_span(op, "num_teams"),
            lower: op.ty(lower),
            upper: op.ty(upper),
        }),
        _ => Ok(()),
    }
}

fn holds_only_sections(op: Op<'_>) -> Check {
    let stray = op
        .children()
        .find(|child| !child.is(Section::DEF) && !child.is(Terminator::DEF));
    stray.map_or(Ok(()), |stray| {
        fail(StrayInSections {
            at: op.span(),
            stray: stray.span(),
        })
    })
}

fn copy_functions_are_declared(op: Op<'_>) -> Check {
    let (values, symbols) = (
        op.operands_named("copyprivate_vars"),
        listed(op, "copyprivate_syms"),
    );
    require(values.len() == symbols.len(), || CopyFunctionCount {
        at: op.span(),
        variables: values.len(),
        functions: symbols.len(),
    })?;
    values
        .iter()
        .zip(symbols)
        .try_for_each(|(&value, symbol)| copy_function_suits(op, value, symbol))
}

fn copy_function_suits(op: Op<'_>, value: Value, symbol: &Attr) -> Check {
    let (at, variable, symbol) = (op.span(), op.ty(value), symbol.clone());
    let found = op.lookup_symbol(&symbol);
    let Some((function, inputs)) =
        found.and_then(|found| Some((found.span(), function_inputs(found)?)))
    else {
        let suggestion = similar_symbol(op, &symbol, &[func::Func::DEF, llvm::Func::DEF]);
        return fail(CopyFunctionUndeclared {
            at,
            clause: clause_span(op, "copyprivate"),
            symbol,
            other: found.map(Op::span),
            suggestion,
        });
    };
    match inputs[..] {
        [first, second] if first != second => fail(CopyFunctionMixed {
            at,
            function,
            symbol,
            first,
            second,
            variable,
        }),
        [argument, _] => require(argument == variable, || CopyFunctionType {
            at,
            function,
            value: op.module.value_span(value),
            argument,
            variable,
        }),
        _ => fail(CopyFunctionArity {
            at,
            function,
            symbol,
            found: inputs.len(),
            variable,
        }),
    }
}

fn function_inputs(function: Op<'_>) -> Option<Vec<Type>> {
    let ty = function.attribute("function_type")?.as_type()?;
    if function.is(func::Func::DEF) {
        return Some(ty.signature()?.0.to_vec());
    }
    llvm::Func::cast(function)?;
    Some(llvm::Signature::of(ty)?.inputs)
}

crate::diagnostics! {
    /// Each variable of a `private` clause names the `omp.private` that makes its copies.
    error O0101 PrivatizerCount { at: Span, variables: usize, symbols: usize }
        message "inconsistent number of private variables and privatizer op symbols, private vars: {variables} vs. privatizer op symbols: {symbols}"
        at at
        help "give `private_syms` {variables} element(s)"
        wrong (with_recipes!("omp.parallel { omp.terminator } {private_syms = [@own]}"))
        right (with_recipes!("omp.parallel private(@own %p -> %a : !llvm.ptr) { omp.terminator }"))

    /// The symbol before a private variable names an `omp.private` of the nearest module.
    error O0102 PrivatizerUndeclared { at: Span, clause: Option<Span>, symbol: Attr, other: Option<Span>, suggestion: String }
        message "failed to lookup privatizer op with symbol: '{symbol}'"
        at at
        label clause "{symbol} is named here"
        label other "this is not an `omp.private`"
        help "{suggestion}"
        wrong (with_recipes!("omp.parallel private(@sum %p -> %a : !llvm.ptr) { omp.terminator }"))
        right (with_recipes!("omp.parallel private(@own %p -> %a : !llvm.ptr) { omp.terminator }"))

    /// A privatizer makes copies of variables of the one type that it declares.
    error O0103 PrivatizerType { at: Span, variable: Span, declaration: Span, kind: &'static str, found: Type, declared: Type }
        message "type mismatch between a {kind} variable and its privatizer op, var type: '{found}' vs. privatizer op type: '{declared}'"
        at at
        label variable "this has type `{found}`"
        label declaration "declared for `{declared}`"
        help "name a privatizer that is declared for `{found}`"
        wrong (with_recipes!("omp.parallel private(@own %m -> %a : memref<i32>) { omp.terminator }"))
        right (with_recipes!("omp.parallel private(@own %p -> %a : !llvm.ptr) { omp.terminator }"))

    /// `omp.parallel` is part of a composite construct only when `omp.distribute` is directly in it.
    error O0104 ParallelNotComposite { at: Span }
        message "'omp.composite' attribute present in non-composite operation"
        at at "holds no `omp.distribute`"
        help "remove `omp.composite`"
        wrong (in_function!("omp.parallel { omp.terminator } {omp.composite}"))
        right (in_function!("omp.parallel { omp.terminator }"))

    /// An `omp.parallel` directly around `omp.distribute` spells `distribute parallel for`, and each
    /// part of such a construct is marked.
    error O0105 ParallelUnmarked { at: Span, distribute: Span }
        message "'omp.composite' attribute missing from composite operation"
        at at
        label distribute "this makes it composite"
        help "write `{{omp.composite}}` after its region"
        wrong (in_function!("omp.parallel {", "  omp.distribute {", nest!(), "  }", "  omp.terminator", "}"))
        right (in_function!("omp.parallel {", "  omp.distribute {", nest!(), "  }", "  omp.terminator", "} {omp.composite}"))

    /// A composite `omp.parallel` and its `omp.distribute` are one construct, so no other OpenMP op
    /// stands between them.
    error O0106 StrayInComposite { at: Span, name: String, stray: Span }
        message "unexpected OpenMP operation inside of composite 'omp.parallel'"
        in SINCE_22 "unexpected OpenMP operation inside of composite 'omp.parallel': {name}"
        at at
        label stray "this stands beside the `omp.distribute`"
        help "move it into the loop, or out of the `omp.parallel`"
        wrong (in_function!("omp.parallel {", "  omp.flush", "  omp.distribute {", nest!(), "  }", "  omp.terminator", "} {omp.composite}"))
        right (in_function!("omp.flush", "omp.parallel {", "  omp.distribute {", nest!(), "  }", "  omp.terminator", "} {omp.composite}"))

    /// A league of teams starts either on the host, outside every construct, or directly in a
    /// target region.
    error O0107 TeamsNested { at: Span, around: Span }
        message "expected to be nested inside of omp.target or not nested in any OpenMP dialect operations"
        at at
        label around "it is inside this construct"
        help "make it the outermost construct, or put it directly in an `omp.target`"
        wrong (in_function!("omp.parallel {", "  omp.teams { omp.terminator }", "  omp.terminator", "}"))
        right (in_function!("omp.teams {", "  omp.parallel { omp.terminator }", "  omp.terminator", "}"))

    /// `num_teams` gives an upper bound, and may give a lower one too.
    error O0108 TeamsLowerBoundAlone { at: Span }
        message "expected num_teams upper bound to be defined if the lower bound is defined"
        at at
        help "write `num_teams(%lower : i32 to %upper : i32)`, or `num_teams(to %upper : i32)`"
        wrong (in_function!(r#""omp.teams"(%i) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0, 0, 0, 0>}> ({ omp.terminator }) : (i32) -> ()"#))
        right (in_function!("omp.teams num_teams(to %i : i32) { omp.terminator }"))

    /// The two bounds of `num_teams` have one type.
    error O0109 TeamsBoundTypes { at: Span, clause: Option<Span>, lower: Type, upper: Type }
        message "expected num_teams upper bound and lower bound to be the same type"
        at at
        label clause "from `{lower}` to `{upper}`"
        help "convert the lower bound to `{upper}`"
        wrong (in_function!("omp.teams num_teams(%i : i32 to %n : i64) { omp.terminator }"))
        right (in_function!("omp.teams num_teams(%n : i64 to %n : i64) { omp.terminator }"))

    /// All the work of `omp.sections` is in its sections, since no thread runs anything else in it.
    error O0110 StrayInSections { at: Span, stray: Span }
        message "op expected omp.section op or terminator op inside region"
        at at
        label stray "this is in no section"
        help "move it into an `omp.section`, or before the `omp.sections`"
        wrong (in_function!("omp.sections {", "  omp.flush", "  omp.terminator", "}"))
        right (in_function!("omp.sections {", "  omp.section { omp.flush omp.terminator }", "  omp.terminator", "}"))

    /// Each `copyprivate` variable names the function that copies it to the other threads.
    error O0111 CopyFunctionCount { at: Span, variables: usize, functions: usize }
        message "op inconsistent number of copyprivate vars (= {variables}) and functions (= {functions}), both must be equal"
        at at
        help "give `copyprivate_syms` {variables} element(s)"
        wrong (in_function!("omp.single { omp.terminator } {copyprivate_syms = [@example]}"))
        right (in_function!("omp.single { omp.terminator }"))

    /// The symbol after a `copyprivate` variable names a `func.func` or an `llvm.func`.
    error O0112 CopyFunctionUndeclared { at: Span, clause: Option<Span>, symbol: Attr, other: Option<Span>, suggestion: String }
        message "op expected symbol reference {symbol} to point to a copy function"
        at at
        label clause "{symbol} is named here"
        label other "this is not a function"
        help "{suggestion}"
        wrong (copying_with!(""))
        right (copying_with!("llvm.func @copy(!llvm.ptr, !llvm.ptr)"))

    /// A copy function takes the destination and then the source.
    error O0113 CopyFunctionArity { at: Span, function: Span, symbol: Attr, found: usize, variable: Type }
        message "op expected copy function {symbol} to have 2 operands"
        at at
        label function "this takes {found}"
        help "it should take `({variable}, {variable})`"
        wrong (copying_with!("llvm.func @copy(!llvm.ptr)"))
        right (copying_with!("llvm.func @copy(!llvm.ptr, !llvm.ptr)"))

    /// The destination and the source of a copy function are two threads' copies of one variable.
    error O0114 CopyFunctionMixed { at: Span, function: Span, symbol: Attr, first: Type, second: Type, variable: Type }
        message "op expected copy function {symbol} arguments to have the same type"
        at at
        label function "this takes `{first}` and `{second}`"
        help "it should take `({variable}, {variable})`"
        wrong (copying_with!("llvm.func @copy(!llvm.ptr, i32)"))
        right (copying_with!("llvm.func @copy(!llvm.ptr, !llvm.ptr)"))

    /// A copy function is called with the variable itself, so it takes the variable's type.
    error O0115 CopyFunctionType { at: Span, function: Span, value: Span, argument: Type, variable: Type }
        message "op expected copy function arguments' type ('{argument}') to be the same as copyprivate variable's type ('{variable}')"
        at at
        label value "this has type `{variable}`"
        label function "this takes `{argument}`"
        help "it should take `({variable}, {variable})`"
        wrong (copying_with!("llvm.func @copy(i32, i32)"))
        right (copying_with!("llvm.func @copy(!llvm.ptr, !llvm.ptr)"))

    /// A composite `omp.parallel` belongs to one `omp.distribute`.
    error O0116 SeveralDistributions { at: Span, second: Span }
        message "multiple 'omp.distribute' nested inside of 'omp.parallel'"
        at at
        label second "this is a second one"
        help "give it an `omp.parallel` of its own"
        wrong (in_22!(in_function!("omp.parallel {", "  omp.distribute {", nest!(), "  }", "  omp.distribute {", nest!(), "  }", "  omp.terminator", "} {omp.composite}")))
        right (in_22!(in_function!("omp.parallel {", "  omp.distribute {", nest!(), "  }", "  omp.terminator", "} {omp.composite}")))

    /// `omp.workdistribute` stands directly in `omp.teams`. Its region is left by one `omp.terminator`,
    /// and holds no barrier and no other team or league.
    error O0117 BadWorkdistribute { at: Span, problem: &'static str, culprit: Option<Span> }
        message "op {problem}"
        at at
        label culprit "move this out"
        help "write `omp.teams {{ omp.workdistribute {{ ... omp.terminator }} omp.terminator }}`"
        wrong (in_22!(in_function!("omp.workdistribute { omp.terminator }")))
        right (in_22!(in_function!("omp.teams { omp.workdistribute { omp.terminator } omp.terminator }")))
}
