//! Writes one function: the names of its values, and the ops that compute them.

use rustc_hash::{FxHashMap, FxHashSet};
use sylvite_verifier::stack;

use super::Written;
use super::expression::Operation;
use super::types::{identifier, list, literal, name, signed, value_type};
use super::unit::Unit;
use crate::backend::Unsupported;
use crate::ir::{Binary, Block, Ir, Lane, Lanes, Node, Op, Picks, Place, Shape, Value};

pub(super) struct Writer<'a, 'm> {
    pub ir: Ir<'m>,
    pub unit: &'a mut Unit<'m>,
    pub text: String,
    pub depth: usize,
    /// A variable, or a literal.
    pub names: FxHashMap<Value, String>,
    pub used: FxHashSet<Value>,
    /// The vectors that are better held in a register than made again for each use.
    held: FxHashSet<Value>,
    /// For a vector of truth values, the integers that hold it.
    masks: FxHashMap<Value, Lane>,
}

impl<'a, 'm> Writer<'a, 'm> {
    /// Gives the function's head, and its body.
    pub(super) fn function(unit: &'a mut Unit<'m>, function: Op) -> Written<(String, String)> {
        let ir = unit.ir;
        let (mut used, mut held) = (FxHashSet::default(), FxHashSet::default());
        ir.walk(function, &mut |op| match ir.node(op) {
            // A constant amount is written as a number.
            Node::Binary(operator, value, amount)
                if operator.is_shift() && ir.constant(amount).is_some() =>
            {
                used.extend([value])
            }
            node => {
                for &operand in ir.operands(op) {
                    let is_reused = !used.insert(operand);
                    if is_register(ir, operand)
                        && benefits_from_holding(ir, node, operand, is_reused)
                    {
                        held.insert(operand);
                    }
                }
            }
        });
        let (names, masks) = Default::default();
        let mut writer = Writer {
            ir,
            unit,
            text: String::new(),
            depth: 1,
            names,
            used,
            held,
            masks,
        };
        let arguments = ir.arguments(ir.body(function)).iter();
        let parameters: Vec<_> = arguments
            .map(|&it| writer.declaration(function, it))
            .collect::<Written<_>>()?;
        if ir.blocks(function).len() > 1 {
            return Err(Unsupported::new(function, "branches between blocks in C"));
        }
        let body = ir.body(function);
        ir.arguments(body)
            .iter()
            .for_each(|&argument| writer.excuse(argument));
        writer.block(body)?;
        if let [result] = *ir.operands(ir.terminator(body)) {
            writer.line(format!("return {};", writer.get(result)));
        }
        let (result, _) = writer.unit.signature(function, value_type)?;
        let name = writer.unit.name(writer.unit.symbol(function));
        Ok((
            format!("static {result}{name}({})", list(parameters.iter())),
            writer.text,
        ))
    }

    pub(super) fn line(&mut self, text: impl AsRef<str>) {
        self.text
            .extend([&"    ".repeat(self.depth), text.as_ref(), "\n"]);
    }

    pub(super) fn get(&self, value: Value) -> String {
        self.names[&value].clone()
    }

    pub(super) fn get_signed(&self, value: Value) -> String {
        signed(&self.names[&value], self.shape(value))
    }

    /// The shape that C holds a number or a vector in.
    pub(super) fn shape(&self, value: Value) -> Shape {
        let shape = self.ir.shape(value);
        self.masks
            .get(&value)
            .map_or(shape, |&lane| shape.with(lane))
    }

    /// Gives `value` a new name. The number keeps it apart from every word of C.
    pub(super) fn name(&mut self, value: Value) -> String {
        let hint = self
            .ir
            .module
            .name_hint(value)
            .map_or("t".to_owned(), |hint| identifier(hint) + "_");
        let name = format!("{hint}{}", self.names.len());
        self.names.insert(value, name.clone());
        name
    }

    /// Its type and a new name.
    pub(super) fn declaration(&mut self, op: Op, value: Value) -> Written<String> {
        let ty = match self.masks.contains_key(&value) {
            true => Some(name(self.shape(value)) + " "),
            false => value_type(self.ir.ty(value)),
        };
        let ty = ty.ok_or_else(|| Unsupported::ty(op, self.ir.ty(value)))?;
        Ok(ty + &self.name(value))
    }

