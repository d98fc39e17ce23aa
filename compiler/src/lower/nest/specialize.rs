//! Builds a stage's loops once for each specialization, knowing that its condition holds.

use sylvite_verifier::diag::Span;

use super::NestBuilder;
use crate::abi::{CHECK_VALUES, failures};
use crate::lower::abi::AbiArgument;
use crate::lower::algebra::{Algebra, Expr, Op, Printer, Substitution};
use crate::lower::context::Context;
use crate::lower::errors;
use crate::lower::inline::entry_value;
use crate::lower::stmt::{Block, Stmt, rewrite_block};
use crate::pipeline::{BinaryOp, ExprKind, ParamId};
use crate::schedule::{StageId, StagePlan};

/// Each copies the loops of every func that is computed inside it.
const MOST_SPECIALIZED_COPIES: usize = 1024;
/// Keeps the search for a case that hides another linear.
const MOST_COMPARED_CASES: usize = 32;

impl<'a> NestBuilder<'a> {
    pub(super) fn build_specialized(
        &mut self,
        cx: &mut Context,
        group: &[StageId],
        plan: &'a StagePlan,
    ) -> Block {
        let stage = group[0];
        let conditions: Vec<_> = plan
            .specializations
            .iter()
            .map(|case| entry_value(cx, case.condition))
            .collect();
        warn_of_dead_cases(cx, plan, &conditions);
        let mut block = match &plan.unspecialized_failure {
            Some((message, at)) => fail_unspecialized(cx, stage, message, &conditions, *at),
            None => self.build_stage(cx, group),
        };
        for (case, &condition) in plan.specializations.iter().zip(&conditions).rev() {
            self.specialized_copies += usize::from(!self.regions.places.specialized.is_empty());
            if self.specialized_copies > MOST_SPECIALIZED_COPIES {
                if !cx.has_errors() {
                    cx.report(errors::SpecializationsMultiply {
                        limit: MOST_SPECIALIZED_COPIES,
                        at: cx.pipeline[case.condition].span,
                    });
                }
                break;
            }
            let inner = self.regions.specialized(stage, &case.plan);
            let outer = std::mem::replace(&mut self.regions, inner);
            let then = self.build_specialized(cx, group, &case.plan);
            self.regions = outer;
            let mut facts = Substitution::default();
            assume(&mut cx.algebra, condition, &mut facts);
            let then = rewrite_block(&mut cx.algebra, then, &mut facts);
            block = Stmt::choose(&cx.algebra, condition, then, block);
        }
        block
    }
}

/// A constant condition is left alone, since `-D` may change it.
fn warn_of_dead_cases(cx: &mut Context, plan: &StagePlan, conditions: &[Expr]) {
    let mut earlier: Vec<(Expr, Span)> = Vec::new();
    for (case, &condition) in plan.specializations.iter().zip(conditions) {
        let written = &cx.pipeline[case.condition];
        if matches!(written.kind, ExprKind::Constant(_)) {
            continue;
        }
        let is_never = cx.algebra.as_bool(condition) == Some(false);
        let covering = earlier
            .iter()
            .rev()
            .take(MOST_COMPARED_CASES)
            .find(|(other, _)| !is_never && cx.algebra.implies(condition, *other));
        if is_never || covering.is_some() {
            cx.report(errors::SpecializationUnreachable {
                at: written.span,
                earlier: covering.map(|(_, span)| *span),
            });
        } else {
            earlier.push((condition, written.span));
        }
    }
}

fn fail_unspecialized(
    cx: &mut Context,
    stage: StageId,
    message: &str,
    conditions: &[Expr],
    at: Span,
) -> Block {
    let tried: Vec<_> = conditions
        .iter()
        .map(|&condition| format!("`{}`", Printer::text(&cx.algebra, condition)))
        .collect();
    let params = (0..cx.pipeline.params.len() as u32).map(ParamId);
    let shown: Vec<_> = params
        .filter(|&param| {
            tried
                .iter()
                .any(|text| text.contains(&cx.pipeline[param].name.text))
        })
        .collect();
    let shown = &shown[..shown.len().min(CHECK_VALUES)];
    let names: Vec<_> = shown
        .iter()
        .map(|&param| cx.pipeline[param].name.text.clone())
        .collect();
    let values: Vec<_> = shown
        .iter()
        .map(|&param| cx.argument(AbiArgument::Param(param)))
        .collect();
    let func = cx.pipeline[stage.func].name.text.clone();
    let message = message.to_owned();
    let check = cx.add_check(&values, move |values| failures::NoSpecializationMatches {
        func: func.clone(),
        message: message.clone(),
        tried: tried.join(", "),
        values: names
            .iter()
            .zip(values)
            .map(|(name, value)| format!("; `{name}` is {value}"))
            .collect(),
        at,
    });
    vec![Stmt::Fail { check, values }]
}

/// Records what follows from `condition`: its parts are true, and a variable that it equates
/// with a constant is that constant.
fn assume(algebra: &mut Algebra, condition: Expr, facts: &mut Substitution) {
    let node = algebra[condition].clone();
    let truth = algebra.boolean(true);
    facts.replace(algebra, condition, truth);
    match (node.op, &node.operands[..]) {
        (Op::Binary(BinaryOp::And), &[a, b]) => [a, b]
            .into_iter()
            .for_each(|part| assume(algebra, part, facts)),
        (Op::Binary(BinaryOp::Equal), &[a, b]) if algebra.as_integer(b).is_some() => {
            facts.replace(algebra, a, b)
        }
        (Op::IsZero, &[gap]) => {
            let gap = algebra.linear(gap);
            if let [(atom, sign @ (1 | -1))] = gap.terms[..] {
                let value = algebra.index(-sign * gap.constant);
                facts.replace(algebra, atom, value);
            }
        }
        _ => {}
    }
}
