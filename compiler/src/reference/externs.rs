//! Calls extern functions and extern stages.

use sylvite_verifier::diag::Span;

use super::program::points_of;
use super::{Column, Evaluated, Evaluator, batches, fail};
use crate::abi::Descriptor;
use crate::abi::failures::{ExternStageFailed, OutOfMemory};
use crate::array::{Array, Point, ViewMut};
use crate::externs::diagnostics::UncallableExtern;
use crate::pipeline::{
    ExprId, ExternArgument, ExternId, ExternStage, FuncId, Name, Scalar, ScalarType, Source,
};

/// A box of points: its first corner and its extents.
type Region = (Point, Vec<usize>);

fn hull(points: &[Point], rank: usize) -> Region {
    let mut start = Point::default();
    let extents = (0..rank).map(|dimension| {
        let (least, greatest) =
            points
                .iter()
                .fold((i32::MAX, i32::MIN), |(least, greatest), point| {
                    (least.min(point[dimension]), greatest.max(point[dimension]))
                });
        start[dimension] = least;
        greatest.abs_diff(least) as usize + 1
    });
    let extents = extents.collect();
    (start, extents)
}

fn relative(point: &Point, start: &Point) -> Point {
    std::array::from_fn(|dimension| point[dimension].wrapping_sub(start[dimension]))
}

fn allocate(ty: ScalarType, extents: &[usize], owner: &Name) -> Evaluated<Array> {
    Array::dense(ty, extents).or_else(|_| {
        let bytes = extents
            .iter()
            .fold(ty.bytes(), |bytes, extent| bytes.saturating_mul(*extent))
            .to_string();
        fail(OutOfMemory {
            func: owner.text.clone(),
            bytes,
            at: owner.span,
        })
    })
}

impl Evaluator<'_> {
    fn call(&self, name: &Name, arguments: &[Scalar], result: ScalarType) -> Evaluated<Scalar> {
        match self.symbols.call(&name.text, arguments, result) {
            Some(value) => Ok(value),
            None => fail(UncallableExtern {
                at: name.span,
                name: name.text.clone(),
            }),
        }
    }

    pub(super) fn call_function(
        &self,
        function: ExternId,
        operands: &[&[u64]],
        out: &mut Column,
    ) -> Evaluated<()> {
        let function = &self.pipeline[function];
        for (lane, out) in out.iter_mut().enumerate() {
            let arguments: Vec<Scalar> = function
                .parameters
                .iter()
                .zip(operands)
                .map(|(ty, column)| Scalar::from_bits(*ty, column[lane]))
                .collect();
            *out = self
                .call(&function.name, &arguments, function.result)?
                .bits();
        }
        Ok(())
    }

    /// Calls the stage on the box around `points`.
    pub(super) fn call_stage(
        &mut self,
        func: FuncId,
        stage: &ExternStage,
        points: &[Point],
    ) -> Evaluated<Vec<Column>> {
        let declared = &self.pipeline[func];
        let region = hull(points, declared.variables.len());
        // `None` stands for the next of the arrays.
        let (mut scalars, mut arrays): (Vec<Option<Scalar>>, Vec<(Point, Array)>) =
            (Vec::new(), Vec::new());
        for argument in &stage.arguments {
            match argument {
                ExternArgument::Scalar(value) => scalars.push(Some(self.uniform(*value))),
                ExternArgument::Array {
                    source,
                    window,
                    span,
                } => {
                    let window = self.window(window, &region)?;
                    arrays.extend(
                        self.copy_region(*source, &window, *span)?
                            .into_iter()
                            .map(|array| (window.0, array)),
                    );
                    scalars.resize(scalars.iter().flatten().count() + arrays.len(), None);
                }
            }
        }
        let first_result = arrays.len();
        for ty in &declared.types {
            arrays.push((region.0, allocate(*ty, &region.1, &declared.name)?));
            scalars.push(None);
        }
        let views: Vec<(Point, ViewMut<'_>)> = arrays
            .iter_mut()
            .map(|(start, array)| (*start, array.into()))
            .collect();
        let layouts: Vec<_> = views
            .iter()
            .filter_map(|(start, view)| Some((start, view.layout().ok()?)))
            .collect();
        let mut descriptors: Vec<Descriptor> = layouts
            .iter()
            .map(|(start, layout)| Descriptor::of(layout, start))
            .collect();
        let mut addresses = descriptors
            .iter_mut()
            .map(|descriptor| Scalar::from(std::ptr::from_mut(descriptor)));
        let arguments: Vec<Scalar> = scalars
            .into_iter()
            .filter_map(|scalar| scalar.or_else(|| addresses.next()))
            .collect();
        let status = self.call(&stage.symbol, &arguments, ScalarType::I32)?;
        if status.bits() != 0 {
            return fail(ExternStageFailed {
                symbol: stage.symbol.text.clone(),
                status: status.to_string(),
                at: stage.symbol.span,
            });
        }
        let results = layouts[first_result..].iter();
        Ok(results
            .map(|(start, layout)| {
                points
                    .iter()
                    .filter_map(|point| layout.get(&relative(point, start)).ok())
                    .collect()
            })
            .collect())
    }

    /// The box around all that the points of `region` need.
    fn window(&mut self, window: &[(ExprId, ExprId)], region: &Region) -> Evaluated<Region> {
        let (firsts, lasts): (Vec<ExprId>, Vec<ExprId>) = window.iter().copied().unzip();
        let mut corners = Vec::new();
        for batch in batches(region.0, &region.1) {
            for ends in [&firsts, &lasts] {
                let program = self.program(ends);
                corners.extend(points_of(
                    &self.evaluate(&program, &batch, None)?,
                    batch.len(),
                ));
            }
        }
        Ok(hull(&corners, window.len()))
    }

    /// One array for each element of `source`.
    fn copy_region(
        &mut self,
        source: Source,
        (start, extents): &Region,
        at: Span,
    ) -> Evaluated<Vec<Array>> {
        let (name, types) = match source {
            Source::Input(buffer) => (
                &self.pipeline[buffer].name,
                std::slice::from_ref(&self.pipeline[buffer].element),
            ),
            Source::Func(func) => (
                &self.pipeline[func].name,
                self.pipeline[func].types.as_slice(),
            ),
        };
        let copies = types.iter().enumerate().map(|(element, ty)| {
            let mut array = allocate(*ty, extents, name)?;
            let view = ViewMut::from(&mut array);
            for batch in batches(*start, extents) {
                let mut column = vec![0; batch.len()];
                self.read(source, element, &batch, at, None, &mut column)?;
                batch
                    .iter()
                    .zip(column)
                    .for_each(|(point, bits)| view.set(&relative(point, start), bits));
            }
            Ok(array)
        });
        copies.collect()
    }
}
