//! Finds what it can in the later phases after an earlier one has failed, so that one run reports
//! independent mistakes.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::{Class, Diagnostic, Sink, Span};

use crate::check::Outcome;
use crate::pipeline::directive::{Statement, Step};
use crate::pipeline::{Name, Pipeline, Source};
use crate::{lower, schedule};

/// Reports the mistakes in a broken pipeline's schedules that would remain once it is mended.
pub(super) fn check_schedules(outcome: &Outcome, sink: &mut Sink) {
    let wholeness = whole_funcs(outcome);
    let is_whole = |name: &Name| wholeness.get(name.text.as_str()).copied();
    let is_reliable = |statement: &&Statement| {
        let mut mentioned = statement.steps.iter().flat_map(Step::names);
        is_whole(&statement.subject) == Some(true)
            && mentioned.all(|name| is_whole(name) != Some(false))
    };
    for written in &outcome.pipeline.schedules {
        let reliable = written.statements.iter().filter(is_reliable);
        let reliable: Vec<Span> = reliable
            .flat_map(|chain| &chain.steps)
            .map(|step| step.span)
            .collect();
        let stays = |diagnostic: &Diagnostic| match diagnostic.class {
            Some(Class::Spelling) => true,
            Some(Class::Legality) => reliable
                .iter()
                .any(|&span| span.join(diagnostic.primary.span) == span),
            _ => false,
        };
        report_only(stays, sink, |all| {
            schedule::check(&outcome.pipeline, written, &outcome.unknown, all)
        });
    }
}

/// For each func's name, whether it and all its producers have every definition.
fn whole_funcs(outcome: &Outcome) -> FxHashMap<&str, bool> {
    let pipeline = &outcome.pipeline;
    let mut is_whole: FxHashMap<_, _> = outcome
        .incomplete
        .iter()
        .map(|name| (name.as_str(), false))
        .collect();
    for func in pipeline.func_ids() {
        let mut sources = pipeline
            .stages(func)
            .flat_map(|stage| pipeline.sources(stage));
        let has_whole_producers = sources.all(|(source, _)| match source {
            Source::Func(producer) => {
                is_whole.get(pipeline[producer].name.text.as_str()) == Some(&true)
            }
            Source::Input(_) => true,
        });
        *is_whole.entry(&pipeline[func].name.text).or_insert(true) &= has_whole_producers;
    }
    is_whole
}

/// Reports the accesses that leave a buffer under any schedule, for when the written one is broken.
pub(super) fn check_accesses(pipeline: &Pipeline, sink: &mut Sink) {
    report_only(
        |diagnostic| diagnostic.class == Some(Class::Algorithm),
        sink,
        |all| {
            schedule::apply(pipeline, None, all).and_then(|plan| lower::lower(&plan, all));
        },
    );
}

fn report_only(
    is_wanted: impl Fn(&Diagnostic) -> bool,
    sink: &mut Sink,
    phase: impl FnOnce(&mut Sink),
) {
    let mut all = Sink::new();
    phase(&mut all);
    for diagnostic in all.into_diagnostics().into_iter().filter(is_wanted) {
        sink.report(diagnostic);
    }
}
