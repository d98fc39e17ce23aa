//! The op that is being read, whose fields a custom parser fills by name.

use std::borrow::Cow;

use super::errors::*;
use super::{Parser, Use};
use crate::diag::Span;
use crate::ir::definition::UNREGISTERED;
use crate::ir::schema::{Form, Slot};
use crate::ir::{Attr, Block, Check, OpDef, Region, Type, UNTIL_15, Version, fail};

/// The operands or results of one field.
#[derive(Default)]
pub(super) struct Group {
    pub uses: Vec<Use>,
    pub types: Vec<Type>,
    /// Its one type serves all its operands.
    pub is_uniform: bool,
    /// Where its operands are, or would be.
    pub span: Span,
}

pub(super) struct OpState<'t> {
    pub def: &'static OpDef,
    pub form: &'static Form,
    pub name: Cow<'t, str>,
    pub span: Span,
    pub is_custom: bool,
    pub groups: Vec<Group>,
    pub attributes: Vec<(Cow<'static, str>, Attr, Span)>,
    pub clauses: Vec<(&'static str, Span)>,
    pub regions: Vec<Region>,
    pub successors: Vec<Block>,
    /// Each name before the `=`, and how many results it stands for.
    pub result_names: Vec<(Use, u32)>,
}

impl Default for OpState<'_> {
    fn default() -> Self {
        Self {
            def: &UNREGISTERED,
            form: UNREGISTERED.form(Version::default()),
            name: Cow::default(),
            span: Span::UNKNOWN,
            is_custom: false,
            groups: Vec::new(),
            attributes: Vec::new(),
            clauses: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
            result_names: Vec::new(),
        }
    }
}

impl OpState<'_> {
    pub(crate) fn begin(&mut self, def: &'static OpDef, version: Version) {
        self.form = def.form(version);
        let count = self.form.all_results() + 1;
        if self.groups.len() < count {
            self.groups.resize_with(count, Group::default);
        }
        for group in &mut self.groups[..count] {
            group.uses.clear();
            group.types.clear();
            group.is_uniform = false;
            group.span = self.span;
        }
        self.def = def;
        self.attributes.clear();
        self.clauses.clear();
        self.regions.clear();
        self.successors.clear();
    }

    /// `operands` and `results` name all of those, for an op that does not tell its fields apart.
    fn slot(&self, field: &str) -> Slot {
        (self.def.slot(field)).unwrap_or_else(|| panic!("{} has no field `{field}`", self.def.name))
    }

    fn group(&mut self, field: &str) -> &mut Group {
        let slot = self.slot(field);
        &mut self.groups[slot]
    }
}

