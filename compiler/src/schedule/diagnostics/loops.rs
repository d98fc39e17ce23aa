//! Mistakes in naming and reshaping loops.

use sylvite_verifier::diag::Span;

use crate::suggest::Hint;

sylvite_verifier::diagnostics! {
    /// A stage starts with a loop for each variable on the left of its definition and each axis of
    /// its domain. Directives such as `split` replace them with others.
    error S0201 LoopUnknown {
        name: String, stage: String, loops: String, owner: String, suggestion: Hint, at: Span,
    }
        class Spelling
        message "`{stage}` has no loop `{name}`"
        at at
        help "{suggestion}"
        help "{owner}"
        help "its loops here, innermost first: {loops}"
        fix at suggestion
        wrong (stencil!("out.parallel(z)"))
        right (stencil!("out.parallel(y)"))

    /// `split`, `tile`, `fuse`, `rename` and `rfactor` replace loops. Later directives use the new
    /// names.
    error S0202 LoopConsumed {
        name: String, stage: String, directive: &'static str, successors: String, loops: String, at: Span,
        consumed: Span,
    }
        class Spelling
        message "`{stage}` no longer has a loop `{name}`"
        at at
        label consumed "`{directive}` replaced it with {successors}"
        help "its loops here, innermost first: {loops}"
        wrong (stencil!("out.split(y, yo, yi, 8).parallel(y)"))
        right (stencil!("out.split(y, yo, yi, 8).parallel(yo)"))

    /// An update has one loop for each axis of its domain. The domain's own name stands for a loop
    /// only when it has one axis.
    error S0203 DomainAsLoop { name: String, axes: String, at: Span, declared: Span }
        message "the domain `{name}` has several axes, so it is not one loop"
        at at
        label declared "declared here"
        help "name one of {axes}, or `fuse` them into one loop"
        wrong (total!("sums.update(0).unroll(r, 2)"))
        right (total!("sums.update(0).unroll(r.x, 2)"))

    /// The loops of a stage have different names. A new loop may reuse the name of the one that it
    /// replaces.
    error S0204 LoopNameTaken {
        name: String, stage: String, fresh: String, at: Span, earlier: Span,
    }
        class Spelling
        message "`{stage}` already has a loop `{name}`"
        at at
        label earlier "that loop comes from here"
        help "choose a new name, such as `{fresh}`"
        fix at fresh
        wrong (stencil!("out.split(x, y, xi, 8)"))
        right (stencil!("out.split(x, xo, xi, 8)"))

    /// There is a limit, far above real use, on how often one stage's loops are split and fused.
    error S0205 TooManyLoops { stage: String, limit: usize, at: Span }
        message "`{stage}` would have had more than {limit} loop variables"
        at at
        help "split and fuse it less often"
        wrong (stencil!("for i in 0..99 { out.unroll(x, 1) }"))
        right (stencil!("out.unroll(x, 4)"))

    /// Extra or repeated iterations of a reduction would change its result, so its last slice is
    /// always guarded.
    error S0206 TailOnReduction { name: String, at: Span }
        message "the reduction loop `{name}` takes only a guarded tail"
        at at "this would run extra iterations"
        help "write `guard`, or leave the tail out"
        wrong (total!("sums.update(0).unroll(r.x, 4, round_up)"))
        right (total!("sums.update(0).unroll(r.x, 4, guard)"))

    /// An update builds on the value before it, so no point may be visited twice. `shift_inwards`
    /// overlaps the last two slices, and `round_up` within a slice runs on into the next.
    error S0207 TailRepeatsUpdate {
        name: String, stage: String, at: Span, first_split: Option<Span>,
    }
        message "this tail on `{name}` would apply `{stage}` twice to some points"
        at at
        label first_split "`{name}` runs within the slices of this split"
        help "write `guard`, or choose a factor that divides a constant extent"
        wrong (total!("sums.update(0).vectorize(v, 8, shift_inwards)"))
        right (total!("sums.update(0).vectorize(v, 8, guard)"))

    /// A fused loop takes the kind of whichever loop has one. It cannot take two.
    error S0208 FuseKindsDiffer { at: Span, inner: Option<Span>, outer: Option<Span> }
        message "cannot fuse loops of different kinds"
        at at
        label inner "the inner loop's kind is set here"
        label outer "the outer loop's kind is set here"
        help "fuse first, then set the kind of the result"
        wrong (stencil!("out.parallel(y).unroll(x).fuse(x, y, xy)"))
        right (stencil!("out.fuse(x, y, xy).parallel(xy)"))

    /// `bound`, `align_bounds` and the storage directives describe the func's region, so they take
    /// the variables of its definition, whatever its loops have become.
    error S0209 DimensionUnknown {
        name: String, func: String, dimensions: String, suggestion: Hint, at: Span,
        made: Option<Span>,
    }
        class Spelling
        message "`{name}` is not a dimension of `{func}`"
        at at
        label made "this is only a loop; the directive takes the func's original variables"
        help "{suggestion}"
        help "its dimensions are {dimensions}"
        fix at suggestion
        wrong (stencil!("rows.compute_root().split(x, xo, xi, 8).align_storage(xi, 8)"))
        right (stencil!("rows.compute_root().split(x, xo, xi, 8).align_storage(x, 8)"))

        /// A prefetch stands in the loop `at`, and looks ahead along the loop `from`. So `from` must
    /// have a value there: it is `at` itself, or a loop around it.
    error S0240 PrefetchFromInside { name: String, from: String, loops: String, at: Span, placed: Span }
        message "a prefetch at `{name}` cannot look ahead along `{from}`, which is inside that loop"
        at at
        label placed "the prefetch is placed here"
        help "the loops, innermost first: {loops}"
        wrong (stencil!("out.prefetch(image, y, x, 2)"))
        right (stencil!("out.prefetch(image, x, y, 2)"))

    /// A prefetch is one instruction of the host for each cache line, whatever the lanes.
    error S0241 PrefetchMisplaced { name: String, around: &'static str, at: Span, cause: Option<Span> }
        message "cannot prefetch at `{name}`, which is at or inside {around}"
        at at
        label cause "this makes it one"
        help "prefetch at a loop further out"
        wrong (stencil!("out.split(x, xo, xi, 8).vectorize(xi).prefetch(image, xi, y)"))
        right (stencil!("out.split(x, xo, xi, 8).vectorize(xi).prefetch(image, xo, y)"))

/// Each iteration around an extern stage is one call of a C function.
    error S0210 ExternLoopKind { name: &'static str, func: String, at: Span, call: Span }
        message "cannot `{name}` a loop of the extern stage `{func}`"
        at at
        label call "its values come from this call"
        help "only serial and parallel loops can surround the call"
        wrong (foreign!("halves.compute_root(); sorted.vectorize(x, 4)"))
        right (foreign!("halves.compute_root(); sorted.parallel(y)"))

    /// The extern function covers every dimension that is not made `serial` or `parallel`, and the
    /// inner half of each split. Those must be innermost.
    error S0211 ExternLoopOrder {
        func: String, inner: String, foreign: String, at: Span, call: Span,
    }
        message "the loop `{inner}` of `{func}` lies inside `{foreign}`, which the extern function covers"
        at at
        label call "the function is called here"
        help "`reorder` so that `{foreign}` is inside `{inner}`"
        wrong (foreign!("halves.compute_root(); sorted.parallel(x)"))
        right (foreign!("halves.compute_root(); sorted.reorder(y, x).parallel(x)"))
}
