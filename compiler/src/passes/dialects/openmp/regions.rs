//! Putting a construct's region in line, in a branch or a loop, or in a function of its own.

use sylvite_verifier::dialects::{cf, omp, scf};
use sylvite_verifier::ir::{Attr, Region, ValueMap};

use super::Lowering;
use crate::abi::RuntimeFn;
use crate::ir::{Block, Node, Op, Type, Value};
use crate::passes::legalize::outline::captures;
use crate::passes::{CALLED_BY, DIRECT_ARGUMENTS};
use crate::runtime::openmp::Cancelled;

/// The kind of construct that an op cancels, or looks for the cancellation of.
pub(super) fn cancelled_construct(op: sylvite_verifier::ir::Op) -> Option<&'static str> {
    omp::CANCELLED_CONSTRUCT.case_in(
        op.attribute("cancel_directive")
            .filter(|_| omp::is_omp(op))?,
    )
}

impl Lowering<'_> {
    pub(super) fn has_cancellation(
        &self,
        region: Region,
        construct: impl Fn(&str) -> bool,
    ) -> bool {
        let module = self.ir().module;
        let mut ops = module
            .blocks_in(region)
            .iter()
            .flat_map(|&block| module.ops_in(block));
        ops.any(|op| cancelled_construct(op).is_some_and(&construct))
    }

    pub(super) fn region_of(&self, op: Op) -> Region {
        self.ir().op(op).regions()[0]
    }

    /// Lowers the only region of a construct into the open block.
    pub(super) fn inline_body(&mut self, op: Op) {
        self.inline(self.region_of(op), &[], None);
    }

    /// Lowers a region into the open block, with `arguments` for the first of its own.
    /// If it yields a value, `yielded` is the type.
    pub(super) fn inline(
        &mut self,
        region: Region,
        arguments: &[Value],
        yielded: Option<Type>,
    ) -> Option<Value> {
        let entry = self.ir().module.entry_block(region)?;
        for (old, &new) in self
            .rw
            .module
            .take_arguments(entry)
            .into_iter()
            .zip(arguments)
        {
            self.rw.replace(old, new);
        }
        let last = self.ir().terminator(entry);
        if !self.ends_region(last) || self.has_cancellation(region, |_| true) {
            return self.inline_with_branches(region, entry, yielded);
        }
        self.rw
            .module
            .take_ops(entry)
            .into_iter()
            .filter(|&op| op != last)
            .for_each(|op| _ = self.lower(op));
        self.rw.visit(last);
        yielded.map(|_| self.ir().operands(last)[0])
    }

    fn ends_region(&self, op: Op) -> bool {
        matches!(self.ir().code(op), omp::Yield::CODE | omp::Terminator::CODE)
    }

    fn inline_with_branches(
        &mut self,
        region: Region,
        entry: Block,
        yielded: Option<Type>,
    ) -> Option<Value> {
        let can_be_cancelled = self.has_cancellation(region, |construct| construct == "parallel");
        // The old blocks stay in their region meanwhile, so that ops still know what is around them.
        let mut blocks = Vec::new();
        for mut block in self.ir().reachable(entry) {
            blocks.push(block);
            for op in self.rw.open(block) {
                if self.ends_region(op) {
                    self.rw.visit(op);
                    let values = yielded.map(|_| self.ir().operands(op)[0]);
                    self.rw
                        .op(scf::Yield::DEF)
                        .operands(values.as_slice())
                        .finish();
                    continue;
                }
                let after_barrier = can_be_cancelled && self.ends_with_barrier(op);
                let leaves = self
                    .lower(op)
                    .or_else(|| after_barrier.then(|| self.cancellation(Cancelled::Team, None)));
                if let Some(condition) = leaves {
                    let exit;
                    [exit, block] = self.leave_if(condition, block);
                    blocks.extend([exit, block]);
                }
            }
            self.rw.close(block);
        }
        let lowered = self.rw.module.new_region(&blocks);
        let op = self
            .rw
            .op(scf::ExecuteRegion::DEF)
            .region(lowered)
            .results(yielded.as_slice())
            .finish();
        self.ir().results(op).first().copied()
    }

    fn ends_with_barrier(&self, op: Op) -> bool {
        let has_barrier = matches!(
            self.ir().code(op),
            omp::Barrier::CODE
                | omp::Wsloop::CODE
                | omp::Sections::CODE
                | omp::Single::CODE
                | omp::Workshare::CODE
        );
        has_barrier && !self.ir().has_attribute(op, "nowait")
    }

    /// Ends the open block with a branch to one that leaves the region or one that goes on, and
    /// opens the second.
    fn leave_if(&mut self, condition: Value, block: Block) -> [Block; 2] {
        let (exit, next) = (self.yielding(&[], |_, _| {}), self.rw.module.new_block(&[]));
        self.rw
            .op(cf::CondBranch::DEF)
            .operands(&[condition])
            .successor(exit)
            .successor(next)
            .finish();
        self.rw.close(block);
        self.rw.open(next);
        [exit, next]
    }

    /// A block, still open, that `fill` has filled.
    fn filled(&mut self, arguments: &[Type], fill: impl FnOnce(&mut Self, &[Value])) -> Block {
        let block = self.rw.module.new_block(arguments);
        let arguments = self.ir().arguments(block).to_vec();
        self.rw.open(block);
        fill(self, &arguments);
        block
    }

    fn yielding(&mut self, arguments: &[Type], fill: impl FnOnce(&mut Self, &[Value])) -> Block {
        let block = self.filled(arguments, fill);
        self.rw.op(scf::Yield::DEF).finish();
        self.rw.close(block);
        block
    }

    pub(super) fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let then = self.yielding(&[], |this, _| fill(this));
        let (then, otherwise) = (
            self.rw.module.new_region(&[then]),
            self.rw.module.new_region(&[]),
        );
        self.rw
            .op(scf::If::DEF)
            .operands(&[condition])
            .region(then)
            .region(otherwise)
            .finish();
    }

    pub(super) fn for_each(
        &mut self,
        [begin, end]: [Value; 2],
        fill: impl FnOnce(&mut Self, Value),
    ) {
        let (step, body) = (
            self.rw.index(1),
            self.yielding(&[Type::INDEX], |this, counter| fill(this, counter[0])),
        );
        let body = self.rw.module.new_region(&[body]);
        self.rw
            .op(scf::For::DEF)
            .operands(&[begin, end, step])
            .region(body)
            .finish();
    }

    /// Makes a function of what `fill` builds, and hands it to the runtime's `caller` along with
    /// `words`. `fill` gets as many words from the runtime.
    pub(super) fn outlined(
        &mut self,
        caller: RuntimeFn,
        words: &[Value],
        fill: impl FnOnce(&mut Self, &[Value]),
    ) {
        let body = self.filled(&vec![Type::INDEX; words.len()], fill);
        let (mut passed, mut inside) = (words.to_vec(), ValueMap::default());
        let (captured, ops) = (captures(self.ir(), body), self.rw.module.take_ops(body));
        for value in captured {
            let own = match self.ir().def(value) {
                Node::Constant(_) | Node::Global(_) => self.rw.duplicate(value),
                _ => {
                    passed.push(value);
                    self.rw.add_argument(body, self.ir().ty(value))
                }
            };
            inside.insert(value, own);
        }
        ops.into_iter().for_each(|op| self.rw.keep(op));
        self.rw.substitute(body, &inside);
        let function = self.rw.finish_function(
            self.function,
            caller.symbol().trim_start_matches("sylvite_omp_"),
            body,
        );
        self.rw.point_at(self.construct);
        let call = self.rw.call(function, &passed);
        self.rw
            .module
            .set_attribute(call, CALLED_BY, Attr::string(caller.symbol()));
        self.rw.module.set_attribute(
            call,
            DIRECT_ARGUMENTS,
            Attr::integer(Type::I64, words.len() as i64),
        );
    }
}
