//! What `sylvite check` does, on text in memory and with no thread of its own. For fuzzing.

use std::ops::Range;
use std::path::Path;

use sylvite_filecheck::expect;
use sylvite_verifier::diag::{Diagnostic, Format, Sink, Sources, render};
use sylvite_verifier::ir;

use super::chunks::plain;
use crate::Target;
use crate::driver::{self, Request};

/// One diagnostic.
pub struct Probed {
    /// The diagnostic itself, and then its notes.
    pub messages: Vec<expect::Diagnostic>,
    /// A range of the text, and what to replace it with.
    pub fix: Option<(Range<usize>, String)>,
}

/// Runs `work` on a stack as large as a command's.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| driver::spawn_deep(scope, work)())
}

/// Checks `text` as a file with this extension, whose imports lie in `folder`.
pub fn check(extension: &str, text: &str, folder: &Path) -> Vec<Probed> {
    let (mut sources, mut sink) = (Sources::new(), Sink::new());
    let file = sources.add(format!("input.{extension}"), text);
    let whole = sources.span(file);
    if extension == "mlir" {
        if let Some(module) = ir::read(&sources, whole, &ir::ParseOptions::default(), &mut sink) {
            ir::print(&module, ir::Style::Custom);
        }
    } else {
        let request = Request {
            is_profiled: false,
            pipeline: None,
            schedule: None,
            defines: Vec::new(),
            shapes: Default::default(),
            target: Target::host(),
        };
        request.check(&mut sources, whole, folder, &mut sink);
    }
    let diagnostics = sink.into_diagnostics();
    // Drawing the source can go wrong too.
    render(&diagnostics, &sources, Format::Human);
    let fix = |diagnostic: &Diagnostic| {
        let fix = diagnostic.fix.as_ref()?;
        let (_, range) = sources
            .resolve(fix.span)
            .filter(|(fixed, _)| *fixed == file)?;
        Some((range, fix.text.clone()))
    };
    diagnostics
        .iter()
        .map(|diagnostic| Probed {
            messages: plain(diagnostic, &sources, whole),
            fix: fix(diagnostic),
        })
        .collect()
}
