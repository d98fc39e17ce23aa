//! Random expressions, kept as trees so that a failing case can be reduced.

use std::fmt;

use fastrand::Rng;

use super::math::transcendental;

/// Narrow types come up most, as they do in real pipelines.
const TYPES: &[&str] = &[
    "u8", "u8", "u8", "u16", "u16", "i16", "i16", "i32", "i32", "i32", "u32", "f32", "f32", "f32",
    "i8", "i64", "u64", "f64", "f16",
];

pub(super) type Type = &'static str;

#[derive(Clone)]
pub(super) struct Expr {
    /// Empty for what cannot stand in for anything else.
    pub ty: Type,
    /// The text, with `$` for each operand.
    pub template: String,
    pub operands: Vec<Expr>,
}

impl Expr {
    pub(super) fn new(
        ty: Type,
        template: impl Into<String>,
        operands: impl Into<Vec<Self>>,
    ) -> Self {
        Self {
            ty,
            template: template.into(),
            operands: operands.into(),
        }
    }

    pub(super) fn text(text: impl Into<String>) -> Self {
        Self::new("", text, [])
    }

    pub(super) fn cast(self, ty: Type) -> Self {
        if self.ty == ty {
            self
        } else {
            Self::new(ty, format!("{ty}($)"), [self])
        }
    }

    /// Every expression that is this one with one part made simpler.
    pub(super) fn simplifications(&self) -> Vec<Self> {
        let mut simpler = Vec::new();
        if !self.ty.is_empty() && !self.operands.is_empty() {
            simpler.push(Self::new(self.ty, format!("{}(1)", self.ty), []));
            let typed = self
                .operands
                .iter()
                .filter(|operand| !operand.ty.is_empty());
            let hoisted = typed.map(|operand| operand.clone().cast(self.ty));
            simpler.extend(
                hoisted.filter(|candidate| candidate.to_string().len() < self.to_string().len()),
            );
        }
        for (position, operand) in self.operands.iter().enumerate() {
            for replacement in operand.simplifications() {
                let mut whole = self.clone();
                whole.operands[position] = replacement;
                simpler.push(whole);
            }
        }
        simpler
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut operands = self.operands.iter();
        self.template.split('$').try_for_each(|text| {
            f.write_str(text)?;
            operands.next().map_or(Ok(()), |operand| operand.fmt(f))
        })
    }
}

pub(super) fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub(super) fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

pub(super) fn is_float(ty: Type) -> bool {
    ty.starts_with('f')
}

/// Where the leaves of an expression come from.
pub(super) trait Leaves {
    fn rng(&mut self) -> &mut Rng;
    /// Something that is not a constant, so that no arithmetic on it is refused as overflowing.
    fn leaf(&mut self) -> Expr;
    /// Whether the pipeline has `fast_math`. Its floats are then small whole numbers or halves, so
    /// that nothing rounds however it is fused or regrouped.
    fn is_fast(&self) -> bool;
    fn is_for_gpu(&self) -> bool;

    fn any_type(&mut self) -> Type {
        match pick(self.rng(), TYPES) {
            "f16" if self.is_fast() => "f32",
            ty => ty,
        }
    }

    /// `value` as an operand of type `ty`.
    fn convert(&self, value: Expr, ty: Type) -> Expr {
        if self.is_fast() && is_float(ty) {
            return Expr::new(ty, format!("{ty}(i32($) % 8 - 3)"), [value]);
        }
        value.cast(ty)
    }
}

const ANY_BINARY: &[&str] = &[
    "($ + $)",
    "($ + $)",
    "($ + $)",
    "($ - $)",
    "($ - $)",
    "($ * $)",
    "($ / $)",
    "min($, $)",
    "max($, $)",
];
const INTEGER_BINARY: &[&str] = &[
    "($ % $)",
    "($ & $)",
    "($ | $)",
    "($ ^ $)",
    "($ >> $)",
    "($ << $)",
    "saturating_add($, $)",
    "saturating_sub($, $)",
];
const NARROW_BINARY: &[&str] = &[
    "halving_add($, $)",
    "rounding_halving_add($, $)",
    "T(absd($, $))",
    "T(widening_mul($, $) >> 3)",
    "T_sat(widening_add($, $))",
];
const INTEGER_UNARY: &[&str] = &[
    "T(abs($))",
    "(~$)",
    "T(popcount($))",
    "T(count_leading_zeros($))",
    "T(count_trailing_zeros($))",
    "clamp($, 3, 90)",
];
const FLOAT_UNARY: &[&str] = &[
    "abs($)",
    "(-$)",
    "strict_float($)",
    "floor($)",
    "ceil($)",
    "round($)",
    "trunc($)",
    "sqrt(abs($))",
    "clamp($, -2.5, 40.0)",
];
/// What does not round on small floats.
const EXACT: &[&str] = &[
    "($ + $)",
    "($ + $)",
    "($ - $)",
    "($ * $)",
    "($ * $)",
    "($ / 2.0)",
    "strict_float($ * $)",
    "min($, $)",
    "max($, $)",
    "abs($)",
    "(-$)",
];

