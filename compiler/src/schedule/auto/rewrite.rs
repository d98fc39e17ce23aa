//! The directives that make new funcs, which the automatic schedule starts with.
//!
//! Each round surveys the pipeline as it is so far, and applies what each stage needs next. The
//! planner then places the new funcs like any others.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Sink;

use super::GivenExtents;
use super::facts::{Fold, Read, Strategy};
use super::safety::{self, Safety};
use super::script::Script;
use super::survey::{Survey, producers_first};
use super::vectors::{Gathers, Style};
use crate::pipeline::directive::{Directive, Statement};
use crate::pipeline::{DomainId, ExprKind, FuncId, Pipeline, Schedule, Source};
use crate::schedule::analysis::parts::{Index, InlineReduction, Parts};
use crate::schedule::{StageId, state};

/// Reductions within reductions take a round each.
const MOST_ROUNDS: usize = 8;
/// The shortest window that is made of runs.
const SHORTEST_RUNS: f64 = 12.0;
/// The shortest fold within another that gets loops of its own.
const SHORTEST_NESTED: f64 = 16.0;
/// A fold with no other loop to share out among threads is cut into this many parts.
const PARTS: f64 = 32.0;
const SHORTEST_FACTORED: f64 = 200_000.0;

/// A pipeline, and the statements that have made it of the user's.
#[derive(Clone)]
pub(super) struct Rewritten {
    pub pipeline: Pipeline,
    pub statements: Vec<Statement>,
    /// Of the user's funcs. A new func is a part of one that can be stored, over the same points.
    pub safety: Vec<Safety>,
    /// The terms of searches, which `reduction` needs in memory.
    pub stored: Vec<FuncId>,
    /// The operands of products, which are made to be copied for each column of blocks.
    pub panels: Vec<FuncId>,
    /// What `cache_write` has made.
    cached: Vec<FuncId>,
    /// What `rfactor` has changed or made.
    pub factored: Vec<FuncId>,
}

enum Wish {
    Reduction(DomainId),
    /// The same for a search, whose terms are this func's.
    Search(DomainId, FuncId),
    Terms(Vec<String>),
    Panel(Vec<String>),
    Separate(String, Option<f64>),
    CacheWrite,
    Factor(String, f64),
}

impl Rewritten {
    pub(super) fn unchanged(pipeline: &Pipeline) -> Self {
        let mut order = producers_first(pipeline);
        order.reverse();
        Self {
            safety: safety::of_funcs(pipeline, &order),
            pipeline: pipeline.clone(),
            statements: Vec::new(),
            stored: Vec::new(),
            panels: Vec::new(),
            cached: Vec::new(),
            factored: Vec::new(),
        }
    }

    /// `None` if a directive is refused.
    fn grant(&self, wishes: &[(StageId, Wish)]) -> Option<Self> {
        let mut next = self.clone();
        let mut sink = Sink::new();
        let mut scheduler = state::Scheduler::new(next.pipeline, &[], &mut sink);
        let mut script = Script::new(&self.pipeline, Vec::new());
        for (stage, wish) in wishes {
            let new = scheduler.next_func();
            script.about_stage(*stage);
            let suffix = match wish {
                Wish::Reduction(domain) | Wish::Search(domain, _) => {
                    let all = Parts::new(&scheduler.pipeline, *stage).reductions();
                    script.reduction(all.iter().position(|each| each.domain == *domain)?);
                    if let Wish::Search(_, terms) = wish {
                        next.stored.push(*terms);
                    }
                    "_fold"
                }
                Wish::Terms(names) => {
                    script.precompute(names);
                    "_terms"
                }
                Wish::Panel(names) => {
                    script.precompute(names);
                    next.panels.push(new);
                    "_panel"
                }
                Wish::Separate(axis, length) => {
                    script.separate(axis, *length);
                    "_runs"
                }
                Wish::CacheWrite => {
                    script.about_stage(StageId::first(stage.func));
                    script.say(Directive::CacheWrite);
                    next.cached.push(new);
                    "_sums"
                }
                Wish::Factor(axis, length) => {
                    let [outer, inner, part] =
                        ["o", "i", "_part"].map(|end| script.part(axis, end));
                    script.split([axis, &outer, &inner], *length);
                    script.rfactor(&outer, &part);
                    next.factored.extend([stage.func, new]);
                    "_parts"
                }
            };
            let statement = script.bind(stage.func, suffix)?;
            next.statements.push(statement.clone());
            scheduler.run(&Schedule {
                name: self.pipeline.name.clone(),
                statements: vec![statement],
            });
        }
        next.pipeline = scheduler.pipeline;
        (!scheduler.has_errors).then_some(next)
    }
}

