//! Joins the phases: source text, typed pipeline, plan, IR.

mod aot;
mod arguments;
mod code;
pub(crate) mod diagnostics;
mod foreign;
mod recovery;

use std::path::Path;

use sylvite_verifier::diag::{Reported, Sink, Sources, Span, closest};

pub(crate) use self::arguments::{Arguments, Origin, Role, no_room, report_missing, signature};
pub use self::code::Backend;
pub(crate) use self::code::Code;
use self::diagnostics::{NoSuchConstant, NoSuchItem, WhichPipeline};
pub use self::foreign::{Descriptor, ExternFunction, Passable};
pub(crate) use self::foreign::{Externs, Symbols, wanted_symbols};
use self::recovery::{check_accesses, check_schedules};
use crate::Target;
use crate::backend::gpu::diagnostics::ApiNotEnabled;
use crate::check::{self, Define, Outcome};
use crate::pipeline::{Name, Pipeline, Schedule};
use crate::schedule::{self, Plan, auto};
use crate::suggest::{choices, listed};
use crate::{lower, syntax};

/// The phases recurse over expressions and over chains of stages. Only the pages that are touched
/// take memory.
const STACK_BYTES: usize = 512 << 20;

/// What to compile from a file. The names point into the command line.
#[derive(Clone)]
pub(crate) struct Request {
    pub pipeline: Option<Name>,
    pub schedule: Option<Name>,
    pub defines: Vec<Define>,
    pub target: Target,
    /// Whether the code measures each func.
    pub is_profiled: bool,
    /// The extents of the arrays at hand, by name, for the automatic scheduler.
    pub shapes: Vec<(String, Vec<i32>)>,
}

/// Starts `work` on a thread with a large stack.
pub(crate) fn spawn_deep<'scope, T: Send + 'scope>(
    scope: &'scope std::thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> impl FnOnce() -> T {
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn_scoped(scope, work)
        .expect("a thread can be started");
    || {
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// Does `work` on a thread with a large stack.
pub(crate) fn deep<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| spawn_deep(scope, work)())
}

/// Makes text that the user gave outside any file into something that diagnostics can point at.
pub(crate) fn argument(sources: &mut Sources, flag: &str, text: &str) -> Name {
    let line = format!("{flag} {text}");
    let start = line.len() - text.len();
    let file = sources.add("<command line>", line);
    Name {
        text: text.to_owned(),
        span: sources.span(file).slice(start..start + text.len()),
    }
}

/// The same for `flag name=value`.
pub(crate) fn assignment(sources: &mut Sources, flag: &str, name: &str, value: &str) -> Define {
    let whole = argument(sources, flag, &format!("{name}={value}"));
    let part = |text: &str, start: usize| Name {
        text: text.to_owned(),
        span: whole.span.slice(start..start + text.len()),
    };
    Define {
        name: part(name, 0),
        value: part(value, name.len() + 1),
    }
}

impl Request {
    pub(crate) fn new(
        pipeline: Option<&str>,
        schedule: Option<&str>,
        defines: &[(String, String)],
        target: Target,
        sources: &mut Sources,
    ) -> Self {
        Self {
            pipeline: pipeline.map(|name| argument(sources, "--pipeline", name)),
            schedule: schedule.map(|name| argument(sources, "--schedule", name)),
            defines: defines
                .iter()
                .map(|(name, value)| assignment(sources, "-D", name, value))
                .collect(),
            target,
            is_profiled: false,
            shapes: Vec::new(),
        }
    }

