//! What is worked out from a declaration, once for each op that is used.
//!
//! An op is stored in one way, which its [`Schema`] gives: it has the fields of every version.
//! Its [`Form`] is the declaration as one version reads, checks and prints it.

use std::sync::OnceLock;

use super::format::{self, Element, Fragments};
use super::{Arity, Attr, Blocks, Field, OPERAND_SEGMENTS, OpDef, Property, Relation, Trait};
use crate::version::{ALWAYS, Version, Versions};

/// A group of values: an op's operand fields come first, then its result fields, and then one slot
/// each for all its operands and all its results.
pub(super) type Slot = usize;

/// An op's own operands and properties, followed by those of its clauses.
pub struct Schema {
    /// In the order of the op's operands.
    pub operands: Vec<Field>,
    /// In the order of their slots.
    pub properties: Vec<Property>,
    /// Where the values of each operand field are, and then those of each result field.
    pub(super) places: Vec<Place>,
    /// The name of each property slot. The segment sizes, if it has them, are last.
    pub(super) property_names: Vec<&'static str>,
    /// The property slots in alphabetical order.
    pub(super) sorted: Vec<usize>,
    forms: [OnceLock<Box<Form>>; Version::COUNT],
}

/// Where a field's values are among the operands or the results.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// One value, with this many before it.
    Front(usize),
    /// One value, with this many after it.
    Back(usize),
    /// All but this many at each end.
    Between(usize, usize),
    /// Several fields vary, so it depends on the op.
    Varying,
}

fn places(fields: &[Field], has_segments: bool) -> impl Iterator<Item = Place> {
    let is_single = |field: &Field| field.arity == Arity::One && field.versions == ALWAYS;
    let are_single = move |fields: &[Field]| fields.iter().all(is_single);
    (0..fields.len()).map(move |at| {
        let before = &fields[..at];
        let after = &fields[at + 1..];
        match (
            are_single(before),
            is_single(&fields[at]),
            are_single(after),
        ) {
            _ if has_segments => Place::Varying,
            (true, true, _) => Place::Front(before.len()),
            (_, true, true) => Place::Back(after.len()),
            (true, _, true) => Place::Between(before.len(), after.len()),
            _ => Place::Varying,
        }
    })
}

impl Schema {
    pub(super) fn of(def: &OpDef) -> Self {
        let mut operands = def.operands.to_vec();
        let mut properties = def.properties.to_vec();
        for &(clause, of_clause) in def.clauses {
            let narrowed = |own: Versions| if own == ALWAYS { of_clause } else { own };
            operands.extend(clause.operands.iter().map(|&field| Field {
                versions: narrowed(field.versions),
                ..field
            }));
            properties.extend(clause.properties.iter().map(|&property| Property {
                versions: narrowed(property.versions),
                ..property
            }));
        }
        let has_segments = def.has(Trait::AttrSizedOperands);
        let property_names: Vec<_> = (properties.iter().map(|property| property.name))
            .chain(has_segments.then_some(OPERAND_SEGMENTS))
            .collect();
        let mut sorted: Vec<_> = (0..property_names.len()).collect();
        sorted.sort_unstable_by_key(|&slot| property_names[slot]);
        Self {
            places: places(&operands, has_segments)
                .chain(places(def.results, false))
                .collect(),
            operands,
            properties,
            property_names,
            sorted,
            forms: Default::default(),
        }
    }

    #[inline]
    pub(super) fn property_slot(&self, name: &str) -> Option<usize> {
        self.property_names.iter().position(|&known| known == name)
    }
}

/// A declaration as one version has it.
pub(super) struct Form {
    pub version: Version,
    /// The field of each slot, with this version's constraint.
    pub fields: Vec<Field>,
    /// Every property of the schema, with this version's constraint.
    pub properties: Vec<Property>,
    /// The default of each property.
    pub defaults: Vec<Option<Attr>>,
    /// The properties that it cannot do without, in alphabetical order.
    pub required: Vec<usize>,
    pub traits: Vec<Trait>,
    /// With the slots of the target and the source; a property has none.
    pub relations: Vec<(Relation, Option<Slot>, Option<Slot>)>,
    /// For regions, results, successors and operands: how many it needs, and whether it takes more.
    pub counts: [(usize, bool); 4],
    /// Whether the generic form has segment sizes.
    pub has_segments: bool,
    pub infers_results: bool,
    pub default_dialect: &'static str,
    pub implicit_terminator: Option<&'static OpDef>,
    /// The custom form, which is empty if there is none.
    pub elements: Vec<Element>,
    /// The properties that the custom form shows outside `attr-dict`.
    pub shown: Vec<&'static str>,
    pub fragments: Fragments,
}

