//! Tries a window of directives on the input, with FileCheck's own matcher.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Entry, Repairer};
use crate::check::align::Aligner;
use crate::check::attempt::{Attempt, Session};
use crate::check::dag::DagGroup;
use crate::check::directive::Kind;
use crate::check::number::Format;
use crate::check::options::Options;
use crate::check::pattern::Pattern;
use crate::check::posix::Haystack;
use crate::check::script::{Directive, Origin, Script, Sources};
use crate::check::text::{Source, offset_in, surrounding_lines};
use crate::check::variables::{LINE, Names, Values, VariableId};

/// A value that a variable was given.
#[derive(Clone)]
pub(super) struct Capture {
    pub variable: Vec<u8>,
    pub text: Vec<u8>,
    /// Present for a number.
    format: Option<Format>,
    /// Where a string from the input ends there.
    pub end: Option<usize>,
}

pub(super) struct Match {
    /// Where the search for it started.
    pub from: usize,
    pub range: Range<usize>,
    /// Where the next search starts, if that is for no directive of the same DAG group.
    pub next: usize,
    pub captures: Vec<Capture>,
}

/// The matches of a window's directives up to the first that fails. A NOT matches nothing.
#[derive(Default)]
pub(super) struct Trace {
    pub matches: Vec<Match>,
}

/// What the directives that are settled have left.
#[derive(Clone, Default)]
pub(super) struct State {
    pub at: usize,
    /// Whether there is a match for a NEXT to follow.
    has_match: bool,
    /// The latest value of each variable, with the number of labels before it.
    variables: FxHashMap<Vec<u8>, (Capture, usize)>,
    /// The latest variable to take each text.
    holders: FxHashMap<Vec<u8>, Vec<u8>>,
    /// The numeric variables, whose formats must be known before a pattern is parsed.
    numbers: FxHashMap<Vec<u8>, Format>,
    labels: usize,
}

impl State {
    pub(super) fn new(options: &Options) -> Self {
        let mut state = Self::default();
        let sources = Sources::new(Source::new("", Vec::new()), options);
        if let Ok((script, values)) = Script::parse_command_line(&sources, options) {
            for (id, declaration) in script.names.all() {
                let capture = capture(id, &script.names, &values, declaration.format, &[]);
                capture.into_iter().for_each(|capture| {
                    state.add(Capture {
                        end: None,
                        ..capture
                    })
                });
            }
        }
        state
    }

    fn add(&mut self, capture: Capture) {
        self.numbers.extend(
            capture
                .format
                .map(|format| (capture.variable.clone(), format)),
        );
        self.holders
            .insert(capture.text.clone(), capture.variable.clone());
        self.variables
            .insert(capture.variable.clone(), (capture, self.labels));
    }

    /// The variable that last took `text`, and whether that was since the last label.
    pub(super) fn holder(&self, text: &[u8]) -> Option<(&Capture, bool)> {
        let (capture, labels) = self.variables.get(self.holders.get(text)?)?;
        (capture.text == text).then_some((capture, *labels == self.labels))
    }

    pub(super) fn has_variable(&self, name: &[u8]) -> bool {
        self.variables.contains_key(name)
    }
}

fn capture(
    id: VariableId,
    names: &Names<'_>,
    values: &Values<'_>,
    format: Option<Format>,
    input: &[u8],
) -> Option<Capture> {
    let string = values.string(id);
    let text = match format {
        Some(format) => format.write(values.number(id)?)?.into_bytes(),
        None => string?.to_vec(),
    };
    let end = string.map(|text| offset_in(input, text) + text.len());
    Some(Capture {
        variable: names.name(id).to_vec(),
        text,
        format,
        end,
    })
}

/// Directives that are parsed, with the variables that they start from.
struct Parsed<'a> {
    /// Up to the first that is malformed.
    directives: Vec<Directive<'a>>,
    implicit_nots: Vec<Directive<'a>>,
    names: Names<'a>,
    values: Values<'a>,
}

