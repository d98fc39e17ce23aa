//! The syntax tree. One grammar serves files, pipelines, helpers and schedules; the checker says
//! what may stand where.

use sylvite_verifier::diag::Span;
use sylvite_verifier::stack;

use crate::pipeline::Name;

#[derive(Debug)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Import(Import),
    Pipeline(Pipeline),
    Helper(Helper),
    ExternFunction {
        name: Name,
        parameters: Vec<Expr>,
        result: Expr,
    },
    Buffer(Buffer),
    Param(Setting),
    Const(Setting),
    Domain {
        name: Name,
        ranges: Expr,
    },
    Let {
        pattern: Pattern,
        ty: Option<Expr>,
        value: Expr,
    },
    Definition(Definition),
    Require(Vec<Expr>),
    FastMath,
    For {
        pattern: Pattern,
        sequence: Expr,
        body: Vec<Statement>,
    },
    Schedule {
        name: Name,
        body: Vec<Statement>,
    },
    Expr(Expr),
    /// Text that did not parse. It may have declared any of the names that it mentions.
    Broken(Vec<String>),
}

#[derive(Debug)]
pub(crate) struct Import {
    /// Empty for everything in the file.
    pub names: Vec<Name>,
    pub path: Name,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub name: Name,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) struct Helper {
    pub name: Name,
    pub function: Function,
}

/// The parameters and body of a helper or a closure.
#[derive(Debug)]
pub(crate) struct Function {
    pub parameters: Vec<(Name, Option<Expr>)>,
    pub result: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug)]
