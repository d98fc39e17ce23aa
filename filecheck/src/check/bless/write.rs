//! Writes the directives of runs that have none, each section above the function that it checks.

use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Drafted, Section, draft};
use super::file::{Check, CheckFile, indentation};
use super::format::regex;
use super::share::{Readers, merge, runs_of};
use super::{Job, Refusal};
use crate::check::directive::Kind;
use crate::check::text::lossy;
use crate::splice::Splice;

/// Leaving out a line can change those after it, and so can leave out more.
const MOST_DRAFTS: usize = 20;

/// A directive with its prefix.
struct Shared<'a> {
    prefix: &'a str,
    check: Check,
    indent: usize,
}

/// The directives of all runs for one function.
struct Block<'a> {
    name: Option<Vec<u8>>,
    lines: Vec<Shared<'a>>,
}

/// `runs` are those to write for. Also gives how many of their lines no prefix could check.
pub(super) fn write(
    job: &Job<'_>,
    file: &CheckFile<'_>,
    runs: &[usize],
) -> Result<(Vec<Splice>, usize), Refusal> {
    let mut omitted: FxHashMap<usize, FxHashSet<usize>> = FxHashMap::default();
    for _ in 0..MOST_DRAFTS {
        let drafts: Vec<_> = runs
            .iter()
            .map(|&run| {
                (
                    run,
                    draft(&job.subjects[run], omitted.entry(run).or_default()),
                )
            })
            .collect();
        let (blocks, unshared) = share(&drafts, &job.readers);
        if unshared.is_empty() {
            let is_bare = |(run, sections): &(usize, Vec<Section>)| {
                sections.is_empty() && !omitted[run].is_empty()
            };
            if drafts.iter().any(is_bare) {
                break;
            }
            let is_tight = runs
                .iter()
                .any(|&run| job.subjects[run].observed.options.keeps_edge_blanks());
            return Ok((
                place(blocks, file, is_tight),
                omitted.values().map(FxHashSet::len).sum(),
            ));
        }
        for (run, line) in unshared {
            omitted.entry(run).or_default().insert(line);
        }
    }
    Err(Refusal::NoOwnPrefix(None))
}

/// Also gives each run and line of its output for which there is no prefix.
fn share<'a>(
    drafts: &[(usize, Vec<Section>)],
    readers: &'a Readers,
) -> (Vec<Block<'a>>, Vec<(usize, usize)>) {
    fn key(line: &Drafted) -> (Kind, &[u8]) {
        let kind = if line.check.kind == Kind::Next {
            Kind::Plain(1)
        } else {
            line.check.kind
        };
        (kind, &line.check.pattern)
    }
    let mut blocks = Vec::new();
    let mut unshared = Vec::new();
    let drafts = drafts.iter().map(|(run, sections)| (*run, &sections[..]));
    for sections in merge(drafts, |section| &section.name) {
        let mut lines = Vec::new();
        for alike in merge(
            sections
                .iter()
                .map(|(run, section)| (*run, &section.lines[..])),
            key,
        ) {
            let (prefixes, left) = readers.cover(&runs_of(&alike));
            unshared.extend(
                alike
                    .iter()
                    .filter(|(run, _)| left.contains(run))
                    .map(|(run, line)| (*run, line.source)),
            );
            for prefix in prefixes {
                // The line is NEXT only if it is for all who read it.
                let runs = readers.of(prefix);
                let own = alike.iter().filter(|(run, _)| runs.contains(run));
                let weakest = own
                    .map(|(_, line)| line)
                    .min_by_key(|line| line.check.kind == Kind::Next);
                lines.extend(weakest.map(|line| Shared {
                    prefix,
                    check: line.check.clone(),
                    indent: line.indent,
                }));
            }
        }
        // Lines that only one run reads are easier to follow together.
        let is_private = |line: &Shared<'_>| readers.of(line.prefix).len() == 1;
        for stretch in lines.chunk_by_mut(|left, right| is_private(left) && is_private(right)) {
            stretch.sort_by_cached_key(|line| readers.of(line.prefix));
        }
        blocks.push(Block {
            name: sections[0].1.name.clone(),
            lines,
        });
    }
    (blocks, unshared)
}