pub(super) fn value(leaves: &mut impl Leaves, ty: Type, depth: u32) -> Expr {
    let Some(below) = depth.checked_sub(1) else {
        let leaf = leaves.leaf();
        return leaves.convert(leaf, ty);
    };
    let is_exact = leaves.is_fast() && is_float(ty);
    let is_for_gpu = leaves.is_for_gpu();
    let rng = leaves.rng();
    let template = match rng.u32(..22) {
        0..=13 if is_exact => pick(rng, EXACT),
        0..=8 => pick(rng, ANY_BINARY),
        9..=11 if !is_float(ty) => pick(rng, INTEGER_BINARY),
        12 if !is_float(ty) && !ty.ends_with("64") => pick(rng, NARROW_BINARY),
        13 => pick(
            rng,
            if is_float(ty) {
                FLOAT_UNARY
            } else {
                INTEGER_UNARY
            },
        ),
        14 | 15 => {
            let operands = [
                condition(leaves, below),
                value(leaves, ty, below),
                value(leaves, ty, 0),
            ];
            return Expr::new(ty, "select($, $, $)", operands);
        }
        16 | 17 => {
            let saturates = rng.bool() && !is_float(ty);
            let other = leaves.any_type();
            let operand = value(leaves, other, below);
            return if saturates {
                Expr::new(ty, format!("{ty}_sat($)"), [operand])
            } else {
                leaves.convert(operand, ty)
            };
        }
        18 => {
            let float = if ty == "f64" { ty } else { "f32" };
            let seed = value(leaves, "i32", below);
            let result = transcendental(leaves.rng(), float, seed);
            return leaves.convert(result, ty);
        }
        19 if !is_for_gpu && rng.bool() => {
            let result = foreign(leaves, below);
            return leaves.convert(result, ty);
        }
        _ => return value(leaves, ty, 0),
    };
    let mut operands = vec![value(leaves, ty, below)];
    if template.matches('$').count() == 2 {
        let is_constant = chance(leaves.rng(), 35);
        operands.push(if is_constant && is_exact {
            let text = pick(leaves.rng(), &["0.5", "3.0", "-1.0", "0.0"]);
            Expr::new(ty, format!("{ty}({text})"), [])
        } else if is_constant {
            constant(leaves.rng(), ty, template)
        } else {
            value(leaves, ty, below)
        });
    }
    Expr::new(ty, template.replace('T', ty), operands)
}

/// A call of an extern function, a `require` that always holds, or a `print_when` that never does.
fn foreign(leaves: &mut impl Leaves, depth: u32) -> Expr {
    let first = value(leaves, "i32", depth);
    match leaves.rng().u32(..4) {
        2 => Expr::new(
            "i32",
            "print_when($ * 2 == 1, $, \"odd\")",
            [value(leaves, "i32", 0), first],
        ),
        0 => Expr::new("i16", "mixed($, $)", [first, value(leaves, "u8", 0)]),
        1 => Expr::new("f32", "halved($)", [first.cast("f32")]),
        _ => Expr::new(
            "i32",
            "require($ * 2 != 1, $)",
            [value(leaves, "i32", 0), first],
        ),
    }
}

/// A right operand for `template` that is never zero, nor too far to shift.
fn constant(rng: &mut Rng, ty: Type, template: &str) -> Expr {
    let text = match () {
        () if is_float(ty) && chance(rng, 12) => {
            pick(rng, &["f32.nan", "f32.infinity", "-f32.infinity"])
        }
        () if is_float(ty) => pick(rng, &["0.5", "3.0", "-1.25", "0.1", "100.0"]),
        () if template.contains("<<") || template.contains(">>") => {
            pick(rng, &["1", "2", "5", "7"])
        }
        () if ty.starts_with('i') && chance(rng, 25) => pick(rng, &["-1", "-3", "-8", "-128"]),
        () => pick(rng, &["1", "2", "3", "4", "7", "10", "16", "127"]),
    };
    Expr::new(ty, format!("{ty}({text})"), [])
}

pub(super) fn condition(leaves: &mut impl Leaves, depth: u32) -> Expr {
    if depth > 0 && chance(leaves.rng(), 25) {
        let template = pick(leaves.rng(), &["($ && $)", "($ || $)", "(!$ != $)"]);
        return Expr::new(
            "bool",
            template,
            [condition(leaves, depth - 1), condition(leaves, 0)],
        );
    }
    let left = leaves.leaf();
    let right = if leaves.rng().bool() {
        constant(leaves.rng(), left.ty, "")
    } else {
        leaves.leaf().cast(left.ty)
    };
    Expr::new(
        "bool",
        pick(
            leaves.rng(),
            &[
                "($ < $)", "($ <= $)", "($ > $)", "($ >= $)", "($ == $)", "($ != $)",
            ],
        ),
        [left, right],
    )
}
