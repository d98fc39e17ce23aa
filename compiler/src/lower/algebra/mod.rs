//! The expressions that lowering works with, and their simplifier.
//!
//! Nodes are interned, so equal expressions are one handle and sharing needs no `let`. Each
//! constructor simplifies, and each node knows its constant range and its free variables.
//!
//! Coordinates, bounds and addresses have the type [`Type::Index`]: mathematical integers, kept
//! as linear sums. Everything else wraps or rounds as the language says.

mod comparison;
mod implication;
mod index;
mod interval;
mod machine;
mod print;
mod prove;
mod range;
mod related;
mod rewrite;
#[cfg(test)]
mod tests;
mod value;

use std::hash::BuildHasher;
use std::rc::Rc;

pub(crate) use interval::{Interval, Intervals, LARGEST_USEFUL_LIMIT};
pub(crate) use print::{Names, Printer};

pub(crate) use rewrite::{Rewrite, Substitution};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::pipeline::{BinaryOp, ExternId, MathFn, Scalar, ScalarType, Source, UnaryOp};
pub(crate) use crate::range::Range;

pub(crate) type Linear = crate::range::Linear<Expr>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Expr(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(u32);

/// A flat array: a caller's buffer, or the storage of one element of a func.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MemoryId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Index,
    Value(ScalarType),
}

pub(crate) const BOOL: Type = Type::Value(ScalarType::Bool);
pub(crate) const I32: Type = Type::Value(ScalarType::I32);

impl Type {
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Value(ty) if ty.is_float())
    }

    /// The type that holds it in a scalar register.
    pub(crate) fn scalar(self) -> ScalarType {
        match self {
            Self::Index => ScalarType::I64,
            Self::Value(ty) => ty,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// `constant + Σ coefficient · operand`, where no operand is a sum. Index constants too.
    Sum {
        coefficients: SmallVec<[i64; 2]>,
        constant: i64,
    },
    Constant(Scalar),
    Variable(Var),
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// `index >= 0`.
    NotNegative,
    /// `index == 0`.
    IsZero,
    /// Its operand, which holds away from the edges of the loops.
    Likely,
    Select,
    /// Of a condition, an exact value and a quicker one, which will do unless the condition holds.
    /// Only then is the exact one computed.
    Shortcut,
    /// An index is only cast to `i64`, or to `i32` where it is known to fit.
    Cast,
    Reinterpret,
    Math(MathFn),
    Machine(MachineOp),
    /// An element at coordinates, until its storage is known.
    Read(Source, usize),
    /// An element at an offset.
    Load(MemoryId),
    /// Where the first element is, as an index.
    Address(MemoryId),
    /// Of a condition and then the arguments. Where the condition is false, 0 with no call.
    Call(ExternId),
    /// Of a condition, a value and what to show: the value, after this check.
    Require(usize),
    /// Of a condition, a value and what to show: the value, after printing by this template.
    Print(Rc<[u8]>),
    /// Its operand, a float whose last operation `fast_math` must leave as it is.
    Strict,
    /// A loop from the first operand to the second. The accumulators' initial values follow,
    /// then their next values. Only [`Op::Result`] uses it.
    Fold {
        counter: Var,
        accumulators: Rc<[Var]>,
    },
    Result(usize),
}

impl Op {
    /// Whether it must happen even where nothing uses its value.
    pub(crate) fn is_effect(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Require(_) | Self::Print(_))
    }
}

/// Operations that are defined only on operands made safe for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MachineOp {
    UnsignedQuotient,
    TruncatedQuotient,
    /// By a positive constant.
    FlooredQuotient,
    ShiftLeft,
    ShiftRight,
    LowBits,
    /// Truncates a float that is within the integer type's range.
    FloatToInteger,
}

type Operands = SmallVec<[Expr; 3]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub op: Op,
    pub ty: Type,
    pub operands: Operands,
}

struct Facts {
    range: Range,
    /// The local variables that it depends on, sorted.
    free: Rc<[Var]>,
    /// Whether it reads memory, loops or has an effect, and so must stay in its statement.
    pinned: bool,
    /// Whether it calls extern code or can fail a check.
    has_effect: bool,
}

struct Variable {
    name: String,
    ty: Type,
    range: Range,
    binder: Binder,
}

#[derive(Clone, Copy, PartialEq)]
enum Binder {
    /// The caller, for the whole run.
    Caller,
    /// A loop or a call.
    Statement,
    /// A fold, as its counter over this interval.
    Fold(Interval),
    /// A fold, as one of its accumulators.
    Accumulator,
}

