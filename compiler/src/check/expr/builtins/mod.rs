//! The built-in functions, under Halide's names.

mod choice;
mod convert;
mod integer;
mod lerp;
mod math;
mod noise;
mod print;

use sylvite_verifier::diag::Span;

pub(in crate::check) use self::noise::Noise;
use crate::check::scope::value::{Operand, Value};
use crate::check::{Checked, Checker};
use crate::pipeline::{BinaryOp, Edge, ExprKind, MathFn, Reduction, ScalarType, UnaryOp};
use crate::syntax::ast;

pub(crate) struct Builtin {
    /// How it is called. Its arguments give the arity: one in `[]` is optional, and `...` repeats.
    pub usage: &'static str,
    check: for<'a, 'c> fn(&mut Checker<'a>, &Call<'c, 'a>) -> Checked<Value<'a>>,
}

/// A call with as many arguments as its built-in takes.
pub(crate) struct Call<'c, 'a> {
    pub name: &'static str,
    pub arguments: &'c [Operand<'a>],
    pub span: Span,
}

impl Call<'_, '_> {
    pub(crate) fn what(&self) -> String {
        format!("`{}`", self.name)
    }
}

macro_rules! builtins {
    ($($usage:literal => $method:ident($($argument:expr),*),)*) => {
        &[$(Builtin { usage: $usage, check: |checker, call| checker.$method(call $(, $argument)*) }),*]
    };
}

