//! Compiles an op's format, in the notation of MLIR's `assemblyFormat`, for the parser and printer.
//!
//! A malformed format is a mistake in a declaration, so it panics; a test compiles every one.

use std::sync::OnceLock;

use super::schema::{Form, Slot};
use super::{Directive, OpDef};
use crate::version::{Version, Versions};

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

/// The last of the formats that `version` has, or an empty one.
pub(super) fn chosen(formats: &[(&'static str, Versions)], version: Version) -> &'static str {
    let format = formats.iter().rfind(|format| format.1.contains(version));
    format.map_or("", |format| format.0)
}

/// Also gives the properties that the format shows. An optional group or a clause is left out if it
/// is for a field that `version` lacks.
pub(super) fn compile(
    def: &OpDef,
    version: Version,
    format: &'static str,
) -> (Vec<Element>, Vec<&'static str>) {
    let mut compiler = Compiler {
        def,
        version,
        rest: format,
        shown: Vec::new(),
    };
    (compiler.whole(), compiler.shown)
}

/// The parts of an op's custom syntax that its directives have run. The list only grows, so it is
/// read without a lock.
#[derive(Default)]
pub(super) struct Fragments(OnceLock<Box<(&'static str, Vec<Element>, Fragments)>>);

impl Form {
    /// A part of a custom syntax, which is compiled once.
    pub(super) fn fragment(&self, def: &OpDef, format: &'static str) -> &[Element] {
        let mut list = &self.fragments;
        loop {
            let (known, elements, rest) = &**list.0.get_or_init(|| {
                let elements = compile(def, self.version, format).0;
                Box::new((format, elements, Fragments::default()))
            });
            if std::ptr::eq(*known, format) {
                return elements;
            }
            list = rest;
        }
    }
}

struct Compiler<'d> {
    def: &'d OpDef,
    version: Version,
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
            match self.element() {
                Element::Optional {
                    then,
                    anchor,
                    otherwise,
                } if self.is_absent(&then[anchor]) => elements.extend(otherwise),
                element => elements.push(element),
            }
            if self.eat("^") {
                anchor = Some(elements.len() - 1);
            }
        }
        (elements, anchor)
    }

    /// Whether it stands for a field that the version lacks.
    fn is_absent(&self, element: &Element) -> bool {
        let schema = self.def.schema();
        let versions = match element {
            &Element::Property { index, .. } => Some(schema.properties[index].versions),
            &Element::Operands(slot) | &Element::Types(slot) => {
                let mut fields = schema.operands.iter().chain(self.def.results);
                fields.nth(slot).map(|field| field.versions)
            }
            &Element::Region(index) => Some(self.def.regions[index].versions),
            Element::Custom { arguments, .. } => {
                return arguments.first().is_some_and(|it| self.is_absent(it));
            }
            _ => None,
        };
        versions.is_some_and(|versions| !versions.contains(self.version))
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
            "operands" => Element::Operands(self.def.schema().places.len()),
            "results" => Element::Operands(self.def.schema().places.len() + 1),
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
        if let Some(index) = def.schema().property_slot(name) {
            if def.schema().properties[index]
                .versions
                .contains(self.version)
            {
                self.shown.push(name);
            }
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
                elements if elements.iter().any(|it| self.is_absent(it)) => {}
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
        let rest = self.rest;
        let mut clauses = Vec::new();
        for (clause, versions) in self.def.clauses {
            self.rest = chosen(clause.formats, self.version);
            if versions.contains(self.version) && !self.rest.is_empty() {
                clauses.extend(self.alternatives());
            }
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
        let directive = (self.def.dialect.directives.iter())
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
