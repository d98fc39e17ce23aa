//! Checks updates.

use sylvite_verifier::diag::Span;

use crate::check::diagnostics::{
    HiddenDefinition, NotUpdatable, ShiftedSelfRead, TwoDomains, UpdateAfterUse, UpdateType,
};
use crate::check::expr::coerce::{Refusal, element_name};
use crate::check::scope::value::{Operand, Value};
use crate::check::scope::variables::{Context, Placeholder};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{Body, Definition, DomainId, ExprId, ExprKind, FuncId, Source};
use crate::syntax::ast::{self, Operator};

impl<'a> Checker<'a> {
    pub(crate) fn update(
        &mut self,
        target: &Operand<'a>,
        written: &'a ast::Definition,
        span: Span,
    ) -> Checked<()> {
        let func = self.updatable(target, written)?;
        self.facts.funcs[func.index()].missing += 1;
        let coordinates = written.coordinates.as_deref().unwrap_or_default();
        let context = self.update_context(func, written, coordinates)?;
        let first_new = self.pipeline.funcs.len();
        let (definition, _) = self.in_definition(context, |checker| {
            checker.update_definition(func, written, coordinates, span)
        });
        self.name_new_funcs(first_new, &self.pipeline[func].name.clone(), None);
        let definition = definition?;
        if let Some(used) = self.facts.funcs[func.index()].used_at {
            return Err(self.error(UpdateAfterUse {
                at: written.left,
                used,
                name: self.pipeline[func].name.text.clone(),
            }));
        }
        let written: Vec<_> = definition
            .points()
            .flat_map(|(_, values)| values.iter().enumerate())
            .map(|(element, &value)| (element, self.values(value)))
            .collect();
        let facts = &mut self.facts.funcs[func.index()];
        facts.completed = self.budget.charge(1);
        facts.missing -= 1;
        for (element, written) in written {
            if let Some(values) = facts.values.get_mut(element) {
                *values = values.union(written);
            }
        }
        if let Body::Definitions(definitions) = &mut self.pipeline.funcs[func.index()].body {
            definitions.push(definition);
        }
        Ok(())
    }

    fn updatable(&mut self, target: &Operand<'a>, written: &ast::Definition) -> Checked<FuncId> {
        let source = match target.value {
            Value::Array(_) | Value::Output(_) => Some(self.array(target)?.source),
            _ => None,
        };
        let (found, advice) = match source {
            Some(Source::Func(func))
                if matches!(self.pipeline[func].body, Body::Definitions(_))
                    && !written.is_extern =>
            {
                return Ok(func);
            }
            Some(Source::Func(_)) if written.is_extern => (
                "a func that is already defined".to_owned(),
                "an extern stage is a func of its own",
            ),
            Some(Source::Func(_)) => (
                "an extern stage".to_owned(),
                "copy it into a func, and update that",
            ),
            Some(Source::Input(_)) => (
                "an input".to_owned(),
                "copy it into a func, and update that",
            ),
            None if matches!(target.value, Value::Family(..)) => (
                self.describe(&target.value),
                "give its index: `f[j](x, y) = ...`",
            ),
            None => {
                let kind = self
                    .scopes
                    .find(&written.name.text)
                    .map_or("a value", |binding| binding.kind.describe());
                (
                    kind.to_owned(),
                    "its value never changes: declare another name with `let`",
                )
            }
        };
        let declared = self
            .scopes
            .find(&written.name.text)
            .map(|binding| binding.span);
        Err(self.error(NotUpdatable {
            at: written.left,
            declared,
            name: written.name.text.clone(),
            found,
            advice,
        }))
    }

