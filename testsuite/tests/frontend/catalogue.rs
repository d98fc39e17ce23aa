//! Each entry's wrong example raises exactly its code, and its right example nothing.

use std::collections::BTreeSet;
use std::path::Path;

use sylvite::catalogue::{EXAMPLE_FRAME, entries};

use crate::sylvite;

const PICTURES: &str = "pipeline pictures {
    output grey: u8[4, 3]; grey(x, y) = u8(x + y)
    output colour: u8[4, 3, 3]; colour(x, y, c) = u8(x + c)
    output floats: f32[4, 3]; floats(x, y) = f32(x)
    output interleaved: u8[3, 4, 6]; interleaved(c, x, y) = u8(x + c)
}";

/// The files that examples may name.
fn furnish(folder: &Path) {
    let nested = format!("const n = {}1{}", "(".repeat(2000), ")".repeat(2000));
    for (name, text) in [
        ("pictures.syl", PICTURES),
        ("helpers.syl", "fn twice(v) = 2 * v"),
        ("nested.syl", &nested),
    ] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    crate::images::write_grey_png(&folder.join("linear.png"), |info| {
        info.source_gamma = Some(png::ScaledFloat::new(1.0))
    });
    assert_eq!(
        sylvite(
            folder,
            "run pictures.syl -o grey.png -o colour.png -o floats.npy -o interleaved.npy --backend reference"
        )
        .stderr,
        ""
    );
}

/// The file and the command for an example, or `None` if its first line says that it needs more
/// than the command line.
fn staged(example: &str) -> Option<(&'static str, String, String)> {
    let is_ir = example.contains("func.func") || example.contains("llvm.func");
    let name = if is_ir { "example.mlir" } else { "example.syl" };
    let first = example.lines().next().unwrap_or_default();
    let command = match (
        first.strip_prefix("// sylvite "),
        first.strip_prefix("// run:"),
    ) {
        (Some(command), _) => command.to_owned(),
        (_, Some(arguments)) => format!("run {name} {arguments}"),
        _ if first.starts_with("//") => return None,
        _ => format!("check {name}"),
    };
    let defines_out = example.contains("out(") || example.contains("out =");
    let text = match example {
        _ if is_ir || example.lines().any(|line| line.starts_with("pipeline ")) => {
            example.to_owned()
        }
        _ => format!(
            "{EXAMPLE_FRAME}{example}\n{}\n}}\n",
            if defines_out { "" } else { "out = image" }
        ),
    };
    Some((name, text, command))
}

/// The codes that an example raises, and the messages.
fn raised(folder: &Path, example: &str) -> Option<(BTreeSet<String>, String)> {
    let (name, text, command) = staged(example)?;
    std::fs::write(folder.join(name), text).unwrap();
    let errors = sylvite(folder, &format!("{command} --error-format json")).stderr;
    let code = |line: &str| {
        serde_json::from_str::<serde_json::Value>(line)
            .ok()
            .and_then(|object| Some(object["code"].as_str()?.to_owned()))
    };
    Some((
        errors
            .lines()
            .map(|line| code(line).unwrap_or_else(|| line.to_owned()))
            .collect(),
        errors,
    ))
}

#[test]
fn examples_raise_exactly_their_codes() {
    let folder = tempfile::tempdir().unwrap();
    furnish(folder.path());
    let (mut failures, mut unreachable) = (Vec::new(), Vec::new());
    for entry in entries() {
        for (example, expected) in [(entry.wrong, vec![entry.code]), (entry.right, Vec::new())] {
            match raised(folder.path(), example) {
                Some((codes, _)) if codes.iter().eq(&expected) => {}
                Some((_, errors)) => failures.push(format!(
                    "{}: expected {expected:?} from\n{example}\nbut got\n{errors}",
                    entry.code
                )),
                None => unreachable.push(entry.code),
            }
        }
    }
    println!(
        "{} entries; tested elsewhere: {unreachable:?}",
        entries().count()
    );
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn each_code_is_unique_and_explained() {
    let mut codes = BTreeSet::new();
    for entry in entries() {
        assert!(codes.insert(entry.code), "{} is used twice", entry.code);
        let page = sylvite(
            Path::new(""),
            &format!("explain {}", entry.code.to_lowercase()),
        )
        .stdout;
        assert!(page.contains(entry.explanation().trim()), "{page}");
    }
    assert_eq!(sylvite(Path::new(""), "explain Z9999").status, 2);
}
