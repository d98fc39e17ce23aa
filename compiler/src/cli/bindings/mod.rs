//! `--input`, `--output` and `--param`: the files and values that a run is given.

mod layout;
mod names;
mod outputs;
mod supplied;

use std::ffi::OsString;

use sylvite_verifier::diag::Reported;

use self::layout::Layout;
use self::names::{Binding, bind};
pub(super) use self::outputs::OutputFile;
pub(super) use self::supplied::Supplied;
use self::supplied::{Encoded, Input};
use super::console::Console;
use super::selection::name_and_value;
use crate::array::Array;
use crate::check::parse_scalar;
use crate::files::diagnostics::ChannelsLast;
use crate::files::{self, ColorSpace, Format};
use crate::invocation::diagnostics::ParamType;
use crate::invocation::{self, Arguments, ArraySignature, Origin, Role};
use crate::pipeline::{Name, Pipeline};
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

/// Like `collect`, but goes on after a failure so that every mistake is reported.
fn all<T>(results: impl IntoIterator<Item = Result<T, Reported>>) -> Result<Vec<T>, Reported> {
    results
        .into_iter()
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}

impl Bindings {
    /// Reads the files, but leaves slow decoding to [`Supplied::decode_beside`]. With `interleaves`,
    /// pixels stay as image files have them, where the pipeline leaves their strides free.
    pub(super) fn load(
        &self,
        pipeline: &Pipeline,
        interleaves: bool,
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
        supplied.arranged(pipeline, interleaves, &mut console.sink)
    }

    /// With no `--input` at all, each input is noise of a typical shape.
    pub(super) fn load_or_invent(
        &self,
        pipeline: &Pipeline,
        console: &mut Console<'_>,
    ) -> Result<Supplied, Reported> {
        if !self.inputs.is_empty() {
            let mut supplied = self.load(pipeline, false, console)?;
            supplied.decode_beside(pipeline, 1, console, |_, _| ()).0?;
            return Ok(supplied);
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
                    encoded: None,
                    color_space: ColorSpace::default(),
                })
            }))?;
        Supplied { inputs, params }.arranged(pipeline, false, &mut console.sink)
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
        let (contents, bytes) = console
            .read(&file.path, MAX_FILE_BYTES)
            .map_err(|error| error.to_string())
            .and_then(|bytes| match files::outline(&bytes, rank) {
                Some(outline) => Ok((outline, Some(bytes))),
                None => Ok((files::decode(bytes, rank)?, None)),
            })
            .map_err(|reason| {
                console
                    .sink
                    .report(source::unreadable(file.span, "input", &file.path, &reason))
            })?;
        let mut array = contents.array;
        if let (Format::Npy, &[channels, width, height]) = (contents.format, array.extents()) {
            match layout::of(&self.layouts, &declared.name.text) {
                Some(Layout::Hwc) => array = array.permuted(&layout::CHANNELS_LAST),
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
        let has_channels_first = contents.format != Format::Npy
            && layout::wants_channels_first(
                &ArraySignature::of(pipeline, declared),
                array.extents(),
            );
        if has_channels_first {
            array = array.permuted(&layout::CHANNELS_FIRST);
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
            encoded: bytes.map(|bytes| Encoded {
                bytes,
                has_channels_first,
            }),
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
