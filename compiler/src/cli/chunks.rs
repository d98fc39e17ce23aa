//! `--split-input-file` and `--verify-diagnostics`, for any command.

use sylvite_filecheck::expect::{self, Chunk, Mode};
use sylvite_verifier::diag::{Diagnostic, Severity, Sink, Sources, Span};

use super::console::{Console, Outcome, Stop};

#[derive(clap::Args)]
pub(super) struct Chunks {
    /// Treat each piece between `// -----` lines as a file of its own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = expect::SPLIT_MARKER)]
    pub split_input_file: Option<String>,
    /// Compare the diagnostics with the file's `expected-error` annotations, in place of printing them
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    verify_diagnostics: Option<Verify>,
    /// With --verify-diagnostics, rewrite the annotations to match, and print the diff
    #[arg(long, requires = "verify_diagnostics")]
    pub bless: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Verify {
    /// Every diagnostic needs an annotation
    All,
    /// Diagnostics that have none are ignored
    OnlyExpected,
}

/// Whether a chunk's annotations hold of these diagnostics.
pub(super) type Meets<'a> = dyn Fn(Sink) -> bool + 'a;

impl Chunks {
    pub(super) fn is_verifying(&self) -> bool {
        self.verify_diagnostics.is_some()
    }

    /// Calls `process` with the span of each chunk of the file at `whole`, and a sink of its own.
    pub(super) fn for_each(
        &self,
        console: &mut Console<'_>,
        whole: Span,
        process: impl FnMut(&mut Sources, Span, &mut Sink),
    ) -> Outcome {
        self.for_each_advised(console, whole, process, |_, _, _| None)
    }

    /// `advise` may give a line of help for a chunk whose annotations do not hold.
    pub(super) fn for_each_advised(
        &self,
        console: &mut Console<'_>,
        whole: Span,
        mut process: impl FnMut(&mut Sources, Span, &mut Sink),
        advise: impl Fn(&Sources, Span, &Meets) -> Option<String>,
    ) -> Outcome {
        if self.split_input_file.is_none() && !self.is_verifying() {
            // The text may be large, and is not copied for nothing.
            process(&mut console.sources, whole, &mut console.sink);
            return if console.sink.has_errors() {
                Err(Stop::Failed)
            } else {
                Ok(())
            };
        }
        let text = console.sources.snippet(whole).to_owned();
        let chunks = self.split_input_file.as_ref().map_or_else(
            || vec![Chunk::whole(&text)],
            |marker| expect::split(&text, marker),
        );
        let mut checked = Vec::new();
        let mut help = Vec::new();
        for chunk in chunks {
            let mut sink = Sink::new();
            let span = whole.slice(chunk.offset..chunk.offset + chunk.text.len());
            process(&mut console.sources, span, &mut sink);
            let mode = match self.verify_diagnostics {
                Some(Verify::All) => Mode::All,
                Some(Verify::OnlyExpected) => Mode::OnlyExpected,
                None => {
                    for diagnostic in sink.into_diagnostics() {
                        console.sink.report(diagnostic);
                    }
                    continue;
                }
            };
            let check = |sink: Sink| {
                let plain: Vec<_> = (sink.into_diagnostics().iter())
                    .flat_map(|diagnostic| plain(diagnostic, &console.sources, whole))
                    .collect();
                expect::check(&chunk, &plain, mode)
            };
            let failures = check(sink);
            if !failures.is_empty() && !self.bless {
                let advice = advise(&console.sources, span, &|sink| check(sink).is_empty());
                let line = failures.iter().find_map(expect::Failure::line);
                help.extend(advice.map(|advice| (advice, line)));
            }
            checked.push((chunk, failures));
        }
        let name = console
            .sources
            .resolve(whole)
            .map_or("", |(file, _)| console.sources.name(file))
            .to_owned();
        if self.bless {
            let diff = expect::bless(&console.folder.join(&name), &text, &checked);
            console.print(diff.map_err(Stop::Usage)?);
            checked.clear();
        }
        let failures: Vec<_> = checked
            .into_iter()
            .flat_map(|(_, failures)| failures)
            .collect();
        if !failures.is_empty() {
            console.print_error(expect::render(&failures, &name, &text));
        }
        for run in help.chunk_by(|a, b| a.0 == b.0) {
            let (advice, line) = &run[0];
            let place = line.map_or_else(String::new, |line| format!(":{line}"));
            let others = match run.len() - 1 {
                0 => String::new(),
                count => format!("in this chunk and {count} more, "),
            };
            console.print_error(format!("{name}{place}: help: {others}{advice}\n"));
        }
        if failures.is_empty() && !console.sink.has_errors() {
            Ok(())
        } else {
            Err(Stop::Failed)
        }
    }
}

/// A diagnostic and its notes, as the annotation checker sees them.
pub(super) fn plain(
    diagnostic: &Diagnostic,
    sources: &Sources,
    whole: Span,
) -> Vec<expect::Diagnostic> {
    let own_file = sources.resolve(whole).map(|(file, _)| file);
    let at = |severity, span: Span, message: &str| {
        let location = sources.locate(span);
        let mut plain =
            expect::Diagnostic::new(severity, location.map(|location| location.line), message);
        plain.column = location.map(|location| location.column);
        plain.file = location
            .filter(|location| Some(location.file) != own_file)
            .map(|location| sources.name(location.file).to_owned());
        plain
    };
    let severity = match diagnostic.severity {
        Severity::Error => expect::Severity::Error,
        Severity::Remark => expect::Severity::Remark,
        _ => expect::Severity::Warning,
    };
    let mut main = at(severity, diagnostic.primary.span, &diagnostic.message);
    (main.code, main.alternative) = (
        Some(diagnostic.code.to_owned()),
        diagnostic.alternative.clone(),
    );
    std::iter::once(main)
        .chain(
            diagnostic
                .notes
                .iter()
                .map(|note| at(expect::Severity::Note, note.span, &note.text)),
        )
        .collect()
}
