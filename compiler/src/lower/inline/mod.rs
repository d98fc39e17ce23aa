//! Substitutes every inlined func into its callers, and records what each stage reads.
//!
//! Afterwards an expression reads only inputs and stored funcs, at coordinates that are indices.
//! Every extern call and `require` in it carries the `where` conditions that protect it.
//!
//! ```text
//! func g(x) = a(x) * 2
//! out(x) = g(x) + g(x + 1)           out(x) = a(x) * 2 + a(x + 1) * 2,  reading a(x), a(x + 1)
//! ```

mod coordinate;
mod filter;
mod fold;
mod growth;
mod guard;
mod in_place;
mod reduce;
mod stage;

use rustc_hash::FxHashMap;
use sylvite_verifier::diag::Span;
use sylvite_verifier::stack::grow;

use self::filter::Filter;
use super::abi::AbiArgument;
use super::algebra::{Expr, I32, Interval, Node, Op, Type, Var};
use super::context::Context;
use crate::abi::{failures, print};
use crate::pipeline::{DomainId, ExprId, ExprKind, FuncId, MathFn, ScalarType, Source};

pub(super) use self::filter::Margin;
pub(super) use self::stage::{Stage, StageBody, Stages, inline};

/// Past this many steps for one stage, inlining is taken to be exponential.
const MOST_STEPS: usize = 400_000;

/// A read or write of stored values.
#[derive(Clone)]
pub(super) struct Access {
    pub source: Source,
    pub coordinates: Vec<Expr>,
    /// The same before a `where` clamped them. They are equal at every point that counts.
    pub unfiltered: Vec<Expr>,
    /// The coordinates as the user wrote them.
    pub written: Vec<ExprId>,
    /// False if a reduction around it has no points.
    pub happens: Expr,
    pub span: Span,
}

/// An index that stands for an `i32`, which is right only if it fits one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Obligation {
    pub value: Expr,
    pub happens: Expr,
    pub span: Span,
}

/// What a GPU language may lack.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::lower) enum Demand {
    Wide(ScalarType),
    Function(MathFn),
    Atomic,
}

impl Demand {
    pub(in crate::lower) fn of(node: &Node) -> Option<Self> {
        match (&node.op, node.ty) {
            (Op::Constant(_), _) => None,
            (&Op::Math(function), _) => Some(Self::Function(function)),
            (_, Type::Value(ty)) => (ty.bits() == 64).then_some(Self::Wide(ty)),
            (_, Type::Index) => None,
        }
    }
}

/// The meaning of the variables in one definition, at one point.
#[derive(Default)]
struct Frame {
    variables: Vec<Expr>,
    axes: Vec<(DomainId, Vec<Expr>)>,
    /// In an update that is computed in place: its func, and the elements so far.
    updated: Option<(FuncId, Vec<Expr>)>,
    /// Within `strict_float`.
    is_strict: bool,
    done: FxHashMap<ExprId, Expr>,
}

struct Inliner<'l, 'a> {
    cx: &'l mut Context<'a>,
    /// What is known of the stages before this one. Without it, every stored func is loaded.
    earlier: Option<&'l Stages>,
    accesses: Vec<Access>,
    obligations: Vec<Obligation>,
    happens: Expr,
    filter: Filter,
    has_where: bool,
    has_narrowed: bool,
    /// The stored funcs that are being computed in place, outermost first.
    in_place: Vec<FuncId>,
    steps_in_place: usize,
    /// Those of the update's domain.
    axes: Vec<(Var, Interval)>,
    calls: FxHashMap<(FuncId, Vec<Expr>, Expr, Filter), Vec<Expr>>,
    exact_indices: FxHashMap<(Expr, Expr), Expr>,
    modest: FxHashMap<Expr, bool>,
    steps: usize,
    /// How often each func has been substituted.
    substitutions: FxHashMap<FuncId, usize>,
    /// The check of each `require` expression.
    requirements: FxHashMap<ExprId, usize>,
    /// The first expression that makes each.
    demands: FxHashMap<Demand, Span>,
}

/// An expression of constants, params and extents.
pub(super) fn entry_value(cx: &mut Context, expr: ExprId) -> Expr {
    entry_expression(cx, |inliner| inliner.value(expr, &mut Frame::default()))
}

/// The same, for an `i32` that is a coordinate or a size.
pub(super) fn entry_index(cx: &mut Context, expr: ExprId) -> Expr {
    entry_expression(cx, |inliner| {
        inliner.coordinate(expr, &mut Frame::default())
    })
}

/// The margin of a comparison that has been inlined, in the form that coordinates have.
pub(super) fn coordinate_margin(cx: &mut Context, condition: Expr, span: Span) -> Option<Margin> {
    Inliner::new(cx, None).margin(condition, span)
}

