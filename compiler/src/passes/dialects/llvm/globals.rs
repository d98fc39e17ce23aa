//! Constants, and the functions and variables that a module declares.

use sylvite_verifier::dialects::llvm::{self, Aggregate};
use sylvite_verifier::dialects::{func, memref};
use sylvite_verifier::ir::{Attr, AttrKind, TypeKind, string_bytes};

use super::Lowering;
use super::layout::{extent_of, leaves_of, lowered};
use crate::ir::{Ir, Lane, Module, Op, Rewriter, Shape, Type, Value};
use crate::passes::entry_name;

/// The bits of each number in a constant, or of just one if they are all alike.
fn numbers_in(value: &Attr) -> Option<Vec<i64>> {
    match value.kind() {
        AttrKind::String(text) => Some(string_bytes(text).into_iter().map(i64::from).collect()),
        AttrKind::DenseElements(_, elements) => Some(elements.clone()),
        AttrKind::Array(members) => Some(
            members
                .iter()
                .map(numbers_in)
                .collect::<Option<Vec<_>>>()?
                .concat(),
        ),
        _ => Some(vec![value.element_bits(0)?]),
    }
}

/// Whether the numbers of a constant can be taken for those of `lane` without converting them.
fn has_lane(value: &Attr, lane: Lane) -> bool {
    let own = value
        .ty()
        .filter(|_| value.as_str().is_none())
        .and_then(|ty| Lane::of(ty.element()));
    own.is_none_or(|own| {
        own == lane || !lane.is_float() && (!own.is_float() || own.bits() == lane.bits())
    })
}

/// Without a value, it is all zeros.
pub(super) fn constant(rw: &mut Rewriter, value: Option<&Attr>, ty: Type) -> Option<Value> {
    let (shape, numbers) = (
        Shape::of(lowered(ty))?,
        value.map_or(Some(vec![0]), numbers_in)?,
    );
    let lanes: Vec<_> = match Aggregate::of(ty) {
        Some(_) => leaves_of(ty)?.into_iter().map(|(_, lane)| lane).collect(),
        None => vec![shape.lane; shape.lanes as usize],
    };
    let fits = (numbers.len() == 1 || numbers.len() == lanes.len())
        && value.is_none_or(|value| lanes.iter().all(|&lane| has_lane(value, lane)));
    let bits = lanes
        .iter()
        .zip(numbers.iter().cycle())
        .map(|(lane, &bits)| bits as u64 & lane.mask());
    fits.then(|| {
        if lanes.is_empty() {
            rw.splat(shape, 0)
        } else {
            rw.constant(bits, shape)
        }
    })
}

pub(super) fn lower_declarations(module: &mut Module, lowering: &mut Lowering) {
    let (top, mut starters) = (module.body(), Vec::new());
    for op in module.take_ops(top) {
        let new = match module.op(op).code() {
            llvm::Func::CODE => function(module, op, lowering),
            llvm::Global::CODE => variable(module, op, lowering, &mut starters),
            _ => None,
        };
        module.append(top, new.unwrap_or(op));
    }
    let ir = Ir::new(module);
    let Some(main) = ir
        .symbol(entry_name(ir))
        .filter(|main| ir.functions().contains(main))
    else {
        return;
    };
    let (entry, mut rw) = (ir.body(main), Rewriter::new(module));
    let ops = rw.open(entry);
    for global in starters {
        start(&mut rw, lowering, main, global);
    }
    ops.into_iter().for_each(|op| rw.keep(op));
    rw.close(entry);
}

fn function(module: &mut Module, op: Op, lowering: &mut Lowering) -> Option<Op> {
    let old = llvm::Func::cast(module.op(op))?;
    let (signature, symbol, body, span) = (
        old.signature()?,
        old.sym_name().clone(),
        old.body(),
        old.span(),
    );
    let (name, ty) = (
        symbol.as_str()?.to_owned(),
        lowered(Type::function(
            &signature.inputs,
            signature.result.as_slice(),
        )),
    );
    let is_external = module.entry_block(body).is_none();
    lowering.external.extend(is_external.then(|| name.clone()));
    lowering.symbols.insert(name, ty);
    let new = module
        .new_op(func::Func::DEF, span)
        .region(body)
        .set("sym_name", symbol)
        .set("function_type", Attr::of_type(ty));
    Some(
        if is_external {
            new.set("sym_visibility", Attr::string("private"))
        } else {
            new
        }
        .finish(),
    )
}

