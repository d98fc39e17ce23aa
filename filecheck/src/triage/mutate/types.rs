//! Edits that change a type and keep its uses in step.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Source, choose_word};
use crate::triage::shape::{C_SCALARS, Shape, is_type};
use crate::triage::tokens::{Class, Edit, Span, apply, covers};

const IR_SCALARS: &str =
    "i1 i1 i8 i16 i32 i64 i128 ui8 si32 i4 i0 f16 bf16 f32 f32 f64 index index";
const OTHER_SCALARS: &str = "i8 i16 i32 i64 i128 u8 u16 u32 u64 f16 f32 f64 bool";
const VECTOR_DIMENSIONS: &str = "1 1 1 2 2 3 4 8 16 [1] [2] [4] 4294967296";
const ARRAY_DIMENSIONS: &str = "1 1 2 3 4 8 16 ? ? ? 0 4294967296";
const LAYOUTS: [&str; 4] = ["", ", 1", ", strided<[2]>", ", strided<[?, ?], offset: ?>"];

/// Changes one type everywhere, from some place on, or only there.
pub(super) fn retype(rng: &mut Rng, parent: &Source<'_>, donor: &Source<'_>) -> Option<Vec<u8>> {
    let chosen = parent.type_term(rng)?;
    let new = changed(rng, parent.at(&chosen), parent, donor)?;
    let range = match rng.u8(..8) {
        0 => chosen.clone(),
        1 | 2 => chosen.start..parent.text.len(),
        _ => 0..parent.text.len(),
    };
    let terms = Source::within(&parent.terms, &range).iter();
    let alike = terms.filter(|term| parent.at(term) == parent.at(&chosen));
    apply(
        &parent.text,
        alike.map(|it| (it.clone(), new.clone())).collect(),
    )
}

/// Gives a statement a new parameter of its function for an operand, most often of another type.
pub(super) fn retype_operand(
    rng: &mut Rng,
    parent: &Source<'_>,
    donor: &Source<'_>,
) -> Option<Vec<u8>> {
    let head = parent.head();
    let operands = parent.values_in(&head);
    let operands = operands.filter(|it| parent.first_use(parent.at(it)).start < head.start);
    let operand = rng.choice(operands.collect::<Vec<_>>())?;
    let old = parent.type_of(parent.at(&operand))?;
    let terms = Source::within(&parent.terms, &head).iter();
    let written = terms.filter(|term| term.start > operand.start && parent.at(term) == old);
    let written: Vec<&Span> = written.collect();
    // The first after the operand is most likely its own.
    let own = if rng.bool() {
        written.first()
    } else {
        rng.choice(&written)
    };
    let name = format!("%v{}", rng.u16(..)).into_bytes();
    let mut edit = vec![(operand, name.clone())];
    let new = match own.filter(|_| rng.u8(..8) > 0) {
        Some(&own) => {
            let new = changed(rng, old, parent, donor)?;
            edit.push((own.clone(), new.clone()));
            // If that is the result's type too, its users must follow.
            let later =
                Source::within(&parent.terms, &(parent.focus.end..parent.text.len())).iter();
            let is_result = written.last() == Some(&own) && parent.text[head.start] == b'%';
            edit.extend(
                later
                    .filter(|it| is_result && parent.at(it) == old)
                    .map(|it| (it.clone(), new.clone())),
            );
            new
        }
        None => old.to_vec(),
    };
    edit.extend(parent.declare(&[[&name[..], b": ", &new].concat()])?);
    apply(&parent.text, edit)
}

