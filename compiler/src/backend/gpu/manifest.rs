//! The manifest: what a host program must do to run the kernels. `docs/gpu.md` has its format.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use sylvite_verifier::dialects::{arith, gpu, memref};
use sylvite_verifier::ir::{Block, Module, Op, Type, Value};

use super::Emitted;
use super::program::Kernel;
use crate::ir::{Binary, Cast, FloatTest, Ir, Node, Unary};
use crate::target::Feature;

const VERSION: u32 = 1;
/// A longer expression gets a name, since sharing could otherwise make it exponentially long.
const LONGEST_INLINE: usize = 80;
/// Stands for the address of a buffer, which a host program aligns by itself.
const ANY_ADDRESS: i64 = 1 << 30;

struct Describer<'m> {
    ir: Ir<'m>,
    names: FxHashMap<Value, Json>,
    status: Value,
    /// Of the kernels that name one.
    apis: FxHashMap<&'m str, Feature>,
    steps: Vec<Json>,
    /// The values that got their names in the current block.
    named: Vec<Value>,
    count: usize,
}

impl Emitted {
    pub(crate) fn manifest(&self, module: &Module, function: &str) -> String {
        let ir = Ir::new(module);
        let body = ir.body(
            ir.symbol(function)
                .expect("the pipeline's function is in its module"),
        );
        let (&status, arguments) = ir
            .arguments(body)
            .split_first()
            .expect("the status words come first");
        let mut describer = Describer {
            ir,
            names: FxHashMap::default(),
            status,
            apis: super::kernel_ops(module)
                .into_iter()
                .filter_map(|kernel| {
                    kernel
                        .attribute("sym_name")?
                        .as_str()
                        .zip(super::named_api(kernel))
                })
                .collect(),
            steps: Vec::new(),
            named: Vec::new(),
            count: 0,
        };
        let describe = |&argument: &Value| {
            let (name, ty) = (
                module.name_hint(argument).unwrap_or_default(),
                module.ty(argument),
            );
            describer.names.insert(argument, name.into());
            json!({ "name": name, "kind": if ty.is_memref() { "buffer" } else { "scalar" }, "type": type_name(ty) })
        };
        let arguments: Json = arguments.iter().map(describe).collect();
        let manifest = json!({
            "version": VERSION,
            "pipeline": function,
            "language": self.language.flag(),
            "largest_grid": super::resources::largest_grid(self.language),
            "largest_buffer": super::resources::largest_buffer(self.language),
            "arguments": arguments,
            "kernels": self.kernels.iter().map(describe_kernel).collect::<Json>(),
            "steps": describer.block(body),
        });
        format!("{manifest:#}\n")
    }
}

fn describe_kernel(kernel: &Kernel) -> Json {
    let buffers = kernel.arguments().enumerate().map(|(binding, buffer)| json!({ "binding": binding, "name": buffer.name, "writes": buffer.is_written }));
    let scalars = kernel
        .scalars
        .iter()
        .map(|scalar| ["u32", "u32", "u64", "f32", "f64"][scalar.kind as usize]);
    json!({ "name": kernel.name, "block": kernel.block, "buffers": buffers.collect::<Json>(), "scalars": scalars.collect::<Json>() })
}

/// Integers have no sign here, and extents and strides are `i64`.
fn type_name(ty: Type) -> String {
    format!(
        "{}{}",
        if ty.element().is_float() { "f" } else { "i" },
        ty.element().bits().unwrap_or(64)
    )
}

fn contains(op: Op, wanted: impl Fn(Op) -> bool) -> bool {
    let mut found = false;
    op.walk(&mut |inner| found |= wanted(inner));
    found
}

fn is_failure(op: Op) -> bool {
    op.attribute("callee").and_then(|callee| callee.as_str()) == Some("sylvite_fail")
}