fn entry_expression(cx: &mut Context, translate: impl FnOnce(&mut Inliner) -> Expr) -> Expr {
    let mut inliner = Inliner::new(cx, None);
    let value = translate(&mut inliner);
    let obligations = inliner.obligations;
    cx.arguments.obligations.extend(obligations);
    value
}

impl<'l, 'a> Inliner<'l, 'a> {
    fn new(cx: &'l mut Context<'a>, earlier: Option<&'l Stages>) -> Self {
        Self {
            happens: cx.algebra.boolean(true),
            cx,
            earlier,
            accesses: Vec::new(),
            obligations: Vec::new(),
            filter: Filter::default(),
            has_where: false,
            has_narrowed: false,
            in_place: Vec::new(),
            steps_in_place: 0,
            axes: Vec::new(),
            calls: FxHashMap::default(),
            exact_indices: FxHashMap::default(),
            modest: FxHashMap::default(),
            steps: 0,
            substitutions: FxHashMap::default(),
            requirements: FxHashMap::default(),
            demands: FxHashMap::default(),
        }
    }

    fn is_exhausted(&self) -> bool {
        self.steps > MOST_STEPS || self.has_too_much_in_place()
    }

    fn values(&mut self, exprs: &[ExprId], frame: &mut Frame) -> Vec<Expr> {
        exprs.iter().map(|&expr| self.value(expr, frame)).collect()
    }

    fn value(&mut self, id: ExprId, frame: &mut Frame) -> Expr {
        if let Some(&done) = frame.done.get(&id) {
            return done;
        }
        self.steps += 1;
        self.steps_in_place += usize::from(!self.in_place.is_empty());
        let value = if self.is_exhausted() {
            self.cx
                .algebra
                .integer(Type::Value(self.cx.pipeline[id].ty), 0)
        } else {
            grow(|| self.translate(id, frame))
        };
        if let Some(demand) = Demand::of(&self.cx.algebra[value]) {
            self.demands
                .entry(demand)
                .or_insert(self.cx.pipeline[id].span);
        }
        let is_own = !matches!(self.cx.pipeline[id].kind, ExprKind::Read { .. });
        let value = if frame.is_strict && is_own {
            self.cx.algebra.strict(value)
        } else {
            value
        };
        frame.done.insert(id, value);
        value
    }

    fn translate(&mut self, id: ExprId, frame: &mut Frame) -> Expr {
        let pipeline = self.cx.pipeline;
        let expr = &pipeline[id];
        let op = match expr.kind {
            ExprKind::Constant(value) => return self.cx.algebra.constant(value),
            ExprKind::Variable(position) => return frame.variables[position],
            ExprKind::Axis(domain, axis) => {
                let (_, point) = frame
                    .axes
                    .iter()
                    .rfind(|bound| bound.0 == domain)
                    .expect("the checker binds each axis");
                return point[axis];
            }
            ExprKind::Param(param) => return self.cx.argument(AbiArgument::Param(param)),
            ExprKind::Extent(buffer, dimension) => {
                let extent = self.cx.argument(AbiArgument::Extent(buffer, dimension));
                return self.cx.algebra.cast(I32, extent);
            }
            ExprKind::Read {
                source,
                element,
                ref coordinates,
            } => return self.read(id, source, element, coordinates, frame),
            ExprKind::SaturatingCast(operand) => {
                let operand = self.value(operand, frame);
                return self.cx.algebra.saturating_cast(expr.ty, operand);
            }
            ExprKind::Confine {
                edge,
                coordinate,
                start,
                size,
            } => {
                let [coordinate, start, size] =
                    [coordinate, start, size].map(|part| self.operand_index(part, frame));
                let confined =
                    coordinate::confine(&mut self.cx.algebra, edge, coordinate, start, size);
                return self.as_i32(confined, expr.span);
            }
            ExprKind::Inside {
                coordinate,
                start,
                size,
            } => {
                let [coordinate, start, size] =
                    [coordinate, start, size].map(|part| self.operand_index(part, frame));
                return coordinate::likely_inside(&mut self.cx.algebra, coordinate, start, size);
            }
            ExprKind::Reduce {
                kind,
                domain,
                predicate,
                body,
            } => return self.reduce(kind, domain, predicate, body, frame),
            ExprKind::Select {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.value(condition, frame);
                let [then, otherwise] = [then, otherwise].map(|branch| self.value(branch, frame));
                return self.cx.algebra.select(condition, then, otherwise);
            }
            ExprKind::Require {
                condition,
                value,
                ref message,
                ref shown,
            } => {
                let operands = self.values(&[&[condition, value], &shown[..]].concat(), frame);
                return self.require(id, message, &operands);
            }
            ExprKind::Print {
                ref words,
                ref shown,
                ..
            } => {
                let types: Vec<_> = shown.iter().map(|&value| pipeline[value].ty).collect();
                Op::Print(print::template(words, &types).into())
            }
            ExprKind::Strict(operand) if frame.is_strict || !pipeline.fast_math => {
                return self.value(operand, frame);
            }
            ExprKind::Strict(operand) => {
                let outside = std::mem::take(&mut frame.done);
                frame.is_strict = true;
                let value = self.value(operand, frame);
                frame.is_strict = false;
                frame.done = outside;
                return value;
            }
            ExprKind::Cast(_) => Op::Cast,
            ExprKind::Reinterpret(_) => Op::Reinterpret,
            ExprKind::Unary(op, _) => Op::Unary(op),
            ExprKind::Binary(op, a, b) => {
                let a = self.value(a, frame);
                let b = self.value(b, frame);
                return self.cx.algebra.binary(op, a, b);
            }
            ExprKind::Math(function, _) => Op::Math(function),
            ExprKind::ExternCall(function, ref arguments) => {
                let mut operands = vec![self.cx.algebra.boolean(true)];
                operands.extend(self.values(arguments, frame));
                return self
                    .cx
                    .algebra
                    .make(Op::Call(function), Type::Value(expr.ty), &operands);
            }
        };
        let operands = self.values(&expr.kind.operands(), frame);
        self.cx.algebra.make(op, Type::Value(expr.ty), &operands)
    }

