//! The directives that say where a whole func is computed and how it is stored.

use sylvite_verifier::diag::Span;

use super::arguments::Arguments;
use super::suggest;
use crate::pipeline::{Argument, FuncId, Name, ScalarType};
use crate::schedule::diagnostics::{
    DimensionUnknown, DumpFormat, DumpType, ExternInlined, Hint, OutputLevel, OutputMemoized,
    OutputStorage,
};
use crate::schedule::state::{Outcome, Placement, Refusal, Scheduler, Site, quoted_list, refuse};
use crate::schedule::{Fold, Memory, StageId};

/// The loop that runs once around the whole of any stage.
const OUTERMOST: &str = "outermost";

impl Scheduler<'_> {
    /// Reads `func, loop`, or the `root` or `inline` that a loop-level constant stands for.
    fn site(&mut self, arguments: &mut Arguments<'_>) -> Outcome<Site> {
        match arguments.rest {
            [Argument::Name(name)] if name.text == "root" => return Ok(Site::Root),
            [Argument::Name(name)] if name.text == "inline" => return Ok(Site::Inline),
            _ => {}
        }
        let (owner, name) = (
            arguments.name(&self.pipeline)?,
            arguments.name(&self.pipeline)?,
        );
        arguments.finish(&self.pipeline)?;
        let (func, stage) = self.func_argument(owner)?;
        let text = if name.text == "Var.outermost" {
            OUTERMOST.to_owned()
        } else {
            name.text.clone()
        };
        Ok(Site::Loop {
            func,
            stage,
            name: Name {
                text,
                span: name.span,
            },
        })
    }

    /// Adds the loop `outermost` to the stages whose levels name it.
    pub(in crate::schedule) fn add_outermost_loops(&mut self) {
        let placements = self
            .funcs
            .iter()
            .flat_map(|state| state.compute.iter().chain(&state.store));
        let wanted: Vec<(FuncId, Name)> = placements
            .filter_map(|placement| match &placement.site {
                Site::Loop { func, name, .. } if name.text == OUTERMOST => {
                    Some((*func, name.clone()))
                }
                _ => None,
            })
            .collect();
        for (func, name) in wanted {
            for stage in &mut self.state_mut(func).stages {
                stage.for_each_variant_mut(&mut |variant| {
                    if variant.position(OUTERMOST).is_none() {
                        variant.add_unit_loop(name.clone(), true);
                    }
                });
            }
        }
    }

    fn placement(&self, func: FuncId, site: Site, arguments: &Arguments<'_>) -> Outcome<Placement> {
        let at = arguments.directive.span;
        if !self.is_output(func) || matches!(site, Site::Root) {
            return Ok(Placement { site, span: at });
        }
        let advice = match &site {
            Site::Loop {
                func: other, name, ..
            } if *other < func && !self.is_output(*other) => {
                format!(
                    "did you mean `{}.{}({}, {})`?",
                    self.name(*other),
                    arguments.directive.name.text,
                    self.name(func),
                    name.text
                )
            }
            _ => "give the level to a func that the output copies".to_owned(),
        };
        refuse(OutputLevel {
            func: self.name(func),
            advice,
            at,
            declared: self.output_span(func),
        })
    }

    fn output_span(&self, func: FuncId) -> Span {
        self.pipeline[self.pipeline[func].outputs[0]].name.span
    }

    fn set_compute(&mut self, func: FuncId, site: Site, arguments: &Arguments<'_>) -> Outcome {
        if matches!(site, Site::Inline) && self.is_extern(func) {
            let call = self.pipeline.stage_span(StageId::first(func));
            return refuse(ExternInlined {
                func: self.name(func),
                at: arguments.directive.span,
                call,
            });
        }
        let placement = self.placement(func, site, arguments)?;
        let earlier = self.state_mut(func).compute.replace(placement);
        self.note_override(earlier.map(|earlier| earlier.span), arguments.directive);
        Ok(())
    }

    fn set_store(&mut self, func: FuncId, site: Site, arguments: &Arguments<'_>) -> Outcome {
        // As in Halide, the store level `inline` means the compute level.
        let placement = Some(self.placement(func, site, arguments)?)
            .filter(|placement| !matches!(placement.site, Site::Inline));
        let earlier = std::mem::replace(&mut self.state_mut(func).store, placement);
        self.note_override(earlier.map(|earlier| earlier.span), arguments.directive);
        Ok(())
    }

    /// Refuses a directive on storage that belongs to the caller.
    fn require_own_storage(&self, func: FuncId, arguments: &Arguments<'_>) -> Outcome {
        if !self.is_output(func) {
            return Ok(());
        }
        let (name, at) = (
            arguments.directive.name.text.clone(),
            arguments.directive.span,
        );
        refuse(OutputStorage {
            name,
            func: self.name(func),
            at,
            declared: self.output_span(func),
        })
    }

    fn variable_names(&self, func: FuncId) -> Vec<&str> {
        self.pipeline[func]
            .variables
            .iter()
            .map(|variable| variable.text.as_str())
            .collect()
    }

    /// The position of the variable `name` of `func`.
    fn dimension(&self, func: FuncId, name: &Name) -> Outcome<usize> {
        let names = self.variable_names(func);
        names
            .iter()
            .position(|variable| *variable == name.text)
            .ok_or_else(|| {
                let made = self
                    .state(func)
                    .stages
                    .iter()
                    .find_map(|stage| Some(stage.at(stage.position(&name.text)?).name.span));
                let suggestion = suggest(name, names.iter().copied()).filter(|_| made.is_none());
                let (func, dimensions) = (self.name(func), quoted_list(&names));
                Refusal::new(DimensionUnknown {
                    name: name.text.clone(),
                    func,
                    dimensions,
                    suggestion: Hint(suggestion),
                    at: name.span,
                    made,
                })
            })
    }

    fn next_dimension(&self, func: FuncId, arguments: &mut Arguments<'_>) -> Outcome<usize> {
        self.dimension(func, arguments.name(&self.pipeline)?)
    }
}

