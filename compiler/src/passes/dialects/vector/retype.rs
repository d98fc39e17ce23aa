//! `fix-vscale` and `flatten-vectors`, which change a kind of type wherever it appears.
//!
//! After the first no vector is scalable, and after the second each has one dimension and no sign.
//!
//! ```text
//! vector<[4]xf32>, vector.vscale    =>    vector<4xf32>, 1
//! vector<2x3xui8>                   =>    vector<6xi8>
//! ```

use rustc_hash::FxHashMap;
use sylvite_verifier::dialects::vector;
use sylvite_verifier::ir::{self, Attr, AttrKind, TypeKind};

use super::flat::{Lowering, flat_type};
use super::{obstacle, print, windows};
use crate::ir::{Module, Outcome, Type, rewrite};

/// Changes a type, after the types in it.
fn changed(ty: Type, change: impl Fn(Type) -> Type + Copy) -> Type {
    let all = |types: &[Type]| {
        types
            .iter()
            .map(|&ty| changed(ty, change))
            .collect::<Vec<_>>()
    };
    change(match ty.kind() {
        TypeKind::Function { inputs, results } => Type::function(&all(inputs), &all(results)),
        _ if ty.is_shaped() => ty.with_element(changed(ty.element(), change)),
        _ => ty,
    })
}

/// Changes the types of all values, constants and signatures.
pub(crate) fn retype(module: &mut Module, change: impl Fn(Type) -> Type + Copy) {
    let mut known = FxHashMap::default();
    let mut new_type = |ty: Type| {
        Some(*known.entry(ty).or_insert_with(|| changed(ty, change))).filter(|&new| new != ty)
    };
    let (mut values, mut attributes) = (Vec::new(), Vec::new());
    module.root().walk(&mut |op| {
        let defined = op
            .blocks()
            .flat_map(|block| op.module.arguments(block))
            .chain(op.results());
        values.extend(defined.filter_map(|&value| Some((value, new_type(op.ty(value))?))));
        for (name, attr) in op.attributes() {
            let new = match attr.kind() {
                AttrKind::Type(ty) => new_type(*ty).map(Attr::of_type),
                AttrKind::DenseElements(ty, lanes) => {
                    new_type(*ty).map(|ty| Attr::dense(ty, lanes))
                }
                AttrKind::Integer(value, ty) => {
                    new_type(*ty).map(|ty| Attr::integer(ty, *value as i64))
                }
                _ => None,
            };
            attributes.extend(new.map(|new| (op.id, name.to_owned(), new)));
        }
    });
    values
        .into_iter()
        .for_each(|(value, ty)| module.set_type(value, ty));
    attributes
        .into_iter()
        .for_each(|(op, name, attr)| module.set_attribute(op, name, attr));
}

/// Whether every op of the module passes a test.
pub(super) fn all_ops(module: &Module, test: impl Fn(ir::Op) -> bool) -> bool {
    let mut all = true;
    module.root().walk(&mut |op| all = all && test(op));
    all
}

pub(super) fn fix_vscale(module: &mut Module) {
    if !all_ops(module, |op| {
        !matches!(
            op.code(),
            vector::ScalableExtract::CODE | vector::ScalableInsert::CODE
        ) || obstacle(op).is_none()
    }) {
        return;
    }
    retype(module, |ty| {
        if ty.is_scalable() {
            Type::vector(ty.shape(), ty.element())
        } else {
            ty
        }
    });
    rewrite(module, &[module.root().id], |rw, op| {
        match rw.ir().code(op) {
            vector::VScale::CODE => Outcome::Replace(rw.index(1)),
            vector::ScalableExtract::CODE | vector::ScalableInsert::CODE => {
                windows::lower(&mut Lowering::new(rw, op))
            }
            _ => Outcome::Keep,
        }
    });
}

/// Whether an op means the same when its vectors are flat.
fn ignores_shapes(op: ir::Op) -> bool {
    let types = || {
        op.operands()
            .iter()
            .chain(op.results())
            .map(|&value| op.ty(value))
    };
    let is_flat = |ty: Type| {
        [ty, ty.element()]
            .iter()
            .all(|ty| !ty.is_vector() || ty.rank() == 1)
    };
    let is_lanewise = match op.code() {
        vector::ShapeCast::CODE
        | vector::Fma::CODE
        | vector::Splat::CODE
        | vector::FromElements::CODE => true,
        vector::BitCast::CODE => op.ty(op.operands()[0]).shape() == op.ty(op.result()).shape(),
        vector::Broadcast::CODE => !op.ty(op.operands()[0]).is_vector(),
        _ => !op.is_of(&vector::DIALECT),
    };
    !types().any(Type::is_scalable) && (is_lanewise || types().all(is_flat))
}

fn flat_and_signless(ty: Type) -> Type {
    match *ty.kind() {
        TypeKind::Integer(bits @ ..=64, _) => Type::integer(bits),
        TypeKind::Vector { .. } if !ty.is_scalable() => flat_type(ty),
        _ => ty,
    }
}

/// Does nothing while some op still needs the shape or the signedness of a vector.
pub(super) fn flatten(module: &mut Module) {
    if all_ops(module, |op| ignores_shapes(op) && !print::is_unsigned(op)) {
        retype(module, flat_and_signless);
        rewrite(module, &[module.root().id], |rw, op| {
            let op = rw.ir().op(op);
            let is_cast = op.is(vector::ShapeCast::DEF) || op.is(vector::BitCast::DEF);
            op.operands()
                .first()
                .copied()
                .filter(|&source| is_cast && op.ty(source) == op.ty(op.result()))
                .into()
        });
    }
}
