//! `sylvite build`

use std::path::{Path, PathBuf};

use sylvite_verifier::diag::{Reported, Sink, Span};
use sylvite_verifier::ir;

use super::console::{Console, Outcome, Stop, has_extension};
use super::selection::Selection;
use crate::backend::gpu::{self, Language};
use crate::backend::object::{self, Targets};
use crate::backend::{Prepared, c};
use crate::{Target, driver, lower};

/// Compile a file ahead of time, or show one of the compiler's stages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sylvite build sharpen.syl --emit obj -o sharpen.o
  sylvite build sharpen.syl --emit header -o sharpen.h
  sylvite build sharpen.syl --emit loops
  sylvite build sharpen.syl --emit asm --schedule none")]
pub(super) struct Build {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// What to write
    #[arg(long, value_name = "KIND")]
    emit: Emit,
    /// `host` or a triple, then features: aarch64-unknown-linux-gnu, host+opencl. An
    /// object may have several, with commas, and runs the first that the processor can
    #[arg(long, default_value = "host")]
    target: String,
    /// Where to write [default: standard output, or NAME.o for an object]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// With a GPU language: where to write what a host program must do, as JSON
    /// [default: beside the output, with `.json` added to its name]
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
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
    Opencl,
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

impl Emit {
    fn gpu_language(self) -> Option<Language> {
        let value = clap::ValueEnum::to_possible_value(&self)?;
        Language::ALL
            .into_iter()
            .find(|language| language.flag() == value.get_name())
    }
}

impl Build {
    fn build_for_c(self, whole: Span, targets: &Targets, console: &mut Console<'_>) -> Outcome {
        let request = self
            .selection
            .request(targets.0[0].0.clone(), &mut console.sources);
        let Console {
            sources,
            folder,
            sink,
            ..
        } = console;
        if self.emit == Emit::Header {
            let text =
                object::header::header(&request.pipelines(sources, whole, folder, sink)?, sink)?;
            return console.write_output(self.output.as_deref(), text.as_bytes());
        }
        let (bytes, _) = request.object(targets, sources, whole, folder, sink)?;
        let default = Path::new(self.file.file_name().unwrap_or_default()).with_extension("o");
        console.write_output(Some(self.output.as_deref().unwrap_or(&default)), &bytes)
    }

    fn write_c(self, target: Target, whole: Span, console: &mut Console<'_>) -> Outcome {
        let request = self.selection.request(target, &mut console.sources);
        let sink = &mut console.sink;
        let pipelines = request.pipelines(&mut console.sources, whole, console.folder, sink)?;
        let mut all_lowered = Vec::new();
        for pipeline in &pipelines {
            let lowered = lower::lower(&request.plan(pipeline, sink)?, sink).ok_or(Reported)?;
            gpu::refuse_kernels(&lowered.module, "C", sink)?;
            all_lowered.push(lowered);
        }
        let text = c::source(
            &pipelines,
            &all_lowered,
            &request.target,
            &console.sources,
            sink,
        )?;
        console.write_output(self.output.as_deref(), text.as_bytes())
    }

    fn build_program(self, whole: Span, target: &Target, console: &mut Console<'_>) -> Outcome {
        if !matches!(self.emit, Emit::Clif | Emit::Asm) {
            return Err(Stop::Usage(
                "from a .mlir file, only `clif` and `asm` can be emitted".to_owned(),
            ));
        }
        let text = console
            .prepare_program(whole, target)?
            .text(self.emit == Emit::Asm);
        let text = text.map_err(|error| console.sink.report(*error))?;
        console.write_output(self.output.as_deref(), text.as_bytes())
    }

    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        let whole = console.read_source(&self.file)?;
        let written = driver::argument(&mut console.sources, "--target", &self.target);
        let targets = Targets::parse(&written, &mut console.sink)?;
        let is_program = has_extension(&self.file, "mlir");
        if matches!(self.emit, Emit::Obj | Emit::Header) && !is_program {
            return self.build_for_c(whole, &targets, console);
        }
        let target = targets.only(&mut console.sink)?;
        if is_program {
            return self.build_program(whole, &target, console);
        }
        if self.emit == Emit::C {
            return self.write_c(target, whole, console);
        }
        if let Some(language) = self.emit.gpu_language() {
            return self.write_kernels(language, target, whole, console);
        }
        let request = self.selection.request(target, &mut console.sources);
        let mut text = String::new();
        for pipeline in request.pipelines(
            &mut console.sources,
            whole,
            console.folder,
            &mut console.sink,
        )? {
            let plan = request.plan(&pipeline, &mut console.sink)?;
            text += &match self.emit {
                Emit::Loops => {
                    let loops = lower::loops(&plan, &mut console.sink).ok_or(Reported)?;
                    let lowered = lower::lower(&plan, &mut Sink::new())
                        .filter(|lowered| gpu::first_kernel(&lowered.module).is_none());
                    loops
                        + &lowered.map_or_else(String::new, |lowered| {
                            Prepared::pipeline(lowered.module, &lowered.function, &request.target)
                                .division_of_work()
                        })
                }
                Emit::Ir => ir::print(
                    &lower::lower(&plan, &mut console.sink)
                        .ok_or(Reported)?
                        .module,
                    ir::Style::Custom,
                ),
                Emit::Clif | Emit::Asm => {
                    let lowered = lower::lower(&plan, &mut console.sink).ok_or(Reported)?;
                    gpu::refuse_kernels(
                        &lowered.module,
                        "code for the processor",
                        &mut console.sink,
                    )?;
                    let text =
                        Prepared::pipeline(lowered.module, &lowered.function, &request.target)
                            .text(self.emit == Emit::Asm);
                    text.map_err(|error| console.sink.report(*error))?
                }
                _ => request.schedule_text(&pipeline, &console.sources, &mut console.sink)?,
            };
        }
        console.write_output(self.output.as_deref(), text.as_bytes())
    }

    fn write_kernels(
        self,
        language: Language,
        target: Target,
        whole: Span,
        console: &mut Console<'_>,
    ) -> Outcome {
        let request = self
            .selection
            .request(target.with(language.feature()), &mut console.sources);
        let sink = &mut console.sink;
        let pipeline = request.pipeline(&mut console.sources, whole, console.folder, sink)?;
        let mut lowered =
            lower::lower(&request.plan_for_gpu(&pipeline, sink)?, sink).ok_or(Reported)?;
        let emitted = gpu::emit(&mut lowered.module, &lowered.function, language, sink)?;
        let file = self
            .output
            .as_deref()
            .filter(|path| path.as_os_str() != "-" && !path.starts_with("/dev"));
        if let Some(path) = self
            .manifest
            .or(file.map(|path| path.with_added_extension("json")))
        {
            console.write_output(
                Some(&path),
                emitted
                    .manifest(&lowered.module, &lowered.function)
                    .as_bytes(),
            )?;
        }
        console.write_output(self.output.as_deref(), emitted.source.as_bytes())
    }
}
