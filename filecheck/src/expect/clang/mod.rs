//! The annotations of `clang -verify`, checked against the text that a compiler prints.
//!
//! clang reads them as it preprocesses, so a [`Unit`] follows includes and a [`Probe`] finds out
//! which comments the tool reaches.

mod lexer;
pub(super) mod parse;
mod places;
mod probe;
mod source;
mod unit;

use std::collections::HashMap;
use std::path::PathBuf;

use super::annotation::{Remedy, Target};
use super::{Annotation, Chunk, Comment, Diagnostic, Failure, Malformed, Mode};
use parse::{Meaning, Place};
use places::Places;
pub(crate) use probe::Probe;
use source::{Annotated, Item, Source};
pub(crate) use unit::{Headers, Step, Unit};

/// The annotations that are in force.
#[derive(Default)]
struct Reading {
    annotations: Vec<Annotation>,
    malformed: Vec<Malformed>,
    /// Each `-no-diagnostics`, as the failure that it is beside an annotation.
    denials: Vec<Malformed>,
}

/// For each marker, the lines that define it, with how many steps precede each.
type Markers<'a> = HashMap<&'a str, Vec<(Target, usize)>>;

impl Unit<'_> {
    /// Compares the annotations among the `reached` items with `diagnostics`.
    pub(crate) fn check(
        &self,
        reached: &[Step],
        mut diagnostics: Vec<Diagnostic>,
        mode: Mode,
    ) -> Vec<Failure> {
        let Reading {
            annotations,
            mut malformed,
            denials,
        } = self.in_force(reached);
        Places::new(self, reached).relocate(&mut diagnostics, &annotations);
        if !annotations.is_empty() {
            malformed.extend(denials);
        } else if denials.is_empty()
            && malformed.is_empty()
            && (diagnostics.is_empty() || mode == Mode::OnlyExpected)
        {
            let keyword = format!("{}-no-diagnostics", newest_prefix(self.prefixes));
            let problem = format!(
                "no annotation is in force; if the file is meant to be clean, say `{keyword}`"
            );
            malformed.push(Malformed {
                remedy: Some(Remedy::Add(keyword)),
                ..Malformed::new(self.sources[0].lines.number_at(0), 0, problem)
            });
        }
        let (unmet, unexpected) = leftovers(annotations, &diagnostics);
        super::failures(malformed, &Vec::from_iter(&unmet), &unexpected, mode)
    }

    fn in_force(&self, reached: &[Step]) -> Reading {
        let comments = reached.iter().enumerate().filter_map(|(order, step)| {
            let source = &self.sources[step.source];
            match &source.items[step.item] {
                Item::Annotated(annotated) => Some((order, source, annotated)),
                _ => None,
            }
        });
        let mut markers = Markers::new();
        for (order, source, annotated) in comments.clone() {
            for name in &annotated.markers {
                let target = source.target(source.lines.number_at(annotated.bytes.start));
                markers.entry(name).or_default().push((target, order));
            }
        }
        let mut reading = Reading::default();
        let mut ordered = Vec::new();
        for (order, source, annotated) in comments {
            let foreign = annotated.foreign.clone();
            reading.malformed.extend(
                foreign.map(|(at, problem)| source.malformed(annotated, &(at..at), problem)),
            );
            for written in annotated
                .annotations
                .iter()
                .filter(|it| self.prefixes.contains(&it.prefix))
            {
                let malformed = |problem| source.malformed(annotated, &written.bytes, problem);
                match &written.meaning {
                    Err(problem) => reading.malformed.push(malformed(problem.clone())),
                    Ok(Meaning::NoDiagnostics) => {
                        let start = annotated.bytes.start + written.bytes.start;
                        reading.denials.push(Malformed {
                            remedy: Some(Remedy::Remove {
                                bytes: start..start + written.bytes.len(),
                                comment: annotated.bytes.clone(),
                            }),
                            ..malformed(format!(
                                "`{}-no-diagnostics` contradicts the other annotations",
                                written.prefix
                            ))
                        });
                    }
                    Ok(Meaning::Expects(wish)) => {
                        match self.resolve(source, annotated, &wish.place, &markers) {
                            // An annotation that waits for its marker takes its turn there.
                            Ok((target, defined)) => ordered.push((
                                order.max(defined),
                                source.annotation(annotated, written, wish, target),
                            )),
                            Err(problem) => reading.malformed.push(malformed(problem)),
                        }
                    }
                }
            }
        }
        ordered.sort_by_key(|(order, _)| *order);
        reading.annotations = ordered
            .into_iter()
            .map(|(_, annotation)| annotation)
            .collect();
        reading
    }

    /// Gives the target, and for a marker the number of steps ahead of its definition.
    fn resolve(
        &self,
        source: &Source,
        annotated: &Annotated,
        place: &Place,
        markers: &Markers<'_>,
    ) -> Result<(Target, usize), String> {
        let target = match place {
            Place::Marker(name) => {
                return match markers.get(name.as_str()).map(Vec::as_slice) {
                    Some([only]) => Ok(only.clone()),
                    Some(_) => Err(format!("the marker `{name}` is defined more than once")),
                    None => Err(format!("no comment defines the marker `{name}`")),
                };
            }
            Place::Anywhere => Target::Anywhere,
            Place::File(name, line) => match (self.find(name, Some(&source.path)), *line) {
                (Some(path), Some(line)) if path == self.sources[0].path => {
                    self.sources[0].target(line)
                }
                (Some(path), None) if path == self.sources[0].path => Target::AnyLine,
                (found, line) => Target::File {
                    path: found.map_or(name.clone(), |path| path.to_string_lossy().into_owned()),
                    line,
                },
            },
            Place::Offset(_) | Place::Line(_) => source
                .numbered_target(annotated, place)
                .ok_or("the place points outside the file")?,
        };
        Ok((target, 0))
    }
}