impl Parser<'_> {
    /// The full name of the op that is being read.
    pub(crate) fn op_name(&self) -> &str {
        &self.op.name
    }

    pub(crate) fn op_def(&self) -> &'static OpDef {
        self.op.def
    }

    /// Where its name is written.
    pub fn op_span(&self) -> Span {
        self.op.span
    }

    /// Gives a field its operands.
    pub fn set_operands(&mut self, field: &str, operands: &[Use]) {
        let group = self.op.group(field);
        group.uses.clear();
        group.uses.extend_from_slice(operands);
        group.span = operands
            .iter()
            .map(|operand| operand.span)
            .reduce(Span::join)
            .unwrap_or(group.span);
    }

    /// One type for each operand or result of the field.
    pub fn set_types(&mut self, field: &str, types: &[Type]) {
        let group = self.op.group(field);
        group.types.clear();
        group.types.extend_from_slice(types);
        group.is_uniform = false;
    }

    /// The type of every operand of the field, or of its one result.
    pub fn set_type(&mut self, field: &str, ty: Type) {
        self.set_types(field, &[ty]);
        self.op.group(field).is_uniform = true;
    }

    pub(crate) fn operands_of(&self, field: &str) -> &[Use] {
        &self.op.groups[self.op.slot(field)].uses
    }

    /// The types that a field has so far.
    pub fn types_of(&self, field: &str) -> &[Type] {
        &self.op.groups[self.op.slot(field)].types
    }

    /// Sets a property or a discardable attribute.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, value: Attr) {
        self.set_at(name, value, Span::UNKNOWN);
    }

    /// Also records where it is written, for labels.
    pub(crate) fn set_at(&mut self, name: impl Into<Cow<'static, str>>, value: Attr, span: Span) {
        let name = name.into();
        match self.op.attributes.iter_mut().find(|known| known.0 == name) {
            Some(known) => (known.1, known.2) = (value, span.or(known.2)),
            None => self.op.attributes.push((name, value, span)),
        }
    }

    /// A property or an attribute that has been set.
    pub fn get(&self, name: &str) -> Option<&Attr> {
        self.op
            .attributes
            .iter()
            .find(|known| known.0 == name)
            .map(|known| &known.1)
    }

    /// Takes a property or an attribute back.
    pub fn remove(&mut self, name: &str) -> Option<Attr> {
        let at = self
            .op
            .attributes
            .iter()
            .position(|known| known.0 == name)?;
        Some(self.op.attributes.remove(at).1)
    }

    /// Refuses an attribute in the dictionary that the syntax gives too.
    pub(crate) fn refuse_repeated(&self, name: &'static str) -> Check {
        match self.op.attributes.iter().find(|known| known.0 == name) {
            Some(&(_, _, written)) => fail(self.in_custom_op(RepeatedAttribute {
                name,
                at: self.op.span,
                written,
            })),
            None => Ok(()),
        }
    }

    /// Looks the operands of a field up now, so that a mistake in them comes before any in a region.
    pub(crate) fn resolve_early(&mut self, field: &str, ty: Type) -> Check {
        let operands = self.operands_of(field).to_vec();
        operands
            .into_iter()
            .try_for_each(|operand| self.resolve(operand, ty).map(drop))
    }

    /// Gives the op its next region.
    pub fn add_region(&mut self, region: Region) {
        self.op.regions.push(region);
    }

    /// Gives the op its next successor.
    pub fn add_successor(&mut self, block: Block) {
        self.op.successors.push(block);
    }

    /// An optional `{name = value}`. Where the syntax around it gives a property too, that wins.
    pub fn attr_dict(&mut self) -> Check {
        if !self.at("{") {
            return Ok(());
        }
        let given = self.op.attributes.len();
        for (name, value, span) in self.dictionary()? {
            if !self.op.attributes[..given]
                .iter()
                .any(|known| known.0 == name)
            {
                let schema = self.op.def.schema();
                let property = schema
                    .property_slot(&name)
                    .map(|at| schema.property_names[at]);
                self.op
                    .attributes
                    .push((property.map_or(name.into(), Cow::Borrowed), value, span));
            }
        }
        Ok(())
    }

    /// An optional `attributes {name = value}`.
    pub(crate) fn attr_dict_with_keyword(&mut self) -> Check {
        match self.eat("attributes") {
            true if !self.at("{") => self.expected("'{' in attribute dictionary"),
            true => self.attr_dict(),
            false => Ok(()),
        }
    }

    /// Checks the properties among the attributes from `first` on, which a dictionary gave.
    /// MLIR 15 leaves that to the verifier.
    pub(super) fn check_inherent(&self, first: usize, at: Span) -> Check {
        if self.is_in(UNTIL_15) {
            return Ok(());
        }
        let form = self.op.form;
        let given = self.op.attributes.get(first..).unwrap_or_default();
        let declared = given
            .iter()
            .filter_map(|known| Some((&form.properties[form.property_slot(&known.0)?], known)));
        // MLIR goes through them in alphabetical order.
        let refused = declared
            .filter(|(property, known)| !(property.constraint.accepts)(&known.1))
            .min_by_key(|(property, _)| property.name);
        let Some((property, (_, value, span))) = refused else {
            return Ok(());
        };
        fail(self.in_custom_op(BadInherent {
            op: self.op.def.name,
            name: property.name,
            summary: property.constraint.summary,
            value: value.clone(),
            at,
            written: *span,
        }))
    }
}
