//! The `cf` dialect: branches between blocks.

use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{
    Attr, AttrConstraint, AttrKind, AttrSyntax, Check, Dialect, Directive, Op, Parsed, Parser,
    Printer, SINCE_22, Type, Use, Value, require, rules,
};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    directives: &[Directive {
        name: "SwitchOpCases",
        parse: parse_cases,
        print: print_cases,
    }],
    catalogue: &[CATALOGUE],
    ..Dialect::named("cf")
};

const INTEGER_ELEMENTS: AttrConstraint = attributes(
    "integer elements attribute",
    |attr| matches!(attr.kind(), AttrKind::DenseElements(ty, _) if ty.element().is_integer()),
    AttrSyntax::Plain,
);

crate::ops! {
    in DIALECT, after crate::dialects::func::CODES;

    /// Stops the program if the condition is false.
    Assert = "cf.assert" {
        operands { arg: One(I1) }
        properties { msg: One(STRING_ATTR) }
        format ("$arg `,` $msg attr-dict")
    }

    /// Goes to a block.
    Branch = "cf.br" {
        operands { destOperands: Variadic(ANY) }
        successors { dest: One }
        traits [Terminator]
        format ("$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict")
        rules [passes_arguments]
    }

    /// Goes to one of two blocks.
    CondBranch = "cf.cond_br" {
        operands { condition: One(I1), trueDestOperands: Variadic(ANY), falseDestOperands: Variadic(ANY) }
        properties { branch_weights: Optional(I32_ARRAY) in SINCE_22 }
        successors { trueDest: One, falseDest: One }
        traits [AttrSizedOperands, Terminator]
        format ("$condition (`weights` `(` $branch_weights^ `)`)? `,` $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` \
                 $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict")
        rules [passes_arguments_both_ways, weighs_both_ways]
    }

    /// Goes to the block of the case that equals an integer, or else to the default block.
    Switch = "cf.switch" {
        operands { flag: One(types("integer", Type::is_integer).of_class(Type::is_integer)), defaultOperands: Variadic(ANY), caseOperands: Variadic(ANY) }
        properties { case_values: Optional(INTEGER_ELEMENTS), case_operand_segments: One(I32_ARRAY) }
        successors { defaultDestination: One, caseDestinations: Variadic }
        traits [AttrSizedOperands, Terminator]
        format ("$flag `:` type($flag) `,` `[` custom<SwitchOpCases>($case_values, $case_operand_segments) `]` attr-dict")
        rules [passes_arguments_to_each_case, has_a_value_for_each_case]
    }
}

impl<'m> Switch<'m> {
    /// What each successor is passed, the default first.
    pub fn passed(self) -> impl Iterator<Item = &'m [Value]> {
        let cases = self
            .segments()
            .iter()
            .scan(self.caseOperands(), |rest, &size| {
                rest.split_off(..size as usize)
            });
        [self.defaultOperands()].into_iter().chain(cases)
    }

    fn segments(self) -> &'m [i64] {
        self.case_operand_segments()
            .as_dense_array()
            .unwrap_or_default()
    }
}

/// `: ^block(%a : T)`. Gives how many values it passes.
fn parse_destination(
    parser: &mut Parser,
    (operands, types): &mut (Vec<Use>, Vec<Type>),
) -> Parsed<i64> {
    parser.expect(":")?;
    let block = parser.successor()?;
    parser.add_successor(block);
    let before = operands.len();
    if parser.eat("(") {
        operands.extend(parser.operands()?);
        types.extend(parser.colon_types()?);
        parser.expect(")")?;
    }
    Ok((operands.len() - before) as i64)
}

