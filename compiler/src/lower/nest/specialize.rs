//! Builds a stage's loops once for each specialization, knowing that its condition holds.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use super::loops::Place;
use crate::lower::algebra::{Expr, Op, Printer, Substitution};
use crate::lower::stmt::{Block, Stmt, rewrite_block};
use crate::lower::{Lowering, errors, failures};
use crate::pipeline::ExprKind;
use crate::schedule::{StageId, StagePlan};

/// Each copies the loops of every func that is computed inside it.
const MOST_SPECIALIZED_COPIES: usize = 1024;
/// Keeps the search for a case that hides another linear.
const MOST_COMPARED_CASES: usize = 32;

impl<'a> Lowering<'a> {
    pub(crate) fn build_specialized(&mut self, group: &[StageId], plan: &'a StagePlan) -> Block {
        let stage = group[0];
        let conditions: Vec<_> = plan
            .specializations
            .iter()
            .map(|case| self.entry_value(case.condition))
            .collect();
        self.warn_of_dead_cases(plan, &conditions);
        let mut block = match &plan.unspecialized_failure {
            Some((message, at)) => self.fail_unspecialized(stage, message, &conditions, *at),
            None => self.build_loops(group, 0),
        };
        for (case, &condition) in plan.specializations.iter().zip(&conditions).rev() {
            self.specialized_copies += usize::from(!self.specialized.is_empty());
            if self.specialized_copies > MOST_SPECIALIZED_COPIES {
                if !self.has_failed {
                    self.report(errors::SpecializationsMultiply {
                        limit: MOST_SPECIALIZED_COPIES,
                        at: self.pipeline[case.condition].span,
                    });
                }
                break;
            }
            let outer_plan = self.specialized.insert(stage, &case.plan);
            let inner_cache = self.cache_outside(stage);
            let outer_cache = std::mem::replace(&mut self.cache, inner_cache);
            let then = self.build_specialized(group, &case.plan);
            self.cache = outer_cache;
            match outer_plan {
                Some(plan) => self.specialized.insert(stage, plan),
                None => self.specialized.remove(&stage),
            };
            let mut facts = Substitution::default();
            self.assume(condition, &mut facts);
            let then = rewrite_block(&mut self.algebra, then, &mut facts);
            block = Stmt::choose(&self.algebra, condition, then, block);
        }
        block
    }

    /// A constant condition is left alone, since `-D` may change it.
    fn warn_of_dead_cases(&mut self, plan: &StagePlan, conditions: &[Expr]) {
        let mut earlier: Vec<(Expr, Span)> = Vec::new();
        for (case, &condition) in plan.specializations.iter().zip(conditions) {
            let written = &self.pipeline[case.condition];
            if matches!(written.kind, ExprKind::Constant(_)) {
                continue;
            }
            let is_never = self.algebra.as_bool(condition) == Some(false);
            let covering = earlier
                .iter()
                .rev()
                .take(MOST_COMPARED_CASES)
                .find(|(other, _)| !is_never && self.algebra.implies(condition, *other));
            if is_never || covering.is_some() {
                self.report(errors::SpecializationUnreachable {
                    at: written.span,
                    earlier: covering.map(|(_, span)| *span),
                });
            } else {
                earlier.push((condition, written.span));
            }
        }
    }

    /// The cache without what depends on the loops of `stage`.
    fn cache_outside(&self, stage: StageId) -> crate::lower::Cache<'a> {
        let steps = FxHashMap::from_iter([(stage, 0)]);
        let is_outside = |other: StageId| self.enclosing_step(other, &steps).is_none();
        let is_place_outside =
            |place: &Place| !matches!(*place, Place::Loop(owner, _) if !is_outside(owner));
        let mut cache = self.cache.clone();
        cache.loops.retain(|&other, _| is_outside(other));
        cache
            .regions
            .retain(|(_, place), _| is_place_outside(place));
        cache.warm_ups.retain(|place, _| is_place_outside(place));
        cache.needs.retain(|(_, place), _| is_place_outside(place));
        cache
    }

    /// Records what follows from `condition`: its parts are true, and a variable that it equates
    /// with a constant is that constant.
    fn assume(&mut self, condition: Expr, facts: &mut Substitution) {
        let algebra = &mut self.algebra;
        let node = algebra[condition].clone();
        let truth = algebra.boolean(true);
        facts.replace(algebra, condition, truth);
        match (node.op, &node.operands[..]) {
            (Op::Binary(crate::pipeline::BinaryOp::And), &[a, b]) => {
                [a, b].into_iter().for_each(|part| self.assume(part, facts))
            }
            (Op::Binary(crate::pipeline::BinaryOp::Equal), &[a, b])
                if algebra.as_integer(b).is_some() =>
            {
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

    fn fail_unspecialized(
        &mut self,
        stage: StageId,
        message: &str,
        conditions: &[Expr],
        at: Span,
    ) -> Block {
        let tried: Vec<_> = conditions
            .iter()
            .map(|&condition| format!("`{}`", Printer::text(&self.algebra, condition)))
            .collect();
        let params = (0..self.pipeline.params.len() as u32).map(crate::pipeline::ParamId);
        let shown: Vec<_> = params
            .filter(|&param| {
                tried
                    .iter()
                    .any(|text| text.contains(&self.pipeline[param].name.text))
            })
            .collect();
        let shown = &shown[..shown.len().min(crate::lower::abi::CHECK_VALUES)];
        let names: Vec<_> = shown
            .iter()
            .map(|&param| self.pipeline[param].name.text.clone())
            .collect();
        let values: Vec<_> = shown
            .iter()
            .map(|&param| self.argument(crate::lower::abi::AbiArgument::Param(param)))
            .collect();
        let (func, message) = (
            self.pipeline[stage.func].name.text.clone(),
            message.to_owned(),
        );
        let check = self.add_check(&values, move |values| failures::NoSpecializationMatches {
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
}
