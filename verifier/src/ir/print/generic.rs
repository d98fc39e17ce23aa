//! Writes an op's generic form.

use super::names::Names;
use super::{Context, Printer, RegionStyle, Style};
use crate::ir::definition::OPAQUE_PROPERTIES;
use crate::ir::parse::LEGACY_SEGMENTS;
use crate::ir::{Attr, AttrKind, OPERAND_SEGMENTS, Op, SINCE_20, Trait, Type};

type Named<'m> = Vec<(&'m str, Attr)>;

/// A line this long hides what it is, so a message shows only the start of an op.
const LONGEST_SUMMARY: usize = 400;

impl<'m> Op<'m> {
    /// The op's generic form on one line, without its regions, for messages.
    pub fn summary(self) -> String {
        let names = Names::around(self);
        let mut printer = Printer::new(Context {
            module: Some(self.module),
            style: Style::Generic,
            names: &names,
            ..Context::BARE
        });
        printer.result_names(self);
        printer.generic(self, false);
        printer.out[..printer.out.floor_char_boundary(LONGEST_SUMMARY)].to_owned()
    }

    /// What its version writes between `<{` and `}>`.
    fn written_properties(self) -> Named<'m> {
        let form = self.form();
        let mut written = Named::new();
        for (slot, property) in form.properties.iter().enumerate() {
            let default = form.defaults[slot]
                .as_ref()
                .filter(|_| self.is_in(SINCE_20));
            let value =
                (self.property_at(slot)).or(default.filter(|_| property.constraint.shows_default));
            if let Some(value) = value.filter(|_| self.is_in(property.versions)) {
                written.extend(match self.def().dialect.downgrade {
                    Some(downgrade) => downgrade(self, property.name, value),
                    None => Some((property.name, value.clone())),
                });
            }
        }
        written.extend(self.written_segments());
        let undeclared = self
            .attribute(OPAQUE_PROPERTIES)
            .and_then(Attr::as_dictionary);
        written.extend(
            (undeclared.into_iter().flatten()).map(|(name, value)| (&**name, value.clone())),
        );
        written
    }

    fn written_segments(self) -> Option<(&'m str, Attr)> {
        let sizes = self.segment_sizes().filter(|_| self.form().has_segments)?;
        let sizes: Vec<_> = (self.def().schema().operands.iter().zip(sizes))
            .filter_map(|(field, &size)| self.is_in(field.versions).then_some(size))
            .collect();
        Some(if self.is_in(SINCE_20) {
            (
                OPERAND_SEGMENTS,
                Attr::new(AttrKind::DenseArray(Type::I32, sizes)),
            )
        } else {
            let ty = Type::vector(&[sizes.len() as i64], Type::I32);
            (LEGACY_SEGMENTS, Attr::dense(ty, &sizes))
        })
    }

    /// The attributes that are not properties in its version.
    fn written_attributes(self) -> Named<'m> {
        let is_property = |name: &str| {
            name == OPAQUE_PROPERTIES
                || self.form().property_slot(name).is_some()
                || name == OPERAND_SEGMENTS && self.has(Trait::AttrSizedOperands)
        };
        let others = self.attributes().filter(|(name, _)| !is_property(name));
        others.map(|(name, value)| (name, value.clone())).collect()
    }
}

impl Printer<'_> {
    pub(super) fn generic(&mut self, op: Op, with_regions: bool) {
        self.string(op.name());
        self.text("(");
        self.values(op.operands());
        self.text(")");
        if !op.successors().is_empty() {
            self.text("[");
            self.separated(op.successors().iter().copied(), Self::successor);
            self.text("]");
        }
        let mut attributes = op.written_attributes();
        let properties = op.written_properties();
        if let Some(opaque) = op
            .attribute(OPAQUE_PROPERTIES)
            .filter(|_| op.is_unregistered())
        {
            self.text(" <");
            self.attr(opaque);
            self.text(">");
        } else if !op.is_in(SINCE_20) {
            attributes.extend(properties);
        } else if !properties.is_empty() {
            self.sorted_attributes(" <", properties);
            self.text(">");
        }
        if !op.regions().is_empty() {
            self.text(" (");
            self.separated(op.regions(), |printer, &region| {
                if with_regions {
                    printer.blocks(region, RegionStyle::FULL, true)
                } else {
                    printer.text("{...}")
                }
            });
            self.text(")");
        }
        self.sorted_attributes(" ", attributes);
        self.text(" : ");
        self.function_type(&op.operand_types(), &op.result_types());
    }

    fn sorted_attributes(&mut self, opening: &str, mut entries: Named) {
        entries.sort_unstable_by_key(|entry| entry.0);
        self.attributes(opening, entries.iter().map(|(name, value)| (*name, value)));
    }
}
