//! Writes an op's custom form by following its format, with MLIR's rules for spaces.

use super::{Printer, RegionStyle};
use crate::ir::format::Element;
use crate::ir::{Arity, AttrKind, AttrSyntax, Blocks, EnumSyntax, Op, Region};

fn regions(op: Op<'_>, index: usize) -> &[Region] {
    let is_variadic = op.def().regions[index].blocks == Blocks::VariadicOfOne;
    if is_variadic {
        &op.regions()[index..]
    } else {
        &op.regions()[index..=index]
    }
}

/// Whether the op has what `element` stands for.
fn is_present(op: Op, element: &Element) -> bool {
    match element {
        &Element::Operands(slot) | &Element::Types(slot) => !op.slot_values(slot).is_empty(),
        &Element::Property { index, .. } => (op.property_at(index))
            .is_some_and(|value| op.form().defaults[index].as_ref() != Some(value)),
        &Element::Region(index) => regions(op, index)
            .iter()
            .any(|&region| op.module.entry_block(region).is_some()),
        &Element::Successor(index) => index < op.successors().len(),
        Element::Custom {
            arguments: inner, ..
        }
        | Element::Optional { then: inner, .. } => {
            inner.iter().any(|element| is_present(op, element))
        }
        Element::Clauses(clauses) => clauses
            .iter()
            .flatten()
            .any(|element| is_present(op, element)),
        Element::Literal(_)
        | Element::Space(_)
        | Element::FunctionType(..)
        | Element::AttrDict { .. } => false,
    }
}

impl Printer<'_> {
    /// Writes what `format` describes, as a part of a custom directive.
    pub fn run_format(&mut self, op: Op, format: &'static str) {
        let last = self.out.as_bytes().last().copied().unwrap_or(b' ');
        (self.wants_space, self.follows_punctuation) =
            (!b" <({[".contains(&last), b",:=>)]}".contains(&last));
        self.run(op, op.form().fragment(op.def(), format));
    }

    pub(super) fn run_whole(&mut self, op: Op, elements: &[Element]) {
        match elements {
            [
                Element::Custom {
                    directive, names, ..
                },
                rest @ ..,
            ] => {
                (directive.print)(self, op, names);
                (self.wants_space, self.follows_punctuation) = (true, false);
                self.run(op, rest);
            }
            _ => self.run(op, elements),
        }
    }

    fn run(&mut self, op: Op, elements: &[Element]) {
        for element in elements {
            match element {
                Element::Literal(text) => self.literal(text),
                Element::Space(text) => {
                    if *text == "\n" {
                        self.newline()
                    } else {
                        self.text(text)
                    }
                    (self.wants_space, self.follows_punctuation) = (false, text.is_empty());
                }
                &Element::AttrDict { keyword } => {
                    self.remaining_attributes(
                        if keyword { " attributes " } else { " " },
                        op,
                        &op.form().shown,
                    );
                    self.follows_punctuation = false;
                }
                Element::Optional {
                    then,
                    anchor,
                    otherwise,
                } => self.run(
                    op,
                    if is_present(op, &then[*anchor]) {
                        then
                    } else {
                        otherwise
                    },
                ),
                Element::Clauses(clauses) => {
                    for clause in clauses
                        .iter()
                        .filter(|clause| clause.iter().any(|element| is_present(op, element)))
                    {
                        (self.wants_space, self.follows_punctuation) = (true, false);
                        self.run(op, clause);
                    }
                }
                _ => self.spaced(op, element),
            }
        }
    }

    fn literal(&mut self, text: &str) {
        let is_tight = match text.as_bytes() {
            [single] if self.follows_punctuation => b">)}],".contains(single),
            [single] => b"<>(){}[],".contains(single),
            _ => false,
        };
        if self.wants_space && !is_tight {
            self.out.push(' ');
        }
        self.text(text);
        self.wants_space = !matches!(text, "<" | "(" | "{" | "[");
        self.follows_punctuation = !text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    }

    /// Writes a field after a space, or neither if the field is empty.
    fn spaced(&mut self, op: Op, element: &Element) {
        let before = self.out.len();
        if self.wants_space || !self.follows_punctuation && !self.out.ends_with(' ') {
            self.out.push(' ');
        }
        let start = self.position();
        self.field(op, element);
        if self.position() == start {
            self.out.truncate(before);
        }
        (self.wants_space, self.follows_punctuation) = (true, false);
    }

    fn field(&mut self, op: Op, element: &Element) {
        match element {
            &Element::Operands(slot) => self.values(op.slot_values(slot)),
            &Element::Types(slot) => self.types_of(op.slot_values(slot)),
            &Element::FunctionType(inputs, results) => {
                self.function_type(
                    &op.module.types(op.slot_values(inputs)),
                    &op.module.types(op.slot_values(results)),
                );
            }
            &Element::Property { index, qualified } => self.property_value(op, index, qualified),
            &Element::Region(index) => {
                let style = RegionStyle {
                    arguments: true,
                    terminator: op.form().implicit_terminator.is_none(),
                };
                self.separated(regions(op, index), |printer, &region| {
                    printer.region(region, style)
                });
            }
            &Element::Successor(index) => {
                let count = if op.def().successors[index].1 == Arity::One {
                    1
                } else {
                    usize::MAX
                };
                self.separated(
                    op.successors().iter().skip(index).take(count).copied(),
                    Self::successor,
                );
            }
            Element::Custom {
                directive, names, ..
            } => (directive.print)(self, op, names),
            _ => self.run(op, std::slice::from_ref(element)),
        }
    }

    /// Writes a property as `$name` in a format does.
    pub(crate) fn property(&mut self, op: Op, name: &str) {
        let index = op
            .def()
            .schema()
            .property_slot(name)
            .expect("the op declares this property");
        self.property_value(op, index, false);
    }

    fn property_value(&mut self, op: Op, slot: usize, qualified: bool) {
        let form = op.form();
        let Some(value) = op.property_at(slot).or(form.defaults[slot].as_ref()) else {
            return;
        };
        match (form.properties[slot].constraint.syntax, value.kind()) {
            (AttrSyntax::Unit, _) => {}
            (AttrSyntax::Number(_), _) => self.attr_without_type(value),
            (AttrSyntax::SymbolName, AttrKind::String(name)) => self.symbol_name(name),
            (AttrSyntax::Enum(def), _) if !qualified || def.syntax == EnumSyntax::Integer => {
                self.stripped_enum(def, def.value_in(value).unwrap_or_default());
            }
            (AttrSyntax::DenseArray(element), AttrKind::DenseArray(_, values)) if !qualified => {
                self.text("[");
                self.separated(values, |printer, &bits| printer.element(bits, element));
                self.text("]");
            }
            (AttrSyntax::Parametric(known), AttrKind::Dialect(_, parameters)) if !qualified => {
                (known.print)(self, parameters)
            }
            _ => self.attr(value),
        }
    }
}
