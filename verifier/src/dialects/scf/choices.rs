//! The ops that run one of their regions once, and `scf.yield`.

use rustc_hash::FxHashSet;

use crate::diag::Span;
use crate::dialects::shared::parse_operand;
use crate::ir::constraints::*;
use crate::ir::{
    Attr, Check, Directive, Op, Parser, Printer, RegionStyle, SINCE_22, Type, fail, require, rules,
};

crate::ops! {
    in super::DIALECT, after super::loops::CODES;

    /// Runs one of two regions; the second may have no block.
    If = "scf.if" {
        operands { condition: One(I1) }
        results { outputs: Variadic(ANY) }
        regions { thenRegion: ExactlyOne, elseRegion: AtMostOne }
        traits [SingleBlock, ImplicitTerminator(super::Yield::DEF), NoRegionArguments]
        format ("custom<If>()")
        rules [always_gives_results]
        region_rules [regions_yield_results]
    }

    /// Runs the region of the case that equals an index, or else the default region.
    IndexSwitch = "scf.index_switch" in SINCE_20 {
        operands { arg: One(INDEX) }
        results { outputs: Variadic(ANY) }
        properties { cases: One(I64_ARRAY) }
        regions { defaultRegion: ExactlyOne, caseRegions: VariadicOfOne }
        traits [SingleBlock, ImplicitTerminator(super::Yield::DEF)]
        format ("$arg attr-dict (`->` type($outputs)^)? custom<SwitchCases>($cases, $caseRegions)")
        rules [one_region_for_each_case, cases_yield_results]
        region_rules [regions_yield_results]
    }

    /// Runs its region, which may have several blocks, once.
    ExecuteRegion = "scf.execute_region" {
        results { outputs: Variadic(ANY) }
        properties { no_inline: Optional(UNIT_ATTR) in SINCE_22 }
        regions { region: Any }
        format ("custom<ExecuteRegion>()")
        rules [has_a_plain_entry]
        region_rules [regions_yield_results]
    }

    /// Ends a region with its values.
    Yield = "scf.yield" {
        operands { values: Variadic(ANY) }
        traits [HasParent(&["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"]), Terminator]
        format ("attr-dict ($values^ `:` type($values))?")
    }
}

pub(super) const IF: Directive = Directive {
    name: "If",
    parse: parse_if,
    print: print_if,
};
pub(super) const SWITCH_CASES: Directive = Directive {
    name: "SwitchCases",
    parse: parse_cases,
    print: print_cases,
};
const NO_INLINE: &str = "(`no_inline` $no_inline^)?";
pub(super) const EXECUTE_REGION: Directive = Directive {
    name: "ExecuteRegion",
    parse: |parser, _| {
        parse_results(parser)?;
        parser.run_format(NO_INLINE)?;
        let body = parser.region(&[])?;
        parser.add_region(body);
        parser.attr_dict()
    },
    print: |printer, op, _| {
        if !op.results().is_empty() {
            printer.arrow_types(&op.result_types());
        }
        printer.run_format(op, NO_INLINE);
        printer.text(" ");
        printer.region(op.regions()[0], RegionStyle::BODY);
        printer.attr_dict(
            op,
            if op.is_in(SINCE_22) {
                &["no_inline"]
            } else {
                &[]
            },
        );
    },
};

fn parse_results(parser: &mut Parser) -> Check {
    let results = parser.arrow_types()?;
    parser.set_types("outputs", &results);
    Ok(())
}

fn parse_branch(parser: &mut Parser) -> Check {
    let region = parser.region(&[])?;
    parser.ensure_terminator(region, Yield::DEF);
    parser.add_region(region);
    Ok(())
}