/// The prefix for a new annotation. Other runs of the file may share `expected`.
pub(super) fn newest_prefix(prefixes: &[String]) -> &str {
    prefixes
        .iter()
        .rfind(|it| *it != "expected")
        .map_or("expected", String::as_str)
}

/// Every annotation of `chunk`, in force or not. Only places that are numbers have their target.
pub(super) fn written(chunk: &Chunk<'_>, comment: &Comment) -> Vec<Annotation> {
    let source = Source::new(PathBuf::new(), chunk, comment, false);
    let mut annotations = Vec::new();
    for annotated in source.comments() {
        for written in &annotated.annotations {
            if let Ok(Meaning::Expects(wish)) = &written.meaning {
                let target = source
                    .numbered_target(annotated, &wish.place)
                    .unwrap_or(Target::Anywhere);
                annotations.push(source.annotation(annotated, written, wish, target));
            }
        }
    }
    annotations
}

/// As in clang, each annotation in turn takes as many of the remaining diagnostics as it may.
fn leftovers(
    annotations: Vec<Annotation>,
    diagnostics: &[Diagnostic],
) -> (Vec<Annotation>, Vec<&Diagnostic>) {
    let mut by_line = HashMap::<_, Vec<_>>::new();
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        by_line.entry(diagnostic.line).or_default().push(index);
    }
    let all = Vec::from_iter(0..diagnostics.len());
    let mut remaining: Vec<_> = diagnostics.iter().map(Some).collect();
    let mut unmet = Vec::new();
    for mut annotation in annotations {
        let candidates = match annotation.target {
            Target::Line(line)
            | Target::File {
                line: Some(line), ..
            } => by_line.get(&Some(line)),
            _ => Some(&all),
        };
        for &index in candidates.into_iter().flatten() {
            if annotation.found == *annotation.count.end() {
                break;
            }
            let taken = remaining[index].take_if(|it| annotation.accepts(it));
            annotation.found += usize::from(taken.is_some());
        }
        if annotation.found < *annotation.count.start() {
            unmet.push(annotation);
        }
    }
    let mut unexpected: Vec<_> = remaining.into_iter().flatten().collect();
    unexpected.sort_by_key(|it| it.own_line());
    (unmet, unexpected)
}
