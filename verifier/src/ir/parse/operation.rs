//! Reads one op, in its generic or its custom form, and builds it.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::errors::*;
use super::lexer::{self, Kind};
use super::{Parsed, Parser};
use crate::diag::{Span, did_you_mean};
use crate::dialects::{DIALECTS, builtin::UNREGISTERED};
use crate::ir::store::{Definer, OpData, RareOpData};
use crate::ir::{
    Attr, AttrKind, Block, Blocks, Check, Dialect, OPERAND_SEGMENTS, OpDef, OpId, Trait, Type,
    Value, fail, require,
};

type Values = SmallVec<[Value; 4]>;

impl Parser<'_> {
    pub(super) fn operation(&mut self, block: Block) -> Check {
        let fresh = self.spare_states.pop().unwrap_or_default();
        let (outer, default_dialect) =
            (std::mem::replace(&mut self.op, fresh), self.default_dialect);
        let outcome = self.read_operation(block);
        self.default_dialect = default_dialect;
        self.spare_states
            .push(std::mem::replace(&mut self.op, outer));
        outcome
    }

    fn read_operation(&mut self, block: Block) -> Check {
        let start = self.span();
        self.op.is_custom = false;
        self.result_names()?;
        self.op.span = self.span();
        match self.token.kind {
            Kind::Word => self.custom_form()?,
            Kind::String => self.generic_form()?,
            _ => return self.expected("operation name in quotes"),
        }
        let span = if self.op.regions.is_empty() {
            self.since(self.op.span)
        } else {
            self.op.span
        };
        let op = self.build(start, span)?;
        self.module.append(block, op);
        self.trailing_location()
    }

    fn result_names(&mut self) -> Check {
        self.op.result_names.clear();
        if !self.at_operand() {
            return Ok(());
        }
        loop {
            let (name, mut count) = (self.value_name("valid ssa identifier")?, 1);
            if self.eat(":") {
                count = match self.peek().parse() {
                    _ if !self.at_kind(Kind::Integer) => {
                        return self.expected("integer number of results");
                    }
                    Ok(count @ 1..) => count,
                    _ => return self.expected_here("named operation to have at least 1 result"),
                };
                self.advance();
            }
            self.op.result_names.push((name, count));
            if !self.eat(",") {
                return self.expect_as("=", "'=' after SSA name");
            }
        }
    }

    fn custom_form(&mut self) -> Check {
        let written = self.advance();
        let in_default = || self.in_default_dialect(written);
        let Some(def) = OpDef::named(written).or_else(|| OpDef::named(&in_default()?)) else {
            return self.unknown_custom_op(written);
        };
        self.op.name = Cow::Borrowed(def.name);
        self.op.begin(def);
        let compiled = def.compiled();
        (self.op.is_custom, self.default_dialect) = (true, compiled.default_dialect);
        if compiled.elements.is_empty() {
            return self.fail(NoCustomForm { at: self.op.span });
        }
        self.run(&compiled.elements)?;
        self.upgrade();
        let missing = def
            .regions
            .iter()
            .filter(|region| region.blocks != Blocks::VariadicOfOne)
            .skip(self.op.regions.len());
        self.op
            .regions
            .extend(missing.map(|_| self.module.new_region(&[])));
        Ok(())
    }

    fn in_default_dialect(&self, written: &str) -> Option<String> {
        (!written.contains('.')).then(|| [self.default_dialect, written].join("."))
    }

    #[cold]
    fn unknown_custom_op(&self, written: &str) -> Check {
        let (at, name, full) = (
            self.op.span,
            written.to_owned(),
            self.in_default_dialect(written),
        );
        let known = || {
            DIALECTS
                .iter()
                .flat_map(|dialect| dialect.all_ops())
                .map(|def| def.name)
        };
        let same_ending = known().find(|known| {
            known
                .split_once('.')
                .is_some_and(|(_, ending)| ending == written)
        });
        let hint = same_ending.map_or_else(
            || did_you_mean(written, known()),
            |meant| format!("did you mean `{meant}`?"),
        );
        let tried = full
            .as_ref()
            .map_or_else(String::new, |full| format!(" (tried '{full}' as well)"));
        let full = full.as_deref().unwrap_or(written);
        match full.split_once('.').filter(|_| Dialect::of(full).is_none()) {
            Some((dialect, _)) => fail(UnknownDialect {
                dialect: dialect.to_owned(),
                known: DIALECTS
                    .iter()
                    .map(|known| known.name)
                    .collect::<Vec<_>>()
                    .join(", "),
                name,
                tried,
                hint,
                at,
            }),
            None => fail(UnknownOp {
                name,
                tried,
                hint,
                at,
            }),
        }
    }

    fn upgrade(&mut self) {
        if let Some(upgrade) = self
            .op
            .def
            .compiled()
            .dialect
            .and_then(|dialect| dialect.upgrade)
        {
            upgrade(self);
        }
    }

    fn generic_name(&mut self) -> Check {
        let (at, token) = (self.span(), self.advance());
        let name = if token.contains('\\') {
            lexer::unquote(token).into()
        } else {
            Cow::Borrowed(&token[1..token.len() - 1])
        };
        require(!name.is_empty() && !name.contains('\0'), || BadOpName {
            problem: if name.is_empty() {
                "empty operation name is invalid"
            } else {
                "null character not allowed in operation name"
            },
            at,
        })?;
        let def = OpDef::named(&name);
        let is_allowed = def.is_some()
            || self.options.allow_unregistered
            || name.starts_with("test.")
            || Dialect::of(&name).is_some();
        require(is_allowed, || UnregisteredOp { at })?;
        self.op.name = name;
        self.op.begin(def.unwrap_or(&UNREGISTERED));
        Ok(())
    }

    fn generic_form(&mut self) -> Check {
        self.generic_name()?;
        let def = self.op.def;
        self.expect_as("(", "'(' to start operand list")?;
        self.operand_list(def.all_operands())?;
        self.expect_as(")", "')' to end operand list")?;
        if self.at("[") {
            let may_branch =
                def.traits.contains(&Trait::Terminator) || std::ptr::eq(def, &UNREGISTERED);
            require(may_branch, || SuccessorsInNonTerminator { at: self.span() })?;
            self.advance();
            self.op.successors = self.separated(Self::successor)?;
            self.expect_as("]", "',' or ']'")?;
        }
        let mut properties = None;
        if self.eat("<") {
            properties = Some((self.span(), self.attr()?, self.last_span()));
            self.expect_as(">", "'>' to close properties")?;
        }
        if self.eat("(") {
            self.op.regions = self.separated(|parser| parser.region(&[]))?;
            self.expect_as(")", "')' to end region list")?;
        }
        self.attr_dict()?;
        self.generic_type()?;
        match properties {
            Some((start, properties, end)) => self.set_properties(properties, start.join(end))?,
            None => {
                self.upgrade();
                self.check_inherent(0, self.op.span)?;
            }
        }
        self.upgrade_segments();
        Ok(())
    }

    fn generic_type(&mut self) -> Check {
        self.expect_as(":", "':' followed by operation type")?;
        let at = self.span();
        let (inputs, results) = if self.at("(") {
            self.signature()?
        } else {
            let Some((inputs, results)) = self.ty()?.signature() else {
                return fail(NotAFunctionType { at });
            };
            (inputs.to_vec(), results.to_vec())
        };
        let all = self.op.def.all_operands();
        let (wanted, found) = (self.op.groups[all].uses.len(), inputs.len());
        require(wanted == found, || OperandTypeCount {
            wanted,
            plural: if wanted == 1 { "" } else { "s" },
            found,
            at: self.since(at),
        })?;
        (self.op.groups[all].types, self.op.groups[all + 1].types) = (inputs, results);
        Ok(())
    }

    /// Takes what `<{...}>` holds. As in MLIR, a name that the op does not declare is dropped.
    fn set_properties(&mut self, properties: Attr, written: Span) -> Check {
        let def = self.op.def;
        if std::ptr::eq(def, &UNREGISTERED) {
            self.set_at(crate::ir::OPAQUE_PROPERTIES, properties, written);
            return Ok(());
        }
        let (schema, has_segments) = (def.schema(), def.compiled().has_segments);
        let at = self.op.span;
        let bad = |problem: String| {
            fail(BadProperties {
                properties: properties.clone(),
                op: def.name,
                problem,
                at,
                written,
            })
        };
        let AttrKind::Dictionary(entries) = properties.kind() else {
            return bad("expected DictionaryAttr to set properties".to_owned());
        };
        if schema.properties.is_empty() && !has_segments {
            return bad("this operation does not support properties".to_owned());
        }
        for (name, value) in entries {
            if let Some(index) = def.property_index(name) {
                if !schema.properties[index].constraint.is_of_class(value) {
                    return bad(format!(
                        "Invalid attribute `{name}` in property conversion: {value}"
                    ));
                }
                self.set_at(schema.properties[index].name, value.clone(), written);
            } else if has_segments && (name == OPERAND_SEGMENTS || name == "operand_segment_sizes")
            {
                match value.kind() {
                    AttrKind::DenseArray(ty, sizes)
                        if *ty == Type::I32 && sizes.len() == schema.operands.len() => {}
                    AttrKind::DenseArray(ty, sizes) if *ty == Type::I32 => {
                        return bad(format!(
                            "size mismatch in attribute conversion: {} vs {}",
                            sizes.len(),
                            schema.operands.len()
                        ));
                    }
                    _ => return bad("expected DenseI32ArrayAttr for key `value`".to_owned()),
                }
                self.set_at(OPERAND_SEGMENTS, value.clone(), written);
            }
        }
        // A property of the wrong class in the trailing dictionary counts as absent.
        let is_kept = |name: &str, value| {
            def.property_index(name)
                .is_none_or(|at| schema.properties[at].constraint.is_of_class(value))
        };
        let dropped: Vec<_> = self
            .op
            .attributes
            .iter()
            .filter(|known| !is_kept(&known.0, &known.1))
            .map(|known| known.0.clone())
            .collect();
        dropped.iter().for_each(|name| _ = self.remove(name));
        self.upgrade();
        Ok(())
    }

    /// Takes MLIR 15's name and form for the segment sizes. Sizes that do not fit count as zeros.
    fn upgrade_segments(&mut self) {
        if !self.op.def.compiled().has_segments {
            return;
        }
        let count = self.op.def.schema().operands.len();
        let given = self
            .remove("operand_segment_sizes")
            .or_else(|| self.get(OPERAND_SEGMENTS).cloned());
        let sizes: Vec<_> = match given.as_ref().map(|given| (given, given.kind())) {
            Some((_, AttrKind::DenseArray(ty, sizes)))
                if *ty == Type::I32 && sizes.len() == count =>
            {
                sizes.clone()
            }
            Some((given, AttrKind::DenseElements(ty, _)))
                if ty.shape() == [count as i64] && ty.element() == Type::I32 =>
            {
                (0..count).filter_map(|at| given.element_bits(at)).collect()
            }
            _ => vec![0; count],
        };
        self.set(OPERAND_SEGMENTS, Attr::dense_array(Type::I32, &sizes));
    }

    fn resolve_operands(&mut self) -> Parsed<Values> {
        let (def, mut operands) = (self.op.def, Values::new());
        for slot in (0..def.schema().operands.len()).chain([def.all_operands()]) {
            let group = &self.op.groups[slot];
            let (uses, types, is_uniform) = (group.uses.len(), group.types.len(), group.is_uniform);
            if uses != types && !is_uniform {
                return fail(self.in_custom_op(TypeListLength {
                    uses,
                    types,
                    at: group.span,
                }));
            }
            for at in 0..uses {
                let group = &self.op.groups[slot];
                let (operand, ty) = (group.uses[at], group.types[if is_uniform { 0 } else { at }]);
                operands.push(self.resolve(operand, ty)?);
                self.module.operand_spans.push(operand.span);
            }
        }
        Ok(operands)
    }

    fn define_results(&mut self, id: OpId, at: Span) -> Parsed<Values> {
        let def = self.op.def;
        let groups = self.op.groups[def.schema().operands.len()..def.all_operands()]
            .iter()
            .chain([&self.op.groups[def.all_results()]]);
        let types: SmallVec<[Type; 4]> = groups
            .flat_map(|group| group.types.iter().copied())
            .collect();
        let names: u64 = self
            .op
            .result_names
            .iter()
            .map(|name| u64::from(name.1))
            .sum();
        if names == 0 {
            return Ok(types
                .iter()
                .map(|&ty| self.module.new_value(ty, Definer::Op(id)))
                .collect());
        }
        require(!types.is_empty(), || NoResultsToName { at })?;
        require(names == types.len() as u64, || ResultNameCount {
            results: types.len(),
            names,
            at,
        })?;
        let mut results = Values::new();
        for group in 0..self.op.result_names.len() {
            let (name, count) = self.op.result_names[group];
            for number in 0..count {
                let value = self.define(name, number, types[results.len()])?;
                self.module.values[value.index()].definer = Definer::Op(id);
                results.push(value);
            }
        }
        Ok(results)
    }

    /// As in MLIR, sizes of the right length in a custom form's dictionary replace those that were read.
    fn has_written_segments(&self) -> bool {
        let count = self.op.def.schema().operands.len();
        self.get(OPERAND_SEGMENTS).is_some_and(|given| matches!(given.kind(), AttrKind::DenseArray(ty, sizes) if *ty == Type::I32 && sizes.len() == count))
    }

    fn complete_properties(&mut self) {
        let def = self.op.def;
        if self.op.is_custom
            && def.compiled().has_segments
            && self.op.groups[def.all_operands()].uses.is_empty()
            && !self.has_written_segments()
        {
            let groups = &self.op.groups[..def.schema().operands.len()];
            let sizes = groups.iter().map(|group| group.uses.len() as i64).collect();
            self.set(
                OPERAND_SEGMENTS,
                Attr::new(AttrKind::DenseArray(Type::I32, sizes)),
            );
        }
        for property in def
            .schema()
            .properties
            .iter()
            .filter(|property| property.arity == crate::ir::Arity::One)
        {
            if let Some(default) = property
                .constraint
                .default
                .filter(|_| self.get(property.name).is_none())
            {
                self.set(property.name, default());
            }
        }
    }

    fn build(&mut self, start: Span, span: Span) -> Parsed<OpId> {
        let (def, id) = (self.op.def, OpId(self.module.ops.len() as u32));
        if self.op.is_custom {
            self.distribute_types();
            self.infer_types();
        }
        let first_operand_span = self.module.operand_spans.len() as u32;
        let first_attribute_span = self.module.attribute_spans.len() as u32;
        let operands = self.resolve_operands()?;
        let results = self.define_results(id, start)?;
        self.complete_properties();
        let (state, module) = (&mut *self.op, &mut self.module);
        state.attributes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (name, _, span) in state
            .attributes
            .iter()
            .filter(|attribute| attribute.2.is_known())
        {
            if let Cow::Borrowed(name) = name {
                module.attribute_spans.push((id, name, *span));
            }
        }
        module.attribute_spans.extend(
            state
                .clauses
                .drain(..)
                .map(|(keyword, span)| (id, keyword, span)),
        );
        let mut attributes = Vec::with_capacity(state.attributes.len());
        attributes.extend(
            state
                .attributes
                .drain(..)
                .map(|(name, value, _)| (name, value)),
        );
        state
            .regions
            .iter()
            .for_each(|region| module.regions[region.index()].parent = Some(id));
        let unregistered_name =
            std::ptr::eq(def, &UNREGISTERED).then(|| state.name.as_ref().into());
        let is_rare = unregistered_name.is_some()
            || !state.regions.is_empty()
            || !state.successors.is_empty();
        let rare = is_rare.then(|| {
            Box::new(RareOpData {
                regions: state.regions[..].into(),
                successors: state.successors[..].into(),
                unregistered_name,
            })
        });
        module.ops.push(OpData {
            def,
            span,
            parent: None,
            first_operand_span,
            first_attribute_span,
            operands,
            results,
            attributes,
            rare,
        });
        Ok(id)
    }
}
