//! No crate's top-level modules import each other in a circle, and the compiler's keep the order
//! that `docs/architecture.md` draws.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::read_to_string;
use std::path::Path;

use sylvite_verifier::dialects::DIALECTS;
use walkdir::WalkDir;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// For each top-level module, the others that it uses, each with a file that does so.
type Uses = BTreeMap<String, BTreeMap<String, String>>;

fn uses(package: &str) -> Uses {
    let root = Path::new(REPOSITORY).join(package).join("src");
    let mut uses = Uses::new();
    for entry in WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(module) = name.strip_suffix(".rs") else {
            continue;
        };
        let module: Vec<_> = module.split('/').filter(|it| *it != "mod").collect();
        if ["lib", "main", "bin"].contains(&module[0]) {
            continue;
        }
        let text = read_to_string(&path).unwrap();
        let used = uses.entry(module[0].to_owned()).or_default();
        let others = roots(&text, module.len()).filter(|it| it != module[0]);
        used.extend(others.map(|other| (other, name.to_owned())));
    }
    // The rest are macros and the root's own exports.
    let modules: BTreeSet<_> = uses.keys().cloned().collect();
    uses.values_mut()
        .for_each(|used| used.retain(|name, _| modules.contains(name)));
    uses
}

/// The first name of each path that starts at the crate's root, in a module `depth` below it.
fn roots(text: &str, depth: usize) -> impl Iterator<Item = String> {
    let code: Vec<_> = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("//"))
        .collect();
    let code = code.join(" ").replace(&"super::".repeat(depth), "crate::");
    let name = |text: &str| {
        text.trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .map(str::to_owned)
    };
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        names.extend(name(rest));
        let mut nesting = 0;
        for (at, c) in rest.char_indices() {
            nesting += i32::from(c == '{') - i32::from(c == '}');
            match (nesting, c) {
                (0, _) => break,
                (1, '{' | ',') => names.extend(name(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names.into_iter()
}

#[test]
fn paths_are_read_in_every_spelling() {
    let text = "use crate::{a::{x, y}, b};\n// crate::c\nuse super::super::d::E;\nuse super::f;";
    assert_eq!(
        roots(text, 2)
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>(),
        ["a", "b", "d"]
    );
}

#[test]
fn the_compiler_knows_no_op_by_its_name() {
    let ops = DIALECTS.iter().flat_map(|dialect| dialect.all_ops());
    let prefixes = DIALECTS.iter().map(|dialect| format!("{}.", dialect.name));
    let names: BTreeSet<_> = ops.map(|op| op.name.to_owned()).chain(prefixes).collect();
    let mut faults = Vec::new();
    for entry in WalkDir::new(Path::new(REPOSITORY).join("compiler/src")) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let text = read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim().starts_with("//"));
            let literals = code.flat_map(|line| line.split('"').skip(1).step_by(2));
            let named = literals.filter(|literal| names.contains(*literal));
            faults.extend(named.map(|name| format!("{}: {name}", path.display())));
        }
    }
    assert!(faults.is_empty(), "use the view's `CODE`: {faults:#?}");
}

#[test]
fn no_crate_has_a_circle() {
    for package in ["compiler", "verifier", "filecheck", "testsuite", "xtask"] {
        let mut left = uses(package);
        loop {
            let before = left.clone();
            let is_used = |module: &String| before.values().any(|used| used.contains_key(module));
            left.retain(|module, used| {
                used.retain(|name, _| before.contains_key(name));
                !used.is_empty() && is_used(module)
            });
            if left == before {
                break;
            }
        }
        assert!(
            left.is_empty(),
            "these modules of {package} lie on a circle: {left:#?}"
        );
    }
}

#[test]
fn the_compiler_keeps_the_order_of_its_picture() {
    let page = read_to_string(Path::new(REPOSITORY).join("docs/architecture.md")).unwrap();
    let (_, picture) = page.split_once("```layers\n").unwrap();
    let rows = picture.lines().take_while(|line| *line != "```");
    let layers: Vec<Vec<_>> = rows
        .map(|row| row.split('|').next().unwrap().split_whitespace().collect())
        .collect();
    let layer = |module: &str| {
        let found = layers.iter().position(|layer| layer.contains(&module));
        found.unwrap_or_else(|| panic!("the picture lacks `{module}`"))
    };
    let mut faults = Vec::new();
    for (module, used) in uses("compiler") {
        for (other, file) in used {
            let knows_pipelines =
                ["pipeline", "syntax", "check", "schedule", "lower"].contains(&&*other);
            let must_not = ["ir", "passes", "backend", "runtime"].contains(&&*module);
            if layer(&other) >= layer(&module) || (knows_pipelines && must_not) {
                faults.push(format!("{file} uses `{other}`"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
