//! Tries one directive's pattern on the input, and records what happened.

use std::ops::Range;

use memchr::memmem;

use super::directive::Kind;
use super::event::{Event, Fault, Outcome};
use super::expression::Unavailable;
use super::options::Options;
use super::pattern::Definition;
use super::posix::{Captures, Haystack, Searcher, TooCostly};
use super::script::{Directive, Origin};
use super::text::{lossy, offset_in, surrounding_lines};
use super::variables::{LINE, Names, Values};

/// A directive failed, and the reason is among the events.
pub(super) struct Failed;

/// The input, the variables and the events so far.
pub(super) struct Session<'a> {
    pub options: &'a Options,
    pub names: &'a Names<'a>,
    pub input: Haystack<'a>,
    pub values: Values<'a>,
    pub events: Vec<Event<'a>>,
}

/// The texts of a pattern's substitutions at one moment.
pub(super) struct Substituted {
    exact: Vec<Vec<u8>>,
    folded: Option<Vec<Vec<u8>>>,
}

impl Substituted {
    /// As they are looked for: in lower case when case is ignored.
    pub(super) fn sought(&self) -> &[Vec<u8>] {
        self.folded.as_ref().unwrap_or(&self.exact)
    }
}

/// A directive that is ready to search.
pub(super) struct Attempt<'a, 's> {
    directive: &'a Directive<'a>,
    substituted: &'s Substituted,
    searcher: Searcher<'s>,
    pub repetition: u32,
}

impl<'a: 's, 's> Attempt<'a, 's> {
    pub(super) fn new(directive: &'a Directive<'a>, substituted: &'s Substituted) -> Self {
        Self {
            directive,
            substituted,
            searcher: Searcher::new(&directive.pattern.regex, substituted.sought()),
            repetition: 1,
        }
    }

    /// Searches without defining variables or recording anything.
    pub(super) fn probe(
        &mut self,
        input: Haystack<'_>,
        range: Range<usize>,
    ) -> Option<Range<usize>> {
        let captures = self.searcher.find(input.slice(range.clone())).ok()??;
        Some(
            Match {
                captures,
                base: range.start,
                skip: 0,
            }
            .range(),
        )
    }
}

pub(super) struct Match {
    captures: Captures,
    base: usize,
    /// EMPTY finds the newline before its line, which is no part of its match.
    skip: usize,
}

impl Match {
    pub(super) fn range(&self) -> Range<usize> {
        let whole = self.group(0);
        whole.start + self.skip..whole.end
    }

    fn group(&self, group: usize) -> Range<usize> {
        let range = self.captures.group(group);
        self.base + range.start..self.base + range.end
    }
}

impl<'a> Session<'a> {
    pub(super) fn new(
        options: &'a Options,
        names: &'a Names<'a>,
        input: Haystack<'a>,
        values: Values<'a>,
    ) -> Self {
        Self {
            options,
            names,
            input,
            values,
            events: Vec::new(),
        }
    }

    /// Works out the substitutions, or says why some have no value.
    pub(super) fn try_substitute(
        &mut self,
        directive: &Directive<'a>,
    ) -> Result<Substituted, Vec<(&'a [u8], Unavailable<'a>)>> {
        let substitutions = &directive.pattern.substitutions;
        if let (Origin::Line(line), [_, ..]) = (directive.origin, &**substitutions) {
            self.values.set_number(LINE, line.into());
        }
        let (mut exact, mut unavailable) = (Vec::with_capacity(substitutions.len()), Vec::new());
        for substitution in substitutions {
            match substitution.value(&self.values) {
                Ok(value) => exact.push(value),
                Err(reason) => unavailable.push((substitution.text, reason)),
            }
        }
        if !unavailable.is_empty() {
            return Err(unavailable);
        }
        let folded = self.options.ignore_case.then(|| {
            exact
                .iter()
                .map(|value| value.to_ascii_lowercase())
                .collect()
        });
        Ok(Substituted { exact, folded })
    }

    pub(super) fn substitute(
        &mut self,
        directive: &'a Directive<'a>,
        range: &Range<usize>,
    ) -> Result<Substituted, Failed> {
        self.try_substitute(directive).map_err(|unavailable| {
            let faults = unavailable
                .into_iter()
                .flat_map(|(block, reason)| self.faults(directive, block, reason))
                .collect();
            self.unusable(directive, range, faults)
        })
    }

    fn faults(
        &self,
        directive: &Directive<'_>,
        block: &[u8],
        reason: Unavailable<'_>,
    ) -> Vec<Fault> {
        match reason {
            Unavailable::Undefined(names) => (names.into_iter())
                .map(|name| Fault {
                    help: self.explain_undefined(name),
                    ..fault(
                        directive,
                        name,
                        format!("undefined variable: {}", lossy(name)),
                    )
                })
                .collect(),
            Unavailable::Overflow(reason) => {
                let message = "unable to substitute variable or numeric expression: overflow error";
                vec![Fault {
                    help: Some(reason.to_owned()),
                    ..fault(directive, block, message.to_owned())
                }]
            }
        }
    }

    fn explain_undefined(&self, name: &[u8]) -> Option<String> {
        // Looking through every name for each of thousands of failures would take too long.
        if self.events.len() > 100 {
            return None;
        }
        let name = lossy(name);
        let (id, similar) = (self.names.all())
            .filter(|(id, _)| self.values.is_set(*id))
            .map(|(id, declaration)| (id, lossy(declaration.name)))
            .filter(|(_, other)| other.len().abs_diff(name.len()) <= 1 && name.len() < 100)
            .filter(|(_, other)| {
                other.eq_ignore_ascii_case(&name)
                    || (name.len() > 2 && strsim::osa_distance(other, &name) == 1)
            })
            .min_by_key(|(_, other)| *other != name)?;
        Some(match self.values.number(id) {
            _ if similar != name => format!("a variable `{similar}` is defined"),
            Some(_) => format!("`{name}` is a number: write `[[#{name}]]`"),
            None => format!("`{name}` is a string: write `[[{name}]]`"),
        })
    }

