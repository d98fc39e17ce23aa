//! Declares functions and data in a [`Module`], each when it is first needed.

use cranelift_codegen::ir::{self as clif, AbiParam, Endianness, Signature, types};
use cranelift_codegen::isa::CallConv;
use cranelift_module::{DataDescription, DataId, FuncId, FuncOrDataId, Linkage, Module};
use rustc_hash::FxHashMap;
use sylvite_verifier::ir::AttrKind;
use target_lexicon::Architecture;

use super::isa::VECTOR_BYTES;
use crate::abi::{ALIGNMENT, Extern, FunctionType, RuntimeFn};
use crate::backend::x86;
use crate::backend::{Prepared, Unsupported};
use crate::ir::{Ir, Lane, Layout, Op, Shape, Type};
use crate::passes::NEST;
use crate::scalar::ScalarType;
use crate::target::{Family, Feature};

pub(crate) const WORD_BYTES: usize = 8;
/// In the JIT, it goes before the name of each function that the IR declares, but for the runtime's.
pub(crate) const EXTERN_PREFIX: &str = "extern ";
/// The largest global that a module may have.
const MOST_GLOBAL_BYTES: i64 = 1 << 30;

/// A function that unpacks the arguments of another from memory.
pub(super) struct Entry {
    pub id: FuncId,
    pub function: Op,
    /// How many of the first arguments it gets in registers instead, after the address.
    pub direct: usize,
}

/// Where the code will live.
#[derive(Clone, Copy)]
pub(crate) enum Home<'a> {
    Jit,
    /// The prefix goes before the name of all that is defined, so that several modules of IR can share one.
    Object {
        prefix: &'a str,
    },
}

impl Home<'_> {
    /// The JIT's pages may lie gigabytes apart, and only a symbol that is not final is reached from
    /// any distance.
    fn linkage(self) -> Linkage {
        match self {
            Self::Jit => Linkage::Preemptible,
            Self::Object { .. } => Linkage::Local,
        }
    }

    fn defined(self, name: &str) -> String {
        match self {
            Self::Jit => format!("@{name}"),
            Self::Object { prefix } => format!("{prefix}{name}"),
        }
    }

    fn declared(self, name: &str) -> String {
        match self {
            Self::Jit if RuntimeFn::named(name).is_none() => format!("{EXTERN_PREFIX}{name}"),
            _ => name.to_owned(),
        }
    }
}

