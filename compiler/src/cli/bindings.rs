//! `--input`, `--output` and `--param`: the files and values that a run is given.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use sylvite_verifier::diag::{Reported, Sink, Span};

use super::console::Console;
use super::selection::name_and_value;
use crate::array::{Array, type_text};
use crate::check::parse_scalar;
use crate::files::arrays::{self, Format};
use crate::files::diagnostics::UnsuitableFormat;
use crate::files::{self};
use crate::invocation::diagnostics::{GivenTwice, ParamType, UnnamedFiles};
use crate::invocation::{self, Arguments, Origin, Role};
use crate::pipeline::{BufferId, Name, Pipeline, Scalar, ScalarType};
use crate::schedule::auto;
use crate::session;
use crate::source;
use crate::suggest::counted;

#[derive(clap::Args)]
pub(super) struct Bindings {
    /// A PNG, JPEG or .npy file for an input; files with no name go to the inputs in order
    #[arg(short, long = "input", value_name = "[NAME=]PATH")]
    inputs: Vec<OsString>,
    /// Set a `param`
    #[arg(short, long = "param", value_name = "NAME=VALUE", value_parser = name_and_value)]
    params: Vec<(String, String)>,
}

/// A file for one of the pipeline's arrays.
pub(super) struct Binding {
    buffer: BufferId,
    path: PathBuf,
    span: Span,
}

/// Inputs and params that fit a pipeline, in the layouts that it declares.
pub(super) struct Supplied {
    inputs: Vec<(BufferId, Array)>,
    params: Vec<(usize, Scalar)>,
}

/// Like `collect`, but goes on after a failure so that every mistake is reported.
fn all<T>(results: impl IntoIterator<Item = Result<T, Reported>>) -> Result<Vec<T>, Reported> {
    results
        .into_iter()
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}

impl Bindings {
    pub(super) fn load(
        &self,
        pipeline: &Pipeline,
        console: &mut Console<'_>,
    ) -> Result<Supplied, Reported> {
        let params = self.param_values(pipeline, console);
        let files = bind(Role::Input, &self.inputs, pipeline, console)?;
        let is_bound = |position: usize| files.iter().any(|file| file.buffer.index() == position);
        let missing: Vec<&Name> = Role::Input
            .members(pipeline)
            .into_iter()
            .filter(|(position, _)| !is_bound(*position))
            .map(|(_, name)| name)
            .collect();
        let complete = invocation::report_missing(
            pipeline,
            Role::Input,
            &missing,
            |name| format!("--input {name}=PATH"),
            &mut console.sink,
        );
        let inputs = all(files.iter().map(|file| file.read(pipeline, console)));
        let supplied = Supplied {
            inputs: inputs?,
            params: params?,
        };
        complete?;
        supplied.arranged(pipeline, &mut console.sink)
    }

    /// With no `--input` at all, each input is noise of a typical shape.
    pub(super) fn load_or_invent(
        &self,
        pipeline: &Pipeline,
        console: &mut Console<'_>,
    ) -> Result<Supplied, Reported> {
        if !self.inputs.is_empty() {
            return self.load(pipeline, console);
        }
        let params = self.param_values(pipeline, console)?;
        let inputs = all(pipeline
            .buffer_ids()
            .filter(|&buffer| !pipeline[buffer].is_output)
            .map(|buffer| {
                let array = noise(
                    pipeline[buffer].element,
                    &auto::typical_shape(pipeline, buffer),
                );
                Ok((
                    buffer,
                    array.map_err(|reason| {
                        invocation::no_room(pipeline, buffer, reason, &mut console.sink)
                    })?,
                ))
            }))?;
        Supplied { inputs, params }.arranged(pipeline, &mut console.sink)
    }

