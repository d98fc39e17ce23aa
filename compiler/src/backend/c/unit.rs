//! Writes one module of IR: its imports, its globals and its functions.

use rustc_hash::FxHashMap;
use sylvite_verifier::dialects::{func, memref};
use sylvite_verifier::ir::AttrKind;

use super::Written;
use super::function::Writer;
use super::types::{c_type, identifier, lane_name, list, string, value_type};
use crate::abi::{Extern, FunctionType, PREFIX, RuntimeFn};
use crate::backend::{Prepared, Result, Unsupported};
use crate::ir::{Ir, Lane, Layout, Op, Type};

/// How the C reaches the functions that it does not define.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Linkage {
    /// The runtime's are earlier in the file.
    Linker,
    /// Through pointers in the table `sylvite_imports`, which whoever loads the code fills.
    Table,
}

pub(super) struct Unit<'m> {
    pub ir: Ir<'m>,
    externs: &'m [Extern],
    linkage: Linkage,
    /// The C name of each symbol.
    names: FxHashMap<&'m str, String>,
    /// The declarations whose addresses the table holds.
    pub imports: Vec<Op>,
    /// What parallel loops call, which goes between the heads of the functions and their bodies.
    pub tasks: String,
}

impl<'m> Unit<'m> {
    /// The name of a pipeline, and a suffix for its variant, keep its functions apart from others.
    pub(super) fn new(
        prepared: &'m Prepared,
        pipeline: Option<(&str, &str)>,
        linkage: Linkage,
    ) -> Self {
        let ir = prepared.ir();
        let mut unit = Self {
            ir,
            externs: &prepared.externs,
            linkage,
            names: FxHashMap::default(),
            imports: Vec::new(),
            tasks: String::new(),
        };
        let prefix = pipeline.map_or("sylvite".to_owned(), |(name, suffix)| {
            identifier(name) + suffix
        });
        for &op in ir.ops(ir.module.body()) {
            let symbol = unit.symbol(op);
            let is_declared = ir.code(op) == func::Func::CODE && ir.blocks(op).is_empty();
            let is_in_file = linkage == Linkage::Linker && RuntimeFn::named(symbol).is_some();
            let name = match pipeline {
                _ if is_declared && !is_in_file => {
                    unit.imports.push(op);
                    // It gets a name of ours, so that its type cannot clash with a header's.
                    format!(
                        "{prefix}__import{}_{}",
                        unit.imports.len(),
                        identifier(symbol)
                    )
                }
                Some((own, _)) if symbol == own => format!("{prefix}__body"),
                Some((own, _)) if !is_declared => {
                    let part = symbol
                        .strip_prefix(&format!("{own}."))
                        .or(symbol.strip_prefix(PREFIX));
                    format!("{prefix}__{}", identifier(part.unwrap_or(symbol)))
                }
                _ => symbol.to_owned(),
            };
            unit.names.insert(symbol, name);
        }
        unit
    }

    /// Makes a declaration stand for a function that is earlier in the file.
    pub(super) fn link(&mut self, symbol: &'m str, name: &str) {
        let declaration = self.ir.symbol(symbol);
        self.imports.retain(|&op| Some(op) != declaration);
        self.names.insert(symbol, name.to_owned());
    }

    pub(super) fn symbol(&self, op: Op) -> &'m str {
        self.ir
            .string(op, "sym_name")
            .expect("the top level has only symbols")
    }

    pub(super) fn name(&self, symbol: &str) -> &str {
        &self.names[symbol]
    }

    /// The C type of a function of the user's.
    pub(super) fn extern_type(&self, symbol: &str) -> Option<&'m FunctionType> {
        Some(&self.externs.iter().find(|it| it.name == symbol)?.ty)
    }

    pub(super) fn write(&mut self) -> Result<String> {
        self.text().map_err(|refusal| refusal.diagnostic(self.ir))
    }

    fn text(&mut self) -> Written<String> {
        let ir = self.ir;
        let mut heads = String::from("\n");
        for (position, &op) in self.imports.iter().enumerate() {
            heads += &self.import(op, position)?;
        }
        for global in ir
            .module
            .ops_in(ir.module.body())
            .filter_map(memref::Global::cast)
        {
            heads += &self
                .global(global.id)
                .ok_or_else(|| Unsupported::op(ir, global.id))?;
        }
        let mut bodies = String::new();
        for function in ir.functions() {
            let (head, body) = Writer::function(self, function)?;
            heads += &format!("__attribute__((unused)) {head};\n");
            bodies += &format!("\n{head} {{\n{body}}}\n");
        }
        Ok(heads + &self.tasks + &bodies)
    }

    fn import(&self, op: Op, position: usize) -> Written<String> {
        let symbol = self.symbol(op);
        let name = self.name(symbol);
        let (result, parameters) = match self.extern_type(symbol) {
            Some(ty) => (
                c_type(ty.result),
                ty.parameters.iter().copied().map(c_type).collect(),
            ),
            None => self.signature(op, |ty| match ty.is_index() || ty.signature().is_some() {
                true => Some("uintptr_t ".to_owned()),
                false => value_type(ty),
            })?,
        };
        let parameters = list(parameters.iter().map(|ty| ty.trim_end()));
        Ok(match self.linkage {
            Linkage::Linker => format!(
                "extern {result}{name}({parameters}) LINKED_AS({});\n",
                string(symbol.as_bytes())
            ),
            Linkage::Table => {
                format!("#define {name} (({result}(*)({parameters}))sylvite_imports[{position}])\n")
            }
        })
    }

    /// The type of a function's result and those of its parameters, as `spell` writes them.
    pub(super) fn signature(
        &self,
        function: Op,
        spell: impl Fn(Type) -> Option<String>,
    ) -> Written<(String, Vec<String>)> {
        let ty = func::Func(self.ir.op(function)).function_type().as_type();
        let (inputs, results) = ty.and_then(|ty| ty.signature()).expect("it is a function");
        let spell = |&ty: &Type| spell(ty).ok_or_else(|| Unsupported::ty(function, ty));
        let result = match results {
            [] => "void ".to_owned(),
            [only] => spell(only)?,
            _ => return Err(Unsupported::new(function, "several results to C")),
        };
        Ok((result, inputs.iter().map(spell).collect::<Written<_>>()?))
    }

    /// Texts that each end with a zero, or else zeros.
    fn global(&self, op: Op) -> Option<String> {
        let layout = Layout::of(self.ir.attribute(op, "type")?.as_type()?)?;
        let name = self.name(self.symbol(op));
        let count = layout.sizes[0]?;
        let AttrKind::DenseElements(_, elements) = self.ir.attribute(op, "initial_value")?.kind()
        else {
            return None;
        };
        if elements.iter().all(|&bits| bits == 0) {
            return Some(format!(
                "static {} {name}[{count}];\n",
                lane_name(layout.element)
            ));
        }
        let (_, text) = elements
            .split_last()
            .filter(|_| layout.element == Lane::Int(8))?;
        let bytes: Vec<_> = text.iter().map(|&bits| bits as u8).collect();
        let lines: Vec<_> = bytes
            .split_inclusive(|&byte| byte == 0)
            .map(string)
            .collect();
        Some(format!(
            "static const char {name}[] = {};\n",
            lines.join("\n    ")
        ))
    }
}