impl<'a> Repairer<'a> {
    fn options(&self) -> &'a Options {
        &self.subject.observed.options
    }

    /// Moves the state past `entries`, whose matches are taken off the front of `trace`.
    pub(super) fn settle(&mut self, entries: &[Entry<'_>], trace: &mut Trace) {
        let is_scoped = self.options().enable_var_scope;
        let state = &mut self.state;
        for (entry, found) in entries.iter().zip(trace.matches.drain(..entries.len())) {
            if entry.check.kind == Kind::Label {
                state.labels += 1;
                if is_scoped {
                    state.variables.retain(|name, _| name.starts_with(b"$"));
                }
            }
            state.at = found.next;
            state.has_match |= !matches!(entry.check.kind, Kind::Not | Kind::Dag);
            found
                .captures
                .into_iter()
                .for_each(|capture| state.add(capture));
        }
    }

    /// `earlier` are the matches between the state and the first of `entries`.
    fn parse<'p>(&'p self, entries: &'p [Entry<'_>], earlier: &'p [Match]) -> Parsed<'p> {
        let captures = || earlier.iter().flat_map(|found| &found.captures);
        let mut names = Names::new();
        let numbers = self
            .state
            .numbers
            .iter()
            .map(|(name, format)| (name, *format));
        for (name, format) in
            numbers.chain(captures().filter_map(|it| Some((&it.variable, it.format?))))
        {
            names.intern(name).1.format = Some(format);
        }
        let mut parse = |text: &'p [u8], head, line| {
            let pattern =
                Pattern::parse(text, head, Some(line), self.options(), &mut names).ok()?;
            let is_valid = head.kind != Kind::Label || !pattern.has_variables();
            is_valid.then_some(Directive {
                head,
                pattern,
                source: &self.subject.input.source,
                origin: Origin::Line(line),
            })
        };
        let directives = entries
            .iter()
            .map_while(|it| {
                parse(
                    &it.check.pattern,
                    it.check.head(&it.slot.prefix),
                    it.slot.line,
                )
            })
            .collect();
        let implicit_nots = self.options().implicit_check_not.iter();
        let implicit_nots = implicit_nots
            .filter_map(|it| parse(it.as_encoded_bytes(), Script::IMPLICIT_NOT, 0))
            .collect();
        let mut values = Values::default();
        for (id, declaration) in names.all() {
            let settled = || Some(&self.state.variables.get(declaration.name)?.0);
            match captures()
                .rfind(|it| it.variable == declaration.name)
                .or_else(settled)
            {
                Some(Capture {
                    text,
                    format: Some(format),
                    ..
                }) => format
                    .read(text)
                    .into_iter()
                    .for_each(|it| values.set_number(id, it)),
                Some(Capture { text, .. }) => values.set_string(id, text),
                None => {}
            }
        }
        Parsed {
            directives,
            implicit_nots,
            names,
            values,
        }
    }

    pub(super) fn trial(&self, window: &[Entry<'_>]) -> Trace {
        let Parsed {
            directives,
            implicit_nots,
            names,
            values,
        } = self.parse(window, &[]);
        let input = self.subject.input.haystack();
        let mut session = Session::new(self.options(), &names, input, values);
        let mut trace = Trace::default();
        let mut at = self.state.at;
        let mut has_match = self.state.has_match;
        let mut group: Option<(usize, DagGroup<'_>)> = None;
        for (index, directive) in directives.iter().enumerate() {
            let kind = directive.head.kind;
            group.take_if(|_| kind != Kind::Dag);
            let mut from = at;
            let found = match kind {
                Kind::Not => Some(at..at),
                Kind::Dag => {
                    let (start, group) =
                        group.get_or_insert_with(|| (at, DagGroup::new(at..self.end)));
                    from = *start;
                    group.claim(&mut session, directive).ok()
                }
                _ if kind.follows() && !has_match => None,
                _ => (session.positive(directive, at..self.end).ok())
                    .filter(|found| session.check_line(directive, at, found).is_ok()),
            };
            let Some(range) = found else { break };
            if let Some(old) = &window[index].replaces {
                let mut nots = neighbouring_nots(window, index)
                    .filter_map(|it| directives.get(it))
                    .chain(&implicit_nots);
                if nots.any(|not| is_swallowed(&mut session, not, old, range.clone())) {
                    break;
                }
            }
            if kind == Kind::Label && self.options().enable_var_scope {
                session.values.clear_locals(&names);
            }
            at = at.max(range.end);
            has_match |= !matches!(kind, Kind::Not | Kind::Dag);
            let definitions = directive
                .pattern
                .definitions
                .iter()
                .filter(|_| kind != Kind::Not);
            let captures = definitions.filter_map(|it| {
                capture(it.variable, &names, &session.values, it.format, input.exact)
            });
            trace.matches.push(Match {
                from,
                range,
                next: at,
                captures: captures.collect(),
            });
        }
        trace
    }

    /// The first match of a pattern in `range`, wherever its kind would have it.
    pub(super) fn find_after(
        &self,
        entry: &Entry<'_>,
        earlier: &[Match],
        range: Range<usize>,
    ) -> Option<Range<usize>> {
        let Parsed {
            directives,
            names,
            values,
            ..
        } = self.parse(std::slice::from_ref(entry), earlier);
        let directive = directives.first()?;
        let mut session = Session::new(
            self.options(),
            &names,
            self.subject.input.haystack(),
            values,
        );
        let substituted = session.try_substitute(directive).ok()?;
        let found = Attempt::new(directive, &substituted).probe(session.input, range)?;
        // EMPTY finds the newline before its line.
        Some(found.start + usize::from(entry.check.kind == Kind::Empty)..found.end)
    }

    pub(super) fn find(&self, entry: &Entry<'_>, range: Range<usize>) -> Option<Range<usize>> {
        self.find_after(entry, &[], range)
    }

    /// The pattern of `entry` in atoms, with the values that its variables have after `earlier`.
    pub(super) fn aligner<'p>(
        &'p self,
        entry: &'p Entry<'_>,
        earlier: &'p [Match],
    ) -> Option<Aligner<'p>> {
        let Parsed {
            directives,
            mut values,
            ..
        } = self.parse(std::slice::from_ref(entry), earlier);
        let pattern = &directives
            .first()
            .filter(|_| entry.check.kind != Kind::Empty)?
            .pattern;
        values.set_number(LINE, entry.slot.line.into());
        let values = pattern
            .substitutions
            .iter()
            .map(|it| it.value(&values).ok());
        Some(Aligner::new(pattern, values, self.options()))
    }

    pub(super) fn line_range(&self, offset: usize) -> Range<usize> {
        let input = self.subject.input.bytes();
        surrounding_lines(input, offset..offset, input.len())
    }
}

