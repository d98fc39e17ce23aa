//! What blessing knows of a tool's output: where its functions start, which of its names are
//! numbered, and which lines are not worth a check. A new kind of output is one more `Grammar`.

use std::ops::Range;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashSet;

/// Each string is a regex for one line.
struct Grammar {
    /// A line that only this kind of output has.
    mark: &'static str,
    /// The first line of a function. Group 1 is its label, and group 2 its name.
    opening: &'static str,
    /// A line after which the function is over.
    closing: &'static str,
    /// A line outside any function that is left unchecked.
    noise: &'static str,
    /// The end of a line that is left unchecked.
    remark: &'static str,
    /// The end of a line where more letters would not make another operand.
    sealed: &'static str,
    /// Text that holds no numbered name, though it may seem to.
    opaque: &'static str,
    families: &'static [Family],
    layout: Layout,
    compiled: OnceLock<Compiled>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// Functions in braces hold regions, and a name lasts as long as the indentation around it.
    Regions,
    /// Functions in braces.
    Braces,
    /// Functions that start with a label, and end before a directive to the assembler.
    Labels,
    /// Lines that all count, whether or not they follow a heading.
    Prose,
}

/// Names that a tool numbers alike.
struct Family {
    /// Its only group is the part that varies.
    regex: &'static str,
    /// What a variable for it starts with. If empty, the letters of the name's fixed part.
    stem: &'static str,
    /// What a variable for it matches. If empty, all up to the next sign.
    class: &'static str,
    /// Whether it means the same in every function.
    is_global: bool,
}

const fn local(regex: &'static str, stem: &'static str) -> Family {
    Family {
        regex,
        stem,
        class: "",
        is_global: false,
    }
}

const fn global(regex: &'static str, stem: &'static str, class: &'static str) -> Family {
    Family {
        regex,
        stem,
        class,
        is_global: true,
    }
}

const NEVER: &str = r"[^\s\S]";
const STRING: &str = r#""(?:[^"\\]|\\.)*""#;

