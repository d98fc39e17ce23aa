//! Addresses as numbers, and calls of the runtime, for the passes that lower `omp` and `llvm`.

use rustc_hash::FxHashSet;
use sylvite_verifier::dialects::{builtin, func, llvm, memref};
use sylvite_verifier::ir::{self, Attr};

use crate::abi::RuntimeFn;
use crate::ir::{
    Block, Cast, Ir, Lane, Layout, Module, Op, PlaceBuf, Rewriter, Shape, Type, Value,
};

pub(crate) fn first_op<'m>(
    module: &'m Module,
    is_wanted: impl Fn(ir::Op<'m>) -> bool,
) -> Option<ir::Op<'m>> {
    let mut found = None;
    module
        .root()
        .walk(&mut |op| found = found.or_else(|| is_wanted(op).then_some(op)));
    found
}

/// The functions of the runtime that a pass has declared.
#[derive(Default)]
pub(crate) struct Runtime(FxHashSet<RuntimeFn>);

impl Runtime {
    pub(crate) fn call(
        &mut self,
        rw: &mut Rewriter,
        function: RuntimeFn,
        arguments: &[Value],
    ) -> Op {
        let name = function.symbol();
        let ty = function.ty();
        let (_, results) = ty.signature().expect("it is a function");
        if self.0.insert(function) && rw.ir().symbol(name).is_none() {
            let top = rw.module.body();
            let region = rw.module.new_region(&[]);
            let declaration = rw
                .op(func::Func::DEF)
                .appended_to(top)
                .region(region)
                .set("function_type", Attr::of_type(ty));
            declaration
                .set("sym_name", Attr::string(name))
                .set("sym_visibility", Attr::string("private"))
                .finish();
        }
        rw.op(func::Call::DEF)
            .operands(arguments)
            .results(results)
            .set("callee", Attr::symbol(name))
            .finish()
    }

    /// Calls a function that gives a word.
    pub(crate) fn ask(
        &mut self,
        rw: &mut Rewriter,
        function: RuntimeFn,
        arguments: &[Value],
    ) -> Value {
        let call = self.call(rw, function, arguments);
        rw.ir().result(call)
    }

    pub(crate) fn atomic_load(&mut self, rw: &mut Rewriter, address: Value, lane: Lane) -> Value {
        let bytes = rw.index(lane.bytes().into());
        let word = self.ask(rw, RuntimeFn::AtomicLoad, &[address, bytes]);
        rw.unpacked(word, lane)
    }
}

/// The lane of a type that the processor reads and updates atomically.
pub(crate) fn atomic_lane(ty: Type) -> Option<Lane> {
    Lane::of(ty).filter(|lane| lane.fills_bytes() && !lane.is_half())
}

/// Whether a value of this type is just an address.
pub(crate) fn is_address(ty: Type) -> bool {
    let is_static = |layout: Layout| {
        [layout.offset]
            .iter()
            .chain(&layout.sizes)
            .chain(&layout.strides)
            .all(Option::is_some)
    };
    llvm::is_pointer(ty) || Layout::of(ty).is_some_and(is_static)
}

impl Ir<'_> {
    pub(crate) fn field(self, op: Op, name: &str) -> Vec<Value> {
        self.op(op).operands_named(name).to_vec()
    }
}

impl Rewriter<'_> {
    /// The same address as another type: an `index`, a pointer, a function or a memref.
    pub(crate) fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if self.ir().ty(value) == ty {
            return value;
        }
        self.op(builtin::UnrealizedConversionCast::DEF)
            .operands(&[value])
            .value(ty)
    }

    pub(crate) fn address_of(&mut self, value: Value) -> Value {
        self.reinterpret(value, Type::INDEX)
    }

    /// A number's bits, extended with zeros to an `index`.
    pub(crate) fn packed(&mut self, number: Value) -> Value {
        let bits = if self.shape(number).lane.is_float() {
            self.bits_of(number)
        } else {
            number
        };
        self.resize(Cast::ExtU, bits, Lane::Index)
    }

    pub(crate) fn unpacked(&mut self, word: Value, lane: Lane) -> Value {
        if !lane.is_float() {
            return self.resize(Cast::ExtU, word, lane);
        }
        let bits = self.resize(Cast::ExtU, word, Lane::Int(lane.bits()));
        self.cast(Cast::Bits, bits, lane)
    }

    fn place_at(&mut self, address: Value, shape: Shape) -> PlaceBuf {
        let view = self.reinterpret(
            address,
            Type::memref(&[shape.lanes.into()], shape.lane.ty()),
        );
        PlaceBuf::new(view, self.index(0))
    }

    /// What is not a number or a vector is left to `lower-llvm`.
    pub(crate) fn load_at(&mut self, address: Value, ty: Type) -> Value {
        let Some(shape) = Shape::of(ty) else {
            let pointer = self.reinterpret(address, llvm::pointer());
            return self.op(llvm::Load::DEF).operands(&[pointer]).value(ty);
        };
        let place = self.place_at(address, shape);
        self.load(&place, shape)
    }

    pub(crate) fn store_at(&mut self, address: Value, value: Value) {
        let Some(shape) = self.ir().try_shape(value) else {
            let pointer = self.reinterpret(address, llvm::pointer());
            self.op(llvm::Store::DEF)
                .operands(&[value, pointer])
                .finish();
            return;
        };
        let place = self.place_at(address, shape);
        self.store(value, &place);
    }

    /// Opens the block that computes the new value of the number at an address. It may run several
    /// times, until no other thread has changed the number meanwhile.
    pub(crate) fn begin_update(&mut self, address: Value, lane: Lane) -> Update {
        // The op is not defined for `index`.
        let held = if lane == Lane::Index {
            Lane::Int(64)
        } else {
            lane
        };
        let place = self.place_at(address, Shape::scalar(held));
        let body = self.module.new_block(&[held.ty()]);
        self.open(body);
        Update {
            place,
            body,
            old: self.same_number(self.ir().arguments(body)[0], lane),
        }
    }

    /// Gives the value that was replaced.
    pub(crate) fn finish_update(
        &mut self,
        Update { place, body, old }: Update,
        new: Value,
    ) -> Value {
        let held = self.shape(self.ir().arguments(body)[0]).lane;
        let new = self.same_number(new, held);
        self.op(memref::AtomicYield::DEF).operands(&[new]).finish();
        self.close(body);
        let region = self.module.new_region(&[body]);
        let replaced = self
            .op(memref::GenericAtomicRmw::DEF)
            .operands(&[place.memref, place.indices[0]])
            .region(region)
            .value(held.ty());
        self.same_number(replaced, self.shape(old).lane)
    }

    fn same_number(&mut self, number: Value, lane: Lane) -> Value {
        if self.shape(number).lane == lane {
            number
        } else {
            self.resize(Cast::ExtU, number, lane)
        }
    }
}

/// An atomic update that is being built.
pub(crate) struct Update {
    place: PlaceBuf,
    body: Block,
    pub old: Value,
}
