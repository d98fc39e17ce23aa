//! Adds the op that has been read to the module.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::errors::*;
use super::{Parsed, Parser};
use crate::diag::Span;
use crate::ir::definition::UNREGISTERED;
use crate::ir::format::Element;
use crate::ir::store::OpData;
use crate::ir::{
    Arity, Check, OPERAND_SEGMENTS, OpId, SINCE_20, Trait, Type, UnknownOps, Value, fail, require,
};

impl Parser<'_> {
    /// `start` is where the names of its results are.
    pub(super) fn build(&mut self, start: Span, span: Span) -> Parsed<OpId> {
        if self.op.is_custom {
            self.distribute_types();
            self.infer_types()?;
            self.count_segments()?;
        }
        let id = self.module.push_op(OpData {
            first_operand_span: self.module.operand_spans.len() as u32,
            first_attribute_span: self.module.attribute_spans.len() as u32,
            ..OpData::new(self.op.def, span)
        });
        self.resolve_operands(id)?;
        self.define_results(id, start)?;
        self.store_attributes(id);
        for &region in &self.op.regions {
            self.module.append_region(id, region);
        }
        if !self.op.successors.is_empty() {
            self.module.rare_mut(id).successors = self.op.successors.clone();
        }
        if *self.op.def == UNREGISTERED {
            self.name_unregistered(id);
        }
        Ok(id)
    }

    fn resolve_operands(&mut self, id: OpId) -> Check {
        let mut operands = SmallVec::<[Value; 8]>::new();
        for slot in (0..self.op.def.schema().operands.len()).chain([self.op.form.all_operands()]) {
            let group = &self.op.groups[slot];
            let uses = group.uses.len();
            if uses != group.types.len() && !group.is_uniform {
                return fail(self.in_custom_op(TypeListLength {
                    uses,
                    types: group.types.len(),
                    at: group.span,
                }));
            }
            for at in 0..uses {
                let group = &self.op.groups[slot];
                let operand = group.uses[at];
                let ty = group.types[if group.is_uniform { 0 } else { at }];
                operands.push(self.resolve(operand, ty)?);
                self.module.operand_spans.push(operand.span);
            }
        }
        self.module.extend_operands(id, &operands);
        Ok(())
    }

    fn define_results(&mut self, id: OpId, at: Span) -> Check {
        let form = self.op.form;
        let mut types = SmallVec::<[Type; 4]>::new();
        let fields = self.op.def.schema().operands.len()..form.all_operands();
        for slot in fields.chain([form.all_results()]) {
            self.op.groups[slot]
                .types
                .iter()
                .for_each(|&ty| types.push(ty));
        }
        let names: u64 = (self.op.result_names.iter())
            .map(|it| u64::from(it.1))
            .sum();
        if names == 0 {
            for ty in types {
                let value = self.module.pending_value(ty);
                self.module.adopt_result(id, value);
            }
            return Ok(());
        }
        require(!types.is_empty(), || NoResultsToName { at })?;
        require(names == types.len() as u64, || ResultNameCount {
            results: types.len(),
            names,
            at,
        })?;
        let mut types = types.iter();
        for group in 0..self.op.result_names.len() {
            let (name, count) = self.op.result_names[group];
            for (number, &ty) in (0..count).zip(&mut types) {
                let value = self.define(name, number, ty)?;
                self.module.adopt_result(id, value);
            }
        }
        Ok(())
    }

    /// As in MLIR, sizes of the right length in a custom form's dictionary replace those that were
    /// read, unless the op has a parser of its own.
    fn count_segments(&mut self) -> Check {
        if !self.op.def.has(Trait::AttrSizedOperands) {
            return Ok(());
        }
        if self.is_in(SINCE_20) && matches!(self.op.form.elements[..], [Element::Custom { .. }]) {
            self.refuse_repeated(OPERAND_SEGMENTS)?;
        }
        let written = self.get(OPERAND_SEGMENTS);
        let sizes: SmallVec<[i64; 16]> = match written.and_then(|it| self.written_segments(it)) {
            Some(sizes) => sizes.into(),
            None => (self.op.def.schema().operands.iter().zip(&self.op.groups))
                .filter(|(field, _)| self.is_in(field.versions))
                .map(|(_, group)| group.uses.len() as i64)
                .collect(),
        };
        self.set_segments(sizes);
        Ok(())
    }

    fn store_attributes(&mut self, id: OpId) {
        let state = &mut *self.op;
        let module = &mut self.module;
        // In this order, each discardable one goes to the end of its list.
        state.attributes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (name, value, span) in state.attributes.drain(..) {
            if let (Cow::Borrowed(name), true) = (&name, span.is_known()) {
                module.attribute_spans.push((id, name, span));
            }
            module.set_attribute(id, name, value);
        }
        for (keyword, span) in state.clauses.drain(..) {
            module.attribute_spans.push((id, keyword, span));
        }
        for (slot, default) in state.form.defaults.iter().enumerate() {
            if let Some(default) = default
                && state.form.properties[slot].arity == Arity::One
            {
                (module.property_mut(id, slot)).get_or_insert_with(|| default.clone());
            }
        }
    }

    fn name_unregistered(&mut self, id: OpId) {
        let dialect = self.options.registry.dialect_of(&self.op.name);
        let rare = self.module.rare_mut(id);
        rare.unregistered_name = Some(self.op.name.as_ref().into());
        rare.disowned_by = dialect.filter(|dialect| match dialect.unknown_ops {
            UnknownOps::Never => true,
            UnknownOps::OnRequest => !self.options.allow_unregistered,
            UnknownOps::Always => false,
        });
    }
}