fn bounds(are_single: impl Iterator<Item = bool>) -> (usize, bool) {
    are_single.fold((0, false), |(least, is_open), is_single| {
        (least + usize::from(is_single), is_open || !is_single)
    })
}

impl Form {
    fn of(def: &OpDef, version: Version) -> Self {
        let schema = def.schema();
        let fields = (schema.operands.iter().chain(def.results)).map(|&field| Field {
            constraint: field.constraint.as_in(version),
            arity: if field.versions.contains(version) {
                field.arity
            } else {
                Arity::Optional
            },
            ..field
        });
        let properties: Vec<_> = (schema.properties.iter())
            .map(|&property| Property {
                constraint: property.constraint.as_in(version),
                ..property
            })
            .collect();
        let defaults: Vec<_> = (properties.iter())
            .map(|property| {
                let default = property.constraint.default?;
                property.versions.contains(version).then(default)
            })
            .collect();
        let is_required = |&slot: &usize| {
            properties.get(slot).is_some_and(|property| {
                (property.arity == Arity::One || property.constraint.is_required)
                    && property.versions.contains(version)
                    && defaults[slot].is_none()
            })
        };
        let traits: Vec<_> = (def.traits.iter())
            .filter_map(|&(known, versions)| versions.contains(version).then_some(known))
            .collect();
        let count = |fields: &[Field]| {
            let present = fields.iter().filter(|it| it.versions.contains(version));
            bounds(present.map(|field| field.arity == Arity::One))
        };
        let regions = (def.regions.iter()).filter(|it| it.versions.contains(version));
        let (elements, shown) = format::compile(def, version, format::chosen(def.formats, version));
        Self {
            version,
            fields: fields.collect(),
            required: schema.sorted.iter().copied().filter(is_required).collect(),
            relations: (def.relations.iter())
                .filter(|it| it.versions.contains(version))
                .map(|&it| (it, def.slot(it.target), def.slot(it.source)))
                .collect(),
            counts: [
                bounds(regions.map(|it| it.blocks != Blocks::VariadicOfOne)),
                count(def.results),
                bounds(def.successors.iter().map(|it| it.1 == Arity::One)),
                count(&schema.operands),
            ],
            has_segments: traits.contains(&Trait::AttrSizedOperands),
            infers_results: traits.contains(&Trait::InferredResults),
            default_dialect: (traits.iter())
                .find_map(|&known| match known {
                    Trait::DefaultDialect(name) => Some(name),
                    _ => None,
                })
                .unwrap_or(""),
            implicit_terminator: traits.iter().find_map(|&known| match known {
                Trait::ImplicitTerminator(terminator) => Some(terminator),
                _ => None,
            }),
            properties,
            defaults,
            traits,
            elements,
            shown,
            fragments: Fragments::default(),
        }
    }

    /// The slot of a property that this version has.
    pub(super) fn property_slot(&self, name: &str) -> Option<usize> {
        (self.properties.iter())
            .position(|it| it.name == name && it.versions.contains(self.version))
    }

    pub(super) fn arity(&self, slot: Slot) -> Arity {
        let field = self.fields.get(slot);
        field.map_or(Arity::Variadic, |field| field.arity)
    }

    pub(super) fn all_operands(&self) -> Slot {
        self.fields.len()
    }

    pub(super) fn all_results(&self) -> Slot {
        self.fields.len() + 1
    }
}

impl OpDef {
    #[inline]
    pub(super) fn form(&self, version: Version) -> &Form {
        self.schema().forms[version as usize].get_or_init(|| Box::new(Form::of(self, version)))
    }

    /// `operands` and `results` name all of those, unless a field has that name.
    pub(super) fn slot(&self, name: &str) -> Option<Slot> {
        let fields = self.schema().operands.iter().chain(self.results);
        (fields.map(|field| field.name))
            .chain(["operands", "results"])
            .position(|known| known == name)
    }

    /// Works out all that each version needs of it.
    ///
    /// # Panics
    ///
    /// If a format is malformed, or a relation names no field. A dialect's tests call this.
    pub fn assert_well_formed(&self) {
        for version in Version::RELEASES.into_iter().chain([Version::Mixed]) {
            for (relation, ..) in &self.form(version).relations {
                for name in [relation.target, relation.source] {
                    let slot = self.slot(name).or(self.schema().property_slot(name));
                    assert!(slot.is_some(), "{} has no `{name}`", self.name);
                }
            }
        }
    }
}
