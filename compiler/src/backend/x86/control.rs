//! Loops and branches. Every edge that carries values has a block of its own, as regalloc2 requires.

use regalloc2::VReg;

use super::machine::Loop;
use super::scalar::jump_if;
use super::select::{Selector, class_of};
use crate::backend::Unsupported;
use crate::ir::{Binary, Block, For, If, IntTest, Op, Value};

impl Selector<'_> {
    fn start_block_defining(&mut self, values: &[Value]) -> usize {
        let parameters: Vec<_> = values
            .iter()
            .map(|&value| self.code.register(class_of(self.ir.shape(value))))
            .collect();
        self.define(values, &parameters);
        self.code.start_block(parameters)
    }

    fn define(&mut self, values: &[Value], registers: &[VReg]) {
        for (&value, &register) in values.iter().zip(registers) {
            self.values[value] = Some(register);
        }
    }

    fn get_all(&mut self, values: &[Value]) -> Vec<VReg> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn yielding_block(&mut self, block: Block) -> Result<Vec<VReg>, Unsupported> {
        self.block(block)?;
        Ok(self.get_all(self.ir.operands(self.ir.terminator(block))))
    }

    /// The test comes last, after a guard unless the loop is sure to run.
    pub(super) fn for_loop(&mut self, op: Op, repeated: For) -> Result<(), Unsupported> {
        let ir = self.ir;
        let For {
            lower,
            upper,
            step,
            inits,
            body,
            ..
        } = repeated;
        let guard = (!ir.always_runs(repeated)).then(|| {
            self.compare(IntTest::Slt, lower, upper);
            let guard = self.code.current();
            (guard, self.code.start_block(Vec::new()))
        });
        let limit = self.operand(upper, true);
        let entering = [vec![self.sign_extended(lower)], self.get_all(inits)].concat();
        let before = self.code.current();
        let outer_first = self.first_in_loop;
        let outer_loops = self.code.loops.len();
        self.first_in_loop = self.code.registers;
        let carried = inits.iter().filter(|&&init| ir.is_vector(init)).count();
        let outer_accumulators = std::mem::replace(&mut self.accumulators, carried);
        let head = self.start_block_defining(ir.arguments(body));
        self.code.jump(before, head, entering);

        let yielded = self.yielding_block(body)?;
        let counter = self.code.blocks[head].parameters[0];
        let step = self.operand(step, true);
        let next = self.arithmetic(Binary::Add, counter, step);
        self.compare_registers(next, limit);
        let latch = self.code.current();
        let last = self.code.start_block(Vec::new());
        self.code.jump(last, head, [&[next], &yielded[..]].concat());
        self.code.loops.push(Loop {
            head,
            last,
            is_innermost: self.code.loops.len() == outer_loops,
        });
        self.first_in_loop = outer_first;
        self.accumulators = outer_accumulators;

        let done = self.code.start_block(Vec::new());
        self.code.branch(latch, jump_if(IntTest::Slt), last, done);
        let Some((guard, enters)) = guard else {
            self.define(ir.results(op), &yielded);
            return Ok(());
        };
        let skipped = self.code.start_block(Vec::new());
        self.code
            .branch(guard, jump_if(IntTest::Sge), skipped, enters);
        let unchanged = self.get_all(inits);
        self.join(op, [(done, yielded), (skipped, unchanged)]);
        Ok(())
    }

    pub(super) fn branch(&mut self, op: Op, branch: If) -> Result<(), Unsupported> {
        let test = self.test(branch.condition);
        let fork = self.code.current();
        let mut starts = [0; 2];
        let mut ends = [(0, Vec::new()), (0, Vec::new())];
        for (side, arm) in [Some(branch.then), branch.otherwise]
            .into_iter()
            .enumerate()
        {
            starts[side] = self.code.start_block(Vec::new());
            let yielded = arm.map(|arm| self.yielding_block(arm)).transpose()?;
            ends[side] = (self.code.current(), yielded.unwrap_or_default());
        }
        self.code.branch(fork, jump_if(test), starts[0], starts[1]);
        self.join(op, ends);
        Ok(())
    }

    fn join(&mut self, op: Op, ends: [(usize, Vec<VReg>); 2]) {
        let after = self.start_block_defining(self.ir.results(op));
        for (end, values) in ends {
            self.code.jump(end, after, values);
        }
    }
}
