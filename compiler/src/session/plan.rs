//! Chooses a pipeline's schedule, applies it and lowers the result.

use sylvite_verifier::diag::{Reported, Sink, Span};

use super::Session;
use super::diagnostics::NoSuchItem;
use super::recovery::check_accesses;
use crate::abi::Lowered;
use crate::backend::gpu::diagnostics::ApiNotEnabled;
use crate::lower;
use crate::pipeline::{Pipeline, Schedule};
use crate::schedule::{self, Plan, auto};
use crate::suggest::choices;
use crate::timing::timed;

/// How often the automatic schedule is revised before the empty one takes its place.
const MOST_RETREATS: usize = 5;

/// A pipeline under one schedule.
pub(super) struct Planned {
    /// `None` is the empty one.
    pub schedule: Option<Schedule>,
    pub plan: Plan,
    pub lowered: Lowered,
}

#[derive(Clone, Copy)]
pub(super) enum Choice<'p> {
    Written(&'p Schedule),
    Automatic,
    Empty,
}

impl Session<'_> {
    /// The schedule that is asked for, or else the first, or else the automatic one.
    pub(super) fn choice<'p>(&mut self, pipeline: &'p Pipeline) -> Result<Choice<'p>, Reported> {
        let mut written = pipeline.schedules.iter();
        let Some(name) = &self.options.schedule else {
            return Ok(written.next().map_or(Choice::Automatic, Choice::Written));
        };
        if let Some(schedule) = written
            .clone()
            .find(|schedule| schedule.name.text == name.text)
        {
            return Ok(Choice::Written(schedule));
        }
        match name.text.as_str() {
            "auto" => Ok(Choice::Automatic),
            "none" => Ok(Choice::Empty),
            _ => {
                let names = written.map(|schedule| schedule.name.text.as_str());
                Err(self.sink.report(NoSuchItem {
                    at: name.span,
                    kind: "schedule",
                    name: name.text.clone(),
                    advice: choices(&name.text, "schedules", names.chain(["auto", "none"])),
                }))
            }
        }
    }

    /// The schedule that is asked for, if it is one of the pipeline's own.
    pub(crate) fn written_schedule<'p>(&mut self, pipeline: &'p Pipeline) -> Option<&'p Schedule> {
        match self.quietly(|session| session.choice(pipeline)).0 {
            Ok(Choice::Written(schedule)) => Some(schedule),
            _ => None,
        }
    }

    /// All the written schedules, unless one is asked for.
    pub(super) fn choices_to_check<'p>(&mut self, pipeline: &'p Pipeline) -> Vec<Choice<'p>> {
        if self.options.schedule.is_none() && !pipeline.schedules.is_empty() {
            pipeline.schedules.iter().map(Choice::Written).collect()
        } else {
            self.choice(pipeline).into_iter().collect()
        }
    }

    pub(super) fn plan(&mut self, pipeline: &Pipeline) -> Result<Planned, Reported> {
        let choice = self.choice(pipeline)?;
        self.plan_with(pipeline, choice)
    }

    /// Where only kernels make sense, the default is the first schedule that has some.
    pub(super) fn plan_for_gpu(&mut self, pipeline: &Pipeline) -> Result<Planned, Reported> {
        let choice = match pipeline
            .schedules
            .iter()
            .find(|schedule| schedule.has_kernels())
        {
            Some(schedule) if self.options.schedule.is_none() => Choice::Written(schedule),
            _ => self.choice(pipeline)?,
        };
        let planned = self.plan_with(pipeline, choice)?;
        let target = &self.options.target;
        let mut missing: Vec<_> = planned
            .plan
            .apis()
            .filter(|(api, _)| !target.has(*api))
            .collect();
        missing.sort_by_key(|(_, at)| *at);
        missing.dedup();
        for &(api, at) in &missing {
            self.sink.report(ApiNotEnabled {
                api: api.name(),
                target: target.to_string(),
                at,
            });
        }
        missing.is_empty().then_some(planned).ok_or(Reported)
    }

    pub(super) fn plan_with(
        &mut self,
        pipeline: &Pipeline,
        choice: Choice<'_>,
    ) -> Result<Planned, Reported> {
        match choice {
            Choice::Written(written) => {
                let Some(plan) = timed("schedule", || {
                    schedule::apply(pipeline, Some(written), self.sink)
                }) else {
                    check_accesses(pipeline, self.sink);
                    return Err(Reported);
                };
                lowered(
                    Some(written.clone()),
                    plan,
                    self.options.lowering,
                    self.sink,
                )
                .ok_or(Reported)
            }
            Choice::Empty => {
                let (planned, sink) = self.attempt(pipeline, None);
                self.adopt(sink);
                planned.ok_or(Reported)
            }
            Choice::Automatic => {
                let scheduler = timed("schedule", || self.automatic_scheduler(pipeline));
                self.plan_automatically(pipeline, &scheduler)
                    .map(|(_, planned)| planned)
            }
        }
    }

    /// Only lowering knows which regions have limits, so the scheduler inlines what that refuses to
    /// store. Whatever the empty schedule compiles is never refused.
    fn plan_automatically(
        &mut self,
        pipeline: &Pipeline,
        scheduler: &auto::Scheduler,
    ) -> Result<(auto::Variation, Planned), Reported> {
        let mut variation = auto::Variation::default();
        let mut first_refusal = None;
        let mut can_retreat = true;
        for retreats in 0.. {
            let schedule = (can_retreat && retreats <= MOST_RETREATS)
                .then(|| timed("schedule", || scheduler.schedule(&variation)));
            let is_last = schedule.is_none();
            let (planned, sink) = self.attempt(pipeline, schedule);
            if let Some(planned) = planned {
                self.adopt(sink);
                return Ok((variation, planned));
            }
            let errors = sink.diagnostics().iter().filter(|each| each.is_error());
            let labels = errors.flat_map(|error| error.labels.iter().chain([&error.primary]));
            let blamed: Vec<Span> = labels.map(|label| label.span).collect();
            can_retreat = scheduler.retreat(&mut variation, &blamed);
            first_refusal.get_or_insert(sink);
            if is_last {
                break;
            }
        }
        self.adopt(first_refusal.unwrap_or_default());
        Err(Reported)
    }

    /// The variation that is the automatic schedule.
    #[cfg(feature = "cli")]
    pub(crate) fn automatic_variation(
        &mut self,
        pipeline: &Pipeline,
        scheduler: &auto::Scheduler,
    ) -> Result<auto::Variation, Reported> {
        Ok(self.plan_automatically(pipeline, scheduler)?.0)
    }

    /// Reports nothing, but gives what it would.
    fn attempt(&self, pipeline: &Pipeline, schedule: Option<Schedule>) -> (Option<Planned>, Sink) {
        let mut sink = Sink::new();
        let plan = timed("schedule", || {
            schedule::apply(pipeline, schedule.as_ref(), &mut sink)
        });
        let planned =
            plan.and_then(|plan| lowered(schedule, plan, self.options.lowering, &mut sink));
        (planned, sink)
    }

    pub(crate) fn automatic_scheduler(&self, pipeline: &Pipeline) -> auto::Scheduler {
        auto::Scheduler::new(pipeline, &self.options.target, &|buffer, dimension| {
            let name = &pipeline[buffer].name.text;
            let (_, shape) = self
                .options
                .shapes
                .iter()
                .find(|(array, _)| array == name)?;
            shape.get(dimension).copied()
        })
    }
}

fn lowered(
    schedule: Option<Schedule>,
    plan: Plan,
    options: lower::Options,
    sink: &mut Sink,
) -> Option<Planned> {
    let lowered = timed("lower", || lower::lower_with(&plan, options, sink))?;
    Some(Planned {
        schedule,
        plan,
        lowered,
    })
}
