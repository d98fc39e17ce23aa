//! Reading an op.

use std::ops::Range;

use super::definition::Place;
use super::store::{NOT_WRITTEN, OpData, RareOpData};
use super::{
    Arity, Attr, Block, Field, Module, OPERAND_SEGMENTS, OpCode, OpDef, OpId, Region, Trait, Type,
    Value,
};
use crate::diag::Span;

/// An op together with its module.
#[derive(Clone, Copy)]
pub struct Op<'m> {
    pub module: &'m Module,
    pub id: OpId,
}

impl<'m> Op<'m> {
    #[inline]
    fn data(self) -> &'m OpData {
        &self.module.ops[self.id.index()]
    }

    #[inline]
    fn rare(self) -> Option<&'m RareOpData> {
        self.data().rare.as_deref()
    }

    #[inline]
    pub fn def(self) -> &'static OpDef {
        self.data().def
    }

    /// Compare it with a view's `CODE`, as in a `match`.
    #[inline]
    pub fn code(self) -> OpCode {
        self.def().code
    }

    #[inline]
    pub fn is(self, def: &OpDef) -> bool {
        std::ptr::eq(self.def(), def)
    }

    /// Such as `arith.addi`.
    #[inline]
    pub fn name(self) -> &'m str {
        self.rare()
            .and_then(|rare| rare.unregistered_name.as_deref())
            .unwrap_or(self.def().name)
    }

    #[inline]
    pub fn has(self, wanted: Trait) -> bool {
        self.def().has(wanted)
    }

    #[inline]
    pub fn span(self) -> Span {
        self.data().span
    }

    #[inline]
    pub fn operands(self) -> &'m [Value] {
        &self.data().operands
    }

    #[inline]
    pub fn results(self) -> &'m [Value] {
        &self.data().results
    }

    /// The first result, of an op that has one.
    #[inline]
    pub fn result(self) -> Value {
        self.results()[0]
    }

    #[inline]
    pub fn ty(self, value: Value) -> Type {
        self.module.ty(value)
    }

    #[inline]
    pub fn regions(self) -> &'m [Region] {
        self.rare().map_or(&[], |rare| &rare.regions)
    }

    /// The entry block of a region that has one.
    pub fn entry_block(self, region: usize) -> Block {
        self.module.blocks_in(self.regions()[region])[0]
    }

    #[inline]
    pub fn successors(self) -> &'m [Block] {
        self.rare().map_or(&[], |rare| &rare.successors)
    }

    /// Properties and discardable attributes, sorted by name.
    pub fn attributes(self) -> impl Iterator<Item = (&'m str, &'m Attr)> + Clone {
        self.data()
            .attributes
            .iter()
            .map(|(name, attr)| (&**name, attr))
    }

    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'m Attr> {
        let attributes = &self.data().attributes;
        // Comparing for equality looks at the lengths first, which settles most cases.
        if attributes.len() <= 8 {
            return attributes
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, attr)| attr);
        }
        attributes
            .binary_search_by(|(known, _)| (**known).cmp(name))
            .ok()
            .map(|at| &attributes[at].1)
    }

    #[inline]
    pub fn block(self) -> Option<Block> {
        self.data().parent
    }

    pub fn parent(self) -> Option<Self> {
        self.module.owner_of(self.block()?)
    }

    /// The ops around this one, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |op| op.parent())
    }

    /// The blocks of all its regions.
    pub fn blocks(self) -> impl Iterator<Item = Block> {
        self.regions()
            .iter()
            .flat_map(move |&region| self.module.blocks_in(region))
            .copied()
    }

    /// Visits this op, and then all that is in it.
    pub fn walk(self, visit: &mut dyn FnMut(Self)) {
        visit(self);
        for block in self.blocks() {
            self.module.ops_in(block).for_each(|op| op.walk(visit));
        }
    }

    pub fn operand_types(self) -> Vec<Type> {
        self.module.types(self.operands())
    }

    pub fn result_types(self) -> Vec<Type> {
        self.module.types(self.results())
    }

    /// Where an operand is written; for an op that was not read from text, where it is defined.
    pub fn operand_span(self, index: usize) -> Span {
        match (self.data().first_operand_span, self.operands().get(index)) {
            (_, None) => Span::UNKNOWN,
            (NOT_WRITTEN, Some(&value)) => self.module.value_span(value),
            (first, Some(_)) => self.module.operand_spans[first as usize + index],
        }
    }

    /// Where the op first uses `value`, or else where that is defined.
    pub fn use_span(self, value: Value) -> Span {
        let index = self.operands().iter().position(|&operand| operand == value);
        index.map_or_else(
            || self.module.value_span(value),
            |index| self.operand_span(index),
        )
    }

    /// Where a property is written, with the whole of its clause if it has one. A clause's keyword
    /// finds that clause too.
    pub fn attribute_span(self, name: &str) -> Span {
        let spans = &self.module.attribute_spans;
        let own = spans[self.data().first_attribute_span as usize..]
            .iter()
            .take_while(|span| span.0 == self.id);
        own.filter(|span| span.1 == name)
            .map(|span| span.2)
            .next()
            .unwrap_or_default()
    }

    /// The operands of one declared field. The op's operand count must have been verified.
    pub fn operands_named(self, name: &str) -> &'m [Value] {
        self.slot_values(position(&self.def().schema().operands, name))
    }

    pub fn results_named(self, name: &str) -> &'m [Value] {
        self.slot_values(self.def().schema().operands.len() + position(self.def().results, name))
    }

    #[inline]
    pub(super) fn slot_values(self, slot: usize) -> &'m [Value] {
        let schema = self.def().schema();
        let values = if slot < schema.operands.len() || slot == schema.places.len() {
            self.operands()
        } else {
            self.results()
        };
        match schema.places.get(slot) {
            Some(&Place::Front(before)) => &values[before..=before],
            Some(&Place::Back(after)) => &values[values.len() - after - 1..][..1],
            Some(&Place::Between(before, after)) => &values[before..values.len() - after],
            Some(Place::Varying) => &values[self.varying_range(slot, values.len())],
            None => values,
        }
    }

    fn varying_range(self, slot: usize, count: usize) -> Range<usize> {
        let fields = &self.def().schema().operands;
        match (slot.checked_sub(fields.len()), self.segment_sizes()) {
            (Some(at), _) => segment(self.def().results, at, count),
            (None, None) => segment(fields, slot, count),
            (None, Some(sizes)) => {
                let start = sizes[..slot].iter().sum::<i64>() as usize;
                start..start + sizes[slot] as usize
            }
        }
    }

    fn segment_sizes(self) -> Option<&'m [i64]> {
        let may_have = !self.data().attributes.is_empty() && self.has(Trait::AttrSizedOperands);
        may_have
            .then(|| self.attribute(OPERAND_SEGMENTS)?.as_dense_array())
            .flatten()
    }
}

fn position(fields: &[Field], name: &str) -> usize {
    fields
        .iter()
        .position(|field| field.name == name)
        .expect("the op declares this field")
}

/// Fields that can vary share equally what the others leave.
fn segment(fields: &[Field], at: usize, count: usize) -> Range<usize> {
    let varying = fields
        .iter()
        .filter(|field| field.arity != Arity::One)
        .count();
    let share = (count + varying)
        .saturating_sub(fields.len())
        .checked_div(varying)
        .unwrap_or(0);
    let size = |field: &Field| if field.arity == Arity::One { 1 } else { share };
    let start = fields[..at].iter().map(size).sum();
    start..start + size(&fields[at])
}
