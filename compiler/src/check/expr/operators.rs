//! Checks prefix and binary operators.

use sylvite_verifier::diag::Span;

use crate::check::diagnostics::{
    ConstantOverflow, DivisionByZero, HandleArithmetic, NoSuchChoice, OperandType,
};
use crate::check::scope::value::{Derivation, Literal, Operand, Value};
use crate::check::{Checked, Checker, Poison};
use crate::pipeline::{BinaryOp, ExprId, ExprKind, MathFn, ScalarType, UnaryOp};
use crate::suggest;
use crate::syntax::ast::{self, Operator, Prefix};

/// The types that an operation accepts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Numbers,
    Integers,
    /// Integers and `bool`.
    Bits,
    Floats,
    /// Numbers and `bool`.
    Ordered,
}

impl<'a> Checker<'a> {
    /// Checks that `expr` suits the operation called `what`, which is written at `at`.
    pub(crate) fn demand(
        &mut self,
        class: Class,
        expr: ExprId,
        what: &str,
        at: Span,
    ) -> Checked<ExprId> {
        let found = self.ty(expr);
        let (accepted, wanted) = match class {
            Class::Numbers => (found.is_integer() || found.is_float(), "numbers"),
            Class::Integers => (found.is_integer(), "integers"),
            Class::Bits => (!found.is_float(), "integers or `bool`"),
            Class::Floats => (found.is_float(), "floats"),
            Class::Ordered => (true, "numbers"),
        };
        if found == ScalarType::Handle {
            Err(self.error(HandleArithmetic {
                at,
                declared: self.declaration_of(expr),
                what: what.to_owned(),
            }))
        } else if accepted {
            Ok(expr)
        } else {
            let cast = if class == Class::Floats { "f32" } else { "i32" };
            Err(self.error(OperandType {
                at,
                what: what.to_owned(),
                wanted,
                found,
                cast,
            }))
        }
    }

    /// Operands of one type, which is in `class`.
    pub(crate) fn operands_in(
        &mut self,
        class: Class,
        operands: &[Operand<'a>],
        what: &str,
        at: Span,
    ) -> Checked<Vec<ExprId>> {
        for operand in operands {
            if let Value::Expr(expr) = operand.value {
                self.demand(class, expr, what, at)?;
            }
        }
        let exprs = self.unify(operands, what)?;
        self.demand(class, exprs[0], what, at)?;
        Ok(exprs)
    }

    /// Where the param, array or extern function that gives `expr` is declared.
    pub(crate) fn declaration_of(&self, expr: ExprId) -> Option<Span> {
        match &self.pipeline[expr].kind {
            ExprKind::Param(param) => Some(self.pipeline[*param].name.span),
            ExprKind::Read { source, .. } => Some(self.name_of(*source).span),
            ExprKind::ExternCall(function, _) => Some(self.pipeline[*function].name.span),
            _ => None,
        }
    }

    pub(crate) fn eval_prefix(
        &mut self,
        prefix: Prefix,
        operand: &'a ast::Expr,
        span: Span,
    ) -> Checked<Operand<'a>> {
        let operand = self.eval(operand)?;
        let value = match (prefix, operand.literal()) {
            (Prefix::Negate, Some(Literal::Integer(value, _))) => {
                Value::integer(value.saturating_neg())
            }
            (Prefix::Negate, Some(Literal::Float(value))) => Value::float(-value),
            (Prefix::Complement, Some(Literal::Integer(value, _))) => {
                Value::Literal(Literal::Integer(!value, Derivation::Complement))
            }
            (Prefix::Negate, _) => Value::Expr(self.negate(&operand, span)?),
            (Prefix::Complement, _) => {
                let expr =
                    self.operands_in(Class::Bits, std::slice::from_ref(&operand), "`~`", span)?[0];
                Value::Expr(self.unary(UnaryOp::Not, expr, span))
            }
            (Prefix::Not, _) => {
                let expr = self.condition(&operand)?;
                Value::Expr(self.unary(UnaryOp::Not, expr, span))
            }
        };
        Ok(Operand {
            value,
            span,
            origin: operand.origin,
        })
    }

