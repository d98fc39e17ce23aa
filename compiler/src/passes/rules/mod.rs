//! Rewrites of lanewise ops, as tables of one-line rules.
//!
//! ```text
//! (MinS x y) => x if AtMost(x, y);
//! (Add (Add x c) d) => (Add x (Add c d));
//! ```
//!
//! | Term | Stands for |
//! |---|---|
//! | `x`, `y` | Any value |
//! | `c`, `d` | A scalar constant, or a splat |
//! | `1`, `[-1]`, `BITS`, `HALF`, `SMIN`, `SMAX`, `UMAX` | That number. The names describe the lane of the result. |
//! | `(Abs x)`, `(Add x y)` | A unary or binary operator |
//! | `(cast ExtU x)` | A [`Cast`]. On the right it converts to the lane of the result. |
//! | `(cmp Eq x y)`, `(cmpf Olt x y)`, `(select c x y)` | A comparison, a choice |
//!
//! The first rule that matches, and whose [`Guard`]s hold, applies. `tests` evaluates both sides of
//! every rule on random values, so a new table needs only a line there.

#[cfg(test)]
mod tests;

use smallvec::SmallVec;

use super::analysis::ranges::Ranges;
use crate::ir::{Cast, Ir, Lane, Node, Operator, Rewriter, Shape, Value, fold};
use crate::range::integer::{self, Bounds};

#[derive(Debug)]
pub(crate) enum Term {
    /// These two name a slot of [`Match::values`].
    Any(usize),
    Constant(usize),
    Number(fn(Lane) -> i128),
    Apply(Operator, &'static [Term]),
}

/// Integers are read as signed, unless it says otherwise.
#[derive(Debug)]
pub(crate) enum Guard {
    AtMost(Term, Term),
    AtMostUnsigned(Term, Term),
    /// These two say that it fits the lane of the result.
    Signed(Term),
    Unsigned(Term),
    PowerOfTwo(Term),
    NotNan(Term),
    /// Where both are zero, either may be the result.
    MayTie(Term, Term),
    /// The result is one, with lanes that a register can hold.
    Vector(),
    /// Of the result's lane.
    Width(Term),
}

#[derive(Debug)]
pub(crate) struct Rule {
    /// The root of the left side.
    pub operator: Operator,
    pub operands: &'static [Term],
    pub replacement: Term,
    pub guards: &'static [Guard],
}

macro_rules! term {
    (@number $of_lane:expr) => { $crate::passes::rules::Term::Number($of_lane) };
    (@apply $kind:ident $(($operator:expr))?, $($operand:tt)*) => {
        $crate::passes::rules::Term::Apply(
            $crate::ir::Operator::$kind $(($operator))?,
            &[$($crate::passes::rules::term!($operand)),*],
        )
    };
    (x) => { $crate::passes::rules::Term::Any(0) };
    (y) => { $crate::passes::rules::Term::Any(1) };
    (c) => { $crate::passes::rules::Term::Constant(2) };
    (d) => { $crate::passes::rules::Term::Constant(3) };
    (BITS) => { term!(@number |lane| lane.bits().into()) };
    (HALF) => { term!(@number |lane| (lane.bits() / 2).into()) };
    (SMIN) => { term!(@number |lane| lane.int_type(true).limits().0) };
    (SMAX) => { term!(@number |lane| lane.int_type(true).limits().1) };
    (UMAX) => { term!(@number |lane| lane.mask().into()) };
    ([$number:expr]) => { term!(@number |_| $number) };
    ((cast $cast:ident $a:tt)) => { term!(@apply Cast($crate::ir::Cast::$cast), $a) };
    ((cmp $test:ident $a:tt $b:tt)) => { term!(@apply CompareInts($crate::ir::IntTest::$test), $a $b) };
    ((cmpf $test:ident $a:tt $b:tt)) => { term!(@apply CompareFloats($crate::ir::FloatTest::$test), $a $b) };
    ((select $condition:tt $a:tt $b:tt)) => { term!(@apply Select, $condition $a $b) };
    (($operator:ident $a:tt)) => { term!(@apply Unary($crate::ir::Unary::$operator), $a) };
    (($operator:ident $a:tt $b:tt)) => { term!(@apply Binary($crate::ir::Binary::$operator), $a $b) };
    ($number:literal) => { term!([$number]) };
}

macro_rules! rules {
    ($($pattern:tt => $replacement:tt $(if $($guard:ident($($argument:tt),*)),+)?;)*) => {{
        use $crate::passes::rules::{Rule, term};
        &[$(Rule::new(
            term!($pattern),
            term!($replacement),
            &[$($($crate::passes::rules::Guard::$guard($(term!($argument)),*)),+)?],
        )),*]
    }};
}

pub(crate) use {rules, term};

impl Rule {
    pub(crate) const fn new(pattern: Term, replacement: Term, guards: &'static [Guard]) -> Self {
        let Term::Apply(operator, operands) = pattern else {
            panic!("the left side of a rule is an op")
        };
        Self {
            operator,
            operands,
            replacement,
            guards,
        }
    }
}

/// What guards consult.
#[derive(Default)]
pub(crate) struct Facts {
    pub ranges: Ranges,
    /// MLIR lets `minnumf` and `maxnumf` of two zeros give either. Pipelines get the right one.
    pub zeros_tie: bool,
}

/// A rule that applies.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub rule: &'static Rule,
    pub values: [Option<Value>; 4],
    /// Of the result.
    shape: Shape,
}

