//! Names, and what they stand for.

pub(crate) mod naming;
pub(crate) mod unknown;
pub(crate) mod value;
pub(crate) mod variables;

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use super::diagnostics::{DuplicateName, UnsetConstant};
use super::expr::builtins;
use super::{Checked, Checker};
use crate::pipeline::{ExprKind, Name, ScalarType};
use crate::syntax::ast;
use value::{Operand, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct ScopeId(usize);

#[derive(Default)]
pub(super) struct Scopes<'a> {
    all: Vec<Scope<'a>>,
    pub current: ScopeId,
}

struct Scope<'a> {
    parent: Option<ScopeId>,
    /// A file, pipeline or helper. The funcs of the loops and blocks inside it are declared here.
    holds_funcs: bool,
    names: FxHashMap<&'a str, Binding<'a>>,
}

#[derive(Clone)]
pub(super) struct Binding<'a> {
    pub meaning: Meaning<'a>,
    pub span: Span,
    /// What declared it, such as "a param".
    pub kind: &'static str,
}

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Known(Checked<Operand<'a>>),
    /// The variable at this position of the definition with this serial number.
    Variable(usize, u32),
    Deferred(usize),
    /// Has no value; the text says how to give it one.
    Unset(String),
}

/// An expression that mentions variables outside any definition, and waits for one to use it.
#[derive(Clone, Copy)]
pub(super) struct Deferred<'a> {
    pub expr: &'a ast::Expr,
    pub ty: Option<&'a ast::Expr>,
    pub scope: ScopeId,
    pub is_used: bool,
    /// For one name of `let (a, b) = ...`: the entry of the whole tuple, the pattern and the position.
    pub part_of: Option<(usize, &'a ast::Pattern, usize)>,
}

impl<'a> Scopes<'a> {
    pub(super) fn create(&mut self, parent: Option<ScopeId>, holds_funcs: bool) -> ScopeId {
        self.all.push(Scope {
            parent,
            holds_funcs,
            names: FxHashMap::default(),
        });
        ScopeId(self.all.len() - 1)
    }

    fn chain(&self) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(self.current), |scope| self.all[scope.0].parent)
    }

    pub(super) fn find(&self, name: &str) -> Option<&Binding<'a>> {
        self.chain().find_map(|scope| self.find_in(scope, name))
    }

    pub(super) fn find_in(&self, scope: ScopeId, name: &str) -> Option<&Binding<'a>> {
        self.all[scope.0].names.get(name)
    }

    pub(super) fn names_in(&self, scope: ScopeId) -> Vec<&'a str> {
        let mut names: Vec<_> = self.all[scope.0].names.keys().copied().collect();
        names.sort_unstable();
        names
    }

    pub(super) fn visible_names(&self) -> Vec<&'a str> {
        self.chain()
            .flat_map(|scope| self.names_in(scope))
            .collect()
    }

    pub(super) fn func_scope(&self) -> ScopeId {
        self.chain()
            .find(|scope| self.all[scope.0].holds_funcs)
            .unwrap_or(self.current)
    }

    pub(super) fn set(&mut self, scope: ScopeId, name: &'a str, binding: Binding<'a>) {
        self.all[scope.0].names.insert(name, binding);
    }
}

impl<'a> Checker<'a> {
    /// Runs `action` in a new scope inside `parent`.
    pub(super) fn within<T>(
        &mut self,
        parent: ScopeId,
        holds_funcs: bool,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let inner = self.state.scopes.create(Some(parent), holds_funcs);
        let outer = std::mem::replace(&mut self.state.scopes.current, inner);
        let result = action(self);
        self.state.scopes.current = outer;
        result
    }

