//! Finds each func's compute and store level in the loop nest, consumers first.

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;

use super::graph::Graph;
use super::places::{Nest, Place, Position};
use super::sharing::Shared;
use crate::pipeline::{FuncId, Name};
use crate::schedule::diagnostics::{
    HoistInsideStore, HostInKernel, LevelMissesUse, LevelUnknown, MemoizeLevelsDiffer,
    SharingLevelsDiffer, SharingPartlyNeeded, StoreInsideCompute, StoreOutsideParallel,
};
use crate::schedule::state::{Outcome, Placement, Refusal, Scheduler, Site, refuse};
use crate::schedule::{Level, StageId};
use crate::suggest::{Hint, listed};

/// How many legal levels a diagnostic lists besides the root.
const MOST_LISTED: usize = 10;

#[derive(Clone)]
pub(super) struct Levels {
    pub compute: Level,
    pub store: Level,
    pub hoist: Option<Level>,
}

struct Resolver<'a, 's> {
    scheduler: &'a Scheduler<'s>,
    graph: &'a Graph,
    /// With each func where the schedule puts it, which decides what is legal.
    written: Nest<'a>,
    /// With funcs moved out of vectorized loops.
    actual: Nest<'a>,
    in_vectors: FxHashSet<FuncId>,
    refusals: Vec<Refusal>,
}

impl Scheduler<'_> {
    /// Gives the levels of the funcs that are neither substituted nor unused, and the funcs that
    /// the schedule puts inside a vectorized loop of the host.
    pub(super) fn resolve_levels(
        &mut self,
        graph: &Graph,
        shared: &Shared,
        order: &[StageId],
    ) -> (Vec<Option<Levels>>, FxHashSet<FuncId>) {
        let mut levels = vec![None; self.funcs.len()];
        let (written, actual) = (
            Nest::new(self, shared, order),
            Nest::new(self, shared, order),
        );
        let mut resolver = Resolver {
            scheduler: self,
            graph,
            written,
            actual,
            in_vectors: FxHashSet::default(),
            refusals: Vec::new(),
        };
        for stage in order
            .iter()
            .rev()
            .filter(|stage| stage.index + 1 == self.state(stage.func).stages.len())
        {
            levels[stage.func.index()] = resolver.resolve(stage.func);
        }
        for (follower, with) in shared {
            let outcome = resolver.check_companions(*follower, with.leader);
            resolver.refusals.extend(outcome.err());
        }
        let in_vectors = resolver.in_vectors;
        for refusal in resolver.refusals {
            self.accept::<()>(Err(refusal));
        }
        (levels, in_vectors)
    }

    /// A level as the directive that sets it: `verb` is `compute` or `store`.
    pub(super) fn site_text(&self, verb: &str, site: &Site) -> String {
        match site {
            Site::Inline => format!("{verb}_inline()"),
            Site::Root => format!("{verb}_root()"),
            Site::Loop { func, name, .. } => loop_text(verb, &self.name(*func), &name.text),
        }
    }
}

const HOIST: &str = "hoist_storage";

/// The directive that sets a level to a loop.
fn loop_text(verb: &str, func: &str, name: &str) -> String {
    let suffix = if verb == HOIST { "" } else { "_at" };
    format!("{verb}{suffix}({func}, {name})")
}