    fn param_values(
        &self,
        pipeline: &Pipeline,
        console: &mut Console<'_>,
    ) -> Result<Vec<(usize, Scalar)>, Reported> {
        let values = all(self.params.iter().map(|(name, value)| {
            let written = session::assignment(&mut console.sources, "--param", name, value);
            let position = Role::Param.find(pipeline, &written.name, &mut console.sink)?;
            let param = &pipeline.params[position];
            parse_scalar(param.ty, value)
                .map(|value| (position, value))
                .map_err(|expected| {
                    let (at, declared, signature) = (
                        written.value.span,
                        Some(param.name.span),
                        invocation::signature(pipeline),
                    );
                    console.sink.report(ParamType {
                        at,
                        declared,
                        name: name.clone(),
                        expected,
                        given: format!("`{value}`"),
                        signature,
                    })
                })
        }))?;
        let supplied = Supplied {
            inputs: Vec::new(),
            params: values,
        };
        supplied
            .arguments(pipeline, &mut console.sink)?
            .check_supplied(
                pipeline,
                Role::Param,
                |name| format!("--param {name}=VALUE"),
                &mut console.sink,
            )?;
        Ok(supplied.params)
    }
}

/// Floats from 0 to 1, or integers from 0 to 127.
fn noise(ty: ScalarType, extents: &[usize]) -> Result<Array, String> {
    let (mut array, mut rng) = (Array::dense(ty, extents)?, fastrand::Rng::with_seed(0));
    array.fill(|bytes| {
        for element in bytes.chunks_mut(ty.bytes()) {
            let value = if ty.is_float() {
                Scalar::float(ty, rng.f64())
            } else {
                Scalar::integer(ty, rng.i128(0..128))
            };
            element.copy_from_slice(&value.bits().to_le_bytes()[..ty.bytes()]);
        }
    });
    Ok(array)
}

impl Supplied {
    /// Gives each input the layout that the pipeline declares.
    fn arranged(mut self, pipeline: &Pipeline, sink: &mut Sink) -> Result<Self, Reported> {
        let arguments = self.arguments(pipeline, sink)?;
        let arrangements = all(self.inputs.iter().map(|(buffer, array)| {
            arguments.arrangement(pipeline, *buffer, array.extents(), sink)
        }))?;
        self.inputs = all(self.inputs.into_iter().zip(arrangements).map(
            |((buffer, array), (strides, alignment))| {
                let array = array.rearranged(&strides, alignment);
                Ok((
                    buffer,
                    array.map_err(|reason| invocation::no_room(pipeline, buffer, reason, sink))?,
                ))
            },
        ))?;
        Ok(self)
    }

    /// The arguments of a call that has no outputs yet.
    pub(super) fn arguments(
        &self,
        pipeline: &Pipeline,
        sink: &mut Sink,
    ) -> Result<Arguments<'_>, Reported> {
        let mut arguments = Arguments::new(pipeline);
        for (position, value) in &self.params {
            arguments.set_param(pipeline, *position, *value, sink)?;
        }
        for (buffer, array) in &self.inputs {
            arguments.set_input(
                pipeline,
                buffer.index(),
                array.into(),
                Origin::default(),
                sink,
            )?;
        }
        Ok(arguments)
    }

    /// The arguments of a call that writes to `outputs`.
    pub(super) fn with_outputs<'a>(
        &'a self,
        pipeline: &Pipeline,
        outputs: &'a mut [(BufferId, Array)],
        sink: &mut Sink,
    ) -> Result<Arguments<'a>, Reported> {
        let mut arguments = self.arguments(pipeline, sink)?;
        for (buffer, array) in outputs {
            arguments.set_output(pipeline, buffer.index(), array.into(), sink)?;
        }
        Ok(arguments)
    }

    /// The extents of the inputs, for the automatic scheduler.
    pub(super) fn shapes(&self, pipeline: &Pipeline) -> Vec<(String, Vec<i32>)> {
        let shape = |array: &Array| {
            array
                .extents()
                .iter()
                .map(|extent| *extent as i32)
                .collect()
        };
        self.inputs
            .iter()
            .map(|(buffer, array)| (pipeline[*buffer].name.text.clone(), shape(array)))
            .collect()
    }
}

/// Splits `NAME=PATH`. A path may hold `=` too, so a word before it is a name only if the pipeline
/// has such an array, or no file has the whole name.
fn split_name<'t>(
    text: &'t OsStr,
    pipeline: &Pipeline,
    console: &Console<'_>,
) -> Option<(&'t str, &'t str)> {
    let (name, path) = text.to_str()?.split_once('=')?;
    let is_word = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || c == '_' || c == '.');
    let is_array = pipeline
        .buffers
        .iter()
        .any(|buffer| buffer.name.text == name);
    (is_array || (is_word && !console.folder.join(text).exists())).then_some((name, path))
}

