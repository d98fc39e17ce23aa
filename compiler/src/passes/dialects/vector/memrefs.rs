//! `lower-vector-memrefs`: a memref of vectors becomes a memref of scalars with one more dimension,
//! which holds the lanes of each vector with no padding.
//!
//! Afterwards the elements of every memref are scalars.
//!
//! ```text
//! memref.load %m[%i] : memref<8xvector<4xf32>>    =>    vector.load %m[%i, 0] : memref<8x4xf32>
//! ```

use sylvite_verifier::dialects::{memref, vector};
use sylvite_verifier::ir::{self, Attr, AttrKind, DYNAMIC, TypeKind};

use super::access::Row;
use super::flat::{Lowering, lane_count};
use super::obstacle;
use super::retype::{all_ops, retype};
use crate::ir::{Module, Outcome, PlaceBuf, Type, rewrite};

pub(super) fn holds_vectors(ty: Type) -> bool {
    ty.is_memref() && ty.element().is_vector()
}

/// Whether the pass can adapt an op that takes or gives a memref of vectors.
pub(super) fn adapts(op: ir::Op) -> bool {
    let is_adapted = matches!(
        op.code(),
        memref::Alloc::CODE
            | memref::Alloca::CODE
            | memref::Dealloc::CODE
            | memref::Load::CODE
            | memref::Store::CODE
            | memref::Dim::CODE
            | memref::Cast::CODE
            | memref::CopyOp::CODE
            | memref::SubView::CODE
            | memref::GetGlobal::CODE
            | memref::AssumeAlignment::CODE
            | memref::DistinctObjects::CODE
    );
    let has_strides =
        |&value| !holds_vectors(op.ty(value)) || op.ty(value).strides_and_offset().is_some();
    op.operands().iter().chain(op.results()).all(has_strides)
        && (is_adapted || !op.is_of(&memref::DIALECT))
}

pub(super) fn run(module: &mut Module) {
    let is_ready = |op: ir::Op| {
        let mut types = op
            .operands()
            .iter()
            .chain(op.results())
            .map(|&value| op.ty(value));
        !types.clone().any(holds_vectors)
            || (obstacle(op).is_none()
                && !matches!(
                    op.code(),
                    vector::TransferRead::CODE | vector::TransferWrite::CODE
                )
                && !types.any(|ty| ty.element().is_scalable()))
    };
    if !all_ops(module, is_ready) {
        return;
    }
    retype(module, of_scalars);
    rewrite(module, &[module.root().id], |rw, op| {
        let this = &mut Lowering::new(rw, op);
        match this.code() {
            memref::Load::CODE | vector::Load::CODE => {
                whole_element(this, 0).map_or(Outcome::Keep, |row| load(this, &row))
            }
            memref::Store::CODE | vector::Store::CODE => {
                whole_element(this, 1).map_or(Outcome::Keep, |row| store(this, &row))
            }
            memref::SubView::CODE => take_all_lanes(this),
            vector::TypeCast::CODE => reinterpret(this),
            _ => Outcome::Keep,
        }
    });
}

fn of_scalars(ty: Type) -> Type {
    let (TypeKind::MemRef { layout, space, .. }, true, Some((strides, offset))) =
        (ty.kind(), holds_vectors(ty), ty.strides_and_offset())
    else {
        return ty;
    };
    let lanes = lane_count(ty.element());
    let scaled = |count: i64| {
        if count == DYNAMIC {
            DYNAMIC
        } else {
            count.saturating_mul(lanes)
        }
    };
    let layout = layout.as_ref().map(|_| {
        Attr::new(AttrKind::Strided {
            strides: strides.into_iter().map(scaled).chain([1]).collect(),
            offset: scaled(offset),
        })
    });
    Type::new(TypeKind::MemRef {
        shape: Some([ty.shape(), &[lanes]].concat()),
        element: ty.element().element(),
        layout,
        space: space.clone(),
    })
}

/// The row that an access names, if its memref, the operand at `at`, has gained a dimension.
fn whole_element(this: &mut Lowering, at: usize) -> Option<Row> {
    let (shape, operands) = (
        this.operand_shape(at),
        this.source().operands()[at..].to_vec(),
    );
    (operands.len() == shape.len()).then(|| {
        let indices = operands[1..]
            .iter()
            .copied()
            .chain([this.index(0)])
            .collect();
        Row {
            place: PlaceBuf {
                memref: operands[0],
                indices,
            },
            length: shape[shape.len() - 1],
            limit: None,
            mask: None,
        }
    })
}

fn load(this: &mut Lowering, row: &Row) -> Outcome {
    let lanes = row.load(this, None);
    this.finish(lanes)
}

fn store(this: &mut Lowering, row: &Row) -> Outcome {
    let lanes = this.flat_operand(0);
    row.store(this, lanes);
    Outcome::Erase
}

const VIEW_LISTS: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];

fn take_all_lanes(this: &mut Lowering) -> Outcome {
    let (id, shape) = (this.id, this.operand_shape(0));
    if let Some(&lanes) = shape.get(this.integers("static_sizes").len()) {
        for (name, last) in VIEW_LISTS.into_iter().zip([0, lanes, 1]) {
            let list = [this.integers(name), vec![last]].concat();
            this.module
                .set_attribute(id, name, Attr::dense_array(Type::I64, &list));
        }
    }
    Outcome::Keep
}

fn reinterpret(this: &mut Lowering) -> Outcome {
    let (source, result) = (this.operand(0), this.result_type());
    let strides = result
        .strides_and_offset()
        .map(|(strides, _)| strides)
        .unwrap_or_default();
    let lists = VIEW_LISTS.into_iter().zip([&[0], result.shape(), &strides]);
    let op = this.op(memref::ReinterpretCast::DEF).operands(&[source]);
    Outcome::Replace(
        lists
            .fold(op, |op, (name, list)| {
                op.set(name, Attr::dense_array(Type::I64, list))
            })
            .value(result),
    )
}
