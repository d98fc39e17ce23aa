//! How LLVM's types lie in memory on a 64-bit processor, and what stands for them in other dialects.

use sylvite_verifier::dialects::llvm::{self, Aggregate};

use crate::ir::{Lane, Shape, Type};

/// An array or struct that is a value, and not just in memory, has at most this many numbers.
const MOST_LEAVES: i64 = 4096;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub bytes: i64,
    pub alignment: i64,
    /// How many numbers and pointers it holds.
    pub leaves: i64,
}

pub(super) fn extent_of(ty: Type) -> Option<Extent> {
    match Aggregate::of(ty) {
        Some(Aggregate::Array { length, element }) => {
            let each = extent_of(element)?;
            Some(Extent {
                bytes: each.bytes.checked_mul(length)?,
                leaves: each.leaves.checked_mul(length)?,
                ..each
            })
        }
        Some(Aggregate::Struct { members, is_packed }) => Some(lay_out(&members, is_packed)?.1),
        None => {
            let shape = Shape::of(lowered(ty))
                .filter(|shape| !shape.is_vector || shape.lane.fills_bytes())?;
            let bytes = shape.bytes().next_power_of_two() as i64;
            Some(Extent {
                bytes,
                alignment: bytes,
                leaves: shape.lanes.into(),
            })
        }
    }
}

pub(in crate::passes) fn size_of(ty: Type) -> Option<i64> {
    Some(extent_of(ty)?.bytes)
}

/// Where each member of a struct starts, in bytes and in leaves, and the extent of them all.
fn lay_out(members: &[Type], is_packed: bool) -> Option<(Vec<Extent>, Extent)> {
    let padded = |bytes: i64, alignment: i64| {
        Some(bytes.checked_add(alignment - 1)? / alignment * alignment)
    };
    let (mut starts, mut whole) = (
        Vec::new(),
        Extent {
            bytes: 0,
            alignment: 1,
            leaves: 0,
        },
    );
    for &member in members {
        let own = extent_of(member)?;
        let alignment = if is_packed { 1 } else { own.alignment };
        whole.bytes = padded(whole.bytes, alignment)?;
        starts.push(whole);
        whole = Extent {
            bytes: whole.bytes.checked_add(own.bytes)?,
            alignment: whole.alignment.max(alignment),
            leaves: whole.leaves.checked_add(own.leaves)?,
        };
    }
    Some((
        starts,
        Extent {
            bytes: padded(whole.bytes, whole.alignment)?,
            ..whole
        },
    ))
}

/// The type of one member of an aggregate, and all that comes before it.
pub(super) fn member_of(ty: Type, position: i64) -> Option<(Type, Extent)> {
    match Aggregate::of(ty)? {
        Aggregate::Array { element, .. } => {
            let each = extent_of(element)?;
            Some((
                element,
                Extent {
                    bytes: each.bytes.wrapping_mul(position),
                    leaves: each.leaves.wrapping_mul(position),
                    ..each
                },
            ))
        }
        Aggregate::Struct { members, is_packed } => {
            let position = usize::try_from(position).ok()?;
            Some((
                *members.get(position)?,
                *lay_out(&members, is_packed)?.0.get(position)?,
            ))
        }
    }
}

/// Each number in a type that can be a value, with its offset in bytes.
pub(super) fn leaves_of(ty: Type) -> Option<Vec<(i64, Lane)>> {
    extent_of(ty).filter(|extent| extent.leaves <= MOST_LEAVES)?;
    let starts = match Aggregate::of(ty) {
        Some(Aggregate::Array { length, element }) => {
            let each = size_of(element)?;
            (0..length.min(MOST_LEAVES))
                .map(|position| (element, position * each))
                .collect()
        }
        Some(Aggregate::Struct { members, is_packed }) => {
            let starts = lay_out(&members, is_packed)?.0;
            members
                .into_iter()
                .zip(starts.iter().map(|start| start.bytes))
                .collect::<Vec<_>>()
        }
        None => return Some(vec![(0, Lane::of(lowered(ty))?)]),
    };
    let mut leaves = Vec::new();
    for (member, start) in starts {
        leaves.extend(
            leaves_of(member)?
                .into_iter()
                .map(|(offset, lane)| (start + offset, lane)),
        );
    }
    Some(leaves)
}

/// A pointer becomes an `index`, and an array or struct a vector with a word for each number in it.
/// A type that cannot be lowered stays.
pub(super) fn lowered(ty: Type) -> Type {
    if llvm::is_pointer(ty) {
        Type::INDEX
    } else if Aggregate::of(ty).is_some() {
        leaves_of(ty).map_or(ty, |leaves| {
            Type::vector(&[leaves.len().max(1) as i64], Type::INDEX)
        })
    } else if let Some((inputs, results)) = ty.signature() {
        let [inputs, results] =
            [inputs, results].map(|types| types.iter().copied().map(lowered).collect::<Vec<_>>());
        Type::function(&inputs, &results)
    } else if ty.is_memref() && llvm::is_pointer(ty.element()) {
        ty.with_element(Type::INDEX)
    } else {
        ty
    }
}
