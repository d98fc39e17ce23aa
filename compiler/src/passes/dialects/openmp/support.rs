//! Finds the constructs that verify and yet cannot run. The rest of the pass relies on this.

use sylvite_verifier::dialects::omp::{self, Binding};
use sylvite_verifier::dialects::{llvm, memref};
use sylvite_verifier::ir::Attr;
use sylvite_verifier::version::SINCE_22;

use super::Lowering;
use super::data::storage_bytes;
use super::iterations::is_scanning;
use super::regions::cancelled_construct;
use crate::ir::{Lane, Op, Type, Value};
use crate::passes::dialects::llvm::size_of;
use crate::passes::dialects::pointers::is_address;

/// The error says what cannot be compiled.
type Verdict = Result<(), String>;

/// The fields that the runtime takes as words.
const NUMERIC_FIELDS: &[&str] = &[
    "dist_schedule_chunk_size",
    "doacross_depend_vars",
    "filtered_thread_id",
    "grainsize",
    "loop_lower_bounds",
    "num_tasks",
    "num_teams_upper",
    "num_threads",
    "schedule_chunk",
    "thread_limit",
];

fn need(holds: bool, refusal: &str) -> Verdict {
    if holds {
        Ok(())
    } else {
        Err(refusal.to_owned())
    }
}

/// Whether a variable of type `variable` is the address of just one value of type `held`.
pub(super) fn holds_one(variable: Type, held: Type) -> bool {
    let fits = llvm::is_pointer(variable)
        || variable.element() == held && variable.element_count() == Some(1);
    fits && is_address(variable) && size_of(held).is_some()
}

