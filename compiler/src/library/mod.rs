//! The Rust API: compile source text, and call the result.

mod call;
mod diagnostics;
mod variants;

use std::path::Path;
use std::sync::Arc;

use sylvite_verifier::diag::{Reported, Sink, Sources, Span};

pub use self::call::Call;
pub use self::diagnostics::Diagnostics;
use self::variants::Variants;
use crate::backend::object::Targets;
use crate::externs::{ExternFunction, Externs};
use crate::invocation::{Arguments, Layouts, Signature};
use crate::pipeline::Pipeline;
use crate::session;
use crate::session::{Backend, Code, Emit, Options, Session};
use crate::target::Target;

/// Compiles source text. Each setting is like the flag of the same name.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    pipeline: Option<String>,
    schedule: Option<String>,
    defines: Vec<(String, String)>,
    backend: Backend,
    target: Target,
    externs: Externs,
    guards_heap: bool,
}

/// A compiled pipeline. Any number of threads may call it at once, and dropping it frees its code.
pub struct Program {
    pipeline: Pipeline,
    variants: Variants,
    /// What it takes to compile one more variant.
    options: Options,
    backend: Backend,
    externs: Externs,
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

/// What [`Compiler::emit`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Emitted {
    /// An object file, or else UTF-8 text.
    pub bytes: Vec<u8>,
    /// With a GPU language: what a host program must do, as JSON.
    pub manifest: Option<String>,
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

    /// For testing the compiler: an access just outside a heap block faults, and dropping a
    /// program that has leaked one panics.
    #[doc(hidden)]
    #[must_use]
    pub fn guard_heap(self) -> Self {
        Self {
            guards_heap: true,
            ..self
        }
    }

    /// Compiles `text`. Diagnostics call it `path`, and its imports are read from beside that.
    pub fn compile(&self, path: &str, text: &str) -> Result<Program, Diagnostics> {
        let ((pipeline, variants, options), warnings) =
            self.try_session(path, text, |session| {
                let pipeline = session.pipeline()?;
                let code = session.compile(&pipeline, self.backend, &self.externs)?;
                let detail = session.detail(&pipeline, self.backend);
                let variants = Variants::new(detail, (Layouts::declared(&pipeline), code));
                Ok((pipeline, variants, session.options.clone()))
            })?;
        Ok(Program {
            pipeline,
            variants,
            options,
            backend: self.backend,
            externs: self.externs.clone(),
            warnings,
        })
    }

    /// Compiles `text` into an object file. `target` is as for `--target`, so Cargo's `TARGET` will do.
    pub fn compile_object(
        &self,
        path: &str,
        text: &str,
        target: &str,
    ) -> Result<Object, Diagnostics> {
        let ((bytes, header), warnings) = self.try_session(path, text, |session| {
            let written = session::argument(session.sources, "--target", target);
            let targets = Targets::parse(target, written.span, session.sink)?;
            session.object(&targets)
        })?;
        Ok(Object {
            bytes,
            header,
            warnings,
        })
    }

    /// Makes what `sylvite build --emit` would, for this compiler's target.
    pub fn emit(&self, path: &str, text: &str, kind: Emit) -> Result<Emitted, Diagnostics> {
        let (artifact, warnings) = self.try_session(path, text, |session| {
            let target = session.options.target.clone();
            session.emit(kind, Targets(vec![(target, Span::UNKNOWN)]))
        })?;
        Ok(Emitted {
            bytes: artifact.bytes,
            manifest: artifact.manifest,
            warnings,
        })
    }

    /// Describes the pipeline that is chosen, or else each one, and compiles nothing.
    pub fn signatures(&self, path: &str, text: &str) -> Result<Vec<Signature>, Diagnostics> {
        let (pipelines, _) = self.try_session(path, text, |session| session.pipelines())?;
        Ok(pipelines.iter().map(Signature::of).collect())
    }

    /// Finds what `sylvite check` would: the mistakes in each pipeline, under each of its schedules.
    pub fn check(&self, path: &str, text: &str) -> Diagnostics {
        self.session(path, text, |session| session.check()).1
    }

    /// Gives the result with the warnings, or else all the diagnostics.
    fn try_session<T>(
        &self,
        path: &str,
        text: &str,
        work: impl FnOnce(&mut Session<'_>) -> Result<T, Reported>,
    ) -> Result<(T, Diagnostics), Diagnostics> {
        match self.session(path, text, work) {
            (Ok(result), warnings) => Ok((result, warnings)),
            (Err(Reported), diagnostics) => Err(diagnostics),
        }
    }

    fn session<T>(
        &self,
        path: &str,
        text: &str,
        work: impl FnOnce(&mut Session<'_>) -> T,
    ) -> (T, Diagnostics) {
        let mut sources = Sources::new();
        let mut sink = Sink::new();
        let file = sources.add(path, text);
        let mut options = Options::new(
            self.pipeline.as_deref(),
            self.schedule.as_deref(),
            &self.defines,
            self.backend.target(self.target.clone()),
            &mut sources,
        );
        options.heap_test.is_guarded = self.guards_heap;
        let mut session = Session {
            options: &options,
            text: sources.span(file),
            folder: Path::new(""),
            sources: &mut sources,
            sink: &mut sink,
        };
        let result = session::deep(|| work(&mut session));
        (result, Diagnostics::new(sink, Arc::new(sources)))
    }
}

impl Program {
    /// The code for these arrays, which is compiled the first time that they are laid out so.
    fn code(&self, arguments: &Arguments<'_>, sink: &mut Sink) -> Result<&Code, Reported> {
        let compile = |layouts: &Layouts| {
            let mut session = Session {
                options: &self.options,
                text: Span::UNKNOWN,
                folder: Path::new(""),
                sources: &mut Sources::clone(&self.warnings.sources),
                sink,
            };
            session.compile_for(&self.pipeline, layouts, self.backend, &self.externs)
        };
        self.variants.code(
            |detail| Layouts::of(&self.pipeline, arguments, detail),
            compile,
        )
    }

    /// Starts a call, to which arrays and params are then added.
    pub fn call(&self) -> Call<'_> {
        Call::new(self)
    }

    /// What the pipeline takes and gives.
    pub fn signature(&self) -> Signature {
        Signature::of(&self.pipeline)
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(&self.signature(), formatter)
    }
}
