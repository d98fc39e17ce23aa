//! Reads a directive's arguments.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use super::suggest;
use crate::pipeline::Builder;
use crate::pipeline::{Argument, Directive, ExprId, ExprKind, Name, Pipeline, ScalarType};
use crate::schedule::Tail;
use crate::schedule::diagnostics::{
    ArgumentsWrong, FactorNotPositive, Hint, NameRepeated, OptionUnknown,
};
use crate::schedule::state::{Outcome, Refusal, quoted_list, refuse};

/// The arguments that are still to be read.
pub(super) struct Arguments<'a> {
    pub directive: &'a Directive,
    pub rest: &'a [Argument],
    usage: &'static str,
}

/// A tail strategy, with where it is written if it is.
#[derive(Clone, Copy)]
pub(super) struct TailChoice(pub Tail, pub Option<Span>);

impl TailChoice {
    pub(super) const DEFAULT: Self = Self(Tail::Guard, None);
}

const TAILS: &[(&str, Tail)] = &[
    ("guard", Tail::Guard),
    ("round_up", Tail::RoundUp),
    ("shift_inwards", Tail::ShiftInwards),
    ("auto", Tail::Guard),
    ("guard_with_if", Tail::Guard),
    ("predicate", Tail::Guard),
];

impl<'a> Arguments<'a> {
    pub(super) fn new(directive: &'a Directive, usage: &'static str) -> Self {
        Self {
            directive,
            rest: &directive.arguments,
            usage,
        }
    }

    /// A reader of `items` that reports as this one does.
    pub(super) fn within(&self, items: &'a [Argument]) -> Self {
        Self {
            rest: items,
            ..*self
        }
    }

    pub(super) fn wrong(&self, problem: impl Into<String>, at: Span) -> Refusal {
        let (name, usage) = (self.directive.name.text.clone(), self.usage.to_owned());
        Refusal::new(ArgumentsWrong {
            name,
            problem: problem.into(),
            usage,
            at,
        })
    }

    fn take<T>(
        &mut self,
        pipeline: &Pipeline,
        wanted: &str,
        read: impl FnOnce(&'a Argument) -> Option<T>,
    ) -> Outcome<T> {
        let Some((argument, rest)) = self.rest.split_first() else {
            return Err(self.wrong(format!("is missing {wanted}"), self.directive.span));
        };
        self.rest = rest;
        read(argument)
            .ok_or_else(|| self.wrong(format!("needs {wanted} here"), span_of(pipeline, argument)))
    }

    pub(super) fn finish(&self, pipeline: &Pipeline) -> Outcome {
        match self.rest.first() {
            Some(surplus) => Err(self.wrong("has too many arguments", span_of(pipeline, surplus))),
            None => Ok(()),
        }
    }

    pub(super) fn name(&mut self, pipeline: &Pipeline) -> Outcome<&'a Name> {
        if let Some(value @ Argument::Value { homonym: None, .. }) = self.rest.first() {
            return Err(self.wrong(
                "needs a name here, but this is a value",
                span_of(pipeline, value),
            ));
        }
        self.take(pipeline, "a name", |argument| match argument {
            Argument::Name(name) => Some(name),
            Argument::Value { homonym, .. } => homonym.as_ref(),
            _ => None,
        })
    }

