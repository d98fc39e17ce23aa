//! `scatter` and `gather`. An update that has them is checked once for each point that it writes,
//! and each time they stand for their next argument.

use sylvite_verifier::diag::Span;

use crate::check::diagnostics::ScatterSizesDiffer;
use crate::check::expr::builtins::Call;
use crate::check::scope::value::Value;
use crate::check::{Checked, Checker};

#[derive(Default)]
pub(crate) struct Scatter {
    /// How many points have been started.
    started: usize,
    /// How many there are, and the call that says so.
    size: Option<(usize, Span)>,
    side: Side,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Side {
    #[default]
    Neither,
    Left,
    Right,
}

impl<'a> Checker<'a> {
    /// Turns to the left side of the update's next point, if it has one.
    pub(super) fn start_point(&mut self) -> bool {
        let Some(context) = self.stack.definitions.last_mut() else {
            return false;
        };
        let scatter = &mut context.scatter;
        scatter.started += 1;
        scatter.side = Side::Left;
        // A `let` may hold a `gather`.
        context.expanded.clear();
        scatter.started <= scatter.size.map_or(1, |(count, _)| count)
    }

    pub(super) fn end_left_side(&mut self) {
        self.turn_to(Side::Right);
    }

    pub(super) fn outside_scatter<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.turn_to(Side::Neither);
        check(self)
    }

    fn turn_to(&mut self, side: Side) {
        if let Some(context) = self.stack.definitions.last_mut() {
            context.scatter.side = side;
            if context.scatter.size.is_some() && side == Side::Neither {
                context.expanded.clear();
            }
        }
    }

    pub(in crate::check) fn scatter_call(&mut self, call: &Call<'_, 'a>) -> Checked<Value<'a>> {
        let items = match call.arguments {
            [only] if let Value::List(items) = &only.value => &items[..],
            items => items,
        };
        let scatter = self
            .stack
            .definitions
            .last_mut()
            .map(|context| &mut context.scatter);
        let is_placed = |scatter: &&mut Scatter| match scatter.side {
            Side::Left => !items.is_empty(),
            Side::Right => scatter.size.is_some(),
            Side::Neither => false,
        };
        let Some(scatter) = scatter.filter(is_placed) else {
            let advice = "an update writes several points at once as in `f(scatter(0, 1)) = gather(f(1), f(0))`";
            return Err(self.misplaced(call.span, "this list of points", advice));
        };
        let (expected, first) = *scatter.size.get_or_insert((items.len(), call.span));
        if items.len() == expected {
            return Ok(items[scatter.started - 1].value.clone());
        }
        Err(self.error(ScatterSizesDiffer {
            name: call.name,
            found: items.len(),
            expected,
            at: call.span,
            first,
        }))
    }
}