/// The survey of the pipeline once it has all the funcs that pay, if there are any.
pub(super) fn rewrite(plain: &Survey, given: GivenExtents<'_>) -> Option<Survey> {
    let mut best: Option<Survey> = None;
    for _ in 0..MOST_ROUNDS {
        let current = best.as_ref().unwrap_or(plain);
        let wishes = wishes(&current.with_vectors(Style::default()));
        let granted = (!wishes.is_empty()).then(|| current.rewritten.grant(&wishes));
        let Some(granted) = granted.flatten() else {
            break;
        };
        let next = Survey::new(Rc::new(granted), given);
        let mut new = next.funcs[current.funcs.len()..].iter();
        if new.any(|facts| facts.cannot_be_stored) {
            break;
        }
        best = Some(next);
    }
    best
}

fn wishes(survey: &Survey) -> Vec<(StageId, Wish)> {
    let gathers = Gathers::new(survey);
    let hosted: FxHashSet<FuncId> = (survey.funcs.iter())
        .filter_map(|facts| facts.vectors.accumulator)
        .collect();
    let mut wishes = Vec::new();
    for &func in &survey.order {
        let facts = &survey[func];
        // A func that is read only here and there is better computed only there.
        let is_sparse = facts.uses < facts.points() / 2.0;
        if facts.cannot_be_stored || facts.must_be_scalar || facts.is_extern || is_sparse {
            continue;
        }
        for index in 0..facts.stages.len() {
            let id = StageId { func, index };
            let stage = Wisher {
                survey,
                gathers: &gathers,
                id,
            };
            let mut own = stage.for_reductions();
            if own.is_empty() {
                own.extend(stage.for_update(hosted.contains(&func)));
            }
            wishes.extend(own.into_iter().map(|wish| (id, wish)));
        }
    }
    wishes
}

struct Wisher<'a> {
    survey: &'a Survey,
    gathers: &'a Gathers<'a>,
    id: StageId,
}

