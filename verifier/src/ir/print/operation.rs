//! Writes ops, regions and blocks.

use rustc_hash::FxHashMap;

use super::{Printer, Style};
use crate::diag::Span;
use crate::ir::definition::OPAQUE_PROPERTIES;
use crate::ir::{Attr, Block, OPERAND_SEGMENTS, Op, Region, Trait, Value};

/// What the op around a region leaves to the region to show.
#[derive(Clone, Copy, Debug)]
pub struct RegionStyle {
    /// The arguments of the entry block.
    pub arguments: bool,
    /// The last op of the entry block. One that holds anything is shown in any case.
    pub terminator: bool,
}

impl RegionStyle {
    /// Everything.
    pub const FULL: Self = Self {
        arguments: true,
        terminator: true,
    };
    /// No arguments.
    pub const BODY: Self = Self {
        arguments: false,
        terminator: true,
    };
    /// No arguments, and no terminator.
    pub const BARE: Self = Self {
        arguments: false,
        terminator: false,
    };
}

impl Op<'_> {
    fn is_default(self, name: &str, value: &Attr) -> bool {
        let form = self.form();
        (form.property_slot(name)).is_some_and(|slot| form.defaults[slot].as_ref() == Some(value))
    }

    /// Whether its custom form says all that there is to say.
    fn has_custom_form(self) -> bool {
        !self.form().elements.is_empty()
            && (self.discardable().first()).is_none_or(|first| first.0 != OPAQUE_PROPERTIES)
            && !(self.def().dialect.needs_generic_form).is_some_and(|needs| needs(self))
    }
}

impl Printer<'_> {
    pub(super) fn operation(&mut self, op: Op) {
        if self.found_aliases.is_some() {
            return self.find_aliases(op);
        }
        self.result_names(op);
        self.op_without_results(op);
        self.location(op.location(), op.span());
    }

    /// The location of a block's argument, if locations are written.
    pub(crate) fn argument_location(&mut self, argument: Value) {
        let module = self.module();
        self.location(
            module.argument_locations.get(&argument),
            module.value_span(argument),
        );
    }

    fn location(&mut self, given: Option<&Attr>, written: Span) {
        let Some(sources) = self.context.sources else {
            return;
        };
        self.text(" ");
        match (given, sources.locate(written)) {
            (Some(location), _) => self.attr(location),
            (None, Some(at)) => {
                self.text("loc(");
                self.string(sources.name(at.file));
                self.show(format_args!(":{}:{})", at.line, at.column));
            }
            (None, None) => self.text("loc(unknown)"),
        }
    }

    /// An op from its name on.
    pub(crate) fn op_without_results(&mut self, op: Op) {
        if self.context.style == Style::Generic || !op.has_custom_form() {
            return self.generic(op, true);
        }
        let def = op.def();
        let name = def.name_in(op.module.version);
        let is_short = def.dialect.name == self.default_dialect;
        let short = is_short.then(|| &name[def.dialect.name.len() + 1..]);
        self.text(short.filter(|short| !short.contains('.')).unwrap_or(name));
        self.wants_space = true;
        self.follows_punctuation = false;
        self.run_whole(op, &op.form().elements);
    }

    pub(super) fn result_names(&mut self, op: Op) {
        let mut rest = op.results();
        while let [first, others @ ..] = rest {
            let name = self.context.names.value(*first);
            let count = match name.strip_suffix("#0").filter(|_| !others.is_empty()) {
                Some(stem) => {
                    self.out.push_str(stem);
                    let is_member = |name: &str| name.contains('#') && !name.ends_with("#0");
                    let count = 1 + others
                        .iter()
                        .take_while(|&&other| is_member(self.context.names.value(other)))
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

    pub(super) fn attributes<'a>(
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
        if op.property_slots().is_empty() && op.discardable().is_empty() {
            return;
        }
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

    pub(crate) fn attr_dict_with_keyword(&mut self, op: Op, elided: &[&str]) {
        self.remaining_attributes(" attributes ", op, elided);
    }

    /// `{ ... }`.
    pub fn region(&mut self, region: Region, style: RegionStyle) {
        self.blocks(region, style, false);
        (self.wants_space, self.follows_punctuation) = (true, false);
    }

    pub(super) fn blocks(&mut self, region: Region, style: RegionStyle, labels_empty_entry: bool) {
        let module = self.module();
        let blocks = module.blocks_in(region);
        let owner = blocks.first().and_then(|&block| module.owner_of(block));
        let inner = owner.map_or("", |owner| owner.form().default_dialect);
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
                    && last.successors().is_empty()
                    && (self.context.sources.is_none() || last.location().is_none());
                last.has(Trait::Terminator)
                    && is_empty
                    && last.blocks().all(|block| module.op_ids(block).is_empty())
            };
            let hidden = usize::from(
                at == 0 && !style.terminator && module.last_op(block).is_some_and(is_implied),
            );
            let ops = module.op_ids(block);
            self.indented(|printer| printer.lines(&ops[..ops.len() - hidden]));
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
            self.separated(arguments, |printer, &argument| {
                printer.typed_value(argument);
                printer.argument_location(argument);
            });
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
