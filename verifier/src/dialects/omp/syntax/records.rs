//! The dialect's attributes of the form `<name = value, ...>`.

use super::clauses::advice;
use crate::diag::Span;
use crate::dialects::omp::attributes::{CAPTURE_CLAUSE, DEVICE_TYPE};
use crate::ir::{Attr, EnumDef, Parametric, Parsed, Parser, Printer, SINCE_22, Type, fail};

#[derive(Clone, Copy)]
enum Kind {
    /// An unsigned 32-bit number, with the default that is not printed.
    Number(Option<i64>),
    /// False by default.
    Flag,
    /// Absent by default, and new in MLIR 22.
    Switch,
    /// Absent by default.
    Case(&'static EnumDef),
}

type Record = &'static [(&'static str, Kind)];

static FLAGS: Record = &[
    ("debug_kind", Kind::Number(Some(0))),
    ("assume_teams_oversubscription", Kind::Flag),
    ("assume_threads_oversubscription", Kind::Flag),
    ("assume_no_thread_state", Kind::Flag),
    ("assume_no_nested_parallelism", Kind::Flag),
    ("no_gpu_lib", Kind::Flag),
    ("openmp_device_version", Kind::Number(Some(50))),
];
static VERSION: Record = &[("version", Kind::Number(None))];
static DECLARE_TARGET: Record = &[
    ("device_type", Kind::Case(&DEVICE_TYPE)),
    ("capture_clause", Kind::Case(&CAPTURE_CLAUSE)),
    ("automap", Kind::Switch),
];
static ATOMIC_CONTROL: Record = &[
    ("ignore_denormal_mode", Kind::Flag),
    ("fine_grained_memory", Kind::Flag),
    ("remote_memory", Kind::Flag),
];

macro_rules! record {
    ($name:literal, $record:ident) => {
        &Parametric {
            name: $name,
            parse: |parser| parse(parser, $record),
            print: |printer, values| print(printer, $record, values),
        }
    };
}

pub(in crate::dialects::omp) const ATTRIBUTES: &[&Parametric] = &[
    record!("omp.atomic_control", ATOMIC_CONTROL),
    record!("omp.declaretarget", DECLARE_TARGET),
    record!("omp.flags", FLAGS),
    record!("omp.version", VERSION),
];

impl Kind {
    fn default(self) -> Option<Attr> {
        match self {
            Self::Number(default) => default.map(|value| Attr::integer(Type::I64, value)),
            Self::Flag => Some(Attr::boolean(false)),
            Self::Case(_) | Self::Switch => Some(Attr::unit()),
        }
    }

    fn parse(self, parser: &mut Parser) -> Parsed<Attr> {
        match self {
            Self::Case(def) => {
                parser.expect("(")?;
                let value = parser.enum_case(def)?;
                parser.expect(")")?;
                Ok(def.attribute(value))
            }
            Self::Flag | Self::Switch if parser.eat("true") => Ok(Attr::boolean(true)),
            Self::Flag | Self::Switch if parser.eat("false") => Ok(Attr::boolean(false)),
            Self::Switch => parser.expected_here("`true` or `false`"),
            Self::Flag => Ok(Attr::boolean(bounded(parser, 1)? == 1)),
            Self::Number(_) => Ok(Attr::integer(Type::I64, bounded(parser, u32::MAX.into())?)),
        }
    }
}

fn bounded(parser: &mut Parser, most: i64) -> Parsed<i64> {
    let (at, value) = (parser.span(), parser.integer()?);
    if (0..=most).contains(&value) {
        Ok(value)
    } else {
        fail(ParameterRange { at, most })
    }
}

fn parse(parser: &mut Parser, record: Record) -> Parsed<Vec<Attr>> {
    let mut values = vec![None; record.len()];
    parser.delimited("<", ">", |parser| {
        let (written, name) = (parser.span(), parser.keyword()?);
        parser.expect("=")?;
        let Some(at) = record
            .iter()
            .position(|field| field.0 == name)
            .filter(|&at| values[at].is_none())
            .filter(|&at| !matches!(record[at].1, Kind::Switch) || parser.is_in(SINCE_22))
        else {
            let unused = record
                .iter()
                .zip(&values)
                .filter(|(_, value)| value.is_none());
            return fail(UnknownParameter {
                at: parser.span(),
                written,
                name: name.to_owned(),
                advice: advice(name, unused.map(|(field, _)| field.0)),
            });
        };
        values[at] = Some(record[at].1.parse(parser)?);
        Ok(())
    })?;
    let complete = |(&(name, kind), value): (&(_, Kind), Option<Attr>)| {
        let at = parser.last_span();
        value
            .or_else(|| kind.default())
            .ok_or_else(|| Box::new(MissingParameter { at, name }.into()))
    };
    record.iter().zip(values).map(complete).collect()
}

fn print(printer: &mut Printer, record: Record, values: &[Attr]) {
    let given = record
        .iter()
        .zip(values)
        .filter(|((_, kind), value)| kind.default().as_ref() != Some(value));
    printer.text("<");
    printer.separated(given, |printer, (&(name, kind), value)| match kind {
        Kind::Number(_) => {
            printer.show(format_args!("{name} = {}", value.as_integer().unwrap_or(0)))
        }
        Kind::Flag | Kind::Switch => printer.show(format_args!("{name} = {value}")),
        Kind::Case(def) => printer.show(format_args!(
            "{name} = ({})",
            def.case_in(value).unwrap_or_default()
        )),
    });
    printer.text(">");
}

crate::diagnostics! {
    /// Each parameter of `#omp.flags`, `#omp.version` or `#omp.declaretarget` is given at most once.
    error O0941 UnknownParameter { at: Span, written: Span, name: String, advice: String }
        message "duplicate or unknown struct parameter name: {name}"
        at at
        label written "this one"
        help "{advice}"
        wrong "module attributes {omp.flags = #omp.flags<debug = 1>} {}"
        right "module attributes {omp.flags = #omp.flags<debug_kind = 1>} {}"

    /// A parameter that has no default must be given.
    error O0942 MissingParameter { at: Span, name: &'static str }
        message "expected valid keyword"
        at at
        help "write `{name} = ...`"
        wrong "module attributes {omp.version = #omp.version<>} {}"
        right "module attributes {omp.version = #omp.version<version = 51>} {}"

    /// A flag is 0 or 1, and any other parameter is an unsigned 32-bit number.
    error O0943 ParameterRange { at: Span, most: i64 }
        message "integer value too large"
        at at
        help "write a number from 0 to {most}"
        wrong "module attributes {omp.version = #omp.version<version = 5100000000>} {}"
        right "module attributes {omp.version = #omp.version<version = 51>} {}"
}
