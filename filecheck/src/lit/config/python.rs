//! Evaluates `lit.cfg.py` and its kin in one Python process, and reads their settings back.
//!
//! The process gets our own small `lit` package, from the `python` folder. It answers one line of
//! JSON with another, and keeps each configuration so that local files can start from a copy.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use serde::Deserialize;
use serde_json::json;

use super::{Config, Format, Loader};
use crate::lit::substitute::Substitution;
use crate::process::time_limit;

macro_rules! embed {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("python/", $name)))),*] };
}

const PACKAGE: &[(&str, &str)] = &embed![
    "bridge.py",
    "lit/__init__.py",
    "lit/LitConfig.py",
    "lit/Test.py",
    "lit/TestRunner.py",
    "lit/TestingConfig.py",
    "lit/formats.py",
    "lit/util.py",
    "lit/llvm/__init__.py",
    "lit/llvm/config.py",
    "lit/llvm/host.py",
    "lit/llvm/subst.py",
];

pub(super) struct Interpreter {
    process: Child,
    channel: BufReader<UnixStream>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Settings(Box<Settings>),
    Fatal(String),
}

#[derive(Deserialize)]
struct Settings {
    object: usize,
    errors: usize,
    name: String,
    format: Format,
    suffixes: Vec<String>,
    excludes: BTreeSet<String>,
    standalone: bool,
    source_root: Option<PathBuf>,
    exec_root: Option<PathBuf>,
    features: BTreeSet<String>,
    limit_to_features: BTreeSet<String>,
    unsupported: bool,
    environment: BTreeMap<String, String>,
    substitutions: Vec<(String, String)>,
    recursion_limit: Option<u32>,
    preamble: Vec<String>,
    pipefail: bool,
    retries: Option<u32>,
    timeout: f64,
    parallelism: Option<(String, usize)>,
}

pub(super) fn load(
    loader: &mut Loader<'_>,
    file: &Path,
    base: Config,
    is_suite: bool,
) -> Result<Config, String> {
    if !is_suite && base.python_object.is_none() {
        return Err(
            "a Python file cannot amend a TOML one; convert it to lit.local.toml".to_owned(),
        );
    }
    let request = json!({
        "path": file.to_string_lossy(),
        "parent": base.python_object,
        "environment": base.environment,
        "features": base.features,
    });
    let interpreter = match &mut loader.interpreter {
        Some(interpreter) => interpreter,
        None => {
            let started = Interpreter::start(loader).map_err(|error| {
                format!(
                    "cannot start `{}` to read it: {error}",
                    loader.options.python
                )
            })?;
            loader.interpreter.insert(started)
        }
    };
    match interpreter
        .ask(&request)
        .map_err(|error| format!("Python gave no settings: {error}"))?
    {
        Answer::Fatal(problem) if is_suite && lacks_site_settings(file, &problem) => Err(format!(
            "{problem}\nhelp: if the build writes a lit.site.cfg.py, name the tests under its folder"
        )),
        Answer::Fatal(problem) => Err(problem),
        Answer::Settings(settings) => {
            loader.errors = settings.errors;
            Ok(settings.into_config(base))
        }
    }
}

/// Whether `problem` is what a source folder's file runs into when it is loaded directly.
fn lacks_site_settings(file: &Path, problem: &str) -> bool {
    problem.contains("object has no attribute") && !file.to_string_lossy().contains(".site.cfg")
}

impl Interpreter {
    fn start(loader: &Loader<'_>) -> io::Result<Self> {
        let folder = loader.scratch.join("python");
        std::fs::create_dir_all(folder.join("lit/llvm"))?;
        for (name, source) in PACKAGE {
            std::fs::write(folder.join(name), source)?;
        }
        // A socket carries both directions, and leaves standard output to the files' own prints.
        let (mut channel, theirs) = UnixStream::pair()?;
        let options = loader.options;
        let mut command = Command::new(&options.python);
        let process = command
            .arg("-B")
            .arg(folder.join("bridge.py"))
            .stdin(OwnedFd::from(theirs))
            .spawn()?;
        let setup = json!({
            "params": options.parameters().collect::<BTreeMap<_, _>>(),
            "path": options.path,
            "prefix": options.config_prefix,
            "level": options.diagnostic_level(),
            "debug": options.debug,
            "timeout": options.timeout.unwrap_or_default(),
            "valgrind": options.valgrind(),
            "no_execute": options.no_execute,
            "tools": loader.toolbox.folder().to_string_lossy(),
        });
        channel.write_all(format!("{setup}\n").as_bytes())?;
        Ok(Interpreter {
            process,
            channel: BufReader::new(channel),
        })
    }

    fn ask(&mut self, request: &serde_json::Value) -> io::Result<Answer> {
        self.channel
            .get_mut()
            .write_all(format!("{request}\n").as_bytes())?;
        let mut answer = String::new();
        if self.channel.read_line(&mut answer)? == 0 {
            return Err(io::Error::other(format!(
                "it ended with {}",
                self.process.wait()?
            )));
        }
        Ok(serde_json::from_str(&answer)?)
    }
}

/// The interpreter lives until the tests are over, because a configuration may hold on to
/// temporary folders or register exit handlers.
impl Drop for Interpreter {
    fn drop(&mut self) {
        // If it has gone already, there is nothing left to do.
        let _ = self.channel.get_ref().shutdown(std::net::Shutdown::Both);
        let _ = self.process.wait();
    }
}

impl Settings {
    fn into_config(self, base: Config) -> Config {
        // Sharing a pattern with the parent shares its compiled form.
        let inherited: BTreeMap<_, _> = base
            .substitutions
            .iter()
            .map(|it| (it.pattern.source(), &it.pattern))
            .collect();
        let substitution = |(pattern, replacement): (String, String)| match inherited.get(&*pattern)
        {
            Some(&pattern) => Substitution {
                pattern: pattern.clone(),
                replacement,
            },
            None => Substitution::new(&pattern, replacement),
        };
        Config {
            name: self.name,
            format: self.format,
            suffixes: self.suffixes,
            excludes: self.excludes,
            is_standalone: self.standalone,
            source_root: self.source_root,
            exec_root: self.exec_root,
            features: self.features,
            limit_to_features: self.limit_to_features,
            unsupported: self.unsupported.then(|| "Test is unsupported".to_owned()),
            environment: self.environment,
            substitutions: self.substitutions.into_iter().map(substitution).collect(),
            recursion_limit: self.recursion_limit,
            preamble: self.preamble,
            pipefail: self.pipefail,
            retries: self.retries,
            timeout: time_limit(self.timeout),
            parallelism: self.parallelism,
            python_object: Some(self.object),
            ..base
        }
    }
}
