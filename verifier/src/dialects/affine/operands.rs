//! The operands of a map or a set: which values may be its dimensions and its symbols.
//!
//! A symbol does not change while the function runs its loops. A dimension may also be a loop's
//! counter, or an affine function of dimensions.

use rustc_hash::FxHashSet;

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Parallel};
use crate::diag::Span;
use crate::dialects::{arith, memref, tensor};
use crate::ir::{
    Check, DYNAMIC, Op, Parsed, Parser, Printer, SINCE_22, Trait, Use, Value, fail, require,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Dimension,
    Symbol,
}

/// The function or module whose own values are the symbols of the ops in it.
pub(super) struct Scope<'m> {
    user: Op<'m>,
    owner: Option<Op<'m>>,
}

impl<'m> Scope<'m> {
    pub(super) fn around(user: Op<'m>) -> Self {
        let owner = user.ancestors().find(|it| it.has(Trait::AffineScope));
        Self { user, owner }
    }

    /// The op that has `value` directly in one of its regions.
    fn holder(&self, value: Value) -> Option<Op<'m>> {
        let module = self.user.module;
        module.owner_of(module.defining_block(value)?)
    }

    fn is_top_level(&self, value: Value) -> bool {
        self.holder(value).map(|it| it.id) == self.owner.map(|it| it.id)
    }

    pub(super) fn allows(&self, value: Value, role: Role) -> bool {
        let mut pending = vec![(value, role)];
        let mut seen = FxHashSet::default();
        while let Some((value, role)) = pending.pop() {
            let Some((needed, role)) = self.needs(value, role) else {
                return false;
            };
            let next = needed.iter().map(|&value| (value, role));
            pending.extend(next.filter(|&item| seen.insert(item)));
        }
        true
    }

    /// The values that must have a role for `value` to have one, unless it cannot.
    fn needs(&self, value: Value, role: Role) -> Option<(&'m [Value], Role)> {
        if !self.user.ty(value).is_index() {
            return None;
        }
        let nothing = Some((&[][..], role));
        if self.is_top_level(value) {
            return nothing;
        }
        let Some(definer) = self.user.module.definer(value) else {
            return nothing.filter(|_| role == Role::Dimension && self.is_counter(value));
        };
        let is_later = self.user.is_in(SINCE_22);
        let operands = definer.operands();
        match definer.code() {
            Apply::CODE => Some((operands, role)),
            DelinearizeIndex::CODE | LinearizeIndex::CODE if is_later => Some((operands, role)),
            memref::Dim::CODE | tensor::Dim::CODE => Some((self.size_of(definer)?, Role::Symbol)),
            _ if !definer.has(Trait::Pure) && !definer.is_of(&arith::DIALECT) => None,
            _ => (is_later || operands.is_empty()).then_some((operands, Role::Symbol)),
        }
    }

    fn is_counter(&self, argument: Value) -> bool {
        self.holder(argument).is_some_and(|holder| {
            let first = holder
                .blocks()
                .next()
                .and_then(|it| holder.module.arguments(it).first());
            let is_carried = first != Some(&argument) && holder.is_in(SINCE_22);
            holder.is(Parallel::DEF) || holder.is(For::DEF) && !is_carried
        })
    }

    /// The value that a `dim` op gives back, or none at all if that is fixed in the scope.
    fn size_of(&self, dim: Op<'m>) -> Option<&'m [Value]> {
        let module = dim.module;
        let &[source, index] = dim.operands() else {
            return None;
        };
        if self.holder(source)?.has(Trait::AffineScope) {
            return Some(&[]);
        }
        let constant = module.definer(index)?.attribute("value")?.as_integer()?;
        let dimension = usize::try_from(constant).ok()?;
        let mut maker = module.definer(source)?;
        if maker.is(memref::Cast::DEF) {
            maker = module.definer(*maker.operands().first()?)?;
        }
        let sizes = match maker.code() {
            memref::Alloc::CODE => maker.operands(),
            memref::View::CODE => maker.operands().get(2..)?,
            memref::SubView::CODE => {
                let offsets = memref::dynamic_count(memref::numbers(maker, "static_offsets"));
                maker.operands().get(1 + offsets..)?
            }
            _ => return None,
        };
        let shape = maker.ty(*maker.results().first()?).shape();
        if *shape.get(dimension)? != DYNAMIC {
            return Some(&[]);
        }
        let at = memref::dynamic_count(&shape[..dimension]);
        sizes.get(at..=at)
    }
}

