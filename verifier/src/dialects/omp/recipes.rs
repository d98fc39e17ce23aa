//! Declarations that say how to make, combine and free a thread's copy of a variable.

use super::attributes::*;
use super::clauses::RECIPE;
use super::{Yield, region_arguments};
use crate::diag::Span;
use crate::enumeration;
use crate::ir::constraints::TYPE_ATTR;
use crate::ir::{
    Attr, Check, Op, Region, SINCE_22, TraitRule, Type, Value, fail, only, require, rules,
};

crate::ops! {
    in super::DIALECT, after super::parallel::CODES;

    /// A reduction: `init` gives the neutral value, and `combiner` joins two partial results.
    DeclareReduction = "omp.declare_reduction" {
        properties { byref_element_type: Optional(TYPE_ATTR) in SINCE_22 }
        clauses [RECIPE]
        regions {
            allocRegion: AtMostOne,
            initializerRegion: Any,
            reductionRegion: Any,
            atomicReductionRegion: Any,
            cleanupRegion: Any,
            dataPtrPtrRegion: AtMostOne in SINCE_22,
        }
        traits [IsolatedFromAbove, Symbol]
        format ("$sym_name `:` $type attr-dict-with-keyword (`alloc` $allocRegion^)? `init` $initializerRegion `combiner` $reductionRegion \
                 (`atomic` $atomicReductionRegion^)? (`cleanup` $cleanupRegion^)? (`data_ptr_ptr` $dataPtrPtrRegion^)?")
        region_rules [allocates_a_value, initializes_a_value, combines_two_values, combines_two_accumulators, cleans_up_a_value]
    }

    /// A privatizer: `alloc` makes a thread's copy, `copy` fills it and `dealloc` frees it. From
    /// MLIR 22 on, the copy is allocated for it, and the first region, `init`, may prepare that.
    Private = "omp.private" {
        properties { data_sharing_type: One(enumeration!(DATA_SHARING, "Type of a data-sharing clause")) }
        clauses [RECIPE]
        regions { alloc_region: Any, copy_region: Any, dealloc_region: Any }
        traits [Rule(TraitRule(|op| rules::has_a_block(op, 0, "alloc_region"))) in UNTIL_20, IsolatedFromAbove]
        format ("$data_sharing_type $sym_name `:` $type `alloc` $alloc_region (`copy` $copy_region^)? (`dealloc` $dealloc_region^)? attr-dict")
        format ("$data_sharing_type $sym_name `:` $type (`init` $alloc_region^)? (`copy` $copy_region^)? (`dealloc` $dealloc_region^)? attr-dict") in SINCE_22
        region_rules [only(SINCE_22, regions_take_one_type), regions_suit_kind]
    }
}

impl Private<'_> {
    /// The type of the variables that it takes. From MLIR 22 on, one without regions takes any.
    pub fn variable_type(self) -> Option<Type> {
        if !self.is_in(SINCE_22) {
            return recipe_type(*self);
        }
        let mut regions = self.regions().iter();
        let first = regions.find_map(|&region| region_arguments(*self, region).first());
        first.map(|&argument| self.ty(argument))
    }

    /// Whether it is `firstprivate`.
    pub fn copies(self) -> bool {
        self.attribute("data_sharing_type")
            .and_then(|kind| DATA_SHARING.case_in(kind))
            == Some("firstprivate")
    }
}

/// The type that a reduction or a privatizer is declared for.
pub fn recipe_type(recipe: Op<'_>) -> Option<Type> {
    recipe.attribute("type").and_then(Attr::as_type)
}

fn declared(recipe: Op<'_>) -> Type {
    recipe_type(recipe).unwrap_or(Type::NONE)
}

fn is_present(op: Op<'_>, region: Region) -> bool {
    op.module.entry_block(region).is_some()
}

