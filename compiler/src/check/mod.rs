//! Turns the syntax tree into a typed [`Pipeline`].
//!
//! The checker is an interpreter of everything that is known at compile time. It runs statements
//! in order, expands helpers and loops as it meets them, and leaves typed expressions behind.
//! A mistake poisons only the names that depend on it, so each is reported once.

pub(crate) mod decl;
pub(crate) mod diagnostics;
mod expr;
mod finish;
mod func;
mod scope;

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::diag::{Diagnostic, Sink, Span};

pub(crate) use self::decl::params::parse_scalar;
use crate::pipeline::{ExprId, Name, Pipeline};
use crate::syntax::{MAX_DEPTH, MAX_ERRORS, Unit, ast};

const MAX_STEPS: usize = 2_000_000;
const MAX_CALL_DEPTH: usize = 200;

/// `-D name=value`
#[derive(Clone, Debug)]
pub(crate) struct Define {
    pub name: Name,
    pub value: Name,
}

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    pub defines: &'a [Define],
    /// The width of the target's vectors, for `lanes`.
    pub vector_bytes: usize,
}

pub(crate) struct Outcome {
    /// If it is not sound, stand-ins take the place of what could not be checked.
    pub pipeline: Pipeline,
    pub is_sound: bool,
    /// Whether every func and loop has its real name, so that a schedule's names can be looked up.
    pub has_all_names: bool,
    /// The names of the funcs that lack a definition, because it could not be checked.
    pub incomplete: Vec<String>,
    /// The names that have been reported as unknown.
    pub unknown: Vec<String>,
    /// The constants that `-D` can set, each with its declaration in brief.
    pub constants: Vec<(String, String)>,
}

/// How often one statement gets the same message. Beyond that, they mostly have one cause.
const MOST_REPEATS: usize = 3;

/// Stands for a value that could not be checked. The cause has been reported.
#[derive(Clone, Copy, Debug)]
struct Poison;
type Checked<T> = Result<T, Poison>;

/// Checks `chosen`, or with `None` only what lies outside the pipelines of the last unit.
pub(crate) fn check<'a>(
    units: &'a [Unit],
    chosen: Option<&'a ast::Pipeline>,
    options: Options<'a>,
    sink: &'a mut Sink,
) -> Outcome {
    let name = chosen.map_or(
        Name {
            text: String::new(),
            span: Span::UNKNOWN,
        },
        |chosen| chosen.name.clone(),
    );
    let mut checker = Checker {
        pipeline: Pipeline::named(name),
        options,
        sink,
        state: State::default(),
    };
    checker.run_files(units);
    if let Some(chosen) = chosen {
        checker.run_pipeline(chosen);
    }
    checker.finish()
}

struct Checker<'a> {
    pipeline: Pipeline,
    options: Options<'a>,
    sink: &'a mut Sink,
    state: State<'a>,
}

