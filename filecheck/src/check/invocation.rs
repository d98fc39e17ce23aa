//! FileCheck as a test runner sees it: which file a call reads, and what all calls leave unread.

use std::ffi::OsStr;
use std::path::Path;

use super::directive::is_word_byte;
use super::lint::{self, Finding};
use super::options::{Options, Prefixes};
use super::script::{Script, Sources};
use super::text::{Source, offset_in};
use crate::splice::Splice;
use crate::warning::Warning;

/// One command line of FileCheck.
pub(crate) struct Invocation(Options);

impl Invocation {
    /// Gives `None` for a command line that FileCheck would refuse.
    pub(crate) fn parse(arguments: &[impl AsRef<OsStr>]) -> Option<Self> {
        let options = Options::read(arguments, Path::new(""), None).ok()?;
        (options.check_file.is_some() && options.prefixes().validate().is_ok())
            .then_some(Self(options))
    }

    pub(crate) fn check_file(&self) -> &Path {
        self.0.check_file.as_deref().unwrap_or(Path::new(""))
    }
}

/// Finds what checks nothing in `text`, which `runs` read. `commands` is the text of all that may
/// read it, which a prefix must be missing from to be called unused.
pub(crate) fn lint(text: &[u8], runs: &[Invocation], commands: Option<&str>) -> Vec<Warning> {
    let mut prefixes = Prefixes {
        check: Vec::new(),
        comment: Options::default().prefixes().comment,
    };
    for Prefixes { check, comment } in runs.iter().map(|run| run.0.prefixes()) {
        prefixes.check.extend(check);
        prefixes.comment.extend(comment);
    }
    for list in [&mut prefixes.check, &mut prefixes.comment] {
        list.sort();
        list.dedup();
    }
    let source = Source::new("", text.to_vec());
    let words = || {
        Some(
            commands?
                .as_bytes()
                .split(|&byte| !is_word_byte(byte))
                .collect(),
        )
    };
    let dead = lint::dead_directives(source.bytes(), &prefixes, words);
    let mut warnings: Vec<_> = dead
        .into_iter()
        .map(|finding| warning(&source, finding))
        .collect();
    let runs = if lint::may_have_plain_escapes(text, &prefixes) {
        runs
    } else {
        &[]
    };
    for Invocation(options) in runs {
        let sources = Sources::new(
            Source::check_file(String::new(), text.to_vec(), options.strict_whitespace),
            options,
        );
        if let Ok((script, _)) = Script::parse(&sources, options, &options.prefixes()) {
            let own = lint::plain_escapes(&script)
                .filter(|(source, _)| std::ptr::eq(*source, &sources.check_file));
            warnings.extend(own.map(|(source, finding)| warning(source, finding)));
        }
    }
    warnings
}

fn warning(source: &Source, finding: Finding<'_>) -> Warning {
    let problem = finding.problem;
    let start = offset_in(source.bytes(), problem.at);
    let place = source.place(start);
    let message = [Some(problem.message), problem.help]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("; ");
    Warning {
        prefix: finding.prefix.map(str::to_owned),
        fix: finding.fix.map(|fix| Splice {
            range: start..start + problem.at.len(),
            text: fix.into_bytes(),
        }),
        ..Warning::new(finding.rule, place.line, place.indent + 1, message)
    }
}
