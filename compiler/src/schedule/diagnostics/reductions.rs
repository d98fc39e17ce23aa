//! Schedules that would change the result of an update.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// The iterations of a parallel or vectorized loop run at once, so none may touch a point that
    /// another writes. An axis passes when it alone decides a coordinate of the point written, and
    /// the func reads itself only there or where nothing is written.
    error S0301 Race {
        name: String, stage: String, advice: String, at: Span, read: Option<Span>, write: Span,
    }
        class Legality
        message "the iterations of `{name}` in `{stage}` may race"
        at at "this runs them at once"
        label read "one may read here what another writes"
        label write "a point written here may be touched by another iteration"
        help "{advice}"
        wrong (total!("sums.update(0).parallel(r.y)"))
        right (total!("sums.update(0).rfactor(r.y, u).compute_root().update(0).parallel(u)"))

    /// A `where` clause that reads the func being updated depends on the iterations before it.
    error S0302 RaceInPredicate { name: String, stage: String, at: Span, read: Span, write: Span }
        class Legality
        message "the iterations of `{name}` in `{stage}` may race through the `where` clause"
        at at "this runs them at once"
        label read "one may test here what another writes"
        label write "written here"
        help "leave `{name}` serial, or test a func that is already complete"
        wrong (scan!("runs.update(0).parallel(r.x)"))
        right (scan!("runs.update(0).unroll(r.x, 2)"))

    /// A fused loop keeps the kind of its parts, and the dependences of both.
    error S0303 FuseInheritsKind { name: String, stage: String, at: Span, inherited: Span }
        class Legality
        message "the fused loop `{name}` of `{stage}` would run dependent iterations at once"
        at at "this takes in a reduction loop"
        label inherited "the result inherits this"
        help "keep the reduction loop apart from it"
        wrong (total!("sums.update(0).parallel(v).fuse(r.y, v, both)"))
        right (total!("sums.update(0).parallel(v)"))

    /// Two reduction loops can swap only when the result is the same bit for bit: when one of them
    /// never revisits a point, or when the update is an integer sum, product, minimum, maximum or
    /// bitwise fold. `fast_math` or `atomic` allows it for floats.
    error S0304 ReorderChangesResult {
        stage: String, inner: String, outer: String, advice: String, at: Span, other: Span,
        part: Span,
    }
        class Legality
        message "moving `{inner}` inside `{outer}` may change the result of `{stage}`"
        at at
        label other "this was inside it"
        label part "this depends on the order"
        help "{advice}"
        wrong (total!("sums.update(0).reorder(r.y, r.x)"))
        right (total!("sums.update(0).reorder(v, r.x, r.y)"))

    /// `fuse` moves its outer loop to just outside its inner one. Passing another reduction loop on
    /// the way reorders them.
    error S0305 FuseChangesOrder {
        stage: String, jumped: String, advice: String, at: Span, part: Span,
    }
        class Legality
        message "this `fuse` moves a loop past `{jumped}`, which may change the result of `{stage}`"
        at at
        label part "this depends on the order"
        help "{advice}"
        wrong (total!("sums.update(0).fuse(r.y, r.x, both)"))
        right (total!("sums.update(0).fuse(r.x, r.y, both)"))

    /// An atomic update reads and writes one point in one step. It cannot also choose that point
    /// from values that other threads are changing.
    error S0306 AtomicDestination { stage: String, at: Span, atomic: Span }
        class Legality
        message "the point that `{stage}` writes depends on its own func"
        at at "read here"
        label atomic "so it cannot be atomic"
        help "take the position from another func"
        wrong (chase!("out.update(0).atomic()"))
        right (chase!("out.update(0).unscheduled()"))

    /// Each element of an atomic update combines its own old value with something new, by `+`, `-`,
    /// `*`, `min`, `max`, `&` or `|`.
    error S0307 AtomicForm { stage: String, at: Span, part: Span }
        class Legality
        message "`{stage}` cannot be atomic"
        at at
        label part "this is not a plain fold into the point written"
        help "`rfactor` also takes `^`, `saturating_add` and selections such as argmin"
        wrong (argmin!("best.update(0).atomic()"))
        right (argmin!("best.update(0).rfactor(r.y, u)"))

    /// `rfactor` turns a loop over the update's domain into a variable. A loop over a variable can
    /// be made parallel as it is.
    error S0308 FactorNotReduction { name: String, stage: String, loops: String, at: Span }
        message "`{name}` is not a reduction loop of `{stage}`"
        at at
        help "its reduction loops: {loops}"
        wrong (total!("sums.update(0).rfactor(v, u)"))
        right (total!("sums.update(0).rfactor(r.y, u)"))

    /// `rfactor` merges partial results, so the update must be associative. Those recognised fold
    /// each element by `+`, `-`, `*`, `min`, `max`, `&`, `|`, `^` or unsigned `saturating_add`, or
    /// select a whole tuple by comparing one element, as argmin does.
    error S0309 FactorNotAssociative { stage: String, at: Span, part: Span }
        message "cannot factor `{stage}`: it is not known to be associative"
        at at
        label part "this is neither a fold nor a selection"
        help "write it as `f(x) = f(x) + e`, or with another operator that folds, where `e` does not read `f`; or make a variable parallel instead"
        wrong (scan!("runs.update(0).rfactor(r.y, u)"))
        right (scan!("runs.update(0).unscheduled()"))

    /// A selection settles ties by order, so each partial result must cover consecutive points.
    error S0310 FactorNotCommutative { name: String, outer: String, at: Span, comparison: Span }
        message "cannot factor `{name}` without `{outer}`, which is outside it"
        at at
        label comparison "ties here depend on the order"
        help "factor the outermost reduction loop, `{outer}`"
        wrong (argmin!("best.update(0).rfactor(r.x, u)"))
        right (argmin!("best.update(0).rfactor(r.y, u)"))

    /// `rfactor` treats variables and reduction loops differently, so it must be able to tell them
    /// apart.
    error S0311 FactorOfMixedLoop { stage: String, at: Span, fuse: Span }
        message "cannot factor `{stage}` after fusing a variable with a reduction loop"
        at at
        label fuse "fused here"
        help "call `rfactor` first"
        wrong (total!("sums.update(0).fuse(r.y, v, both).rfactor(r.x, u)"))
        right (total!("sums.update(0).rfactor(r.x, u)"))

    /// `rfactor` rewrites an update, which all its specializations share.
    error S0312 FactorSpecialized { stage: String, at: Span, specialization: Option<Span> }
        message "cannot factor `{stage}` once it is specialized"
        at at
        label specialization "specialized here"
        help "call `rfactor` first, then specialize either part"
        wrong (total!("sums.update(0).specialize(width > 9).rfactor(r.y, u)"))
        right (total!("sums.update(0).rfactor(r.y, u).update(0).specialize(width > 9)"))

    /// The func of partial results has the original's dimensions and one more for each loop
    /// factored.
    error S0313 FactorRank { rank: usize, limit: usize, at: Span }
        message "the partial results would have {rank} dimensions, and the limit is {limit}"
        at at
        help "`fuse` the reduction loops, and factor the result"
        wrong (wide!("sums.update(0).rfactor(r.x, u, r.y, v)"))
        right (wide!("sums.update(0).fuse(r.x, r.y, both).rfactor(both, u)"))

    /// `reduction`, `precompute` and `separate` make a func of a part of one definition. They do not
    /// look into the funcs that it reads, even inlined ones.
    error S0320 NothingToExtract {
        stage: String, wanted: String, advice: String, at: Span, definition: Span,
    }
        message "`{stage}` has no {wanted}"
        at at
        label definition "defined here"
        help "{advice}"
        wrong (window!("out.reduction(1)"))
        right (window!("out.reduction()"))

    /// A part that becomes a func is computed before the stage that it came from, so it cannot read
    /// what that updates. `separate` needs a fold over a window that slides with the variables.
    error S0321 CannotExtract {
        directive: &'static str, reason: &'static str, advice: &'static str, at: Span, part: Span,
    }
        message "`{directive}` cannot make a func of this: {reason}"
        at at
        label part "the part"
        help "{advice}"
        wrong (window!("out.separate(r.x, 2)"))
        right (window!("out.separate(r.x)"))
}
