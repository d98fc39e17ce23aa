//! Writes the ops with effects: loops, branches, allocations, calls and atomic updates.

use sylvite_verifier::dialects::{builtin, func, memref, scf};

use super::Written;
use super::expression::Operation;
use super::function::Writer;
use super::types::{lane_name, passed, received, value_type};
use crate::abi::RuntimeFn;
use crate::backend::{MOST_STACK_BYTES, Unsupported};
use crate::ir::{AtomicRmw, Binary, Block, Call, For, If, Node, Op, Place, Type, Value};
use crate::passes::{CALLED_BY, DIRECT_ARGUMENTS};

impl Writer<'_, '_> {
    pub(super) fn statement(&mut self, op: Op, node: Node) -> Written<()> {
        match node {
            Node::For(repeated) => self.each(op, repeated),
            Node::If(branch) => self.branch(op, branch),
            Node::Alloc(_) => self.allocate(op, false),
            Node::Alloca(_) => self.allocate(op, true),
            Node::Dealloc(memref) => {
                self.line(format!("sylvite_release({});", self.get(memref)));
                Ok(())
            }
            Node::Call(call) => self.call(op, call),
            Node::Address(memref) => self.define(op, &format!("(uintptr_t){}", self.get(memref))),
            Node::AtomicRmw(update) => self.atomic(op, update),
            _ if let Some(update) = memref::GenericAtomicRmw::cast(self.ir.op(op)) => {
                let body = self.ir.body(op);
                let place = Place {
                    memref: update.memref(),
                    indices: update.indices(),
                };
                self.retry_until_stored(op, place, |writer, old| {
                    writer
                        .names
                        .insert(writer.ir.arguments(body)[0], old.to_owned());
                    writer.block(body)?;
                    Ok(writer.get(writer.yielded(body)[0]))
                })
            }
            Node::Global(symbol) => {
                self.cast_address(op, format!("(uintptr_t){}", self.unit.name(symbol)))
            }
            _ => self.other(op),
        }
    }

    /// The ops that only the entry and the runtime have.
    fn other(&mut self, op: Op) -> Written<()> {
        match (self.ir.code(op), self.ir.operands(op)) {
            (scf::While::CODE, inits) => self.repeat(op, inits),
            (memref::Cast::CODE, &[memref]) => self.define(op, &self.get(memref)),
            (builtin::UnrealizedConversionCast::CODE, &[word]) if self.ir.ty(word) == Type::I64 => {
                self.define(op, &format!("BITS(void *, u64, {})", self.get(word)))
            }
            (builtin::UnrealizedConversionCast::CODE, &[address]) => {
                self.cast_address(op, format!("(uintptr_t){}", self.get(address)))
            }
            (func::Constant::CODE, _) if let Some(symbol) = self.ir.string(op, "value") => {
                self.define(op, &format!("(uintptr_t){}", self.unit.name(symbol)))
            }
            _ => Err(Unsupported::new(op, format!("'{}' to C", self.ir.name(op)))),
        }
    }

    fn cast_address(&mut self, op: Op, address: String) -> Written<()> {
        self.define(op, &format!("(void *){address}"))
    }

    /// Declares a variable for each value, with no value yet.
    fn declare(&mut self, op: Op, values: &[Value]) -> Written<Vec<String>> {
        for &value in values {
            let declaration = self.declaration(op, value)?;
            self.line(declaration + ";");
        }
        Ok(self.names_of(values))
    }

    fn names_of(&self, values: &[Value]) -> Vec<String> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// An `scf.while`.
    fn repeat(&mut self, op: Op, inits: &[Value]) -> Written<()> {
        let [before, after] = [0, 1].map(|region| self.ir.op(op).entry_block(region));
        let carried = self.declare(op, self.ir.arguments(before))?;
        for (variable, initial) in carried.iter().zip(self.names_of(inits)) {
            self.line(format!("{variable} = {initial};"));
        }
        let mut decided = self.declare(op, self.ir.results(op))?;
        self.names.extend(
            self.ir
                .arguments(after)
                .iter()
                .copied()
                .zip(decided.clone()),
        );
        let goes_on = format!("more{}", self.text.len());
        decided.insert(0, goes_on.clone());
        self.line(format!("for (u8 {goes_on};;) {{"));
        self.nested(before, &decided)?;
        self.line(format!("    if (!{goes_on}) break;"));
        self.nested(after, &carried)?;
        self.line("}");
        self.ir
            .results(op)
            .iter()
            .for_each(|&result| self.excuse(result));
        Ok(())
    }

