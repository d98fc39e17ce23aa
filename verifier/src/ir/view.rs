//! Reading an op.

use std::borrow::Cow;
use std::ops::Range;

use super::schema::{Form, Place, Slot};
use super::store::{ABSENT, OpData, RareOpData};
use super::{
    Arity, Attr, Block, Dialect, Field, Module, OpCode, OpDef, OpId, Region, Trait, Type, Value,
};
use crate::diag::Span;
use crate::stack;
use crate::version::Versions;

/// An op together with its module.
#[derive(Clone, Copy)]
pub struct Op<'m> {
    /// The module that holds it.
    pub module: &'m Module,
    /// Its handle there.
    pub id: OpId,
}

impl<'m> Op<'m> {
    #[inline]
    fn data(self) -> &'m OpData {
        &self.module.ops[self.id.index()]
    }

    #[inline]
    pub(super) fn rare(self) -> Option<&'m RareOpData> {
        self.module.rare.get(self.data().rare as usize)
    }

    #[inline]
    pub(super) fn form(self) -> &'static Form {
        self.def().form(self.module.version)
    }

    /// Whether its module is of one of these versions.
    #[inline]
    pub fn is_in(self, versions: Versions) -> bool {
        versions.contains(self.module.version)
    }

    /// The `loc(..)` that it was read with.
    pub fn location(self) -> Option<&'m Attr> {
        self.rare()?.location.as_ref()
    }

    /// Its declaration.
    #[inline]
    pub fn def(self) -> &'static OpDef {
        self.data().def
    }

    /// Compare it with a view's `CODE`, as in a `match`.
    #[inline]
    pub fn code(self) -> OpCode {
        self.def().code
    }

    /// Whether that is its declaration.
    #[inline]
    pub fn is(self, def: &OpDef) -> bool {
        std::ptr::eq(self.def(), def)
    }

    /// Whether `dialect` declares it.
    #[inline]
    pub fn is_of(self, dialect: &Dialect) -> bool {
        std::ptr::eq(self.def().dialect, dialect)
    }

    /// Such as `arith.addi`, as its version spells it.
    #[inline]
    pub fn name(self) -> &'m str {
        self.rare()
            .and_then(|rare| rare.unregistered_name.as_deref())
            .unwrap_or(self.def().name_in(self.module.version))
    }

    /// Whether it has a trait.
    #[inline(always)]
    pub fn has(self, wanted: Trait) -> bool {
        self.def().has(wanted)
    }

    /// Where it is written. For an op with regions, this is only its name.
    #[inline]
    pub fn span(self) -> Span {
        self.data().span
    }

    /// The operands of all its fields.
    #[inline]
    pub fn operands(self) -> &'m [Value] {
        self.data().operands.as_slice(&self.module.value_lists)
    }

    /// The results of all its fields.
    #[inline]
    pub fn results(self) -> &'m [Value] {
        self.data().results.as_slice(&self.module.value_lists)
    }

    /// The first result, of an op that has one.
    #[inline]
    pub fn result(self) -> Value {
        self.results()[0]
    }

    /// The type of any value in its module.
    #[inline]
    pub fn ty(self, value: Value) -> Type {
        self.module.ty(value)
    }

    /// Its regions.
    #[inline]
    pub fn regions(self) -> &'m [Region] {
        self.data().regions.as_slice(&self.module.region_lists)
    }

    /// The entry block of a region that has one.
    pub fn entry_block(self, region: usize) -> Block {
        self.module.blocks_in(self.regions()[region])[0]
    }

    /// The blocks that it may branch to.
    #[inline]
    pub fn successors(self) -> &'m [Block] {
        self.rare().map_or(&[], |rare| &rare.successors)
    }

    /// One slot for each property, or none at all if it has never had one.
    #[inline]
    pub(super) fn property_slots(self) -> &'m [Option<Attr>] {
        match self.data().first_property {
            ABSENT => &[],
            first => {
                let count = self.def().schema().property_names.len();
                &self.module.properties[first as usize..][..count]
            }
        }
    }

    /// The property at this position in its [`Schema`](super::Schema).
    #[inline]
    pub fn property_at(self, slot: usize) -> Option<&'m Attr> {
        match self.data().first_property {
            ABSENT => None,
            first => self.module.properties[first as usize + slot].as_ref(),
        }
    }

    #[inline]
    pub(super) fn discardable(self) -> &'m [(Cow<'static, str>, Attr)] {
        self.rare().map_or(&[], |rare| &rare.discardable)
    }

    /// Properties and discardable attributes, sorted by name.
    pub fn attributes(self) -> impl Iterator<Item = (&'m str, &'m Attr)> + Clone {
        let schema = self.def().schema();
        let slots = self.property_slots();
        let mut properties = (schema.sorted[..slots.len()].iter())
            .filter_map(|&slot| Some((schema.property_names[slot], slots[slot].as_ref()?)))
            .peekable();
        let mut others = (self.discardable().iter())
            .map(|(name, attr)| (&**name, attr))
            .peekable();
        std::iter::from_fn(move || match others.peek() {
            Some(other) => (properties.next_if(|it| it.0 < other.0)).or_else(|| others.next()),
            None => properties.next(),
        })
    }

    /// A property or a discardable attribute.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'m Attr> {
        if self.data().first_property != ABSENT
            && let Some(slot) = self.def().schema().property_slot(name)
        {
            return self.property_at(slot);
        }
        let discardable = self.discardable();
        let at = discardable.binary_search_by(|(known, _)| (**known).cmp(name));
        at.ok().map(|at| &discardable[at].1)
    }

    /// The block that holds it.
    #[inline]
    pub fn block(self) -> Option<Block> {
        self.data().parent.expand()
    }

    /// The op that holds it.
    pub fn parent(self) -> Option<Self> {
        self.module.owner_of(self.block()?)
    }

    /// The ops around this one, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |op| op.parent())
    }

    /// The blocks of all its regions.
    pub fn blocks(self) -> impl Iterator<Item = Block> + Clone {
        self.regions()
            .iter()
            .flat_map(move |&region| self.module.blocks_in(region))
            .copied()
    }

    /// Visits this op, and then all that is in it.
    pub fn walk(self, visit: &mut dyn FnMut(Self)) {
        visit(self);
        for block in self.blocks() {
            stack::grow(|| self.module.ops_in(block).for_each(|op| op.walk(visit)));
        }
    }

    /// The type of each operand.
    pub fn operand_types(self) -> Vec<Type> {
        self.module.types(self.operands())
    }

    /// The type of each result.
    pub fn result_types(self) -> Vec<Type> {
        self.module.types(self.results())
    }

    /// Where an operand is written; for an op that was not read from text, where it is defined.
    pub fn operand_span(self, index: usize) -> Span {
        match (self.data().first_operand_span, self.operands().get(index)) {
            (_, None) => Span::UNKNOWN,
            (ABSENT, Some(&value)) => self.module.value_span(value),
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
        let first = self.data().first_attribute_span as usize;
        let spans = self.module.attribute_spans.get(first..).unwrap_or_default();
        let mut own = spans.iter().take_while(|span| span.0 == self.id);
        (own.find(|span| span.1 == name)).map_or(Span::UNKNOWN, |span| span.2)
    }

    /// The operands of one declared field. The op's operand count must have been verified.
    pub fn operands_named(self, name: &str) -> &'m [Value] {
        let mut fields = self.def().schema().operands.iter();
        let field = fields.position(|field| field.name == name);
        self.operands_at(field.expect("the op declares this field"))
    }

    /// The operands of the field at this position in its [`Schema`](super::Schema).
    #[inline]
    pub fn operands_at(self, field: usize) -> &'m [Value] {
        self.placed(field, self.operands())
    }

    /// The results of the field at this position in its declaration.
    #[inline]
    pub fn results_at(self, field: usize) -> &'m [Value] {
        self.placed(self.def().schema().operands.len() + field, self.results())
    }

    #[inline]
    pub(super) fn slot_values(self, slot: Slot) -> &'m [Value] {
        let schema = self.def().schema();
        if slot < schema.operands.len() || slot == schema.places.len() {
            self.placed(slot, self.operands())
        } else {
            self.placed(slot, self.results())
        }
    }

    /// Those of `values`, its operands or its results, that are in a slot.
    #[inline]
    pub(super) fn placed(self, slot: Slot, values: &'m [Value]) -> &'m [Value] {
        match self.def().schema().places.get(slot) {
            Some(&Place::Front(before)) => &values[before..=before],
            Some(&Place::Back(after)) => &values[values.len() - after - 1..][..1],
            Some(&Place::Between(before, after)) => &values[before..values.len() - after],
            Some(Place::Varying) if !values.is_empty() => {
                &values[self.varying_range(slot, values.len())]
            }
            _ => values,
        }
    }

    fn varying_range(self, slot: Slot, count: usize) -> Range<usize> {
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

    pub(super) fn segment_sizes(self) -> Option<&'m [i64]> {
        let sizes = self.property_slots().last()?.as_ref()?;
        sizes
            .as_dense_array()
            .filter(|_| self.has(Trait::AttrSizedOperands))
    }
}

/// Fields that can vary share equally what the others leave.
pub(super) fn segment(fields: &[Field], at: usize, count: usize) -> Range<usize> {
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
