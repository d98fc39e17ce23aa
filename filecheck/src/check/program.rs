//! What the command line asks for: to check, to bless or to record.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::bless::{self, Knowledge, Observed};
use super::options::Options;
use super::record::Call;
use super::report::Severity;
use super::run::{Run, Stop};
use super::script::Sources;
use super::text::{Input, Source, lossy};
use super::{MISMATCH, SUCCESS};
use crate::files::{self, cannot};

pub(super) struct Program<'a> {
    pub run: Run<'a>,
    /// Where relative paths start.
    pub cwd: &'a Path,
    pub stdin: &'a mut dyn Read,
}

/// A file with its name in messages.
struct Named {
    name: String,
    bytes: Vec<u8>,
}

impl Program<'_> {
    pub(super) fn check(&mut self) -> Result<i32, Stop> {
        let options = self.run.options;
        let Named { name, bytes } = self.check_file()?;
        let text = options.diff.then(|| bytes.clone());
        let sources = Sources::new(
            Source::check_file(name, bytes, options.strict_whitespace),
            options,
        );
        let (script, values) = self.run.parse(&sources)?;
        let Named { name, bytes } = self.input()?;
        let output = options.diff.then(|| bytes.clone());
        let input = Input::new(name, bytes, options);
        self.run.admit(&input)?;
        let status = self
            .run
            .verify(&script, values, &input, &sources.check_file);
        if let (MISMATCH, Some(text), Some(output)) = (status, text, output) {
            self.show_mismatches(&sources.check_file.name, &text, output);
        }
        Ok(status)
    }

    fn show_mismatches(&mut self, name: &str, text: &[u8], input: Vec<u8>) {
        match bless::repaired(&self.absolute(name), text, &self.observed(input)) {
            Ok(repaired) => {
                self.run
                    .reporter
                    .unified_diff(&files::diff(name, &lossy(text), &lossy(&repaired)))
            }
            Err(refusal) => self
                .run
                .reporter
                .general(Severity::Note, format_args!("there is no diff: {refusal}")),
        }
    }

    pub(super) fn bless(&mut self, stdout: &mut dyn Write) -> Result<i32, Stop> {
        if self.run.options.check_file.as_deref() == Some(Path::new("-")) {
            return Err(self
                .run
                .refuse("--bless cannot write to standard input: name the check file"));
        }
        let Named { name, bytes } = self.check_file()?;
        let output = self.input()?;
        self.run.admit(&Input::new(
            output.name,
            output.bytes.clone(),
            self.run.options,
        ))?;
        let path = self.absolute(&name);
        let blessed = bless::bless(
            &path,
            &bytes,
            &[self.observed(output.bytes)],
            Knowledge::OnePipe,
        )
        .map_err(|refusal| {
            self.run
                .refuse(format_args!("'{name}' is left as it is: {refusal}"));
            MISMATCH
        })?;
        if blessed.text != bytes {
            let written = files::replace(&path, &blessed.text).map_err(cannot("write", &path));
            written.map_err(|problem| self.run.refuse(problem))?;
        }
        let _ =
            stdout.write_all(files::diff(&name, &lossy(&bytes), &lossy(&blessed.text)).as_bytes());
        for note in blessed.notes {
            self.run.reporter.general(Severity::Note, note);
        }
        Ok(SUCCESS)
    }

    pub(super) fn record(&mut self, call: &Call, records: &Path) -> Result<i32, Stop> {
        let input = self.input()?;
        let saved = call
            .save(records, &input.bytes)
            .map_err(cannot("write to", records));
        saved
            .map(|()| SUCCESS)
            .map_err(|problem| self.run.refuse(problem))
    }

    pub(super) fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.cwd.join(path);
        path.canonicalize().unwrap_or(path)
    }

    fn observed(&self, input: Vec<u8>) -> Observed {
        Observed {
            options: Options::clone(self.run.options),
            folder: self.absolute("."),
            input,
        }
    }

    fn check_file(&mut self) -> Result<Named, Stop> {
        let options = self.run.options;
        let path = options
            .check_file
            .as_ref()
            .ok_or_else(|| self.run.refuse("<check-file> not specified"))?;
        options
            .prefixes()
            .validate()
            .map_err(|reason| self.run.refuse(reason))?;
        self.read(path, "check")
    }

    fn input(&mut self) -> Result<Named, Stop> {
        self.read(
            self.run
                .options
                .input_file
                .as_deref()
                .unwrap_or(Path::new("-")),
            "input",
        )
    }

    fn read(&mut self, path: &Path, role: &str) -> Result<Named, Stop> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin {
            "<stdin>".to_owned()
        } else {
            path.display().to_string()
        };
        let bytes: io::Result<Vec<u8>> = if is_stdin {
            let mut bytes = Vec::new();
            self.stdin.read_to_end(&mut bytes).map(|_| bytes)
        } else {
            std::fs::read(self.cwd.join(path))
        };
        let bytes = bytes.map_err(|error| {
            self.run
                .refuse(format_args!("Could not open {role} file '{name}': {error}"))
        })?;
        Ok(Named { name, bytes })
    }
}
