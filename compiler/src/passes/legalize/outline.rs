//! `outline-parallel`, `outline-nests` and `outline-loops`: move loops into functions of their own.
//!
//! The functions take only scalars and memrefs. Vectors, and a loop's results, go through `alloca`s.
//!
//! ```text
//! omp.parallel { loop %y = 0 to %n { f(%y, %m) } }
//! =>
//! call @f.parallel0(0, %n, %m) {sylvite.called_by = "sylvite_parallel_for"}
//! func @f.parallel0(%begin, %end, %m) { for %y = %begin to %end { f(%y, %m) } }
//! ```

use rustc_hash::FxHashMap;
use sylvite_verifier::dialects::{memref, omp, scf};
use sylvite_verifier::ir::{Attr, OPERAND_SEGMENTS, Type};
use sylvite_verifier::stack;

use crate::ir::{
    Block, Cast, Ir, Lane, Module, Node, Op, Outcome, PlaceBuf, Rewriter, SecondaryMap, Shape,
    Value, rewrite_only,
};
use crate::passes::analysis::alias::{self, Region};
use crate::passes::{CALLED_BY, DIRECT_ARGUMENTS, DISTINCT_ARGUMENTS, NEST};

/// A larger nest becomes several functions, since register allocation is quadratic in its size.
const MOST_NEST_REGIONS: usize = 256;

/// Turns each plain `omp.parallel` loop into a call that does a range of its iterations, marked so
/// that the runtime may share that range out.
/// A module that has any other use for OpenMP is left alone, since it may care about teams.
pub(crate) fn parallel_loops(module: &mut Module) {
    let ir = Ir::new(module);
    let is_openmp_api = |&op: &Op| {
        ir.string(op, "sym_name")
            .is_some_and(|name| name.starts_with("omp_"))
    };
    if ir.ops(module.body()).iter().any(is_openmp_api) || !needs_no_team(ir, module.body()) {
        return;
    }
    let mut pending = Ir::new(module).functions();
    while !pending.is_empty() {
        rewrite_only(
            module,
            &std::mem::take(&mut pending),
            &[omp::Parallel::CODE],
            |rw, op| {
                let Some(nest) = plain_loop(rw.ir(), op) else {
                    return Outcome::Keep;
                };
                let [begin, end, _] = rw.ir().operands(nest)[..] else {
                    return Outcome::Keep;
                };
                let body = rw.ir().body(nest);
                let counter = rw.ir().arguments(body)[0];
                let range = [begin, end].map(|bound| rw.resize(Cast::ExtS, bound, Lane::Index));
                let (task, call) = outline(
                    rw,
                    function_around(rw.ir(), op),
                    "parallel",
                    &range,
                    body,
                    |rw, range| {
                        let lane = rw.shape(counter).lane;
                        let [begin, end] =
                            [range[0], range[1]].map(|bound| rw.resize(Cast::ExtS, bound, lane));
                        let step = rw.int(counter, 1);
                        rw.loop_around([begin, end, step], body)
                    },
                );
                rw.module
                    .set_attribute(call, CALLED_BY, Attr::string("sylvite_parallel_for"));
                rw.module.set_attribute(
                    call,
                    DIRECT_ARGUMENTS,
                    Attr::integer(Type::I64, range.len() as i64),
                );
                pending.push(task);
                Outcome::Erase
            },
        );
    }
}

/// The `omp.loop_nest` of a parallel loop with one counter, a step of 1 and no clauses.
fn plain_loop(ir: Ir, parallel: Op) -> Option<Op> {
    let only_op_in = |parent: Op, code| {
        let [block] = ir.blocks(parent)[..] else {
            return None;
        };
        let (&first, rest) = ir.ops(block).split_first()?;
        let is_alone = rest
            .iter()
            .all(|&other| ir.code(other) == omp::Terminator::CODE);
        let is_plain = ir.operands(parent).is_empty() && !has_clauses(ir, parent);
        (is_plain && is_alone && ir.code(first) == code).then_some(first)
    };
    if ir.code(parallel) != omp::Parallel::CODE {
        return None;
    }
    let nest = only_op_in(
        only_op_in(parallel, omp::Wsloop::CODE)?,
        omp::LoopNest::CODE,
    )?;
    let ([_, _, step], [_]) = (ir.operands(nest), &ir.blocks(nest)[..]) else {
        return None;
    };
    (ir.constant(*step) == Some(1) && !has_clauses(ir, nest)).then_some(nest)
}

fn has_clauses(ir: Ir, op: Op) -> bool {
    ir.op(op)
        .attributes()
        .any(|(name, _)| name != OPERAND_SEGMENTS)
}

