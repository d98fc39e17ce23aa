//! Writes index expressions and conditions in the language's own notation.

use rustc_hash::FxHashMap;

use super::{Algebra, Expr, Linear, MemoryId, Op, Type};
use crate::pipeline::{BinaryOp, UnaryOp};

/// Shared nodes would make the text of a deep expression exponentially long.
const MOST_NODES: u32 = 60;

/// How tightly the surrounding operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Loose,
    Comparison,
    Sum,
    Product,
    Operand,
}

pub(crate) struct Printer<'a> {
    algebra: &'a Algebra,
    names: &'a Names,
    nodes_left: u32,
}

/// What to print in place of some expressions, and for each memory.
#[derive(Default)]
pub(crate) struct Names {
    pub terms: FxHashMap<Expr, String>,
    pub memories: Vec<String>,
}

impl<'a> Printer<'a> {
    pub(crate) fn text(algebra: &'a Algebra, expr: Expr) -> String {
        Printer::with_names(algebra, &Names::default(), expr)
    }

    pub(crate) fn with_names(algebra: &'a Algebra, names: &'a Names, expr: Expr) -> String {
        Self {
            algebra,
            names,
            nodes_left: MOST_NODES,
        }
        .print(expr, Binding::Loose)
    }

    fn print(&mut self, expr: Expr, context: Binding) -> String {
        let algebra = self.algebra;
        let node = &algebra[expr];
        if let Some(name) = self.names.terms.get(&expr) {
            return name.clone();
        }
        if !node.operands.is_empty() {
            if self.nodes_left == 0 {
                return "...".to_owned();
            }
            self.nodes_left -= 1;
        }
        let (text, binding) = match (&node.op, &node.operands[..]) {
            (Op::Sum { constant, .. }, []) => return constant.to_string(),
            (Op::Sum { .. }, _) => (self.sum(&algebra.linear(expr)), Binding::Sum),
            (Op::Constant(value), _) => return value.to_string(),
            (Op::Variable(var), _) => return algebra.name(*var).to_owned(),
            (Op::Likely, &[a]) | (Op::Shortcut, &[_, a, _]) => return self.print(a, context),
            (Op::Cast, &[a]) if node.ty == Type::Index || algebra.ty(a) == Type::Index => {
                return self.print(a, context);
            }
            (Op::Cast, _) => return self.call(node.ty.scalar().name(), &node.operands),
            (Op::NotNegative, &[a]) => (self.comparison(a, ">="), Binding::Comparison),
            (Op::IsZero, &[a]) => (self.comparison(a, "=="), Binding::Comparison),
            (Op::Unary(UnaryOp::Not), &[a]) => {
                return format!("!{}", self.print(a, Binding::Operand));
            }
            (Op::Binary(op), &[a, b]) if let Some((symbol, binding)) = symbol(*op) => {
                let right = if binding == Binding::Loose {
                    Binding::Comparison
                } else {
                    Binding::Operand
                };
                (
                    format!(
                        "{} {symbol} {}",
                        self.print(a, binding),
                        self.print(b, right)
                    ),
                    binding,
                )
            }
            (Op::Binary(op), _) => {
                return self.call(&format!("{op:?}").to_lowercase(), &node.operands);
            }
            (Op::Unary(op), _) => {
                return self.call(&format!("{op:?}").to_lowercase(), &node.operands);
            }
            (Op::Math(function), _) => {
                return self.call(&format!("{function:?}").to_lowercase(), &node.operands);
            }
            (Op::Select, _) => return self.call("select", &node.operands),
            (&Op::Load(MemoryId(memory)), &[offset])
                if let Some(name) = self.names.memories.get(memory as usize) =>
            {
                return format!("{name}[{}]", self.print(offset, Binding::Loose));
            }
            _ => return "...".to_owned(),
        };
        if binding < context {
            format!("({text})")
        } else {
            text
        }
    }

    fn call(&mut self, name: &str, operands: &[Expr]) -> String {
        let operands: Vec<_> = operands
            .iter()
            .map(|&operand| self.print(operand, Binding::Loose))
            .collect();
        format!("{name}({})", operands.join(", "))
    }

    /// Moves the negative terms to the right of the sign.
    fn comparison(&mut self, margin: Expr, sign: &str) -> String {
        let mut left = Linear::default();
        let mut right = Linear::default();
        let sum = self.algebra.linear(margin);
        for &(atom, coefficient) in &sum.terms {
            if coefficient > 0 {
                &mut left
            } else {
                &mut right
            }
            .add_term(atom, coefficient.wrapping_abs());
        }
        if left.terms.is_empty() {
            left.constant = sum.constant;
        } else {
            right.constant = sum.constant.wrapping_neg();
        }
        format!("{} {sign} {}", self.sum(&left), self.sum(&right))
    }

    fn sum(&mut self, sum: &Linear) -> String {
        let mut parts: Vec<(bool, String)> = Vec::new();
        for &(atom, coefficient) in &sum.terms {
            let text = match coefficient.unsigned_abs() {
                1 => self.print(atom, Binding::Product),
                factor => format!("{} * {factor}", self.print(atom, Binding::Product)),
            };
            parts.push((coefficient < 0, text));
        }
        if sum.constant != 0 || parts.is_empty() {
            parts.push((sum.constant < 0, sum.constant.unsigned_abs().to_string()));
        }
        parts.sort_by_key(|part| part.0);
        let mut text = String::new();
        for (is_negative, part) in parts {
            text += match (text.is_empty(), is_negative) {
                (true, false) => "",
                (true, true) => "0 - ",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &part;
        }
        text
    }
}

fn symbol(op: BinaryOp) -> Option<(&'static str, Binding)> {
    Some(match op {
        BinaryOp::Add => ("+", Binding::Sum),
        BinaryOp::Subtract => ("-", Binding::Sum),
        BinaryOp::Multiply => ("*", Binding::Product),
        BinaryOp::Divide => ("/", Binding::Product),
        BinaryOp::Remainder => ("%", Binding::Product),
        BinaryOp::And => ("&&", Binding::Loose),
        BinaryOp::Or => ("||", Binding::Loose),
        BinaryOp::Equal => ("==", Binding::Comparison),
        BinaryOp::NotEqual => ("!=", Binding::Comparison),
        BinaryOp::Less => ("<", Binding::Comparison),
        BinaryOp::LessOrEqual => ("<=", Binding::Comparison),
        _ => return None,
    })
}
