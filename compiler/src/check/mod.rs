//! Turns the syntax tree into a typed [`Pipeline`].
//!
//! The checker is an interpreter of everything that is known at compile time. It runs statements
//! in order, expands helpers and loops as it meets them, and leaves typed expressions behind.
//! A mistake poisons only the names that depend on it, so each is reported once.

mod budget;
mod decl;
pub(crate) mod diagnostics;
mod expr;
mod finish;
mod func;
mod log;
mod schedule;
mod scope;
mod stack;

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::{Sink, Span};

use self::budget::Budget;
use self::decl::defines::Defines;
pub(crate) use self::decl::values::parse_scalar;
use self::expr::builtins::Noise;
use self::log::{Damage, Log};
use self::scope::Scopes;
use self::stack::Stack;
use crate::pipeline::{BufferId, ExprId, Name, Pipeline};
use crate::syntax::{Unit, ast};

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
        facts: Facts::default(),
        scopes: Scopes::default(),
        stack: Stack::default(),
        defines: Defines::new(options.defines, units, chosen),
        noise: Noise::default(),
        vector_bytes: options.vector_bytes,
        budget: Budget::default(),
        log: Log::new(sink),
        damage: Damage::default(),
    };
    let file = checker.run_files(units);
    let schedules = chosen.map_or_else(Vec::new, |chosen| checker.run_pipeline(chosen, file));
    checker.finish(schedules)
}

struct Checker<'a> {
    pipeline: Pipeline,
    facts: Facts<'a>,
    scopes: Scopes<'a>,
    stack: Stack<'a>,
    defines: Defines<'a>,
    noise: Noise,
    vector_bytes: usize,
    budget: Budget,
    log: Log<'a>,
    damage: Damage<'a>,
}

/// What is known of the things made so far, beyond what the pipeline records. It only grows.
#[derive(Default)]
struct Facts<'a> {
    /// Indexed like the pipeline's expressions, funcs and domains.
    exprs: Vec<expr::build::ExprFacts>,
    funcs: Vec<func::FuncFacts>,
    domains: Vec<decl::domain::DomainFacts<'a>>,
    outputs: Vec<decl::signature::Output<'a>>,
    families: Vec<expr::member::Family<'a>>,
    /// How many definitions have been begun.
    definitions: u32,
    /// The extents that `require` has fixed.
    fixed_extents: FxHashMap<(BufferId, usize), ExprId>,
    /// The comparisons of constants that were false, with their operands' values.
    false_comparisons: FxHashMap<Span, String>,
}

impl Checker<'_> {
    /// Checks every item, even after one fails.
    fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut check: impl FnMut(&mut Self, T) -> Checked<U>,
    ) -> Checked<Vec<U>> {
        let mut failure = Ok(());
        let results = items.into_iter().map(|item| check(self, item));
        let values = results
            .filter_map(|result| result.map_err(|poison| failure = Err(poison)).ok())
            .collect();
        failure.map(|()| values)
    }
}
