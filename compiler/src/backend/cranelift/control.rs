//! Turns structured control flow, and regions of several blocks, into branches.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use sylvite_verifier::dialects::{cf, func, memref, scf};

use super::function::{Parts, Translated, Translator};
use crate::ir::{Block, For, If, Op, Value};

impl Translator<'_, '_> {
    /// Translates a region where the cursor is. What yields from it goes to `exit`.
    pub(super) fn inline_region(
        &mut self,
        op: Op,
        region: usize,
        arguments: &[clif::Value],
        exit: Option<clif::Block>,
    ) -> Translated {
        let blocks = self.ir.reachable(self.ir.op(op).entry_block(region));
        for &block in &blocks[1..] {
            let translated = self.block_for(self.ir.arguments(block))?;
            self.blocks[block] = Some(translated);
        }
        for (position, &block) in blocks.iter().enumerate() {
            let arguments = if position == 0 {
                arguments.into()
            } else {
                self.enter(self.translated(block))
            };
            let terminator = self.ops_of(block, &arguments)?;
            self.terminate(terminator, exit)?;
        }
        Ok(())
    }

    fn translated(&self, block: Block) -> clif::Block {
        self.blocks[block].expect("its region has been entered")
    }

    fn terminate(&mut self, op: Op, exit: Option<clif::Block>) -> Translated {
        let view = self.ir.op(op);
        let operands = view.operands();
        let successors: Vec<_> = view
            .successors()
            .iter()
            .map(|&successor| self.translated(successor))
            .collect();
        match (view.code(), exit) {
            (func::Return::CODE, _) => {
                let results = self.flatten(operands);
                self.free_heap_allocas()?;
                self.cursor.ins().return_(&results);
            }
            (scf::Yield::CODE | memref::AllocaScopeReturn::CODE, Some(exit)) => {
                self.jump_with(exit, operands)
            }
            (cf::Branch::CODE, _) => self.jump_with(successors[0], operands),
            (cf::CondBranch::CODE, _) => {
                let (then, otherwise) =
                    operands[1..].split_at(self.ir.arguments(view.successors()[0]).len());
                let (condition, then, otherwise) = (
                    self.get(operands[0]),
                    self.flatten(then),
                    self.flatten(otherwise),
                );
                self.branch(
                    condition,
                    (successors[0], &then),
                    (successors[1], &otherwise),
                );
            }
            (cf::Switch::CODE, _) => {
                let mut rest = &operands[1..];
                let mut passed = view.successors().iter().map(|&block| {
                    rest.split_off(..self.ir.arguments(block).len())
                        .unwrap_or_default()
                });
                let (default, cases): (_, Vec<_>) =
                    (passed.next().unwrap_or_default(), passed.collect());
                for (case, (&block, passed)) in successors[1..].iter().zip(cases).enumerate() {
                    let bits = view
                        .attribute("case_values")
                        .and_then(|values| values.element_bits(case))
                        .ok_or_else(|| self.unsupported())?;
                    self.branch_if_equal(operands[0], bits, block, passed);
                }
                self.jump_with(successors[0], default);
            }
            _ => return Err(self.unsupported()),
        }
        Ok(())
    }

    fn jump_with(&mut self, block: clif::Block, values: &[Value]) {
        let arguments = self.flatten(values);
        self.jump(block, &arguments);
    }

    fn branch_if_equal(&mut self, flag: Value, bits: i64, block: clif::Block, passed: &[Value]) {
        let (wanted, flag) = (
            self.scalar_constant(self.ir.shape(flag).lane, bits as u64),
            self.get(flag),
        );
        let (is_equal, passed, next) = (
            self.cursor.ins().icmp(IntCC::Equal, flag, wanted),
            self.flatten(passed),
            self.new_block(&[]),
        );
        self.branch(is_equal, (block, &passed), (next, &[]));
        self.enter(next);
    }

    /// Continues in `exit`, whose parameters are the results of `op`.
    fn finish(&mut self, op: Op, exit: clif::Block) -> Translated {
        let parts = self.enter(exit);
        self.bind(self.ir.results(op), &parts);
        Ok(())
    }

    pub(super) fn yielded(&mut self, block: Block, arguments: &[clif::Value]) -> Translated<Parts> {
        let terminator = self.ops_of(block, arguments)?;
        Ok(self.flatten(self.ir.operands(terminator)))
    }

