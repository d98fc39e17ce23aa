//! Finds what it can in the later phases after an earlier one has failed, so that one run reports
//! independent mistakes.

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::{Diagnostic, Sink, Span};

use crate::check::Outcome;
use crate::pipeline::{Argument, Pipeline, Source, Statement};
use crate::{lower, schedule};

const UNKNOWN_FUNC: &str = "S0101";
/// Mistakes that do not depend on what any func computes.
const SPELLING: [&str; 13] = [
    "S0101", "S0102", "S0103", "S0104", "S0105", "S0106", "S0107", "S0108", "S0113", "S0201",
    "S0202", "S0204", "S0209",
];
/// Races and levels, which depend only on the funcs that a statement names, and on their producers.
const LEGALITY: [&str; 12] = [
    "S0301", "S0302", "S0303", "S0304", "S0305", "S0306", "S0307", "S0401", "S0402", "S0403",
    "S0404", "S0405",
];

/// Reports the mistakes in a broken pipeline's schedules that would remain once it is mended.
pub(super) fn check_schedules(outcome: &Outcome, sink: &mut Sink) {
    let is_whole = whole_funcs(outcome);
    let is_reliable = |statement: &&Statement| {
        let mut arguments = statement
            .directives
            .iter()
            .flat_map(|directive| &directive.arguments);
        is_whole.get(statement.subject.text.as_str()) == Some(&true)
            && !arguments.any(|argument| matches!(argument, Argument::Name(name) if is_whole.get(name.text.as_str()) == Some(&false)))
    };
    let is_known_to_be_missing = |diagnostic: &Diagnostic| {
        let name = diagnostic.message.split('`').nth(1);
        diagnostic.code == UNKNOWN_FUNC
            && outcome
                .unknown
                .iter()
                .any(|unknown| Some(unknown.as_str()) == name)
    };
    for written in &outcome.pipeline.schedules {
        let reliable: Vec<Span> = written
            .statements
            .iter()
            .filter(is_reliable)
            .flat_map(|statement| &statement.directives)
            .map(|directive| directive.span)
            .collect();
        let stays = |diagnostic: &Diagnostic| {
            SPELLING.contains(&diagnostic.code) && !is_known_to_be_missing(diagnostic)
                || LEGALITY.contains(&diagnostic.code)
                    && reliable
                        .iter()
                        .any(|&span| span.join(diagnostic.primary.span) == span)
        };
        report_only(stays, sink, |all| {
            schedule::apply(&outcome.pipeline, Some(written), all);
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
        |diagnostic| ["B0001", "R0201"].contains(&diagnostic.code),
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
