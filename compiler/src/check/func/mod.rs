//! Adds funcs to the pipeline.

pub(crate) mod boundary;
pub(crate) mod definition;
pub(crate) mod scatter;
pub(crate) mod undef;
pub(crate) mod update;
pub(super) mod zeros;

use super::expr::wrapping::Values;
use sylvite_verifier::diag::Span;

use super::Checker;
use crate::pipeline::{Body, Definition, ExprId, Func, FuncId, Name, ScalarType, Source};

pub(super) struct FuncFacts {
    /// Where its types come from. `None` if its definition failed and declared none.
    pub typed_at: Option<Span>,
    /// The step of expansion at which its last definition was finished.
    pub completed: usize,
    /// The first read by another func.
    pub used_at: Option<Span>,
    /// What each element can be after the definitions so far. Empty if that is not known.
    pub values: Vec<Values>,
    /// The position of the variable that Halide would call `_0`.
    pub first_implicit: usize,
    /// How many of its definitions could not be checked, or are being checked.
    pub missing: usize,
}

impl Checker<'_> {
    /// Adds a func, and fills in the left side of each of its definitions with its variables.
    pub(super) fn new_func(
        &mut self,
        name: Name,
        variables: Vec<Name>,
        types: Vec<ScalarType>,
        mut body: Body,
    ) -> FuncId {
        let mut values = Vec::new();
        if let Body::Definitions(definitions) = &mut body {
            if definitions.is_empty() {
                definitions.push(pure_definition(Vec::new(), None, name.span));
            }
            let coordinates = self.variables_at(&variables);
            definitions
                .iter_mut()
                .for_each(|definition| definition.coordinates = coordinates.clone());
            values = definitions[0]
                .values
                .iter()
                .map(|value| self.values(*value))
                .collect();
        }

        self.facts.funcs.push(FuncFacts {
            typed_at: Some(name.span),
            completed: self.budget.charge(1),
            used_at: None,
            values,
            first_implicit: 0,
            missing: 0,
        });
        self.pipeline.funcs.push(Func {
            name,
            variables,
            types,
            outputs: Vec::new(),
            body,
        });
        FuncId(self.pipeline.funcs.len() as u32 - 1)
    }

    pub(super) fn variables_at(&mut self, variables: &[Name]) -> Vec<ExprId> {
        variables
            .iter()
            .enumerate()
            .map(|(position, name)| self.variable(position, 0, name.span))
            .collect()
    }

    /// A func with the variables of `source`, whose values `derive` makes from them.
    pub(super) fn derived_func(
        &mut self,
        source: Source,
        name: Name,
        derive: impl FnOnce(&mut Self, Vec<ExprId>) -> Vec<ExprId>,
    ) -> FuncId {
        let span = name.span;
        let variables: Vec<Name> = self
            .variables_of(source)
            .into_iter()
            .map(|text| Name { text, span })
            .collect();
        let coordinates = self.variables_at(&variables);
        let values = derive(self, coordinates);
        if let Source::Func(func) = source {
            self.facts.funcs[func.index()].used_at.get_or_insert(span);
        }
        self.new_func(
            name,
            variables,
            self.types_of(source),
            Body::Definitions(vec![pure_definition(values, None, span)]),
        )
    }

    pub(super) fn copy_of(&mut self, source: Source, name: Name, span: Span) -> FuncId {
        self.derived_func(source, name, |checker, coordinates| {
            checker.read_elements(source, &coordinates, span)
        })
    }
}

/// [`Checker::new_func`] fills in its coordinates.
pub(super) fn pure_definition(
    values: Vec<ExprId>,
    predicate: Option<ExprId>,
    span: Span,
) -> Definition {
    Definition {
        coordinates: Vec::new(),
        values,
        scattered: Vec::new(),
        domain: None,
        predicate,
        span,
    }
}
