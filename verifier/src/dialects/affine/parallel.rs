//! `affine.parallel`: a nest of loops whose iterations may run in any order.

use std::ops::Range;

use super::control::has_both_bounds;
use super::operands::{check_count, check_roles};
use super::{Yield, map_of};
use crate::diag::Span;
use crate::dialects::arith::{self, ATOMIC_KIND};
use crate::dialects::vector::{I64_LIST, integers};
use crate::ir::constraints::*;
use crate::ir::*;

const REDUCTIONS: AttrConstraint = attributes(
    "Reduction ops",
    |attr| {
        attr.as_array()
            .is_some_and(|kinds| kinds.iter().all(|it| ATOMIC_KIND.case_in(it).is_some()))
    },
    AttrSyntax::Plain,
)
.of_class(is_array);
const GROUP_SIZES: AttrConstraint = attributes(
    "32-bit signless integer elements attribute",
    |attr| matches!(attr.kind(), AttrKind::DenseElements(ty, _) if ty.element() == Type::I32),
    AttrSyntax::Plain,
);

crate::ops! {
    in super::DIALECT, after super::control::CODES;

    /// A nest of loops whose iterations are independent, apart from the reductions of what they yield.
    /// The results of each map are in groups, one for each loop.
    Parallel = "affine.parallel" {
        operands { mapOperands: Variadic(INDEX) }
        results { outputs: Variadic(ANY) }
        properties {
            reductions: One(REDUCTIONS),
            lowerBoundsMap: One(AFFINE_MAP),
            lowerBoundsGroups: One(GROUP_SIZES),
            upperBoundsMap: One(AFFINE_MAP),
            upperBoundsGroups: One(GROUP_SIZES),
            steps: One(I64_LIST),
        }
        regions { region: ExactlyOne }
        traits [SingleBlock, ImplicitTerminator(Yield::DEF), AllocationScope]
        format ("custom<Parallel>($reductions, $lowerBoundsMap, $lowerBoundsGroups, $upperBoundsMap, $upperBoundsGroups, $steps) attr-dict")
        rules [has_bounds_for_each_counter, reduces_each_result, bounds_are_affine]
    }
}

/// The word before the list, the word that chooses within a group, the map and the groups.
const BOUNDS: [[&str; 4]; 2] = [
    ["=", "max", "lowerBoundsMap", "lowerBoundsGroups"],
    ["to", "min", "upperBoundsMap", "upperBoundsGroups"],
];

impl<'m> Parallel<'m> {
    /// The map of the lower (0) or the upper (1) bounds, and its operands.
    pub fn bounds(self, side: usize) -> (&'m AffineMap, &'m [Value]) {
        let (lower, upper) = self
            .mapOperands()
            .split_at(map_of(*self, BOUNDS[0][2]).inputs());
        (map_of(*self, BOUNDS[side][2]), [lower, upper][side])
    }

    fn group_sizes(self, side: usize) -> impl ExactSizeIterator<Item = i64> {
        let sizes = [self.lowerBoundsGroups(), self.upperBoundsGroups()][side];
        let count = sizes.ty().and_then(Type::element_count).unwrap_or(0);
        (0..count as usize).map(|at| sizes.element_bits(at).unwrap_or(0))
    }

    /// Which results of that map bound each loop.
    pub fn groups(self, side: usize) -> impl Iterator<Item = Range<usize>> {
        self.group_sizes(side).scan(0, |next, size| {
            *next += size as usize;
            Some(*next - size as usize..*next)
        })
    }

    /// How each result is reduced, as a case of [`ATOMIC_KIND`].
    pub fn kinds(self) -> impl Iterator<Item = &'static str> {
        let kinds = self.reductions().as_array().unwrap_or_default();
        kinds.iter().filter_map(|kind| ATOMIC_KIND.case_in(kind))
    }
}

pub(super) const PARALLEL: Directive = Directive {
    name: "Parallel",
    parse: parse_parallel,
    print: print_parallel,
};