    /// All that is left, as at least `least` different names, in a list or not.
    pub(super) fn names(
        &mut self,
        pipeline: &Pipeline,
        least: usize,
        unused: &[&str],
    ) -> Outcome<Vec<&'a Name>> {
        if let [Argument::List(items, _)] = self.rest {
            self.rest = items;
        }
        let mut names = Vec::new();
        while names.len() < least || !self.rest.is_empty() {
            names.push(self.name(pipeline)?);
        }
        self.distinct(&names, unused)?;
        Ok(names)
    }

    /// Refuses a repeat among `names`, suggesting one of `choices` that is not there.
    pub(super) fn distinct(&self, names: &[&Name], choices: &[&str]) -> Outcome {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let unused = choices
                    .iter()
                    .find(|choice| names.iter().all(|name| name.text != **choice));
                let (directive, suggestion) = (
                    self.directive.name.text.clone(),
                    unused.map(|&name| name.to_owned()),
                );
                return refuse(NameRepeated {
                    directive,
                    name: name.text.clone(),
                    suggestion: Hint(suggestion),
                    at: name.span,
                    first,
                });
            }
        }
        Ok(())
    }

    pub(super) fn text(&mut self, pipeline: &Pipeline) -> Outcome<(String, Span)> {
        self.take(pipeline, "a string", |argument| match argument {
            Argument::Text(text, span) => Some((text.clone(), *span)),
            _ => None,
        })
    }

    fn value(
        &mut self,
        pipeline: &Pipeline,
        wanted: &str,
        suits: impl Fn(ExprId) -> bool,
    ) -> Outcome<(ExprId, Option<&'a Name>)> {
        self.take(pipeline, wanted, |argument| match argument {
            Argument::Value { expr, origin, .. } if suits(*expr) => Some((*expr, origin.as_ref())),
            _ => None,
        })
    }

    pub(super) fn condition(&mut self, pipeline: &Pipeline) -> Outcome<ExprId> {
        let is_bool = |expr: ExprId| pipeline[expr].ty == ScalarType::Bool;
        Ok(self
            .value(pipeline, "a condition on params and extents", is_bool)?
            .0)
    }

    /// An integer as an `i32`, with the constant that it came from.
    fn integer(&mut self, pipeline: &mut Pipeline) -> Outcome<(ExprId, Option<&'a Name>)> {
        let fits = |expr| {
            pipeline
                .integer(expr)
                .is_none_or(|value| i32::try_from(value).is_ok())
        };
        let (expr, origin) = self.value(pipeline, "an integer that fits `i32`", |expr| {
            pipeline[expr].ty.is_integer() && fits(expr)
        })?;
        let (ty, known) = (pipeline[expr].ty, pipeline.integer(expr));
        let mut builder = Builder {
            span: pipeline[expr].span,
            pipeline,
        };
        let expr = match known {
            _ if ty == ScalarType::I32 => expr,
            Some(value) => builder.index(value as i32),
            None => builder.add(ExprKind::SaturatingCast(expr), ScalarType::I32),
        };
        Ok((expr, origin))
    }

    pub(super) fn index(&mut self, pipeline: &mut Pipeline) -> Outcome<ExprId> {
        Ok(self.integer(pipeline)?.0)
    }

    /// An integer that is positive if it is constant.
    pub(super) fn factor(&mut self, pipeline: &mut Pipeline) -> Outcome<ExprId> {
        let (expr, origin) = self.integer(pipeline)?;
        match pipeline.integer(expr) {
            Some(value) if value <= 0 => {
                let (name, origin) = (
                    self.directive.name.text.clone(),
                    origin.map(|origin| origin.span),
                );
                refuse(FactorNotPositive {
                    name,
                    value: value as i64,
                    at: pipeline[expr].span,
                    origin,
                })
            }
            _ => Ok(expr),
        }
    }

    pub(super) fn constant(&mut self, pipeline: &mut Pipeline) -> Outcome<(i64, Span)> {
        let expr = self.index(pipeline)?;
        self.known(pipeline, expr)
    }

    pub(super) fn constant_factor(&mut self, pipeline: &mut Pipeline) -> Outcome<(i64, Span)> {
        let expr = self.factor(pipeline)?;
        self.known(pipeline, expr)
    }

    fn known(&self, pipeline: &Pipeline, expr: ExprId) -> Outcome<(i64, Span)> {
        let span = pipeline[expr].span;
        let value = pipeline
            .integer(expr)
            .ok_or_else(|| self.wrong("needs a constant here", span))?;
        Ok((value as i64, span))
    }

    /// One of `choices`, in our spelling or Halide's: `round_up` or `TailStrategy.RoundUp`.
    pub(super) fn option<T: Copy>(
        &mut self,
        pipeline: &Pipeline,
        kind: &str,
        choices: &[(&str, T)],
    ) -> Outcome<(T, Span)> {
        let name = self.name(pipeline)?;
        let chosen = choices
            .iter()
            .find(|(choice, _)| spells(&name.text, choice));
        chosen.map(|&(_, value)| (value, name.span)).ok_or_else(|| {
            let names = || choices.iter().map(|(choice, _)| *choice);
            let (suggestion, choices) = (suggest(name, names()), quoted_list(names()));
            Refusal::new(OptionUnknown {
                kind: kind.to_owned(),
                name: name.text.clone(),
                choices,
                suggestion: Hint(suggestion),
                at: name.span,
            })
        })
    }

    pub(super) fn tail(&mut self, pipeline: &Pipeline) -> Outcome<TailChoice> {
        if self.rest.is_empty() {
            return Ok(TailChoice::DEFAULT);
        }
        let (tail, span) = self.option(pipeline, "tail strategy", TAILS)?;
        Ok(TailChoice(tail, Some(span)))
    }
}

/// Whether `written` is `option` in our spelling or Halide's.
pub(super) fn spells(written: &str, option: &str) -> bool {
    let squashed = |text: &str| {
        text.rsplit('.')
            .next()
            .unwrap_or(text)
            .replace('_', "")
            .to_lowercase()
    };
    squashed(written) == squashed(option)
}

pub(super) fn is_tail(name: &Name) -> bool {
    TAILS.iter().any(|(tail, _)| spells(&name.text, tail))
}

pub(super) fn span_of(pipeline: &Pipeline, argument: &Argument) -> Span {
    match argument {
        Argument::Name(name) => name.span,
        Argument::Value { expr, .. } => pipeline[*expr].span,
        Argument::Text(_, span) | Argument::List(_, span) => *span,
    }
}

pub(super) fn names_within(arguments: &[Argument]) -> Vec<String> {
    let names = |argument: &Argument| match argument {
        Argument::Name(name) => vec![name.text.clone()],
        Argument::List(items, _) => names_within(items),
        _ => Vec::new(),
    };
    arguments.iter().flat_map(names).collect()
}
