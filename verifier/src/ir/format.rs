//! Compiles an op's format, in the notation of MLIR's `assemblyFormat`, for the parser and printer.
//!
//! A malformed format is a mistake in a declaration, so it panics; a test compiles every one.

use std::sync::{PoisonError, RwLock};

use super::{Arity, Blocks, Dialect, Directive, OpDef, Trait};
use crate::dialects::{DIALECTS, shared};

/// A group of values: an op's operand fields come first, then its result fields, then these two.
pub(super) type Slot = usize;

#[derive(Clone)]
pub(super) enum Element {
    Literal(&'static str),
    /// Only steers the printer: nothing, a space, or `\n`.
    Space(&'static str),
    Operands(Slot),
    Types(Slot),
    FunctionType(Slot, Slot),
    Property {
        index: usize,
        qualified: bool,
    },
    Region(usize),
    Successor(usize),
    AttrDict {
        keyword: bool,
    },
    Optional {
        then: Vec<Element>,
        anchor: usize,
        otherwise: Vec<Element>,
    },
    /// Clauses in any order, each of which starts with its keyword.
    Clauses(Vec<Vec<Element>>),
    Custom {
        directive: &'static Directive,
        names: Vec<&'static str>,
        arguments: Vec<Element>,
    },
}

/// What is worked out once for each op that is read, printed or verified.
pub(super) struct Compiled {
    pub elements: Vec<Element>,
    /// The properties that the format shows outside `attr-dict`.
    pub shown: Vec<&'static str>,
    /// The target and the source of each relation; a property has no slot.
    pub relations: Vec<(Option<Slot>, Option<Slot>)>,
    pub dialect: Option<&'static Dialect>,
    pub default_dialect: &'static str,
    pub has_segments: bool,
    /// For regions, results, successors and operands: how many it needs, and whether it takes more.
    pub counts: [(usize, bool); 4],
    /// The parts of custom syntax that have been compiled.
    fragments: RwLock<Vec<(&'static str, &'static [Element])>>,
}

fn bounds(are_single: impl Iterator<Item = bool>) -> (usize, bool) {
    are_single.fold((0, false), |(least, is_open), is_single| {
        (least + usize::from(is_single), is_open || !is_single)
    })
}

impl OpDef {
    #[inline]
    pub(super) fn compiled(&self) -> &Compiled {
        self.schema()
            .compiled
            .get_or_init(|| self.compile_declaration())
    }

    fn compile_declaration(&self) -> Compiled {
        let mut compiler = Compiler {
            def: self,
            rest: self.format,
            shown: Vec::new(),
        };
        let slots = |target, source| (self.slot(target), self.slot(source));
        Compiled {
            elements: compiler.whole(),
            shown: compiler.shown,
            relations: self
                .relations
                .iter()
                .map(|it| slots(it.target, it.source))
                .collect(),
            dialect: Dialect::of(self.name),
            default_dialect: (self.traits.iter())
                .find_map(|it| {
                    if let Trait::DefaultDialect(name) = it {
                        Some(*name)
                    } else {
                        None
                    }
                })
                .unwrap_or(""),
            has_segments: self.has(Trait::AttrSizedOperands),
            counts: [
                bounds(
                    self.regions
                        .iter()
                        .map(|region| region.blocks != Blocks::VariadicOfOne),
                ),
                bounds(self.results.iter().map(|field| field.arity == Arity::One)),
                bounds(
                    self.successors
                        .iter()
                        .map(|successor| successor.1 == Arity::One),
                ),
                bounds(
                    self.schema()
                        .operands
                        .iter()
                        .map(|field| field.arity == Arity::One),
                ),
            ],
            fragments: RwLock::default(),
        }
    }

    /// A part of a custom syntax, which is compiled once.
    pub(super) fn compile(&self, format: &'static str) -> &'static [Element] {
        let fragments = &self.compiled().fragments;
        if let Some(known) = fragments
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .find(|known| known.0 == format)
        {
            return known.1;
        }
        let elements = Compiler {
            def: self,
            rest: format,
            shown: Vec::new(),
        }
        .whole()
        .leak();
        fragments
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .push((format, elements));
        elements
    }

    pub(super) fn slot(&self, name: &str) -> Option<Slot> {
        let mut fields = self.schema().operands.iter().chain(self.results);
        fields.position(|field| field.name == name)
    }

    pub(super) fn slot_field(&self, slot: Slot) -> Option<&super::Field> {
        let operands = &self.schema().operands;
        operands
            .get(slot)
            .or_else(|| self.results.get(slot - operands.len()))
    }

    pub(super) fn slot_arity(&self, slot: Slot) -> Arity {
        self.slot_field(slot)
            .map_or(Arity::Variadic, |field| field.arity)
    }

    pub(super) fn all_operands(&self) -> Slot {
        self.schema().operands.len() + self.results.len()
    }

    pub(super) fn all_results(&self) -> Slot {
        self.all_operands() + 1
    }

    pub(super) fn property_index(&self, name: &str) -> Option<usize> {
        self.schema()
            .properties
            .iter()
            .position(|property| property.name == name)
    }

    pub(super) fn implicit_terminator(&self) -> Option<&'static str> {
        self.traits.iter().find_map(|it| match it {
            Trait::ImplicitTerminator(name) => Some(*name),
            _ => None,
        })
    }
}

struct Compiler<'d> {
    def: &'d OpDef,
    rest: &'static str,
    shown: Vec<&'static str>,
}

impl Compiler<'_> {
    fn malformed(&self, problem: &str) -> ! {
        panic!(
            "the format of {} has {problem} before `{}`",
            self.def.name, self.rest
        )
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn expect(&mut self, text: &str) {
        if !self.eat(text) {
            self.malformed(&format!("no `{text}`"));
        }
    }

    fn word(&mut self) -> &'static str {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
        let word;
        (word, self.rest) = rest.split_at(end.unwrap_or(rest.len()));
        word
    }

