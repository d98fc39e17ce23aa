//! LLVM 22's own tests of the dialects that we read.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;
use walkdir::WalkDir;

use super::cases::Case;
use super::tool::Tool;
use super::{GENERIC, Tools, UNREGISTERED, VERIFY};
use crate::area::{Area, Options};
use crate::tools;

pub const AREA: Area = Area {
    name: "mlir-upstream",
    about: "sylvite opt on the invalid and the legal chunks of LLVM 22's tests",
    run,
};

/// The percentage of chunks that must pass.
const TARGET: usize = 97;

/// The folders of `mlir/test/Dialect` that have an `invalid.mlir`, each with its target.
const INVALID: [(&str, usize); 9] = [
    ("Vector", 100),
    ("OpenMP", 100),
    ("Affine", TARGET),
    ("Arith", TARGET),
    ("ControlFlow", TARGET),
    ("Func", TARGET),
    ("MemRef", TARGET),
    ("SCF", TARGET),
    ("Tensor", TARGET),
];

static GENERIC_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(\w+\.[\w.]+)"\("#).unwrap());
static OUR_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let dialects = "affine|arith|builtin|cf|func|index|math|memref|omp|scf|tensor|ub|vector";
    Regex::new(&format!(
        r"^(({dialects})\.|gpu\.(warp_execute_on_lane_0|yield)$)"
    ))
    .unwrap()
});

fn run(options: &Options) -> Result<()> {
    let Some(tree) = options.llvm_tree() else {
        return Ok(());
    };
    let tests = tree.join("mlir/test");
    let tools = Tools {
        ours: Tool::sylvite(tools::sylvite()?, Some(22)),
        current: Tool::mlir(tools::peer("mlir-opt-22")?),
        legacy: None,
        folder: String::new(),
    };
    let mut is_on_target = true;
    for (dialect, target) in INVALID {
        let name = format!("Dialect/{dialect}/invalid.mlir");
        if options.selects(&name) {
            let (passed, all) = check_annotations(&tools.ours, &tests, &name)?;
            println!("{name}: {passed} of {all} chunks pass");
            is_on_target &= 100 * passed >= target * all;
        }
    }
    let cases = legal_cases(&tools.current, &tests, options)?;
    let named: Vec<_> = (cases.iter())
        .map(|case| (case.name.clone(), case.text.as_str()))
        .collect();
    let differences = tools.compare_printing("chunks", &named)?;
    is_on_target &= 100 * differences <= (100 - TARGET) * cases.len();
    ensure!(is_on_target, "too few chunks pass");
    Ok(())
}

/// Each chunk of a file, with the file's name and the line on which the chunk starts.
fn chunks(tests: &Path, name: &str) -> Result<Vec<(String, String)>> {
    let text = String::from_utf8_lossy(&fs::read(tests.join(name))?).into_owned();
    let mut next = 1;
    let named = text.split("// -----").map(|chunk| {
        let line = next;
        next += chunk.matches('\n').count();
        (format!("{name}:{line}"), format!("{chunk}\n"))
    });
    Ok(named.collect())
}

/// How many chunks meet their annotations, and how many there are.
fn check_annotations(ours: &Tool, tests: &Path, name: &str) -> Result<(usize, usize)> {
    let chunks = chunks(tests, name)?;
    let texts: Vec<_> = chunks.iter().map(|chunk| chunk.1.as_str()).collect();
    let flags: &[&str] = match texts[0].contains(&UNREGISTERED[1..]) {
        true => &[VERIFY, UNREGISTERED],
        false => &[VERIFY],
    };
    let mut passed = 0;
    for ((name, _), outcome) in chunks.iter().zip(ours.run(&texts, flags)?) {
        if outcome.crashed || !outcome.messages.is_empty() {
            println!("{name}: {}", outcome.summary());
        } else {
            passed += 1;
        }
    }
    Ok((passed, chunks.len()))
}

/// The chunks that MLIR accepts, and whose ops are all of our dialects.
fn legal_cases(mlir: &Tool, tests: &Path, options: &Options) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for entry in WalkDir::new(tests).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.strip_prefix(tests)?.to_string_lossy();
        if name.ends_with(".mlir") && options.selects(&name) {
            let chunks = chunks(tests, &name)?.into_iter();
            cases.extend(chunks.map(|(name, chunk)| Case::new(name, &chunk, true, Some(22))));
        }
    }
    cases.retain(|case| !case.text.trim().is_empty());
    let texts: Vec<_> = cases.iter().map(|case| case.text.as_str()).collect();
    let outcomes = mlir.run(&texts, &[UNREGISTERED, GENERIC])?;
    let legal = cases.into_iter().zip(outcomes).filter(|(_, outcome)| {
        let mut names = GENERIC_NAME.captures_iter(&outcome.printed);
        outcome.is_accepted() && names.all(|name| OUR_NAME.is_match(&name[1]))
    });
    Ok(legal.map(|(case, _)| case).collect())
}
