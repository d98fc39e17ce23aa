//! `split-addresses`: while it hoists, takes the part of an index that a loop does not change, and
//! folds it into a view outside the loop.
//!
//! Afterwards an access in a loop is `view[varying + constant]`, which is one addressing mode.
//!
//! ```text
//! for %x {                            %v = view a from %row
//!   load a[%row + %x + 1]      =>     for %x {
//! }                                     load %v[%x + 1]
//!                                     }
//! ```

use super::{Hoister, Scope};
use crate::ir::{Binary, Node, Op, Rewriter, Value, Values};
use crate::passes::analysis::alias::split_offset;

/// How many additions deep an index is taken apart.
const DEPTH: u32 = 6;

#[derive(Default)]
struct Terms {
    invariant: Values,
    varying: Values,
    constant: i64,
}

impl Hoister<'_> {
    /// Of an op that is about to be placed at `depth`.
    pub(super) fn split_address(&mut self, op: Op, depth: usize) -> Option<()> {
        let ir = self.rw.ir();
        let is_loop = |scope: &Scope| matches!(scope, Scope::Loop { .. });
        let innermost_loop = self.scopes[..=depth].iter().rposition(is_loop)?;
        let place = ir.node(op).place()?;
        let (memref, &[index]) = (place.memref, place.indices) else {
            return None;
        };
        if self.depth_of(memref) >= innermost_loop || !ir.is_whole_run(memref) {
            return None;
        }
        let mut terms = Terms::default();
        self.collect(index, innermost_loop, DEPTH, &mut terms);
        let start = self.sum(terms.invariant)?;
        let view = self.outermost([memref, start], |rw| rw.view_from(memref, start));
        let varying = self.sum(terms.varying);
        let index = self
            .rw
            .outside(self.scopes.len() - 1 - depth, |rw| match varying {
                Some(varying) => rw.with_int(Binary::Add, varying, terms.constant),
                None => rw.index(terms.constant),
            });
        let operands = self.rw.module.operands_mut(op);
        let at = operands.iter().position(|&operand| operand == memref)?;
        operands[at..at + 2].copy_from_slice(&[view, index]);
        Some(())
    }

    /// What is defined further out than `depth` is invariant.
    fn collect(&self, index: Value, depth: usize, budget: u32, terms: &mut Terms) {
        let ir = self.rw.ir();
        let (variable, constant) = split_offset(ir, index);
        terms.constant = terms.constant.wrapping_add(constant);
        match variable {
            None => {}
            Some(variable) if self.depth_of(variable) < depth => terms.invariant.push(variable),
            Some(sum)
                if budget > 0
                    && let Node::Binary(Binary::Add, left, right) = ir.def(sum) =>
            {
                self.collect(left, depth, budget - 1, terms);
                self.collect(right, depth, budget - 1, terms);
            }
            Some(variable) => terms.varying.push(variable),
        }
    }

    fn sum(&mut self, terms: Values) -> Option<Value> {
        let add = |sum, term| self.outermost([sum, term], |rw| rw.binary(Binary::Add, sum, term));
        terms.into_iter().reduce(add)
    }

    /// Builds the sum or the view of two values as far out as it can be, unless it is there already.
    fn outermost(
        &mut self,
        operands: [Value; 2],
        build: impl FnOnce(&mut Rewriter) -> Value,
    ) -> Value {
        if let Some(&known) = self.built.get(&operands)
            && self.rw.is_in_open_block(known)
        {
            return known;
        }
        let own = self.scopes.len() - 1;
        let loops = self
            .scopes
            .iter()
            .rev()
            .take_while(|it| matches!(it, Scope::Loop { .. }));
        let depths = operands.map(|operand| self.depth_of(operand));
        let depth = depths.into_iter().fold(own - loops.count(), usize::max);
        let value = self.rw.outside(own - depth, build);
        self.depths[value] = Some(depth as u32);
        self.built.insert(operands, value);
        value
    }
}
