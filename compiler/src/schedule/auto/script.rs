//! Builds a schedule, statement by statement.

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;

use crate::pipeline::directive::{
    Constant, Consumers, Directive, Integer, LoopLevel, Slices, Split, Statement, Step,
};
use crate::pipeline::{Extent, FuncId, Name, Pipeline, Schedule, Source, implicit_variable};
use crate::schedule::StageId;

pub(super) struct Script<'a> {
    pub pipeline: &'a Pipeline,
    statements: Vec<Statement>,
    /// Every name in the pipeline, which a new loop must not have.
    taken: FxHashSet<String>,
    /// Of the func being scheduled: a diagnostic about a directive points there.
    span: Span,
}

impl<'a> Script<'a> {
    /// `statements` have made `pipeline` what it is.
    pub(super) fn new(pipeline: &'a Pipeline, statements: Vec<Statement>) -> Self {
        let funcs = pipeline
            .funcs
            .iter()
            .flat_map(|func| func.variables.iter().chain([&func.name]));
        let axes = pipeline.domains.iter().flat_map(|domain| &domain.axes);
        let others = pipeline
            .params
            .iter()
            .map(|param| &param.name)
            .chain(axes.map(|axis| &axis.name))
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
            statements,
        }
    }

    pub(super) fn finish(mut self, name: &str) -> Schedule {
        self.statements
            .retain(|statement| !statement.steps.is_empty());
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
            steps: Vec::new(),
        });
        self
    }

    pub(super) fn about_stage(&mut self, stage: StageId) -> &mut Self {
        self.span = self.pipeline[stage.func].name.span;
        self.about(&self.func_name(stage.func));
        match stage.index.checked_sub(1) {
            Some(update) => self.update(update),
            None => self,
        }
    }

    /// Ends the current statement, which makes a func of a part of `func`, with a name for that.
    pub(super) fn bind(&mut self, func: FuncId, suffix: &str) -> Option<Statement> {
        // A func may be called `level[1].rows`, which `let` cannot bind.
        let is_foreign = |letter: char| !letter.is_alphanumeric() && letter != '_';
        let mut text = self.func_name(func).replace(is_foreign, "") + suffix;
        while !self.taken.insert(text.clone()) {
            text += "_";
        }
        Some(Statement {
            binds: Some(self.name(&text)),
            ..self.statements.pop()?
        })
    }

    /// Marks the current update as left alone on purpose, if nothing else was said of it.
    pub(super) fn end_stage(&mut self) {
        if let Some(statement) = self.statements.last()
            && let [
                Step {
                    directive: Directive::Update(_),
                    ..
                },
            ] = statement.steps[..]
        {
            self.say(Directive::Unscheduled);
        }
    }

    /// Adds a directive to the current statement.
    pub(super) fn say(&mut self, directive: Directive) -> &mut Self {
        let statement = self.statements.last_mut().expect("a statement has begun");
        let span = self.span;
        statement.steps.push(Step { directive, span });
        self
    }

    fn names(&self, texts: &[String]) -> Vec<Name> {
        texts.iter().map(|text| self.name(text)).collect()
    }

    fn constant(&self, value: f64) -> Constant {
        Constant {
            value: value as i32,
            span: self.span,
        }
    }

    fn slices(&self, factor: f64) -> Slices {
        Slices {
            factor: Integer::Constant(self.constant(factor)),
            tail: None,
        }
    }

    fn side(&self, names: [&str; 3], factor: f64) -> Split {
        let [old, outer, inner] = names.map(|text| self.name(text));
        let slices = self.slices(factor);
        Split {
            old,
            outer,
            inner,
            slices,
        }
    }

    pub(super) fn update(&mut self, index: usize) -> &mut Self {
        self.say(Directive::Update(self.constant(index as f64)))
    }

    pub(super) fn reduction(&mut self, index: usize) -> &mut Self {
        let index = (index > 0).then(|| self.constant(index as f64));
        self.say(Directive::Reduction(index))
    }

    pub(super) fn precompute(&mut self, names: &[String]) -> &mut Self {
        self.say(Directive::Precompute(self.names(names)))
    }

    pub(super) fn separate(&mut self, axis: &str, length: Option<f64>) -> &mut Self {
        let length = length.map(|length| self.constant(length));
        self.say(Directive::Separate(self.name(axis), length))
    }

    pub(super) fn split(&mut self, names: [&str; 3], factor: f64) -> &mut Self {
        self.say(Directive::Split(self.side(names, factor)))
    }

    pub(super) fn fuse(&mut self, names: [&str; 3]) -> &mut Self {
        let [inner, outer, fused] = names.map(|text| self.name(text));
        self.say(Directive::Fuse {
            inner,
            outer,
            fused,
        })
    }

    pub(super) fn reorder(&mut self, loops: &[String]) -> &mut Self {
        self.say(Directive::Reorder(self.names(loops)))
    }

    pub(super) fn parallel(&mut self, name: &str) -> &mut Self {
        self.say(Directive::Parallel(self.name(name), None))
    }

    /// Without `lanes`, the whole loop is one vector.
    pub(super) fn vectorize(&mut self, name: &str, lanes: Option<u32>) -> &mut Self {
        let slices = lanes.map(|lanes| self.slices(lanes.into()));
        self.say(Directive::Vectorize(self.name(name), slices))
    }

    pub(super) fn unroll(&mut self, name: &str) -> &mut Self {
        self.say(Directive::Unroll(self.name(name), None))
    }

    pub(super) fn unroll_by(&mut self, name: &str, factor: f64) -> &mut Self {
        self.say(Directive::Unroll(
            self.name(name),
            Some(self.slices(factor)),
        ))
    }

    pub(super) fn gpu_tile(&mut self, loops: &[String], sizes: &[f64]) -> &mut Self {
        let side = |(whole, &size): (&String, _)| {
            self.side(
                [whole, &self.part(whole, "b"), &self.part(whole, "t")],
                size,
            )
        };
        let sides = loops.iter().zip(sizes).map(side).collect();
        self.say(Directive::GpuTile(sides, None))
    }

    pub(super) fn rfactor(&mut self, name: &str, variable: &str) -> &mut Self {
        self.say(Directive::Rfactor(vec![[
            self.name(name),
            self.name(variable),
        ]]))
    }

    pub(super) fn wrap_in(&mut self, consumer: FuncId) -> &mut Self {
        let funcs = vec![self.name(&self.func_name(consumer))];
        self.say(Directive::In(Some(Consumers {
            funcs,
            span: self.span,
        })))
    }

    fn level(&self, host: FuncId, name: &str) -> LoopLevel {
        LoopLevel::Loop(self.name(&self.func_name(host)), self.name(name))
    }

    pub(super) fn compute_root(&mut self) -> &mut Self {
        self.say(Directive::ComputeAt(LoopLevel::Root))
    }

    pub(super) fn compute_at(&mut self, host: FuncId, name: &str) -> &mut Self {
        self.say(Directive::ComputeAt(self.level(host, name)))
    }

    pub(super) fn store_at(&mut self, host: FuncId, name: &str) -> &mut Self {
        self.say(Directive::StoreAt(self.level(host, name)))
    }

    pub(super) fn reorder_storage(&mut self, variables: &[String]) -> &mut Self {
        self.say(Directive::ReorderStorage(self.names(variables)))
    }
}

