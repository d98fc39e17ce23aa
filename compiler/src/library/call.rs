//! One call of a compiled pipeline.

use sylvite_verifier::diag::{Reported, Sink, Span};

use super::{Diagnostics, Program};
use crate::array::{Array, View, ViewMut};
use crate::invocation::{Arguments, Origin, Role};
use crate::pipeline::{Name, Pipeline, Scalar};

/// The arguments of a call so far. Mistakes in them are reported together when it is run.
#[must_use = "a call does nothing until it is run"]
pub struct Call<'a> {
    program: &'a Program,
    arguments: Arguments<'a>,
    threads: Option<usize>,
    sink: Sink,
}

impl<'a> Call<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        Self {
            program,
            arguments: Arguments::new(&program.pipeline),
            threads: None,
            sink: Sink::new(),
        }
    }

    fn supply(
        mut self,
        role: Role,
        name: &str,
        set: impl FnOnce(&mut Arguments<'a>, &Pipeline, usize, &mut Sink) -> Result<(), Reported>,
    ) -> Self {
        let (pipeline, name) = (
            &self.program.pipeline,
            Name {
                text: name.to_owned(),
                span: Span::UNKNOWN,
            },
        );
        // A failure waits in the sink.
        role.find(pipeline, &name, &mut self.sink)
            .and_then(|position| set(&mut self.arguments, pipeline, position, &mut self.sink))
            .ok();
        self
    }

    /// Supplies an input: a [`View`], a slice, an `&Array` or an `ndarray` view.
    pub fn input(self, name: &str, array: impl Into<View<'a>>) -> Self {
        self.supply(Role::Input, name, |arguments, pipeline, position, sink| {
            arguments.set_input(pipeline, position, array.into(), Origin::default(), sink)
        })
    }

    /// Supplies the memory for an output, which must have the declared shape.
    pub fn output(self, name: &str, array: impl Into<ViewMut<'a>>) -> Self {
        self.supply(Role::Output, name, |arguments, pipeline, position, sink| {
            arguments.set_output(pipeline, position, array.into(), sink)
        })
    }

    /// Sets a param, to a value of exactly its type.
    pub fn param(self, name: &str, value: impl Into<Scalar>) -> Self {
        self.supply(Role::Param, name, |arguments, pipeline, position, sink| {
            arguments.set_param(pipeline, position, value.into(), sink)
        })
    }

    /// Limits the threads. The default is one for each processor.
    pub fn threads(self, count: usize) -> Self {
        Self {
            threads: Some(count.max(1)),
            ..self
        }
    }

    /// Fills the outputs, all of which have been supplied.
    pub fn run(mut self) -> Result<(), Diagnostics> {
        let outcome = self
            .check(&[Role::Input, Role::Param, Role::Output])
            .and_then(|()| self.execute());
        outcome.map_err(|Reported| self.failure())
    }

    /// Runs with new arrays for the outputs, and gives them in the order of their declarations.
    pub fn realize(mut self) -> Result<Vec<Array>, Diagnostics> {
        let pipeline = &self.program.pipeline;
        let allocated = self
            .check(&[Role::Input, Role::Param])
            .and_then(|()| self.arguments.allocate_outputs(pipeline, &mut self.sink));
        let Ok(mut outputs) = allocated else {
            return Err(self.failure());
        };
        let call: Call<'_> = self;
        outputs
            .iter_mut()
            .fold(call, |call, (buffer, array)| {
                call.output(&pipeline[*buffer].name.text, array)
            })
            .run()?;
        Ok(outputs.into_iter().map(|(_, array)| array).collect())
    }

    fn check(&mut self, roles: &[Role]) -> Result<(), Reported> {
        // What was refused would be reported again as missing.
        if self.sink.has_errors() {
            return Err(Reported);
        }
        let outcomes = roles.iter().map(|role| {
            self.arguments.check_supplied(
                &self.program.pipeline,
                *role,
                |name| format!(".{}({name:?}, ...)", role.noun()),
                &mut self.sink,
            )
        });
        outcomes.fold(Ok(()), Result::and)
    }

    fn execute(&mut self) -> Result<(), Reported> {
        self.program.code(&self.arguments, &mut self.sink)?.run(
            &self.program.pipeline,
            &mut self.arguments,
            self.threads,
            &mut self.sink,
        )
    }

    fn failure(self) -> Diagnostics {
        Diagnostics::new(self.sink, self.program.warnings.sources.clone())
    }
}
