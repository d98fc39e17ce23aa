//! Writes the ops with effects: loops, branches, allocations, calls and atomic updates.

use super::Written;
use super::expression::Operation;
use super::function::Writer;
use super::types::lane_name;
use crate::backend::{MOST_STACK_BYTES, Unsupported};
use crate::ir::{AtomicRmw, Binary, Block, Call, For, If, Node, Op, Place, Value};
use crate::passes::{CALLED_BY, DIRECT_ARGUMENTS};
use sylvite_verifier::dialects::memref;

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
            _ => Err(Unsupported::new(op, format!("'{}' to C", self.ir.name(op)))),
        }
    }

    fn yielded(&self, block: Block) -> &[Value] {
        self.ir.operands(self.ir.terminator(block))
    }

    /// Writes a block one level deeper, and assigns what it yields to `targets`.
    fn nested(&mut self, block: Block, targets: &[Value]) -> Written<()> {
        self.depth += 1;
        self.block(block)?;
        let (targets, values) = (
            targets.iter().map(|&it| self.get(it)),
            self.yielded(block).iter(),
        );
        let mut moves: Vec<_> = targets
            .zip(values)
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
        self.nested(body, results)?;
        self.line("}");
        Ok(())
    }

    fn branch(&mut self, op: Op, branch: If) -> Written<()> {
        let results = self.ir.results(op);
        for &result in results {
            let declaration = self.declaration(op, result)?;
            self.line(declaration + ";");
        }
        self.line(format!("if ({}) {{", self.get(branch.condition)));
        self.nested(branch.then, results)?;
        if let Some(otherwise) = branch.otherwise {
            self.line("} else {");
            self.nested(otherwise, results)?;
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
        let mut arguments: Vec<_> = call
            .arguments
            .iter()
            .map(|&operand| self.get(operand))
            .collect();
        let callee = self.unit.callee(op, &mut arguments)?;
        if self.ir.has_attribute(op, CALLED_BY) {
            return self.parallel_loop(op, &callee, &arguments);
        }
        let call = format!("{callee}({})", arguments.join(", "));
        if self.ir.results(op).is_empty() {
            self.line(call + ";");
            return Ok(());
        }
        self.define(op, &call)
    }

    /// `callee` does a range of the loop's iterations.
    fn parallel_loop(&mut self, op: Op, callee: &str, arguments: &[String]) -> Written<()> {
        if self.ir.string(op, CALLED_BY) != Some("sylvite_parallel_for")
            || self.ir.integer(op, DIRECT_ARGUMENTS) != Some(2)
        {
            return Err(Unsupported::new(op, "this use of threads to C"));
        }
        let [begin, end] = [0, 1].map(|position| self.get_signed(self.ir.operands(op)[position]));
        let (chunk, rest) = (
            format!("chunk{}", self.text.len()),
            arguments[2..].iter().map(|it| format!(", {it}")),
        );
        self.line(format!("i64 {chunk} = sylvite_chunk_size({begin}, {end});"));
        self.text += "#ifdef _OPENMP\n#pragma omp parallel for schedule(dynamic)\n#endif\n";
        self.line(format!(
            "for (i64 start = {begin}; start < {end}; start += {chunk})"
        ));
        self.line(format!(
            "    {callee}(start, MINIMUM(start + {chunk}, {end}){});",
            rest.collect::<String>()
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
        self.define(
            op,
            &format!(
                "__atomic_{builtin}(&{}, {value}, __ATOMIC_RELAXED)",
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
