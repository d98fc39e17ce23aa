//! Stack slots, accesses through pointers, and the members of arrays and structs.

use rustc_hash::FxHashSet;
use sylvite_verifier::dialects::llvm::{self, Aggregate, Index};
use sylvite_verifier::dialects::{builtin, func, memref};
use sylvite_verifier::ir::{Attr, DYNAMIC};

use super::Lowering;
use super::layout::{extent_of, leaves_of, lowered, member_of, size_of};
use crate::ir::{Binary, Cast, IntTest, Ir, Lane, Node, Op, Rewriter, Shape, Type, Value};
use crate::passes::dialects::pointers::atomic_lane;

/// The values that are used for more than loading and storing through them.
pub(super) fn escaping_values(ir: Ir, function: Op) -> FxHashSet<Value> {
    let (mut escaping, mut derived) = (FxHashSet::default(), Vec::new());
    ir.walk(function, &mut |op| match (ir.code(op), ir.operands(op)) {
        (llvm::Load::CODE | memref::Load::CODE | memref::GenericAtomicRmw::CODE, _) => {}
        (llvm::Store::CODE | memref::Store::CODE, [value, ..]) => drop(escaping.insert(*value)),
        (llvm::GetElementPtr::CODE | builtin::UnrealizedConversionCast::CODE, [base, ..]) => {
            derived.extend(ir.results(op).first().map(|&result| (result, *base)))
        }
        (_, operands) => escaping.extend(operands),
    });
    for (result, base) in derived.into_iter().rev() {
        if escaping.contains(&result) {
            escaping.insert(base);
        }
    }
    escaping
}

/// Such an access is never moved, merged or dropped.
fn is_watched(ir: Ir, op: Op) -> bool {
    ir.has_attribute(op, "volatile_")
        || ir
            .integer(op, "ordering")
            .is_some_and(|ordering| ordering != 0)
}

fn words_of(rw: &mut Rewriter, aggregate: Value) -> Vec<Value> {
    (0..rw.shape(aggregate).lanes)
        .map(|lane| rw.build(Node::Extract(aggregate, lane), Shape::INDEX))
        .collect()
}

fn aggregate_of(rw: &mut Rewriter, mut words: Vec<Value>) -> Value {
    if words.is_empty() {
        words.push(rw.index(0));
    }
    let shape = Shape::vector(Lane::Index, words.len());
    rw.build(Node::FromElements(&words), shape)
}

pub(super) fn store_value(rw: &mut Rewriter, address: Value, value: Value, ty: Type) -> Option<()> {
    if Aggregate::of(ty).is_none() {
        return size_of(ty).map(|_| rw.store_at(address, value));
    }
    for ((offset, lane), word) in leaves_of(ty)?.into_iter().zip(words_of(rw, value)) {
        let (address, leaf) = (
            rw.with_int(Binary::Add, address, offset),
            rw.unpacked(word, lane),
        );
        rw.store_at(address, leaf);
    }
    Some(())
}

impl Lowering {
    /// Each time it runs, it gives new memory that lasts until the function returns. A fixed slot
    /// does as well if it runs only once, or if no address in it can be kept.
    pub(super) fn alloca(&self, rw: &mut Rewriter, op: Op) -> Option<Value> {
        let (ir, alloca) = (rw.ir(), llvm::Alloca::cast(rw.ir().op(op))?);
        let (count, element) = (
            alloca.arraySize(),
            extent_of(alloca.elem_type().as_type()?)?,
        );
        let alignment = Attr::integer(
            Type::I64,
            ir.integer(op, "alignment")
                .filter(|bytes| bytes.count_ones() == 1)
                .unwrap_or(0)
                .max(element.alignment.min(64)),
        );
        let runs_once = alloca.parent().is_some_and(|parent| {
            parent.code() == func::Func::CODE && alloca.block() == Some(parent.entry_block(0))
        });
        let is_fixed = runs_once || !self.escaping.contains(&alloca.res());
        let bytes = ir.try_shape(count).map(|_| {
            ir.constant(count)
                .and_then(|count| element.bytes.checked_mul(count.try_into().ok()?))
        })?;
        let (sizes, length) = match bytes.filter(|_| is_fixed) {
            Some(bytes) => (None, bytes.max(1)),
            None => {
                let count = rw.packed(count);
                (
                    Some(rw.with_int(Binary::Mul, count, element.bytes)),
                    DYNAMIC,
                )
            }
        };
        let slot = rw
            .op(memref::Alloca::DEF)
            .operands(sizes.as_slice())
            .set("alignment", alignment)
            .value(Type::memref(&[length], Type::I8));
        Some(rw.address_of(slot))
    }

    pub(super) fn load(&mut self, rw: &mut Rewriter, op: Op) -> Option<Value> {
        let (address, ty) = (
            rw.ir().operands(op)[0],
            self.original_type(rw.ir(), rw.ir().result(op)),
        );
        if let Some(lane) = Lane::of(lowered(ty)).filter(|_| is_watched(rw.ir(), op)) {
            return Some(self.runtime.atomic_load(rw, address, lane));
        }
        if Aggregate::of(ty).is_none() {
            return size_of(ty).map(|_| rw.load_at(address, lowered(ty)));
        }
        let load_leaf = |(offset, lane): (i64, Lane)| {
            let address = rw.with_int(Binary::Add, address, offset);
            let leaf = rw.load_at(address, lane.ty());
            rw.packed(leaf)
        };
        let words = leaves_of(ty)?.into_iter().map(load_leaf).collect();
        Some(aggregate_of(rw, words))
    }

