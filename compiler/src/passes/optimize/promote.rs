//! `promote-allocas`: keeps small `alloca`s that are only accessed at constant places in values.
//!
//! What is stored together forms a slot. Loops and branches carry the slots that they write, and a
//! load is put together from the slots that it overlaps.
//!
//! ```text
//! %m = alloca; store %zero, %m[0]
//! for %i { store (load %m[0]) + %i, %m[0] }    =>    %sum = for %i (%s = %zero) { yield %s + %i }
//! %sum = load %m[0]
//! ```

use std::collections::BTreeMap;
use sylvite_verifier::stack;

use rustc_hash::FxHashMap;

use crate::ir::{Block, Ir, Module, Node, Op, Place, Rewriter, Shape, Value};
use crate::passes::analysis::alias::split_offset;

/// More than this would mostly be spilled again.
const MOST_SLOTS: usize = 64;

/// An `alloca`, and the first element of the slot.
type Slot = (Value, i64);
type Contents = BTreeMap<Slot, Value>;

pub(crate) fn run(module: &mut Module, functions: &[Op]) {
    let rw = Rewriter::new(module);
    let mut survey = Survey {
        ir: rw.ir(),
        slots: FxHashMap::default(),
        scopes: FxHashMap::default(),
    };
    functions
        .iter()
        .for_each(|&function| survey.regions(function, None));
    let mut slots = survey.slots;
    slots.retain(|_, slots| slots.len() <= MOST_SLOTS && are_disjoint(slots));
    if slots.is_empty() {
        return;
    }
    let mut promoter = Promoter { rw, slots };
    functions
        .iter()
        .for_each(|&function| promoter.regions(function));
}

fn are_disjoint(slots: &BTreeMap<i64, Shape>) -> bool {
    slots
        .iter()
        .zip(slots.keys().skip(1))
        .all(|((start, shape), &next)| start + i64::from(shape.lanes) <= next)
}

fn constant_start(ir: Ir, place: Place) -> Option<i64> {
    let [index] = place.indices[..] else {
        return None;
    };
    let (None, start) = split_offset(ir, index) else {
        return None;
    };
    i32::try_from(start).is_ok().then_some(start)
}

/// The memref that an op reads and the elements that it takes, if they are constant.
fn read_elements(ir: Ir, op: Op) -> Option<(Value, Vec<i64>)> {
    let (place, offsets) = match ir.node(op) {
        Node::Load(place) => (place, None),
        Node::MaskedLoad {
            place,
            offsets: Some(offsets),
            mask,
            ..
        } if ir.constant(mask) == Some(1) => (place, Some(offsets)),
        _ => return None,
    };
    let start = constant_start(ir, place)?;
    let lanes = ir.shape(ir.result(op)).lanes;
    let offsets = match offsets {
        Some(offsets) => ir.constant_lanes(offsets)?,
        None => (0..lanes.into()).collect(),
    };
    Some((
        place.memref,
        offsets
            .into_iter()
            .map(|offset| start.wrapping_add(offset))
            .collect(),
    ))
}

struct Survey<'m> {
    ir: Ir<'m>,
    /// For each `alloca` that is still a candidate.
    slots: FxHashMap<Value, BTreeMap<i64, Shape>>,
    /// For each `alloca`, the outermost block with only loops and branches between the two.
    scopes: FxHashMap<Value, Block>,
}

impl Survey<'_> {
    /// `scope` is that of `parent`, if it is a loop or a branch.
    fn regions(&mut self, parent: Op, scope: Option<Block>) {
        for block in self.ir.blocks(parent) {
            let scope = scope.unwrap_or(block);
            for &op in self.ir.ops(block) {
                let is_memref = |value: &Value| self.ir.try_shape(*value).is_none();
                if self.ir.is_pure(op) && !self.ir.operands(op).iter().any(is_memref) {
                    continue;
                }
                match self.ir.node(op) {
                    Node::Alloca(_) => {
                        self.scopes.insert(self.ir.result(op), scope);
                        self.slots.insert(self.ir.result(op), BTreeMap::new());
                    }
                    node => {
                        if self.access(op, node, scope).is_none() {
                            self.ir
                                .operands(op)
                                .iter()
                                .for_each(|operand| drop(self.slots.remove(operand)));
                        }
                        if self.ir.has_regions(op) {
                            let scope = matches!(node, Node::For(_) | Node::If(_)).then_some(scope);
                            stack::grow(|| self.regions(op, scope));
                        }
                    }
                }
            }
        }
    }

    fn access(&mut self, op: Op, node: Node, scope: Block) -> Option<()> {
        let is_in_scope = |memref| self.scopes.get(&memref) == Some(&scope);
        let Node::Store(value, place) = node else {
            return is_in_scope(read_elements(self.ir, op)?.0).then_some(());
        };
        let start = constant_start(self.ir, place)?;
        let shape = self.ir.shape(value);
        let slot = *self
            .slots
            .get_mut(&place.memref)?
            .entry(start)
            .or_insert(shape);
        (slot == shape && is_in_scope(place.memref)).then_some(())
    }
}

