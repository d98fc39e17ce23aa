//! Finds the parts of a definition that can become funcs of their own.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::pipeline::{DomainId, ExprId, ExprKind, Name, Pipeline, Reduction, Source, StageId};
use crate::range::Linear;

/// What takes each value of a range in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Index {
    Axis(DomainId, usize),
    Variable(usize),
}

/// An inline reduction. The elements of one `argmin` are one of these.
#[derive(Clone, Copy)]
pub(crate) struct InlineReduction {
    pub expr: ExprId,
    pub kind: Reduction,
    pub domain: DomainId,
    pub predicate: Option<ExprId>,
    pub body: ExprId,
}

#[derive(Clone, Default)]
struct Uses {
    /// In order, without the axes of the reductions within.
    indices: SmallVec<[Index; 4]>,
    reads_own_func: bool,
}

pub(crate) struct Parts<'a> {
    pipeline: &'a Pipeline,
    stage: StageId,
    /// Operands first.
    all: Vec<ExprId>,
    uses: FxHashMap<ExprId, Uses>,
}

impl Index {
    pub(crate) fn of(kind: &ExprKind) -> Option<Self> {
        match *kind {
            ExprKind::Variable(position) => Some(Self::Variable(position)),
            ExprKind::Axis(domain, axis) => Some(Self::Axis(domain, axis)),
            _ => None,
        }
    }

    pub(crate) fn kind(self) -> ExprKind {
        match self {
            Self::Variable(position) => ExprKind::Variable(position),
            Self::Axis(domain, axis) => ExprKind::Axis(domain, axis),
        }
    }
}

impl InlineReduction {
    pub(crate) fn of(pipeline: &Pipeline, expr: ExprId) -> Option<Self> {
        match pipeline[expr].kind {
            ExprKind::Reduce {
                kind,
                domain,
                predicate,
                body,
            } => Some(Self {
                expr,
                kind,
                domain,
                predicate,
                body,
            }),
            _ => None,
        }
    }

    pub(crate) fn is_same_as(self, other: Self) -> bool {
        (self.domain, self.predicate, self.body) == (other.domain, other.predicate, other.body)
    }

    /// The array or func whose elements are its terms, if they are at most converted.
    pub(crate) fn source_of_terms(self, pipeline: &Pipeline) -> Option<Source> {
        let mut term = self.body;
        while let ExprKind::Cast(inner) = pipeline[term].kind {
            term = inner;
        }
        match pipeline[term].kind {
            ExprKind::Read { source, .. } => Some(source),
            _ => None,
        }
    }

    /// Whether it gives a place, and not a value.
    pub(crate) fn is_search(self) -> bool {
        matches!(self.kind, Reduction::ArgMin(_) | Reduction::ArgMax(_))
    }
}

impl<'a> Parts<'a> {
    pub(crate) fn new(pipeline: &'a Pipeline, stage: StageId) -> Self {
        let all = pipeline.stage_exprs(stage);
        let mut uses = FxHashMap::<ExprId, Uses>::default();
        for &expr in &all {
            let kind = &pipeline[expr].kind;
            let mut own = Uses {
                indices: Index::of(kind).into_iter().collect(),
                reads_own_func: kind.reads(stage.func),
            };
            kind.for_each_operand(|operand| {
                own.indices.extend_from_slice(&uses[&operand].indices);
                own.reads_own_func |= uses[&operand].reads_own_func;
            });
            if let ExprKind::Reduce { domain, .. } = *kind {
                own.indices
                    .retain(|index| !matches!(index, Index::Axis(of, _) if *of == domain));
            }
            own.indices.sort_unstable();
            own.indices.dedup();
            uses.insert(expr, own);
        }
        Self {
            pipeline,
            stage,
            all,
            uses,
        }
    }

    pub(crate) fn indices(&self, expr: ExprId) -> &[Index] {
        &self.uses[&expr].indices
    }

    pub(crate) fn reads_own_func(&self, expr: ExprId) -> bool {
        self.uses[&expr].reads_own_func
    }

    /// Whether it is within a `strict_float`, which would not reach it in another func.
    pub(crate) fn is_strict(&self, expr: ExprId) -> bool {
        let pipeline = self.pipeline;
        let is_marker = |each: &ExprId| matches!(pipeline[*each].kind, ExprKind::Strict(_));
        let markers = self.all.iter().copied().filter(is_marker);
        pipeline.fast_math && pipeline.reachable(markers).binary_search(&expr).is_ok()
    }

