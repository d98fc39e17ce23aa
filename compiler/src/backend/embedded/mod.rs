//! The runtime that an object or a C file carries, which is the `.mlir` files beside this one.
//!
//! They are MLIR that is legal for every back end as it stands, with one shorthand: a function may
//! use these `index` constants without defining them.
//!
//! - `%c8` is that number.
//! - `%RANK` is one of [`ABI_CONSTANTS`], or what a line `%RANK = 3` between functions says.
//! - `%"text"` is the address of that text and a zero.
//!
//! Each function and global starts a line. Only those that the pipelines need are compiled.

mod inline;

use std::collections::{BTreeMap, BTreeSet};

use sylvite_verifier::diag::{Sink, Sources};
use sylvite_verifier::ir::{self, ParseOptions};
use target_lexicon::{OperatingSystem, Triple};

use super::Prepared;
use super::export::Problem;
use crate::abi::{self, Check, RuntimeFn, descriptor, status};
use crate::ir::Ir;
use crate::target::{Family, Target};

const PORTABLE: &[&str] = &[
    include_str!("memory.mlir"),
    include_str!("descriptors.mlir"),
    include_str!("text.mlir"),
    include_str!("cache.mlir"),
    include_str!("dump.mlir"),
    include_str!("print.mlir"),
];
/// Stands in for `floats.mlir`, which is a third of the code, where no message has a float.
const NO_FLOATS: &str =
    "func.func private @sylvite_put_float(%out: index, %value: index, %bits: index) {\n  return\n}";
const HOSTED: &str = include_str!("hosted.mlir");
const POSIX: &str = include_str!("posix.mlir");
const POOL: &str = include_str!("pool.mlir");

const ABI_CONSTANTS: &[(&str, usize)] = &[
    ("ABI_VERSION", abi::ABI_VERSION as usize),
    ("ALIGNMENT", abi::ALIGNMENT),
    ("CACHE_BYTES", abi::CACHE_BYTES),
    ("CACHE_ENTRY_BYTES", abi::CACHE_ENTRY_BYTES),
    ("MESSAGE_BYTES", abi::MESSAGE_BYTES),
    ("MOST_ELEMENTS", abi::MOST_ELEMENTS as usize),
    ("MOST_THREADS", abi::MOST_THREADS),
    ("WORKER_STACK_BYTES", abi::WORKER_STACK_BYTES),
    ("VERSION", descriptor::VERSION),
    ("DATA", descriptor::DATA),
    ("TYPE", descriptor::TYPE),
    ("RANK", descriptor::RANK),
    ("DIMENSIONS", descriptor::DIMENSIONS),
    ("DIMENSION_WORDS", descriptor::DIMENSION_WORDS),
    ("FIRST", descriptor::FIRST),
    ("EXTENT", descriptor::EXTENT),
    ("STRIDE", descriptor::STRIDE),
    ("FAILED", status::FAILED),
    ("CHECK", status::CHECK),
    ("VALUES", status::VALUES),
    ("CHECK_VALUES", status::CHECK_VALUES),
    ("IS_NULL", Problem::IsNull as usize),
    ("WRONG_VERSION", Problem::WrongVersion as usize),
    ("WRONG_TYPE", Problem::WrongType as usize),
    ("WRONG_RANK", Problem::WrongRank as usize),
    ("WRONG_START", Problem::WrongStart as usize),
    ("NO_DATA", Problem::NoData as usize),
    ("MISALIGNED", Problem::Misaligned as usize),
];

/// What the runtime is built on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum System {
    /// Android too.
    Linux,
    /// Apple's systems and FreeBSD.
    Bsd,
    Windows,
    /// The program supplies the heap and the threads.
    Bare,
    /// Any C library, in a C file.
    C,
}

impl System {
    /// For an object.
    pub(super) fn of(triple: &Triple) -> Self {
        match triple.operating_system {
            OperatingSystem::Linux => Self::Linux,
            OperatingSystem::Windows => Self::Windows,
            OperatingSystem::Freebsd => Self::Bsd,
            system if system.is_like_darwin() => Self::Bsd,
            _ => Self::Bare,
        }
    }

    fn sources(self) -> &'static [&'static str] {
        match self {
            Self::Linux => &[HOSTED, POSIX, POOL, include_str!("linux.mlir")],
            Self::Bsd => &[HOSTED, POSIX, POOL, include_str!("bsd.mlir")],
            Self::Windows => &[HOSTED, include_str!("windows.mlir")],
            Self::Bare => &[include_str!("bare.mlir")],
            Self::C => &[HOSTED, include_str!("c.mlir")],
        }
    }
}

/// What some code needs of the runtime.
#[derive(Default)]
pub(super) struct Needs {
    functions: Vec<RuntimeFn>,
    shows_floats: bool,
}

impl Needs {
    pub(super) fn add(&mut self, function: RuntimeFn) {
        self.functions.push(function);
    }

    pub(super) fn add_calls_in(&mut self, ir: Ir) {
        let symbols = ir
            .ops(ir.module.body())
            .iter()
            .filter_map(|&op| ir.string(op, "sym_name"));
        self.functions.extend(symbols.filter_map(RuntimeFn::named));
    }

