//! The files of `--output`.

use std::ffi::OsString;

use sylvite_verifier::diag::{Reported, Sink};

use super::layout::{self, Layout};
use super::names::bind;
use super::{Bindings, Supplied, all};
use crate::array::{Array, type_text};
use crate::cli::console::{Console, Destination};
use crate::files::diagnostics::{LosesColor, UnsuitableFormat};
use crate::files::{self, ColorSpace, Format};
use crate::invocation::{self, Role};
use crate::pipeline::{BufferId, Pipeline};

/// Where an output goes.
pub(in crate::cli) struct OutputFile {
    pub buffer: BufferId,
    destination: Destination,
    layout: Option<Layout>,
}

impl Bindings {
    pub(in crate::cli) fn output_files(
        &self,
        written: &[OsString],
        pipeline: &Pipeline,
        console: &mut Console<'_>,
    ) -> Result<Vec<OutputFile>, Reported> {
        let bindings = bind(Role::Output, written, pipeline, console)?;
        all(bindings.into_iter().map(|binding| {
            Ok(OutputFile {
                buffer: binding.buffer,
                destination: console.claim(binding.file)?,
                layout: layout::of(&self.layouts, &pipeline[binding.buffer].name.text),
            })
        }))
    }
}

impl OutputFile {
    /// Checks that the file can hold `array`, which is still blank. With `interleaves`, it gives the
    /// array the file's own layout, where the pipeline leaves its strides free.
    pub(in crate::cli) fn prepare(
        &self,
        pipeline: &Pipeline,
        array: &mut Array,
        interleaves: bool,
        sink: &mut Sink,
    ) -> Result<(), Reported> {
        let is_interleaved = self.format_for(pipeline, array, sink)? != Format::Npy
            || self.layout == Some(Layout::Hwc);
        let (declared, extents) = (&pipeline[self.buffer], array.extents());
        if interleaves && is_interleaved && layout::may_interleave(declared, extents) {
            *array = Array::strided(
                declared.element,
                extents,
                &files::interleaved(extents),
                declared.aligned_to(),
            )
            .map_err(|reason| invocation::no_room(pipeline, self.buffer, reason, sink))?;
        }
        Ok(())
    }

    /// The format that the file's name asks for, if it can hold `array`.
    fn format_for(
        &self,
        pipeline: &Pipeline,
        array: &Array,
        sink: &mut Sink,
    ) -> Result<Format, Reported> {
        let Destination(file) = &self.destination;
        let format = Format::of(&file.path);
        let name = &pipeline[self.buffer].name;
        let mut extents = array.extents().to_vec();
        if layout::has_channels_first(&extents) {
            extents.rotate_left(1);
        }
        format
            .filter(|format| format.holds(array.element_type(), &extents))
            .ok_or_else(|| {
                sink.report(UnsuitableFormat {
                    at: file.span,
                    declared: name.span,
                    path: file.path.display().to_string(),
                    name: name.text.clone(),
                    array: type_text(array.element_type(), array.extents()),
                    capacity: format.map_or(Format::KNOWN, Format::capacity),
                })
            })
    }

    pub(in crate::cli) fn write(
        &self,
        pipeline: &Pipeline,
        mut array: Array,
        supplied: &Supplied,
        threads: usize,
        console: &mut Console<'_>,
    ) -> Result<(), Reported> {
        let format = self.format_for(pipeline, &array, &mut console.sink)?;
        if format != Format::Npy && layout::has_channels_first(array.extents()) {
            array = array.permuted(&layout::CHANNELS_LAST);
        }
        let inputs = supplied.inputs.iter().map(|input| &input.color_space);
        let color_space = ColorSpace::for_output(inputs, array.extents());
        if let Some(what) = color_space.loss_in(format) {
            let Destination(file) = &self.destination;
            console.sink.report(LosesColor {
                at: file.span,
                path: file.path.display().to_string(),
                what,
            });
        }
        if (format, self.layout, array.extents().len()) == (Format::Npy, Some(Layout::Hwc), 3) {
            array = array.permuted(&layout::CHANNELS_FIRST);
        }
        console.write(Some(&self.destination), |file| {
            format.write(array, &color_space, threads, file)
        })
    }
}
