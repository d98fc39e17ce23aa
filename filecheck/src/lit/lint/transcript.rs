//! Picks out the warnings that FileCheck printed in a test's run, by the rule that ends each.

use std::path::Path;

use crate::lit::discovery::Test;
use crate::lit::report::shortened;
use crate::lit::substitute::real_path;
use crate::warning::{Rule, Warning};

/// `output` is the transcript of either shell.
pub(in crate::lit) fn warnings(test: &Test, output: &str) -> Vec<Warning> {
    let mut warnings: Vec<Warning> = Vec::new();
    if !output.contains(": warning: ") {
        return warnings;
    }
    let own_file = real_path(&test.source());
    let mut run_line = 1;
    let mut awaits_help = false;
    for line in output
        .lines()
        .map(|line| line.strip_prefix("# | ").unwrap_or(line))
    {
        if let Some(number) = line.strip_prefix("# RUN: at line ") {
            run_line = number.parse().unwrap_or(run_line);
        } else if let Some((help, last)) = line.strip_prefix("help: ").zip(warnings.last_mut()) {
            if std::mem::take(&mut awaits_help) {
                last.message += &format!("; {help}");
            }
        } else if let Some((file, warning)) = parse(line) {
            let is_own = real_path(&test.exec_folder().join(file)) == own_file;
            // What the file alone shows is judged better with all its RUN lines in view.
            awaits_help = !is_own || warning.rule.needs_run();
            if !is_own {
                let place = format!(
                    "{}:{}:{}",
                    shortened(Path::new(file)).display(),
                    warning.line,
                    warning.column
                );
                warnings.push(Warning::new(
                    warning.rule,
                    run_line,
                    1,
                    format!("{place}: {}", warning.message),
                ));
            } else if awaits_help {
                warnings.push(warning);
            }
        }
    }
    warnings
}

/// Reads `FILE:LINE:COLUMN: warning: MESSAGE [RULE]`.
fn parse(line: &str) -> Option<(&str, Warning)> {
    let (place, message) = line.split_once(": warning: ")?;
    let (message, name) = message.strip_suffix(']')?.rsplit_once(" [")?;
    let rule = Rule::OF_FILE_CHECK
        .into_iter()
        .find(|rule| rule.name() == name)?;
    let (place, column) = place.rsplit_once(':')?;
    let (file, line) = place.rsplit_once(':')?;
    Some((
        file,
        Warning::new(rule, line.parse().ok()?, column.parse().ok()?, message),
    ))
}