/// Makes each op of a replacement, and may rewrite it further.
pub(crate) type Emit<'a> = dyn FnMut(&mut Rewriter, Node, Shape) -> Value + 'a;

impl Facts {
    /// The first rule that applies to a lanewise node, to give a result of this shape.
    pub(crate) fn find(
        &mut self,
        rules: &'static [Rule],
        ir: Ir,
        node: Node,
        shape: Shape,
    ) -> Option<Match> {
        let operator = node.operator()?;
        let mut candidates = rules.iter().filter(|rule| rule.operator == operator);
        candidates.find_map(|rule| {
            let mut found = Match {
                rule,
                values: [None; _],
                shape,
            };
            let applies = found.bind_all(ir, rule.operands, node)
                && (rule.guards.iter()).all(|guard| self.holds(ir, guard, &found));
            applies.then_some(found)
        })
    }

    fn holds(&mut self, ir: Ir, guard: &Guard, found: &Match) -> bool {
        let lane = found.shape.lane;
        let mut bounds = |term, is_signed| self.bounds(ir, term, is_signed, found);
        match guard {
            Guard::AtMost(a, b) => bounds(a, true).1 <= bounds(b, true).0,
            Guard::AtMostUnsigned(a, b) => bounds(a, false).1 <= bounds(b, false).0,
            Guard::Signed(a) => integer::is_within(bounds(a, true), lane.int_type(true).limits()),
            Guard::Unsigned(a) => integer::is_within(bounds(a, true), (0, lane.mask().into())),
            Guard::PowerOfTwo(a) => ir
                .constant(found.value(a))
                .is_some_and(u64::is_power_of_two),
            Guard::NotNan(a) => !self.ranges.of(ir, found.value(a)).may_be_nan(),
            Guard::MayTie(a, b) => {
                self.zeros_tie
                    || [a, b].into_iter().any(|term| {
                        let (least, greatest, _) = self.ranges.of(ir, found.value(term)).floats();
                        least > 0.0 || greatest < 0.0
                    })
            }
            Guard::Vector() => found.shape.is_vector && lane.fills_bytes(),
            Guard::Width(bits) => bounds(bits, true).0 == lane.bits().into(),
        }
    }

