//! Improves machine code before registers are allocated.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use iced_x86::Code;
use regalloc2::{RegClass, VReg};
use rustc_hash::FxHashMap;

use super::machine::{
    Address, Arg, Base, Block, Effect, Function, Inst, Loop, Role, Size, read_any,
};

pub(super) fn run(function: &mut Function) {
    let uses = remove_dead_code(function);
    for block in &mut function.blocks {
        fold_loads(block, &uses, |address| address.base != Base::Pool);
    }
    for nest in function.loops.clone() {
        if nest.is_innermost {
            prepare_loop(function, nest);
        }
    }
    let uses = remove_dead_code(function);
    for block in &mut function.blocks {
        fold_loads(block, &uses, |address| address.base == Base::Pool);
    }
}

/// Selection emits every op, even those that a pattern then looks through. Returns use counts.
fn remove_dead_code(function: &mut Function) -> Vec<u32> {
    let mut uses = vec![0; function.registers];
    for block in function.blocks.iter_mut().rev() {
        block
            .arguments
            .iter()
            .for_each(|argument| uses[argument.vreg()] += 1);
        let mut flags_are_needed = block.successors.len() == 2;
        block.insts.reverse();
        block.insts.retain_mut(|inst| {
            let is_live = match inst.effect {
                Effect::Store | Effect::Ends => true,
                Effect::SetsFlags => std::mem::take(&mut flags_are_needed),
                _ => inst.results().any(|result| uses[result.vreg()] > 0),
            };
            if is_live {
                flags_are_needed |= inst.effect == Effect::TestsFlags;
                inst.for_each_input(|input| uses[input.vreg()] += 1);
            }
            is_live
        });
        block.insts.reverse();
    }
    uses
}

/// Turns loads that have one use into memory operands.
fn fold_loads(block: &mut Block, uses: &[u32], is_wanted: impl Fn(Address) -> bool) {
    // The loads since the last store: their position, address and size.
    let mut loads: FxHashMap<VReg, (usize, Address, u8)> = FxHashMap::default();
    let mut folded = vec![false; block.insts.len()];
    for (position, inst) in block.insts.iter_mut().enumerate() {
        if let Some(load) = fold_operand(inst, &loads) {
            folded[load] = true;
        }
        match (inst.effect, inst.loaded_address(), inst.results().next()) {
            (Effect::Store, ..) => loads.clear(),
            (Effect::Load(bytes), Some(address), Some(result))
                if uses[result.vreg()] == 1 && is_wanted(address) =>
            {
                loads.insert(result, (position, address, bytes));
            }
            _ => {}
        }
    }
    let mut folded = folded.into_iter();
    block.insts.retain(|_| folded.next() == Some(false));
}

fn fold_operand(inst: &mut Inst, loads: &FxHashMap<VReg, (usize, Address, u8)>) -> Option<usize> {
    let (slot, size, own, needed) =
        inst.args
            .iter()
            .enumerate()
            .find_map(|(slot, arg)| match *arg {
                Arg::Register(value, size, Role::ReadAny(bytes)) => {
                    Some((slot, size, value, bytes))
                }
                _ => None,
            })?;
    let load_of = |value| {
        loads
            .get(&value)
            .copied()
            .filter(|&(.., bytes)| bytes >= needed)
    };
    let (position, address, _) = match (load_of(own), inst.args.get(slot.wrapping_sub(1))) {
        (Some(load), _) => load,
        (None, Some(&Arg::Register(other, _, Role::Commuting))) => {
            let load = load_of(other)?;
            inst.args[slot - 1] = Arg::Register(own, size, Role::Read);
            load
        }
        _ => return None,
    };
    inst.args[slot] = Arg::Memory(address);
    match inst.code {
        Code::VEX_Vmovd_xmm_rm32 | Code::VEX_Vmovq_xmm_rm64 => inst.effect = Effect::Load(needed),
        // These need no vector port.
        Code::VEX_Vpbroadcastd_ymm_xmmm32 => inst.code = Code::VEX_Vbroadcastss_ymm_m32,
        Code::VEX_Vpbroadcastq_ymm_xmmm64 => inst.code = Code::VEX_Vbroadcastsd_ymm_m64,
        _ => {}
    }
    Some(position)
}

