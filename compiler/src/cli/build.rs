//! `sylvite build`

use std::path::{Path, PathBuf};

use sylvite_verifier::diag::Span;

use super::console::{Console, Outcome, Stop, has_extension};
use super::mlir::Reader;
use super::selection::Selection;
use crate::backend::object::Targets;
use crate::session::{Artifact, Emit};
use crate::target::Target;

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
    #[command(flatten)]
    reader: Reader,
}

impl Build {
    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        let whole = console.read_source(&self.file)?;
        let targets = console.targets(&self.target)?;
        let artifact = if has_extension(&self.file, "mlir") {
            self.emit_program(whole, targets, console)?
        } else {
            let options = self.selection.options(Target::host(), &mut console.sources);
            console.session(&options, whole).emit(self.emit, targets)?
        };
        let output = console.destination("-o", self.output_path().as_deref())?;
        if let (Some(manifest), Some(path)) = (artifact.manifest, self.manifest_path()) {
            let destination = console.destination("--manifest", Some(&path))?;
            console.write(destination.as_ref(), |file| {
                file.write_all(manifest.as_bytes())
            })?;
        }
        Ok(console.write(output.as_ref(), |file| file.write_all(&artifact.bytes))?)
    }

    fn emit_program(
        &self,
        whole: Span,
        targets: Targets,
        console: &mut Console<'_>,
    ) -> Result<Artifact, Stop> {
        let target = targets.only(&mut console.sink)?;
        if !matches!(self.emit, Emit::Clif | Emit::Asm) {
            return Err(Stop::Usage(
                "from a .mlir file, only `clif` and `asm` can be emitted".to_owned(),
            ));
        }
        let text = console
            .prepare_program(whole, &self.reader.options(), None, &target)?
            .text(self.emit == Emit::Asm);
        Ok(text.map_err(|error| console.sink.report(*error))?.into())
    }

    fn output_path(&self) -> Option<PathBuf> {
        let object = Path::new(self.file.file_name().unwrap_or_default()).with_extension("o");
        self.output
            .clone()
            .or((self.emit == Emit::Obj).then_some(object))
    }

    fn manifest_path(&self) -> Option<PathBuf> {
        let file = self
            .output
            .as_deref()
            .filter(|path| path.as_os_str() != "-" && !path.starts_with("/dev"));
        self.manifest
            .clone()
            .or(file.map(|path| path.with_added_extension("json")))
    }
}
