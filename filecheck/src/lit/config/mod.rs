//! The settings of a suite or of one of its folders, from TOML or from Python.

mod interpreter;
mod python;
mod toml;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::condition::Features;
use super::execute::Context;
use super::googletest::Programs;
use super::options::Options;
use super::shell::Environment;
use super::substitute::Substitution;
pub(super) use interpreter::Interpreter;
pub(super) use python::Settings;

/// The variables that tests inherit. All others are kept from them, so that a test means the same
/// on every machine.
const INHERITED: &str = "ADB ADB_SERVER_SOCKET ANDROID_SERIAL ASAN_OPTIONS ASAN_SYMBOLIZER_PATH \
    AVRLIT_BOARD AVRLIT_PORT CLANG CLANG_TOOLCHAIN_PROGRAM_TIMEOUT DFLTCC FILECHECK_OPTS \
    GWP_ASAN_OPTIONS HOME HWASAN_OPTIONS HWASAN_SYMBOLIZER_PATH LD_LIBRARY_PATH LD_PRELOAD \
    LIBRARY_PATH LLDB LLVM_PROFILE_FILE LLVM_SYMBOLIZER_PATH LSAN_OPTIONS MSAN_OPTIONS \
    MSAN_SYMBOLIZER_PATH QEMU_CPU QEMU_LD_PREFIX RTSAN_OPTIONS SANITIZER_IGNORE_CVE_2016_2143 \
    SOURCE_DATE_EPOCH SSH_AUTH_SOCK SYSTEMROOT TEMP TEMPDIR TERM TMP TMPDIR TSAN_OPTIONS \
    TSAN_SYMBOLIZER_PATH UBSAN_OPTIONS UBSAN_SYMBOLIZER_PATH VCINSTALLDIR VCToolsinstallDir \
    VSINSTALLDIR WindowsSDKLibVersion WindowsSdkDir";

/// How the files of a folder are run.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    /// Their RUN lines, in the internal shell.
    Internal,
    /// Their RUN lines, in bash.
    External,
    /// The files are programs.
    Executable,
    /// The configuration chose no format, so the folder has no tests.
    Absent,
    /// The files are GoogleTest programs.
    GoogleTest(Programs),
    /// A Python class finds and runs them.
    Custom,
}

#[derive(Clone, Debug)]
pub(super) struct Config {
    pub(super) name: String,
    pub(super) format: Format,
    pub(super) suffixes: Vec<String>,
    pub(super) excludes: BTreeSet<String>,
    /// Whether tests run only when they are named on the command line.
    pub(super) is_standalone: bool,
    pub(super) source_root: Option<PathBuf>,
    pub(super) exec_root: Option<PathBuf>,
    pub(super) features: Features,
    /// If there are any, only tests that require one of these run.
    pub(super) limit_to_features: Features,
    /// Why the folder's tests do not run, if they do not.
    pub(super) unsupported: Option<String>,
    pub(super) environment: Environment,
    pub(super) substitutions: Vec<Substitution>,
    pub(super) recursion_limit: Option<u32>,
    /// Commands that run before those of each test.
    pub(super) preamble: Vec<String>,
    pub(super) pipefail: bool,
    pub(super) retries: Option<u32>,
    pub(super) timeout: Option<Duration>,
    /// The name of a group of tests, and how many of them may run at once.
    pub(super) parallelism: Option<(String, usize)>,
    /// Whether warnings fail a test.
    pub(super) is_strict: bool,
    /// Whether each command gets an `LLVM_PROFILE_FILE` of its own.
    pub(super) per_test_coverage: bool,
    /// Whether `lit_config.test_updaters` holds any.
    pub(super) has_updaters: bool,
    /// The files that these settings come from.
    pub(super) files: Vec<PathBuf>,
    /// The object that the nearest Python file has set up.
    pub(super) python: Option<python::Object>,
    /// The values of `${name}` in TOML files.
    parameters: BTreeMap<String, String>,
    /// Whether a TOML file has had its say, which Python would not know of.
    is_from_toml: bool,
}

/// Finds and reads configuration files.
pub(super) struct Loader<'a> {
    pub(super) context: &'a Context,
    /// Started for the first Python file.
    interpreter: Option<Arc<Interpreter>>,
    /// How many errors the Python files reported without stopping.
    pub(super) errors: usize,
    /// Every file that was read, with success or not.
    pub(super) files: BTreeSet<PathBuf>,
}

