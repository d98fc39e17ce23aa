//! Reads a check file and the patterns and definitions of the command line into steps to run.

use memchr::memchr;

use super::directive::{Head, Kind, Scanner};
use super::expression::{BlockParser, Unavailable};
use super::options::{Options, Prefixes};
use super::pattern::{Pattern, find_block};
use super::text::{Parsed, Problem, Source, encoding_mark, fail, lossy, offset_in, trim_start};
use super::variables::{Names, Values, parse_name};

const IMPLICIT_FLAG: &[u8] = b"-implicit-check-not='";

/// Every text that a script is read from.
pub(super) struct Sources {
    pub check_file: Source,
    defines: Vec<Source>,
    implicit_nots: Vec<Source>,
}

impl Sources {
    pub(super) fn new(check_file: Source, options: &Options) -> Self {
        let flag = |parts: &[&[u8]]| Source::new("command line", parts.concat());
        Self {
            check_file,
            defines: options
                .defines
                .iter()
                .map(|text| flag(&[b"-D", text.as_encoded_bytes()]))
                .collect(),
            implicit_nots: (options.implicit_check_not.iter())
                .map(|text| flag(&[IMPLICIT_FLAG, text.as_encoded_bytes(), b"'"]))
                .collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Origin {
    Line(usize),
    /// The nth `--implicit-check-not`, from 1.
    Implicit(usize),
}

pub(super) struct Directive<'a> {
    pub head: Head<'a>,
    pub pattern: Pattern<'a>,
    pub source: &'a Source,
    pub origin: Origin,
}

/// A positive directive, and the DAG and NOT directives that come before it.
pub(super) struct Step<'a> {
    pub unordered: Vec<Directive<'a>>,
    /// Absent for the end of the input.
    pub positive: Option<Directive<'a>>,
}

pub(super) struct Script<'a> {
    pub steps: Vec<Step<'a>>,
    /// Patterns that come first among the NOTs of every step.
    pub implicit_nots: Vec<Directive<'a>>,
    pub names: Names<'a>,
    /// Mistakes that FileCheck reports and then carries on from.
    pub tolerated: Vec<(&'a Source, Problem<'a>)>,
}

pub(super) enum ScriptError<'a> {
    At(&'a Source, Problem<'a>),
    NoDirectives {
        message: String,
        help: Option<String>,
    },
}