    fn yielded(&self, block: Block) -> &[Value] {
        self.ir.operands(self.ir.terminator(block))
    }

    /// Writes a block one level deeper, and assigns what it yields to `targets`.
    fn nested(&mut self, block: Block, targets: &[String]) -> Written<()> {
        self.depth += 1;
        self.block(block)?;
        let mut moves: Vec<_> = targets
            .iter()
            .cloned()
            .zip(self.yielded(block))
            .map(|(target, &value)| (target, self.get(value), value))
            .collect();
        moves.retain(|(target, source, _)| target != source);
        // A loop may pass its variables to each other.
        for index in 1..moves.len() {
            if moves[..index]
                .iter()
                .any(|(target, ..)| *target == moves[index].1)
            {
                let copy = format!("{}_before_{index}", moves[index].1);
                self.line(format!(
                    "{} {copy} = {};",
                    super::types::name(self.shape(moves[index].2)),
                    moves[index].1
                ));
                moves[index].1 = copy;
            }
        }
        moves
            .iter()
            .for_each(|(target, source, _)| self.line(format!("{target} = {source};")));
        self.depth -= 1;
        Ok(())
    }

    fn each(&mut self, op: Op, repeated: For) -> Written<()> {
        let For {
            lower,
            upper,
            step,
            inits,
            body,
            induction,
            carried,
        } = repeated;
        let results = self.ir.results(op);
        for ((&result, &argument), &initial) in results.iter().zip(carried).zip(inits) {
            let declaration = self.declaration(op, result)?;
            self.line(format!("{declaration} = {};", self.get(initial)));
            self.names.insert(argument, self.get(result));
            self.excuse(result);
        }
        let [begin, end, step] = [lower, upper, step].map(|bound| self.get_signed(bound));
        let counter = self.name(induction);
        self.names.insert(
            induction,
            format!("(u{}){counter}", self.shape(induction).lane.bits()),
        );
        self.line(format!(
            "for (i64 {counter} = {begin}; {counter} < {end}; {counter} += {step}) {{"
        ));
        self.nested(body, &self.names_of(results))?;
        self.line("}");
        Ok(())
    }

    fn branch(&mut self, op: Op, branch: If) -> Written<()> {
        let results = self.ir.results(op);
        let targets = self.declare(op, results)?;
        self.line(format!("if ({}) {{", self.get(branch.condition)));
        self.nested(branch.then, &targets)?;
        if let Some(otherwise) = branch.otherwise {
            self.line("} else {");
            self.nested(otherwise, &targets)?;
        }
        self.line("}");
        results.iter().for_each(|&result| self.excuse(result));
        Ok(())
    }

    fn allocate(&mut self, op: Op, is_scoped: bool) -> Written<()> {
        let result = self.ir.result(op);
        let layout = self.ir.layout(result).filter(|layout| layout.is_flat());
        let layout = layout.ok_or_else(|| Unsupported::ty(op, self.ir.ty(result)))?;
        let element = lane_name(layout.element);
        let count = layout.sizes[0].map_or_else(
            || self.get(self.ir.operands(op)[0]),
            |count| count.to_string(),
        );
        if !is_scoped {
            return self.define(op, &format!("sylvite_allocate({count}, sizeof({element}))"));
        }
        let name = self.name(result);
        self.line(
            if layout
                .static_bytes()
                .is_some_and(|bytes| bytes <= MOST_STACK_BYTES)
            {
                format!("_Alignas(64) {element} {name}[{count}];")
            } else {
                format!("SCOPED({element}, {name}, {count});")
            },
        );
        self.line(format!("(void){name};"));
        Ok(())
    }

