//! The inputs and params of a run, once they are read.

use sylvite_verifier::diag::{Reported, Sink};
use sylvite_verifier::parallel;

use super::{all, layout};
use crate::array::Array;
use crate::cli::console::{Console, Named};
use crate::files::{self, ColorSpace};
use crate::invocation::{self, Arguments, Origin};
use crate::pipeline::{BufferId, Pipeline};
use crate::scalar::Scalar;
use crate::source;

pub(super) struct Input {
    pub buffer: BufferId,
    /// Black, for as long as the pixels are `encoded`.
    pub array: Array,
    pub encoded: Option<Encoded>,
    pub file: Option<Named>,
    pub color_space: ColorSpace,
}

pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    pub has_channels_first: bool,
}

/// Inputs and params that fit a pipeline, in the layouts that its code will take.
pub(in crate::cli) struct Supplied {
    pub(super) inputs: Vec<Input>,
    pub(super) params: Vec<(usize, Scalar)>,
}

impl Input {
    fn decoded(&self, encoded: &Encoded, pipeline: &Pipeline) -> Result<Array, String> {
        let mut array = files::decode_image(&encoded.bytes, self.array.extents().len())?.array;
        if encoded.has_channels_first {
            array = array.permuted(&layout::CHANNELS_FIRST);
        }
        array.rearranged(self.array.strides(), pipeline[self.buffer].aligned_to())
    }
}

impl Supplied {
    pub(super) fn arranged(
        mut self,
        pipeline: &Pipeline,
        interleaves: bool,
        sink: &mut Sink,
    ) -> Result<Self, Reported> {
        let arguments = self.arguments(pipeline, sink)?;
        let arrangements = all(self.inputs.iter().map(|input| {
            arguments.declared_strides(pipeline, input.buffer, input.array.extents(), sink)
        }))?;
        let arranged = self
            .inputs
            .into_iter()
            .zip(arrangements)
            .map(|(input, declared)| {
                let Input { buffer, array, .. } = input;
                let alignment = pipeline[buffer].aligned_to();
                let is_kept = interleaves
                    && array.strides().last() == Some(&1)
                    && layout::may_interleave(&pipeline[buffer], array.extents());
                let strides = if is_kept {
                    files::interleaved(array.extents())
                } else {
                    declared
                };
                let array = match input.encoded {
                    Some(_) => {
                        Array::strided(array.element_type(), array.extents(), &strides, alignment)
                    }
                    None => array.rearranged(&strides, alignment),
                };
                let array =
                    array.map_err(|reason| invocation::no_room(pipeline, buffer, reason, sink))?;
                Ok(Input { array, ..input })
            });
        self.inputs = all(arranged)?;
        Ok(self)
    }

    /// Decodes the images on other threads, while this one does `work`, which sees them black.
    pub(in crate::cli) fn decode_beside<T>(
        &mut self,
        pipeline: &Pipeline,
        threads: usize,
        console: &mut Console<'_>,
        work: impl FnOnce(&Self, &mut Console<'_>) -> T,
    ) -> (Result<(), Reported>, T) {
        let pending: Vec<_> = self
            .inputs
            .iter()
            .filter_map(|input| Some((input, input.encoded.as_ref()?)))
            .collect();
        let decode = || {
            parallel::map(&pending, threads, |(input, encoded)| {
                input.decoded(encoded, pipeline)
            })
        };
        let (result, arrays) = parallel::join(
            threads.min(pending.len() + 1),
            || work(self, console),
            decode,
        );
        let inputs = self
            .inputs
            .iter_mut()
            .filter(|input| input.encoded.is_some());
        let stored = all(inputs.zip(arrays).map(|(input, array)| {
            let file = input.file.as_ref().expect("only a file is encoded");
            input.array = array.map_err(|reason| {
                console
                    .sink
                    .report(source::unreadable(file.span, "input", &file.path, &reason))
            })?;
            input.encoded = None;
            Ok(())
        }));
        (stored.map(drop), result)
    }

    /// The arguments of a call that has no outputs yet.
    pub(in crate::cli) fn arguments(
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
    pub(in crate::cli) fn with_outputs<'a>(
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
    pub(in crate::cli) fn protect_files(&self, console: &mut Console<'_>) {
        for file in self.inputs.iter().filter_map(|input| input.file.clone()) {
            console.protect(file, "an input");
        }
    }

    /// The extents of the inputs, for the automatic scheduler.
    pub(in crate::cli) fn shapes(&self, pipeline: &Pipeline) -> Vec<(String, Vec<i32>)> {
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
