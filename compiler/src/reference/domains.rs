//! Visits the points of a domain, for updates and for reductions.

use std::borrow::Cow;

use super::program::Updating;
use super::{Column, Evaluated, Evaluator, arithmetic};
use crate::array::{Point, points};
use crate::pipeline::{BinaryOp, DomainId, ExprId, Reduction, Scalar};

impl Evaluator<'_> {
    /// For each point of the domain in order, evaluates `roots` where the predicate holds, and
    /// calls `visit` with the positions of those points and the results.
    pub(super) fn sweep(
        &mut self,
        (domain, predicate): (Option<DomainId>, Option<ExprId>),
        roots: &[ExprId],
        lanes: &[Point],
        updating: Updating,
        mut visit: impl FnMut(&mut Self, &[usize], Vec<Column>) -> Evaluated<()>,
    ) -> Evaluated<()> {
        let program = self.program(roots);
        let conditions = predicate.map_or_else(Vec::new, |all| self.pipeline.conjuncts(all));
        let filters: Vec<_> = conditions
            .iter()
            .map(|&each| self.program(&[each]))
            .collect();
        let (start, extents) = self.bounds(domain);
        // A consumer may be part of the way through the same domain.
        let outer = domain.map(|domain| self.axes[domain.index()]);
        let all: Vec<usize> = (0..lanes.len()).collect();
        'points: for point in points(start, &extents) {
            if let Some(domain) = domain {
                self.axes[domain.index()] = point;
            }
            let mut positions = Cow::from(&all);
            let mut chosen = Cow::from(lanes);
            // Each condition is evaluated only where those before it hold.
            for filter in &filters {
                let holds = self.evaluate(filter, &chosen, updating)?.remove(0);
                let kept = positions.iter().zip(holds).filter(|(_, holds)| *holds != 0);
                positions = kept.map(|(&position, _)| position).collect();
                chosen = positions.iter().map(|&position| lanes[position]).collect();
                if chosen.is_empty() {
                    continue 'points;
                }
            }
            let results = self.evaluate(&program, &chosen, updating)?;
            visit(self, &positions, results)?;
        }
        if let Some((domain, outer)) = domain.zip(outer) {
            self.axes[domain.index()] = outer;
        }
        Ok(())
    }

    fn bounds(&mut self, domain: Option<DomainId>) -> (Point, Vec<usize>) {
        let pipeline = self.pipeline;
        let mut start = Point::default();
        let mut extents = Vec::new();
        for axis in domain.iter().flat_map(|domain| &pipeline[*domain].axes) {
            let first = self.uniform(axis.start).as_integer();
            let end = self.uniform(axis.end).as_integer();
            start[extents.len()] = first as i32;
            extents.push((end - first).max(0) as usize);
        }
        (start, extents)
    }

    pub(super) fn reduce(
        &mut self,
        kind: Reduction,
        domain: DomainId,
        predicate: Option<ExprId>,
        body: ExprId,
        points: &[Point],
        updating: Updating,
    ) -> Evaluated<Column> {
        let ty = self.pipeline[body].ty;
        let number = |value: i8| {
            if ty.is_float() {
                Scalar::float(ty, value.into())
            } else {
                Scalar::integer(ty, value.into())
            }
        };
        let (op, identity) = match kind {
            Reduction::Sum => (BinaryOp::Add, number(0)),
            Reduction::Product => (BinaryOp::Multiply, number(1)),
            Reduction::Minimum | Reduction::ArgMin(_) => (BinaryOp::Min, Scalar::extremes(ty).1),
            Reduction::Maximum | Reduction::ArgMax(_) => (BinaryOp::Max, Scalar::extremes(ty).0),
        };
        let axis = match kind {
            Reduction::ArgMin(axis) | Reduction::ArgMax(axis) => Some(axis),
            _ => None,
        };
        let chooses = matches!(op, BinaryOp::Min | BinaryOp::Max);
        let first = self.bounds(Some(domain)).0[axis.unwrap_or(0)];
        let mut totals = vec![identity.bits(); points.len()];
        let mut places = vec![u64::from(first as u32); points.len()];
        let mut is_empty = vec![true; points.len()];
        let is_nan = |bits| ty.is_float() && Scalar::from_bits(ty, bits).as_float().is_nan();
        self.sweep(
            (Some(domain), predicate),
            &[body],
            points,
            updating,
            |evaluator, lanes, results| {
                let place = u64::from(evaluator.axes[domain.index()][axis.unwrap_or(0)] as u32);
                let old: Column = lanes.iter().map(|lane| totals[*lane]).collect();
                let mut combined = vec![0; lanes.len()];
                arithmetic::binary(op, ty, &results[0], &old, &mut combined);
                for ((&lane, combined), &new) in lanes.iter().zip(combined).zip(&results[0]) {
                    let is_first = std::mem::take(&mut is_empty[lane]);
                    if !chooses {
                        totals[lane] = combined;
                    } else if is_first || combined != totals[lane] && !is_nan(new) {
                        totals[lane] = new;
                        places[lane] = place;
                    }
                }
                Ok(())
            },
        )?;
        Ok(if axis.is_some() { places } else { totals })
    }
}