pub(super) fn compute_root(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    arguments.finish(&scheduler.pipeline)?;
    scheduler.set_compute(func, Site::Root, arguments)
}

pub(super) fn compute_inline(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    arguments.finish(&scheduler.pipeline)?;
    scheduler.set_compute(func, Site::Inline, arguments)
}

pub(super) fn compute_at(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let site = scheduler.site(arguments)?;
    scheduler.set_compute(func, site, arguments)
}

pub(super) fn store_root(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    arguments.finish(&scheduler.pipeline)?;
    scheduler.set_store(func, Site::Root, arguments)
}

pub(super) fn store_at(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let site = scheduler.site(arguments)?;
    scheduler.set_store(func, site, arguments)
}

pub(super) fn store_in(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    const MEMORIES: &[(&str, Option<Memory>)] = &[
        ("heap", Some(Memory::Heap)),
        ("stack", Some(Memory::Stack)),
        ("register", Some(Memory::Register)),
        ("gpu_shared", Some(Memory::GpuShared)),
        ("auto", None),
    ];
    let (memory, _) = arguments.option(&scheduler.pipeline, "memory type", MEMORIES)?;
    arguments.finish(&scheduler.pipeline)?;
    scheduler.require_own_storage(func, arguments)?;
    let earlier = scheduler
        .state_mut(func)
        .memory
        .replace((memory, arguments.directive.span));
    scheduler.note_override(earlier.map(|(_, span)| span), arguments.directive);
    Ok(())
}

pub(super) fn reorder_storage(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let names = arguments.names(&scheduler.pipeline, 2, &scheduler.variable_names(func))?;
    let dimensions = names
        .iter()
        .map(|name| scheduler.dimension(func, name))
        .collect::<Outcome<Vec<usize>>>()?;
    scheduler.require_own_storage(func, arguments)?;
    let places = scheduler
        .state_mut(func)
        .storage_order
        .iter_mut()
        .filter(|dimension| dimensions.contains(dimension));
    places
        .zip(&dimensions)
        .for_each(|(place, &dimension)| *place = dimension);
    Ok(())
}