/// The first whose mark is in the output applies.
static GRAMMARS: [Grammar; 5] = [
    // LLVM IR
    Grammar {
        mark: r"^(?:; ModuleID = |source_filename = |target triple = |define .*@.*\(.*\{$)",
        opening: r#"^(define [^@]*@("[^"]*"|[-\w$.]+)\()"#,
        closing: r"^\}",
        noise: concat!(
            r"^(?:;|source_filename|target |!llvm\.ident)|producer: |!DIFile|version \d",
            // OpenMP's records of a place in the source, and of their lengths.
            r#"|^@.* c"(?:;.*;;|__omp_offloading_.*)\\00"|^@.* %struct\.ident_t \{"#,
            r#"|^!\d+ = !\{i32 0, i32 -?\d+, i32 -?\d+, !""#,
        ),
        remark: r"\s+; preds = .*",
        sealed: r"(?:^\s*\w+|[^\w@%]\w*[a-z]|, align \d+)$",
        opaque: STRING,
        families: &[
            local(r"%([-\w$.]+)", "V"),
            local(r"^([-\w$.]+):", "V"),
            global(r"!(\d+)", "META", "[0-9]+"),
            global(r"#(\d+)", "ATTR", "[0-9]+"),
            global(r"@(\d+)\b", "GLOBAL", "[0-9]+"),
            global(r"@\.str\.(\d+)\b", "STR", "[0-9]+"),
        ],
        layout: Layout::Braces,
        compiled: OnceLock::new(),
    },
    // PTX
    Grammar {
        mark: r"^\.target sm_",
        opening: r"^((?:\.\w+ )*\.(?:entry|func) (?:\([^)]*\) ?)?([\w$]+)\()",
        closing: r"^\}",
        noise: r"^\s*//|^\.version ",
        remark: NEVER,
        sealed: r"^\s*//",
        opaque: STRING,
        families: &[
            local(r"%(?:r[dsq]?|fd?|p|hh?)(\d+)\b", ""),
            global(r"\$L__[A-Za-z_]*(\d[\d_]*)\b", "", "[0-9_]+"),
        ],
        layout: Layout::Braces,
        compiled: OnceLock::new(),
    },
    // Assembly
    Grammar {
        mark: r"^\s*\.(?:text|section|globl|global|p2align|file|cfi_startproc)\b|^\.L\w+:",
        opening: r#"^(("[^"]*"|(?:[A-KM-Za-z_]|L[a-z]*[a-z]\b)[\w$.]*):)"#,
        closing: r"^\s*\.(?:size|cfi_endproc|text|data|bss|section|globl|global|type|ident)\b|-- End function",
        noise: r"^\s*(?:#|//|;|@|\.(?:text|data|bss|section|file|ident|globl|global|local|weak|hidden|type|size|p2align|b?align|addrsig\w*|cfi_\w+|\w*attribute|arch|build_version|subsections_via_symbols|\w+_syntax)\b)|version \d|GNU C",
        remark: NEVER,
        sealed: r"^\s*[\w.]+$|^\s*\.[^\d]*$|\s(?:#|//|;|@) .*$",
        opaque: STRING,
        families: &[
            global(
                r"(?:\.L[A-Za-z_.]*|\$L|\b(?:L?BB|LCPI|LJTI|Ltmp|Lloh|Lfunc_[a-z]+))(\d[\d_]*)\b",
                "",
                "[0-9_]+",
            ),
            Family {
                class: "[0-9]+",
                ..local(r"%bb\.(\d+)\b", "BLOCK")
            },
        ],
        layout: Layout::Labels,
        compiled: OnceLock::new(),
    },
    // MLIR
    Grammar {
        mark: r#"^\s*(?:module\b.*\{$|"builtin\.module"|\w+\.func |%[\w:, %]+ = "?\w+\.\w)"#,
        opening: r#"^\s*((?:\w+\.)?(?:func|module|named_sequence)(?: \w+)* @("[^"]*"|[-\w$.]+)\(?|[\w.]+(?: \w+)* @([-\w$.]+)[^@]*\{$|"[\w.]+"\(\).*sym_name = "([^"]*)")"#,
        closing: "",
        noise: r"^\s*$|^module \{$|^// -----",
        remark: r"\s+// (?:pred|\d+ preds|no predecessors)\b.*",
        sealed: r"(?: : |->)[^%^#]*$",
        opaque: r#""(?:[^"\\]|\\.)*"|[#!][a-z_]\w*[.<]"#,
        families: &[
            local(r"%([-\w$.]*[\w$])", "V"),
            local(r"\^bb(\d+)", "BB"),
            global(r"[#!]([a-z_]\w*)", "ALIAS", ""),
        ],
        layout: Layout::Regions,
        compiled: OnceLock::new(),
    },
    // Any other text
    Grammar {
        mark: "",
        opening: r"^(\w[^(=]*?([\w$.]+)\(.*\{$|(?:[\w.]+ )*([\w$.]+):$|\[([\w. -]+)\]$|(?:#+|={2,}|-{2,}|\*{2,}) (\w.*?)[ =*-]*$)",
        closing: NEVER,
        noise: r"^\s*$",
        remark: NEVER,
        sealed: r"\D$",
        opaque: NEVER,
        families: &[
            local(r"%(\d+)\b", "V"),
            global(r"\b0x([0-9a-f]{12})\b", "ADDRESS", "[0-9a-f]+"),
        ],
        layout: Layout::Prose,
        compiled: OnceLock::new(),
    },
];

struct Compiled {
    opening: Regex,
    closing: Regex,
    noise: Regex,
    remark: Regex,
    sealed: Regex,
    /// Group `n` is that of the family `n - 1`.
    names: Regex,
}

/// Compiles one of our own patterns, to match bytes, with anchors that hold at each line.
pub(super) fn regex(pattern: &str) -> Regex {
    let built = RegexBuilder::new(pattern)
        .unicode(false)
        .multi_line(true)
        .build();
    built.expect("the pattern is valid")
}

