//! Expands a schedule into plain chains of calls, which `parse` then reads as typed directives.

mod arguments;
mod parse;

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use self::arguments::{Argument, Call};
pub(super) use self::parse::schedule as parse;
use crate::check::diagnostics::DuplicateName;
use crate::check::scope::value::{Operand, Value};
use crate::check::scope::{Kind, Meaning, ScopeId};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::directive::Text;
use crate::pipeline::{ExprId, ExprKind, MAX_RANK, Name, Source, implicit_variable};
use crate::syntax::ast;

/// A schedule that has been expanded.
pub(super) struct Written {
    name: Name,
    chains: Vec<Chain>,
}

impl Written {
    pub(super) fn for_each_expr_mut(&mut self, mut visit: impl FnMut(&mut ExprId)) {
        let calls = self.chains.iter_mut().flat_map(|chain| &mut chain.calls);
        let mut pending: Vec<_> = calls.flat_map(|call| &mut call.arguments).collect();
        while let Some(argument) = pending.pop() {
            match argument {
                Argument::Value { expr, .. } => visit(expr),
                Argument::List(items, _) => pending.extend(items),
                Argument::Name(_) | Argument::Text(_) => {}
            }
        }
    }
}

/// `[let binds =] subject.call(..).call(..)`
#[derive(Clone)]
struct Chain {
    binds: Option<Name>,
    subject: Name,
    calls: Vec<Call>,
}

#[derive(Default)]
pub(super) struct Expansion {
    chains: Vec<Chain>,
    /// The array whose variables each name in the schedule has.
    sources: FxHashMap<String, Source>,
}

impl<'a> Checker<'a> {
    /// Schedules are expanded last, when every func has its name.
    pub(crate) fn note_schedule(&mut self, name: &'a Name, body: &'a [ast::Statement]) {
        let scope = self.scopes.current;
        let Some(instance) = self.stack.instances.last_mut() else {
            return;
        };
        if let Some((earlier, ..)) = instance
            .schedules
            .iter()
            .find(|(other, ..)| other.text == name.text)
        {
            let (earlier, advice) = (earlier.span, "rename one of them".to_owned());
            self.error(DuplicateName {
                at: name.span,
                earlier,
                name: name.text.clone(),
                kind: "a schedule",
                advice,
            });
        } else if matches!(name.text.as_str(), "auto" | "none") {
            self.misplaced(name.span, "this name", "`--schedule auto` and `--schedule none` have meanings of their own: choose another");
        } else {
            instance.schedules.push((name, body, scope));
        }
    }

    pub(super) fn expand_schedule(
        &mut self,
        name: &Name,
        body: &'a [ast::Statement],
        scope: ScopeId,
    ) -> Checked<Written> {
        self.stack.schedule = Some(Expansion::default());
        let outcome = self.within(scope, false, |checker| checker.run(body, false));
        let chains = self.stack.schedule.take().unwrap_or_default().chains;
        outcome.map(|_| Written {
            name: name.clone(),
            chains,
        })
    }

    fn expansion(&mut self) -> &mut Expansion {
        self.stack.schedule.get_or_insert_default()
    }

    /// `receiver.name(arguments)`. Chains among the arguments become statements before this one.
    pub(crate) fn directive(
        &mut self,
        receiver: &'a ast::Expr,
        name: &Name,
        arguments: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Value<'a>> {
        if let Some(class @ ("Var" | "LoopLevel")) = receiver.as_name()
            && self.scopes.find(class).is_none()
        {
            let advice = "write `compute_at(g, outermost)`, `compute_at(g, y)`, `compute_root()` or `compute_inline()`";
            return Err(self.misplaced(span, "a loop level of Halide's", advice));
        }
        let arguments = self.each(arguments, Self::directive_arguments);
        let base = self.eval(receiver)?;
        let last = self.expansion().chains.len().wrapping_sub(1);
        let continues = matches!(base.value, Value::Chain(index) if index == last)
            && matches!(receiver.kind, ast::ExprKind::Call(..));
        if !continues || self.expansion().chains[last].binds.is_some() {
            let subject = Name {
                text: self.path_of(&base)?,
                span: receiver.span,
            };
            self.expansion().chains.push(Chain {
                binds: None,
                subject,
                calls: Vec::new(),
            });
        }
        let index = self.expansion().chains.len() - 1;
        let mut arguments = arguments?.concat();
        let subject = self.expansion().chains[index].subject.text.clone();
        self.translate_implicit(&subject, &mut arguments);
        self.expansion().chains[index].calls.push(Call {
            name: name.clone(),
            arguments,
            span: name.span.join(span.after()),
        });
        Ok(Value::Chain(index))
    }

