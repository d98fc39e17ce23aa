//! Declares functions and data in a [`Module`], each when it is first needed.

use cranelift_codegen::ir::{self as clif, AbiParam, Endianness, Signature, types};
use cranelift_codegen::isa::CallConv;
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module};
use rustc_hash::FxHashMap;
use sylvite_verifier::ir::AttrKind;

use super::isa::VECTOR_BYTES;
use crate::backend::Unsupported;
use crate::ir::{Ir, Lane, Layout, Op, Shape, Type};
use crate::passes::NEST;
use crate::runtime::ALIGNMENT;

pub(crate) const WORD_BYTES: usize = 8;
/// The largest global that a module may have.
const MOST_GLOBAL_BYTES: i64 = 1 << 30;

/// A function that unpacks the arguments of another from memory.
pub(super) struct Entry {
    pub id: FuncId,
    pub function: Op,
    /// How many of the first arguments it gets in registers instead, after the address.
    pub direct: usize,
}

pub(crate) struct Symbols<'a> {
    pub(super) module: &'a mut dyn Module,
    pub(super) ir: Ir<'a>,
    /// Goes before the name of all that is defined, so that several modules of IR can share one.
    prefix: &'a str,
    by_name: FxHashMap<&'a str, Op>,
    functions: FxHashMap<Op, FuncId>,
    globals: FxHashMap<Op, DataId>,
    texts: FxHashMap<String, DataId>,
    entries: Vec<Entry>,
    /// The C functions that the code calls, each with an op that needs it.
    pub imports: Vec<(String, Op)>,
    /// The ops whose failure `sylvite_abort` reports, by number.
    pub abort_sites: Vec<Op>,
}

pub(super) fn scalar_type(lane: Lane) -> clif::Type {
    match lane {
        Lane::F32 => types::F32,
        Lane::F64 => types::F64,
        _ => clif::Type::int_with_byte_size(lane.bytes() as u16)
            .expect("a lane has 1, 2, 4 or 8 bytes"),
    }
}

/// A shorter vector takes the first lanes of this type.
pub(super) fn vector_type(lane: Lane) -> clif::Type {
    scalar_type(lane)
        .by(VECTOR_BYTES / lane.bytes())
        .expect("a whole register of lanes is a type")
}

/// The types of the machine values that stand for a value, if it can have any.
pub(super) fn parts(ty: Type) -> Option<Vec<clif::Type>> {
    if let Some(shape) = Shape::of(ty) {
        return Some(vec![if shape.is_vector {
            vector_type(shape.lane)
        } else {
            scalar_type(shape.lane)
        }]);
    }
    if ty.signature().is_some() {
        return Some(vec![types::I64]);
    }
    let layout = Layout::of(ty)?;
    let open = [layout.offset]
        .iter()
        .chain(&layout.sizes)
        .chain(&layout.strides)
        .filter(|number| number.is_none())
        .count();
    Some(vec![types::I64; 1 + open])
}

impl<'a> Symbols<'a> {
    pub(crate) fn new(module: &'a mut dyn Module, ir: Ir<'a>, prefix: &'a str) -> Self {
        let named = ir
            .ops(ir.module.body())
            .iter()
            .filter_map(|&op| Some((ir.string(op, "sym_name")?, op)));
        let (functions, globals, texts, entries, imports, abort_sites) = Default::default();
        Self {
            module,
            ir,
            prefix,
            by_name: named.collect(),
            functions,
            globals,
            texts,
            entries,
            imports,
            abort_sites,
        }
    }

    /// What an attribute of `user` names.
    pub(super) fn named_by(&self, user: Op, attribute: &str) -> Result<Op, Unsupported> {
        let found = self
            .ir
            .string(user, attribute)
            .and_then(|name| self.by_name.get(name));
        found
            .copied()
            .ok_or_else(|| Unsupported::new(user, "a symbol that is not at the top level"))
    }

    pub(super) fn name_of(&self, id: FuncId) -> String {
        self.module
            .declarations()
            .get_function_decl(id)
            .linkage_name(id)
            .into_owned()
    }

    pub(super) fn signature_of(&self, ty: Type, user: Op) -> Result<Signature, Unsupported> {
        let (inputs, results) = ty.signature().unwrap_or_default();
        let [params, returns] = [inputs, results].map(|types| {
            let of_type = |&ty: &Type| parts(ty).ok_or_else(|| Unsupported::ty(user, ty));
            types
                .iter()
                .map(of_type)
                .collect::<Result<Vec<_>, _>>()
                .map(|parts| parts.concat().into_iter().map(parameter).collect())
        });
        Ok(Signature {
            params: params?,
            returns: returns?,
            ..self.module.make_signature()
        })
    }

    fn declare(
        &mut self,
        name: &str,
        linkage: Linkage,
        signature: &Signature,
        user: Op,
    ) -> Result<FuncId, Unsupported> {
        let clash = |_| {
            Unsupported::new(
                user,
                format!("`{name}`, which is already a function of another type"),
            )
        };
        self.module
            .declare_function(name, linkage, signature)
            .map_err(clash)
    }