/// The store of expressions.
pub(crate) struct Algebra {
    nodes: Vec<(Node, Facts)>,
    /// By the hash of the node, or by the first free number after that.
    interned: FxHashMap<u64, Expr>,
    variables: Vec<Variable>,
    no_variables: Rc<[Var]>,
    /// What is known about the values that a `Read` or `Load` gives.
    stored_ranges: FxHashMap<Op, Range>,
    /// The definitions of what a `Read` gives, until their limits are asked for.
    stored_values: FxHashMap<Op, Vec<Expr>>,
    stored_limits: FxHashMap<Op, interval::Limits>,
    fast_math: bool,
}

impl std::ops::Index<Expr> for Algebra {
    type Output = Node;
    fn index(&self, expr: Expr) -> &Node {
        &self.nodes[expr.0 as usize].0
    }
}

impl Algebra {
    pub(crate) fn new(fast_math: bool) -> Self {
        Self {
            nodes: Vec::new(),
            interned: FxHashMap::default(),
            variables: Vec::new(),
            no_variables: Rc::new([]),
            stored_ranges: FxHashMap::default(),
            stored_values: FxHashMap::default(),
            stored_limits: FxHashMap::default(),
            fast_math,
        }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// A variable that is fixed for the whole run.
    pub(crate) fn new_argument(&mut self, name: &str, ty: Type, range: Range) -> Var {
        self.add_variable(name, ty, range, Binder::Caller)
    }

    /// A variable that a loop or a call binds. Simplification relies on `range`.
    pub(crate) fn new_local(&mut self, name: &str, ty: Type, range: Range) -> Var {
        self.add_variable(name, ty, range, Binder::Statement)
    }

    /// A counter that takes values from `first` to `last`.
    pub(crate) fn new_counter(&mut self, name: &str, first: Expr, last: Expr) -> Var {
        let least = self.least(first);
        let greatest = self.greatest(last).max(least);
        self.new_local(name, Type::Index, Range::Integer(least, greatest))
    }

    pub(crate) fn new_fold_counter(&mut self, name: &str, range: Interval) -> Var {
        let counter = self.new_counter(name, range.first, range.last);
        self.variables[counter.0 as usize].binder = Binder::Fold(range);
        counter
    }

    /// `range` holds its first value and every later one.
    pub(crate) fn new_accumulator(&mut self, ty: Type, range: Range) -> Var {
        self.add_variable("accumulator", ty, range, Binder::Accumulator)
    }

    fn add_variable(&mut self, name: &str, ty: Type, range: Range, binder: Binder) -> Var {
        self.variables.push(Variable {
            name: name.to_owned(),
            ty,
            range,
            binder,
        });
        Var(self.variables.len() as u32 - 1)
    }

    fn binder(&self, var: Var) -> Binder {
        self.variables[var.0 as usize].binder
    }

    /// What `var` runs over, if it is the counter of a fold.
    pub(crate) fn fold_range(&self, var: Var) -> Option<Interval> {
        match self.binder(var) {
            Binder::Fold(range) => Some(range),
            _ => None,
        }
    }

    pub(crate) fn name(&self, var: Var) -> &str {
        &self.variables[var.0 as usize].name
    }

    pub(crate) fn variable(&mut self, var: Var) -> Expr {
        self.intern(Op::Variable(var), self.variables[var.0 as usize].ty, &[])
    }

    /// Promises that every value read by `access` is in `range`.
    pub(crate) fn set_stored_range(&mut self, access: Op, range: Range) {
        self.stored_ranges.insert(access, range);
    }

    /// Promises that every value read by `access` is one that some of `values` takes.
    pub(crate) fn set_stored_values(&mut self, access: Op, values: Vec<Expr>) {
        self.stored_values.insert(access, values);
    }

    /// Every node of `roots`, once each.
    pub(crate) fn nodes_of(&self, roots: &[Expr]) -> Vec<Expr> {
        let mut seen = FxHashSet::default();
        let mut all: Vec<_> = roots
            .iter()
            .copied()
            .filter(|&root| seen.insert(root))
            .collect();
        let mut next = 0;
        while let Some(&expr) = all.get(next) {
            all.extend(
                self[expr]
                    .operands
                    .iter()
                    .filter(|&&operand| seen.insert(operand)),
            );
            next += 1;
        }
        all
    }

    pub(crate) fn ty(&self, expr: Expr) -> Type {
        self[expr].ty
    }

    pub(crate) fn range(&self, expr: Expr) -> Range {
        self.facts(expr).range
    }

    pub(crate) fn free(&self, expr: Expr) -> &[Var] {
        &self.facts(expr).free
    }

    pub(crate) fn depends_on(&self, expr: Expr, var: Var) -> bool {
        self.free(expr).binary_search(&var).is_ok()
    }

    pub(crate) fn is_pinned(&self, expr: Expr) -> bool {
        self.facts(expr).pinned
    }

    pub(crate) fn has_effect(&self, expr: Expr) -> bool {
        self.facts(expr).has_effect
    }

    fn facts(&self, expr: Expr) -> &Facts {
        &self.nodes[expr.0 as usize].1
    }

    /// The simplest form of `op` applied to `operands`.
    pub(crate) fn make(&mut self, op: Op, ty: Type, operands: &[Expr]) -> Expr {
        match (op, operands) {
            (
                Op::Sum {
                    coefficients,
                    constant,
                },
                _,
            ) => {
                let mut sum = Linear::constant(constant);
                for (&operand, coefficient) in operands.iter().zip(coefficients) {
                    sum.add_scaled(&self.linear(operand), coefficient);
                }
                self.sum(&sum)
            }
            (Op::Unary(op), &[a]) => self.unary(op, a),
            (Op::Binary(op), &[a, b]) => self.binary(op, a, b),
            (Op::NotNegative, &[a]) => self.not_negative(a),
            (Op::IsZero, &[a]) => self.is_zero(a),
            (Op::Likely, &[a]) if self.as_bool(a).is_some() => a,
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            // Its branch stays where it is emitted, so only a pinned value may have one.
            (Op::Shortcut, &[_, exact, _]) if !self.is_pinned(exact) => exact,
            (Op::Cast, &[a]) => self.cast(ty, a),
            (Op::Math(function), _) => self.math(function, ty, operands),
            (Op::Require(_), &[condition, value, ..]) if self.as_bool(condition) == Some(true) => {
                value
            }
            (Op::Print(_), &[condition, value, ..]) if self.as_bool(condition) == Some(false) => {
                value
            }
            (Op::Call(_), &[condition, ..]) if self.as_bool(condition) == Some(false) => {
                self.integer(ty, 0)
            }
            (op, _) => self.intern(op, ty, operands),
        }
    }

    /// The node as it is, or the constant that its range leaves.
    fn intern(&mut self, op: Op, ty: Type, operands: &[Expr]) -> Expr {
        let hash = FxBuildHasher.hash_one((&op, ty, operands));
        let is_same =
            |node: &Node| node.operands[..] == *operands && node.ty == ty && node.op == op;
        self.look_up(hash, is_same).unwrap_or_else(|key| {
            let operands = Operands::from_slice(operands);
            self.add_node(key, Node { op, ty, operands })
        })
    }

    /// The expression, or else the key that it would get.
    fn look_up(&self, mut key: u64, is_same: impl Fn(&Node) -> bool) -> Result<Expr, u64> {
        while let Some(&known) = self.interned.get(&key) {
            if is_same(&self[known]) {
                return Ok(known);
            }
            key = key.wrapping_add(1);
        }
        Err(key)
    }

    fn add_node(&mut self, key: u64, node: Node) -> Expr {
        let operands = &node.operands;
        let range = self.infer_range(&node);
        let has_effect =
            node.op.is_effect() || operands.iter().any(|&operand| self.has_effect(operand));
        let pinned = match node.op {
            Op::Read(..) | Op::Load(_) | Op::Address(_) | Op::Fold { .. } => true,
            Op::Variable(var) => self.binder(var) == Binder::Accumulator,
            _ => has_effect || operands.iter().any(|&operand| self.is_pinned(operand)),
        };
        let is_literal = operands.is_empty() && !matches!(node.op, Op::Variable(_));
        if let Range::Integer(least, greatest) = range
            && least == greatest
            && !pinned
            && !is_literal
        {
            return self.integer(node.ty, least);
        }
        let free = self.infer_free(&node);
        let expr = Expr(self.nodes.len() as u32);
        self.nodes.push((
            node,
            Facts {
                range,
                free,
                pinned,
                has_effect,
            },
        ));
        self.interned.insert(key, expr);
        expr
    }

    fn infer_free(&self, node: &Node) -> Rc<[Var]> {
        let mut free = match node.op {
            Op::Variable(var) if self.binder(var) != Binder::Caller => return Rc::new([var]),
            _ => self.no_variables.clone(),
        };
        for &operand in &node.operands {
            free = union(free, &self.facts(operand).free);
        }
        match &node.op {
            Op::Fold {
                counter,
                accumulators,
            } => free
                .iter()
                .copied()
                .filter(|var| var != counter && !accumulators.contains(var))
                .collect(),
            _ => free,
        }
    }
}

/// Reuses a set that holds the other, which is the usual case.
fn union(a: Rc<[Var]>, b: &Rc<[Var]>) -> Rc<[Var]> {
    let holds = |all: &[Var], some: &[Var]| some.iter().all(|var| all.binary_search(var).is_ok());
    if Rc::ptr_eq(&a, b) || holds(&a, b) {
        return a;
    }
    if holds(b, &a) {
        return b.clone();
    }
    let mut both = [&a[..], &b[..]].concat();
    both.sort_unstable();
    both.dedup();
    both.into()
}