/// A part of a line that may differ from one run of the tool to the next.
pub(super) struct Varying {
    /// With its sigil. This and `range` are offsets in the line.
    pub whole: Range<usize>,
    pub range: Range<usize>,
    /// What matches it, or nothing if all up to the next sign does.
    pub class: &'static str,
    /// Absent for a path or a line number, which is not worth remembering.
    pub name: Option<Name>,
}

pub(super) struct Name {
    pub stem: String,
    pub is_global: bool,
    /// Whether this is where the output defines it. Not every definition is recognised.
    pub is_definition: bool,
}

/// The grammar of one output.
pub(super) struct Format {
    grammar: &'static Grammar,
    compiled: &'static Compiled,
    /// LLVM's named types, which look like values.
    types: FxHashSet<Vec<u8>>,
    /// Group 1 is a folder of this machine, and the others are lines of the test.
    places: Regex,
}

impl Format {
    /// `test` is the absolute path of the check file, and `folder` that of where the tool ran.
    pub(super) fn of(output: &[u8], test: &Path, folder: &Path) -> Self {
        let [marked @ .., other] = &GRAMMARS;
        let grammar = marked
            .iter()
            .find(|it| regex(it.mark).is_match(output))
            .unwrap_or(other);
        let types = regex(r"^(%[-\w$.]+) = type ");
        Self {
            grammar,
            compiled: grammar.compiled.get_or_init(|| grammar.compile()),
            types: types
                .captures_iter(output)
                .map(|found| found[1].to_vec())
                .collect(),
            places: places(test, folder),
        }
    }

    pub(super) fn layout(&self) -> Layout {
        self.grammar.layout
    }

    /// Whether each `{` that ends a line has a `}` that starts one.
    pub(super) fn has_braces(&self) -> bool {
        matches!(self.layout(), Layout::Regions | Layout::Braces)
    }

    /// Where the label ends and the function's name, if `line` opens a function.
    pub(super) fn opening<'a>(&self, line: &'a [u8]) -> Option<(usize, &'a [u8])> {
        let found = self.compiled.opening.captures(line)?;
        let name = found.iter().skip(2).flatten().next()?.as_bytes();
        let unquoted = name
            .strip_prefix(b"\"")
            .and_then(|name| name.strip_suffix(b"\""));
        Some((found.get(1)?.end(), unquoted.unwrap_or(name)))
    }

    pub(super) fn is_closing(&self, line: &[u8]) -> bool {
        self.compiled.closing.is_match(line)
    }

    pub(super) fn is_noise(&self, line: &[u8]) -> bool {
        line.trim_ascii().is_empty() || self.compiled.noise.is_match(line)
    }

    /// How much of `line` is worth a check.
    pub(super) fn checked_length(&self, line: &[u8]) -> usize {
        self.compiled
            .remark
            .find(line)
            .map_or(line.len(), |remark| remark.start())
    }

    /// Whether `line` would still be found if its last operand grew longer.
    pub(super) fn is_open_ended(&self, line: &[u8]) -> bool {
        line.last().is_some_and(u8::is_ascii_alphanumeric) && !self.compiled.sealed.is_match(line)
    }

    /// The varying parts of `line`, in order.
    pub(super) fn varying(&self, line: &[u8]) -> Vec<Varying> {
        let mut parts: Vec<_> = self.names(line).chain(self.places(line)).collect();
        parts.extend(offloading_places(line));
        parts.sort_by_key(|part| part.range.start);
        parts.dedup_by(|later, earlier| later.range.start < earlier.range.end);
        parts
    }

    fn names(&self, line: &[u8]) -> impl Iterator<Item = Varying> {
        let text = line.trim_ascii_start();
        let indent = line.len() - text.len();
        let is_result = |byte: &&u8| byte.is_ascii_alphanumeric() || b"%#!_$.-:, ".contains(byte);
        let results = text.iter().take_while(is_result).count();
        let defined = match text {
            [b'%' | b'#' | b'!', ..] if text[results..].starts_with(b"=") => indent + results,
            [b'^', ..] => line.len(),
            _ => 0,
        };
        self.compiled
            .names
            .captures_iter(line)
            .filter_map(move |found| {
                let mut groups = found.iter().skip(1).zip(self.grammar.families);
                let (range, family) =
                    groups.find_map(|(group, family)| Some((group?.range(), family)))?;
                let whole = found.get_match().start()..range.end;
                let letters = line[whole.start..range.start]
                    .iter()
                    .filter(|byte| byte.is_ascii_alphabetic());
                let letters: String = letters
                    .map(|&byte| char::from(byte.to_ascii_uppercase()))
                    .collect();
                let stem = match (family.stem, letters.strip_prefix('L')) {
                    // `.LBB0_1` is `BB0_1` in a comment.
                    ("", Some(rest)) if !rest.is_empty() => rest,
                    ("", _) => &letters,
                    (stem, _) => stem,
                };
                let is_label = whole.start == 0 && line[range.end..].starts_with(b":");
                let name = Name {
                    stem: stem.to_owned(),
                    is_global: family.is_global,
                    is_definition: range.end <= defined || is_label,
                };
                let is_type = self.types.contains(&line[whole.clone()]);
                (!is_type).then_some(Varying {
                    whole,
                    range,
                    class: family.class,
                    name: Some(name),
                })
            })
    }

    fn places(&self, line: &[u8]) -> impl Iterator<Item = Varying> {
        self.places.captures_iter(line).filter_map(|found| {
            let range = found.iter().skip(1).flatten().next()?.range();
            let class = if found.get(1).is_some() {
                ".*"
            } else {
                "[0-9]+"
            };
            Some(Varying {
                whole: range.clone(),
                range,
                class,
                name: None,
            })
        })
    }
}

