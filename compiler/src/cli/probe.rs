//! What `sylvite check` does, on text in memory. For fuzzing.

use std::ops::Range;
use std::path::Path;

use sylvite_filecheck::expect;
use sylvite_verifier::diag::{Diagnostic, Format, Sink, Sources, render};
use sylvite_verifier::ir;

use super::chunks::plain;
use crate::session;
use crate::session::{Options, Session};

/// One diagnostic.
pub struct Probed {
    /// The diagnostic itself, and then its notes.
    pub messages: Vec<expect::Diagnostic>,
    /// A range of the text, and what to replace it with.
    pub fix: Option<(Range<usize>, String)>,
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
        let mut session = Session {
            options: &Options::default(),
            text: whole,
            folder,
            sources: &mut sources,
            sink: &mut sink,
        };
        session::deep(|| session.check());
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
