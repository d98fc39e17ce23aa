//! Affine expressions and maps.

use super::DYNAMIC;

/// A quasi-linear function of dimensions and symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// A number.
    Constant(i64),
    /// `d0`, `d1` and so on.
    Dimension(usize),
    /// `s0`, `s1` and so on.
    Symbol(usize),
    /// Made by [`binary`](Self::binary).
    Binary(AffineOp, Box<AffineExpr>, Box<AffineExpr>),
}

/// An operator of affine expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    /// `+`.
    Add,
    /// `*`.
    Multiply,
    /// `mod`, which is never negative.
    Modulo,
    /// `floordiv`.
    FloorDivide,
    /// `ceildiv`.
    CeilDivide,
}

/// `(dimensions)[symbols] -> (results)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    /// How many dimensions it takes.
    pub dimensions: usize,
    /// How many symbols it takes.
    pub symbols: usize,
    /// What it gives.
    pub results: Vec<AffineExpr>,
}

impl AffineOp {
    fn fold(self, left: i64, right: i64) -> Option<i64> {
        let rounded_down = |left: i64| {
            Some(
                left.checked_div(right)?
                    - i64::from(left % right != 0 && (left < 0) != (right < 0)),
            )
        };
        match self {
            Self::Add => left.checked_add(right),
            Self::Multiply => left.checked_mul(right),
            Self::Modulo => (right > 0).then(|| left.rem_euclid(right)),
            Self::FloorDivide => rounded_down(left),
            Self::CeilDivide => rounded_down(left.checked_neg()?)?.checked_neg(),
        }
    }
}

impl AffineExpr {
    /// Joins two expressions, with the simplifications that MLIR makes as it reads them.
    pub fn binary(op: AffineOp, left: Self, right: Self) -> Self {
        use AffineOp::{Add, CeilDivide, FloorDivide, Modulo, Multiply};
        let constant = Self::Constant;
        if let Some(value) = left
            .as_constant()
            .zip(right.as_constant())
            .and_then(|(left, right)| op.fold(left, right))
        {
            return constant(value);
        }
        let goes_last = left.as_constant().is_some() && right.as_constant().is_none()
            || right.uses_dimensions() && !left.uses_dimensions();
        if matches!(op, Add | Multiply) && goes_last {
            return Self::binary(op, right, left);
        }
        let ((stem, factor), (other_stem, other_factor)) =
            (left.split_factor(), right.split_factor());
        match (op, right.as_constant()) {
            (Add, Some(0)) | (Multiply | FloorDivide | CeilDivide, Some(1)) => return left,
            (Multiply, Some(0)) => return constant(0),
            (Modulo, Some(by @ 1..)) if factor % by == 0 => return constant(0),
            (FloorDivide | CeilDivide, Some(by @ 1..)) if factor % by == 0 => {
                return Self::binary(Multiply, stem.clone(), constant(factor / by));
            }
            (Add, None)
                if stem == other_stem
                    && let Some(sum) = factor.checked_add(other_factor) =>
            {
                return Self::binary(Multiply, stem.clone(), constant(sum));
            }
            _ => {}
        }
        // A constant moves to the end of a sum or a product, where it meets any other.
        if let Self::Binary(inner, rest, last) = &left
            && let Some(last) = last
                .as_constant()
                .filter(|_| *inner == op && matches!(op, Add | Multiply))
        {
            match right.as_constant().map(|right| op.fold(last, right)) {
                Some(Some(both)) => return Self::binary(op, (**rest).clone(), constant(both)),
                None => {
                    return Self::binary(
                        op,
                        Self::binary(op, (**rest).clone(), right),
                        constant(last),
                    );
                }
                Some(None) => {}
            }
        }
        Self::Binary(op, Box::new(left), Box::new(right))
    }

    /// The number that it is, if any.
    pub fn as_constant(&self) -> Option<i64> {
        match *self {
            Self::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// An expression and the constant that multiplies it, which is 1 if there is none.
    pub(super) fn split_factor(&self) -> (&Self, i64) {
        match self {
            Self::Binary(AffineOp::Multiply, stem, factor) => factor
                .as_constant()
                .map_or((self, 1), |factor| (stem, factor)),
            _ => (self, 1),
        }
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Self::Binary(_, left, right) => 1 + left.depth().max(right.depth()),
            _ => 0,
        }
    }

    /// The dimension that it is, if any.
    pub fn as_dimension(&self) -> Option<usize> {
        match *self {
            Self::Dimension(position) => Some(position),
            _ => None,
        }
    }

    /// Whether it depends on any dimension.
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

    /// How many operands it takes.
    pub fn inputs(&self) -> usize {
        self.dimensions + self.symbols
    }

    /// Whether it gives its dimensions as they are.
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
