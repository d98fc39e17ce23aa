//! `sylvite opt`

use std::io::{self, Write};
use std::path::PathBuf;

use sylvite_verifier::diag::Sources;
use sylvite_verifier::ir::{self, PrintOptions, Style, Verified};

use super::chunks::Chunks;
use super::console::{Console, Outcome};
use super::mlir::Reader;
use super::passes::Passes;

/// Parse and verify MLIR, run passes on it, and print it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sylvite opt kernel.mlir --mlir-print-op-generic
  sylvite opt kernel.mlir --legalize-vectors --vector-bytes 32
  sylvite opt invalid.mlir --split-input-file --verify-diagnostics --mlir-version 22")]
pub(super) struct Opt {
    /// The file, or `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where to write the result, in place of standard output
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print the `loc(...)` of every op and argument
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Spell out each affine map where it is used, with no aliases
    #[arg(long)]
    mlir_print_local_scope: bool,
    /// What to print between the results of chunks [default: the marker of the input]
    #[arg(long, value_name = "MARKER")]
    output_split_marker: Option<String>,
    #[command(flatten)]
    reader: Reader,
    #[command(flatten)]
    chunks: Chunks,
    #[command(flatten)]
    passes: Passes,
}

impl Opt {
    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        let whole = console.read_source(&self.file)?;
        let mut modules = Vec::new();
        let mut times = String::new();
        let outcome = (self.reader).read_chunks(&self.chunks, console, whole, |module, sink| {
            modules.push(module.and_then(|module| {
                if self.passes.is_empty() {
                    return Some(module);
                }
                let mut module = module.into_module();
                times += &self.passes.run(&mut module);
                ir::verify(module, sink)
            }));
        });
        console.print_error(times);
        let sources = self.mlir_print_debuginfo.then(|| console.sources.clone());
        let write = |out: &mut dyn Write| self.write(&modules, sources.as_ref(), out);
        match (self.output.as_deref()).filter(|path| path.as_os_str() != "-") {
            None if !self.chunks.bless => console.print_with(write),
            Some(path) if outcome.is_ok() => {
                let destination = console.destination("-o", Some(path))?;
                console.write(destination.as_ref(), |file| write(file))?;
            }
            _ => {}
        }
        outcome
    }

    fn write(
        &self,
        modules: &[Option<Verified>],
        locations: Option<&Sources>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut options = PrintOptions::default();
        options.locations = locations;
        options.has_no_aliases = self.mlir_print_local_scope;
        if self.mlir_print_op_generic {
            options.style = Style::Generic;
        }
        let marker = (self.output_split_marker.as_ref()).or(self.chunks.split_input_file.as_ref());
        for (at, module) in modules.iter().enumerate() {
            if let Some(marker) = marker.filter(|marker| at > 0 && !marker.is_empty()) {
                writeln!(out, "{marker}")?;
            }
            if let Some(module) = module {
                ir::write(module, options, out)?;
                writeln!(out)?;
            }
        }
        Ok(())
    }
}