    /// Turns Halide's `_0`, `_1`... into the names that those variables have here.
    fn translate_implicit(&mut self, subject: &str, arguments: &mut [Argument]) {
        let mut owner = self.expansion().sources.get(subject).copied();
        for argument in arguments {
            match argument {
                Argument::List(items, _) => self.translate_implicit(subject, items),
                Argument::Name(name) => {
                    owner = self.expansion().sources.get(&name.text).copied().or(owner);
                    let offset: Option<usize> = name
                        .text
                        .strip_prefix('_')
                        .and_then(|digits| digits.parse().ok());
                    let Some((source, offset)) = owner.zip(offset) else {
                        continue;
                    };
                    let first = if let Source::Func(func) = source {
                        self.facts.funcs[func.index()].first_implicit
                    } else {
                        0
                    };
                    if let Some(text) = self
                        .variables_of(source)
                        .into_iter()
                        .skip(first)
                        .nth(offset)
                    {
                        name.text = text;
                    }
                }
                Argument::Value { .. } | Argument::Text(..) => {}
            }
        }
    }

    /// The name by which the scheduler knows a func, loop or option.
    pub(crate) fn path_of(&mut self, operand: &Operand<'a>) -> Checked<String> {
        let source = match &operand.value {
            Value::Array(array) => array.source,
            Value::Output(index) => Source::Func(self.facts.outputs[*index].func.ok_or(Poison)??),
            Value::Chain(index) => return Ok(self.chain_name(*index, operand.span)),
            Value::Domain(domain) => return Ok(self.pipeline[*domain].name.text.clone()),
            Value::Word(word, _) => return Ok((*word).to_owned()),
            Value::Path(path) => return Ok(self.only_axis(path).unwrap_or(path).to_owned()),
            Value::Expr(expr) if let ExprKind::Axis(domain, axis) = self.pipeline[*expr].kind => {
                return Ok(self.pipeline[domain].axes[axis].name.text.clone());
            }
            _ => return Err(self.wrong_kind(operand, "a func")),
        };
        let name = self.name_of(source).text.clone();
        self.expansion().sources.insert(name.clone(), source);
        Ok(name)
    }