    fn whole(&mut self) -> Vec<Element> {
        let (elements, _) = self.sequence();
        if !self.rest.is_empty() {
            self.malformed("stray text");
        }
        elements
    }

    /// Elements up to a `)` or a `|`, and which of them is marked `^`.
    fn sequence(&mut self) -> (Vec<Element>, Option<usize>) {
        let (mut elements, mut anchor) = (Vec::new(), None);
        while self.eat("") && !self.rest.is_empty() && !self.rest.starts_with([')', '|']) {
            elements.push(self.element());
            if self.eat("^") {
                anchor = Some(elements.len() - 1);
            }
        }
        (elements, anchor)
    }

    fn element(&mut self) -> Element {
        if self.eat("`") {
            let Some((text, rest)) = self.rest.split_once('`') else {
                self.malformed("an open quote")
            };
            self.rest = rest;
            return match text {
                "" | " " | "\n" => Element::Space(text),
                "\\n" => Element::Space("\n"),
                _ => Element::Literal(text),
            };
        }
        if self.eat("$") {
            let name = self.word();
            return self.variable(name);
        }
        if self.eat("(") {
            return self.optional();
        }
        let word = self.word();
        self.directive(word)
    }

    fn directive(&mut self, word: &str) -> Element {
        match word {
            "attr-dict" => Element::AttrDict { keyword: false },
            "attr-dict-with-keyword" => Element::AttrDict { keyword: true },
            "operands" => Element::Operands(self.def.all_operands()),
            "results" => Element::Operands(self.def.all_results()),
            "regions" => Element::Region(0),
            "successors" => Element::Successor(0),
            "custom" => self.custom(),
            "clauses" => self.shared_clauses(),
            "oilist" => self.oilist(),
            _ => match (word, &self.arguments().1[..]) {
                ("type", [Element::Operands(slot)]) => Element::Types(*slot),
                ("functional-type", [Element::Operands(inputs), Element::Operands(results)]) => {
                    Element::FunctionType(*inputs, *results)
                }
                ("qualified", &[Element::Property { index, .. }]) => Element::Property {
                    index,
                    qualified: true,
                },
                ("qualified" | "ref", [inner]) => inner.clone(),
                _ => self.malformed("an unknown directive"),
            },
        }
    }