struct Promoter<'m> {
    rw: Rewriter<'m>,
    slots: FxHashMap<Value, BTreeMap<i64, Shape>>,
}

impl Promoter<'_> {
    /// Of an op into which no slot is carried.
    fn regions(&mut self, op: Op) {
        for block in self.rw.ir().blocks(op) {
            stack::grow(|| self.block(block, &mut Contents::new(), &[]));
        }
    }

    /// Its terminator also yields the contents of `carried`.
    fn block(&mut self, block: Block, contents: &mut Contents, carried: &[Slot]) {
        for op in self.rw.open(block) {
            self.rw.visit(op);
            let ir = self.rw.ir();
            if ir.is_pure(op) {
                self.rw.keep(op);
                continue;
            }
            match ir.node(op) {
                Node::Alloca(_) if self.slots.contains_key(&ir.result(op)) => {
                    self.declare(ir.result(op), contents)
                }
                Node::Store(value, place) if self.slots.contains_key(&place.memref) => {
                    contents.extend(
                        constant_start(ir, place).map(|start| ((place.memref, start), value)),
                    );
                }
                Node::Yield(values) => {
                    let mut yielded = values.to_vec();
                    yielded.extend(carried.iter().map(|slot| contents[slot]));
                    self.rw.set_operands(op, &yielded);
                    self.rw.keep(op);
                }
                Node::For(_) | Node::If(_) => self.carry(op, contents),
                _ => match read_elements(ir, op)
                    .filter(|(memref, _)| self.slots.contains_key(memref))
                {
                    Some((memref, elements)) => {
                        let result = ir.result(op);
                        let value =
                            self.assemble(memref, &elements, self.rw.shape(result), contents);
                        self.rw.replace(result, value);
                    }
                    None => {
                        self.regions(op);
                        self.rw.keep(op);
                    }
                },
            }
        }
        self.rw.close(block);
    }

    fn declare(&mut self, alloca: Value, contents: &mut Contents) {
        for (&start, &shape) in &self.slots[&alloca] {
            contents.insert((alloca, start), self.rw.splat(shape, 0));
        }
    }

    fn carry(&mut self, op: Op, contents: &mut Contents) {
        let ir = self.rw.ir();
        let mut carried = Vec::new();
        ir.walk(op, &mut |inner| {
            if !contents.is_empty()
                && !ir.is_pure(inner)
                && let Node::Store(_, place) = ir.node(inner)
            {
                let slot = constant_start(ir, place).map(|start| (place.memref, start));
                carried.extend(
                    slot.filter(|slot| contents.contains_key(slot) && !carried.contains(slot)),
                );
            }
        });
        let is_loop = matches!(ir.node(op), Node::For(_));
        let old_results = self.rw.results(op);
        let mut operands = ir.operands(op).to_vec();
        let mut types: Vec<_> = old_results.iter().map(|&result| ir.ty(result)).collect();
        types.extend(carried.iter().map(|slot| ir.ty(contents[slot])));
        let mut on_entry: Vec<_> = carried.iter().map(|slot| contents[slot]).collect();
        if is_loop {
            operands.extend(&on_entry);
            let body = ir.body(op);
            for (value, &ty) in on_entry.iter_mut().zip(&types[old_results.len()..]) {
                *value = self.rw.add_argument(body, ty);
            }
        } else if !carried.is_empty() {
            self.rw.ensure_else(op);
        }
        for block in self.rw.ir().blocks(op) {
            // A block changes no other slot that is seen outside it.
            contents.extend(carried.iter().copied().zip(on_entry.iter().copied()));
            stack::grow(|| self.block(block, contents, &carried));
        }
        if carried.is_empty() {
            return self.rw.keep(op);
        }
        let new = self.rw.recreate(op, &operands, &types);
        let results = self.rw.results(new);
        self.rw.replace_results(op, &results);
        contents.extend(
            carried
                .into_iter()
                .zip(results[old_results.len()..].iter().copied()),
        );
        self.rw.keep(new);
    }

    /// An element that was never stored may hold anything.
    fn assemble(
        &mut self,
        alloca: Value,
        elements: &[i64],
        shape: Shape,
        contents: &Contents,
    ) -> Value {
        let ir = self.rw.ir();
        let source = |&element: &i64| {
            let (&(_, start), &value) = contents
                .range((alloca, i64::MIN)..=(alloca, element))
                .next_back()?;
            u32::try_from(element - start)
                .ok()
                .filter(|&lane| lane < ir.shape(value).lanes)
                .map(|lane| (value, lane))
        };
        let sources: Vec<_> = elements.iter().map(source).collect();
        self.rw.pick_lanes(&sources, shape)
    }
}
