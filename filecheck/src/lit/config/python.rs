//! Evaluates `lit.cfg.py` and its kin, and reads their settings back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::{Config, Format, Interpreter, Loader};
use crate::lit::substitute::Substitution;
use crate::process::time_limit;

/// A `config` object that the interpreter keeps.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub(crate) interpreter: Arc<Interpreter>,
    pub(crate) number: usize,
}

#[derive(Deserialize)]
pub(crate) struct Settings {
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
    per_test_coverage: bool,
    has_updaters: bool,
    parallelism: Option<(String, usize)>,
}

pub(super) fn load(
    loader: &mut Loader<'_>,
    file: &Path,
    base: Config,
    is_suite: bool,
) -> Result<Config, String> {
    if !is_suite && base.is_from_toml {
        return Err(
            "a Python file cannot amend a TOML one; convert it to lit.local.toml".to_owned(),
        );
    }
    let request = json!({
        "do": "load",
        "path": file.to_string_lossy(),
        "parent": base.python.as_ref().map(|object| object.number),
        "environment": base.environment,
        "features": base.features,
    });
    let context = loader.context;
    let interpreter = match &loader.interpreter {
        Some(interpreter) => interpreter.clone(),
        None => {
            let started = Interpreter::start(context).map_err(|error| {
                format!(
                    "cannot start `{}` to read it: {error}",
                    context.options.python
                )
            })?;
            loader.interpreter.insert(Arc::new(started)).clone()
        }
    };
    let loaded = interpreter.ask::<(usize, Settings)>(&request, context);
    let files = loader.ask_for_status();
    let (number, settings) = loaded.map_err(|problem| {
        if is_suite && lacks_site_settings(file, &problem) {
            problem
                + "\nhelp: if the build writes a lit.site.cfg.py, name the tests under its folder"
        } else {
            problem
        }
    })?;
    let mut config = settings.into_config(base);
    config.files.extend(files);
    config.python = Some(Object {
        interpreter,
        number,
    });
    Ok(config)
}

/// Whether `problem` is what a source folder's file runs into when it is loaded directly.
fn lacks_site_settings(file: &Path, problem: &str) -> bool {
    problem.contains("object has no attribute") && !file.to_string_lossy().contains(".site.cfg")
}

impl Settings {
    pub(crate) fn into_config(self, base: Config) -> Config {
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
            per_test_coverage: self.per_test_coverage,
            has_updaters: self.has_updaters,
            ..base
        }
    }
}