impl Describer<'_> {
    fn block(&mut self, block: Block) -> Vec<Json> {
        let outer = (
            std::mem::take(&mut self.steps),
            std::mem::take(&mut self.named),
        );
        for &op in self.ir.ops(block) {
            self.step(self.ir.op(op));
        }
        for value in std::mem::replace(&mut self.named, outer.1) {
            self.names.remove(&value);
        }
        std::mem::replace(&mut self.steps, outer.0)
    }

    fn fresh_name(&mut self, value: Value) -> Json {
        self.count += 1;
        let name: Json = format!(
            "{}#{}",
            self.ir.module.name_hint(value).unwrap_or_default(),
            self.count
        )
        .into();
        self.names.insert(value, name.clone());
        self.named.push(value);
        name
    }

    fn step(&mut self, op: Op) {
        let launches = contains(op, |inner| inner.is(gpu::LaunchFunc::DEF));
        let computes = contains(op, |inner| {
            matches!(
                self.ir.node(inner.id),
                Node::Store(..) | Node::MaskedStore { .. } | Node::AtomicRmw(_)
            )
        });
        let step = match self.ir.node(op.id) {
            Node::Alloc(_) => {
                let ty = op.ty(op.result());
                let elements = op
                    .operands()
                    .first()
                    .map_or_else(|| ty.element_count().into(), |&size| self.expression(size));
                json!({ "step": "allocate", "name": self.fresh_name(op.result()), "type": type_name(ty), "elements": elements })
            }
            Node::Dealloc(_) => {
                json!({ "step": "free", "name": self.expression(op.operands()[0]) })
            }
            Node::If(_) if launches || (!computes && contains(op, is_failure)) => {
                let condition = self.expression(op.operands()[0]);
                let [then, otherwise] = [0, 1].map(|at| {
                    op.module
                        .entry_block(op.regions()[at])
                        .map(|block| self.block(block))
                        .unwrap_or_default()
                });
                if condition == true {
                    return self.steps.extend(then);
                }
                json!({ "step": "if", "condition": condition, "then": then, "else": otherwise })
            }
            Node::For(_) if launches => {
                let [start, end] = [0, 1].map(|at| self.expression(op.operands()[at]));
                let counter = self.fresh_name(self.ir.arguments(op.entry_block(0))[0]);
                json!({ "step": "for", "name": counter, "start": start, "end": end, "steps": self.block(op.entry_block(0)) })
            }
            _ if launches => self.launch(op),
            _ if is_failure(op) => json!({ "step": "fail" }),
            _ if computes => json!({ "step": "host" }),
            _ => return,
        };
        self.steps.push(step);
    }

    fn launch(&mut self, op: Op) -> Json {
        let mut all = |values: &[Value]| {
            values
                .iter()
                .map(|&value| match op.ty(value).bits() {
                    Some(8 | 16) => self.extended(value, false),
                    _ => self.expression(value),
                })
                .collect::<Json>()
        };
        let (buffers, scalars): (Vec<_>, Vec<_>) = op
            .operands_named("kernelOperands")
            .iter()
            .partition(|&&value| op.ty(value).is_memref());
        let kernel = super::host::launched_kernel(op).map(super::names::plain);
        let mut step = json!({ "step": "launch", "kernel": kernel, "grid": all(&op.operands()[..3]), "buffers": all(&buffers), "scalars": all(&scalars) });
        if let Some(api) = super::host::launched_kernel(op).and_then(|name| self.apis.get(name)) {
            step["api"] = api.name().into();
        }
        step
    }

    /// Only the low bits of a narrow integer mean anything, so what reads the others extends it first.
    fn extended(&mut self, value: Value, is_signed: bool) -> Json {
        let (expression, ty) = (self.expression(value), self.ir.ty(value));
        let bits = ty
            .bits()
            .filter(|bits| !ty.is_float() && (2..64).contains(bits));
        match (bits, expression.as_i64()) {
            (Some(bits), known)
                if !known.is_some_and(|known| (0..1 << (bits - 1)).contains(&known)) =>
            {
                json!([
                    if is_signed { "signed" } else { "unsigned" },
                    bits,
                    expression
                ])
            }
            _ => expression,
        }
    }

    fn expression(&mut self, value: Value) -> Json {
        let (None, Some(op)) = (self.names.get(&value), self.ir.module.definer(value)) else {
            return self.names[&value].clone();
        };
        let expression = self.operation(op);
        if expression.to_string().len() <= LONGEST_INLINE {
            return expression;
        }
        let name = self.fresh_name(value);
        self.steps
            .push(json!({ "step": "let", "name": name, "value": expression }));
        name
    }

    fn operation(&mut self, op: Op) -> Json {
        let (operands, node) = (op.operands(), self.ir.node(op.id));
        let reads_status = |value| {
            let definer = self.ir.module.definer(value);
            definer.is_some_and(|load| load.operands().first() == Some(&self.status))
        };
        let name = match (self.ir.code(op.id), node) {
            (arith::Constant::CODE, _) => return constant(op),
            (memref::ExtractAlignedPointerAsIndex::CODE, _) => return ANY_ADDRESS.into(),
            (arith::IndexCast::CODE | arith::ExtSI::CODE, _) => {
                return self.extended(operands[0], true);
            }
            (arith::IndexCastUI::CODE | arith::ExtUI::CODE, _) => {
                return self.extended(operands[0], false);
            }
            (_, Node::Cast(Cast::Trunc | Cast::ExtF, _)) => return self.expression(operands[0]),
            (_, Node::Cast(Cast::TruncF, _)) => return rounded(self.expression(operands[0]), op),
            (_, Node::Binary(operator @ (Binary::MinNum | Binary::MaxNum), a, b)) => {
                let [a, b] = [a, b].map(|value| self.expression(value));
                let wins = if operator == Binary::MinNum {
                    json!(["olt", a, b])
                } else {
                    json!(["olt", b, a])
                };
                return json!(["select", ["ori", wins, ["une", b, b]], a, b]);
            }
            // A host program stops at the first `fail`, so no check has failed.
            (_, Node::CompareInts(..)) if reads_status(operands[0]) => return true.into(),
            (_, Node::CompareInts(test, ..)) => test.name(),
            // The format has only the predicates that say "less".
            (_, Node::CompareFloats(test @ (FloatTest::Ogt | FloatTest::Oge), a, b)) => {
                let mirrored = if test == FloatTest::Ogt {
                    FloatTest::Olt
                } else {
                    FloatTest::Ole
                };
                return json!([mirrored.name(), self.expression(b), self.expression(a)]);
            }
            (_, Node::CompareFloats(test, ..)) => test.name(),
            _ if is_in_format(node) => crate::ir::mnemonic(op.def()),
            _ => {
                self.steps.push(json!({ "step": "host" }));
                return Json::Null;
            }
        };
        let is_signed = match node {
            Node::CompareInts(test, ..) => test.is_signed(),
            Node::Binary(operator, ..) => operator.is_signed() || operator == Binary::FloorDiv,
            _ => matches!(node, Node::Unary(Unary::Abs, _) | Node::Cast(Cast::SToF, _)),
        };
        let keeps_low_bits = matches!(
            node,
            Node::Select(..)
                | Node::Binary(
                    Binary::Add
                        | Binary::Sub
                        | Binary::Mul
                        | Binary::And
                        | Binary::Or
                        | Binary::Xor,
                    ..
                )
        );
        let operand = |&value: &Value| match keeps_low_bits {
            true => self.expression(value),
            false => self.extended(value, is_signed),
        };
        let expression = [name.into()]
            .into_iter()
            .chain(operands.iter().map(operand));
        rounded(expression.collect(), op)
    }
}

/// Whether the format has an operator of the op's own name.
fn is_in_format(node: Node) -> bool {
    node.is_lanewise()
        && !matches!(
            node,
            Node::Cast(Cast::Bits, _) | Node::Unary(Unary::LeadingZeros | Unary::TrailingZeros, _)
        )
}

fn constant(op: Op) -> Json {
    let value = op.attribute("value");
    match (
        value.and_then(|value| value.as_float()),
        value.and_then(|value| value.as_integer()),
    ) {
        (Some(float), _) if float.is_finite() => float.into(),
        // JSON has no number for these.
        (Some(float), _) => json!([
            "divf",
            if float.is_nan() { 0.0 } else { float.signum() },
            0.0
        ]),
        (_, Some(bit)) if op.ty(op.result()).bits() == Some(1) => (bit & 1).into(),
        (_, integer) => integer.into(),
    }
}

/// `expression`, with the precision of the result of `op`.
fn rounded(expression: Json, op: Op) -> Json {
    let ty = op.ty(op.result());
    match ty.bits() {
        Some(bits @ ..64) if ty.is_float() && !op.is(arith::Select::DEF) => {
            json!(["nearest", bits, expression])
        }
        _ => expression,
    }
}
