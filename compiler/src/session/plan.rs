//! Chooses a pipeline's schedule, and applies it.

use sylvite_verifier::diag::Reported;

use super::Session;
use super::diagnostics::NoSuchItem;
use super::recovery::check_accesses;
use crate::backend::gpu::diagnostics::ApiNotEnabled;
use crate::pipeline::{Pipeline, Schedule};
use crate::schedule::{self, Plan, auto};
use crate::suggest::choices;
use crate::timing::timed;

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

    /// All the written schedules, unless one is asked for.
    pub(super) fn choices_to_check<'p>(&mut self, pipeline: &'p Pipeline) -> Vec<Choice<'p>> {
        if self.options.schedule.is_none() && !pipeline.schedules.is_empty() {
            pipeline.schedules.iter().map(Choice::Written).collect()
        } else {
            self.choice(pipeline).into_iter().collect()
        }
    }

    pub(super) fn plan(&mut self, pipeline: &Pipeline) -> Result<Plan, Reported> {
        let choice = self.choice(pipeline)?;
        self.plan_with(pipeline, choice)
    }

    /// Where only kernels make sense, the default is the first schedule that has some.
    pub(super) fn plan_for_gpu(&mut self, pipeline: &Pipeline) -> Result<Plan, Reported> {
        let choice = match pipeline
            .schedules
            .iter()
            .find(|schedule| schedule.has_kernels())
        {
            Some(schedule) if self.options.schedule.is_none() => Choice::Written(schedule),
            _ => self.choice(pipeline)?,
        };
        let plan = self.plan_with(pipeline, choice)?;
        let target = &self.options.target;
        let mut missing: Vec<_> = plan.apis().filter(|(api, _)| !target.has(*api)).collect();
        missing.sort_by_key(|(_, at)| *at);
        missing.dedup();
        for &(api, at) in &missing {
            self.sink.report(ApiNotEnabled {
                api: api.name(),
                target: target.to_string(),
                at,
            });
        }
        missing.is_empty().then_some(plan).ok_or(Reported)
    }

    pub(super) fn plan_with(
        &mut self,
        pipeline: &Pipeline,
        choice: Choice<'_>,
    ) -> Result<Plan, Reported> {
        let plan = timed("schedule", || match choice {
            Choice::Written(written) => schedule::apply(pipeline, Some(written), self.sink)
                .or_else(|| {
                    check_accesses(pipeline, self.sink);
                    None
                }),
            Choice::Empty => schedule::apply(pipeline, None, self.sink),
            Choice::Automatic => {
                schedule::apply(pipeline, Some(&self.automatic(pipeline)), self.sink)
            }
        });
        plan.ok_or(Reported)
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

    fn automatic(&self, pipeline: &Pipeline) -> Schedule {
        self.automatic_scheduler(pipeline)
            .schedule(pipeline, &auto::Variation::default())
    }

    /// The schedule that is asked for, as source.
    pub(super) fn schedule_text(&mut self, pipeline: &Pipeline) -> Result<String, Reported> {
        Ok(match self.choice(pipeline)? {
            Choice::Written(written) => written.source_text(pipeline, self.sources),
            Choice::Empty => "schedule empty {}\n".to_owned(),
            Choice::Automatic => self.automatic(pipeline).source_text(pipeline, self.sources),
        })
    }
}
