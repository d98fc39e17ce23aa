//! One run of FileCheck: parses the check file, matches the input, and reports.

use std::fmt::Display;

use super::attempt::Session;
use super::event::Outcome;
use super::lint::Finding;
use super::options::{DumpWhen, Options};
use super::report::{Reporter, Severity};
use super::script::{Script, ScriptError, Sources};
use super::text::{self, Input, Source};
use super::variables::Values;
use super::{BAD_USAGE, MISMATCH, SUCCESS, dump, lint, nearest, run_lines, steps};
use crate::warning::Rule;

pub(super) struct Run<'a> {
    pub options: &'a Options,
    pub reporter: Reporter<'a>,
    /// Whether a warning fails the run.
    pub is_strict: bool,
}

/// An exit status that ends a run early, after its reason was reported.
pub(super) type Stop = i32;

impl<'a> Run<'a> {
    pub(super) fn new(options: &'a Options, out: &'a mut dyn std::io::Write) -> Self {
        Self {
            options,
            reporter: Reporter::new(out, options.color, options.strict),
            is_strict: options.strict,
        }
    }

    pub(super) fn refuse(&mut self, message: impl Display) -> Stop {
        self.reporter.general(Severity::Error, message);
        BAD_USAGE
    }

    /// Parses the script and reports what in it checks nothing.
    pub(super) fn parse<'s>(
        &mut self,
        sources: &'s Sources,
    ) -> Result<(Script<'s>, Values<'s>), Stop> {
        let prefixes = self.options.prefixes();
        let check_file = &sources.check_file;
        let text = check_file.bytes();
        let dead = lint::dead_directives(text, &prefixes, || run_lines::words(text));
        let mut warnings: Vec<_> = dead
            .into_iter()
            .map(|finding| (check_file, finding))
            .collect();
        let parsed = match Script::parse(sources, self.options, &prefixes) {
            Ok((mut script, values)) => {
                let tolerated = script.tolerated.drain(..);
                warnings.extend(tolerated.map(|(source, problem)| {
                    (source, Finding::new(Rule::MalformedImplicitNot, problem))
                }));
                warnings.extend(lint::plain_escapes(&script));
                Ok((script, values))
            }
            Err(error) => Err(self.report(error)),
        };
        for (source, finding) in &warnings {
            self.reporter.warning(source, finding);
        }
        if self.is_strict && !warnings.is_empty() {
            Err(BAD_USAGE)
        } else {
            parsed
        }
    }

    pub(super) fn report(&mut self, error: ScriptError<'_>) -> Stop {
        match error {
            ScriptError::At(source, problem) => {
                self.reporter.problem(Severity::Error, source, &problem);
                problem.exit_code
            }
            ScriptError::NoDirectives { message, help } => {
                self.refuse(message);
                self.reporter.help(help);
                BAD_USAGE
            }
        }
    }

    /// Refuses an empty input, unless it is allowed.
    pub(super) fn admit(&mut self, input: &Input) -> Result<(), Stop> {
        if input.bytes().is_empty() && !self.options.allow_empty {
            self.refuse(format_args!("'{}' is empty.", input.source.name));
            self.reporter.help(Some("the command before FileCheck printed nothing; pass --allow-empty if that is intended"));
            return Err(BAD_USAGE);
        }
        Ok(())
    }

    /// Gives the exit status.
    pub(super) fn verify(
        &mut self,
        script: &Script<'_>,
        values: Values<'_>,
        input: &Input,
        check_file: &Source,
    ) -> i32 {
        let options = self.options;
        let mut session = Session::new(options, &script.names, input.haystack(), values);
        let held = steps::run(script, &mut session);
        let mut events = session.events;
        let passed =
            held && !(self.is_strict && events.iter().any(|event| event.outcome.is_warning()));

        let when = options.dump_when();
        for event in &mut events {
            if event.outcome == Outcome::Missing {
                event.nearest = nearest::find(event, input.haystack(), options);
            }
            // Remarks are many, so they go to the dump unless there can be none.
            if event.outcome.is_failure() || event.outcome.is_warning() || when == DumpWhen::Never {
                self.reporter.event(event, &input.source);
            }
        }
        if let Some(cause) = text::encoding_mark(input.bytes()).filter(|_| !held) {
            self.reporter
                .general(Severity::Note, format_args!("the input {cause}"));
        }
        if when == DumpWhen::Always || (when == DumpWhen::Fail && !passed) {
            dump::dump(
                &mut self.reporter,
                &events,
                &input.source,
                &check_file.name,
                options,
            );
        }
        if passed { SUCCESS } else { MISMATCH }
    }
}
