//! Checks domains and their axes.

use crate::check::scope::Kind;
use sylvite_verifier::diag::Span;

use crate::check::diagnostics::NoSuchAxis;
use crate::check::scope::Meaning;
use crate::check::scope::value::{Operand, Value};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{Axis, Domain, DomainId, ExprId, ExprKind, Name, ScalarType};
use crate::suggest::listed;
use crate::syntax::ast;

pub(crate) const AXIS_NAMES: [&str; 4] = ["x", "y", "z", "w"];

pub(crate) struct DomainFacts<'a> {
    predicate: Option<Meaning<'a>>,
    /// A copy that one reduction folds over.
    is_bound: bool,
}

impl<'a> Checker<'a> {
    pub(crate) fn domain(&mut self, name: &'a Name, written: &'a ast::Expr) {
        let (ranges, predicate) = written.split_where();
        let domain = self
            .eval(ranges)
            .and_then(|ranges| self.axes(name, &ranges))
            .map(|axes| {
                self.new_domain(
                    Domain {
                        name: name.clone(),
                        axes,
                    },
                    false,
                )
            });
        self.damage.has_lost_names |= domain.is_err();
        self.declare(name, Kind::Domain, domain.map(Value::Domain));
        if let (Ok(domain), Some(predicate)) = (domain, predicate) {
            let mut meaning = self.meaning_of("", predicate, None);
            if let Meaning::Known(Ok(operand)) = &meaning
                && self.condition(operand).is_err()
            {
                meaning = Meaning::Known(Err(Poison));
            }
            self.facts.domains[domain.index()].predicate = Some(meaning);
        }
    }

    pub(crate) fn new_domain(&mut self, domain: Domain, is_bound: bool) -> DomainId {
        self.pipeline.domains.push(domain);
        self.facts.domains.push(DomainFacts {
            predicate: None,
            is_bound,
        });
        DomainId(self.pipeline.domains.len() as u32 - 1)
    }

    fn axes(&mut self, name: &Name, ranges: &Operand<'a>) -> Checked<Vec<Axis>> {
        let intervals = match &ranges.value {
            Value::Array(_) | Value::Output(_) => {
                let shape = self.shape(ranges)?;
                let zero = self.number(ScalarType::I32, 0, ranges.span);
                shape.iter().map(|extent| (zero, *extent)).collect()
            }
            Value::List(items) => self.intervals(name, items)?,
            _ => self.intervals(name, ranges.elements())?,
        };
        if intervals.is_empty() {
            return Err(self.wrong_kind(ranges, "at least one range"));
        }
        self.check_rank(intervals.len(), ranges.span)?;
        let rank = intervals.len();
        let axes = intervals
            .into_iter()
            .enumerate()
            .map(|(index, (start, end))| {
                let text = match AXIS_NAMES.get(index) {
                    _ if rank == 1 => name.text.clone(),
                    Some(axis) => format!("{}.{axis}", name.text),
                    None => format!("{}[{index}]", name.text),
                };
                Axis {
                    name: Name {
                        text,
                        span: name.span,
                    },
                    start,
                    end,
                }
            });
        Ok(axes.collect())
    }

    fn intervals(&mut self, name: &Name, ranges: &[Operand<'a>]) -> Checked<Vec<(ExprId, ExprId)>> {
        // `(0, n)` is one mistake, Halide's start and size, and not two.
        let ranges = if ranges
            .iter()
            .any(|range| matches!(range.value, Value::Range(_)))
        {
            ranges
        } else {
            &ranges[..ranges.len().min(1)]
        };
        self.each(ranges.iter().enumerate(), |checker, (index, range)| {
            let place = format!("dimension {index} of `{}`", name.text);
            let (start, end) =
                checker.interval(range, &place, "write `start..end`, or `start..=last`")?;
            Ok((
                checker.uniform(start, "the range of a domain")?,
                checker.uniform(end, "the range of a domain")?,
            ))
        })
    }

    /// The axis at `position`, which is `None` for a name that no axis could have.
    pub(crate) fn axis(
        &mut self,
        domain: DomainId,
        position: Option<usize>,
        written: String,
        at: Span,
        span: Span,
    ) -> Checked<Value<'a>> {
        let Domain { name, axes } = &self.pipeline[domain];
        match position.filter(|position| *position < axes.len()) {
            Some(position) => Ok(Value::Expr(self.add(
                ExprKind::Axis(domain, position),
                ScalarType::I32,
                span,
            ))),
            None => {
                let (axes, last) = (
                    listed(axes.iter().map(|axis| &axis.name.text)),
                    axes.len() - 1,
                );
                Err(self.error(NoSuchAxis {
                    at,
                    declared: name.span,
                    name: name.text.clone(),
                    written,
                    axes,
                    last,
                }))
            }
        }
    }

    /// The domain's `where`, as the current definition sees it.
    pub(crate) fn domain_predicate(&mut self, domain: DomainId) -> Checked<Option<ExprId>> {
        let operand = match self.facts.domains[domain.index()].predicate.clone() {
            Some(Meaning::Known(operand)) => operand?,
            Some(Meaning::Deferred(index)) => self.expand_deferred(index)?,
            _ => return Ok(None),
        };
        self.condition(&operand).map(Some)
    }

    /// The domains that `roots` use outside any reduction over them, each with its first use.
    pub(crate) fn free_domains(&mut self, roots: &[ExprId]) -> Vec<(DomainId, Span)> {
        let mut domains: Vec<(DomainId, Span)> = Vec::new();
        for part in self.parts(roots.iter().copied()) {
            if let ExprKind::Axis(domain, _) = self.pipeline[part].kind
                && !self.facts.domains[domain.index()].is_bound
                && domains.iter().all(|(known, _)| *known != domain)
            {
                domains.push((domain, self.pipeline[part].span));
            }
        }
        domains.sort_by_key(|(_, span)| *span);
        domains
    }
}