fn changed(rng: &mut Rng, old: &[u8], parent: &Source<'_>, donor: &Source<'_>) -> Option<Vec<u8>> {
    if rng.u8(..5) == 0 {
        let source = if rng.bool() { parent } else { donor };
        return Some(source.at(&source.type_term(rng)?).to_vec());
    }
    if C_SCALARS.split(' ').any(|name| name.as_bytes() == old) {
        return Some(
            [
                choose_word(rng, C_SCALARS)?,
                &b" *"[..2 * rng.usize(..4).div_euclid(3)],
            ]
            .concat(),
        );
    }
    let scalars = if parent.is_ir() {
        IR_SCALARS
    } else {
        OTHER_SCALARS
    };
    let Some(mut shape) = Shape::read(old) else {
        return Some(match rng.u8(..4) {
            0 if parent.is_ir() => {
                let container = choose_word(
                    rng,
                    "vector<4x vector< memref<4x tensor<?x tensor<*x complex<",
                )?;
                [container, old, b">"].concat()
            }
            _ => choose_word(rng, scalars)?.to_vec(),
        });
    };
    let is_vector = shape.container == b"vector";
    let dimension = choose_word(
        rng,
        if is_vector {
            VECTOR_DIMENSIONS
        } else {
            ARRAY_DIMENSIONS
        },
    )?;
    let rank = shape.dimensions.len();
    let any = rng.choice(0..rank);
    match (rng.u8(..16), any) {
        (0..=3, Some(index)) => shape.dimensions[index] = dimension,
        (4 | 5, Some(index)) => drop(shape.dimensions.remove(index)),
        (6, Some(_)) => shape.dimensions.clear(),
        (7, _) => return Some(shape.element.to_vec()),
        (8, _) => {
            shape.container = choose_word(rng, "vector memref tensor")?;
            shape.dimensions.retain(|it| it[0].is_ascii_digit());
            shape.rest = b"";
        }
        (9 | 10, _) => shape.element = choose_word(rng, scalars)?,
        (11, _) if !is_vector => {
            shape.element = choose_word(rng, "vector<4xf32> vector<2x3xi8> vector<f32>")?
        }
        (12, _) if !is_vector => shape.rest = rng.choice(LAYOUTS)?.as_bytes(),
        (13, _) if !is_vector => shape.dimensions = vec![b"*"],
        _ => shape.dimensions.insert(rng.usize(..=rank), dimension),
    }
    Some(shape.text())
}

impl Source<'_> {
    pub(super) fn type_term(&self, rng: &mut Rng) -> Option<Span> {
        self.pick(rng, &self.terms, |it| is_type(self.at(it)))
            .cloned()
    }

    /// The names of values, such as `%0`.
    pub(super) fn values_in(&self, span: &Span) -> impl Iterator<Item = Span> {
        let names = self.tokens_in(span).iter();
        let names = names.filter(|it| it.class == Class::Name && self.text[it.range.start] == b'%');
        names.map(|token| token.range.clone())
    }

    /// Where the value `name` is most likely defined.
    pub(super) fn first_use(&self, name: &[u8]) -> Span {
        let first = self.tokens.iter().find(|it| self.at(&it.range) == name);
        first.map(|token| token.range.clone()).unwrap_or_default()
    }

    /// The type after a value's name or, for a result, the last in its statement.
    pub(super) fn type_of(&self, name: &[u8]) -> Option<&[u8]> {
        let definition = self.first_use(name);
        let statement = self.statements_around(&definition).next()?;
        let terms = Self::within(&self.terms, &(definition.end..statement.end));
        let mut types = terms.iter().filter(|term| is_type(self.at(term)));
        let mut found = types.next()?;
        if definition.start == statement.start {
            found = types.fold(found, |last, it| if covers(last, it) { last } else { it });
        }
        Some(self.at(found))
    }

    /// `edit`, which deletes `span`, with a parameter for each value from there that is still used.
    pub(super) fn with_stand_ins(&self, span: &Span, mut edit: Edit) -> Option<Vec<u8>> {
        let later: BTreeSet<&[u8]> = self
            .values_in(&(span.end..self.text.len()))
            .map(|it| self.at(&it))
            .collect();
        let names: BTreeSet<&[u8]> = self.values_in(span).map(|it| self.at(&it)).collect();
        let lost = names
            .intersection(&later)
            .filter(|name| covers(span, &self.first_use(name)));
        let parameters =
            lost.filter_map(|name| Some([name, &b": "[..], self.type_of(name)?].concat()));
        edit.extend(
            self.declare(&Vec::from_iter(parameters))
                .unwrap_or_default(),
        );
        apply(&self.text, edit)
    }

    /// Adds `parameters` to the function around the focus: one whose `@name` has a list after it.
    pub(super) fn declare(&self, parameters: &[Vec<u8>]) -> Option<Edit> {
        if parameters.is_empty() {
            return Some(Edit::new());
        }
        let mut outer = self.statements_around(&self.focus).skip(1);
        let opener = outer.find_map(|statement| {
            let mut heading = self.tokens_in(statement).windows(2).take(8);
            let name = heading.find(|pair| self.text[pair[0].range.start] == b'@')?;
            (self.at(&name[1].range) == b"(").then_some(name[1].range.end)
        })?;
        let is_empty = self.text[opener..].trim_ascii_start().starts_with(b")");
        let mut list = parameters.join(&b", "[..]);
        list.extend(if is_empty { &b""[..] } else { b", " });
        Some(vec![(opener..opener, list)])
    }
}