    /// The test comes last, after a guard unless the loop is sure to run.
    pub(super) fn for_loop(&mut self, op: Op, repeated: For) -> Translated {
        let For {
            lower,
            upper,
            step,
            inits,
            body,
            ..
        } = repeated;
        if self
            .ir
            .try_shape(lower)
            .is_none_or(|shape| !shape.lane.fills_bytes())
        {
            return Err(self.unsupported());
        }
        let head = self.block_for(self.ir.arguments(body))?;
        let exit = self.block_for(self.ir.results(op))?;
        let repeat_if_below = |this: &mut Self, counter, carried: &[clif::Value]| {
            let end = this.get(upper);
            let is_below = this.cursor.ins().icmp(IntCC::SignedLessThan, counter, end);
            this.branch(
                is_below,
                (head, &[&[counter], carried].concat()),
                (exit, carried),
            );
        };
        let begin = self.get(lower);
        let inits = self.flatten(inits);
        match self.ir.always_runs(repeated) {
            true => self.jump(head, &[&[begin], &inits[..]].concat()),
            false => repeat_if_below(self, begin, &inits),
        }
        let arguments = self.enter(head);
        let carried = self.yielded(body, &arguments)?;
        let step = self.get(step);
        let next = self.cursor.ins().iadd(arguments[0], step);
        repeat_if_below(self, next, &carried);
        self.finish(op, exit)
    }

    pub(super) fn if_else(&mut self, op: Op, branch: If) -> Translated {
        let condition = self.get(branch.condition);
        let exit = self.block_for(self.ir.results(op))?;
        let arms: Vec<_> = branch.arms().map(|_| self.new_block(&[])).collect();
        self.branch(
            condition,
            (arms[0], &[]),
            (arms.get(1).copied().unwrap_or(exit), &[]),
        );
        for (region, arm) in arms.into_iter().enumerate() {
            self.enter(arm);
            self.inline_region(op, region, &[], Some(exit))?;
        }
        self.finish(op, exit)
    }

    pub(super) fn while_loop(&mut self, op: Op) -> Translated {
        let [before, after] = [0, 1].map(|region| self.ir.op(op).entry_block(region));
        let (head, body) = (
            self.block_for(self.ir.arguments(before))?,
            self.block_for(self.ir.arguments(after))?,
        );
        let exit = self.block_for(self.ir.results(op))?;
        self.jump_with(head, self.ir.operands(op));
        let arguments = self.enter(head);
        let decided = self.yielded(before, &arguments)?;
        self.branch(decided[0], (body, &decided[1..]), (exit, &decided[1..]));
        let arguments = self.enter(body);
        self.inline_region(op, 1, &arguments, Some(head))?;
        self.finish(op, exit)
    }

    /// Its first region is the default.
    pub(super) fn index_switch(&mut self, op: Op) -> Translated {
        let exit = self.block_for(self.ir.results(op))?;
        let mut arms = Vec::new();
        for &case in self.ir.integers(op, "cases") {
            arms.push(self.new_block(&[]));
            self.branch_if_equal(self.ir.operands(op)[0], case, arms[arms.len() - 1], &[]);
        }
        self.inline_region(op, 0, &[], Some(exit))?;
        for (region, arm) in (1..).zip(arms) {
            self.enter(arm);
            self.inline_region(op, region, &[], Some(exit))?;
        }
        self.finish(op, exit)
    }

    pub(super) fn execute_region(&mut self, op: Op) -> Translated {
        let exit = self.block_for(self.ir.results(op))?;
        self.inline_region(op, 0, &[], Some(exit))?;
        self.finish(op, exit)
    }

    /// Runs what `body` builds for each number below `count`.
    pub(super) fn repeat(&mut self, count: clif::Value, body: impl FnOnce(&mut Self, clif::Value)) {
        let (head, inside, exit) = (
            self.new_block(&[clif::types::I64]),
            self.new_block(&[]),
            self.new_block(&[]),
        );
        let zero = self.word(0);
        self.jump(head, &[zero]);
        let counter = self.enter(head)[0];
        let is_below = self
            .cursor
            .ins()
            .icmp(IntCC::SignedLessThan, counter, count);
        self.branch(is_below, (inside, &[]), (exit, &[]));
        self.enter(inside);
        body(self, counter);
        let next = self.cursor.ins().iadd_imm_s(counter, 1);
        self.jump(head, &[next]);
        self.enter(exit);
    }
}