    pub(super) fn define(&mut self, op: Op, expression: &str) -> Written<()> {
        let result = self.ir.result(op);
        let declaration = self.declaration(op, result)?;
        self.line(format!("{declaration} = {expression};"));
        if let Node::Binary(Binary::FMul, ..) = self.ir.node(op) {
            self.line(format!("UNFUSED({});", self.get(result)));
        }
        if self.held.contains(&result) {
            self.line(format!("OPAQUE({});", self.get(result)));
        }
        self.excuse(result);
        Ok(())
    }

    /// Tells the C compiler that a variable which nothing reads is no mistake.
    pub(super) fn excuse(&mut self, value: Value) {
        if !self.used.contains(&value) {
            self.line(format!("(void){};", self.get(value)));
        }
    }

    /// Writes all its ops but the last, whose meaning depends on what the block belongs to.
    pub(super) fn block(&mut self, block: Block) -> Written<()> {
        let ops = self.ir.ops(block);
        stack::grow(|| ops[..ops.len() - 1].iter().try_for_each(|&op| self.op(op)))
    }

    pub(super) fn element(&self, place: Place) -> String {
        format!(
            "{}[{}]",
            self.get(place.memref),
            self.get_signed(place.indices[0])
        )
    }

    fn op(&mut self, op: Op) -> Written<()> {
        let node = self.ir.node(op);
        let expression = match node {
            Node::Constant(lanes) => return self.constant(op, lanes),
            Node::Binary(operator @ (Binary::Lesser | Binary::Greater), left, right) => {
                self.extreme(operator, left, right)
            }
            _ if node.is_lanewise() => return self.lanewise(op, node),
            Node::Broadcast(scalar) => repeated(&self.get(scalar), self.shape(self.ir.result(op))),
            Node::FromElements(scalars) => braced(scalars.iter().map(|&scalar| self.get(scalar))),
            Node::Extract(vector, lane) => format!("{}[{lane}]", self.get(vector)),
            Node::Insert(scalar, vector, lane) => {
                self.define(op, &self.get(vector))?;
                self.line(format!(
                    "{}[{lane}] = {};",
                    self.get(self.ir.result(op)),
                    self.get(scalar)
                ));
                return Ok(());
            }
            Node::Shuffle(first, second, picks) => self.shuffle([first, second], picks),
            Node::View(memref, start) => {
                format!("{} + {}", self.get(memref), self.get_signed(start))
            }
            Node::Load(place) => self.access(place, self.ir.result(op)),
            Node::Store(value, place) => {
                self.line(format!(
                    "{} = {};",
                    self.access(place, value),
                    self.get(value)
                ));
                return Ok(());
            }
            Node::Prefetch(place) => {
                self.line(format!("__builtin_prefetch(&{});", self.element(place)));
                return Ok(());
            }
            _ => return self.statement(op, node),
        };
        self.define(op, &expression)
    }

    fn extreme(&self, operator: Binary, left: Value, right: Value) -> String {
        let shape = self.shape(left);
        let (stem, test) = match operator {
            Binary::Lesser => ("min", '<'),
            _ => ("max", '>'),
        };
        let precision = if shape.lane == Lane::F32 { 's' } else { 'd' };
        let [ty, bits] = [shape, shape.as_integer()].map(name);
        let [a, b] = [left, right].map(|operand| self.get(operand));
        if !shape.is_vector {
            format!("SCALAR_EXTREME({ty}, {stem}s{precision}, {test}, {a}, {b})")
        } else if is_register(self.ir, left) {
            format!("EXTREME({ty}, {bits}, {stem}p{precision}, {test}, {a}, {b})")
        } else {
            format!("SELECT({ty}, {bits}, ({bits})({a} {test} {b}), {a}, {b})")
        }
    }

    fn access(&self, place: Place, value: Value) -> String {
        match self.shape(value) {
            shape if shape.is_vector => format!("*({} *)&{}", name(shape), self.element(place)),
            _ => self.element(place),
        }
    }