/// Whether nothing in a block cares which thread runs it.
fn needs_no_team(ir: Ir, block: Block) -> bool {
    ir.ops(block).iter().all(|&op| match ir.code(op) {
        omp::Yield::CODE => true,
        _ if omp::is_omp(ir.op(op)) => {
            plain_loop(ir, op).is_some_and(|nest| stack::grow(|| needs_no_team(ir, ir.body(nest))))
        }
        _ if !ir.has_regions(op) => true,
        _ => (ir.op(op).blocks()).all(|inner| stack::grow(|| needs_no_team(ir, inner))),
    })
}

/// Gives a function, marked as a [`NEST`], to each outermost loop that works on vectors and has
/// only ops that `accepts` allows.
pub(crate) fn vector_nests(module: &mut Module, functions: &[Op], accepts: fn(Ir, Op) -> bool) {
    let is_outside = |&function: &Op| !Ir::new(module).has_attribute(function, NEST);
    let functions: Vec<_> = functions.iter().copied().filter(is_outside).collect();
    rewrite_only(module, &functions, &[scf::For::CODE], |rw, op| {
        let ir = rw.ir();
        let mut is_accepted = accepts(ir, op);
        let mut has_vectors = false;
        let mut branches = 0;
        ir.walk(op, &mut |inner| {
            branches += ir.op(inner).regions().len();
            is_accepted = is_accepted && accepts(ir, inner);
            has_vectors = has_vectors
                || ir
                    .operands(inner)
                    .iter()
                    .any(|&operand| ir.is_vector(operand));
        });
        let is_divisible = || ir.contains(op, |inner| ir.code(inner) == scf::For::CODE);
        if !(is_accepted && has_vectors) || branches > MOST_NEST_REGIONS && is_divisible() {
            return Outcome::Keep;
        }
        let nest = outline_loop(rw, op, "nest");
        rw.module.set_attribute(nest, NEST, Attr::unit());
        Outcome::Erase
    });
}

/// Gives a function to each outermost loop of a pipeline's own function, so that what is left of
/// that, its checks and bounds, is cold.
pub(crate) fn entry_loops(module: &mut Module, functions: &[Op]) {
    let is_public = |&function: &Op| !Ir::new(module).has_attribute(function, "sym_visibility");
    let functions: Vec<_> = functions.iter().copied().filter(is_public).collect();
    rewrite_only(module, &functions, &[scf::For::CODE], |rw, op| {
        outline_loop(rw, op, "loop");
        Outcome::Erase
    });
}

/// Builds a call in place of the loop, and gives the function.
fn outline_loop(rw: &mut Rewriter, op: Op, kind: &str) -> Op {
    let function = function_around(rw.ir(), op);
    let results = rw.results(op);
    let returns: Vec<_> = results
        .iter()
        .map(|&result| Parcel::new(rw, result))
        .collect();
    let holder = rw.module.new_block(&[]);
    rw.open(holder);
    rw.keep(op);
    results
        .iter()
        .zip(&returns)
        .for_each(|(&result, parcel)| parcel.put(rw, result));
    rw.close(holder);
    let (outlined, _) = outline(rw, function, kind, &[], holder, |rw, _| {
        rw.module
            .take_ops(holder)
            .into_iter()
            .for_each(|op| rw.keep(op))
    });
    for (result, parcel) in results.into_iter().zip(returns) {
        let value = parcel.get(rw);
        rw.replace(result, value);
    }
    outlined
}

fn function_around(ir: Ir, op: Op) -> Op {
    let mut ancestors = std::iter::successors(Some(ir.op(op)), |op| op.parent());
    let function = ancestors.find(|op| op.block() == Some(ir.module.body()));
    function.expect("it is in the module").id
}

/// An `alloca` that carries one value into or out of a function.
#[derive(Clone, Copy)]
struct Parcel {
    memref: Value,
    shape: Shape,
}

impl Parcel {
    fn new(rw: &mut Rewriter, like: Value) -> Self {
        let shape = rw.shape(like);
        Self {
            memref: rw.alloca(Self::stored(shape).lane, shape.lanes),
            shape,
        }
    }

    fn stored(shape: Shape) -> Shape {
        if shape.lane == Lane::BOOL {
            shape.with(Lane::Int(8))
        } else {
            shape
        }
    }

    fn put(self, rw: &mut Rewriter, value: Value) {
        let zero = rw.index(0);
        let stored = rw.cast(Cast::ExtU, value, Self::stored(self.shape).lane);
        rw.store(stored, &PlaceBuf::new(self.memref, zero));
    }