    fn negate(&mut self, operand: &Operand<'a>, span: Span) -> Checked<ExprId> {
        let expr = self.operands_in(Class::Numbers, std::slice::from_ref(operand), "`-`", span)?[0];
        let ty = self.ty(expr);
        if let Some(value) = self
            .as_constant(expr)
            .filter(|value| ty.is_signed() && value.as_integer() == ty.limits().0)
            && !self.stack.mode.is_unneeded
        {
            return Err(self.overflow(span, format!("-({value})"), -value.as_integer(), ty));
        }
        let negated = self.unary(UnaryOp::Negate, expr, span);
        self.watch(negated, &ExprKind::Unary(UnaryOp::Negate, expr));
        Ok(negated)
    }

    pub(crate) fn eval_binary(
        &mut self,
        operator: Operator,
        at: Span,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Checked<Operand<'a>> {
        let span = left.span.join(right.span);
        let first = self.eval(left);
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        if let (
            true,
            Ok(Operand {
                value: Value::Word(word, setting),
                ..
            }),
        ) = (is_equality, &first)
        {
            let same = self.is_word(word, *setting, right)?;
            return Ok(
                Value::Expr(self.boolean(same == (operator == Operator::Equal), span)).at(span),
            );
        }
        let second = self.eval(right);
        let (first, second) = (first?, second?);
        let value = match (&first.value, &second.value) {
            (Value::Type(a), Value::Type(b)) if is_equality => {
                Value::Expr(self.boolean((a == b) == (operator == Operator::Equal), span))
            }
            _ => self.operate(operator, at, &first, &second, span)?,
        };
        if operator.is_comparison() {
            self.remember_comparison(operator, &first, &second, &value, span);
        }
        let origin = first
            .origin
            .or(second.origin)
            .filter(|_| !matches!(value, Value::Expr(expr) if self.as_constant(expr).is_none()));
        Ok(Operand {
            value,
            span,
            origin,
        })
    }

    /// Compares the value of an enumerated constant with `other`.
    fn is_word(
        &mut self,
        word: &str,
        setting: Option<&'a ast::Setting>,
        other: &'a ast::Expr,
    ) -> Checked<bool> {
        let choices = setting
            .and_then(crate::check::decl::constants::enumeration)
            .unwrap_or_default();
        let text = match other.as_name() {
            Some(name) if choices.contains(&name) || !self.is_known(name) => name,
            _ => match self.eval(other)? {
                Operand {
                    value: Value::Word(text, _) | Value::Text(text),
                    ..
                } => text,
                operand => return Err(self.wrong_kind(&operand, "a choice of an enumeration")),
            },
        };
        match setting {
            Some(setting) if !choices.contains(&text) => {
                Err(self.no_such_choice(text, other.span, setting, &choices))
            }
            _ => Ok(text == word),
        }
    }

    pub(crate) fn no_such_choice(
        &mut self,
        word: &str,
        at: Span,
        setting: &ast::Setting,
        choices: &[&str],
    ) -> Poison {
        let advice = suggest::choices(word, "choices", choices.iter().copied());
        self.error(NoSuchChoice {
            at,
            declared: setting.name.span,
            word: word.to_owned(),
            name: setting.name.text.clone(),
            advice,
        })
    }

