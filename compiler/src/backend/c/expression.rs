//! The C expressions for ops that work lane by lane. None of them is ever undefined behaviour,
//! except a division that lowering has not guarded, since a `select` may discard any of them.

use super::types::{lane_name, literal, name, signed, signed_name};
use crate::ir::{Binary, Cast, FloatTest, IntTest, Lane, Node, Shape, Unary};

/// An op's operands as text, with the shapes of the last operand and of the result.
pub(super) struct Operation<'a> {
    pub node: Node<'a>,
    pub operands: &'a [String],
    pub from: Shape,
    pub to: Shape,
}

impl Operation<'_> {
    /// For numbers. `None` for an op that the passes should have removed.
    pub(super) fn scalar(&self) -> Option<String> {
        let (all, lane) = (self.operands.join(", "), self.to.lane);
        let suffix = if lane == Lane::F32 { "f" } else { "" };
        let text = match self.node {
            Node::Unary(operator, _) => self.unary(operator)?,
            Node::Binary(operator, ..) => self.binary(operator)?,
            Node::Cast(cast, _) => self.cast(cast)?,
            Node::Fma(..) => format!("__builtin_fma{suffix}({all})"),
            Node::Library(function, ..) => {
                format!("__builtin_{}{suffix}({all})", function.c_name())
            }
            Node::Select(..) => format!(
                "{} ? {} : {}",
                self.operands[0], self.operands[1], self.operands[2]
            ),
            _ => self.comparison()?,
        };
        let may_overflow = matches!(
            self.node,
            Node::Binary(Binary::Add | Binary::Sub | Binary::Shl, ..) | Node::Cast(..)
        );
        Some(if lane == Lane::BOOL && may_overflow {
            format!("({text}) & 1")
        } else {
            text
        })
    }

    /// For whole vectors, where C has an operator. Truth values are lanes of all ones or all zeros.
    pub(super) fn vector(&self) -> Option<String> {
        use Binary::*;
        let (result, first) = (name(self.to), &self.operands[0]);
        Some(match self.node {
            Node::Unary(Unary::FNeg, _) => format!("-{first}"),
            Node::Unary(Unary::FAbs, _) => {
                let magnitude = literal(self.to.lane.sign_bit() - 1, self.to.as_integer().lane);
                format!(
                    "({result})(({}){first} & {magnitude})",
                    name(self.to.as_integer())
                )
            }
            Node::Binary(operator @ (Shl | ShrU | ShrS), ..) => self.shift(operator),
            Node::Binary(
                operator @ (Add | Sub | Mul | And | Or | Xor | FAdd | FSub | FMul | FDiv),
                ..,
            ) => self.operands.join(&format!(" {} ", symbol(operator)?)),
            Node::Select(..) => {
                format!(
                    "SELECT({result}, {}, {})",
                    name(self.to.as_integer()),
                    self.operands.join(", ")
                )
            }
            Node::CompareInts(..) | Node::CompareFloats(..) => {
                format!("({result})({})", self.comparison()?)
            }
            Node::Cast(..)
                if self.from.lane.bits() == self.to.lane.bits() && !self.converts_floats() =>
            {
                format!("({result}){first}")
            }
            Node::Cast(Cast::ExtS | Cast::SToF, _) => {
                format!("CONVERT({result}, {})", signed(first, self.from))
            }
            Node::Cast(Cast::FToS, _) => {
                format!("({result})CONVERT({}, {first})", signed_name(self.to))
            }
            Node::Cast(..) => format!("CONVERT({result}, {first})"),
            _ => return None,
        })
    }

    fn converts_floats(&self) -> bool {
        matches!(
            self.node,
            Node::Cast(Cast::SToF | Cast::UToF | Cast::FToS | Cast::FToU, _)
        )
    }

    fn signed_operands(&self) -> Vec<String> {
        self.operands
            .iter()
            .map(|operand| signed(operand, self.from))
            .collect()
    }

    fn unary(&self, operator: Unary) -> Option<String> {
        let (value, bits) = (&self.operands[0], self.to.lane.bits());
        let function = match operator {
            Unary::FNeg => return Some(format!("-{value}")),
            Unary::Abs => {
                return Some(format!(
                    "{} < 0 ? 0u - {value} : {value}",
                    signed(value, self.from)
                ));
            }
            Unary::CountOnes => return Some(format!("__builtin_popcountll({value})")),
            Unary::LeadingZeros => {
                return Some(format!(
                    "{value} ? __builtin_clzll({value}) - {} : {bits}",
                    64 - bits
                ));
            }
            Unary::TrailingZeros => {
                return Some(format!("{value} ? __builtin_ctzll({value}) : {bits}"));
            }
            Unary::FAbs => "fabs",
            Unary::Sqrt => "sqrt",
            Unary::Floor => "floor",
            Unary::Ceil => "ceil",
            Unary::Trunc => "trunc",
            Unary::RoundEven => "nearbyint",
            Unary::Round | Unary::Rsqrt | Unary::PairAddS | Unary::PairAddU => return None,
        };
        Some(format!(
            "__builtin_{function}{}({value})",
            if bits == 32 { "f" } else { "" }
        ))
    }

    fn binary(&self, operator: Binary) -> Option<String> {
        use Binary::*;
        let operands = if operator.is_signed() {
            self.signed_operands()
        } else {
            self.operands.to_vec()
        };
        let ([left, right], bits) = ([&operands[0], &operands[1]], self.to.lane.bits());
        let letter = if operator.is_signed() { 'i' } else { 'u' };
        Some(match operator {
            Shl | ShrU | ShrS => self.shift(operator),
            MinS | MinU => format!("MINIMUM({left}, {right})"),
            MaxS | MaxU => format!("MAXIMUM({left}, {right})"),
            MulHighS | MulHighU if bits == 64 => {
                format!("sylvite_multiply_high_{letter}64({left}, {right})")
            }
            MulHighS | MulHighU => {
                format!("({letter}{}){left} * {right} >> {bits}", (bits * 2).max(32))
            }
            // C would promote both to `int`, whose product can overflow.
            Mul if bits == 16 => format!("(u32){left} * {right}"),
            _ => format!("{left} {} {right}", symbol(operator)?),
        })
    }

    fn shift(&self, operator: Binary) -> String {
        let ([value, amount], last) = (
            [&self.operands[0], &self.operands[1]],
            self.to.lane.bits() - 1,
        );
        let amount = match amount.trim_end_matches(['u', 'l']).parse::<u64>() {
            Ok(constant) => (constant & u64::from(last)).to_string(),
            Err(_) if operator == Binary::ShrS => format!("({} & {last})", signed(amount, self.to)),
            Err(_) => format!("({amount} & {last})"),
        };
        match operator {
            Binary::ShrS => format!(
                "({})(({}){value} >> {amount})",
                name(self.to),
                signed_name(self.to)
            ),
            Binary::Shl => format!("{value} << {amount}"),
            _ => format!("{value} >> {amount}"),
        }
    }

    fn cast(&self, cast: Cast) -> Option<String> {
        let (value, from, to) = (
            &self.operands[0],
            lane_name(self.from.lane),
            lane_name(self.to.lane),
        );
        Some(match cast {
            Cast::Bits if from != to => format!("BITS({to}, {from}, {value})"),
            Cast::Bits => value.clone(),
            Cast::ExtS | Cast::SToF => format!("({to}){}", signed(value, self.from)),
            Cast::ExtU | Cast::Trunc | Cast::UToF | Cast::ExtF | Cast::TruncF => {
                format!("({to}){value}")
            }
            Cast::FToS => format!("TO_INTEGER({}, {value})", signed_name(self.to)),
            Cast::FToU | Cast::NarrowS | Cast::NarrowU => return None,
        })
    }

    fn comparison(&self) -> Option<String> {
        let (symbol, is_signed) = match self.node {
            Node::CompareInts(test, ..) => (integer_test(test), test.is_signed()),
            Node::CompareFloats(test, ..) => (float_test(test)?, false),
            _ => return None,
        };
        let operands = if is_signed {
            self.signed_operands()
        } else {
            self.operands.to_vec()
        };
        Some(operands.join(&format!(" {symbol} ")))
    }
}

fn symbol(operator: Binary) -> Option<&'static str> {
    use Binary::*;
    Some(match operator {
        Add | FAdd => "+",
        Sub | FSub => "-",
        Mul | FMul => "*",
        DivS | DivU | FDiv => "/",
        RemS | RemU => "%",
        And => "&",
        Or => "|",
        Xor => "^",
        _ => return None,
    })
}

fn integer_test(test: IntTest) -> &'static str {
    use IntTest::*;
    match test {
        Eq => "==",
        Ne => "!=",
        Slt | Ult => "<",
        Sle | Ule => "<=",
        Sgt | Ugt => ">",
        Sge | Uge => ">=",
    }
}

fn float_test(test: FloatTest) -> Option<&'static str> {
    use FloatTest::*;
    let symbols = [
        (Oeq, "=="),
        (Une, "!="),
        (Olt, "<"),
        (Ole, "<="),
        (Ogt, ">"),
        (Oge, ">="),
    ];
    symbols
        .into_iter()
        .find(|(known, _)| *known == test)
        .map(|(_, symbol)| symbol)
}
