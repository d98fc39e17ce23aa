//! Reads `lit.toml` and `lit.local.toml`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::{Config, Format, own_environment};
use crate::lit::condition;
use crate::lit::googletest::Programs;
use crate::lit::options::Options;
use crate::lit::substitute::{Substitution, protect};
use crate::process::{self, Ending, Limits, time_limit};

const FORMAT_VERSION: u32 = 1;
/// How long a command under `[detect]` may take.
const DETECTION_TIME: Duration = Duration::from_secs(30);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    version: Option<u32>,
    name: Option<String>,
    source_root: Option<String>,
    exec_root: Option<String>,
    suffixes: Option<Vec<String>>,
    excludes: Vec<String>,
    features: Vec<String>,
    requires: Option<String>,
    path: Vec<String>,
    pass_environment: Vec<String>,
    shell: Option<Shell>,
    googletest: Option<Vec<String>>,
    pipefail: Option<bool>,
    preamble: Vec<String>,
    recursion_limit: Option<u32>,
    retries: Option<u32>,
    timeout: Option<f64>,
    jobs: Option<std::num::NonZeroUsize>,
    strict: Option<bool>,
    params: BTreeMap<String, String>,
    environment: BTreeMap<String, String>,
    detect: BTreeMap<String, String>,
    substitutions: BTreeMap<String, Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shell {
    Internal,
    External,
}

pub(super) fn load(
    path: &Path,
    mut config: Config,
    is_suite: bool,
    options: &Options,
) -> Result<Config, String> {
    let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
    let file: File = toml::from_str(&text).map_err(|error| error.to_string())?;
    if file
        .version
        .is_some_and(|version| version != FORMAT_VERSION)
    {
        return Err(format!(
            "this release reads only `version = {FORMAT_VERSION}`"
        ));
    }
    let folder = path.parent().unwrap_or(path);
    if config.format == Format::Custom && file.shell.is_none() && file.googletest.is_none() {
        return Err(
            "a TOML file cannot amend a custom format; use lit.local.cfg, or set `shell`".into(),
        );
    }
    config.is_from_toml = true;
    config
        .parameters
        .extend(file.params.clone().into_iter().chain(options.parameters()));
    config
        .parameters
        .insert("dir".to_owned(), folder.to_string_lossy().into_owned());
    if is_suite {
        file.place_suite(&mut config, folder)?;
    } else if file.name.is_some() || file.source_root.is_some() || file.exec_root.is_some() {
        return Err("only a suite's own file can set `name`, `source_root` or `exec_root`".into());
    }
    file.set_environment(&mut config, folder)?;
    file.set_features(&mut config, folder)?;
    file.set_substitutions(&mut config)?;
    file.set_the_rest(&mut config, folder);
    Ok(config)
}

impl File {
    fn place_suite(&self, config: &mut Config, folder: &Path) -> Result<(), String> {
        let folder_name = || {
            folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        config.name = self.name.clone().unwrap_or_else(folder_name);
        let resolve =
            |root: &String| fill(root, config, str::to_owned).map(|root| folder.join(root));
        let source_root = self.source_root.as_ref().map(resolve).transpose()?;
        config.exec_root = self.exec_root.as_ref().map(resolve).transpose()?;
        config.source_root = source_root;
        let system = std::env::consts::OS.replace("macos", "darwin");
        config.features.extend([
            format!("system-{system}"),
            format!("host-{}", std::env::consts::ARCH),
        ]);
        Ok(())
    }

    fn set_environment(&self, config: &mut Config, folder: &Path) -> Result<(), String> {
        let passed = own_environment().into_iter();
        config
            .environment
            .extend(passed.filter(|(name, _)| self.pass_environment.contains(name)));
        for (name, value) in &self.environment {
            config
                .environment
                .insert(name.clone(), fill(value, config, str::to_owned)?);
        }
        for entry in self.path.iter().rev() {
            let entry = folder.join(fill(entry, config, str::to_owned)?);
            let search_path = config.environment.entry("PATH".to_owned()).or_default();
            *search_path = format!("{}:{search_path}", entry.display());
        }
        Ok(())
    }

    fn set_features(&self, config: &mut Config, folder: &Path) -> Result<(), String> {
        for feature in &self.features {
            config
                .features
                .insert(fill(feature, config, str::to_owned)?);
        }
        for (feature, script) in &self.detect {
            let mut command = Command::new("/bin/sh");
            command
                .arg("-c")
                .arg(fill(script, config, str::to_owned)?)
                .current_dir(folder);
            command.env_clear().envs(&config.environment);
            let limits = Limits {
                time: Some(DETECTION_TIME),
                memory: None,
                output: 0,
            };
            let finished = process::run(command, Stdio::null(), &limits);
            if finished
                .map_err(|error| format!("cannot start sh: {error}"))?
                .ending
                == Ending::SUCCESS
            {
                config.features.insert(feature.clone());
            }
        }
        if let Some(expression) = &self.requires
            && !condition::holds(expression, &config.features)?
        {
            config.unsupported = Some(format!(
                "Test is unsupported: its folder requires {expression}"
            ));
        }
        Ok(())
    }

    /// They apply in the order in which they are written, before those of the folders above.
    fn set_substitutions(&self, config: &mut Config) -> Result<(), String> {
        let mut entries: Vec<_> = self.substitutions.iter().collect();
        entries.sort_by_key(|(_, replacement)| replacement.span().start);
        for (pattern, replacement) in entries.into_iter().rev() {
            let as_path = |path: &str| protect(path).replace('\\', "\\\\");
            let replacement = fill(replacement.get_ref(), config, as_path)?;
            config
                .substitutions
                .insert(0, Substitution::new(pattern, replacement));
        }
        Ok(())
    }

    fn set_the_rest(self, config: &mut Config, folder: &Path) {
        if let Some(suffixes) = self.suffixes {
            config.suffixes = suffixes;
        }
        config.excludes.extend(self.excludes);
        config.preamble.extend(self.preamble);
        match self.shell {
            Some(Shell::Internal) => config.format = Format::Internal,
            Some(Shell::External) => config.format = Format::External,
            None => {}
        }
        if let Some(suffixes) = self.googletest {
            config.format = Format::GoogleTest(Programs::ending_in(suffixes));
        }
        config.pipefail = self.pipefail.unwrap_or(config.pipefail);
        config.is_strict = self.strict.unwrap_or(config.is_strict);
        config.recursion_limit = self.recursion_limit.or(config.recursion_limit);
        config.retries = self.retries.or(config.retries);
        config.timeout = self.timeout.map_or(config.timeout, time_limit);
        if let Some(jobs) = self.jobs {
            config.parallelism = Some((folder.to_string_lossy().into_owned(), jobs.get()));
        }
    }
}

/// Replaces each `${name}`, and `$${` by `${`. The value of `${dir}` goes through `as_path`.
fn fill(text: &str, config: &Config, as_path: impl Fn(&str) -> String) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, opened)) = rest.split_once("${") {
        filled += before;
        if before.ends_with('$') {
            filled.push('{');
            rest = opened;
            continue;
        }
        let (name, after) = opened
            .split_once('}')
            .ok_or(format!("`{text}` lacks a closing `}}`"))?;
        let value = config.parameters.get(name).ok_or_else(|| {
            format!(
                "`${{{name}}}` has no value; pass `--param {name}=VALUE`, or set it under [params]"
            )
        })?;
        filled += &if name == "dir" {
            as_path(value)
        } else {
            value.clone()
        };
        rest = after;
    }
    Ok(filled + rest)
}
