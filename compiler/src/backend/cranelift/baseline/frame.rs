//! Gives each value a home: a word of the frame, or the instructions that use it.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{self as clif, InstructionData, ValueDef};

#[derive(Clone, Copy, Default)]
pub(super) enum Home {
    #[default]
    Unused,
    Constant(u64),
    /// From `rbp`.
    Word(i32),
}

/// From `rbp` down: the stack slots, the values that outlive their blocks, those that do not, and
/// the arguments of calls.
pub(super) struct Frame {
    pub homes: SecondaryMap<clif::Value, Home>,
    pub slots: SecondaryMap<clif::StackSlot, i32>,
    pub bytes: i32,
}

/// The stack keeps this alignment, which suits every slot.
const ALIGNMENT: u32 = 16;
const MOST_BYTES: u32 = 1 << 30;

impl Frame {
    /// `None` if some value does not fit a word.
    pub(super) fn of(function: &clif::Function) -> Option<Self> {
        let dfg = &function.dfg;
        let layout = &function.layout;
        if dfg.values().any(|value| dfg.value_type(value).bytes() > 8) {
            return None;
        }
        let mut slots = SecondaryMap::new();
        let mut used = 0u32;
        for (slot, data) in function.sized_stack_slots.iter() {
            used = (used + data.size).next_multiple_of(ALIGNMENT);
            slots[slot] = -((used < MOST_BYTES).then_some(used)? as i32);
        }
        let mut homes = SecondaryMap::with_capacity(dfg.num_values());
        let word = |used: &mut u32| {
            *used += 8;
            Home::Word(-(*used as i32))
        };
        let mut locals = Vec::with_capacity(dfg.num_values());
        for block in layout.blocks() {
            for &parameter in dfg.block_params(block) {
                homes[parameter] = word(&mut used);
            }
            for inst in layout.block_insts(block) {
                for value in dfg.inst_values(inst) {
                    let ValueDef::Result(definer, _) = dfg.value_def(value) else {
                        continue;
                    };
                    let is_local = layout.inst_block(definer) == Some(block);
                    match (constant(&dfg.insts[definer]), homes[value]) {
                        (Some(bits), _) => homes[value] = Home::Constant(bits),
                        (_, Home::Unused) if is_local => locals.push((block, value)),
                        (_, Home::Unused) => homes[value] = word(&mut used),
                        _ => {}
                    }
                }
            }
        }
        let mut deepest = used;
        for of_block in locals.chunk_by(|a, b| a.0 == b.0) {
            let mut used = used;
            for &(_, value) in of_block {
                if let Home::Unused = homes[value] {
                    homes[value] = word(&mut used);
                }
            }
            deepest = deepest.max(used);
        }
        let arguments = dfg.signatures.values().map(|it| it.params.len() as u32);
        let bytes = (deepest + 8 * arguments.max().unwrap_or(0)).next_multiple_of(ALIGNMENT);
        Some(Self {
            homes,
            slots,
            bytes: bytes as i32,
        })
    }
}

fn constant(instruction: &InstructionData) -> Option<u64> {
    match *instruction {
        InstructionData::UnaryImm { imm, .. } => Some(imm.bits() as u64),
        InstructionData::UnaryIeee32 { imm, .. } => Some(imm.bits().into()),
        InstructionData::UnaryIeee64 { imm, .. } => Some(imm.bits()),
        _ => None,
    }
}
