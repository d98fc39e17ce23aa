//! The directives that say where a whole func is computed and how it is stored.

use sylvite_verifier::diag::Span;

use super::distinct;
use crate::pipeline::directive::{Constant, Integer, LoopLevel, Step, Text};
use crate::pipeline::{FuncId, Name, ScalarType};
use crate::schedule::diagnostics::{
    DimensionUnknown, DumpFormat, DumpShared, DumpType, ExternHoisted, ExternInlined, OutputLevel,
    OutputMemoized, OutputStorage,
};
use crate::schedule::state::{FuncState, Outcome, Placement, Scheduler, Site, refuse};
use crate::schedule::{ExtentRule, Fold, Memory, StageId};
use crate::suggest::{Hint, listed};

/// Applies one directive to a whole func.
pub(super) struct FuncEditor<'a, 's> {
    pub scheduler: &'a mut Scheduler<'s>,
    pub func: FuncId,
    pub step: &'a Step,
}

impl FuncEditor<'_, '_> {
    fn name(&self) -> String {
        self.scheduler.name(self.func)
    }

    /// The declaration of the func's buffer, if it is an output.
    fn output(&self) -> Option<Span> {
        let pipeline = &self.scheduler.pipeline;
        Some(pipeline[*pipeline[self.func].outputs.first()?].name.span)
    }

    /// `change` gives the span of the directive whose setting it replaces, if there is one.
    fn set(&mut self, change: impl FnOnce(&mut FuncState, Span) -> Option<Span>) -> Outcome {
        let earlier = change(self.scheduler.state_mut(self.func), self.step.span);
        self.scheduler.note_override(earlier, self.step);
        Ok(())
    }

    fn site(&self, level: &LoopLevel) -> Outcome<Site> {
        let scheduler = &*self.scheduler;
        let site = match level {
            LoopLevel::Root => return Ok(Site::Root),
            LoopLevel::Inline => Site::Inline,
            LoopLevel::Loop(owner, name) => {
                let (func, stage) = scheduler.func_argument(owner)?;
                let name = name.clone();
                Site::Loop { func, stage, name }
            }
        };
        let Some(declared) = self.output() else {
            return Ok(site);
        };
        let advice = match site {
            Site::Loop { func, name, .. } if func < self.func && !scheduler.is_output(func) => {
                let other = scheduler.name(func);
                let directive = self.step.name();
                format!(
                    "did you mean `{other}.{directive}({}, {})`?",
                    self.name(),
                    name.text
                )
            }
            _ => "give the level to a func that the output copies".to_owned(),
        };
        refuse(OutputLevel {
            func: self.name(),
            advice,
            at: self.step.span,
            declared,
        })
    }

    pub(super) fn compute_at(&mut self, level: &LoopLevel) -> Outcome {
        if matches!(level, LoopLevel::Inline) && self.scheduler.is_extern(self.func) {
            return refuse(ExternInlined {
                func: self.name(),
                at: self.step.span,
                call: self
                    .scheduler
                    .pipeline
                    .stage_span(StageId::first(self.func)),
            });
        }
        let site = self.site(level)?;
        self.set(|state, span| Some(state.compute.replace(Placement { site, span })?.span))
    }

    pub(super) fn store_at(&mut self, level: &LoopLevel) -> Outcome {
        let site = self.site(level)?;
        self.set(|state, span| replace_level(&mut state.store, site, span))
    }

    pub(super) fn hoist_storage(&mut self, level: &LoopLevel) -> Outcome {
        self.require_own_storage()?;
        if self.scheduler.is_extern(self.func) {
            return refuse(ExternHoisted {
                func: self.name(),
                at: self.step.span,
                call: self
                    .scheduler
                    .pipeline
                    .stage_span(StageId::first(self.func)),
            });
        }
        let site = self.site(level)?;
        self.set(|state, span| replace_level(&mut state.hoist, site, span))
    }

    /// Refuses a directive on storage that belongs to the caller.
    fn require_own_storage(&self) -> Outcome {
        self.output().map_or(Ok(()), |declared| {
            refuse(OutputStorage {
                name: self.step.name(),
                func: self.name(),
                at: self.step.span,
                declared,
            })
        })
    }

    fn variable_names(&self) -> Vec<&str> {
        let variables = &self.scheduler.pipeline[self.func].variables;
        variables.iter().map(|name| name.text.as_str()).collect()
    }

    /// The position of the func's variable `name`.
    fn dimension(&self, name: &Name) -> Outcome<usize> {
        let names = self.variable_names();
        if let Some(position) = names.iter().position(|variable| *variable == name.text) {
            return Ok(position);
        }
        let mut stages = self.scheduler.state(self.func).stages.iter();
        let made = stages.find_map(|stage| Some(stage.at(stage.position(&name.text)?).name.span));
        refuse(DimensionUnknown {
            name: name.text.clone(),
            func: self.name(),
            dimensions: listed(&names),
            suggestion: Hint::among(&name.text, names.into_iter().filter(|_| made.is_none())),
            at: name.span,
            made,
        })
    }

    pub(super) fn store_in(&mut self, memory: Option<Memory>) -> Outcome {
        self.require_own_storage()?;
        self.set(|state, span| Some(state.memory.replace((memory, span))?.1))
    }

    pub(super) fn reorder_storage(&mut self, names: &[Name]) -> Outcome {
        distinct(names, &self.variable_names(), self.step)?;
        let dimensions = names.iter().map(|name| self.dimension(name));
        let dimensions: Vec<usize> = dimensions.collect::<Outcome<_>>()?;
        self.require_own_storage()?;
        let order = &mut self.scheduler.state_mut(self.func).storage_order;
        let places = order.iter_mut().filter(|place| dimensions.contains(place));
        for (place, &dimension) in places.zip(&dimensions) {
            *place = dimension;
        }
        Ok(())
    }

