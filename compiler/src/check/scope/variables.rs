//! The variables of the definition being checked.

use crate::check::scope::Kind;
use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;

use super::value::{Operand, Value};
use super::{Binding, Meaning};
use crate::check::decl::signature::Output;
use crate::check::diagnostics::{DeclaredRank, ForeignVariable, NotVariable, RepeatedVariable};
use crate::check::func::scatter::Scatter;
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{Body, ExprId, ExprKind, FuncId, Name, Source, implicit_variable};
use crate::suggest::counted;
use crate::syntax::ast;

/// The definition being checked.
pub(crate) struct Context<'a> {
    pub serial: u32,
    pub name: &'a Name,
    /// The variables on the left, each with its position.
    pub variables: Vec<(&'a str, usize, Span)>,
    /// For an update, the variables of the first definition.
    pub pure_variables: Vec<String>,
    pub is_update: bool,
    pub scatter: Scatter,
    pub placeholder: Option<Placeholder>,
    /// The deferred expressions that it has used.
    pub expanded: FxHashMap<usize, Checked<Operand<'a>>>,
}

/// The `_` on the left of a definition.
pub(crate) struct Placeholder {
    pub span: Span,
    /// The position of its first variable.
    pub first: usize,
    pub names: Vec<String>,
    /// Whether the rank is known, so that it cannot grow.
    pub is_fixed: bool,
}

impl<'a> Checker<'a> {
    pub(crate) fn in_definition<T>(
        &mut self,
        context: Context<'a>,
        action: impl FnOnce(&mut Self) -> T,
    ) -> (T, Context<'a>) {
        self.stack.definitions.push(context);
        let result = self.scoped(|checker| {
            checker.bind_variables();
            action(checker)
        });
        (
            result,
            self.stack
                .definitions
                .pop()
                .expect("the context was pushed above"),
        )
    }

    pub(crate) fn new_context(&mut self, name: &'a Name) -> Context<'a> {
        self.facts.definitions += 1;
        let (serial, expanded) = (self.facts.definitions, FxHashMap::default());
        Context {
            serial,
            name,
            variables: Vec::new(),
            pure_variables: Vec::new(),
            is_update: false,
            scatter: Scatter::default(),
            placeholder: None,
            expanded,
        }
    }

    /// Declares the current definition's variables in the current scope.
    pub(crate) fn bind_variables(&mut self) {
        let Some(context) = self.stack.definitions.last() else {
            return;
        };
        for (name, position, span) in &context.variables {
            let binding = Binding {
                meaning: Meaning::Variable(*position, context.serial),
                span: *span,
                kind: Kind::Variable,
            };
            self.scopes.set(self.scopes.current, name, binding);
        }
    }

    /// What keeps `name` from being a variable. A variable may hide anything that is not a value.
    pub(crate) fn value_named(&self, name: &str) -> Option<&Binding<'a>> {
        self.scopes
            .find(name)
            .filter(|binding| match &binding.meaning {
                Meaning::Known(Ok(operand)) => matches!(
                    operand.value,
                    Value::Literal(_) | Value::Choice(_) | Value::Expr(_) | Value::Domain(_)
                ),
                Meaning::Known(Err(Poison)) => {
                    !matches!(binding.kind, Kind::Func | Kind::Input | Kind::Output)
                }
                Meaning::Variable(..) => false,
                Meaning::Deferred(_) | Meaning::Unset(_) => true,
            })
    }

