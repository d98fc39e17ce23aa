//! Finds the tests that the command line names, with the suite and settings of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::config::{Config, Format, Loader};
use super::custom;
use super::googletest::Shard;
use super::substitute::real_path;

/// Folders that never hold tests.
const IGNORED_FOLDERS: [&str; 3] = ["Output", ".git", ".svn"];

#[derive(Debug)]
pub(super) struct Suite {
    /// The folder of its configuration file.
    pub(super) home: PathBuf,
    pub(super) source_root: PathBuf,
    pub(super) exec_root: PathBuf,
    pub(super) config: Arc<Config>,
}

#[derive(Debug)]
pub(super) struct Test {
    /// `suite :: path`.
    pub(super) name: String,
    pub(super) suite: Arc<Suite>,
    /// Relative to the suite's roots.
    pub(super) path: PathBuf,
    /// The file that holds it.
    pub(super) file: PathBuf,
    pub(super) config: Arc<Config>,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// A file with RUN lines, or a program.
    File,
    Shard(Shard),
    /// Stands for tests that could not be listed, and fails with this message.
    Broken(String),
    /// The test of this number in the interpreter.
    Custom(usize),
}

impl Test {
    pub(super) fn new(suite: &Arc<Suite>, path: PathBuf, config: &Arc<Config>, kind: Kind) -> Self {
        Test {
            name: format!("{} :: {}", suite.config.name, path.display()),
            suite: suite.clone(),
            file: suite.source_root.join(&path),
            path,
            config: config.clone(),
            kind,
        }
    }

    pub(super) fn source(&self) -> PathBuf {
        self.file.clone()
    }

    /// The folder that its commands start in.
    pub(super) fn exec_folder(&self) -> PathBuf {
        self.suite
            .exec_root
            .join(&self.path)
            .parent()
            .unwrap_or(Path::new("/"))
            .to_owned()
    }

    /// `%t` without its `.tmp`.
    pub(super) fn temporary_base(&self) -> PathBuf {
        self.exec_folder()
            .join("Output")
            .join(self.path.file_name().unwrap_or_default())
    }
}

pub(super) struct Discovery<'a, 'b> {
    loader: &'a mut Loader<'b>,
    /// By the real path of their configuration files.
    suites: HashMap<PathBuf, Arc<Suite>>,
    /// By suite and folder within it.
    configs: HashMap<(PathBuf, PathBuf), Arc<Config>>,
    /// The source roots being walked, so that suites which contain each other are entered once.
    entered: Vec<PathBuf>,
    /// By name and suite, so that a test named twice runs once.
    tests: BTreeMap<(String, PathBuf), Arc<Test>>,
    /// How often a test was found, counting repeats.
    findings: usize,
    /// Those that were searched, where a new test could turn up.
    pub(super) folders: BTreeSet<PathBuf>,
}

impl<'a, 'b> Discovery<'a, 'b> {
    pub(super) fn new(loader: &'a mut Loader<'b>) -> Self {
        Discovery {
            loader,
            suites: HashMap::new(),
            configs: HashMap::new(),
            entered: Vec::new(),
            tests: BTreeMap::new(),
            findings: 0,
            folders: BTreeSet::new(),
        }
    }

    /// The tests found so far, by name.
    pub(super) fn tests(&self) -> Vec<Arc<Test>> {
        self.tests.values().cloned().collect()
    }

    /// Adds the tests at `input`. If there are none, it says why.
    pub(super) fn add(&mut self, input: &str) -> Result<Option<String>, String> {
        let path = normalize(&std::path::absolute(input).map_err(|error| error.to_string())?);
        let mut folders = path.ancestors();
        let Some((root, file)) = folders.find_map(|it| Some((it, self.loader.suite_file(it)?)))
        else {
            return Ok(Some(
                "no folder above it has a lit.toml, lit.cfg.py or lit.site.cfg.py".into(),
            ));
        };
        let suite = self.suite(&file)?;
        let relative = path.strip_prefix(root).unwrap_or(&path);
        let source = suite.source_root.join(relative);
        if !source.exists() {
            return Ok(Some(format!("`{}` does not exist", source.display())));
        }
        let before = self.findings;
        let folder = if source.is_dir() {
            relative
        } else {
            relative.parent().unwrap_or(relative)
        };
        let config = self.config(&suite, folder)?;
        if source.is_dir() {
            self.walk(&suite, relative)?;
        } else if !self.ask_format(&suite, relative, &config)?
            && (config.is_standalone || is_test(&config, relative))
        {
            self.found(&suite, relative, &config);
        }
        let reason = || match config.format {
            Format::Absent => "its configuration sets no `test_format`".to_owned(),
            Format::GoogleTest(_) => "it has no GoogleTest program with any test".to_owned(),
            Format::Custom => "its `test_format` finds none".to_owned(),
            _ => format!(
                "a test's name must end in one of {:?}, and not be excluded",
                config.suffixes
            ),
        };
        Ok((self.findings == before).then(reason))
    }

