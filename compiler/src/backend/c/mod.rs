//! Writes pipelines as C11, with GNU vector extensions and OpenMP.
//!
//! The IR goes through the same passes as for machine code, so the C has the same arithmetic, and
//! its vectors are as wide as the target's registers.

pub(crate) mod diagnostics;
mod entry;
mod expression;
mod function;
mod library;
mod statement;
mod types;

use rustc_hash::FxHashMap;

pub(crate) use self::entry::source;
use self::function::Writer;
pub(crate) use self::library::Library;
use super::{Prepared, Unsupported};
use crate::Target;
use crate::ir::{Binary, Cast, Ir, Lane, Op, Unary};
use crate::lower::Lowered;
use crate::passes::{Fusion, Machine, Operation, Settings};

type Written<T> = Result<T, Unsupported>;

/// What the vector extensions can say, or a C compiler finds from a loop over the lanes.
fn has(operation: Operation, lane: Lane) -> bool {
    use Binary::*;
    match operation {
        Operation::Unary(operator) if operator.is_fixed_point() => false,
        Operation::Unary(operator) => !matches!(
            operator,
            Unary::CountOnes | Unary::LeadingZeros | Unary::TrailingZeros
        ),
        Operation::Binary(MulHighS | MulHighU) => lane.bits() == 16,
        Operation::Binary(operator) => {
            !operator.divides() && !operator.is_fixed_point() && operator != Carry
        }
        Operation::UniformShift(_) => true,
        Operation::Convert(cast, _) => {
            !matches!(cast, Cast::UToF | Cast::FToU) && !cast.saturates()
        }
        Operation::Regroup | Operation::Gather | Operation::MaskedAccess => false,
    }
}

fn prepare(lowered: &Lowered, target: &Target) -> Prepared {
    let settings = Settings {
        machine: Machine {
            bytes: target.vector_bytes(),
            has,
        },
        nests: None,
        // Only these are known to have the instruction; elsewhere `fma` may be a slow function.
        fusion: if target.family().is_some() && target.has_fused_multiply_add() {
            Fusion::All
        } else {
            Fusion::None
        },
        is_pipeline: true,
        splits_addresses: false,
    };
    Prepared::pipeline_with(lowered.module.clone(), &lowered.function, target, &settings)
}

/// How the C reaches the user's extern functions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Linkage {
    Linker,
    /// Through pointers in the table `sylvite_externs`, which whoever loads the code fills.
    Table,
}

/// The functions of one pipeline.
struct Unit<'m> {
    ir: Ir<'m>,
    /// Keeps its names apart from those of other pipelines in the file.
    prefix: String,
    linkage: Linkage,
    function_names: FxHashMap<Op, String>,
    /// The symbols of the extern functions that it calls, in the order of the table.
    externs: Vec<String>,
    declarations: String,
    has_cache: bool,
    has_dump: bool,
}

/// A pipeline's functions as C.
struct Code {
    text: String,
    /// The function that takes the arguments that `lower::abi` describes.
    main: String,
    externs: Vec<String>,
    has_cache: bool,
    has_dump: bool,
}

fn code(lowered: &Lowered, target: &Target, linkage: Linkage) -> super::Result<Code> {
    let prepared = prepare(lowered, target);
    let (ir, prefix) = (prepared.ir(), types::identifier(&lowered.function));
    let name = |(index, function): (usize, Op)| match ir.string(function, "sym_name") {
        Some(name) if name == lowered.function => (function, format!("{prefix}__body")),
        Some("sylvite_fail") => (function, format!("{prefix}__fail")),
        _ => (function, format!("{prefix}__part{index}")),
    };
    let function_names = ir.functions().into_iter().enumerate().map(name).collect();
    let (externs, declarations) = Default::default();
    let mut unit = Unit {
        ir,
        prefix,
        linkage,
        function_names,
        externs,
        declarations,
        has_cache: false,
        has_dump: false,
    };
    let (mut heads, mut bodies) = (String::new(), String::new());
    for function in ir.functions() {
        let (head, body) = Writer::function(&mut unit, function).map_err(|it| it.diagnostic(ir))?;
        heads += &format!("__attribute__((unused)) {head};\n");
        bodies += &format!("\n{head} {{\n{body}}}\n");
    }
    let Unit {
        prefix,
        externs,
        declarations,
        has_cache,
        has_dump,
        ..
    } = unit;
    let cache = if has_cache {
        format!("static sylvite_cache {prefix}__cache;\n")
    } else {
        String::new()
    };
    let text = format!("\n{cache}{declarations}{heads}{bodies}");
    Ok(Code {
        text,
        main: format!("{prefix}__body"),
        externs,
        has_cache,
        has_dump,
    })
}

/// What must precede these pipelines' functions.
fn support(codes: &[Code], target: &Target) -> String {
    let mut text = format!(
        "{}\n{}",
        include_str!("support/prelude.h"),
        types::vector_definitions(target.vector_bytes())
    );
    if codes.iter().any(|code| code.has_cache) {
        text += &format!(
            "\n#define CACHE_BYTES {}\n",
            crate::runtime::DEFAULT_CACHE_BYTES
        );
        text += include_str!("support/cache.h");
    }
    if codes.iter().any(|code| code.has_dump) {
        text += concat!("\n", include_str!("support/dump.h"));
    }
    text
}

impl Unit<'_> {
    fn function_name(&self, function: Op) -> &str {
        &self.function_names[&function]
    }

    /// What to call for a `func.call`, which may add to its `arguments`.
    fn callee(&mut self, call: Op, arguments: &mut Vec<String>) -> Written<String> {
        let symbol = self.ir.string(call, "callee");
        let symbol = symbol.ok_or_else(|| Unsupported::op(self.ir, call))?;
        if let Some(name) = self
            .ir
            .symbol(symbol)
            .and_then(|function| self.function_names.get(&function))
        {
            return Ok(name.clone());
        }
        match symbol {
            "sylvite_cache_load" | "sylvite_cache_store" => {
                self.has_cache = true;
                arguments.insert(0, format!("&{}__cache", self.prefix));
            }
            "sylvite_dump" => self.has_dump = true,

            _ => return Ok(self.extern_function(call, symbol)),
        }
        Ok(symbol.to_owned())
    }

    /// It gets a name of ours, so that its type cannot clash with a header's.
    fn extern_function(&mut self, call: Op, symbol: &str) -> String {
        let name = format!("{}__extern_{}", self.prefix, types::identifier(symbol));
        if self.externs.iter().all(|known| known != symbol) {
            let type_of = |value| match self.ir.shape(value).lane {
                Lane::Index => "uintptr_t".to_owned(),
                lane => types::lane_name(lane),
            };
            let parameters: Vec<_> = self
                .ir
                .operands(call)
                .iter()
                .copied()
                .map(type_of)
                .collect();
            let parameters = if parameters.is_empty() {
                "void".to_owned()
            } else {
                parameters.join(", ")
            };
            let result = self
                .ir
                .results(call)
                .first()
                .copied()
                .map_or("void".to_owned(), type_of);
            self.declarations += &match self.linkage {
                Linkage::Linker => format!(
                    "extern {result} {name}({parameters}) LINKED_AS({});\n",
                    types::string(symbol)
                ),
                Linkage::Table => format!(
                    "#define {name} (({result} (*)({parameters}))sylvite_externs[{}])\n",
                    self.externs.len()
                ),
            };
            self.externs.push(symbol.to_owned());
        }
        name
    }
}
