//! What lowering finds once it knows the bounds.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// Every access to an input or output is proved to be inside it, or checked on entry. That
    /// takes limits on the coordinate, which a 32-bit value read from memory does not have.
    error B0001 BufferUnbounded { buffer: String, dimension: usize, side: &'static str, at: Span, cause: Span }
        class Algorithm
        message "the coordinate in dimension {dimension} of `{buffer}` has {side}"
        at at "this could be outside `{buffer}`"
        label cause "this can be any value of its type"
        help "limit it with `clamp(..., 0, {buffer}.extent({dimension}) - 1)`, or read through a boundary condition such as `repeat_edge({buffer})`"
        wrong "pipeline p { input a: i32[n]; output out: i32[n]; out(x) = a(a(x)) }"
        right "pipeline p { input a: i32[n]; output out: i32[n]; out(x) = a(clamp(a(x), 0, n - 1)) }"

    /// A func that is not inlined is computed over a box that holds every coordinate at which it
    /// is read or updated. A coordinate without limits would need an infinite box.
    error B0002 FuncUnbounded { func: String, variable: String, side: &'static str, at: Span, cause: Span, stored: Span }
        message "the coordinate `{variable}` of `{func}` has {side}"
        at at "so no storage can hold `{func}`"
        label cause "this can be any value of its type"
        label stored "`{func}` is stored, not inlined"
        help "limit the coordinate with `clamp`, cast it to a narrow type, or give the float params in it a range"
        wrong "pipeline p { input a: i32[n]; output out: i32[4]; domain r = 0..n; func f(v) = 0; f(a(r)) += 1; out(v) = f(v) }"
        right "pipeline p { input a: i32[n]; output out: i32[4]; domain r = 0..n; func f(v) = 0; f(clamp(a(r), 0, 3)) += 1; out(v) = f(v) }"

    /// A func that a schedule leaves alone is copied into each place that calls it. Along a chain
    /// of funcs that each call the one before several times, the copies multiply.
    error B0003 InliningExplodes { func: String, copied: String, copies: usize, cut: String, at: Span, origin: Span }
        message "inlining makes `{func}` too large to compile"
        at at "everything it calls is substituted here"
        label origin "`{copied}` is copied at least {copies} times"
        help "store a func along the way, as with `{cut}.compute_root()`, or use `--schedule auto`"
        wrong "pipeline p { output out: i32[8]; func f[0](x) = x; for j in 1..20 { func f[j](x) = f[j - 1](2 * x) + f[j - 1](2 * x + 1) }; out(x) = f[19](x); schedule s {} }"
        right "pipeline p { output out: i32[8]; func f[0](x) = x; for j in 1..20 { func f[j](x) = f[j - 1](2 * x) + f[j - 1](2 * x + 1) }; out(x) = f[19](x); schedule s { for j in [5, 10, 15] { f[j].compute_root() } } }"

    /// Neighbouring points of a stencil read mostly the same values. A stored func computes each of
    /// those once, and an inlined one computes them again for every point, at each link of a chain.
    warning B0006 InliningRepeatsWork { func: String, funcs: usize, total: usize, copied: String, copies: usize, cut: String, at: Span, origin: Span }
        message "each point of `{func}` computes {total} points of the {funcs} funcs that are inlined into it"
        at at "everything it calls is substituted here"
        label origin "`{copied}` is computed {copies} times"
        help "store funcs along the way, as with `{cut}.compute_root()`, or use `--schedule auto`"
        wrong "pipeline p { output out: i32[8]; func f[0](x) = x * x; for j in 1..120 { func f[j](x) = f[j - 1](x - 1) + f[j - 1](x + 1) }; out(x) = f[119](x); schedule s {} }"
        right "pipeline p { output out: i32[8]; func f[0](x) = x * x; for j in 1..120 { func f[j](x) = f[j - 1](x - 1) + f[j - 1](x + 1) }; out(x) = f[119](x); schedule s { for j in 0..120 { f[j].compute_root() } } }"

    /// The storage of one func is addressed with 32 bits. This is reported at compile time when
    /// the extents are constant, and otherwise when the func is about to be allocated.
    error B0004 FuncTooLarge { func: String, shape: String, limit: i64, at: Span }
        message "`{func}` needs more than {limit} elements of storage"
        at at "its extents here are {shape}"
        help "compute it in an inner loop with `compute_at`, so that only a part exists at a time"
        wrong "pipeline p { output out: u8[2, 2]; func f(x, y) = u8(x + y); out(x, y) = f(x * 65536, y * 65536); schedule s { f.compute_root() } }"
        right "pipeline p { output out: u8[2, 2]; func f(x, y) = u8(x + y); out(x, y) = f(x * 65536, y * 65536); schedule s { f.compute_at(out, y) } }"

    /// `bound` fixes the region that is computed, so it must hold all that the consumers need.
    /// This is reported at compile time when it is certain, and otherwise on entry.
    error B0005 BoundTooSmall { func: String, variable: String, needed: String, bound: String, at: Span }
        message "`{func}` is needed at `{variable}` in {needed}, outside its bound {bound}"
        at at "the bound is set here"
        help "widen the bound, or remove it; its arguments are the start and the size"
        wrong "pipeline p { output out: i32[8]; func f(x) = x; out(x) = f(x + 1); schedule s { f.compute_root().bound(x, 0, 8) } }"
        right "pipeline p { output out: i32[8]; func f(x) = x; out(x) = f(x + 1); schedule s { f.compute_root().bound(x, 1, 8) } }"

    /// `bound_extent` fixes how many points are computed at a time, and `bound_storage` how many
    /// are stored. This is reported at compile time when it is certain, and otherwise when it happens.
    error B0007 ExtentTooSmall { func: String, variable: String, needed: String, size: String, at: Span }
        message "`{func}` needs {needed} points along `{variable}`, but its bound is {size}"
        at at "the bound is set here"
        help "raise the bound, or compute `{func}` in a loop that needs less of it"
        wrong "pipeline p { output out: i32[8]; func f(x) = x; out(x) = f(x) + f(x + 2); schedule s { f.compute_at(out, x).bound_storage(x, 2) } }"
        right "pipeline p { output out: i32[8]; func f(x) = x; out(x) = f(x) + f(x + 2); schedule s { f.compute_at(out, x).bound_storage(x, 3) } }"

    /// Partitioning peels off the iterations in which a clamp, a boundary condition or a tail acts.
    error S0912 NothingToPartition { variable: String, at: Span }
        message "cannot partition `{variable}`: no clamp or guard depends on that loop"
        at at "a partition is demanded here"
        help "remove the directive, or name the loop that the boundary condition follows"
        wrong "pipeline p { input a: u8[n]; output out: u8[n]; out(x) = a(x); schedule s { out.partition(x, always) } }"
        right "pipeline p { input a: u8[n]; output out: u8[n]; out(x) = a(max(x - 1, 0)); schedule s { out.partition(x, always) } }"

    /// A prefetch brings stored values into the cache before a loop accesses them.
    warning S0913 NothingToPrefetch { array: String, reason: &'static str, at: Span }
        message "there is nothing of `{array}` to prefetch: {reason}"
        at at "this has no effect"
        help "prefetch an input, or a func that is stored outside the loop"
        wrong "pipeline p { input a: u8[n]; output out: u8[n]; func f(x) = a(x); out(x) = f(x); schedule s { out.prefetch(f, x, x, 64) } }"
        right "pipeline p { input a: u8[n]; output out: u8[n]; func f(x) = a(x); out(x) = f(x); schedule s { out.prefetch(a, x, x, 64) } }"

    /// Vectorizing and unrolling write out each iteration, so the loop needs a length, or at
    /// least a limit on it, that is known at compile time.
    error S0901 ExtentNotConstant { directive: &'static str, func: String, variable: String, extent: String, advice: String, at: Span, origin: Span }
        message "cannot {directive} `{variable}` of `{func}`: its extent is not constant"
        at at "this needs a constant number of iterations"
        label origin "`{variable}` runs for `{extent}` iterations"
        help "{advice}"
        wrong "pipeline p { input a: u8[n]; output out: u8[n]; out(x) = a(x); schedule s { out.vectorize(x) } }"
        right "pipeline p { input a: u8[n]; output out: u8[n]; out(x) = a(x); schedule s { out.vectorize(x, 8) } }"

    /// Every lane or copy takes code, and past a few hundred they only slow the loop down.
    error S0902 ExpansionTooLarge { directive: &'static str, func: String, variable: String, extent: String, limit: i128, advice: String, at: Span }
        message "cannot {directive} `{variable}` of `{func}`: {extent} iterations are more than {limit}"
        at at "each iteration would be written out"
        help "{advice}"
        wrong "pipeline p { output out: i32[100000]; out(x) = x; schedule s { out.unroll(x) } }"
        right "pipeline p { output out: i32[100000]; out(x) = x; schedule s { out.unroll(x, 4) } }"

    /// The factors of nested unrolled and vectorized loops multiply.
    error S0903 CodeTooLarge { at: Span }
        message "unrolling and vectorizing make too much code"
        at at "the limit is passed here"
        help "use smaller factors here, or on the loops around this one"
        wrong "pipeline p { output out: i32[64, 64]; out(x, y) = x + y; schedule s { out.vectorize(x).vectorize(y) } }"
        right "pipeline p { output out: i32[64, 64]; out(x, y) = x + y; schedule s { out.vectorize(x) } }"

    /// All lanes of a vector run the same loops. That is impossible when a loop inside the
    /// vectorized one has a length that depends on the lane, so the loop runs one point at a time.
    warning S0904 NotVectorized { variable: String, at: Span }
        message "`{variable}` is not vectorized, since its lanes would run different loops"
        at at "this runs as a serial loop"
        help "reorder the loops so that `{variable}` is innermost"
        wrong "pipeline p { input a: u8[n]; output out: u8[n]; out(x) = a(x); schedule s { out.split(x, xo, xi, 8).reorder(xo, xi).vectorize(xi).parallel(xo) } }"
        right "pipeline p { input a: u8[n]; output out: u8[n]; out(x) = a(x); schedule s { out.split(x, xo, xi, 8).vectorize(xi) } }"

    /// Folded storage is a ring, which must hold all that one iteration uses. This is reported at
    /// compile time when it is certain, and otherwise when the window grows too large.
    error S0905 FoldTooSmall { func: String, variable: String, factor: i64, window: String, at: Span, read: Span }
        message "`{func}` is folded to {factor} along `{variable}`, but {window} are needed at once"
        at at "this is too small"
        label read "the window spans the reads of `{func}`, such as this one"
        help "fold it to at least {window}"
        wrong "pipeline p { output out: i32[9]; func f(x) = x; out(x) = f(x) + f(x + 2); schedule s { f.store_root().compute_at(out, x).fold_storage(x, 2) } }"
        right "pipeline p { output out: i32[9]; func f(x) = x; out(x) = f(x) + f(x + 2); schedule s { f.store_root().compute_at(out, x).fold_storage(x, 4) } }"

    /// Folding saves memory only where a loop between the store and compute levels moves a window
    /// along the dimension.
    error S0906 FoldDoesNotSlide { func: String, variable: String, reason: &'static str, advice: String, at: Span }
        message "cannot fold `{func}` along `{variable}`: {reason}"
        at at "there is nothing to fold"
        help "{advice}"
        wrong "pipeline p { output out: i32[9]; func f(x) = x; out(x) = f(x) + f(x + 2); schedule s { f.compute_at(out, x).fold_storage(x, 4) } }"
        right "pipeline p { output out: i32[9]; func f(x) = x; out(x) = f(x) + f(x + 2); schedule s { f.store_root().compute_at(out, x).fold_storage(x, 4) } }"

    /// A sliding window's storage is normally folded into a ring. A vector that crosses the ring's
    /// seam must be gathered lane by lane, so a vectorized dimension is left unfolded.
    warning S0907 FoldSkipped { func: String, variable: String, factor: i64, at: Span, vectorized: Span }
        message "`{func}` slides along `{variable}`, but its storage is not folded"
        at at "all of it is stored here"
        label vectorized "`{variable}` is accessed by vectors"
        help "to fold it anyway, add `{func}.fold_storage({variable}, {factor})`"
        wrong "pipeline p { output out: i32[99]; func f(x) = x; out(x) = f(x) + f(x + 2); schedule s { f.store_root().compute_at(out, x).vectorize(x, 2) } }"
        right "pipeline p { output out: i32[99]; func f(x) = x; out(x) = f(x) + f(x + 2); schedule s { f.store_root().compute_at(out, x) } }"

    /// A pipeline runs on its caller's stack, and keeps at most 128 KiB there.
    error S0908 DoesNotFitStack { func: String, problem: String, at: Span }
        message "`{func}` cannot be kept on the stack: {problem}"
        at at "its memory is chosen here"
        help "compute it in an inner loop, or remove `store_in`"
        wrong "pipeline p { input a: u8[200000]; output out: u8[200000]; func f(x) = a(x); out(x) = f(x); schedule s { f.compute_root().store_in(stack) } }"
        right "pipeline p { input a: u8[200000]; output out: u8[200000]; func f(x) = a(x); out(x) = f(x); schedule s { f.compute_at(out, x).store_in(stack) } }"

    /// Each `compute_at` on a loop of another func nests that func's loops one level deeper.
    error S0909 NestTooDeep { limit: usize, at: Span }
        message "the loops are nested more than {limit} deep"
        at at "the limit is passed here"
        help "compute some of the funcs at the root, or at a loop that they share"
        wrong "pipeline p { output out: i32[8]; func f[0](x) = x; for j in 1..300 { func f[j](x) = f[j - 1](x) + 1 }; out(x) = f[299](x); schedule s { f[299].compute_root(); for j in 0..299 { f[j].compute_at(f[j + 1], x) } } }"
        right "pipeline p { output out: i32[8]; func f[0](x) = x; for j in 1..300 { func f[j](x) = f[j - 1](x) + 1 }; out(x) = f[299](x); schedule s { for j in 0..300 { f[j].compute_root() } } }"

    /// Conditions are tried in order, on values that have passed the checks on entry.
    warning S0911 SpecializationUnreachable { at: Span, earlier: Option<Span> }
        message "this specialization can never run"
        at at "this is never the first condition to hold"
        label earlier "this one holds whenever that does"
        help "put narrower conditions first, and check this one against the declared ranges and shapes"
        wrong "pipeline p { param k: i32 = 1 in 0..=4; output out: i32[8]; out(x) = k; schedule s { out.specialize(k > 9).vectorize(x) } }"
        right "pipeline p { param k: i32 = 1 in 0..=4; output out: i32[8]; out(x) = k; schedule s { out.specialize(k > 2).vectorize(x) } }"

    /// Pipelines, extern functions and extern stages share the symbols of C, where a name has one type.
    error N0013 SymbolConflict { symbol: String, problem: &'static str, role: &'static str, at: Span, other: Span }
        message "`{symbol}` {problem}"
        at at "the extern function"
        label other "{role}"
        help "give each C function a name of its own"
        wrong "pipeline p { output out: f32[3]; extern out(x) = p(1) }"
        right "pipeline p { output out: f32[3]; extern out(x) = fill(1) }"

    /// Compiled code calls its runtime by names that start with `sylvite_`, so no pipeline, extern
    /// function or extern stage may have one.
    error N0030 ReservedSymbol { symbol: String, at: Span }
        message "`{symbol}` is reserved for the runtime"
        at at
        help "choose a name that does not start with `sylvite_`"
        wrong "pipeline p { output out: f32[3]; extern out(x) = sylvite_alloc(1) }"
        right "pipeline p { output out: f32[3]; extern out(x) = fill(1) }"

    /// A specialization copies its stage, with every func that is computed inside it. If those are
    /// specialized too, the copies double at each level.
    error S0910 SpecializationsMultiply { limit: usize, at: Span }
        message "nested specializations make more than {limit} copies of the code"
        at at "this is compiled again inside each specialization around it"
        help "specialize only the outermost func, which covers all that is computed inside it"
        wrong "pipeline p { input a: u8[n]; output out: u8[n]; func f[0](x) = a(x); for j in 1..=12 { func f[j](x) = f[j - 1](x) }; out(x) = f[12](x); schedule s { f[12].compute_root(); for j in 0..12 { f[j].compute_at(f[j + 1], x).specialize(n > j) } } }"
        right "pipeline p { input a: u8[n]; output out: u8[n]; func f[0](x) = a(x); for j in 1..=12 { func f[j](x) = f[j - 1](x) }; out(x) = f[12](x); schedule s { f[12].compute_root().specialize(n > 12); for j in 0..12 { f[j].compute_at(f[j + 1], x) } } }"
}