impl Resolver<'_, '_> {
    fn resolve(&mut self, func: FuncId) -> Option<Levels> {
        let state = self.scheduler.state(func);
        if state.level_is_lost {
            return None;
        }
        let readers = || self.graph.readers(func).iter().map(|(reader, _)| *reader);
        let (uses, actual_uses) = (
            self.written.around_reads(readers()),
            self.actual.around_reads(readers()),
        );
        if self.scheduler.is_substituted(func) {
            uses.iter().for_each(|place| self.note_vectors(func, place));
            self.written.settle(func, uses.map(Position::Substituted));
            self.actual
                .settle(func, actual_uses.map(Position::Substituted));
            return None;
        }
        let written = self
            .written_compute(func, uses)
            .map_err(|refusal| self.refusals.push(refusal))
            .ok()?;
        self.note_vectors(func, &written);
        let (place, compute) = self.actual.nearest_level(
            &self
                .actual
                .common(&written, actual_uses.as_ref().unwrap_or(&written)),
        );
        self.written
            .settle(func, Some(Position::Computed(written.clone())));
        self.actual
            .settle(func, Some(Position::Computed(place.clone())));
        let outcome = self.check_host(func, &place);
        self.refusals.extend(outcome.err());
        let stored = match &state.store {
            Some(placement) => self.store_level(func, placement, &written, &place),
            None => Ok((place, compute.clone())),
        };
        let levels = stored.and_then(|(place, store)| {
            let hoist = state
                .hoist
                .as_ref()
                .map(|placement| self.hoist_level(func, placement, &place));
            Ok(Levels {
                hoist: hoist.transpose()?.flatten(),
                compute,
                store,
            })
        });
        levels.map_err(|refusal| self.refusals.push(refusal)).ok()
    }

    fn note_vectors(&mut self, func: FuncId, place: &Place) {
        if self.written.is_in_vector(place) && self.written.gpu_loop_around(place).is_none() {
            self.in_vectors.insert(func);
        }
    }

    /// What `host` pins must be outside every GPU loop, of its consumers and of its own.
    fn check_host(&self, func: FuncId, place: &Place) -> Outcome {
        let state = self.scheduler.state(func);
        for stage in state.stages.iter().flat_map(|stage| stage.variants()) {
            let Some(pinned) = stage.host else { continue };
            let name = self.scheduler.name(func);
            if let Some(around) = self.actual.gpu_loop_around(place) {
                let outside = self.legal_levels("compute", place, |place| {
                    self.actual.gpu_loop_around(place).is_none()
                });
                let at = state
                    .compute
                    .as_ref()
                    .map_or(pinned, |placement| placement.span);
                let advice = format!("the levels outside the kernel, innermost first: {outside}");
                return refuse(HostInKernel {
                    func: name,
                    advice,
                    at,
                    pinned: (at != pinned).then_some(pinned),
                    kernel: around.span,
                });
            }
            let Some(first) = stage.loops.iter().position(|each| each.kind.is_gpu()) else {
                continue;
            };
            if let Some(at) = stage
                .current()
                .skip(first)
                .find_map(|variable| variable.host)
            {
                let advice =
                    "reorder that loop to be outside the GPU loops, or remove `host`".to_owned();
                return refuse(HostInKernel {
                    func: name,
                    advice,
                    at,
                    pinned: None,
                    kernel: stage.loops[first].span,
                });
            }
        }
        Ok(())
    }

    /// `uses` is the innermost place around all of them, which is unknown after an error.
    fn written_compute(&self, func: FuncId, uses: Option<Place>) -> Outcome<Place> {
        if self.scheduler.is_inline(func) {
            return uses.ok_or(Refusal::SILENT);
        }
        let Some(
            placement @ Placement {
                site: Site::Loop { .. },
                ..
            },
        ) = &self.scheduler.state(func).compute
        else {
            return Ok(Place::Root);
        };
        let legal =
            || self.legal_levels("compute", uses.as_ref().unwrap_or(&Place::Root), |_| true);
        let candidates = self.candidates(func, placement, legal)?;
        let uses = uses.as_ref().ok_or(Refusal::SILENT)?;
        if let Some(place) = candidates
            .iter()
            .find(|place| self.written.encloses(place, uses))
        {
            return Ok(place.clone());
        }
        let is_left_out = |(reader, _): &&(StageId, Span)| {
            self.written
                .around_reads([*reader])
                .is_some_and(|place| !self.written.encloses(&candidates[0], &place))
        };
        let &(reader, used) = self
            .graph
            .readers(func)
            .iter()
            .find(is_left_out)
            .ok_or(Refusal::SILENT)?;
        refuse(LevelMissesUse {
            func: self.scheduler.name(func),
            level: self.scheduler.site_text("compute", &placement.site),
            consumer: self.scheduler.stage_name(reader),
            legal: legal(),
            at: placement.span,
            used,
        })
    }

