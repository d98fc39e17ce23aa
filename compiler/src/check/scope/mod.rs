//! Names, and what they stand for.

pub(crate) mod naming;
pub(crate) mod unknown;
pub(crate) mod value;
pub(crate) mod variables;

use rustc_hash::{FxHashMap, FxHashSet};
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
    pub deferred: Vec<Deferred<'a>>,
    /// The choices of every enumeration.
    pub words: FxHashSet<&'a str>,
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
    pub kind: Kind,
}

/// What declared a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Param,
    Constant,
    Input,
    Output,
    Func,
    Helper,
    Pipeline,
    Let,
    Domain,
    Extent,
    Variable,
    LoopVariable,
    Parameter,
    Import,
    Extern,
}

impl Kind {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Param => "a param",
            Self::Constant => "a constant",
            Self::Input => "an input",
            Self::Output => "an output",
            Self::Func => "a func",
            Self::Helper => "a helper",
            Self::Pipeline => "a pipeline",
            Self::Let => "a `let`",
            Self::Domain => "a domain",
            Self::Extent => "an extent",
            Self::Variable => "a variable",
            Self::LoopVariable => "a loop variable",
            Self::Parameter => "a parameter",
            Self::Import => "an import",
            Self::Extern => "an extern function",
        }
    }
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
        let inner = self.scopes.create(Some(parent), holds_funcs);
        let outer = std::mem::replace(&mut self.scopes.current, inner);
        let result = action(self);
        self.scopes.current = outer;
        result
    }

    pub(super) fn scoped<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.scopes.current, false, action)
    }

    pub(super) fn declare(&mut self, name: &'a Name, kind: Kind, value: Checked<Value<'a>>) {
        self.bind(
            name,
            kind,
            Meaning::Known(value.map(|value| value.at(name.span))),
        );
    }

    pub(super) fn bind(&mut self, name: &'a Name, kind: Kind, meaning: Meaning<'a>) {
        self.bind_in(
            self.scopes.current,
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
        if let Some(earlier) = self.scopes.find_in(scope, name) {
            let advice = match (earlier.kind, binding.kind) {
                _ if earlier.span == binding.span => {
                    format!("each turn of the loop declares it: write `{name}[index]`")
                }
                (Kind::Output, Kind::Func) => {
                    format!("to define the output, leave out `func`: `{name}(...) = ...`")
                }
                (Kind::Func, Kind::Func) => {
                    format!("to update the func, leave out `func`: `{name}(...) = ...`")
                }
                _ => "rename one of them".to_owned(),
            };
            let kind = earlier.kind.describe();
            let earlier = earlier.span;
            self.damage.suspect([name]);
            self.damage.has_lost_names = true;
            let poison = self.error(DuplicateName {
                at: binding.span,
                earlier,
                name: name.to_owned(),
                kind,
                advice,
            });
            binding.meaning = Meaning::Known(Err(poison));
        }
        self.scopes.set(scope, name, binding);
    }

    pub(super) fn is_known(&self, name: &str) -> bool {
        self.scopes.find(name).is_some()
            || self.scopes.words.contains(name)
            || builtins::find(name).is_some()
    }

    pub(super) fn lookup(&mut self, name: &'a str, span: Span) -> Checked<Operand<'a>> {
        let Some(binding) = self.scopes.find(name).cloned() else {
            let value = match builtins::find(name) {
                _ if self.scopes.words.contains(name) => Value::Word(name, None),
                Some(value) => value,
                None if self.stack.schedule.is_some() => Value::Path(name.into()),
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
        self.facts.exprs[expr.index()].definition = definition;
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
        if self.stack.definitions.is_empty() && self.stack.schedule.is_none() {
            expr.for_each_free_name(&mut |name, _| {
                needs_variables |= match self.scopes.find(name) {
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
        self.scopes.deferred.push(Deferred {
            expr,
            ty,
            scope: self.scopes.current,
            is_used: false,
            part_of: None,
        });
        Meaning::Deferred(self.scopes.deferred.len() - 1)
    }

    pub(super) fn bind_deferred_parts(&mut self, whole: usize, pattern: &'a ast::Pattern) {
        for (position, name) in pattern.names().iter().enumerate() {
            // The entry of the whole is the one that is searched for misspellings.
            let part = Deferred {
                is_used: true,
                part_of: Some((whole, pattern, position)),
                ..self.scopes.deferred[whole]
            };
            self.scopes.deferred.push(part);
            self.bind(
                name,
                Kind::Let,
                Meaning::Deferred(self.scopes.deferred.len() - 1),
            );
        }
    }

    pub(super) fn expand_deferred(&mut self, index: usize) -> Checked<Operand<'a>> {
        if let Some(known) = self
            .stack
            .definitions
            .last()
            .and_then(|context| context.expanded.get(&index))
        {
            return known.clone();
        }
        if let Some((whole, pattern, position)) = self.scopes.deferred[index].part_of {
            let whole = self.expand_deferred(whole)?;
            return Ok(self.take_apart(pattern, whole)?.swap_remove(position));
        }
        self.scopes.deferred[index].is_used = true;
        let Deferred {
            expr, ty, scope, ..
        } = self.scopes.deferred[index];
        let result = self.within(scope, false, |checker| {
            checker.bind_variables();
            checker.eval_as(expr, ty)
        });
        if let Some(context) = self.stack.definitions.last_mut() {
            context.expanded.insert(index, result.clone());
        }
        result
    }

    /// Finds misspellings in the deferred expressions that nothing used.
    pub(super) fn check_unused_deferred(&mut self) {
        let outer = self.scopes.current;
        let variables: FxHashSet<String> = self
            .pipeline
            .funcs
            .iter()
            .flat_map(|func| &func.variables)
            .map(|name| name.text.clone())
            .collect();
        // They stay in the table, since a schedule may still name one.
        let unused = self
            .scopes
            .deferred
            .iter()
            .filter(|deferred| !deferred.is_used);
        for (expr, scope) in unused
            .map(|deferred| (deferred.expr, deferred.scope))
            .collect::<Vec<_>>()
        {
            self.scopes.current = scope;
            expr.for_each_free_name(&mut |name, span| {
                if !self.is_known(name) && !variables.contains(name) && !self.log.has_errors() {
                    self.unknown_name(name, span);
                }
            });
        }
        self.scopes.current = outer;
    }
}