    pub(super) fn align_storage(&mut self, variable: &Name, multiple: Constant) -> Outcome {
        let dimension = self.dimension(variable)?;
        self.require_own_storage()?;
        self.set(|state, span| {
            let slot = &mut state.dimensions[dimension].align_storage;
            Some(slot.replace((multiple.value.into(), span))?.1)
        })
    }

    pub(super) fn fold_storage(&mut self, variable: &Name, factor: Constant) -> Outcome {
        let dimension = self.dimension(variable)?;
        self.require_own_storage()?;
        let fold = Fold {
            dimension: variable.span,
            factor: factor.value.into(),
            span: factor.span,
        };
        self.set(|state, _| Some(state.dimensions[dimension].fold.replace(fold)?.span))
    }

    pub(super) fn bound(&mut self, variable: &Name, start: Integer, size: Integer) -> Outcome {
        let dimension = self.dimension(variable)?;
        let [start, size] = [start, size].map(|integer| self.scheduler.index(integer));
        self.set(|state, span| {
            Some(
                state.dimensions[dimension]
                    .bound
                    .replace((start, size, span))?
                    .2,
            )
        })
    }

    pub(super) fn bound_storage(&mut self, variable: &Name, size: Integer) -> Outcome {
        let dimension = self.dimension(variable)?;
        self.require_own_storage()?;
        let size = self.scheduler.index(size);
        self.set(|state, span| {
            let slot = &mut state.dimensions[dimension].bound_storage;
            Some(slot.replace((size, span))?.1)
        })
    }

    pub(super) fn bound_extent(&mut self, variable: &Name, size: Integer) -> Outcome {
        let size = self.scheduler.index(size);
        self.set_extent(variable, ExtentRule::Exactly(size))
    }

    pub(super) fn align_extent(&mut self, variable: &Name, multiple: Constant) -> Outcome {
        self.set_extent(variable, ExtentRule::MultipleOf(multiple.value.into()))
    }

    fn set_extent(&mut self, variable: &Name, rule: ExtentRule) -> Outcome {
        let dimension = self.dimension(variable)?;
        self.set(|state, span| Some(state.dimensions[dimension].extent.replace((rule, span))?.1))
    }

    pub(super) fn align_bounds(
        &mut self,
        variable: &Name,
        modulus: Constant,
        remainder: Option<Constant>,
    ) -> Outcome {
        let dimension = self.dimension(variable)?;
        let remainder = remainder.map_or(0, |remainder| remainder.value.rem_euclid(modulus.value));
        self.set(|state, span| {
            let slot = &mut state.dimensions[dimension].align_bounds;
            Some(
                slot.replace((modulus.value.into(), remainder.into(), span))?
                    .2,
            )
        })
    }

    pub(super) fn memoize(&mut self) -> Outcome {
        let at = self.step.span;
        if let Some(declared) = self.output() {
            let func = self.name();
            return refuse(OutputMemoized { func, at, declared });
        }
        self.scheduler.state_mut(self.func).memoize = Some(at);
        Ok(())
    }

    pub(super) fn debug_to_file(&mut self, written: &Text) -> Outcome {
        self.require_own_storage()?;
        let path = written.value.clone();
        if !path.to_lowercase().ends_with(".npy") || path.contains('\0') {
            let at = written.span;
            return refuse(DumpFormat { path, at });
        }
        let held = match self.scheduler.pipeline[self.func].types[..] {
            [ScalarType::Handle] => Some("handles"),
            [_] => None,
            _ => Some("tuples"),
        };
        if let Some(held) = held {
            return refuse(DumpType {
                func: self.name(),
                held: held.to_owned(),
                at: self.step.span,
            });
        }
        let others = self
            .scheduler
            .pipeline
            .func_ids()
            .filter(|&other| other != self.func);
        let mut dumps = others.filter_map(|other| self.scheduler.state(other).dump.as_ref());
        if let Some(&(_, earlier)) = dumps.find(|dump| dump.0 == path) {
            let at = written.span;
            return refuse(DumpShared { path, at, earlier });
        }
        self.set(|state, span| Some(state.dump.replace((path, span))?.1))
    }
}

/// As in Halide, `inline` means the next level inwards. Gives the directive that set the old one.
fn replace_level(slot: &mut Option<Placement>, site: Site, span: Span) -> Option<Span> {
    let placement = (!matches!(site, Site::Inline)).then_some(Placement { site, span });
    Some(std::mem::replace(slot, placement)?.span)
}

impl Scheduler<'_> {
    /// Adds the loop `outermost` to the stages whose levels name it.
    pub(in crate::schedule) fn add_outermost_loops(&mut self) {
        let placements = self.funcs.iter().flat_map(FuncState::placements);
        let wanted: Vec<(FuncId, Name)> = placements
            .filter_map(|placement| match &placement.site {
                Site::Loop { func, name, .. } if name.text == LoopLevel::OUTERMOST => {
                    Some((*func, name.clone()))
                }
                _ => None,
            })
            .collect();
        for (func, name) in wanted {
            for stage in &mut self.state_mut(func).stages {
                stage.for_each_variant_mut(&mut |variant| {
                    if variant.position(LoopLevel::OUTERMOST).is_none() {
                        variant.add_unit_loop(name.clone(), true);
                    }
                });
            }
        }
    }
}
