//! What each op at the top level holds, so that a pass is offered only those that it may change.

use sylvite_verifier::dialects::func;
use sylvite_verifier::ir::{Dialect, OpCode, TypeKind};
use sylvite_verifier::stack;

use crate::ir::{Block, Ir, Lane, OP_CODES, Op, SecondaryMap, Type};

/// It may have lost some of this since it was surveyed.
#[derive(Clone)]
pub(crate) struct Contents {
    pub op: Op,
    /// How many ops.
    pub size: usize,
    /// A bit for each op code.
    codes: [u64; OP_CODES.div_ceil(64)],
    pub has_vectors: bool,
    pub has_halves: bool,
    pub has_dialect_types: bool,
}

impl Contents {
    pub(super) fn of(ir: Ir, op: Op) -> Self {
        let mut contents = Self {
            op,
            size: 0,
            codes: [0; _],
            has_vectors: false,
            has_halves: false,
            has_dialect_types: false,
        };
        contents.note(ir, op);
        if let Some(ty) = func::Func::cast(ir.op(op)).and_then(|it| it.function_type().as_type()) {
            contents.note_type(ty);
        }
        ir.walk(op, &mut |inner| contents.note(ir, inner));
        contents
    }

    pub(crate) fn has_any(&self, codes: &[OpCode]) -> bool {
        let has = |code: &OpCode| self.codes[code.index() / 64] >> (code.index() % 64) & 1 == 1;
        codes.iter().any(has)
    }

    pub(crate) fn has_dialect(&self, dialect: &Dialect) -> bool {
        dialect.all_ops().any(|def| self.has_any(&[def.code]))
    }

    fn note(&mut self, ir: Ir, op: Op) {
        let code = ir.code(op).index();
        self.codes[code / 64] |= 1 << (code % 64);
        self.size += 1;
        for &result in ir.results(op) {
            self.note_type(ir.ty(result));
        }
        if ir.has_regions(op) {
            for &argument in ir.op(op).blocks().flat_map(|block| ir.arguments(block)) {
                self.note_type(ir.ty(argument));
            }
        }
    }

    fn note_type(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Index | TypeKind::Integer(..) => {}
            TypeKind::Float(_) => self.has_halves |= Lane::of(ty).is_some_and(Lane::is_half),
            TypeKind::Vector { element, .. } => {
                self.has_vectors = true;
                self.note_type(*element);
            }
            TypeKind::MemRef { element, .. } => self.note_type(*element),
            TypeKind::Function { inputs, results } => {
                (inputs.iter().chain(results)).for_each(|&part| self.note_type(part));
            }
            _ => self.has_dialect_types = true,
        }
    }
}

/// The [`Contents`] of some ops at the top level, kept up to date as passes add ops.
pub(super) struct Survey {
    pub all: Vec<Contents>,
    positions: SecondaryMap<Op, Option<u32>>,
    /// How many ops existed, and how many at the top level, at the last look.
    ops: usize,
    top_level_ops: usize,
}

impl Survey {
    pub(super) fn of_module(ir: Ir) -> Self {
        let top_level = ir.ops(ir.module.body()).iter();
        Self::new(ir, top_level.map(|&op| Contents::of(ir, op)).collect())
    }

    pub(super) fn new(ir: Ir, all: Vec<Contents>) -> Self {
        let mut positions = SecondaryMap::default();
        for (position, contents) in (0..).zip(&all) {
            positions[contents.op] = Some(position);
        }
        Self {
            all,
            positions,
            ops: ir.module.op_count(),
            top_level_ops: ir.ops(ir.module.body()).len(),
        }
    }

    /// After a pass over the functions in `changed`.
    pub(super) fn update(&mut self, ir: Ir, changed: &[Op]) {
        let added = &ir.ops(ir.module.body())[self.top_level_ops..];
        if !added.is_empty() {
            // Ops have moved from one function to another.
            let mut all = std::mem::take(&mut self.all);
            for &function in changed {
                let position = self.positions[function].expect("it has been surveyed");
                all[position as usize] = Contents::of(ir, function);
            }
            all.extend(added.iter().map(|&op| Contents::of(ir, op)));
            *self = Self::new(ir, all);
        }
        let mut owners = SecondaryMap::default();
        for op in (self.ops..ir.module.op_count()).map(|it| Op::from_u32(it as u32)) {
            let block = ir.op(op).block();
            if let Some(owner) = block.and_then(|block| self.owner(ir, block, &mut owners)) {
                self.all[owner as usize].note(ir, op);
            }
        }
        self.ops = ir.module.op_count();
    }

    /// The position in `all` of what holds a block.
    fn owner(
        &self,
        ir: Ir,
        block: Block,
        known: &mut SecondaryMap<Block, Option<u32>>,
    ) -> Option<u32> {
        if known[block].is_none() {
            let parent = ir.module.owner_of(block)?;
            let outer = || stack::grow(|| self.owner(ir, parent.block()?, known));
            known[block] = self.positions[parent.id].or_else(outer);
        }
        known[block]
    }
}
