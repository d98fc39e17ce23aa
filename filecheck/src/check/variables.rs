//! String and numeric variables: what parsing learns of them, and their values while matching.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::number::Format;
use super::text::{Parsed, eat_while, fail, lossy};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct VariableId(usize);

/// `@LINE`.
pub(super) const LINE: VariableId = VariableId(0);

/// What the check file says of one name.
pub(super) struct Declaration<'a> {
    pub name: &'a [u8],
    pub is_string: bool,
    /// Set by the first numeric use or definition.
    pub format: Option<Format>,
    /// The line of a numeric definition, if that came before every use.
    pub first_defined_on: Option<usize>,
}

pub(super) struct Names<'a> {
    ids: FxHashMap<&'a [u8], VariableId>,
    declarations: Vec<Declaration<'a>>,
}

impl<'a> Names<'a> {
    pub(super) fn new() -> Self {
        let mut names = Self {
            ids: FxHashMap::default(),
            declarations: Vec::new(),
        };
        names.intern(b"@LINE").1.format = Some(Format::default());
        names
    }

    pub(super) fn intern(&mut self, name: &'a [u8]) -> (VariableId, &mut Declaration<'a>) {
        let id = *self.ids.entry(name).or_insert_with(|| {
            self.declarations.push(Declaration {
                name,
                is_string: false,
                format: None,
                first_defined_on: None,
            });
            VariableId(self.declarations.len() - 1)
        });
        (id, &mut self.declarations[id.0])
    }

    pub(super) fn declare_string(&mut self, name: &'a [u8]) -> Parsed<'a, VariableId> {
        let (id, declaration) = self.intern(name);
        if declaration.format.is_some() {
            return fail(
                name,
                format!(
                    "numeric variable with name '{}' already exists",
                    lossy(name)
                ),
            );
        }
        declaration.is_string = true;
        Ok(id)
    }

    pub(super) fn name(&self, id: VariableId) -> &'a [u8] {
        self.declarations[id.0].name
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (VariableId, &Declaration<'a>)> {
        self.declarations
            .iter()
            .enumerate()
            .map(|(index, declaration)| (VariableId(index), declaration))
    }
}

/// Takes a name from the front of `text`, with its `$` or `@`.
pub(super) fn parse_name<'a>(text: &mut &'a [u8]) -> Parsed<'a, &'a [u8]> {
    let start = *text;
    let sigil = usize::from(matches!(start, [b'$' | b'@', ..]));
    let mut rest = &start[sigil..];
    match eat_while(&mut rest, |byte| {
        byte.is_ascii_alphanumeric() || byte == b'_'
    }) {
        [] if rest.is_empty() => fail(rest, "empty variable name"),
        [] | [b'0'..=b'9', ..] => fail(start, "invalid variable name"),
        name => {
            *text = rest;
            Ok(&start[..sigil + name.len()])
        }
    }
}

#[derive(Clone, Default)]
struct Slot<'a> {
    string: Option<&'a [u8]>,
    number: Option<BigInt>,
}

/// The current values. Captured strings borrow the input.
#[derive(Default)]
pub(super) struct Values<'a> {
    slots: Vec<Slot<'a>>,
    /// The variables set since the scope was last cleared.
    assigned: Vec<VariableId>,
}

impl<'a> Values<'a> {
    pub(super) fn string(&self, id: VariableId) -> Option<&[u8]> {
        self.slots.get(id.0)?.string
    }

    pub(super) fn number(&self, id: VariableId) -> Option<&BigInt> {
        self.slots.get(id.0)?.number.as_ref()
    }

    pub(super) fn is_set(&self, id: VariableId) -> bool {
        self.string(id).is_some() || self.number(id).is_some()
    }

    pub(super) fn set_string(&mut self, id: VariableId, value: &'a [u8]) {
        self.slot(id).string = Some(value);
    }

    pub(super) fn set_number(&mut self, id: VariableId, value: BigInt) {
        self.slot(id).number = Some(value);
    }

    fn slot(&mut self, id: VariableId) -> &mut Slot<'a> {
        if !self.is_set(id) {
            self.assigned.push(id);
        }
        if self.slots.len() <= id.0 {
            self.slots.resize(id.0 + 1, Slot::default());
        }
        &mut self.slots[id.0]
    }

    /// Forgets every variable whose name does not start with `$`.
    pub(super) fn clear_locals(&mut self, names: &Names<'_>) {
        for id in self.assigned.drain(..) {
            if !names.name(id).starts_with(b"$") {
                self.slots[id.0] = Slot::default();
            }
        }
    }
}