/// The number that nested arrays and vectors are made of.
fn innermost(ty: Type) -> Option<Lane> {
    match Aggregate::of(ty) {
        Some(Aggregate::Array { element, .. }) => innermost(element),
        _ => Lane::of(lowered(ty.element())),
    }
}

/// A global whose value is not a list of like numbers is added to `starters`.
fn variable(
    module: &mut Module,
    op: Op,
    lowering: &mut Lowering,
    starters: &mut Vec<Op>,
) -> Option<Op> {
    let global =
        llvm::Global::cast(module.op(op)).filter(|global| global.thread_local_().is_none())?;
    let (extent, symbol, span) = (
        extent_of(global.value_type())?,
        global.sym_name().clone(),
        global.span(),
    );
    let returned = module
        .entry_block(global.initializer())
        .and_then(|block| module.definer(*module.last_op(block)?.operands().first()?));
    let value = global.value().or_else(|| {
        returned?
            .attribute("value")
            .filter(|_| returned.is_some_and(|op| op.is(llvm::Constant::DEF)))
    });
    let lane = innermost(global.value_type()).filter(|lane| {
        i64::from(lane.bytes()) * extent.leaves == extent.bytes && extent.leaves > 0
    });
    let data = value.zip(lane).and_then(|(value, lane)| {
        let numbers = numbers_in(value).filter(|numbers| {
            has_lane(value, lane) && [1, extent.leaves].contains(&(numbers.len() as i64))
        })?;
        Some((lane.ty(), numbers))
    });
    let is_blank = returned.map_or(value.is_none(), |op| {
        matches!(
            op.code(),
            llvm::Zero::CODE | llvm::Undef::CODE | llvm::Poison::CODE
        )
    });
    let is_external = returned.is_none() && value.is_none() && global.is_external();
    let alignment = Attr::integer(
        Type::I64,
        global
            .alignment()
            .and_then(Attr::as_integer)
            .unwrap_or(extent.alignment),
    );
    if data.is_none() && !is_blank {
        leaves_of(global.value_type())?;
        starters.push(op);
    }
    let (length, element, initial) = match data {
        Some((element, numbers)) => (
            extent.leaves,
            element,
            Attr::dense(
                Type::new(TypeKind::Tensor {
                    shape: Some(vec![extent.leaves]),
                    element,
                    encoding: None,
                }),
                &numbers,
            ),
        ),
        None => (extent.bytes.max(1), Type::I8, Attr::unit()),
    };
    let ty = Type::memref(&[length], element);
    lowering.symbols.insert(symbol.as_str()?.to_owned(), ty);
    let new = module
        .new_op(memref::Global::DEF, span)
        .set("sym_name", symbol)
        .set("type", Attr::of_type(ty))
        .set("alignment", alignment);
    Some(
        if is_external {
            new
        } else {
            new.set("initial_value", initial)
        }
        .finish(),
    )
}

/// Builds, in the dialect's own ops, a function that gives a global its value, and calls that.
fn start(rw: &mut Rewriter, lowering: &mut Lowering, main: Op, op: Op) {
    rw.visit(op);
    let global = llvm::Global(rw.ir().op(op));
    let (ty, name) = (
        global.value_type(),
        Attr::symbol(global.sym_name().as_str().unwrap_or_default()),
    );
    let (given, initializer) = (
        global.value().cloned(),
        rw.module.entry_block(global.initializer()),
    );
    let body = initializer.unwrap_or_else(|| rw.module.new_block(&[]));
    let mut ops = rw.open(body);
    let returned = ops.pop().map(|last| rw.ir().operands(last)[0]);
    ops.into_iter().for_each(|op| rw.keep(op));
    let value = returned.unwrap_or_else(|| {
        rw.op(llvm::Constant::DEF)
            .set("value", given.unwrap_or_else(Attr::unit))
            .value(lowered(ty))
    });
    lowering.original_types.insert(value, ty);
    let address = rw
        .op(llvm::AddressOf::DEF)
        .set("global_name", name)
        .value(Type::INDEX);
    rw.op(llvm::Store::DEF).operands(&[value, address]).finish();
    let function = rw.finish_function(main, "start", body);
    rw.call(function, &[]);
}
