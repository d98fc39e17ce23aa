//! What a pipeline's signature says about one call: its conditions, and the shapes that follow.

use super::{Evaluated, Evaluator, fail};
use crate::invocation::Arguments;
use crate::invocation::diagnostics::NegativeSize;
use crate::lower::failures::{ParamOutOfRange, WrongExtent};
use crate::pipeline::{BufferId, ExprId, Extent, ParamId, Pipeline, Stride};
use crate::session::Symbols;

/// The extents that each output must have, given the inputs and params.
pub(crate) fn planned_outputs(
    pipeline: &Pipeline,
    arguments: &Arguments<'_>,
) -> Evaluated<Vec<(BufferId, Vec<usize>)>> {
    let symbols = Symbols::default();
    let mut evaluator = Evaluator::new(pipeline, arguments, &symbols);
    evaluator.check_inputs()?;
    let mut outputs = Vec::new();
    for buffer in pipeline
        .buffer_ids()
        .filter(|buffer| pipeline[*buffer].is_output)
    {
        let extents =
            pipeline[buffer]
                .dimensions
                .iter()
                .filter_map(|dimension| match dimension.extent {
                    Extent::Equals(extent) => Some(evaluator.size(buffer, extent, "extent")),
                    Extent::Binds(_) => None,
                });
        outputs.push((buffer, extents.collect::<Evaluated<_>>()?));
    }
    Ok(outputs)
}

/// Strides that meet the buffer's declaration. Those that it leaves free follow the others with no gaps.
pub(crate) fn declared_strides(
    pipeline: &Pipeline,
    arguments: &Arguments<'_>,
    buffer: BufferId,
    extents: &[usize],
) -> Evaluated<Vec<usize>> {
    let symbols = Symbols::default();
    let mut evaluator = Evaluator::new(pipeline, arguments, &symbols);
    let fixed = pipeline[buffer]
        .dimensions
        .iter()
        .enumerate()
        .map(|(position, dimension)| match dimension.stride {
            Stride::Equals(stride) => evaluator.size(buffer, stride, "stride").map(Some),
            Stride::Default if position == 0 => Ok(Some(1)),
            Stride::Default | Stride::Any => Ok(None),
        });
    let fixed: Vec<Option<usize>> = fixed.collect::<Evaluated<_>>()?;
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

impl Evaluator<'_> {
    fn size(&mut self, buffer: BufferId, expr: ExprId, what: &'static str) -> Evaluated<usize> {
        let (value, at) = (self.uniform(expr)?.as_integer(), self.pipeline[expr].span);
        usize::try_from(value).or_else(|_| {
            fail(NegativeSize {
                at,
                what,
                name: self.pipeline[buffer].name.text.clone(),
                value,
            })
        })
    }

    pub(super) fn check_entry(&mut self) -> Evaluated<()> {
        self.check_inputs()?;
        self.check_extents(true)
    }

    fn check_inputs(&mut self) -> Evaluated<()> {
        let pipeline = self.pipeline;
        for (index, param) in pipeline.params.iter().enumerate() {
            let value = self.arguments.param(ParamId(index as u32));
            if let Some((low, high)) = param
                .range
                .filter(|(low, high)| !value.is_within(*low, *high))
            {
                let (value, range) = (value.to_string(), format!("{low}..={high}"));
                return fail(ParamOutOfRange {
                    param: param.name.text.clone(),
                    value,
                    range,
                    at: param.name.span,
                });
            }
        }
        for precondition in &pipeline.preconditions {
            if self.uniform(precondition.condition)?.bits() == 0 {
                return self.unmet(precondition.condition, precondition.message.clone());
            }
        }
        self.check_extents(false)
    }

    fn check_extents(&mut self, of_outputs: bool) -> Evaluated<()> {
        let pipeline = self.pipeline;
        for buffer in pipeline
            .buffer_ids()
            .filter(|buffer| pipeline[*buffer].is_output == of_outputs)
        {
            for (dimension, declaration) in pipeline[buffer].dimensions.iter().enumerate() {
                let Extent::Equals(extent) = declaration.extent else {
                    continue;
                };
                let (actual, declared) = (
                    self.arguments.extents(buffer)[dimension],
                    self.uniform(extent)?,
                );
                if actual as i128 != declared.as_integer() {
                    let (buffer, actual, declared) = (
                        pipeline[buffer].name.text.clone(),
                        actual.to_string(),
                        declared.to_string(),
                    );
                    return fail(WrongExtent {
                        pipeline: pipeline.name.text.clone(),
                        buffer,
                        dimension,
                        actual,
                        declared,
                        at: declaration.span,
                    });
                }
            }
        }
        Ok(())
    }
}
