//! `--show-suites`, `--show-tests` and `--show-used-features`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::lit::condition;
use crate::lit::discovery::Test;
use crate::lit::options::Options;
use crate::lit::script::Script;
use crate::lit::substitute::readable;

/// What the options ask to have listed in place of a run, if anything.
pub(crate) fn listing(tests: &[Arc<Test>], options: &Options) -> Option<String> {
    let mut text = String::new();
    if options.show_suites {
        text += &suites(tests);
    }
    if options.show_tests {
        text += "-- Available Tests --\n";
        text.extend(tests.iter().map(|test| format!("  {}\n", test.name)));
    }
    if options.show_used_features {
        text += &used_features(tests);
    }
    Some(text).filter(|text| !text.is_empty())
}

fn suites(tests: &[Arc<Test>]) -> String {
    let mut suites = BTreeMap::new();
    for Test { suite, .. } in tests.iter().map(|test| &**test) {
        suites
            .entry((&suite.config.name, &suite.home))
            .or_insert((suite, 0))
            .1 += 1;
    }
    let mut text = "-- Test Suites --\n".to_owned();
    for (suite, count) in suites.into_values() {
        let features: Vec<_> = suite.config.features.iter().map(String::as_str).collect();
        let substitutions = suite.config.substitutions.iter();
        let substitutions: Vec<_> = substitutions
            .map(|it| format!("{} => {}", it.pattern.source(), readable(&it.replacement)))
            .collect();
        text += &format!("  {} - {count} tests\n", suite.config.name);
        text += &format!("    Source Root: {}\n", suite.source_root.display());
        text += &format!("    Exec Root  : {}\n", suite.exec_root.display());
        text += &format!("    Available Features: {}\n", features.join(" "));
        text += &format!(
            "    Available Substitutions: {}\n",
            substitutions.join(&format!("\n{:29}", ""))
        );
    }
    text
}

/// Tests that cannot be read contribute none; running them says why.
fn used_features(tests: &[Arc<Test>]) -> String {
    let sources = tests
        .iter()
        .filter_map(|test| std::fs::read(test.source()).ok());
    let scripts: Vec<_> = sources
        .filter_map(|it| Script::parse(&String::from_utf8_lossy(&it)).ok())
        .collect();
    let expressions = scripts.iter().flat_map(Script::conditions);
    let names: BTreeSet<_> = expressions
        .flat_map(|expression| condition::names(expression))
        .collect();
    Vec::from_iter(names).join(" ") + "\n"
}