fn parse_cases(parser: &mut Parser, _: &[&'static str]) -> Check {
    let (mut default, mut cases, mut values, mut segments) = <(_, _, Vec<_>, Vec<_>)>::default();
    parser.expect("default")?;
    parse_destination(parser, &mut default)?;
    while parser.eat(",") {
        values.push(parser.integer()?);
        segments.push(parse_destination(parser, &mut cases)?);
    }
    for (field, (operands, types)) in [("defaultOperands", default), ("caseOperands", cases)] {
        parser.set_operands(field, &operands);
        parser.set_types(field, &types);
    }
    if !values.is_empty() {
        let ty = Type::vector(&[values.len() as i64], parser.types_of("flag")[0]);
        parser.set("case_values", Attr::dense(ty, &values));
    }
    parser.set(
        "case_operand_segments",
        Attr::dense_array(Type::I32, &segments),
    );
    Ok(())
}

fn print_cases(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.indented(|printer| {
        for (index, (&block, passed)) in op.successors().iter().zip(Switch(op).passed()).enumerate()
        {
            printer.text(if index > 0 { "," } else { "" });
            printer.newline();
            match index
                .checked_sub(1)
                .and_then(|case| Switch(op).case_values()?.element_bits(case))
            {
                Some(value) => printer.show(format_args!("{value}: ")),
                None => printer.text("default: "),
            }
            printer.successor(block);
            if !passed.is_empty() {
                printer.text("(");
                printer.values(passed);
                printer.text(" : ");
                printer.types_of(passed);
                printer.text(")");
            }
        }
    });
    printer.newline();
}

fn passes_arguments(op: Branch) -> Check {
    rules::successor_operands(*op, 0, op.destOperands())
}

fn passes_arguments_both_ways(op: CondBranch) -> Check {
    rules::successor_operands(*op, 0, op.trueDestOperands())?;
    rules::successor_operands(*op, 1, op.falseDestOperands())
}

fn weighs_both_ways(op: CondBranch) -> Check {
    let weights = op.branch_weights().and_then(Attr::as_dense_array);
    let Some(weights @ [_, ..]) = weights.filter(|_| op.is_in(SINCE_22)) else {
        return Ok(());
    };
    let at = op.span();
    let written = op.attribute_span("branch_weights");
    let found = weights.len();
    require(found == 2, || WeightCount { found, at, written })?;
    require(weights != [0, 0], || ZeroWeights { at, written })
}

fn passes_arguments_to_each_case(op: Switch) -> Check {
    let (found, total, cases) = (
        op.caseOperands().len(),
        op.segments().iter().sum(),
        op.successors().len() - 1,
    );
    let is_sound = op.segments().iter().all(|&size| size >= 0)
        && total == found as i64
        && op.segments().len() >= cases;
    require(is_sound, || CaseSegments {
        found,
        total,
        cases,
        at: op.span(),
    })?;
    op.passed()
        .take(cases + 1)
        .enumerate()
        .try_for_each(|(index, passed)| rules::successor_operands(*op, index, passed))
}

fn has_a_value_for_each_case(op: Switch) -> Check {
    let (ty, flag, at) = (
        op.case_values().and_then(Attr::ty),
        op.ty(op.flag()),
        op.span(),
    );
    let cases = ty.map_or(flag, Type::element);
    require(cases == flag, || CaseType {
        flag,
        cases,
        at,
        written: op.operand_span(0),
    })?;
    let (values, blocks) = (
        ty.and_then(Type::element_count).unwrap_or(0),
        op.successors().len() - 1,
    );
    require(values == blocks as i64, || CaseValueCount {
        values,
        blocks,
        at,
    })
}

macro_rules! switch {
    ($properties:literal) => {
        concat!(
            "func.func @f(%x: i32) {\n  \"cf.switch\"(%x)[^end, ^end] <{operandSegmentSizes = array<i32: 1, 0, 0>,\n    ",
            $properties,
            "}> : (i32) -> ()\n^end:\n  return\n}"
        )
    };
}

macro_rules! weighted {
    ($weights:literal) => {
        in_22!(concat!(
            "func.func @f(%c: i1) {\n  cf.cond_br %c weights(",
            $weights,
            "), ^end, ^end\n^end:\n  return\n}"
        ))
    };
}

crate::diagnostics! {
    /// `case_operand_segments` says how many of the case operands go to each case's block.
    error D0301 CaseSegments { found: usize, total: i64, cases: usize, at: Span }
        message "op caseOperands count ({found}) does not match with the total size ({total}) specified in attribute 'case_operand_segments'"
        at at
        help "give {cases} size(s) that add up to {found}"
        wrong (switch!("case_values = dense<7> : vector<1xi32>, case_operand_segments = array<i32: 1>"))
        right (switch!("case_values = dense<7> : vector<1xi32>, case_operand_segments = array<i32: 0>"))

    /// The values of the cases have the type of the integer that is tested.
    error D0302 CaseType { flag: Type, cases: Type, at: Span, written: Span }
        message "op 'flag' type ('{flag}') should match case value type ('{cases}')"
        at at
        label written "this is `{flag}`"
        wrong (switch!("case_values = dense<7> : vector<1xi64>, case_operand_segments = array<i32: 0>"))
        right (switch!("case_values = dense<7> : vector<1xi32>, case_operand_segments = array<i32: 0>"))

    /// Each block after the default has one value.
    error D0303 CaseValueCount { values: i64, blocks: usize, at: Span }
        message "op number of case values ({values}) should match number of case destinations ({blocks})"
        at at
        wrong (switch!("case_values = dense<[7, 8]> : vector<2xi32>, case_operand_segments = array<i32: 0>"))
        right (switch!("case_values = dense<7> : vector<1xi32>, case_operand_segments = array<i32: 0>"))

    /// Weights say how often each way is taken, so there is one for each.
    error D0304 WeightCount { found: usize, at: Span, written: Span }
        message "expects number of branch weights to match number of successors: {found} vs 2"
        at at
        label written "this has {found}"
        help "give the weight of the true way, and then that of the false way"
        wrong (weighted!("[9]"))
        right (weighted!("[9, 1]"))

    /// Some way is always taken.
    error D0305 ZeroWeights { at: Span, written: Span }
        message "branch weights cannot all be zero"
        at at
        label written "given here"
        help "leave `weights` out if nothing is known"
        wrong (weighted!("[0, 0]"))
        right (weighted!("[9, 0]"))
}
