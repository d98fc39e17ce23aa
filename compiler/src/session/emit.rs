//! Compiles ahead of time, or shows one of the compiler's stages.

use sylvite_verifier::diag::{Reported, Sink};
use sylvite_verifier::ir;

use super::Session;
use super::plan::Planned;
use crate::abi::{Exported, Lowered};
use crate::backend::gpu::{self, Language};
use crate::backend::object::{self, Targets};
use crate::backend::{Prepared, c, settings};
use crate::invocation::{Layouts, interface};
use crate::lower;
use crate::pipeline::Pipeline;

/// What can be made from source text without running it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Emit {
    /// An object file with a C function for each pipeline
    Obj,
    /// The C declarations of those functions
    Header,
    /// The same functions as C11, with vector extensions and OpenMP
    C,
    /// The loop nest, with bounds and allocations
    Loops,
    /// The IR, which mlir-opt 20 reads
    Ir,
    /// Cranelift's IR
    Clif,
    /// The machine's instructions
    Asm,
    /// The schedule as source, with loops and constants expanded
    Schedule,
    /// The kernels in OpenCL C
    #[cfg_attr(feature = "cli", value(name = "opencl"))]
    OpenCl,
    /// The kernels in CUDA C
    Cuda,
    /// The kernels in PTX
    Ptx,
    /// The kernels in Metal
    Metal,
    /// The kernels as GLSL compute shaders
    Glsl,
    /// The kernels in WGSL
    Wgsl,
}

/// What was emitted.
pub(crate) struct Artifact {
    pub bytes: Vec<u8>,
    /// With kernels: what a host program must do, as JSON.
    pub manifest: Option<String>,
}

impl From<String> for Artifact {
    fn from(text: String) -> Self {
        Self {
            bytes: text.into_bytes(),
            manifest: None,
        }
    }
}