    /// An operator here is one on numbers without limit.
    fn bounds(&mut self, ir: Ir, term: &Term, is_signed: bool, found: &Match) -> Bounds {
        let lane = found.shape.lane;
        match term {
            Term::Number(number) => (number(lane), number(lane)),
            Term::Apply(Operator::Binary(operator), [a, b])
                if let Some(op) = operator.on_integers() =>
            {
                let [a, b] = [a, b].map(|term| self.bounds(ir, term, is_signed, found));
                integer::binary(op, lane.int_type(is_signed), a, b)
            }
            _ => self.ranges.bounds(ir, found.value(term), is_signed),
        }
    }
}

/// A constant gets its shape from the operand beside it.
#[derive(Clone, Copy)]
enum Built {
    Value(Value),
    Bits(u64),
}

impl Match {
    fn bind_all(&mut self, ir: Ir, terms: &[Term], node: Node) -> bool {
        let mut pairs = terms.iter().zip(node.operands());
        pairs.all(|(term, operand)| self.bind(ir, term, operand))
    }

    fn bind(&mut self, ir: Ir, term: &Term, value: Value) -> bool {
        match *term {
            Term::Number(number) => ir.is_constant(value, number(self.shape.lane) as i64),
            Term::Constant(_) if ir.constant(value).is_none() => false,
            Term::Any(slot) | Term::Constant(slot) => {
                let bound = *self.values[slot].get_or_insert(value);
                bound == value
                    || ir.ty(bound) == ir.ty(value)
                        && ir.constant(bound).is_some()
                        && ir.constant(bound) == ir.constant(value)
            }
            Term::Apply(operator, terms) => {
                let node = ir.def(value);
                node.operator() == Some(operator) && self.bind_all(ir, terms, node)
            }
        }
    }

    fn value(&self, term: &Term) -> Value {
        match *term {
            Term::Any(slot) | Term::Constant(slot) if let Some(value) = self.values[slot] => value,
            _ => unreachable!("{term:?} is not a name from the left side"),
        }
    }

    /// Builds the right side.
    pub(crate) fn build(&self, rw: &mut Rewriter, emit: &mut Emit) -> Value {
        match self.term(rw, &self.rule.replacement, emit) {
            Built::Value(value) => value,
            Built::Bits(bits) => rw.splat(self.shape, bits),
        }
    }

    fn term(&self, rw: &mut Rewriter, term: &Term, emit: &mut Emit) -> Built {
        let lane = self.shape.lane;
        let (mut operator, terms) = match *term {
            Term::Any(_) | Term::Constant(_) => return Built::Value(self.value(term)),
            Term::Number(number) => return Built::Bits(number(lane) as u64),
            Term::Apply(operator, terms) => (operator, terms),
        };
        let built: SmallVec<[_; 3]> = terms.iter().map(|it| self.term(rw, it, emit)).collect();
        let last_shape = built.iter().rev().find_map(|built| match *built {
            Built::Value(value) => Some(rw.shape(value)),
            Built::Bits(_) => None,
        });
        let from = last_shape.unwrap_or(self.shape);
        let bits = built.iter().map(|built| match *built {
            Built::Value(value) => rw.ir().constant(value),
            Built::Bits(bits) => Some(bits & lane.mask()),
        });
        if let Operator::Unary(_) | Operator::Binary(_) = operator
            && from.lane == lane
            && let Some(bits) = bits.collect::<Option<SmallVec<[_; 3]>>>()
            && let Some(folded) = fold::lanewise(operator, lane, lane, &bits)
        {
            return Built::Bits(folded);
        }
        let operands = built.iter().map(|built| match *built {
            Built::Value(value) => value,
            Built::Bits(bits) => rw.splat(from, bits),
        });
        let operands: SmallVec<[_; 3]> = operands.collect();
        let to = match operator {
            Operator::Cast(_) if from.lane == lane => return Built::Value(operands[0]),
            Operator::Cast(cast) => {
                operator = Operator::Cast(Cast::resizing(cast, from.lane, lane));
                lane
            }
            Operator::CompareInts(_) | Operator::CompareFloats(_) => Lane::BOOL,
            _ => from.lane,
        };
        Built::Value(emit(rw, operator.node(&operands), from.with(to)))
    }
}
