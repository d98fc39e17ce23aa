//! `sylvite build`

use std::path::PathBuf;

use sylvite_verifier::diag::{Reported, Sink, Span};
use sylvite_verifier::ir::{self, ParseOptions};

use super::console::{Console, Outcome, Stop, has_extension};
use super::selection::Selection;
use crate::backend::Prepared;
use crate::{Target, lower};

/// Compile a file ahead of time, or show one of the compiler's stages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sylvite build sharpen.syl --emit loops
  sylvite build sharpen.syl --emit asm --schedule none")]
pub(super) struct Build {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// What to write
    #[arg(long, value_name = "KIND")]
    emit: Emit,
    /// `host` or a triple, then features: aarch64-unknown-linux-gnu, host+opencl
    #[arg(long, default_value = "host")]
    target: Target,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// The loop nest, with bounds and allocations
    Loops,
    /// Cranelift's IR
    Clif,
    /// The machine's instructions
    Asm,
    /// The schedule as source, with loops and constants expanded
    Schedule,
}

impl Build {
    fn build_program(self, whole: Span, console: &mut Console<'_>) -> Outcome {
        if !matches!(self.emit, Emit::Clif | Emit::Asm) {
            return Err(Stop::Usage(
                "from a .mlir file, only `clif` and `asm` can be emitted".to_owned(),
            ));
        }
        let module = ir::read(
            &console.sources,
            whole,
            &ParseOptions::default(),
            &mut console.sink,
        )
        .ok_or(Reported)?;
        let text = Prepared::program(module, &self.target).text(self.emit == Emit::Asm);
        let text = text.map_err(|error| console.sink.report(*error))?;
        console.write_output(self.output.as_deref(), text.as_bytes())
    }

    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        let whole = console.read_source(&self.file)?;
        if has_extension(&self.file, "mlir") {
            return self.build_program(whole, console);
        }
        let request = self.selection.request(self.target, &mut console.sources);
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
                    let lowered = lower::lower(&plan, &mut Sink::new());
                    loops
                        + &lowered.map_or_else(String::new, |lowered| {
                            Prepared::pipeline(lowered.module, &lowered.function, &request.target)
                                .division_of_work()
                        })
                }
                Emit::Clif | Emit::Asm => {
                    let lowered = lower::lower(&plan, &mut console.sink).ok_or(Reported)?;
                    let text =
                        Prepared::pipeline(lowered.module, &lowered.function, &request.target)
                            .text(self.emit == Emit::Asm);
                    text.map_err(|error| console.sink.report(*error))?
                }
                Emit::Schedule => {
                    request.schedule_text(&pipeline, &console.sources, &mut console.sink)?
                }
            };
        }
        console.write_output(self.output.as_deref(), text.as_bytes())
    }
}
