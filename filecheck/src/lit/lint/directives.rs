//! Works out which runs of FileCheck read a test's file, to find the directives that none does.

use std::path::Path;

use super::{commands, is_script, name_of};
use crate::check::{self, Invocation};
use crate::lit::discovery::Test;
use crate::lit::substitute::{RunLine, real_path};
use crate::warning::Warning;

pub(super) fn warnings(test: &Test, source: &[u8], lines: &[RunLine]) -> Vec<Warning> {
    let mut readers = Readers {
        test,
        runs: Vec::new(),
        may_be_more: false,
    };
    for line in lines {
        match commands(line) {
            Some(commands) => commands.for_each(|words| readers.add(&words)),
            None => readers.may_be_more |= mentions_file_check(&line.command),
        }
    }
    let text = (!readers.may_be_more).then(|| {
        let commands = lines.iter().map(|line| line.command.as_str());
        // A folder such as `X86` is no mention of a prefix.
        let folders = [test.exec_folder(), test.source().with_file_name("")];
        let folders = folders.iter().map(|folder| folder.to_string_lossy());
        folders.fold(Vec::from_iter(commands).join("\n"), |text, folder| {
            text.replace(&*folder, "/")
        })
    });
    check::lint(source, &readers.runs, text.as_deref())
}

struct Readers<'a> {
    test: &'a Test,
    runs: Vec<Invocation>,
    /// Whether something else may read the directives, or a copy of them.
    may_be_more: bool,
}

impl Readers<'_> {
    fn add(&mut self, words: &[String]) {
        let (program, arguments) = (name_of(&words[0]), &words[1..]);
        if !mentions_file_check(program) {
            let is_unknown_checker =
                program.starts_with('%') && program.to_ascii_lowercase().contains("check");
            let is_script_reader =
                is_script(words) && arguments.iter().any(|word| self.is_own_file(word.as_ref()));
            self.may_be_more |= is_unknown_checker
                || is_script_reader
                || arguments.iter().any(|word| calls_file_check(word));
            return;
        }
        // A substitution that the suite lacks may stand for any flag.
        self.may_be_more |= words.iter().any(|word| word.starts_with(['%', '$']));
        match Invocation::parse(arguments) {
            Some(run) if self.is_own_file(run.check_file()) => self.runs.push(run),
            Some(run) => self.may_be_more |= self.may_be_copy(run.check_file()),
            None => self.may_be_more = true,
        }
    }

    fn is_own_file(&self, path: &Path) -> bool {
        let source = self.test.source();
        let file = self.test.exec_folder().join(path);
        file == source
            || file.file_name() == source.file_name() && real_path(&file) == real_path(&source)
    }

    /// Whether the test may have written the file itself.
    fn may_be_copy(&self, path: &Path) -> bool {
        let base = self.test.temporary_base();
        path.is_relative()
            || !path.starts_with(&self.test.suite.source_root)
            || base.parent().is_some_and(|it| path.starts_with(it))
    }
}

fn mentions_file_check(text: &str) -> bool {
    text.to_ascii_lowercase().contains("filecheck")
}

/// Whether an argument, such as the script of `sh -c`, names FileCheck as a program.
fn calls_file_check(argument: &str) -> bool {
    argument
        .split([' ', '|', '='])
        .map(name_of)
        .any(|name| mentions_file_check(name) && !name.contains('.'))
}