    fn unusable(
        &mut self,
        directive: &'a Directive<'a>,
        range: &Range<usize>,
        faults: Vec<Fault>,
    ) -> Failed {
        let mut event = event(directive, Outcome::Unusable(faults), range.clone());
        event.literal_would_match = self.find_as_plain_text(directive, range.clone()).is_some();
        self.events.push(event);
        Failed
    }

    /// Finds the first match in `range`, and gives the pattern's variables their values.
    pub(super) fn search(
        &mut self,
        attempt: &mut Attempt<'a, '_>,
        range: Range<usize>,
    ) -> Result<Option<Match>, Failed> {
        let directive = attempt.directive;
        let give_up = |session: &mut Self, message: &str| {
            session.unusable(
                directive,
                &range,
                vec![fault(directive, directive.pattern.text, message.to_owned())],
            )
        };
        let captures = match attempt.searcher.find(self.input.slice(range.clone())) {
            Ok(Some(captures)) => captures,
            Ok(None) => return Ok(None),
            Err(TooCostly) => {
                return Err(give_up(
                    self,
                    "the back-references can match in too many ways: make the captures more specific",
                ));
            }
        };
        let found = Match {
            captures,
            base: range.start,
            skip: usize::from(directive.head.kind == Kind::Empty),
        };
        for definition in &directive.pattern.definitions {
            let text = &self.input.exact[found.group(definition.group)];
            match definition.format.map(|format| format.read(text)) {
                None => self.values.set_string(definition.variable, text),
                Some(Some(number)) => self.values.set_number(definition.variable, number),
                Some(None) => {
                    return Err(give_up(
                        self,
                        "the matched number has more than 20,000 digits",
                    ));
                }
            }
        }
        Ok(Some(found))
    }

    /// As [`Self::search`], where finding nothing is a failure.
    pub(super) fn require(
        &mut self,
        attempt: &mut Attempt<'a, '_>,
        range: Range<usize>,
    ) -> Result<Match, Failed> {
        if let Some(found) = self.search(attempt, range.clone())? {
            let input = self.input.exact;
            self.warn_of_attribute(attempt.directive, || {
                surrounding_lines(input, found.range(), 1024)
            });
            return Ok(found);
        }
        let directive = attempt.directive;
        let literal_would_match = self.find_as_plain_text(directive, range.clone()).is_some();
        self.record(attempt, Outcome::Missing, range)
            .literal_would_match = literal_would_match;
        Err(Failed)
    }

    /// Warns if the pattern has a `[[a::b]]` and `range` holds the pattern as it is written.
    pub(super) fn warn_of_attribute(
        &mut self,
        directive: &'a Directive<'a>,
        range: impl FnOnce() -> Range<usize>,
    ) {
        if directive.pattern.attribute.is_some()
            && let Some(found) = self.find_as_plain_text(directive, range())
        {
            self.warn(directive, Outcome::MisreadAttribute, found);
        }
    }

    pub(super) fn warn(
        &mut self,
        directive: &'a Directive<'a>,
        outcome: Outcome,
        range: Range<usize>,
    ) {
        let is_repeat =
            |last: &Event<'_>| std::ptr::eq(last.directive, directive) && last.outcome == outcome;
        if !self.events.last().is_some_and(is_repeat) {
            self.events.push(event(directive, outcome, range));
        }
    }

    fn find_as_plain_text(
        &self,
        directive: &Directive<'_>,
        range: Range<usize>,
    ) -> Option<Range<usize>> {
        let text = directive.pattern.text;
        if directive.pattern.is_plain_text() {
            return None;
        }
        let text = if self.options.ignore_case {
            text.to_ascii_lowercase()
        } else {
            text.to_vec()
        };
        let start = range.start + memmem::find(&self.input.folded[range], &text)?;
        Some(start..start + text.len())
    }

    pub(super) fn record(
        &mut self,
        attempt: &Attempt<'a, '_>,
        outcome: Outcome,
        range: Range<usize>,
    ) -> &mut Event<'a> {
        let substituted = attempt.substituted.exact.clone();
        self.events.push_mut(Event {
            substituted,
            repetition: attempt.repetition,
            ..event(attempt.directive, outcome, range)
        })
    }

    pub(super) fn record_match(
        &mut self,
        attempt: &Attempt<'a, '_>,
        outcome: Outcome,
        found: &Match,
    ) {
        let all = &attempt.directive.pattern.definitions;
        let is_redefined = |earlier: &Definition| {
            all.iter()
                .any(|later| later.variable == earlier.variable && later.group > earlier.group)
        };
        let definitions = all.iter().filter(|definition| !is_redefined(definition));
        let captured = definitions
            .map(|definition| {
                (
                    self.names.name(definition.variable),
                    found.group(definition.group),
                )
            })
            .collect();
        self.record(attempt, outcome, found.range()).captured = captured;
    }
}

pub(super) fn event<'a>(
    directive: &'a Directive<'a>,
    outcome: Outcome,
    range: Range<usize>,
) -> Event<'a> {
    Event {
        directive,
        outcome,
        range,
        repetition: 1,
        substituted: Vec::new(),
        captured: Vec::new(),
        nearest: None,
        literal_would_match: false,
    }
}

fn fault(directive: &Directive<'_>, at: &[u8], message: String) -> Fault {
    Fault {
        offset: offset_in(directive.source.bytes(), at),
        message,
        help: None,
    }
}
