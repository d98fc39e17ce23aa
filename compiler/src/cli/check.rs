//! `sylvite check`

use std::path::PathBuf;

use super::chunks::Chunks;
use super::console::{Console, Outcome, has_extension};
use super::mlir::Reader;
use super::selection::Selection;
use crate::session::Session;
use crate::target::Target;

/// Report the mistakes in a .syl or .mlir file, and compile nothing
///
/// Every pipeline is checked under each of its schedules, unless one is chosen.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sylvite check sharpen.syl --error-format short
  sylvite check tests.syl --split-input-file --verify-diagnostics")]
pub(super) struct Check {
    /// The file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    reader: Reader,
    #[command(flatten)]
    chunks: Chunks,
}

impl Check {
    pub(super) fn run(self, console: &mut Console<'_>) -> Outcome {
        let whole = console.read_source(&self.file)?;
        if has_extension(&self.file, "mlir") {
            return (self.reader).read_chunks(&self.chunks, console, whole, |_, _| {});
        }
        let options = &self.selection.options(Target::host(), &mut console.sources);
        let folder = console.folder;
        self.chunks.for_each(console, whole, |sources, text, sink| {
            let mut session = Session {
                options,
                text,
                folder,
                sources,
                sink,
            };
            session.check()
        })
    }
}
