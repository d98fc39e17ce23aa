//! Prints the reference pages for `cargo xtask docs`. Each starts with a NUL and its path in `docs/`.

use anyhow::{Result, bail};
use sylvite_verifier::diag::Entry;
use sylvite_verifier::dialects::{self, DIALECTS};
use sylvite_verifier::ir::{Arity, Blocks, Field, OpDef, Trait};
use sylvite_verifier::version::ALWAYS;

const GENERATED: &str = "`cargo xtask docs` writes this page from the declarations in the code.";

/// The groups of codes, with the language of their examples. A code is in the first that fits.
const GROUPS: [(&str, &str, &str); 16] = [
    ("P", "Pipeline syntax", "syl"),
    ("N", "Names", "syl"),
    ("D00", "Definitions", "syl"),
    ("T", "Types", "syl"),
    ("G", "Constants, imports and selection", "syl"),
    ("S", "Schedules", "syl"),
    ("B", "Bounds", "syl"),
    ("K", "GPU kernels", "syl"),
    ("F", "Files", "syl"),
    ("R", "Run time", "syl"),
    ("A", "Ahead of time", "syl"),
    ("X", "Back ends", ""),
    ("I", "IR syntax and structure", "mlir"),
    ("D", "Core dialects", "mlir"),
    ("V", "Vector dialect", "mlir"),
    ("O", "OpenMP dialect", "mlir"),
];

fn group_of(entry: &Entry) -> Option<&'static str> {
    GROUPS
        .iter()
        .map(|group| group.0)
        .find(|prefix| entry.code.starts_with(prefix))
}

fn main() -> Result<()> {
    print_ops();
    print_diagnostics()
}

fn start_page(name: &str, title: &str) {
    println!("\0{name}.md\n# {title}\n\n{GENERATED}");
}

fn diagnostics_page(title: &str) -> String {
    format!(
        "diagnostics/{}",
        title.to_lowercase().replace(',', "").replace(' ', "-")
    )
}

fn print_diagnostics() -> Result<()> {
    let mut entries: Vec<_> = sylvite::catalogue::entries()
        .chain(dialects::catalogue())
        .collect();
    entries.sort_by_key(|entry| entry.code);
    if let Some(stray) = entries.iter().find(|entry| group_of(entry).is_none()) {
        bail!("{} is in no group", stray.code);
    }
    start_page("diagnostics", "Diagnostics");
    println!(
        "\nA code keeps its meaning for good. `sylvite explain CODE` prints one entry.\n\n| Codes | Subject |\n|---|---|"
    );
    for (prefix, title, _) in GROUPS {
        println!("| {prefix} | [{title}]({}.md) |", diagnostics_page(title));
    }
    for (prefix, title, language) in GROUPS {
        start_page(&diagnostics_page(title), title);
        entries
            .iter()
            .filter(|entry| group_of(entry) == Some(prefix))
            .for_each(|entry| print_entry(entry, language));
    }
    Ok(())
}

fn print_entry(entry: &Entry, language: &str) {
    println!(
        "\n## {}\n\n```text\n{}: {}\n```",
        entry.code,
        entry.severity.name(),
        entry.message.trim_end()
    );
    if let Some(wording) = entry.alternative {
        println!("\nAnnotations may also match: `` {wording} ``");
    }
    for (versions, wording) in entry.wordings {
        println!("\nIn MLIR {versions}: `` {wording} ``");
    }
    println!("\n{}", entry.explanation());
    for (title, example) in [("Wrong", entry.wrong), ("Right", entry.right)] {
        println!(
            "\n{title}:\n\n```{language}\n{}\n```",
            example.trim_matches('\n')
        );
    }
}

fn print_ops() {
    start_page("ops", "Ops");
    println!(
        "\nA syntax is in the notation of MLIR's `assemblyFormat`.\n\n| Dialect | Ops |\n|---|---|"
    );
    for dialect in DIALECTS {
        println!(
            "| [{0}](ops/{0}.md) | {1} |",
            dialect.name,
            dialect.all_ops().count()
        );
    }
    for dialect in DIALECTS {
        start_page(
            &format!("ops/{}", dialect.name),
            &format!("The `{}` dialect", dialect.name),
        );
        let mut ops: Vec<_> = dialect.all_ops().collect();
        ops.sort_by_key(|def| def.name);
        ops.into_iter().for_each(print_op);
    }
}

fn print_op(def: &OpDef) {
    let documentation: Vec<_> = def.documentation.lines().map(str::trim).collect();
    println!("\n## {}\n\n{}", def.name, documentation.join("\n"));
    if def.versions != ALWAYS {
        println!("\nIn MLIR {}.", def.versions);
    }
    for (format, versions) in def.formats {
        let clauses: Vec<_> = (def.clauses.iter())
            .filter_map(|(clause, _)| Some(clause.formats.last()?.0))
            .collect();
        let clauses = format!("oilist(\n    {}\n)", clauses.join("\n  | "));
        let words: Vec<_> = format
            .split_whitespace()
            .map(|word| if word == "clauses" { &clauses } else { word })
            .collect();
        if *versions != ALWAYS {
            println!("\nIn MLIR {versions}:");
        }
        println!("\n```text\n{} {}\n```", def.name, words.join(" "));
    }
    let rows = rows(def);
    if !rows.is_empty() {
        println!("\n| Part | Name | Constraint |\n|---|---|---|");
        rows.iter().for_each(|(part, name, constraint)| {
            println!("| {part} | `{name}` | {} |", constraint.replace('|', "\\|"))
        });
    }
    let traits = def
        .traits
        .iter()
        .map(|it| it.0)
        .filter(|it| !matches!(it, Trait::Rule(_)));
    let traits: Vec<_> = traits.map(|it| format!("`{it:?}`")).collect();
    if !traits.is_empty() {
        println!("\nTraits: {}.", traits.join(", "));
    }
    let mut relations: Vec<_> = def
        .relations
        .iter()
        .map(|relation| relation.summary)
        .filter(|summary| !summary.is_empty())
        .collect();
    relations.dedup();
    if !relations.is_empty() {
        println!("\nTypes: {}.", relations.join("; "));
    }
}

fn rows(def: &OpDef) -> Vec<(String, &'static str, &'static str)> {
    let part = |noun: &str, arity| match arity {
        Arity::One => noun.to_owned(),
        Arity::Optional => format!("optional {noun}"),
        Arity::Variadic => format!("{noun}s"),
    };
    let field = |noun, field: &Field| {
        (
            part(noun, field.arity),
            field.name,
            field.constraint.summary,
        )
    };
    let blocks = |blocks| match blocks {
        Blocks::Any => "any number of blocks",
        Blocks::ExactlyOne => "one block",
        Blocks::AtMostOne => "at most one block",
        Blocks::AtLeastOne => "at least one block",
        Blocks::VariadicOfOne => "any number of regions, of one block each",
    };
    (def.schema().operands.iter().map(|it| field("operand", it)))
        .chain(def.results.iter().map(|it| field("result", it)))
        .chain(
            def.schema()
                .properties
                .iter()
                .map(|it| (part("property", it.arity), it.name, it.constraint.summary)),
        )
        .chain(
            def.regions
                .iter()
                .map(|it| ("region".to_owned(), it.name, blocks(it.blocks))),
        )
        .chain(
            def.successors
                .iter()
                .map(|it| (part("successor", it.1), it.0, "any block")),
        )
        .collect()
}
