//! Reads an op's generic form: `"name"(operands)[successors] <properties> (regions) {attributes} : type`.

use std::borrow::Cow;

use super::errors::*;
use super::{Parser, lexer};
use crate::diag::Span;
use crate::ir::constraints::is_dense_array_of;
use crate::ir::definition::{OPAQUE_PROPERTIES, UNREGISTERED};
use crate::ir::view::segment;
use crate::ir::{
    Attr, AttrKind, Check, LEGACY, OPERAND_SEGMENTS, SINCE_20, Trait, Type, fail, require,
};

/// MLIR 15's name for the segment sizes.
pub(in crate::ir) const LEGACY_SEGMENTS: &str = "operand_segment_sizes";

impl Parser<'_> {
    fn generic_name(&mut self) -> Check {
        let at = self.span();
        let token = self.advance();
        let name = if token.contains('\\') {
            lexer::unquote(token).into()
        } else {
            Cow::Borrowed(&token[1..token.len() - 1])
        };
        require(!name.is_empty() && !name.contains('\0'), || BadOpName {
            problem: if name.is_empty() {
                "empty operation name is invalid"
            } else {
                "null character not allowed in operation name"
            },
            at,
        })?;
        let def = self.op_named(&name);
        let is_allowed = def.is_some()
            || self.options.allow_unregistered
            || name.starts_with("test.")
            || self.options.registry.dialect_of(&name).is_some();
        require(is_allowed, || UnregisteredOp { at })?;
        self.op.name = name;
        self.op.begin(def.unwrap_or(&UNREGISTERED), self.version());
        Ok(())
    }

    pub(super) fn generic_form(&mut self) -> Check {
        self.generic_name()?;
        let def = self.op.def;
        self.expect_as("(", "'(' to start operand list")?;
        self.operand_list(self.op.form.all_operands())?;
        self.expect_as(")", "')' to end operand list")?;
        if self.at("[") {
            let may_branch = def.has(Trait::Terminator) || *def == UNREGISTERED;
            require(may_branch, || SuccessorsInNonTerminator { at: self.span() })?;
            self.advance();
            self.op.successors = self.separated(Self::successor)?;
            self.expect_as("]", "',' or ']'")?;
        }
        let mut properties = None;
        if self.is_in(SINCE_20) && self.eat("<") {
            let start = self.span();
            properties = Some((self.attr()?, self.since(start)));
            self.expect_as(">", "'>' to close properties")?;
        }
        if self.eat("(") {
            self.op.regions = self.separated(|parser| parser.region(&[]))?;
            self.expect_as(")", "')' to end region list")?;
        }
        self.attr_dict()?;
        self.generic_type()?;
        let has_properties = properties.is_some();
        if let Some((properties, written)) = properties
            && let Err(problem) = self.set_properties(&properties, written)
        {
            return fail(BadProperties {
                properties,
                op: def.name,
                problem,
                at: self.op.span,
                written,
            });
        }
        self.upgrade();
        if !has_properties {
            self.check_inherent(0, self.op.span)?;
        }
        if def.has(Trait::AttrSizedOperands) {
            self.generic_segments();
        }
        Ok(())
    }

    fn generic_type(&mut self) -> Check {
        self.expect_as(":", "':' followed by operation type")?;
        let at = self.span();
        let (inputs, results) = if self.at("(") {
            self.signature()?
        } else {
            let Some((inputs, results)) = self.ty()?.signature() else {
                return fail(NotAFunctionType { at });
            };
            (inputs.to_vec(), results.to_vec())
        };
        let all = self.op.form.all_operands();
        let wanted = self.op.groups[all].uses.len();
        let found = inputs.len();
        require(wanted == found, || OperandTypeCount {
            wanted,
            plural: if wanted == 1 { "" } else { "s" },
            found,
            at: self.since(at),
        })?;
        self.op.groups[all].types = inputs;
        self.op.groups[all + 1].types = results;
        Ok(())
    }

    pub(super) fn upgrade(&mut self) {
        if let Some(upgrade) = self.op.def.dialect.upgrade {
            upgrade(self);
        }
    }

    /// Takes what `<{...}>` holds. MLIR drops a name that the op does not declare. Here it is kept,
    /// since a dialect may declare only a part of an op.
    fn set_properties(&mut self, properties: &Attr, written: Span) -> Result<(), String> {
        let form = self.op.form;
        if *self.op.def == UNREGISTERED {
            self.set_at(OPAQUE_PROPERTIES, properties.clone(), written);
            return Ok(());
        }
        let entries =
            (properties.as_dictionary()).ok_or("expected DictionaryAttr to set properties")?;
        let has_any = form.properties.iter().any(|it| self.is_in(it.versions));
        if !has_any && !form.has_segments && self.op.def.dialect.declares_everything() {
            return Err("this operation does not support properties".to_owned());
        }
        let is_of_class = |slot: usize, value| form.properties[slot].constraint.is_of_class(value);
        let mut undeclared = Vec::new();
        for (name, value) in entries {
            if let Some(slot) = form.property_slot(name) {
                if !is_of_class(slot, value) {
                    return Err(format!(
                        "Invalid attribute `{name}` in property conversion: {value}"
                    ));
                }
                self.set_at(form.properties[slot].name, value.clone(), written);
            } else if form.has_segments && (name == OPERAND_SEGMENTS || name == LEGACY_SEGMENTS) {
                self.check_segment_property(value)?;
                self.set_at(OPERAND_SEGMENTS, value.clone(), written);
            } else {
                undeclared.push((name.clone(), value.clone()));
            }
        }
        if !undeclared.is_empty() {
            self.set(OPAQUE_PROPERTIES, Attr::dictionary(undeclared));
        }
        // A property of the wrong class in the trailing dictionary counts as absent.
        self.op.attributes.retain(|(name, value, _)| {
            let slot = form.property_slot(name);
            slot.is_none_or(|slot| form.properties[slot].constraint.is_of_class(value))
        });
        Ok(())
    }

    /// How many operand fields the version has.
    fn segment_count(&self) -> usize {
        let fields = self.op.def.schema().operands.iter();
        fields.filter(|field| self.is_in(field.versions)).count()
    }

    fn check_segment_property(&self, value: &Attr) -> Result<(), String> {
        let sizes = (value.as_dense_array())
            .filter(|_| is_dense_array_of(value, Type::I32))
            .ok_or("expected DenseI32ArrayAttr for key `value`")?;
        match (sizes.len(), self.segment_count()) {
            (found, wanted) if found == wanted => Ok(()),
            (found, wanted) => Err(format!(
                "size mismatch in attribute conversion: {found} vs {wanted}"
            )),
        }
    }

    /// The segment sizes that are written, if there is one for each field of the version.
    pub(super) fn written_segments(&self, given: &Attr) -> Option<Vec<i64>> {
        let count = self.segment_count();
        match given.kind() {
            AttrKind::DenseArray(element, sizes)
                if *element == Type::I32 && sizes.len() == count =>
            {
                Some(sizes.clone())
            }
            AttrKind::DenseElements(ty, _)
                if self.is_in(LEGACY)
                    && ty.shape() == [count as i64]
                    && ty.element() == Type::I32 =>
            {
                (0..count).map(|at| given.element_bits(at)).collect()
            }
            _ => None,
        }
    }

    /// Stores one size for each field of the version, and 0 for those of other versions.
    pub(super) fn set_segments(&mut self, sizes: impl IntoIterator<Item = i64>) {
        let mut sizes = sizes.into_iter();
        let all = self.op.def.schema().operands.iter().map(|field| {
            let size = self.is_in(field.versions).then(|| sizes.next());
            size.flatten().unwrap_or(0)
        });
        let all = Attr::new(AttrKind::DenseArray(Type::I32, all.collect()));
        self.set(OPERAND_SEGMENTS, all);
    }

    /// Sizes that do not fit count as zeros.
    fn generic_segments(&mut self) {
        if self.op.form.has_segments {
            let given =
                (self.remove(LEGACY_SEGMENTS)).or_else(|| self.get(OPERAND_SEGMENTS).cloned());
            let sizes = given.and_then(|given| self.written_segments(&given));
            return self.set_segments(sizes.unwrap_or_default());
        }
        let mut fields = self.op.def.schema().operands.clone();
        fields.retain(|field| self.is_in(field.versions));
        let count = self.op.groups[self.op.form.all_operands()].uses.len();
        self.set_segments((0..fields.len()).map(|at| segment(&fields, at, count).len() as i64));
    }
}