pub(super) fn align_storage(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let dimension = scheduler.next_dimension(func, arguments)?;
    let (multiple, _) = arguments.constant_factor(&mut scheduler.pipeline)?;
    arguments.finish(&scheduler.pipeline)?;
    scheduler.require_own_storage(func, arguments)?;
    let earlier = scheduler.state_mut(func).dimensions[dimension]
        .align_storage
        .replace((multiple, arguments.directive.span));
    scheduler.note_override(earlier.map(|(_, span)| span), arguments.directive);
    Ok(())
}

pub(super) fn fold_storage(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let name = arguments.name(&scheduler.pipeline)?;
    let dimension = scheduler.dimension(func, name)?;
    let (factor, span) = arguments.constant_factor(&mut scheduler.pipeline)?;
    arguments.finish(&scheduler.pipeline)?;
    scheduler.require_own_storage(func, arguments)?;
    let earlier = scheduler.state_mut(func).dimensions[dimension]
        .fold
        .replace(Fold {
            dimension: name.span,
            factor,
            span,
        });
    scheduler.note_override(earlier.map(|fold| fold.span), arguments.directive);
    Ok(())
}

pub(super) fn bound(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let dimension = scheduler.next_dimension(func, arguments)?;
    let (start, size) = (
        arguments.index(&mut scheduler.pipeline)?,
        arguments.factor(&mut scheduler.pipeline)?,
    );
    arguments.finish(&scheduler.pipeline)?;
    let earlier = scheduler.state_mut(func).dimensions[dimension]
        .bound
        .replace((start, size, arguments.directive.span));
    scheduler.note_override(earlier.map(|(_, _, span)| span), arguments.directive);
    Ok(())
}

pub(super) fn align_bounds(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let dimension = scheduler.next_dimension(func, arguments)?;
    let (modulus, _) = arguments.constant_factor(&mut scheduler.pipeline)?;
    let remainder = if arguments.rest.is_empty() {
        0
    } else {
        arguments.constant(&mut scheduler.pipeline)?.0
    };
    arguments.finish(&scheduler.pipeline)?;
    let alignment = (
        modulus,
        remainder.rem_euclid(modulus),
        arguments.directive.span,
    );
    let earlier = scheduler.state_mut(func).dimensions[dimension]
        .align_bounds
        .replace(alignment);
    scheduler.note_override(earlier.map(|(_, _, span)| span), arguments.directive);
    Ok(())
}

pub(super) fn memoize(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    arguments.finish(&scheduler.pipeline)?;
    let at = arguments.directive.span;
    if scheduler.is_output(func) {
        return refuse(OutputMemoized {
            func: scheduler.name(func),
            at,
            declared: scheduler.output_span(func),
        });
    }
    scheduler.state_mut(func).memoize = Some(at);
    Ok(())
}

pub(super) fn debug_to_file(
    scheduler: &mut Scheduler<'_>,
    func: FuncId,
    arguments: &mut Arguments<'_>,
) -> Outcome {
    let (path, path_span) = arguments.text(&scheduler.pipeline)?;
    arguments.finish(&scheduler.pipeline)?;
    scheduler.require_own_storage(func, arguments)?;
    let at = arguments.directive.span;
    if !path.to_lowercase().ends_with(".npy") || path.contains('\0') {
        return refuse(DumpFormat {
            path,
            at: path_span,
        });
    }
    let held = match scheduler.pipeline[func].types[..] {
        [ScalarType::Handle] => Some("handles"),
        [_] => None,
        _ => Some("tuples"),
    };
    if let Some(held) = held {
        return refuse(DumpType {
            func: scheduler.name(func),
            held: held.to_owned(),
            at,
        });
    }
    let same_file = scheduler
        .funcs
        .iter()
        .filter_map(|other| other.dump.as_ref())
        .find(|dump| dump.0 == path)
        .cloned();
    let earlier = scheduler.state_mut(func).dump.replace((path, at));
    scheduler.note_override(
        earlier.or(same_file).map(|(_, span)| span),
        arguments.directive,
    );
    Ok(())
}
