//! From source text to typed pipelines.

use std::collections::BTreeSet;

use sylvite_verifier::diag::{Reported, Sink, closest};

use super::Session;
use super::diagnostics::{NoSuchConstant, NoSuchItem, WhichPipeline};
use super::recovery::check_schedules;
use crate::check::{self, Outcome};
use crate::pipeline::{Name, Pipeline};
use crate::suggest::{choices, listed};
use crate::syntax;
use crate::timing::timed;

/// The most pipelines that an error labels.
const MOST_LABELS: usize = 8;

impl Session<'_> {
    /// The typed pipelines that are asked for, if the text has no errors: at least one.
    pub(crate) fn pipelines(&mut self) -> Result<Vec<Pipeline>, Reported> {
        let outcomes = self.outcomes();
        if self.sink.has_errors() {
            return Err(Reported);
        }
        if outcomes.is_empty() {
            return Err(self.sink.report(WhichPipeline {
                at: self.text.slice(0..0),
                others: Vec::new(),
                count: 0,
                advice: "write one: `pipeline name { ... }`".to_owned(),
            }));
        }
        Ok(outcomes
            .into_iter()
            .map(|outcome| outcome.pipeline)
            .collect())
    }

    /// The one pipeline that is asked for.
    pub(crate) fn pipeline(&mut self) -> Result<Pipeline, Reported> {
        let mut pipelines = self.pipelines()?;
        if pipelines.len() == 1 {
            return Ok(pipelines.remove(0));
        }
        let names = || pipelines.iter().map(|pipeline| &pipeline.name);
        Err(self.sink.report(WhichPipeline {
            at: pipelines[0].name.span,
            others: names()
                .skip(1)
                .take(MOST_LABELS)
                .map(|name| name.span)
                .collect(),
            count: pipelines.len(),
            advice: format!(
                "choose with `--pipeline` among {}",
                listed(names().map(|name| &name.text))
            ),
        }))
    }

    /// Checks the pipeline that is asked for, or else all of them.
    pub(super) fn outcomes(&mut self) -> Vec<Outcome> {
        let sink = &mut *self.sink;
        let errors = sink.error_count();
        let units = timed("parse", || {
            syntax::load(self.sources, self.text, self.folder, sink)
        });
        let has_parsed = sink.error_count() == errors;
        let all = || units[units.len() - 1].pipelines();
        let wanted = self.options.pipeline.as_ref();
        let chosen: Vec<_> = all()
            .filter(|pipeline| wanted.is_none_or(|name| name.text == pipeline.name.text))
            .collect();
        if let Some(name) = wanted.filter(|_| chosen.is_empty() && has_parsed) {
            let names = all().map(|pipeline| pipeline.name.text.as_str());
            sink.report(NoSuchItem {
                at: name.span,
                kind: "pipeline",
                name: name.text.clone(),
                advice: choices(&name.text, "pipelines", names),
            });
        }
        let options = check::Options {
            defines: &self.options.defines,
            vector_bytes: self.options.target.vector_bytes() as usize,
        };
        if chosen.is_empty() {
            check::check(&units, None, options, sink);
        }
        let outcomes: Vec<_> = chosen
            .into_iter()
            .map(|pipeline| {
                timed("check", || {
                    check::check(&units, Some(pipeline), options, sink)
                })
            })
            .collect();
        if !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.has_all_names) {
            for define in &self.options.defines {
                check_define(&define.name, &outcomes, sink);
            }
        }
        for outcome in &outcomes {
            if !outcome.is_sound && outcome.has_all_names {
                check_schedules(outcome, sink);
            }
        }
        outcomes
    }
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
            let all = listed(constants().map(|(_, brief)| brief).collect::<BTreeSet<_>>());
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
