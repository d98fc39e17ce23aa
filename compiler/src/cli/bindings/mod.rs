//! `--input`, `--output` and `--param`: the files and values that a run is given.

mod layout;
mod names;
mod outputs;

use std::ffi::OsString;

use sylvite_verifier::diag::{Reported, Sink};

use self::layout::Layout;
use self::names::{Binding, bind};
pub(super) use self::outputs::OutputFile;
use super::console::{Console, Named};
use super::selection::name_and_value;
use crate::array::Array;
use crate::check::parse_scalar;
use crate::files::diagnostics::ChannelsLast;
use crate::files::{self, ColorSpace, Format};
use crate::invocation::diagnostics::ParamType;
use crate::invocation::{self, Arguments, ArraySignature, Origin, Role};
use crate::pipeline::{BufferId, Name, Pipeline};
use crate::scalar::{Scalar, ScalarType};
use crate::schedule::auto;
use crate::{session, source};

/// The most elements that an array has, of the widest type, and room for a header.
const MAX_FILE_BYTES: u64 = 17 << 30;

#[derive(clap::Args)]
pub(super) struct Bindings {
    /// An image or .npy file for an input, or `-` for standard input; files with no name go to the inputs in order
    #[arg(short, long = "input", value_name = "[NAME=]PATH")]
    inputs: Vec<OsString>,
    /// Set a `param`
    #[arg(short, long = "param", value_name = "NAME=VALUE", value_parser = name_and_value)]
    params: Vec<(String, String)>,
    /// Whether .npy files of three dimensions are `hwc`, with channels last, or `chw` [default: chw]
    #[arg(long = "layout", value_name = "[NAME=]ORDER", value_parser = layout::parse)]
    layouts: Vec<layout::Stated>,
}

struct Input {
    buffer: BufferId,
    array: Array,
    file: Option<Named>,
    color_space: ColorSpace,
}

/// Inputs and params that fit a pipeline, in the layouts that it declares.
pub(super) struct Supplied {
    inputs: Vec<Input>,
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
        self.check_layouts(pipeline, console)?;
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
        let inputs = all(files
            .into_iter()
            .map(|file| self.read(file, pipeline, console)));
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
                Ok(Input {
                    buffer,
                    array: array.map_err(|reason| {
                        invocation::no_room(pipeline, buffer, reason, &mut console.sink)
                    })?,
                    file: None,
                    color_space: ColorSpace::default(),
                })
            }))?;
        Supplied { inputs, params }.arranged(pipeline, &mut console.sink)
    }

    fn check_layouts(
        &self,
        pipeline: &Pipeline,
        console: &mut Console<'_>,
    ) -> Result<(), Reported> {
        for array in self
            .layouts
            .iter()
            .filter_map(|stated| stated.array.as_deref())
        {
            let name = session::argument(&mut console.sources, "--layout", array);
            if pipeline
                .buffers
                .iter()
                .all(|buffer| buffer.name.text != array)
            {
                Role::Input.find(pipeline, &name, &mut console.sink)?;
            }
        }
        Ok(())
    }

    fn read(
        &self,
        binding: Binding,
        pipeline: &Pipeline,
        console: &mut Console<'_>,
    ) -> Result<Input, Reported> {
        let Binding { buffer, file } = binding;
        let declared = &pipeline[buffer];
        let rank = declared.dimensions.len();
        let contents = console
            .read(&file.path, MAX_FILE_BYTES)
            .map_err(|error| error.to_string())
            .and_then(|bytes| files::decode(&bytes, rank))
            .map_err(|reason| {
                console
                    .sink
                    .report(source::unreadable(file.span, "input", &file.path, &reason))
            })?;
        let mut array = contents.array;
        if let (Format::Npy, &[channels, width, height]) = (contents.format, array.extents()) {
            match layout::of(&self.layouts, &declared.name.text) {
                Some(Layout::Hwc) => array = array.permuted(&[1, 2, 0]),
                None if layout::seems_interleaved(
                    &ArraySignature::of(pipeline, declared),
                    array.extents(),
                ) =>
                {
                    return Err(console.sink.report(ChannelsLast {
                        at: file.span,
                        declared: declared.name.span,
                        path: file.path.display().to_string(),
                        name: declared.name.text.clone(),
                        height,
                        width,
                        channels,
                    }));
                }
                Some(Layout::Chw) | None => {}
            }
        }
        let origin = Origin {
            span: file.span,
            advice: Some(files::what_fits(declared.element, rank)),
        };
        Arguments::new(pipeline).set_input(
            pipeline,
            buffer.index(),
            (&array).into(),
            origin,
            &mut console.sink,
        )?;
        Ok(Input {
            buffer,
            array,
            file: Some(file),
            color_space: contents.color_space,
        })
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
        let arrangements = all(self.inputs.iter().map(|input| {
            arguments.arrangement(pipeline, input.buffer, input.array.extents(), sink)
        }))?;
        self.inputs =
            all(self
                .inputs
                .into_iter()
                .zip(arrangements)
                .map(|(input, (strides, alignment))| {
                    let array = input.array.rearranged(&strides, alignment);
                    Ok(Input {
                        array: array.map_err(|reason| {
                            invocation::no_room(pipeline, input.buffer, reason, sink)
                        })?,
                        ..input
                    })
                }))?;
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
        for Input { buffer, array, .. } in &self.inputs {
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

    /// Keeps outputs away from the input files. Only `run` may replace one, as an edit in place.
    pub(super) fn protect_files(&self, console: &mut Console<'_>) {
        for file in self.inputs.iter().filter_map(|input| input.file.clone()) {
            console.protect(file, "an input");
        }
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
            .map(|input| {
                (
                    pipeline[input.buffer].name.text.clone(),
                    shape(&input.array),
                )
            })
            .collect()
    }
}
