//! Keeps in the frame each value that is used far from where it is computed.
//!
//! Register allocation costs the live values times the blocks that they cross, which is quadratic
//! when the sizes and addresses of many stages are worked out before a loop around them all.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self as clif, InstBuilder, StackSlotData, StackSlotKind, ValueDef};
use rustc_hash::FxHashMap;

/// A function of fewer blocks is left to the allocator, which places its loads better.
const MANY_BLOCKS: usize = 512;
/// In blocks.
const FAR: usize = 64;

pub(super) fn keep_in_frame(function: &mut clif::Function) {
    if function.dfg.num_blocks() < MANY_BLOCKS {
        return;
    }
    let blocks: Vec<_> = function.layout.blocks().collect();
    let positions: FxHashMap<_, _> = blocks.iter().copied().zip(0usize..).collect();
    let mut slots = FxHashMap::default();
    for (position, &block) in blocks.iter().enumerate() {
        let mut loaded = FxHashMap::default();
        for inst in function.layout.block_insts(block).collect::<Vec<_>>() {
            let mut operands: Vec<_> = function.dfg.inst_values(inst).collect();
            for operand in &mut operands {
                let value = *operand;
                if position.abs_diff(positions[&home(function, value)]) <= FAR {
                    continue;
                }
                let slot = *slots.entry(value).or_insert_with(|| save(function, value));
                *operand = *loaded.entry(value).or_insert_with(|| {
                    let ty = function.dfg.value_type(value);
                    FuncCursor::new(function).at_inst(inst).ins().stack_load(
                        clif::types::I64,
                        ty,
                        slot,
                        0,
                    )
                });
            }
            function
                .dfg
                .overwrite_inst_values(inst, operands.into_iter());
        }
    }
}

fn home(function: &clif::Function, value: clif::Value) -> clif::Block {
    match function.dfg.value_def(value) {
        ValueDef::Result(inst, _) => function
            .layout
            .inst_block(inst)
            .expect("it has been placed"),
        definition => definition.unwrap_block(),
    }
}

/// Stores `value` as soon as it exists.
fn save(function: &mut clif::Function, value: clif::Value) -> clif::StackSlot {
    let bytes = function.dfg.value_type(value).bytes();
    let slot = function.create_sized_stack_slot(StackSlotData::new(
        StackSlotKind::ExplicitSlot,
        bytes,
        bytes.ilog2() as u8,
    ));
    let mut cursor = match function.dfg.value_def(value) {
        ValueDef::Result(inst, _) => FuncCursor::new(function).after_inst(inst),
        definition => FuncCursor::new(function).at_first_insertion_point(definition.unwrap_block()),
    };
    cursor.ins().stack_store(clif::types::I64, value, slot, 0);
    slot
}