    fn store_level(
        &self,
        func: FuncId,
        placement: &Placement,
        written_compute: &Place,
        compute: &Place,
    ) -> Outcome<(Place, Level)> {
        let state = self.scheduler.state(func);
        let legal = || {
            self.legal_levels("store", compute, |place| {
                self.actual.threaded_loop_between(place, compute).is_none()
            })
        };
        let (name, at) = (self.scheduler.name(func), placement.span);
        let computed = state.compute.as_ref().map(|placement| placement.span);
        let candidates = self.candidates(func, placement, legal)?;
        let Some(written) = candidates
            .iter()
            .find(|place| self.written.encloses(place, written_compute))
        else {
            return refuse(StoreInsideCompute {
                func: name,
                legal: legal(),
                at,
                computed,
            });
        };
        let (place, level) = self
            .actual
            .nearest_level(&self.actual.common(written, compute));
        if let Some((loop_name, each)) = self.actual.threaded_loop_between(&place, compute) {
            return refuse(StoreOutsideParallel {
                func: name,
                name: loop_name.to_owned(),
                legal: legal(),
                at,
                parallel: each.span,
            });
        }
        if let Some(memoize) = state.memoize.filter(|_| place != *compute) {
            return refuse(MemoizeLevelsDiffer {
                func: name,
                at: memoize,
                stored: at,
                computed,
            });
        }
        Ok((place, level))
    }

    /// `None` if it comes to the place where the func is `stored`.
    fn hoist_level(
        &self,
        func: FuncId,
        placement: &Placement,
        stored: &Place,
    ) -> Outcome<Option<Level>> {
        let legal = || {
            self.legal_levels(HOIST, stored, |place| {
                self.actual.threaded_loop_between(place, stored).is_none()
            })
        };
        let (name, at) = (self.scheduler.name(func), placement.span);
        let candidates = self.candidates(func, placement, legal)?;
        let mut levels = candidates
            .iter()
            .map(|place| self.actual.nearest_level(place));
        let Some((place, level)) = levels.find(|(place, _)| self.actual.encloses(place, stored))
        else {
            let state = self.scheduler.state(func);
            let other = state.store.as_ref().or(state.compute.as_ref());
            return refuse(HoistInsideStore {
                func: name,
                legal: legal(),
                at,
                stored: other.map(|other| other.span),
            });
        };
        if let Some((loop_name, each)) = self.actual.threaded_loop_between(&place, stored) {
            return refuse(StoreOutsideParallel {
                func: name,
                name: loop_name.to_owned(),
                legal: legal(),
                at,
                parallel: each.span,
            });
        }
        Ok((place != *stored).then_some(level))
    }

    /// The places that a level may mean: one for each stage that has the loop.
    fn candidates(
        &self,
        func: FuncId,
        placement: &Placement,
        legal: impl Fn() -> String,
    ) -> Outcome<Vec<Place>> {
        let Site::Loop {
            func: host,
            stage,
            name,
        } = &placement.site
        else {
            return Ok(vec![Place::Root]);
        };
        let state = self.scheduler.state(*host);
        if state.level_is_lost || state.doubtful.contains(&name.text) {
            return Err(Refusal::SILENT);
        }
        let stages: Vec<StageId> = self
            .scheduler
            .pipeline
            .stages(*host)
            .filter(|id| stage.is_none_or(|index| index == id.index))
            .collect();
        let places: Vec<Place> = stages
            .iter()
            .filter_map(|&stage| self.actual.of_loop(stage, &name.text))
            .collect();
        match () {
            () if places.is_empty() || self.scheduler.is_substituted(*host) => {
                Err(self.unknown_loop(func, &stages, name, placement.span, legal()))
            }
            () if state.loops_are_lost => Err(Refusal::SILENT),
            () => Ok(places),
        }
    }