/// The interpreter lives until the tests are over, because a configuration may hold on to
/// temporary folders or register exit handlers.
impl Drop for Loader<'_> {
    fn drop(&mut self) {
        self.interpreter.iter().for_each(|it| it.stop());
    }
}

impl<'a> Loader<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Loader {
            context,
            interpreter: None,
            errors: 0,
            files: BTreeSet::new(),
        }
    }

    /// Catches up with what Python has done, and gives the files that it has read meanwhile.
    pub(super) fn ask_for_status(&mut self) -> Vec<PathBuf> {
        let request = serde_json::json!({ "do": "status" });
        let interpreter = self.interpreter.as_ref();
        // A failure shows in the request that caused it.
        let status = interpreter.and_then(|it| it.ask(&request, self.context).ok());
        let (errors, files): (usize, Vec<PathBuf>) = status.unwrap_or((self.errors, Vec::new()));
        self.errors = errors;
        self.files.extend(files.iter().cloned());
        files
    }

    /// The file that makes `folder` the root of a suite, if there is one.
    pub(super) fn suite_file(&self, folder: &Path) -> Option<PathBuf> {
        self.first_file(
            folder,
            &["toml", "site.cfg.py", "site.cfg", "cfg.py", "cfg"],
        )
    }

    /// The file that changes the settings within `folder`, if there is one.
    pub(super) fn local_file(&self, folder: &Path) -> Option<PathBuf> {
        self.first_file(folder, &["local.toml", "local.cfg.py", "local.cfg"])
    }

    /// Reads `file`: that of a suite, or a local one that amends `parent`.
    pub(super) fn load(&mut self, file: &Path, parent: Option<&Config>) -> Result<Config, String> {
        let options = &self.context.options;
        if options.debug {
            super::report::complain("note", &format!("loading {}", file.display()));
        }
        let mut base = parent.cloned().unwrap_or_else(|| Config::new(options));
        base.files.push(file.to_owned());
        self.files.insert(file.to_owned());
        let loaded = if file
            .extension()
            .is_some_and(|extension| extension == "toml")
        {
            toml::load(file, base, parent.is_none(), options)
        } else {
            python::load(self, file, base, parent.is_none())
        };
        loaded.map_err(|problem| format!("in {}: {problem}", file.display()))
    }

    fn first_file(&self, folder: &Path, endings: &[&str]) -> Option<PathBuf> {
        let prefix = &self.context.options.config_prefix;
        endings
            .iter()
            .map(|ending| folder.join(format!("{prefix}.{ending}")))
            .find(|it| it.is_file())
    }
}

impl Config {
    /// The settings before any file is read.
    pub(super) fn new(options: &Options) -> Config {
        let mut environment = own_environment();
        let mut search_path = options.path.clone();
        search_path.extend(environment.remove("PATH"));
        environment
            .retain(|name, value| !value.is_empty() && INHERITED.split(' ').any(|it| it == name));
        environment.insert("PATH".to_owned(), search_path.join(":"));
        environment.insert("LLVM_DISABLE_CRASH_REPORT".to_owned(), "1".to_owned());
        let valgrind = [
            ("valgrind", options.vg),
            ("vg_leak", options.vg && options.vg_leak),
        ];
        Config {
            name: String::new(),
            format: Format::Internal,
            suffixes: Vec::new(),
            excludes: BTreeSet::new(),
            is_standalone: false,
            source_root: None,
            exec_root: None,
            features: valgrind
                .into_iter()
                .filter(|it| it.1)
                .map(|it| it.0.to_owned())
                .collect(),
            limit_to_features: Features::new(),
            unsupported: None,
            environment,
            substitutions: Vec::new(),
            recursion_limit: None,
            preamble: Vec::new(),
            pipefail: true,
            retries: None,
            timeout: None,
            parallelism: None,
            is_strict: false,
            parameters: BTreeMap::new(),
            per_test_coverage: options.per_test_coverage,
            has_updaters: false,
            files: Vec::new(),
            python: None,
            is_from_toml: false,
        }
    }
}

/// The environment of this process.
pub(super) fn own_environment() -> Environment {
    let text = |raw: std::ffi::OsString| raw.to_string_lossy().into_owned();
    std::env::vars_os()
        .map(|(name, value)| (text(name), text(value)))
        .collect()
}
