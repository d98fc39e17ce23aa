//! Deep copies of ops, within a module or from another.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::store::{ABSENT, OpData};
use super::{Block, Module, OpId, Region, Value, ValueMap};
use crate::stack;

struct Copier<'a> {
    /// Without one, the originals are in `to`.
    from: Option<&'a Module>,
    to: &'a mut Module,
    values: &'a mut ValueMap,
    blocks: FxHashMap<Block, Block>,
    /// The copies. A use may come before its definition, so their operands are replaced last.
    ops: Vec<OpId>,
}

impl Module {
    /// A deep copy that is in no block. `map` replaces operands, and gains each copied value.
    pub fn clone_op(&mut self, op: OpId, map: &mut ValueMap) -> OpId {
        self.copy_op(None, op, map)
    }

    /// A deep copy, in no block, of an op of `source` that uses no value from outside itself.
    pub fn import_op(&mut self, source: &Module, op: OpId) -> OpId {
        self.copy_op(Some(source), op, &mut ValueMap::default())
    }

    fn copy_op(&mut self, from: Option<&Module>, op: OpId, values: &mut ValueMap) -> OpId {
        let mut copier = Copier {
            from,
            to: self,
            values,
            blocks: FxHashMap::default(),
            ops: Vec::new(),
        };
        let copy = copier.op(op);
        for op in copier.ops {
            copier.to.remap_operands(op, copier.values);
        }
        copy
    }
}

impl Copier<'_> {
    fn source(&self) -> &Module {
        self.from.unwrap_or(self.to)
    }

    fn value(&mut self, original: Value) -> Value {
        let copy = self.to.pending_value(self.source().ty(original));
        if let Some(name) = self.source().names.get(&original).cloned() {
            self.to.names.insert(copy, name);
        }
        self.values.insert(original, copy);
        copy
    }

    fn op(&mut self, id: OpId) -> OpId {
        let original = self.source().op(id);
        let operands: SmallVec<[Value; 8]> = original.operands().into();
        let results: SmallVec<[Value; 4]> = original.results().into();
        let regions: SmallVec<[Region; 4]> = original.regions().into();
        let properties: SmallVec<[_; 4]> = original.property_slots().into();
        let rare = original.rare().cloned();
        let mut data = OpData::new(original.def(), original.span());
        if self.from.is_none() {
            data.first_operand_span = self.to.ops[id.index()].first_operand_span;
        }
        if !properties.is_empty() {
            data.first_property = self.to.properties.len() as u32;
            self.to.properties.extend(properties);
        }
        data.rare = rare.map_or(ABSENT, |mut rare| {
            for successor in &mut rare.successors {
                *successor = self.blocks.get(successor).copied().unwrap_or(*successor);
            }
            self.to.rare.push(rare);
            self.to.rare.len() as u32 - 1
        });
        let copy = self.to.push_op(data);
        self.ops.push(copy);
        self.to.extend_operands(copy, &operands);
        for result in results {
            let result = self.value(result);
            self.to.adopt_result(copy, result);
        }
        for region in regions {
            let region = stack::grow(|| self.region(region));
            self.to.append_region(copy, region);
        }
        copy
    }

    fn region(&mut self, original: Region) -> Region {
        let originals = self.source().blocks_in(original).to_vec();
        let copies: Vec<_> = originals.iter().map(|_| self.to.new_block(&[])).collect();
        (self.blocks).extend(originals.iter().copied().zip(copies.iter().copied()));
        for (&block, &copy) in originals.iter().zip(&copies) {
            for argument in self.source().arguments(block).to_vec() {
                let span = self.source().value_span(argument);
                let argument = self.value(argument);
                self.to.adopt_argument(copy, argument, span);
            }
            for at in 0..self.source().op_ids(block).len() {
                let op = self.op(self.source().op_ids(block)[at]);
                self.to.append(copy, op);
            }
        }
        self.to.new_region(&copies)
    }
}