impl Lowering<'_> {
    pub(super) fn check(&self, op: Op) -> Verdict {
        let ir = self.ir();
        match ir.code(op) {
            omp::Scan::CODE => need(
                !self.scanned.is_empty()
                    && ir
                        .op(op)
                        .parent()
                        .is_some_and(|parent| parent.is(omp::LoopNest::DEF)),
                "an `omp.scan` that is not directly in the loop of an `inscan` reduction",
            ),
            omp::CanonicalLoop::CODE => need(
                ir.try_shape(ir.operands(op)[0]).is_some(),
                "a count or a bound that is not an integer of up to 64 bits",
            ),
            omp::Tile::CODE | omp::TargetAllocMem::CODE | omp::TargetFreeMem::CODE => {
                Err(format!("'{}'", ir.name(op)))
            }
            omp::Cancel::CODE | omp::CancellationPoint::CODE => self.check_cancellation(op),
            omp::Threadprivate::CODE => need(
                self.global_bytes(ir.operands(op)[0]).is_some(),
                "a threadprivate variable that is not the address of a global",
            ),
            omp::Ordered::CODE => self.check_doacross(op),
            omp::MapInfo::CODE => {
                let (variable, entry) = (ir.ty(ir.operands(op)[0]), ir.ty(ir.result(op)));
                need(
                    variable == entry || is_address(entry),
                    "a map entry whose type is not its variable's",
                )
            }
            omp::Sections::CODE => self.check_sections(op),
            omp::AtomicRead::CODE
            | omp::AtomicWrite::CODE
            | omp::AtomicUpdate::CODE
            | omp::AtomicCapture::CODE => self.check_atomic(op),
            _ if omp::is_loop_wrapper(ir.op(op)) => self.check_loops(op),
            omp::Terminator::CODE
            | omp::Yield::CODE
            | omp::Private::CODE
            | omp::DeclareReduction::CODE
            | omp::DeclareMapper::CODE
            | omp::DeclareMapperInfo::CODE
            | omp::CriticalDeclare::CODE => Err(format!("'{}' in this place", ir.name(op))),
            _ => self.check_clauses(op),
        }
    }

    fn check_clauses(&self, op: Op) -> Verdict {
        let view = self.ir().op(op);
        for field in &view.def().schema().operands {
            let mut types = view
                .operands_named(field.name)
                .iter()
                .map(|&value| view.ty(value));
            match field.name {
                "linear_vars" => self.check_linear(op)?,
                "event_handle" => need(types.next().is_none(), "a `detach` clause")?,
                "copyprivate_vars" => need(
                    types.all(is_address),
                    "`copyprivate` of a memref whose shape is not static",
                )?,
                name if NUMERIC_FIELDS.contains(&name) => need(
                    types.all(|ty| Lane::of(ty).is_some_and(|lane| !lane.is_float())),
                    "a count or a bound that is not an integer of up to 64 bits",
                )?,
                _ => {}
            }
        }

        if view.regions().is_empty() || view.is(omp::LoopNest::DEF) {
            return Ok(());
        }
        let variables: Vec<_> = Binding::ALL
            .iter()
            .flat_map(|binding| binding.values(view))
            .copied()
            .collect();
        self.check_arguments(op, &variables)?;
        self.check_recipes(op)?;
        self.check_scan(op)
    }

    fn check_linear(&self, wrapper: Op) -> Verdict {
        let ir = self.ir();
        let is_integer = |ty| Lane::of(ty).is_some_and(|lane| !lane.is_float());
        let is_counter = |&(variable, step, held): &(Value, Value, Type)| {
            holds_one(ir.ty(variable), held) && is_integer(held) && is_integer(ir.ty(step))
        };
        need(
            self.linear_entries(wrapper).iter().all(is_counter),
            "a `linear` variable that is not the address of one integer",
        )
    }

    fn check_scan(&self, op: Op) -> Verdict {
        let ir = self.ir();
        if !is_scanning(ir.op(op)) {
            return Ok(());
        }
        let mut recipes = self
            .recipes(op, &Binding::REDUCTION)
            .into_iter()
            .enumerate();
        let is_by_value = recipes.all(|(position, recipe)| {
            !self.reduces_by_reference(op, &Binding::REDUCTION, position, recipe)
        });
        need(is_by_value, "a scan by reference")?;
        need(
            matches!(ir.code(op), omp::Wsloop::CODE | omp::Simd::CODE)
                && !ir.has_attribute(op, "ordered")
                && ir.contains(op, |inner| ir.code(inner) == omp::Scan::CODE),
            "an `inscan` reduction anywhere but on an unordered `omp.wsloop` or `omp.simd` with an `omp.scan`",
        )
    }

    fn check_arguments(&self, op: Op, variables: &[Value]) -> Verdict {
        let module = self.ir().module;
        let arguments = module
            .entry_block(self.region_of(op))
            .map_or(&[][..], |entry| module.arguments(entry));
        need(
            module.types(arguments) == module.types(variables),
            "a region whose arguments are not those of its clauses",
        )
    }

    fn check_recipes(&self, op: Op) -> Verdict {
        let view = self.ir().op(op);
        for binding in [Binding::IN_REDUCTION, Binding::PRIVATE, Binding::REDUCTION] {
            let (variables, recipes) = (binding.values(view), self.recipes(op, &binding));
            let wanted = if binding == Binding::PRIVATE {
                omp::Private::DEF
            } else {
                omp::DeclareReduction::DEF
            };
            let are_declared = recipes.len() == variables.len()
                && recipes
                    .iter()
                    .all(|&recipe| self.ir().op(recipe).is(wanted));
            need(
                are_declared,
                &format!(
                    "a `{}` variable that names no '{}'",
                    binding.keyword, wanted.name
                ),
            )?;
            for (position, (&variable, recipe)) in variables.iter().zip(recipes).enumerate() {
                let (ty, declared) = (view.ty(variable), self.declared_type(recipe));
                let suits = match binding == Binding::PRIVATE {
                    true if view.is_in(SINCE_22) => {
                        let taken = omp::Private::cast(self.ir().op(recipe))
                            .and_then(omp::Private::variable_type);
                        let has_room = ty == declared
                            && ty.is_memref()
                            && is_address(ty)
                            && storage_bytes(ty).is_some();
                        taken.is_none_or(|taken| taken == ty)
                            && (has_room || holds_one(ty, declared))
                    }
                    true => ty == declared,
                    false => {
                        self.reduces_by_reference(op, &binding, position, recipe)
                            || holds_one(ty, declared)
                    }
                };
                need(
                    suits,
                    &format!(
                        "a `{}` variable of type '{ty}' with a declaration for '{declared}'",
                        binding.keyword
                    ),
                )?;
                self.check_recipe(recipe)?;
            }
        }
        Ok(())
    }

    fn check_recipe(&self, recipe: Op) -> Verdict {
        let ir = self.ir();
        let taken = omp::Private::cast(ir.op(recipe)).and_then(omp::Private::variable_type);
        let ty = taken.unwrap_or(self.declared_type(recipe));
        let is_reduction = ir.op(recipe).is(omp::DeclareReduction::DEF);
        let mut is_plain = true;
        for (position, &region) in ir.op(recipe).regions().iter().enumerate() {
            // The `atomic` region is not used: partial results are combined under a lock.
            let Some(entry) = ir.module.entry_block(region).filter(|_| position != 3) else {
                continue;
            };
            let most_arguments = if is_reduction && position == 0 { 1 } else { 2 };
            is_plain &= ir.arguments(entry).len() <= most_arguments
                && ir
                    .arguments(entry)
                    .iter()
                    .all(|&argument| ir.ty(argument) == ty);
            for op in ir
                .module
                .blocks_in(region)
                .iter()
                .flat_map(|&block| ir.module.ops_in(block))
            {
                op.walk(&mut |inner| {
                    is_plain &=
                        !omp::is_omp(inner) || inner.id == op.id && inner.is(omp::Yield::DEF)
                });
            }
        }
        need(
            is_plain,
            "a declaration whose regions hold OpenMP constructs, or take arguments of another type",
        )
    }

    fn check_sections(&self, op: Op) -> Verdict {
        self.check_clauses(op)?;
        let (ir, body) = (self.ir(), self.ir().body(op));
        let mut sections = ir
            .ops(body)
            .iter()
            .filter(|&&inner| ir.code(inner) == omp::Section::CODE);
        sections.try_for_each(|&section| self.check_arguments(section, ir.arguments(body)))
    }

    fn check_loops(&self, outermost: Op) -> Verdict {
        let (ir, stack) = (self.ir(), self.stack(outermost));
        stack.iter().try_for_each(|&op| self.check_clauses(op))?;
        let is_private = |&bound: &Value| {
            ir.module
                .defining_block(bound)
                .and_then(|block| ir.module.owner_of(block))
                .is_some_and(|owner| stack.contains(&owner.id))
        };
        let mut linear = stack.iter().flat_map(|&op| self.linear_entries(op));
        need(
            !linear.any(|(variable, step, _)| is_private(&variable) || is_private(&step)),
            "a `linear` variable that is private to its loop too",
        )?;
        need(
            !ir.operands(stack[stack.len() - 1]).iter().any(is_private),
            "a loop whose bounds are private to it",
        )
    }

    /// The verifier has placed every kind but `taskgroup`.
    fn check_cancellation(&self, op: Op) -> Verdict {
        let view = self.ir().op(op);

        let mut around = view.ancestors().map(|around| around.code());
        let is_in_task = match (around.next(), around.next()) {
            (Some(omp::Task::CODE), _) | (Some(omp::LoopNest::CODE), Some(omp::Taskloop::CODE)) => {
                true
            }
            _ => cancelled_construct(view) != Some("taskgroup"),
        };
        need(
            is_in_task,
            "the cancellation of a task group from anywhere but directly in a task",
        )?;
        need(
            view.parent().is_some_and(omp::is_omp),
            "a cancellation that is not directly in its construct",
        )
    }

    fn check_doacross(&self, op: Op) -> Verdict {
        self.check_clauses(op)?;
        let (depth, counters) = (self.nest_depth(), self.ir().operands(op).len());
        let has_kind = self.ir().has_attribute(op, "doacross_depend_type");
        let fits = self.ir().integer(op, "doacross_num_loops") == Some(depth as i64)
            && counters.is_multiple_of(depth);
        need(
            has_kind && fits,
            "an `omp.ordered` that does not give its kind and every counter of its loop nest",
        )
    }

    fn check_atomic(&self, op: Op) -> Verdict {
        let (ir, parts) = (self.ir(), self.atomic_parts(op));
        let ty = self.accessed_type(parts[0]);
        let agrees = |&part: &Op| {
            let memrefs = ir
                .op(part)
                .operands()
                .iter()
                .map(|&operand| ir.ty(operand))
                .filter(|operand| operand.is_memref());
            self.accessed_type(part) == ty
                && memrefs.map(Type::element).all(|element| element == ty)
        };
        need(
            size_of(ty).is_some(),
            &format!("an atomic access of type '{ty}'"),
        )?;
        need(
            parts.iter().all(agrees),
            "an atomic access that converts between types",
        )
    }

    /// The size of the global that a value is the address of.
    pub(super) fn global_bytes(&self, address: Value) -> Option<i64> {
        let definer = self.ir().module.definer(address)?;
        match definer.code() {
            memref::GetGlobal::CODE => self.ir().layout(address)?.static_bytes(),
            _ => {
                let global = self.declaration(llvm::AddressOf::cast(definer)?.global_name())?;
                size_of(
                    self.ir()
                        .attribute(global, "global_type")
                        .and_then(Attr::as_type)?,
                )
            }
        }
    }
}