    fn get(self, rw: &mut Rewriter) -> Value {
        let zero = rw.index(0);
        let stored = rw.load(&PlaceBuf::new(self.memref, zero), Self::stored(self.shape));
        rw.cast(Cast::Trunc, stored, self.shape.lane)
    }
}

/// The values that a block uses and does not define, in order. Globals count too, as nests cannot
/// name them.
pub(crate) fn captures(ir: Ir, block: Block) -> Vec<Value> {
    type Seen = SecondaryMap<Value, bool>;
    fn visit(ir: Ir, block: Block, seen: &mut Seen, captured: &mut Vec<Value>) {
        (ir.arguments(block).iter()).for_each(|&argument| seen[argument] = true);
        for &op in ir.ops(block) {
            for &operand in ir.operands(op) {
                if !std::mem::replace(&mut seen[operand], true) {
                    captured.push(operand);
                }
            }
            if ir.has_regions(op) {
                for inner in ir.blocks(op) {
                    stack::grow(|| visit(ir, inner, seen, captured));
                }
            }
            if ir.code(op) != memref::GetGlobal::CODE {
                ir.results(op)
                    .iter()
                    .for_each(|&result| seen[result] = true);
            }
        }
    }
    let mut captured = Vec::new();
    visit(ir, block, &mut Seen::default(), &mut captured);
    captured
}

/// How a captured value gets into the function.
enum Route {
    Constant,
    /// The rest name an argument by its position.
    Direct(usize),
    Broadcast(usize),
    Parcel(usize),
}

/// Makes a function whose body `fill` builds around the contents of `block`, and calls it. `fill`
/// gets the arguments that stand for `leading`. Returns the function and the call.
fn outline(
    rw: &mut Rewriter,
    parent: Op,
    kind: &str,
    leading: &[Value],
    block: Block,
    fill: impl FnOnce(&mut Rewriter, &[Value]),
) -> (Op, Op) {
    rw.visit_block(block);
    let mut passed = leading.to_vec();
    let routes: Vec<_> = captures(rw.ir(), block)
        .into_iter()
        .map(|value| (value, route(rw, value, &mut passed)))
        .collect();
    let ir = rw.ir();
    let regions: Vec<_> = passed
        .iter()
        .filter(|&&value| ir.element(value).is_some())
        .map(|&memref| alias::region(ir, memref))
        .collect();
    let is_alone = |region: Region| {
        regions
            .iter()
            .filter(|other| other.may_overlap(region))
            .count()
            <= 1
    };
    let are_distinct = regions
        .iter()
        .all(|&region| matches!(region, Region::Own(_) | Region::Constant) && is_alone(region));

    let types: Vec<_> = passed.iter().map(|&value| ir.ty(value)).collect();
    let body = rw.module.new_block(&types);
    let arguments = rw.ir().arguments(body).to_vec();
    rw.open(body);
    let inside: FxHashMap<_, _> = routes
        .into_iter()
        .map(|(value, route)| (value, arrive(rw, value, route, &arguments)))
        .collect();
    rw.substitute(block, &inside);
    fill(rw, &arguments[..leading.len()]);
    let function = rw.finish_function(parent, kind, body);
    if are_distinct {
        rw.module
            .set_attribute(function, DISTINCT_ARGUMENTS, Attr::unit());
    }
    (function, rw.call(function, &passed))
}

fn route(rw: &mut Rewriter, value: Value, passed: &mut Vec<Value>) -> Route {
    let next = passed.len();
    let (route, argument) = match rw.ir().def(value) {
        Node::Constant(_) => return Route::Constant,
        Node::Global(_) => (Route::Direct(next), rw.duplicate(value)),
        Node::Broadcast(scalar) => (Route::Broadcast(next), scalar),
        _ if rw.ir().is_vector(value) => {
            let parcel = Parcel::new(rw, value);
            parcel.put(rw, value);
            (Route::Parcel(next), parcel.memref)
        }
        _ => (Route::Direct(next), value),
    };
    passed.push(argument);
    route
}

fn arrive(rw: &mut Rewriter, value: Value, route: Route, arguments: &[Value]) -> Value {
    match route {
        Route::Constant => rw.duplicate(value),
        Route::Direct(position) => arguments[position],
        Route::Broadcast(position) => {
            rw.build(Node::Broadcast(arguments[position]), rw.shape(value))
        }
        Route::Parcel(position) => Parcel {
            memref: arguments[position],
            shape: rw.shape(value),
        }
        .get(rw),
    }
}