    pub(crate) fn pure_context(
        &mut self,
        definition: &'a ast::Definition,
        output: Option<&Output<'a>>,
    ) -> Checked<Context<'a>> {
        let mut context = self.new_context(&definition.name);
        let Some(coordinates) = &definition.coordinates else {
            return Ok(context);
        };
        self.check_rank(coordinates.len(), definition.left)?;
        let mut written: Vec<(&'a str, Span)> = Vec::new();
        self.each(
            coordinates.iter().enumerate(),
            |checker, (position, coordinate)| {
                let name = match checker.variable_name(coordinate, definition.operator.is_some())? {
                    Some(name) => name,
                    None => ["_0", "_1", "_2", "_3", "_4", "_5", "_6", "_7"][position],
                };
                if let Some((_, earlier)) = written.iter().find(|(other, _)| *other == name) {
                    return Err(checker.error(RepeatedVariable {
                        at: coordinate.span,
                        earlier: *earlier,
                        name: name.to_owned(),
                    }));
                }
                written.push((name, coordinate.span));
                Ok(())
            },
        )?;
        let named = written.iter().filter(|(name, _)| *name != "_");
        context.variables = named
            .enumerate()
            .map(|(position, (name, span))| (*name, position, *span))
            .collect();
        // Until the count is known, the placeholder's variables are numbered after the others.
        let first = context.variables.len();
        let placeholder = written.iter().find(|(name, _)| *name == "_");
        context.placeholder = placeholder.map(|(_, span)| Placeholder {
            span: *span,
            first,
            names: Vec::new(),
            is_fixed: output.is_some(),
        });
        match (output, &mut context.placeholder) {
            (Some(output), Some(placeholder)) if first <= output.rank => {
                placeholder.names = (first..output.rank).map(implicit_variable).collect()
            }
            (Some(output), _) if first != output.rank => {
                return Err(self.wrong_rank(output, first, definition.left));
            }
            _ => {}
        }
        Ok(context)
    }

    /// The variable that a coordinate on the left introduces. Only `+=` and its like may have none.
    fn variable_name(
        &mut self,
        coordinate: &'a ast::Expr,
        is_update: bool,
    ) -> Checked<Option<&'a str>> {
        let (declared, found) = match coordinate
            .as_name()
            .map(|name| (name, self.value_named(name)))
        {
            Some((name, None)) => return Ok(Some(name)),
            _ if is_update => return Ok(None),
_ if matches!(coordinate.kind, ast::ExprKind::Named(..)) => return Err(self.misplaced(coordinate.span, "a type", "variables are always `i32`; the func's type follows them: `func f(x): u8 = ...`")),
            Some((name, Some(binding))) => {
                (Some(binding.span), format!("`{name}` is {}", binding.kind.describe()))
            }
            None => (None, "this is an expression".to_owned()),
        };
        let renaming = match declared {
            Some(_) => "for a new variable, choose another name; otherwise ",
            None => "",
        };
        Err(self.error(NotVariable {
            renaming,
            at: coordinate.span,
            declared,
            found,
        }))
    }

    pub(crate) fn wrong_rank(&mut self, output: &Output<'a>, found: usize, at: Span) -> Poison {
        let (name, expected) = (output.name.text.clone(), counted(output.rank, "dimension"));
        self.error(DeclaredRank {
            at,
            declared: output.name.span,
            name,
            expected,
            found,
        })
    }

    /// Checks that `roots` use only the current definition's variables, and notes what they read.
    pub(crate) fn seal(&mut self, roots: &[ExprId], own: Option<FuncId>) -> Checked<()> {
        let serial = self.stack.definitions.last().map(|context| context.serial);
        for part in self.parts(roots.iter().copied()) {
            let span = self.pipeline[part].span;
            match self.pipeline[part].kind {
                ExprKind::Variable(_) if Some(self.facts(part).definition) != serial => {
                    return Err(self.error(ForeignVariable { at: span }));
                }
                ExprKind::Read {
                    source: Source::Func(func),
                    ..
                } if Some(func) != own => {
                    self.facts.funcs[func.index()].used_at.get_or_insert(span);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Moves the placeholder's variables to where it was written, and returns that position.
    pub(crate) fn place_implicit(
        &mut self,
        placeholder: &Placeholder,
        variables: &mut Vec<Name>,
        body: &mut Body,
    ) -> usize {
        let place = variables
            .iter()
            .filter(|name| name.span < placeholder.span)
            .count();
        let (explicit, count) = (variables.len(), placeholder.names.len());
        for (offset, text) in placeholder.names.iter().enumerate() {
            let is_taken = variables.iter().any(|name| name.text == *text);
            let text = if is_taken {
                format!("_{offset}")
            } else {
                text.clone()
            };
            variables.insert(
                place + offset,
                Name {
                    text,
                    span: placeholder.span,
                },
            );
        }
        if place < explicit {
            let renumber = |kind: &ExprKind| match *kind {
                ExprKind::Variable(position) if position >= explicit => {
                    Some(ExprKind::Variable(position - explicit + place))
                }
                ExprKind::Variable(position) if position >= place => {
                    Some(ExprKind::Variable(position + count))
                }
                _ => None,
            };
            body.for_each_expr_mut(|root| self.rewrite(std::slice::from_mut(root), renumber));
        }
        place
    }
}