    pub(super) fn add_checks(&mut self, checks: &[Check]) {
        let mut shown = checks.iter().flat_map(|check| &check.value_types);
        self.shows_floats |= shown.any(|ty| ty.is_float());
    }
}

/// Those of the functions that the system has, with all that they use.
pub(super) fn runtime(needs: &Needs, system: System, target: &Target) -> Prepared {
    let floats = if needs.shows_floats || needs.functions.contains(&RuntimeFn::Print) {
        include_str!("floats.mlir")
    } else {
        NO_FLOATS
    };
    let features = match target.family() {
        Some(Family::X86_64) => include_str!("x86.mlir"),
        _ => include_str!("hwcap.mlir"),
    };
    let mut library = Library::default();
    for source in [PORTABLE, system.sources(), &[features, floats]].concat() {
        library.add(source);
    }
    let mut text = String::new();
    let mut texts = Vec::new();
    for item in library.closure(&needs.functions) {
        text += &library.expanded(item, &mut texts);
    }
    for (number, contents) in texts.iter().enumerate() {
        let bytes: Vec<_> = contents.bytes().chain([0]).collect();
        let ty = text_type(contents);
        text += &format!(
            "memref.global \"private\" constant @sylvite_text{number} : {ty} = dense<{bytes:?}>\n"
        );
    }
    let mut sources = Sources::new();
    let mut sink = Sink::new();
    let file = sources.add("runtime", text);
    let module = ir::read(
        &sources,
        sources.span(file),
        &ParseOptions::default(),
        &mut sink,
    );
    let module = module
        .unwrap_or_else(|| panic!("the runtime is invalid: {}", sink.diagnostics()[0].message));
    let mut module = module.into_module();
    // A C compiler does this itself.
    if system != System::C {
        inline::run(&mut module);
    }
    Prepared::new(module, target)
}

#[derive(Default)]
struct Library {
    /// The lines of each function and global, by its symbol.
    items: BTreeMap<&'static str, Vec<&'static str>>,
    constants: BTreeMap<&'static str, &'static str>,
}

impl Library {
    fn add(&mut self, source: &'static str) {
        let mut symbol = "";
        let is_code = |line: &&str| !line.is_empty() && !line.trim_start().starts_with("//");
        for line in source.lines().filter(is_code) {
            if let Some(constant) = line.strip_prefix('%') {
                self.constants.extend(constant.split_once(" = "));
                continue;
            }
            if line.starts_with(char::is_alphabetic) {
                symbol = symbols_in(line).next().expect("an item has a name");
            }
            self.items.entry(symbol).or_default().push(line);
        }
    }

    fn closure(&self, roots: &[RuntimeFn]) -> impl Iterator<Item = &[&'static str]> {
        let mut pending: Vec<_> = roots.iter().map(|root| root.symbol()).collect();
        let mut reached = BTreeSet::new();
        while let Some(symbol) = pending.pop() {
            if let Some(lines) = self.items.get(symbol)
                && reached.insert(symbol)
            {
                pending.extend(lines.iter().flat_map(|line| symbols_in(line)));
            }
        }
        reached.into_iter().map(|symbol| &self.items[symbol][..])
    }

    /// An item with the definitions of its constants. Its texts are added to `texts`.
    fn expanded(&self, item: &[&'static str], texts: &mut Vec<&'static str>) -> String {
        let mut definitions = BTreeSet::new();
        let mut body = String::new();
        for line in &item[1..] {
            let mut pieces = line.split('%');
            body.extend(pieces.next());
            for piece in pieces {
                if let Some((text, rest)) =
                    piece.strip_prefix('"').and_then(|it| it.split_once('"'))
                {
                    let number = texts.len();
                    let ty = text_type(text);
                    texts.push(text);
                    definitions.insert(format!(
                        "%bytes{number} = memref.get_global @sylvite_text{number} : {ty}\n\
                         %text{number} = memref.extract_aligned_pointer_as_index %bytes{number} : {ty} -> index\n"
                    ));
                    body += &format!("%text{number}{rest}");
                    continue;
                }
                let name = first_word(piece);
                let definition = |value| format!("%{name} = arith.constant {value} : index\n");
                definitions.extend(self.constant(name).map(definition));
                body.extend(["%", piece]);
            }
            body.push('\n');
        }
        format!("{}\n{}{body}", item[0], String::from_iter(definitions))
    }

    fn constant(&self, name: &str) -> Option<u64> {
        let of_abi = ABI_CONSTANTS.iter().find(|(known, _)| *known == name);
        let digits = self.constants.get(name).copied().or(name.strip_prefix('c'));
        of_abi
            .map(|&(_, value)| value as u64)
            .or_else(|| digits?.parse().ok())
    }
}

fn text_type(text: &str) -> String {
    format!("memref<{}xi8>", text.len() + 1)
}

fn first_word(text: &str) -> &str {
    let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    &text[..end.unwrap_or(text.len())]
}

fn symbols_in(line: &str) -> impl Iterator<Item = &str> {
    line.split('@').skip(1).map(first_word)
}