    pub(super) fn import(
        &mut self,
        name: &str,
        signature: &Signature,
        user: Op,
    ) -> Result<FuncId, Unsupported> {
        if self.imports.iter().all(|(known, _)| known != name) {
            self.imports.push((name.to_owned(), user));
        }
        self.declare(name, Linkage::Import, signature, user)
    }

    /// A `func.func`, with or without a body.
    pub(crate) fn function(&mut self, op: Op) -> Result<FuncId, Unsupported> {
        if let Some(&id) = self.functions.get(&op) {
            return Ok(id);
        }
        let (name, ty) = (
            self.ir.string(op, "sym_name").unwrap_or_default(),
            self.ir.attribute(op, "function_type"),
        );
        let signature = match ty.and_then(|ty| ty.as_type()) {
            _ if self.ir.has_attribute(op, NEST) => Signature {
                params: vec![AbiParam::new(types::I64)],
                ..Signature::new(CallConv::SystemV)
            },
            Some(ty) => self.signature_of(ty, op)?,
            None => return Err(Unsupported::op(self.ir, op)),
        };
        let id = match self.ir.blocks(op).is_empty() {
            true => self.import(name, &signature, op)?,
            false => self.declare(
                &format!("{}{name}", self.prefix),
                Linkage::Local,
                &signature,
                op,
            )?,
        };
        self.functions.insert(op, id);
        Ok(id)
    }

    /// A C function `(words, direct...)` that calls `function`, and leaves its results in `words`.
    pub(crate) fn entry(&mut self, function: Op, direct: usize) -> Result<FuncId, Unsupported> {
        if let Some(known) = self
            .entries
            .iter()
            .find(|known| (known.function, known.direct) == (function, direct))
        {
            return Ok(known.id);
        }
        let callee = self.function(function)?;
        let signature = Signature {
            params: vec![AbiParam::new(types::I64); 1 + direct],
            ..self.module.make_signature()
        };
        let id = self.declare(
            &format!("{}.entry{direct}", self.name_of(callee)),
            Linkage::Local,
            &signature,
            function,
        )?;
        self.entries.push(Entry {
            id,
            function,
            direct,
        });
        Ok(id)
    }

    pub(super) fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    fn data(
        &mut self,
        description: &DataDescription,
        is_writable: bool,
        user: Op,
    ) -> Result<DataId, Unsupported> {
        let refused = |cause| Unsupported::new(user, format!("this data ({cause})"));
        let id = self
            .module
            .declare_anonymous_data(is_writable, false)
            .map_err(refused)?;
        self.module
            .define_data(id, description)
            .map_err(refused)
            .map(|()| id)
    }

    pub(super) fn text(&mut self, text: &str, user: Op) -> Result<DataId, Unsupported> {
        if let Some(&id) = self.texts.get(text) {
            return Ok(id);
        }
        let mut description = DataDescription::new();
        description.define(text.bytes().chain([0]).collect());
        let id = self.data(&description, false, user)?;
        self.texts.insert(text.to_owned(), id);
        Ok(id)
    }

    /// A `memref.global` of this layout.
    pub(super) fn global(&mut self, op: Op, layout: &Layout) -> Result<DataId, Unsupported> {
        if let Some(&id) = self.globals.get(&op) {
            return Ok(id);
        }
        let size = layout
            .static_bytes()
            .filter(|&bytes| bytes <= MOST_GLOBAL_BYTES);
        let size =
            size.ok_or_else(|| Unsupported::new(op, "a global of more than 1 GiB"))? as usize;
        let value = self
            .ir
            .attribute(op, "initial_value")
            .ok_or_else(|| Unsupported::new(op, "a global that is defined elsewhere"))?;
        let mut description = DataDescription::new();
        description.set_align(
            self.ir
                .integer(op, "alignment")
                .unwrap_or(0)
                .clamp(ALIGNMENT as i64, 4096) as u64,
        );
        match value.kind() {
            AttrKind::Unit => description.define_zeroinit(size),
            AttrKind::DenseElements(_, elements) if elements.iter().all(|&bits| bits == 0) => {
                description.define_zeroinit(size)
            }
            AttrKind::DenseElements(_, elements) => {
                let bytes = elements
                    .iter()
                    .flat_map(|&bits| self.bytes_of(bits as u64, layout.element));
                description.define(
                    bytes
                        .collect::<Vec<_>>()
                        .into_iter()
                        .cycle()
                        .take(size)
                        .collect(),
                );
            }
            _ => return Err(Unsupported::new(op, "this kind of initial value")),
        }
        let id = self.data(&description, !self.ir.has_attribute(op, "constant"), op)?;
        self.globals.insert(op, id);
        Ok(id)
    }

    fn bytes_of(&self, bits: u64, lane: Lane) -> Vec<u8> {
        let mut bytes = (bits & lane.mask()).to_le_bytes()[..lane.bytes() as usize].to_vec();
        if self.module.isa().endianness() == Endianness::Big {
            bytes.reverse();
        }
        bytes
    }
}

/// Some C conventions have the caller extend what is narrower than a register. For 32 bits that is
/// by the sign; lowering widens anything narrower itself, where its sign matters.
fn parameter(ty: clif::Type) -> AbiParam {
    match ty {
        types::I32 => AbiParam::new(ty).sext(),
        types::I8 | types::I16 => AbiParam::new(ty).uext(),
        _ => AbiParam::new(ty),
    }
}