/// Decides what an innermost loop keeps in registers.
///
/// What it reads from outside is copied on entry, so that the allocator weighs the copy by its
/// use in this loop alone. Constants take the vector registers that are left.
fn prepare_loop(function: &mut Function, nest: Loop) {
    let (inputs, pressure) = survey(&mut function.blocks[nest.head..=nest.last]);
    let mut free = function.isa.vector_registers().saturating_sub(pressure);
    let mut entry = Vec::new();
    let mut renamed = FxHashMap::default();
    for input in inputs {
        let (code, size) = match input.class() {
            RegClass::Int => (Code::Mov_r64_rm64, Size::Qword),
            RegClass::Float if free > 0 => (function.vector_move(), function.width()),
            _ => continue,
        };
        free -= usize::from(input.class() == RegClass::Float);
        let copy = function.register(input.class());
        entry.push(Inst::new(
            code,
            &[
                Arg::Register(copy, size, Role::Write),
                read_any(input, size),
            ],
            Effect::None,
        ));
        renamed.insert(input, copy);
    }
    for loads in constants_by_use(&function.blocks[nest.head..=nest.last])
        .into_iter()
        .take(free)
    {
        let shared = function.register(RegClass::Float);
        renamed.extend(
            loads
                .iter()
                .flat_map(Inst::results)
                .map(|result| (result, shared)),
        );
        let mut load = loads[0].clone();
        load.args[0] = Arg::Register(shared, function.width(), Role::Write);
        entry.push(load);
    }
    let rename = |value: &mut VReg| *value = renamed.get(value).copied().unwrap_or(*value);
    for block in &mut function.blocks[nest.head..=nest.last] {
        block
            .insts
            .iter_mut()
            .for_each(|inst| inst.for_each_input(rename));
        block.arguments.iter_mut().for_each(rename);
    }
    let before = &mut function.blocks[nest.head - 1].insts;
    before.splice(before.len() - 1..before.len() - 1, entry);
}

/// The loads of each constant, the most used first.
fn constants_by_use(blocks: &[Block]) -> Vec<Vec<Inst>> {
    let mut constants: BTreeMap<i32, Vec<Inst>> = BTreeMap::new();
    for inst in blocks.iter().flat_map(|block| &block.insts) {
        if let Some(Address {
            base: Base::Pool,
            displacement,
            ..
        }) = inst.loaded_address()
        {
            constants
                .entry(displacement)
                .or_default()
                .push(inst.clone());
        }
    }
    let mut constants: Vec<_> = constants.into_values().collect();
    constants.sort_by_key(|loads| Reverse(loads.len()));
    constants
}

/// What the blocks read from outside, the most used first, and the most vectors of their own that
/// are live at once.
fn survey(blocks: &mut [Block]) -> (Vec<VReg>, usize) {
    let mut live: FxHashMap<VReg, u32> = FxHashMap::default();
    let (mut vectors, mut changes) = (0isize, Vec::new());
    let is_vector = |value: VReg| value.class() == RegClass::Float;
    // Going backwards, a value comes to life at its last use. Those that never die are inputs.
    let mut note = |live: &mut FxHashMap<VReg, u32>, value: VReg, is_use: bool| {
        if is_use {
            let count = live.entry(value).or_insert(0);
            *count += 1;
            if *count == 1 {
                changes.push((value, 1));
            }
        } else if live.remove(&value).is_some() {
            changes.push((value, -1));
        }
    };
    for block in blocks.iter_mut().rev() {
        block
            .arguments
            .iter()
            .for_each(|&argument| note(&mut live, argument, true));
        for inst in block.insts.iter_mut().rev() {
            inst.results()
                .for_each(|result| note(&mut live, result, false));
            inst.for_each_input(|input| note(&mut live, *input, true));
        }
        block
            .parameters
            .iter()
            .for_each(|&parameter| note(&mut live, parameter, false));
    }
    let mut pressure = 0;
    for (_, change) in changes
        .into_iter()
        .filter(|&(value, _)| is_vector(value) && !live.contains_key(&value))
    {
        vectors += change;
        pressure = pressure.max(vectors);
    }
    let mut inputs: Vec<_> = live.into_iter().collect();
    inputs.sort_by_key(|&(value, uses)| (Reverse(uses), value));
    (
        inputs.into_iter().map(|(value, _)| value).collect(),
        pressure as usize,
    )
}