/// Blocks keep their order, so one whose function is not found goes with the next that is.
/// With `is_tight`, blanks after the colon would be part of the pattern.
fn place(blocks: Vec<Block<'_>>, file: &CheckFile<'_>, is_tight: bool) -> Vec<Splice> {
    let definitions = definitions(file);
    let mut splices = Vec::new();
    let mut pending = Vec::new();
    let mut from = 0;
    for block in blocks {
        pending.extend(spell(&block.lines, is_tight));
        let names = block.name.iter().flat_map(|name| source_names(name));
        let mut places = names.filter_map(|name| {
            let places = definitions.get(name)?;
            places.get(places.partition_point(|(offset, _)| *offset < from))
        });
        if let Some(&(offset, indent)) = places.next() {
            splices.push(file.insert(offset, indent, &std::mem::take(&mut pending)));
            from = offset + 1;
        }
    }
    if !pending.is_empty() {
        splices.push(file.insert(file.text.len(), b"", &pending));
    }
    splices
}

/// The directives, with their patterns in a column.
fn spell(lines: &[Shared<'_>], is_tight: bool) -> Vec<Vec<u8>> {
    let head = |line: &Shared<'_>| line.check.head(line.prefix).spelling();
    let column = lines
        .iter()
        .map(|line| head(line).len() + 1)
        .max()
        .unwrap_or(0);
    let spell = |line: &Shared<'_>| {
        let width = match line.check.kind {
            _ if is_tight => 0,
            Kind::Empty => 0,
            Kind::Same => column + 4,
            _ => column + line.indent,
        };
        [
            format!("{:width$}", head(line)).as_bytes(),
            &line.check.pattern,
        ]
        .concat()
    };
    lines.iter().map(spell).collect()
}

/// For each function of the test, the offsets at which its directives may go, with their indentation.
fn definitions<'a>(file: &CheckFile<'a>) -> FxHashMap<&'a [u8], Vec<(usize, &'a [u8])>> {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r#"^\s*(?:define\b[^@]*|[\w.]+(?: \w+)* )@"?([-\w$.]+)"#,
            r#"|sym_name = "([^"]*)""#,
            r"|^(?:[A-Za-z_][^(=;]*?\b)??(\w+)\s*\((?:.*[^;\s])?\s*$",
            r"|^([\w$.]+):",
        ))
    });
    // Nothing may come between one of these lines and the next.
    static ATTACHED: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"expected-.*@(?:\+|below)|//~v|\\\s*$|^\s*(?:template\b|#\[|@\w+\s*$|__attribute__.*\)\s*$)",
        )
    });
    let mut definitions: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let mut attached_from = None;
    for range in file.lines() {
        let line = &file.text[range.clone()];
        let found = DEFINITION
            .captures(line)
            .and_then(|found| found.iter().skip(1).flatten().next());
        if let Some(name) = found.filter(|name| !lossy(&line[..name.start()]).contains("call ")) {
            let place = (attached_from.unwrap_or(range.start), indentation(line));
            definitions.entry(name.as_bytes()).or_default().push(place);
        }
        attached_from = attached_from
            .or(Some(range.start))
            .filter(|_| ATTACHED.is_match(line));
    }
    definitions
}

/// What a symbol may be called in the source: the same, without Mach-O's `_`, or as C++ has it.
fn source_names(symbol: &[u8]) -> impl Iterator<Item = &[u8]> {
    let plain = symbol.strip_prefix(b"_");
    let mangled = [Some(symbol), plain]
        .into_iter()
        .flatten()
        .find_map(|it| it.strip_prefix(b"_Z"));
    [Some(symbol), plain, mangled.and_then(innermost_name)]
        .into_iter()
        .flatten()
}

/// The `f` of `1fv` or `N5outer1fEv`.
fn innermost_name(mangled: &[u8]) -> Option<&[u8]> {
    let start = mangled.iter().position(u8::is_ascii_digit)?;
    let mut rest = &mangled[start..];
    loop {
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let length = lossy(rest.split_off(..digits)?).parse().ok()?;
        let name = rest.split_off(..length)?;
        if !mangled.starts_with(b"N") || !rest.first().is_some_and(u8::is_ascii_digit) {
            return Some(name);
        }
    }
}