    /// `r` for `r.x`, where a helper declared `r` with one dimension.
    fn only_axis<'p>(&self, path: &'p str) -> Option<&'p str> {
        let name = path.strip_suffix(".x")?;
        let mut domains = self
            .pipeline
            .domains
            .iter()
            .filter(|domain| domain.name.text == name)
            .peekable();
        (domains.peek().is_some() && domains.all(|domain| domain.axes.len() == 1)).then_some(name)
    }

    /// Makes the statement at `index` bind a name, if it does not yet.
    fn chain_name(&mut self, index: usize, span: Span) -> String {
        let statement = self.expansion().chains[index].clone();
        if let Some(name) = statement.binds {
            return name.text;
        }
        let calls = statement.calls.iter().map(|directive| {
            let arguments: Vec<String> = directive
                .arguments
                .iter()
                .map(|argument| self.argument_text(argument))
                .collect();
            format!(".{}({})", directive.name.text, arguments.join(", "))
        });
        let text = statement.subject.text.clone() + &calls.collect::<String>();
        self.bind_chain(
            index,
            Name {
                text: text.clone(),
                span,
            },
        );
        text
    }

    fn argument_text(&self, argument: &Argument) -> String {
        match argument {
            Argument::Name(name) => name.text.clone(),
            Argument::Value { expr, .. } if let Some(value) = self.as_constant(*expr) => {
                value.to_string()
            }
            _ => "...".to_owned(),
        }
    }

    fn bind_chain(&mut self, index: usize, name: Name) {
        let expansion = self.expansion();
        if let Some(source) = expansion
            .sources
            .get(&expansion.chains[index].subject.text)
            .copied()
        {
            expansion.sources.insert(name.text.clone(), source);
        }
        expansion.chains[index].binds = Some(name);
    }

    /// For `let name = f.in(g)`, hands the name to the scheduler.
    pub(crate) fn name_chain(&mut self, name: &Name, operand: &mut Operand<'a>) {
        if let Value::Chain(index) = operand.value
            && self.expansion().chains[index].binds.is_none()
        {
            self.bind_chain(index, name.clone());
            operand.value = Value::Path(name.text.as_str().into());
        }
    }

    /// What one written argument stands for: a loop level is two names.
    fn directive_arguments(&mut self, written: &'a ast::Expr) -> Checked<Vec<Argument>> {
        let Some(name) = written.to_name() else {
            let operand = self.eval(written)?;
            return self.arguments_for(&operand, 0);
        };
        // A loop may share its name with a helper, a built-in or a `let` of the algorithm.
        let binding = self.scopes.find(&name.text);
        if binding.is_none_or(|binding| {
            matches!(binding.kind, Kind::Helper | Kind::Pipeline)
                || matches!(binding.meaning, Meaning::Deferred(_))
        }) {
            return Ok(vec![Argument::Name(name)]);
        }
        let operand = self.eval(written)?;
        let mut arguments = self.arguments_for(&operand, 0)?;
        if let [Argument::Value { homonym, .. }] = &mut arguments[..]
            && (0..MAX_RANK).any(|dimension| implicit_variable(dimension) == name.text)
        {
            *homonym = Some(name);
        }
        Ok(arguments)
    }

    /// `depth` counts the lists around it. No directive tells apart those within a list of lists.
    fn arguments_for(&mut self, operand: &Operand<'a>, depth: usize) -> Checked<Vec<Argument>> {
        let span = operand.span;
        self.spend(1, span)?;
        let argument =
            match &operand.value {
                Value::Level(names) => {
                    return Ok(names
                        .iter()
                        .map(|text| {
                            Argument::Name(Name {
                                text: text.clone(),
                                span,
                            })
                        })
                        .collect());
                }
                Value::List(items) | Value::Tuple(items) => {
                    let items = stack::grow(|| {
                        self.each(items.iter(), |checker, item| {
                            checker.arguments_for(item, depth + 1)
                        })
                    })?;
                    if depth >= 2 {
                        return Ok(items.concat());
                    }
                    Argument::List(items.concat(), span)
                }
                Value::Range(_) => return Err(self.misplaced(
                    span,
                    "a range",
                    "as in Halide, a directive takes a start and a size: `f.bound(x, 0, width)`",
                )),
                Value::Text(text) => Argument::Text(Text {
                    value: (*text).to_owned(),
                    span,
                }),
                Value::Expr(expr) if matches!(self.pipeline[*expr].kind, ExprKind::Axis(..)) => {
                    Argument::Name(Name {
                        text: self.path_of(operand)?,
                        span,
                    })
                }
                Value::Expr(_) | Value::Literal(_) | Value::Choice(_) => {
                    let value = self.typed(operand)?;
                    let expr = self.uniform(value, "a directive's argument")?;
                    Argument::Value {
                        expr: self.used_at(expr, span),
                        origin: operand.origin.map(|origin| origin.span),
                        homonym: None,
                    }
                }
                _ => Argument::Name(Name {
                    text: self.path_of(operand)?,
                    span,
                }),
            };
        Ok(vec![argument])
    }
}
