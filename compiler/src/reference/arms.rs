//! A read that only an arm of a `select` uses is made only where that arm is taken.

use rustc_hash::FxHashSet;

use crate::pipeline::{ExprId, ExprKind, Pipeline, Source};

/// How many of the `select`s around a read, from the innermost, it is held to.
const MOST_CHOICES: usize = 16;

/// The step that computes a condition, and the value that it must have.
pub(super) type Choice = (usize, bool);

/// For each of `steps`, an expression with its operands, the choices that all its uses depend on.
pub(super) fn choices(
    pipeline: &Pipeline,
    effects: &FxHashSet<ExprId>,
    steps: &[(ExprId, &[usize])],
    results: &[usize],
) -> Vec<Vec<Choice>> {
    let mut known: Vec<Option<Vec<Choice>>> = vec![None; steps.len()];
    for &result in results {
        known[result] = Some(Vec::new());
    }
    for (position, &(expr, operands)) in steps.iter().enumerate().rev() {
        if effects.contains(&expr) {
            known[position] = Some(Vec::new());
        }
        let own = known[position].clone().unwrap_or_default();
        for (at, &operand) in operands.iter().enumerate() {
            let mut given = own.clone();
            if at > 0 && matches!(pipeline[expr].kind, ExprKind::Select { .. }) {
                given.push((operands[0], at == 1));
                given.drain(..given.len().saturating_sub(MOST_CHOICES));
            }
            match &mut known[operand] {
                Some(earlier) => earlier.retain(|choice| given.contains(choice)),
                unset => *unset = Some(given),
            }
        }
    }
    known.into_iter().map(Option::unwrap_or_default).collect()
}

/// What is evaluated whichever arm is taken: each `require` and extern call, and the reads and
/// reductions that hold one.
pub(super) fn effects(pipeline: &Pipeline) -> FxHashSet<ExprId> {
    let is_effect = |kind: &ExprKind| {
        matches!(
            kind,
            ExprKind::Require { .. } | ExprKind::Print { .. } | ExprKind::ExternCall(..)
        )
    };
    let mut effects = FxHashSet::default();
    if !pipeline.exprs.iter().any(|expr| is_effect(&expr.kind)) {
        return effects;
    }
    let mut funcs = FxHashSet::default();
    let mut holders = FxHashSet::default();
    for func in pipeline.func_ids() {
        let roots = pipeline
            .stages(func)
            .flat_map(|stage| pipeline.stage_exprs(stage));
        let mut exprs = pipeline.reachable(roots);
        exprs.sort_unstable();
        let mut has_effect = false;
        for expr in exprs {
            let kind = &pipeline[expr].kind;
            let is_inside = kind.operands().iter().any(|each| holders.contains(each));
            let is_own = match *kind {
                ExprKind::Read {
                    source: Source::Func(producer),
                    ..
                } => funcs.contains(&producer),
                ExprKind::Reduce { .. } => is_inside,
                _ => is_effect(kind),
            };
            effects.extend(is_own.then_some(expr));
            holders.extend((is_own || is_inside).then_some(expr));
            has_effect |= is_own;
        }
        funcs.extend(has_effect.then_some(func));
    }
    effects
}
