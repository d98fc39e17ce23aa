//! Compiles pipelines into an object file that needs only the C library.
//!
//! It holds each variant of each pipeline, a C function for each pipeline, and the part of the
//! embedded runtime that those call.

pub(crate) mod diagnostics;
pub(crate) mod header;
mod linker;
mod processor;
mod targets;
mod unwind;

use std::error::Error;

use sylvite_verifier::diag::{Diagnostic, Reported, Sink, Sources, Span};
use target_lexicon::Vendor;

use self::diagnostics::{HookNeeded, NotInObjects, ReducedInObjects, UnusableSymbol};
use self::linker::Linker;
pub(crate) use self::targets::Targets;
use super::diagnostics::{CannotRun, NoBackEnd};
use super::embedded::{self, Needs, System};
use super::entry::Callable;
use super::export::{self, Variant};
use super::gpu::Language;
use super::{Prepared, cranelift, settings, stack};
use crate::abi::{ENTRY, Exported, KnownStride, Lowered, RuntimeFn};
use crate::ir::{Ir, Module};
use crate::target::Target;

type Written<T = ()> = Result<T, Box<dyn Error>>;

/// Each of `pipelines` has been lowered for each of the targets in turn.
pub(crate) fn write(
    pipelines: Vec<Vec<Exported>>,
    targets: &Targets,
    sources: &Sources,
    sink: &mut Sink,
) -> Result<Vec<u8>, Reported> {
    let baseline = targets.baseline();
    let at = targets.0[0].1;
    let refused = |cause| CannotRun {
        at,
        what: format!("this into an object ({cause})"),
    };
    let isa = cranelift::isa(&baseline, true);
    let isa = isa.ok_or_else(|| {
        sink.report(NoBackEnd {
            at,
            target: baseline.to_string(),
        })
    })?;
    let mut object = Object {
        linker: Linker::new(&baseline, isa).map_err(|cause| sink.report(refused(cause)))?,
        system: System::of(baseline.triple()),
        needs: Needs::default(),
        sink,
    };
    let mut exports = Module::new(at);
    let mut names = Vec::new();
    for by_target in pipelines {
        let interface = by_target[0].general.interface.clone();
        header::check_name(&interface, object.sink)?;
        let mut variants = Vec::new();
        for (Exported { general, packed }, target) in by_target.into_iter().zip(&targets.0) {
            for (lowered, strides) in packed.into_iter().chain([(general, Vec::new())]) {
                variants.push(object.add_variant(lowered, strides, target, variants.len())?);
            }
        }
        export::add(
            &mut exports,
            &interface.name,
            &interface,
            &variants,
            sources,
        );
        names.push((interface.name, interface.span));
    }
    object.needs.add_calls_in(Ir::new(&exports));
    object.add(
        &embedded::runtime(&object.needs, object.system, &baseline),
        "",
    )?;
    if let Some((name, at)) = names
        .iter()
        .find(|(name, _)| object.linker.function(name).is_some())
    {
        return Err(object.sink.report(UnusableSymbol {
            at: *at,
            name: name.clone(),
            problem: "the object calls another function of that name",
        }));
    }
    object.add(&Prepared::new(exports, &baseline), "")?;
    let mut linker = object.linker;
    let names = names.iter().map(|(name, _)| name.as_str());
    let bytes = linker
        .add_x86_functions()
        .and_then(|()| linker.finish(names));
    bytes.map_err(|cause| sink.report(refused(cause)))
}

struct Object<'a> {
    linker: Linker,
    system: System,
    /// What the code so far needs of the runtime.
    needs: Needs,
    sink: &'a mut Sink,
}

impl Object<'_> {
    fn add(&mut self, prepared: &Prepared, prefix: &str) -> Result<Vec<(String, Span)>, Reported> {
        self.linker
            .add(prepared, prefix)
            .map_err(|refusal| self.sink.report(*refusal))
    }

    fn add_variant<'t>(
        &mut self,
        lowered: Lowered,
        strides: Vec<KnownStride>,
        (target, written): &'t (Target, Span),
        number: usize,
    ) -> Result<Variant<'t>, Reported> {
        if let Some(kernel) = super::gpu::first_kernel(&lowered.module) {
            return Err(self.sink.report(no_launches(kernel, target, *written)));
        }
        // A bare machine may have no heap to move things to.
        let budget = if self.system == System::Bare {
            i64::MAX
        } else {
            stack::EXPORTED_BUDGET
        };
        let callable = Callable::new(lowered, target, &settings(target, true), budget);
        let prefix = format!("{}.{number}.", callable.interface.name);
        for (name, at) in self.add(&callable.prepared, &prefix)? {
            if let Some(function) = RuntimeFn::named(&name) {
                self.need(function, at, target)?;
            }
        }
        self.needs.add_checks(&callable.checks);
        Ok(Variant {
            target,
            entry: prefix + ENTRY,
            features: processor::needed(target),
            strides,
            checks: callable.checks,
        })
    }

    /// Notes a call of the runtime, and warns if this system's falls short.
    fn need(&mut self, function: RuntimeFn, at: Span, target: &Target) -> Result<(), Reported> {
        use RuntimeFn::*;
        let hook = |service, function: RuntimeFn| HookNeeded {
            at,
            system: target.triple().operating_system.to_string(),
            service,
            hook: function.symbol().to_owned(),
        };
        match (function, self.system) {
            (Alloc | Free, System::Bare) => _ = self.sink.report(hook("a heap", function)),
            (CacheStore, System::Bare) => _ = self.sink.report(hook("a heap", Alloc)),
            (ParallelFor, System::Bare) => _ = self.sink.report(hook("threads", function)),
            (ParallelFor, System::Windows) => {
                self.sink.report(ReducedInObjects {
                    at,
                    loss: "parallel loops run on one thread",
                });
            }
            (Alloc | Free | ParallelFor | CacheLoad | CacheStore | Dump, _) => {}
            _ => {
                return Err(self.sink.report(NotInObjects {
                    at,
                    what: "this operation",
                }));
            }
        }
        self.needs.add(function);
        Ok(())
    }
}

/// An object launches no kernels, whatever its target, `written` there, enables.
fn no_launches(kernel: Span, target: &Target, written: Span) -> Diagnostic {
    let refusal = Diagnostic::from(NotInObjects {
        at: kernel,
        what: "a GPU schedule",
    });
    let language = Language::ALL
        .into_iter()
        .find(|language| target.has(language.feature()));
    let flag = language.map_or("opencl", Language::flag);
    let label = match language {
        Some(Language::Metal) if target.triple().vendor != Vendor::Apple => {
            "only macOS and iOS hosts have Metal".to_owned()
        }
        Some(language) => format!(
            "an object holds no code to launch `{}` kernels",
            language.feature().name()
        ),
        None => String::new(),
    };
    refusal.with_label(&language.map(|_| written), label).with_help(format!(
        "`--emit {flag}` writes the kernels and a manifest for a host program of your own, on any target; `sylvite run` launches OpenCL and CUDA kernels"
    ))
}