impl Session<'_> {
    /// Emits for `targets`, in place of the options' own. Only an object can have several.
    pub(crate) fn emit(&mut self, kind: Emit, targets: Targets) -> Result<Artifact, Reported> {
        let target = match kind {
            Emit::Obj => {
                let (bytes, _) = self.object(&targets)?;
                return Ok(Artifact {
                    bytes,
                    manifest: None,
                });
            }
            Emit::Header => targets.0[0].0.clone(),
            _ => targets.only(self.sink)?,
        };
        let options = self.options.for_target(target);
        let mut session = self.with(&options);
        match kind {
            Emit::Obj | Emit::Header => session.header(),
            Emit::C => session.c_source(),
            Emit::Loops => session.listing(|session, _, planned| session.loops(planned)),
            Emit::Ir => session
                .listing(|_, _, planned| Ok(ir::print(&planned.lowered.module, ir::Style::Custom))),
            Emit::Clif | Emit::Asm => session.listing(|session, _, planned| {
                session.instructions(planned.lowered, kind == Emit::Asm)
            }),
            Emit::Schedule => session.listing(|session, pipeline, planned| {
                Ok(match planned.schedule {
                    Some(schedule) => schedule.source_text(pipeline, session.sources),
                    None => "schedule empty {}\n".to_owned(),
                })
            }),
            Emit::OpenCl => session.kernels(Language::OpenCl),
            Emit::Cuda => session.kernels(Language::Cuda),
            Emit::Ptx => session.kernels(Language::Ptx),
            Emit::Metal => session.kernels(Language::Metal),
            Emit::Glsl => session.kernels(Language::Glsl),
            Emit::Wgsl => session.kernels(Language::Wgsl),
        }
    }

    /// An object with every pipeline that is asked for, and its header. Each target has its own
    /// vector width, and so its own schedule.
    pub(crate) fn object(&mut self, targets: &Targets) -> Result<(Vec<u8>, String), Reported> {
        targets.check_for_object(self.sink)?;
        let mut pipelines: Vec<Vec<Exported>> = Vec::new();
        for (target, _) in &targets.0 {
            let options = self.options.for_target(target.clone());
            let mut session = self.with(&options);
            for (position, pipeline) in session.pipelines()?.into_iter().enumerate() {
                let exported = session.exported(&pipeline)?;
                match pipelines.get_mut(position) {
                    Some(variants) => {
                        targets.check_same_signature(
                            &variants[0].general.interface,
                            &exported.general.interface,
                            session.sink,
                        )?;
                        variants.push(exported);
                    }
                    None => pipelines.push(vec![exported]),
                }
            }
        }
        let interfaces: Vec<_> = pipelines
            .iter()
            .map(|variants| variants[0].general.interface.clone())
            .collect();
        lower::check_symbols(&interfaces.iter().collect::<Vec<_>>(), self.sink)?;
        let bytes = object::write(pipelines, targets, self.sources, self.sink)?;
        Ok((bytes, object::header::header(&interfaces, self.sink)?))
    }

    fn exported(&mut self, pipeline: &Pipeline) -> Result<Exported, Reported> {
        let general = self.plan(pipeline)?.lowered;
        let packed = Layouts::packed(pipeline).and_then(|(layouts, strides)| {
            // Its warnings are those of the general variant.
            let (planned, _) = self.quietly(|session| session.plan(&layouts.specialize(pipeline)));
            Some((planned.ok()?.lowered, strides))
        });
        Ok(Exported { general, packed })
    }

    fn header(&mut self) -> Result<Artifact, Reported> {
        let interfaces: Vec<_> = self.pipelines()?.iter().map(interface).collect();
        object::header::header(&interfaces, self.sink).map(Artifact::from)
    }

    fn c_source(&mut self) -> Result<Artifact, Reported> {
        let mut pipelines = Vec::new();
        for pipeline in self.pipelines()? {
            let exported = self.exported(&pipeline)?;
            gpu::refuse_kernels(&exported.general.module, "C", self.sink)?;
            pipelines.push(exported);
        }
        let interfaces: Vec<_> = pipelines.iter().map(|it| &it.general.interface).collect();
        lower::check_symbols(&interfaces, self.sink)?;
        c::source(pipelines, &self.options.target, self.sources, self.sink).map(Artifact::from)
    }

    /// What `show` gives for each pipeline, one after another.
    fn listing(
        &mut self,
        show: impl Fn(&mut Self, &Pipeline, Planned) -> Result<String, Reported>,
    ) -> Result<Artifact, Reported> {
        let mut text = String::new();
        for pipeline in self.pipelines()? {
            let planned = self.plan(&pipeline)?;
            text += &show(self, &pipeline, planned)?;
        }
        Ok(text.into())
    }

    fn loops(&mut self, Planned { plan, lowered, .. }: Planned) -> Result<String, Reported> {
        // Lowering has given its warnings already.
        let mut text = lower::loops(&plan, &mut Sink::new()).expect("the plan has been lowered");
        if gpu::first_kernel(&lowered.module).is_none() {
            text += &self.prepared(lowered).division_of_work();
        }
        Ok(text)
    }

    fn instructions(&mut self, lowered: Lowered, wants_assembly: bool) -> Result<String, Reported> {
        gpu::refuse_kernels(&lowered.module, "code for the processor", self.sink)?;
        let text = self.prepared(lowered).text(wants_assembly);
        text.map_err(|error| self.sink.report(*error))
    }

    fn kernels(&mut self, language: Language) -> Result<Artifact, Reported> {
        let options = self
            .options
            .for_target(self.options.target.clone().with(language.feature()));
        let mut session = self.with(&options);
        let pipeline = session.pipeline()?;
        let lowered = session.plan_for_gpu(&pipeline)?.lowered;
        let mut module = lowered.module.into_module();
        let emitted = gpu::emit(&mut module, &lowered.interface.name, language, self.sink)?;
        Ok(Artifact {
            manifest: Some(emitted.manifest(&module, &lowered.interface.name)),
            bytes: emitted.source.into_bytes(),
        })
    }

    fn prepared(&self, lowered: Lowered) -> Prepared {
        let target = &self.options.target;
        Prepared::pipeline(
            lowered.module,
            &lowered.interface,
            target,
            &settings(target, true),
        )
    }
}