static BUILTINS: &[Builtin] = builtins! {
    "select(condition, value, otherwise, ...)" => select_call(),
    "mux(index, values, ...)" => mux_call(),
    "min(a, b, ...)" => extreme_call(BinaryOp::Min),
    "max(a, b, ...)" => extreme_call(BinaryOp::Max),
    "clamp(value, low, high)" => clamp(),
    "unsafe_promise_clamped(value, low, high)" => promise_clamped(),
    "require(condition, value, [message], ...)" => require_call(),
    "print(value, ...)" => print_call(false),
    "print_when(condition, value, ...)" => print_call(true),
    "scatter(coordinate, ...)" => scatter_call(),
    "gather(value, ...)" => scatter_call(),
    "strict_float(value)" => strict_float(),
    "likely(value)" => identity(),
    "likely_if_innermost(value)" => identity(),
    "wrapping(value)" => wrapping(),
    "undef([type])" => undef_call(),
    "len(list)" => length(),
    "reverse(list)" => reversed(),

    "sum([domain], value)" => reduce(Reduction::Sum),
    "product([domain], value)" => reduce(Reduction::Product),
    "minimum([domain], value)" => reduce(Reduction::Minimum),
    "maximum([domain], value)" => reduce(Reduction::Maximum),
    "argmin([domain], value)" => reduce_to_point(Reduction::ArgMin, Reduction::Minimum),
    "argmax([domain], value)" => reduce_to_point(Reduction::ArgMax, Reduction::Maximum),

    "repeat_edge(f, [range], ...)" => boundary(Edge::Clamp),
    "repeat_image(f, [range], ...)" => boundary(Edge::Repeat),
    "mirror_image(f, [range], ...)" => boundary(Edge::Mirror),
    "mirror_interior(f, [range], ...)" => boundary(Edge::MirrorInterior),
    "constant_exterior(f, value, [range], ...)" => constant_exterior(),

    "cast(type, value)" => cast_call(),
    "saturating_cast(type, value)" => saturating_cast_call(),
    "reinterpret(type, value)" => reinterpret(),
    "type_of(value)" => type_of(),
    "lanes(type)" => lanes(),
    "natural_vector_size(type)" => lanes(),
    "i8_sat(value)" => saturate_call(ScalarType::I8),
    "i16_sat(value)" => saturate_call(ScalarType::I16),
    "i32_sat(value)" => saturate_call(ScalarType::I32),
    "i64_sat(value)" => saturate_call(ScalarType::I64),
    "u8_sat(value)" => saturate_call(ScalarType::U8),
    "u16_sat(value)" => saturate_call(ScalarType::U16),
    "u32_sat(value)" => saturate_call(ScalarType::U32),
    "u64_sat(value)" => saturate_call(ScalarType::U64),

    "abs(value)" => magnitude(),
    "absd(a, b)" => distance(),
    "lerp(a, b, weight)" => lerp(),
    "floor(value)" => math_call(MathFn::Floor),
    "ceil(value)" => math_call(MathFn::Ceil),
    "round(value)" => math_call(MathFn::Round),
    "trunc(value)" => math_call(MathFn::Trunc),
    "sqrt(value)" => math_call(MathFn::Sqrt),
    "fma(a, b, addend)" => math_call(MathFn::Fma),
    "exp(value)" => math_call(MathFn::Exp),
    "log(value)" => math_call(MathFn::Log),
    "pow(base, exponent)" => power(),
    "sin(angle)" => math_call(MathFn::Sin),
    "cos(angle)" => math_call(MathFn::Cos),
    "tan(angle)" => math_call(MathFn::Tan),
    "asin(value)" => math_call(MathFn::Asin),
    "acos(value)" => math_call(MathFn::Acos),
    "atan(value)" => math_call(MathFn::Atan),
    "atan2(y, x)" => math_call(MathFn::Atan2),
    "sinh(value)" => math_call(MathFn::Sinh),
    "cosh(value)" => math_call(MathFn::Cosh),
    "tanh(value)" => math_call(MathFn::Tanh),
    "erf(value)" => math_call(MathFn::Erf),
    "fast_exp(value)" => math_call(MathFn::Exp),
    "fast_log(value)" => math_call(MathFn::Log),
    "fast_pow(base, exponent)" => power(),
    "fast_sin(angle)" => math_call(MathFn::Sin),
    "fast_cos(angle)" => math_call(MathFn::Cos),
    "fast_inverse(value)" => formula(math::inverse),
    "fast_inverse_sqrt(value)" => formula(math::inverse_sqrt),
    "fract(value)" => formula(math::fract),
    "hypot(a, b)" => formula(math::hypot),
    "asinh(value)" => math_call(MathFn::Asinh),
    "acosh(value)" => formula(math::acosh),
    "atanh(value)" => math_call(MathFn::Atanh),
    "is_nan(value)" => classify(None),
    "is_inf(value)" => classify(Some(BinaryOp::Equal)),
    "is_finite(value)" => classify(Some(BinaryOp::Less)),

    "popcount(value)" => count_bits(UnaryOp::CountOnes),
    "count_leading_zeros(value)" => count_bits(UnaryOp::LeadingZeros),
    "count_trailing_zeros(value)" => count_bits(UnaryOp::TrailingZeros),
    "saturating_add(a, b)" => saturating(BinaryOp::SaturatingAdd),
    "saturating_sub(a, b)" => saturating(BinaryOp::SaturatingSubtract),
    "widening_add(a, b)" => widening(BinaryOp::Add),
    "widening_sub(a, b)" => widening(BinaryOp::Subtract),
    "widening_mul(a, b)" => widening(BinaryOp::Multiply),
    "widening_shift_left(value, amount)" => widening_shift(BinaryOp::ShiftLeft),
    "widening_shift_right(value, amount)" => widening_shift(BinaryOp::ShiftRight),
    "widen_right_add(wide, narrow)" => widen_right(BinaryOp::Add),
    "widen_right_sub(wide, narrow)" => widen_right(BinaryOp::Subtract),
    "widen_right_mul(wide, narrow)" => widen_right(BinaryOp::Multiply),
    "halving_add(a, b)" => average(BinaryOp::And, BinaryOp::Add),
    "rounding_halving_add(a, b)" => average(BinaryOp::Or, BinaryOp::Subtract),
    "halving_sub(a, b)" => halving_difference(),
    "rounding_shift_right(value, amount)" => rounding_shift_call(),
    "mul_shift_right(a, b, amount)" => multiply_and_shift(false),
    "rounding_mul_shift_right(a, b, amount)" => multiply_and_shift(true),
    "div_round_to_zero(a, b)" => truncating(BinaryOp::Divide),
    "mod_round_to_zero(a, b)" => truncating(BinaryOp::Remainder),
    "random_float([seed], ...)" => random(ScalarType::F32),
    "random_int([seed], ...)" => random(ScalarType::I32),
    "random_uint([seed], ...)" => random(ScalarType::U32),
};

