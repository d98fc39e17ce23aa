//! Presents machine code to regalloc2.

use regalloc2::{
    Block, Inst, InstRange, MachineEnv, Operand, Output, PReg, PRegSet, RegAllocError, RegClass,
    RegallocOptions, VReg,
};

use super::machine::{Arg, Base, Effect, Function, Role};

pub(super) const RAX: PReg = PReg::new(0, RegClass::Int);
pub(super) const RDX: PReg = PReg::new(2, RegClass::Int);
pub(super) const RDI: PReg = PReg::new(7, RegClass::Int);
/// By hardware number, in the System V convention, which nests follow on every system.
const CALLER_SAVED: [usize; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];
pub(super) const CALLEE_SAVED: [usize; 6] = [3, 5, 12, 13, 14, 15];
/// As a predicate, `k0` means that there is none.
const MASKS: [usize; 7] = [1, 2, 3, 4, 5, 6, 7];
pub(super) const SPILL_SLOT_BYTES: usize = 8;

pub(super) fn allocate(function: &Function) -> Result<Output, RegAllocError> {
    let set = |numbers: &[usize], class| {
        numbers.iter().fold(PRegSet::empty(), |set, &number| {
            set.with(PReg::new(number, class))
        })
    };
    let vectors: Vec<_> = (0..function.isa.vector_registers()).collect();
    // The first sixteen have shorter encodings.
    let (low, high) = vectors.split_at(16);
    let registers = MachineEnv {
        preferred_regs_by_class: [
            set(&CALLER_SAVED, RegClass::Int),
            set(low, RegClass::Float),
            set(&MASKS, RegClass::Vector),
        ],
        non_preferred_regs_by_class: [
            set(&CALLEE_SAVED, RegClass::Int),
            set(high, RegClass::Float),
            PRegSet::empty(),
        ],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let options = RegallocOptions {
        validate_ssa: cfg!(debug_assertions),
        ..RegallocOptions::default()
    };
    regalloc2::run(&Flattened::new(function), &registers, &options)
}

/// Appends the operands of one instruction, in the order in which encoding consumes them.
fn push_operands(args: &[Arg], operands: &mut Vec<Operand>) {
    let start = operands.len();
    for arg in args {
        match *arg {
            Arg::Register(value, _, role) => match role {
                Role::Read | Role::Commuting | Role::Predicate => {
                    operands.push(Operand::reg_use(value))
                }
                Role::ReadLate => operands.push(Operand::reg_use_at_end(value)),
                Role::ReadAny(_) => operands.push(Operand::any_use(value)),
                Role::Write => operands.push(Operand::reg_def(value)),
                Role::WriteEarly => operands.push(Operand::reg_def_at_start(value)),
                Role::ReadFixed(register) => operands.push(Operand::reg_fixed_use(value, register)),
                Role::WriteFixed(register) => {
                    operands.push(Operand::reg_fixed_def(value, register))
                }
                Role::Update(result) => {
                    operands.extend([
                        Operand::reg_use(value),
                        Operand::reg_reuse_def(result, operands.len() - start),
                    ]);
                }
            },
            Arg::Memory(address) => {
                if let Base::Register(base) = address.base {
                    operands.push(Operand::reg_use(base));
                }
                operands.extend(address.index.map(|(index, ..)| Operand::reg_use(index)));
            }
            Arg::Immediate(..) | Arg::Label => {}
        }
    }
}

/// The function with its instructions numbered throughout.
struct Flattened<'a> {
    function: &'a Function,
    block_starts: Vec<usize>,
    successors: Vec<Vec<Block>>,
    predecessors: Vec<Vec<Block>>,
    operands: Vec<Operand>,
    operand_starts: Vec<usize>,
    /// For an instruction that ends a block, whether it returns.
    returns: Vec<Option<bool>>,
}

impl<'a> Flattened<'a> {
    fn new(function: &'a Function) -> Self {
        let mut flat = Self {
            function,
            block_starts: vec![0],
            successors: Vec::new(),
            predecessors: vec![Vec::new(); function.blocks.len()],
            operands: Vec::new(),
            operand_starts: vec![0],
            returns: Vec::new(),
        };
        for (number, block) in function.blocks.iter().enumerate() {
            for inst in &block.insts {
                push_operands(&inst.args, &mut flat.operands);
                flat.operand_starts.push(flat.operands.len());
                flat.returns
                    .push((inst.effect == Effect::Ends).then_some(block.successors.is_empty()));
            }
            flat.block_starts.push(flat.returns.len());
            flat.successors
                .push(block.successors.iter().copied().map(Block::new).collect());
            for &successor in &block.successors {
                flat.predecessors[successor].push(Block::new(number));
            }
        }
        flat
    }
}

impl regalloc2::Function for Flattened<'_> {
    fn num_insts(&self) -> usize {
        self.returns.len()
    }

    fn num_blocks(&self) -> usize {
        self.function.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        InstRange::new(
            Inst::new(self.block_starts[block.index()]),
            Inst::new(self.block_starts[block.index() + 1]),
        )
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.successors[block.index()]
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.function.blocks[block.index()].parameters
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.returns[inst.index()] == Some(true)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.returns[inst.index()] == Some(false)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.function.blocks[block.index()].arguments
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.operand_starts[inst.index()]..self.operand_starts[inst.index() + 1]]
    }

    fn inst_clobbers(&self, _: Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn num_vregs(&self) -> usize {
        self.function.registers
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        match class {
            RegClass::Float => self.function.width() as usize / SPILL_SLOT_BYTES,
            _ => 1,
        }
    }
}
