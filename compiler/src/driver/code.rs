//! A pipeline that is ready to run.

use sylvite_verifier::diag::{Reported, Sink};

use super::{Arguments, Externs, Request, Symbols, deep};
use crate::pipeline::Pipeline;
use crate::target::Feature;
use crate::{Target, lower, reference};

/// What runs a pipeline. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Backend {
    /// The fastest JIT for this machine
    #[default]
    Native,
    /// Cranelift alone, with 128-bit vectors
    Cranelift,
    /// A slow interpreter that ignores the schedule
    Reference,
}

impl Backend {
    /// What to check and schedule for, so that `lanes` suits the back end.
    pub(crate) fn target(self, base: Target) -> Target {
        match self {
            Self::Cranelift => base.with(Feature::Vector128),
            Self::Native | Self::Reference => base,
        }
    }
}

pub(crate) struct Code {
    symbols: Symbols,
    runner: Runner,
}

enum Runner {
    Reference,
}

impl Request {
    pub(crate) fn compile(
        &self,
        pipeline: &Pipeline,
        backend: Backend,
        externs: &Externs,
        sink: &mut Sink,
    ) -> Result<Code, Reported> {
        let symbols = externs.resolve(pipeline, sink);
        let runner = match backend {
            Backend::Reference => self.choice(pipeline, sink).map(|_| Runner::Reference)?,
            Backend::Native | Backend::Cranelift => {
                lower::lower(&self.plan(pipeline, sink)?, sink).ok_or(Reported)?;
                let (at, advice) = (pipeline.name.span, "use `--backend reference`".to_owned());
                return Err(sink.report(super::NoSuchItem {
                    at,
                    kind: "back end",
                    name: format!("{backend:?}"),
                    advice,
                }));
            }
        };
        Ok(Code {
            symbols: symbols?,
            runner,
        })
    }
}

impl Code {
    /// `arguments` has every array and param. `None` is a thread for each processor.
    pub(crate) fn run(
        &self,
        pipeline: &Pipeline,
        arguments: &mut Arguments<'_>,
        _threads: Option<usize>,
        sink: &mut Sink,
    ) -> Result<(), Reported> {
        match &self.runner {
            Runner::Reference => deep(move || reference::run(pipeline, arguments, &self.symbols))
                .map_err(|failure| sink.report(*failure)),
        }
    }
}