    fn call(&mut self, op: Op, call: Call) -> Written<()> {
        let mut arguments = self.names_of(call.arguments);
        let callee = self.unit.name(call.callee).to_owned();
        if self.ir.has_attribute(op, CALLED_BY) {
            return self.parallel_loop(op, &callee, call.arguments);
        }
        let ty = self.unit.extern_type(call.callee);
        for (argument, &ty) in arguments
            .iter_mut()
            .zip(ty.iter().flat_map(|ty| &ty.parameters))
        {
            *argument = received(ty, argument);
        }
        let call = format!("{callee}({})", arguments.join(", "));
        if self.ir.results(op).is_empty() {
            self.line(call + ";");
            return Ok(());
        }
        self.define(op, &ty.map_or(call.clone(), |ty| passed(ty.result, &call)))
    }

    /// `callee` does a range of the loop's iterations. Its task unpacks the other arguments.
    fn parallel_loop(&mut self, op: Op, callee: &str, arguments: &[Value]) -> Written<()> {
        if self.ir.string(op, CALLED_BY) != Some(RuntimeFn::ParallelFor.symbol())
            || self.ir.integer(op, DIRECT_ARGUMENTS) != Some(2)
        {
            return Err(Unsupported::new(op, "this use of threads to C"));
        }
        let task = format!("{callee}_task{}", self.unit.tasks.len());
        let mut fields = String::new();
        let mut unpacked = String::new();
        let mut values = String::new();
        for (position, &value) in arguments[2..].iter().enumerate() {
            let ty = self.ir.ty(value);
            let ty = value_type(ty).ok_or_else(|| Unsupported::ty(op, ty))?;
            fields += &format!("{ty}a{position}; ");
            unpacked += &format!(", own->a{position}");
            values += &format!("{}, ", self.get(value));
        }
        self.unit.tasks += &format!(
            "\nstruct {task} {{ {fields}char end; }};\n\
             static void {task}(const void *context, i64 begin, i64 end) {{\n    \
             __attribute__((unused)) const struct {task} *own = context;\n    \
             {callee}(begin, end{unpacked});\n}}\n"
        );
        let [begin, end] = [0, 1].map(|position| self.get_signed(arguments[position]));
        self.line(format!(
            "SYLVITE_PARALLEL_FOR({task}, (&(struct {task}){{{values}0}}), sizeof(struct {task}), {begin}, {end});"
        ));
        Ok(())
    }

    fn atomic(&mut self, op: Op, update: AtomicRmw) -> Written<()> {
        let value = self.get(update.value);
        let shape = self.shape(update.value);
        let builtin = match update.operator {
            None => "exchange_n",
            Some(Binary::Add) => "fetch_add",
            Some(Binary::And) => "fetch_and",
            Some(Binary::Or) => "fetch_or",
            Some(operator) => {
                return self.retry_until_stored(op, update.place, |writer, old| {
                    let node = Node::Binary(operator, update.value, update.value);
                    let combined = Operation {
                        node,
                        operands: &[old.to_owned(), value],
                        from: shape,
                        to: shape,
                    }
                    .scalar();
                    combined.ok_or_else(|| Unsupported::op(writer.ir, op))
                });
            }
        };
        // An exchange may take or release a lock.
        let order = if update.operator.is_none() {
            "ACQ_REL"
        } else {
            "RELAXED"
        };
        self.define(
            op,
            &format!(
                "__atomic_{builtin}(&{}, {value}, __ATOMIC_{order})",
                self.element(update.place)
            ),
        )
    }

    /// `update` writes what computes the new value from the old, and gives that value.
    fn retry_until_stored(
        &mut self,
        op: Op,
        place: Place,
        update: impl FnOnce(&mut Self, &str) -> Written<String>,
    ) -> Written<()> {
        let result = self.ir.result(op);
        let element = self.element(place);
        let declaration = self.declaration(op, result)?;
        let old = self.get(result);
        self.line(format!("{declaration}, {old}_new;"));
        self.line(format!(
            "__atomic_load(&{element}, &{old}, __ATOMIC_RELAXED);"
        ));
        self.line("do {");
        self.depth += 1;
        let new = update(self, &old)?;
        self.line(format!("{old}_new = {new};"));
        self.depth -= 1;
        self.line(format!("}} while (!REPLACE({element}, {old}, {old}_new));"));
        Ok(())
    }
}