    fn update_context(
        &mut self,
        func: FuncId,
        written: &'a ast::Definition,
        coordinates: &'a [ast::Expr],
    ) -> Checked<Context<'a>> {
        let mut context = self.new_context(&written.name);
        let names = self.variables_of(Source::Func(func));
        let placeholder = coordinates.iter().position(ast::Expr::is_placeholder);
        let implicit =
            placeholder.map_or(0, |_| (names.len() + 1).saturating_sub(coordinates.len()));
        self.check_coordinate_count(
            Source::Func(func),
            coordinates.len() + implicit - usize::from(placeholder.is_some()),
            written.left,
        )?;
        for (index, coordinate) in coordinates.iter().enumerate() {
            let position = if placeholder.is_some_and(|place| place < index) {
                index + implicit - 1
            } else {
                index
            };
            match coordinate.as_name() {
                _ if placeholder == Some(index) => {
                    let names = names[index..index + implicit].to_vec();
                    context.placeholder = Some(Placeholder {
                        span: coordinate.span,
                        first: index,
                        names,
                        is_fixed: true,
                    });
                }
                Some(name) if name == names[position] && self.value_named(name).is_none() => {
                    context.variables.push((name, position, coordinate.span))
                }
                _ => {}
            }
        }
        (context.pure_variables, context.is_update) = (names, true);
        Ok(context)
    }

    fn update_definition(
        &mut self,
        func: FuncId,
        written: &'a ast::Definition,
        coordinates: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Definition> {
        let (value, condition) = written.value.split_where();
        let rank = self.pipeline[func].variables.len();
        let mut parts = Vec::new();
        let mut filter = None;
        while self.start_point() {
            let operands = self.eval_all(coordinates)?;
            // A bad left side leaves variables unbound, which the right side would report again.
            let coordinates = self.coordinates_of(Source::Func(func), &operands, written.left)?;
            self.end_left_side();
            let operand = self.eval(value);
            if parts.is_empty()
                && let Some(condition) = condition
            {
                filter = Some(self.outside_scatter(|checker| checker.eval_condition(condition)));
            }
            let values = self.updated_values(func, &coordinates, &operand?, written)?;
            parts.extend(coordinates.into_iter().chain(values));
        }
        let defined = self.strip_undef(&mut parts)?;
        let predicate = self.both(filter.transpose()?, defined);
        let (domain, predicate) = self.update_domain(&parts, predicate)?;
        let roots: Vec<ExprId> = parts.iter().copied().chain(predicate).collect();
        self.seal(&roots, Some(func))?;
        let points = parts.chunks(rank + self.pipeline[func].types.len());
        let mut scattered: Vec<_> = points
            .map(|point| [point[..rank].to_vec(), point[rank..].to_vec()])
            .collect();
        let [coordinates, values] = scattered.remove(0);
        let definition = Definition {
            coordinates,
            values,
            scattered,
            domain,
            predicate,
            span,
        };
        self.check_self_reads(func, &definition, &roots, written.left)?;
        if let Some(domain) = domain {
            self.check_recurrence(func, &definition, domain, value.span);
        }
        Ok(definition)
    }

    fn updated_values(
        &mut self,
        func: FuncId,
        coordinates: &[ExprId],
        operand: &Operand<'a>,
        written: &ast::Definition,
    ) -> Checked<Vec<ExprId>> {
        let typed_at = self.facts.funcs[func.index()].typed_at.ok_or(Poison)?;
        let (name, count) = (
            format!("`{}`", self.pipeline[func].name.text),
            self.pipeline[func].types.len(),
        );
        let old = self.read_elements(Source::Func(func), coordinates, written.left);
        let elements = self.elements_for(operand, count, typed_at)?;
        self.each(
            elements.into_iter().zip(old).enumerate(),
            |checker, (index, (mut element, old))| {
                let (expected, at) = (checker.ty(old), element.span);
                if !matches!(
                    written.operator,
                    Some((Operator::ShiftLeft | Operator::ShiftRight, _))
                ) {
                    let value =
                        checker
                            .fit(&element, expected, Some(typed_at))
                            .map_err(|refusal| match refusal {
                                Refusal::Reported => Poison,
                                Refusal::Differs(found) => {
                                    let zero = if found == crate::pipeline::ScalarType::F32 {
                                        "0.0".to_owned()
                                    } else {
                                        format!("{found}(0)")
                                    };
                                    checker.error(UpdateType {
                                        at,
                                        first: typed_at,
                                        what: element_name(&name, index, count),
                                        expected,
                                        found,
                                        zero,
                                    })
                                }
                            })?;
                    if checker.is_undef(value) {
                        return Ok(old);
                    }
                    element.value = Value::Expr(value);
                }
                if let Some((operator, place)) = written.operator {
                    element.value = checker.operate(
                        operator,
                        place,
                        &Value::Expr(old).at(written.left),
                        &element,
                        written.left.join(at),
                    )?;
                }
                checker.typed(&element)
            },
        )
    }

    /// The one domain of an update, and its predicate with that of the domain.
    fn update_domain(
        &mut self,
        parts: &[ExprId],
        predicate: Option<ExprId>,
    ) -> Checked<(Option<DomainId>, Option<ExprId>)> {
        let mut roots: Vec<ExprId> = parts.iter().copied().chain(predicate).collect();
        let Some((domain, at)) = self.free_domains(&roots).first().copied() else {
            return Ok((None, predicate));
        };
        let filter = self.domain_predicate(domain)?;
        roots.extend(filter);
        if let Some((second, other)) = self
            .free_domains(&roots)
            .into_iter()
            .find(|(other, _)| *other != domain)
        {
            let [first, second] = [domain, second].map(|domain| self.pipeline[domain].name.clone());
            let (first_declared, second_declared) = (first.span, second.span);
            return Err(self.error(TwoDomains {
                at: other,
                other: at,
                first_declared,
                second_declared,
                first: first.text,
                second: second.text,
            }));
        }
        Ok((Some(domain), self.both(filter, predicate)))
    }

    /// Each variable must stand in its own place in every read of the func, so that the update's
    /// slices are independent. An update that reads nothing and writes everything hides the past.
    fn check_self_reads(
        &mut self,
        func: FuncId,
        definition: &Definition,
        roots: &[ExprId],
        left: Span,
    ) -> Checked<()> {
        let is_variable = |checker: &Self, expr: ExprId, position| matches!(checker.pipeline[expr].kind, ExprKind::Variable(found) if found == position);
        let pure: Vec<usize> = (0..definition.coordinates.len())
            .filter(|position| is_variable(self, definition.coordinates[*position], *position))
            .collect();
        for (coordinates, _) in definition.points().skip(1) {
            let moved = (0..coordinates.len())
                .find(|&at| is_variable(self, coordinates[at], at) != pure.contains(&at));
            if let Some(position) = moved {
                let at = self.pipeline[coordinates[position]].span;
                return Err(self.misplaced(
                    at,
                    "this coordinate",
                    "a variable stands in the same place in every point of a `scatter`",
                ));
            }
        }
        let mut reads_itself = false;
        for part in self.parts(roots.iter().copied()) {
            let ExprKind::Read {
                source,
                coordinates,
                ..
            } = &self.pipeline[part].kind
            else {
                continue;
            };
            if *source != Source::Func(func) {
                continue;
            }
            reads_itself = true;
            if let Some(position) = pure
                .iter()
                .find(|position| !is_variable(self, coordinates[**position], **position))
            {
                let (name, variable) = (
                    self.pipeline[func].name.text.clone(),
                    self.pipeline[func].variables[*position].text.clone(),
                );
                return Err(self.error(ShiftedSelfRead {
                    at: self.pipeline[coordinates[*position]].span,
                    left,
                    name,
                    variable,
                }));
            }
        }
        if let Body::Definitions(earlier) = &self.pipeline[func].body
            && let Some(hidden) = earlier.last().filter(|last| !last.values.is_empty())
            && !reads_itself
            && pure.len() == definition.coordinates.len()
            && definition.predicate.is_none()
        {
            self.warn(HiddenDefinition {
                at: left,
                hidden: hidden.span,
                name: self.pipeline[func].name.text.clone(),
            });
        }
        Ok(())
    }
}
