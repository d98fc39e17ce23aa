//! Affine expressions and maps.

use super::DYNAMIC;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    Constant(i64),
    Dimension(usize),
    Symbol(usize),
    Binary(AffineOp, Box<AffineExpr>, Box<AffineExpr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    Add,
    Multiply,
    Modulo,
    FloorDivide,
    CeilDivide,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    pub dimensions: usize,
    pub symbols: usize,
    pub results: Vec<AffineExpr>,
}

impl AffineExpr {
    pub fn as_dimension(&self) -> Option<usize> {
        match *self {
            Self::Dimension(position) => Some(position),
            _ => None,
        }
    }

    pub fn uses_dimensions(&self) -> bool {
        match self {
            Self::Binary(_, left, right) => left.uses_dimensions() || right.uses_dimensions(),
            _ => self.as_dimension().is_some(),
        }
    }

    /// Adds `factor` times this to the strides and offset, unless it is not linear.
    fn accumulate(&self, factor: i64, strides: &mut [i64], offset: &mut i64) -> Option<()> {
        let combine = |a: i64, b: i64, op: fn(i64, i64) -> i64| {
            if a == DYNAMIC || b == DYNAMIC {
                DYNAMIC
            } else {
                op(a, b)
            }
        };
        let scaled = |by: &Self| {
            combine(
                factor,
                if let Self::Constant(value) = *by {
                    value
                } else {
                    DYNAMIC
                },
                i64::wrapping_mul,
            )
        };
        match self {
            Self::Dimension(at) => strides[*at] = combine(strides[*at], factor, i64::wrapping_add),
            Self::Constant(_) | Self::Symbol(_) => {
                *offset = combine(*offset, scaled(self), i64::wrapping_add)
            }
            Self::Binary(AffineOp::Add, left, right) => {
                left.accumulate(factor, strides, offset)?;
                right.accumulate(factor, strides, offset)?;
            }
            Self::Binary(AffineOp::Multiply, left, right) if right.uses_dimensions() => {
                right.accumulate(scaled(left), strides, offset)?
            }
            Self::Binary(AffineOp::Multiply, left, right) => {
                left.accumulate(scaled(right), strides, offset)?
            }
            Self::Binary(..) => return None,
        }
        Some(())
    }
}

impl AffineMap {
    /// The map from `dimensions` dimensions to the last `results` of them.
    pub fn minor_identity(dimensions: usize, results: usize) -> Self {
        Self {
            dimensions,
            symbols: 0,
            results: (dimensions.saturating_sub(results)..dimensions)
                .map(AffineExpr::Dimension)
                .collect(),
        }
    }

    pub fn is_identity(&self) -> bool {
        self.results == Self::minor_identity(self.dimensions, self.dimensions).results
    }

    pub(super) fn strides_and_offset(&self) -> Option<(Vec<i64>, i64)> {
        let [result] = &self.results[..] else {
            return None;
        };
        let (mut strides, mut offset) = (vec![0; self.dimensions], 0);
        result.accumulate(1, &mut strides, &mut offset)?;
        Some((strides, offset))
    }
}
