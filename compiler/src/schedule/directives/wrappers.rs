//! `in` and `clone_in`, which put a new func between a source and its consumers, and `cache_write`,
//! which puts one between a func and its definitions.

use sylvite_verifier::diag::Span;

use super::distinct;
use crate::pipeline::directive::{Consumers, Step};
use crate::pipeline::{
    Body, Definition, Func, FuncId, Name, ScalarType, Source, implicit_variable,
};
use crate::schedule::StageId;
use crate::schedule::diagnostics::{CannotExtract, WrapperListEmpty, WrapperTaken, WrapperUnused};
use crate::schedule::stage::Stage;
use crate::schedule::state::{Outcome, Scheduler, Subject, Wrapper, refuse};
use crate::suggest::listed;

impl Scheduler<'_> {
    pub(super) fn wrap(
        &mut self,
        subject: &Subject,
        consumers: Option<&Consumers>,
        step: &Step,
    ) -> Outcome<Subject> {
        let source = match subject {
            Subject::Input(buffer) => Source::Input(*buffer),
            _ => Source::Func(self.whole_func(subject, step)?),
        };
        let make = |scheduler: &mut Self, name| scheduler.add_identity(source, name);
        match consumers {
            None => self.wrap_for_all(source, step.span, make),
            Some(consumers) => self.wrap_for_listed(source, consumers, step, make),
        }
    }

    pub(super) fn clone_in(
        &mut self,
        subject: &Subject,
        consumers: &Consumers,
        step: &Step,
    ) -> Outcome<Subject> {
        let original = self.whole_func(subject, step)?;
        let make = |scheduler: &mut Self, name| scheduler.add_copy(original, name);
        self.wrap_for_listed(Source::Func(original), consumers, step, make)
    }

    pub(super) fn cache_write(&mut self, subject: &Subject, step: &Step) -> Outcome<Subject> {
        let func = self.whole_func(subject, step)?;
        let first = StageId::first(func);
        let cannot = |reason, advice, part| {
            refuse(CannotExtract {
                directive: step.name(),
                reason,
                advice,
                at: step.span,
                part,
            })
        };
        let span = self.pipeline.stage_span(first);
        if (self.pipeline.definition(first)).is_none_or(|pure| pure.values.is_empty()) {
            return cannot("it has no values to start from", "remove it", span);
        }
        let mut stages = self.state(func).stages.iter();
        if let Some(earlier) = stages.find_map(|stage| stage.touched) {
            return cannot("its loops have been changed", "call it first", earlier);
        }
        let name = Name {
            text: format!("{}.cache_write()", self.name(func)),
            span: step.span,
        };
        let copy = self.add_copy(func, name);
        let types = self.pipeline[func].types.clone();
        let rank = self.pipeline[func].variables.len();
        self.pipeline.funcs[func.index()].body =
            self.copying(Source::Func(copy), &types, rank, span);
        self.state_mut(func).stages = vec![Stage::new(&self.pipeline, first)];
        self.record_reads(func);
        Ok(Subject::Func(copy))
    }

    fn source_name(&self, source: Source) -> String {
        match source {
            Source::Input(buffer) => self.pipeline[buffer].name.text.clone(),
            Source::Func(func) => self.name(func),
        }
    }

    /// Whether `func` itself reads one of `sources`.
    fn reads(&self, func: FuncId, sources: &[Source]) -> bool {
        let mut read = self
            .pipeline
            .stages(func)
            .flat_map(|stage| self.pipeline.sources(stage));
        read.any(|(source, _)| sources.contains(&source))
    }

    /// The funcs that read `source`, apart from its own wrappers.
    fn consumers(&self, source: Source) -> Vec<FuncId> {
        let mut consumers = self.readers.get(&source).cloned().unwrap_or_default();
        consumers.sort_unstable();
        consumers.dedup();
        consumers
            .retain(|&func| self.state(func).wraps != Some(source) && self.reads(func, &[source]));
        consumers
    }

    fn consumer_list(&self, source: Source) -> String {
        listed(
            self.consumers(source)
                .into_iter()
                .map(|func| self.name(func)),
        )
    }

    fn wrap_for_all(
        &mut self,
        source: Source,
        span: Span,
        make: impl FnOnce(&mut Self, Name) -> FuncId,
    ) -> Outcome<Subject> {
        if let Some(existing) = self.wrappers.get(&(source, None)) {
            return Ok(Subject::Func(existing.func));
        }
        let consumers = self.consumers(source);
        let func = make(
            self,
            Name {
                text: format!("{}.in()", self.source_name(source)),
                span,
            },
        );
        self.interpose(func, &[source], &consumers);
        self.wrappers.insert(
            (source, None),
            Wrapper {
                func,
                consumers,
                span,
            },
        );
        Ok(Subject::Func(func))
    }

    fn wrap_for_listed(
        &mut self,
        source: Source,
        written: &Consumers,
        step: &Step,
        make: impl FnOnce(&mut Self, Name) -> FuncId,
    ) -> Outcome<Subject> {
        let wrapped = self.source_name(source);
        let span = step.span;
        let names = &written.funcs;
        if names.is_empty() {
            return refuse(WrapperListEmpty {
                source: wrapped,
                consumers: self.consumer_list(source),
                at: written.span,
            });
        }
        distinct(names, &[], step)?;
        let consumers = names
            .iter()
            .map(|name| Ok(self.func_argument(name)?.0))
            .collect::<Outcome<Vec<FuncId>>>()?;
        // A consumer that reads the wrapper for everyone can still be given its own.
        let shared = self
            .wrappers
            .get(&(source, None))
            .map(|wrapper| Source::Func(wrapper.func));
        let replaced: Vec<Source> = [source].into_iter().chain(shared).collect();
        for (name, &consumer) in names.iter().zip(&consumers) {
            if let Some(existing) = self.wrappers.get(&(source, Some(consumer))) {
                if existing.consumers.len() == consumers.len()
                    && consumers
                        .iter()
                        .all(|func| existing.consumers.contains(func))
                {
                    return Ok(Subject::Func(existing.func));
                }
                return refuse(WrapperTaken {
                    consumer: name.text.clone(),
                    source: wrapped,
                    at: span,
                    earlier: existing.span,
                });
            }
            if source == Source::Func(consumer) || !self.reads(consumer, &replaced) {
                let consumers = self.consumer_list(source);
                return refuse(WrapperUnused {
                    consumer: name.text.clone(),
                    source: wrapped,
                    consumers,
                    at: name.span,
                });
            }
        }
        let words: Vec<&str> = names.iter().map(|name| name.text.as_str()).collect();
        let func = make(
            self,
            Name {
                text: format!("{wrapped}.{}({})", step.name(), words.join(", ")),
                span,
            },
        );
        self.interpose(func, &replaced, &consumers);
        for &consumer in &consumers {
            self.wrappers.insert(
                (source, Some(consumer)),
                Wrapper {
                    func,
                    consumers: consumers.clone(),
                    span,
                },
            );
        }
        Ok(Subject::Func(func))
    }

    /// Makes `consumers` read `wrapper` in place of `replaced`, the first of which it wraps.
    fn interpose(&mut self, wrapper: FuncId, replaced: &[Source], consumers: &[FuncId]) {
        self.state_mut(wrapper).wraps = Some(replaced[0]);
        for &consumer in consumers {
            let is_replaced =
                |source| replaced.contains(&source) && source != Source::Func(consumer);
            for stage in self.pipeline.stages(consumer) {
                self.pipeline
                    .redirect(stage, |source| is_replaced(source).then_some(wrapper));
            }
        }
        self.readers
            .entry(Source::Func(wrapper))
            .or_default()
            .extend(consumers);
    }

    /// Adds a func that is `source` at every point.
    fn add_identity(&mut self, source: Source, name: Name) -> FuncId {
        let span = name.span;
        let (variables, types) = match source {
            Source::Func(func) => (
                self.pipeline[func].variables.clone(),
                self.pipeline[func].types.clone(),
            ),
            Source::Input(buffer) => {
                let variable = |dimension| Name {
                    text: implicit_variable(dimension),
                    span,
                };
                (
                    (0..self.pipeline[buffer].dimensions.len())
                        .map(variable)
                        .collect(),
                    vec![self.pipeline[buffer].element],
                )
            }
        };
        let body = self.copying(source, &types, variables.len(), span);
        self.add_func(Func {
            name,
            variables,
            types,
            outputs: Vec::new(),
            body,
        })
    }

    fn copying(&mut self, source: Source, types: &[ScalarType], rank: usize, span: Span) -> Body {
        let mut builder = self.builder(span);
        let coordinates = builder.variables(rank);
        let values = builder.read(source, types, &coordinates);
        Body::Definitions(vec![Definition {
            coordinates,
            values,
            scattered: Vec::new(),
            domain: None,
            predicate: None,
            span,
        }])
    }
}
