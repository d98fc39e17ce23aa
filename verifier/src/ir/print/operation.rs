//! Writes ops, regions and blocks.

use rustc_hash::FxHashMap;

use super::{Printer, Style};
use crate::ir::{Attr, Block, OPAQUE_PROPERTIES, OPERAND_SEGMENTS, Op, Region, Trait};

/// What the op around a region leaves to the region to show.
#[derive(Clone, Copy, Debug)]
pub struct RegionStyle {
    /// The arguments of the entry block.
    pub arguments: bool,
    /// The last op of the entry block. One that holds anything is shown in any case.
    pub terminator: bool,
}

impl RegionStyle {
    pub const FULL: Self = Self {
        arguments: true,
        terminator: true,
    };
    pub const BODY: Self = Self {
        arguments: false,
        terminator: true,
    };
    pub const BARE: Self = Self {
        arguments: false,
        terminator: false,
    };
}

/// A line this long hides what it is, so a message shows only the start of an op.
const LONGEST_SUMMARY: usize = 400;

impl<'m> Op<'m> {
    /// The op's generic form on one line, without its regions, for messages.
    pub fn summary(self) -> String {
        let mut printer = Printer::new(Some(self.module), Style::Generic);
        printer.names = super::names::Names::around(self);
        printer.result_names(self);
        printer.generic(self, false);
        printer
            .out
            .truncate(printer.out.floor_char_boundary(LONGEST_SUMMARY));
        printer.out
    }

    fn is_default(self, name: &str, value: &Attr) -> bool {
        let property = self
            .def()
            .property_index(name)
            .map(|at| &self.def().schema().properties[at]);
        property
            .and_then(|property| property.constraint.default)
            .is_some_and(|default| default() == *value)
    }

    /// The property, unless it is absent or has its default value.
    pub(super) fn shown_attribute(self, name: &str) -> Option<&'m Attr> {
        self.attribute(name)
            .filter(|value| !self.is_default(name, value))
    }
}