pub(crate) struct Symbols<'a> {
    pub(super) module: &'a mut dyn Module,
    pub(super) ir: Ir<'a>,
    pub(super) home: Home<'a>,
    /// Whether cold functions may go to `baseline`.
    pub(super) has_baseline: bool,
    externs: &'a [Extern],
    /// Whether each op that is translated becomes one of `sites`.
    pub(super) is_program: bool,
    pub(super) nest_isa: Option<x86::Isa>,
    by_name: FxHashMap<&'a str, Op>,
    functions: FxHashMap<Op, FuncId>,
    globals: FxHashMap<Op, DataId>,
    texts: FxHashMap<String, DataId>,
    entries: Vec<Entry>,
    /// The C functions that the code calls, each with an op that needs it.
    pub imports: Vec<(String, Op)>,
    /// The ops that a fault can name, by number.
    pub sites: Vec<Op>,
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
    pub(crate) fn new(module: &'a mut dyn Module, prepared: &'a Prepared, home: Home<'a>) -> Self {
        let ir = prepared.ir();
        let target = &prepared.target;
        let named = ir
            .ops(ir.module.body())
            .iter()
            .filter_map(|&op| Some((ir.string(op, "sym_name")?, op)));
        Self {
            module,
            ir,
            home,
            has_baseline: target.family() == Some(Family::X86_64)
                && !target.has(Feature::Vector128),
            externs: &prepared.externs,
            is_program: prepared.is_program,
            nest_isa: x86::Isa::of(&prepared.target),
            by_name: named.collect(),
            functions: FxHashMap::default(),
            globals: FxHashMap::default(),
            texts: FxHashMap::default(),
            entries: Vec::new(),
            imports: Vec::new(),
            sites: Vec::new(),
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
        Ok(self.signature(params?, returns?))
    }

    pub(super) fn signature(&self, mut params: Vec<AbiParam>, returns: Vec<AbiParam>) -> Signature {
        let call_conv = self.module.isa().default_call_conv();
        if call_conv == CallConv::AppleAarch64 {
            // Those on the stack are packed, so an extension would overwrite what follows.
            let integers = params.iter_mut().filter(|it| it.value_type.is_int());
            integers
                .skip(8)
                .for_each(|it| *it = AbiParam::new(it.value_type));
        }
        Signature {
            params,
            returns,
            call_conv,
        }
    }

    /// An extern function's own C types, where the IR has integers of no sign and at least 32 bits.
    fn extern_signature(&self, ty: &FunctionType) -> Signature {
        let is_s390x = self.module.isa().triple().architecture == Architecture::S390x;
        let passed = |ty: ScalarType| {
            let integer = clif::Type::int_with_byte_size(ty.bytes() as u16);
            let integer = integer.expect("a scalar has 1, 2, 4 or 8 bytes");
            match ty {
                ScalarType::F32 => AbiParam::new(types::F32),
                ScalarType::F64 => AbiParam::new(types::F64),
                ScalarType::I8 | ScalarType::I16 => AbiParam::new(integer).sext(),
                ScalarType::U32 if is_s390x => AbiParam::new(integer).uext(),
                _ => parameter(integer),
            }
        };
        let params = ty
            .parameters
            .iter()
            .map(|parameter| passed(parameter.scalar()));
        self.signature(params.collect(), vec![passed(ty.result.scalar())])
    }

    /// Of a `func.func`.
    pub(super) fn function_signature(&self, op: Op) -> Result<Signature, Unsupported> {
        let name = self.ir.string(op, "sym_name");
        if let Some(function) = self.externs.iter().find(|it| Some(&*it.name) == name) {
            return Ok(self.extern_signature(&function.ty));
        }
        match self
            .ir
            .attribute(op, "function_type")
            .and_then(|ty| ty.as_type())
        {
            _ if self.ir.has_attribute(op, NEST) => Ok(Signature {
                params: vec![AbiParam::new(types::I64)],
                ..Signature::new(CallConv::SystemV)
            }),
            Some(ty) => self.signature_of(ty, op),
            None => Err(Unsupported::op(self.ir, op)),
        }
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

    /// It keeps the signature of its first import, so each call must bring its own.
    pub(super) fn import(
        &mut self,
        name: &str,
        signature: &Signature,
        user: Op,
    ) -> Result<FuncId, Unsupported> {
        if self.imports.iter().all(|(known, _)| known != name) {
            self.imports.push((name.to_owned(), user));
        }
        match self.module.get_name(name) {
            Some(FuncOrDataId::Func(id)) => Ok(id),
            _ => self.declare(name, Linkage::Import, signature, user),
        }
    }

    /// A `func.func`, with or without a body.
    pub(crate) fn function(&mut self, op: Op) -> Result<FuncId, Unsupported> {
        if let Some(&id) = self.functions.get(&op) {
            return Ok(id);
        }
        let name = self
            .ir
            .string(op, "sym_name")
            .expect("a function has a name");
        let signature = self.function_signature(op)?;
        let id = match self.ir.blocks(op).is_empty() {
            true => self.import(&self.home.declared(name), &signature, op)?,
            false => self.declare(
                &self.home.defined(name),
                self.home.linkage(),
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
            self.home.linkage(),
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

    /// Whether the run starts there, in a program.
    pub(super) fn is_main(&self, function: Op) -> bool {
        self.entries
            .first()
            .is_some_and(|entry| entry.function == function)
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
        let declared = match self.home {
            Home::Jit => {
                let name = format!("data {}", self.globals.len() + self.texts.len());
                self.module
                    .declare_data(&name, self.home.linkage(), is_writable, false)
            }
            Home::Object { .. } => self.module.declare_anonymous_data(is_writable, false),
        };
        let id = declared.map_err(refused)?;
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
/// mostly by the sign, even for an unsigned type.
pub(super) fn parameter(ty: clif::Type) -> AbiParam {
    match ty {
        types::I32 => AbiParam::new(ty).sext(),
        types::I8 | types::I16 => AbiParam::new(ty).uext(),
        _ => AbiParam::new(ty),
    }
}