fn parse_if(parser: &mut Parser, _: &[&'static str]) -> Check {
    parse_operand(parser, "condition")?;
    parse_results(parser)?;
    parse_branch(parser)?;
    if parser.eat("else") {
        parse_branch(parser)?;
    }
    parser.attr_dict()
}

fn print_if(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.text(" ");
    printer.value(op.operands()[0]);
    if !op.results().is_empty() {
        printer.text(" -> (");
        printer.types_of(op.results());
        printer.text(")");
    }
    for (before, &region) in [" ", " else "].into_iter().zip(op.regions()) {
        if op.module.entry_block(region).is_some() {
            printer.text(before);
            printer.region(region, RegionStyle::BARE);
        }
    }
    printer.attr_dict(op, &[]);
}

/// The default region is written last, and stored first.
fn parse_cases(parser: &mut Parser, _: &[&'static str]) -> Check {
    let (mut values, mut regions) = (Vec::new(), Vec::new());
    while parser.eat("case") {
        values.push(parser.integer()?);
        regions.push(parser.region(&[])?);
    }
    parser.set("cases", Attr::dense_array(Type::I64, &values));
    parser.expect("default")?;
    parse_branch(parser)?;
    regions
        .into_iter()
        .for_each(|region| parser.add_region(region));
    Ok(())
}

fn print_cases(printer: &mut Printer, op: Op, _: &[&'static str]) {
    for (value, &region) in IndexSwitch(op).values().iter().zip(&op.regions()[1..]) {
        printer.newline();
        printer.show(format_args!("case {value} "));
        printer.region(region, RegionStyle::FULL);
    }
    printer.newline();
    printer.text("default ");
    let style = RegionStyle {
        arguments: true,
        terminator: false,
    };
    printer.region(op.regions()[0], style);
}

impl<'m> IndexSwitch<'m> {
    /// The value of each region after the first.
    pub fn values(self) -> &'m [i64] {
        self.cases().as_dense_array().unwrap_or_default()
    }
}

fn always_gives_results(op: If) -> Check {
    require(
        op.outputs().is_empty() || op.module.entry_block(op.elseRegion()).is_some(),
        || MissingElse { at: op.span() },
    )
}

fn regions_yield_results(op: Op) -> Check {
    (0..op.regions().len()).try_for_each(|region| rules::yields_results(op, region, Yield::DEF))
}

fn has_a_plain_entry(op: ExecuteRegion) -> Check {
    let problem = match op.module.entry_block(op.region()) {
        None => "needs to have at least one block",
        Some(entry) if !op.module.arguments(entry).is_empty() => "cannot have any arguments",
        Some(_) => return Ok(()),
    };
    fail(ExecutedRegion {
        problem,
        at: op.span(),
    })
}

fn one_region_for_each_case(op: IndexSwitch) -> Check {
    let (regions, values, at) = (op.regions().len() - 1, op.values().len(), op.span());
    require(regions == values, || CaseCount {
        regions,
        values,
        at,
    })?;
    let mut seen = FxHashSet::default();
    op.values()
        .iter()
        .try_for_each(|&value| require(seen.insert(value), || DuplicateCase { value, at }))
}

fn cases_yield_results(op: IndexSwitch) -> Check {
    let at = op.span();
    for (index, last) in op
        .blocks()
        .filter_map(|block| op.module.last_op(block))
        .enumerate()
    {
        require(last.is(Yield::DEF), || CaseTerminator {
            found: last.name().to_owned(),
            at,
            last: last.span(),
        })?;
        let region = || {
            index.checked_sub(1).map_or_else(
                || "default region".to_owned(),
                |case| format!("case region #{case}"),
            )
        };
        let (wanted, found) = (op.outputs().len(), last.operands().len());
        require(wanted == found, || CaseResultCount {
            wanted,
            region: region(),
            found,
            at,
            last: last.span(),
        })?;
        for (index, (&result, &value)) in op.outputs().iter().zip(last.operands()).enumerate() {
            let (wanted, found) = (op.ty(result), op.ty(value));
            require(wanted == found, || CaseResultType {
                index,
                wanted,
                region: region(),
                found,
                at,
                last: last.span(),
            })?;
        }
    }
    Ok(())
}

crate::diagnostics! {
    /// An `scf.if` with results must give them whichever way the test goes.
    error D0410 MissingElse { at: Span }
        message "op must have an else block if defining values"
        at at
        wrong (example!("%r = scf.if %c -> f32 {\n    scf.yield %x : f32\n  }"))
        right (example!("%r = scf.if %c -> f32 {\n    scf.yield %x : f32\n  } else {\n    scf.yield %x : f32\n  }"))

    /// The region of `scf.execute_region` has an entry block, to which nothing is passed.
    error D0411 ExecutedRegion { problem: &'static str, at: Span }
        message "op region {problem}"
        at at
        wrong "scf.execute_region {\n}"
        right "scf.execute_region {\n  scf.yield\n}"

    /// After the default region comes one region for each value in `cases`.
    error D0412 CaseCount { regions: usize, values: usize, at: Span }
        message "op has {regions} case regions but {values} case values"
        at at
        wrong (example!("\"scf.index_switch\"(%n) <{cases = array<i64: 1>}> ({\n    scf.yield\n  }) : (index) -> ()"))
        right (example!("\"scf.index_switch\"(%n) <{cases = array<i64>}> ({\n    scf.yield\n  }) : (index) -> ()"))

    /// Each value has one case.
    error D0413 DuplicateCase { value: i64, at: Span }
        message "op has duplicate case value: {value}"
        at at
        wrong (example!("scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {}"))
        right (example!("scf.index_switch %n case 1 { scf.yield } case 2 { scf.yield } default {}"))

    /// Each case ends with `scf.yield`, which only the default region may leave out.
    error D0414 CaseTerminator { found: String, at: Span, last: Span }
        message "op expected region to end with scf.yield, but got {found}"
        at at
        label last "the region ends here"
        wrong (example!("scf.index_switch %n case 1 { \"test.work\"() : () -> () } default {}"))
        right (example!("scf.index_switch %n case 1 { scf.yield } default {}"))

    /// Each region of a switch yields one value for each result.
    error D0415 CaseResultCount { wanted: usize, region: String, found: usize, at: Span, last: Span }
        message "op expected each region to return {wanted} values, but {region} returns {found}"
        at at
        note last "see yield operation here"
        wrong (example!("%r = scf.index_switch %n -> f32 default {}"))
        right (example!("%r = scf.index_switch %n -> f32 default { scf.yield %x : f32 }"))

    /// Each region of a switch yields values of the result types.
    error D0416 CaseResultType { index: usize, wanted: Type, region: String, found: Type, at: Span, last: Span }
        message "op expected result #{index} of each region to be '{wanted}'"
        at at
        note last "{region} returns '{found}' here"
        wrong (example!("%r = scf.index_switch %n -> f32 default { scf.yield %n : index }"))
        right (example!("%r = scf.index_switch %n -> f32 default { scf.yield %x : f32 }"))
}