/// Matches files with the inputs or the outputs.
pub(super) fn bind(
    role: Role,
    written: &[OsString],
    pipeline: &Pipeline,
    console: &mut Console<'_>,
) -> Result<Vec<Binding>, Reported> {
    let (flag, mut bindings, mut unnamed) = (
        format!("--{}", role.noun()),
        Vec::<Binding>::new(),
        Vec::new(),
    );
    all(written.iter().map(|text| {
        let Some((name, path)) = split_name(text, pipeline, console) else {
            unnamed.push((
                PathBuf::from(text),
                session::argument(&mut console.sources, &flag, &text.to_string_lossy()).span,
            ));
            return Ok(());
        };
        let written = session::assignment(&mut console.sources, &flag, name, path);
        let buffer = BufferId(role.find(pipeline, &written.name, &mut console.sink)? as u32);
        if bindings.iter().any(|other| other.buffer == buffer) {
            return Err(console.sink.report(GivenTwice {
                at: pipeline[buffer].name.span,
                again: written.name.span,
                name: name.to_owned(),
            }));
        }
        bindings.push(Binding {
            buffer,
            path: path.into(),
            span: written.value.span,
        });
        Ok(())
    }))?;
    let mut free = role.members(pipeline);
    free.retain(|(position, _)| {
        bindings
            .iter()
            .all(|binding| binding.buffer.index() != *position)
    });
    if let Some((_, at)) = unnamed.last().filter(|_| unnamed.len() != free.len()) {
        let (files, wanted, signature) = (
            counted(unnamed.len(), "file"),
            counted(free.len(), role.noun()),
            invocation::signature(pipeline),
        );
        let declared = role
            .members(pipeline)
            .iter()
            .map(|(_, name)| name.span)
            .collect();
        return Err(console.sink.report(UnnamedFiles {
            at: *at,
            declared,
            pipeline: pipeline.name.text.clone(),
            role: role.noun(),
            files,
            wanted,
            signature,
        }));
    }
    bindings.extend(
        free.into_iter()
            .zip(unnamed)
            .map(|((position, _), (path, span))| Binding {
                buffer: BufferId(position as u32),
                path,
                span,
            }),
    );
    Ok(bindings)
}

impl Binding {
    pub(super) fn buffer(&self) -> BufferId {
        self.buffer
    }

    fn read(
        &self,
        pipeline: &Pipeline,
        console: &mut Console<'_>,
    ) -> Result<(BufferId, Array), Reported> {
        let read = arrays::read(&console.folder.join(&self.path));
        let array = read.map_err(|reason| {
            console
                .sink
                .report(source::unreadable(self.span, "input", &self.path, &reason))
        })?;
        let declared = &pipeline[self.buffer];
        let origin = Origin {
            span: self.span,
            advice: arrays::what_fits(declared.element, declared.dimensions.len()),
        };
        Arguments::new(pipeline).set_input(
            pipeline,
            self.buffer.index(),
            (&array).into(),
            origin,
            &mut console.sink,
        )?;
        Ok((self.buffer, array))
    }

    /// The format that the file's name asks for, if it can hold `array`.
    pub(super) fn format_for(
        &self,
        pipeline: &Pipeline,
        array: &Array,
        sink: &mut Sink,
    ) -> Result<Format, Reported> {
        let format = Format::of(&self.path);
        format
            .filter(|format| format.holds(array.element_type(), array.extents()))
            .ok_or_else(|| {
                let (name, capacity) = (
                    &pipeline[self.buffer].name,
                    format.map_or("the formats are .npy, .png and .jpg", Format::capacity),
                );
                let (path, array) = (
                    self.path.display().to_string(),
                    type_text(array.element_type(), array.extents()),
                );
                sink.report(UnsuitableFormat {
                    at: self.span,
                    declared: name.span,
                    path,
                    name: name.text.clone(),
                    array,
                    capacity,
                })
            })
    }

    pub(super) fn write(
        &self,
        pipeline: &Pipeline,
        array: Array,
        console: &mut Console<'_>,
    ) -> Result<(), Reported> {
        let format = self.format_for(pipeline, &array, &mut console.sink)?;
        let written = files::replace(&console.folder.join(&self.path), |file| {
            format.write(array, file)
        });
        written.map_err(|error| {
            console
                .sink
                .report(files::unwritable(self.span, &self.path, &error))
        })
    }
}