pub(crate) struct Buffer {
    pub is_output: bool,
    pub name: Name,
    pub element: Expr,
    pub dimensions: Vec<Dimension>,
    pub dense: Option<Span>,
    pub alignment: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct Dimension {
    pub extent: Expr,
    pub stride: Option<Expr>,
    pub estimate: Option<Expr>,
}

/// A `param` or a `const`.
#[derive(Debug)]
pub(crate) struct Setting {
    pub name: Name,
    pub ty: Option<Expr>,
    pub default: Option<Expr>,
    pub range: Option<Expr>,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    Name(Name),
    Tuple(Vec<Name>, Span),
}

/// `[extern] [func] name[indices](coordinates): ty op= value`
#[derive(Debug)]
pub(crate) struct Definition {
    pub is_extern: bool,
    /// Whether it starts with `func`.
    pub declares: bool,
    pub name: Name,
    pub indices: Vec<Expr>,
    pub coordinates: Option<Vec<Expr>>,
    /// From the name to the closing parenthesis.
    pub left: Span,
    pub ty: Option<Expr>,
    pub operator: Option<(Operator, Span)>,
    pub value: Expr,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Integer(i128),
    Float(f64),
    Bool(bool),
    Text(String),
    Name(String),
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    Prefix(Prefix, Box<Expr>),
    Binary {
        operator: Operator,
        at: Span,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    Call(Box<Expr>, Vec<Expr>),
    /// An argument `name: value`.
    Named(Name, Box<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    Field(Box<Expr>, Name),
    Closure(Box<Function>),
    Block(Vec<Statement>),
    /// The branches are blocks, or `otherwise` is another `If`.
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Comprehension(Box<Expr>, Vec<Clause>),
    Where(Box<Expr>, Box<Expr>),
}

#[derive(Debug)]
pub(crate) enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefix {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

impl Operator {
    /// Each operator with its quoted spelling and how tightly it binds, in the order of the variants.
    const TABLE: [(Self, &'static str, u8); 18] = [
        (Self::Multiply, "`*`", 9),
        (Self::Divide, "`/`", 9),
        (Self::Remainder, "`%`", 9),
        (Self::Add, "`+`", 8),
        (Self::Subtract, "`-`", 8),
        (Self::ShiftLeft, "`<<`", 7),
        (Self::ShiftRight, "`>>`", 7),
        (Self::BitAnd, "`&`", 6),
        (Self::BitXor, "`^`", 5),
        (Self::BitOr, "`|`", 4),
        (Self::Equal, "`==`", 3),
        (Self::NotEqual, "`!=`", 3),
        (Self::Less, "`<`", 3),
        (Self::LessOrEqual, "`<=`", 3),
        (Self::Greater, "`>`", 3),
        (Self::GreaterOrEqual, "`>=`", 3),
        (Self::And, "`&&`", 2),
        (Self::Or, "`||`", 1),
    ];

    pub(super) fn from_spelling(spelling: &str) -> Option<Self> {
        Self::TABLE
            .iter()
            .find(|row| row.0.spelling() == spelling)
            .map(|row| row.0)
    }

    pub(crate) fn spelling(self) -> &'static str {
        let quoted = self.quoted();
        &quoted[1..quoted.len() - 1]
    }

    /// As a message shows it.
    pub(crate) fn quoted(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub(super) fn precedence(self) -> u8 {
        Self::TABLE[self as usize].2
    }

    pub(crate) fn is_comparison(self) -> bool {
        self.precedence() == Self::Equal.precedence()
    }
}

impl Import {
    /// Whether it brings in `name`, if the file has it.
    pub(crate) fn brings(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|wanted| wanted.text == name)
    }
}

/// A tree may be too deep to drop on any one stack.
impl Drop for Expr {
    fn drop(&mut self) {
        let kind = self.take_kind();
        stack::grow(|| drop(kind));
    }
}

impl Statement {
    /// The names that it declares or defines, leaving out those of the blocks inside it.
    pub(crate) fn declared_names(&self) -> &[Name] {
        match &self.kind {
            StatementKind::Definition(Definition { name, .. })
            | StatementKind::Buffer(Buffer { name, .. })
            | StatementKind::Helper(Helper { name, .. })
            | StatementKind::Param(Setting { name, .. })
            | StatementKind::Const(Setting { name, .. })
            | StatementKind::Domain { name, .. }
            | StatementKind::ExternFunction { name, .. } => std::slice::from_ref(name),
            StatementKind::Let { pattern, .. } => pattern.names(),
            _ => &[],
        }
    }
}

impl Pattern {
    pub(crate) fn names(&self) -> &[Name] {
        match self {
            Self::Name(name) => std::slice::from_ref(name),
            Self::Tuple(names, _) => names,
        }
    }
}

impl Expr {
    pub(super) fn take(&mut self) -> Self {
        Self {
            kind: self.take_kind(),
            span: self.span,
        }
    }

    pub(super) fn take_kind(&mut self) -> ExprKind {
        std::mem::replace(&mut self.kind, ExprKind::Bool(false))
    }

    pub(crate) fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub(crate) fn to_name(&self) -> Option<Name> {
        self.as_name().map(|text| Name {
            text: text.to_owned(),
            span: self.span,
        })
    }

    pub(crate) fn is_placeholder(&self) -> bool {
        self.as_name() == Some("_")
    }

    /// The expression and its `where` condition, if it has one.
    pub(crate) fn split_where(&self) -> (&Expr, Option<&Expr>) {
        match &self.kind {
            ExprKind::Where(value, condition) => (value, Some(condition)),
            _ => (self, None),
        }
    }

    /// Visits each use of a name that the expression does not bind itself.
    pub(crate) fn for_each_free_name<'a>(&'a self, visit: &mut dyn FnMut(&'a str, Span)) {
        FreeNames {
            bound: Vec::new(),
            visit,
        }
        .expr(self);
    }
}

struct FreeNames<'a, 'v> {
    bound: Vec<&'a str>,
    visit: &'v mut dyn FnMut(&'a str, Span),
}

impl<'a> FreeNames<'a, '_> {
    fn all(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn bind(&mut self, names: impl IntoIterator<Item = &'a Name>) {
        self.bound
            .extend(names.into_iter().map(|name| name.text.as_str()));
    }

    fn expr(&mut self, expr: &'a Expr) {
        let outer = self.bound.len();
        stack::grow(|| self.parts(expr));
        self.bound.truncate(outer);
    }

    fn parts(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Integer(_) | ExprKind::Float(_) | ExprKind::Bool(_) | ExprKind::Text(_) => {}
            ExprKind::Name(name) if self.bound.contains(&name.as_str()) => {}
            ExprKind::Name(name) => (self.visit)(name, expr.span),
            ExprKind::Tuple(items) | ExprKind::List(items) => self.all(items),
            ExprKind::Prefix(_, inner) | ExprKind::Named(_, inner) | ExprKind::Field(inner, _) => {
                self.expr(inner)
            }
            ExprKind::Binary { left, right, .. } | ExprKind::Where(left, right) => {
                self.all([&**left, right])
            }
            ExprKind::Range { start, end, .. } => {
                self.all(start.iter().chain(end).map(|end| &**end))
            }
            ExprKind::Call(base, items) | ExprKind::Index(base, items) => {
                self.all(std::iter::once(&**base).chain(items));
            }
            ExprKind::Closure(function) => {
                self.bind(function.parameters.iter().map(|(name, _)| name));
                self.expr(&function.body);
            }
            ExprKind::Block(statements) => statements
                .iter()
                .for_each(|statement| self.statement(statement)),
            ExprKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.all([&**condition, then].into_iter().chain(otherwise.as_deref()));
            }
            ExprKind::Comprehension(item, clauses) => {
                for clause in clauses {
                    let (Clause::For(_, inner) | Clause::If(inner)) = clause;
                    self.expr(inner);
                    if let Clause::For(pattern, _) = clause {
                        self.bind(pattern.names());
                    }
                }
                self.expr(item);
            }
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::Let { pattern, value, .. } => {
                self.expr(value);
                self.bind(pattern.names());
            }
            StatementKind::Domain { name, .. }
            | StatementKind::Definition(Definition { name, .. }) => {
                self.bind([name]);
            }
            StatementKind::Expr(expr) => self.expr(expr),
            _ => {}
        }
    }
}