#[derive(Default)]
struct State<'a> {
    scopes: scope::Scopes<'a>,
    /// The blocks being run, outermost first.
    blocks: Vec<&'a [ast::Statement]>,
    /// The definitions being checked. There are several when a helper declares funcs.
    definitions: Vec<scope::variables::Context<'a>>,
    /// The pipelines being expanded: the chosen one, then those it calls.
    instances: Vec<decl::compose::Instance<'a>>,
    /// The statements of the schedule being expanded.
    schedule: Option<decl::schedule::Expansion>,

    /// Indexed like the pipeline's expressions, funcs and domains.
    facts: Vec<expr::build::Facts>,
    funcs: Vec<func::FuncFacts>,
    domains: Vec<decl::domain::DomainFacts<'a>>,
    outputs: Vec<decl::signature::Output<'a>>,
    families: Vec<expr::member::Family<'a>>,
    deferred: Vec<scope::Deferred<'a>>,
    /// The extents that `require` has fixed.
    fixed_extents: FxHashMap<(crate::pipeline::BufferId, usize), ExprId>,
    /// The comparisons of constants that were false, with their operands' values.
    false_comparisons: FxHashMap<Span, String>,
    constants: Vec<(String, String)>,
    /// The choices of every enumeration.
    words: FxHashSet<&'a str>,
    /// Names that text which did not parse may have declared.
    suspects: FxHashSet<&'a str>,
    /// Set when an import failed, which may have declared any name.
    suspects_all: bool,
    is_in_shape: bool,
    /// The messages of the innermost statement that is being checked.
    said: Vec<String>,
    /// The names that have been reported as unknown.
    unknown: Vec<String>,
    /// The kinds of thing that have been reported as out of place, with their advice.
    misplaced: FxHashSet<(&'static str, &'static str)>,

    steps: usize,
    depth: usize,
    /// The calls of helpers and pipelines that are being expanded, outermost first.
    calls: Vec<Span>,
    definition_count: u32,
    random_count: u32,
    /// The calls that lead to each noise with no seed, the last being its own.
    unseeded: Vec<Vec<Span>>,
    /// Within a value that a constant `select` does not choose.
    is_unneeded: bool,
    /// Within `wrapping(...)`.
    may_wrap: bool,
    has_half_warning: bool,
    errors: usize,
    has_lost_names: bool,
    has_broken_text: bool,
    /// A limit was passed, so nothing more is checked.
    is_exhausted: bool,
    reported: FxHashSet<(&'static str, Span)>,
}

impl Checker<'_> {
    /// Reports a mistake once, however often the code that holds it is expanded.
    fn error(&mut self, diagnostic: impl Into<Diagnostic>) -> Poison {
        self.state.errors += usize::from(self.report(diagnostic.into()));
        self.state.is_exhausted |= self.state.errors >= MAX_ERRORS;
        Poison
    }

    fn warn(&mut self, diagnostic: impl Into<Diagnostic>) {
        self.report(diagnostic.into());
    }

    fn report(&mut self, diagnostic: Diagnostic) -> bool {
        let repeats = self
            .state
            .said
            .iter()
            .filter(|&message| *message == diagnostic.message)
            .count();
        let is_new = !self.state.is_exhausted
            && repeats < MOST_REPEATS
            && self
                .state
                .reported
                .insert((diagnostic.code, diagnostic.primary.span));
        if is_new {
            self.state.said.push(diagnostic.message.clone());
            let at = diagnostic.primary.span;
            let call = self
                .state
                .calls
                .first()
                .copied()
                .filter(|&call| call.join(at) != call || at.join(call) == at);
            let call =
                call.filter(|&call| diagnostic.labels.iter().all(|label| label.span != call));
            self.sink
                .report(diagnostic.with_label(&call, "in this call".to_owned()));
        }
        is_new
    }

    fn exhaust(&mut self, at: Span, what: &'static str, limit: usize) -> Poison {
        self.error(diagnostics::TooLarge { at, what, limit });
        self.state.is_exhausted = true;
        Poison
    }

    fn check_depth(&mut self, depth: usize, at: Span) -> Checked<()> {
        if depth > MAX_DEPTH {
            Err(self.exhaust(at, "levels of expression", MAX_DEPTH))
        } else {
            Ok(())
        }
    }

    /// Counts work, so that no program expands for long.
    fn spend(&mut self, steps: usize, at: Span) -> Checked<()> {
        self.state.steps += steps.min(MAX_STEPS + 1);
        if self.state.steps > MAX_STEPS {
            self.exhaust(at, "steps of expansion", MAX_STEPS);
        }
        if self.state.is_exhausted {
            Err(Poison)
        } else {
            Ok(())
        }
    }

    /// Checks every item, even after one fails.
    fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut check: impl FnMut(&mut Self, T) -> Checked<U>,
    ) -> Checked<Vec<U>> {
        let results: Vec<_> = items.into_iter().map(|item| check(self, item)).collect();
        results.into_iter().collect()
    }
}