impl Builtin {
    pub(crate) fn name(&self) -> &'static str {
        self.usage
            .split_once('(')
            .map_or(self.usage, |(name, _)| name)
    }

    fn arity(&self) -> (usize, usize) {
        let arguments = self.usage[self.name().len() + 1..].split(", ");
        let required = arguments
            .clone()
            .filter(|argument| !argument.starts_with(['[', '.']))
            .count();
        (
            required,
            if self.usage.contains("...") {
                usize::MAX
            } else {
                arguments.count()
            },
        )
    }
}

/// What a name means when the program does not declare it.
pub(crate) fn find<'a>(name: &str) -> Option<Value<'a>> {
    match name {
        "_" => Some(Value::Placeholder),
        "pi" => Some(Value::float(std::f64::consts::PI)),
        _ => ScalarType::ALL
            .into_iter()
            .find(|ty| ty.name() == name)
            .map(Value::Type)
            .or_else(|| {
                let is_named = |builtin: &&Builtin| {
                    builtin
                        .usage
                        .strip_prefix(name)
                        .is_some_and(|rest| rest.starts_with('('))
                };
                BUILTINS.iter().find(is_named).map(Value::Builtin)
            }),
    }
}

pub(crate) fn names<'a>() -> Vec<&'a str> {
    ScalarType::ALL
        .into_iter()
        .map(ScalarType::name)
        .chain(BUILTINS.iter().map(Builtin::name))
        .collect()
}

/// What to write for a name that Halide has and this language does not.
pub(crate) fn replacement_for(name: &str) -> Option<&'static str> {
    Some(match name {
        "BoundaryConditions" | "hl" | "Halide" => {
            "built-ins need no prefix: write `repeat_edge(image)`"
        }
        "Tuple" => "a tuple is written `(a, b)`",
        "RDom" => "write `domain r = start..end`",
        "tuple_select" => "`select` chooses among tuples too",
        "True" | "False" => "write `true` or `false`",
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    pub(crate) fn call_builtin(
        &mut self,
        builtin: &'static Builtin,
        written: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Value<'a>> {
        let arguments = match builtin.name() {
            "select" => self.select_arguments(written),
            "wrapping" => self.in_mode(
                |mode| mode.may_wrap = true,
                |checker| checker.eval_all(written),
            ),
            _ => self.eval_all(written),
        };
        self.apply_builtin(builtin, &arguments?, span)
    }

    pub(crate) fn apply_builtin(
        &mut self,
        builtin: &'static Builtin,
        arguments: &[Operand<'a>],
        span: Span,
    ) -> Checked<Value<'a>> {
        self.check_arity(
            builtin.name(),
            builtin.usage,
            builtin.arity(),
            arguments.len(),
            span,
        )?;
        (builtin.check)(
            self,
            &Call {
                name: builtin.name(),
                arguments,
                span,
            },
        )
    }

    fn identity(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        Ok(call.arguments[0].value.clone())
    }

    fn wrapping(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        match call.arguments[0].value {
            Value::Expr(expr) => Ok(Value::Expr(self.accept_wrap(expr))),
            _ => self.identity(call),
        }
    }

    fn strict_float(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        if call.arguments[0].literal().is_some() {
            return self.identity(call);
        }
        let elements = self.each(call.arguments[0].elements(), |checker, element| {
            let value = checker.typed(element)?;
            Ok(checker.add(ExprKind::Strict(value), checker.ty(value), call.span))
        })?;
        Ok(Value::of_elements(&elements, call.span))
    }

    fn length(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        Ok(Value::integer(
            self.sequence(&call.arguments[0])?.len() as i128
        ))
    }

    fn reversed(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        Ok(Value::List(
            self.sequence(&call.arguments[0])?
                .iter()
                .rev()
                .cloned()
                .collect(),
        ))
    }
}
