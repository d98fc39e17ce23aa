//! Reads an op's custom form by following its format.

use super::errors::*;
use super::lexer::Kind;
use super::{Parsed, Parser};
use crate::diag::{Span, did_you_mean};
use crate::ir::constraints::FUNCTION;
use crate::ir::format::Element;
use crate::ir::schema::Slot;
use crate::ir::{
    Arity, Attr, AttrKind, AttrSyntax, Blocks, Check, EnumDef, EnumSyntax, Property, Trait, Type,
    TypeConstraint, UNTIL_15,
};

impl Parser<'_> {
    /// Reads what `format` describes, as a part of a custom directive.
    pub fn run_format(&mut self, format: &'static str) -> Check {
        self.run(self.op.form.fragment(self.op.def, format))
    }

    pub(super) fn run(&mut self, elements: &[Element]) -> Check {
        for element in elements {
            match *element {
                Element::Literal(text) => self.expect(text)?,
                Element::Space(_) => {}
                Element::Operands(slot) => self.operand_field(slot)?,
                Element::Types(slot) => self.type_field(slot)?,
                Element::AttrDict { keyword: false } if !self.at("{") => {}
                _ => self.run_other(element)?,
            }
        }
        Ok(())
    }

    fn run_other(&mut self, element: &Element) -> Check {
        match element {
            &Element::FunctionType(inputs, results) => self.function_type_field(inputs, results),
            &Element::Property { index, qualified } => {
                self.property_field(&self.op.form.properties[index], qualified)
            }
            &Element::Region(index) => self.region_field(index),
            &Element::Successor(index) => self.successor_field(index),
            Element::AttrDict { keyword: false } => self.overriding_attr_dict(),
            &Element::AttrDict { keyword: true } => {
                let (at, first) = (self.span(), self.op.attributes.len());
                self.attr_dict_with_keyword()?;
                self.check_inherent(first, at)
            }
            Element::Optional {
                then, otherwise, ..
            } => {
                let first = then
                    .iter()
                    .position(|element| !matches!(element, Element::Space(_)))
                    .unwrap_or(0);
                if let Element::Custom { .. } = then[first] {
                    let before = self.token.start;
                    self.run(&then[first..=first])?;
                    return self.run(if self.token.start == before {
                        otherwise
                    } else {
                        &then[first + 1..]
                    });
                }
                self.run(if self.starts(&then[first]) {
                    then
                } else {
                    otherwise
                })
            }
            Element::Clauses(clauses) => self.clauses(clauses),
            Element::Custom {
                directive, names, ..
            } => (directive.parse)(self, names),
            Element::Literal(_) | Element::Space(_) | Element::Operands(_) | Element::Types(_) => {
                self.run(std::slice::from_ref(element))
            }
        }
    }

    /// Whether the next token can begin `element`.
    fn starts(&self, element: &Element) -> bool {
        match *element {
            Element::Literal(text) => self.at(text),
            Element::Operands(_) => self.at_operand(),
            Element::Types(_) => self.at_type(),
            Element::Region(_) => self.at("{"),
            Element::Successor(_) => self.at_successor(),
            Element::Property { index, .. } => self.at_property(&self.op.form.properties[index]),
            _ => true,
        }
    }

    fn at_property(&self, property: &Property) -> bool {
        let is_hash = self.at_kind(Kind::Hash);
        match property.constraint.syntax {
            AttrSyntax::Unit => true,
            AttrSyntax::SymbolName => self.at_kind(Kind::Symbol),
            AttrSyntax::DenseArray(_) => self.at("["),
            AttrSyntax::Parametric(_) => is_hash || self.at("<"),
            AttrSyntax::Enum(def) => match def.syntax {
                EnumSyntax::Bracketed => is_hash || self.at("<"),
                EnumSyntax::Parenthesized => is_hash || self.at("("),
                EnumSyntax::Braced => is_hash || self.at("{"),
                EnumSyntax::Bare => is_hash || def.value_of(self.peek()).is_some(),
                EnumSyntax::Integer => {
                    self.at_kind(Kind::String) || def.value_of(self.peek()).is_some()
                }
            },
            AttrSyntax::String => self.at_kind(Kind::String),
            AttrSyntax::Plain | AttrSyntax::Number(_) => self.at_attr(),
        }
    }

    /// Records that a clause runs from `start` to here, for [`Op::attribute_span`](crate::ir::Op::attribute_span).
    pub(crate) fn note_clause(&mut self, keyword: &'static str, start: Span) {
        self.op.clauses.push((keyword, self.since(start)));
    }

    /// Reads `attr-dict` as a format does: what it gives replaces what the syntax around it gave.
    pub(crate) fn overriding_attr_dict(&mut self) -> Check {
        if !self.at("{") {
            return Ok(());
        }
        let (at, given) = (self.span(), std::mem::take(&mut self.op.attributes));
        self.attr_dict()?;
        self.check_inherent(0, at)?;
        let kept: Vec<_> = given
            .into_iter()
            .filter(|known| self.get(&known.0).is_none())
            .collect();
        self.op.attributes.extend(kept);
        Ok(())
    }

    fn clauses(&mut self, clauses: &[Vec<Element>]) -> Check {
        let mut seen = vec![None; clauses.len()];
        while let Some(index) = clauses.iter().position(|clause| self.starts(&clause[0])) {
            if let Some(first) = seen[index].replace(self.span()) {
                return self.fail(RepeatedClause {
                    clause: self.peek().to_owned(),
                    at: self.op.span,
                    first,
                    second: self.span(),
                });
            }
            let (start, known) = (self.span(), self.op.attributes.len());
            self.run(&clauses[index])?;
            let whole = self.since(start);
            if let Element::Literal(keyword) = clauses[index][0] {
                self.note_clause(keyword, start);
            }
            self.op
                .attributes
                .iter_mut()
                .skip(known)
                .for_each(|attribute| attribute.2 = whole);
        }
        Ok(())
    }

    /// Any number of operands, for one slot.
    pub(super) fn operand_list(&mut self, slot: Slot) -> Check {
        let mut is_due = self.at_operand();
        while is_due {
            let operand = self.operand()?;
            self.op.groups[slot].uses.push(operand);
            is_due = self.eat(",");
        }
        Ok(())
    }

    fn operand_field(&mut self, slot: Slot) -> Check {
        self.op.groups[slot].span = self.span();
        match self.op.form.arity(slot) {
            Arity::Variadic => return self.operand_list(slot),
            Arity::Optional if !self.at_operand() => {}
            _ => {
                let operand = self.operand()?;
                self.op.groups[slot].uses.push(operand);
            }
        }
        Ok(())
    }

    fn type_field(&mut self, slot: Slot) -> Check {
        let field = self.op.form.fields.get(slot);
        match field.map_or(Arity::Variadic, |field| field.arity) {
            Arity::Variadic => self.op.groups[slot].types = self.types()?,
            Arity::Optional if !self.at_type() => {}
            arity => {
                let ty = match field.filter(|_| arity == Arity::One) {
                    Some(field) => self.type_of_class(&field.constraint)?,
                    None => self.ty()?,
                };
                self.op.groups[slot].types.push(ty);
            }
        }
        Ok(())
    }

    /// "invalid kind of type specified", or of attribute, for what has been read since `start`.
    pub(crate) fn wrong_kind<T>(
        &self,
        kind: &'static str,
        wanted: &'static str,
        start: Span,
    ) -> Parsed<T> {
        self.fail(WrongKind {
            kind,
            wanted,
            detail: String::new(),
            at: self.since(start),
        })
    }

    /// `found`, which has been read since `start`, is not of the constraint's class.
    #[cold]
    fn wrong_type<T>(&self, constraint: &TypeConstraint, found: Type, start: Span) -> Parsed<T> {
        let name = constraint.builtin_class();
        let detail = name.map(|name| format!(": expected builtin.{name}, but found '{found}'"));
        self.fail(WrongKind {
            kind: "type",
            wanted: constraint.summary,
            detail: detail.unwrap_or_default(),
            at: self.since(start),
        })
    }

    /// A type of the constraint's class.
    pub(crate) fn type_of_class(&mut self, constraint: &TypeConstraint) -> Parsed<Type> {
        let start = self.span();
        match self.ty()? {
            ty if constraint.class.is_none_or(|class| class(ty)) => Ok(ty),
            ty => self.wrong_type(constraint, ty, start),
        }
    }

    /// The inputs and the results of a function type.
    pub(crate) fn inputs_and_results(&mut self) -> Parsed<(&'static [Type], &'static [Type])> {
        let ty = self.type_of_class(&FUNCTION)?;
        Ok(ty.signature().unwrap_or_default())
    }

    fn function_type_field(&mut self, inputs: Slot, results: Slot) -> Check {
        let signature = self.inputs_and_results()?;
        self.op.groups[inputs].types.extend_from_slice(signature.0);
        self.op.groups[results].types.extend_from_slice(signature.1);
        Ok(())
    }

    /// Reads a property as `$name` in a format does.
    pub(crate) fn property(&mut self, name: &str) -> Check {
        let index = self
            .op
            .def
            .schema()
            .property_slot(name)
            .expect("the op declares this property");
        self.property_field(&self.op.form.properties[index], false)
    }

    fn property_field(&mut self, property: &Property, qualified: bool) -> Check {
        let (start, is_full) = (self.span(), qualified || self.at_kind(Kind::Hash));
        let value = match property.constraint.syntax {
            AttrSyntax::Unit => {
                self.set_at(property.name, Attr::unit(), self.last_span());
                return Ok(());
            }
            AttrSyntax::SymbolName => Attr::new(AttrKind::String(self.symbol_name()?)),
            AttrSyntax::Number(ty) => self.attr_of(ty)?,
            AttrSyntax::String => self.attr_of(Type::NONE)?,
            AttrSyntax::Enum(def) if def.syntax == EnumSyntax::Integer => {
                self.keyword_case(def, property.name)?
            }
            AttrSyntax::Plain => self.attr()?,
            AttrSyntax::DenseArray(element) if self.is_in(UNTIL_15) => {
                let list = self.attr()?;
                list.to_dense(element).unwrap_or(list)
            }
            _ if is_full => self.attr()?,
            AttrSyntax::DenseArray(element) => self.bare_dense_array(element)?,
            AttrSyntax::Enum(def) => self.enum_attr(def)?,
            AttrSyntax::Parametric(known) => self.parametric_attr(known)?,
        };
        if !property.constraint.is_of_class(&value) {
            return self.wrong_kind("attribute", property.constraint.summary, start);
        }
        self.set_at(property.name, value, self.since(start));
        Ok(())
    }

    /// A case as a keyword or as a string.
    fn keyword_case(&mut self, def: &'static EnumDef, name: &'static str) -> Parsed<Attr> {
        let (at, word) = (self.span(), self.peek());
        let known = def.cases_in(self.version());
        let cases = || known.clone().map(|case| case.0);
        if let Some((_, value)) = known.clone().find(|case| case.0 == word.trim_matches('"')) {
            self.advance();
            return Ok(def.attribute(value));
        }
        let hint = did_you_mean(word.trim_matches('"'), cases());
        if self.at_kind(Kind::String) {
            return self.fail(UnknownStringCase {
                name,
                word: word.to_owned(),
                hint,
                at,
            });
        }
        self.fail(UnknownKeywordCase {
            name,
            cases: cases().collect::<Vec<_>>().join(", "),
            hint,
            at,
        })
    }

    fn region_field(&mut self, index: usize) -> Check {
        let def = self.op.def;
        while self.op.regions.len() < index {
            self.op.regions.push(self.module.new_region(&[]));
        }
        let is_variadic = def.regions[index].blocks == Blocks::VariadicOfOne;
        let mut is_due = !is_variadic || self.at("{");
        while is_due {
            let region = self.region(&[])?;
            match self.op.form.implicit_terminator {
                Some(terminator) => self.ensure_terminator(region, terminator),
                None if def.has(Trait::SingleBlock) => _ = self.ensure_block(region),
                None => {}
            }
            self.add_region(region);
            is_due = is_variadic && self.eat(",");
        }
        Ok(())
    }

    fn successor_field(&mut self, index: usize) -> Check {
        let blocks = match self.op.def.successors[index].1 {
            Arity::One => vec![self.successor()?],
            _ if self.at_successor() => self.separated(Self::successor)?,
            _ => Vec::new(),
        };
        self.op.successors.extend(blocks);
        Ok(())
    }

    /// Shares a list of types for all the operands among their fields.
    pub(super) fn distribute_types(&mut self) {
        let (fields, rest) = self
            .op
            .groups
            .split_at_mut(self.op.def.schema().operands.len());
        let all = &mut rest[self.op.def.results.len()];
        if all.types.is_empty() || !all.uses.is_empty() {
            return;
        }
        if fields.iter().map(|field| field.uses.len()).sum::<usize>() == all.types.len() {
            fields
                .iter_mut()
                .for_each(|field| field.types.extend(all.types.drain(..field.uses.len())));
        } else {
            fields
                .iter_mut()
                .for_each(|field| all.uses.append(&mut field.uses));
        }
    }

    /// Fills in the types that the custom form leaves out.
    pub(super) fn infer_types(&mut self) -> Check {
        let form = self.op.form;
        let operands = self.op.def.schema().operands.len();
        let slots = form.all_operands();
        let has_flat_operands = !self.op.groups[slots].uses.is_empty();
        let has_flat_results = !self.op.groups[slots + 1].types.is_empty();
        let shared = form.traits.iter().find_map(|it| match it {
            Trait::SameOperandsAndResultType => Some(slots + 2),
            Trait::SameTypeOperands => Some(operands),
            _ => None,
        });
        // A relation may depend on another, which is settled in a later round.
        for _ in 0..=form.relations.len() {
            let mut is_settled = true;
            for slot in 0..slots + usize::from(has_flat_operands) {
                let group = &self.op.groups[slot];
                let is_result = (operands..slots).contains(&slot);
                let is_due = if is_result {
                    form.arity(slot) == Arity::One && !has_flat_results
                } else {
                    !group.uses.is_empty()
                };
                if is_due && group.types.is_empty() {
                    self.check_sources(slot)?;
                    let inferred = self.inferred_type(slot, shared);
                    is_settled &= inferred.is_some();
                    self.op.groups[slot].types.extend(inferred);
                    self.op.groups[slot].is_uniform = inferred.is_some();
                }
            }
            if is_settled {
                break;
            }
        }
        Ok(())
    }

    /// A type that a format reads must suit its own field before another is derived from it.
    fn check_sources(&self, target: Slot) -> Check {
        let form = self.op.form;
        for &(ref relation, slot, source) in &form.relations {
            if let Some(source) = source.filter(|_| slot == Some(target))
                && let [found] = self.op.groups[source].types[..]
                && !self.op.groups[source].is_uniform
                && !(form.fields[source].constraint.accepts)(found)
                && !relation.summary.is_empty()
                && !relation.summary.starts_with("all of")
            {
                return self.fail(UnsuitedSource {
                    name: relation.source,
                    summary: form.fields[source].constraint.summary,
                    found,
                    at: self.op.span,
                });
            }
        }
        Ok(())
    }

    /// `shared` is the number of leading slots that all have one type.
    fn inferred_type(&self, slot: Slot, shared: Option<usize>) -> Option<Type> {
        let form = self.op.form;
        let groups = &self.op.groups;
        let mut relations = form.relations.iter().filter(|it| it.1 == Some(slot));
        let related = relations.find_map(|(relation, _, source)| match *source {
            Some(source) => groups[source].types.first().copied().map(relation.derive),
            None => Some((relation.derive)(
                self.get(relation.source)?.ty().unwrap_or(Type::NONE),
            )),
        });
        related
            .or_else(|| {
                groups[..shared.filter(|&count| slot < count)?]
                    .iter()
                    .find_map(|group| group.types.first().copied())
            })
            .or_else(|| form.fields.get(slot)?.constraint.only)
    }
}
