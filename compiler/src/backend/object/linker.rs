//! Gathers the machine code of several modules of IR in one object file.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_module::{FuncId, FuncOrDataId, Linkage, Module, ModuleReloc, ModuleRelocTarget};
use cranelift_object::object::elf;
use cranelift_object::{ObjectBuilder, ObjectModule};
use sylvite_verifier::diag::Span;
use target_lexicon::BinaryFormat;

use super::unwind::{self, Described};
use super::{Written, processor};
use crate::backend::cranelift::{self, Compiled, Frame, Home, Symbols};
use crate::backend::{Prepared, Result, Unsupported};
use crate::target::{Family, Target};

/// Where an indirect call may land, if the processor tracks branches.
const ENDBR64: &[u8] = b"\xf3\x0f\x1e\xfa";
const NOP: u8 = 0x90;

pub(super) struct Linker {
    module: ObjectModule,
    isa: OwnedTargetIsa,
    /// Of an ELF object, which must say that it suits a program with branch protection.
    protected_family: Option<Family>,
    described: Vec<Described>,
}

impl Linker {
    pub(super) fn new(baseline: &Target, isa: OwnedTargetIsa) -> Written<Self> {
        let names = cranelift_module::default_libcall_names();
        let is_elf = baseline.triple().binary_format == BinaryFormat::Elf;
        Ok(Self {
            module: ObjectModule::new(ObjectBuilder::new(isa.clone(), "sylvite", names)?),
            isa,
            protected_family: baseline.family().filter(|_| is_elf),
            described: Vec::new(),
        })
    }

    /// Compiles functions that are private to the object, with `prefix` before their names. Gives
    /// those that they import, each with a place that needs it.
    pub(super) fn add(&mut self, prepared: &Prepared, prefix: &str) -> Result<Vec<(String, Span)>> {
        let ir = prepared.ir();
        let isa =
            cranelift::isa(&prepared.target, true).expect("it has the baseline's architecture");
        let mut symbols = Symbols::new(&mut self.module, prepared, Home::Object { prefix });
        let compiled = symbols
            .translate()
            .and_then(|units| cranelift::compile(units, &*isa, false));
        let imports = symbols.imports;
        for function in compiled.map_err(|refusal| refusal.diagnostic(ir))? {
            let op = function.op;
            self.define(function).map_err(|cause| {
                Unsupported::new(op, format!("this into an object ({cause})")).diagnostic(ir)
            })?;
        }
        Ok(imports
            .into_iter()
            .map(|(name, user)| (name, ir.span(user)))
            .collect())
    }

    fn define(&mut self, mut function: Compiled) -> Written {
        // Only direct calls reach a nest.
        let is_nest = matches!(function.frame, Some(Frame::Nest(_)));
        let mut bytes = if is_nest {
            Vec::new()
        } else {
            self.landing_pad(function.alignment)
        };
        let start = bytes.len();
        bytes.extend(&function.bytes);
        for ModuleReloc { offset, name, .. } in &mut function.relocations {
            *offset += start as u32;
            if let ModuleRelocTarget::FunctionOffset(_, own) = name {
                *own += start as u32;
            }
        }
        let id = function.id;
        let length = function.bytes.len();
        self.module
            .define_function_bytes(id, function.alignment, &bytes, &function.relocations)?;
        self.described.extend(function.frame.map(|frame| Described {
            id,
            start,
            length,
            frame,
        }));
        Ok(())
    }

    /// It keeps the alignment of the constants that follow a function's code.
    fn landing_pad(&self, alignment: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        if self.protected_family == Some(Family::X86_64) {
            bytes.extend(ENDBR64);
            bytes.resize(bytes.len().next_multiple_of(alignment as usize), NOP);
        }
        bytes
    }

    /// Defines those of the functions that read x86's features which have been imported.
    pub(super) fn add_x86_functions(&mut self) -> Written {
        for (name, signature, code) in processor::x86_functions(self.isa.default_call_conv()) {
            if self.function(name).is_some() {
                let id = self
                    .module
                    .declare_function(name, Linkage::Local, &signature)?;
                let bytes = [self.landing_pad(1), code].concat();
                self.module.define_function_bytes(id, 1, &bytes, &[])?;
            }
        }
        Ok(())
    }

    /// One that is defined or imported.
    pub(super) fn function(&self, name: &str) -> Option<FuncId> {
        match self.module.get_name(name)? {
            FuncOrDataId::Func(id) => Some(id),
            FuncOrDataId::Data(_) => None,
        }
    }

    /// The file, in which only `exports` are visible.
    pub(super) fn finish<'a>(mut self, exports: impl Iterator<Item = &'a str>) -> Written<Vec<u8>> {
        for name in exports {
            let id = self.function(name).expect("each export has been added");
            let signature = self
                .module
                .declarations()
                .get_function_decl(id)
                .signature
                .clone();
            self.module
                .declare_function(name, Linkage::Export, &signature)?;
        }
        let mut product = self.module.finish();
        unwind::add(&mut product, &self.described, &*self.isa)?;
        match self.protected_family {
            Some(Family::X86_64) => product.object.add_elf_gnu_property_u32(
                elf::GNU_PROPERTY_X86_FEATURE_1_AND,
                elf::GNU_PROPERTY_X86_FEATURE_1_IBT | elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK,
            ),
            Some(Family::Aarch64) => product.object.add_elf_gnu_property_u32(
                elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND,
                elf::GNU_PROPERTY_AARCH64_FEATURE_1_BTI,
            ),
            _ => {}
        }
        Ok(product.emit()?)
    }
}