    pub(super) fn store(&self, rw: &mut Rewriter, op: Op) -> Option<()> {
        let &[value, address] = rw.ir().operands(op) else {
            return None;
        };
        if let Some(lane) = atomic_lane(rw.ir().ty(value)).filter(|_| is_watched(rw.ir(), op)) {
            let update = rw.begin_update(address, lane);
            rw.finish_update(update, value);
            return Some(());
        }
        store_value(rw, address, value, self.original_type(rw.ir(), value))
    }

    /// The type of the member that an op names, and its place among the words of the container.
    fn member(&self, ir: Ir, op: Op) -> Option<(Type, std::ops::Range<usize>)> {
        let container = self.original_type(ir, ir.operands(op)[0]);
        leaves_of(container)?;
        let (ty, start) = ir.integers(op, "position").iter().try_fold(
            (container, 0),
            |(ty, start), &position| {
                member_of(ty, position)
                    .map(|(member, before)| (member, start + before.leaves as usize))
            },
        )?;
        Some((ty, start..start + leaves_of(ty)?.len()))
    }

    pub(super) fn extract(&self, rw: &mut Rewriter, op: Op) -> Option<Value> {
        let (container, (ty, place)) = (rw.ir().operands(op)[0], self.member(rw.ir(), op)?);
        let words: Vec<_> = place
            .map(|lane| rw.build(Node::Extract(container, lane as u32), Shape::INDEX))
            .collect();
        Some(match Lane::of(lowered(ty)) {
            Some(lane) => rw.unpacked(words[0], lane),
            None => aggregate_of(rw, words),
        })
    }

    pub(super) fn insert(&self, rw: &mut Rewriter, op: Op) -> Option<Value> {
        let (&[container, value], (_, place)) = (rw.ir().operands(op), self.member(rw.ir(), op)?)
        else {
            return None;
        };
        let words = if rw.ir().is_vector(value) {
            words_of(rw, value)
        } else {
            vec![rw.packed(value)]
        };
        let shape = rw.shape(container);
        Some(place.zip(words).fold(container, |container, (lane, word)| {
            rw.build(Node::Insert(word, container, lane as u32), shape)
        }))
    }
}

pub(super) fn element_address(rw: &mut Rewriter, op: Op) -> Option<Value> {
    let access = llvm::GetElementPtr::cast(rw.ir().op(op))?;
    let (mut address, mut ty, indices) = (
        access.base(),
        access.elem_type().as_type()?,
        access.indices(),
    );
    for (position, index) in indices.into_iter().enumerate() {
        let distance = match (Aggregate::of(ty).filter(|_| position > 0), index) {
            (Some(Aggregate::Struct { .. }), Index::Constant(index)) => {
                let before;
                (ty, before) = member_of(ty, index)?;
                rw.index(before.bytes)
            }
            (aggregate, index) => {
                ty = match aggregate {
                    Some(Aggregate::Array { element, .. }) => element,
                    _ if position > 0 => ty.element(),
                    _ => ty,
                };
                let index = match index {
                    Index::Constant(index) => rw.index(index),
                    Index::Dynamic(index) => Lane::of(rw.ir().ty(index))
                        .map(|_| rw.resize(Cast::ExtS, index, Lane::Index))?,
                };
                rw.with_int(Binary::Mul, index, size_of(ty)?)
            }
        };
        address = rw.binary(Binary::Add, address, distance);
    }
    Some(address)
}

pub(super) fn atomic_update(rw: &mut Rewriter, op: Op) -> Option<Value> {
    let access = llvm::AtomicRmw::cast(rw.ir().op(op))?;
    let (address, value, operation) = (
        access.ptr(),
        access.val(),
        llvm::ATOMIC_OPERATION.case_in(access.bin_op())?,
    );
    let update = rw.begin_update(address, atomic_lane(rw.ir().ty(value))?);
    let new = updated(rw, operation, update.old, value);
    Some(rw.finish_update(update, new))
}

fn updated(rw: &mut Rewriter, operation: &str, old: Value, value: Value) -> Value {
    let operator = match operation {
        "xchg" => return value,
        "add" => Binary::Add,
        "sub" => Binary::Sub,
        "_and" | "nand" => Binary::And,
        "_or" => Binary::Or,
        "_xor" => Binary::Xor,
        "max" => Binary::MaxS,
        "min" => Binary::MinS,
        "umax" => Binary::MaxU,
        "umin" => Binary::MinU,
        "fadd" => Binary::FAdd,
        "fsub" => Binary::FSub,
        "fmax" => Binary::MaxNum,
        "fmin" => Binary::MinNum,
        _ => return bounded_update(rw, operation, old, value),
    };
    let combined = rw.binary(operator, old, value);
    if operation == "nand" {
        rw.not(combined)
    } else {
        combined
    }
}

/// The updates that compare the old value with the operand, as unsigned integers.
fn bounded_update(rw: &mut Rewriter, operation: &str, old: Value, value: Value) -> Value {
    let (zero, is_below) = (rw.int(old, 0), rw.compare(IntTest::Ult, old, value));
    let (condition, then, otherwise) = match operation {
        "uinc_wrap" => (is_below, rw.with_int(Binary::Add, old, 1), zero),
        "udec_wrap" => {
            let less = rw.with_int(Binary::Sub, old, 1);
            (rw.compare(IntTest::Ult, less, value), less, value)
        }
        "usub_cond" => (is_below, old, rw.binary(Binary::Sub, old, value)),
        _ => (is_below, zero, rw.binary(Binary::Sub, old, value)),
    };
    rw.select(condition, then, otherwise)
}
