//! The Rust API: compile source text, and call the result.

mod call;
mod diagnostics;

use std::path::Path;
use std::sync::Arc;

use sylvite_verifier::diag::{Reported, Sink, Sources, Span};

pub use self::call::Call;
pub use self::diagnostics::Diagnostics;
use crate::Target;
use crate::backend::object::Targets;
use crate::driver::{self, Backend, Code, ExternFunction, Externs, Request};
use crate::pipeline::Pipeline;

/// Compiles source text. Each setting is like the flag of the same name.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    pipeline: Option<String>,
    schedule: Option<String>,
    defines: Vec<(String, String)>,
    backend: Backend,
    target: Target,
    externs: Externs,
}

/// A compiled pipeline. Any number of threads may call it at once, and dropping it frees its code.
pub struct Program {
    pipeline: Pipeline,
    code: Code,
    warnings: Diagnostics,
}

/// Pipelines that have been compiled ahead of time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// The object file.
    pub bytes: Vec<u8>,
    /// The C declarations of its functions.
    pub header: String,
    /// What the compiler warned of.
    pub warnings: Diagnostics,
}

impl Compiler {
    /// A compiler for this machine, with the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses among the file's pipelines.
    #[must_use]
    pub fn pipeline(self, name: &str) -> Self {
        Self {
            pipeline: Some(name.to_owned()),
            ..self
        }
    }

    /// Chooses a schedule, `auto` or `none`. The default is the pipeline's first, or else `auto`.
    #[must_use]
    pub fn schedule(self, name: &str) -> Self {
        Self {
            schedule: Some(name.to_owned()),
            ..self
        }
    }

    /// Sets a `const`.
    #[must_use]
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.defines.push((name.to_owned(), value.to_string()));
        self
    }

    /// Chooses what runs the pipeline.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Adds features to this machine or removes them, as `host+cuda` and `host+no-avx2` do.
    #[must_use]
    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Supplies an extern function or stage. It may be called from any thread, in any order, and
    /// more than once with the same arguments.
    #[must_use]
    pub fn extern_function(mut self, name: &str, function: impl ExternFunction) -> Self {
        self.externs.register(name, function);
        self
    }

    /// Compiles `text`. Diagnostics call it `path`, and its imports are read from beside that.
    pub fn compile(&self, path: &str, text: &str) -> Result<Program, Diagnostics> {
        let (compiled, diagnostics) =
            self.with_source(path, text, |request, sources, span, sink| {
                let pipeline = request.pipeline(sources, span, Path::new(""), sink)?;
                let code = request.compile(&pipeline, self.backend, &self.externs, sink)?;
                Ok((pipeline, code))
            });
        match compiled {
            Ok((pipeline, code)) => Ok(Program {
                pipeline,
                code,
                warnings: diagnostics,
            }),
            Err(Reported) => Err(diagnostics),
        }
    }

    /// Compiles `text` into an object file. `target` is as for `--target`, so Cargo's `TARGET` will do.
    pub fn compile_object(
        &self,
        path: &str,
        text: &str,
        target: &str,
    ) -> Result<Object, Diagnostics> {
        let (compiled, warnings) = self.with_source(path, text, |request, sources, span, sink| {
            let targets = Targets::parse(&driver::argument(sources, "--target", target), sink)?;
            request.object(&targets, sources, span, Path::new(""), sink)
        });
        match compiled {
            Ok((bytes, header)) => Ok(Object {
                bytes,
                header,
                warnings,
            }),
            Err(Reported) => Err(warnings),
        }
    }

    /// Finds what `sylvite check` would: the mistakes in each pipeline, under each of its schedules.
    pub fn check(&self, path: &str, text: &str) -> Diagnostics {
        self.with_source(path, text, |request, sources, span, sink| {
            request.check(sources, span, Path::new(""), sink)
        })
        .1
    }

    fn with_source<T: Send>(
        &self,
        path: &str,
        text: &str,
        work: impl FnOnce(&Request, &mut Sources, Span, &mut Sink) -> T + Send,
    ) -> (T, Diagnostics) {
        let (mut sources, mut sink) = (Sources::new(), Sink::new());
        let file = sources.add(path, text);
        let target = self.backend.target(self.target.clone());
        let request = Request::new(
            self.pipeline.as_deref(),
            self.schedule.as_deref(),
            &self.defines,
            target,
            &mut sources,
        );
        let span = sources.span(file);
        let result = driver::deep(|| work(&request, &mut sources, span, &mut sink));
        (result, Diagnostics::new(sink, Arc::new(sources)))
    }
}

impl Program {
    /// Starts a call, to which arrays and params are then added.
    pub fn call(&self) -> Call<'_> {
        Call::new(self)
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&driver::signature(&self.pipeline))
    }
}