    fn constant(&mut self, op: Op, lanes: Lanes) -> Written<()> {
        let result = self.ir.result(op);
        let shape = self.ir.shape(result);
        match lanes {
            Lanes::Splat(bits) if !shape.is_vector => {
                drop(self.names.insert(result, literal(bits, shape.lane)))
            }
            Lanes::Splat(_) if !self.used.contains(&result) => {
                drop(self.names.insert(result, String::new()))
            }
            Lanes::Splat(bits) => self.define(op, &repeated(&literal(bits, shape.lane), shape))?,
            _ => self.define(
                op,
                &braced(lanes.iter().map(|bits| literal(bits, shape.lane))),
            )?,
        }
        Ok(())
    }

    fn lanewise(&mut self, op: Op, node: Node) -> Written<()> {
        let (values, result) = (node.operands(), self.ir.result(op));
        let from = self.shape(values[values.len() - 1]);
        if self.ir.is_vector(result) && self.ir.shape(result).lane == Lane::BOOL {
            self.masks.insert(result, from.as_integer().lane);
        }
        let mut operands: Vec<_> = values.iter().map(|&value| self.get(value)).collect();
        if let Node::Binary(operator, _, amount) = node
            && let Some(bits) = self.ir.constant(amount).filter(|_| operator.is_shift())
        {
            operands[1] = bits.to_string();
        }
        let to = self.shape(result);
        let operation = Operation {
            node,
            operands: &operands,
            from,
            to,
        };
        if let Some(expression) = if to.is_vector {
            operation.vector()
        } else {
            operation.scalar()
        } {
            return self.define(op, &expression);
        }
        // C compilers turn such a loop into the one instruction that there is for it.
        let operands: Vec<_> = operands
            .iter()
            .map(|operand| format!("{operand}[lane]"))
            .collect();
        let (from, lane) = (Shape::scalar(from.lane), Shape::scalar(to.lane));
        let expression = Operation {
            node,
            operands: &operands,
            from,
            to: lane,
        }
        .scalar();
        let expression = expression
            .filter(|_| to.is_vector)
            .ok_or_else(|| Unsupported::op(self.ir, op))?;
        self.define(op, "{0}")?;
        self.line(format!(
            "EACH_LANE({}) {}[lane] = {expression};",
            to.lanes,
            self.get(result)
        ));
        Ok(())
    }

    fn shuffle(&self, vectors: [Value; 2], picks: Picks) -> String {
        let ([first, second], length) =
            (vectors.map(|it| self.get(it)), self.shape(vectors[0]).lanes);
        let picks = picks.iter().map(|pick| pick.unwrap_or(0));
        if self.shape(vectors[1]).lanes == length {
            let picks: Vec<_> = picks.map(|pick| pick.to_string()).collect();
            return format!("SHUFFLE({first}, {second}, {})", picks.join(", "));
        }
        braced(picks.map(|pick| match pick.checked_sub(length) {
            Some(lane) => format!("{second}[{lane}]"),
            None => format!("{first}[{pick}]"),
        }))
    }
}

/// Whether it is a vector that fills a register of SSE, AVX or AVX-512.
fn is_register(ir: Ir, value: Value) -> bool {
    ir.try_shape(value)
        .is_some_and(|shape| shape.lane != Lane::BOOL && matches!(shape.bytes(), 16 | 32 | 64))
}

fn benefits_from_holding(ir: Ir, user: Node, value: Value, is_reused: bool) -> bool {
    match ir.constant(value) {
        Some(factor) => {
            matches!(user, Node::Binary(Binary::Mul, ..))
                && ir.shape(value).lane.bits() == 16
                && !factor.is_power_of_two()
        }
        None => is_reused && matches!(ir.def(value), Node::Load(_)),
    }
}

fn repeated(scalar: &str, shape: Shape) -> String {
    format!("{{TIMES_{}({scalar})}}", shape.lanes)
}

fn braced(elements: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", elements.collect::<Vec<_>>().join(", "))
}