    /// `left operator right`, where the operator is written at `at`.
    pub(crate) fn operate(
        &mut self,
        operator: Operator,
        at: Span,
        left: &Operand<'a>,
        right: &Operand<'a>,
        span: Span,
    ) -> Checked<Value<'a>> {
        if let (Some(a), Some(b)) = (left.literal(), right.literal())
            && let Some(value) = self.operate_on_literals(operator, at, a, b, right)?
        {
            return Ok(value);
        }
        let what = operator.quoted();
        let (op, class) = meaning(operator);
        let operands = [left.clone(), right.clone()];
        let exprs = match operator {
            Operator::And | Operator::Or => self.each(&operands, Self::condition)?,
            Operator::ShiftLeft | Operator::ShiftRight => {
                self.shift_operands(left, right, what, at)?.to_vec()
            }
            _ => self.operands_in(class, &operands, what, at)?,
        };
        let (a, b) = (exprs[0], exprs[1]);
        self.check_constant_operation(operator, at, a, b, right)?;
        let keeps_low_bits = || {
            self.as_constant(b)
                .is_some_and(|divisor| divisor.bits().is_power_of_two())
        };
        if matches!(op, BinaryOp::Divide | BinaryOp::ShiftRight)
            || op == BinaryOp::Remainder && !keeps_low_bits()
        {
            self.need_exact(a);
        }
        Ok(Value::Expr(match operator {
            Operator::Greater | Operator::GreaterOrEqual => self.binary(op, b, a, span),
            Operator::Remainder if self.ty(a).is_float() => {
                let quotient = self.binary(BinaryOp::Divide, a, b, span);
                let whole = self.math(MathFn::Floor, &[quotient], span);
                let product = self.binary(BinaryOp::Multiply, b, whole, span);
                self.binary(BinaryOp::Subtract, a, product, span)
            }
            _ => self.arithmetic(op, a, b, span),
        }))
    }

    /// A value and a shift amount, both in the value's type.
    pub(crate) fn shift_operands(
        &mut self,
        value: &Operand<'a>,
        amount: &Operand<'a>,
        what: &str,
        at: Span,
    ) -> Checked<[ExprId; 2]> {
        let shifted = if value.value.is_untyped() && !amount.value.is_untyped() {
            vec![value.clone(), amount.clone()]
        } else {
            vec![value.clone()]
        };
        let shifted = self.operands_in(Class::Integers, &shifted, what, at)?[0];
        Ok([shifted, self.shift_amount(amount, self.ty(shifted), what)?])
    }

    pub(crate) fn shift_amount(
        &mut self,
        amount: &Operand<'a>,
        ty: ScalarType,
        what: &str,
    ) -> Checked<ExprId> {
        let expr = self.operands_in(
            Class::Integers,
            std::slice::from_ref(amount),
            what,
            amount.span,
        )?[0];
        if self.as_constant(expr).is_some() && !self.stack.mode.is_unneeded {
            self.known_within(amount, "the shift amount", 0, i128::from(ty.bits()) - 1)?;
        }
        Ok(self.cast(expr, ty, amount.span))
    }

    fn check_constant_operation(
        &mut self,
        operator: Operator,
        at: Span,
        a: ExprId,
        b: ExprId,
        right: &Operand<'a>,
    ) -> Checked<()> {
        let ty = self.ty(a);
        let Some(b) = self
            .as_constant(b)
            .filter(|_| ty.is_integer() && !self.stack.mode.is_unneeded)
        else {
            return Ok(());
        };
        if matches!(operator, Operator::Divide | Operator::Remainder) && b.bits() == 0 {
            return Err(self.zero_divisor(right));
        }
        let Some(a) = self
            .as_constant(a)
            .filter(|_| ty.is_signed() && operator != Operator::ShiftLeft)
        else {
            return Ok(());
        };
        match exact(operator, a.as_integer(), b.as_integer()) {
            Some(value) if value < ty.limits().0 || value > ty.limits().1 => {
                Err(self.overflow(at, format!("{a} {} {b}", operator.spelling()), value, ty))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn zero_divisor(&mut self, divisor: &Operand<'a>) -> Poison {
        self.error(DivisionByZero {
            at: divisor.span,
            origin: divisor.origin.map(|name| name.span),
        })
    }

    /// `None` if the operator does not apply to such literals.
    fn operate_on_literals(
        &mut self,
        operator: Operator,
        at: Span,
        a: Literal,
        b: Literal,
        divisor: &Operand<'a>,
    ) -> Checked<Option<Value<'a>>> {
        if operator.is_comparison() {
            let order = match (a, b) {
                (Literal::Integer(a, _), Literal::Integer(b, _)) => Some(a.cmp(&b)),
                _ => a.as_float().partial_cmp(&b.as_float()),
            };
            return Ok(Some(Value::Expr(
                self.boolean(compare(operator, order), at),
            )));
        }
        let (Literal::Integer(left, _), Literal::Integer(right, _)) = (a, b) else {
            return Ok(operate_on_floats(operator, a.as_float(), b.as_float()).map(Value::float));
        };
        if let Some(value) = exact(operator, left, right) {
            return Ok(Some(Value::Literal(Literal::Integer(
                value,
                Derivation::Computed {
                    left,
                    operator,
                    right,
                    at,
                },
            ))));
        }
        match operator {
            Operator::And | Operator::Or | Operator::ShiftLeft | Operator::ShiftRight => Ok(None),
            _ if self.stack.mode.is_unneeded => Ok(Some(Value::integer(0))),
            _ if right == 0 => Err(self.zero_divisor(divisor)),
            _ => {
                let (operation, ty) = (
                    format!("{left} {} {right}", operator.spelling()),
                    ScalarType::I64,
                );
                let exact = format!(
                    "about {:.3e}",
                    operate_on_floats(operator, a.as_float(), b.as_float()).unwrap_or_default()
                );
                Err(self.error(ConstantOverflow {
                    at,
                    operation,
                    exact,
                    ty,
                    least: ty.limits().0,
                    greatest: ty.limits().1,
                }))
            }
        }
    }
}

fn meaning(operator: Operator) -> (BinaryOp, Class) {
    match operator {
        Operator::Multiply => (BinaryOp::Multiply, Class::Numbers),
        Operator::Divide => (BinaryOp::Divide, Class::Numbers),
        Operator::Remainder => (BinaryOp::Remainder, Class::Numbers),
        Operator::Add => (BinaryOp::Add, Class::Numbers),
        Operator::Subtract => (BinaryOp::Subtract, Class::Numbers),
        Operator::ShiftLeft => (BinaryOp::ShiftLeft, Class::Integers),
        Operator::ShiftRight => (BinaryOp::ShiftRight, Class::Integers),
        Operator::BitAnd | Operator::And => (BinaryOp::And, Class::Bits),
        Operator::BitOr | Operator::Or => (BinaryOp::Or, Class::Bits),
        Operator::BitXor => (BinaryOp::Xor, Class::Bits),
        Operator::Equal => (BinaryOp::Equal, Class::Ordered),
        Operator::NotEqual => (BinaryOp::NotEqual, Class::Ordered),
        Operator::Less | Operator::Greater => (BinaryOp::Less, Class::Ordered),
        Operator::LessOrEqual | Operator::GreaterOrEqual => (BinaryOp::LessOrEqual, Class::Ordered),
    }
}

fn compare(operator: Operator, order: Option<std::cmp::Ordering>) -> bool {
    order.map_or(operator == Operator::NotEqual, |order| match operator {
        Operator::Equal => order.is_eq(),
        Operator::Less => order.is_lt(),
        Operator::LessOrEqual => order.is_le(),
        Operator::Greater => order.is_gt(),
        Operator::GreaterOrEqual => order.is_ge(),
        _ => order.is_ne(),
    })
}

/// The result with no limit of width, if there is one and it is not enormous.
fn exact(operator: Operator, a: i128, b: i128) -> Option<i128> {
    let shift = || (0..64).contains(&b).then_some(b);
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Divide => a.checked_div_euclid(b),
        Operator::Remainder => a.checked_rem_euclid(b),
        Operator::ShiftLeft => a.checked_mul(1 << shift()?),
        Operator::ShiftRight => Some(a >> shift()?),
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        _ => None,
    }
}

fn operate_on_floats(operator: Operator, a: f64, b: f64) -> Option<f64> {
    match operator {
        Operator::Add => Some(a + b),
        Operator::Subtract => Some(a - b),
        Operator::Multiply => Some(a * b),
        Operator::Divide => Some(a / b),
        Operator::Remainder => Some(a - b * (a / b).floor()),
        _ => None,
    }
}
