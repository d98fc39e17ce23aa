//! What an expression can stand for at compile time.

use std::ops::Deref;
use std::rc::Rc;

use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use super::ScopeId;
use crate::check::diagnostics::WrongKind;
use crate::check::expr::builtins::Builtin;
use crate::check::{Checker, Poison};
use crate::pipeline::{DomainId, ExprId, ExternId, Name, ScalarType, Source};
use crate::suggest::counted;
use crate::syntax::ast;

/// A value, and the place where it is used.
#[derive(Clone)]
pub(crate) struct Operand<'a> {
    pub value: Value<'a>,
    pub span: Span,
    /// The `const` that it was computed from.
    pub origin: Option<&'a Name>,
}

#[derive(Clone)]
pub(crate) enum Value<'a> {
    /// The value of a block that ends in a statement.
    Nothing,
    /// A number that has no type yet.
    Literal(Literal),
    /// A run-time choice among literals, which has no type yet either.
    Choice(Inner<Choice<'a>>),
    /// `undef` with no type.
    Undef,
    Expr(ExprId),
    Text(&'a str),
    Type(ScalarType),
    Tuple(Inner<[Operand<'a>]>),
    List(Inner<[Operand<'a>]>),
    Range(Inner<Range<'a>>),
    /// `value where condition`
    Filtered(Inner<(Operand<'a>, ExprId)>),
    Placeholder,
    Array(Array),
    /// An output, which becomes an array when it is defined.
    Output(usize),
    /// An indexed func, and the indices given so far.
    Family(usize, Vec<i128>),
    Domain(DomainId),
    Function(&'a ast::Function, ScopeId),
    Pipeline(&'a ast::Pipeline, ScopeId),
    Extern(ExternId),
    Builtin(&'static Builtin),
    /// A choice of an enumeration, with the constant that holds it.
    Word(&'a str, Option<&'a ast::Setting>),
    /// `root`, `inline`, or a func and one of its loops.
    Level(Rc<[String]>),
    /// In a schedule, a name that the scheduler looks up.
    Path(Rc<str>),
    /// In a schedule, the result of the statement at this position.
    Chain(usize),
}

#[derive(Clone, Copy)]
pub(crate) enum Literal {
    Integer(i128, Derivation),
    Float(f64),
}

/// Where an integer literal came from, which decides what it means not to fit.
#[derive(Clone, Copy)]
pub(crate) enum Derivation {
    Written,
    /// `~n`, which has as many leading ones as the type needs.
    Complement,
    Computed {
        left: i128,
        operator: ast::Operator,
        right: i128,
        at: Span,
    },
}

pub(crate) struct Choice<'a> {
    pub condition: ExprId,
    pub then: Operand<'a>,
    pub otherwise: Operand<'a>,
    pub is_float: bool,
    pub depth: usize,
}

pub(crate) struct Range<'a> {
    pub start: Option<Operand<'a>>,
    pub end: Option<Operand<'a>>,
    pub inclusive: bool,
}

#[derive(Clone)]
pub(crate) struct Array {
    pub source: Source,
    /// The extents of an input or output.
    pub shape: Option<Rc<[ExprId]>>,
}

/// A value within another. They can nest too deeply to drop on any one stack.
pub(crate) struct Inner<T: ?Sized>(Option<Rc<T>>);

impl<T> Inner<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Some(Rc::new(value)))
    }
}

impl<T> FromIterator<T> for Inner<[T]> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(Some(items.into_iter().collect()))
    }
}

impl<T> From<Vec<T>> for Inner<[T]> {
    fn from(items: Vec<T>) -> Self {
        Self(Some(items.into()))
    }
}

impl<T: ?Sized> Clone for Inner<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> Deref for Inner<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl<T: ?Sized> Drop for Inner<T> {
    fn drop(&mut self) {
        stack::grow(|| self.0 = None);
    }
}

impl Literal {
    pub(crate) fn as_float(self) -> f64 {
        match self {
            Self::Integer(value, _) => value as f64,
            Self::Float(value) => value,
        }
    }
}

impl<'a> Value<'a> {
    pub(crate) fn integer(value: i128) -> Self {
        Self::Literal(Literal::Integer(value, Derivation::Written))
    }

    pub(crate) fn float(value: f64) -> Self {
        Self::Literal(Literal::Float(value))
    }

    pub(crate) fn at(self, span: Span) -> Operand<'a> {
        Operand {
            value: self,
            span,
            origin: None,
        }
    }

    /// One value, or a tuple of several.
    pub(crate) fn of_elements(elements: &[ExprId], span: Span) -> Self {
        match elements {
            [only] => Self::Expr(*only),
            _ => Self::Tuple(
                elements
                    .iter()
                    .map(|element| Self::Expr(*element).at(span))
                    .collect(),
            ),
        }
    }

    pub(crate) fn is_untyped(&self) -> bool {
        matches!(self, Self::Literal(_) | Self::Choice(_) | Self::Undef)
    }

    pub(crate) fn is_untyped_float(&self) -> bool {
        matches!(self, Self::Literal(Literal::Float(_)))
            || matches!(self, Self::Choice(choice) if choice.is_float)
    }
}

impl<'a> Operand<'a> {
    /// The elements of a tuple, or the one value that is not a tuple.
    pub(crate) fn elements(&self) -> &[Operand<'a>] {
        match &self.value {
            Value::Tuple(elements) => elements,
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn literal(&self) -> Option<Literal> {
        match self.value {
            Value::Literal(literal) => Some(literal),
            _ => None,
        }
    }
}

impl<'a> Checker<'a> {
    pub(crate) fn describe(&self, value: &Value<'a>) -> String {
        match value {
            Value::Nothing => "a block with no value".to_owned(),
            Value::Literal(_) | Value::Choice(_) if value.is_untyped_float() => {
                "a float".to_owned()
            }
            Value::Literal(_) | Value::Choice(_) => "an integer".to_owned(),
            Value::Undef => "`undef`".to_owned(),
            Value::Expr(expr) => format!("a value of type `{}`", self.ty(*expr)),
            Value::Text(_) => "a string".to_owned(),
            Value::Type(ty) => format!("the type `{ty}`"),
            Value::Tuple(items) => format!("a tuple of {}", counted(items.len(), "value")),
            Value::List(items) => format!("a list of {}", counted(items.len(), "value")),
            Value::Range(_) => "a range".to_owned(),
            Value::Filtered(_) => "a value with a `where`".to_owned(),
            Value::Placeholder => "the placeholder `_`".to_owned(),
            Value::Array(Array {
                source: source @ Source::Input(_),
                ..
            }) => {
                format!("the input `{}`", self.name_of(*source).text)
            }
            Value::Array(array) => format!("the func `{}`", self.name_of(array.source).text),
            Value::Output(output) => {
                format!("the output `{}`", self.facts.outputs[*output].name.text)
            }
            Value::Family(family, _) => format!(
                "the indexed func `{}`",
                self.facts.families[*family].name.text
            ),
            Value::Domain(domain) => format!("the domain `{}`", self.pipeline[*domain].name.text),
            Value::Function(..) => "a helper".to_owned(),
            Value::Pipeline(pipeline, _) => format!("the pipeline `{}`", pipeline.name.text),
            Value::Extern(_) => "an extern function".to_owned(),
            Value::Builtin(builtin) => format!("the built-in `{}`", builtin.name()),
            Value::Word(word, _) => format!("the choice `{word}`"),
            Value::Level(_) => "a loop level".to_owned(),
            Value::Path(path) => format!("the name `{path}`"),
            Value::Chain(_) => "a directive".to_owned(),
        }
    }

    pub(crate) fn wrong_kind(&mut self, operand: &Operand<'a>, wanted: &str) -> Poison {
        if let Value::Path(path) = &operand.value {
            return self.misplaced_loop(path, operand.span);
        }
        let advice = match &operand.value {
            Value::Array(array) => {
                format!("read it at a point: `{}`", self.signature_of(array.source))
            }
            Value::Tuple(_) => {
                "pick an element with `[0]`, or take it apart with `let (a, b) = ...`".to_owned()
            }
            Value::List(_) | Value::Family(..) => "pick one with `[index]`".to_owned(),
            Value::Range(_) => {
                "to reduce over a range, name it first: `domain r = 0..8`".to_owned()
            }
            Value::Filtered(_) => {
                "`where` belongs to a domain, an update or a reduction".to_owned()
            }
            Value::Nothing => {
                "end the block with an expression, and give each `if` an `else`".to_owned()
            }
            Value::Builtin(builtin) => format!("call it: `{}`", builtin.usage),
            _ => String::new(),
        };
        let found = self.describe(&operand.value);
        self.error(WrongKind {
            at: operand.span,
            wanted: wanted.to_owned(),
            found,
            advice,
        })
    }
}
