//! Mistakes with `compute_with`.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// Each stage of a func needs the one before it to be complete.
    error S0501 SharingSameFunc { func: String, at: Span }
        message "two stages of `{func}` cannot share loops"
        at at "an update needs the previous stage to be complete"
        help "name a stage of another func"
        wrong (total!("sums.compute_root().update(0).compute_with(sums, v)"))
        right (total!("sums.compute_root()"))

    /// Stages that share loops have one nest between them, and a specialization would need another.
    error S0502 SharingSpecialized { stage: String, at: Span, specialization: Option<Span> }
        message "`{stage}` cannot both share loops and be specialized"
        at at
        label specialization "specialized here"
        help "remove one of the two"
        wrong (pair!("low.compute_root(); high.compute_root().compute_with(low, y); low.specialize(width > 9)"))
        right (pair!("low.compute_root(); high.compute_root().compute_with(low, y)"))

    /// Both stages need loops of their own that always run, and that are not vectorized.
    error S0503 SharingImpossible { stage: String, reason: String, at: Span }
        message "`{stage}` cannot share loops: {reason}"
        at at
        wrong (pair!("high.compute_root().compute_with(low, y)"))
        right (pair!("low.compute_root(); high.compute_root().compute_with(low, y)"))

    /// Stages that share loops run side by side, so neither may need the other's values.
    error S0504 SharingDependent { consumer: String, producer: String, at: Span }
        message "`{consumer}` cannot share loops with `{producer}`, which it depends on"
        at at
        help "to interleave them, use `{producer}.compute_at({consumer}, ...)`"
        wrong (stencil!("rows.compute_root().compute_with(out, y)"))
        right (stencil!("rows.compute_at(out, y)"))

    /// From the outermost loop to the one named, both stages have the same loops: the same names,
    /// order and kinds.
    error S0505 SharingLoopsDiffer {
        stage: String, leader: String, own: String, other: String, at: Span,
    }
        message "`{stage}` and `{leader}` differ in the loops to be shared"
        at at
        help "outermost first, `{stage}` has {own}"
        help "and `{leader}` has {other}"
        wrong (pair!("low.compute_root(); high.compute_root().compute_with(low, y).parallel(y)"))
        right (pair!("low.compute_root().parallel(y); high.compute_root().compute_with(low, y).parallel(y)"))

        /// An alignment says which iterations of a shared loop run together.
    error S0509 AlignmentUnshared { name: String, at: Span, innermost: Span }
        message "cannot align `{name}`, which the stages do not share"
        at at
        label innermost "the shared loops end with this one"
        help "align only that loop and those around it"
        wrong (pair!("low.compute_root(); high.compute_root().compute_with(low, y, [(x, align_end)])"))
        right (pair!("low.compute_root(); high.compute_root().compute_with(low, y, [(y, align_end)])"))

/// The shared loops stand at one place in the nest.
    error S0506 SharingLevelsDiffer {
        stage: String, leader: String, own: String, other: String, at: Span, levels: Vec<Span>,
    }
        message "`{stage}` and `{leader}` share loops but not a compute level"
        at at
        label levels "a level is set here"
        help "one has `{own}` and the other `{other}`; give both the same"
        wrong (pair!("low.compute_root(); high.compute_at(out, y).compute_with(low, y)"))
        right (pair!("low.compute_at(out, y); high.compute_at(out, y).compute_with(low, y)"))

    /// A func computed at a consumer's loop is computed only in the stages that use it. Those
    /// stages must use its companions too.
    error S0507 SharingPartlyNeeded { stage: String, leader: String, at: Span, consumer: Span }
        message "`{leader}` is not computed everywhere that `{stage}` is"
        at at
        label consumer "this stage uses only one of them"
        help "compute both at a level around all the consumer's stages"
        wrong (steps!("a.compute_at(out, x); b.compute_at(out, x).compute_with(a, x)"))
        right (steps!("a.compute_root(); b.compute_root().compute_with(a, x)"))

    /// Each func runs its stages in order, after the funcs that they read. Pairings that cross
    /// leave no such order.
    error S0508 SharingCycle { pairs: String, at: Span, others: Vec<Span> }
        message "no order of stages allows computing {pairs}"
        at at
        label others "also paired here"
        help "remove one of the pairings"
        wrong (pair!("low.compute_root(); high.compute_root().compute_with(low, y); low.compute_with(high, y)"))
        right (pair!("low.compute_root(); high.compute_root().compute_with(low, y)"))
}