impl Printer<'_> {
    pub(super) fn operation(&mut self, op: Op) {
        self.result_names(op);
        self.op_without_results(op);
    }

    /// An op from its name on.
    pub fn op_without_results(&mut self, op: Op) {
        let compiled = op.def().compiled();
        let needs_generic_form = compiled
            .dialect
            .and_then(|dialect| dialect.needs_generic_form);
        if self.style == Style::Generic
            || compiled.elements.is_empty()
            || needs_generic_form.is_some_and(|needs| needs(op))
        {
            return self.generic(op, true);
        }
        let name = op.def().name;
        let is_short = !self.default_dialect.is_empty()
            && compiled
                .dialect
                .is_some_and(|dialect| dialect.name == self.default_dialect);
        let short = is_short.then(|| &name[self.default_dialect.len() + 1..]);
        self.text(short.filter(|short| !short.contains('.')).unwrap_or(name));
        (self.wants_space, self.follows_punctuation) = (true, false);
        self.run_whole(op, &compiled.elements);
    }

    fn result_names(&mut self, op: Op) {
        let mut rest = op.results();
        while let [first, others @ ..] = rest {
            let name = self.names.value(*first);
            let count = match name.strip_suffix("#0").filter(|_| !others.is_empty()) {
                Some(stem) => {
                    self.out.push_str(stem);
                    let is_member = |name: &str| name.contains('#') && !name.ends_with("#0");
                    let count = 1 + others
                        .iter()
                        .take_while(|&&other| is_member(self.names.value(other)))
                        .count();
                    self.show(format_args!(":{count}"));
                    count
                }
                None => {
                    self.out.push_str(name);
                    1
                }
            };
            rest = &rest[count..];
            self.text(if rest.is_empty() { " = " } else { ", " });
        }
    }

    fn generic(&mut self, op: Op, with_regions: bool) {
        self.string(op.name());
        self.text("(");
        self.values(op.operands());
        self.text(")");
        if !op.successors().is_empty() {
            self.text("[");
            self.separated(op.successors().iter().copied(), Self::successor);
            self.text("]");
        }
        self.properties(op);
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
        self.attributes(
            " ",
            op.attributes().filter(|(name, _)| !is_property(op, name)),
        );
        self.text(" : ");
        self.function_type(&op.operand_types(), &op.result_types());
    }

    fn properties(&mut self, op: Op) {
        if let Some(opaque) = op.attribute(OPAQUE_PROPERTIES) {
            self.text(" <");
            self.attr(opaque);
            return self.text(">");
        }
        let absent = op
            .def()
            .schema()
            .properties
            .iter()
            .filter(|property| op.attribute(property.name).is_none());
        let defaults: Vec<_> = absent
            .filter(|property| property.constraint.shows_default)
            .filter_map(|property| Some((property.name, property.constraint.default?())))
            .collect();
        let given = op.attributes().filter(|(name, _)| is_property(op, name));
        let mut all: Vec<_> = given
            .chain(defaults.iter().map(|(name, value)| (*name, value)))
            .collect();
        all.sort_unstable_by_key(|property| property.0);
        if !all.is_empty() {
            self.attributes(" <", all.into_iter());
            self.text(">");
        }
    }

    fn attributes<'a>(
        &mut self,
        opening: &str,
        entries: impl Iterator<Item = (&'a str, &'a Attr)>,
    ) {
        let mut entries = entries.peekable();
        if entries.peek().is_some() {
            self.text(opening);
            self.dictionary(entries);
        }
    }

    pub(super) fn remaining_attributes(&mut self, opening: &str, op: Op, elided: &[&str]) {
        let is_segments = |name: &str| name == OPERAND_SEGMENTS && op.has(Trait::AttrSizedOperands);
        let is_shown = |&(name, value): &(&str, &Attr)| {
            !elided.contains(&name) && !is_segments(name) && !op.is_default(name, value)
        };
        self.attributes(opening, op.attributes().filter(is_shown));
    }

    /// ` {name = value}`, without `elided`, the segment sizes and default values.
    pub fn attr_dict(&mut self, op: Op, elided: &[&str]) {
        self.remaining_attributes(" ", op, elided);
    }

    pub fn attr_dict_with_keyword(&mut self, op: Op, elided: &[&str]) {
        self.remaining_attributes(" attributes ", op, elided);
    }

    /// `{ ... }`.
    pub fn region(&mut self, region: Region, style: RegionStyle) {
        self.blocks(region, style, false);
        (self.wants_space, self.follows_punctuation) = (true, false);
    }

    fn blocks(&mut self, region: Region, style: RegionStyle, labels_empty_entry: bool) {
        let module = self.module();
        let blocks = module.blocks_in(region);
        let owner = blocks.first().and_then(|&block| module.owner_of(block));
        let inner = owner.map_or("", |owner| owner.def().compiled().default_dialect);
        // A generic op keeps the default dialect around it when it is read.
        let inner = if labels_empty_entry { "" } else { inner };
        let outer = std::mem::replace(&mut self.default_dialect, inner);
        let predecessors = if blocks.len() > 1 {
            self.predecessors(blocks)
        } else {
            FxHashMap::default()
        };
        self.text("{");
        for (at, &block) in blocks.iter().enumerate() {
            let is_empty = labels_empty_entry && module.op_ids(block).is_empty();
            if at > 0 || is_empty || style.arguments && !module.arguments(block).is_empty() {
                self.label(
                    block,
                    (at > 0).then(|| predecessors.get(&block).map_or(&[][..], Vec::as_slice)),
                );
            }
            let is_implied = |last: Op| {
                let is_empty = last.operands().is_empty()
                    && last.attributes().next().is_none()
                    && last.successors().is_empty();
                last.has(Trait::Terminator)
                    && is_empty
                    && last.blocks().all(|block| module.op_ids(block).is_empty())
            };
            let hidden = usize::from(
                at == 0 && !style.terminator && module.last_op(block).is_some_and(is_implied),
            );
            self.indented(|printer| {
                for op in module
                    .ops_in(block)
                    .take(module.op_ids(block).len() - hidden)
                {
                    printer.newline();
                    printer.operation(op);
                }
            });
        }
        self.newline();
        self.text("}");
        self.default_dialect = outer;
    }

    fn predecessors(&self, blocks: &[Block]) -> FxHashMap<Block, Vec<Block>> {
        let mut predecessors: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &block in blocks {
            for &successor in self.module().last_op(block).map_or(&[][..], Op::successors) {
                predecessors.entry(successor).or_default().push(block);
            }
        }
        predecessors
    }

    fn label(&mut self, block: Block, predecessors: Option<&[Block]>) {
        self.newline();
        self.successor(block);
        if let arguments @ [_, ..] = self.module().arguments(block) {
            self.text("(");
            self.separated(arguments.iter().copied(), Self::typed_value);
            self.text(")");
        }
        self.text(":");
        match predecessors {
            None => return,
            Some([]) => self.text("  // no predecessors"),
            Some([_]) => self.text("  // pred: "),
            Some(several) => self.show(format_args!("  // {} preds: ", several.len())),
        }
        self.separated(
            predecessors.unwrap_or_default().iter().copied(),
            Self::successor,
        );
    }
}

fn is_property(op: Op, name: &str) -> bool {
    name == OPAQUE_PROPERTIES
        || op.def().property_index(name).is_some()
        || name == OPERAND_SEGMENTS && op.has(Trait::AttrSizedOperands)
}
