//! Writes types and affine expressions.

use std::ops::Range;

use super::Printer;
use super::names::push_number;
use crate::ir::Value;
use crate::ir::float::FloatFormat;
use crate::ir::{AffineExpr, AffineMap, AffineOp, DYNAMIC, Signedness, Type, TypeKind};
use crate::version::UNTIL_15;

impl Printer<'_> {
    /// A type.
    pub fn ty(&mut self, ty: Type) {
        if let Some(text) = self.type_texts.get(&ty) {
            self.out.push_str(text);
            return;
        }
        let start = self.out.len();
        self.uncached_type(ty);
        if self.context.module.is_some() && self.out.len() - start < 256 {
            self.type_texts.insert(ty, self.out[start..].into());
        }
    }

    fn uncached_type(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Index => self.text("index"),
            TypeKind::None => self.text("none"),
            TypeKind::Integer(width, Signedness::Signless) => self.show(format_args!("i{width}")),
            TypeKind::Integer(width, Signedness::Signed) => self.show(format_args!("si{width}")),
            TypeKind::Integer(width, Signedness::Unsigned) => self.show(format_args!("ui{width}")),
            TypeKind::Float(_) => self.text(FloatFormat::of(ty).map_or("", |format| format.name)),
            TypeKind::Complex(part) => self.bracketed("complex<", &[*part]),
            TypeKind::Tuple(parts) => self.bracketed("tuple<", parts),
            TypeKind::Function { inputs, results } => self.function_type(inputs, results),
            TypeKind::Vector { .. } => self.shaped("vector<", ty, [None, None]),
            TypeKind::Tensor { encoding, .. } => {
                self.shaped("tensor<", ty, [encoding.as_ref(), None])
            }
            TypeKind::MemRef { layout, space, .. } => {
                self.shaped("memref<", ty, [layout.as_ref(), space.as_ref()])
            }
            TypeKind::Dialect(known, parameters) => {
                self.show(format_args!("!{}", known.name));
                (known.print)(self, parameters);
            }
            TypeKind::Opaque(text) => self.text(text),
        }
    }

    fn bracketed(&mut self, opening: &str, parts: &[Type]) {
        self.text(opening);
        self.types(parts);
        self.text(">");
    }

    fn shaped(&mut self, opening: &str, ty: Type, extras: [Option<&crate::ir::Attr>; 2]) {
        self.text(opening);
        if !ty.is_ranked() {
            self.text("*x");
        }
        for (at, &size) in ty.shape().iter().enumerate() {
            match ty.scalable().get(at) {
                // MLIR 15 has one pair of brackets around them all.
                Some(true) if self.is_in(UNTIL_15) => {
                    let is_fixed = |at: usize| ty.scalable().get(at) != Some(&true);
                    self.text(if is_fixed(at.wrapping_sub(1)) {
                        "["
                    } else {
                        ""
                    });
                    self.size(size);
                    self.text(if is_fixed(at + 1) { "]" } else { "" });
                }
                Some(true) => self.show(format_args!("[{size}]")),
                _ => self.size(size),
            }
            self.text("x");
        }
        self.ty(ty.element());
        for extra in extras.into_iter().flatten() {
            self.text(", ");
            if ty.is_memref() {
                self.attr_briefly(extra)
            } else {
                self.attr(extra)
            }
        }
        self.text(">");
    }

    /// A number, or `?`.
    pub(crate) fn size(&mut self, size: i64) {
        if size == DYNAMIC {
            self.text("?")
        } else {
            push_number(&mut self.out, size)
        }
    }

    /// `(inputs) -> results`.
    pub(crate) fn function_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.text("(");
        self.types(inputs);
        self.text(")");
        self.arrow_types(results);
    }

    /// ` -> T` or ` -> (T, U)`.
    pub(crate) fn arrow_types(&mut self, results: &[Type]) {
        let is_bare = matches!(results, [only] if only.signature().is_none());
        self.text(if is_bare { " -> " } else { " -> (" });
        self.types(results);
        self.text(if is_bare { "" } else { ")" });
    }

    pub(super) fn affine_inputs(&mut self, dimensions: usize, symbols: usize) {
        self.text("(");
        self.separated(0..dimensions, |printer, at| {
            printer.show(format_args!("d{at}"))
        });
        self.text(")");
        if symbols > 0 {
            self.text("[");
            self.separated(0..symbols, |printer, at| {
                printer.show(format_args!("s{at}"))
            });
            self.text("]");
        }
    }

    /// Without `affine_map<..>` around it.
    pub(crate) fn affine_map(&mut self, map: &AffineMap) {
        self.affine_inputs(map.dimensions, map.symbols);
        self.text(" -> (");
        self.separated(&map.results, |printer, result| {
            printer.affine(result, false)
        });
        self.text(")");
    }

    /// Some results of `map`, with its operands in place of its dimensions and symbols.
    pub(crate) fn affine_exprs(
        &mut self,
        map: &AffineMap,
        results: Range<usize>,
        operands: &[Value],
    ) {
        let (dimensions, symbols) = operands.split_at(map.dimensions);
        self.affine_values = Some([dimensions.to_vec(), symbols.to_vec()]);
        self.separated(&map.results[results], |printer, result| {
            printer.affine(result, false)
        });
        self.affine_values = None;
    }

    /// `is_tight` if the operator around it binds more strongly than a sum.
    pub(super) fn affine(&mut self, expr: &AffineExpr, is_tight: bool) {
        let (op, left, right) = match expr {
            // The most negative number has no literal.
            AffineExpr::Constant(i64::MIN) => {
                return self.show(format_args!("({} - 1)", -i64::MAX));
            }
            AffineExpr::Constant(value) => return self.show(value),
            AffineExpr::Dimension(at) if let Some([values, _]) = &self.affine_values => {
                return self.value(values[*at]);
            }
            AffineExpr::Symbol(at) if let Some([_, values]) = &self.affine_values => {
                let value = values[*at];
                self.text("symbol(");
                self.value(value);
                return self.text(")");
            }
            AffineExpr::Dimension(at) => return self.show(format_args!("d{at}")),
            AffineExpr::Symbol(at) => return self.show(format_args!("s{at}")),
            AffineExpr::Binary(op, left, right) => (op, left, right),
        };
        self.text(if is_tight { "(" } else { "" });
        match (op, &**right) {
            (AffineOp::Add, _) => {
                self.affine(left, false);
                self.affine_term(right);
            }
            (AffineOp::Multiply, AffineExpr::Constant(-1)) => {
                self.text("-");
                self.affine(left, true);
            }
            _ => {
                self.affine(left, true);
                self.text(match op {
                    AffineOp::Modulo => " mod ",
                    AffineOp::FloorDivide => " floordiv ",
                    AffineOp::CeilDivide => " ceildiv ",
                    AffineOp::Multiply | AffineOp::Add => " * ",
                });
                self.affine(right, true);
            }
        }
        self.text(if is_tight { ")" } else { "" });
    }

    /// ` + term`, or a subtraction if the term is negative.
    fn affine_term(&mut self, term: &AffineExpr) {
        match term.split_factor() {
            (negated, -1) => {
                self.text(" - ");
                self.affine(
                    negated,
                    matches!(negated, AffineExpr::Binary(AffineOp::Add, ..)),
                );
            }
            (negated, factor @ -0x7fff_ffff_ffff_ffff..-1) => {
                self.text(" - ");
                self.affine(negated, true);
                self.show(format_args!(" * {}", -factor));
            }
            (AffineExpr::Constant(value @ -0x7fff_ffff_ffff_ffff..0), 1) => {
                self.show(format_args!(" - {}", -value))
            }
            _ => {
                self.text(" + ");
                self.affine(term, false);
            }
        }
    }
}