    /// Checks the pipeline that is asked for, or else all of them.
    fn outcomes(
        &self,
        sources: &mut Sources,
        span: Span,
        folder: &Path,
        sink: &mut Sink,
    ) -> Vec<Outcome> {
        let errors = sink.error_count();
        let units = syntax::load(sources, span, folder, sink);
        let has_parsed = sink.error_count() == errors;
        let all: Vec<_> = units[units.len() - 1].pipelines().collect();
        let chosen: Vec<_> = all
            .iter()
            .filter(|pipeline| {
                self.pipeline
                    .as_ref()
                    .is_none_or(|name| name.text == pipeline.name.text)
            })
            .collect();
        if let Some(name) = self
            .pipeline
            .as_ref()
            .filter(|_| chosen.is_empty() && has_parsed)
        {
            let advice = choices(
                &name.text,
                "pipelines",
                all.iter().map(|pipeline| pipeline.name.text.as_str()),
            );
            sink.report(NoSuchItem {
                at: name.span,
                kind: "pipeline",
                name: name.text.clone(),
                advice,
            });
        }
        let options = check::Options {
            defines: &self.defines,
            vector_bytes: self.target.vector_bytes() as usize,
        };
        if chosen.is_empty() {
            check::check(&units, None, options, sink);
        }
        let outcomes: Vec<_> = chosen
            .into_iter()
            .map(|pipeline| check::check(&units, Some(pipeline), options, sink))
            .collect();
        if !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.has_all_names) {
            self.defines
                .iter()
                .for_each(|define| check_define(&define.name, &outcomes, sink));
        }
        outcomes
            .iter()
            .filter(|outcome| !outcome.is_sound && outcome.has_all_names)
            .for_each(|outcome| check_schedules(outcome, sink));
        outcomes
    }

    /// The typed pipelines of a file that has no errors: at least one.
    pub(crate) fn pipelines(
        &self,
        sources: &mut Sources,
        span: Span,
        folder: &Path,
        sink: &mut Sink,
    ) -> Result<Vec<Pipeline>, Reported> {
        let outcomes = self.outcomes(sources, span, folder, sink);
        if sink.has_errors() {
            return Err(Reported);
        }
        if outcomes.is_empty() {
            let advice = "write one: `pipeline name { ... }`".to_owned();
            return Err(sink.report(WhichPipeline {
                at: span.slice(0..0),
                others: Vec::new(),
                count: 0,
                advice,
            }));
        }
        Ok(outcomes
            .into_iter()
            .map(|outcome| outcome.pipeline)
            .collect())
    }

    /// The one pipeline that is asked for.
    pub(crate) fn pipeline(
        &self,
        sources: &mut Sources,
        span: Span,
        folder: &Path,
        sink: &mut Sink,
    ) -> Result<Pipeline, Reported> {
        only(self.pipelines(sources, span, folder, sink)?, sink)
    }

    /// Finds every mistake in the file: in each pipeline, under each of its schedules.
    pub(crate) fn check(&self, sources: &mut Sources, span: Span, folder: &Path, sink: &mut Sink) {
        for outcome in self.outcomes(sources, span, folder, sink) {
            let pipeline = &outcome.pipeline;
            if !outcome.is_sound {
                continue;
            }
            let choices: Vec<_> = if self.schedule.is_none() && !pipeline.schedules.is_empty() {
                pipeline.schedules.iter().map(Choice::Written).collect()
            } else {
                self.choice(pipeline, sink).into_iter().collect()
            };
            for choice in choices {
                isolated(sink, |sink| {
                    lower::lower(&self.plan_with(pipeline, choice, sink)?, sink)
                });
            }
        }
    }

    pub(crate) fn plan(&self, pipeline: &Pipeline, sink: &mut Sink) -> Result<Plan, Reported> {
        let choice = self.choice(pipeline, sink)?;
        self.plan_with(pipeline, choice, sink).ok_or(Reported)
    }

    /// Where only kernels make sense, the default is the first schedule that has some.
    pub(crate) fn plan_for_gpu(
        &self,
        pipeline: &Pipeline,
        sink: &mut Sink,
    ) -> Result<Plan, Reported> {
        let has_kernels = |schedule: &&Schedule| {
            let mut directives = schedule
                .statements
                .iter()
                .flat_map(|statement| &statement.directives);
            directives.any(|directive| directive.name.text.starts_with("gpu"))
        };
        let plan = match pipeline
            .schedules
            .iter()
            .find(has_kernels)
            .filter(|_| self.schedule.is_none())
        {
            Some(schedule) => self
                .plan_with(pipeline, Choice::Written(schedule), sink)
                .ok_or(Reported),
            None => self.plan(pipeline, sink),
        }?;
        let mut missing: Vec<_> = plan
            .apis()
            .filter(|(api, _)| !self.target.has(*api))
            .collect();
        missing.sort_by_key(|(_, at)| *at);
        missing.dedup();
        for &(api, at) in &missing {
            sink.report(ApiNotEnabled {
                api: api.name(),
                target: self.target.to_string(),
                at,
            });
        }
        missing.is_empty().then_some(plan).ok_or(Reported)
    }

    fn plan_with(&self, pipeline: &Pipeline, choice: Choice<'_>, sink: &mut Sink) -> Option<Plan> {
        match choice {
            Choice::Written(written) => {
                schedule::apply(pipeline, Some(written), sink).or_else(|| {
                    check_accesses(pipeline, sink);
                    None
                })
            }
            Choice::Empty => schedule::apply(pipeline, None, sink),
            Choice::Automatic => {
                let (pipeline, automatic) = self.automatic(pipeline);
                schedule::apply(&pipeline, Some(&automatic), sink)
            }
        }
    }

    pub(crate) fn automatic_scheduler(&self, pipeline: &Pipeline) -> auto::Scheduler {
        auto::Scheduler::new(pipeline, &self.target, &|buffer, dimension| {
            let name = &pipeline[buffer].name.text;
            let (_, shape) = self.shapes.iter().find(|(array, _)| array == name)?;
            shape.get(dimension).copied()
        })
    }

    /// The automatic schedule, and the pipeline that holds its factors.
    fn automatic(&self, pipeline: &Pipeline) -> (Pipeline, Schedule) {
        let mut extended = pipeline.clone();
        let scheduler = self.automatic_scheduler(pipeline);
        let schedule = scheduler.schedule(&mut extended, &auto::Variation::default());
        (extended, schedule)
    }

    /// The schedule that is asked for, as source.
    pub(crate) fn schedule_text(
        &self,
        pipeline: &Pipeline,
        sources: &Sources,
        sink: &mut Sink,
    ) -> Result<String, Reported> {
        Ok(match self.choice(pipeline, sink)? {
            Choice::Written(written) => schedule::source_text(pipeline, written, sources),
            Choice::Empty => "schedule empty {}\n".to_owned(),
            Choice::Automatic => {
                let (pipeline, automatic) = self.automatic(pipeline);
                schedule::source_text(&pipeline, &automatic, sources)
            }
        })
    }

    fn choice<'p>(&self, pipeline: &'p Pipeline, sink: &mut Sink) -> Result<Choice<'p>, Reported> {
        let Some(name) = &self.schedule else {
            return Ok(pipeline
                .schedules
                .first()
                .map_or(Choice::Automatic, Choice::Written));
        };
        match (
            name.text.as_str(),
            pipeline
                .schedules
                .iter()
                .find(|schedule| schedule.name.text == name.text),
        ) {
            (_, Some(schedule)) => Ok(Choice::Written(schedule)),
            ("auto", _) => Ok(Choice::Automatic),
            ("none", _) => Ok(Choice::Empty),
            _ => {
                let names = pipeline
                    .schedules
                    .iter()
                    .map(|schedule| schedule.name.text.as_str())
                    .chain(["auto", "none"]);
                Err(sink.report(NoSuchItem {
                    at: name.span,
                    kind: "schedule",
                    name: name.text.clone(),
                    advice: choices(&name.text, "schedules", names),
                }))
            }
        }
    }
}