impl<'a> Script<'a> {
    /// The head of each `--implicit-check-not`.
    pub(super) const IMPLICIT_NOT: Head<'static> = Head {
        prefix: b"IMPLICIT-CHECK",
        kind: Kind::Not,
        literal: false,
    };

    /// A script with no steps yet, and the variables that the command line defines.
    pub(super) fn parse_command_line(
        sources: &'a Sources,
        options: &Options,
    ) -> Result<(Self, Values<'a>), ScriptError<'a>> {
        let mut script = Self {
            steps: Vec::new(),
            implicit_nots: Vec::new(),
            names: Names::new(),
            tolerated: Vec::new(),
        };
        let mut values = Values::default();
        for source in &sources.defines {
            script
                .define(&source.bytes()[2..], &mut values)
                .map_err(|problem| ScriptError::At(source, problem))?;
        }
        for (index, source) in sources.implicit_nots.iter().enumerate() {
            script.add_implicit_not(source, Origin::Implicit(index + 1), options);
        }
        Ok((script, values))
    }

    /// Also gives the variables that the command line defines.
    pub(super) fn parse(
        sources: &'a Sources,
        options: &Options,
        prefixes: &Prefixes,
    ) -> Result<(Self, Values<'a>), ScriptError<'a>> {
        let (mut script, values) = Self::parse_command_line(sources, options)?;
        let source = &sources.check_file;
        let unused = script
            .add_directives(source, options, prefixes)
            .map_err(|problem| ScriptError::At(source, problem))?;
        let lacks_directives = unused.len() == prefixes.check.len()
            || (!unused.is_empty() && !options.allow_unused_prefixes);
        let implicit_suffices = !options.names_prefixes() && !options.implicit_check_not.is_empty();
        if lacks_directives && !implicit_suffices {
            return Err(no_directives(unused, prefixes, source));
        }
        Ok((script, values))
    }

    fn define(&mut self, text: &'a [u8], values: &mut Values<'a>) -> Parsed<'a, ()> {
        let (mut rest, value) = match memchr(b'=', text) {
            None => return fail(text, "Missing equal sign in command-line definition"),
            Some(0) => return fail(text, "Missing variable name in command-line definition"),
            Some(equals) => (&text[..equals], &text[equals + 1..]),
        };
        if let Some(block) = text.strip_prefix(b"#") {
            return self.define_number(block, value, values);
        }
        let written = rest;
        let name = parse_name(&mut rest)?;
        if name.starts_with(b"@") || !rest.is_empty() {
            return fail(
                written,
                format!(
                    "invalid name in string variable definition '{}'",
                    lossy(written)
                ),
            );
        }
        let variable = self.names.declare_string(name)?;
        // The first definition of a string stands.
        if !values.is_set(variable) {
            values.set_string(variable, value);
        }
        Ok(())
    }

    fn define_number(
        &mut self,
        text: &'a [u8],
        value: &'a [u8],
        values: &mut Values<'a>,
    ) -> Parsed<'a, ()> {
        let block = BlockParser::new(text, None, &mut self.names).block(b'=')?;
        let (Some(variable), Some(expression)) = (block.defines, block.expression) else {
            return fail(value, "a numeric definition needs a value");
        };
        match expression.evaluate(values) {
            Ok(number) => values.set_number(variable, number),
            Err(Unavailable::Undefined(names)) => {
                return fail(names[0], format!("undefined variable: {}", lossy(names[0])));
            }
            Err(Unavailable::Overflow(reason)) => {
                return fail(value, format!("overflow error: {reason}"));
            }
        }
        Ok(())
    }

    /// FileCheck goes on after a mistake in one of these, with the part before the broken block.
    fn add_implicit_not(&mut self, source: &'a Source, origin: Origin, options: &Options) {
        let head = Self::IMPLICIT_NOT;
        let text = &source.bytes()[IMPLICIT_FLAG.len()..source.bytes().len() - 1];
        let pattern =
            Pattern::parse(text, head, None, options, &mut self.names).or_else(|problem| {
                let before = &text[..text.len().min(offset_in(text, problem.at) + 2)];
                let broken = (0..before.len())
                    .rfind(|&at| find_block(&before[at..]) == Some(0))
                    .unwrap_or(0);
                let problem = problem.with_help("the pattern is ignored from this block on");
                self.tolerated.push((source, problem));
                Pattern::parse(&text[..broken], head, None, options, &mut self.names)
            });
        self.implicit_nots.extend(pattern.map(|pattern| Directive {
            head,
            pattern,
            source,
            origin,
        }));
    }

    /// Returns the prefixes that no directive uses.
    fn add_directives<'p>(
        &mut self,
        source: &'a Source,
        options: &Options,
        prefixes: &'p Prefixes,
    ) -> Parsed<'a, Vec<&'p String>> {
        let text = source.bytes();
        let mut unused: Vec<&String> = prefixes.check.iter().collect();
        let mut unordered = Vec::new();
        let (mut line, mut counted) = (1, 0);
        for found in Scanner::new(text, &prefixes.check, &prefixes.comment) {
            let found = found?;
            let Some(head) = found.head else { continue };
            unused.retain(|prefix| prefix.as_bytes() != head.prefix);
            line += memchr::memchr_iter(b'\n', &text[counted..found.offset]).count();
            counted = found.offset;
            let body = if options.keeps_edge_blanks() {
                found.body
            } else {
                trim_start(found.body)
            };
            let pattern = Pattern::parse(body, head, Some(line), options, &mut self.names)?;
            let directive = Directive {
                head,
                pattern,
                source,
                origin: Origin::Line(line),
            };
            match head.kind {
                Kind::Dag | Kind::Not => unordered.push(directive),
                Kind::Label if directive.pattern.has_variables() => {
                    return fail(
                        head.prefix,
                        format!("found '{head}:' with variable definition or use"),
                    );
                }
                kind if kind.follows() && self.steps.is_empty() => {
                    return fail(
                        head.prefix,
                        format!(
                            "found '{head}' without previous '{}: line",
                            lossy(head.prefix)
                        ),
                    );
                }
                _ => self.steps.push(Step {
                    unordered: std::mem::take(&mut unordered),
                    positive: Some(directive),
                }),
            }
        }
        if !unordered.is_empty() || !self.implicit_nots.is_empty() {
            self.steps.push(Step {
                unordered,
                positive: None,
            });
        }
        Ok(unused)
    }
}

fn no_directives<'a>(
    mut unused: Vec<&String>,
    prefixes: &Prefixes,
    source: &Source,
) -> ScriptError<'a> {
    unused.sort();
    let list: Vec<String> = unused.iter().map(|prefix| format!("'{prefix}:'")).collect();
    let noun = if list.len() > 1 { "prefixes" } else { "prefix" };
    let help = match encoding_mark(source.bytes()) {
        Some(cause) if str::from_utf8(source.bytes()).is_err() => {
            Some(format!("the check file {cause}"))
        }
        _ => (unused.len() < prefixes.check.len())
            .then(|| "pass --allow-unused-prefixes if that is intended".to_owned()),
    };
    ScriptError::NoDirectives {
        message: format!("no check strings found with {noun} {}", list.join(", ")),
        help,
    }
}
