//! Builds a schedule, statement by statement.

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;

use crate::pipeline::Builder;
use crate::pipeline::{
    Argument, Directive, Extent, FuncId, Name, Pipeline, Schedule, Source, Statement,
    implicit_variable,
};
use crate::schedule::StageId;

pub(super) struct Script<'a> {
    pub pipeline: &'a mut Pipeline,
    statements: Vec<Statement>,
    /// Every name in the pipeline, which a new loop must not have.
    taken: FxHashSet<String>,
    /// Of the func being scheduled: a diagnostic about a directive points there.
    span: Span,
}

impl<'a> Script<'a> {
    pub(super) fn new(pipeline: &'a mut Pipeline) -> Self {
        let funcs = pipeline
            .funcs
            .iter()
            .flat_map(|func| func.variables.iter().chain([&func.name]));
        let others = pipeline
            .params
            .iter()
            .map(|param| &param.name)
            .chain(pipeline.domains.iter().map(|domain| &domain.name));
        let names = funcs
            .chain(others)
            .chain(pipeline.buffers.iter().map(|buffer| &buffer.name))
            .map(|name| name.text.clone());
        let extents = pipeline
            .buffers
            .iter()
            .flat_map(|buffer| &buffer.dimensions)
            .filter_map(|dimension| match &dimension.extent {
                Extent::Binds(name) => Some(name.clone()),
                Extent::Equals(_) => None,
            });
        Self {
            taken: names.chain(extents).collect(),
            span: pipeline.name.span,
            pipeline,
            statements: Vec::new(),
        }
    }

    pub(super) fn finish(mut self, name: &str) -> Schedule {
        self.statements
            .retain(|statement| !statement.directives.is_empty());
        Schedule {
            name: Name {
                text: name.to_owned(),
                span: self.pipeline.name.span,
            },
            statements: self.statements,
        }
    }

    fn name(&self, text: &str) -> Name {
        Name {
            text: text.to_owned(),
            span: self.span,
        }
    }

    pub(super) fn func_name(&self, func: FuncId) -> String {
        self.pipeline[func].name.text.clone()
    }

    pub(super) fn variable(&self, func: FuncId, position: usize) -> String {
        self.pipeline[func].variables[position].text.clone()
    }

    /// The name of an input or a func, and the variables that a wrapper of it has.
    pub(super) fn source(&self, source: Source) -> (String, Vec<String>) {
        match source {
            Source::Input(buffer) => {
                let buffer = &self.pipeline[buffer];
                (
                    buffer.name.text.clone(),
                    (0..buffer.dimensions.len())
                        .map(implicit_variable)
                        .collect(),
                )
            }
            Source::Func(func) => (
                self.func_name(func),
                self.pipeline[func]
                    .variables
                    .iter()
                    .map(|name| name.text.clone())
                    .collect(),
            ),
        }
    }

    /// A name for a part of the loop `whole`, such as `xo`.
    pub(super) fn part(&self, whole: &str, suffix: &str) -> String {
        let mut name = whole.replace(|letter: char| !letter.is_alphanumeric(), "") + suffix;
        while self.taken.contains(&name) {
            name += "_";
        }
        name
    }

    /// Starts a statement about `subject`.
    pub(super) fn about(&mut self, subject: &str) -> &mut Self {
        self.statements.push(Statement {
            binds: None,
            subject: self.name(subject),
            directives: Vec::new(),
        });
        self
    }

    pub(super) fn about_stage(&mut self, stage: StageId) -> &mut Self {
        self.span = self.pipeline[stage.func].name.span;
        self.about(&self.func_name(stage.func));
        match stage.index.checked_sub(1) {
            Some(update) => self.say("update", &[], &[update as f64]),
            None => self,
        }
    }

    /// Makes the current statement bind a new name that starts with `stem`.
    pub(super) fn bind(&mut self, stem: &str) -> String {
        let text = self.part(stem, "_part");
        self.taken.insert(text.clone());
        let name = self.name(&text);
        if let Some(statement) = self.statements.last_mut() {
            statement.binds = Some(name);
        }
        text
    }

    /// Adds a directive to the current statement.
    pub(super) fn say(&mut self, directive: &str, names: &[&str], numbers: &[f64]) -> &mut Self {
        let mut arguments: Vec<Argument> = names
            .iter()
            .map(|name| Argument::Name(self.name(name)))
            .collect();
        let mut builder = Builder {
            pipeline: self.pipeline,
            span: self.span,
        };
        arguments.extend(numbers.iter().map(|&number| Argument::Value {
            expr: builder.index(number as i32),
            origin: None,
            homonym: None,
        }));
        let directive = Directive {
            name: self.name(directive),
            arguments,
            span: self.span,
        };
        if let Some(statement) = self.statements.last_mut() {
            statement.directives.push(directive);
        }
        self
    }

    /// Marks the current update as left alone on purpose, if nothing else was said of it.
    pub(super) fn end_stage(&mut self) {
        if matches!(self.statements.last().map(|statement| &statement.directives[..]), Some([only]) if only.name.text == "update")
        {
            self.say("unscheduled", &[], &[]);
        }
    }
}

/// A stage's loops, innermost first, as the directives written so far leave them.
pub(super) struct Loops(pub Vec<String>);

impl Loops {
    /// Splits `whole` into itself and `inner`, or into `outer` and itself.
    pub(super) fn split(
        &mut self,
        script: &mut Script<'_>,
        [whole, outer, inner]: [&str; 3],
        factor: f64,
    ) {
        script.say("split", &[whole, outer, inner], &[factor]);
        if let Some(position) = self.0.iter().position(|name| name == whole) {
            self.0
                .splice(position..=position, [inner.to_owned(), outer.to_owned()]);
        }
    }

    /// Puts all the loops in `order`, if they are not.
    pub(super) fn reorder(&mut self, script: &mut Script<'_>, order: Vec<String>) {
        if order != self.0 {
            script.say(
                "reorder",
                &order.iter().map(String::as_str).collect::<Vec<_>>(),
                &[],
            );
            self.0 = order;
        }
    }
}