/// Runs `phase` so that it sees no earlier errors.
fn isolated<T>(sink: &mut Sink, phase: impl FnOnce(&mut Sink) -> T) -> T {
    let mut own = Sink::new();
    let result = phase(&mut own);
    for diagnostic in own.into_diagnostics() {
        sink.report(diagnostic);
    }
    result
}

enum Choice<'p> {
    Written(&'p Schedule),
    Automatic,
    Empty,
}

pub(crate) fn only(mut pipelines: Vec<Pipeline>, sink: &mut Sink) -> Result<Pipeline, Reported> {
    if pipelines.len() == 1 {
        return Ok(pipelines.remove(0));
    }
    let advice = format!(
        "choose with `--pipeline` among {}",
        listed(pipelines.iter().map(|pipeline| &pipeline.name.text))
    );
    let others = pipelines[1..]
        .iter()
        .take(8)
        .map(|pipeline| pipeline.name.span)
        .collect();
    Err(sink.report(WhichPipeline {
        at: pipelines[0].name.span,
        others,
        count: pipelines.len(),
        advice,
    }))
}

fn check_define(name: &Name, outcomes: &[Outcome], sink: &mut Sink) {
    let constants = || outcomes.iter().flat_map(|outcome| &outcome.constants);
    if constants().any(|(constant, _)| *constant == name.text) {
        return;
    }
    let supplied = outcomes.iter().flat_map(|outcome| {
        let params = outcome
            .pipeline
            .params
            .iter()
            .map(|param| (&param.name, "--param"));
        params.chain(
            outcome
                .pipeline
                .buffers
                .iter()
                .filter(|buffer| !buffer.is_output)
                .map(|buffer| (&buffer.name, "--input")),
        )
    });
    let (declared, advice) = match supplied
        .into_iter()
        .find(|(other, _)| other.text == name.text)
    {
        Some((other, flag)) => (
            Some(other.span),
            format!("write `{flag} {}=...`", name.text),
        ),
        None => {
            let meant = closest(
                &name.text,
                constants().map(|(constant, _)| constant.as_str()),
            );
            let all = listed(
                constants()
                    .map(|(_, brief)| brief)
                    .collect::<std::collections::BTreeSet<_>>(),
            );
            (
                None,
                format!(
                    "{}the constants are {all}",
                    meant.map_or_else(String::new, |meant| format!("did you mean `{meant}`? "))
                ),
            )
        }
    };
    sink.report(NoSuchConstant {
        at: name.span,
        declared,
        name: name.text.clone(),
        advice,
    });
}
