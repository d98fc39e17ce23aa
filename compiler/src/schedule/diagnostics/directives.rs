//! Directives that do not suit what they are applied to.

use sylvite_verifier::diag::Span;

use crate::suggest::Hint;

sylvite_verifier::diagnostics! {
    /// A schedule acts on the pipeline's funcs, outputs and inputs, and on what its own `let`s
    /// name.
    error S0101 SubjectUnknown { name: String, suggestion: Hint, at: Span }
        class Spelling
        message "there is no func called `{name}`"
        at at "not declared"
        help "{suggestion}"
        fix at suggestion
        wrong (stencil!("row.compute_root()"))
        right (stencil!("rows.compute_root()"))

    /// The loops or dimensions in one directive are all different, and so are the new names that it
    /// gives.
    error S0107 NameRepeated {
        directive: &'static str, name: String, suggestion: Hint, at: Span, first: Span,
    }
        class Spelling
        message "`{directive}` names `{name}` twice"
        at at "named again here"
        label first "first named here"
        help "{suggestion}"
        fix at suggestion
        wrong (stencil!("out.reorder(x, x)"))
        right (stencil!("out.reorder(y, x)"))

    /// A schedule's `let` names a stage or a new func. It cannot take the name of a func or an
    /// input.
    error S0109 BindingTaken { name: String, at: Span, earlier: Option<Span> }
        message "`{name}` is already declared"
        at at
        label earlier "declared here"
        help "choose another name"
        wrong (stencil!("let rows = image.in()"))
        right (stencil!("let copy = image.in()"))

    /// An input belongs to the caller and is never computed. A wrapper is a func that copies it,
    /// and can be scheduled like any other.
    error S0110 InputScheduled { input: String, at: Span }
        message "the input `{input}` has no loops or storage to schedule"
        at at
        help "schedule a copy of it: `{input}.in()`"
        wrong (stencil!("image.compute_root()"))
        right (stencil!("image.in().compute_root()"))

    /// All the definitions and specializations of a func share one compute level and one buffer.
    error S0111 NotAStageDirective { name: &'static str, func: String, at: Span }
        message "`{name}` applies to the whole of `{func}`, not to one stage or specialization"
        at at
        help "write `{func}.{name}(...)` as a statement of its own"
        wrong (total!("sums.update(0).compute_root()"))
        right (total!("sums.compute_root()"))

    /// When two directives set the same thing, the later one holds, and the earlier one does
    /// nothing.
    warning S0112 DirectiveOverridden { name: &'static str, at: Span, earlier: Span }
        message "`{name}` overrides an earlier directive"
        at at
        label earlier "so this has no effect"
        help "remove one of them"
        wrong (stencil!("rows.compute_root().compute_at(out, y)"))
        right (stencil!("rows.compute_at(out, y)"))

    /// `update(0)` is a func's second definition, `update(1)` its third, and so on. The func's own
    /// name stands for the first.
    error S0113 UpdateUnknown {
        func: String, index: i32, existing: String, at: Span, definitions: Vec<Span>,
    }
        class Spelling
        message "`{func}` has no update {index}"
        at at "it has {existing}"
        label definitions "a definition of `{func}`"
        help "an inline reduction such as `sum` is no update; to schedule its loops, write `func f(x) = 0` and `f(x) += ...`"
        wrong (total!("sums.update(1).unroll(r.x, 2)"))
        right (total!("sums.update(0).unroll(r.x, 2)"))

    /// Each definition of a func has its own loops. A directive on the func itself changes only the
    /// first, and the updates usually do most of the work.
    warning S0114 UpdateUnscheduled { stage: String, at: Span, scheduled: Span }
        message "`{stage}` is not scheduled, though another stage of its func is"
        at at
        label scheduled "this applies to one stage only"
        help "schedule `{stage}` too, or say that this is meant: `{stage}.unscheduled()`"
        wrong (total!("sums.compute_root().vectorize(v, 8)"))
        right (total!("sums.compute_root().vectorize(v, 8).update(0).unscheduled()"))

    /// `atomic` and `rfactor` regroup a reduction. A func's first definition is not one.
    error S0115 NeedsUpdate { name: &'static str, func: String, at: Span }
        message "`{name}` applies to an update, not to the first definition of `{func}`"
        at at
        help "choose the update first: `{func}.update(0).{name}(...)`"
        wrong (total!("sums.atomic()"))
        right (total!("sums.update(0).atomic()"))

    /// Only the funcs that an output depends on are computed.
    warning S0116 UnusedFuncScheduled { func: String, at: Span, declared: Span }
        message "this has no effect, as no output needs `{func}`"
        at at
        label declared "never used"
        help "remove the directive, or use the func"
        wrong (stencil!("rows.clone_in(out); rows.compute_root()"))
        right (stencil!("rows.clone_in(out).compute_root()"))

    /// `specialize_fail` stands for every case that is left, so it comes after all the
    /// specializations of its stage.
    error S0117 SpecializeAfterFail { at: Span, failure: Span }
        message "cannot specialize after `specialize_fail`"
        at at
        label failure "this ends the list of cases"
        help "move `specialize_fail` to the end"
        wrong (stencil!("out.specialize(width > 9); out.specialize_fail(\"no\"); out.specialize(width > 3)"))
        right (stencil!("out.specialize(width > 9); out.specialize(width > 3); out.specialize_fail(\"no\")"))

    /// `specialize_fail` refuses the cases that no specialization covers. Without one, every run
    /// would fail.
    error S0118 SpecializeFailAlone { stage: String, at: Span }
        message "`{stage}` has no specialization, so it would always fail"
        at at
        help "put `{stage}.specialize(condition)` first"
        wrong (stencil!("out.specialize_fail(\"too narrow\")"))
        right (stencil!("out.specialize(width > 7); out.specialize_fail(\"too narrow\")"))

    /// There is a limit, far above real use, on how deeply specializations nest.
    error S0130 SpecializeTooDeep { limit: usize, at: Span }
        message "specializations are nested more than {limit} deep"
        at at
        help "join the conditions with `&&`, or make each a statement of its own"
        wrong (stencil!("fn nest(s, n) = if n > 0 { nest(s.specialize(width > 99 - n), n - 1) }; nest(out, 70)"))
        right (stencil!("out.specialize(width > 9 && height > 9)"))

    /// `in` takes the consumers that are to read the wrapper, or no arguments for all of them.
    error S0119 WrapperListEmpty { source: String, consumers: String, at: Span }
        message "the list of consumers of `{source}` is empty"
        at at
        help "its consumers are {consumers}"
        help "`{source}.in()` wraps it for all of them"
        wrong (stencil!("rows.in([])"))
        right (stencil!("rows.in([out])"))

    /// A wrapper replaces the reads in the consumer's own definitions, not those of the funcs that
    /// it calls.
    error S0120 WrapperUnused { consumer: String, source: String, consumers: String, at: Span }
        message "`{consumer}` does not read `{source}` directly"
        at at
        help "the direct consumers of `{source}` are {consumers}"
        wrong (stencil!("image.in(out)"))
        right (stencil!("image.in(rows)"))

    /// A consumer reads a func through one wrapper. Asking again with the same consumers gives that
    /// wrapper.
    error S0121 WrapperTaken { consumer: String, source: String, at: Span, earlier: Span }
        message "`{consumer}` already has a wrapper of `{source}`, for another set of consumers"
        at at
        label earlier "made here"
        help "name the same consumers, or keep the wrapper with `let`"
        wrong (pair!("image.in(low, high); image.in(low)"))
        right (pair!("image.in(low, high)"))

    /// A specialization copies the directives that come before it. Later ones belong to the case in
    /// which no condition holds.
    warning S0122 DirectiveOnFailure { at: Span, failure: Span }
        message "this directive has no effect, since its case only fails"
        at at "no specialization has this"
        label failure "every other case ends here"
        help "move it before `specialize`, or chain it to a specialization"
        wrong (stencil!("out.specialize(width > 9); out.specialize_fail(\"no\"); out.parallel(y)"))
        right (stencil!("out.parallel(y); out.specialize(width > 9); out.specialize_fail(\"no\")"))
}
