//! What to compile from a text, and for what.

use sylvite_verifier::diag::Sources;

use crate::check::Define;
use crate::lower;
use crate::pipeline::Name;
use crate::runtime::HeapTest;
use crate::target::Target;

/// The names point into the command line.
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub pipeline: Option<Name>,
    pub schedule: Option<Name>,
    pub defines: Vec<Define>,
    pub target: Target,
    pub lowering: lower::Options,
    pub heap_test: HeapTest,
    /// The extents of the arrays at hand, by name, for the automatic scheduler.
    pub shapes: Vec<(String, Vec<i32>)>,
}

impl Options {
    pub(crate) fn new(
        pipeline: Option<&str>,
        schedule: Option<&str>,
        defines: &[(String, String)],
        target: Target,
        sources: &mut Sources,
    ) -> Self {
        Self {
            pipeline: pipeline.map(|name| argument(sources, "--pipeline", name)),
            schedule: schedule.map(|name| argument(sources, "--schedule", name)),
            defines: defines
                .iter()
                .map(|(name, value)| assignment(sources, "-D", name, value))
                .collect(),
            target,
            lowering: lower::Options::default(),
            heap_test: HeapTest::default(),
            shapes: Vec::new(),
        }
    }

    pub(super) fn for_target(&self, target: Target) -> Self {
        Self {
            target,
            ..self.clone()
        }
    }
}

/// Makes text that the user gave outside any file into something that diagnostics can point at.
pub(crate) fn argument(sources: &mut Sources, flag: &str, text: &str) -> Name {
    let line = format!("{flag} {text}");
    let start = line.len() - text.len();
    let file = sources.add("<command line>", line);
    Name {
        text: text.to_owned(),
        span: sources.span(file).slice(start..start + text.len()),
    }
}

/// The same for `flag name=value`.
pub(crate) fn assignment(sources: &mut Sources, flag: &str, name: &str, value: &str) -> Define {
    let whole = argument(sources, flag, &format!("{name}={value}"));
    let part = |text: &str, start: usize| Name {
        text: text.to_owned(),
        span: whole.span.slice(start..start + text.len()),
    };
    Define {
        name: part(name, 0),
        value: part(value, name.len() + 1),
    }
}