    fn suite(&mut self, file: &Path) -> Result<Arc<Suite>, String> {
        let file =
            real_path(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default());
        if let Some(suite) = self.suites.get(&file) {
            return Ok(suite.clone());
        }
        let config = Arc::new(self.loader.load(&file, None)?);
        let home = file.parent().unwrap_or(&file).to_owned();
        let root = |root: &Option<PathBuf>| {
            let root = root.as_deref().unwrap_or(&home);
            normalize(&real_path(
                &std::path::absolute(root).unwrap_or_else(|_| home.clone()),
            ))
        };
        let (source_root, exec_root) = (root(&config.source_root), root(&config.exec_root));
        let suite = Arc::new(Suite {
            home,
            source_root,
            exec_root,
            config,
        });
        self.suites.insert(file, suite.clone());
        Ok(suite)
    }

    /// The settings in `folder`, after the local files on the way down to it.
    fn config(&mut self, suite: &Suite, folder: &Path) -> Result<Arc<Config>, String> {
        let key = (suite.home.clone(), folder.to_owned());
        if let Some(config) = self.configs.get(&key) {
            return Ok(config.clone());
        }
        let mut config = match folder.parent() {
            Some(parent) => self.config(suite, parent)?,
            None => suite.config.clone(),
        };
        if let Some(file) = self.loader.local_file(&suite.source_root.join(folder)) {
            config = Arc::new(self.loader.load(&file, Some(&config))?);
        }
        self.configs.insert(key, config.clone());
        Ok(config)
    }

    fn walk(&mut self, suite: &Arc<Suite>, start: &Path) -> Result<(), String> {
        self.entered.push(suite.home.clone());
        self.enter(suite, start)?;
        let walk = WalkDir::new(suite.source_root.join(start)).follow_links(true);
        let mut entries = walk.min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let (path, is_folder) = match &entry {
                Ok(entry) => (entry.path(), entry.file_type().is_dir()),
                Err(error) if error.loop_ancestor().is_some() => continue,
                // A link to nothing still counts as a test, and fails as one.
                Err(error) => match error.path().filter(|path| path.is_symlink()) {
                    Some(path) => (path, false),
                    None => return Err(error.to_string()),
                },
            };
            let relative = path.strip_prefix(&suite.source_root).unwrap_or(path);
            let config = self.config(suite, relative.parent().unwrap_or(relative))?;
            if is_folder && !self.descends(suite, relative, &config)? {
                entries.skip_current_dir();
            } else if is_folder {
                self.enter(suite, relative)?;
            } else if !config.is_standalone && is_test(&config, relative) {
                self.found(suite, relative, &config);
            }
        }
        self.entered.pop();
        Ok(())
    }

    /// Whether `folder` belongs to `suite`. If it is a suite of its own, that is walked instead.
    fn descends(&mut self, suite: &Suite, folder: &Path, config: &Config) -> Result<bool, String> {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if IGNORED_FOLDERS.contains(&&*name)
            || config.excludes.contains(&*name)
            || config.is_standalone
        {
            return Ok(false);
        }
        let mut roots = [&suite.exec_root, &suite.source_root].into_iter();
        let Some(file) = roots.find_map(|root| self.loader.suite_file(&root.join(folder))) else {
            return Ok(true);
        };
        let inner = self.suite(&file)?;
        if !self.entered.contains(&inner.home) && inner.source_root.is_dir() {
            self.walk(&inner, Path::new(""))?;
        }
        Ok(false)
    }

    fn enter(&mut self, suite: &Arc<Suite>, folder: &Path) -> Result<(), String> {
        self.folders.insert(suite.source_root.join(folder));
        let config = self.config(suite, folder)?;
        if !config.is_standalone {
            self.ask_format(suite, folder, &config)?;
        }
        Ok(())
    }

    /// Adds the tests at `path` if the format has its own way to find them, and says whether it has.
    fn ask_format(
        &mut self,
        suite: &Arc<Suite>,
        path: &Path,
        config: &Arc<Config>,
    ) -> Result<bool, String> {
        let context = self.loader.context;
        let tests = match &config.format {
            Format::GoogleTest(programs) => {
                programs.discover(suite, path, config, &context.options)
            }
            Format::Custom => custom::discover(suite, path, config, context)?,
            _ => return Ok(false),
        };
        tests.into_iter().for_each(|test| self.insert(test));
        Ok(true)
    }

    fn found(&mut self, suite: &Arc<Suite>, path: &Path, config: &Arc<Config>) {
        if matches!(
            config.format,
            Format::Internal | Format::External | Format::Executable
        ) {
            self.insert(Test::new(suite, path.to_owned(), config, Kind::File));
        }
    }

    fn insert(&mut self, test: Test) {
        let key = (test.name.clone(), test.suite.home.clone());
        self.tests.insert(key, Arc::new(test));
        self.findings += 1;
    }
}

fn is_test(config: &Config, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.')
        && !config.excludes.contains(&*name)
        && config.suffixes.iter().any(|suffix| name.ends_with(suffix))
}

/// Removes `..` without asking the file system: a path into a build folder need not exist.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}
