//! The rules of clauses that several ops take.

use super::clauses::listed;
use super::{Binding, DeclareReduction, clause_span, first_repeat, region_arguments};
use crate::diag::Span;
use crate::ir::{Attr, Check, Op, Type, Value, fail, require};

pub(super) fn allocators_pair_up(op: Op<'_>) -> Check {
    let variables = op.operands_named("allocate_vars").len();
    let allocators = op.operands_named("allocator_vars").len();
    require(variables == allocators, || AllocatorCount {
        at: op.span(),
        variables,
        allocators,
    })
}

pub(super) fn dependences_have_kinds(op: Op<'_>) -> Check {
    let variables = op.operands_named("depend_vars").len();
    let kinds = listed(op, "depend_kinds").len();
    let at = op.span();
    require(variables > 0 || kinds == 0, || DependKindsAlone { at })?;
    require(variables == kinds, || DependKindCount {
        at,
        variables,
        kinds,
    })
}

/// The words of a `hint` clause; each stands for the next bit.
pub(super) const HINTS: [&str; 4] = ["uncontended", "contended", "nonspeculative", "speculative"];

pub(super) fn hints_agree(op: Op<'_>) -> Check {
    let hint = op.attribute("hint").and_then(Attr::as_integer).unwrap_or(0);
    let at = op.span();
    require(hint & 0b0011 != 0b0011, || ContentionHints {
        at,
        clause: clause_span(op, "hint"),
    })?;
    require(hint & 0b1100 != 0b1100, || SpeculationHints {
        at,
        clause: clause_span(op, "hint"),
    })
}

pub(super) fn reductions_are_declared(op: Op<'_>) -> Check {
    reduction_list(op, &Binding::REDUCTION)
}

pub(super) fn in_reductions_are_declared(op: Op<'_>) -> Check {
    reduction_list(op, &Binding::IN_REDUCTION)
}

pub(super) fn task_reductions_are_declared(op: Op<'_>) -> Check {
    reduction_list(op, &Binding::TASK_REDUCTION)
}

fn reduction_list(op: Op<'_>, binding: &Binding) -> Check {
    let (at, keyword) = (op.span(), binding.keyword);
    let (values, symbols) = (binding.values(op), binding.symbols_of(op));
    let variables = values.len();
    if variables == 0 {
        return require(symbols.is_none(), || ReductionSymbolsAlone { at, keyword });
    }
    let symbols = symbols.unwrap_or_default();
    require(symbols.len() == variables, || ReductionSymbolCount {
        at,
        keyword,
        variables,
        symbols: symbols.len(),
    })?;
    let flags = binding.by_reference_flags(op).map_or(variables, <[_]>::len);
    require(flags == variables, || ReductionFlagCount {
        at,
        keyword,
        variables,
        flags,
    })?;
    let repeat = first_repeat(values);
    for (position, (&value, symbol)) in values.iter().zip(symbols).enumerate() {
        require(repeat != Some(position), || AccumulatorRepeated {
            at,
            clause: clause_span(op, keyword),
            variable: op.module.value_span(value),
            entry: position + 1,
        })?;
        accumulator_suits(op, keyword, value, symbol)?;
    }
    Ok(())
}

fn accumulator_suits(op: Op<'_>, keyword: &str, value: Value, symbol: &Attr) -> Check {
    let at = op.span();
    let found = op.lookup_symbol(symbol);
    let Some(declaration) = found.and_then(DeclareReduction::cast) else {
        return fail(ReductionUndeclared {
            at,
            clause: clause_span(op, keyword),
            symbol: symbol.clone(),
            other: found.map(Op::span),
            suggestion: super::similar_symbol(op, symbol, &[DeclareReduction::DEF]),
        });
    };
    // The declaration may come later in the file, and so not have been verified yet.
    let atomic = declaration
        .regions()
        .get(3)
        .map(|&region| region_arguments(op, region));
    match atomic
        .and_then(<[_]>::first)
        .map(|&accumulator| op.ty(accumulator))
    {
        Some(declared) if declared != op.ty(value) => fail(AccumulatorType {
            at,
            variable: op.module.value_span(value),
            declaration: declaration.span(),
            found: op.ty(value),
            declared,
        }),
        _ => Ok(()),
    }
}