/// `(0, max(%i, 2))`. Gives the operands.
fn parse_bounds(
    parser: &mut Parser,
    [before, choice, property, groups]: [&'static str; 4],
) -> Parsed<Vec<Use>> {
    parser.expect(before)?;
    let mut sizes = Vec::new();
    let group = |parser: &mut Parser| match parser.eat(choice) {
        true => parser.delimited_in("(", ")", " in affine map", Parser::affine_expr),
        false => Ok(vec![parser.affine_expr()?]),
    };
    let (map, operands) = parser.affine_map_of_values(|parser| {
        let groups = parser.delimited("(", ")", group)?;
        sizes.extend(groups.iter().map(|group| group.len() as i64));
        Ok(groups.concat())
    })?;
    parser.set(property, Attr::affine_map(map));
    parser.set(
        groups,
        Attr::dense(Type::tensor(&[sizes.len() as i64], Type::I32), &sizes),
    );
    Ok(operands)
}

fn parse_steps(parser: &mut Parser) -> Parsed<Vec<i64>> {
    let (map, _) = parser.affine_map_of_values(|parser| {
        parser.delimited_in("(", ")", " in affine map", Parser::affine_expr)
    })?;
    match map.results.iter().map(AffineExpr::as_constant).collect() {
        Some(steps) => Ok(steps),
        None => parser.fail(BadNest {
            problem: "steps must be constant integers".to_owned(),
            at: parser.op_span(),
        }),
    }
}

fn parse_kind(parser: &mut Parser) -> Parsed<Attr> {
    let at = parser.span();
    let word = parser.string()?;
    match ATOMIC_KIND
        .cases_in(parser.version())
        .find(|case| case.0 == word)
    {
        Some((_, kind)) => Ok(ATOMIC_KIND.attribute(kind)),
        None => parser.fail(BadReduction {
            problem: format!("invalid reduction value: \"{word}\""),
            at,
        }),
    }
}

fn parse_parallel(parser: &mut Parser, _: &[&'static str]) -> Check {
    let counters = parser.delimited_in("(", ")", " in argument list", |parser| {
        Ok(Argument {
            ty: Type::INDEX,
            ..parser.argument()?
        })
    })?;
    let operands = [
        parse_bounds(parser, BOUNDS[0])?,
        parse_bounds(parser, BOUNDS[1])?,
    ];
    parser.set_operands("mapOperands", &operands.concat());
    let steps = match parser.eat("step") {
        true => parse_steps(parser)?,
        false => vec![1; counters.len()],
    };
    let steps = steps.into_iter().map(|step| Attr::integer(Type::I64, step));
    parser.set("steps", Attr::array(steps.collect()));
    let kinds = match parser.eat("reduce") {
        true => parser.delimited("(", ")", parse_kind)?,
        false => Vec::new(),
    };
    parser.set("reductions", Attr::array(kinds));
    let results = parser.arrow_types()?;
    parser.set_types("outputs", &results);
    let body = parser.region(&counters)?;
    parser.ensure_terminator(body, Yield::DEF);
    parser.add_region(body);
    Ok(())
}

fn print_parallel(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let nest = Parallel(op);
    printer.text(" (");
    printer.values(op.module.arguments(op.entry_block(0)));
    for (side, [before, choice, ..]) in BOUNDS.into_iter().enumerate() {
        let (map, operands) = nest.bounds(side);
        printer.show(format_args!(") {before} ("));
        printer.separated(nest.groups(side), |printer, group| {
            let is_choice = group.len() != 1;
            if is_choice {
                printer.show(format_args!("{choice}("));
            }
            printer.affine_exprs(map, group, operands);
            printer.text(if is_choice { ")" } else { "" });
        });
    }
    printer.text(")");
    let steps = integers(nest.steps());
    if steps.iter().any(|&step| step != 1) {
        printer.text(" step (");
        printer.separated(steps, Printer::show);
        printer.text(")");
    }
    if !op.results().is_empty() {
        printer.text(" reduce (");
        printer.separated(
            nest.reductions().as_array().unwrap_or_default(),
            |printer, kind| {
                printer.text("\"");
                printer.enum_case(&ATOMIC_KIND, ATOMIC_KIND.value_in(kind).unwrap_or_default());
                printer.text("\"");
            },
        );
        printer.text(") -> (");
        printer.types_of(op.results());
        printer.text(")");
    }
    printer.text(" ");
    printer.region(nest.region(), RegionStyle::BARE);
}

fn renumbered(kinds: &Attr, convert: fn(&Attr) -> Attr) -> Attr {
    (kinds.as_array()).map_or_else(
        || kinds.clone(),
        |kinds| Attr::array(kinds.iter().map(convert).collect()),
    )
}

pub(super) fn upgrade(parser: &mut Parser) {
    if parser.op_def() == Parallel::DEF
        && parser.is_in(SINCE_22)
        && let Some(kinds) = parser.get("reductions")
    {
        parser.set("reductions", renumbered(kinds, arith::atomic_kind_from_22));
    }
}

pub(super) fn downgrade<'m>(op: Op<'m>, name: &'m str, value: &Attr) -> Option<(&'m str, Attr)> {
    Some(match name == "reductions" && op.is_in(SINCE_22) {
        true => (name, renumbered(value, arith::atomic_kind_for_22)),
        false => (name, value.clone()),
    })
}

fn has_bounds_for_each_counter(op: Parallel) -> Check {
    let bad = |problem| {
        fail(BadNest {
            problem,
            at: op.span(),
        })
    };
    let counters = op.module.arguments(op.entry_block(0));
    let [lower, upper] = [0, 1].map(|side| op.group_sizes(side).len());
    let steps = integers(op.steps()).len();
    if [lower, upper, steps] != [counters.len(); 3] {
        return bad(format!(
            "op the number of region arguments ({}) and the number of map groups for lower ({lower}) and \
             upper bound ({upper}), and the number of steps ({steps}) must all match",
            counters.len()
        ));
    }
    has_both_bounds(
        *op,
        [0, 1].map(|side| op.group_sizes(side).any(|size| size <= 0)),
    )?;
    for (side, adjective) in ["lower", "upper"].into_iter().enumerate() {
        let wanted: i64 = op.group_sizes(side).sum();
        if wanted != map_of(*op, BOUNDS[side][2]).results.len() as i64 {
            return bad(format!(
                "op expected {adjective} bounds map to have {wanted} results"
            ));
        }
    }
    if counters.iter().all(|&counter| op.ty(counter).is_index()) {
        return Ok(());
    }
    bad("op expected the induction variables to be of index type".to_owned())
}

fn reduces_each_result(op: Parallel) -> Check {
    let suits = |(kind, ty): (&str, Type)| match (kind, ty.kind()) {
        ("assign", _) | ("addf" | "mulf" | "maximumf" | "minimumf", TypeKind::Float(_)) => true,
        ("addi" | "muli" | "ori" | "andi", TypeKind::Integer(..)) => true,
        ("maxs" | "mins", TypeKind::Integer(_, sign)) => *sign == Signedness::Signed,
        ("maxu" | "minu", TypeKind::Integer(_, sign)) => *sign == Signedness::Unsigned,
        _ => false,
    };
    let problem = match op.kinds().count() == op.outputs().len() {
        false => "op a reduction must be specified for each output",
        true if op.is_in(UNTIL_15) || op.kinds().zip(op.result_types()).all(suits) => return Ok(()),
        true => "op result type cannot match reduction attribute",
    };
    fail(BadReduction {
        problem: problem.to_owned(),
        at: op.span(),
    })
}

fn bounds_are_affine(op: Parallel) -> Check {
    let wanted = BOUNDS
        .iter()
        .map(|bound| map_of(*op, bound[2]).inputs())
        .sum();
    let problem = "op operand count and affine map dimension and symbol count must match";
    check_count(*op, op.mapOperands().len(), wanted, problem)?;
    (0..2).try_for_each(|side| {
        let (map, operands) = op.bounds(side);
        check_roles(*op, operands, map.dimensions)
    })
}

crate::diagnostics! {
    /// Each counter is an `index`, with one lower bound, one upper bound and one constant step. A bound
    /// may be the `max` or the `min` of several expressions.
    error D0640 BadNest { problem: String, at: Span }
        message "{problem}"
        at at
        wrong (example!("affine.parallel (%i, %j) = (0) to (4, 4) {\n  }"))
        right (example!("affine.parallel (%i, %j) = (0, 0) to (4, 4) {\n  }"))

    /// Each result has a reduction that suits its type: `addf`, `mulf`, `maximumf` and `minimumf` for
    /// floats; `addi`, `muli`, `andi` and `ori` for integers; `maxs` and `mins` for signed ones; `maxu`
    /// and `minu` for unsigned ones; `assign` for any.
    error D0641 BadReduction { problem: String, at: Span }
        message "{problem}"
        at at
        wrong (example!("%r = affine.parallel (%i) = (0) to (4) reduce (\"addi\") -> f32 {\n    affine.yield %x : f32\n  }"))
        right (example!("%r = affine.parallel (%i) = (0) to (4) reduce (\"addf\") -> f32 {\n    affine.yield %x : f32\n  }"))
}