    pub(crate) fn name(&self, index: Index) -> &'a Name {
        match index {
            Index::Variable(position) => &self.pipeline[self.stage.func].variables[position],
            Index::Axis(domain, axis) => &self.pipeline[domain].axes[axis].name,
        }
    }

    /// Every variable and axis that the stage uses.
    pub(crate) fn all_indices(&self) -> Vec<Index> {
        let kinds = self.all.iter().map(|&expr| &self.pipeline[expr].kind);
        let mut indices: Vec<Index> = kinds.filter_map(Index::of).collect();
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// In the order in which they start in the text.
    pub(crate) fn reductions(&self) -> Vec<InlineReduction> {
        let mut found: Vec<InlineReduction> = Vec::new();
        for new in (self.all.iter()).filter_map(|&expr| InlineReduction::of(self.pipeline, expr)) {
            match found.iter_mut().find(|known| known.is_same_as(new)) {
                Some(known) if new.is_search() => *known = new,
                Some(_) => {}
                None => found.push(new),
            }
        }
        found.sort_by_key(|each| (self.pipeline[each.expr].span, each.domain));
        found
    }

    /// The largest parts of the stage's values that use all of the indices with these names, and no other.
    pub(crate) fn largest_using(&self, names: &[&str]) -> Vec<ExprId> {
        let pipeline = self.pipeline;
        let is_part = |expr: ExprId| {
            let used = || (self.indices(expr).iter()).map(|&index| &self.name(index).text[..]);
            used().count() == names.len()
                && names.iter().all(|name| used().any(|other| other == *name))
                && Index::of(&pipeline[expr].kind).is_none()
                && !self.reads_own_func(expr)
        };
        // An integer is stored at its narrowest.
        let widens = |expr: ExprId| {
            matches!(pipeline[expr].kind, ExprKind::Cast(narrow)
                if pipeline[expr].ty.is_integer()
                    && pipeline[narrow].ty.is_integer()
                    && pipeline[narrow].ty.bits() < pipeline[expr].ty.bits())
        };
        let values = pipeline.definition(self.stage).map(|each| &each.values);
        let mut wanted: FxHashSet<ExprId> = values.into_iter().flatten().copied().collect();
        let mut found = Vec::new();
        for &expr in self.all.iter().rev() {
            match &pipeline[expr].kind {
                _ if !wanted.contains(&expr) => {}
                _ if is_part(expr) && !widens(expr) => found.push(expr),
                // A coordinate that was stored would lose its limits.
                ExprKind::Read { .. } => {}
                kind => wanted.extend(kind.operands()),
            }
        }
        found.retain(|&part| {
            matches!(pipeline[part].kind, ExprKind::Strict(_)) || !self.is_strict(part)
        });
        found.reverse();
        found
    }

    /// A variable `v` and a sign `s`, if `body` uses `v` and `axis` only as `v + s * axis`.
    pub(crate) fn window(&self, body: ExprId, axis: Index) -> Option<(usize, i64)> {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        enum Atom {
            Index(Index),
            Other(ExprId),
        }
        let pipeline = self.pipeline;
        let mut forms = FxHashMap::<ExprId, Linear<Atom>>::default();
        let mut whole_forms = vec![body];
        for expr in pipeline.reachable([body]) {
            let kind = &pipeline[expr].kind;
            let linear = match Index::of(kind) {
                Some(index) => Some(Linear::atom(Atom::Index(index))),
                None => pipeline.linear_form(expr, |operand| forms.get(&operand)),
            };
            if linear.is_none() {
                whole_forms.extend(kind.operands());
            }
            forms.insert(expr, linear.unwrap_or(Linear::atom(Atom::Other(expr))));
        }
        let coefficient = |expr: &ExprId, index: Index| {
            let mut terms = forms[expr].terms.iter();
            terms
                .find(|term| term.0 == Atom::Index(index))
                .map_or(0, |term| term.1)
        };
        let variables = self.indices(body).iter().filter_map(|index| match *index {
            Index::Variable(position) => Some(position),
            Index::Axis(..) => None,
        });
        variables
            .flat_map(|variable| [(variable, 1), (variable, -1)])
            .find(|&(variable, sign)| {
                whole_forms.iter().all(|expr| {
                    coefficient(expr, axis) == sign * coefficient(expr, Index::Variable(variable))
                })
            })
    }
}