impl Grammar {
    fn compile(&self) -> Compiled {
        let families = self.families.iter().map(|family| family.regex);
        let names: Vec<_> = [self.opaque].into_iter().chain(families).collect();
        Compiled {
            opening: regex(self.opening),
            closing: regex(self.closing),
            noise: regex(self.noise),
            remark: regex(self.remark),
            sealed: regex(self.sealed),
            names: regex(&names.join("|")),
        }
    }
}

/// OpenMP names a kernel after its file's device and inode, and its line.
fn offloading_places(line: &[u8]) -> impl Iterator<Item = Varying> {
    static KERNEL: LazyLock<Regex> =
        LazyLock::new(|| regex(r"__omp_offloading_([0-9a-f]+_[0-9a-f]+)_[\w$]*_l(\d+)"));
    KERNEL.captures_iter(line).flat_map(|found| {
        let ranges = [1, 2].map(|group| found.get(group).map(|it| it.range()));
        let classes = ["[0-9a-f]+_[0-9a-f]+", "[0-9]+"];
        let parts = ranges.into_iter().flatten().zip(classes);
        parts.map(|(range, class)| Varying {
            whole: range.clone(),
            range,
            class,
            name: None,
        })
    })
}

/// What changes when a test is moved, or gains lines.
fn places(test: &Path, folder: &Path) -> Regex {
    let escape = |path: &Path| {
        let bytes = path.as_os_str().as_encoded_bytes().iter();
        bytes
            .map(|byte| format!(r"\x{byte:02x}"))
            .collect::<String>()
    };
    let folders = [folder, test.parent().unwrap_or(test)];
    let mut folders: Vec<_> = folders
        .into_iter()
        .filter(|it| it.parent().is_some())
        .map(escape)
        .collect();
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));
    folders.push(NEVER.to_owned());
    let name = escape(Path::new(test.file_name().unwrap_or_default()));
    regex(&format!(
        r#"\B({})\b|(?:{name}|<stdin>|\bline)"?:(\d+)|^ *(\d+) \| "#,
        folders.join("|")
    ))
}
