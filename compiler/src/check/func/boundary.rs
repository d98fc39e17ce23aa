//! Checks boundary conditions into funcs that confine their coordinates.

use crate::check::expr::builtins::Call;
use crate::check::scope::value::{Array, Operand, Value};
use crate::check::{Checked, Checker};
use crate::pipeline::{BinaryOp, Edge, ExprId, ExprKind, Name, ScalarType, Source};

/// The start and size of each dimension that is not left alone.
type Region = Vec<Option<(ExprId, ExprId)>>;

impl<'a> Checker<'a> {
    pub(crate) fn boundary(&mut self, call: &Call<'_, 'a>, edge: Edge) -> Checked<Value<'a>> {
        let array = self.array(&call.arguments[0])?;
        let region = self.region(call, &array, &call.arguments[1..])?;
        Ok(self.bounded(call, array, &region, edge, &[]))
    }

    pub(crate) fn constant_exterior(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let array = self.array(&call.arguments[0])?;
        let region = self.region(call, &array, &call.arguments[2..]);
        let name = self.name_of(array.source).clone();
        let fill = self.conform_all(
            &call.arguments[1],
            &self.types_of(array.source),
            name.span,
            &format!("`{}`", name.text),
        )?;
        self.each(&fill, |checker, value| {
            checker.uniform(*value, "the exterior value")
        })?;
        Ok(self.bounded(call, array, &region?, Edge::Clamp, &fill))
    }

    fn region(
        &mut self,
        call: &Call<'_, 'a>,
        array: &Array,
        ranges: &[Operand<'a>],
    ) -> Checked<Region> {
        let ranges = match ranges {
            [] => {
                let (shape, zero) = (
                    self.shape(&call.arguments[0])?,
                    self.number(ScalarType::I32, 0, call.span),
                );
                return Ok(shape.iter().map(|extent| Some((zero, *extent))).collect());
            }
            [
                Operand {
                    value: Value::List(items) | Value::Tuple(items),
                    ..
                },
            ] => items,
            _ => ranges,
        };
        if let Some(number) = ranges
            .iter()
            .find(|range| !matches!(range.value, Value::Range(_) | Value::Placeholder))
        {
            self.interval(number, "", "")?;
        }
        if ranges.len() > self.rank_of(array.source) {
            self.check_coordinate_count(array.source, ranges.len(), call.span)?;
        }
        self.each(ranges.iter().enumerate(), |checker, (index, range)| {
            if matches!(&range.value, Value::Placeholder) || matches!(&range.value, Value::Range(ends) if ends.start.is_none() && ends.end.is_none()) {
                return Ok(None);
            }
            let place = format!("dimension {index} of `{}`", call.name);
            let (start, end) = checker.interval(range, &place, "give both ends, or `_` to leave the dimension alone")?;
            let is_from_zero = checker.as_constant(start).is_some_and(|value| value.bits() == 0);
            let size = if is_from_zero { end } else { checker.binary(BinaryOp::Subtract, end, start, range.span) };
            Ok(Some((start, checker.uniform(size, "the region of a boundary condition")?)))
        })
    }

    /// Outside the region, the func is `fill` if there is one.
    fn bounded(
        &mut self,
        call: &Call<'_, 'a>,
        array: Array,
        region: &Region,
        edge: Edge,
        fill: &[ExprId],
    ) -> Value<'a> {
        let span = call.span;
        let func = self.derived_func(
            array.source,
            Name {
                text: call.name.to_owned(),
                span,
            },
            |checker, mut coordinates| {
                let mut inside = None;
                for (place, range) in coordinates.iter_mut().zip(region) {
                    let (coordinate, Some((start, size))) = (*place, *range) else {
                        continue;
                    };
                    *place = checker.add(
                        ExprKind::Confine {
                            edge,
                            coordinate,
                            start,
                            size,
                        },
                        ScalarType::I32,
                        span,
                    );
                    if !fill.is_empty() {
                        let within = checker.add(
                            ExprKind::Inside {
                                coordinate,
                                start,
                                size,
                            },
                            ScalarType::Bool,
                            span,
                        );
                        inside = checker.both(inside, Some(within));
                    }
                }
                let values = checker.read_elements(array.source, &coordinates, span);
                match inside {
                    Some(inside) => values
                        .iter()
                        .zip(fill)
                        .map(|(value, fill)| checker.select(inside, *value, *fill, span))
                        .collect(),
                    None => values,
                }
            },
        );
        Value::Array(Array {
            source: Source::Func(func),
            shape: array.shape,
        })
    }
}