    fn read(
        &mut self,
        id: ExprId,
        source: Source,
        element: usize,
        written: &[ExprId],
        frame: &mut Frame,
    ) -> Expr {
        let expr = &self.cx.pipeline[id];
        if let Source::Func(func) = source {
            match &frame.updated {
                Some((updated, elements)) if *updated == func => return elements[element],
                _ if self.cx.plan.funcs[func.index()].is_none() || self.computes_in_place(func) => {
                    return self.substitute(func, written, frame)[element];
                }
                _ => {}
            }
        }
        let coordinates = self.record_access(source, written, expr.span, frame);
        self.cx.algebra.make(
            Op::Read(source, element),
            Type::Value(expr.ty),
            &coordinates,
        )
    }

    fn record_access(
        &mut self,
        source: Source,
        written: &[ExprId],
        span: Span,
        frame: &mut Frame,
    ) -> Vec<Expr> {
        let (coordinates, unfiltered): (Vec<_>, Vec<_>) = written
            .iter()
            .enumerate()
            .map(|(dimension, &coordinate)| {
                let index = self.coordinate(coordinate, frame);
                (self.narrowed(source, dimension, index), index)
            })
            .unzip();
        let access = Access {
            source,
            coordinates: coordinates.clone(),
            unfiltered,
            written: written.to_vec(),
            happens: self.happens,
            span,
        };
        self.accesses.push(access);
        coordinates
    }

    /// The elements of an inlined func at a point. Arguments are normalised, so that paths which
    /// reach the same point share one copy.
    fn substitute(&mut self, func: FuncId, written: &[ExprId], frame: &mut Frame) -> Vec<Expr> {
        let arguments = written.iter().map(|&argument| {
            let index = self.operand_index(argument, frame);
            self.cx.algebra.cast(I32, index)
        });
        let key = (
            func,
            arguments.collect::<Vec<_>>(),
            self.happens,
            self.filter.clone(),
        );
        if let Some(known) = self.calls.get(&key) {
            return known.clone();
        }
        *self.substitutions.entry(func).or_default() += 1;
        let values = self.point_of(func, &key.1);
        self.calls.insert(key, values.clone());
        values
    }

    fn require(&mut self, id: ExprId, message: &str, operands: &[Expr]) -> Expr {
        let pipeline = self.cx.pipeline;
        let ExprKind::Require { condition, .. } = pipeline[id].kind else {
            unreachable!("the caller matched it")
        };
        let at = pipeline[condition].span;
        let shown = &operands[2..];
        let check = match self.requirements.get(&id) {
            Some(&check) => check,
            None => {
                let name = pipeline.name.text.clone();
                let message = message.to_owned();
                let describe = move |texts: &[String]| failures::RequirementFailed {
                    pipeline: name.clone(),
                    message: failures::with_values(&message, texts),
                    at,
                };
                let check = self.cx.add_check(shown, describe);
                self.requirements.insert(id, check);
                check
            }
        };

        self.cx
            .algebra
            .make(Op::Require(check), Type::Value(pipeline[id].ty), operands)
    }
}