fn argument_spans(op: Op<'_>, region: Region) -> Vec<Span> {
    region_arguments(op, region)
        .iter()
        .map(|&argument| op.module.value_span(argument))
        .collect()
}

fn has_types(op: Op<'_>, values: &[Value], types: &[Type]) -> bool {
    values
        .iter()
        .map(|&value| op.ty(value))
        .eq(types.iter().copied())
}

fn terminators(op: Op<'_>, region: Region) -> impl Iterator<Item = Op<'_>> {
    op.module
        .blocks_in(region)
        .iter()
        .filter_map(move |&block| op.module.last_op(block))
}

fn yields_declared_type(op: Op<'_>, region: Region, name: &'static str) -> Check {
    let ty = declared(op);
    let wrong = terminators(op, region)
        .find(|&last| last.is(Yield::DEF) && !has_types(op, last.operands(), &[ty]));
    wrong.map_or(Ok(()), |wrong| {
        fail(ReductionYield {
            at: op.span(),
            terminator: wrong.span(),
            region: name,
            ty,
        })
    })
}

fn allocates_a_value(op: DeclareReduction<'_>) -> Check {
    yields_declared_type(*op, op.allocRegion(), "alloc")
}

fn initializes_a_value(op: DeclareReduction<'_>) -> Check {
    let (at, ty, region) = (op.span(), declared(*op), op.initializerRegion());
    require(is_present(*op, region), || ReductionRegionEmpty {
        at,
        region: "initializer",
        keyword: "init",
    })?;
    let arguments = region_arguments(*op, region);
    match (arguments.len(), is_present(*op, op.allocRegion())) {
        (1, true) => return fail(InitializerNeedsStorage { at, ty }),
        (2, false) => {
            return fail(InitializerHasNoStorage {
                at,
                second: op.module.value_span(arguments[1]),
            });
        }
        (1 | 2, _) => {}
        (found, _) => return fail(InitializerArgumentCount { at, found, ty }),
    }
    if let Some(&wrong) = arguments.iter().find(|&&argument| op.ty(argument) != ty) {
        return fail(InitializerArgumentType {
            at,
            argument: op.module.value_span(wrong),
            found: op.ty(wrong),
            ty,
        });
    }
    yields_declared_type(*op, region, "initializer")
}

fn combines_two_values(op: DeclareReduction<'_>) -> Check {
    let (at, ty, region) = (op.span(), declared(*op), op.reductionRegion());
    require(is_present(*op, region), || ReductionRegionEmpty {
        at,
        region: "reduction",
        keyword: "combiner",
    })?;
    require(
        has_types(*op, region_arguments(*op, region), &[ty, ty]),
        || CombinerArguments {
            at,
            arguments: argument_spans(*op, region),
            ty,
        },
    )?;
    yields_declared_type(*op, region, "reduction")
}

fn combines_two_accumulators(op: DeclareReduction<'_>) -> Check {
    let (at, ty, region) = (op.span(), declared(*op), op.atomicReductionRegion());
    match *region_arguments(*op, region) {
        [] if !is_present(*op, region) => Ok(()),
        [first, second] if op.ty(first) == op.ty(second) => require(
            is_pointer_like(op.ty(first)) && pointee(op.ty(first)).is_none_or(|held| held == ty),
            || AtomicCombinerType {
                at,
                arguments: argument_spans(*op, region),
                ty,
            },
        ),
        _ => fail(AtomicCombinerArguments {
            at,
            arguments: argument_spans(*op, region),
        }),
    }
}

fn cleans_up_a_value(op: DeclareReduction<'_>) -> Check {
    let (ty, region) = (declared(*op), op.cleanupRegion());
    require(
        !is_present(*op, region) || has_types(*op, region_arguments(*op, region), &[ty]),
        || CleanupArguments {
            at: op.span(),
            arguments: argument_spans(*op, region),
            ty,
        },
    )
}

fn regions_take_one_type(op: Private<'_>) -> Check {
    let wanted = op.variable_type().unwrap_or(Type::NONE);
    let mut arguments = op
        .regions()
        .iter()
        .flat_map(|&region| region_arguments(*op, region));
    arguments.try_for_each(|&argument| {
        require(op.ty(argument) == wanted, || PrivatizerArgumentType {
            at: op.span(),
            argument: op.module.value_span(argument),
            found: op.ty(argument),
            wanted,
        })
    })
}

fn regions_suit_kind(op: Private<'_>) -> Check {
    let at = op.span();
    let ty = op.variable_type().unwrap_or(declared(*op));
    if !op.is_in(SINCE_22) {
        privatizer_region(*op, op.alloc_region(), "alloc", 1, Some(ty))?;
    } else if is_present(*op, op.alloc_region()) {
        privatizer_region(*op, op.alloc_region(), "init", 2, Some(ty))?;
    }
    match (op.copies(), is_present(*op, op.copy_region())) {
        (false, true) => return fail(PrivateCopies { at }),
        (true, false) => return fail(FirstprivateLacksCopy { at, ty }),
        (true, true) => privatizer_region(*op, op.copy_region(), "copy", 2, Some(ty))?,
        (false, false) => {}
    }
    if is_present(*op, op.dealloc_region()) {
        privatizer_region(*op, op.dealloc_region(), "dealloc", 1, None)?;
    }
    Ok(())
}

fn privatizer_region(
    op: Op<'_>,
    region: Region,
    name: &'static str,
    expected: usize,
    yielded: Option<Type>,
) -> Check {
    let found = region_arguments(op, region).len();
    require(found == expected, || PrivatizerArgumentCount {
        at: op.span(),
        arguments: argument_spans(op, region),
        region: name,
        expected,
        found,
        ty: declared(op),
    })?;
    for exit in terminators(op, region).filter(|last| last.successors().is_empty()) {
        let (at, values) = (exit.span(), exit.operands());
        require(exit.is(Yield::DEF), || PrivatizerExit { at })?;
        match yielded {
            None => require(values.is_empty(), || DeallocYields { at })?,
            Some(ty) => require(has_types(op, values, &[ty]), || {
                let types: Vec<_> = values
                    .iter()
                    .map(|&value| format!("'{}'", op.ty(value)))
                    .collect();
                let found = if types.is_empty() {
                    "None".to_owned()
                } else {
                    types.join(", ")
                };
                PrivatizerYield {
                    at,
                    declaration: op.span(),
                    ty,
                    found,
                }
            })?,
        }
    }
    Ok(())
}

crate::diagnostics! {
    /// The `alloc`, `init` and `combiner` regions of a reduction each yield one value of its type.
    error O0701 ReductionYield { at: Span, terminator: Span, region: &'static str, ty: Type }
        message "op expects {region} region to yield a value of the reduction type"
        at at
        label terminator "this yields something else"
        help "write `omp.yield(%value : {ty})`"
        wrong (reduction!("init { ^entry(%x: i32): omp.yield }", yielding!("combiner", "%y: i32")))
        right (reduction!(yielding!("init"), yielding!("combiner", "%y: i32")))

    /// Every reduction says how to start a partial result and how to join two.
    error O0702 ReductionRegionEmpty { at: Span, region: &'static str, keyword: &'static str }
        message "op expects non-empty {region} region"
        at at
        help "give `{keyword}` a block that yields a value"
        wrong (reduction!("init {}", yielding!("combiner", "%y: i32")))
        right (reduction!(yielding!("init"), yielding!("combiner", "%y: i32")))

    /// `init` is given the original value, and then the storage that `alloc` yields.
    error O0703 InitializerNeedsStorage { at: Span, ty: Type }
        message "op expects two arguments to the initializer region when an allocation region is used"
        at at
        help "begin `init` with `^entry(%original: {ty}, %storage: {ty}):`"
        wrong (reduction!(yielding!("alloc"), yielding!("init"), yielding!("combiner", "%y: i32")))
        right (reduction!(yielding!("alloc"), yielding!("init", "%y: i32"), yielding!("combiner", "%y: i32")))

    /// The second argument of `init` is the storage that `alloc` yields, so it needs that region.
    error O0704 InitializerHasNoStorage { at: Span, second: Span }
        message "op expects one argument to the initializer region when no allocation region is used"
        at at
        label second "nothing provides this"
        help "remove the second argument, or add an `alloc` region"
        wrong (reduction!(yielding!("init", "%y: i32"), yielding!("combiner", "%y: i32")))
        right (reduction!(yielding!("init"), yielding!("combiner", "%y: i32")))

    /// `init` is given the original value, and also the storage from `alloc` if there is one.
    error O0705 InitializerArgumentCount { at: Span, found: usize, ty: Type }
        message "op expects one or two arguments to the initializer region"
        at at "`init` takes {found}"
        help "begin `init` with `^entry(%original: {ty}):`"
        wrong (reduction!("init { omp.yield }", yielding!("combiner", "%y: i32")))
        right (reduction!(yielding!("init"), yielding!("combiner", "%y: i32")))

    /// The arguments of `init` have the reduction's type.
    error O0706 InitializerArgumentType { at: Span, argument: Span, found: Type, ty: Type }
        message "op expects initializer region argument to match the reduction type"
        at at
        label argument "this has type `{found}`"
        help "give it type `{ty}`"
        wrong (reduction!("init { ^entry(%x: f32): omp.yield }", yielding!("combiner", "%y: i32")))
        right (reduction!(yielding!("init"), yielding!("combiner", "%y: i32")))

    /// `combiner` is given two partial results.
    error O0707 CombinerArguments { at: Span, arguments: Vec<Span>, ty: Type }
        message "op expects reduction region with two arguments of the reduction type"
        at at
        label arguments "an argument of `combiner`"
        help "begin `combiner` with `^entry(%left: {ty}, %right: {ty}):`"
        wrong (reduction!(yielding!("init"), yielding!("combiner")))
        right (reduction!(yielding!("init"), yielding!("combiner", "%y: i32")))

    /// `atomic` is given the address of the shared result and that of a partial one.
    error O0708 AtomicCombinerArguments { at: Span, arguments: Vec<Span> }
        message "op expects atomic reduction region with two arguments of the same type"
        at at
        label arguments "an argument of `atomic`"
        help "begin `atomic` with `^entry(%shared: !llvm.ptr, %partial: !llvm.ptr):`"
        wrong (reduction!(yielding!("init"), yielding!("combiner", "%y: i32"), "atomic { ^entry(%x: !llvm.ptr): omp.yield }"))
        right (reduction!(yielding!("init"), yielding!("combiner", "%y: i32"), "atomic { ^entry(%x: !llvm.ptr, %y: !llvm.ptr): omp.yield }"))

    /// `atomic` works on the addresses of values of the reduction's type, and not on the values.
    error O0709 AtomicCombinerType { at: Span, arguments: Vec<Span>, ty: Type }
        message "op expects atomic reduction region arguments to be accumulators containing the reduction type"
        at at
        label arguments "this does not point at `{ty}`"
        help "give both arguments type `!llvm.ptr`, or a memref of `{ty}`"
        wrong (reduction!(yielding!("init"), yielding!("combiner", "%y: i32"), yielding!("atomic", "%y: i32")))
        right (reduction!(yielding!("init"), yielding!("combiner", "%y: i32"), "atomic { ^entry(%x: memref<i32>, %y: memref<i32>): omp.yield }"))

    /// `cleanup` is given the partial result that it frees.
    error O0710 CleanupArguments { at: Span, arguments: Vec<Span>, ty: Type }
        message "op expects cleanup region with one argument of the reduction type"
        at at
        label arguments "an argument of `cleanup`"
        help "begin `cleanup` with `^entry(%partial: {ty}):`"
        wrong (reduction!(yielding!("init"), yielding!("combiner", "%y: i32"), "cleanup { omp.yield }"))
        right (reduction!(yielding!("init"), yielding!("combiner", "%y: i32"), "cleanup { ^entry(%x: i32): omp.yield }"))

    /// A `private` copy starts with no value, so nothing is copied into it.
    error O0711 PrivateCopies { at: Span }
        message "`private` clauses require only an `alloc` region."
        in SINCE_22 "`private` clauses do not require a `copy` region."
        at at "has a `copy` region"
        help "remove `copy`, or write `{{type = firstprivate}}`"
        wrong (privatizer!("private", yielding!("alloc"), yielding!("copy", "%y: i32")))
        right (privatizer!("firstprivate", yielding!("alloc"), yielding!("copy", "%y: i32")))

    /// A `firstprivate` copy starts with the original's value, which the `copy` region gives it.
    error O0712 FirstprivateLacksCopy { at: Span, ty: Type }
        message "`firstprivate` clauses require both `alloc` and `copy` regions."
        in SINCE_22 "`firstprivate` clauses require at least a `copy` region."
        at at "has no `copy` region"
        help "add `copy {{ ^entry(%original: {ty}, %own: {ty}): ... }}`, or write `{{type = private}}`"
        wrong (privatizer!("firstprivate", yielding!("alloc")))
        right (privatizer!("private", yielding!("alloc")))

    /// `alloc` is given the original, `copy` the original and then the copy, and `dealloc` the copy.
    error O0713 PrivatizerArgumentCount { at: Span, arguments: Vec<Span>, region: &'static str, expected: usize, found: usize, ty: Type }
        message "`{region}`: expected {expected} region arguments, got: {found}"
        at at
        label arguments "an argument of `{region}`"
        help "give `{region}` {expected} argument(s) of type `{ty}`"
        wrong (privatizer!("private", yielding!("alloc", "%y: i32")))
        right (privatizer!("private", yielding!("alloc")))

    /// The regions of a privatizer are left by `omp.yield` alone.
    error O0714 PrivatizerExit { at: Span }
        message "expected exit block terminator to be an `omp.yield` op."
        at at
        help "write `omp.yield` here"
        wrong (privatizer!("private", "alloc { ^entry(%x: i32): omp.terminator }"))
        right (privatizer!("private", yielding!("alloc")))

    /// `alloc` and `copy` yield the thread's copy, which has the declared type.
    error O0715 PrivatizerYield { at: Span, declaration: Span, ty: Type, found: String }
        message "Invalid yielded value. Expected type: '{ty}', got: {found}"
        at at
        label declaration "declared for `{ty}`"
        help "write `omp.yield(%own : {ty})`"
        wrong (privatizer!("private", "alloc { ^entry(%x: i32): omp.yield }"))
        right (privatizer!("private", yielding!("alloc")))

    /// Nothing is left of a copy after `dealloc`.
    error O0716 DeallocYields { at: Span }
        message "Did not expect any values to be yielded."
        at at
        help "write a plain `omp.yield`"
        wrong (privatizer!("private", yielding!("alloc"), yielding!("dealloc")))
        right (privatizer!("private", yielding!("alloc"), "dealloc { ^entry(%x: i32): omp.yield }"))

    /// Each region of a privatizer is given the original or the copy, which have one type.
    error O0717 PrivatizerArgumentType { at: Span, argument: Span, found: Type, wanted: Type }
        message "Region argument type mismatch: got '{found}' expected '{wanted}'."
        at at
        label argument "this has type `{found}`"
        help "give it the type of the first argument, `{wanted}`"
        wrong (in_22!(privatizer!("private", yielding!("init", "%y: f32"))))
        right (in_22!(privatizer!("private", yielding!("init", "%y: i32"))))
}
