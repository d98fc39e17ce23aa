//! What a pipeline's signature says about one call: its conditions, and the shapes that follow.

use sylvite_verifier::diag::Diagnostic;

use super::Arguments;
use super::diagnostics::NegativeSize;
use crate::abi::failures::{ParamOutOfRange, RequirementFailed, WrongExtent};
use crate::pipeline::{
    BufferId, ExprId, ExprKind, Extent, ParamId, Pipeline, Scalar, ScalarType, Stride,
};

type Checked<T> = Result<T, Box<Diagnostic>>;

fn fail<T>(diagnostic: impl Into<Diagnostic>) -> Checked<T> {
    Err(Box::new(diagnostic.into()))
}

/// The start of one call.
pub(crate) struct Entry<'a, F> {
    pub pipeline: &'a Pipeline,
    pub arguments: &'a Arguments<'a>,
    /// Gives an expression of constants, params and extents. The reference evaluator has its own.
    pub value: F,
}

impl Arguments<'_> {
    pub(super) fn entry<'a>(
        &'a self,
        pipeline: &'a Pipeline,
    ) -> Entry<'a, impl FnMut(ExprId) -> Scalar> {
        let leaf = move |kind: &ExprKind| match *kind {
            ExprKind::Param(param) => self.param(param),
            ExprKind::Extent(buffer, dimension) => {
                Scalar::integer(ScalarType::I32, self.extents(buffer)[dimension] as i128)
            }
            _ => unreachable!("the checker allows nothing else in a signature"),
        };
        Entry {
            pipeline,
            arguments: self,
            value: move |expr| pipeline.evaluate(expr, leaf),
        }
    }
}

impl<F: FnMut(ExprId) -> Scalar> Entry<'_, F> {
    /// The extents that each output must have, given the inputs and params.
    pub(super) fn planned_outputs(&mut self) -> Checked<Vec<(BufferId, Vec<usize>)>> {
        self.check_inputs()?;
        let pipeline = self.pipeline;
        let outputs = pipeline
            .buffer_ids()
            .filter(|buffer| pipeline[*buffer].is_output);
        let plan =
            |buffer: BufferId| {
                let extents = pipeline[buffer].dimensions.iter().filter_map(|dimension| {
                    match dimension.extent {
                        Extent::Equals(extent) => Some(self.size(buffer, extent, "extent")),
                        Extent::Binds(_) => None,
                    }
                });
                Ok((buffer, extents.collect::<Checked<_>>()?))
            };
        outputs.map(plan).collect()
    }

    /// Strides that meet the buffer's declaration. Those that it leaves free follow the others with no gaps.
    pub(super) fn declared_strides(
        &mut self,
        buffer: BufferId,
        extents: &[usize],
    ) -> Checked<Vec<usize>> {
        let dimensions = self.pipeline[buffer].dimensions.iter().enumerate();
        let fixed = dimensions.map(|(position, dimension)| match dimension.stride {
            Stride::Equals(stride) => self.size(buffer, stride, "stride").map(Some),
            Stride::Default if position == 0 => Ok(Some(1)),
            Stride::Default | Stride::Any => Ok(None),
        });
        let fixed: Vec<Option<usize>> = fixed.collect::<Checked<_>>()?;
        let mut next = fixed
            .iter()
            .zip(extents)
            .filter_map(|(stride, extent)| Some((*stride)?.saturating_mul(*extent)))
            .max()
            .unwrap_or(1);
        let strides = fixed.iter().zip(extents).map(|(stride, extent)| {
            let after = next.saturating_mul(*extent);
            stride.unwrap_or_else(|| std::mem::replace(&mut next, after))
        });
        Ok(strides.collect())
    }

    fn size(&mut self, buffer: BufferId, expr: ExprId, what: &'static str) -> Checked<usize> {
        let value = (self.value)(expr).as_integer();
        usize::try_from(value).or_else(|_| {
            fail(NegativeSize {
                at: self.pipeline[expr].span,
                what,
                name: self.pipeline[buffer].name.text.clone(),
                value,
            })
        })
    }

    /// Checks the params, the preconditions and every extent.
    pub(crate) fn check(&mut self) -> Checked<()> {
        self.check_inputs()?;
        self.check_extents(true)
    }

    fn check_inputs(&mut self) -> Checked<()> {
        let pipeline = self.pipeline;
        for (id, param) in (0..).map(ParamId).zip(&pipeline.params) {
            let value = self.arguments.param(id);
            if let Some((low, high)) = param.range
                && !value.is_within(low, high)
            {
                return fail(ParamOutOfRange {
                    param: param.name.text.clone(),
                    value: value.to_string(),
                    range: format!("{low}..={high}"),
                    at: param.name.span,
                });
            }
        }
        for precondition in &pipeline.preconditions {
            if (self.value)(precondition.condition).bits() == 0 {
                return fail(RequirementFailed {
                    pipeline: pipeline.name.text.clone(),
                    message: precondition.message.clone(),
                    at: pipeline[precondition.condition].span,
                });
            }
        }
        self.check_extents(false)
    }

    fn check_extents(&mut self, of_outputs: bool) -> Checked<()> {
        let pipeline = self.pipeline;
        for buffer in pipeline
            .buffer_ids()
            .filter(|buffer| pipeline[*buffer].is_output == of_outputs)
        {
            for (dimension, declaration) in pipeline[buffer].dimensions.iter().enumerate() {
                let Extent::Equals(extent) = declaration.extent else {
                    continue;
                };
                let actual = self.arguments.extents(buffer)[dimension];
                let declared = (self.value)(extent);
                if actual as i128 != declared.as_integer() {
                    return fail(WrongExtent {
                        pipeline: pipeline.name.text.clone(),
                        buffer: pipeline[buffer].name.text.clone(),
                        dimension,
                        actual: actual.to_string(),
                        declared: declared.to_string(),
                        at: declaration.span,
                    });
                }
            }
        }
        Ok(())
    }
}