/// The NOT directives that watch the text around an edited one.
fn neighbouring_nots(window: &[Entry<'_>], index: usize) -> impl Iterator<Item = usize> {
    let is_not = |index: &usize| window[*index].check.kind == Kind::Not;
    let is_passed = move |index: &usize| is_not(index) || window[*index].replaces.is_some();
    let before = (0..index).rev().take_while(is_passed);
    before
        .chain((index..window.len()).take_while(is_passed))
        .filter(is_not)
}

/// Whether an edited directive matches text that `not` excludes, as its `old` pattern did not.
fn is_swallowed<'a>(
    session: &mut Session<'a>,
    not: &Directive<'a>,
    old: &[u8],
    range: Range<usize>,
) -> bool {
    let Ok(substituted) = session.try_substitute(not) else {
        return false;
    };
    let mut attempt = Attempt::new(not, &substituted);
    let in_old = attempt.probe(
        Haystack {
            folded: old,
            exact: old,
        },
        0..old.len(),
    );
    // The old pattern may have had a block where the excluded text is.
    let texts = not.pattern.regex.fixed_texts(substituted.sought());
    let is_in_old = |text: &Vec<u8>| memchr::memmem::find(old, text).is_some();
    let was_matched = in_old.is_some()
        || texts.iter().any(|text| !text.is_empty()) && texts.iter().all(is_in_old);
    !was_matched && attempt.probe(session.input, range).is_some()
}