/// A stage's loops, innermost first, as the directives written so far leave them.
pub(super) struct Loops {
    pub names: Vec<String>,
    /// Whether they are known to be in that order.
    pub is_ordered: bool,
}

impl Loops {
    /// Splits `whole` into itself and `inner`, or into `outer` and itself.
    pub(super) fn split(
        &mut self,
        script: &mut Script<'_>,
        [whole, outer, inner]: [&str; 3],
        factor: f64,
    ) {
        script.split([whole, outer, inner], factor);
        if let Some(position) = self.names.iter().position(|name| name == whole) {
            self.names
                .splice(position..=position, [inner.to_owned(), outer.to_owned()]);
        }
    }

    /// Splits off an inner loop of `whole`, and gives its name.
    pub(super) fn split_off(
        &mut self,
        script: &mut Script<'_>,
        whole: &str,
        factor: f64,
    ) -> String {
        let inner = script.part(whole, "i");
        self.split(script, [whole, whole, &inner], factor);
        inner
    }

    /// Puts first the loops in `order`, each at its first mention, and then the others.
    pub(super) fn reorder(&mut self, script: &mut Script<'_>, order: &[String]) {
        let mut sorted = self.names.clone();
        let rank = |name: &String| order.iter().position(|other| other == name);
        sorted.sort_by_key(|name| rank(name).unwrap_or(usize::MAX));
        if sorted != self.names || !self.is_ordered && sorted.len() > 1 {
            script.reorder(&sorted);
            (self.names, self.is_ordered) = (sorted, true);
        }
    }
}