    fn variable(&mut self, name: &'static str) -> Element {
        let def = self.def;
        if let Some(index) = def.property_index(name) {
            self.shown.push(name);
            return Element::Property {
                index,
                qualified: false,
            };
        }
        let region = || def.regions.iter().position(|region| region.name == name);
        let successor = || {
            def.successors
                .iter()
                .position(|successor| successor.0 == name)
        };
        (def.slot(name).map(Element::Operands))
            .or_else(|| region().map(Element::Region))
            .or_else(|| successor().map(Element::Successor))
            .unwrap_or_else(|| self.malformed("an unknown field"))
    }

    fn optional(&mut self) -> Element {
        let (then, anchor) = self.sequence();
        self.expect(")");
        let mut otherwise = Vec::new();
        if self.eat(":") {
            self.expect("(");
            otherwise = self.sequence().0;
            self.expect(")");
        }
        self.expect("?");
        let anchor = anchor.unwrap_or_else(|| self.malformed("a group without `^`"));
        Element::Optional {
            then,
            anchor,
            otherwise,
        }
    }

    fn oilist(&mut self) -> Element {
        self.expect("(");
        let clauses = self.alternatives();
        self.expect(")");
        Element::Clauses(clauses)
    }

    fn alternatives(&mut self) -> Vec<Vec<Element>> {
        let mut clauses = Vec::new();
        loop {
            match self.sequence().0 {
                elements if matches!(elements[..], [Element::Literal(_), ..]) => {
                    clauses.push(elements)
                }
                elements => match &elements[..] {
                    [Element::Clauses(shared)] => clauses.extend(shared.iter().cloned()),
                    _ => self.malformed("a clause without a keyword"),
                },
            }
            if !self.eat("|") {
                return clauses;
            }
        }
    }

    fn shared_clauses(&mut self) -> Element {
        let (rest, mut clauses) = (self.rest, Vec::new());
        for clause in self
            .def
            .clauses
            .iter()
            .filter(|clause| !clause.format.is_empty())
        {
            self.rest = clause.format;
            clauses.extend(self.alternatives());
        }
        self.rest = rest;
        Element::Clauses(clauses)
    }

    /// A parenthesised list, and the field that each item names.
    fn arguments(&mut self) -> (Vec<&'static str>, Vec<Element>) {
        let (mut names, mut elements) = (Vec::new(), Vec::new());
        self.expect("(");
        while !self.eat(")") {
            let before = self.rest;
            elements.push(self.element());
            let text = before[..before.len() - self.rest.len()]
                .trim_end()
                .trim_end_matches(')');
            names.push(text.rsplit(['$', '(']).next().unwrap_or(text));
            self.eat(",");
        }
        (names, elements)
    }

    fn custom(&mut self) -> Element {
        self.expect("<");
        let name = self.word();
        self.expect(">");
        let dialects = Dialect::of(self.def.name)
            .into_iter()
            .chain(DIALECTS.iter().copied());
        let mut known = dialects
            .flat_map(|dialect| dialect.directives)
            .chain(shared::DIRECTIVES);
        let directive = known
            .find(|it| it.name == name)
            .unwrap_or_else(|| self.malformed("an unknown custom directive"));
        let (names, arguments) = self.arguments();
        Element::Custom {
            directive,
            names,
            arguments,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_compiles_and_every_relation_names_fields() {
        for def in DIALECTS.iter().flat_map(|dialect| dialect.all_ops()) {
            assert_eq!(
                def.compiled().elements.is_empty(),
                def.format.is_empty(),
                "{}",
                def.name
            );
            for name in def.relations.iter().flat_map(|it| [it.target, it.source]) {
                assert!(
                    def.slot(name).or(def.property_index(name)).is_some(),
                    "{} has no {name}",
                    def.name
                );
            }
        }
    }
}