crate::diagnostics! {
    /// `allocate` pairs each variable with the allocator that gives it storage.
    error O0002 AllocatorCount { at: Span, variables: usize, allocators: usize }
        message "expected equal sizes for allocate and allocator variables"
        at at "{variables} variable(s) and {allocators} allocator(s)"
        help "make the first two `operandSegmentSizes` equal"
        wrong (in_function!(r#""omp.parallel"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0, 0>}> ({ omp.terminator }) : (!llvm.ptr) -> ()"#))
        right (in_function!("omp.parallel allocate(%i : i32 -> %p : !llvm.ptr) { omp.terminator }"))

    /// `depend_kinds` describes the depend variables, so it is empty when there are none.
    error O0003 DependKindsAlone { at: Span }
        message "op unexpected depend values"
        at at "has no depend variables"
        help "remove `depend_kinds`"
        wrong (in_function!("omp.task { omp.terminator } {depend_kinds = [#omp<clause_task_depend(taskdependin)>]}"))
        right (in_function!("omp.task depend(taskdependin -> %p : !llvm.ptr) { omp.terminator }"))

    /// Each depend variable has a kind, which says whether the task reads or writes it.
    error O0004 DependKindCount { at: Span, variables: usize, kinds: usize }
        message "op expected as many depend values as depend variables"
        at at "{variables} variable(s) and {kinds} kind(s)"
        help "give `depend_kinds` {variables} element(s)"
        wrong (in_function!(r#""omp.target_update"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>}> : (!llvm.ptr) -> ()"#))
        right (in_function!("omp.target_update depend(taskdependin -> %p : !llvm.ptr)"))

    /// A hint expects either little contention or much, and cannot expect both.
    error O0005 ContentionHints { at: Span, clause: Option<Span> }
        message "op the hints omp_sync_hint_uncontended and omp_sync_hint_contended cannot be combined"
        at at
        label clause "these contradict each other"
        help "keep one of `uncontended` and `contended`"
        wrong "omp.critical.declare @lock hint(uncontended, contended)"
        right "omp.critical.declare @lock hint(contended)"

    /// A hint either asks for speculation or advises against it.
    error O0006 SpeculationHints { at: Span, clause: Option<Span> }
        message "op the hints omp_sync_hint_nonspeculative and omp_sync_hint_speculative cannot be combined."
        at at
        label clause "these contradict each other"
        help "keep one of `nonspeculative` and `speculative`"
        wrong "omp.critical.declare @lock hint(nonspeculative, speculative)"
        right "omp.critical.declare @lock hint(speculative)"

    /// A list of reduction symbols, even an empty one, needs variables to go with it.
    error O0007 ReductionSymbolsAlone { at: Span, keyword: &'static str }
        message "op unexpected reduction symbol references"
        at at "has no `{keyword}` variables"
        help "remove `{keyword}_syms`"
        wrong (with_recipes!("omp.parallel { omp.terminator } {reduction_syms = [@sum]}"))
        right (with_recipes!("omp.parallel reduction(@sum %p -> %a : !llvm.ptr) { omp.terminator }"))

    /// Each variable of a reduction clause names the declaration that combines it.
    error O0008 ReductionSymbolCount { at: Span, keyword: &'static str, variables: usize, symbols: usize }
        message "op expected as many reduction symbol references as reduction variables"
        at at "{variables} variable(s) and {symbols} symbol(s)"
        help "give `{keyword}_syms` {variables} element(s)"
        wrong (with_recipes!("omp.parallel reduction(@sum %p -> %a : !llvm.ptr) { omp.terminator } {reduction_syms = [@sum, @sum]}"))
        right (with_recipes!("omp.parallel reduction(@sum %p -> %a : !llvm.ptr) { omp.terminator }"))

    /// The flags that say which variables are reduced by reference number one for each variable.
    error O0009 ReductionFlagCount { at: Span, keyword: &'static str, variables: usize, flags: usize }
        message "expected as many reduction variable by reference attributes as reduction variables"
        at at "{variables} variable(s) and {flags} flag(s)"
        help "give `{keyword}_byref` {variables} element(s), or remove it"
        wrong (with_recipes!("omp.parallel reduction(@sum %p -> %a : !llvm.ptr) { omp.terminator } {reduction_byref = array<i1: true, false>}"))
        right (with_recipes!("omp.parallel reduction(@sum %p -> %a : !llvm.ptr) { omp.terminator }"))

    /// Two reductions into one variable would overwrite each other's result.
    error O0010 AccumulatorRepeated { at: Span, clause: Option<Span>, variable: Span, entry: usize }
        message "op accumulator variable used more than once"
        at at
        label clause "entry {entry} repeats an earlier one"
        label variable "this is the variable"
        help "give each reduction a variable of its own"
        wrong (with_recipes!("omp.parallel reduction(@sum %p -> %a, @sum %p -> %b : !llvm.ptr, !llvm.ptr) { omp.terminator }"))
        right (with_recipes!("omp.parallel reduction(@sum %p -> %a, @sum %q -> %b : !llvm.ptr, !llvm.ptr) { omp.terminator }"))

    /// The symbol before a reduction variable names an `omp.declare_reduction` of the nearest
    /// module.
    error O0011 ReductionUndeclared { at: Span, clause: Option<Span>, symbol: Attr, other: Option<Span>, suggestion: String }
        message "op expected symbol reference {symbol} to point to a reduction declaration"
        at at
        label clause "{symbol} is named here"
        label other "this is not an `omp.declare_reduction`"
        help "{suggestion}"
        wrong (with_recipes!("omp.parallel reduction(@sun %p -> %a : !llvm.ptr) { omp.terminator }"))
        right (with_recipes!("omp.parallel reduction(@sum %p -> %a : !llvm.ptr) { omp.terminator }"))

    /// The `atomic` region of a reduction is given the variable itself, so the two have one type.
    error O0012 AccumulatorType { at: Span, variable: Span, declaration: Span, found: Type, declared: Type }
        message "op expected accumulator ('{found}') to be the same type as reduction declaration ('{declared}')"
        at at
        label variable "this has type `{found}`"
        label declaration "its `atomic` region takes `{declared}`"
        help "reduce into a variable of type `{declared}`"
        wrong (with_recipes!("omp.parallel reduction(@sum %m -> %a : memref<i32>) { omp.terminator }"))
        right (with_recipes!("omp.parallel reduction(@sum %p -> %a : !llvm.ptr) { omp.terminator }"))
}
