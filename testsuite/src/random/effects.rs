//! What must not be evaluated at a point that a `where` skips: `require`s and extern calls.

use super::algorithm::Writer;
use super::expr::{Expr, Type, chance, pick};

impl Writer<'_> {
    /// `value` with a part that fails or crashes wherever `condition` is false.
    pub(super) fn demanding(&mut self, value: Expr, ty: Type, condition: &Expr) -> Expr {
        let template = match self.rng.bool() {
            true => "require($, $, \"skipped\")".to_owned(),
            false => format!("{ty}(checked($, i32($)))"),
        };
        Expr::new(ty, template, [condition.clone(), value])
    }

    /// Declares a func that fails at a third of its points. Gives a read of it, and the condition
    /// that makes that safe.
    pub(super) fn partial_func(&mut self) -> (Expr, Expr) {
        let name = format!("holed{}", self.algorithm.partial_funcs.len());
        let value = pick(
            self.rng,
            &["require(x % 3 != 1, x)", "checked(x % 3 != 1, x)"],
        );
        let lines = &mut self.algorithm.lines;
        lines.push(Expr::text(format!("func {name}(x) = {value}")));
        if chance(self.rng, 30) {
            lines.push(Expr::text(format!("{name}(x) *= 2")));
        }
        let at = format!("{} + {}", self.index(), self.index());
        let read = Expr::new("i32", format!("{name}({at})"), []);
        self.algorithm.partial_funcs.push(name);
        (read, Expr::new("bool", format!("({at}) % 3 != 1"), []))
    }

    /// Whether the next `where` is to protect something. A kernel can neither fail nor call out.
    pub(super) fn wants_effect(&mut self, percent: u32) -> bool {
        !self.is_for_gpu && chance(self.rng, percent)
    }
}
