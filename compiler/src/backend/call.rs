//! Calls a compiled pipeline.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::jit::{Code, Externs, shift_in_word};
use super::{Prepared, Result};
use crate::Target;
use crate::lower::Lowered;
use crate::lower::abi::{AbiArgument, STATUS_WORDS};
use crate::lower::checks::Check;
use crate::pipeline::{Pipeline, Scalar, ScalarType};
use crate::runtime::{Cache, DEFAULT_CACHE_BYTES, Heap, Run};

/// Memory that a pipeline may use as one of its buffers.
pub(crate) struct Buffer<'a> {
    data: *mut u8,
    element: ScalarType,
    is_writable: bool,
    /// The extent and the stride in elements of each dimension, innermost first.
    dimensions: Vec<(usize, usize)>,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> Buffer<'a> {
    /// `None` unless `bytes` is aligned for the elements, and holds them all.
    pub(crate) fn input(
        bytes: &'a [u8],
        element: ScalarType,
        dimensions: Vec<(usize, usize)>,
    ) -> Option<Self> {
        let data = bytes.as_ptr().cast_mut();
        Self {
            data,
            element,
            is_writable: false,
            dimensions,
            borrow: PhantomData,
        }
        .within(bytes.len())
    }

    /// Besides, no two elements may share memory.
    pub(crate) fn output(
        bytes: &'a mut [u8],
        element: ScalarType,
        dimensions: Vec<(usize, usize)>,
    ) -> Option<Self> {
        let data = bytes.as_mut_ptr();
        Self {
            data,
            element,
            is_writable: true,
            dimensions,
            borrow: PhantomData,
        }
        .within(bytes.len())
    }

    fn within(self, bytes: usize) -> Option<Self> {
        if self.dimensions.iter().any(|&(extent, _)| extent == 0) {
            return Some(self);
        }
        let mut dimensions: Vec<_> = self
            .dimensions
            .iter()
            .filter(|&&(extent, _)| extent > 1)
            .collect();
        dimensions.sort_by_key(|&&(_, stride)| stride);
        let elements = dimensions
            .into_iter()
            .try_fold(1usize, |inner, &(extent, stride)| {
                (!self.is_writable || stride >= inner)
                    .then_some((extent - 1).checked_mul(stride)?.checked_add(inner)?)
            })?;
        (elements <= bytes / self.element.bytes()
            && self.data.addr().is_multiple_of(self.element.bytes()))
        .then_some(self)
    }
}

/// A pipeline as machine code, which several threads may call at once.
pub(crate) struct Executable {
    code: Code,
    arguments: Vec<AbiArgument>,
    checks: Vec<Check>,
    /// The element, the rank and whether it is written, for each buffer.
    buffers: Vec<(ScalarType, usize, bool)>,
    params: Vec<ScalarType>,
    pub heap: Heap,
    cache: Cache,
}

impl Executable {
    /// Each of `externs` must be a C function of the type that the pipeline declares for it.
    pub(crate) fn new(
        pipeline: &Pipeline,
        lowered: Lowered,
        target: &Target,
        externs: &Externs,
    ) -> Result<Self> {
        let prepared = Prepared::pipeline(&lowered, target);
        let function = prepared
            .ir()
            .symbol(&lowered.function)
            .expect("lowering names its function");
        Ok(Self {
            code: Code::new(&prepared, function, externs)?,
            arguments: lowered.arguments,
            checks: lowered.checks,
            buffers: pipeline
                .buffers
                .iter()
                .map(|buffer| (buffer.element, buffer.dimensions.len(), buffer.is_output))
                .collect(),
            params: pipeline.params.iter().map(|param| param.ty).collect(),
            heap: Heap::from_environment(),
            cache: Cache::new(DEFAULT_CACHE_BYTES),
        })
    }

    /// Runs the pipeline, and gives the diagnostic of the first check that fails.
    ///
    /// # Panics
    /// Unless `buffers` and `params` are in the pipeline's order, with its types and ranks.
    pub(crate) fn call(
        &self,
        buffers: &mut [Buffer],
        params: &[Scalar],
        threads: usize,
    ) -> Result<()> {
        let given = buffers
            .iter()
            .map(|buffer| (buffer.element, buffer.dimensions.len(), buffer.is_writable));
        assert!(
            given.eq(self.buffers.iter().copied()),
            "the buffers are not those of the pipeline"
        );
        assert!(
            params
                .iter()
                .map(|param| param.ty())
                .eq(self.params.iter().copied()),
            "the params are not those of the pipeline"
        );
        let mut status = [0i64; STATUS_WORDS];
        let mut words = vec![
            status.as_mut_ptr().expose_provenance() as u64,
            STATUS_WORDS as u64,
        ];
        // What does not fit an `index` is too large for the entry checks too.
        let index = |number: usize| number.min(isize::MAX as usize) as u64;
        for &argument in &self.arguments {
            match argument {
                // Nothing asks for the length of a buffer's memref.
                AbiArgument::Data(id) => {
                    words.extend([buffers[id.index()].data.expose_provenance() as u64, 0])
                }
                AbiArgument::Extent(id, dimension) => {
                    words.push(index(buffers[id.index()].dimensions[dimension].0))
                }
                AbiArgument::Stride(id, dimension) => {
                    words.push(index(buffers[id.index()].dimensions[dimension].1))
                }
                AbiArgument::Param(id) => words.push(
                    params[id.index()].bits() << shift_in_word(params[id.index()].ty().bytes()),
                ),
            }
        }
        let run = Run::new(&self.heap, &self.cache, threads);
        // SAFETY: the words follow the ABI. Each buffer holds the elements that its extents and
        // strides name, and the function checks on entry that it needs no others.
        unsafe { self.code.call(&run, &mut words) };
        if status[0] == 0 {
            return Ok(());
        }
        let diagnostic = self.checks[status[1] as usize].diagnostic(&status[2..]);
        Err(Box::new(
            run.take_dump_error()
                .into_iter()
                .fold(diagnostic, |diagnostic, cause| diagnostic.with_help(cause)),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_must_hold_its_elements() {
        let mut bytes = [0; 11];
        assert!(Buffer::input(&bytes, ScalarType::U8, vec![(3, 1), (3, 4)]).is_some());
        assert!(Buffer::input(&bytes, ScalarType::U8, vec![(4, 1), (3, 4)]).is_none());
        assert!(Buffer::input(&bytes, ScalarType::U8, vec![(3, usize::MAX / 2 + 1)]).is_none());
        assert!(Buffer::input(&[], ScalarType::F64, vec![(0, 1), (9, 9)]).is_some());
        assert!(Buffer::input(&bytes, ScalarType::U8, vec![(3, 1), (3, 2)]).is_some());
        assert!(Buffer::output(&mut bytes, ScalarType::U8, vec![(3, 1), (3, 2)]).is_none());
    }
}