    pub(super) fn scoped<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.state.scopes.current, false, action)
    }

    pub(super) fn declare(
        &mut self,
        name: &'a Name,
        kind: &'static str,
        value: Checked<Value<'a>>,
    ) {
        self.bind(
            name,
            kind,
            Meaning::Known(value.map(|value| value.at(name.span))),
        );
    }

    pub(super) fn bind(&mut self, name: &'a Name, kind: &'static str, meaning: Meaning<'a>) {
        self.bind_in(
            self.state.scopes.current,
            &name.text,
            Binding {
                meaning,
                span: name.span,
                kind,
            },
        );
    }

    /// A name that is declared twice keeps neither meaning, since its uses may intend either.
    pub(super) fn bind_in(&mut self, scope: ScopeId, name: &'a str, mut binding: Binding<'a>) {
        if name == "_" {
            return;
        }
        if let Some(earlier) = self.state.scopes.find_in(scope, name) {
            let advice = match (earlier.kind, binding.kind) {
                _ if earlier.span == binding.span => {
                    format!("each turn of the loop declares it: write `{name}[index]`")
                }
                ("an output", "a func") => {
                    format!("to define the output, leave out `func`: `{name}(...) = ...`")
                }
                ("a func", "a func") => {
                    format!("to update the func, leave out `func`: `{name}(...) = ...`")
                }
                _ => "rename one of them".to_owned(),
            };
            let (earlier, kind) = (earlier.span, earlier.kind);
            self.state.suspects.insert(name);
            self.state.has_lost_names = true;
            let poison = self.error(DuplicateName {
                at: binding.span,
                earlier,
                name: name.to_owned(),
                kind,
                advice,
            });
            binding.meaning = Meaning::Known(Err(poison));
        }
        self.state.scopes.set(scope, name, binding);
    }

    pub(super) fn is_known(&self, name: &str) -> bool {
        self.state.scopes.find(name).is_some()
            || self.state.words.contains(name)
            || builtins::find(name).is_some()
    }

    pub(super) fn lookup(&mut self, name: &'a str, span: Span) -> Checked<Operand<'a>> {
        let Some(binding) = self.state.scopes.find(name).cloned() else {
            let value = match builtins::find(name) {
                _ if self.state.words.contains(name) => Value::Word(name, None),
                Some(value) => value,
                None if self.state.schedule.is_some() => Value::Path(name.into()),
                None => return Err(self.unknown_name(name, span)),
            };
            return Ok(value.at(span));
        };
        let operand = match binding.meaning {
            Meaning::Known(operand) => operand?,
            Meaning::Variable(position, definition) => {
                Value::Expr(self.variable(position, definition, span)).at(span)
            }
            Meaning::Deferred(index) => self.expand_deferred(index)?,
            Meaning::Unset(advice) => {
                return Err(self.error(UnsetConstant {
                    at: span,
                    declared: binding.span,
                    name: name.to_owned(),
                    advice,
                }));
            }
        };
        let value = match operand.value {
            Value::Expr(expr) => Value::Expr(self.used_at(expr, span)),
            other => other,
        };
        Ok(Operand {
            value,
            span,
            origin: operand.origin,
        })
    }

    pub(super) fn variable(
        &mut self,
        position: usize,
        definition: u32,
        span: Span,
    ) -> crate::pipeline::ExprId {
        let expr = self.add(ExprKind::Variable(position), ScalarType::I32, span);
        self.state.facts[expr.index()].definition = definition;
        expr
    }

    /// What `let name = expr` means: its value, or the expression itself if it needs variables.
    pub(super) fn meaning_of(
        &mut self,
        own_name: &str,
        expr: &'a ast::Expr,
        ty: Option<&'a ast::Expr>,
    ) -> Meaning<'a> {
        let mut needs_variables = false;
        if self.state.definitions.is_empty() && self.state.schedule.is_none() {
            expr.for_each_free_name(&mut |name, _| {
                needs_variables |= match self.state.scopes.find(name) {
                    Some(binding) => matches!(binding.meaning, Meaning::Deferred(_)),
                    None => {
                        name.starts_with("random_")
                            || name == "_"
                            || (name != own_name && !self.is_known(name))
                    }
                };
            });
        }
        if !needs_variables {
            return Meaning::Known(self.eval_as(expr, ty));
        }
        self.state.deferred.push(Deferred {
            expr,
            ty,
            scope: self.state.scopes.current,
            is_used: false,
            part_of: None,
        });
        Meaning::Deferred(self.state.deferred.len() - 1)
    }

    pub(super) fn bind_deferred_parts(&mut self, whole: usize, pattern: &'a ast::Pattern) {
        for (position, name) in pattern.names().iter().enumerate() {
            // The entry of the whole is the one that is searched for misspellings.
            let part = Deferred {
                is_used: true,
                part_of: Some((whole, pattern, position)),
                ..self.state.deferred[whole]
            };
            self.state.deferred.push(part);
            self.bind(
                name,
                "a `let`",
                Meaning::Deferred(self.state.deferred.len() - 1),
            );
        }
    }

    pub(super) fn expand_deferred(&mut self, index: usize) -> Checked<Operand<'a>> {
        if let Some(known) = self
            .state
            .definitions
            .last()
            .and_then(|context| context.expanded.get(&index))
        {
            return known.clone();
        }
        if let Some((whole, pattern, position)) = self.state.deferred[index].part_of {
            let whole = self.expand_deferred(whole)?;
            return Ok(self.take_apart(pattern, whole)?.swap_remove(position));
        }
        self.state.deferred[index].is_used = true;
        let Deferred {
            expr, ty, scope, ..
        } = self.state.deferred[index];
        let result = self.within(scope, false, |checker| {
            checker.bind_variables();
            checker.eval_as(expr, ty)
        });
        if let Some(context) = self.state.definitions.last_mut() {
            context.expanded.insert(index, result.clone());
        }
        result
    }

    /// Finds misspellings in the deferred expressions that nothing used.
    pub(super) fn check_unused_deferred(&mut self) {
        let outer = self.state.scopes.current;
        let variables: rustc_hash::FxHashSet<String> = self
            .pipeline
            .funcs
            .iter()
            .flat_map(|func| &func.variables)
            .map(|name| name.text.clone())
            .collect();
        // They stay in the table, since a schedule may still name one.
        let unused = self
            .state
            .deferred
            .iter()
            .filter(|deferred| !deferred.is_used);
        for (expr, scope) in unused
            .map(|deferred| (deferred.expr, deferred.scope))
            .collect::<Vec<_>>()
        {
            self.state.scopes.current = scope;
            expr.for_each_free_name(&mut |name, span| {
                if !self.is_known(name) && !variables.contains(name) && self.state.errors == 0 {
                    self.unknown_name(name, span);
                }
            });
        }
        self.state.scopes.current = outer;
    }
}
