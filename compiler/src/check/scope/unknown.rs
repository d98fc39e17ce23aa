//! Explains a name that has no meaning: a slip, a use before its definition, or a cycle.

use crate::check::scope::Kind;
use rustc_hash::FxHashSet;
use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use crate::check::diagnostics::{Cycle, NoSuchType, NotUniform, UnknownName, UsedTooEarly};
use crate::check::expr::builtins;
use crate::check::{Checker, Poison};
use crate::suggest::{closest, listed};
use crate::syntax::ast::{Statement, StatementKind};

impl<'a> Checker<'a> {
    pub(crate) fn unknown_name(&mut self, name: &str, at: Span) -> Poison {
        let owner = self
            .stack
            .definitions
            .last()
            .map(|context| &context.name.text);
        let fallback =
            owner.map(|owner| format!("if it is a variable, add it to the left side of `{owner}`"));
        let outside = "variables exist only in definitions; to limit a domain by one, add `where r < x` to what uses it";
        let binding = "a shape binds only the new names that stand alone in an input, as in `u8[width, height]`";
        let is_in_shape = self.stack.mode.is_in_shape;
        let is_variable = || self.is_func_variable(name) || ["x", "y"].contains(&name);
        self.unknown(
            name,
            at,
            fallback
                .or_else(|| is_in_shape.then(|| binding.to_owned()))
                .or_else(|| is_variable().then(|| outside.to_owned()))
                .unwrap_or_default(),
        )
    }

    pub(crate) fn unknown_function(&mut self, name: &str, at: Span) -> Poison {
        let is_array = |name: &&str| {
            self.scopes
                .find(name)
                .is_some_and(|binding| matches!(binding.kind, Kind::Input | Kind::Func))
        };
        let arrays: Vec<&str> = self
            .scopes
            .visible_names()
            .into_iter()
            .filter(is_array)
            .collect();
        self.unknown(
            name,
            at,
            format!("the inputs and funcs so far are {}", listed(arrays)),
        )
    }

    /// `fallback` is the help if nothing more telling is found.
    fn unknown(&mut self, name: &str, at: Span, fallback: String) -> Poison {
        if self.damage.may_hide(name) || self.budget.is_exhausted() {
            return Poison;
        }
        if let Some(poison) = self.used_too_early(name, at) {
            return poison;
        }
        if let Some(advice) = nearest_type(name) {
            return self.error(NoSuchType {
                at,
                name: name.to_owned(),
                advice,
            });
        }
        let (advice, meant) = self.advice_for(name, fallback);
        self.damage.unknown.push(name.to_owned());
        self.error(UnknownName {
            at,
            name: name.to_owned(),
            advice,
            meant,
        })
    }

    /// A line of help, and the name that was probably meant.
    fn advice_for(&self, name: &str, fallback: String) -> (String, Option<String>) {
        let context = self.stack.definitions.last();
        if context.is_some_and(|context| {
            context
                .pure_variables
                .iter()
                .any(|variable| variable == name)
        }) {
            let advice = format!(
                "the first definition has `{name}`, but an update has only the variables that stand alone, in their own place, on its left"
            );
            return (advice, None);
        }
        if let Some(advice) = builtins::replacement_for(name) {
            return (advice.to_owned(), None);
        }
        if self.scopes.find(name).is_some() {
            return (
                "what was passed for it is a name that is not declared".to_owned(),
                None,
            );
        }
        let meant =
            closest(name, self.scopes.visible_names()).or_else(|| closest(name, builtins::names()));
        let advice = meant.map_or(fallback, |other| format!("did you mean `{other}`?"));
        (advice, meant.map(str::to_owned))
    }

    /// Reports the use of something that a later statement defines.
    pub(crate) fn used_too_early(&mut self, name: &str, at: Span) -> Option<Poison> {
        let find = |block: &&'a [Statement]| {
            Some((
                *block,
                block
                    .iter()
                    .flat_map(Statement::declared_names)
                    .find(|declared| declared.text == name)?,
            ))
        };
        let (block, declared) = self.stack.blocks.iter().rev().find_map(find)?;
        let mut calls = Vec::new();
        let current = self
            .stack
            .definitions
            .last()
            .map(|context| context.name.text.as_str());
        if let Some(current) = current
            .filter(|current| leads_to(block, name, current, &mut calls, &mut FxHashSet::default()))
        {
            return Some(self.error(Cycle {
                at,
                calls,
                name: current.to_owned(),
            }));
        }
        Some(self.error(UsedTooEarly {
            at,
            declared: declared.span,
            name: name.to_owned(),
        }))
    }

    /// In a schedule, a name that only the scheduler knows was used as a value.
    pub(crate) fn misplaced_loop(&mut self, name: &str, at: Span) -> Poison {
        if self.is_func_variable(name) {
            let advice = "for a choice at each point, use `select` in the definition";
            self.error(NotUniform {
                at,
                what: "a directive's argument",
                found: format!("the variable `{name}`"),
                advice,
            })
        } else {
            self.unknown_name(name, at)
        }
    }

    fn is_func_variable(&self, name: &str) -> bool {
        let mut variables = self.pipeline.funcs.iter().flat_map(|func| &func.variables);
        variables.any(|variable| variable.text == name)
    }
}

/// Whether the definitions of `from` use `to`, through the `calls` that this collects.
fn leads_to<'a>(
    block: &'a [Statement],
    from: &'a str,
    to: &str,
    calls: &mut Vec<Span>,
    seen: &mut FxHashSet<&'a str>,
) -> bool {
    if from == to {
        return true;
    }
    if !seen.insert(from) {
        return false;
    }
    let mut uses = Vec::new();
    for statement in block {
        if let StatementKind::Definition(definition) = &statement.kind
            && definition.name.text == from
        {
            definition
                .value
                .for_each_free_name(&mut |name, span| uses.push((name, span)));
        }
    }
    let next = uses
        .into_iter()
        .find(|(name, _)| stack::grow(|| leads_to(block, name, to, calls, seen)));
    calls.extend(next.map(|(_, span)| span));
    next.is_some()
}

/// For a name that looks like a type, such as `u12` or `float`, which type to use.
fn nearest_type(name: &str) -> Option<String> {
    let lowered = name.to_lowercase();
    let spelled = lowered.strip_suffix("_t").unwrap_or(&lowered);
    let stem = spelled.trim_end_matches(|c: char| c.is_ascii_digit());
    let bits: Option<u32> = spelled[stem.len()..].parse().ok();
    let (letter, bits) = match (stem, bits) {
        ("u" | "i", Some(12 | 24 | 48 | 128)) | ("f", Some(80 | 128)) => (stem, bits?),
        ("uint", _) => ("u", bits.unwrap_or(32)),
        ("int", _) => ("i", bits.unwrap_or(32)),
        ("float", _) => ("f", bits.unwrap_or(32)),
        ("double", None) => ("f", 64),
        ("half", None) => ("f", 16),
        _ => return None,
    };
    Some(type_advice(letter, bits))
}

pub(crate) fn type_advice(letter: &str, bits: u32) -> String {
    let (least, widths) = if letter == "f" {
        (16, "floats have 16, 32 or 64")
    } else {
        (8, "integers have 8, 16, 32 or 64")
    };
    format!(
        "{widths} bits: use `{letter}{}`",
        bits.clamp(least, 64).next_power_of_two()
    )
}
