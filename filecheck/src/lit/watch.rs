//! `--watch`: runs the tests, and then each test again whenever something that it uses changes.
//!
//! A test uses its own file, its configuration files, and the programs and files that its commands
//! name. These are polled, which also works across a network and for tools that do not exist yet.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::config::Loader;
use super::discovery::{Kind, Test};
use super::execute::{Context, Execution};
use super::select::{self, History};
use super::shell::{parse, unwrapped};
use super::{report, session};
use crate::process::{self, Groups};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// How many times as long as a scan the pause after it is, so that a large suite costs little.
const IDLE_RATIO: u32 = 10;

/// For each file, a number that changes when the file does.
type Stamps = BTreeMap<PathBuf, Option<u64>>;

#[derive(Default)]
struct Watcher {
    /// The names of the tests that have run, each with its suite.
    known: BTreeSet<(String, PathBuf)>,
    /// The files as they were when those tests last ran.
    tested: Stamps,
    /// The files as they were when this round began.
    current: Stamps,
}

/// Goes on until it is interrupted, and gives the exit status.
pub(super) fn run(context: &Arc<Context>) -> Result<i32, String> {
    let mut watcher = Watcher::default();
    loop {
        let mut loader = Loader::new(context);
        let round = watcher.round(&mut loader, context);
        watcher.watch(loader.files.iter().cloned());
        drop(loader);
        match round {
            _ if process::interruption().is_some() => {}
            Err(problem) if watcher.current.is_empty() => return Err(problem),
            Ok(false) => {}
            Ok(true) | Err(_) => {
                if let Err(problem) = round {
                    report::complain("error", &problem);
                }
                if !report::print("\n-- Watching for changes; Ctrl-C ends it --\n") {
                    return Ok(0);
                }
            }
        }
        if let Err(signal) = watcher.wait() {
            return Ok(128 + signal);
        }
    }
}

impl Watcher {
    /// Runs the tests that are new or out of date, and says whether there were any.
    fn round(&mut self, loader: &mut Loader<'_>, context: &Arc<Context>) -> Result<bool, String> {
        let (tests, folders) = session::discover(loader)?;
        self.watch(folders);
        let chosen = select::filter(&tests, &History::read(&tests), &context.options)?;
        if chosen.is_empty() && self.known.is_empty() {
            return Err("filter did not match any tests".to_owned());
        }
        let mut due = Vec::new();
        let mut by_products = BTreeSet::new();
        for test in chosen.into_iter().map(|index| &tests[index]) {
            let named = named_files(test, context);
            let own = test.config.files.iter().chain([&test.file]);
            let used: Vec<_> = own.chain(&named).cloned().collect();
            self.watch(used.iter().cloned());
            let is_new = self
                .known
                .insert((test.name.clone(), test.suite.home.clone()));
            if is_new
                || used
                    .iter()
                    .any(|it| self.tested.get(it) != self.current.get(it))
            {
                due.push(test.clone());
                let folder = test.exec_folder();
                by_products.extend(named.into_iter().filter(|it| it.starts_with(&folder)));
            }
        }
        let result = (!due.is_empty()).then(|| session::run_tests(&due, context));
        // What the tests may have written themselves must not start them again.
        for test in &tests {
            by_products.remove(&test.file);
        }
        self.current.extend(stamps(by_products));
        self.tested = self.current.clone();
        Ok(result.transpose()?.is_some())
    }

    fn watch(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.current
                .entry(path)
                .or_insert_with_key(|path| stamp(path));
        }
    }

    /// Returns once files have changed and come to rest. The error is the signal that ended it.
    fn wait(&mut self) -> Result<(), i32> {
        let mut has_changed = false;
        loop {
            let start = Instant::now();
            let latest = stamps(self.current.keys().cloned());
            if latest != self.current {
                has_changed = true;
                self.current = latest;
            } else if has_changed {
                return Ok(());
            }
            let pause = start.elapsed() * IDLE_RATIO;
            loop {
                if let Some(signal) = process::interruption() {
                    return Err(signal);
                }
                std::thread::sleep(SHORTEST_PAUSE);
                if has_changed || start.elapsed() > pause {
                    break;
                }
            }
        }
    }
}

fn stamps(paths: impl IntoIterator<Item = PathBuf>) -> Stamps {
    let stamped = |path: PathBuf| (path.clone(), stamp(&path));
    paths.into_iter().map(stamped).collect()
}

/// A folder changes when it gains or loses a name, other than those that a run leaves there.
fn stamp(path: &Path) -> Option<u64> {
    let metadata = fs::metadata(path).ok()?;
    let mut hasher = DefaultHasher::new();
    if metadata.is_dir() {
        let names = path
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.file_name());
        let kept =
            names.filter(|name| name != "Output" && !name.as_encoded_bytes().starts_with(b"."));
        BTreeSet::from_iter(kept).hash(&mut hasher);
    } else if metadata.is_file() {
        (
            metadata.ino(),
            metadata.len(),
            metadata.mode(),
            metadata.modified().ok(),
        )
            .hash(&mut hasher);
    }
    Some(hasher.finish())
}

/// The programs and files that the commands of `test` name, other than its temporary ones.
fn named_files(test: &Test, context: &Context) -> BTreeSet<PathBuf> {
    if !matches!(test.kind, Kind::File | Kind::Custom(_)) {
        return BTreeSet::new();
    }
    let execution = Execution {
        test,
        context,
        groups: &Groups::new(),
        restart_clock: &|| (),
    };
    let folder = test.exec_folder();
    let search_path = test
        .config
        .environment
        .get("PATH")
        .map_or("", String::as_str);
    // Every place where a word would be looked for, in order.
    let places = |word: &str| -> Vec<PathBuf> {
        let entries = search_path.split(':').filter(|_| !word.contains('/'));
        entries
            .chain([""])
            .map(|entry| folder.join(entry).join(word))
            .collect()
    };
    let mut files = BTreeSet::new();
    for line in execution.commands().unwrap_or_default() {
        let mut words = Vec::new();
        for stage in parse::parse(&line.command)
            .into_iter()
            .flatten()
            .flat_map(|it| it.stages)
        {
            let command = unwrapped(stage.words.into_iter().map(|word| word.text).collect());
            // The program may be yet to be built.
            if let Some(program) = command.first() {
                files.extend(places(program));
            }
            words.extend(command);
            let inputs = stage.redirects.into_iter().filter(|it| it.operator == "<");
            words.extend(inputs.map(|it| it.target.text));
        }
        // These are the words of `sh -c` and of the external shell, and the values of options.
        let pieces = line
            .command
            .split(|c: char| c.is_whitespace() || "='\"|;()<>`".contains(c));
        let words = words.iter().map(String::as_str).chain(pieces);
        let names = words.filter(|word| !word.is_empty() && !word.starts_with('-'));
        files.extend(names.flat_map(places).filter(|path| path.is_file()));
    }
    let output_folder = folder.join("Output");
    files.retain(|path| !path.starts_with(&output_folder));
    files
}
