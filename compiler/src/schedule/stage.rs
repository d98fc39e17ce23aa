//! The loops of one stage while directives reshape them.

use sylvite_verifier::diag::Span;

use super::analysis::hazards::{self, Hazard};
use super::{Alignment, Loop, LoopId, LoopKind, Origin, Partition, Prefetch, StageId, Transform};
use crate::pipeline::{Axis, ExprId, ExprKind, Name, Pipeline};
use crate::target::Feature;

#[derive(Clone, Default)]
pub(super) struct Stage {
    pub variables: Vec<Variable>,
    pub transforms: Vec<Transform>,
    /// Outermost first.
    pub loops: Vec<Loop>,
    /// The names that directives have used up, oldest first.
    pub retired: Vec<Retired>,
    /// The first change to the order of dependent iterations. A later `atomic` can still allow it.
    pub reordering: Option<Reordering>,
    pub atomic: Option<Span>,
    /// The device API that a GPU directive names.
    pub api: Option<(Feature, Span)>,
    /// The directive that keeps the stage out of other funcs' kernels.
    pub host: Option<Span>,
    pub branches: Vec<Branch>,
    pub failure: Option<(String, Span)>,
    /// The first directive since the last specialization, which therefore none of them has.
    pub uncopied: Option<Span>,
    pub sharing: Option<Sharing>,
    pub prefetches: Vec<Prefetch>,
    /// The first directive on this stage.
    pub touched: Option<Span>,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub name: Name,
    pub origin: Origin,
    pub role: Role,
    pub hazard: Option<Hazard>,
    /// Whether the hazard needs two iterations of a later axis too.
    pub is_safe_in_order: bool,
    pub extent: Option<i128>,
    /// The split whose slices this loop runs within.
    pub inside_split: Option<Span>,
    /// The `fuse` that passed a kind on to dependent iterations.
    pub infected_by: Option<Span>,
    /// Whether the kind was copied from another loop, so that setting it overrides no directive.
    pub has_copied_kind: bool,
    /// Whether an extern function covers it, so that there is no loop.
    pub is_foreign: bool,
    /// False for the halves that directives such as `vectorize(x, 8)` make up.
    pub is_named: bool,
    pub partition: Partition,
    /// The directive that demands a partition of this very loop.
    pub demanded: Option<Span>,
    /// The directive that keeps this loop out of kernels.
    pub host: Option<Span>,
}

/// What a loop runs over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Pure,
    Reduction,
    /// Both, since this `fuse`.
    Mixed(Span),
}

#[derive(Clone)]
pub(super) struct Retired {
    pub name: String,
    pub directive: &'static str,
    pub span: Span,
    pub successors: Vec<String>,
}

#[derive(Clone)]
pub(super) enum Reordering {
    /// `reorder` put the first loop inside the second.
    Swap(Name, Name),
    /// `fuse` moved a loop past the one with this name.
    Jump(Span, String),
}

/// A specialization.
#[derive(Clone)]
pub(super) struct Branch {
    pub condition: ExprId,
    pub span: Span,
    pub stage: Stage,
}

/// `compute_with`, as written.
#[derive(Clone)]
pub(super) struct Sharing {
    pub leader: StageId,
    pub innermost: Name,
    pub alignments: Vec<(Option<Name>, Alignment)>,
    pub span: Span,
}

impl Variable {
    /// Whether its iterations may run at once while the dependent loops keep their order.
    pub(super) fn is_independent_in_order(&self) -> bool {
        self.hazard.is_none() || self.is_safe_in_order
    }

    pub(super) fn new(name: Name, origin: Origin) -> Self {
        Self {
            name,
            origin,
            role: Role::Pure,
            hazard: None,
            is_safe_in_order: false,
            extent: None,
            inside_split: None,
            infected_by: None,
            has_copied_kind: false,
            is_foreign: false,
            is_named: true,
            partition: Partition::Auto,
            demanded: None,
            host: None,
        }
    }