/// The first `dimensions` of `values` can be dimensions, and the rest symbols.
pub(super) fn check_roles(op: Op, values: &[Value], dimensions: usize) -> Check {
    let scope = Scope::around(op);
    for (at, &value) in values.iter().enumerate() {
        let role = if at < dimensions {
            Role::Dimension
        } else {
            Role::Symbol
        };
        require(scope.allows(value, role), || NotAffine {
            problem: match role {
                Role::Dimension => "op operand cannot be used as a dimension id".to_owned(),
                Role::Symbol => "op operand cannot be used as a symbol".to_owned(),
            },
            at: op.span(),
            used: op.use_span(value),
            defined: op.module.value_span(value),
        })?;
    }
    Ok(())
}

/// Each of `values` can be a dimension, or else `problem` is the message.
pub(super) fn check_dimensions(op: Op, values: &[Value], problem: &str) -> Check {
    let scope = Scope::around(op);
    match values
        .iter()
        .find(|&&value| !scope.allows(value, Role::Dimension))
    {
        Some(&value) => fail(NotAffine {
            problem: problem.to_owned(),
            at: op.span(),
            used: op.use_span(value),
            defined: op.module.value_span(value),
        }),
        None => Ok(()),
    }
}

/// An op has as many operands as its map or set takes, or else `problem` is the message.
pub(super) fn check_count(op: Op, found: usize, wanted: usize, problem: &'static str) -> Check {
    require(found == wanted, || InputCount {
        problem,
        found,
        wanted,
        at: op.span(),
    })
}

/// `(dimensions)[symbols]`. Also gives how many dimensions there are.
pub(super) fn parse_inputs(parser: &mut Parser) -> Parsed<(Vec<Use>, usize)> {
    let mut inputs = parser.delimited_in("(", ")", " in operand list", Parser::operand)?;
    let dimensions = inputs.len();
    if parser.at("[") {
        inputs.extend(parser.delimited_in("[", "]", " in operand list", Parser::operand)?);
    }
    Ok((inputs, dimensions))
}

/// The inputs of a map or a set, which takes `wanted` dimensions and symbols. Each has its message.
pub(super) fn parse_counted_inputs(
    parser: &mut Parser,
    wanted: [(usize, &'static str); 2],
) -> Parsed<Vec<Use>> {
    let (inputs, dimensions) = parse_inputs(parser)?;
    for (found, (wanted, problem)) in [dimensions, inputs.len() - dimensions]
        .into_iter()
        .zip(wanted)
    {
        if found != wanted {
            return parser.fail(InputCount {
                problem,
                found,
                wanted,
                at: parser.op_span(),
            });
        }
    }
    Ok(inputs)
}

pub(super) fn print_inputs(printer: &mut Printer, inputs: &[Value], dimensions: usize) {
    let (dimensions, symbols) = inputs.split_at(dimensions);
    printer.text("(");
    printer.values(dimensions);
    printer.text(")");
    if !symbols.is_empty() {
        printer.text("[");
        printer.values(symbols);
        printer.text("]");
    }
}

crate::diagnostics! {
    /// A symbol is a constant, a value defined directly in the function, or a pure function of
    /// symbols. A dimension is a symbol, the counter of an affine loop, or an `affine.apply` of
    /// dimensions.
    error D0601 NotAffine { problem: String, at: Span, used: Span, defined: Span }
        message "{problem}"
        at at
        label used "used here"
        label defined "this can change in ways that no affine map describes"
        help "compute it with `affine.apply`, or use the ops of `scf` and `memref`, which take any index"
        wrong (example!("affine.for %i = 0 to 2 {\n    %j = arith.muli %i, %i : index\n    affine.store %x, %m[%j] : memref<8xf32>\n  }"))
        right (example!("affine.for %i = 0 to 2 {\n    affine.store %x, %m[%i * 2] : memref<8xf32>\n  }"))

    /// A map or a set is given one operand for each dimension, and then one for each symbol.
    error D0602 InputCount { problem: &'static str, found: usize, wanted: usize, at: Span }
        message "{problem}"
        at at "has {found} where {wanted} are needed"
        help "write the dimensions between `(` and `)`, and the symbols between `[` and `]`"
        wrong (example!("%i = affine.apply affine_map<(d)[s] -> (d + s)>(%n, %n)"))
        right (example!("%i = affine.apply affine_map<(d)[s] -> (d + s)>(%n)[%n]"))
}
