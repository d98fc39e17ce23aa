//! Atomic accesses. All are sequentially consistent, which satisfies every memory order.

use sylvite_verifier::dialects::{omp, scf};
use sylvite_verifier::ir::Attr;

use super::Lowering;
use crate::ir::{IntTest, Lane, Op, Type, Value};
use crate::passes::dialects::pointers::atomic_lane;
use crate::runtime::openmp::ATOMIC_LOCK;

impl Lowering<'_> {
    /// The atomic op itself, or the two in a capture.
    pub(super) fn atomic_parts(&self, op: Op) -> Vec<Op> {
        match self.ir().code(op) {
            omp::AtomicCapture::CODE => self.ir().ops(self.ir().body(op))[..2].to_vec(),
            _ => vec![op],
        }
    }

    pub(super) fn accessed_type(&self, part: Op) -> Type {
        let ir = self.ir();
        match ir.code(part) {
            omp::AtomicRead::CODE => ir
                .attribute(part, "element_type")
                .and_then(Attr::as_type)
                .unwrap_or(Type::NONE),
            omp::AtomicWrite::CODE => ir.ty(ir.operands(part)[1]),
            _ => ir.ty(ir.arguments(ir.body(part))[0]),
        }
    }

    pub(super) fn atomic(&mut self, op: Op) {
        let parts = self.atomic_parts(op);
        parts.iter().for_each(|&part| self.rw.visit(part));
        let is_read = |part: &Op| self.ir().op(*part).is(omp::AtomicRead::DEF);
        let (read, change) = (
            parts.iter().copied().find(is_read),
            parts.iter().copied().find(|part| !is_read(part)),
        );
        let (ty, address) = (
            self.accessed_type(parts[0]),
            self.rw.address_of(self.ir().operands(parts[0])[0]),
        );
        let (mut seen, reads_new) = (address, read == parts.get(1).copied());
        match (atomic_lane(ty), change) {
            (Some(lane), None) => seen = self.runtime.atomic_load(&mut self.rw, address, lane),
            (Some(lane), Some(change)) if self.has_effects(change) => {
                let (old, new) = self.retry_until_swapped(address, lane, change);
                seen = if reads_new { new } else { old };
            }
            (Some(lane), Some(change)) => {
                let update = self.rw.begin_update(address, lane);
                let new = self.changed(change, update.old);
                seen = self.rw.finish_update(update, new);
                if reads_new && read.is_some() {
                    seen = self.changed(change, seen);
                }
            }
            _ => self.locked(ATOMIC_LOCK, |this| {
                seen = this.rw.load_at(address, ty);
                if let Some(change) = change {
                    let new = this.changed(change, seen);
                    this.rw.store_at(address, new);
                    seen = if reads_new { new } else { seen };
                }
            }),
        }
        if let Some(read) = read {
            self.store(self.ir().operands(read)[1], seen);
        }
    }

    fn has_effects(&self, change: Op) -> bool {
        let ir = self.ir();
        ir.contains(change, |op| {
            !ir.is_pure(op) && ir.code(op) != omp::Yield::CODE
        })
    }

    /// For a region that `memref.generic_atomic_rmw` may not hold. Gives the old and the new value.
    fn retry_until_swapped(&mut self, address: Value, lane: Lane, change: Op) -> (Value, Value) {
        let types = [lane.ty(); 2];
        let (attempt, again) = (
            self.rw.module.new_block(&[]),
            self.rw.module.new_block(&types),
        );
        self.rw.open(attempt);
        let old = self.runtime.atomic_load(&mut self.rw, address, lane);
        let (new, rw) = (self.changed(change, old), &mut self.rw);
        let (expected, update) = (rw.packed(old), rw.begin_update(address, lane));
        let present = rw.packed(update.old);
        let is_unchanged = rw.compare(IntTest::Eq, present, expected);
        let stored = rw.select(is_unchanged, new, update.old);
        let replaced = rw.finish_update(update, stored);
        let replaced = rw.packed(replaced);
        let has_failed = rw.compare(IntTest::Ne, replaced, expected);
        rw.op(scf::Condition::DEF)
            .operands(&[has_failed, old, new])
            .finish();
        rw.close(attempt);
        rw.op(scf::Yield::DEF).appended_to(again).finish();
        let [attempt, again] = [attempt, again].map(|block| rw.module.new_region(&[block]));
        let op = rw
            .op(scf::While::DEF)
            .region(attempt)
            .region(again)
            .results(&types)
            .finish();
        let results = rw.ir().results(op);
        (results[0], results[1])
    }

    /// What a write or an update makes of the old value.
    fn changed(&mut self, change: Op, old: Value) -> Value {
        if self.ir().op(change).is(omp::AtomicWrite::DEF) {
            return self.ir().operands(change)[1];
        }
        let region = self.fresh_region(change, 0);
        self.inline(region, &[old], Some(self.ir().ty(old)))
            .unwrap_or(old)
    }
}