    fn unknown_loop(
        &self,
        func: FuncId,
        stages: &[StageId],
        name: &Name,
        at: Span,
        legal: String,
    ) -> Refusal {
        let (scheduler, host) = (self.scheduler, stages[0].func);
        let variants = || {
            stages
                .iter()
                .flat_map(|&stage| scheduler.stage(stage).variants())
        };
        let mut names: Vec<&str> = Vec::new();
        for known in variants().flat_map(|variant| variant.names()) {
            names.extend((!names.contains(&known)).then_some(known));
        }
        let retired = variants()
            .flat_map(|variant| &variant.retired)
            .rfind(|retired| retired.name == name.text);
        let (mut suggestion, mut consumed) = (None, None);
        let loops = match () {
            () if !self.graph.is_live(host) => "no output needs it, so it has no loops".to_owned(),
            () if scheduler.is_substituted(host) => "it is inlined, so it has no loops".to_owned(),
            () if names.contains(&name.text.as_str()) && scheduler.is_extern(host) => {
                "the extern function covers that dimension".to_owned()
            }
            () if names.contains(&name.text.as_str()) => {
                "only some of its specializations have that loop".to_owned()
            }
            () => {
                (suggestion, consumed) = (
                    Hint::among(&name.text, names.iter().copied())
                        .0
                        .filter(|_| retired.is_none()),
                    retired.map(|retired| retired.span),
                );
                format!("its loops, innermost first: {}", listed(&names))
            }
        };
        let (func, declared, host) = (
            scheduler.name(func),
            scheduler.pipeline[host].name.span,
            scheduler.name(host),
        );
        Refusal::new(LevelUnknown {
            func,
            host,
            name: name.text.clone(),
            loops,
            legal,
            suggestion: Hint(suggestion),
            at,
            declared,
            consumed,
        })
    }

    /// The levels at and around `place` that are `allowed`, as directives.
    fn legal_levels(&self, verb: &str, place: &Place, allowed: impl Fn(&Place) -> bool) -> String {
        let named = self
            .actual
            .levels_around(place)
            .filter(|(_, _, is_named)| *is_named)
            .take(MOST_LISTED);
        let named = named.filter(|&(stage, name, _)| {
            self.actual
                .of_loop(stage, name)
                .is_some_and(|place| allowed(&place))
        });
        let loops =
            named.map(|(stage, name, _)| loop_text(verb, &self.scheduler.name(stage.func), name));
        listed(loops.chain(allowed(&Place::Root).then(|| format!("{verb}_root()"))))
    }

    /// Stages that share loops must be computed at one place.
    fn check_companions(&self, follower: StageId, leader: StageId) -> Outcome {
        let scheduler = self.scheduler;
        let place = |stage: StageId| self.actual.computed(stage.func).ok_or(Refusal::SILENT);
        let (Some(sharing), false) = (
            &scheduler.stage(follower).sharing,
            place(follower)? == place(leader)?,
        ) else {
            return Ok(());
        };
        let (stage, at) = (scheduler.stage_name(follower), sharing.span);
        let placement = |stage: StageId| scheduler.state(stage.func).compute.as_ref();
        let text = |stage| {
            scheduler.site_text(
                "compute",
                placement(stage).map_or(&Site::Root, |placement| &placement.site),
            )
        };
        if let Place::Inside(consumer, _) = place(follower)?
            && text(follower) == text(leader)
        {
            let consumer = scheduler.pipeline.stage_span(*consumer);
            return refuse(SharingPartlyNeeded {
                stage,
                leader: scheduler.stage_name(leader),
                at,
                consumer,
            });
        }
        let levels = [follower, leader]
            .into_iter()
            .filter_map(placement)
            .map(|placement| placement.span)
            .collect();
        refuse(SharingLevelsDiffer {
            stage,
            leader: scheduler.stage_name(leader),
            own: text(follower),
            other: text(leader),
            at,
            levels,
        })
    }
}
