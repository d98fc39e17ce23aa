//! Changes of layout, for arrays that come from files and go to them.

use super::{Array, Point, checked_bytes, points, spanned};
use crate::scalar::ScalarType;

/// Elements along each side of a block, so that a transposition reuses the cache lines it touches.
const BLOCK: usize = 64;

/// One dimension of a copy. Steps are in elements.
#[derive(Clone, Copy)]
struct Axis {
    extent: usize,
    from: isize,
    to: usize,
}

impl Array {
    /// The elements that `storage` holds from `start` on, which are enough. They are copied only if
    /// they are not aligned for their type.
    pub(crate) fn adopt(
        ty: ScalarType,
        extents: &[usize],
        strides: &[usize],
        mut storage: Vec<u8>,
        start: usize,
    ) -> Result<Self, String> {
        storage.truncate(start + checked_bytes(ty, extents, strides)?);
        let array = Self {
            ty,
            extents: extents.to_vec(),
            strides: strides.to_vec(),
            storage,
            start,
        };
        array.rearranged(strides, ty.bytes())
    }

    /// The same elements in another layout.
    pub(crate) fn rearranged(self, strides: &[usize], alignment: usize) -> Result<Self, String> {
        if self.strides == strides
            && self.bytes().as_ptr().addr().is_multiple_of(alignment)
            && self.bytes().len() == spanned(&self.extents, strides) * self.ty.bytes()
        {
            return Ok(self);
        }
        self.copied(strides, alignment, &[])
    }

    /// A copy in which each dimension that `flips` marks runs backwards.
    pub(crate) fn flipped(&self, flips: &[bool]) -> Result<Self, String> {
        self.copied(&self.strides, 1, flips)
    }

    fn copied(&self, strides: &[usize], alignment: usize, flips: &[bool]) -> Result<Self, String> {
        let mut result = Self::strided(self.ty, &self.extents, strides, alignment)?;
        let mut start = 0;
        let mut axes = Vec::new();
        for (dimension, (&extent, &to)) in self.extents.iter().zip(strides).enumerate() {
            let mut from = self.strides[dimension] as isize;
            if flips.get(dimension) == Some(&true) {
                start += self.strides[dimension] * extent.saturating_sub(1);
                from = -from;
            }
            axes.push(Axis { extent, from, to });
        }
        result.fill(|target| copy(self.ty.bytes(), self.bytes(), start, target, axes));
        Ok(result)
    }

    /// The same memory, whose first dimensions are those that `order` lists.
    pub(crate) fn permuted(mut self, order: &[usize]) -> Self {
        for list in [&mut self.extents, &mut self.strides] {
            let moved: Vec<_> = order.iter().map(|&dimension| list[dimension]).collect();
            list[..order.len()].copy_from_slice(&moved);
        }
        self
    }

    /// The elements whose last coordinate is 0, in the same memory.
    pub(crate) fn first_slice(mut self) -> Self {
        self.extents.pop();
        self.strides.pop();
        self
    }
}

/// Copies every point of `axes`. The first is element `start` of `source`, and element 0 of `target`.
fn copy(size: usize, source: &[u8], start: usize, target: &mut [u8], axes: Vec<Axis>) {
    match size {
        1 => copy_elements::<1>(source, start, target, axes),
        2 => copy_elements::<2>(source, start, target, axes),
        4 => copy_elements::<4>(source, start, target, axes),
        _ => copy_elements::<8>(source, start, target, axes),
    }
}

fn copy_elements<const SIZE: usize>(
    source: &[u8],
    start: usize,
    target: &mut [u8],
    mut axes: Vec<Axis>,
) {
    let (source, _) = source.as_chunks::<SIZE>();
    let (target, _) = target.as_chunks_mut::<SIZE>();
    // Short axes, such as channels, would make a poor inner loop.
    let mut take = |step: fn(&Axis) -> usize| {
        let best = (0..axes.len()).min_by_key(|&at| (axes[at].extent < 8, step(&axes[at])));
        best.map_or(
            Axis {
                extent: 1,
                from: 0,
                to: 0,
            },
            |at| axes.remove(at),
        )
    };
    let inner = take(|axis| axis.to);
    let outer = take(|axis| axis.from.unsigned_abs());
    let is_transposing = outer.from.unsigned_abs() < inner.from.unsigned_abs();
    let width = if is_transposing {
        BLOCK
    } else {
        inner.extent.max(1)
    };
    let extents: Vec<_> = axes.iter().map(|axis| axis.extent).collect();
    for top in (0..outer.extent).step_by(BLOCK) {
        for point in points(Point::default(), &extents) {
            let places = || axes.iter().zip(point).map(|(axis, at)| (axis, at as usize));
            let from = start as isize
                + places()
                    .map(|(axis, at)| axis.from * at as isize)
                    .sum::<isize>();
            let to: usize = places().map(|(axis, at)| axis.to * at).sum();
            for left in (0..inner.extent).step_by(width) {
                for y in top..outer.extent.min(top + BLOCK) {
                    let from = from + outer.from * y as isize;
                    let to = to + outer.to * y;
                    for x in left..inner.extent.min(left + width) {
                        target[to + inner.to * x] =
                            source[(from + inner.from * x as isize) as usize];
                    }
                }
            }
        }
    }
}
