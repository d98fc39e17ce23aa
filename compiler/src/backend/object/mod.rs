//! Compiles pipelines into an object file that needs only the C library.

pub(crate) mod diagnostics;
mod export;
pub(crate) mod header;
mod messages;
mod pool;
mod processor;
mod services;
mod targets;
mod writer;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_module::{FuncId, Module};
use cranelift_object::{ObjectBuilder, ObjectModule};
use sylvite_verifier::diag::{Diagnostic, Reported, Sink, Sources, Span};
use target_lexicon::{BinaryFormat, Vendor};

use self::diagnostics::{HookNeeded, NotInObjects, ReducedInObjects, UnusableSymbol};
use self::export::{Export, Variant};
use self::services::{Service, System};
pub(crate) use self::targets::Targets;
use super::Prepared;
use super::cranelift::{self, Symbols};
use super::diagnostics::{CannotRun, NoBackEnd};
use super::gpu::Language;
use crate::Target;
use crate::lower::{Lowered, check_symbols};
use crate::pipeline::Pipeline;

/// A pipeline, lowered for each of the targets in turn.
pub(crate) struct Member {
    pub pipeline: Pipeline,
    pub variants: Vec<Lowered>,
}

/// Collects the code of one object.
struct Linker<'a> {
    module: ObjectModule,
    system: System,
    sink: &'a mut Sink,
}

pub(crate) fn write(
    members: &[Member],
    targets: &Targets,
    sources: &Sources,
    sink: &mut Sink,
) -> Result<Vec<u8>, Reported> {
    let (baseline, at) = (targets.baseline(), targets.0[0].1);
    let builder = ObjectBuilder::new(
        isa(&baseline, at, sink)?,
        "sylvite",
        cranelift_module::default_libcall_names(),
    );
    let module = ObjectModule::new(builder.map_err(|cause| refused(at, &cause, sink))?);
    check_symbols(
        &members
            .iter()
            .map(|member| &member.variants[0])
            .collect::<Vec<_>>(),
        sink,
    )?;
    let mut linker = Linker {
        module,
        system: System::of(baseline.triple()),
        sink,
    };
    let mut compiled = Vec::new();
    for member in members {
        header::check_name(&member.pipeline, linker.sink)?;
        let variants = targets.0.iter().zip(&member.variants).enumerate().map(
            |(index, ((target, at), lowered))| {
                let prefix = format!("{}.{index}.", member.pipeline.name.text);
                Ok(Variant {
                    target,
                    lowered,
                    entry: linker.add(lowered, target, &prefix, *at)?,
                })
            },
        );
        compiled.push(variants.collect::<Result<Vec<_>, Reported>>()?);
    }
    let (report, features) = linker
        .add_runtime(targets)
        .map_err(|cause| refused(at, &cause, linker.sink))?;
    for (Member { pipeline, .. }, variants) in members.iter().zip(&compiled) {
        linker.export(
            &Export {
                pipeline,
                sources,
                report,
                features,
            },
            variants,
        )?;
    }
    linker
        .module
        .finish()
        .emit()
        .map_err(|cause| refused(at, &cause, linker.sink))
}

/// COFF has no table of addresses for position-independent code to use.
fn isa(target: &Target, at: Span, sink: &mut Sink) -> Result<OwnedTargetIsa, Reported> {
    let isa = cranelift::isa(target, target.triple().binary_format != BinaryFormat::Coff);
    isa.ok_or_else(|| {
        sink.report(NoBackEnd {
            at,
            target: target.to_string(),
        })
    })
}

fn refused(at: Span, cause: &dyn std::fmt::Display, sink: &mut Sink) -> Reported {
    sink.report(CannotRun {
        at,
        what: format!("this into an object ({cause})"),
    })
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

impl Linker<'_> {
    /// Compiles one variant of a pipeline, and gives its entry point.
    fn add(
        &mut self,
        lowered: &Lowered,
        target: &Target,
        prefix: &str,
        at: Span,
    ) -> Result<FuncId, Reported> {
        if let Some(kernel) = super::gpu::first_kernel(&lowered.module) {
            return Err(self.sink.report(no_launches(kernel, target, at)));
        }
        let (prepared, isa) = (
            Prepared::pipeline(lowered.module.clone(), &lowered.function, target),
            isa(target, at, self.sink)?,
        );
        let ir = prepared.ir();
        let function = ir
            .symbol(&lowered.function)
            .expect("lowering names its function");
        let mut symbols = Symbols::new(&mut self.module, ir, prefix);
        let compiled = symbols.entry(function, 0).and_then(|entry| {
            Ok((
                entry,
                cranelift::compile(symbols.translate()?, &*isa, false)?,
            ))
        });
        let (entry, functions) =
            compiled.map_err(|unsupported| self.sink.report(*unsupported.diagnostic(ir)))?;
        for (name, user) in std::mem::take(&mut symbols.imports) {
            self.check_service(name, ir.span(user), target)?;
        }
        cranelift::define(&mut self.module, &functions)
            .map_err(|cause| refused(ir.span(function), &cause, self.sink))?;
        Ok(entry)
    }

    fn check_service(&mut self, name: String, at: Span, target: &Target) -> Result<(), Reported> {
        match self.system.service(&name) {
            Service::Provided => return Ok(()),
            Service::Missing(what) => return Err(self.sink.report(NotInObjects { at, what })),
            Service::Reduced(loss) => self.sink.report(ReducedInObjects { at, loss }),
            Service::Hook(service) => self.sink.report(HookNeeded {
                at,
                system: target.triple().operating_system.to_string(),
                service,
                hook: name,
            }),
        };
        Ok(())
    }

    /// Gives the functions that word a failure and that find the processor's features.
    fn add_runtime(&mut self, targets: &Targets) -> writer::Written<(FuncId, Option<FuncId>)> {
        self.system.define(&mut self.module)?;
        let demanding = targets
            .0
            .iter()
            .find(|(target, _)| processor::needed(target) != 0);
        let features = demanding
            .map(|(target, _)| processor::define(&mut self.module, target.family()))
            .transpose()?;
        Ok((
            messages::define_report(&mut self.module, self.system)?,
            features,
        ))
    }

    fn export(&mut self, export: &Export<'_>, variants: &[Variant<'_>]) -> Result<(), Reported> {
        let name = &export.pipeline.name;
        if self.module.get_name(&name.text).is_some() {
            return Err(self.sink.report(UnusableSymbol {
                at: name.span,
                name: name.text.clone(),
                problem: "the object calls another function of that name",
            }));
        }
        export
            .define(&mut self.module, variants)
            .map(drop)
            .map_err(|cause| refused(name.span, &cause, self.sink))
    }
}
