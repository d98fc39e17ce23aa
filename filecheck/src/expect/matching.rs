//! Matches annotations with diagnostics one to one, whatever their order.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::annotation::Spelling;
use super::{Annotation, Diagnostic};

/// The annotations and the diagnostics that a largest matching leaves over.
pub(crate) fn leftovers<'a>(
    annotations: &'a [Annotation],
    diagnostics: &'a [Diagnostic],
) -> (Vec<&'a Annotation>, Vec<&'a Diagnostic>) {
    let mut lines = BTreeMap::<Option<usize>, Line<'a>>::new();
    for annotation in annotations {
        lines
            .entry(annotation.target_line())
            .or_default()
            .annotations
            .push(annotation);
    }
    for diagnostic in diagnostics {
        let line = lines.entry(diagnostic.own_line()).or_default();
        line.diagnostics.push(diagnostic);
        line.owners.push(None);
    }
    let (mut unmet, mut unexpected) = (Vec::new(), Vec::new());
    for mut line in lines.into_values() {
        for index in 0..line.annotations.len() {
            if !line.assign(index) {
                unmet.push(line.annotations[index]);
            }
        }
        unexpected.extend(line.unexpected());
    }
    (unmet, unexpected)
}

/// Everything that concerns one line.
#[derive(Default)]
struct Line<'a> {
    annotations: Vec<&'a Annotation>,
    diagnostics: Vec<&'a Diagnostic>,
    /// For each diagnostic, the annotation that it meets.
    owners: Vec<Option<usize>>,
}

impl<'a> Line<'a> {
    /// Finds a diagnostic for `first`, moving earlier annotations to others where that helps:
    /// a short text must not take the only message that a longer one fits.
    fn assign(&mut self, first: usize) -> bool {
        // For each diagnostic reached: who wants it, and which diagnostic that one would give up.
        let mut wanted = HashMap::new();
        let mut queue = VecDeque::from([(first, None)]);
        while let Some((annotation, given_up)) = queue.pop_front() {
            let accepts =
                |index: usize| self.annotations[annotation].accepts(self.diagnostics[index]);
            let mut indices = 0..self.diagnostics.len();
            if let Some(free) =
                indices.find(|&index| self.owners[index].is_none() && accepts(index))
            {
                wanted.insert(free, (annotation, given_up));
                let mut next = Some(free);
                while let Some(index) = next {
                    (self.owners[index], next) = (Some(wanted[&index].0), wanted[&index].1);
                }
                return true;
            }
            for (index, owner) in self.owners.iter().enumerate() {
                // An owner with the same wishes can find nothing that this search did not.
                if let Some(owner) = *owner
                    && !wanted.contains_key(&index)
                    && !is_twin(self.annotations[owner], self.annotations[annotation])
                    && accepts(index)
                {
                    wanted.insert(index, (annotation, given_up));
                    queue.push_back((owner, Some(index)));
                }
            }
        }
        false
    }

    fn unexpected(&self) -> impl Iterator<Item = &'a Diagnostic> {
        let absorbs = |annotation: &Annotation, diagnostic: &Diagnostic| {
            annotation.spelling == Spelling::Braces && annotation.accepts(diagnostic)
        };
        let unowned = self
            .diagnostics
            .iter()
            .zip(&self.owners)
            .filter(|(_, owner)| owner.is_none());
        unowned
            .map(|(diagnostic, _)| *diagnostic)
            .filter(move |diagnostic| !self.annotations.iter().any(|it| absorbs(it, diagnostic)))
    }
}

fn is_twin(left: &Annotation, right: &Annotation) -> bool {
    (
        left.text(),
        left.text.has_regexes(),
        left.names_severity.then_some(left.severity),
        &left.code,
        &left.target,
    ) == (
        right.text(),
        right.text.has_regexes(),
        right.names_severity.then_some(right.severity),
        &right.code,
        &right.target,
    )
}
