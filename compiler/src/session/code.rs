//! A pipeline that is ready to run.

use std::time::Duration;

use sylvite_verifier::diag::{Reported, Severity, Sink};

use super::plan::{Choice, Planned};
use super::{Session, deep};
use crate::backend::gpu::{self, Language};
use crate::backend::{Executable, warming_up};
use crate::externs::{Externs, Linked};
use crate::invocation::{self, Arguments, Detail, Layouts};
use crate::ir::verified;
use crate::pipeline::{ParamId, Pipeline};
use crate::target::{Feature, Target};
use crate::{reference, runtime};

/// What runs a pipeline. Results differ only where math functions or `fast_math` allow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Backend {
    /// The fastest JIT for this machine
    #[default]
    Native,
    /// Cranelift alone, with 128-bit vectors
    Cranelift,
    /// The C compiler that `CC` names, or else `cc`
    C,
    /// A slow interpreter that ignores the schedule
    Reference,
    /// GPU loops as OpenCL kernels, on the first GPU or else any device
    #[cfg_attr(feature = "cli", value(name = "opencl"))]
    OpenCl,
    /// GPU loops as PTX, through NVIDIA's driver
    Cuda,
}

impl Backend {
    fn gpu_language(self) -> Option<Language> {
        match self {
            Self::OpenCl => Some(Language::OpenCl),
            Self::Cuda => Some(Language::Ptx),
            _ => None,
        }
    }

    /// What to check and schedule for, so that `lanes` suits the back end.
    pub(crate) fn target(self, base: Target) -> Target {
        match self {
            Self::Cranelift => base.with(Feature::Vector128),
            _ => self
                .gpu_language()
                .map(Language::feature)
                .into_iter()
                .fold(base, Target::with),
        }
    }
}

pub(crate) enum Code {
    Reference(Linked),
    Compiled(Box<Executable>),
}

impl Session<'_> {
    pub(crate) fn compile(
        &mut self,
        pipeline: &Pipeline,
        backend: Backend,
        externs: &Externs,
    ) -> Result<Code, Reported> {
        let linked = externs.link(&invocation::externs(pipeline), self.sink);
        if backend == Backend::Reference {
            return self.choice(pipeline).and(linked).map(Code::Reference);
        }
        let executable = warming_up(|| self.executable(pipeline, backend, linked.as_ref().ok()))?;
        Ok(Code::Compiled(executable.into()))
    }

    /// How much of the arrays' layouts the code should be compiled for.
    pub(crate) fn detail(&mut self, pipeline: &Pipeline, backend: Backend) -> Detail {
        let is_automatic = matches!(
            self.quietly(|session| session.choice(pipeline)).0,
            Ok(Choice::Automatic)
        );
        if backend == Backend::Reference {
            Detail::NONE
        } else if is_automatic && self.gpu_language(backend).is_none() {
            Detail::FULL
        } else {
            Detail::STRIDES
        }
    }

    /// Code that takes only arrays with these layouts.
    pub(crate) fn compile_for(
        &mut self,
        pipeline: &Pipeline,
        layouts: &Layouts,
        backend: Backend,
        externs: &Externs,
    ) -> Result<Code, Reported> {
        if *layouts == Layouts::declared(pipeline) {
            return self.compile(pipeline, backend, externs);
        }
        // An array that is too small is the caller's mistake, which the call will report. With
        // constant extents, it would look like the pipeline's.
        if layouts.fixes_extents()
            && let (Ok(code), reported) = self
                .quietly(|session| session.compile(&layouts.specialize(pipeline), backend, externs))
            && (reported.diagnostics().iter()).all(|each| each.severity == Severity::Remark)
        {
            self.adopt(reported);
            return Ok(code);
        }
        self.compile(
            &layouts.without_extents().specialize(pipeline),
            backend,
            externs,
        )
    }

    fn gpu_language(&self, backend: Backend) -> Option<Language> {
        let named = Language::launched_on(&self.options.target).filter(|_| backend != Backend::C);
        backend.gpu_language().or(named)
    }

    /// Without `linked` it fails, but only after it has reported the schedule's mistakes.
    fn executable(
        &mut self,
        pipeline: &Pipeline,
        backend: Backend,
        linked: Option<&Linked>,
    ) -> Result<Executable, Reported> {
        let target = &self.options.target;
        let language = self.gpu_language(backend);
        let Planned {
            plan, mut lowered, ..
        } = match language {
            Some(_) => self.plan_for_gpu(pipeline)?,
            None => self.plan(pipeline)?,
        };
        let has_kernels = gpu::first_kernel(&lowered.module).is_some();
        // GPU loops over no points leave no kernel, which is no mistake of the schedule's.
        let is_wrong_schedule = backend.gpu_language().is_some() && !plan.has_gpu_loops();
        let offload = match language.filter(|_| has_kernels || is_wrong_schedule) {
            Some(language) => {
                let mut module = lowered.module.into_module();
                let offload =
                    gpu::offload(&mut module, &lowered.interface.name, language, self.sink)?;
                lowered.module = verified(module, "offloading");
                Some(offload)
            }
            None if has_kernels => {
                gpu::refuse_kernels(&lowered.module, "this back end", self.sink).map(|()| None)?
            }
            None => None,
        };
        let compile = match backend {
            Backend::C => Executable::from_c,
            _ => Executable::new,
        };
        let mut executable = compile(lowered, target, linked.ok_or(Reported)?)
            .map_err(|failure| self.sink.report(*failure))?;
        executable.offload = offload;
        executable.test_heap(self.options.heap_test);
        let names = plan
            .pipeline
            .funcs
            .iter()
            .map(|func| func.name.text.clone());
        executable.profile = self
            .options
            .lowering
            .is_profiled
            .then(|| runtime::Profile::new(names));
        Ok(executable)
    }
}

impl Code {
    /// What the runs so far have measured, if profiling was asked for.
    pub(crate) fn profile(&self) -> Option<String> {
        let Self::Compiled(executable) = self else {
            return None;
        };
        executable.profile.as_ref().map(runtime::Profile::table)
    }

    /// How long the runs so far have spent on copies to and from a GPU, if they use one.
    pub(crate) fn copy_time(&self) -> Option<Duration> {
        let Self::Compiled(executable) = self else {
            return None;
        };
        Some(executable.offload.as_ref()?.program.copy_time())
    }

    /// `arguments` has every array and param. `None` is a thread for each processor.
    pub(crate) fn run(
        &self,
        pipeline: &Pipeline,
        arguments: &mut Arguments<'_>,
        threads: Option<usize>,
        sink: &mut Sink,
    ) -> Result<(), Reported> {
        let outcome = match self {
            Self::Reference(linked) => deep(move || reference::run(pipeline, arguments, linked)),
            Self::Compiled(executable) => {
                executable
                    .profile
                    .iter()
                    .for_each(runtime::Profile::count_run);
                let arrays: Vec<_> = pipeline
                    .buffer_ids()
                    .map(|id| arguments.layout(id))
                    .collect();
                let params =
                    (0..pipeline.params.len() as u32).map(|id| arguments.param(ParamId(id)));
                executable.call(
                    &arrays,
                    &params.collect::<Vec<_>>(),
                    threads.unwrap_or_else(runtime::default_threads),
                )
            }
        };
        outcome.map_err(|failure| sink.report(*failure))
    }
}
