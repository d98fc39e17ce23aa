//! Pairs each unmet annotation with the unexpected diagnostic that it most likely meant.

use std::collections::HashSet;

use super::{Annotation, Diagnostic, Failure};

/// How many diagnostics on either side of an annotation are considered.
const NEIGHBOURS: usize = 16;
/// How many lines apart the two may be when their texts only resemble each other.
const NEAR: usize = 3;

/// `unexpected` is sorted by line.
pub(crate) fn pair(unmet: &[&Annotation], unexpected: &[&Diagnostic]) -> Vec<Failure> {
    let mut candidates = Vec::new();
    // One that got some of its diagnostics has the right text and place.
    for (wish, annotation) in unmet.iter().enumerate().filter(|(_, it)| it.found == 0) {
        let middle = unexpected.partition_point(|it| it.own_line() < annotation.target_line());
        let nearby = middle.saturating_sub(NEIGHBOURS)..unexpected.len().min(middle + NEIGHBOURS);
        let costs = nearby.map(|index| Some((cost(annotation, unexpected[index])?, wish, index)));
        candidates.extend(costs.flatten());
    }
    candidates.sort_unstable();
    let mut unmet: Vec<_> = unmet.iter().copied().map(Some).collect();
    let mut unexpected: Vec<_> = unexpected.iter().copied().map(Some).collect();
    let mut failures = Vec::new();
    for (_, wish, index) in candidates {
        if let (Some(annotation), Some(diagnostic)) = (unmet[wish], unexpected[index]) {
            failures.push(Failure::Mismatch(annotation.clone(), diagnostic.clone()));
            (unmet[wish], unexpected[index]) = (None, None);
        }
    }
    failures.extend(unmet.into_iter().flatten().cloned().map(Failure::Missing));
    failures.extend(
        unexpected
            .into_iter()
            .flatten()
            .cloned()
            .map(Failure::Unexpected),
    );
    failures
}

/// How unlike the two are, or `None` if they have nothing to do with each other.
fn cost(annotation: &Annotation, diagnostic: &Diagnostic) -> Option<usize> {
    let same_severity = annotation.accepts_severity(diagnostic);
    let distance = match (annotation.target_line(), diagnostic.own_line()) {
        _ if annotation.accepts_place(diagnostic) => 0,
        (Some(expected), Some(actual)) => expected.abs_diff(actual),
        _ => NEAR,
    };
    let same_text = annotation.accepts_text(diagnostic);
    let foreign = if same_text {
        0
    } else {
        foreign_percent(annotation.text(), &diagnostic.message)
    };
    let is_related =
        same_text || (distance == 0 && same_severity) || (distance <= NEAR && foreign <= 50);
    let mistakes = [
        same_text,
        same_severity,
        annotation.accepts_code(diagnostic),
        distance == 0,
    ];
    let mistakes = mistakes.into_iter().filter(|same| !same).count();
    is_related.then_some(mistakes * 20 + foreign + distance.min(30))
}

/// The share of the words of `text` that `message` lacks.
fn foreign_percent(text: &str, message: &str) -> usize {
    let known: HashSet<_> = message.split_whitespace().collect();
    let foreign = text
        .split_whitespace()
        .filter(|word| !known.contains(word))
        .count();
    foreign * 100 / text.split_whitespace().count().max(1)
}
