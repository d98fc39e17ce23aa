//! `sylvite opt`

use std::io::Write;
use std::path::PathBuf;

use sylvite_verifier::ir::{self, ParseOptions, Style};

use super::chunks::Chunks;
use super::console::{Console, Outcome};
use super::passes::Passes;

/// Parse and verify MLIR, run passes on it, and print it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sylvite opt kernel.mlir --mlir-print-op-generic
  sylvite opt kernel.mlir --legalize-vectors --vector-bytes 32
  sylvite opt invalid.mlir --split-input-file --verify-diagnostics")]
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
    #[command(flatten)]
    dialects: Dialects,
    #[command(flatten)]
    chunks: Chunks,
    #[command(flatten)]
    passes: Passes,
}

#[derive(clap::Args)]
pub(super) struct Dialects {
    /// In MLIR, accept the generic ops, types and attributes of any dialect
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

impl Dialects {
    pub(super) fn options(&self, chunks: &Chunks) -> ParseOptions {
        let mut options = ParseOptions::default();
        options.allow_unregistered = self.allow_unregistered_dialect;
        // Annotations are written for MLIR, which stops at the first error.
        options.first_error_only = chunks.is_verifying();
        options
    }
}

impl Opt {
    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        let whole = console.read_source(&self.file)?;
        let options = self.dialects.options(&self.chunks);
        let style = if self.mlir_print_op_generic {
            Style::Generic
        } else {
            Style::Custom
        };
        let mut modules = Vec::new();
 let mut times = String::new();
        let outcome = self.chunks.for_each(console, whole, |sources, span, sink| {
            let module = ir::read(sources, span, &options, sink).and_then(|module| {
                if self.passes.is_empty() {
                    return Some(module);
                }
                let mut module = module.into_module();
                times += &self.passes.run(&mut module);
                ir::verify(module, sink)
            });
            modules.push(module);
        });
        console.print_error(times);
        let sources = self.mlir_print_debuginfo.then(|| console.sources.clone());
        let marker = self.chunks.split_input_file.as_deref().unwrap_or_default();
        let write = |out: &mut dyn Write| {
            for (at, module) in modules.iter().enumerate() {
                if at > 0 {
                    writeln!(out, "{marker}")?;
                }
                if let Some(module) = module {
                    ir::write(module, style, sources.as_ref(), out)?;
                    writeln!(out)?;
                }
            }
            Ok(())
        };
match self
            .output
            .as_deref()
            .filter(|path| path.as_os_str() != "-")
        {
            None if !self.chunks.bless => console.print_with(write),
            Some(path) if outcome.is_ok() => {
                let mut text = Vec::new();
                write(&mut text).expect("writing to memory succeeds");
                console.write_output(Some(path), &text)?;
            }
            _ => {}
        }
        outcome
    }
}
