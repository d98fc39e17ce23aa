//! Chooses the names of values and blocks, by MLIR's scheme.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Style;
use crate::ir::{Block, Module, Op, Region, Trait, Value};
use crate::stack;

pub(super) struct Names {
    /// All the names, end to end.
    text: String,
    values: Vec<(u32, u32)>,
    blocks: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

struct Namer<'m> {
    module: &'m Module,
    style: Style,
    names: Names,
    next: Counters,
    taken: FxHashSet<Rc<str>>,
    /// The contents of `taken`, innermost region last.
    order: Vec<Rc<str>>,
}

impl Names {
    pub(super) const NONE: Self = Self {
        text: String::new(),
        values: Vec::new(),
        blocks: Vec::new(),
    };

    pub(crate) fn of(module: &Module, style: Style) -> Self {
        Self::within(module.root(), style)
    }

    /// The names in the function that holds `op`.
    pub(crate) fn around(op: Op) -> Self {
        let scope = op
            .ancestors()
            .find(|outer| outer.has(Trait::IsolatedFromAbove));
        Self::within(scope.unwrap_or(op), Style::Generic)
    }

    fn within(op: Op, style: Style) -> Self {
        let module = op.module;
        let names = Self {
            text: String::new(),
            values: vec![(0, 0); module.value_count()],
            blocks: vec![0; module.block_count()],
        };
        let mut namer = Namer {
            module,
            style,
            names,
            next: Counters::default(),
            taken: FxHashSet::default(),
            order: Vec::new(),
        };
        op.regions().iter().for_each(|&region| namer.region(region));
        namer.names
    }

    #[inline]
    pub(super) fn value(&self, value: Value) -> &str {
        match self.values.get(value.index()) {
            Some(&(start, end @ 1..)) => &self.text[start as usize..end as usize],
            _ => "%<<unknown>>",
        }
    }

    pub(crate) fn block(&self, block: Block) -> u32 {
        self.blocks.get(block.index()).copied().unwrap_or(0)
    }

    fn assign(&mut self, value: Value, write: impl FnOnce(&mut String)) {
        let start = self.text.len() as u32;
        self.text.push('%');
        write(&mut self.text);
        self.values[value.index()] = (start, self.text.len() as u32);
    }
}

pub(super) fn push_number(text: &mut String, number: impl itoa::Integer) {
    text.push_str(itoa::Buffer::new().format(number));
}

fn take_next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}

/// Makes any text a name that reads back as one, and that no numbered value has.
fn sanitised(hint: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "$._-".contains(c);
    let guard = (!hint.starts_with(|c: char| !c.is_ascii_digit())).then_some('_');
    guard
        .into_iter()
        .chain(hint.chars().map(|c| if is_allowed(c) { c } else { '_' }))
        .collect()
}

impl Namer<'_> {
    /// A region's own values come first. Its inner regions each go on from there, and so share
    /// names, except in the generic form.
    fn region(&mut self, region: Region) {
        let (module, outer, kept) = (self.module, self.next, self.order.len());
        let mut inner = Vec::new();
        for (number, &block) in module.blocks_in(region).iter().enumerate() {
            self.names.blocks[block.index()] = number as u32;
            module
                .arguments(block)
                .iter()
                .for_each(|&argument| self.argument(argument, number == 0));
            for op in module.ops_in(block) {
                self.results(op);
                inner.extend_from_slice(op.regions());
            }
        }
        inner
            .into_iter()
            .rev()
            .for_each(|region| stack::grow(|| self.region(region)));
        if self.style == Style::Custom {
            self.next = outer;
        }
        for name in self.order.drain(kept..) {
            self.taken.remove(&name);
        }
    }

    fn argument(&mut self, argument: Value, is_entry: bool) {
        match self.module.name_hint(argument) {
            Some(hint) => self.named(argument, sanitised(hint)),
            // No dialect suggests such a name, so only a hint can have taken it.
            None if is_entry && self.module.names.is_empty() => {
                let number = take_next(&mut self.next.argument);
                self.names.assign(argument, |text| {
                    text.push_str("arg");
                    push_number(text, number);
                });
            }
            None if is_entry => {
                let mut name = "arg".to_owned();
                push_number(&mut name, take_next(&mut self.next.argument));
                self.named(argument, name);
            }
            None => self.numbered(&[argument]),
        }
    }

    fn results(&mut self, op: Op) {
        if op.results().is_empty() {
            return;
        }
        let suggest = op
            .def()
            .dialect
            .result_name
            .filter(|_| self.style == Style::Custom);
        let name_of = |at: usize| match op.module.name_hint(op.results()[at]) {
            Some(hint) => Some(sanitised(hint)),
            None => Some(suggest?(op, at)?.into_owned()),
        };
        let (results, mut start) = (op.results(), 0);
        let mut name = name_of(0);
        // A result without a name joins the group of the one before it.
        for at in 1..=results.len() {
            let next = if at < results.len() {
                name_of(at)
            } else {
                None
            };
            if next.is_some() || at == results.len() {
                match std::mem::replace(&mut name, next) {
                    Some(name) => {
                        let name = self.unique(name);
                        self.group(&results[start..at], |text| text.push_str(&name));
                    }
                    None => self.numbered(&results[start..at]),
                }
                start = at;
            }
        }
    }

    fn numbered(&mut self, values: &[Value]) {
        let number = take_next(&mut self.next.value);
        self.group(values, |text| push_number(text, number));
    }

    fn group(&mut self, values: &[Value], write: impl Fn(&mut String)) {
        for (at, &value) in values.iter().enumerate() {
            self.names.assign(value, |text| {
                write(text);
                if values.len() > 1 {
                    text.push('#');
                    push_number(text, at);
                }
            });
        }
    }

    fn named(&mut self, value: Value, name: String) {
        let name = self.unique(name);
        self.names.assign(value, |text| text.push_str(&name));
    }

    fn unique(&mut self, mut name: String) -> Rc<str> {
        let stem = name.len();
        while self.taken.contains(name.as_str()) {
            name.truncate(stem);
            name.push('_');
            push_number(&mut name, take_next(&mut self.next.conflict));
        }
        let name: Rc<str> = name.into();
        self.taken.insert(name.clone());
        self.order.push(name.clone());
        name
    }
}