    pub(super) fn of_axis(
        pipeline: &Pipeline,
        axis: &Axis,
        position: usize,
        hazard: Option<Hazard>,
    ) -> Self {
        let limits = pipeline.integer(axis.start).zip(pipeline.integer(axis.end));
        let extent = limits.map(|(start, end)| (end - start).max(0));
        Self {
            role: Role::Reduction,
            hazard,
            extent,
            ..Self::new(axis.name.clone(), Origin::Axis(position))
        }
    }
}

impl Stage {
    /// The loops before any directive: the domain's axes innermost, then the variables.
    pub(super) fn new(pipeline: &Pipeline, id: StageId) -> Self {
        let mut stage = Self::default();
        let definition = pipeline.definition(id);
        if let Some(update) = definition
            && let Some(domain) = update.domain
        {
            let axes = &pipeline[domain].axes;
            let among_first = |free| hazards::of_axes(pipeline, id.func, update, domain, free);
            let hazards = among_first(axes.len());
            for (position, (axis, &hazard)) in axes.iter().zip(&hazards).enumerate() {
                let has_outer_hazard = hazards[position + 1..].iter().any(Option::is_some);
                stage.add_outermost(Variable {
                    is_safe_in_order: hazard.is_some()
                        && has_outer_hazard
                        && among_first(position + 1)[position].is_none(),
                    ..Variable::of_axis(pipeline, axis, position, hazard)
                });
            }
        }
        for (position, name) in pipeline[id.func].variables.iter().enumerate() {
            let is_pure =
                |coordinate: ExprId| pipeline[coordinate].kind == ExprKind::Variable(position);
            if definition.is_none_or(|definition| is_pure(definition.coordinates[position])) {
                let variable = Variable::new(name.clone(), Origin::Pure(position));
                stage.add_outermost(Variable {
                    is_foreign: definition.is_none(),
                    ..variable
                });
            }
        }
        stage
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> LoopId {
        self.variables.push(variable);
        LoopId(self.variables.len() - 1)
    }

    pub(super) fn add_outermost(&mut self, variable: Variable) {
        let variable = self.add_variable(variable);
        self.loops.insert(
            0,
            Loop {
                variable,
                kind: LoopKind::Serial,
                span: None,
            },
        );
    }

    /// Wraps the stage in a loop that runs once.
    pub(super) fn add_unit_loop(&mut self, name: Name, is_named: bool) {
        self.add_outermost(Variable {
            extent: Some(1),
            is_named,
            ..Variable::new(name, Origin::Unit)
        });
    }

    /// The variable of the loop at `position`.
    pub(super) fn at(&self, position: usize) -> &Variable {
        &self.variables[self.loops[position].variable.0]
    }

    pub(super) fn at_mut(&mut self, position: usize) -> &mut Variable {
        &mut self.variables[self.loops[position].variable.0]
    }

    /// The variables of the loops, outermost first.
    pub(super) fn current(&self) -> impl DoubleEndedIterator<Item = &Variable> {
        self.loops
            .iter()
            .map(|each| &self.variables[each.variable.0])
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.current()
            .position(|variable| variable.name.text == name)
    }

    /// The loops that a schedule can name, innermost first.
    pub(super) fn names(&self) -> Vec<&str> {
        self.current()
            .rev()
            .filter(|variable| variable.is_named)
            .map(|variable| variable.name.text.as_str())
            .collect()
    }

    /// A name that starts with `stem` and that no loop has.
    pub(super) fn fresh_name(&self, stem: &str) -> String {
        let mut name = stem.to_owned();
        for number in 2.. {
            if self.position(&name).is_none() {
                break;
            }
            name = format!("{stem}{number}");
        }
        name
    }

    /// How many loops are left once an extern function has taken the innermost.
    pub(super) fn depth(&self) -> usize {
        self.current()
            .take_while(|variable| !variable.is_foreign)
            .count()
    }

    /// This nest and those of its specializations, without any that only fails.
    pub(super) fn variants(&self) -> Vec<&Self> {
        let own = self.failure.is_none().then_some(self);
        own.into_iter()
            .chain(
                self.branches
                    .iter()
                    .flat_map(|branch| branch.stage.variants()),
            )
            .collect()
    }

    pub(super) fn for_each_variant_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        self.branches
            .iter_mut()
            .for_each(|branch| branch.stage.for_each_variant_mut(visit));
    }
}