impl Wisher<'_> {
    /// For the inline reductions that hold no other which has a wish.
    fn for_reductions(&self) -> Vec<Wish> {
        let (pipeline, stage) = (self.survey.pipeline(), self.survey.stage(self.id));
        if stage.reductions.is_empty() || stage.skips_points() || stage.needs_host {
            return Vec::new();
        }
        let parts = Parts::new(pipeline, self.id);
        // What is stored no longer has limits in terms of the variables.
        let mut coordinates = Vec::new();
        for expr in pipeline.stage_exprs(self.id) {
            if let ExprKind::Read {
                coordinates: own, ..
            } = &pipeline[expr].kind
            {
                coordinates.extend(own);
            }
        }
        coordinates.extend(
            pipeline
                .definition(self.id)
                .iter()
                .flat_map(|each| each.points())
                .flat_map(|(coordinates, _)| coordinates),
        );
        let in_coordinates = pipeline.reachable(coordinates);
        let mut reductions = parts.reductions();
        reductions.sort_by_key(|each| each.expr);
        let mut granted = Vec::new();
        let mut wishes = Vec::new();
        for reduction in reductions {
            let is_free = !parts.reads_own_func(reduction.expr)
                && !parts.is_strict(reduction.expr)
                && (reduction.is_search()
                    || in_coordinates.binary_search(&reduction.expr).is_err());
            let mut folds = stage.reductions.iter();
            let fold = folds.find(|fold| fold.domain == reduction.domain && is_free);
            let Some(wish) = fold.and_then(|fold| self.for_reduction(&parts, reduction, fold))
            else {
                continue;
            };
            let within = pipeline.reachable([reduction.body]);
            if granted
                .iter()
                .all(|inner| within.binary_search(inner).is_err())
            {
                // These go by names, which another reduction may have too.
                if matches!(wish, Wish::Separate(..) | Wish::Terms(_)) && !wishes.is_empty() {
                    break;
                }
                let is_last = matches!(wish, Wish::Terms(_));
                wishes.push(wish);
                if is_last {
                    break;
                }
            }
            granted.push(reduction.expr);
        }
        wishes
    }

    fn for_reduction(
        &self,
        parts: &Parts<'_>,
        reduction: InlineReduction,
        fold: &Fold,
    ) -> Option<Wish> {
        let (facts, stage) = (&self.survey[self.id.func], self.survey.stage(self.id));
        if let Some(wish) = self.for_window(parts, reduction, fold) {
            return Some(wish);
        }
        // Within another fold, the vectors that it would have there are not yet known.
        let is_variable = |index: &Index| matches!(index, Index::Variable(_));
        let indices = parts.indices(reduction.expr);
        let is_nested = !indices.iter().all(is_variable);
        let variable = facts.vector_variable(self.id.index);
        let strategy = self.gathers.strategy(facts, stage, fold, variable);
        let pays = match strategy {
            _ if !fold.is_loop() => false,
            Strategy::Plain if fold.is_search => false,
            Strategy::Plain if stage.slides(fold) => false,
            Strategy::Plain if is_nested => fold.points() >= SHORTEST_NESTED,
            Strategy::Plain => fold.points() > Fold::LONGEST_UNSTREAMED,
            _ => true,
        };
        let pipeline = self.survey.pipeline();
        match reduction.source_of_terms(pipeline) {
            _ if !pays => None,
            _ if !(fold.is_search && pipeline.fast_math) => Some(Wish::Reduction(fold.domain)),
            Some(Source::Input(_)) => Some(Wish::Reduction(fold.domain)),
            Some(Source::Func(func)) if self.survey[func].cannot_be_stored => None,
            Some(Source::Func(func)) => Some(Wish::Search(fold.domain, func)),
            None => Some(Wish::Terms(names(parts, parts.indices(reduction.body)))),
        }
    }

    /// A box is folded along one axis at a time, and a long row in runs.
    fn for_window(
        &self,
        parts: &Parts<'_>,
        reduction: InlineReduction,
        fold: &Fold,
    ) -> Option<Wish> {
        let slides = |axis: Index| parts.window(reduction.body, axis).is_some();
        let (name, extent) = fold.axes.first()?;
        let has_name = |other: &InlineReduction| {
            let axes = &self.survey.pipeline()[other.domain].axes;
            axes.iter().any(|axis| axis.name.text == *name)
        };
        let is_first = parts
            .reductions()
            .into_iter()
            .find(has_name)?
            .is_same_as(reduction);
        match fold.axes.len() {
            _ if !fold.may_regroup || fold.is_search || !is_first => None,
            1 if fold.is_constant && *extent >= SHORTEST_RUNS && fold.indices().all(slides) => {
                Some(Wish::Separate(name.clone(), Some(run_length(*extent))))
            }
            2.. if fold.points() >= 9.0 && fold.indices().skip(1).all(slides) => {
                Some(Wish::Separate(name.clone(), None))
            }
            _ => None,
        }
    }

    fn for_update(&self, is_hosted: bool) -> Option<Wish> {
        let (facts, stage) = (&self.survey[self.id.func], self.survey.stage(self.id));
        let fold = stage.update.as_ref()?;
        let pipeline = self.survey.pipeline();
        let has_values = (pipeline.definition(StageId::first(self.id.func)))
            .is_some_and(|pure| !pure.values.is_empty());
        match facts.strategy(self.id.index) {
            Strategy::Product { rows } if is_hosted => self.for_operand(fold, rows),
            Strategy::Product { .. } => {
                let is_new = self.survey.rewritten.cached.contains(&self.id.func);
                let is_free = has_values && !facts.needs_buffer && !facts.is_factored;
                (facts.stages.len() == 2 && is_free && !is_new).then_some(Wish::CacheWrite)
            }
            _ => {
                let (axis, extent) = fold.axes.last()?;
                let looped = facts.looped_points(stage);
                // The last slice of an axis has a guard, which its vectors would have to test.
                let is_vectorized = facts.lane_index(self.id.index) == fold.indices().last();
                let is_long = fold.points() * looped >= SHORTEST_FACTORED
                    && fold.points() * looped >= 16.0 * PARTS * facts.points()
                    && *extent >= PARTS;
                (fold.may_regroup
                    && is_long
                    && looped < PARTS
                    && !is_vectorized
                    && !facts.is_factored
                    && facts.extents.len() < 4)
                    .then(|| Wish::Factor(axis.clone(), (extent / PARTS).ceil()))
            }
        }
    }

    /// The operand that the rows of a block share, with the lanes of its vectors adjacent.
    fn for_operand(&self, fold: &Fold, rows: usize) -> Option<Wish> {
        let (facts, stage) = (&self.survey[self.id.func], self.survey.stage(self.id));
        let across = Index::Variable(facts.vector_variable(self.id.index)?);
        let is_shared =
            |read: &&Read| read.moves_with(across) && !read.moves_with(Index::Variable(rows));
        let read = stage.reads_within(fold).find(is_shared)?;
        let is_ready = |func: FuncId| {
            self.survey.rewritten.panels.contains(&func) || self.survey[func].cannot_be_stored
        };
        if stage.skips_points() || stage.needs_host || read.func().is_some_and(is_ready) {
            return None;
        }
        let mut indices: Vec<Index> =
            (read.motions.iter().flat_map(|each| each.indices())).collect();
        indices.sort_by_key(|&index| (index != across, index));
        indices.dedup();
        let parts = Parts::new(self.survey.pipeline(), self.id);
        let names = names(&parts, &indices);
        let texts: Vec<&str> = names.iter().map(String::as_str).collect();
        let has_part = !parts.largest_using(&texts).is_empty();
        // Pairs are multiplied as they lie.
        let has_pairs = fold.axes[0].1 == 2.0 && fold.is_constant | (fold.axes.len() > 1);
        (has_part && !has_pairs).then_some(Wish::Panel(names))
    }
}

fn names(parts: &Parts<'_>, indices: &[Index]) -> Vec<String> {
    let name = |&index: &Index| parts.name(index).text.clone();
    indices.iter().map(name).collect()
}

/// The length that leaves the fewest terms: those of a run, the runs, and what is left over.
fn run_length(extent: f64) -> f64 {
    let terms = |&length: &u32| {
        let length = f64::from(length);
        (length + (extent / length).floor() + extent % length) as u64
    };
    let near = extent.sqrt() as u32;
    let lengths = near.saturating_sub(4).max(2)..=near + 4;
    lengths.min_by_key(terms).unwrap_or(2).into()
}
